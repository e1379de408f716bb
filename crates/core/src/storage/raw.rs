//! Values as addresses, for bindings to languages that keep pointers.

use super::column::copy_value;
use super::types::{Type, Value, ValueRef};
use super::{Incoming, InfoIdx, Place, Store, TableFlags, Traits};
use crate::Entity;
use std::mem::MaybeUninit;

/// The most bytes of a value that are set aside on the stack while its row moves.
const STACKED: usize = 256;

/// The bytes of a value, where no change to the store moves them.
struct Bytes(*const u8, usize);

// SAFETY: `put_bytes` makes one only from a value of the id's type, which is `Copy`.
unsafe impl Incoming for Bytes {
    #[inline]
    fn is(&self, ty: &Type) -> bool {
        ty.layout().size() == self.1
    }

    #[inline]
    unsafe fn move_to(self, cell: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { copy_value(self.0, cell, self.1) }
    }
}

impl Store {
    /// Stores a copy of a value, and adds its id if need be. Returns none if the entity is not alive.
    ///
    /// # Safety
    /// The id has a type that is `Copy`, of this size. `bytes` are a value of it, aligned or not.
    #[inline(always)]
    pub(crate) unsafe fn put_bytes(
        &mut self,
        entity: Entity,
        at: InfoIdx,
        (bytes, size): (*const u8, usize),
    ) -> Option<()> {
        let (location, place) = (self.locate(entity)?, self.plain_place(at));
        if let Some(held) = self.owned(entity, place) {
            // SAFETY: both hold a value of the type, and the copy allows them to be the same.
            unsafe { copy_value(bytes, held.cell(), size) };
            self.note_raw_write(entity, at);
        } else if size <= STACKED && place == Place::Table(at) {
            let mut aside = MaybeUninit::<[u8; STACKED]>::uninit();
            // SAFETY: the value fits.
            unsafe { copy_value(bytes, aside.as_mut_ptr().cast(), size) };
            self.attach_in_table(entity, location, at, Some(Bytes(aside.as_ptr().cast(), size)));
        } else {
            // SAFETY: the caller's promise.
            let value = self.info(at).data().map(|ty| unsafe { Value::read_from(ty, bytes) });
            self.attach(entity, place, value);
        }
        Some(())
    }

    /// The value in the entity's own row, unless a write to it might have to be noted.
    #[inline(always)]
    pub(crate) fn untracked_cell(&self, entity: Entity, info: InfoIdx) -> Option<*mut u8> {
        let at = self.locate(entity)?;
        let table =
            self.tables.get(at.table.0 as usize).filter(|it| !it.is(TableFlags::TRACKED))?;
        Some(table.column(info)??.cell(at.row as usize))
    }

    /// Tells the change filters of a write. Snapshots take every value of a pinned id for written.
    #[inline(always)]
    pub(crate) fn note_raw_write(&self, owner: Entity, at: InfoIdx) {
        debug_assert!(self.info(at).has(Traits::PINNED));
        if self.info(at).is_tracked() {
            self.note_tracked_writes(&[owner], at);
        }
    }

    #[cold]
    pub(crate) fn note_tracked_writes(&self, owners: &[Entity], at: InfoIdx) {
        self.marks().written(at, owners, &[]);
    }
}

impl Value {
    /// A copy of the value at an address, which need not be aligned.
    ///
    /// # Safety
    /// The bytes are a value of `ty`, which is `Copy`.
    #[doc(hidden)]
    pub unsafe fn copied_from(ty: &Type, bytes: *const u8) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::read_from(ty, bytes) }
    }
}

impl ValueRef<'_> {
    /// Where the value is.
    #[doc(hidden)]
    pub fn as_ptr(self) -> *const u8 {
        self.ptr
    }
}
