//! A query's results as addresses, ready for a loop. They hold until the store's version changes.

use super::changes::Owner;
use super::join::Join;
use super::plan::{Output, THIS};
use crate::Entity;
use crate::collections::Paged;
use crate::storage::{Store, TableIdx};
use foldhash::fast::FixedState;
use std::collections::HashMap;
use std::ops::Range;

/// What one field of a result is: the address of a value, or a target. All zeroes is an unset field.
#[derive(Clone, Copy)]
pub(crate) union Slot {
    pub(crate) cell: *mut u8,
    pub(crate) target: Entity,
}

impl Slot {
    const UNSET: Self = Self { target: Entity::NULL };

    /// The slots of the result that a search stands at.
    #[inline(always)]
    pub(super) fn all_of<'a>(join: &'a Join<'_, '_>) -> impl Iterator<Item = Self> + 'a {
        join.plan.outputs.iter().map(|&output| match output {
            Output::Cell { field, .. } | Output::Presence(field) => match &join.fields[field] {
                None => Self::UNSET,
                // A tag has no address, but must not look unset.
                Some(found) if found.held.ty().is_none() => Self { cell: std::ptr::dangling_mut() },
                Some(found) => Self { cell: found.held.cell() },
            },
            Output::Target(field) => {
                let target = join.fields[field].and_then(|found| found.id.target());
                Self { target: target.unwrap_or_default() }
            }
            Output::Variable(variable) => Self { target: join.values()[variable as usize] },
        })
    }
}

/// Consecutive rows of one table, whose fields are each a column or one value for all.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    /// This and the run's slots are those of the table's first row.
    pub(crate) entities: *const Entity,
    pub(crate) table: TableIdx,
    /// Its first row. Only a view has runs that are not whole tables.
    pub(crate) start: u32,
    /// How many results come before it.
    pub(crate) first: usize,
    pub(crate) len: usize,
    /// A bit for each field that is not a column.
    pub(crate) shared: u64,
}

/// Its *entries* are either runs or single rows, never both. A *view* has some of the results of
/// another, in any order.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) runs: Vec<Run>,
    pub(crate) rows: Vec<Entity>,
    /// The fields of each entry.
    pub(crate) slots: Vec<Slot>,
    pub(crate) len: usize,
    /// Each group's key, and where it ends.
    pub(crate) groups: Vec<(u64, usize)>,
    group_places: HashMap<u64, usize, FixedState>,
    /// For each single row, the values of the variables whose tracked components it writes.
    owners: Vec<Entity>,
    /// How many slots and owners an entry has, in a view.
    widths: (usize, usize),
    /// While a view is made, how many groups of the viewed results it has passed.
    viewed_group: usize,
    /// One more than the run of each table, or than the first row of each entity. A view has none.
    places: Paged<u32>,
}

