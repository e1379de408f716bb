//! Queuing changes, for while the world is borrowed.

use super::CommandKind as Kind;
use crate::builtin::CHILD_OF;
use crate::storage::{Allocator, Bundle, Jobs, Store};
use crate::{AnyId, Component, Entity, ErrorKind, Id, Result, Spawn, Value, World};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use twox_hash::XxHash3_64;

/// Set in the index of a handle that stands for an entity yet to be spawned.
const PENDING_BIT: u32 = 1 << 31;

/// Queues changes. They are made in order, each with its events, as if called one by one.
///
/// A command on a dead entity is dropped, and a child given to a dead parent is deleted. Any other
/// failure goes to the world's [error handler](World::set_error_handler), and the queue goes on.
pub struct Commands<'a> {
    jobs: &'a mut Jobs,
    handles: Handles<'a>,
}

enum Handles<'a> {
    Final(&'a Store, &'a mut [Allocator; 2]),
    /// The next pending handle of a buffer.
    Pending(&'a mut Entity),
}

/// Commands that are recorded apart from any world, on any thread, for [`World::apply`].
///
/// Its spawns return pending handles. They serve in this buffer's commands, as the entity or in an id,
/// until it is applied; anywhere else they are not alive.
pub struct CommandBuffer {
    jobs: Jobs,
    next: Entity,
}

/// Lower numbers are those of a parallel loop's buffers, which the simulation must decide.
const FIRST_UNIQUE: u32 = 1 << 29;

fn unique_number() -> u32 {
    static BUFFERS: AtomicU32 = AtomicU32::new(0);
    FIRST_UNIQUE + BUFFERS.fetch_add(1, Ordering::Relaxed) % FIRST_UNIQUE
}

impl CommandBuffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self { jobs: Jobs::default(), next: Entity::new(PENDING_BIT, unique_number()) }
    }

    /// Gives the empty buffers of a parallel loop the generations of their pending handles. A handle that
    /// is kept then fits no other chunk, system or frame, and yet is the same in every run of the game.
    pub(crate) fn number_all<'a>(buffers: impl Iterator<Item = &'a mut Self>, world: &World) {
        let (time, next) = (&world.schedule.time, world.allocators[0].peek());
        let moment = [time.frame, time.tick, next.to_bits()].map(u64::to_le_bytes);
        let system =
            XxHash3_64::oneshot(world.name(world.flush.system).unwrap_or_default().as_bytes());
        let first =
            XxHash3_64::oneshot_with_seed(system, moment.as_flattened()) as u32 % FIRST_UNIQUE;
        for (number, buffer) in (first..).zip(buffers) {
            buffer.next = Entity::new(PENDING_BIT, number % FIRST_UNIQUE);
        }
    }

    /// Queues changes in the buffer.
    #[inline]
    pub fn commands(&mut self) -> Commands<'_> {
        Commands { jobs: &mut self.jobs, handles: Handles::Pending(&mut self.next) }
    }

    /// Whether no command waits in it.
    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }
}

impl Default for CommandBuffer {
    fn default() -> Self {
        Self::new()
    }
}

/// The entities that the pending handles of the buffer being applied have become.
#[derive(Default)]
pub(crate) struct Pending {
    generation: u32,
    spawned: Vec<Entity>,
}

impl Pending {
    #[inline]
    pub(crate) fn resolve(&self, entity: Entity) -> Entity {
        if entity.index() & PENDING_BIT == 0 || entity.generation() != self.generation {
            return entity;
        }
        self.spawned.get((entity.index() & !PENDING_BIT) as usize).copied().unwrap_or(entity)
    }
}

impl World {
    #[inline]
    pub(crate) fn commands(&mut self) -> Commands<'_> {
        Commands::new(&mut self.queue, &self.store, &mut self.allocators)
    }

    /// Queues changes, and then makes them.
    pub fn defer<T>(&mut self, record: impl FnOnce(&mut Commands<'_>) -> T) -> Result<T> {
        // What was queued before a panic is made too, so that nothing is left waiting.
        let recorded = catch_unwind(AssertUnwindSafe(|| record(&mut self.commands())));
        let settled = self.settled(Ok(()));
        settled.and(Ok(recorded.unwrap_or_else(|panic| resume_unwind(panic))))
    }

    /// Makes the changes in a buffer, and leaves it empty.
    pub fn apply(&mut self, buffer: &mut CommandBuffer) -> Result<()> {
        self.settled(Ok(()))?;
        let generation = buffer.next.generation();
        let next = if generation < FIRST_UNIQUE { generation } else { unique_number() };
        buffer.next = Entity::new(PENDING_BIT, next);
        let outer =
            std::mem::replace(&mut self.flush.pending, Pending { generation, spawned: Vec::new() });
        std::mem::swap(&mut self.queue, &mut buffer.jobs);
        self.queue.push(|world| {
            world.flush.pending = outer;
            Ok(())
        });
        self.settled(Ok(()))
    }
}

