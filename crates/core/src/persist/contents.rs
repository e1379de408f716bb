//! A simulation as data that needs no world.

use super::{Plain, Schema};
use crate::entity::{LOCAL_BIT, MAX_GENERATION};
use crate::{Entity, Id};
use std::collections::BTreeMap;
use std::ops::Range;

/// The whole simulation, as [`World::contents`](crate::World::contents) gives it and
/// [`World::snapshot_from`](crate::World::snapshot_from) takes it.
///
/// Simulated entities have their own handles in it. A definition has the
/// [handle of its path](definition_handle), which is the same in every process.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    /// How the values are packed.
    pub schema: Schema,
    /// The path of each definition that is mentioned.
    pub definitions: BTreeMap<Entity, String>,
    /// Where handles come from: the main pool, then each id range.
    pub pools: Vec<Pool>,
    /// In the order of their subjects. None is empty.
    pub groups: Vec<Group>,
    /// The modules' own states, by name, each with its version.
    pub states: BTreeMap<String, (u32, Plain)>,
}

impl Contents {
    /// The group with this subject.
    pub fn group(&self, subject: &Subject) -> Option<&Group> {
        self.groups.get(self.groups.binary_search_by(|group| group.subject.cmp(subject)).ok()?)
    }
}

/// Some indices for entities. Its free list is the group [`Subject::Free`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pool {
    /// All of them.
    pub indices: Range<u32>,
    /// Those that no entity has had yet.
    pub unused: Vec<Range<u32>>,
}

/// Entities in order, with what they have in common, and their values.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// What it says of them.
    pub subject: Subject,
    /// The entities.
    pub entities: Vec<Entity>,
    /// In the order of their ids. Each has a row for each entity.
    pub columns: Vec<Column>,
}

/// What a [`Group`] says of its entities.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// They are the rows of the table of these ids, which ascend. Each live entity is in one table.
    Table(Vec<Id>),
    /// They hold this id beside their tables. The sources of a pair are in the order linked.
    Holders(Id),
    /// They are definitions with this id: a singleton, or systems that are switched off.
    Definitions(Id),
    /// They have switched this id off.
    Off(Id),
    /// They are the targets, in order, that the second entity has for the relationship. It has several.
    Targets(Entity, Entity),
    /// They have names. The one column, of the null id, has their UTF-8.
    Names,
    /// The same, for aliases.
    Aliases,
    /// They are the next handles of the pool at this position. The last is used first.
    Free(u32),
}

impl Subject {
    /// The ids that the entities hold, and that may have columns.
    pub fn ids(&self) -> &[Id] {
        match self {
            Self::Table(ids) => ids,
            Self::Holders(id) | Self::Definitions(id) => std::slice::from_ref(id),
            Self::Names | Self::Aliases => &[Id::NULL],
            Self::Off(_) | Self::Targets(..) | Self::Free(_) => &[],
        }
    }
}

impl Group {
    /// The column of an id, unless that is a tag.
    pub fn column(&self, id: Id) -> Option<&Column> {
        self.columns.get(self.columns.binary_search_by_key(&id, |column| column.id).ok()?)
    }
}

/// The values that a group's entities have of one id.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The id.
    pub id: Id,
    /// The place of their [`Form`](super::Form) in the schema. For names it is 0, and means nothing.
    pub form: u32,
    /// The packed values.
    pub rows: Packed,
}

/// A list of byte strings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packed {
    bytes: Vec<u8>,
    len: usize,
    /// The length of each, or 0 if those differ. Only then are there `ends`.
    width: usize,
    ends: Vec<usize>,
}

impl Packed {
    /// `bytes` cut into rows of one length, which is not 0. A rest is left out.
    pub fn uniform(mut bytes: Vec<u8>, width: usize) -> Self {
        let len = bytes.len().checked_div(width).unwrap_or(0);
        bytes.truncate(len * width);
        Self { bytes, len, width: if len == 0 { 0 } else { width }, ends: Vec::new() }
    }

    /// How many rows there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The length of each row, if all have the same, and that is not 0.
    pub fn width(&self) -> Option<usize> {
        Some(self.width).filter(|&width| width != 0)
    }

    /// All rows, one after the other.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// One row. Panics if there are not that many.
    #[inline]
    pub fn row(&self, at: usize) -> &[u8] {
        match self.width {
            0 => {
                &self.bytes[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
            }
            width => &self.bytes[at * width..][..width],
        }
    }

    /// Each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len).map(|at| self.row(at))
    }

    /// Appends a row.
    #[inline]
    pub fn push(&mut self, row: &[u8]) {
        if self.len == 0 {
            self.width = row.len();
        } else if self.width != row.len() && self.width != 0 {
            self.ends.extend((1..=self.len).map(|rows| rows * self.width));
            self.width = 0;
        }
        self.bytes.extend_from_slice(row);
        self.len += 1;
        if self.width == 0 {
            self.ends.push(self.bytes.len());
        }
    }
}

/// What stands for the definition at a path in [`Contents`] and in digests: a local handle made of 60
/// bits of the path's XXH3 hash.
pub fn definition_handle(path: &str) -> Entity {
    let hash = twox_hash::XxHash3_64::oneshot(path.as_bytes());
    Entity::new((hash as u32 % LOCAL_BIT) | LOCAL_BIT, (hash >> 32) as u32 & MAX_GENERATION)
}
