//! What a binding needs to hand out addresses, and to be called back with them. It is not part of the API.
//!
//! An address may be read and written until the next structural change, while no Rust reference to the
//! value lives.

use crate::storage::{InfoIdx, Listened, Place, Traits};
use crate::world::{Callback, dead};
use crate::{Entity, Error, ErrorKind, Event, Id, On, Query, Result, Value, World};

/// A component or tag of one world that has been [pinned](World::pin).
#[derive(Clone, Copy)]
pub struct Pinned {
    entity: Entity,
    info: InfoIdx,
    size: u32,
}

impl Pinned {
    /// The component's entity.
    #[inline]
    pub fn entity(self) -> Entity {
        self.entity
    }

    /// The size of a value; 0 for a tag.
    #[inline]
    pub fn size(self) -> usize {
        self.size as usize
    }
}

/// Where the values of a batch are.
#[derive(Clone, Copy)]
pub struct Cells {
    /// The first row's value, which those of the others follow. It is null for a tag.
    pub first: *mut u8,
    /// All rows inherit that one value instead.
    pub is_shared: bool,
}

#[doc(hidden)]
impl World {
    /// Makes a component permanent, and fixes its layout. From then on all its values count as written in
    /// each snapshot. Fails unless its type is `Copy`.
    pub fn pin(&mut self, entity: Entity) -> Result<Pinned> {
        self.check_alive(entity)?;
        let size = match self.type_of(entity) {
            Some(ty) => u32::try_from(ty.layout().size()).ok().filter(|_| ty.is_copy()),
            None => Some(0),
        };
        let refusal = || format!("{} does not hold plain bytes", self.path(entity));
        let size = size.ok_or_else(|| Error::new(ErrorKind::Type, refusal()))?;
        let info = self.store.ensure_info(entity);
        self.store.add_intrinsic_trait(info, Traits::PERMANENT | Traits::PINNED);
        Ok(Pinned { entity, info, size })
    }

    /// A number that each structural change raises, and [`World::spawn_raw`] by exactly one.
    #[inline]
    pub fn structure_version(&self) -> u64 {
        self.store.version()
    }

    /// Spawns an entity without ids. It moves no value and causes no event, so a callback may call it.
    #[inline]
    pub fn spawn_raw(&mut self) -> Entity {
        let entity = self.allocators[0].take();
        self.store.spawn_bare(entity);
        entity
    }

    /// The address of a value that the entity owns or inherits; null for a tag. It counts as written.
    #[inline(always)]
    pub fn get_raw(&mut self, entity: Entity, id: Pinned) -> Option<*mut u8> {
        let (owner, held) = self.store.seen(entity, self.store.plain_place(id.info))?;
        self.store.note_raw_write(owner, id.info);
        Some(if id.size == 0 { std::ptr::null_mut() } else { held.cell() })
    }

    /// The usual case of [`World::get_raw`], which makes no call. If it gives none, ask that.
    #[inline(always)]
    pub fn get_raw_quickly(&mut self, entity: Entity, id: Pinned) -> Option<*mut u8> {
        self.store.untracked_cell(entity, id.info)
    }

    /// The values of some consecutive entities of a [batch](Query::batch) whose query has a term for the id.
    #[inline]
    pub fn cells(&mut self, rows: &[Entity], id: Pinned, writes: bool) -> Option<Cells> {
        let (first, place) = (*rows.first()?, self.store.plain_place(id.info));
        let (owner, held) = self.store.seen(first, place).filter(|it| !writes || it.0 == first)?;
        if self.store.is_off(owner, place) {
            return None;
        }
        debug_assert!(rows.len() == 1 || matches!(place, Place::Table(_)));
        if writes && self.store.info(id.info).is_tracked() {
            self.store.note_tracked_writes(rows, id.info);
        }
        let cell = if id.size == 0 { std::ptr::null_mut() } else { held.cell() };
        Some(Cells { first: cell, is_shared: owner != first })
    }

    /// [`World::set_value`], from bytes that need not be aligned, and may be in the world.
    ///
    /// # Safety
    /// The id is of this world, and no tag. `bytes` are a value of its type.
    #[inline(always)]
    pub unsafe fn set_raw(&mut self, entity: Entity, id: Pinned, bytes: *const u8) -> Result<()> {
        if self.is_ruled(id) || entity == id.entity {
            // SAFETY: the caller's promise.
            return unsafe { self.put_raw_by_the_rules(entity, id, bytes, true) };
        }
        // SAFETY: the caller's promise; the type of a pinned id is `Copy`, and stays.
        unsafe { self.store.put_bytes(entity, id.info, (bytes, id.size())) }
            .ok_or_else(|| dead(entity))
    }

