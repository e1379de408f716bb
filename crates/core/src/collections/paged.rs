//! An array indexed by entity that spends memory only on the pages in use.

use crate::entity::LOCAL_BIT;

const PAGE: usize = 256;
const FIRST_LOCAL_PAGE: usize = LOCAL_BIT as usize / PAGE;

/// Maps entity indices of both ranges to values, which start as their default.
///
/// It holds no pointers, so it is copied as plain bytes.
#[derive(Default)]
pub(crate) struct Paged<T> {
    /// Where each page ends in `items`, or 0: those of the simulated range, and of the local one.
    page_ends: [Vec<u32>; 2],
    items: Vec<T>,
}

/// The simulated pages that are in use, borrowed so that a loop can keep them in registers.
pub(crate) struct Pages<'a, T> {
    ends: &'a [u32],
    items: &'a mut [T],
}

impl<T> Pages<'_, T> {
    #[inline(always)]
    pub(crate) fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        self.items.get_mut(within(*self.ends.get(index as usize / PAGE)?, index))
    }
}

/// Where an index is in the page that ends there. For an absent page this wraps around, and so is out of bounds.
#[inline(always)]
fn within(end: u32, index: u32) -> usize {
    (end as usize + index as usize % PAGE).wrapping_sub(PAGE)
}

impl<T: Copy + Default + PartialEq> Paged<T> {
    #[inline(always)]
    pub(crate) fn simulated(&mut self) -> Pages<'_, T> {
        Pages { ends: &self.page_ends[0], items: &mut self.items }
    }

    #[inline(always)]
    fn position(&self, index: u32) -> usize {
        let [simulated, local] = &self.page_ends;
        let page = index as usize / PAGE;
        // A local page fails the first bounds check, and any other fails the second.
        let end = match simulated.get(page) {
            Some(&end) => end,
            None => local.get(page ^ FIRST_LOCAL_PAGE).copied().unwrap_or(0),
        };
        within(end, index)
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> T {
        self.items.get(self.position(index)).copied().unwrap_or_default()
    }

    /// None if its page is not in use.
    #[inline(always)]
    pub(crate) fn existing_mut(&mut self, index: u32) -> Option<&mut T> {
        let at = self.position(index);
        self.items.get_mut(at)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, index: u32) -> &mut T {
        let at = self.position(index);
        if at < self.items.len() { &mut self.items[at] } else { self.add_page(index) }
    }

    #[cold]
    #[inline(never)]
    fn add_page(&mut self, index: u32) -> &mut T {
        let (start, page) = (self.items.len(), (index & !LOCAL_BIT) as usize / PAGE);
        let ends = &mut self.page_ends[usize::from(index & LOCAL_BIT != 0)];
        ends.resize(ends.len().max(page + 1), 0);
        self.items.resize(start + PAGE, T::default());
        ends[page] = self.items.len() as u32;
        &mut self.items[start + index as usize % PAGE]
    }

    /// The values that are not the default, in an order that only their indices decide: the pages of the two
    /// ranges take turns.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, T)> {
        let pages = self.page_ends[0].len().max(self.page_ends[1].len());
        (0..2 * pages).flat_map(|turn| self.in_page(turn % 2, turn / 2))
    }

    /// The same, for local indices only.
    pub(crate) fn iter_local(&self) -> impl Iterator<Item = (u32, T)> {
        (0..self.page_ends[1].len()).flat_map(|page| self.in_page(1, page))
    }

    fn in_page(&self, range: usize, page: usize) -> impl Iterator<Item = (u32, T)> {
        let end = self.page_ends[range].get(page).map_or(0, |&end| end as usize);
        let first = ((range * FIRST_LOCAL_PAGE + page) * PAGE) as u32;
        let items = self.items[end.saturating_sub(PAGE)..end].iter().copied();
        (first..).zip(items).filter(|&(_, item)| item != T::default())
    }

    pub(crate) fn clear(&mut self) {
        self.page_ends.iter_mut().for_each(Vec::clear);
        self.items.clear();
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.page_ends.clone_from(&other.page_ends);
        self.items.clone_from(&other.items);
    }
}
