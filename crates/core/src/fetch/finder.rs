//! Finding one entity's result.

use super::changes::Marker;
use super::fields::{Fields, Source};
use super::loops::View;
use crate::Entity;
use crate::storage::{Simulated, Slot};

/// All that most look-ups read, by value, so that a loop of them can keep it in registers.
#[derive(Clone, Copy)]
pub(super) struct Finder<'w> {
    records: Simulated<'w>,
    /// See [`Results::by_table`](crate::query::Results::by_table). Empty if changes are filtered or marked.
    by_table: &'w [Slot],
}

impl<'w> Finder<'w> {
    #[inline(always)]
    pub(super) fn new<Q: Fields>(Marker { state, store }: Marker<'w>) -> Self {
        let is_plain =
            state.filters.is_none() && (Q::IS_READ_ONLY || state.plan.tracked.is_empty());
        let by_table = if is_plain { state.results.by_table() } else { &[] };
        Self { records: store.simulated(), by_table }
    }

    /// # Safety
    /// It was made for `Q` and this marker, whose results are current. What the result writes is otherwise
    /// unused while the item lives.
    #[inline(always)]
    pub(super) unsafe fn item<'a, Q: Fields>(
        self,
        entity: Entity,
        marker: &'a Marker<'w>,
    ) -> Option<Q::Item<'a>> {
        // SAFETY: the caller's promise. Each table has its entities and `WIDTH` slots, and its run is whole.
        unsafe {
            if let Some(at) = self.records.locate(entity)
                && let start = at.table.0 as usize * (Q::WIDTH + 1)
                // Where the item's own address tells that the table has a run, one test serves for both.
                && let Some(slot) = self.by_table.get(start + usize::from(Q::STARTS_SET))
                && slot.is_set()
            {
                let entry = self.by_table.as_ptr().add(start);
                let (entities, slots) = ((*entry).entities, entry.add(1));
                let source = &mut Source { slots, shared: 0, entities, marker: std::ptr::null() };
                return Some(Q::item(Q::cursor(source), at.row as usize));
            }
            let (entry, row) = search::<Q>(*marker, entity)?;
            let view = View { results: &marker.state.results, marker };
            Some(item_at::<Q>(view, entry, row))
        }
    }
}

/// Out of line, or the compiler merges the ends of both ways at the cost of the first.
///
/// # Safety
/// As for [`Finder::item`], and the view has that result.
#[inline(never)]
unsafe fn item_at<'a, Q: Fields>(view: View<'_>, entry: usize, row: usize) -> Q::Item<'a> {
    // SAFETY: the caller's promise.
    unsafe { Q::item(view.cursor::<Q>(entry), row) }
}

/// The entry and row of an entity's result, whose writes it marks.
#[cold]
#[inline(never)]
fn search<Q: Fields>(marker: Marker<'_>, entity: Entity) -> Option<(usize, usize)> {
    let Marker { state, store } = marker;
    let (entry, row) = state.find(store, entity)?;
    if !Q::IS_READ_ONLY && !state.plan.tracked.is_empty() {
        let position = state.results.position(entry, row);
        View { results: &state.results, marker: &marker }.mark_writes(position..position + 1);
    }
    Some((entry, row))
}
