//! Taking ids from entities.

use super::World;
use super::read::is_pattern;
use crate::storage::types::Value;
use crate::storage::{Listened, Place, Traits};
use crate::{AnyId, Component, Entity, Id, Result, builtin};

impl World {
    /// Takes an id from an entity, if it owns it. With a wildcard, takes all that match.
    #[inline]
    pub fn remove(&mut self, entity: Entity, id: impl Into<AnyId>) -> Result<()> {
        let id = id.into();
        let id = match self.unruled(id) {
            Some((info, Some(target))) => match self.store.drop_only_link(entity, info, target) {
                Some(()) => return Ok(()),
                None => Id::pair(self.store.id_of(info).first(), target),
            },
            Some((info, None)) => match self.store.drop_id(entity, info) {
                Some(()) => return self.settled(Ok(())),
                None => self.store.id_of(info),
            },
            None => id.find(self),
        };
        self.remove_id(entity, id)
    }

    #[inline(never)]
    fn remove_id(&mut self, entity: Entity, id: Id) -> Result<()> {
        self.check_alive(entity)?;
        if is_pattern(id) {
            let matches = self.owned_matches(entity, id).into_iter().map(|id| (entity, id));
            return self.remove_each(matches.collect());
        }
        let Some(place) = self.owned_place(entity, id) else { return Ok(()) };
        self.check_removal(entity, id, place)?;
        self.take_from(entity, id, place, None);
        self.settled(Ok(()))
    }

    /// Removes a component that the entity owns, and returns its value.
    pub fn take<C: Component>(&mut self, entity: Entity) -> Result<Option<C>> {
        let (id, mut value) = (Id::of(self.component::<C>()?), None);
        self.check_alive(entity)?;
        if let Some(place) = self.owned_place(entity, id) {
            self.take_from(entity, id, place, Some(&mut value));
            value = value.or_else(|| Value::default_of(&C::descriptor()).ok());
        }
        self.settled(Ok(value.and_then(|value| value.downcast().ok())))
    }

    /// Takes all ids from an entity. It keeps its name, its parent, its children and the tag `Local`.
    pub fn clear(&mut self, entity: Entity) -> Result<()> {
        self.check_alive(entity)?;
        self.check_not_permanent(entity, "cleared")?;
        let stays = |id: &Id| id.first() == builtin::CHILD_OF || *id == Id::of(builtin::LOCAL);
        let ids = self.ids(entity).into_iter().filter(|id| !stays(id));
        self.remove_each(ids.map(|id| (entity, id)).collect())
    }

    /// Takes an id from all its owners. With a wildcard, takes all that match.
    pub fn remove_all(&mut self, id: impl Into<AnyId>) -> Result<()> {
        self.remove_each(self.owners_and_ids(id.into().find(self)))
    }

    fn remove_each(&mut self, owned: Vec<(Entity, Id)>) -> Result<()> {
        let mut new_roots = std::collections::BTreeSet::new();
        for &(entity, id) in &owned {
            let Some(place) = self.store.place(id) else { continue };
            self.check_removal(entity, id, place)?;
            let name = self.store.name(entity).filter(|_| id.first() == builtin::CHILD_OF);
            if let Some(name) = name.filter(|&name| !new_roots.insert(name)) {
                return Err(self.name_taken(Entity::NULL, name));
            }
        }
        owned.into_iter().for_each(|(entity, id)| self.take_away(entity, id, None));
        self.settled(Ok(()))
    }

    #[inline]
    fn owned_place(&self, entity: Entity, id: Id) -> Option<Place> {
        self.store.place(id).filter(|&place| self.store.owned(entity, place).is_some())
    }

    /// Removes an id if the entity owns it, without asking the rules.
    pub(super) fn take_away(&mut self, entity: Entity, id: Id, into: Option<&mut Option<Value>>) {
        if let Some(place) = self.owned_place(entity, id) {
            self.take_from(entity, id, place, into);
        }
    }

    #[inline]
    fn take_from(
        &mut self,
        entity: Entity,
        id: Id,
        place: Place,
        into: Option<&mut Option<Value>>,
    ) {
        let is_heard = self.store.listened(id, place).contains(Listened::REMOVE);
        if is_heard {
            self.announce_removals(entity, &[(id, place)]);
        }
        self.store.detach(entity, place, into);
        if is_heard {
            self.after_removal();
        }
        let traits = self.store.info(place.info()).traits;
        if traits.intersects(Traits::ENTANGLED) && !id.is_auto_override() {
            if let Some(target) = id.target().filter(|_| traits.contains(Traits::SYMMETRIC)) {
                self.take_away(target, Id::pair(id.first(), entity), None);
            }
            if traits.contains(Traits::MARKER) {
                self.refresh_traits(entity);
            }
        }
    }
}
