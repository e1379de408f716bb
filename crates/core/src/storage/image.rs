//! A copy of the simulation's part of a store, and putting it back.

mod capture;
mod draft;
mod restore;
mod scene;

pub(crate) use draft::{Character, Draft};
pub(crate) use scene::{Scene, SideView, TableView};

use super::column::Values;
use super::entities::Records;
use super::links::End;
use super::names::Names;
use super::side::Side;
use super::types::Type;
use super::{Held, InfoIdx, Place, Store, Table, TableIdx, Ties, Traits};
use crate::{Entity, Id};
use std::sync::Arc;

/// The rows of one table.
#[derive(Default)]
struct Rows {
    ids: Arc<[Id]>,
    entities: Vec<Entity>,
    columns: Vec<(Id, Values)>,
    version: u64,
}

impl Rows {
    /// Whether a table of the store that they were copied from has had just these rows since.
    fn are_those_of(&self, table: &Table) -> bool {
        Arc::ptr_eq(&self.ids, &table.ids)
            && self.version == table.version
            && !self.entities.is_empty()
    }
}

/// The simulation's side store of one id.
#[derive(Default)]
struct SideCopy {
    id: Id,
    side: Side,
    /// The info that it was copied from, and its version then.
    version: Option<(InfoIdx, u64)>,
}

/// A store's counters at a capture. What they show to be unchanged is not copied, in either direction.
#[derive(Clone, Copy)]
struct Moment {
    era: u64,
    epoch: u64,
    version: u64,
    names: u64,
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
    /// In the order of their ids.
    sides: Vec<SideCopy>,
    /// Of each simulated entity that is an id, and each local one that the simulation uses as one.
    meanings: Vec<Meaning>,
    /// The local entities that the simulation's links point at.
    local_targets: Vec<Entity>,
    names: Names,
    aliases: Names,
    taken: Option<Moment>,
    /// It was read from a save, so `ties` has only those of names and of the hierarchy.
    lacks_ties: bool,
    // Room for a capture to work in.
    used: Vec<Entity>,
    in_use: Vec<(Id, InfoIdx)>,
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
        match id.target().filter(|_| !id.is_auto_override()) {
            None => self.side(id)?.held(entity.index()),
            Some(target) if target.is_local() || self.is_alive(target) => {
                let links = &self.side(Id::of(id.first()))?.links;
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

    fn side(&self, id: Id) -> Option<&Side> {
        Some(&self.sides[self.sides.binary_search_by_key(&id, |copy| copy.id).ok()?].side)
    }

    fn filled_tables(&self) -> impl Iterator<Item = (TableIdx, &Rows)> {
        (0..).map(TableIdx).zip(&self.tables).filter(|(_, rows)| !rows.entities.is_empty())
    }

    /// Makes the next capture copy everything, as it must if that is of another store.
    pub(crate) fn forget_origin(&mut self) {
        self.taken = None;
    }
}

impl Store {
    /// Whether a column may have been written after an era.
    fn column_may_differ(&self, table: TableIdx, column: usize, era: u64) -> bool {
        let ty = self.table(table).columns[column].1.ty();
        self.column_written(table, column) > era || ty.may_change_while_shared()
    }

    /// The same for a side store, in the epoch in which it was copied.
    fn side_may_differ(&self, then: Option<(InfoIdx, u64)>, era: u64) -> bool {
        then.is_none_or(|(at, version)| {
            let info = self.info(at);
            info.version != version
                || self.sides_written(at) > era
                || info.data().is_some_and(Type::may_change_while_shared)
                || info.sides[0]
                    .as_ref()
                    .is_some_and(|side| side.links.types().any(Type::may_change_while_shared))
        })
    }

    pub(crate) fn names_version(&self) -> u64 {
        self.names[0].version + self.aliases[0].version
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
}
