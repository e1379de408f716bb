//! What an entity gets from a new base: copies of its ids, and of its descendants.

use super::World;
use super::events::Notice;
use super::insert::Change;
use crate::builtin::{CHILD_OF, IS_A, SLOT_OF};
use crate::storage::{Addition, Place, Store, TableFlags, Ties, Traits};
use crate::{Entity, Error, ErrorKind, Id, Result};
use foldhash::fast::FixedState;
use std::collections::HashMap;

/// A base, or one of its descendants. A parent comes before its children.
#[derive(Clone, Copy)]
pub(super) struct Original {
    entity: Entity,
    /// Its parent's place in the list. A base has none.
    parent: Option<u32>,
    /// Null until it is found or spawned.
    copy: Entity,
    /// It holds something that copying its row does not give.
    has_more: bool,
}

/// From originals to their copies. It is made only if something follows the copy.
type Copies = HashMap<Entity, Entity, FixedState>;

impl World {
    /// Completes a plan with what its new bases give, and checks that all can be copied.
    pub(super) fn plan_instantiation(&mut self, change: &mut Change) -> Result<()> {
        for at in 0..change.additions.len() {
            let id = change.additions[at].id;
            if let Some(base) = id.target().filter(|&base| id == Id::pair(IS_A, base)) {
                self.plan_ids_of(change, base, base)?;
                if self.store.is(base, TableFlags::HAS_BASE) {
                    let further: Vec<_> = self.store.ancestors(base, Store::BASES).collect();
                    further.into_iter().try_for_each(|far| self.plan_ids_of(change, far, base))?;
                }
                self.list_originals(change, base)?;
            }
        }
        self.check_values(change)
    }

    /// Plans the ids of `holder` that an instance owns, with the values nearest to its own base.
    fn plan_ids_of(&mut self, change: &mut Change, holder: Entity, base: Entity) -> Result<()> {
        let mut ids = std::mem::take(&mut self.scratch.ids);
        self.store.list_ids(holder, &mut ids);
        for (id, place) in ids.drain(..) {
            let traits = self.store.info(place.info()).traits;
            if !id.is_auto_override() && traits.intersects(Traits::INHERIT | Traits::DONT_INHERIT) {
                continue;
            }
            if self.is_slot_pair(id) {
                continue;
            }
            if holder == base && self.is_plain_copy(change, id, place) {
                let copy_of = self.store.info(place.info()).data().map(|_| base);
                change.additions.push(Addition {
                    id,
                    place,
                    value: None,
                    copy_of,
                    is_set: copy_of.is_some(),
                });
            } else {
                self.plan_copy(change, base, id.unflagged(), id.unflagged())?;
            }
        }
        self.scratch.ids = ids;
        Ok(())
    }

    /// Whether an id of a base goes to an instance that lacks it as mere bytes, with nothing to check.
    #[inline]
    fn is_plain_copy(&self, change: &Change, id: Id, place: Place) -> bool {
        let Place::Table(info) = place else { return false };
        !id.is_pair()
            && self.store.is_copied_by_row(info)
            && self.store.info(info).data().is_none_or(|ty| ty.is_copy())
            && self.store.owned(change.to.entity, place).is_none()
            && change.additions.iter().all(|addition| addition.id != id)
    }

    /// Plans `id` with the value that `from` has of `of`, unless the entity has its own.
    fn plan_copy(&mut self, change: &mut Change, from: Entity, of: Id, id: Id) -> Result<()> {
        let (entity, place) = (change.to.entity, self.resolve(id)?);
        let traits = self.store.info(place.info()).traits;
        let has_target = || change.target(id.first()).or(self.target(entity, id.first())).is_some();
        let is_given = |change: &Change| change.additions.iter().any(|a| a.id == id && a.is_set);
        if traits.contains(Traits::SINGLETON)
            || (traits.contains(Traits::EXCLUSIVE) && id.is_pair() && has_target())
            || self.store.owned(entity, place).is_some()
            || is_given(change)
        {
            return Ok(());
        }
        let place = if of == id { place } else { self.resolve(of)? };
        let held =
            self.store.owned(from, place).or_else(|| Some(self.store.in_bases(from, place)?.1));
        let value = held.and_then(|held| held.value()).map(|value| value.to_value()).transpose()?;
        self.plan(change, id, value)
    }

