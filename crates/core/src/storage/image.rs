//! A copy of the simulation's part of a store, and putting it back.

use super::column::Values;
use super::entities::Records;
use super::links::End;
use super::names::Names;
use super::side::Side;
use super::types::Type;
use super::{Held, InfoIdx, Place, Store, TableFlags, TableIdx, Ties, Traits};
use crate::{Entity, Id, Result};
use std::sync::Arc;

/// The rows of one table.
#[derive(Default)]
struct Rows {
    ids: Arc<[Id]>,
    entities: Vec<Entity>,
    columns: Vec<(Id, Values)>,
}

/// What an entity meant as an id.
#[derive(Default)]
struct Meaning {
    entity: Entity,
    declared: Option<Type>,
    traits: Traits,
    with: Vec<Entity>,
    one_of: Entity,
}

/// The simulated entities of a store. Its buffers are reused from one capture to the next.
#[derive(Default)]
pub(crate) struct Image {
    records: Records,
    ties: Ties,
    /// By the table numbers in `records`.
    tables: Vec<Rows>,
    sides: Vec<(Id, Side)>,
    /// Of each simulated entity that is an id, and each local one that the simulation uses as one.
    meanings: Vec<Meaning>,
    /// The local entities that the simulation's links point at.
    local_targets: Vec<Entity>,
    names: Names,
    aliases: Names,
}

/// Clones of an image's values that are not `Copy`, made before the store changes at all.
pub(crate) struct Clones {
    columns: Vec<Values>,
    sides: Vec<Side>,
}

impl Image {
    pub(crate) fn is_alive(&self, entity: Entity) -> bool {
        self.records.locate(entity).is_some()
    }

    /// What a simulated entity owned of an id.
    pub(crate) fn owned(&self, entity: Entity, id: Id) -> Option<Held<'_>> {
        let at = self.records.locate(entity)?;
        let rows = &self.tables[at.table.0 as usize];
        if rows.ids.contains(&id) {
            let column = rows.columns.iter().find(|(of, _)| *of == id);
            return Some(column.map_or(Held::TAG, |(_, values)| values.held(at.row as usize)));
        }
        let side = |id| Some(&self.sides[self.sides.binary_search_by_key(&id, |s| s.0).ok()?].1);
        match id.target().filter(|_| !id.is_auto_override()) {
            None => side(id)?.held(entity.index()),
            Some(target) if target.is_local() || self.is_alive(target) => {
                let links = &side(Id::of(id.first()))?.links;
                Some(links.held(links.find(entity.index(), target.index())?))
            }
            Some(_) => None,
        }
    }

    fn meaning(&self, entity: Entity) -> Option<&Meaning> {
        self.meanings.get(self.meanings.binary_search_by_key(&entity, |m| m.entity).ok()?)
    }

    fn traits_of(&self, entity: Entity) -> Traits {
        let is_local = || self.owned(entity, Id::of(crate::builtin::LOCAL)).is_some();
        match self.meaning(entity) {
            Some(meaning) => meaning.traits,
            None if is_local() => Traits::LOCAL,
            None => Traits::empty(),
        }
    }

    pub(crate) fn clones(&self) -> Result<Clones> {
        let tables = self.tables.iter().filter(|rows| !rows.entities.is_empty());
        let columns = tables.flat_map(|rows| &rows.columns).filter(|(_, v)| !v.ty().is_copy());
        let sides = self.sides.iter().filter(|(_, side)| !side.is_flat()).map(|(_, side)| {
            let mut clone = Side::default();
            clone.copy_from(side).map(|()| clone)
        });
        Ok(Clones {
            columns: columns.map(|(_, values)| values.try_clone()).collect::<Result<_>>()?,
            sides: sides.collect::<Result<_>>()?,
        })
    }
}

impl Store {
    /// Copies the simulation. After an error or a panic the image is of no use.
    pub(crate) fn capture(&self, image: &mut Image) -> Result<()> {
        image.records.0[0].clone_from(&self.records.0[0]);
        image.ties.copy_from(&self.ties);
        image.names.copy_from(&self.names[0]);
        image.aliases.copy_from(&self.aliases[0]);
        let mut used = Vec::new();
        self.capture_tables(image, &mut used)?;
        self.capture_sides(image, &mut used)?;

        let mut meant: Vec<_> =
            used.iter().flat_map(|id| id.target().into_iter().chain([id.first()])).collect();
        let simulated = self.live_infos().map(|(_, info)| info.id.first());
        meant.extend(simulated.filter(|entity| !entity.is_local()));
        meant.sort_unstable();
        meant.dedup();
        image.meanings.clear();
        image.meanings.extend(meant.into_iter().map(|entity| self.meaning(entity)));
        Ok(())
    }

