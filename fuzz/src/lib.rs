//! What each fuzz target does with its input. A function here panics if a promise is broken.

mod checks;
mod game;
mod languages;
mod mutator;
mod saves;
pub mod seeds;
mod tools;
mod values;

pub use languages::{query, script_run, script_syntax};
pub use mutator::mutate;
pub use saves::{delta, recording, save};
pub use tools::{command_line, remote};
pub use values::{c_descriptor, json_value, json_world};
