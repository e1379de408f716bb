//! Making, changing and retiring the infos of ids, and deciding where each id is stored.

use super::types::Type;
use super::{Info, InfoIdx, Listened, Place, Store, TableFlags, Ties, Traits};
use crate::{Entity, Id, builtin};
use twox_hash::XxHash3_64;

impl Store {
    /// The first info that a world makes.
    pub(crate) const HIERARCHY: InfoIdx = InfoIdx(0);
    /// The second.
    pub(crate) const BASES: InfoIdx = InfoIdx(1);

    #[inline]
    pub(crate) fn info(&self, info: InfoIdx) -> &Info {
        &self.infos[info.0 as usize]
    }

    #[inline]
    pub(super) fn info_mut(&mut self, info: InfoIdx) -> &mut Info {
        &mut self.infos[info.0 as usize]
    }

    /// The info of an entity, which is then alive.
    #[inline]
    pub(crate) fn info_of(&self, entity: Entity) -> Option<InfoIdx> {
        let info = InfoIdx(self.info_of.get(entity.index()).checked_sub(1)?);
        (self.info(info).id.first() == entity).then_some(info)
    }

    #[inline]
    pub(crate) fn traits_of(&self, entity: Entity) -> Traits {
        self.info_of(entity).map_or(Traits::empty(), |info| self.info(info).traits)
    }

    /// The infos that are not retired.
    pub(crate) fn live_infos(&self) -> impl Iterator<Item = (InfoIdx, &Info)> {
        (0..).map(InfoIdx).zip(&self.infos).filter(|(_, info)| info.id != Id::NULL)
    }

    /// The info of a live entity, made if need be.
    #[inline]
    pub(crate) fn ensure_info(&mut self, entity: Entity) -> InfoIdx {
        self.info_of(entity).unwrap_or_else(|| self.make_info(entity))
    }

    #[cold]
    fn make_info(&mut self, entity: Entity) -> InfoIdx {
        // A definition's index depends on what was looked at before it. Its path does not.
        let key = if builtin::is_builtin(entity) || !entity.is_local() {
            entity.to_bits().rotate_left(32)
        } else {
            XxHash3_64::oneshot(self.path(entity).as_bytes()) | 1 << 63
        };
        let info = self.add_info(Id::of(entity), [key, 0, 0]);
        // The one trait that an entity can have without having an info.
        let is_local = self.is(entity, TableFlags::MARKED_LOCAL);
        self.info_mut(info).traits.set(Traits::LOCAL, is_local);
        self.info_mut(info).readers = self.readers.slots_of(entity);
        self.info_mut(info).listened = self.listened_everywhere;
        self.info_mut(info).settle();
        *self.info_of.get_mut(entity.index()) = info.0 + 1;
        self.ties.add(entity, Ties::INFO);
        info
    }

    fn add_info(&mut self, id: Id, order: [u64; 3]) -> InfoIdx {
        let at = self.vacant_infos.pop().unwrap_or(InfoIdx(self.infos.len() as u32));
        let tie = if at == Self::HIERARCHY { Ties::HIERARCHY } else { Ties::store_bit(at.0) };
        match self.infos.get_mut(at.0 as usize) {
            Some(vacant) => *vacant = Info::new(id, order, tie),
            None => self.infos.push(Info::new(id, order, tie)),
        }
        at
    }

    /// The info of an id whose entities are alive: its own if it is derived, else its first's.
    pub(super) fn ensure_id(&mut self, id: Id) -> InfoIdx {
        let first = self.ensure_info(id.first());
        if id == Id::of(id.first()) {
            return first;
        }
        if let Some(&derived) = self.derived_ids.get(&id) {
            return derived;
        }
        let target = id.target().map(|target| self.ensure_info(target));
        let key = |info: InfoIdx| self.info(info).order[0];
        let order = [key(first), target.map_or(0, key), id.is_auto_override().into()];
        let derived = self.add_info(id, order);
        self.info_mut(derived).traits = self.info(first).traits;
        self.info_mut(derived).data = self.data_of(id).cloned();
        self.derived_ids.insert(id, derived);
        for mentioned in target.filter(|&target| target != first).into_iter().chain([first]) {
            self.info_mut(mentioned).derived.push(derived);
        }
        derived
    }

