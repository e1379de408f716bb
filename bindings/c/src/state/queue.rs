//! The changes that wait.
//!
//! The world's own queue can't serve: it drains when each operation ends, and C's must wait for a system's last
//! batch, or for `ecs_defer_end`.

use crate::fatal::Call;
use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::mem::MaybeUninit;

pub(crate) enum Change {
    Add(u16),
    Remove(u16),
    /// With the place of its value among the queued bytes.
    Set(u16, usize),
    Link(u16, u64),
    Rename(Option<CString>),
    Inherit(u64),
    Kill,
}

impl Change {
    pub(crate) fn target(&self) -> Option<u64> {
        if let Self::Link(_, target) | Self::Inherit(target) = *self { Some(target) } else { None }
    }
}

#[derive(Default)]
pub(crate) struct Round {
    pub(crate) changes: Vec<(Call, u64, Change)>,
    pub(crate) bytes: Vec<MaybeUninit<u8>>,
}

#[derive(Default)]
pub(crate) struct Queue {
    /// How many reasons there are to queue.
    holds: Cell<u32>,
    /// How many of them are calls of `ecs_defer_begin`.
    defers: Cell<u32>,
    waiting: RefCell<Round>,
    /// An empty round, kept for its room.
    spare: Cell<Round>,
}

impl Queue {
    #[inline(always)]
    pub(crate) fn is_held(&self) -> bool {
        self.holds.get() > 0
    }

    /// Whether changes wait, and no caller is going to make them.
    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        !self.is_held() && !self.waiting.borrow().changes.is_empty()
    }

    /// Queues what is asked for while something runs, and leaves it there.
    pub(crate) fn holding<T>(&self, run: impl FnOnce() -> T) -> T {
        counting(&self.holds, run)
    }

    pub(crate) fn hold_for_good(&self) {
        self.holds.set(self.holds.get() + 1);
    }

    pub(crate) fn begin_defer(&self) {
        self.defers.set(self.defers.get() + 1);
        self.holds.set(self.holds.get() + 1);
    }

    pub(crate) fn end_defer(&self, call: Call) {
        let unmatched = || call.fatal("there is no ecs_defer_begin to end");
        self.defers.set(self.defers.get().checked_sub(1).unwrap_or_else(unmatched));
        self.holds.set(self.holds.get() - 1);
    }

    /// Hands over what waits. What that causes is left for the next round.
    #[inline]
    pub(crate) fn next_round(&self, make: impl FnOnce(&mut Round)) {
        let mut round = self.waiting.replace(self.spare.take());
        make(&mut round);
        round.changes.clear();
        round.bytes.clear();
        self.spare.set(round);
    }

    /// Queues any change but [`Change::Set`].
    #[inline]
    pub(crate) fn push(&self, call: Call, entity: u64, change: Change) {
        self.waiting.borrow_mut().changes.push((call, entity, change));
    }

    /// # Safety
    /// The bytes are a value of the component.
    pub(crate) unsafe fn push_set(
        &self,
        call: Call,
        entity: u64,
        id: u16,
        (value, size): (*const u8, usize),
    ) {
        let Round { changes, bytes } = &mut *self.waiting.borrow_mut();
        changes.push((call, entity, Change::Set(id, bytes.len())));
        if size > 0 {
            // SAFETY: the caller's promise.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(value.cast(), size) });
        }
    }
}

/// Raises a counter while something runs. A panic ends the process, so none can leave it raised.
#[inline(always)]
pub(crate) fn counting<T>(counter: &Cell<u32>, run: impl FnOnce() -> T) -> T {
    counter.set(counter.get() + 1);
    let result = run();
    counter.set(counter.get() - 1);
    result
}
