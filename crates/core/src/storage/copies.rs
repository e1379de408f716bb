//! Spawning clones of rows, as an instance gets of its prefab's children.

use super::column::{Caught, Column};
use super::{Location, Store, Table, TableFlags, TableIdx, Ties};
use crate::Entity;

impl Store {
    /// Brings reserved handles of one range to life as the last children of `parent`. Each gets clones of
    /// the values in a row of `from` that are [copied by row](Store::is_copied_by_row). If a clone
    /// panics, none of them gets any value.
    #[inline]
    pub(crate) fn spawn_copies(
        &mut self,
        copies: &[Entity],
        from: TableIdx,
        rows: &[u32],
        parent: Entity,
    ) {
        let Some(is_local) = copies.first().map(|copy| copy.is_local()) else { return };
        let mut to = self.table_of_copies(from, is_local, self.is(parent, TableFlags::PREFAB));
        let start = self.tables[to.0 as usize].reserve(rows.len());
        self.version += 1;
        let (originals, table) = (&self.tables[from.0 as usize], &self.tables[to.0 as usize]);
        assert!(
            copies.len() == rows.len()
                && rows.iter().all(|&row| (row as usize) < originals.entities.len())
        );
        // SAFETY: room was reserved, and the rows exist.
        if !unsafe { clone_rows(originals, rows, table, start, &mut self.caught) } {
            to = TableIdx::bare(is_local);
        }

        let table = &mut self.tables[to.0 as usize];
        let start = table.reserve(copies.len()) as u32;
        table.version += 1;
        for (row, &copy) in (start..).zip(copies) {
            // In step, so that no record leads past the rows if a later handle turns out to be taken.
            self.records.occupy(copy, Location { table: to, row });
            table.entities.push(copy);
            self.ties.add(copy, Ties::HIERARCHY);
        }
        self.ties.add(parent, Ties::HIERARCHY | Ties::PARENT);
        let links = &mut self.side_in(Self::HIERARCHY, is_local.into()).links;
        links.insert_all(copies, parent.index());
    }
}

/// Fills spare rows of `to` with clones, column by column. If a clone panics, they are all left
/// uninitialised, and this returns false.
///
/// # Safety
/// `from` has these rows, and `to` has as much room from `start`, which is beyond its own.
#[inline]
unsafe fn clone_rows(
    from: &Table,
    rows: &[u32],
    to: &Table,
    start: usize,
    caught: &mut Caught,
) -> bool {
    let mut originals = from.columns.iter();
    for (done, (info, column)) in to.columns.iter().enumerate() {
        let (_, original) = originals.find(|(of, _)| of == info).expect("copies have less");
        // SAFETY: the caller's promise, and one info's columns have one type. The cells that are dropped
        // were initialised here.
        unsafe {
            if column.is_copy {
                column.gather(start, original, rows);
            } else if let Some(failed) = clone_cells(original, rows, column, start, caught) {
                column.drop_cells(start..failed, caught);
                for (_, column) in &to.columns[..done] {
                    column.drop_cells(start..start + rows.len(), caught);
                }
                return false;
            }
        }
    }
    true
}

/// Returns the row whose clone panicked, if one did.
///
/// # Safety
/// As for `clone_rows`, and the columns have one type.
unsafe fn clone_cells(
    from: &Column,
    rows: &[u32],
    to: &Column,
    start: usize,
    caught: &mut Caught,
) -> Option<usize> {
    // SAFETY: the caller's promise.
    let clone = |row: u32, at| unsafe { to.ty().clone_value(from.cell(row as usize), to.cell(at)) };
    (start..)
        .zip(rows)
        .find(|&(at, &row)| caught.run(|| clone(row, at)).is_none())
        .map(|(at, _)| at)
}
