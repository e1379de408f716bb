//! An array indexed by entity that spends memory only on the pages in use.

use crate::entity::LOCAL_BIT;

const PAGE: usize = 256;

/// Maps entity indices of both ranges to values, which start as their default.
///
/// It holds no pointers, so a copy is two `memcpy`s.
#[derive(Default)]
pub(crate) struct Paged<T> {
    /// Where each page ends in `items`, or 0. The two ranges' pages alternate.
    page_ends: Vec<u32>,
    items: Vec<T>,
}

#[inline]
fn split(index: u32) -> (usize, usize) {
    let offset = (index & !LOCAL_BIT) as usize;
    (offset / PAGE * 2 + usize::from(index & LOCAL_BIT != 0), offset % PAGE)
}

impl<T: Copy + Default + PartialEq> Paged<T> {
    #[inline]
    pub(crate) fn get(&self, index: u32) -> T {
        let (page, within) = split(index);
        let end = self.page_ends.get(page).map_or(0, |&end| end as usize);
        // For an absent page this wraps around, and so is out of bounds.
        self.items.get((end + within).wrapping_sub(PAGE)).copied().unwrap_or_default()
    }

    /// None if its page is not in use.
    #[inline]
    pub(crate) fn existing_mut(&mut self, index: u32) -> Option<&mut T> {
        let (page, within) = split(index);
        let end = *self.page_ends.get(page)? as usize;
        self.items.get_mut((end + within).wrapping_sub(PAGE))
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, index: u32) -> &mut T {
        let (page, within) = split(index);
        let end = match self.page_ends.get(page) {
            Some(&end) if end != 0 => end as usize,
            _ => self.add_page(page),
        };
        &mut self.items[end - PAGE + within]
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> usize {
        if page >= self.page_ends.len() {
            self.page_ends.resize(page + 1, 0);
        }
        self.items.resize(self.items.len() + PAGE, T::default());
        self.page_ends[page] = self.items.len() as u32;
        self.items.len()
    }

    /// The values that are not the default, in an order that only their indices decide.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u32, T)> {
        self.in_pages(0..self.page_ends.len())
    }

    /// The same, for local indices only.
    pub(crate) fn iter_local(&self) -> impl Iterator<Item = (u32, T)> {
        self.in_pages((1..self.page_ends.len()).step_by(2))
    }

    fn in_pages(&self, pages: impl Iterator<Item = usize>) -> impl Iterator<Item = (u32, T)> {
        let pages = pages.map(|page| (page as u32, self.page_ends[page]));
        pages.filter(|&(_, end)| end != 0).flat_map(|(page, end)| {
            let first = (page / 2 * PAGE as u32) | (page % 2 * LOCAL_BIT);
            let items = &self.items[end as usize - PAGE..end as usize];
            (first..).zip(items.iter().copied()).filter(|&(_, item)| item != T::default())
        })
    }

    pub(crate) fn clear(&mut self) {
        self.page_ends.clear();
        self.items.clear();
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.page_ends.clone_from(&other.page_ends);
        self.items.clone_from(&other.items);
    }
}
