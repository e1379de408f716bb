//! Where a unit keeps its variables.

use crate::val::Val;

/// The variables of a body, a round of a loop, a call or a task.
#[derive(Clone)]
struct Frame {
    outer: u32,
    level: u32,
    slots: Vec<Val>,
}

#[derive(Clone, Default)]
pub(crate) struct Frames {
    all: Vec<Frame>,
    free: Vec<u32>,
}

impl Frames {
    #[inline]
    pub(crate) fn open(&mut self, outer: Option<u32>, slots: u32) -> u32 {
        let level = outer.map_or(0, |outer| self.level(outer) + 1);
        let index = self.free.pop().unwrap_or_else(|| {
            self.all.reserve_exact(usize::from(self.all.is_empty()));
            self.all.push(Frame { outer: 0, level, slots: Vec::with_capacity(slots as usize) });
            self.all.len() as u32 - 1
        });
        let frame = &mut self.all[index as usize];
        (frame.outer, frame.level) = (outer.unwrap_or(index), level);
        frame.slots.resize(slots as usize, Val::Unset);
        index
    }

    #[inline]
    pub(crate) fn close(&mut self, frame: u32) {
        self.all[frame as usize].slots.clear();
        self.free.push(frame);
    }

    #[inline]
    pub(crate) fn level(&self, frame: u32) -> u32 {
        self.all[frame as usize].level
    }

    /// The frame of this level, of those around `frame`.
    #[inline]
    pub(crate) fn at_level(&self, mut frame: u32, level: u32) -> u32 {
        while self.level(frame) > level {
            frame = self.all[frame as usize].outer;
        }
        frame
    }

    #[inline]
    pub(crate) fn slot(&mut self, frame: u32, slot: u32) -> &mut Val {
        let slots = &mut self.all[frame as usize].slots;
        // A frame from a save has only the slots that were set.
        if slot as usize >= slots.len() {
            slots.resize(slot as usize + 1, Val::Unset);
        }
        &mut slots[slot as usize]
    }

    pub(super) fn grow(&mut self, frame: u32, slots: u32) {
        self.all[frame as usize].slots.resize(slots as usize, Val::Unset);
    }

    pub(crate) fn outer(&self, frame: u32) -> u32 {
        self.all[frame as usize].outer
    }

    pub(crate) fn values(&self, frame: u32) -> &[Val] {
        &self.all[frame as usize].slots
    }
}