impl<'a> Commands<'a> {
    #[inline]
    pub(crate) fn new(
        jobs: &'a mut Jobs,
        store: &'a Store,
        allocators: &'a mut [Allocator; 2],
    ) -> Self {
        Self { jobs, handles: Handles::Final(store, allocators) }
    }

    /// The same queue, for a shorter time.
    #[inline]
    pub(crate) fn reborrow(&mut self) -> Commands<'_> {
        let handles = match &mut self.handles {
            Handles::Final(store, allocators) => Handles::Final(store, allocators),
            Handles::Pending(next) => Handles::Pending(next),
        };
        Commands { jobs: self.jobs, handles }
    }

    /// Queues a change to an entity. It is dropped if that, or an entity in its id, is dead by then.
    #[inline]
    pub(crate) fn push(
        &mut self,
        entity: Entity,
        change: impl FnOnce(&mut World, Entity) -> Result<()> + Send + 'static,
    ) {
        self.jobs.push(move |world| {
            let entity = world.flush.pending.resolve(entity);
            match change(world, entity) {
                Err(error) if error.kind() != ErrorKind::Dead => world.report(error),
                _ => {}
            }
            Ok(())
        });
    }

    /// The kind is a closure so that it takes no room in the queue.
    #[inline]
    fn push_with_id(
        &mut self,
        entity: Entity,
        id: AnyId,
        kind: impl FnOnce() -> Kind + Send + 'static,
        change: impl FnOnce(&mut World, Entity, AnyId) -> Result<()> + Send + 'static,
    ) {
        self.push(entity, move |world, entity| {
            let id = id.map(|half| world.flush.pending.resolve(half));
            world.log_command(kind(), entity, id);
            change(world, entity, id)
        });
    }

    /// Queues [`World::spawn`]. The handle is final, except in a parallel loop or a [`CommandBuffer`].
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let handle = self.reserve(&Spawn::new());
        self.push(Entity::NULL, move |world, _| {
            spawn_reserved(world, handle, &Spawn::new(), bundle)
        });
        handle
    }

    /// Queues [`World::spawn_with`]. If the handle that it chooses can't be had, this returns the null
    /// entity, and the error goes to the handler.
    pub fn spawn_with<B: Bundle>(&mut self, how: &Spawn<'_>, bundle: B) -> Entity {
        let handle = match (&mut self.handles, &how.choice) {
            (Handles::Final(_, allocators), Some(choice)) => {
                choice.take(&mut allocators[0]).map(|it| it.0)
            }
            _ => Ok(self.reserve(how)),
        };
        let (handle, mut how) = match handle {
            Ok(handle) => (handle, how.to_static()),
            Err(error) => {
                self.push(Entity::NULL, |_, _| Err(error));
                return Entity::NULL;
            }
        };
        self.push(Entity::NULL, move |world, _| {
            how.map(|entity| world.flush.pending.resolve(entity));
            spawn_reserved(world, handle, &how, bundle)
        });
        handle
    }

    #[inline]
    fn reserve(&mut self, how: &Spawn<'_>) -> Entity {
        match &mut self.handles {
            Handles::Final(store, allocators) => {
                allocators[usize::from(how.is_local(store))].take()
            }
            Handles::Pending(next) => {
                let after = Entity::new(next.index() + 1, next.generation());
                std::mem::replace(next, after)
            }
        }
    }

    /// Queues [`World::despawn`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        // A restore would bring a simulated entity back, but not the local things that hang on it.
        self.push(entity, |world, entity| {
            world.log_command(Kind::Delete, entity, Id::NULL);
            match world.is_restoring() && !entity.is_local() {
                true => Ok(()),
                false => world.despawn(entity),
            }
        });
    }

    /// Queues [`World::set`].
    #[inline]
    pub fn set<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.push(entity, move |world, entity| {
            world.log_bundle::<B>(entity);
            world.set(entity, bundle)
        });
    }

    /// Queues [`World::set_singleton`]. Observers and scripts hear of that, as they don't of a write
    /// through `&mut C`.
    pub fn set_singleton<C: Component>(&mut self, value: C) {
        self.run(move |world| world.set_singleton(value));
    }

    /// Queues [`World::set_id`].
    pub fn set_id<C: Component>(&mut self, entity: Entity, id: impl Into<AnyId>, value: C) {
        self.set_value(entity, id, Value::new(value));
    }

    /// Queues [`World::set_value`].
    pub fn set_value(&mut self, entity: Entity, id: impl Into<AnyId>, value: Value) {
        self.push_with_id(
            entity,
            id.into(),
            || Kind::Set,
            |world, entity, id| world.set_value(entity, id, value),
        );
    }

    /// Queues [`World::add`].
    #[inline]
    pub fn add(&mut self, entity: Entity, id: impl Into<AnyId>) {
        self.push_with_id(
            entity,
            id.into(),
            || Kind::Add,
            |world, entity, id| {
                let id = id.register(world)?;
                match id.target() {
                    Some(parent) if id.first() == CHILD_OF && !world.is_alive(parent) => {
                        world.despawn(entity)
                    }
                    _ => world.add(entity, id),
                }
            },
        );
    }

    /// Queues [`World::remove`].
    #[inline]
    pub fn remove(&mut self, entity: Entity, id: impl Into<AnyId>) {
        self.push_with_id(entity, id.into(), || Kind::Remove, World::remove);
    }

    /// Queues [`World::modified`].
    pub fn modified(&mut self, entity: Entity, id: impl Into<AnyId>) {
        self.push_with_id(entity, id.into(), || Kind::Modified, World::modified);
    }

    /// Queues [`World::toggle`].
    pub fn toggle(&mut self, entity: Entity, id: impl Into<AnyId>, on: bool) {
        let kind = move || if on { Kind::Enable } else { Kind::Disable };
        self.push_with_id(entity, id.into(), kind, move |world, entity, id| {
            world.toggle(entity, id, on)
        });
    }

    /// Queues [`World::clear`].
    pub fn clear(&mut self, entity: Entity) {
        self.push(entity, |world, entity| {
            world.log_command(Kind::Clear, entity, Id::NULL);
            world.clear(entity)
        });
    }

    /// Queues [`World::set_name`].
    pub fn set_name(&mut self, entity: Entity, name: impl Into<String>) {
        let name = name.into();
        self.push(entity, move |world, entity| {
            world.log_command(Kind::Name, entity, Id::NULL);
            world.set_name(entity, &name)
        });
    }

    /// Queues a *job*, which can do anything. Each of its operations is complete, with all its
    /// consequences, when it returns. A job's error goes to whoever started the outermost operation;
    /// in a system, to the error handler.
    pub fn run(&mut self, job: impl FnOnce(&mut World) -> Result<()> + Send + 'static) {
        self.jobs.push(|world| {
            world.log_command(Kind::Job, Entity::NULL, Id::NULL);
            world.immediately(job)
        });
    }
}

#[inline]
fn spawn_reserved<B: Bundle>(
    world: &mut World,
    handle: Entity,
    how: &Spawn<'_>,
    bundle: B,
) -> Result<()> {
    if handle.index() & PENDING_BIT != 0 {
        let spawned = world.spawn_with(how, bundle);
        let (all, at) =
            (&mut world.flush.pending.spawned, (handle.index() & !PENDING_BIT) as usize);
        // A spawn that failed or panicked leaves its handle dead.
        all.resize(at, handle);
        let entity = *spawned.as_ref().unwrap_or(&handle);
        all.push(entity);
        world.log_command(Kind::New, entity, Id::NULL);
        return spawned.map(drop);
    }
    world.log_command(Kind::New, handle, Id::NULL);
    let serial = world.serial;
    let spawned = world.spawn_as(how, bundle, Some(handle));
    if spawned.is_err() && world.serial == serial && !world.is_alive(handle) {
        world.allocators[usize::from(handle.is_local())].release(handle);
    }
    spawned.map(drop)
}
