//! Making entities.

use super::World;
use super::rules::Recipient;
use crate::builtin::{CHILD_OF, IS_A, LOCAL};
use crate::storage::{Bundle, Store, TableFlags};
use crate::{AnyId, Entity, Error, ErrorKind, Id, Result};
use std::borrow::Cow;

/// Where and how an entity is spawned. One value can serve as the scope of many spawns.
///
/// ```
/// # use motes_core::{Spawn, World};
/// let mut world = World::new();
/// let fleet = world.spawn_with(&Spawn::new().name("fleet"), ())?;
/// let argo = world.spawn_with(&Spawn::new().parent(fleet).name("argo"), ())?;
/// assert_eq!(world.path(argo), "fleet.argo");
/// # Ok::<(), motes_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Spawn<'a> {
    pub(crate) parent: Entity,
    base: Option<Entity>,
    name: Cow<'a, str>,
    ids: Vec<AnyId>,
    range: Range,
    pub(crate) choice: Option<super::Choice>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Range {
    #[default]
    Simulated,
    Local,
    Definition,
}

impl<'a> Spawn<'a> {
    /// A simulated entity at the root, without a name.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it the last child of an entity. The null entity is the root.
    #[inline]
    pub fn parent(mut self, parent: Entity) -> Self {
        self.parent = parent;
        self
    }

    /// Gives it a name, which no sibling may have. The empty name is none.
    #[inline]
    pub fn name(mut self, name: impl Into<Cow<'a, str>>) -> Self {
        self.name = name.into();
        self
    }

    /// Makes it an instance of a base. The bundle's values win over the base's.
    #[inline]
    pub fn base(mut self, base: Entity) -> Self {
        match self.base {
            None => self.base = Some(base),
            Some(_) => self.ids.push((IS_A, base).into()),
        }
        self
    }

    /// Adds a tag, a pair, or a component with its default value.
    pub fn with(mut self, id: impl Into<AnyId>) -> Self {
        self.ids.push(id.into());
        self
    }

    /// Keeps it out of the simulation, with the tag `Local`: it is not in snapshots, and changes no
    /// simulated entity's handle or order. Children of such an entity are local too.
    pub fn local(mut self) -> Self {
        self.range = Range::Local;
        self
    }

    /// Makes it a definition, such as a type, module or function. It is outside the simulation,
    /// which may refer to it all the same.
    pub fn definition(mut self) -> Self {
        self.range = Range::Definition;
        self
    }

    /// Whether the entity's handle comes from the local range.
    #[inline]
    pub(crate) fn is_local(&self, store: &Store) -> bool {
        // A local parent that is not alive yet was reserved by a command.
        let is_plain =
            |parent| store.table_of(parent).is_some_and(|t| !t.is(TableFlags::MARKED_LOCAL));
        self.range != Range::Simulated || (self.parent.is_local() && !is_plain(self.parent))
    }

    pub(crate) fn to_static(&self) -> Spawn<'static> {
        let (name, ids) = (self.name.to_string().into(), self.ids.clone());
        let choice = self.choice.clone();
        Spawn { parent: self.parent, base: self.base, name, ids, range: self.range, choice }
    }

    /// Replaces each handle.
    pub(crate) fn map(&mut self, f: impl Fn(Entity) -> Entity) {
        (self.parent, self.base) = (f(self.parent), self.base.map(&f));
        self.ids.iter_mut().for_each(|id| *id = id.map(&f));
    }
}

