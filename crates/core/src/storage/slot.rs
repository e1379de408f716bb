//! One word that a query keeps of a match.

use crate::Entity;

/// What one field of a result is: the address of a value, or a target. All zeroes is an unset field.
#[derive(Clone, Copy)]
pub(crate) union Slot {
    pub(crate) cell: *mut u8,
    pub(crate) target: Entity,
    pub(crate) entities: *const Entity,
}

// SAFETY: it holds the address of entities, or of a value that is `Send` and `Sync`. That is followed only
// while the world that owns them is borrowed.
unsafe impl Send for Slot {}
// SAFETY: as above.
unsafe impl Sync for Slot {}

impl Slot {
    #[inline(always)]
    fn address(self) -> *mut u8 {
        // SAFETY: each field fills the bytes of an address, and it is not followed here.
        unsafe { self.cell }
    }

    #[inline(always)]
    pub(crate) fn is_set(self) -> bool {
        !self.address().is_null()
    }

    /// The cell that lies so many bytes further.
    #[inline(always)]
    pub(crate) fn offset(self, bytes: usize) -> Self {
        Self { cell: self.address().wrapping_add(bytes) }
    }

    /// Whether both are set, and to the same address.
    #[inline]
    pub(crate) fn is_same_cell(a: Self, b: Self) -> bool {
        a.is_set() && a.address() == b.address()
    }
}
