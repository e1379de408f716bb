//! Finding and rewriting the entities in a value.

use super::{Kind, Scalar, ValueMut, ValueRef};
use crate::{Entity, Id};

impl ValueRef<'_> {
    /// Visits each entity that the value holds, at any depth, in ids and map keys too. Null
    /// entities are left out.
    pub fn for_each_entity(self, visit: &mut dyn FnMut(Entity)) {
        if !self.ty.has_entities() {
            return;
        }
        let handles = match self.scalar() {
            Some(Scalar::Entity(entity)) => [Some(entity), None],
            Some(Scalar::Id(id)) => [Some(id.first()), id.target()],
            _ => [None, None],
        };
        handles.into_iter().flatten().filter(|entity| !entity.is_null()).for_each(&mut *visit);
        self.contents().for_each(|part| part.for_each_entity(visit));
    }
}

impl ValueMut<'_> {
    /// Replaces each entity that [`ValueRef::for_each_entity`] visits. An id that loses a part
    /// becomes null.
    pub fn map_entities(&mut self, change: &mut dyn FnMut(Entity) -> Entity) {
        if !self.ty.has_entities() {
            return;
        }
        match self.ty.kind() {
            Kind::Struct { members, .. } => (0..members.len()).for_each(|i| {
                self.reborrow().member_at(i).expect("in range").map_entities(change);
            }),
            Kind::Array { .. } | Kind::Vector { .. } => (0..self.as_ref().len()).for_each(|i| {
                self.reborrow().element(i).expect("in range").map_entities(change);
            }),
            Kind::Map { .. } => self.reborrow().map_entries(change),
            _ => self.map_handle(change),
        }
    }

    fn map_handle(&mut self, change: &mut dyn FnMut(Entity) -> Entity) {
        let mut change = |entity: Entity| if entity.is_null() { entity } else { change(entity) };
        let changed = match self.as_ref().scalar() {
            Some(Scalar::Entity(entity)) => Scalar::Entity(change(entity)),
            Some(Scalar::Id(old)) => {
                let id = match (change(old.first()), old.target().map(change)) {
                    (Entity::NULL, _) | (_, Some(Entity::NULL)) => Id::NULL,
                    (first, Some(target)) => Id::pair(first, target),
                    (first, None) => Id::of(first),
                };
                let flagged = old.is_auto_override() && id != Id::NULL;
                Scalar::Id(if flagged { id.auto_override() } else { id })
            }
            _ => return,
        };
        self.set_scalar(changed).expect("the scalar keeps its kind");
    }
}
