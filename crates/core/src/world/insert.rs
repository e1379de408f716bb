//! Giving ids to an entity: first all is planned and checked, then stored, and only then announced.

use super::World;
use super::events::Notice;
use super::instantiate::Original;
use super::rules::Recipient;
use crate::builtin::{CHILD_OF, IS_A, PREFAB};
use crate::storage::types::Value;
use crate::storage::{Addition, Listened, Place, TableFlags, Traits};
use crate::{Entity, Error, ErrorKind, Id, Result};

/// Everything that one operation gives to one entity.
#[derive(Default)]
pub(super) struct Change {
    pub(super) to: Recipient,
    pub(super) additions: Vec<Addition>,
    /// New values of ids that it owns.
    replacements: Vec<(Id, Place, Value)>,
    /// The descendants of its new bases, which it gets copies of.
    pub(super) originals: Vec<Original>,
}

impl Change {
    pub(super) fn to(entity: Entity) -> Self {
        Self { to: entity.into(), ..Self::default() }
    }

    /// The target that it gives for a relationship.
    pub(super) fn target(&self, relationship: Entity) -> Option<Entity> {
        let ids = self.additions.iter().map(|addition| addition.id);
        ids.filter(|id| id.first() == relationship && !id.is_auto_override()).find_map(Id::target)
    }
}

impl World {
    /// Adds an id or, given a value, sets it.
    #[inline]
    pub(super) fn put(&mut self, entity: Entity, id: Id, value: Option<Value>) -> Result<()> {
        self.check_alive(entity)?;
        let place = self.resolve(id)?;
        let value = self.checked_value(id, value)?;
        if self.store.owned(entity, place).is_some() {
            value.into_iter().for_each(|value| self.replace(entity, id, place, value));
            return Ok(());
        }
        let joins_prefab =
            id.first() == CHILD_OF && self.is_prefab(id.target().unwrap_or_default());
        if self.store.info(place.info()).has(Traits::ENTANGLED)
            || id.first() == IS_A
            || joins_prefab
        {
            return self.change(entity, |world, change| world.plan(change, id, value));
        }
        self.check_addition(entity.into(), id, place)?;
        let is_set = value.is_some();
        let value = if is_set { value } else { self.initial_value(entity, id, place)? };
        self.displace(entity, id, place);
        self.store.attach(entity, place, value);
        self.added(entity, id, place, is_set);
        Ok(())
    }

    /// Adds an id, with a value exactly if it has a type, and none of what it would bring along.
    pub(crate) fn add_alone(&mut self, entity: Entity, id: Id, value: Option<Value>) -> Result<()> {
        self.check_alive(entity)?;
        let place = self.resolve(id)?;
        if self.store.owned(entity, place).is_none() {
            self.check_addition(entity.into(), id, place)?;
            self.displace(entity, id, place);
            self.store.attach(entity, place, value);
            self.added(entity, id, place, false);
            id.target()
                .into_iter()
                .filter(|_| id.first() == IS_A)
                .for_each(|it| self.note_base(it));
        }
        self.settled(Ok(()))
    }

    /// Announces a lone addition.
    #[inline]
    pub(super) fn added(&mut self, entity: Entity, id: Id, place: Place, is_set: bool) {
        self.note_singleton(entity, id);
        if self.store.listened(id, place).is_empty() {
        } else if id == Id::of(id.first()) {
            self.announce_add(entity, id, place.info(), is_set);
        } else {
            self.announce(&mut [Notice::added(entity, id, is_set)]);
        }
    }

    #[inline]
    fn note_singleton(&mut self, entity: Entity, id: Id) {
        if id.first() == entity {
            self.singletons.retain(|&known| known != entity);
            self.singletons.push(entity);
        }
    }

    #[inline]
    pub(super) fn is_prefab(&self, entity: Entity) -> bool {
        self.store.is(entity, TableFlags::PREFAB)
    }

    /// Checks that a value is of the id's type. That of a tag comes to nothing.
    #[inline]
    fn checked_value(&self, id: Id, value: Option<Value>) -> Result<Option<Value>> {
        let Some(value) = value else { return Ok(None) };
        let ty = self.store.data_of(id);
        if ty == Some(value.ty()) {
            return Ok(Some(value));
        }
        if ty.is_none() && value.ty().is_tag() {
            return Ok(None);
        }
        let (id, given) = (self.id_path(id), value.ty().name());
        let message = match ty {
            Some(ty) => format!("{id} holds a {}, not a {given}", ty.name()),
            None => format!("{id} is a tag, and can't hold a {given}"),
        };
        Err(Error::new(ErrorKind::Type, message))
    }

