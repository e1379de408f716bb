//! Scripts as entities, which are updated in place.

use std::sync::Arc;

use motes_core::{Entity, Error, ErrorKind, Result, Spawn, Text, World};
use motes_syntax::Span;
use motes_syntax::tree::Tree;

use super::naming::{name_for_saves, without_folder};
use super::{Naming, included_files, includes, parse, read, run, waiting};
use crate::budget::Meter;
use crate::fault::{At, Fault, Outcome, fail};
use crate::runtime::scripts::{Standing, State, state, store_error};
use crate::runtime::{self, Runtime};
use crate::unit::{Owner, Unit};
use crate::{Script, Source};

/// How many earlier versions of a script are kept for undo.
const MAX_VERSIONS: usize = 32;

fn component(world: &World, script: Entity) -> Result<&Script> {
    world.get::<Script>(script).ok_or_else(|| {
        Error::new(ErrorKind::Missing, format!("{} is not a script", world.path(script)))
    })
}

pub(crate) fn file(world: &World, script: Entity) -> Option<&str> {
    world.state::<Runtime>()?.managed.files.get(&script).map(String::as_str)
}

pub(super) fn source_of(world: &World, script: Entity, code: &str) -> Source {
    match file(world, script) {
        Some(file) => Source::file(file, code),
        None => Source::new(&world.path(script), code),
    }
}

/// Creates a script's entity and runs its code. The inner result is that of the run.
pub(crate) fn add(
    world: &mut World,
    meter: &Meter,
    source: &Source,
    naming: Naming,
) -> Result<(Entity, Outcome<()>)> {
    let tree = parse(source);
    let name = naming.name(world, source.name(), tree.as_deref().ok());
    create(world, meter, source, (name, without_folder(source.name())), tree)
}

/// Saves know the script by the second name, if it has a file and that name is free.
pub(super) fn create(
    world: &mut World,
    meter: &Meter,
    source: &Source,
    (name, in_saves): (&str, &str),
    tree: Outcome<Arc<Tree>>,
) -> Result<(Entity, Outcome<()>)> {
    let script = Script {
        filename: source.filename().into(),
        code: source.code().into(),
        error: Text::default(),
    };
    let script = world.spawn_with(&Spawn::new().name(name).definition(), script)?;
    if let Some(file) = source.filename() {
        name_for_saves(world, script, file, in_saves.len());
        Runtime::of(world).managed.files.insert(script, file.into());
    }
    Ok((script, apply(world, meter, script, source, tree)))
}

/// Makes a change to a script. If other code is in effect afterwards, its includers run again.
fn with_includers(
    world: &mut World,
    meter: &Meter,
    script: Entity,
    change: impl FnOnce(&mut World) -> Result<()>,
) -> Result<()> {
    let good = |world: &mut World| state(world, script).and_then(|s| s.standing.good.clone());
    let before = good(world);
    change(world)?;
    if good(world) != before {
        includes::run_includers(world, meter, script);
    }
    Ok(())
}

pub(crate) fn update(world: &mut World, meter: &Meter, script: Entity, code: &str) -> Result<()> {
    with_includers(world, meter, script, |world| replace(world, meter, script, code, true))
}

fn replace(
    world: &mut World,
    meter: &Meter,
    script: Entity,
    code: &str,
    keeps_old: bool,
) -> Result<()> {
    let source = source_of(world, script, code);
    replace_code(world, script, code, keeps_old)?;
    Ok(apply(world, meter, script, &source, parse(&source))?)
}

pub(crate) fn reload(world: &mut World, meter: &Meter, script: Entity) -> Result<()> {
    with_includers(world, meter, script, |world| reload_alone(world, meter, script))
}

pub(super) fn reload_alone(world: &mut World, meter: &Meter, script: Entity) -> Result<()> {
    let own = component(world, script)?;
    let Some(file) = file(world, script) else {
        let code = own.code().to_owned();
        return replace(world, meter, script, &code, true);
    };
    let source = read(world, file)?;
    let tree = parse(&source);
    if tree.is_ok() {
        replace_code(world, script, source.code(), true)?;
        mark_saved(world, script, None)?;
    }
    Ok(apply(world, meter, script, &source, tree)?)
}

