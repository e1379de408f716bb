//! The waits that are open.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;
use motes_core::{Entity, Value};

use super::Runtime;
use crate::future::{EventKind, FIRST_LOCAL, Future, Settlement, Wait};
use crate::unit::UnitId;
use crate::val::Val;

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
    pub(crate) fn resolve(&mut self, future: Future, result: Option<Value>) -> bool {
        let result = result.map(|value| (value.ty().clone(), value));
        let result = result.map(|(ty, value)| (Val::take(value), ty));
        self.settle_future(future, Settlement::Resolved(result))
    }

    pub(crate) fn reject(&mut self, future: Future, error: Entity, message: &str) -> bool {
        self.settle_future(future, Settlement::Rejected { error, message: message.into() })
    }

    /// Returns whether a task was still waiting for the future.
    fn settle_future(&mut self, future: Future, settlement: Settlement) -> bool {
        let futures = &mut self.futures;
        let unit = futures.waiters.get(&future).filter(|_| !futures.settled.contains_key(&future));
        let Some(&unit) = unit else { return false };
        futures.settled.insert(future, settlement);
        futures.ready.push_back(unit);
        self.revision += 1;
        true
    }
}