    /// The derived ids that mention an entity, in canonical order.
    pub(crate) fn derived_from(&self, info: InfoIdx) -> Vec<InfoIdx> {
        let mut derived = self.info(info).derived.clone();
        derived.sort_by_key(|&derived| self.info(derived).order);
        derived
    }

    /// The type of an id's values.
    #[inline]
    pub(crate) fn data_of(&self, id: Id) -> Option<&Type> {
        self.info(self.typed_by(id)?).data()
    }

    /// The half of an id that gives it a value.
    #[inline]
    pub(crate) fn typed_by(&self, id: Id) -> Option<InfoIdx> {
        let first = self.info_of(id.first());
        let is_tag = |info| id.is_pair() && self.info(info).has(Traits::PAIR_IS_TAG);
        if id.is_auto_override() || first.is_some_and(is_tag) {
            return None;
        }
        let has_data = |&info: &InfoIdx| self.info(info).data.is_some();
        first.filter(has_data).or_else(|| self.info_of(id.target()?).filter(has_data))
    }

    /// Where an entity without a target is stored.
    #[inline]
    pub(crate) fn plain_place(&self, info: InfoIdx) -> Place {
        if self.info(info).has(Traits::SIDE_STORED) {
            Place::Side(info)
        } else {
            Place::Table(info)
        }
    }

    /// Where an id is stored; nowhere, if it is dead or was never used.
    #[inline]
    pub(crate) fn place(&self, id: Id) -> Option<Place> {
        let first = self.info_of(id.first())?;
        match id.target() {
            _ if id.is_auto_override() => self.derived_place(id),
            None => Some(self.plain_place(first)),
            Some(_) if self.info(first).partitions() => self.derived_place(id),
            Some(target) => self.is_alive(target).then_some(Place::Link(first, target)),
        }
    }

    fn derived_place(&self, id: Id) -> Option<Place> {
        self.derived_ids.get(&id).map(|&info| self.plain_place(info))
    }

    /// Where an id whose entities are alive is stored.
    #[cold]
    pub(crate) fn make_place(&mut self, id: Id) -> Place {
        let first = self.ensure_info(id.first());
        match id.target() {
            Some(target) if !id.is_auto_override() && !self.info(first).partitions() => {
                Place::Link(first, target)
            }
            _ => {
                let info = self.ensure_id(id);
                self.plain_place(info)
            }
        }
    }

    /// Whether any entity has the entity as an id, or as the relationship of one.
    pub(crate) fn is_in_use(&self, info: InfoIdx) -> bool {
        let entity = self.info(info).id.first();
        let derived = self.info(info).derived.iter().copied();
        let as_first = derived.filter(|&derived| self.info(derived).id.first() == entity);
        as_first.chain([info]).any(|info| self.has_holders(info))
    }

    pub(crate) fn has_holders(&self, info: InfoIdx) -> bool {
        let info = self.info(info);
        info.sides().any(|side| !side.is_empty())
            || info.tables.iter().any(|&table| !self.table(table).entities.is_empty())
    }

    /// Traits that decide where or whether values are stored change only while the id is not in use.
    pub(crate) fn set_traits(
        &mut self,
        at: InfoIdx,
        traits: Traits,
        with: Vec<Entity>,
        of: Entity,
    ) {
        let info = self.info_mut(at);
        if (info.traits, &info.with, info.one_of) == (traits, &with, of) {
            return;
        }
        let (entity, changed) = (info.id.first(), info.traits ^ traits);
        (info.traits, info.with, info.one_of) = (traits, with, of);
        info.settle();
        for derived in self.info(at).derived.clone() {
            if self.info(derived).id.first() != entity {
                continue;
            }
            self.info_mut(derived).traits = traits;
            self.forget_edges(derived);
            if changed.intersects(Traits::LAYOUT) {
                self.retire_derived(derived);
            } else if !self.has_holders(derived) {
                self.retire_tables(derived);
            }
        }
        // The flags and edges of tables reflect the old traits.
        self.forget_edges(at);
        if !self.has_holders(at) {
            self.retire_tables(at);
        }
        self.begin_epoch();
    }