    fn capture_tables(&self, image: &mut Image, used: &mut Vec<Id>) -> Result<()> {
        image.tables.resize_with(self.tables.len(), Rows::default);
        for (table, rows) in self.tables.iter().zip(&mut image.tables) {
            rows.entities.clear();
            if table.is(TableFlags::LOCAL) || table.entities.is_empty() {
                continue;
            }
            if !Arc::ptr_eq(&rows.ids, &table.ids) {
                rows.ids = table.ids.clone();
                let columns = table.columns.iter();
                rows.columns =
                    columns.map(|(i, c)| (self.info(*i).id, Values::new(c.ty().clone()))).collect();
            }
            for ((_, values), (_, column)) in rows.columns.iter_mut().zip(&table.columns) {
                // SAFETY: each row of a table is initialised.
                unsafe { values.clone_cells(column, table.entities.len())? };
            }
            rows.entities.clone_from(&table.entities);
            used.extend_from_slice(&table.ids);
        }
        Ok(())
    }

    fn capture_sides(&self, image: &mut Image, used: &mut Vec<Id>) -> Result<()> {
        let in_use = |side: &&Side| !side.is_empty() || !side.off.is_empty();
        let mut sides: Vec<_> = (self.live_infos())
            .filter_map(|(_, info)| Some((info.id, info.sides[0].as_deref().filter(in_use)?)))
            .collect();
        sides.sort_unstable_by_key(|&(id, _)| id);
        image.sides.resize_with(sides.len(), Default::default);
        image.local_targets.clear();
        for ((id, side), copy) in sides.into_iter().zip(&mut image.sides) {
            copy.0 = id;
            copy.1.copy_from(side)?;
            let targets = || side.links.local_targets().map(|index| self.at_index(index));
            image.local_targets.extend(targets());
            let is_tag = self.traits_of(id.first()).contains(Traits::PAIR_IS_TAG);
            if !is_tag && self.data_of(id).is_none() {
                // The targets decide whether these pairs have values.
                used.extend(targets().map(Id::of));
            }
            used.push(id);
        }
        Ok(())
    }

    fn meaning(&self, entity: Entity) -> Meaning {
        let Some(info) = self.info_of(entity).map(|info| self.info(info)) else {
            return Meaning { entity, ..Meaning::default() };
        };
        let (declared, with) = (info.declared.clone(), info.with.clone());
        Meaning { entity, declared, traits: info.traits, with, one_of: info.one_of }
    }

    /// A definition that the image relies on, and that was since deleted or given another layout.
    pub(crate) fn outdated_for(&self, image: &Image) -> Option<Entity> {
        let shape = Traits::EXCLUSIVE | Traits::SYMMETRIC | Traits::ACYCLIC | Traits::CAN_TOGGLE;
        let relied_on = Traits::LAYOUT | shape;
        let changed = image.meanings.iter().find(|then| {
            let now = self.info_of(then.entity).map(|info| self.info(info));
            let traits_hold = !then.entity.is_local()
                || (self.is_alive(then.entity)
                    && !(self.traits_of(then.entity) ^ then.traits).intersects(relied_on));
            let data = then.declared.as_ref().filter(|ty| !ty.is_tag());
            !traits_hold || now.and_then(|now| now.data()) != data
        });
        let deleted = image.local_targets.iter().copied().find(|&target| !self.is_alive(target));
        changed.map(|then| then.entity).or(deleted)
    }

    /// Whether an entity's use as an id ends when the image is restored.
    fn loses_meaning(&self, entity: Entity, image: &Image) -> bool {
        let then = image.traits_of(entity);
        !entity.is_local()
            && (!image.is_alive(entity)
                || (self.traits_of(entity) ^ then).intersects(Traits::LAYOUT))
    }

    /// The ids outside the simulation that can't outlast restoring the image, with their owners.
    pub(crate) fn stranded_by(&self, image: &Image) -> Vec<(Entity, Id, Place)> {
        let goes = |entity: Entity| !entity.is_local() && !image.is_alive(entity);
        let mut found = Vec::new();
        for (at, info) in self.live_infos() {
            let entity = info.id.first();
            if info.id == Id::of(entity) && self.loses_meaning(entity, image) {
                let mut mentions = Vec::new();
                self.mentions(entity, Ties::STORES, &mut mentions);
                found.extend(
                    mentions.into_iter().filter(|&(holder, _, place)| {
                        self.info(place.info()).range_for(holder) == 1
                    }),
                );
            }
            let Some(side) = &info.sides[1] else { continue };
            let holders = side.holders().map(|index| self.at_index(index));
            found.extend(holders.filter(|&e| goes(e)).map(|e| (e, info.id, Place::Side(at))));
            for link in side.links.all() {
                let [from, to] =
                    [End::Source, End::Target].map(|e| self.at_index(side.links.end(link, e)));
                if goes(from) || goes(to) {
                    found.push((from, Id::pair(entity, to), Place::Link(at, to)));
                }
            }
        }
        found
    }

