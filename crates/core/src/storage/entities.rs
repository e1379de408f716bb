//! Which handles are alive, and where their rows are.

use super::table::TableIdx;
use crate::Entity;
use crate::entity::LOCAL_BIT;

/// Where an entity's row is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) table: TableIdx,
    pub(crate) row: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) generation: u32,
    pub(super) at: Location,
}

/// No handle has this generation, so one comparison tells whether a handle is alive.
pub(super) const VACANT: Record =
    Record { generation: u32::MAX, at: Location { table: TableIdx(0), row: 0 } };

/// The record of each index: the simulation's, then the local ones.
#[derive(Default)]
pub(crate) struct Records(pub(super) [Vec<Record>; 2]);

/// The records of the simulation, borrowed so that a loop can keep them in registers.
#[derive(Clone, Copy)]
pub(crate) struct Simulated<'a>(pub(super) &'a [Record]);

impl Simulated<'_> {
    #[inline(always)]
    pub(crate) fn locate(self, entity: Entity) -> Option<Location> {
        let record = self.0.get(entity.index() as usize)?;
        (record.generation == entity.generation()).then_some(record.at)
    }
}

/// An entity's item among the simulation's and the local ones. A local index fails the first bounds
/// check, and any other fails the second.
#[inline(always)]
fn item<T>([simulated, local]: &[Vec<T>; 2], index: u32) -> Option<&T> {
    match simulated.get(index as usize) {
        Some(item) => Some(item),
        None => local.get((index ^ LOCAL_BIT) as usize),
    }
}

#[inline(always)]
fn item_mut<T>([simulated, local]: &mut [Vec<T>; 2], index: u32) -> Option<&mut T> {
    match simulated.get_mut(index as usize) {
        Some(item) => Some(item),
        None => local.get_mut((index ^ LOCAL_BIT) as usize),
    }
}

fn split(index: u32) -> (usize, usize) {
    (usize::from(index & LOCAL_BIT != 0), (index & !LOCAL_BIT) as usize)
}

/// Appends the records of first generations in consecutive rows. Four of them are written as three vectors.
fn push_consecutive(records: &mut Vec<Record>, first: Location, count: usize) {
    let record =
        |at: usize| Record { generation: 0, at: Location { row: first.row + at as u32, ..first } };
    let step = Record { generation: 0, at: Location { table: TableIdx(0), row: 4 } };
    let (start, in_blocks) = (records.len(), count / 4 * 4);
    records.reserve(count);
    // SAFETY: a record is any three `u32`s, without padding. Each new one is written before it is counted.
    unsafe {
        let words = |four| std::mem::transmute::<[Record; 4], [u32; 12]>(four);
        // The compiler would take the vectors apart again if it knew the step.
        let (mut block, step) =
            (words(std::array::from_fn(record)), std::hint::black_box(words([step; 4])));
        for room in records.spare_capacity_mut()[..in_blocks].as_chunks_mut::<4>().0 {
            room.as_mut_ptr().cast::<[u32; 12]>().write(block);
            block.iter_mut().zip(step).for_each(|(word, step)| *word += step);
        }
        records.set_len(start + in_blocks);
    }
    records.extend((in_blocks..count).map(record));
}

impl Records {
    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Option<Location> {
        let record = item(&self.0, entity.index())?;
        (record.generation == entity.generation()).then_some(record.at)
    }

    /// The live entity with this index, or the null entity.
    #[inline]
    pub(crate) fn at_index(&self, index: u32) -> Entity {
        match item(&self.0, index) {
            Some(record) if record.generation != VACANT.generation => {
                Entity::new(index, record.generation)
            }
            _ => Entity::NULL,
        }
    }

    #[inline(always)]
    pub(super) fn occupy(&mut self, entity: Entity, at: Location) {
        let record = Record { generation: entity.generation(), at };
        let simulated = &mut self.0[0];
        if entity.index() as usize == simulated.len() && simulated.len() < simulated.capacity() {
            return simulated.push(record);
        }
        if item(&self.0, entity.index()).is_none() {
            self.extend_to(entity);
        }
        let vacant = self.record_mut(entity);
        assert!(vacant.generation == VACANT.generation, "{entity} is taken");
        *vacant = record;
    }

    #[cold]
    fn extend_to(&mut self, entity: Entity) {
        let (range, offset) = split(entity.index());
        self.0[range].resize(offset + 1, VACANT);
    }

    #[inline(always)]
    fn record_mut(&mut self, entity: Entity) -> &mut Record {
        item_mut(&mut self.0, entity.index()).expect("the entity has a record")
    }

    /// Occupies simulated indices that were never used, for consecutive rows.
    pub(super) fn occupy_fresh(&mut self, indices: std::ops::Range<u32>, first: Location) {
        if indices.is_empty() {
            return;
        }
        let mut beyond = self.0[0].iter().skip(indices.start as usize);
        assert!(beyond.all(|it| it.generation == VACANT.generation), "fresh indices are taken");
        self.0[0].resize(indices.start as usize, VACANT);
        push_consecutive(&mut self.0[0], first, indices.len());
    }

    #[inline]
    pub(super) fn relocate(&mut self, entity: Entity, at: Location) {
        self.record_mut(entity).at = at;
    }

    #[inline]
    pub(super) fn vacate(&mut self, entity: Entity) {
        self.record_mut(entity).generation = VACANT.generation;
    }
}

/// For each entity, a bit for each group of stores beside the tables that may mention it. Deleting
/// or listing an entity looks only in those. A bit too many costs time, and changes no answer.
#[derive(Default)]
pub(crate) struct Ties(pub(super) [Vec<u32>; 2]);

impl Ties {
    /// It has a name or an alias.
    pub(crate) const NAMED: u32 = 1;
    /// It serves as an id, or in one.
    pub(crate) const INFO: u32 = 2;
    /// It is a parent or a child.
    pub(crate) const HIERARCHY: u32 = 4;
    /// It is a parent. Most nodes of a tree are not, and this spares looking for their children.
    pub(crate) const PARENT: u32 = 8;
    /// The bits that all other stores share.
    pub(crate) const STORES: u32 = !15;

    pub(super) fn store_bit(info: u32) -> u32 {
        16 << (info % Self::STORES.count_ones())
    }

    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> u32 {
        item(&self.0, entity.index()).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn of_simulated_index(&self, index: u32) -> u32 {
        self.0[0].get(index as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub(super) fn add(&mut self, entity: Entity, bits: u32) {
        match item_mut(&mut self.0, entity.index()) {
            Some(ties) => *ties |= bits,
            None => self.extend(entity, bits),
        }
    }

    /// Those of the simulated entities whose indices are below `end`.
    #[inline]
    pub(super) fn of_simulated(&mut self, end: usize) -> &mut [u32] {
        if self.0[0].len() < end {
            self.0[0].resize(end.next_multiple_of(256), 0);
        }
        &mut self.0[0][..end]
    }

    #[cold]
    fn extend(&mut self, entity: Entity, bits: u32) {
        let (range, offset) = split(entity.index());
        self.0[range].resize((offset + 1).next_multiple_of(256), 0);
        self.0[range][offset] = bits;
    }

    #[inline]
    pub(super) fn clear(&mut self, entity: Entity) {
        item_mut(&mut self.0, entity.index()).map(std::mem::take);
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