    /// Lists a base and the descendants that an instance gets copies of.
    fn list_originals(&mut self, change: &mut Change, base: Entity) -> Result<()> {
        let new_parent = change.target(CHILD_OF).unwrap_or_default();
        let mut next = change.originals.len();
        change.originals.push(Original {
            entity: base,
            parent: None,
            copy: Entity::NULL,
            has_more: false,
        });
        // As in Flecs, only a prefab gives its children.
        if !self.store.is(base, TableFlags::PREFAB) {
            return Ok(());
        }
        while let Some(&Original { entity, .. }) = change.originals.get(next) {
            if entity == change.to.entity || entity == new_parent {
                let (id, why) = (Id::pair(IS_A, base), "would contain a copy of itself");
                return Err(self.refusal(ErrorKind::Cycle, change.to, id, base, why));
            }
            let parent = Some(next as u32);
            next += 1;
            if self.store.ties(entity) & Ties::PARENT == 0 {
                continue;
            }
            for child in self.store.linked_to(entity, Store::HIERARCHY) {
                if !self.is_definition(child) {
                    let has_more = self.check_copyable(child)?;
                    change.originals.push(Original {
                        entity: child,
                        parent,
                        copy: Entity::NULL,
                        has_more,
                    });
                }
            }
        }
        Ok(())
    }

    /// Checks that a base's descendant can be copied, and returns whether its row is not all of it.
    #[inline]
    fn check_copyable(&self, original: Entity) -> Result<bool> {
        let is_special =
            self.store.is(original, TableFlags::COPIED_IN_PART | TableFlags::UNCLONABLE);
        if !is_special && self.store.ties(original) & Ties::STORES == 0 {
            return Ok(false);
        }
        let mut has_more = false;
        for (id, place) in self.ids_to_copy(original, is_special) {
            has_more |= !matches!(place, Place::Table(info) if self.store.is_copied_by_row(info));
            let Some(ty) = self.store.data_of(id.unflagged()) else { continue };
            let is_held = !id.is_auto_override() || self.has(original, id.unflagged());
            if !(if is_held { ty.has_clone() } else { ty.has_default() }) {
                let (original, ty) = (self.path(original), ty.name());
                let lacks = if is_held { "is not Clone" } else { "has no default" };
                let message = format!("{original} can't be instantiated, since {ty} {lacks}");
                return Err(Error::new(ErrorKind::Type, message));
            }
        }
        Ok(has_more)
    }

    /// The ids that a copy gets of a base's descendant, with or without those in its table.
    fn ids_to_copy(&self, original: Entity, in_table: bool) -> Vec<(Id, Place)> {
        let mut ids = Vec::new();
        match in_table {
            true => self.store.list_ids(original, &mut ids),
            false => self.store.list_side_ids(original, Ties::STORES, &mut ids),
        }
        ids.retain(|&(id, place)| {
            let is_withheld = self.store.info(place.info()).has(Traits::DONT_INHERIT);
            id.is_auto_override() || id.first() == IS_A || !(is_withheld || self.is_slot_pair(id))
        });
        ids
    }

    /// Gives the entity of a stored change its copies of the listed originals.
    pub(super) fn copy_originals(
        &mut self,
        change: &mut Change,
        notices: &mut Vec<Notice>,
    ) -> Result<()> {
        self.copy_rows(change.to.entity, &mut change.originals, notices);
        let mut copies = None;
        for at in 0..change.originals.len() {
            let Original { entity, copy, has_more, .. } = change.originals[at];
            if has_more {
                self.copy_the_rest(entity, copy, &change.originals, &mut copies, notices);
                self.fill_slot(entity, copy, notices);
            }
        }
        self.follow_from_instance(change, &mut copies, notices)
    }

    /// Finds or spawns the copy of each original.
    fn copy_rows(
        &mut self,
        instance: Entity,
        originals: &mut [Original],
        notices: &mut Vec<Notice>,
    ) {
        let mut at = 0;
        while let Some(&Original { parent, .. }) = originals.get(at) {
            let siblings = originals[at..].iter().take_while(|next| next.parent == parent).count();
            let parent = parent.map(|parent| originals[parent as usize].copy);
            let siblings = &mut originals[at..at + siblings];
            at += siblings.len();
            let Some(parent) = parent else {
                siblings.iter_mut().for_each(|base| base.copy = instance);
                continue;
            };
            if self.store.ties(parent) & Ties::PARENT != 0 {
                self.find_namesakes(parent, siblings);
            }
            self.spawn_copies(parent, siblings, notices);
        }
    }

    /// A child that the instance has already stands for the original of the same name, and takes from
    /// it what it lacks.
    fn find_namesakes(&self, parent: Entity, originals: &mut [Original]) {
        for original in originals {
            let name = self.store.name(original.entity);
            if let Some(namesake) = name.and_then(|name| self.store.child(parent, name)) {
                (original.copy, original.has_more) = (namesake, true);
            }
        }
    }

