//! The loops over a query's results. Those over whole columns are compiled twice, and AVX2 is chosen at
//! run time. Both give the same bits, since Rust never fuses or reorders float operations.

use super::changes::Marker;
use super::fields::{Fields, Source};
use crate::Entity;
use crate::query::{Results, Run, mark_writes};
use crate::storage::Slot;
use std::ops::Range;

/// How many results one task of a parallel loop takes. It never depends on the number of threads.
pub(super) const CHUNK: usize = 2048;

/// Results in some order, with the query that they are of.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) results: &'a Results,
    pub(super) marker: &'a Marker<'a>,
}

impl View<'_> {
    #[inline(always)]
    fn source(self, entry: usize, width: usize, entities: *const Entity, shared: u64) -> Source {
        let slots = self.results.slots.as_ptr().wrapping_add(entry * width);
        Source { slots, shared, entities, marker: self.guard() }
    }

    #[inline(always)]
    fn guard(self) -> *const () {
        match self.marker.state.plan.tracked.is_empty() {
            true => std::ptr::null(),
            false => std::ptr::from_ref(self.marker).cast(),
        }
    }

    /// # Safety
    /// The results are those of a query for `Q`, and have that entry.
    #[inline(always)]
    pub(super) unsafe fn cursor<Q: Fields>(self, entry: usize) -> Q::Cursor {
        let (entities, shared) = match self.results.runs.get(entry) {
            Some(run) => (run.entities, run.shared),
            None => (self.results.rows.as_ptr().wrapping_add(entry), 0),
        };
        // SAFETY: the caller's promise.
        unsafe { Q::cursor(&mut self.source(entry, Q::WIDTH, entities, shared)) }
    }

    /// Tells those who track changes that a range of the results is handed out.
    #[inline(always)]
    pub(super) fn mark_writes(self, range: Range<usize>) {
        let Marker { state, store } = self.marker;
        if !state.plan.tracked.is_empty() {
            mark_writes(store, (&state.plan.tracked, state.readers()), self.results, range);
        }
    }
}

/// Calls `visit` for the results in a range.
///
/// # Safety
/// The results are current and those of a query for `Q`, and the range is within them. The values that
/// those in the range write are otherwise unused, and those they read are not otherwise written.
#[inline]
pub(super) unsafe fn each<Q: Fields, F: FnMut(Q::Item<'_>)>(
    view: View<'_>,
    range: Range<usize>,
    visit: &mut F,
) {
    let Results { runs, slots, len, .. } = view.results;
    // SAFETY: the caller's promise.
    unsafe {
        if runs.is_empty() {
            each_row::<Q, F>(view, range, visit, call::<Q, F>);
        } else if range == (0..*len) {
            each_run_at_best::<Q, F>(runs, slots.as_ptr(), view.guard(), visit);
        } else {
            for (entry, rows) in view.results.parts(range) {
                let part = Run { start: rows.start as u32, len: rows.len(), ..runs[entry] };
                let slots = slots.as_ptr().add(entry * Q::WIDTH);
                each_run_at_best::<Q, F>(&[part], slots, view.guard(), visit);
            }
        }
    }
}

/// # Safety
/// As for `each`, and each run has `WIDTH` of the slots.
#[inline(always)]
unsafe fn each_run_at_best<Q: Fields, F: FnMut(Q::Item<'_>)>(
    runs: &[Run],
    slots: *const Slot,
    marker: *const (),
    visit: &mut F,
) {
    // SAFETY: the caller's promise, and AVX2 is used only where it was detected.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        if std::is_x86_feature_detected!("avx2") {
            return each_run_wide::<Q, F>(runs, slots, marker, visit, call::<Q, F>);
        }
        each_run_portable::<Q, F>(runs, slots, marker, visit, call::<Q, F>);
    }
}

/// The one place that calls the user's closure. LLVM inlines a closure of any size into its only
/// caller, but a large one into none of several. The loops get this function as a pointer, so that it is
/// copied into them only after it has taken the closure in. They are `#[inline]` so that each codegen unit has its
/// own, in which the pointer is a constant.
#[inline(always)]
unsafe fn call<Q: Fields, F: FnMut(Q::Item<'_>)>(visit: &mut F, cursor: Q::Cursor, row: usize) {
    // SAFETY: as for `each`. The item is gone when `visit` returns.
    visit(unsafe { Q::item(cursor, row) });
}

type Call<Q, F> = unsafe fn(&mut F, <Q as Fields>::Cursor, usize);

/// # Safety
/// As for `each`, and there are no runs.
#[inline]
unsafe fn each_row<Q: Fields, F>(
    view: View<'_>,
    range: Range<usize>,
    visit: &mut F,
    call: Call<Q, F>,
) {
    let (slots, entities) = (view.results.slots.as_ptr(), view.results.rows.as_ptr());
    let marker = view.guard();
    for at in range {
        // SAFETY: each row has an entity and `WIDTH` slots.
        unsafe {
            let source = &mut Source {
                slots: slots.add(at * Q::WIDTH),
                shared: 0,
                entities: entities.add(at),
                marker,
            };
            call(visit, Q::cursor(source), 0);
        }
    }
}

/// # Safety
/// As for `each_run_at_best`, and the processor has AVX2.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn each_run_wide<Q: Fields, F>(
    runs: &[Run],
    slots: *const Slot,
    marker: *const (),
    visit: &mut F,
    call: Call<Q, F>,
) {
    // SAFETY: the caller's promise.
    unsafe { each_run::<Q, F>(runs, slots, marker, visit, call) }
}

/// # Safety
/// As for `each_run_at_best`.
#[inline]
unsafe fn each_run_portable<Q: Fields, F>(
    runs: &[Run],
    slots: *const Slot,
    marker: *const (),
    visit: &mut F,
    call: Call<Q, F>,
) {
    // SAFETY: the caller's promise.
    unsafe { each_run::<Q, F>(runs, slots, marker, visit, call) }
}

#[inline(always)]
unsafe fn each_run<Q: Fields, F>(
    runs: &[Run],
    mut slots: *const Slot,
    marker: *const (),
    visit: &mut F,
    call: Call<Q, F>,
) {
    for &Run { entities, start, len, shared, .. } in runs {
        let rows = start as usize..start as usize + len;
        // SAFETY: each run has `WIDTH` slots, and the rows are in it.
        unsafe {
            // With no field shared, each advances by a constant, and the loop can be vectorised.
            if shared == 0 {
                let cursor = Q::cursor(&mut Source { slots, shared: 0, entities, marker });
                for row in rows {
                    call(visit, cursor, row);
                }
            } else {
                let cursor = Q::cursor(&mut Source { slots, shared, entities, marker });
                for row in rows {
                    call(visit, cursor, row);
                }
            }
        }
        slots = slots.wrapping_add(Q::WIDTH);
    }
}

/// Calls `task` with each of `parts` and its chunk of the results, on several threads if there are any.
pub(super) fn in_chunks<P: Send>(
    store: &crate::storage::Store,
    all: Range<usize>,
    parts: &mut [P],
    task: impl Fn(&mut P, Range<usize>) + Sync,
) {
    let chunk = |at: usize| all.start + at * CHUNK..all.end.min(all.start + (at + 1) * CHUNK);
    let task = |(at, part): (usize, &mut P)| task(part, chunk(at));
    let parts = &mut parts[..all.len().div_ceil(CHUNK)];
    crate::threads::for_each_part(store.pool.as_deref(), parts, task);
}
