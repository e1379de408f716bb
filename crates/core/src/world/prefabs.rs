//! Slots, and refreshing a prefab's instances.

use super::World;
use super::events::Notice;
use super::insert::Change;
use crate::builtin::SLOT_OF;
use crate::storage::{Store, Traits};
use crate::{AnyId, Entity, Error, ErrorKind, Id, Result, Value};

impl World {
    /// Whether an id leads from an instance to the copy that fills a slot.
    #[inline]
    pub(super) fn is_slot_pair(&self, id: Id) -> bool {
        id.is_pair() && self.target(id.first(), SLOT_OF).is_some()
    }

    /// If an original is a slot, gives the pair that names its copy to the instance that it belongs to.
    pub(super) fn fill_slot(&mut self, original: Entity, copy: Entity, notices: &mut Vec<Notice>) {
        let Some(prefab) = self.target(original, SLOT_OF) else { return };
        let is_instance = |it: Entity| self.store.bases(it).any(|base| base == prefab);
        let found = (self.store.ancestors(original, Store::HIERARCHY))
            .zip(self.store.ancestors(copy, Store::HIERARCHY))
            .find(|&(_, copy)| is_instance(copy));
        let Some((holder, instance)) = found else { return };
        // In a variant the original is a copy itself, and the prefab's own has the same path.
        let in_prefab = || self.at_names(prefab, &self.names_below(holder, original)?);
        let Some(slot) = (holder == prefab).then_some(original).or_else(in_prefab) else { return };
        self.add_in_passing(instance, Id::pair(slot, copy), notices);
    }

    /// Sets a base's value of one id on all its instances and theirs, for tuning a running game. Given a
    /// prefab's descendant, it also sets the value on the copies of that, which it finds by their names.
    /// Those that inherit the id and don't own it are left to do so. Returns how many it has set.
    ///
    /// Fails if the base does not own the id, if its type is not `Clone`, or if instances never get it.
    pub fn refresh_instances(&mut self, base: Entity, id: impl Into<AnyId>) -> Result<usize> {
        let id = id.into().register(self)?;
        self.check_alive(base)?;
        let place = self.resolve(id)?;
        let Some(held) = self.store.owned(base, place) else { return Err(self.lacks(base, id)) };
        let traits = self.store.info(place.info()).traits;
        if traits.intersects(Traits::DONT_INHERIT | Traits::SINGLETON) || self.is_slot_pair(id) {
            let message = format!("instances don't get {} from their base", self.id_path(id));
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        let (mut updates, mut seen) = (Vec::new(), crate::collections::Bits::default());
        let above =
            self.store.ancestors(base, Store::HIERARCHY).take_while(|&it| self.is_prefab(it));
        for prefab in [base].into_iter().chain(above) {
            let Some(names) = self.names_below(prefab, base) else { break };
            for instance in self.store.descendants(prefab, Store::BASES) {
                let Some(copy) = self.at_names(instance, &names) else { continue };
                let inherits = prefab == base && traits.contains(Traits::INHERIT);
                if (!inherits || self.owns(copy, id)) && seen.insert(copy.index()) {
                    let value = held.value().map(|value| value.to_value()).transpose()?;
                    updates.push((copy, self.followed(id, value, (prefab, instance))));
                }
            }
        }
        let mut changes = Vec::new();
        for (copy, (id, value)) in updates {
            let mut change = Change::to(copy);
            self.plan(&mut change, id, value)?;
            self.check_values(&change)?;
            changes.push(change);
        }
        let (count, mut notices) = (changes.len(), Vec::new());
        changes.into_iter().for_each(|change| self.commit_late(change, &mut notices));
        self.announce(&mut notices);
        self.settled(Ok(count))
    }

    /// Redirects what follows the copy from a prefab's subtree to an instance's.
    fn followed(
        &self,
        id: Id,
        mut value: Option<Value>,
        (prefab, instance): (Entity, Entity),
    ) -> (Id, Option<Value>) {
        let follow = |entity| {
            let names = self.names_below(prefab, entity);
            names.and_then(|names| self.at_names(instance, &names)).unwrap_or(entity)
        };
        let id = self.follow_copy(id, value.as_mut(), follow);
        (id, value)
    }

    /// Whether the id, or a member of its type, is marked to follow the copy.
    #[inline]
    pub(super) fn has_followers(&self, id: Id) -> bool {
        self.store.traits_of(id.first()).contains(Traits::FOLLOW_COPY)
            || self.store.data_of(id).is_some_and(|ty| ty.has_followers())
    }

    /// Redirects the target and the members that are marked to follow the copy.
    pub(super) fn follow_copy(
        &self,
        id: Id,
        value: Option<&mut Value>,
        mut follow: impl Fn(Entity) -> Entity,
    ) -> Id {
        if !self.store.traits_of(id.first()).contains(Traits::FOLLOW_COPY) {
            value.into_iter().for_each(|value| value.as_mut().map_followers(&mut follow));
            return id;
        }
        value.into_iter().for_each(|value| value.as_mut().map_entities(&mut follow));
        id.target().map_or(id, |target| Id::pair(id.first(), follow(target)))
    }
}
