//! Systems, the phases that order them, frames, and modules.

mod builder;
mod define;
mod frame;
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
mod unread;

pub use builder::SystemBuilder;
pub(crate) use builder::Uses;
pub use messages::Message;
pub use modules::Module;
pub use schedule::SystemKind;
pub(crate) use schedule::{Condition, Runner, Schedule};
pub use time::Time;
pub use timers::Timer;
