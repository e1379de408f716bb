//! An entity component system for games, with relationships, scripts, a shell and determinism.
//!
//! The core is at this crate's root; start at [`World`]. Each other layer is a module behind a
//! feature of its name. Those, and `threads` for parallel loops, are on by default. The feature
//! `watch` reloads scripts when their files change.

#![forbid(unsafe_code)]

#[cfg(all(feature = "save", not(target_family = "wasm")))]
mod disk;
#[cfg(all(feature = "shell", not(target_family = "wasm")))]
mod folder;
#[cfg(all(feature = "script", not(target_family = "wasm")))]
mod load;
#[cfg(all(doctest, feature = "shell"))]
mod manual;
mod previous;
mod read;
#[cfg(not(target_family = "wasm"))]
mod run;
#[cfg(all(feature = "save", not(target_family = "wasm")))]
mod save_files;
#[cfg(all(feature = "remote", not(target_family = "wasm")))]
mod serve;
#[cfg(all(feature = "watch", not(target_family = "wasm")))]
mod watch;

#[cfg(all(feature = "shell", not(target_family = "wasm")))]
pub use folder::{ResourceFolder, RootFolder};
#[cfg(all(feature = "script", not(target_family = "wasm")))]
pub use load::LoadScript;
pub use motes_core::*;
#[cfg(feature = "reflect")]
pub use motes_reflect as reflect;
#[cfg(feature = "remote")]
pub use motes_remote as remote;
#[cfg(feature = "save")]
pub use motes_save as save;
#[cfg(feature = "script")]
pub use motes_script as script;
#[cfg(feature = "shell")]
pub use motes_shell as shell;
#[cfg(feature = "stats")]
pub use motes_stats as stats;
pub use previous::{KeepPrevious, Previous};
pub use read::read_file;
#[cfg(not(target_family = "wasm"))]
pub use run::{Pacer, Run, system_clock};
#[cfg(all(feature = "save", not(target_family = "wasm")))]
pub use save_files::SaveFiles;
#[cfg(all(feature = "remote", not(target_family = "wasm")))]
pub use serve::Serve;
#[cfg(all(feature = "watch", not(target_family = "wasm")))]
pub use watch::ScriptWatcher;

/// What most programs need: `use motes::prelude::*`.
pub mod prelude {
    #[cfg(all(feature = "script", not(target_family = "wasm")))]
    pub use crate::LoadScript;
    #[cfg(not(target_family = "wasm"))]
    pub use crate::Run;
    #[cfg(all(feature = "save", not(target_family = "wasm")))]
    pub use crate::SaveFiles;
    #[cfg(feature = "save")]
    pub use crate::save::Saves;
    #[cfg(feature = "script")]
    pub use crate::script::Scripts;
    #[cfg(feature = "shell")]
    pub use crate::shell::Sessions;
    #[cfg(feature = "stats")]
    pub use crate::stats::Statistics;
    pub use crate::{Added, Changed, Fields, Mut, Removed};
    pub use crate::{
        Cascade, ChildOf, Commands, Component, Disabled, Entity, Has, Id, IsA, On, Prefab, Reflect,
        Rows, Signal, Spawn, Target, Term, Time, Trigger, Up, With, Without, World, builtin, id,
    };
    pub use crate::{KeepPrevious, Module, Previous, Private, Reader, Timer, Writer};
    #[cfg(all(feature = "remote", not(target_family = "wasm")))]
    pub use crate::{Serve, remote::Remote};
}
