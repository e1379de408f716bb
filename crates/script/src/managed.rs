//! Scripts as entities, which are updated in place.

use std::collections::{BTreeMap, VecDeque};

use motes_core::{
    Component, Entity, Error, ErrorKind, Id, Reflect, Result, Spawn, Text, World, id,
};
use motes_syntax::tree::{ExprKind, Stmt, StmtKind, Tree, VariableKind};
use motes_syntax::{Span, split_path, unescape_name};

use crate::budget::Meter;
use crate::fault::{At, Fault, Missing, Outcome, fail};
use crate::run::{Claimed, Owner};
use crate::runtime::{self, Runtime, UnitId};
use crate::{Source, load};

/// How many earlier versions of a script are kept for undo.
pub const MAX_VERSIONS: usize = 32;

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
    /// `levels/scene.flecs`.
    File,
}

/// The first statement that declares an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The managed script that has the statement.
    pub script: Entity,
    /// The template whose body holds it, or the null entity.
    pub template: Entity,
    /// Where it starts, in bytes.
    pub offset: usize,
}

#[derive(Default)]
pub(crate) struct Managed {
    scripts: BTreeMap<Entity, State>,
    waiting: BTreeMap<Entity, Missing>,
    /// Kept apart from the component, which any script or command can set.
    files: BTreeMap<Entity, String>,
}

struct State {
    unit: UnitId,
    /// The last code that worked, which is what the world shows.
    good: Option<Source>,
    earlier: VecDeque<Text>,
    /// The code as last loaded or saved.
    saved: Text,
    /// The stored error is about the latest code, so no reaction of the last good code clears it.
    is_broken: bool,
}

impl Managed {
    pub(crate) fn forget(&mut self, script: Entity) -> Option<UnitId> {
        self.waiting.remove(&script);
        self.files.remove(&script);
        self.scripts.remove(&script).map(|state| state.unit)
    }

    pub(crate) fn waits_for(&self, entity: Entity, id: Id) -> bool {
        self.waiting
            .values()
            .any(|missing| matches!(missing, Missing::Component(e, i) if (*e, *i) == (entity, id)))
    }
}

fn state(world: &mut World, script: Entity) -> Option<&mut State> {
    Runtime::of(world).managed.scripts.get_mut(&script)
}

pub(crate) fn is_script(world: &mut World, script: Entity, unit: UnitId) -> bool {
    state(world, script).is_some_and(|state| state.unit == unit)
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
    let name = if naming == Naming::Stem && is_free { stem } else { file };
    let script = Script {
        filename: source.filename().into(),
        code: source.code().into(),
        error: Text::default(),
    };
    let script = world.spawn_with(&Spawn::new().name(name).definition(), script)?;
    Runtime::of(world).managed.files.extend(source.filename().map(|file| (script, file.into())));
    Ok((script, apply(world, meter, script, source, tree)))
}

/// Whether the statements declare this name in their own scope.
fn declares(tree: &Tree, stmts: &[Stmt], name: &str) -> bool {
    let is_it = |path: Span| unescape_name(split_path(&tree[path]).0) == name;
    let names = |label| match tree[label] {
        motes_syntax::tree::Expr { span, kind: ExprKind::Name } => is_it(span),
        other => tree[other.span].trim_matches(['"', '`']) == name,
    };
    stmts.iter().any(|stmt| match stmt.kind {
        StmtKind::Module(path) => is_it(path),
        StmtKind::Entity(entity) => tree[entity].label.is_some_and(names),
        StmtKind::Equals { left, .. } => names(left),
        StmtKind::Template(template) => tree[template].name.is_some_and(is_it),
        StmtKind::Function(function) => is_it(tree[function].name),
        StmtKind::Variable(variable) => match tree[variable].value.map(|value| tree[value].kind) {
            Some(ExprKind::New(entity)) if tree[entity].label.is_some_and(names) => true,
            _ => tree[variable].kind != VariableKind::Const && is_it(tree[variable].name),
        },
        StmtKind::PairScope(pair, body) => {
            matches!(tree[pair].kind, ExprKind::Pair(a, b) if names(a) || names(b))
                || declares(tree, &tree[body], name)
        }
        StmtKind::With(_, body) => declares(tree, &tree[body], name),
        StmtKind::For(each) => declares(tree, &tree[tree[each].body], name),
        StmtKind::If(branches) => {
            tree[branches].iter().any(|b| declares(tree, &tree[b.body], name))
        }
        _ => false,
    })
}

