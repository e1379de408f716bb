//! A world and the model, side by side.

use super::driver::{self, Handles};
use super::ledger::Ledger;
use super::model::{Item, Model, Refusal};
use super::operation::{Chooser, Operation};
use super::schema::{self, *};
use crate::support::Random;
use motes_core::{Entity, World};
use std::cell::RefCell;
use std::rc::Rc;

/// What a run is made from. A failure prints it, and the last operations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setup {
    pub(crate) seed: u64,
    pub(crate) storage: Storage,
    /// Without hooks and observers, the world takes its fast paths.
    pub(crate) listens: bool,
}

impl Setup {
    /// Each kind of setup, this many times. `MOTES_SEEDS` multiplies that, for a longer search.
    pub(crate) fn each(times: u64) -> impl Iterator<Item = Self> {
        let factor = std::env::var("MOTES_SEEDS").map_or(1, |text| text.parse().unwrap());
        (0..times * factor * 8).map(|seed| Self {
            seed,
            storage: Storage::ALL[seed as usize % 4],
            listens: seed % 8 >= 4,
        })
    }
}

/// How a step queues its operations.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Queues {
    Any,
    /// Only the first may spawn, so that queuing changes no handle.
    SpawnFirst,
    /// The same operations, but each is applied before the next is queued.
    Split,
}

/// All of a run but its world. With a snapshot, it takes the run back.
#[derive(Clone)]
pub(crate) struct Script {
    pub(crate) random: Random,
    pub(crate) model: Model,
    pub(crate) handles: Handles,
    /// The operation of the last step, unless that queued some.
    pub(crate) last: Option<Operation>,
    pub(crate) queues: Queues,
    pub(crate) history: Rc<History>,
}

/// The operations so far, of which a failure prints the last.
#[derive(Default)]
pub(crate) struct History(RefCell<Vec<String>>);

pub(crate) struct Run {
    pub(crate) setup: Setup,
    pub(crate) world: World,
    pub(crate) script: Script,
    pub(crate) ledger: Option<Ledger>,
    /// Simulated entities that the model does not know.
    pub(crate) outsiders: Vec<Entity>,
}

impl Run {
    /// `order` decides the order in which types are registered, and nothing else.
    pub(crate) fn new(setup: Setup, order: u64) -> Self {
        let mut world = World::new();
        world.set_error_handler(drop);
        let definitions = schema::register(&mut world, setup.storage, &mut Random(order));
        let ledger = setup.listens.then(|| Ledger::attach(&mut world, &definitions));
        let handles = Handles((0..).zip(definitions).collect());
        let (random, model) = (Random(setup.seed), Model::default());
        let script = Script {
            random,
            model,
            handles,
            last: None,
            queues: Queues::Any,
            history: Rc::default(),
        };
        Self { setup, world, script, ledger, outsiders: Vec::new() }
    }

    /// Does one operation, or queues a few.
    pub(crate) fn step(&mut self) {
        let Self { world, script, .. } = self;
        if script.random.one_in(5) {
            let count = 1 + script.random.below(6);
            let (queues, each) =
                if script.queues == Queues::Split { (count, 1) } else { (1, count) };
            let mut may_spawn = true;
            let mut record = |commands: &mut motes_core::Commands<'_>| {
                for _ in 0..each {
                    script.play((true, may_spawn), |handles, operation, _| {
                        driver::queue(commands, handles, operation)
                    });
                    may_spawn = script.queues == Queues::Any;
                }
            };
            (0..queues).for_each(|_| world.defer(&mut record).unwrap());
        } else {
            script.play((false, true), |handles, operation, is_allowed| {
                let outcome = driver::call(world, handles, operation);
                assert_eq!(outcome.is_ok(), is_allowed, "{outcome:?}");
                outcome.unwrap_or_default()
            });
        }
        script.find_copies(world);
    }
}

impl Script {
    /// Chooses an operation, and hands it to the model and then to `act`.
    fn play(
        &mut self,
        (queued, may_spawn): (bool, bool),
        act: impl FnOnce(&Handles, Operation, bool) -> Vec<Entity>,
    ) {
        let operation = self.chooser().operation();
        if may_spawn || !matches!(operation, Operation::Spawn { .. } | Operation::SpawnBatch(..)) {
            self.perform(operation, queued, act);
        }
    }

    pub(crate) fn chooser(&mut self) -> Chooser<'_> {
        let known = self.handles.0.range(FIRST_SPAWNED..).map(|(&key, _)| key).collect();
        Chooser { random: &mut self.random, model: &self.model, known }
    }

    /// Adds a line to what a failure prints.
    pub(crate) fn note(&self, line: String) {
        self.history.0.borrow_mut().push(line);
    }

    /// Hands an operation to the model and then, unless its outcome is left open, to `act`.
    pub(crate) fn perform(
        &mut self,
        operation: Operation,
        queued: bool,
        act: impl FnOnce(&Handles, Operation, bool) -> Vec<Entity>,
    ) {
        let first = self.model.next_key();
        let outcome = self.model.apply(match operation {
            Operation::Add(child, Item { first: CHILD_OF, target: Some(parent), .. })
                if queued && !self.model.is_alive(parent) =>
            {
                Operation::Despawn(child)
            }
            _ => operation,
        });
        self.last = Some(operation).filter(|_| !queued && outcome.is_ok());
        if outcome != Err(Refusal::Open) {
            self.note(format!("{operation:?}, queued: {queued}, key {first}: {outcome:?}"));
            let spawned = act(&self.handles, operation, outcome.is_ok());
            self.handles.0.extend((first..self.model.next_key()).zip(spawned));
        }
    }

    /// Learns the handles of the copies that instances got, from their places among the children.
    pub(crate) fn find_copies(&mut self, world: &World) {
        for &key in self.model.things.keys() {
            if !self.handles.0.contains_key(&key) {
                let parent = self.model.target(key, CHILD_OF).expect("a copy has a parent");
                let at = self.model.sources(parent, CHILD_OF).iter().position(|&k| k == key);
                let copy = world.children(self.handles.of(parent)).nth(at.unwrap());
                self.handles.0.insert(key, copy.expect("a copy is missing"));
            }
        }
    }
}

impl Drop for History {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let lines = self.0.get_mut();
            println!("{}", lines[lines.len().saturating_sub(12)..].join("\n"));
        }
    }
}
