//! The rows of all entities that have the same table-stored ids.

use super::column::{Caught, Column, Held};
use super::info::InfoIdx;
use super::types::Type;
use crate::collections::{SmallMap, hash_of_type};
use crate::{Entity, Id};
use std::any::TypeId;
use std::sync::Arc;

/// A table's place in its world. It depends on history, so it never decides an order.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct TableIdx(pub(crate) u32);

bitflags::bitflags! {
    /// What a table's ids imply.
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub(crate) struct TableFlags: u16 {
        /// Its entities are outside the simulation.
        const LOCAL = 1;
        const PREFAB = 1 << 1;
        const DISABLED = 1 << 2;
        const HAS_BASE = 1 << 3;
        /// One of its ids has had a hook or an observer.
        const LISTENED = 1 << 4;
        /// One of its ids was deleted or redefined. It stays empty until it is collected.
        const RETIRED = 1 << 5;
        /// An instance needs more of a row than a plain copy gives.
        const COPIED_IN_PART = 1 << 6;
        /// One of its types is not `Clone`.
        const UNCLONABLE = 1 << 7;
        /// Its entities have the tag `Local`.
        const MARKED_LOCAL = 1 << 8;
        /// One of its types needs a drop.
        const DROPS = 1 << 9;
        /// Someone tracks the changes of one of its ids.
        const TRACKED = 1 << 15;
    }
}

const NO_COLUMN: u32 = u32::MAX;

/// The way from one table to another.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    pub(super) to: TableIdx,
    /// The column that only one of them has, if they differ in one component.
    pub(super) column: Option<u32>,
}

/// The columns of Rust types' components, placed by the types' hashes. It has only the first few, so it is
/// never full.
struct ByType([u8; ByType::SLOTS]);

impl ByType {
    const SLOTS: usize = 32;
    const MAX_COLUMNS: usize = 24;
    const VACANT: u8 = u8::MAX;

    fn insert(&mut self, ty: TypeId, column: usize) {
        let mut at = hash_of_type(ty) % Self::SLOTS;
        if column < Self::MAX_COLUMNS {
            while self.0[at] != Self::VACANT {
                at = (at + 1) % Self::SLOTS;
            }
            self.0[at] = column as u8;
        }
    }
}

/// Each column has room for `capacity` values, and the first `entities.len()` are initialised.
pub(crate) struct Table {
    pub(super) entities: Vec<Entity>,
    pub(super) capacity: usize,
    /// In the order of `infos`.
    pub(super) columns: Box<[(InfoIdx, Column)]>,
    column_of: SmallMap<u32>,
    by_type: ByType,
    /// Raised whenever rows come, go or move in memory.
    pub(super) version: u64,
    pub(super) flags: TableFlags,
    /// Tables that adding or removing one id, or copying a row, leads to.
    pub(super) edges: SmallMap<Edge>,
    /// In canonical order, as are `ids`.
    pub(super) infos: Box<[InfoIdx]>,
    pub(super) ids: Arc<[Id]>,
    /// Orders tables. It is the same in every world for the same ids.
    pub(super) key: u64,
}

impl Table {
    pub(super) fn new(parts: &[(InfoIdx, Id, Option<&Type>)], key: u64, flags: TableFlags) -> Self {
        let (mut columns, mut column_of) = (Vec::new(), SmallMap::default());
        let mut by_type = ByType([ByType::VACANT; ByType::SLOTS]);
        for &(info, id, ty) in parts {
            let host = ty.and_then(Type::component_id).filter(|_| id == Id::of(id.first()));
            host.into_iter().for_each(|host| by_type.insert(host, columns.len()));
            column_of.insert(info.0, ty.map_or(NO_COLUMN, |_| columns.len() as u32));
            columns.extend(ty.map(|ty| (info, Column::new(ty.clone()))));
        }
        Self {
            entities: Vec::new(),
            capacity: 0,
            columns: columns.into(),
            column_of,
            by_type,
            version: 0,
            flags,
            edges: SmallMap::default(),
            infos: parts.iter().map(|part| part.0).collect(),
            ids: parts.iter().map(|part| part.1).collect(),
            key,
        }
    }

    #[inline]
    pub(crate) fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[inline]
    pub(crate) fn ids(&self) -> &[Id] {
        &self.ids
    }

    #[inline]
    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    #[inline]
    pub(crate) fn is(&self, any_of: TableFlags) -> bool {
        self.flags.intersects(any_of)
    }

    #[inline]
    pub(crate) fn flags(&self) -> TableFlags {
        self.flags
    }

    /// Simulated tables come first, so that local ones never shift them.
    pub(crate) fn order(&self) -> (bool, u64) {
        (self.is(TableFlags::LOCAL), self.key)
    }

