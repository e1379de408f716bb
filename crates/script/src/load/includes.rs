//! Managed scripts that include one another.

use motes_core::{Entity, World, id};
use motes_syntax::Span;

use super::files::{read, tidy};
use super::managed::{apply, create, reload_alone};
use super::naming::free_name;
use super::parse;
use super::waiting::run_again;
use crate::Script;
use crate::budget::Meter;
use crate::fault::{At, Outcome, fail};
use crate::runtime::Runtime;
use crate::runtime::scripts::{State, state};

/// Loads an included file as a script of its own, unless it is one already. It gets the
/// names, for its entity and for saves, if they are free.
pub(super) fn include(
    world: &mut World,
    meter: &Meter,
    file: &str,
    (name, in_saves): (&str, &str),
    span: Span,
) -> Outcome<()> {
    let is_it = |&script: &Entity| {
        world
            .get::<Script>(script)
            .and_then(Script::filename)
            .is_some_and(|name| tidy(name) == file)
    };
    let Some(loaded) = world.owners(id::<Script>()).into_iter().find(is_it) else {
        let source = read(world, file).at(span)?;
        let name = free_name(world, file, name.len());
        return create(world, meter, &source, (name, in_saves), parse(&source)).at(span)?.1;
    };
    match state(world, loaded) {
        Some(state) if state.standing.is_broken && state.standing.good.is_none() => {
            let reloaded = reload_alone(world, meter, loaded);
            reloaded.or_else(|error| {
                fail(
                    span,
                    format!(
                        "`{file}` still fails: {}",
                        error.to_string().lines().next().unwrap_or("")
                    ),
                )
            })
        }
        _ => Ok(()),
    }
}

/// The scripts that a script includes directly.
fn includes(world: &World, script: Entity) -> Vec<Entity> {
    let Some(managed) = world.state::<Runtime>().map(|runtime| &runtime.managed) else {
        return Vec::new();
    };
    let wanted = managed.scripts.get(&script).map_or(&[][..], |state| &state.includes);
    let files = managed.files.iter().filter(|(_, file)| wanted.contains(&tidy(file)));
    files.map(|(&included, _)| included).collect()
}

/// Runs the scripts again that include a changed one, each after all that it includes.
pub(super) fn run_includers(world: &mut World, meter: &Meter, changed: Entity) {
    let scripts: Vec<_> = Runtime::of(world).managed.scripts.keys().copied().collect();
    let others = scripts.into_iter().filter(|&script| script != changed);
    let mut pending: Vec<_> = others.map(|script| (script, includes(world, script))).collect();
    pending.retain(|(_, included)| !included.is_empty());
    let mut updated = vec![changed];
    while !pending.is_empty() {
        let is_pending = |script: &Entity| pending.iter().any(|other| other.0 == *script);
        // In a cycle none is free to go first.
        let next = pending.iter().position(|(_, included)| !included.iter().any(is_pending));
        let (script, included) = pending.remove(next.unwrap_or(0));
        if included.iter().any(|other| updated.contains(other)) {
            crate::runtime::refill(world);
            updated.extend(run_includer(world, meter, script).then_some(script));
        }
    }
}

/// Returns whether the script has run well.
fn run_includer(world: &mut World, meter: &Meter, script: Entity) -> bool {
    let own = world.get::<Script>(script).cloned().unwrap_or_default();
    let Some(State { standing, is_unparsed, .. }) = state(world, script) else { return false };
    match standing.good.clone().filter(|_| *is_unparsed) {
        // Its latest text does not parse. That error stays, and the code in effect runs.
        Some(good) => {
            let outcome = apply(world, meter, script, &good, parse(&good));
            if let Some(state) = state(world, script) {
                (state.standing.is_broken, state.is_unparsed) = (true, true);
            }
            world.set(script, own).is_ok() && outcome.is_ok()
        }
        None => {
            run_again(world, meter, script);
            state(world, script).is_some_and(|state| !state.standing.is_broken)
        }
    }
}
