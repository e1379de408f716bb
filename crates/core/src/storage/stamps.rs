//! Knowing which columns and side stores may have been written since a moment, so that a copy of the
//! store can skip the others. Structural changes show in the versions of tables and infos instead.

use super::{InfoIdx, Place, Store, TableIdx, Traits};
use crate::{Entity, Id};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The [era](Store::era) in which write access was last granted.
#[derive(Default)]
pub(super) struct Stamp(AtomicU64);

impl Stamp {
    #[inline]
    pub(super) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub(super) fn set(&self, era: u64) {
        self.0.store(era, Relaxed);
    }
}

impl Store {
    /// How many eras have ended. While none has, nothing needs a stamp.
    #[inline]
    pub(crate) fn era(&self) -> u64 {
        self.era.get()
    }

    /// Returns the era that ends. Whatever is written from now on has a later one.
    pub(crate) fn end_era(&self) -> u64 {
        self.era.0.fetch_add(1, Relaxed)
    }

    /// The latest era in which a value in one of a table's columns may have been written.
    pub(super) fn column_written(&self, table: TableIdx, column: usize) -> u64 {
        let (info, column) = &self.table(table).columns[column];
        column.written.get().max(self.sides_written(*info))
    }

    /// The same, for the values in an id's side stores, those of links included.
    pub(super) fn sides_written(&self, info: InfoIdx) -> u64 {
        let info = self.info(info);
        if info.has(Traits::PINNED) { self.era() } else { info.written.get() }
    }

    /// Notes that a value which the entity owns may be written.
    #[inline]
    pub(crate) fn note_write(&self, entity: Entity, place: Place) {
        if self.info(place.info()).is_tracked() && !matches!(place, Place::Link(..)) {
            self.marks().written(place.info(), &[entity], &[]);
        }
        if self.era() == 0 {
            return;
        }
        match (place, self.locate(entity)) {
            (Place::Table(info), Some(at)) => self.stamp_column(at.table, info),
            _ => self.info(place.info()).written.set(self.era()),
        }
    }

    /// Notes that any value in a table's column may be written, if it has that column.
    #[inline]
    pub(crate) fn stamp_column(&self, table: TableIdx, info: InfoIdx) {
        let table = self.table(table);
        if let Some(column) = table.column_index(info) {
            table.columns[column as usize].1.written.set(self.era());
        }
    }

    /// Notes that any value of an id, whose target may be a wildcard, may be written.
    pub(crate) fn stamp_all(&self, id: Id) {
        let Some(first) = self.info_of(id.first()) else { return };
        let pairs = id.is_pair().then(|| self.partitions(first)).into_iter().flatten();
        pairs.chain([first]).for_each(|info| self.info(info).written.set(self.era()));
    }
}
