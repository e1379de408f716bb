//! The targets of an exclusive relationship as one array, for a search that asks for those of most entities.

use super::entities::Record;
use super::{Depths, InfoIdx, Location, Store, Traits};
use crate::Entity;

/// Listing all targets pays if at least one entity in so many is asked for.
const MAX_SPARSENESS: usize = 8;

/// It is true of the store until that changes. The first two arrays are by simulated index.
#[derive(Default)]
pub(crate) struct Forest {
    /// The store's epoch, the relationship and its version, for which the arrays were filled.
    planted: Option<(u64, InfoIdx, u64)>,
    /// The index of each entity's target, or 0.
    parents: Vec<u32>,
    /// One more than the depth of each entity's children, or 0 if that is not known. The roots are those of 0.
    depths: Vec<u32>,
    waiting: Vec<u32>,
    /// During a sort, one more than the depth of each entity in it, and how many have each such level.
    levels: Vec<u32>,
    counts: Vec<u32>,
    local_depths: Depths,
}

/// The targets, borrowed so that a loop can keep them in registers.
#[derive(Clone, Copy)]
pub(crate) struct Parents<'a> {
    indices: &'a [u32],
    records: &'a [Record],
}

impl Parents<'_> {
    /// The index of a live entity's target and where that is, if both are simulated. That of a root is 0, and in
    /// the first row of the bare table.
    #[inline(always)]
    pub(crate) fn locate(self, entity: Entity) -> Option<(u32, Location)> {
        let parent = *self.indices.get(entity.index() as usize)?;
        Some((parent, self.records.get(parent as usize)?.at))
    }

    /// Whether it is simulated, and has no target.
    #[inline(always)]
    pub(crate) fn is_root(self, entity: Entity) -> bool {
        self.indices.get(entity.index() as usize) == Some(&0)
    }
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

    /// Writes each entity's place in the order of their [depths](Depths::of). It is a counting sort, which keeps the
    /// order within each depth.
    pub(crate) fn order_by_depth<'a>(
        &mut self,
        (store, by): (&Store, InfoIdx),
        lists: impl Iterator<Item = &'a [Entity]>,
        is_reversed: bool,
        places: &mut [u32],
    ) {
        self.counts.clear();
        self.levels.resize(places.len(), 0);
        let mut done = 0;
        for mut left in lists {
            loop {
                let known = self.rank_known(left, done, &mut places[done..]);
                done += known;
                let Some((entity, others)) = left[known..].split_first() else { break };
                let level = self.climb(store, entity.index(), by) as usize + 1;
                self.counts.resize(self.counts.len().max(level + 1), 0);
                (self.levels[done], places[done]) = (level as u32, self.counts[level]);
                self.counts[level] += 1;
                (done, left) = (done + 1, others);
            }
        }
        let start = |before: u32, count: &mut u32| before + std::mem::replace(count, before);
        match is_reversed {
            true => self.counts.iter_mut().rev().fold(0, start),
            false => self.counts.iter_mut().fold(0, start),
        };
        places
            .iter_mut()
            .zip(&self.levels)
            .for_each(|(place, &it)| *place += self.counts[it as usize]);
    }

    /// Notes each entity's level, and how many came before it there, for as long as the level is known and not
    /// the deepest yet. Returns for how many.
    #[inline(always)]
    fn rank_known(&mut self, entities: &[Entity], done: usize, ranks: &mut [u32]) -> usize {
        let (parents, depths, counts) = (&self.parents[..], &self.depths[..], &mut self.counts[..]);
        let rank = |((entity, rank), level): ((&Entity, &mut u32), &mut u32)| {
            *level = *depths.get(*parents.get(entity.index() as usize)? as usize)?;
            let count = counts.get_mut(*level as usize).filter(|_| *level != 0)?;
            (*rank, *count) = (*count, *count + 1);
            Some(())
        };
        entities.iter().zip(ranks).zip(&mut self.levels[done..]).map_while(rank).count()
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
