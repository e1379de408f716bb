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
mod threads;
mod time;
mod timers;

pub use builder::SystemBuilder;
pub(crate) use measure::Work;
pub use measure::{Cost, Measurements};
pub use messages::Message;
pub use modules::Module;
pub(crate) use private::{by_path, misfit};
pub use schedule::SystemKind;
pub(crate) use schedule::{Condition, Runner, Schedule};
pub use threads::ThreadPool;
pub(crate) use threads::for_each_part;
pub use time::Time;
pub use timers::Timer;
