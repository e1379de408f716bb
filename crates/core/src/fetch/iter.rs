//! A query's results as an iterator.

use super::fields::Fields;
use super::loops::cursor_at;
use crate::query::Results;
use std::ops::Range;

/// The results of a query, from [`Rows::iter`](crate::Rows::iter) or
/// [`Rows::iter_mut`](crate::Rows::iter_mut). [`Rows::each`](crate::Rows::each) is faster.
pub struct Iter<'a, Q: Fields> {
    results: &'a Results,
    /// The run that is being read, and what is left of it.
    run: Option<Q::Cursor>,
    rows: Range<usize>,
    next_run: usize,
    left: usize,
}

impl<'a, Q: Fields> Iter<'a, Q> {
    /// # Safety
    /// The results are those of a query for `Q`, and stay current for `'a`. All their items may be in
    /// use at once for that long.
    pub(super) unsafe fn new(results: &'a Results) -> Self {
        Self { results, run: None, rows: 0..0, next_run: 0, left: results.len }
    }
}

impl<'a, Q: Fields> Iterator for Iter<'a, Q> {
    type Item = Q::Item<'a>;

    #[inline]
    fn next(&mut self) -> Option<Q::Item<'a>> {
        self.left = self.left.checked_sub(1)?;
        if self.rows.is_empty() {
            // SAFETY: a result is left, so there is another run or single row.
            self.run = Some(unsafe { cursor_at::<Q>(self.results, self.next_run) });
            self.rows = 0..self.results.runs.get(self.next_run).map_or(1, |run| run.len);
            self.next_run += 1;
        }
        // SAFETY: the row is in the run, and is given once.
        Some(unsafe { Q::item(self.run?, self.rows.next()?) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<Q: Fields> ExactSizeIterator for Iter<'_, Q> {}
