//! The targets of an exclusive relationship as one array, for a search that asks for those of most entities.

use super::entities::Record;
use super::{Depths, InfoIdx, Location, Store, Traits};
use crate::Entity;

/// Listing all targets pays if at least one entity in so many is asked for.
const MAX_SPARSENESS: usize = 8;

/// It is true of the store until that changes. Both arrays are by simulated index.
#[derive(Default)]
pub(crate) struct Forest {
    /// The store's epoch, the relationship and its version, for which the arrays were filled.
    planted: Option<(u64, InfoIdx, u64)>,
    /// The index of each entity's target, or 0.
    parents: Vec<u32>,
    /// One more than the depth of each entity's children, or 0 if that is not known. The roots are those of 0.
    depths: Vec<u32>,
    waiting: Vec<u32>,
    local_depths: Depths,
}

/// The targets, borrowed so that a loop can keep them in registers.
#[derive(Clone, Copy)]
pub(crate) struct Parents<'a> {
    indices: &'a [u32],
    records: &'a [Record],
}

impl Parents<'_> {
    /// Where a live entity's target is, if both are simulated. That of a root is in the bare table.
    #[inline(always)]
    pub(crate) fn locate(self, entity: Entity) -> Option<Location> {
        Some(self.records.get(*self.indices.get(entity.index() as usize)? as usize)?.at)
    }

    /// Whether it is simulated, and has no target.
    #[inline(always)]
    pub(crate) fn is_root(self, entity: Entity) -> bool {
        self.indices.get(entity.index() as usize) == Some(&0)
    }
}

/// Writes depths until it comes to an entity whose target's is not known. Returns how many.
#[inline(always)]
fn known_depths(parents: &[u32], depths: &[u32], of: &[Entity], into: &mut [u32]) -> usize {
    let write = |(entity, into): (&Entity, &mut u32)| {
        let known = *depths.get(*parents.get(entity.index() as usize)? as usize)?;
        known.checked_sub(1).map(|depth| *into = depth)
    };
    of.iter().zip(into).map_while(write).count()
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
        let now = Some((store.epoch(), by, info.version()));
        let is_current = std::mem::replace(&mut self.planted, now) == now;
        for array in [&mut self.parents, &mut self.depths] {
            array.truncate(if is_current { len } else { 0 });
            array.resize(len.max(1), 0);
        }
        if is_current {
            return true;
        }
        self.depths[0] = 1;
        for [source, target] in info.sides[0].iter().flat_map(|side| side.links.pooled_ends()) {
            self.parents[source as usize] = target;
        }
        self.local_depths.clear();
        true
    }

    #[inline]
    pub(crate) fn parents<'a>(&'a self, store: &'a Store) -> Parents<'a> {
        Parents { indices: &self.parents, records: &store.records.0[0] }
    }

    /// Appends [`Depths::of`] each.
    pub(crate) fn list_depths(
        &mut self,
        store: &Store,
        by: InfoIdx,
        of: &[Entity],
        into: &mut Vec<u32>,
    ) {
        let mut done = into.len();
        into.resize(done + of.len(), 0);
        let mut left = of;
        loop {
            let known = known_depths(&self.parents, &self.depths, left, &mut into[done..]);
            let Some(entity) = left.get(known) else { return };
            into[done + known] = self.climb(store, entity.index(), by);
            (done, left) = (done + known + 1, &left[known + 1..]);
        }
    }

    #[inline]
    fn climb(&mut self, store: &Store, mut index: u32, by: InfoIdx) -> u32 {
        let mut levels = loop {
            match self.depths.get(index as usize) {
                Some(0) => self.waiting.push(index),
                Some(&levels) => break levels,
                None => break self.local_depths.of(store, store.at_index(index), by) + 2,
            }
            index = self.parents[index as usize];
        };
        while let Some(index) = self.waiting.pop() {
            levels += 1;
            self.depths[index as usize] = levels;
        }
        levels - 2
    }
}
