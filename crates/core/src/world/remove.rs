//! Taking ids from entities.

use super::World;
use crate::storage::types::Value;
use crate::storage::{InfoIdx, Listened, Place, Traits};
use crate::{AnyId, Component, Entity, Id, Result, builtin};

impl World {
    /// Takes an id from an entity, if it owns it. With a wildcard, takes all that match.
    #[inline(always)]
    pub fn remove(&mut self, entity: Entity, id: impl Into<AnyId>) -> Result<()> {
        let id = id.into();
        match id.known(self) {
            Some((by, Some(target))) => self.remove_pair(entity, by, target),
            Some((info, None)) => self.remove_plain(entity, info),
            None => self.remove_id(entity, id.find(self)),
        }
    }

    fn remove_plain(&mut self, entity: Entity, at: InfoIdx) -> Result<()> {
        match self.is_unruled(at) && self.store.drop_id(entity, at).is_some() {
            true => self.settled(Ok(())),
            false => self.remove_id(entity, self.store.id_of(at)),
        }
    }

    #[inline(never)]
    fn remove_pair(&mut self, entity: Entity, by: InfoIdx, target: Entity) -> Result<()> {
        match self.store.drop_only_link(entity, by, target) {
            Some(()) => Ok(()),
            None => self.remove_further_pair(entity, by, target),
        }
    }

    #[inline(never)]
    fn remove_further_pair(&mut self, entity: Entity, by: InfoIdx, target: Entity) -> Result<()> {
        self.remove_id(entity, Id::pair(self.store.id_of(by).first(), target))
    }

    fn remove_id(&mut self, entity: Entity, id: Id) -> Result<()> {
        self.check_alive(entity)?;
        if id.is_pattern() {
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
    pub(crate) fn take_away(&mut self, entity: Entity, id: Id, into: Option<&mut Option<Value>>) {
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