impl World {
    /// Spawns an entity with a component, a tuple of components, or `()`.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Result<Entity> {
        match self.store.spawn_directly(bundle, || self.allocators[0].take()) {
            Ok(entity) => Ok(entity),
            Err(bundle) => self.spawn_by_plan(&Spawn::new(), bundle, None),
        }
    }

    /// Spawns an entity with a parent, a name, a base or more ids.
    ///
    /// Fails if the parent or base is dead, the name is taken, or a trait forbids one of the ids.
    #[inline(always)]
    pub fn spawn_with<B: Bundle>(&mut self, how: &Spawn<'_>, bundle: B) -> Result<Entity> {
        self.spawn_as(how, bundle, None)
    }

    /// Spawns an entity, under a handle that a command has reserved if there is one.
    #[inline(always)]
    pub(crate) fn spawn_as<B: Bundle>(
        &mut self,
        how: &Spawn<'_>,
        bundle: B,
        reserved: Option<Entity>,
    ) -> Result<Entity> {
        if reserved.is_some_and(Entity::is_local) || !self.needs_no_plan(how) {
            return self.spawn_by_plan(how, bundle, reserved);
        }
        if let Some(base) = how.base {
            return self.spawn_instance((how, base), bundle, reserved);
        }
        let handle = || reserved.unwrap_or_else(|| self.allocators[0].take());
        match self.store.spawn_directly(bundle, handle) {
            Ok(entity) => Ok(self.place_new(entity, how)),
            Err(bundle) => self.spawn_by_plan(how, bundle, reserved),
        }
    }

    /// Gives a new entity its parent and name.
    #[inline(always)]
    fn place_new(&mut self, entity: Entity, how: &Spawn<'_>) -> Entity {
        if !how.parent.is_null() {
            self.store.adopt(entity, how.parent);
        }
        if !how.name.is_empty() {
            self.store.set_name(entity, &how.name);
        }
        entity
    }

    /// Whether spawning like this can't be refused, and brings no more ids or events, but for those of the base.
    #[inline(always)]
    fn needs_no_plan(&self, how: &Spawn<'_>) -> bool {
        let special = TableFlags::PREFAB | TableFlags::MARKED_LOCAL;
        let takes_children = |parent| {
            self.store.table_of(parent).is_some_and(|table| !table.is(special))
                && self.store.info(Store::HIERARCHY).listened.is_empty()
                && !crate::builtin::is_wildcard(parent)
        };
        (how.range == Range::Simulated && how.ids.is_empty() && how.choice.is_none())
            && (how.parent.is_null() || takes_children(how.parent))
            && (how.name.is_empty() || self.store.child(how.parent, &how.name).is_none())
    }

    /// Writes the rows of an instance and its children at once, if those are all that its base gives.
    #[inline(never)]
    fn spawn_instance<B: Bundle>(
        &mut self,
        (how, base): (&Spawn<'_>, Entity),
        bundle: B,
        reserved: Option<Entity>,
    ) -> Result<Entity> {
        let mould =
            self.store.mould::<B>(base).filter(|_| self.lists_plain_children(base, how.parent));
        let Some(mould) = mould else { return self.spawn_by_plan(how, bundle, reserved) };
        let entity = reserved.unwrap_or_else(|| self.allocators[0].take());
        self.store.spawn_in_mould(entity, mould, bundle);
        self.place_new(entity, how);
        self.store.copy_subtree(&mut self.scratch.subtree, entity, &mut self.allocators[0]);
        self.settled(Ok(entity))
    }

    fn lists_plain_children(&mut self, base: Entity, new_parent: Entity) -> bool {
        let special = TableFlags::COPIED_IN_PART | TableFlags::UNCLONABLE | TableFlags::LISTENED;
        self.store.info(Store::HIERARCHY).listened.is_empty()
            && self.store.list_subtree(base, special, &mut self.scratch.subtree)
            && (new_parent.is_null() || !self.scratch.subtree.contains(new_parent))
    }

    #[inline(never)]
    fn spawn_by_plan<B: Bundle>(
        &mut self,
        how: &Spawn<'_>,
        bundle: B,
        reserved: Option<Entity>,
    ) -> Result<Entity> {
        if let Some(choice) = &how.choice {
            return self.spawn_chosen((how, choice), bundle, reserved);
        }
        if self.store.spawns_directly::<B>().is_none() {
            Store::plan_bundle::<B>(self)?;
        }
        let mut values = Vec::new();
        bundle.into_values(&mut values);
        self.spawn_values(how, values, reserved)
    }

    fn spawn_values(
        &mut self,
        how: &Spawn<'_>,
        mut values: Vec<crate::Value>,
        reserved: Option<Entity>,
    ) -> Result<Entity> {
        let ids: Vec<Id> = how.ids.iter().map(|id| id.register(self)).collect::<Result<_>>()?;
        let is_local = reserved.map_or_else(|| how.is_local(&self.store), Entity::is_local);
        let plan = |world: &mut Self, change: &mut _| {
            if !how.parent.is_null() {
                world.plan(change, Id::pair(CHILD_OF, how.parent), None)?;
            }
            world.plan_values(change, std::mem::take(&mut values))?;
            let base = how.base.map(|base| Id::pair(IS_A, base));
            let mark = (is_local && how.range != Range::Definition).then_some(Id::of(LOCAL));
            let mut ids = base.into_iter().chain(ids).chain(mark);
            ids.try_for_each(|id| world.plan(change, id, None))?;
            world.check_name_free(
                change.target(CHILD_OF).unwrap_or_default(),
                &how.name,
                Entity::NULL,
            )
        };
        let spawn = |world: &mut Self| {
            let entity = reserved.unwrap_or_else(|| world.allocators[usize::from(is_local)].take());
            world.store.spawn_bare(entity);
            // Until it is linked it may share its name with a root, but no callback runs till then.
            if !how.name.is_empty() {
                world.store.set_name(entity, &how.name);
            }
            entity
        };
        let spawned = self.change_new(Recipient { entity: Entity::NULL, is_local }, plan, spawn);
        // Rust leaks a result that is being returned when a drop panics.
        drop(values);
        self.settled(spawned)
    }

    /// Spawns an entity for each bundle, and returns them in order. The list is borrowed from their
    /// table where that is possible; `into_owned` keeps it.
    pub fn spawn_batch<B: Bundle>(
        &mut self,
        bundles: impl IntoIterator<Item = B>,
    ) -> Result<Cow<'_, [Entity]>> {
        let bundles = bundles.into_iter();
        check_room(bundles.size_hint().0)?;
        self.reserve::<B>(0)?;
        if self.store.spawns_directly::<B>() == Some(true) {
            let allocator = &mut self.allocators[0];
            return Ok(self.store.spawn_batch_directly(bundles, allocator).into());
        }
        bundles.map(|bundle| self.spawn(bundle)).collect()
    }

    /// Makes room for more entities with exactly these components.
    pub fn reserve<B: Bundle>(&mut self, additional: usize) -> Result<()> {
        check_room(additional)?;
        if self.store.spawns_directly::<B>().is_none() {
            Store::plan_bundle::<B>(self)?;
        }
        self.store.reserve_rows::<B>(additional);
        Ok(())
    }

    /// Frees empty tables and spare room. It changes no handle and no order.
    pub fn shrink(&mut self) {
        self.store.shrink();
    }
}

fn check_room(entities: usize) -> Result<()> {
    if entities < crate::entity::LOCAL_BIT as usize {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Limit, format!("a world has no room for {entities} entities")))
}
