//! The one world, with the lists that turn C's ids into its entities.

pub(crate) mod batch;
pub(crate) mod components;
pub(crate) mod events;
pub(crate) mod filter;
pub(crate) mod observers;
pub(crate) mod queries;
pub(crate) mod queue;
mod replies;
pub(crate) mod resources;
pub(crate) mod systems;

use crate::fatal::Call;
use crate::names::Views;
use crate::numbered::Numbered;
use components::Components;
use events::Events;
use motes::World;
use observers::Observers;
use queries::Queries;
use queue::{Queue, counting};
use replies::Replies;
use resources::Resource;
use std::cell::{Cell, RefCell};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use systems::{Modules, Systems};

static STATE: AtomicPtr<State> = AtomicPtr::new(null_mut());

/// No `RefCell` in it stays borrowed while C runs.
#[derive(Default)]
pub(crate) struct State {
    /// The world itself or, during a callback, the borrow of it that the callback's caller holds.
    world: Cell<*mut World>,
    /// How many callbacks are running.
    callbacks: Cell<u32>,
    /// How many times `ecs_new` has raised the world's version.
    pub(crate) spawns: Cell<u64>,
    pub(crate) queue: Queue,
    pub(crate) components: Components,
    pub(crate) events: Events,
    pub(crate) observers: Observers,
    pub(crate) resources: Numbered<Resource>,
    pub(crate) queries: Queries,
    pub(crate) systems: Systems,
    pub(crate) modules: Modules,
    pub(crate) views: Views,
    pub(crate) replies: Replies,
    /// The program's variables that hold an id of this world.
    filled: RefCell<Vec<*mut u16>>,
}

/// Begins a call from C that does not use the world.
///
/// The state lasts for that call. `ecs_fini` refuses to run inside a callback, so nothing is freed meanwhile.
#[inline(always)]
pub(crate) fn begin(name: &'static str) -> (Call, &'static State) {
    let call = Call(name);
    (call, current().unwrap_or_else(|| call.fatal("there is no world; call ecs_init first")))
}

/// Begins a call from C that uses the world.
///
/// # Safety
/// Nothing else uses the world until the reference's last use, which comes before the call returns. That holds
/// at the start of a function that C calls: one thread uses the library, and C runs either outside it or inside
/// [`State::lend`], whose caller waits.
#[inline(always)]
#[allow(clippy::mut_from_ref, reason = "the world is not borrowed from the name")]
pub(crate) unsafe fn enter(name: &'static str) -> (Call, &'static State, &'static mut World) {
    let (call, state) = begin(name);
    // SAFETY: the caller's promise.
    (call, state, unsafe { &mut *state.world.get() })
}

/// # Safety
/// As for [`enter`].
#[inline(always)]
pub(crate) unsafe fn try_enter() -> Option<(&'static State, &'static mut World)> {
    // SAFETY: the caller's promise.
    current().map(|state| (state, unsafe { &mut *state.world.get() }))
}

#[inline(always)]
pub(crate) fn current() -> Option<&'static State> {
    // SAFETY: it is null or comes from `State::open`, and `State::close` makes it null before it frees it.
    unsafe { STATE.load(Relaxed).as_ref() }
}

/// The state, for a closure that the world calls.
pub(crate) fn state() -> &'static State {
    current().expect("the state outlasts the world")
}

impl State {
    pub(crate) fn open(world: World) {
        let state = Self { world: Cell::new(Box::into_raw(Box::new(world))), ..Self::default() };
        STATE.store(Box::into_raw(Box::new(state)), Relaxed);
    }

    /// # Safety
    /// There is a world, no callback is running, and no reference from [`enter`] is used afterwards.
    pub(crate) unsafe fn close() {
        // SAFETY: outside callbacks, both pointers are the boxes of `open`. The world goes first, since its
        // hooks use the state. The variables last until now, as the header asks.
        unsafe {
            drop(Box::from_raw(state().world.get()));
            let state = Box::from_raw(STATE.swap(null_mut(), Relaxed));
            state.filled.borrow().iter().for_each(|variable| variable.write(0));
        }
    }

    /// Calls into C, which may use the world meanwhile.
    #[inline]
    pub(crate) fn lend<T>(&self, world: &mut World, callback: impl FnOnce() -> T) -> T {
        let outer = self.world.replace(world);
        let result = counting(&self.callbacks, callback);
        self.world.set(outer);
        result
    }

    pub(crate) fn refuse_in_callback(&self, call: Call) {
        if self.callbacks.get() > 0 {
            call.fatal("it can't be called from a callback");
        }
    }

    /// Stores an id in a variable of the program, until the world ends.
    ///
    /// # Safety
    /// The variable lasts that long.
    pub(crate) unsafe fn fill(&self, variable: *mut u16, id: u16) {
        // SAFETY: the caller's promise.
        unsafe { variable.write(id) };
        self.filled.borrow_mut().push(variable);
    }

    /// Gives the id in a variable, which `make` supplies if it is 0.
    ///
    /// # Safety
    /// The variable is null, or lasts until the world ends.
    pub(crate) unsafe fn fill_once(
        &self,
        call: Call,
        id: *mut u16,
        make: impl FnOnce() -> u16,
    ) -> u16 {
        // SAFETY: the caller's promise.
        unsafe {
            if *call.required("the id's address", id.as_ref()) == 0 {
                self.fill(id, make());
            }
            *id
        }
    }
}
