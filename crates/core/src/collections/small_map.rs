//! A map from small integers, sized by its contents and not by its keys.

const VACANT: u32 = u32::MAX;

/// Open addressing with the key as its own hash: keys are handed out in sequence, so the first
/// probe nearly always decides.
#[derive(Default)]
pub(crate) struct SmallMap<V> {
    /// Empty, or a power of two that is at most half full.
    slots: Box<[(u32, V)]>,
    len: usize,
}

impl<V: Copy + Default> SmallMap<V> {
    #[inline]
    pub(crate) fn get(&self, key: u32) -> Option<V> {
        let (mut at, mask) = (key as usize, self.slots.len().checked_sub(1)?);
        loop {
            match self.slots[..=mask][at & mask] {
                (found, value) if found == key => return Some(value),
                (VACANT, _) => return None,
                _ => at += 1,
            }
        }
    }

    pub(crate) fn insert(&mut self, key: u32, value: V) {
        if self.len * 2 >= self.slots.len() {
            let slots = vec![(VACANT, V::default()); (self.slots.len() * 2).max(8)].into();
            let old = std::mem::replace(self, Self { slots, len: 0 }).slots;
            old.iter().filter(|slot| slot.0 != VACANT).for_each(|&(k, v)| self.insert(k, v));
        }
        let mask = self.slots.len() - 1;
        let mut at = key as usize & mask;
        while self.slots[at].0 != VACANT && self.slots[at].0 != key {
            at = (at + 1) & mask;
        }
        self.len += usize::from(self.slots[at].0 == VACANT);
        self.slots[at] = (key, value);
    }
}