    /// The value that an added id starts with: the inherited one, or the default.
    #[inline]
    fn initial_value(&self, entity: Entity, id: Id, place: Place) -> Result<Option<Value>> {
        let Some(ty) = self.store.data_of(id) else { return Ok(None) };
        match self.store.seen(entity, place).and_then(|(_, held)| held.value()) {
            Some(inherited) => inherited.to_value().map(Some),
            None => Value::default_of(ty).map(Some),
        }
    }

    /// Removes the pair that an exclusive one replaces.
    #[inline]
    fn displace(&mut self, entity: Entity, id: Id, place: Place) {
        let is_exclusive = self.store.info(place.info()).has(Traits::EXCLUSIVE);
        if is_exclusive && id.is_pair() && !id.is_auto_override() {
            let Some(old) = self.target(entity, id.first()) else { return };
            let old = Id::pair(id.first(), old);
            self.while_replacing(entity, |world| world.take_away(entity, old, None));
        }
    }

    /// Overwrites a value that the entity owns.
    pub(super) fn replace(&mut self, entity: Entity, id: Id, place: Place, value: Value) {
        let listened = self.store.listened(id, place);
        if listened.contains(Listened::REPLACE) {
            self.announce_replacement(entity, id, value.as_ref());
        }
        self.store.overwrite(entity, place, value);
        if listened.intersects(Listened::SET | Listened::VALIDATE) {
            self.announce(&mut [Notice::set(entity, id)]);
        }
    }

    /// Plans a change to a live entity and, if nothing refuses it, makes it.
    pub(super) fn change(
        &mut self,
        entity: Entity,
        plan: impl FnOnce(&mut Self, &mut Change) -> Result<()>,
    ) -> Result<()> {
        self.change_new(entity.into(), plan, |_| entity).map(drop)
    }

    /// The same, for an entity that `spawn` gives once the plan stands.
    pub(super) fn change_new(
        &mut self,
        to: Recipient,
        plan: impl FnOnce(&mut Self, &mut Change) -> Result<()>,
        spawn: impl FnOnce(&mut Self) -> Entity,
    ) -> Result<Entity> {
        let mut change = std::mem::take(&mut self.scratch.change);
        change.to = to;
        if let Err(error) =
            plan(self, &mut change).and_then(|()| self.plan_instantiation(&mut change))
        {
            // Rust leaks a result that is being returned when a drop panics.
            drop(change);
            return Err(error);
        }

        change.to.entity = spawn(self);
        let mut notices = std::mem::take(&mut self.scratch.notices);
        self.commit(&mut change, &mut notices);
        let copied = self.copy_originals(&mut change, &mut notices);
        self.announce(&mut notices);
        change.target(IS_A).into_iter().for_each(|base| self.note_base(base));

        let entity = change.to.entity;
        notices.clear();
        change.additions.clear();
        change.originals.clear();
        (self.scratch.change, self.scratch.notices) = (change, notices);
        copied.map(|()| entity)
    }

    /// Plans to add an id or, given a value, to set it; and all that its traits bring along.
    pub(super) fn plan(&mut self, change: &mut Change, id: Id, value: Option<Value>) -> Result<()> {
        let mut next = change.additions.len();
        self.plan_one(change, id, value)?;
        while let Some(&Addition { id, place, .. }) = change.additions.get(next) {
            next += 1;
            if id.is_auto_override() {
                continue;
            }
            if id.first() == CHILD_OF && self.is_prefab(id.target().unwrap_or_default()) {
                self.plan_one(change, Id::of(PREFAB), None)?;
            }
            if self.store.info(place.info()).has(Traits::WITH) {
                let first = self.store.ensure_info(id.first());
                for with in self.store.info(first).with.clone() {
                    let with = id.target().map_or(Id::of(with), |target| Id::pair(with, target));
                    self.plan_one(change, with, None)?;
                }
            }
        }
        Ok(())
    }

