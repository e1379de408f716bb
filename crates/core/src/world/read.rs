//! Reading entities, their ids and their values.

use super::World;
use crate::builtin::is_wildcard;
use crate::storage::types::ValueRef;
use crate::storage::{Store, TableFlags, Ties, Traits};
use crate::{AnyId, Component, Entity, Id};
use std::any::TypeId;

impl World {
    /// Whether the handle is that of a live entity.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.store.is_alive(entity)
    }

    /// Whether the entity is alive, and lacks the tag `Disabled`.
    #[inline]
    pub fn is_enabled(&self, entity: Entity) -> bool {
        self.store.table_of(entity).is_some_and(|table| !table.is(TableFlags::DISABLED))
    }

    /// The live entity that is written `#index`.
    pub fn entity_at(&self, index: u32) -> Option<Entity> {
        Some(self.store.at_index(index)).filter(|entity| !entity.is_null())
    }

    /// All live entities, in the order that queries visit them: the simulated ones first.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.store.entities()
    }

    /// A component that the entity owns or inherits.
    #[inline]
    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.store.in_table(entity).or_else(|| self.get_elsewhere(entity))
    }

    #[cold]
    #[inline(never)]
    fn get_elsewhere<C: Component>(&self, entity: Entity) -> Option<&C> {
        let info = self.registered(TypeId::of::<C>())?.info;
        self.store.seen(entity, self.store.plain_place(info))?.1.value()?.downcast()
    }

    /// The same, for a pair or any other id whose type is `C`.
    pub fn get_id<C: Component>(&self, entity: Entity, id: impl Into<AnyId>) -> Option<&C> {
        self.get_value(entity, id)?.downcast()
    }

    /// The same, for a type that is known only at run time.
    #[inline]
    pub fn get_value(&self, entity: Entity, id: impl Into<AnyId>) -> Option<ValueRef<'_>> {
        self.store.seen(entity, self.store.place(id.into().find(self))?)?.1.value()
    }

    /// The value of a component on its own entity.
    pub fn singleton<C: Component>(&self) -> Option<&C> {
        self.get(self.registered(TypeId::of::<C>())?.entity)
    }

    /// Whether the entity owns or inherits an id, which may have wildcards.
    #[inline]
    pub fn has(&self, entity: Entity, id: impl Into<AnyId>) -> bool {
        let id = id.into().find(self);
        if !id.is_pattern() {
            return self
                .store
                .place(id)
                .is_some_and(|place| self.store.seen(entity, place).is_some());
        }
        let is_inherited = |id: Id| self.store.traits_of(id.first()).contains(Traits::INHERIT);
        let mut bases = self.store.ancestors(entity, Store::BASES);
        self.owns(entity, id)
            || (self.is_alive(entity)
                && bases.any(|base| self.owned_matches(base, id).into_iter().any(is_inherited)))
    }

    /// Whether the entity itself has an id, which may have wildcards.
    #[inline]
    pub fn owns(&self, entity: Entity, id: impl Into<AnyId>) -> bool {
        match id.into().find(self) {
            pattern if pattern.is_pattern() => !self.owned_matches(entity, pattern).is_empty(),
            id => {
                self.store.place(id).is_some_and(|place| self.store.owned(entity, place).is_some())
            }
        }
    }

    /// Whether the entity has the id, and its owner has not [switched it off](World::toggle).
    pub fn is_on(&self, entity: Entity, id: impl Into<AnyId>) -> bool {
        self.store.place(id.into().find(self)).is_some_and(|place| {
            self.store
                .seen(entity, place)
                .is_some_and(|(owner, _)| !self.store.is_off(owner, place))
        })
    }

    /// The ids that an entity owns. Its name is not among them.
    pub fn ids(&self, entity: Entity) -> Vec<Id> {
        let Some(table) = self.store.table_of(entity) else { return Vec::new() };
        let (ties, mut ids) = (self.store.ties(entity), Vec::with_capacity(table.ids().len() + 1));
        ids.extend_from_slice(table.ids());
        if ties & Ties::STORES != 0 {
            let mut beside = Vec::new();
            self.store.list_side_ids(entity, Ties::HIERARCHY | Ties::STORES, &mut beside);
            ids.extend(beside.into_iter().map(|(id, _)| id));
        } else if let Some(parent) = self.store.target(entity, Store::HIERARCHY) {
            ids.push(Id::pair(crate::builtin::CHILD_OF, parent));
        }
        ids
    }

    pub(super) fn owned_matches(&self, entity: Entity, pattern: Id) -> Vec<Id> {
        let mut ids = self.ids(entity);
        ids.retain(|&id| id.fits(pattern));
        ids
    }

    /// The entities that own an id, which may have wildcards. Prefabs and disabled ones count.
    pub fn owners(&self, id: impl Into<AnyId>) -> Vec<Entity> {
        let mut seen = crate::collections::Bits::default();
        let owners = self.owners_and_ids(id.into().find(self)).into_iter();
        owners.map(|(owner, _)| owner).filter(|owner| seen.insert(owner.index())).collect()
    }

    /// How many entities own an id, which may have wildcards.
    pub fn count(&self, id: impl Into<AnyId>) -> usize {
        self.owners(id).len()
    }

    pub(super) fn owners_and_ids(&self, pattern: Id) -> Vec<(Entity, Id)> {
        // A target is usually the rarer half.
        let Some(anchor) = pattern.halves().find(|&half| !is_wildcard(half)) else {
            let owned = |entity| {
                self.owned_matches(entity, pattern).into_iter().map(move |id| (entity, id))
            };
            return self.entities().flat_map(owned).collect();
        };
        let mut mentions = Vec::new();
        if self.is_alive(anchor) {
            self.store.mentions(anchor, Ties::HIERARCHY | Ties::STORES, &mut mentions);
        }
        mentions
            .into_iter()
            .filter(|&(_, id, _)| id.fits(pattern))
            .map(|(e, id, _)| (e, id))
            .collect()
    }
}
