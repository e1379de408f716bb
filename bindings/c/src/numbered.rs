//! The lists that C's ids count into.

use std::cell::UnsafeCell;

/// A list whose first item has the id 1. Items never move or go, so references to them outlast callbacks.
pub(crate) struct Numbered<T>(UnsafeCell<Vec<*mut T>>);

impl<T> Numbered<T> {
    #[inline(always)]
    pub(crate) fn get(&self, id: impl Into<u32>) -> Option<&T> {
        // SAFETY: no reference to the vector outlasts a method, and each item lasts as long as `self`.
        unsafe { (&*self.0.get()).get((id.into() as usize).wrapping_sub(1)).map(|&item| &*item) }
    }

    pub(crate) fn len(&self) -> usize {
        // SAFETY: as above.
        unsafe { (&*self.0.get()).len() }
    }

    pub(crate) fn push(&self, item: T) -> &T {
        let item = Box::into_raw(Box::new(item));
        // SAFETY: as above.
        unsafe {
            (&mut *self.0.get()).push(item);
            &*item
        }
    }

    /// The items that there are now.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        (1..=self.len() as u32).filter_map(|id| self.get(id))
    }
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self(UnsafeCell::default())
    }
}

impl<T> Drop for Numbered<T> {
    fn drop(&mut self) {
        // SAFETY: each is a box of `push`.
        self.0.get_mut().drain(..).for_each(|item| drop(unsafe { Box::from_raw(item) }));
    }
}
