//! A map from Rust types to values, whose hashing happens at compile time.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

pub(crate) struct TypeMap<V> {
    /// A power of two that is at most a quarter full.
    slots: Box<[Option<(TypeId, V)>]>,
    len: usize,
}

/// A `TypeId` is a hash already.
struct Bits(u64);

impl Hasher for Bits {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[inline]
pub(crate) fn hash_of_type(key: TypeId) -> usize {
    let mut bits = Bits(0);
    key.hash(&mut bits);
    bits.finish() as usize
}

impl<V> Default for TypeMap<V> {
    fn default() -> Self {
        Self { slots: Box::default(), len: 0 }
    }
}

impl<V> TypeMap<V> {
    #[inline]
    pub(crate) fn get(&self, key: TypeId) -> Option<&V> {
        let mask = self.slots.len().wrapping_sub(1);
        let mut at = hash_of_type(key) & mask;
        loop {
            match self.slots.get(at)?.as_ref()? {
                (found, value) if *found == key => return Some(value),
                _ => at = (at + 1) & mask,
            }
        }
    }

    /// Takes time in proportion to the whole map.
    pub(crate) fn remove(&mut self, key: TypeId) {
        let others = std::mem::take(self).slots.into_iter().flatten().filter(|slot| slot.0 != key);
        others.for_each(|(key, value)| self.insert(key, value));
    }

    pub(crate) fn insert(&mut self, key: TypeId, value: V) {
        if self.len * 4 >= self.slots.len() {
            let slots = (0..(self.slots.len() * 2).max(32)).map(|_| None).collect();
            let old = std::mem::replace(self, Self { slots, len: 0 }).slots;
            old.into_iter().flatten().for_each(|(key, value)| self.insert(key, value));
        }
        let mask = self.slots.len() - 1;
        let mut at = hash_of_type(key) & mask;
        while self.slots[at].as_ref().is_some_and(|slot| slot.0 != key) {
            at = (at + 1) & mask;
        }
        self.len += usize::from(self.slots[at].replace((key, value)).is_none());
    }
}