pub(crate) fn undo(world: &mut World, meter: &Meter, script: Entity) -> Result<()> {
    component(world, script)?;
    let Some(code) = state(world, script).and_then(|state| state.earlier.pop_back()) else {
        let message = format!("{} has no earlier version", world.path(script));
        return Err(Error::new(ErrorKind::Missing, message));
    };
    let code = code.get().unwrap_or_default();
    with_includers(world, meter, script, |world| replace(world, meter, script, code, false))
}

pub(crate) fn saved_code(world: &World, script: Entity) -> Option<&str> {
    world.state::<Runtime>()?.managed.scripts.get(&script)?.saved.get()
}

pub(crate) fn mark_saved(world: &mut World, script: Entity, file: Option<&str>) -> Result<()> {
    let mut own = component(world, script)?.clone();
    if let Some(state) = state(world, script) {
        state.saved = own.code.clone();
    }
    file.map_or(Ok(()), |file| {
        own.filename = file.into();
        Runtime::of(world).managed.files.insert(script, file.into());
        world.set(script, own)
    })
}

/// Stores new code, and cancels the tasks of the old.
fn replace_code(world: &mut World, script: Entity, code: &str, keeps_old: bool) -> Result<()> {
    let mut own = world.get::<Script>(script).cloned().unwrap_or_default();
    let old = std::mem::replace(&mut own.code, code.into());
    if let Some(state) = state(world, script).filter(|_| keeps_old && old.get() != Some(code)) {
        state.earlier.drain(..state.earlier.len().saturating_sub(MAX_VERSIONS - 1));
        state.earlier.push_back(old);
    }
    if let Some(unit) = state(world, script).map(|state| state.standing.unit) {
        runtime::with_unit(world, unit, |world, unit| unit.cancel_tasks(world));
    }
    world.set(script, own)
}

fn state_or_new(world: &mut World, script: Entity) -> &mut State {
    if state(world, script).is_none() {
        let saved = world.get::<Script>(script).map(|own| own.code.clone()).unwrap_or_default();
        let runtime = Runtime::of(world);
        let unit = runtime.add_unit(Owner::Script(script), false);
        let standing = Standing { unit, good: None, is_broken: false, missing: None };
        let (earlier, includes) = Default::default();
        let state = State { standing, earlier, saved, includes, is_unparsed: false };
        runtime.managed.scripts.insert(script, state);
    }
    state(world, script).expect("it has one now")
}

/// Makes the world show new code, or else the last that worked.
pub(super) fn apply(
    world: &mut World,
    meter: &Meter,
    script: Entity,
    source: &Source,
    tree: Outcome<Arc<Tree>>,
) -> Outcome<()> {
    Runtime::of(world).managed.revision += 1;
    let own = state_or_new(world, script);
    (own.standing.missing, own.is_unparsed) = (None, tree.is_err());
    if let Ok(tree) = &tree {
        own.includes = included_files(source, tree);
    }
    let (unit, good) = (own.standing.unit, own.standing.good.clone());
    let outcome = tree.and_then(|tree| {
        let outcome = runtime::with_unit(world, unit, |world, unit| {
            let Err(failure) = run(world, meter, unit, source, &tree, &[]) else {
                return Ok(());
            };
            if failure.has_run {
                restore(world, meter, unit, good);
            }
            Err(failure.fault)
        });
        outcome.unwrap_or_else(|| fail(Span::default(), "a script can't be updated while it runs"))
    });
    runtime::with_unit(world, unit, |_, unit| unit.seal());
    if let Some(state) = state(world, script) {
        let standing = &mut state.standing;
        standing.is_broken = outcome.is_err();
        standing.good = outcome.is_ok().then(|| source.clone()).or(standing.good.take());
    }
    if let Some(missing) = outcome.as_ref().err().and_then(Fault::waits_for) {
        waiting::wait(world, script, missing.clone());
    }
    store_error(world, script, outcome.as_ref().err());
    outcome
}

/// After a failed run: runs the last good code again, or takes back all that the script did.
fn restore(world: &mut World, meter: &Meter, unit: &mut Unit, good: Option<Source>) {
    // The failure may be that the budget ran out.
    runtime::refill(world);
    let restored = match good {
        Some(good) => parse(&good).and_then(|tree| {
            run(world, meter, unit, &good, &tree, &[]).map_err(|failure| failure.fault)
        }),
        None => unit.release_all(world).at(Span::default()),
    };
    if let Err(fault) = restored {
        unit.halt(world);
        world.report(fault.to_error());
    }
}