    pub(crate) fn add_intrinsic_trait(&mut self, at: InfoIdx, intrinsic: Traits) {
        self.info_mut(at).traits |= intrinsic;
        self.info_mut(at).settle();
    }

    /// Gives a type to an entity whose values, if it had any, are all gone.
    pub(crate) fn set_type(&mut self, at: InfoIdx, ty: Type) {
        let data = Some(ty.clone()).filter(|ty| !ty.is_tag());
        let info = self.info_mut(at);
        info.declared = Some(ty);
        if info.data != data {
            info.data = data;
            info.settle();
            self.retire_storage(at);
            for derived in self.info(at).derived.clone() {
                if self.info(derived).data() != self.data_of(self.info(derived).id) {
                    self.retire_derived(derived);
                }
            }
        }
        self.begin_epoch();
    }

    pub(crate) fn listen(&mut self, at: InfoIdx, events: Listened, listeners: u32) {
        let info = self.info_mut(at);
        (info.listened, info.listeners) = (events, listeners);
        info.settle();
        for info in self.info(at).derived.clone().into_iter().chain([at]) {
            for table in self.info(info).tables.clone() {
                self.tables[table.0 as usize].flags |= TableFlags::LISTENED;
            }
        }
        self.bundles = Default::default();
    }

    /// Sets the events of all ids, present and future, whose list of listeners is the one they start with.
    pub(crate) fn listen_everywhere(&mut self, events: Listened, first_list: u32) {
        self.listened_everywhere = events;
        let plain = self.live_infos().filter(|(_, info)| info.id == Id::of(info.id.first()));
        let infos = plain.filter(|(_, info)| info.listeners == first_list).map(|(at, _)| at);
        infos.collect::<Vec<_>>().into_iter().for_each(|at| self.listen(at, events, first_list));
    }

    /// The events that someone may wait for on this id.
    #[inline]
    pub(crate) fn listened(&self, id: Id, place: Place) -> Listened {
        match place {
            _ if id == Id::of(id.first()) => self.info(place.info()).listened,
            Place::Link(info, _) if self.info(info).has(Traits::PAIR_IS_TAG) => {
                self.info(info).listened
            }
            _ => self.listened_for_halves(id),
        }
    }

    pub(super) fn listened_for_halves(&self, id: Id) -> Listened {
        let of = |entity| self.info_of(entity).map(|info| self.info(info).listened);
        of(id.first()).unwrap_or_default() | id.target().and_then(of).unwrap_or_default()
    }

    /// Forgets an entity's use as an id, once nothing holds it.
    pub(crate) fn retire(&mut self, at: InfoIdx) {
        let entity = self.info(at).id.first();
        for derived in std::mem::take(&mut self.info_mut(at).derived) {
            self.retire_derived(derived);
        }
        *self.info_of.get_mut(entity.index()) = 0;
        self.retire_info(at);
        self.begin_epoch();
    }

    fn retire_derived(&mut self, at: InfoIdx) {
        let id = self.info(at).id;
        self.derived_ids.remove(&id);
        for entity in id.halves() {
            let Some(info) = self.info_of(entity) else { continue };
            let derived = &mut self.info_mut(info).derived;
            if let Some(position) = derived.iter().rposition(|&derived| derived == at) {
                derived.swap_remove(position);
            }
        }
        self.retire_info(at);
    }

    fn retire_info(&mut self, at: InfoIdx) {
        self.retire_storage(at);
        *self.info_mut(at) = Info::new(Id::NULL, [0; 3], 0);
        self.retired_infos.push(at);
    }

    pub(super) fn retire_storage(&mut self, at: InfoIdx) {
        self.retire_tables(at);
        let info = self.info_mut(at);
        let (tie, sides) = (info.tie, std::mem::take(&mut info.sides));
        for side in sides.into_iter().flatten() {
            side.discard(&mut self.caught);
            self.tied[tie.trailing_zeros() as usize].retain(|&info| info != at);
        }
    }
}
