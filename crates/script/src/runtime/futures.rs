//! What tasks wait for.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;
use motes_core::{Entity, Reflect, Type};

use super::{Runtime, UnitId};
use crate::input::EventKind;
use crate::val::Val;

/// A call of an async function that a task waits for.
///
/// Settle it with [`Scripts::resolve`](crate::Scripts::resolve) or
/// [`Scripts::reject`](crate::Scripts::reject). Waits are rolled back and saved with the world, so
/// a game that does either keeps its futures in components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[motes(path = "flecs.script.Future")]
pub struct Future {
    pub(crate) number: u64,
}

/// The futures of local units are numbered from here, so that they leave no gaps among the others.
pub(crate) const FIRST_LOCAL: u64 = 1 << 63;

impl Future {
    pub(crate) fn is_local(self) -> bool {
        self.number >= FIRST_LOCAL
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub(crate) future: Future,
    /// Set if it is an input event that ends the wait.
    pub(crate) event: Option<(Entity, EventKind)>,
}

#[derive(Clone)]
pub(crate) enum Settlement {
    Resolved(Option<(Val, Type)>),
    Rejected { error: Entity, message: Arc<str> },
}

#[derive(Default)]
pub(crate) struct Futures {
    /// How many the simulation has had, and how many the local units.
    pub(crate) counts: [u64; 2],
    /// Those whose tasks have yet to go on.
    pub(crate) settled: BTreeMap<Future, Settlement>,
    /// The units that have a task which can go on.
    pub(crate) ready: VecDeque<UnitId>,
    waiters: HashMap<Future, UnitId>,
    listeners: BTreeSet<(Entity, EventKind, Future)>,
}

impl Futures {
    pub(crate) fn begin(&mut self, unit: UnitId, event: Option<(Entity, EventKind)>) -> Wait {
        let count = &mut self.counts[usize::from(unit.is_local)];
        *count += 1;
        let number = *count + if unit.is_local { FIRST_LOCAL } else { 0 };
        let wait = Wait { future: Future { number }, event };
        self.list(unit, wait);
        wait
    }

    pub(crate) fn list(&mut self, unit: UnitId, Wait { future, event }: Wait) {
        self.waiters.insert(future, unit);
        self.listeners.extend(event.map(|(entity, kind)| (entity, kind, future)));
    }

    /// Forgets a wait, and gives its outcome if it had one.
    pub(crate) fn end(&mut self, Wait { future, event }: Wait) -> Option<Settlement> {
        self.waiters.remove(&future);
        event.map(|(entity, kind)| self.listeners.remove(&(entity, kind, future)));
        self.settled.remove(&future)
    }

    /// The open waits for an event, oldest first.
    pub(crate) fn listening(&self, to: Entity, kind: EventKind) -> impl Iterator<Item = Future> {
        let all = self.listeners.range((to, kind, Future::default())..);
        all.take_while(move |wait| (wait.0, wait.1) == (to, kind))
            .map(|wait| wait.2)
            .filter(|future| !self.settled.contains_key(future))
    }
}

impl Runtime {
    /// Returns whether a task was still waiting for the future.
    pub(crate) fn settle_future(&mut self, future: Future, settlement: Settlement) -> bool {
        let futures = &mut self.futures;
        let unit = futures.waiters.get(&future).filter(|_| !futures.settled.contains_key(&future));
        let Some(&unit) = unit else { return false };
        futures.settled.insert(future, settlement);
        futures.ready.push_back(unit);
        self.revision += 1;
        true
    }
}
