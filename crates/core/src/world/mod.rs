//! The world: the rules of the model over a store, its events and its queue.

mod batch;
mod bootstrap;
mod cloning;
mod command_log;
mod commands;
mod config;
mod despawn;
mod events;
mod flush;
mod handles;
mod insert;
mod instantiate;
mod measure;
mod names;
mod observer;
mod order;
mod prefabs;
mod read;
mod register;
mod relations;
mod remove;
mod replacement;
mod rules;
mod tags;

mod spawn;
mod stencil;
mod traits;
mod write;

pub use cloning::Cloning;
pub use command_log::{CommandKind, LoggedCommand};
pub use commands::{CommandBuffer, Commands};
pub use config::{ComponentConfig, Trait};
pub(crate) use despawn::Cleanup;
pub use events::{AnyEvent, Event, On, Signal};
pub(crate) use events::{Callback, Notice, Occurrence, Restoring};
pub use flush::{MAX_CHAIN, MAX_JOB_NESTING};
pub(crate) use handles::Choice;
pub use handles::MAX_CHOSEN_INDEX;
pub(crate) use measure::Work;
pub use measure::{Cost, Measurements};
pub use observer::{Observed, ObserverBuilder};
pub use register::ComponentLayout;
pub use spawn::Spawn;
pub use tags::{ChildOf, Disabled, IsA, Prefab};
pub(crate) use traits::traits_from;

use crate::storage::{Allocator, Jobs, Store};
use crate::{Entity, Error, ErrorKind};
use foldhash::fast::FixedState;
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

/// All of a game's state: entities with their components, and the systems that run them.
///
/// An operation that returns an error has changed nothing, unless the error is that of a
/// [job](crate::Commands::run) that the operation caused.
///
/// Replace a world between frames. If a job, a system or an import does so, the operation under way ends
/// with an error, and the old world's commands are dropped. The new world is whole; the old one is only
/// fit to be dropped.
pub struct World {
    pub(crate) store: Store,
    /// The simulation's, then the local one.
    pub(crate) allocators: [Allocator; 2],
    pub(crate) queue: Jobs,
    pub(crate) flush: flush::Flush,
    pub(crate) schedule: crate::system::Schedule,
    pub(crate) meter: measure::Meter,
    /// Tells worlds apart, for the queries and snapshots that belong to one.
    pub(crate) serial: u64,
    pub(crate) persisted: crate::persist::Registry,
    pub(crate) types: register::Types,
    pub(crate) listeners: events::Listeners,
    /// The entities that have held themselves as an id, newest last.
    pub(crate) singletons: Vec<Entity>,
    /// Each `Box<T>` under its `TypeId`.
    states: HashMap<TypeId, Box<dyn Any + Send>, FixedState>,
    pub(crate) scratch: Scratch,
}

/// Buffers that operations borrow, so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    change: insert::Change,
    notices: Vec<events::Notice>,
    pub(crate) ids: Vec<(crate::Id, crate::storage::Place)>,
    doomed: Vec<Entity>,
    subtree: crate::storage::Subtree,
}

impl World {
    /// A world with only the [built-in entities](crate::builtin).
    pub fn new() -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        let mut world = Self {
            store: Store::new(),
            allocators: [Allocator::simulated(), Allocator::local()],
            queue: Jobs::default(),
            flush: flush::Flush::default(),
            schedule: crate::system::Schedule::new(),
            meter: measure::Meter::default(),
            serial: WORLDS.fetch_add(1, Ordering::Relaxed),
            persisted: crate::persist::Registry::default(),
            types: register::Types::default(),
            listeners: events::Listeners::default(),
            singletons: Vec::new(),
            states: HashMap::default(),
            scratch: Scratch::default(),
        };
        world.bootstrap();
        world
    }

    /// What a module keeps beside the entities, if [`World::state_mut`] has made it.
    pub fn state<T: Send + 'static>(&self) -> Option<&T> {
        self.states.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// What a module keeps beside the entities, one value per type. It is not part of the
    /// simulation: a game's own state belongs in singletons.
    pub fn state_mut<T: Default + Send + 'static>(&mut self) -> &mut T {
        let state = self.states.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        state.downcast_mut().expect("each state is under its own type")
    }

    /// Runs this world's parallel systems and loops on the host's threads, in place of rayon's. The
    /// results are the same.
    pub fn set_thread_pool(&mut self, pool: impl crate::ThreadPool) {
        self.store.pool = Some(Box::new(pool));
    }

    #[inline]
    pub(crate) fn check_alive(&self, entity: Entity) -> crate::Result<()> {
        if self.store.is_alive(entity) { Ok(()) } else { Err(dead(entity)) }
    }
}

#[cold]
pub(crate) fn dead(entity: Entity) -> Error {
    Error::new(ErrorKind::Dead, format!("entity {entity} is not alive"))
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.tear_down();
    }
}
