//! What is stored where, and how much memory it takes.

use super::entities::Record;
use super::{Info, Store, Table, TableIdx};
use crate::{Entity, Id};

/// A link has two ends, each with its oldest link, and two neighbours.
const LINK_BYTES: usize = 6 * size_of::<u32>();
/// A side-stored value has an owner, and the owner a slot.
const SLOT_BYTES: usize = 2 * size_of::<u32>();

/// One table, from [`World::tables`](crate::World::tables).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TableUsage<'w> {
    /// A number that no other table has at present.
    pub number: u32,
    /// The ids that it stores. Side-stored ones, such as most pairs, are not among them.
    pub ids: &'w [Id],
    /// Its rows.
    pub entities: &'w [Entity],
    /// How many rows it has room for.
    pub capacity: usize,
    /// The bytes of its columns, without what the values point to.
    pub value_bytes: usize,
    /// The bytes of the table itself and of its list of entities.
    pub own_bytes: usize,
}

/// The bytes that a world's storage takes, from [`World::memory`](crate::World::memory).
///
/// Tables count with their spare room, and side stores without. What values point to is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// The records that say where each entity is.
    pub entity_index: usize,
    /// Tables, without their values.
    pub tables: usize,
    /// The values in tables.
    pub table_values: usize,
    /// The values in side stores, those of pairs included.
    pub side_values: usize,
    /// The links between entities.
    pub links: usize,
    /// What is known about each id.
    pub id_index: usize,
}

fn value_size(info: &Info) -> usize {
    info.data().map_or(0, |ty| ty.layout().size())
}

impl Store {
    pub(crate) fn table_usage(&self, at: TableIdx) -> TableUsage<'_> {
        let table = self.table(at);
        let row: usize = table.infos.iter().map(|&info| value_size(self.info(info))).sum();
        let lists = size_of_val(table.ids()) + table.entities.capacity() * size_of::<Entity>();
        TableUsage {
            number: at.0,
            ids: table.ids(),
            entities: table.entities(),
            capacity: table.capacity,
            value_bytes: row * table.capacity,
            own_bytes: size_of::<Table>() + lists,
        }
    }

    /// The bytes of an id's side-stored values, and of its links.
    pub(crate) fn side_bytes(&self, info: &Info) -> (usize, usize) {
        let holders: usize = info.sides().map(|side| side.holder_count()).sum();
        let links: usize = info.sides().map(|side| side.links.len()).sum();
        let values = match value_size(info) {
            0 => holders.div_ceil(8),
            size => holders * (size + SLOT_BYTES) + links * size,
        };
        (values, links * LINK_BYTES)
    }

    /// The entities that have a name and no parent, by index.
    pub(crate) fn named_roots(&self) -> impl Iterator<Item = Entity> {
        self.names.iter().flat_map(|names| names.roots.iter()).map(|index| self.at_index(index))
    }

    pub(crate) fn memory(&self) -> MemoryUsage {
        let records: usize = self.records.0.iter().map(Vec::capacity).sum();
        let mut memory =
            MemoryUsage { entity_index: records * size_of::<Record>(), ..MemoryUsage::default() };
        for table in self.tables().map(|table| self.table_usage(table)) {
            memory.tables += table.own_bytes;
            memory.table_values += table.value_bytes;
        }
        for (_, info) in self.live_infos() {
            let (values, links) = self.side_bytes(info);
            memory.side_values += values;
            memory.links += links;
            memory.id_index += size_of::<Info>() + size_of_val(info.tables());
        }
        memory
    }
}