    /// Spawns the copies that siblings still lack. Neighbours that share a table are spawned together.
    #[inline]
    fn spawn_copies(
        &mut self,
        parent: Entity,
        mut siblings: &mut [Original],
        notices: &mut Vec<Notice>,
    ) {
        const BATCH: usize = 16;
        let is_below_local = parent.is_local() && self.is_marked_local(parent);
        while let Some(&first) = siblings.first() {
            let locate = |original: &Original| {
                self.store.locate(original.entity).filter(|_| original.copy.is_null())
            };
            let Some(table) = locate(&first).map(|at| at.table) else {
                siblings = &mut siblings[1..];
                continue;
            };
            let (mut rows, mut copies) = ([0; BATCH], [Entity::NULL; BATCH]);
            let alike = siblings
                .iter()
                .map_while(|original| locate(original).filter(|at| at.table == table));
            let len = rows.iter_mut().zip(alike).map(|(row, at)| *row = at.row).count();
            let allocator =
                &mut self.allocators[usize::from(is_below_local || first.entity.is_local())];
            copies[..len].fill_with(|| allocator.take());
            self.store.spawn_copies(&copies[..len], table, &rows[..len], parent);

            let batch;
            (batch, siblings) = siblings.split_at_mut(len);
            for (original, copy) in batch.iter_mut().zip(copies) {
                original.copy = copy;
                self.store.copy_name(original.entity, copy);
            }
            self.note_copies(&copies[..len], parent, notices);
        }
    }

    /// Lists the events of new copies that share a table.
    #[inline]
    fn note_copies(&self, copies: &[Entity], parent: Entity, notices: &mut Vec<Notice>) {
        let hears_children = !self.store.info(Store::HIERARCHY).listened.is_empty();
        let table = self.store.table_of(copies[0]).filter(|table| table.is(TableFlags::LISTENED));
        let ids = table.map_or(&[][..], |table| table.ids());
        for &copy in copies.iter().filter(|_| hears_children || !ids.is_empty()) {
            notices.extend(
                hears_children.then(|| Notice::added(copy, Id::pair(CHILD_OF, parent), false)),
            );
            notices.extend(
                ids.iter().map(|&id| Notice::added(copy, id, self.store.data_of(id).is_some())),
            );
        }
    }

    fn copy_the_rest(
        &mut self,
        original: Entity,
        copy: Entity,
        originals: &[Original],
        copies: &mut Option<Copies>,
        notices: &mut Vec<Notice>,
    ) {
        let mut change = Change::to(copy);
        for (id, _) in self.ids_to_copy(original, true) {
            let of = id.unflagged();
            if of.first() == SLOT_OF && !self.is_prefab(copy) {
                continue;
            }
            let follows = self.has_followers(of);
            let copies = follows.then(|| &*copies.get_or_insert_with(|| map_copies(originals)));
            let planned = change.additions.len();
            let id = copies.map_or(of, |map| self.follow_copy(of, None, follow(map)));
            if let Err(refusal) = self.plan_copy(&mut change, original, of, id) {
                change.additions.truncate(planned);
                self.report(refusal);
            }
            if let Some((copies, addition)) = copies.zip(change.additions.get_mut(planned)) {
                self.follow_copy(of, addition.value.as_mut(), follow(copies));
            }
        }
        match self.check_values(&change) {
            Ok(()) => self.commit(&mut change, notices),
            Err(refusal) => self.report(refusal),
        }
    }

    /// Redirects what the instance itself copied. It was stored before its children existed.
    fn follow_from_instance(
        &mut self,
        change: &Change,
        copies: &mut Option<Copies>,
        notices: &mut [Notice],
    ) -> Result<()> {
        let instance = change.to.entity;
        for addition in change.additions.iter().filter(|_| !change.originals.is_empty()) {
            let (id, place) = (addition.id, addition.place);
            if id.is_auto_override() || addition.copy_of.is_some() || !self.has_followers(id) {
                continue;
            }
            let copies = copies.get_or_insert_with(|| map_copies(&change.originals));
            let followed = self.follow_copy(id, None, follow(copies));
            let new_place = self.resolve(followed)?;
            // A namesake among the instance's children may be a type, and so give the pair another.
            let is_retyped = self.store.data_of(followed) != self.store.data_of(id);
            if followed != id && (is_retyped || self.store.owned(instance, new_place).is_some()) {
                continue;
            }
            let mut value = None;
            self.store.detach(instance, place, Some(&mut value));
            self.follow_copy(id, value.as_mut(), follow(copies));
            self.store.attach(instance, new_place, value);
            notices.iter_mut().for_each(|notice| notice.retarget(instance, id, followed));
        }
        Ok(())
    }
}

fn map_copies(originals: &[Original]) -> Copies {
    originals.iter().map(|original| (original.entity, original.copy)).collect()
}

fn follow(copies: &Copies) -> impl Fn(Entity) -> Entity {
    |entity| copies.get(&entity).copied().unwrap_or(entity)
}
