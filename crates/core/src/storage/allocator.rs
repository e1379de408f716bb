//! Which handles come next.

use crate::Entity;
use crate::entity::{LOCAL_BIT, MAX_GENERATION};
use std::ops::Range;

/// Hands out handles. It is apart from the records, so that a system can reserve some while its queries
/// read those.
pub(crate) struct Allocator {
    main: Pool,
    /// The id ranges, lowest first.
    ranges: Vec<Pool>,
}

/// The handles of one span of indices.
#[derive(Clone, Default)]
struct Pool {
    indices: Range<u32>,
    /// The next handle of each freed index, latest last.
    free: Vec<Entity>,
    /// The lowest run of indices that were never used. It is empty only if there is none.
    fresh: Range<u32>,
    /// The other such runs, highest first. No two runs touch.
    later: Vec<Range<u32>>,
}

/// A pool, as saves and digests see it. Two pools with the same future have the same state.
#[derive(Clone, PartialEq)]
pub(crate) struct PoolState {
    pub(crate) indices: Range<u32>,
    /// The next handle of each freed index. The last one is used first.
    pub(crate) free: Vec<Entity>,
    /// The indices that were never used, lowest first.
    pub(crate) unused: Vec<Range<u32>>,
}

/// Where a handle was before it was taken.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Free(usize, Entity),
    Unused,
}

impl Pool {
    fn new(indices: Range<u32>) -> Self {
        Self { fresh: indices.clone(), indices, ..Self::default() }
    }

    fn unused(&self) -> impl Iterator<Item = Range<u32>> {
        let runs = [&self.fresh].into_iter().chain(self.later.iter().rev());
        runs.filter(|run| !run.is_empty()).cloned()
    }

    /// Changes the unused runs as one list, highest first.
    fn edit<T>(&mut self, change: impl FnOnce(&mut Vec<Range<u32>>) -> T) -> T {
        self.later.extend(Some(self.fresh.clone()).filter(|run| !run.is_empty()));
        let outcome = change(&mut self.later);
        self.fresh = self.later.pop().unwrap_or_default();
        outcome
    }

    /// Takes some indices if none of them was ever used.
    fn carve(&mut self, wanted: Range<u32>) -> bool {
        self.edit(|runs| {
            let at = runs.partition_point(|run| run.start > wanted.start);
            let Some(run) = runs.get(at).filter(|run| wanted.end <= run.end) else { return false };
            let parts = [wanted.end..run.end, run.start..wanted.start];
            runs.splice(at..=at, parts.into_iter().filter(|part| !part.is_empty()));
            true
        })
    }

    fn uncarve(&mut self, index: u32) {
        self.edit(|runs| {
            runs.insert(runs.partition_point(|run| run.start > index), index..index + 1);
            runs.dedup_by(|lower, higher| {
                let touch = lower.end == higher.start;
                higher.start = if touch { lower.start } else { higher.start };
                touch
            });
        });
    }

    fn copy_from(&mut self, other: &Self) {
        (self.indices, self.fresh) = (other.indices.clone(), other.fresh.clone());
        self.free.clone_from(&other.free);
        self.later.clone_from(&other.later);
    }
}

impl Allocator {
    /// Index 0 is the null entity's.
    pub(crate) fn simulated() -> Self {
        Self { main: Pool::new(1..LOCAL_BIT), ranges: Vec::new() }
    }

    pub(crate) fn local() -> Self {
        Self { main: Pool::new(LOCAL_BIT..2 * LOCAL_BIT), ranges: Vec::new() }
    }

    #[inline]
    pub(crate) fn take(&mut self) -> Entity {
        match self.main.free.pop() {
            Some(freed) => freed,
            None if self.main.fresh.start + 1 < self.main.fresh.end => {
                self.main.fresh.start += 1;
                Entity::new(self.main.fresh.start - 1, 0)
            }
            None => self.take_last_of_run(),
        }
    }

    #[inline]
    pub(super) fn take_many(&mut self, count: usize, into: &mut Vec<Entity>) {
        if self.has_freed() || count >= self.main.fresh.len() {
            into.extend((0..count).map(|_| self.take()));
        } else {
            into.extend(self.take_fresh(count).map(|index| Entity::new(index, 0)));
        }
    }

    /// The handle that [`Allocator::take`] gives next.
    pub(crate) fn peek(&self) -> Entity {
        self.main.free.last().copied().unwrap_or(Entity::new(self.main.fresh.start, 0))
    }

    #[cold]
    fn take_last_of_run(&mut self) -> Entity {
        let index = self.take_fresh(1).start;
        self.main.edit(|_| ());
        Entity::new(index, 0)
    }

    /// Whether handles must be taken one by one, and not by [`Allocator::take_fresh`].
    #[inline]
    pub(super) fn has_freed(&self) -> bool {
        !self.main.free.is_empty() || !self.main.later.is_empty()
    }

    #[inline]
    pub(super) fn take_fresh(&mut self, count: usize) -> Range<u32> {
        let fresh = &mut self.main.fresh;
        assert!(count <= fresh.len(), "a world holds at most 2^30 entities");
        let start = fresh.start;
        fresh.start += count as u32;
        start..fresh.start
    }

    /// An index that has run out of generations retires.
    #[inline]
    pub(crate) fn release(&mut self, entity: Entity) {
        if entity.generation() < MAX_GENERATION {
            let pool = if self.ranges.is_empty() { &mut self.main } else { self.pool_of(entity) };
            pool.free.push(entity.successor());
        }
    }