    /// [`World::add`], where a component starts from these bytes. For a tag they are not read.
    ///
    /// # Safety
    /// The id is of this world. Unless it is a tag, `bytes` are a value of its type.
    #[inline(always)]
    pub unsafe fn add_raw(&mut self, entity: Entity, id: Pinned, bytes: *const u8) -> Result<()> {
        let is_ruled = self.is_ruled(id) || entity == id.entity;
        if id.size == 0 && !is_ruled {
            return self.store.put_tag(entity, id.info).map(drop).ok_or_else(|| dead(entity));
        }
        // SAFETY: the caller's promise.
        unsafe {
            match self.store.owned(entity, self.store.plain_place(id.info)) {
                Some(_) => Ok(()),
                None if is_ruled => self.put_raw_by_the_rules(entity, id, bytes, false),
                None => self.set_raw(entity, id, bytes),
            }
        }
    }

    /// [`World::remove`], without looking the id up.
    #[inline(always)]
    pub fn remove_raw(&mut self, entity: Entity, id: Pinned) -> Result<()> {
        if self.is_ruled(id) {
            return self.remove(entity, id.entity);
        }
        self.store.drop_id(entity, id.info).ok_or_else(|| dead(entity))
    }

    #[inline(always)]
    fn is_ruled(&self, id: Pinned) -> bool {
        let info = self.store.info(id.info);
        info.has(Traits::ENTANGLED | Traits::RESTRICTED) || !info.listened.is_empty()
    }

    #[inline(never)]
    unsafe fn put_raw_by_the_rules(
        &mut self,
        entity: Entity,
        id: Pinned,
        bytes: *const u8,
        is_set: bool,
    ) -> Result<()> {
        let info = self.store.info(id.info);
        // SAFETY: as for `set_raw`.
        match info.data().map(|ty| unsafe { Value::copied_from(ty, bytes) }) {
            None => self.add(entity, id.entity),
            Some(value) if is_set || info.has(Traits::ENTANGLED) => {
                self.set_value(entity, id.entity, value)
            }
            value => self.add_alone(entity, Id::of(id.entity), value),
        }
    }

    /// Adds a pair and nothing else: a base gives no copies, and a prefab's child does not become one.
    pub fn link_raw(&mut self, source: Entity, relationship: Entity, target: Entity) -> Result<()> {
        let id = Id::pair(relationship, target);
        match self.type_of(id).is_some()
            || self.store.traits_of(relationship).intersects(Traits::ENTANGLED)
        {
            true => self.add(source, id),
            false => self.add_alone(source, id, None),
        }
    }

    /// Gives an id, in use or not, a hook for each of `Add`, `Set` and `Remove`, and for `on_replace`, where
    /// the event has its [incoming](Event::incoming) value.
    pub fn hook_raw(
        &mut self,
        subject: Entity,
        hook: impl Fn(&mut Event<'_>) + Clone + Send + 'static,
    ) -> Result<()> {
        self.check_alive(subject)?;
        for event in [Listened::ADD, Listened::REPLACE, Listened::SET, Listened::REMOVE] {
            self.add_late_hook(subject, event, Callback::from_fn(hook.clone()));
        }
        Ok(())
    }

    /// Whether a system or observer is enabled, and so is each module above it.
    pub fn is_running(&self, entity: Entity) -> bool {
        self.is_active(entity)
    }

    /// Runs operations whose consequences wait until the outer operation, if any, is complete.
    pub fn inside_operation<T>(&mut self, operations: impl FnOnce(&mut Self) -> T) -> T {
        self.without_draining(operations)
    }
}

#[doc(hidden)]
impl Event<'_> {
    /// The world that is in the middle of an operation.
    ///
    /// # Safety
    /// The caller changes no entity's ids, other than of definitions that the operation is not about, and
    /// those [inside the operation](World::inside_operation).
    pub unsafe fn world_raw(&mut self) -> &mut World {
        self.world
    }

    /// Whether this is the hook `on_replace`.
    pub fn is_replacement(&self) -> bool {
        self.kind() == On::Set && self.incoming().is_some()
    }
}

/// Some results of a query: a table's rows, or a single one.
pub struct Batch<'a> {
    /// It is not empty.
    pub entities: &'a [Entity],
    /// They stay in place until the next structural change other than a spawn.
    pub is_stable: bool,
    /// They have no id in their table. Such a batch is the first, and spawns append to it.
    pub is_bare: bool,
}

#[doc(hidden)]
impl Query<Entity> {
    /// Brings its [batches](Query::batch) up to date.
    #[inline]
    pub fn refresh(&mut self, world: &World) -> Result<()> {
        self.state.refresh(world)
    }

    /// One batch of the results as they were at the last refresh. No structural change may have been made
    /// since, other than by [`World::spawn_raw`].
    #[inline]
    pub fn batch<'a>(&'a self, world: &'a World, at: usize) -> Option<Batch<'a>> {
        let results = &self.state.results;
        let Some(run) = results.runs.get(at) else {
            let entities = std::slice::from_ref(results.rows.get(at)?);
            return Some(Batch { entities, is_stable: false, is_bare: false });
        };
        let table = world.store.table(run.table);
        let (entities, is_bare) = (&table.entities()[results.rows_of(at)], table.ids().is_empty());
        Some(Batch { entities, is_stable: !is_bare, is_bare })
    }
}
