//! Checking and running a whole script, with the files that it includes.
//!
//! What a managed script includes is managed too, so the parts call each other.

mod files;
mod includes;
pub(crate) mod managed;
mod naming;
mod waiting;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use motes_core::{Entity, World};
use motes_syntax::Span;
use motes_syntax::tree::{Stmt, StmtKind, Tree};

pub(crate) use self::files::read;
use self::files::{beside, included_path, tidy};
pub use self::naming::Naming;
pub(crate) use self::waiting::retry_waiting;
use crate::budget::Meter;
use crate::check::Checker;
use crate::fault::{At, Fault, Outcome, fail};
use crate::run::Runner;
use crate::runtime::{self, Runtime};
use crate::unit::{Body, Claim, Owner, Unit};
use crate::{Script, Source};

/// What an `include` costs in steps and in depth.
const INCLUDE: (u64, u64) = (10_000, 14);

fn parse(source: &Source) -> Outcome<Arc<Tree>> {
    source.tree().map_err(Fault::located)
}

/// Runs a script once. `includers` are the files that led to it.
pub(crate) fn run_once(
    world: &mut World,
    meter: &Meter,
    source: &Source,
    includers: &[&str],
) -> Outcome<()> {
    let tree = parse(source)?;
    let id = Runtime::of(world).add_unit(Owner::Nobody, false);
    let outcome = runtime::with_unit(world, id, |world, unit| {
        let run = || run(world, meter, unit, source, &tree, includers).map_err(|it| it.fault);
        // A callback's panic must not leave the unit in the simulation.
        let outcome = catch_unwind(AssertUnwindSafe(run));
        if !matches!(outcome, Ok(Ok(()))) {
            unit.retire(world);
        }
        outcome
    });
    Runtime::of(world).drop_if_idle(id);
    outcome.map_or(Ok(()), |outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Checks a script against the world. What it includes does run, since it may define types.
pub(crate) fn check(world: &mut World, meter: &Meter, source: &Source) -> Outcome<()> {
    let tree = parse(source)?;
    let budget = Runtime::of(world).budget;
    let mut checker = Checker::new(world, &tree, source.clone(), Entity::NULL, budget);
    let checked = segments(&tree).try_for_each(|(stmts, include)| {
        checker.top(stmts)?;
        include.map_or(Ok(()), |path| {
            run_include(checker.world, meter, Owner::Nobody, source, path, &[])
        })
    });
    let early = std::mem::take(&mut checker.early);
    let deleted = world.despawn_batch(&early).at(Span::default());
    checked.and(deleted).map_err(|fault| fault.locate(source))
}

struct Failure {
    fault: Fault,
    /// Whether any of the script ran. If not, the world and the unit are as they were.
    has_run: bool,
}

/// The runs of statements between the includes, each with the include after it.
fn segments(tree: &Tree) -> impl Iterator<Item = (&[Stmt], Option<Span>)> {
    let pieces = tree.root().split_inclusive(|stmt| matches!(stmt.kind, StmtKind::Include(_)));
    let pieces = pieces.map(|piece| match piece {
        [before @ .., Stmt { kind: StmtKind::Include(path), .. }] => (before, Some(*path)),
        _ => (piece, None),
    });
    let ends_with_include =
        tree.root().last().is_none_or(|last| matches!(last.kind, StmtKind::Include(_)));
    pieces.chain(ends_with_include.then_some((&[][..], None)))
}

/// Checks the script and runs it as the unit's new body.
fn run(
    world: &mut World,
    meter: &Meter,
    unit: &mut Unit,
    source: &Source,
    tree: &Tree,
    includers: &[&str],
) -> Result<(), Failure> {
    let script = if let Owner::Script(script) = unit.owner { script } else { Entity::NULL };
    let budget = Runtime::of(world).budget;
    let checker = Checker::new(world, tree, source.clone(), script, budget);
    let mut pass = Pass { checker, unit, meter, old: None, next: 0 };
    let outcome = segments(tree).try_for_each(|(stmts, include)| {
        pass.checker.top(stmts)?;
        // Nothing runs before all is checked, unless an include further down may need it.
        let is_header =
            |stmt: &Stmt| matches!(stmt.kind, StmtKind::Module(_) | StmtKind::Using { .. });
        if include.is_none() || !stmts.iter().all(is_header) {
            pass.run_checked()?;
        }
        include.map_or(Ok(()), |path| {
            run_include(pass.checker.world, meter, pass.unit.owner, source, path, includers)
        })
    });
    let Pass { mut checker, old, .. } = pass;
    let (code, early, has_run) =
        (checker.take_code(), std::mem::take(&mut checker.early), old.is_some());
    drop(checker);
    let whole = Span::default();
    match (outcome, old) {
        (Ok(()), old) => {
            unit.keep_code(world, code);
            unit.finish(world, old.unwrap_or_default()).at(whole)
        }
        (Err(fault), old) => {
            old.into_iter().for_each(|old| unit.abandon(world, old));
            _ = world.despawn_batch(&early);
            Err(fault)
        }
    }
    .map_err(|fault| Failure { fault: fault.locate(source), has_run })
}

struct Pass<'a> {
    checker: Checker<'a>,
    unit: &'a mut Unit,
    meter: &'a Meter,
    /// What the unit's last body owns. None until this one starts to run.
    old: Option<Vec<Claim>>,
    /// The first statement that has not run.
    next: u32,
}

impl Pass<'_> {
    fn run_checked(&mut self) -> Outcome<()> {
        let (code, whole) = (self.checker.take_code(), Span::default());
        let (world, unit) = (&mut *self.checker.world, &mut *self.unit);
        if self.old.is_none() {
            self.old = Some(unit.begin(world).at(whole)?);
            unit.push_layer(Body::Script(None), 0);
        }
        unit.grow_script(code.slots);
        for entity in self.checker.early.drain(..) {
            unit.adopt(world, entity);
            if let Owner::Script(script) = unit.owner {
                Script::mark(world, script, entity).at(whole)?;
            }
        }
        let (start, end) = (self.next, code.stmts.len() as u32);
        let outcome =
            Runner::of_layer(world, unit, self.meter, 0, (&code, &[])).run(&code, start, end);
        self.next = end;
        self.checker.resume(code);
        outcome.map(drop)
    }
}

fn run_include(
    world: &mut World,
    meter: &Meter,
    owner: Owner,
    includer: &Source,
    path: Span,
    includers: &[&str],
) -> Outcome<()> {
    let relative = included_path(includer, path)?;
    let file = beside(includer.filename(), &relative);
    let own = tidy(includer.name());
    let chain = [includers, &[&own]].concat();
    meter.steps(INCLUDE.0, path)?;
    let outcome = meter.nested(INCLUDE.1, path, || match owner {
        Owner::Script(script) => {
            let [name, in_saves] = [world.name(script), world.saved_name(script)]
                .map(|own| beside(includer.filename().and(own), &relative));
            includes::include(world, meter, &file, (&name, &in_saves), path)
        }
        _ if chain.contains(&file.as_str()) => fail(path, format!("`{file}` includes itself")),
        _ => {
            let source = read(world, &file).at(path)?;
            meter.steps(source.code().len() as u64, path)?;
            run_once(world, meter, &source, &chain)
        }
    });
    outcome.map_err(|fault| fault.via(Some(includer), path, "included here"))
}

/// The files that a script includes itself.
fn included_files(source: &Source, tree: &Tree) -> Vec<String> {
    let paths = segments(tree).filter_map(|(_, path)| included_path(source, path?).ok());
    paths.map(|path| beside(source.filename(), &path)).collect()
}
