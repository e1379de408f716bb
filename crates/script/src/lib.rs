//! Flecs Script for Motes: scenes, templates, reactivity, tasks, and reloading in place.
//!
//! ```
//! use motes_core::{Entity, World};
//! use motes_script::{Naming, Scripts, Source};
//!
//! let mut world = World::new();
//! let code = "struct Fuel(litres: i32)\n tug { Fuel: {40} }";
//! let script = world.add_script(&Source::new("dock", code), Naming::Stem)?;
//! let tug = world.lookup("tug");
//!
//! world.update_script(script, &code.replace("40", "55"))?;
//! assert_eq!(world.lookup("tug"), tug);
//! let litres = world.evaluate(Entity::NULL, "tug[Fuel].litres")?;
//! assert_eq!(litres.downcast::<i32>().ok(), Some(55));
//! # Ok::<(), motes_core::Error>(())
//! ```
//!
//! A script's tree is checked into a program (`check`, `program`), which is what runs (`run`). The
//! run records what each statement reads and owns (`unit`), and that record drives all later updates.

#![forbid(unsafe_code)]

mod api;
mod budget;
mod check;
mod declarations;
mod definitions;
mod fault;
mod future;
mod generator;
mod host;
pub mod input;
mod library;
mod load;
mod lone;
mod module;
mod persist;
mod program;
mod query_text;
mod references;
mod run;
mod runtime;
mod source;
mod types;
mod unit;
mod val;

pub use api::Scripts;
pub use budget::Budget;
pub use declarations::Declaration;
pub use definitions::Script;
pub use future::Future;
pub use load::Naming;
pub use lone::provisionally;
pub use program::function::{Call, Function, Param, TypedClosure};
pub use query_text::{ResultOptions, TextQuery, query_terms};
pub use source::Source;
