//! Typed queries, systems and observers: turning the addresses that a query found into Rust's references,
//! and proving that they don't overlap.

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
mod query;
pub mod raw;
mod rows;
mod runner;
mod signatures;
mod stateful;
mod systems;

use crate::query::Run;
pub use batches::BatchFields;
pub use changes::{Added, Changed, Mut};
pub use fields::{Fields, ReadOnly};
pub use iter::Iter;
pub use joined::{Of, Pair, PairTarget, PairTo, Var, Variable};
pub use leaves::{Cascade, Has, Slice, Target, Up, With, Without};
pub use lent::{Lent, Loan};
pub use lookups::Removed;

pub use observed::{ObserverFn, Trigger};
pub use params::{Param, ReadParam, SharedParam};
pub use query::{Query, QueryBuilder};
pub use rows::Rows;
pub use signatures::{BatchFn, OnceFn, Outcome, ParallelRowFn, RowFn};
pub use stateful::{Private, Reader, Writer};

/// What the derive of [`Fields`] needs.
#[doc(hidden)]
pub mod __fields {
    pub use super::fields::Source;
    pub use super::fields::sealed::Sealed;
}

// SAFETY: it holds the address of entities. Only this module follows it, while it borrows their world.
unsafe impl Send for Run {}
// SAFETY: as above.
unsafe impl Sync for Run {}