    #[inline]
    pub(super) fn release_all(&mut self, entities: impl Iterator<Item = Entity>) {
        if !self.ranges.is_empty() {
            return entities.for_each(|entity| self.release(entity));
        }
        let mut latest = 0;
        self.main.free.extend(entities.map(|entity| {
            latest = latest.max(entity.generation());
            entity.successor()
        }));
        if latest == MAX_GENERATION {
            self.main.free.retain(|entity| entity.generation() <= MAX_GENERATION);
        }
    }

    fn range_of(&self, index: u32) -> Option<usize> {
        let at = self.ranges.partition_point(|range| range.indices.end <= index);
        self.ranges.get(at).filter(|range| range.indices.contains(&index)).map(|_| at)
    }

    #[inline(never)]
    fn pool_of(&mut self, entity: Entity) -> &mut Pool {
        match self.range_of(entity.index()) {
            Some(at) => &mut self.ranges[at],
            None => &mut self.main,
        }
    }

    /// Whether it has exactly this id range.
    pub(crate) fn has_range(&self, indices: &Range<u32>) -> bool {
        self.range_of(indices.start).is_some_and(|at| self.ranges[at].indices == *indices)
    }

    /// Makes an id range of some indices, if none of them was ever used or set aside.
    pub(crate) fn add_range(&mut self, indices: Range<u32>) -> bool {
        let is_unused = self.main.carve(indices.clone());
        if is_unused {
            let at = self.ranges.partition_point(|range| range.indices.start < indices.start);
            self.ranges.insert(at, Pool::new(indices));
        }
        is_unused
    }

    /// The handle that comes next in the id range that has this index.
    pub(crate) fn next_in_range(&self, index: u32) -> Option<Entity> {
        let pool = &self.ranges[self.range_of(index)?];
        pool.free.last().copied().or_else(|| Some(Entity::new(pool.fresh.clone().next()?, 0)))
    }

    /// Takes a handle's index, if that is free.
    pub(crate) fn claim(&mut self, entity: Entity) -> Option<Origin> {
        let (pool, index) = (self.pool_of(entity), entity.index());
        if pool.carve(index..index + 1) {
            return Some(Origin::Unused);
        }
        let at = pool.free.iter().rposition(|freed| freed.index() == index)?;
        Some(Origin::Free(at, pool.free.remove(at)))
    }

    /// Takes back a claim.
    pub(crate) fn put_back(&mut self, entity: Entity, origin: Origin) {
        let pool = self.pool_of(entity);
        match origin {
            Origin::Free(at, freed) => pool.free.insert(at.min(pool.free.len()), freed),
            Origin::Unused => pool.uncarve(entity.index()),
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.main.copy_from(&other.main);
        self.ranges.resize_with(other.ranges.len(), Pool::default);
        self.ranges.iter_mut().zip(&other.ranges).for_each(|(ours, theirs)| ours.copy_from(theirs));
    }

    /// The parts of a [`PoolState`], for the main pool and then each id range.
    pub(crate) fn pools(
        &self,
    ) -> impl Iterator<Item = (Range<u32>, &[Entity], impl Iterator<Item = Range<u32>>)> {
        [&self.main]
            .into_iter()
            .chain(&self.ranges)
            .map(|pool| (pool.indices.clone(), &pool.free[..], pool.unused()))
    }

    /// The simulation's allocator with these [pools](Allocator::pools), unless they contradict each other
    /// or offer a `taken` index.
    pub(crate) fn from_pools(
        states: Vec<PoolState>,
        taken: impl IntoIterator<Item = u32>,
    ) -> Option<Self> {
        let (main, ranges) = states.split_first()?;
        let within = |inner: &Range<u32>, outer: &Range<u32>| {
            outer.start <= inner.start && inner.start < inner.end && inner.end <= outer.end
        };
        let single = |index: u32| index..index.saturating_add(1);
        let offers = |pool: &PoolState| {
            let freed = pool.free.iter().map(|entity| single(entity.index()));
            freed.chain(pool.unused.iter().cloned()).collect::<Vec<_>>()
        };
        let are_apart = |mut runs: Vec<Range<u32>>| {
            runs.sort_by_key(|run| run.start);
            runs.is_sorted_by(|low, high| low.end <= high.start)
        };
        let taken: Vec<_> = taken.into_iter().map(single).collect();
        let spans = ranges.iter().map(|range| range.indices.clone());
        // A batch of spawns takes the last run for the end of the records.
        let top = main.unused.last().filter(|run| run.end == LOCAL_BIT)?;
        let is_sound = main.indices == (1..LOCAL_BIT)
            && spans.clone().is_sorted_by(|low, high| low.end <= high.start)
            && spans.clone().chain(taken.iter().cloned()).all(|run| within(&run, &(1..top.start)))
            && main.free.iter().all(|freed| freed.index() < top.start)
            && states.iter().all(|pool| {
                offers(pool).iter().all(|run| within(run, &pool.indices))
                    && pool.unused.is_sorted_by(|low, high| low.end < high.start)
            })
            && are_apart(offers(main).into_iter().chain(spans).collect())
            && are_apart(states.iter().flat_map(offers).chain(taken).collect());
        let mut pools = states.into_iter().map(|PoolState { indices, free, mut unused }| {
            unused.reverse();
            Pool { indices, free, fresh: unused.pop().unwrap_or_default(), later: unused }
        });
        Some(Self { main: pools.next()?, ranges: pools.collect() }).filter(|_| is_sound)
    }
}
