//! The loops over a query's results. Those over whole columns are compiled twice, and AVX2 is chosen at
//! run time. Both give the same bits, since Rust never fuses or reorders float operations.

use super::fields::{Fields, Source};
use crate::query::{Results, Run};
use std::ops::Range;

/// How many results one task of a parallel loop takes. It never depends on the number of threads.
pub(super) const CHUNK: usize = 2048;

/// The cursor of a run, or of a single row if there are no runs.
///
/// # Safety
/// The results are those of a query for `Q`, and have that run or row.
#[inline(always)]
pub(super) unsafe fn cursor_at<Q: Fields>(results: &Results, at: usize) -> Q::Cursor {
    let slots = results.slots.as_ptr().wrapping_add(at * Q::WIDTH);
    let (entities, shared) = match results.runs.get(at) {
        Some(run) => (run.entities, run.shared),
        None => (results.rows.as_ptr().wrapping_add(at), 0),
    };
    // SAFETY: the caller's promise.
    unsafe { Q::cursor(&mut Source { slots, shared, entities }) }
}

/// Calls `visit` for the results in a range.
///
/// # Safety
/// The results are current and those of a query for `Q`, and the range is within them. The values that
/// those in the range write are otherwise unused, and those they read are not otherwise written.
#[inline]
pub(super) unsafe fn each<Q: Fields, F: FnMut(Q::Item<'_>)>(
    results: &Results,
    range: Range<usize>,
    visit: &mut F,
) {
    // SAFETY: the caller's promise, and AVX2 is used only where it was detected.
    unsafe {
        if results.runs.is_empty() {
            return each_row::<Q, F>(results, range, visit, call::<Q, F>);
        }
        #[cfg(target_arch = "x86_64")]
        if std::is_x86_feature_detected!("avx2") {
            return each_run_wide::<Q, F>(results, range, visit, call::<Q, F>);
        }
        each_run_portable::<Q, F>(results, range, visit, call::<Q, F>);
    }
}

/// The one place that calls the user's closure. LLVM inlines a closure of any size into its only
/// caller, but a large one into none of several. The loops get this function as a pointer, so that it is
/// copied into them only after it has taken the closure in.
#[inline(always)]
unsafe fn call<Q: Fields, F: FnMut(Q::Item<'_>)>(visit: &mut F, cursor: Q::Cursor, row: usize) {
    // SAFETY: as for `each`. The item is gone when `visit` returns.
    visit(unsafe { Q::item(cursor, row) });
}

type Call<Q, F> = unsafe fn(&mut F, <Q as Fields>::Cursor, usize);

/// # Safety
/// As for `each`, and there are no runs.
#[inline(never)]
unsafe fn each_row<Q: Fields, F>(
    results: &Results,
    range: Range<usize>,
    visit: &mut F,
    call: Call<Q, F>,
) {
    let (slots, entities) = (results.slots.as_ptr(), results.rows.as_ptr());
    for at in range {
        // SAFETY: each row has an entity and `WIDTH` slots.
        unsafe {
            let source = &mut Source {
                slots: slots.add(at * Q::WIDTH),
                shared: 0,
                entities: entities.add(at),
            };
            call(visit, Q::cursor(source), 0);
        }
    }
}

/// # Safety
/// As for `each`, and the processor has AVX2.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn each_run_wide<Q: Fields, F>(
    results: &Results,
    range: Range<usize>,
    visit: &mut F,
    call: Call<Q, F>,
) {
    // SAFETY: the caller's promise.
    unsafe { each_run::<Q, F>(results, range, visit, call) }
}

/// # Safety
/// As for `each`.
#[inline(never)]
unsafe fn each_run_portable<Q: Fields, F>(
    results: &Results,
    range: Range<usize>,
    visit: &mut F,
    call: Call<Q, F>,
) {
    // SAFETY: the caller's promise.
    unsafe { each_run::<Q, F>(results, range, visit, call) }
}

#[inline(always)]
unsafe fn each_run<Q: Fields, F>(
    results: &Results,
    range: Range<usize>,
    visit: &mut F,
    call: Call<Q, F>,
) {
    let is_before = |run: &Run| run.first + run.len <= range.start;
    let skipped = if range.start == 0 { 0 } else { results.runs.partition_point(is_before) };
    let mut slots = results.slots.as_ptr().wrapping_add(skipped * Q::WIDTH);
    let (mut start, mut left) =
        (results.runs.get(skipped).map_or(0, |run| range.start - run.first), range.len());
    for &Run { entities, len, shared, .. } in &results.runs[skipped..] {
        let end = len.min(start + left);
        // SAFETY: each run has `WIDTH` slots, and the rows are in it.
        unsafe {
            // With no field shared, each advances by a constant, and the loop can be vectorised.
            if shared == 0 {
                let cursor = Q::cursor(&mut Source { slots, shared: 0, entities });
                for row in start..end {
                    call(visit, cursor, row);
                }
            } else {
                let cursor = Q::cursor(&mut Source { slots, shared, entities });
                for row in start..end {
                    call(visit, cursor, row);
                }
            }
        }
        left -= end - start;
        if left == 0 {
            break;
        }
        (start, slots) = (0, slots.wrapping_add(Q::WIDTH));
    }
}

/// Calls `task` with each of `parts` and its chunk of the results, on rayon's pool if there is one.
pub(super) fn in_chunks<P: Send>(
    results: &Results,
    parts: &mut [P],
    task: impl Fn(&mut P, Range<usize>) + Sync,
) {
    let task =
        |(at, part): (usize, &mut P)| task(part, at * CHUNK..results.len.min((at + 1) * CHUNK));
    let parts = &mut parts[..results.len.div_ceil(CHUNK)];
    #[cfg(feature = "threads")]
    if parts.len() > 1 && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        return parts.par_iter_mut().enumerate().for_each(task);
    }
    parts.iter_mut().enumerate().for_each(task);
}
