//! An entity component system for games, with relationships, scripts, a shell and determinism.
//!
//! The core is at this crate's root; start at [`World`]. Each other layer is a module behind a
//! feature of its name. Those, and `threads` for parallel loops, are on by default.

#![forbid(unsafe_code)]

#[cfg(all(doctest, feature = "reflect"))]
mod manual;
#[cfg(not(target_family = "wasm"))]
mod run;

pub use motes_core::*;
#[cfg(feature = "reflect")]
pub use motes_reflect as reflect;
#[cfg(not(target_family = "wasm"))]
pub use run::{Pacer, Run};

/// What most programs need: `use motes::prelude::*`.
pub mod prelude {
    #[cfg(not(target_family = "wasm"))]
    pub use crate::Run;
    pub use crate::{
        Cascade, ChildOf, Commands, Component, Disabled, Entity, Has, Id, IsA, On, Prefab, Reflect,
        Rows, Spawn, Target, Term, Time, Up, With, Without, World, builtin, id,
    };
}
