//! A query's results as addresses, ready for a loop. They hold until the store's version changes.

use super::changes::Owner;
use super::join::Join;
use super::plan::{Output, THIS};
use super::seek::Found;
use crate::Entity;
use crate::collections::Paged;
use crate::storage::{Held, Slot, Store, TableIdx};
use foldhash::fast::FixedState;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

impl Slot {
    pub(super) const UNSET: Self = Self { target: Entity::NULL };

    /// A tag has no address, but must not look unset.
    #[inline(always)]
    pub(super) fn holding(held: Held<'_>) -> Self {
        Self { cell: if held.ty().is_none() { std::ptr::dangling_mut() } else { held.cell() } }
    }

    /// The slot of a field's match.
    #[inline(always)]
    pub(super) fn of(output: Output, found: Option<Found<'_>>) -> Self {
        found.map_or(Self::UNSET, |found| match output {
            Output::Target(_) => Self { target: found.id.target().unwrap_or_default() },
            _ => Self::holding(found.held),
        })
    }

    /// One slot of the result that a search stands at.
    #[inline(always)]
    pub(super) fn at(join: &Join<'_, '_>, output: Output) -> Self {
        match output {
            Output::Variable(variable) => Self { target: join.values()[variable as usize] },
            Output::Cell { field, .. } | Output::Presence(field) | Output::Target(field) => {
                Self::of(output, join.fields[field])
            }
        }
    }

    #[inline(always)]
    pub(super) fn all_of<'a>(join: &'a Join<'_, '_>) -> impl Iterator<Item = Self> + 'a {
        join.plan.outputs.iter().map(|&output| Self::at(join, output))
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

impl Run {
    /// All rows of a table, not yet counted among the results.
    #[inline]
    pub(super) fn whole(store: &Store, table: TableIdx, shared: u64) -> Self {
        let entities = store.table(table).entities();
        Self { entities: entities.as_ptr(), table, start: 0, first: 0, len: entities.len(), shared }
    }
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
    pub(super) owners: Vec<Entity>,
    /// How many slots and owners an entry has, in a view.
    widths: (usize, usize),
    /// While a view is made, how many groups of the viewed results it has passed.
    viewed_group: usize,
    places: OnceLock<Places>,
}

/// One more than the run of each table, or than the first row of each entity.
#[derive(Default)]
struct Places {
    of_tables: Vec<u32>,
    of_entities: Paged<u32>,
    repeats: bool,
    /// See [`Results::by_table`].
    by_table: Vec<Slot>,
}

impl Places {
    fn fill(&mut self, runs: &[Run], rows: &[Entity], slots: &[Slot]) {
        self.of_tables.clear();
        self.of_tables
            .resize(runs.iter().map(|run| run.table.0 as usize + 1).max().unwrap_or(0), 0);
        (1..).zip(runs).for_each(|(place, run)| self.of_tables[run.table.0 as usize] = place);
        let width = slots.len() / runs.len().max(1);
        self.by_table.clear();
        self.by_table.resize(self.of_tables.len() * (width + 1), Slot::UNSET);
        (0..).zip(runs).for_each(|(at, run)| self.note_run(run, &slots[at * width..][..width]));
        self.of_entities.clear();
        self.repeats = false;
        for (place, entity) in (1..).zip(rows) {
            match self.of_entities.get_mut(entity.index()) {
                first @ 0 => *first = place,
                _ => self.repeats = true,
            }
        }
    }

    fn note_run(&mut self, run: &Run, slots: &[Slot]) {
        let entry = &mut self.by_table[run.table.0 as usize * (slots.len() + 1)..][..=slots.len()];
        if run.shared != 0 {
            return entry.fill(Slot::UNSET);
        }
        entry[0] = Slot { entities: run.entities };
        entry[1..].copy_from_slice(slots);
    }
}