    /// Replaces the simulation. The image is not outdated, and strands nothing.
    pub(crate) fn restore(&mut self, image: &Image, clones: Clones) {
        for table in self.tables.iter_mut().filter(|table| !table.is(TableFlags::LOCAL)) {
            table.clear(&mut self.caught);
        }
        self.restore_meanings(image);
        self.records.0[0].clone_from(&image.records.0[0]);
        self.ties.include(&image.ties);
        self.restore_tables(image, clones.columns);
        self.restore_sides(image, clones.sides);
        for (names, copy) in [(&mut self.names, &image.names), (&mut self.aliases, &image.aliases)]
        {
            let [simulated, local] = names;
            simulated.copy_from(copy);
            local.shared_with(simulated).into_iter().for_each(|entity| local.remove(entity));
        }
        self.version += 1;
    }

    fn restore_meanings(&mut self, image: &Image) {
        let roots = self.live_infos().filter(|(_, info)| info.id == Id::of(info.id.first()));
        let simulated: Vec<_> =
            roots.map(|(_, i)| i.id.first()).filter(|e| !e.is_local()).collect();
        for entity in simulated {
            let info = self.ensure_info(entity);
            if self.loses_meaning(entity, image) {
                self.retire(info);
            } else if image.meaning(entity).is_none() {
                self.set_traits(info, image.traits_of(entity), Vec::new(), Entity::NULL);
            }
        }
        for then in image.meanings.iter().filter(|then| !then.entity.is_local()) {
            let info = self.ensure_info(then.entity);
            self.set_traits(info, then.traits, then.with.clone(), then.one_of);
        }
    }

    fn restore_tables(&mut self, image: &Image, clones: Vec<Values>) {
        let mut clones = clones.into_iter();
        for (then, rows) in (0..).map(TableIdx).zip(&image.tables) {
            if rows.entities.is_empty() {
                continue;
            }
            let now = self.table_for(then, &rows.ids);
            let table = &mut self.tables[now.0 as usize];
            let len = rows.entities.len();
            assert!(table.reserve(len) == 0 && table.columns.len() == rows.columns.len());
            for ((_, column), (_, values)) in table.columns.iter_mut().zip(&rows.columns) {
                match values.ty().is_copy() {
                    true => values.copy_into(column, len),
                    false => clones.next().expect("each was cloned").move_into(column, len),
                }
            }
            table.entities.extend_from_slice(&rows.entities);
            if now != then {
                for (row, &entity) in (0..).zip(&rows.entities) {
                    self.records.relocate(entity, super::Location { table: now, row });
                }
            }
        }
    }

    /// The table of these ids, which usually still has its old number.
    fn table_for(&mut self, then: TableIdx, ids: &Arc<[Id]>) -> TableIdx {
        let table = self.tables.get(then.0 as usize);
        if table.is_some_and(|t| Arc::ptr_eq(&t.ids, ids) && !t.is(TableFlags::RETIRED)) {
            return then;
        }
        let infos = ids.iter().map(|&id| self.ensure_id(id)).collect();
        self.find_or_make_table(false, infos)
    }

    fn restore_sides(&mut self, image: &Image, clones: Vec<Side>) {
        let is_kept = |id| image.sides.binary_search_by_key(&id, |side| side.0).is_ok();
        let stale = self.live_infos().filter(|(_, i)| i.sides[0].is_some() && !is_kept(i.id));
        for info in stale.map(|(at, _)| at).collect::<Vec<InfoIdx>>() {
            std::mem::take(self.side_in(info, 0)).discard(&mut self.caught);
        }
        let mut clones = clones.into_iter();
        for (id, copy) in &image.sides {
            let info = self.ensure_id(*id);
            let side = self.side_in(info, 0);
            let old = match copy.is_flat() {
                false => Some(std::mem::replace(side, clones.next().expect("each was cloned"))),
                true => (!side.is_flat()).then(|| std::mem::take(side)),
            };
            if copy.is_flat() {
                side.copy_from(copy).expect("values that are Copy can be copied");
            }
            old.into_iter().for_each(|old| old.discard(&mut self.caught));
            // An info that was made anew may have another bit than when the ties were copied.
            if !id.first().is_local() || id.is_pair() || id.is_auto_override() {
                let tie = self.info(info).tie;
                for index in copy.mentioned() {
                    self.ties.add(self.at_index(index), tie);
                }
            }
        }
    }
}
