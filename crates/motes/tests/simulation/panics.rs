//! Callbacks that panic. The operation is completed all the same, and the panic reaches its caller.

use crate::episode::Episode;
use crate::random::driver;
use crate::random::operation::Operation;
use crate::random::run::Run;
use crate::random::schema::{GUARDS, MASS};
use motes::{Entity, Event, Id, On, Term, World, builtin};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The payload of the panics that are meant.
struct Planned;

/// Counts calls down to one that panics. It is out at 0.
#[derive(Clone, Default)]
pub(crate) struct Fuse(Arc<AtomicUsize>);

impl Fuse {
    pub(crate) fn burn(&self) {
        let left = self.0.load(Relaxed);
        self.0.store(left.saturating_sub(1), Relaxed);
        if left == 1 {
            // Unlike `panic!`, this prints nothing.
            resume_unwind(Box::new(Planned));
        }
    }

    /// Does something, in which the callback with this number, from 1, panics. Gives none if it has.
    pub(crate) fn light<T>(&self, call: usize, act: impl FnOnce() -> T) -> Option<T> {
        self.0.store(call, Relaxed);
        let outcome = catch_unwind(AssertUnwindSafe(act));
        let has_burnt = self.0.swap(0, Relaxed) == 0 && call > 0;
        match outcome {
            Err(payload) if !payload.is::<Planned>() => resume_unwind(payload),
            _ => assert_eq!(outcome.is_err(), has_burnt, "the panic must reach the caller"),
        }
        outcome.ok()
    }

    /// Gives each of the model's types observers that burn it, and perhaps hooks.
    pub(crate) fn attach(&self, run: &mut Run, with_hooks: bool) {
        let callback = || {
            let fuse = self.clone();
            move |_: &mut Event<'_>| fuse.burn()
        };
        for entity in run.script.handles.all(MASS..=GUARDS) {
            if with_hooks {
                let mut config = run.world.configure(entity).unwrap();
                config.on_add(callback()).unwrap();
                config.on_set(callback()).unwrap();
                config.on_remove(callback()).unwrap();
            }
            for id in [Id::of(entity), Id::pair(entity, builtin::WILDCARD)] {
                let observer = run.world.observer(On::Add, Term::new(id)).on(On::Set);
                observer.on(On::Remove).run(callback()).unwrap();
            }
        }
    }
}

/// The entities that a call spawned itself, if its panic has lost their handles.
fn newcomers(world: &World, before: &[Entity]) -> Vec<Entity> {
    let is_new = |entity: &Entity| !entity.is_local() && !before.contains(entity);
    let is_copy = |entity| world.parent(entity).is_some_and(|parent| is_new(&parent));
    let scene = world.lookup("scene");
    let is_scripted = |it| world.ancestors(it, builtin::CHILD_OF).any(|up| Some(up) == scene);
    world.entities().filter(is_new).filter(|&it| !is_copy(it) && !is_scripted(it)).collect()
}

impl Episode {
    pub(crate) fn operate_and_panic(&mut self) -> bool {
        if !self.has_listeners {
            return false;
        }
        let (operation, call) = (self.choose(), 1 + self.random.below(3));
        // A batch is a series of operations, which a panic ends.
        let operation = match operation {
            Operation::SpawnBatch(kit, _) => Operation::SpawnBatch(kit, 1),
            _ => operation,
        };
        let Run { world, script, .. } = &mut self.run;
        script.note(format!("callback {call} panics"));
        script.perform(operation, false, |handles, operation, is_allowed| {
            let before: Vec<_> = world.entities().filter(|it| !it.is_local()).collect();
            let outcome = self.fuse.light(call, || driver::call(world, handles, operation));
            let spawns = matches!(operation, Operation::Spawn { .. } | Operation::SpawnBatch(..));
            let spawned = || if spawns { newcomers(world, &before) } else { Vec::new() };
            let outcome = outcome.unwrap_or_else(|| Ok(spawned()));
            assert_eq!(outcome.is_ok(), is_allowed, "{outcome:?}");
            outcome.unwrap_or_default()
        });
        true
    }
}