impl Results {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.rows.clear();
        self.slots.clear();
        self.groups.clear();
        self.group_places.clear();
        self.owners.clear();
        self.places.clear();
        self.len = 0;
    }

    pub(super) fn reserve_runs(&mut self, runs: usize, width: usize) {
        self.runs.reserve(runs);
        self.slots.reserve(runs * width);
    }

    /// Adds a table, given a search that stands at the result of its first row.
    #[inline(always)]
    pub(super) fn push_run(&mut self, table: TableIdx, entities: &[Entity], join: &Join<'_, '_>) {
        let mut shared = 0;
        for (at, &output) in join.plan.outputs.iter().enumerate() {
            if let Output::Cell { field, is_per_row } = output
                && let Some(found) = &join.fields[field]
            {
                shared |= u64::from(!is_per_row || found.owner != entities[0]) << at;
            }
        }
        Slot::all_of(join).for_each(|slot| self.slots.push(slot));
        let (first, len) = (self.len, entities.len());
        self.runs.push(Run { entities: entities.as_ptr(), table, start: 0, first, len, shared });
        self.len += len;
        *self.places.get_mut(table.0) = self.runs.len() as u32;
    }

    /// Returns whether it is the entity's first result.
    #[inline]
    pub(super) fn push_row(&mut self, join: &Join<'_, '_>) -> bool {
        let entity = join.values()[THIS as usize];
        Slot::all_of(join).for_each(|slot| self.slots.push(slot));
        for field in &join.plan.tracked {
            if let Owner::Variable(variable) = field.owner {
                self.owners.push(join.values()[variable as usize]);
            }
        }
        self.len += 1;
        let place = self.places.get_mut(entity.index());
        let is_first = *place == 0;
        if is_first {
            *place = self.len as u32;
        }
        self.rows.push(entity);
        is_first
    }

    /// Lets [`Results::find`] serve a view that has whole entries.
    pub(super) fn index(&mut self) {
        let runs = self.runs.iter().map(|run| run.table.0);
        for (entry, key) in runs.chain(self.rows.iter().map(|it| it.index())).enumerate() {
            let place = self.places.get_mut(key);
            if *place == 0 {
                *place = entry as u32 + 1;
            }
        }
    }

    /// The entry of an entity's first result, and its row within a run.
    #[inline]
    pub(crate) fn find(&self, store: &Store, entity: Entity) -> Option<(usize, usize)> {
        let at = store.locate(entity)?;
        let (key, row) =
            if self.rows.is_empty() { (at.table.0, at.row) } else { (entity.index(), 0) };
        Some((self.places.get(key).checked_sub(1)? as usize, row as usize))
    }

    /// How many results come before a row of an entry.
    #[inline]
    pub(crate) fn position(&self, entry: usize, row: usize) -> usize {
        self.runs.get(entry).map_or(entry, |run| run.first + row - run.start as usize)
    }

    /// The rows of its table that an entry has. A single row counts as the first.
    #[inline]
    pub(crate) fn rows_of(&self, entry: usize) -> Range<usize> {
        self.runs.get(entry).map_or(0..1, |run| run.start as usize..run.start as usize + run.len)
    }

    /// The entry that has the result at a position, or one beyond the last.
    #[inline]
    pub(crate) fn entry_at(&self, position: usize) -> usize {
        match self.runs.is_empty() || position == 0 {
            true => position,
            false => self.runs.partition_point(|run| run.first + run.len <= position),
        }
    }

    /// The entries that have a range of the results, each with those of its rows.
    pub(crate) fn parts(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        (self.entry_at(range.start)..self.entries()).map_while(move |entry| {
            let rows = self.rows_of(entry);
            let first = self.position(entry, rows.start);
            let (start, end) = (range.start.max(first), range.end.min(first + rows.len()));
            (start < end).then(|| (entry, rows.start + start - first..rows.start + end - first))
        })
    }

    fn entries(&self) -> usize {
        self.runs.len() + self.rows.len()
    }

    pub(super) fn owners_of(&self, row: usize) -> &[Entity] {
        let width = self.owners.len() / self.rows.len();
        &self.owners[row * width..][..width]
    }

    /// Starts a view of other results.
    pub(crate) fn begin_view(&mut self, of: &Self) {
        self.clear();
        let entries = of.entries().max(1);
        self.widths = (of.slots.len() / entries, of.owners.len() / entries);
        self.viewed_group = 0;
    }

    /// Adds rows of an entry of the viewed results.
    #[inline]
    pub(crate) fn push_rows(&mut self, of: &Self, entry: usize, rows: Range<usize>) {
        let (slots, owners) = self.widths;
        of.slots[entry * slots..][..slots].iter().for_each(|&slot| self.slots.push(slot));
        match of.runs.get(entry) {
            Some(&run) => {
                self.runs.push(Run {
                    start: rows.start as u32,
                    first: self.len,
                    len: rows.len(),
                    ..run
                });
            }
            None => {
                self.rows.push(of.rows[entry]);
                self.owners.extend_from_slice(&of.owners[entry * owners..][..owners]);
            }
        }
        self.len += rows.len();
    }

    /// The same, for a view that keeps the order of the viewed results, and so their groups.
    #[inline]
    pub(super) fn push_part(&mut self, of: &Self, entry: usize, rows: Range<usize>) {
        if !of.groups.is_empty() {
            self.end_groups_up_to(of, of.position(entry, rows.start));
        }
        self.push_rows(of, entry, rows);
    }

    /// Ends a view that keeps the order.
    pub(super) fn end_view(&mut self, of: &Self) {
        self.end_groups_up_to(of, of.len);
    }

    fn end_groups_up_to(&mut self, of: &Self, position: usize) {
        while let Some(&(key, _)) = of.groups.get(self.viewed_group).filter(|it| it.1 <= position) {
            self.end_group(key);
            self.viewed_group += 1;
        }
    }

    /// Makes a group of the results since the last one, if there are any.
    pub(crate) fn end_group(&mut self, key: u64) {
        if self.groups.last().map_or(0, |group| group.1) < self.len {
            self.group_places.insert(key, self.groups.len());
            self.groups.push((key, self.len));
        }
    }

    pub(crate) fn group(&self, key: u64) -> Option<Range<usize>> {
        let at = *self.group_places.get(&key)?;
        Some(at.checked_sub(1).map_or(0, |before| self.groups[before].1)..self.groups[at].1)
    }
}
