//! Two fleets fight: a small game on the public API of Motes.
//!
//! `components.rs` has the data, `battle.flecs` sets the scene, and `systems.rs` plays it. All state
//! is in the world, so a snapshot can rewind the battle, and it is the same on any number of threads.
//! It serves `motes demo`, and its own API may change in any release.

#![forbid(unsafe_code)]

mod commands;
pub mod components;
mod picture;
mod systems;

use motes::prelude::*;
use motes::script::{Naming, Source};
use motes::{Error, ErrorKind, Result};

/// Shell lines worth typing while the battle runs, one per line.
pub const HINT: &str = "\
get $ Score
cat red.wing_0.fighter_17
tree blue.flagship
get blue.flagship.bow Position
query \"Design, Prefab\"
set Laser Gun {damage: 10}
spawn Cruiser 20
capture";

/// Adds the battle's components, systems, shell commands and scene to a world. Each [`World::progress`] then plays
/// a frame.
pub fn install(world: &mut World) -> Result<()> {
    components::register(world)?;
    systems::register(world)?;
    commands::register(world)?;
    let source = Source::new("battle.flecs", include_str!("battle.flecs"));
    let scene = world.add_script(&source, Naming::Stem)?;
    world.script_error(scene).map_or(Ok(()), |error| Err(Error::new(ErrorKind::Invalid, error)))
}