    #[inline]
    pub(crate) fn has(&self, info: InfoIdx) -> bool {
        self.column_of.get(info.0).is_some()
    }

    #[inline]
    pub(super) fn column_index(&self, info: InfoIdx) -> Option<u32> {
        self.column_of.get(info.0).filter(|&column| column != NO_COLUMN)
    }

    /// Whether it has an id, and its column unless that is a tag.
    #[inline]
    pub(super) fn column(&self, info: InfoIdx) -> Option<Option<&Column>> {
        Some(self.columns.get(self.column_of.get(info.0)? as usize).map(|(_, column)| column))
    }

    /// The column of a Rust type's component and its first cell, if that is quick to find.
    #[inline(always)]
    pub(super) fn column_of_type<T: 'static>(&self) -> Option<(&Column, *mut T)> {
        let mut at = hash_of_type(TypeId::of::<T>());
        loop {
            let slot = Some(self.by_type.0[at % ByType::SLOTS]).filter(|&it| it != ByType::VACANT);
            let (_, column) = self.columns.get(usize::from(slot?))?;
            if let Some(cells) = column.cells() {
                return Some((column, cells));
            }
            at = at % ByType::SLOTS + 1;
        }
    }

    /// What a row holds of an id. The next row's value follows it in memory.
    #[inline]
    pub(crate) fn held(&self, info: InfoIdx, row: u32) -> Option<Held<'_>> {
        let Some(column) = self.column(info)? else { return Some(Held::TAG) };
        assert!((row as usize) < self.entities.len());
        // SAFETY: the row is initialised.
        Some(unsafe { Held::new(column, row as usize) })
    }

    /// Makes room for more rows, and returns the first of them.
    #[inline]
    pub(super) fn reserve(&mut self, additional: usize) -> usize {
        let len = self.entities.len();
        if additional > self.capacity - len {
            self.set_capacity(len.saturating_add(additional).max(self.capacity * 2).max(4));
        }
        len
    }

    #[cold]
    pub(super) fn set_capacity(&mut self, capacity: usize) {
        assert!(self.entities.len() <= capacity);
        self.version += 1;
        // If a column fails to grow, no other may be believed to have room.
        self.capacity = self.capacity.min(capacity);
        self.entities.reserve_exact(capacity - self.entities.len());
        self.entities.shrink_to(capacity);
        self.columns.iter_mut().for_each(|(_, column)| column.set_capacity(capacity));
        self.capacity = capacity;
    }

    /// Ends the table with a row.
    ///
    /// # Safety
    /// There is room for it, and its cells are initialised before any is read or dropped.
    #[inline]
    pub(super) unsafe fn push(&mut self, entity: Entity) {
        let len = self.entities.len();
        // SAFETY: `entities` has room for `capacity` rows.
        unsafe {
            self.entities.as_mut_ptr().add(len).write(entity);
            self.entities.set_len(len + 1);
        }
        self.version += 1;
    }

    /// Removes a row, and returns the entity that moved into its place.
    ///
    /// # Safety
    /// `dispose` must move out or drop the row's value in each column, and must not panic.
    #[inline(always)]
    pub(super) unsafe fn swap_remove(
        &mut self,
        row: usize,
        mut dispose: impl FnMut(InfoIdx, &Column),
    ) -> Option<Entity> {
        let moved = self.entities.last().copied();
        self.entities.swap_remove(row);
        self.version += 1;
        let last = self.entities.len();
        for (info, column) in &self.columns {
            dispose(*info, column);
            // SAFETY: the last row is no longer counted, so its value can move.
            unsafe { column.copy_in(row, column.cell(last)) };
        }
        moved.filter(|_| row != last)
    }

    /// [`Table::swap_remove`], for values that need no drop.
    #[inline(always)]
    pub(super) fn swap_forget(&mut self, row: usize) -> Option<Entity> {
        let last = self.entities.len().checked_sub(1)?;
        let moved = self.entities.pop().filter(|_| row < last);
        self.version += 1;
        self.entities[row] = moved?;
        for (_, column) in &self.columns {
            // SAFETY: the last row is no longer counted, so its value can move to one that is.
            unsafe { column.copy_in(row, column.cell(last)) };
        }
        moved
    }

    pub(super) fn clear(&mut self, caught: &mut Caught) {
        let len = self.entities.len();
        self.entities.clear();
        self.version += 1;
        for (_, column) in &self.columns {
            // SAFETY: those rows were initialised, and are no longer counted.
            unsafe { column.drop_cells(0..len, caught) };
        }
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        let mut caught = Caught::default();
        self.clear(&mut caught);
        caught.resume();
    }
}
