//! The targets of an exclusive relationship as one array, for a search that asks for those of most entities.

use super::{Depths, InfoIdx, Store, Traits};
use crate::Entity;

/// Listing all targets pays if at least one entity in so many is asked for.
const MAX_SPARSENESS: usize = 8;

/// It is true of the store until that changes. Both arrays are by simulated index.
#[derive(Default)]
pub(crate) struct Forest {
    /// The index of each entity's target, or 0.
    parents: Vec<u32>,
    /// One more than each depth that is known.
    depths: Vec<u32>,
    waiting: Vec<u32>,
    local_depths: Depths,
}

impl Forest {
    /// Returns false if the relationship has no such form, or so few questions don't pay for it.
    pub(crate) fn plant(&mut self, store: &Store, by: InfoIdx, questions: usize) -> bool {
        let (info, len) = (store.info(by), store.records.0[0].len());
        let is_plain = info.traits.contains(Traits::EXCLUSIVE | Traits::ACYCLIC)
            && !info.has(Traits::LOCAL | Traits::CAN_TOGGLE);
        if !is_plain || info.partitions() || questions * MAX_SPARSENESS < len {
            return false;
        }
        for array in [&mut self.parents, &mut self.depths] {
            array.clear();
            array.resize(len.max(1), 0);
        }
        for [source, target] in info.sides[0].iter().flat_map(|side| side.links.pooled_ends()) {
            self.parents[source as usize] = target;
        }
        self.local_depths.clear();
        true
    }

    /// The target of a live entity, or the null entity.
    #[inline(always)]
    pub(crate) fn parent(&self, store: &Store, entity: Entity, by: InfoIdx) -> Entity {
        match self.parents.get(entity.index() as usize) {
            Some(&parent) => store.at_index(parent),
            None => store.target(entity, by).unwrap_or_default(),
        }
    }

    /// [`Depths::of`].
    #[inline(always)]
    pub(crate) fn depth(&mut self, store: &Store, entity: Entity, by: InfoIdx) -> u32 {
        let parent = self.parents.get(entity.index() as usize);
        match parent.and_then(|&parent| Some((parent, *self.depths.get(parent as usize)?))) {
            Some((parent, depth)) if depth > 0 || parent == 0 => depth,
            _ => self.climb(store, entity.index(), by),
        }
    }

    #[inline(never)]
    fn climb(&mut self, store: &Store, mut index: u32, by: InfoIdx) -> u32 {
        let mut levels = loop {
            match self.depths.get(index as usize) {
                Some(0) if index != 0 => self.waiting.push(index),
                Some(&levels) => break levels,
                None => break self.local_depths.of(store, store.at_index(index), by) + 1,
            }
            index = self.parents[index as usize];
        };
        while let Some(index) = self.waiting.pop() {
            levels += 1;
            self.depths[index as usize] = levels;
        }
        levels - 1
    }
}
