//! A query's results as addresses, ready for a loop. They hold until the store's version changes.

use super::matcher::Found;
use super::plan::Step;
use super::term::Yield;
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
    /// None if the step gives a typed query nothing.
    #[inline]
    pub(super) fn of(step: &Step, found: Option<&Found<'_>>) -> Option<Self> {
        Some(match (step.yields, found) {
            (Yield::Nothing, _) => return None,
            (_, None) => Self { target: Entity::NULL },
            (Yield::Target, Some(found)) => Self { target: found.id.target().unwrap_or_default() },
            // A tag has no address, but must not look unset.
            (_, Some(found)) if found.held.ty().is_none() => {
                Self { cell: std::ptr::dangling_mut() }
            }
            (_, Some(found)) => Self { cell: found.held.cell() },
        })
    }
}

/// All rows of one table, whose fields are each a column or one value for all.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) entities: *const Entity,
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

    #[inline]
    fn push_slots(&mut self, steps: &[Step], fields: &[Option<Found<'_>>]) {
        self.slots.extend(
            steps.iter().zip(fields).filter_map(|(step, found)| Slot::of(step, found.as_ref())),
        );
    }

    /// Adds a table, given what its first row matched.
    #[inline]
    pub(super) fn push_run(
        &mut self,
        table: TableIdx,
        entities: &[Entity],
        steps: &[Step],
        fields: &[Option<Found<'_>>],
    ) {
        let yielding = steps.iter().zip(fields).filter(|(step, _)| step.yields != Yield::Nothing);
        let shared = yielding.enumerate().fold(0, |shared, (at, (step, found))| {
            let is_shared =
                found.is_some_and(|found| step.source.is_some() || found.owner != entities[0]);
            shared | u64::from(is_shared && step.access().is_some()) << at
        });
        self.push_slots(steps, fields);
        self.runs.push(Run {
            entities: entities.as_ptr(),
            first: self.len,
            len: entities.len(),
            shared,
        });
        self.len += entities.len();
        *self.places.get_mut(table.0) = self.runs.len() as u32;
    }

    #[inline]
    pub(super) fn push_row(
        &mut self,
        entity: Entity,
        steps: &[Step],
        fields: &[Option<Found<'_>>],
    ) {
        self.push_slots(steps, fields);
        self.len += 1;
        if self.rows.last() != Some(&entity) {
            *self.places.get_mut(entity.index()) = self.len as u32;
        }
        self.rows.push(entity);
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
