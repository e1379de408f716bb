//! A set of a table's rows that takes in new rows without being told.

use std::ops::Range;

/// Rows from `known` on are members, so adding rows to the table, or all rows to the set, is free.
#[derive(Default)]
pub(crate) struct RowSet {
    /// A bit for each row below `known`. Words that are missing, and the bits from there on, are 0.
    words: Vec<u64>,
    known: usize,
}

impl RowSet {
    #[inline]
    pub(crate) fn contains(&self, row: usize) -> bool {
        self.word(row / 64) >> (row % 64) & 1 != 0
    }

    /// The bits of 64 rows, whether the table has those or not.
    #[inline]
    pub(crate) fn word(&self, at: usize) -> u64 {
        let listed = self.words.get(at).copied().unwrap_or(0);
        let known = self.known.saturating_sub(at * 64);
        if known < 64 { listed | u64::MAX << known } else { listed }
    }

    /// The first word that may have a member, in a table of `len` rows.
    #[inline]
    pub(crate) fn first_word(&self, len: usize) -> Option<usize> {
        let listed = self.words.iter().position(|&word| word != 0);
        listed.or((self.known < len).then_some(self.known / 64))
    }

    /// The members, in a table of `len` rows.
    pub(crate) fn iter(&self, len: usize) -> impl Iterator<Item = usize> {
        let listed = self.words.iter().enumerate();
        listed
            .flat_map(|(at, &word)| ones(word).map(move |bit| at * 64 + bit))
            .chain(self.known..len)
    }

    #[inline]
    pub(crate) fn insert(&mut self, row: usize) {
        if row < self.known {
            if self.words.len() <= row / 64 {
                self.words.resize(row / 64 + 1, 0);
            }
            self.words[row / 64] |= 1 << (row % 64);
        }
    }

    #[inline]
    pub(crate) fn insert_range(&mut self, rows: Range<usize>) {
        match rows.end >= self.known {
            true => self.truncate(rows.start),
            false => rows.for_each(|row| self.insert(row)),
        }
    }

    pub(crate) fn remove(&mut self, row: usize) {
        if row >= self.known {
            let implied = std::mem::replace(&mut self.known, row + 1)..row;
            implied.for_each(|row| self.insert(row));
        } else if let Some(word) = self.words.get_mut(row / 64) {
            *word &= !(1 << (row % 64));
        }
    }

    /// Follows the table as its `last` row takes the place of another. Returns whether that one was a member.
    pub(crate) fn swap_remove(&mut self, row: usize, last: usize) -> bool {
        let was_member = self.contains(row);
        if self.contains(last) {
            self.insert(row)
        } else {
            self.remove(row)
        }
        self.truncate(last);
        was_member
    }

    /// Makes members of all rows from `len` on.
    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        if len < self.known {
            self.known = len;
            self.words.truncate(len / 64 + 1);
            if let Some(word) = self.words.get_mut(len / 64) {
                *word &= !(u64::MAX << (len % 64));
            }
        }
    }

    /// Removes the rows of a table of that length.
    #[inline]
    pub(crate) fn clear(&mut self, len: usize) {
        self.words.clear();
        self.known = len;
    }
}

/// The places of the bits that are set, lowest first.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
