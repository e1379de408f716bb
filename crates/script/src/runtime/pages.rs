//! An array that is cheap to copy.

use std::sync::Arc;

/// An endless array of defaults. Copies share each page of `N` items until one of them writes to it.
#[derive(Clone, Default)]
pub(super) struct Pages<T, const N: usize>(Vec<Arc<[T]>>);

impl<T: Clone + Default, const N: usize> Pages<T, N> {
    /// None if no write has come this far.
    #[inline]
    pub(super) fn get(&self, index: u32) -> Option<&T> {
        Some(&self.0.get(index as usize / N)?[index as usize % N])
    }

    #[inline]
    pub(super) fn get_mut(&mut self, index: u32) -> &mut T {
        let page = index as usize / N;
        if page >= self.0.len() {
            self.0.resize(page + 1, vec![T::default(); N].into());
        }
        &mut Arc::make_mut(&mut self.0[page])[index as usize % N]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flat_map(|page| page.iter())
    }

    /// The indices at which two copies may differ.
    pub(super) fn unshared(&self, other: &Self) -> impl Iterator<Item = u32> {
        let address = |pages: &Self, page| pages.0.get(page).map(|items: &Arc<[T]>| items.as_ptr());
        (0..self.0.len().max(other.0.len()))
            .filter(move |&page| address(self, page) != address(other, page))
            .flat_map(|page| (page * N) as u32..((page + 1) * N) as u32)
    }
}
