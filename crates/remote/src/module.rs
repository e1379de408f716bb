//! What the API needs in a world.

use crate::Limits;
use crate::routes::{self, VERSION};
use motes_core::{Component, Entity, Reflect, Result, Spawn, World, builtin};
use motes_shell::Sessions;
use motes_stats::Statistics;

/// How the program was built.
#[derive(Component, Reflect, Clone, Default)]
#[motes(path = "flecs.core.BuildInfo", traits(Local, DontInherit))]
struct BuildInfo {
    compiler: String,
    addons: Vec<String>,
    flags: Vec<String>,
    version: String,
    debug: bool,
    sanitize: bool,
    perf_trace: bool,
}

/// Adds what the API needs to a world: scripts, the shell, units and statistics.
///
/// [`respond`](crate::respond) does so itself, with the default limits. Calling this first sets
/// others, and lets statistics start before the first request.
pub fn import(world: &mut World, limits: Limits) -> Result<()> {
    if world.state::<Limits>().is_none() {
        world.outside_modules(define)?;
    }
    *world.state_mut() = limits;
    Ok(())
}

fn define(world: &mut World) -> Result<()> {
    world.import_shell()?;
    motes_reflect::units::import(world)?;
    world.import_stats()?;
    let module = world.ensure_path(Entity::NULL, "flecs.rest", &Spawn::new().definition())?;
    world.add(module, builtin::MODULE)?;
    let addons = ["doc", "json", "meta", "pipeline", "rest", "script", "shell", "stats", "units"];
    let build = BuildInfo {
        compiler: "rustc".into(),
        addons: addons.map(String::from).into(),
        // At a plain space, the Explorer's status bar would wrap and hide the rest.
        version: format!("4.1\u{a0}(Motes\u{a0}{VERSION})"),
        debug: cfg!(debug_assertions),
        ..BuildInfo::default()
    };
    world.set(builtin::WORLD, build)?;
    let capture = world.after_each_frame("flecs.rest.Capture", routes::end_capture)?;
    world.make_permanent(capture)?;
    world.make_permanent(module)
}
