//! One way to read the simulation, whether it is in a store or in an image of it.

use super::{Image, Rows};
use crate::storage::links::End;
use crate::storage::side::Side;
use crate::storage::types::{Cells, ValueRef};
use crate::storage::{InfoIdx, Store, TableFlags, TableIdx, Traits};
use crate::{Entity, Id, Result};
use std::sync::Arc;

/// The simulation of an image, or else of the store. Local entities are always the store's.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(crate) store: &'a Store,
    pub(crate) image: Option<&'a Image>,
}

/// A table with rows.
pub(crate) struct TableView<'a> {
    store: &'a Store,
    copy: Option<&'a Rows>,
    pub(crate) at: TableIdx,
    pub(crate) ids: &'a Arc<[Id]>,
    pub(crate) entities: &'a [Entity],
    pub(crate) version: u64,
    pub(crate) width: usize,
}

/// What the simulation stores of an id beside the tables.
pub(crate) struct SideView<'a> {
    scene: Scene<'a>,
    side: &'a Side,
    pub(crate) id: Id,
    /// Its info, with that one's version.
    pub(crate) version: Option<(InfoIdx, u64)>,
}

type Holder<'a> = (Entity, Option<ValueRef<'a>>);

impl<'a> Scene<'a> {
    #[inline]
    fn at_index(self, index: u32) -> Entity {
        match self.image.filter(|_| index < crate::entity::LOCAL_BIT) {
            Some(image) => image.records.at_index(index),
            None => self.store.at_index(index),
        }
    }

    /// Visits the tables, in an order that depends on history.
    pub(crate) fn tables(self, mut visit: impl FnMut(TableView<'a>) -> Result<()>) -> Result<()> {
        let store = self.store;
        if let Some(image) = self.image {
            return image.filled_tables().try_for_each(|(at, rows)| {
                let Rows { ids, entities, columns, version } = rows;
                visit(TableView {
                    store,
                    copy: Some(rows),
                    at,
                    ids,
                    entities,
                    version: *version,
                    width: columns.len(),
                })
            });
        }
        let tables = (0..).map(TableIdx).zip(&store.tables);
        tables.filter(|(_, it)| !it.is(TableFlags::LOCAL) && !it.entities.is_empty()).try_for_each(
            |(at, it)| {
                let (ids, entities) = (&it.ids, &it.entities[..]);
                visit(TableView {
                    store,
                    copy: None,
                    at,
                    ids,
                    entities,
                    version: it.version,
                    width: it.columns.len(),
                })
            },
        )
    }

    /// Visits the side stores, in an order that depends on history.
    pub(crate) fn sides(self, mut visit: impl FnMut(SideView<'a>) -> Result<()>) -> Result<()> {
        match self.image {
            Some(image) => image.sides.iter().try_for_each(|copy| {
                visit(SideView { scene: self, side: &copy.side, id: copy.id, version: None })
            }),
            None => self.store.simulated_sides().try_for_each(|(at, side)| {
                let info = self.store.info(at);
                visit(SideView {
                    scene: self,
                    side,
                    id: info.id,
                    version: Some((at, info.version)),
                })
            }),
        }
    }

    /// The names or else the aliases, by index.
    pub(crate) fn names(self, aliases: bool) -> impl Iterator<Item = (Entity, &'a str)> {
        let own = (&self.store.names[0], &self.store.aliases[0]);
        let both = self.image.map_or(own, |image| (&image.names, &image.aliases));
        if aliases { both.1 } else { both.0 }
            .iter()
            .map(move |(index, name)| (self.at_index(index), name))
    }
}

impl<'a> TableView<'a> {
    pub(crate) fn column(&self, at: usize) -> (Id, Cells<'a>) {
        let (id, ty, first) = match self.copy {
            Some(rows) => {
                let (id, values) = &rows.columns[at];
                // Reaching the last one checks that there are so many.
                values.held(self.entities.len() - 1);
                (*id, values.ty(), values.held(0).cell())
            }
            None => {
                let (info, column) = &self.store.table(self.at).columns[at];
                (self.store.id_of(*info), column.ty(), column.cell(0))
            }
        };
        // SAFETY: each row has a value in each column, and their owner is borrowed for `'a`.
        (id, unsafe { Cells::from_raw(ty, first, self.entities.len()) })
    }

    /// Whether a column may have been written after an era.
    pub(crate) fn may_differ(&self, column: usize, era: u64) -> bool {
        self.copy.is_some() || self.store.column_may_differ(self.at, column, era)
    }
}

impl<'a> SideView<'a> {
    /// Whether it may have changed after an era of this epoch, in which it had this version.
    pub(crate) fn may_differ(&self, then: Option<(InfoIdx, u64)>, era: u64) -> bool {
        self.version.is_none() || self.scene.store.side_may_differ(then, era)
    }

    /// The holders of the id itself, by index.
    pub(crate) fn holders(&self) -> impl Iterator<Item = Holder<'a>> {
        self.side.holders().map(|index| {
            (self.scene.at_index(index), self.side.held(index).and_then(|it| it.value()))
        })
    }

    /// The targets of its links.
    pub(crate) fn targets(&self) -> impl Iterator<Item = Entity> {
        self.side.links.targets().map(|index| self.scene.at_index(index))
    }

    /// The sources of one of those, in order.
    pub(crate) fn sources(&self, target: Entity) -> impl Iterator<Item = Holder<'a>> {
        let links = &self.side.links;
        let ring = links.ring(End::Target, target.index());
        ring.map(|link| {
            (self.scene.at_index(links.end(link, End::Source)), links.held(link).value())
        })
    }

    /// Each source that has several targets, with those in order.
    pub(crate) fn forks(&self) -> impl Iterator<Item = (Entity, impl Iterator<Item = Entity>)> {
        let (links, first) = (&self.side.links, self.id.first());
        let is_exclusive =
            first.is_local() && self.scene.store.traits_of(first).contains(Traits::EXCLUSIVE);
        let sources = (!is_exclusive).then(|| links.sources()).into_iter().flatten();
        sources.filter(|&source| links.ring(End::Source, source).nth(1).is_some()).map(|source| {
            let targets =
                links.neighbours(End::Source, source).map(|index| self.scene.at_index(index));
            (self.scene.at_index(source), targets)
        })
    }

    /// Those that have switched the id off, or its pair with a target.
    pub(crate) fn switched_off(&self) -> impl Iterator<Item = (Entity, Option<Entity>)> {
        let (links, at) = (&self.side.links, |index| self.scene.at_index(index));
        let pairs = links.off.iter().map(move |link| {
            (at(links.end(link, End::Source)), Some(at(links.end(link, End::Target))))
        });
        self.side.off.iter().map(move |index| (at(index), None)).chain(pairs)
    }
}
