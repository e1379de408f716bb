//! What the traits of an id allow an entity to get.

use super::{World, dead};
use crate::builtin::{CHILD_OF, IS_A};
use crate::storage::{Place, Store, Traits};
use crate::{Entity, Error, ErrorKind, Id, Result};

/// The entity that is to get an id. One that is yet to be spawned has the null handle.
#[derive(Clone, Copy, Default)]
pub(super) struct Recipient {
    pub(super) entity: Entity,
    pub(super) is_local: bool,
}

impl From<Entity> for Recipient {
    #[inline]
    fn from(entity: Entity) -> Self {
        Self { entity, is_local: entity.is_local() }
    }
}

impl World {
    /// Where an id is stored. Fails unless it is made of live entities, and has no wildcard.
    #[inline]
    pub(super) fn resolve(&mut self, id: Id) -> Result<Place> {
        let is_wild = id.is_pattern();
        match self.store.place(id) {
            Some(place) if !is_wild => Ok(place),
            _ => self.resolve_new(id, is_wild),
        }
    }

    #[cold]
    fn resolve_new(&mut self, id: Id, is_wild: bool) -> Result<Place> {
        if let Some(half) = id.halves().rfind(|&e| !self.is_alive(e)) {
            return Err(dead(half));
        }
        if is_wild {
            let message = format!("{} has a wildcard, which no entity can hold", self.id_path(id));
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(self.store.make_place(id))
    }

    /// Checks that an entity may get an id that it lacks.
    #[inline]
    pub(super) fn check_addition(&self, to: Recipient, id: Id, place: Place) -> Result<()> {
        let traits = self.store.info(place.info()).traits;
        if id.is_auto_override() {
            return Ok(());
        }
        if traits.intersects(Traits::RESTRICTED | Traits::MARKER) {
            self.check_restricted(to, id, traits)?;
        }
        let Some(target) = id.target() else { return Ok(()) };
        if target.is_local() || self.store.ties(target) & crate::storage::Ties::INFO != 0 {
            self.check_target(to, id, traits, target)?;
        }
        if traits.intersects(Traits::ONE_OF | Traits::ACYCLIC) {
            self.check_structure(to, id, target)?;
        }
        Ok(())
    }

    fn check_restricted(&self, to: Recipient, id: Id, traits: Traits) -> Result<()> {
        let why = if traits.contains(Traits::TARGET) {
            "is marked Target, so it can only be the second half of a pair"
        } else if traits.contains(Traits::RELATIONSHIP) && !id.is_pair() {
            "is marked Relationship, so it needs a target"
        } else if traits.contains(Traits::SINGLETON) && to.entity != id.first() {
            "is a singleton, so only its own entity can have it"
        } else if traits.contains(Traits::MARKER) && !to.entity.is_null() {
            return self.check_trait_change(to.entity, id);
        } else {
            return Ok(());
        };
        Err(self.refusal(ErrorKind::Forbidden, to, id, id.first(), why))
    }

    fn check_target(&self, to: Recipient, id: Id, traits: Traits, target: Entity) -> Result<()> {
        let of_target = self.store.traits_of(target);
        let is_simulated = !to.is_local && !traits.contains(Traits::LOCAL);
        let why = if of_target.contains(Traits::RELATIONSHIP) && !traits.contains(Traits::TRAIT) {
            "is marked Relationship, so it can't be a target"
        } else if of_target.contains(Traits::FINAL) && id.first() == IS_A {
            "is marked Final, so it can't be a base"
        } else if is_simulated && target.is_local() && self.is_marked_local(target) {
            "is Local, so the simulation can refer to it only through a Local relationship"
        } else {
            return Ok(());
        };
        Err(self.refusal(ErrorKind::Forbidden, to, id, target, why))
    }

    fn check_structure(&self, to: Recipient, id: Id, target: Entity) -> Result<()> {
        let Some(by) = self.store.info_of(id.first()) else { return Ok(()) };
        let info = self.store.info(by);
        if info.has(Traits::ONE_OF) && self.store.parent(target) != info.one_of {
            let why = format!("is not a child of {}", self.path(info.one_of));
            return Err(self.refusal(ErrorKind::Forbidden, to, id, target, &why));
        }
        if to.entity.is_null() {
            return Ok(());
        }
        if info.has(Traits::ACYCLIC) && self.store.closes_cycle(to.entity, by, target) {
            return Err(self.refusal(ErrorKind::Cycle, to, id, id.first(), "allows no cycle"));
        }
        if by == Store::HIERARCHY {
            self.check_new_parent(to.entity, target)?;
        }
        Ok(())
    }

    /// Checks that an entity may move to a parent, or to the root, with the name it has.
    pub(super) fn check_new_parent(&self, entity: Entity, parent: Entity) -> Result<()> {
        self.check_not_permanent(entity, "moved")?;
        self.store.name(entity).map_or(Ok(()), |name| self.check_name_free(parent, name, entity))
    }

    /// Checks that an entity may lose an id that it owns.
    #[inline]
    pub(super) fn check_removal(&self, entity: Entity, id: Id, place: Place) -> Result<()> {
        if id.is_auto_override() {
            Ok(())
        } else if id.first() == CHILD_OF {
            self.check_new_parent(entity, Entity::NULL)
        } else if self.store.info(place.info()).has(Traits::MARKER) {
            self.check_trait_change(entity, id)
        } else {
            Ok(())
        }
    }

    /// Says that `to` can't get `id`, because of something about `culprit`.
    #[cold]
    pub(super) fn refusal(
        &self,
        kind: ErrorKind,
        to: Recipient,
        id: Id,
        culprit: Entity,
        why: &str,
    ) -> Error {
        let to = if to.entity.is_null() { "a new entity".into() } else { self.path(to.entity) };
        let (id, culprit) = (self.id_path(id), self.path(culprit));
        Error::new(kind, format!("{to} can't get {id}: {culprit} {why}"))
    }
}
