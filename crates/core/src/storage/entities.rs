//! Which handles are alive, where their rows are, and which come next.

use super::table::TableIdx;
use crate::Entity;
use crate::entity::{LOCAL_BIT, MAX_GENERATION};

/// Where an entity's row is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) table: TableIdx,
    pub(crate) row: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    generation: u32,
    pub(super) at: Location,
}

/// No handle has this generation, so one comparison tells whether a handle is alive.
const VACANT: Record = Record { generation: u32::MAX, at: Location { table: TableIdx(0), row: 0 } };

/// The record of each index: the simulation's, then the local ones.
#[derive(Default)]
pub(crate) struct Records(pub(super) [Vec<Record>; 2]);

#[inline]
fn split(index: u32) -> (usize, usize) {
    (usize::from(index & LOCAL_BIT != 0), (index & !LOCAL_BIT) as usize)
}

impl Records {
    #[inline]
    fn get(&self, index: u32) -> Option<&Record> {
        // A local index fails the first bounds check, and any other fails the second.
        match self.0[0].get(index as usize) {
            Some(record) => Some(record),
            None => self.0[1].get((index ^ LOCAL_BIT) as usize),
        }
    }

    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Option<Location> {
        let record = self.get(entity.index())?;
        (record.generation == entity.generation()).then_some(record.at)
    }

    /// The live entity with this index, or the null entity.
    #[inline]
    pub(crate) fn at_index(&self, index: u32) -> Entity {
        match self.get(index) {
            Some(record) if record.generation != VACANT.generation => {
                Entity::new(index, record.generation)
            }
            _ => Entity::NULL,
        }
    }

    #[inline]
    pub(super) fn occupy(&mut self, entity: Entity, at: Location) {
        let (range, offset) = split(entity.index());
        let (records, record) =
            (&mut self.0[range], Record { generation: entity.generation(), at });
        if offset == records.len() {
            return records.push(record);
        }
        if offset > records.len() {
            records.resize(offset + 1, VACANT);
        }
        assert!(records[offset].generation == VACANT.generation, "{entity} is taken");
        records[offset] = record;
    }

    /// Occupies simulated indices that were never used, for consecutive rows.
    pub(super) fn occupy_fresh(&mut self, indices: std::ops::Range<u32>, first: Location) {
        assert!(self.0[0].len() <= indices.start as usize, "fresh indices are taken");
        self.0[0].resize(indices.start as usize, VACANT);
        let rows = first.row..first.row + indices.len() as u32;
        self.0[0].extend(rows.map(|row| Record { generation: 0, at: Location { row, ..first } }));
    }

    #[inline]
    pub(super) fn relocate(&mut self, entity: Entity, at: Location) {
        let (range, offset) = split(entity.index());
        self.0[range][offset].at = at;
    }

    #[inline]
    pub(super) fn vacate(&mut self, entity: Entity) {
        let (range, offset) = split(entity.index());
        self.0[range][offset].generation = VACANT.generation;
    }
}

/// Hands out the handles of one range. It is apart from the records, so that a system can reserve
/// handles while its queries read those.
pub(crate) struct Allocator {
    /// The next handle of each freed index, latest last.
    free: Vec<Entity>,
    fresh: std::ops::Range<u32>,
}

impl Allocator {
    /// Index 0 is the null entity's.
    pub(crate) fn simulated() -> Self {
        Self { free: Vec::new(), fresh: 1..LOCAL_BIT }
    }

    pub(crate) fn local() -> Self {
        Self { free: Vec::new(), fresh: LOCAL_BIT..2 * LOCAL_BIT }
    }

    #[inline]
    pub(crate) fn take(&mut self) -> Entity {
        self.free.pop().unwrap_or_else(|| Entity::new(self.take_fresh(1).start, 0))
    }

    #[inline]
    pub(super) fn has_freed(&self) -> bool {
        !self.free.is_empty()
    }

    #[inline]
    pub(super) fn take_fresh(&mut self, count: usize) -> std::ops::Range<u32> {
        assert!(count <= self.fresh.len(), "a world holds at most 2^30 entities");
        let start = self.fresh.start;
        self.fresh.start += count as u32;
        start..self.fresh.start
    }

    /// An index that has run out of generations retires.
    #[inline]
    pub(crate) fn release(&mut self, entity: Entity) {
        if entity.generation() < MAX_GENERATION {
            self.free.push(Entity::new(entity.index(), entity.generation() + 1));
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.free.clone_from(&other.free);
        self.fresh = other.fresh.clone();
    }
}

/// For each entity, a bit for each group of stores beside the tables that may mention it. Deleting
/// or listing an entity looks only in those. A bit too many costs time, and changes no answer.
#[derive(Default)]
pub(crate) struct Ties([Vec<u32>; 2]);

impl Ties {
    /// It has a name or an alias.
    pub(crate) const NAMED: u32 = 1;
    /// It serves as an id, or in one.
    pub(crate) const INFO: u32 = 2;
    /// It is a parent or a child.
    pub(crate) const HIERARCHY: u32 = 4;
    /// The bits that all other stores share.
    pub(crate) const STORES: u32 = !7;

    pub(super) fn store_bit(info: u32) -> u32 {
        8 << (info % Self::STORES.count_ones())
    }

    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> u32 {
        let (range, offset) = split(entity.index());
        self.0[range].get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn add(&mut self, entity: Entity, bits: u32) {
        let (range, offset) = split(entity.index());
        match self.0[range].get_mut(offset) {
            Some(ties) => *ties |= bits,
            None => self.extend(range, offset, bits),
        }
    }

    #[cold]
    fn extend(&mut self, range: usize, offset: usize, bits: u32) {
        self.0[range].resize((offset + 1).next_multiple_of(256), 0);
        self.0[range][offset] = bits;
    }

    #[inline]
    pub(super) fn clear(&mut self, entity: Entity) {
        let (range, offset) = split(entity.index());
        if let Some(ties) = self.0[range].get_mut(offset) {
            *ties = 0;
        }
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    pub(super) fn include(&mut self, other: &Self) {
        for (ours, theirs) in self.0.iter_mut().zip(&other.0) {
            ours.resize(ours.len().max(theirs.len()), 0);
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| *ours |= theirs);
        }
    }
}
