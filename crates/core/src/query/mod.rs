//! Queries, apart from Rust's types: from terms to the addresses of the values that match.

mod builder;
mod candidates;
mod matcher;
mod plan;
mod results;
mod state;
mod term;
mod untyped;

pub use builder::{Query, QueryBuilder};
pub use plan::MAX_TERMS;
pub(crate) use plan::{Plan, Step};
pub(crate) use results::{Results, Run, Slot};
pub(crate) use state::QueryState;
pub use term::Term;
pub(crate) use term::{Operator, Yield};
pub use untyped::{Field, Match};
