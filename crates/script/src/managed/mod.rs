//! Scripts as entities, which are updated in place.

mod declarations;
mod includes;
mod waiting;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use motes_core::{
    Component, Entity, Error, ErrorKind, Id, Reflect, Result, Spawn, Text, World, id,
};
use motes_syntax::Span;
use motes_syntax::tree::Tree;

pub use self::declarations::Declaration;
use self::declarations::declares;
pub(crate) use self::declarations::{declaration, entities};
pub(crate) use self::includes::include;
pub(crate) use self::waiting::{retry_waiting, run_again};
use crate::budget::Meter;
use crate::fault::{At, Fault, Missing, Outcome, fail};
use crate::run::Owner;
use crate::runtime::{self, Runtime, UnitId};
use crate::{Source, load};

/// How many earlier versions of a script are kept for undo.
const MAX_VERSIONS: usize = 32;

/// The component `flecs.script.Script`, which makes an entity a managed script.
///
/// Each entity that the script creates has the pair `(Script, script)`. Change the code with
/// [`Scripts::update_script`](crate::Scripts::update_script); setting the component runs nothing.
#[derive(Clone, Debug, Default, Component, Reflect)]
#[motes(path = "flecs.script.Script", traits(DontInherit, PairIsTag))]
pub struct Script {
    filename: Text,
    code: Text,
    error: Text,
}

impl Script {
    /// The file that it was loaded from, as that was given.
    pub fn filename(&self) -> Option<&str> {
        self.filename.get()
    }

    /// The latest code, even if it failed.
    pub fn code(&self) -> &str {
        self.code.get().unwrap_or_default()
    }

    /// Why the code, or its latest reaction to a change, failed.
    pub fn error(&self) -> Option<&str> {
        self.error.get()
    }

    #[inline]
    pub(crate) fn created(world: &World, script: Entity, entity: Entity) -> bool {
        world.owns(entity, (id::<Self>(), script))
    }

    #[inline]
    pub(crate) fn mark(world: &mut World, script: Entity, entity: Entity) -> Result<()> {
        world.add(entity, (id::<Self>(), script))
    }
}

/// How [`Scripts::add_script`](crate::Scripts::add_script) names the script's entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Naming {
    /// `scene` for `levels/scene.flecs`, unless that is taken or the script declares it.
    Stem,
    /// `scene.flecs`. If that is taken, it keeps as many of its folders as it needs.
    WithoutFolder,
    /// `levels/scene.flecs`.
    File,
}

#[derive(Default)]
pub(crate) struct Managed {
    scripts: BTreeMap<Entity, State>,
    /// Kept apart from the component, which any script or command can set.
    files: BTreeMap<Entity, String>,
    /// Goes up when what a script's statements without inputs own may have changed.
    pub(crate) revision: u64,
}

struct State {
    standing: Standing,
    earlier: VecDeque<Text>,
    /// The code as last loaded or saved.
    saved: Text,
    /// The files that the last code which parsed includes.
    includes: Vec<String>,
    /// The latest text did not parse.
    is_unparsed: bool,
}

/// What play can change about a script, since one that waits may come to run.
#[derive(Clone)]
pub(crate) struct Standing {
    pub(crate) unit: UnitId,
    /// The last code that worked, which is what the world shows.
    pub(crate) good: Option<Source>,
    /// The stored error is about the latest code, so no reaction of the last good code clears it.
    pub(crate) is_broken: bool,
    pub(crate) missing: Option<Missing>,
}

impl Managed {
    pub(crate) fn forget(&mut self, script: Entity) -> Option<UnitId> {
        self.revision += 1;
        self.files.remove(&script);
        self.scripts.remove(&script).map(|state| state.standing.unit)
    }

    pub(crate) fn standings(&self) -> impl Iterator<Item = (Entity, &Standing)> {
        self.scripts.iter().map(|(&script, state)| (script, &state.standing))
    }

    pub(crate) fn waits_for(&self, entity: Entity, id: Id) -> bool {
        self.standings().any(|(_, standing)| {
            matches!(standing.missing, Some(Missing::Component(e, i)) if (e, i) == (entity, id))
        })
    }
}

/// Takes a script back to an earlier moment, without any event.
pub(crate) fn go_back(world: &mut World, script: Entity, standing: &Standing, error: Option<&str>) {
    if let Some(Missing::Component(_, id)) = standing.missing {
        _ = runtime::watch(world, id, crate::run::Sense::Value);
    }
    state(world, script).into_iter().for_each(|state| state.standing = standing.clone());
    if world.get::<Script>(script).is_some_and(|own| own.error() != error) {
        world.get_mut::<Script>(script).into_iter().for_each(|own| own.error = error.into());
    }
}

