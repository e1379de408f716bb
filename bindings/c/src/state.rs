//! The one world, with the lists that turn C's ids into its entities.

use crate::changes::Queue;
use crate::components::Components;
use crate::events::Events;
use crate::fatal::Call;
use crate::modules::Modules;
use crate::motes_h::Replies;
use crate::names::Views;
use crate::observers::Observers;
use crate::queries::Query;
use crate::resources::Resources;
use crate::systems::Systems;
use motes::World;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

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
    pub(crate) resources: Resources,
    pub(crate) queries: RefCell<Vec<Option<Rc<Query>>>>,
    pub(crate) systems: Systems,
    pub(crate) modules: Modules,
    pub(crate) views: Views,
    pub(crate) replies: Replies,
    /// The program's variables that hold an id of this world.
    filled: RefCell<Vec<*mut u16>>,
}

/// Begins a call from C.
///
/// The references last for that call. `ecs_fini` refuses to run inside a callback, so nothing is freed meanwhile.
#[inline(always)]
#[allow(clippy::mut_from_ref, reason = "the world is not borrowed from the name")]
pub(crate) fn enter(name: &'static str) -> (Call, &'static State, &'static mut World) {
    let call = Call(name);
    let Some((state, world)) = try_enter() else {
        call.fatal("there is no world; call ecs_init first")
    };
    (call, state, world)
}

#[inline(always)]
pub(crate) fn try_enter() -> Option<(&'static State, &'static mut World)> {
    // SAFETY: one thread uses the library. C runs either outside it, or inside `State::lend`, whose caller
    // does not use the world until C returns.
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

/// Raises a counter while something runs. A panic ends the process, so none can leave it raised.
#[inline(always)]
pub(crate) fn counting<T>(counter: &Cell<u32>, run: impl FnOnce() -> T) -> T {
    counter.set(counter.get() + 1);
    let result = run();
    counter.set(counter.get() - 1);
    result
}

/// A list whose first item has the id 1. Items never move or go, so references to them outlast callbacks.
pub(crate) struct Numbered<T>(UnsafeCell<Vec<*mut T>>);

impl<T> Numbered<T> {
    #[inline(always)]
    pub(crate) fn get(&self, id: impl Into<u32>) -> Option<&T> {
        // SAFETY: no reference to the vector outlasts a method, and each item lasts as long as `self`.
        unsafe { (&*self.0.get()).get((id.into() as usize).wrapping_sub(1)).map(|&item| &*item) }
    }

    pub(crate) fn len(&self) -> usize {
        // SAFETY: as above.
        unsafe { (&*self.0.get()).len() }
    }

    pub(crate) fn push(&self, item: T) -> &T {
        let item = Box::into_raw(Box::new(item));
        // SAFETY: as above.
        unsafe {
            (&mut *self.0.get()).push(item);
            &*item
        }
    }

    /// The items that there are now.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        (1..=self.len() as u32).filter_map(|id| self.get(id))
    }
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self(UnsafeCell::default())
    }
}

impl<T> Drop for Numbered<T> {
    fn drop(&mut self) {
        // SAFETY: each is a box of `push`.
        self.0.get_mut().drain(..).for_each(|item| drop(unsafe { Box::from_raw(item) }));
    }
}
