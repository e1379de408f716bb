//! A query's results as an iterator.

use super::fields::Fields;
use super::loops::View;
use std::ops::Range;

/// The results of a query, from [`Rows::iter`](crate::Rows::iter) or
/// [`Rows::iter_mut`](crate::Rows::iter_mut). [`Rows::each`](crate::Rows::each) is faster.
pub struct Iter<'a, Q: Fields> {
    view: View<'a>,
    /// The entry that is being read, and what is left of it.
    cursor: Option<Q::Cursor>,
    rows: Range<usize>,
    next_entry: usize,
    left: Range<usize>,
}

impl<'a, Q: Fields> Iter<'a, Q> {
    /// # Safety
    /// The results are those of a query for `Q`, have that range, and stay current for `'a`. All its
    /// items may be in use at once for that long.
    #[inline]
    pub(super) unsafe fn new(view: View<'a>, range: Range<usize>) -> Self {
        let next_entry = view.results.entry_at(range.start);
        Self { view, cursor: None, rows: 0..0, next_entry, left: range }
    }
}

impl<'a, Q: Fields> Iterator for Iter<'a, Q> {
    type Item = Q::Item<'a>;

    #[inline]
    fn next(&mut self) -> Option<Q::Item<'a>> {
        let position = self.left.next()?;
        if self.rows.is_empty() {
            let (results, entry) = (self.view.results, self.next_entry);
            // SAFETY: a result is left, so there is another entry.
            self.cursor = Some(unsafe { self.view.cursor::<Q>(entry) });
            self.rows = results.rows_of(entry);
            self.rows.start += position - results.position(entry, self.rows.start);
            self.next_entry += 1;
        }
        if !Q::IS_READ_ONLY {
            self.view.mark_writes(position..position + 1);
        }
        // SAFETY: the row is in the entry, and is given once.
        Some(unsafe { Q::item(self.cursor?, self.rows.next()?) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<Q: Fields> ExactSizeIterator for Iter<'_, Q> {}
