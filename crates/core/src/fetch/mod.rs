//! Turning the addresses that a query found into Rust's references, and proving that they don't overlap.

#![allow(unsafe_code)]

mod access;
mod arrange;
mod batches;
mod changes;
#[cfg(doctest)]
mod escapes;
mod fields;
mod finder;
mod iter;
mod joined;
mod leaves;
mod lent;
mod lookups;
mod loops;
mod observed;
mod params;
pub mod raw;
mod rows;
mod runner;
mod signatures;
mod stateful;

use crate::query::{Run, Slot};
pub use batches::BatchFields;
pub use changes::{Added, Changed, Mut};
pub use fields::{Fields, ReadOnly};
pub use iter::Iter;
pub use joined::{Of, Pair, PairTarget, PairTo, Var, Variable};
pub use leaves::{Cascade, Has, Slice, Target, Up, With, Without};
pub use lent::{Lent, Loan};
pub use lookups::Removed;
pub(crate) use observed::over_fields;
pub use observed::{ObserverFn, Trigger};
pub(crate) use params::Needs;
pub use params::{Param, ReadParam, SharedParam};
pub use rows::Rows;
pub(crate) use runner::{condition, once, over_batches, over_rows, over_rows_in_parallel};
pub use signatures::{BatchFn, OnceFn, Outcome, ParallelRowFn, RowFn};
pub use stateful::{Private, Reader, Writer};

/// What the derive of [`Fields`] needs.
#[doc(hidden)]
pub mod __fields {
    pub use super::fields::Source;
    pub use super::fields::sealed::Sealed;
}

// SAFETY: results hold addresses of entities, and of values that are `Send` and `Sync`. Only this module
// follows them, while it borrows the world that owns them.
unsafe impl Send for Slot {}
// SAFETY: as above.
unsafe impl Sync for Slot {}
// SAFETY: as above.
unsafe impl Send for Run {}
// SAFETY: as above.
unsafe impl Sync for Run {}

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
