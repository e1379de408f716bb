//! A set of entity indices, one bit each.

use super::{Paged, Pages};
use crate::entity::LOCAL_BIT;

#[derive(Default)]
pub(crate) struct Bits {
    words: Paged<u32>,
    len: usize,
}

#[inline]
fn split(index: u32) -> (u32, u32) {
    (((index & !LOCAL_BIT) / 32) | (index & LOCAL_BIT), 1 << (index % 32))
}

/// The same [`Pages`] of a set. It counts in a register, and settles when it is dropped.
pub(crate) struct SimulatedBits<'a> {
    words: Pages<'a, u32>,
    len: usize,
    total: &'a mut usize,
}

impl SimulatedBits<'_> {
    /// Returns false if the index, which is not local, has no page.
    #[inline(always)]
    pub(crate) fn set(&mut self, index: u32, is_member: bool) -> bool {
        let Some(word) = self.words.get_mut(index / 32) else { return false };
        let (was, bit) = (*word >> (index % 32) & 1, 1 << (index % 32));
        *word = if is_member { *word | bit } else { *word & !bit };
        self.len = self.len + usize::from(is_member) - was as usize;
        true
    }
}

impl Drop for SimulatedBits<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.total = self.len;
    }
}

impl Bits {
    #[inline(always)]
    pub(crate) fn simulated(&mut self) -> SimulatedBits<'_> {
        SimulatedBits { words: self.words.simulated(), len: self.len, total: &mut self.len }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        let (word, bit) = split(index);
        self.words.get(word) & bit != 0
    }

    /// Returns whether the index is new.
    #[inline]
    pub(crate) fn insert(&mut self, index: u32) -> bool {
        let (word, bit) = split(index);
        let word = self.words.get_mut(word);
        let new = *word & bit == 0;
        *word |= bit;
        self.len += usize::from(new);
        new
    }

    /// Returns whether the index was there.
    #[inline]
    pub(crate) fn remove(&mut self, index: u32) -> bool {
        let (word, bit) = split(index);
        if self.is_empty() {
            return false;
        }
        let Some(word) = self.words.existing_mut(word).filter(|word| **word & bit != 0) else {
            return false;
        };
        *word &= !bit;
        self.len -= 1;
        true
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.words.iter().flat_map(|(word, bits)| {
            let first = ((word & !LOCAL_BIT) * 32) | (word & LOCAL_BIT);
            super::ones(bits.into()).map(move |bit| first + bit as u32)
        })
    }

    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.words.copy_from(&other.words);
        self.len = other.len;
    }
}