impl Results {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.rows.clear();
        self.slots.clear();
        self.groups.clear();
        self.group_places.clear();
        self.owners.clear();
        self.reindex();
        self.len = 0;
    }

    /// Makes these single rows, all of which the caller overwrites. That spares clearing them.
    pub(super) fn resize_rows(&mut self, len: usize, width: usize) {
        let (mut rows, mut slots) =
            (std::mem::take(&mut self.rows), std::mem::take(&mut self.slots));
        self.clear();
        rows.resize(len, Entity::NULL);
        slots.resize(len * width, Slot::UNSET);
        (self.rows, self.slots, self.len) = (rows, slots, len);
    }

    pub(super) fn drop_null_rows(&mut self) {
        let (width, mut kept) = (self.slots.len() / self.len.max(1), 0);
        for row in 0..self.len {
            if !self.rows[row].is_null() {
                self.rows[kept] = self.rows[row];
                (0..width)
                    .for_each(|at| self.slots[kept * width + at] = self.slots[row * width + at]);
                kept += 1;
            }
        }
        self.resize_rows(kept, width);
    }

    /// Moves the runs from one on to other results, where they are out of count.
    pub(super) fn split_runs(&mut self, entry: usize, width: usize, into: &mut Self) {
        into.clear();
        into.runs.extend(self.runs.drain(entry..));
        into.slots.extend(self.slots.drain(entry * width..));
    }

    /// Replaces a run with a newer one of the same table.
    #[inline]
    pub(super) fn renew_run(&mut self, entry: usize, run: Run, slots: &[Slot]) {
        self.runs[entry] = run;
        self.slots[entry * slots.len()..][..slots.len()].copy_from_slice(slots);
        self.places.get_mut().into_iter().for_each(|places| places.note_run(&run, slots));
    }

    /// Counts the results again, after runs from one on have changed.
    pub(super) fn count_runs_from(&mut self, entry: usize) {
        let before = entry.checked_sub(1).map(|entry| self.runs[entry]);
        let first = before.map_or(0, |run| run.first + run.len);
        self.len = self.runs[entry..].iter_mut().fold(first, |first, run| {
            run.first = first;
            first + run.len
        });
    }

    #[inline]
    pub(super) fn push_row(&mut self, join: &Join<'_, '_>) {
        Slot::all_of(join).for_each(|slot| self.slots.push(slot));
        for field in &join.plan.tracked {
            if let Owner::Variable(variable) = field.owner {
                self.owners.push(join.values()[variable as usize]);
            }
        }
        self.rows.push(join.values()[THIS as usize]);
        self.len += 1;
    }

    /// Follows entries that came, went or moved. Results that were looked up in likely will be again.
    pub(super) fn reindex(&mut self) {
        if let Some(places) = self.places.get_mut() {
            places.fill(&self.runs, &self.rows, &self.slots);
        }
    }

    #[inline]
    fn places(&self) -> &Places {
        self.places.get_or_init(|| {
            let mut places = Places::default();
            places.fill(&self.runs, &self.rows, &self.slots);
            places
        })
    }

    /// For each table, its entities and then the slots of its run. All are unset if it has no run, or
    /// shares a field. This is empty until an entity has been [found](Results::find) in these results.
    #[inline]
    pub(crate) fn by_table(&self) -> &[Slot] {
        self.places.get().map_or(&[], |places| &places.by_table)
    }

    /// Whether no entity has two results.
    pub(crate) fn is_distinct(&self) -> bool {
        self.rows.is_empty() || !self.places().repeats
    }

    /// The entry of an entity's first result, and its row within a run. Each run must be a whole table.
    #[inline]
    pub(crate) fn find(&self, store: &Store, entity: Entity) -> Option<(usize, usize)> {
        let (at, places) = (store.locate(entity)?, self.places());
        let (place, row) = match places.of_tables.get(at.table.0 as usize) {
            Some(&place) => (place, at.row),
            None => (places.of_entities.get(entity.index()), 0),
        };
        Some((place.checked_sub(1)? as usize, row as usize))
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
