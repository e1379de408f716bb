//! Building an image from outside data.
//!
//! Types and bit patterns are checked here. That each entity gets one row, no two tables have the same ids,
//! and each id has values exactly if it has a type is up to the importer: a restore relies on it.

use super::{Image, Meaning, Rows, SideCopy};
use crate::storage::column::Values;
use crate::storage::links::End;
use crate::storage::side::Side;
use crate::storage::types::{Flat, Type, Value};
use crate::storage::{Location, Store, TableIdx, Ties, Traits};
use crate::{Entity, Id, builtin};
use std::collections::BTreeMap;

/// An image under construction. Each method that returns a `bool` tells whether it succeeded.
#[derive(Default)]
pub(crate) struct Draft {
    image: Image,
    sides: BTreeMap<Id, Side>,
}

/// The traits of a simulated entity, as its ids give them.
#[derive(Default)]
pub(crate) struct Character {
    pub(crate) traits: Traits,
    pub(crate) with: Vec<Entity>,
    pub(crate) one_of: Entity,
}

impl Draft {
    /// Brings an entity to life, unless its index is taken. It must get a row later.
    #[inline]
    pub(crate) fn spawn(&mut self, entity: Entity) -> bool {
        let is_free = self.image.records.at_index(entity.index()).is_null();
        is_free
            .then(|| self.image.records.occupy(entity, Location { table: TableIdx(0), row: 0 }))
            .is_some()
    }

    #[inline]
    pub(crate) fn is_alive(&self, entity: Entity) -> bool {
        self.image.is_alive(entity)
    }

    /// The indices of the live entities, ascending.
    pub(crate) fn indices(&self) -> impl Iterator<Item = u32> {
        (1..self.image.records.0[0].len() as u32)
            .filter(|&at| !self.image.records.at_index(at).is_null())
    }

    /// Starts the table of some distinct ids, with a column for each that has a type.
    pub(crate) fn add_table<'a>(
        &mut self,
        ids: impl Iterator<Item = (Id, Option<&'a Type>)> + Clone,
    ) -> usize {
        let columns =
            ids.clone().filter_map(|(id, ty)| Some((id, Values::new(ty?.clone())))).collect();
        self.image.tables.push(Rows {
            ids: ids.map(|it| it.0).collect(),
            columns,
            ..Rows::default()
        });
        self.image.tables.len() - 1
    }

    pub(crate) fn add_rows(&mut self, table: usize, entities: &[Entity]) {
        let rows = &mut self.image.tables[table].entities;
        for (row, &entity) in (rows.len() as u32..).zip(entities) {
            self.image.records.relocate(entity, Location { table: TableIdx(table as u32), row });
        }
        rows.extend_from_slice(entities);
    }

    pub(crate) fn push(&mut self, table: usize, column: usize, value: Value) {
        self.image.tables[table].columns[column].1.push(value);
    }

    /// Appends packed rows, if those are the very bytes of values.
    pub(crate) fn push_bytes(
        &mut self,
        table: usize,
        column: usize,
        flat: &Flat,
        rows: &[u8],
    ) -> bool {
        let values = &mut self.image.tables[table].columns[column].1;
        // SAFETY: the bytes were found to be values of the type.
        flat.are_values(values.ty(), rows)
            .then(|| unsafe { values.extend_from_bytes(rows) })
            .is_some()
    }

    /// Gives a live entity an id beside the tables, unless it has that.
    pub(crate) fn hold(
        &mut self,
        (id, ty): (Id, Option<&Type>),
        entity: Entity,
        value: Option<Value>,
    ) -> bool {
        let side = self.sides.entry(id).or_default();
        let is_new = side.held(entity.index()).is_none();
        match ty.zip(value) {
            _ if !is_new => {}
            Some((ty, value)) => side.insert_value(entity.index(), ty, value),
            None => _ = side.insert_tag(entity.index()),
        }
        is_new
    }

