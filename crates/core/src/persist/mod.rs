//! What it takes to write a world down: plain values, codecs, and the state of modules.
//!
//! Games use the saves built on this. It is for authors of modules, and of other formats.

mod codec;
mod plain;
mod state;

pub use plain::Plain;
pub(crate) use state::{Copies, Registry};
pub use state::{Reading, State};
