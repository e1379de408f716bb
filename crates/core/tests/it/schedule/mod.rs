//! The order of systems, time, messages and modules.

mod frames;
mod messages;
mod modules;
mod order;
mod parameters;
mod saved;
mod timers;

use crate::support::Log;
use motes_core::{Entity, Result, SystemBuilder, World};

/// Makes a system that logs its name.
fn cry(system: SystemBuilder<'_>, log: &Log, name: &str) -> Result<Entity> {
    let (log, name) = (log.clone(), name.to_owned());
    system.run(move || log.push(name.clone()))
}

fn frame(world: &mut World, log: &Log, dt: f32) -> String {
    world.progress(dt);
    log.take().join(" ")
}
