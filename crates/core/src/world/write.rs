//! The operations that add ids and write values.

use super::events::Notice;
use super::insert::Change;
use super::{World, dead};
use crate::storage::types::{Value, ValueMut};
use crate::storage::{Bundle, InfoIdx, Listened, Ties, Traits};
use crate::{AnyId, Component, Entity, Error, ErrorKind, Id, Result, builtin};
use std::any::TypeId;

impl World {
    /// Gives an entity a component or a tuple of them, replacing the values that it has.
    #[inline]
    pub fn set<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<()> {
        bundle.set_on(self, entity)
    }

    #[inline]
    pub(crate) fn set_component<C: Component>(&mut self, entity: Entity, value: C) -> Result<()> {
        let known = self.register::<C>()?;
        let (id, info) = (Id::of(known.entity), self.store.info(known.info));
        let (listened, has_data) = (info.listened, size_of::<C>() > 0 || info.data().is_some());
        if info.has(Traits::ENTANGLED | Traits::RESTRICTED)
            || listened.contains(Listened::REPLACE)
            || entity == known.entity
        {
            return self.set_by_the_rules(entity, id, value);
        }
        let Some(is_added) = self.store.put(entity, known.info, value) else {
            return Err(dead(entity));
        };
        match is_added {
            _ if listened.is_empty() => {}
            true => self.announce_add(entity, id, known.info, has_data),
            false if has_data => self.announce_set(entity, id, known.info),
            false => {}
        }
        self.settled(Ok(()))
    }

    #[cold]
    fn set_by_the_rules<C: Component>(&mut self, entity: Entity, id: Id, value: C) -> Result<()> {
        self.set_value(entity, id, Value::new(value))
    }

    /// The info of an id that has no target, if giving or taking it is subject to no rule and causes no event.
    #[inline(always)]
    pub(super) fn unruled(&self, id: AnyId) -> Option<InfoIdx> {
        let (info, None) = id.known(self)? else { return None };
        self.is_unruled(info).then_some(info)
    }

    #[inline(always)]
    pub(super) fn is_unruled(&self, at: InfoIdx) -> bool {
        let info = self.store.info(at);
        (!info.has(Traits::ENTANGLED | Traits::RESTRICTED) && info.listened.is_empty())
            && !builtin::is_wildcard(self.store.id_of(at).first())
    }

    pub(crate) fn set_bundle<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<()> {
        self.reserve::<B>(0)?;
        self.check_alive(entity)?;
        let mut values = Vec::new();
        bundle.into_values(&mut values);
        let changed = self.change(entity, |world, change| world.plan_values(change, values));
        self.settled(changed)
    }

    /// Plans to set the values of a bundle whose types are registered.
    pub(super) fn plan_values(&mut self, change: &mut Change, values: Vec<Value>) -> Result<()> {
        values.into_iter().try_for_each(|value| {
            let component = self.entity_of_type(value.ty()).unwrap_or_default();
            self.plan(change, Id::of(component), Some(value))
        })
    }

    /// Sets the value of a pair, or of any other id whose type is `C`.
    pub fn set_id<C: Component>(
        &mut self,
        entity: Entity,
        id: impl Into<AnyId>,
        value: C,
    ) -> Result<()> {
        self.set_value(entity, id, Value::new(value))
    }

    /// Sets a value whose type is known only at run time.
    #[inline]
    pub fn set_value(&mut self, entity: Entity, id: impl Into<AnyId>, value: Value) -> Result<()> {
        let id = id.into();
        if let Some(at) = self.unruled(id)
            && self.store.info(at).data() == Some(value.ty())
            && self.store.id_of(at).first() != entity
            && self.is_alive(entity)
        {
            self.store.put_value(entity, at, value);
            return self.settled(Ok(()));
        }
        let id = id.register(self)?;
        self.put_and_settle(entity, id, Some(value))
    }

    /// Gives an entity a tag, pair or component, unless it owns it. A component starts from the value
    /// that the entity inherits, or else from its default.
    #[inline(always)]
    pub fn add(&mut self, entity: Entity, id: impl Into<AnyId>) -> Result<()> {
        let id = id.into();
        match id.known(self) {
            Some((by, Some(target))) => self.add_pair(entity, by, target),
            Some((info, None)) => self.add_plain(entity, info),
            None => id.register(self).and_then(|id| self.put_and_settle(entity, id, None)),
        }
    }

    fn add_plain(&mut self, entity: Entity, at: InfoIdx) -> Result<()> {
        let id = self.store.id_of(at);
        // An entity that holds itself is a singleton.
        let is_free =
            self.is_unruled(at) && self.store.info(at).data().is_none() && id.first() != entity;
        match is_free && self.store.put_tag(entity, at).is_some() {
            true => Ok(()),
            false => self.put_and_settle(entity, id, None),
        }
    }

