//! Reading relationships, and the hierarchy among them.

use super::World;
use crate::storage::{InfoIdx, Store};
use crate::{AnyEntity, AnyId, Entity};

impl World {
    /// A relationship's info, if it is in use and the entity is alive.
    #[inline]
    fn relating(&self, entity: Entity, relationship: impl Into<AnyEntity>) -> Option<InfoIdx> {
        self.store.info_of(relationship.into().find(self)).filter(|_| self.is_alive(entity))
    }

    /// The entity's parent.
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.store.locate(entity)?;
        self.store.target(entity, Store::HIERARCHY)
    }

    /// The entity's children, in the order they were linked, local ones last. Those of the null
    /// entity are the roots, in the order of [`World::entities`].
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        // Boxed, since it is large and seldom needed.
        let mut roots = entity.is_null().then(|| Box::new(self.store.roots()));
        let parent = if self.is_alive(entity) { entity } else { Entity::NULL };
        let mut children = self.store.linked_to(parent, Store::HIERARCHY);
        std::iter::from_fn(move || roots.as_mut().map_or_else(|| children.next(), Iterator::next))
    }

    /// The first target of the pairs that the entity owns.
    #[inline]
    pub fn target(&self, entity: Entity, relationship: impl Into<AnyEntity>) -> Option<Entity> {
        self.store.target(entity, self.relating(entity, relationship)?)
    }

    /// The targets of the pairs that the entity owns, oldest first. Those of a `Partition`, such as
    /// `IsA`, are in the order of their handles.
    pub fn targets<R: Into<AnyEntity>>(
        &self,
        entity: Entity,
        relationship: R,
    ) -> impl Iterator<Item = Entity> {
        self.relating(entity, relationship)
            .into_iter()
            .flat_map(move |by| self.store.targets(entity, by))
    }

    /// The entities that own the pair of this relationship and target.
    pub fn sources<R: Into<AnyEntity>>(
        &self,
        target: Entity,
        relationship: R,
    ) -> impl Iterator<Item = Entity> {
        self.relating(target, relationship)
            .into_iter()
            .flat_map(move |by| self.store.sources(target, by))
    }

    /// The entity's targets, their targets and so on: nearest first, each once.
    pub fn ancestors<R: Into<AnyEntity>>(
        &self,
        entity: Entity,
        relationship: R,
    ) -> impl Iterator<Item = Entity> {
        self.relating(entity, relationship)
            .into_iter()
            .flat_map(move |by| self.store.ancestors(entity, by))
    }

    /// The entity's sources, their sources and so on: nearest first, each once.
    pub fn descendants<R: Into<AnyEntity>>(
        &self,
        entity: Entity,
        relationship: R,
    ) -> impl Iterator<Item = Entity> {
        self.relating(entity, relationship)
            .into_iter()
            .flat_map(move |by| self.store.descendants(entity, by))
    }

    /// The length of the longest chain of pairs from the entity; 0 for a root. It is `None` unless the
    /// entity is alive and the relationship is acyclic.
    pub fn depth(&self, entity: Entity, relationship: impl Into<AnyEntity>) -> Option<u32> {
        let by = self.relating(entity, relationship)?;
        let is_acyclic = self.store.info(by).has(crate::storage::Traits::ACYCLIC);
        is_acyclic.then(|| crate::storage::Depths::default().of(&self.store, entity, by))
    }

    /// The entity itself or else its nearest ancestor, whichever first owns an id.
    pub fn nearest_owner(
        &self,
        entity: Entity,
        relationship: impl Into<AnyEntity>,
        id: impl Into<AnyId>,
    ) -> Option<Entity> {
        let id = id.into().find(self);
        std::iter::once(entity)
            .chain(self.ancestors(entity, relationship))
            .find(|&e| self.owns(e, id))
    }
}