/// Loads an included file as a script of its own, unless it is one already.
pub(crate) fn include(world: &mut World, meter: &Meter, file: &str, span: Span) -> Outcome<()> {
    let is_it = |&script: &Entity| {
        world
            .get::<Script>(script)
            .and_then(Script::filename)
            .is_some_and(|name| load::tidy(name) == file)
    };
    let Some(loaded) = world.owners(id::<Script>()).into_iter().find(is_it) else {
        let source = load::read(world, file).at(span)?;
        return add(world, meter, &source, Naming::File).at(span)?.1;
    };
    match state(world, loaded) {
        Some(state) if state.is_broken && state.good.is_none() => {
            let reloaded = reload(world, meter, loaded);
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

pub(crate) fn update(world: &mut World, meter: &Meter, script: Entity, code: &str) -> Result<()> {
    let source = source_of(world, script, code);
    replace_code(world, script, code, true)?;
    Ok(apply(world, meter, script, &source, source.parse())?)
}

pub(crate) fn reload(world: &mut World, meter: &Meter, script: Entity) -> Result<()> {
    let own = component(world, script)?;
    let Some(file) = file(world, script) else {
        let code = own.code().to_owned();
        return update(world, meter, script, &code);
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
    let source = source_of(world, script, code.get().unwrap_or_default());
    replace_code(world, script, source.code(), false)?;
    Ok(apply(world, meter, script, &source, source.parse())?)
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

fn replace_code(world: &mut World, script: Entity, code: &str, keeps_old: bool) -> Result<()> {
    let mut own = world.get::<Script>(script).cloned().unwrap_or_default();
    let old = std::mem::replace(&mut own.code, code.into());
    if let Some(state) = state(world, script).filter(|_| keeps_old && old.get() != Some(code)) {
        state.earlier.drain(..state.earlier.len().saturating_sub(MAX_VERSIONS - 1));
        state.earlier.push_back(old);
    }
    world.set(script, own)
}

/// Makes the world show new code, or else the last that worked.
fn apply(
    world: &mut World,
    meter: &Meter,
    script: Entity,
    source: &Source,
    tree: Outcome<Tree>,
) -> Outcome<()> {
    let saved = world.get::<Script>(script).map(|own| own.code.clone()).unwrap_or_default();
    let runtime = Runtime::of(world);
    runtime.managed.waiting.remove(&script);
    if !runtime.managed.scripts.contains_key(&script) {
        let unit = runtime.add_unit(Owner::Script(script));
        let state = State { unit, good: None, earlier: VecDeque::new(), saved, is_broken: false };
        runtime.managed.scripts.insert(script, state);
    }
    let State { unit, good, .. } = &runtime.managed.scripts[&script];
    let (unit, good) = (*unit, good.clone());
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
    if let Some(state) = state(world, script) {
        state.is_broken = outcome.is_err();
        state.good = outcome.is_ok().then(|| source.clone()).or(state.good.take());
    }
    if let Some(missing) = outcome.as_ref().err().and_then(Fault::waits_for) {
        wait(world, script, missing.clone());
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
    if state(world, script).is_some_and(|state| !state.is_broken) {
        store_error(world, script, fault);
    }
}

fn exists(world: &World, path: &str) -> bool {
    world.lookup_from(Entity::NULL, path).is_some()
}

fn wait(world: &mut World, script: Entity, mut missing: Missing) {
    // What is there and still did not serve is not worth waiting for.
    match &mut missing {
        Missing::Name(paths) => paths.retain(|path| !exists(world, path)),
        Missing::Component(entity, id) if world.has(*entity, *id) => return,
        Missing::Component(_, id) => _ = runtime::watch(world, *id),
    }
    Runtime::of(world).managed.waiting.insert(script, missing);
}

/// Runs one script again whose missing name or component has appeared. Returns whether it did.
pub(crate) fn retry_waiting(world: &mut World, meter: &Meter) -> bool {
    let Some(runtime) = world.state::<Runtime>() else { return false };
    let has_appeared = |missing: &Missing| match missing {
        Missing::Name(paths) => paths.iter().any(|path| exists(world, path)),
        Missing::Component(entity, id) => world.has(*entity, *id),
    };
    let Some((&script, _)) = runtime.managed.waiting.iter().find(|(_, m)| has_appeared(m)) else {
        return false;
    };
    let source = source_of(world, script, world.get::<Script>(script).map_or("", Script::code));
    // Its error is stored, as the first one was.
    _ = apply(world, meter, script, &source, source.parse());
    meter.steps(source.code().len() as u64 + 1000, Span::default()).is_ok()
}

pub(crate) fn includes(world: &World, script: Entity) -> Option<Vec<Entity>> {
    let wanted =
        load::included_files(&source_of(world, script, world.get::<Script>(script)?.code()));
    let files = world.state::<Runtime>()?.managed.files.iter();
    Some(files.filter(|(_, file)| wanted.contains(&load::tidy(file))).map(|(&s, _)| s).collect())
}

pub(crate) fn entities(world: &World, script: Entity) -> Option<Vec<(usize, Entity)>> {
    let runtime = world.state::<Runtime>()?;
    let claims = runtime.unit(runtime.managed.scripts.get(&script)?.unit)?.claims_under(0);
    let written = claims.filter(|c| c.id == Id::NULL && c.is_written && world.is_alive(c.entity));
    let mut entities: Vec<_> = written.map(|claim| (claim.at as usize, claim.entity)).collect();
    entities.sort_by_key(|&(offset, _)| offset);
    Some(entities)
}

pub(crate) fn declaration(world: &World, entity: Entity) -> Option<Declaration> {
    let runtime = world.state::<Runtime>()?;
    let find = |unit: UnitId| {
        let claims = runtime.unit(unit)?.claims_under(0);
        let declaring = claims.filter(|c| c.entity == entity && c.id == Id::NULL && c.is_written);
        declaring.min_by_key(|claim| (claim.layer, claim.at)).copied()
    };
    let scripts = runtime.managed.scripts.iter();
    let in_scripts =
        scripts.filter_map(|(&script, state)| Some((script, Entity::NULL, find(state.unit)?)));
    let instances = world.ancestors(entity, motes_core::builtin::CHILD_OF).flat_map(|instance| {
        world
            .ids(instance)
            .into_iter()
            .filter_map(move |id| runtime.instances.get(&(instance, id.first())))
    });
    let in_templates = instances.filter_map(|&unit| {
        let claim = find(unit)?;
        let template = runtime.unit(unit)?.template_of(claim.layer)?;
        let defines = |state: &State| {
            let id = world.find_id(id::<crate::definitions::Template>());
            runtime.unit(state.unit).is_some_and(|unit| {
                unit.claims_under(0).any(|c| (c.entity, c.id) == (template, id))
            })
        };
        Some((
            *runtime.managed.scripts.iter().find(|(_, state)| defines(state))?.0,
            template,
            claim,
        ))
    });
    // The statement that created it comes before those that only open it.
    let (script, template, claim) =
        in_scripts.chain(in_templates).min_by_key(|found| found.2.what == Claimed::Opened)?;
    Some(Declaration { script, template, offset: claim.at as usize })
}