    /// Links live entities to a target, unless one of them is already.
    pub(crate) fn link(
        &mut self,
        (by, ty): (Entity, Option<&Type>),
        target: Entity,
        sources: &[Entity],
        values: Vec<Value>,
    ) -> bool {
        let (links, mut values) =
            (&mut self.sides.entry(Id::of(by)).or_default().links, values.into_iter());
        for &source in sources {
            if links.find(source.index(), target.index()).is_some() {
                return false;
            }
            let link = links.insert(source.index(), target.index());
            if let Some((ty, value)) = ty.zip(values.next()) {
                links.give_value(link, ty, value);
            }
        }
        if by == builtin::CHILD_OF {
            sources.iter().for_each(|&source| self.image.ties.add(source, Ties::HIERARCHY));
            self.image.ties.add(target, Ties::HIERARCHY | Ties::PARENT);
        }
        true
    }

    /// Makes a link, if there is one, the last of its source.
    pub(crate) fn make_last(&mut self, by: Entity, source: Entity, target: Entity) {
        let Some(Side { links, .. }) = self.sides.get_mut(&Id::of(by)) else { return };
        if let Some(link) = links.find(source.index(), target.index()) {
            links.make_last(link);
        }
    }

    /// Switches an id off, if the entity has it.
    pub(crate) fn switch_off(&mut self, entity: Entity, id: Id) -> bool {
        let in_table = self
            .image
            .records
            .locate(entity)
            .is_some_and(|at| self.image.tables[at.table.0 as usize].ids.contains(&id));
        if in_table || self.sides.get(&id).is_some_and(|side| side.held(entity.index()).is_some()) {
            self.sides.entry(id).or_default().off.insert(entity.index());
            return true;
        }
        let Some(Side { links, .. }) = self.sides.get_mut(&Id::of(id.first())) else {
            return false;
        };
        let link = id.target().and_then(|target| links.find(entity.index(), target.index()));
        link.map(|link| links.off.insert(link)).is_some()
    }

    /// Gives live entities names or else aliases, once all have their parents. Fails with the first
    /// one that is empty, taken, or an entity's second.
    pub(crate) fn name<'a>(
        &mut self,
        named: impl ExactSizeIterator<Item = (Entity, &'a str)>,
        aliases: bool,
    ) -> Result<(), &'a str> {
        let links =
            self.sides.get(&Id::of(builtin::CHILD_OF)).filter(|_| !aliases).map(|side| &side.links);
        let names = if aliases { &mut self.image.aliases } else { &mut self.image.names };
        names.reserve(named.len());
        for (entity, name) in named {
            let parent = links
                .and_then(|links| links.neighbours(End::Source, entity.index()).next())
                .unwrap_or(0);
            if name.is_empty()
                || names.get(entity.index()).is_some()
                || !names.insert_new(entity.index(), parent, name)
            {
                return Err(name);
            }
            self.image.ties.add(entity, Ties::NAMED);
        }
        Ok(())
    }

    /// A definition whose name or alias an entity here has taken.
    pub(crate) fn displaced(
        &self,
        store: &Store,
        is_definition: impl Fn(Entity) -> bool,
    ) -> Option<Entity> {
        let names = store.names[1].shared_with(&self.image.names);
        let all = names.into_iter().chain(store.aliases[1].shared_with(&self.image.aliases));
        all.map(|index| store.at_index(index)).find(|&entity| is_definition(entity))
    }

    /// `characters` has each simulated entity that has traits or a type.
    pub(crate) fn finish(
        self,
        store: &Store,
        mut characters: BTreeMap<Entity, Character>,
    ) -> Image {
        let Self { mut image, sides } = self;
        let mut used: Vec<_> = characters.keys().copied().collect();
        used.extend(
            image
                .tables
                .iter()
                .flat_map(|rows| rows.ids.iter())
                .chain(sides.keys())
                .flat_map(|&id| id.halves()),
        );
        for (id, side) in sides {
            let targets = || side.links.local_targets().map(|index| store.at_index(index));
            image.local_targets.extend(targets());
            used.extend(targets());
            image.sides.push(SideCopy { id, side, version: None });
        }
        used.sort_unstable();
        used.dedup();
        for entity in used {
            let mut meaning = Meaning::default();
            store.copy_meaning(entity, &mut meaning);
            if !entity.is_local() {
                let Character { traits, with, one_of } =
                    characters.remove(&entity).unwrap_or_default();
                let traits = traits | meaning.traits & Traits::INTRINSIC;
                meaning = Meaning { traits, with, one_of, ..meaning };
            }
            image.meanings.push(meaning);
        }
        image.lacks_ties = true;
        image
    }
}
