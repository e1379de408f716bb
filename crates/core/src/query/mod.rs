//! Queries, apart from Rust's types: from terms to the addresses of the values that match.
//!
//! [`lower`] turns terms into a [`Plan`]. For the world as it is, the [`planner`] orders its clauses
//! into operations, and a [`join`] runs those. It binds a free source from an [`index`], which may offer
//! too much, and then has [`seek`] decide. So each operator is written once, for a known source.

mod batches;
mod candidates;
mod changes;
mod check;
mod concern;
mod description;
mod explain;
mod groups;
mod index;
mod join;
mod keyed;
mod lineage;
mod lower;
mod plan;
mod planner;
mod probe;
mod removals;
mod results;
mod runs;
mod seek;
mod spell;
mod state;
mod term;

mod untyped;
mod validity;

pub(crate) use changes::{Owner, mark_writes};
pub(crate) use concern::Concern;
pub(crate) use description::Description;
pub(crate) use keyed::Buckets;
pub use keyed::{Index, Key};
pub use lower::{MAX_TERMS, MAX_VARIABLES};
pub(crate) use plan::{Plan, Step};
pub(crate) use probe::{Hit, Probe};
pub use removals::Removals;
pub(crate) use results::{Results, Run};
pub(crate) use spell::spell;
pub(crate) use state::QueryState;
pub(crate) use term::Yield;
pub use term::{MAX_SCOPE_DEPTH, Operand, Term, var};
pub use untyped::{Field, Match, Matches};
