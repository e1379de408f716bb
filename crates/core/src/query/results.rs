//! A query's results as addresses, ready for a loop. They hold until the store's version changes.

use super::join::Join;
use super::plan::{Output, THIS};
use crate::Entity;
use crate::collections::Paged;
use crate::storage::{Store, TableIdx};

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

/// All rows of one table, whose fields are each a column or one value for all.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) entities: *const Entity,
    pub(crate) table: TableIdx,
    /// How many results come before it.
    pub(crate) first: usize,
    pub(crate) len: usize,
    /// A bit for each field that is not a column.
    pub(crate) shared: u64,
}

/// Either whole tables or single rows, never both.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) runs: Vec<Run>,
    pub(crate) rows: Vec<Entity>,
    /// The fields of each run's first row, or of each single row.
    pub(crate) slots: Vec<Slot>,
    pub(crate) len: usize,
    /// One more than the run of each table, or than the first row of each entity.
    places: Paged<u32>,
}

impl Results {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.rows.clear();
        self.slots.clear();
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
        self.runs.push(Run {
            entities: entities.as_ptr(),
            table,
            first: self.len,
            len: entities.len(),
            shared,
        });
        self.len += entities.len();
        *self.places.get_mut(table.0) = self.runs.len() as u32;
    }

    /// Returns whether it is the entity's first result.
    #[inline]
    pub(super) fn push_row(&mut self, join: &Join<'_, '_>) -> bool {
        let entity = join.values()[THIS as usize];
        Slot::all_of(join).for_each(|slot| self.slots.push(slot));
        self.len += 1;
        let place = self.places.get_mut(entity.index());
        let is_first = *place == 0;
        if is_first {
            *place = self.len as u32;
        }
        self.rows.push(entity);
        is_first
    }

    /// The run or single row of an entity's first result, and its row within a run.
    #[inline]
    pub(crate) fn find(&self, store: &Store, entity: Entity) -> Option<(usize, usize)> {
        let at = store.locate(entity)?;
        let (key, row) =
            if self.rows.is_empty() { (at.table.0, at.row) } else { (entity.index(), 0) };
        Some((self.places.get(key).checked_sub(1)? as usize, row as usize))
    }
}
