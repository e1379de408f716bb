//! Systems, the phases that order them, and frames.

mod builder;
mod schedule;

pub use builder::SystemBuilder;
pub use schedule::Time;
pub(crate) use schedule::{Runner, Schedule};
