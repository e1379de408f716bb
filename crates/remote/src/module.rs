//! What the API needs in a world, and its limits.

use crate::routes;
use motes_core::{Component, Entity, Reflect, Result, Spawn, World, builtin};
use motes_script::TextQuery;
use motes_shell::Sessions;
use motes_stats::Statistics;

/// What one request may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most bytes in a reply. By default, 64 MiB.
    pub reply_bytes: usize,
    /// The most entities that a world may have for `GET /world`. By default, 250,000.
    pub world_entities: usize,
    /// The [steps](motes_core::QueryBuilder::budget) of a query. By default, 10 million.
    pub query_steps: u64,
    /// How many shell sessions clients may have open. By default, 64.
    pub sessions: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            reply_bytes: 64 << 20,
            world_entities: 250_000,
            query_steps: TextQuery::DEFAULT_BUDGET,
            sessions: 64,
        }
    }
}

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

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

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

pub(crate) fn limits(world: &World) -> Limits {
    world.state().copied().unwrap_or_default()
}