    #[inline(never)]
    fn add_pair(&mut self, entity: Entity, by: InfoIdx, target: Entity) -> Result<()> {
        match self.store.put_first_link(entity, by, target) {
            Some(()) => Ok(()),
            None => self.add_further_pair(entity, by, target),
        }
    }

    #[inline(never)]
    fn add_further_pair(&mut self, entity: Entity, by: InfoIdx, target: Entity) -> Result<()> {
        let id = Id::pair(self.store.id_of(by).first(), target);
        let is_free = (self.store.info(by).links_freely && id.first() != entity)
            && (!target.is_local() && self.store.ties(target) & Ties::INFO == 0);
        match is_free && self.store.put_link(entity, by, target).is_some() {
            true => self.settled(Ok(())),
            false => self.put_and_settle(entity, id, None),
        }
    }

    fn put_and_settle(&mut self, entity: Entity, id: Id, value: Option<Value>) -> Result<()> {
        let put = self.put(entity, id, value);
        self.settled(put)
    }

    /// A component that the entity owns, for writing. Writing sends no event; see [`World::modified`].
    #[inline]
    pub fn get_mut<C: Component>(&mut self, entity: Entity) -> Option<&mut C> {
        self.store.typed_mut(entity, || Some(self.types.registered(TypeId::of::<C>())?.info))
    }

    /// The same, for a pair or any other id whose type is `C`.
    pub fn get_id_mut<C: Component>(
        &mut self,
        entity: Entity,
        id: impl Into<AnyId>,
    ) -> Option<&mut C> {
        self.get_value_mut(entity, id)?.downcast()
    }

    /// The same, for a type that is known only at run time.
    #[inline]
    pub fn get_value_mut(&mut self, entity: Entity, id: impl Into<AnyId>) -> Option<ValueMut<'_>> {
        let place = self.store.place(id.into().find(self))?;
        self.store.owned_mut(entity, place)
    }

    /// A component for writing, which is [added](World::add) first if need be.
    pub fn get_or_add<C: Component>(&mut self, entity: Entity) -> Result<&mut C> {
        let component = self.component::<C>()?;
        let has_data = self.store.data_of(Id::of(component)).is_some();
        if has_data {
            self.add(entity, component)?;
        }
        if !has_data || !self.owns(entity, component) {
            return Err(self.lacks(entity, Id::of(component)));
        }
        Ok(self.get_mut(entity).expect("the entity owns a value of the type"))
    }

    /// Sends `OnSet` for a value that was written through a reference.
    pub fn modified(&mut self, entity: Entity, id: impl Into<AnyId>) -> Result<()> {
        let id = id.into().register(self)?;
        self.check_alive(entity)?;
        if self.get_value_mut(entity, id).is_none() {
            return Err(self.lacks(entity, id));
        }
        self.announce(&mut [Notice::set(entity, id)]);
        self.settled(Ok(()))
    }

    #[cold]
    pub(super) fn lacks(&self, entity: Entity, id: Id) -> Error {
        let message = format!("{} owns no value of {}", self.path(entity), self.id_path(id));
        Error::new(ErrorKind::Missing, message)
    }

    /// Sets a component on its own entity.
    pub fn set_singleton<C: Component>(&mut self, value: C) -> Result<()> {
        let entity = self.component::<C>()?;
        self.set(entity, value)
    }

    /// The value of a component on its own entity, for writing.
    pub fn singleton_mut<C: Component>(&mut self) -> Option<&mut C> {
        self.get_mut(self.registered(TypeId::of::<C>())?.entity)
    }

    /// Removes or adds the tag `Disabled`.
    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<()> {
        if enabled {
            self.remove(entity, builtin::DISABLED)
        } else {
            self.add(entity, builtin::DISABLED)
        }
    }

    /// Switches an owned id with the trait `CanToggle` on or off. While it is off, queries take it
    /// for absent, but it keeps its value and can be read.
    pub fn toggle(&mut self, entity: Entity, id: impl Into<AnyId>, on: bool) -> Result<()> {
        let id = id.into().register(self)?;
        self.check_alive(entity)?;
        let place = self.resolve(id)?;
        let (kind, why) = if !self.store.info(place.info()).has(Traits::CAN_TOGGLE) {
            (ErrorKind::Forbidden, "it lacks the trait CanToggle")
        } else if self.store.owned(entity, place).is_none() {
            (ErrorKind::Missing, "the entity does not own it")
        } else {
            return self.switch(entity, id, place, on);
        };
        let (id, entity) = (self.id_path(id), self.path(entity));
        Err(Error::new(kind, format!("{id} of {entity} can't be switched: {why}")))
    }
}
