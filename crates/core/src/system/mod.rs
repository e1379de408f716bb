//! Systems, the phases that order them, and frames.

mod schedule;

pub(crate) use schedule::Schedule;
pub use schedule::Time;