    fn plan_one(&mut self, change: &mut Change, id: Id, value: Option<Value>) -> Result<()> {
        let (place, entity) = (self.resolve(id)?, change.to.entity);
        let value = self.checked_value(id, value)?;
        if self.store.owned(entity, place).is_some() {
            change.replacements.extend(value.map(|value| (id, place, value)));
            return Ok(());
        }
        let is_set = value.is_some();
        if let Some(planned) = change.additions.iter_mut().find(|addition| addition.id == id) {
            if is_set {
                (planned.value, planned.is_set) = (value, true);
            }
            return Ok(());
        }
        self.check_addition(change.to, id, place)?;
        let traits = self.store.info(place.info()).traits;
        if let Some(target) = id.target().filter(|_| !id.is_auto_override()) {
            if traits.contains(Traits::EXCLUSIVE) && change.target(id.first()).is_some() {
                let why = "is exclusive, and is given another target at the same time";
                return Err(self.refusal(ErrorKind::Forbidden, change.to, id, id.first(), why));
            }
            if traits.contains(Traits::SYMMETRIC) && target != entity {
                self.check_mirror(change.to, id, target)?;
            }
        }
        // A value that a bundle gives later spares the type a default.
        let value = match value {
            None => self.initial_value(entity, id, place).ok().flatten(),
            given => given,
        };
        change.additions.push(Addition { id, place, value, copy_of: None, is_set });
        Ok(())
    }

    /// Checks that the target of a symmetric pair can get its half.
    fn check_mirror(&mut self, to: Recipient, id: Id, target: Entity) -> Result<()> {
        let (relationship, traits) = (id.first(), self.store.traits_of(id.first()));
        if let Some(ty) = self.store.data_of(Id::of(relationship)).filter(|ty| !ty.has_default()) {
            let why = format!("is symmetric, and {} has no default for the other half", ty.name());
            return Err(self.refusal(ErrorKind::Type, to, id, relationship, &why));
        }
        if !to.entity.is_null() {
            let mirror = Id::pair(relationship, to.entity);
            let place = self.resolve(mirror)?;
            return self.check_addition(target.into(), mirror, place);
        }
        if to.is_local && !target.is_local() && !traits.contains(Traits::LOCAL) {
            let why = "is symmetric and not Local, so the simulation would refer to a local entity";
            return Err(self.refusal(ErrorKind::Forbidden, to, id, relationship, why));
        }
        Ok(())
    }

    /// Fails for the first planned id that is left without the value it needs.
    pub(super) fn check_values(&self, change: &Change) -> Result<()> {
        let mut valueless =
            change.additions.iter().filter(|a| a.value.is_none() && a.copy_of.is_none());
        valueless.try_for_each(|a| self.initial_value(change.to.entity, a.id, a.place).map(drop))
    }

    /// Stores what was planned, and lists what is to be announced.
    pub(super) fn commit(&mut self, change: &mut Change, notices: &mut Vec<Notice>) {
        let entity = change.to.entity;
        for &Addition { id, place, .. } in &change.additions {
            self.displace(entity, id, place);
        }
        for (id, place, value) in change.replacements.drain(..) {
            let listened = self.store.listened(id, place);
            if listened.contains(Listened::REPLACE) {
                self.announce_replacement(entity, id, value.as_ref());
            }
            if self.store.owned(entity, place).is_some() {
                self.store.overwrite(entity, place, value);
                notices.extend((!listened.is_empty()).then(|| Notice::set(entity, id)));
            }
        }
        self.store.attach_all(entity, &mut change.additions);

        let mut entangled = Traits::empty();
        for &Addition { id, place, is_set, .. } in &change.additions {
            entangled |= self.store.info(place.info()).traits;
            self.note_singleton(entity, id);
            if !self.store.listened(id, place).is_empty() {
                notices.push(Notice::added(entity, id, is_set));
            }
        }
        if entangled.contains(Traits::SYMMETRIC) {
            self.mirror(change, notices);
        }
        if entangled.contains(Traits::MARKER) {
            self.refresh_traits(entity);
        }
    }

    /// Gives the targets of new symmetric pairs their halves.
    fn mirror(&mut self, change: &Change, notices: &mut Vec<Notice>) {
        for &Addition { id, .. } in &change.additions {
            let is_symmetric = self.store.traits_of(id.first()).contains(Traits::SYMMETRIC);
            let Some(target) = id.target().filter(|_| is_symmetric && !id.is_auto_override())
            else {
                continue;
            };
            self.add_in_passing(target, Id::pair(id.first(), change.to.entity), notices);
        }
    }

    /// Adds an id as part of a change that is being stored. That can no longer fail, so a refusal is reported.
    pub(super) fn add_in_passing(&mut self, entity: Entity, id: Id, notices: &mut Vec<Notice>) {
        let mut change = Change::to(entity);
        match self.plan(&mut change, id, None).and_then(|()| self.check_values(&change)) {
            Ok(()) => self.commit(&mut change, notices),
            Err(refusal) => self.report(refusal),
        }
    }
}