fn state(world: &mut World, script: Entity) -> Option<&mut State> {
    Runtime::of(world).managed.scripts.get_mut(&script)
}

pub(crate) fn is_script(world: &mut World, script: Entity, unit: UnitId) -> bool {
    state(world, script).is_some_and(|state| state.standing.unit == unit)
}

fn component(world: &World, script: Entity) -> Result<&Script> {
    world.get::<Script>(script).ok_or_else(|| {
        Error::new(ErrorKind::Missing, format!("{} is not a script", world.path(script)))
    })
}

pub(crate) fn file(world: &World, script: Entity) -> Option<&str> {
    world.state::<Runtime>()?.managed.files.get(&script).map(String::as_str)
}

fn source_of(world: &World, script: Entity, code: &str) -> Source {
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
    let tree = source.parse();
    let file = source.name();
    let base = file.rsplit(['/', '\\']).next().unwrap_or(file);
    let stem = base.rsplit_once('.').map_or(base, |(stem, _)| stem);
    let is_declared = tree.as_ref().is_ok_and(|tree| declares(tree, tree.root(), stem));
    let is_free = !stem.is_empty() && !is_declared && world.child(Entity::NULL, stem).is_none();
    let name = match naming {
        Naming::Stem if is_free => stem,
        Naming::WithoutFolder => free_ending(world, file, base.len()),
        _ => file,
    };
    create(world, meter, source, name, tree)
}

/// The last parts of a path, at least so many bytes of them, and as few as make a name that is free.
fn free_ending<'f>(world: &World, file: &'f str, least: usize) -> &'f str {
    let mut endings = file.rmatch_indices(['/', '\\']).map(|(at, _)| &file[at + 1..]);
    let is_free =
        |name: &&str| name.len() >= least.max(1) && world.child(Entity::NULL, name).is_none();
    endings.find(is_free).unwrap_or(file)
}

fn create(
    world: &mut World,
    meter: &Meter,
    source: &Source,
    name: &str,
    tree: Outcome<Arc<Tree>>,
) -> Result<(Entity, Outcome<()>)> {
    let script = Script {
        filename: source.filename().into(),
        code: source.code().into(),
        error: Text::default(),
    };
    let script = world.spawn_with(&Spawn::new().name(name).definition(), script)?;
    Runtime::of(world).managed.files.extend(source.filename().map(|file| (script, file.into())));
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
    Ok(apply(world, meter, script, &source, source.parse())?)
}

pub(crate) fn reload(world: &mut World, meter: &Meter, script: Entity) -> Result<()> {
    with_includers(world, meter, script, |world| reload_alone(world, meter, script))
}

fn reload_alone(world: &mut World, meter: &Meter, script: Entity) -> Result<()> {
    let own = component(world, script)?;
    let Some(file) = file(world, script) else {
        let code = own.code().to_owned();
        return replace(world, meter, script, &code, true);
    };
    let source = load::read(world, file)?;
    let tree = source.parse();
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
fn apply(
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
        own.includes = load::included_files(source, tree);
    }
    let (unit, good) = (own.standing.unit, own.standing.good.clone());
    let outcome = tree.and_then(|tree| {
        let outcome = runtime::with_unit(world, unit, |world, unit| {
            let Err(failure) = load::run(world, meter, unit, source, &tree, &[]) else {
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
fn restore(world: &mut World, meter: &Meter, unit: &mut crate::run::Unit, good: Option<Source>) {
    // The failure may be that the budget ran out.
    runtime::refill(world);
    let restored = match good {
        Some(good) => good.parse().and_then(|tree| {
            load::run(world, meter, unit, &good, &tree, &[]).map_err(|failure| failure.fault)
        }),
        None => unit.release_all(world).at(Span::default()),
    };
    if let Err(fault) = restored {
        unit.halt(world);
        world.report(fault.to_error());
    }
}

fn store_error(world: &mut World, script: Entity, fault: Option<&Fault>) {
    let error = fault.map(|fault| fault.to_error().to_string());
    let Some(own) = world.get::<Script>(script).filter(|own| own.error() != error.as_deref())
    else {
        return;
    };
    let own = Script { error: error.as_deref().into(), ..own.clone() };
    if let Err(error) = world.set(script, own) {
        world.report(error);
    }
}

pub(crate) fn store_update_error(world: &mut World, script: Entity, fault: Option<&Fault>) {
    if state(world, script).is_some_and(|state| !state.standing.is_broken) {
        store_error(world, script, fault);
    }
}
