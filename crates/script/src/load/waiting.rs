//! Scripts that failed for the lack of something, and run again when it appears.

use motes_core::{Entity, World};
use motes_syntax::Span;

use super::managed::{apply, source_of};
use super::parse;
use crate::budget::Meter;
use crate::fault::Missing;
use crate::runtime::Runtime;
use crate::runtime::scripts::state;
use crate::unit::Sense;
use crate::{Script, run};

fn exists(world: &World, path: &str) -> bool {
    world.lookup_from(Entity::NULL, path).is_some()
}

pub(super) fn wait(world: &mut World, script: Entity, mut missing: Missing) {
    // What is there and still did not serve is not worth waiting for.
    match &mut missing {
        Missing::Name(paths) => paths.retain(|path| !exists(world, path)),
        Missing::Component(entity, id) if world.has(*entity, *id) => return,
        Missing::Component(_, id) => _ = run::watch(world, *id, Sense::Value),
    }
    state(world, script)
        .into_iter()
        .for_each(|state| state.standing.missing = Some(missing.clone()));
}

/// Runs one script again whose missing name or component has appeared. Returns whether it did.
pub(crate) fn retry_waiting(world: &mut World, meter: &Meter) -> bool {
    let Some(runtime) = world.state::<Runtime>() else { return false };
    let has_appeared = |missing: &Missing| match missing {
        Missing::Name(paths) => paths.iter().any(|path| exists(world, path)),
        Missing::Component(entity, id) => world.has(*entity, *id),
    };
    let due =
        runtime.managed.standings().filter(|(_, s)| s.missing.as_ref().is_some_and(has_appeared));
    let Some((script, _)) = due.min_by_key(|(_, standing)| standing.unit) else { return false };
    let length = run_again(world, meter, script);
    meter.steps(length as u64 + 1000, Span::default()).is_ok()
}

/// Runs a script's latest code from the start, and returns its length. An error is stored.
pub(super) fn run_again(world: &mut World, meter: &Meter, script: Entity) -> usize {
    let source = source_of(world, script, world.get::<Script>(script).map_or("", Script::code));
    _ = apply(world, meter, script, &source, parse(&source));
    source.code().len()
}
