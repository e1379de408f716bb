//! Finding and rewriting the entities in a value.

use super::{Kind, Member, Scalar, ValueMut, ValueRef};
use crate::{Entity, Id};

impl ValueRef<'_> {
    /// Visits each entity that the value holds, at any depth, in ids and map keys too. Null
    /// entities are left out.
    pub fn for_each_entity(self, visit: &mut dyn FnMut(Entity)) {
        if !self.ty.has_entities() {
            return;
        }
        if let Kind::Opaque { .. } = self.ty.kind() {
            return self.to_repr().iter().for_each(|repr| repr.as_ref().for_each_entity(visit));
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
    /// becomes null. An opaque value that refuses the change stays as it is.
    pub fn map_entities(&mut self, change: &mut dyn FnMut(Entity) -> Entity) {
        if !self.ty.has_entities() {
            return;
        }
        match self.as_ref().scalar() {
            Some(_) => self.map_handle(change),
            None => self.change_parts(&mut |_, mut part| part.map_entities(change)),
        }
    }

    /// [`ValueMut::map_entities`], in the members that [follow a copy](Member::following_copy).
    #[doc(hidden)]
    pub fn map_followers(&mut self, change: &mut dyn FnMut(Entity) -> Entity) {
        if !self.ty.has_followers() {
            return;
        }
        if self.ty.newtype_member().is_some_and(Member::follows_copy) {
            return self.map_entities(change);
        }
        if let Some(mut content) = self.reborrow().unwrapped() {
            return content.map_followers(change);
        }
        self.change_parts(&mut |member, mut part| match member {
            Some(member) if member.follows_copy() => part.map_entities(change),
            _ => part.map_followers(change),
        });
    }

    /// Lets `change` write each member, element, key or other direct part.
    fn change_parts(&mut self, change: &mut dyn FnMut(Option<&Member>, ValueMut<'_>)) {
        let ty = self.ty;
        let members = match (ty.kind(), self.as_ref().variant()) {
            (Kind::DataEnum { variants }, Some((index, _))) => variants[index].members(),
            _ => ty.members(),
        };
        for (index, member) in members.iter().enumerate() {
            change(Some(member), self.reborrow().member_at(index).expect("in range"));
        }
        match ty.kind() {
            Kind::Array { .. } | Kind::Vector { .. } => (0..self.as_ref().len())
                .for_each(|i| change(None, self.reborrow().element(i).expect("in range"))),
            Kind::Map { .. } => self.reborrow().change_entries(&mut |part| change(None, part)),
            Kind::Option { .. } if self.as_ref().some().is_some() => {
                change(None, self.reborrow().some().expect("it is filled"));
            }
            Kind::Opaque { .. } => {
                let Ok(mut repr) = self.as_ref().to_repr() else { return };
                change(None, repr.as_mut());
                _ = self.set_repr(repr);
            }
            _ => {}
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
