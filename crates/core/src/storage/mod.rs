//! Where entities and their values live. This module keeps memory sound and both directions of
//! each index in step; the rules of the model and all callbacks are the world's business.

#![allow(unsafe_code)]

mod allocator;
mod bundle;
mod change;
mod column;
mod convoy;
mod copies;
mod direct;
mod entities;
mod forest;
mod image;
mod info;
mod jobs;
mod links;
mod marks;
mod mould;
mod names;
mod naming;
mod raw;
mod read;
mod registry;
mod relations;
mod roots;
mod side;
mod slot;
mod stamps;
mod subtree;
mod table;
mod tables;
pub(crate) mod types;
mod usage;
mod veil;

pub(crate) use allocator::{Allocator, Origin, PoolState};
pub use bundle::Bundle;
pub(crate) use change::Addition;
pub(crate) use column::{Caught, Held, Incoming};
pub(crate) use entities::{Location, Simulated, Ties};
pub(crate) use forest::{Forest, Parents};
pub(crate) use image::{Character, Draft, Image, Scene, SideView, TableView};
pub(crate) use info::{Info, InfoIdx, Listened, Place, Traits};
pub(crate) use jobs::Jobs;
pub(crate) use marks::{Interest, Marks, Reader, ReaderKey};
pub(crate) use relations::Depths;
pub(crate) use slot::Slot;
pub(crate) use subtree::Subtree;
pub(crate) use table::{Table, TableFlags, TableIdx};
pub use usage::{MemoryUsage, TableUsage};
pub(crate) use veil::Veil;

use crate::Id;
use crate::collections::{Paged, TypeMap};
use entities::Records;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use names::Names;
use std::collections::HashMap;

/// All entities, with their ids, values and names.
#[derive(Default)]
pub(crate) struct Store {
    records: Records,
    ties: Ties,
    tables: Vec<Table>,
    /// The tables that are not retired, by key.
    table_index: HashTable<TableIdx>,
    vacant_tables: Vec<TableIdx>,
    infos: Vec<Info>,
    /// One more than the place of each entity's info.
    info_of: Paged<u32>,
    derived_ids: HashMap<Id, InfoIdx, FixedState>,
    /// Tables may still mention retired infos. Vacant ones can be reused.
    retired_infos: Vec<InfoIdx>,
    vacant_infos: Vec<InfoIdx>,
    /// For each bit of [`Ties`], the infos whose side stores it stands for.
    tied: [Vec<InfoIdx>; 32],
    /// The simulation's, then the local ones.
    names: [Names; 2],
    aliases: [Names; 2],
    name_buffer: String,
    known_roots: roots::KnownRoots,
    bundles: TypeMap<bundle::Plan>,
    /// Raised by every structural change. While it stays, so do all addresses.
    version: u64,
    /// Raised when what is cached about ids and tables is no longer true.
    epoch: u64,
    /// The tables in order of creation, since the epoch began.
    new_tables: Vec<TableIdx>,
    readers: marks::Readers,
    era: stamps::Stamp,
    /// A table with the tag `Disabled` has been made.
    has_disabled: bool,
    /// The events that someone waits for on every id.
    listened_everywhere: Listened,
    /// Empty, except while an observer's query is searched.
    veil: Veil,
    /// The host's threads, for parallel loops.
    pub(crate) pool: Option<Box<dyn crate::ThreadPool>>,
    pub(crate) caught: Caught,
}

impl Store {
    pub(crate) fn new() -> Self {
        let mut store = Self::default();
        for local in [false, true] {
            store.find_or_make_table(local, Vec::new());
        }
        store
    }

    #[inline]
    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    #[inline]
    pub(crate) fn epoch(&self) -> u64 {
        self.epoch
    }

    /// False in most worlds, which have never disabled anything.
    #[inline]
    pub(crate) fn has_disabled(&self) -> bool {
        self.has_disabled
    }

    fn begin_epoch(&mut self) {
        self.epoch += 1;
        self.version += 1;
        self.bundles = TypeMap::default();
        self.new_tables.clear();
    }
}
