//! Systems, the phases that order them, frames, and modules.

mod builder;
mod define;
mod frame;
mod measure;
mod messages;
mod modules;
mod order;
mod pass;
mod pipelines;
mod private;
mod schedule;
mod services;
mod time;
mod timers;

pub use builder::SystemBuilder;
pub(crate) use measure::Work;
pub use measure::{Cost, Measurements};
pub use messages::Message;
pub use modules::Module;
pub use schedule::SystemKind;
pub(crate) use schedule::{Condition, Runner, Schedule};
pub use time::Time;
pub use timers::Timer;
