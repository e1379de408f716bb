//! What a world knows of its systems and phases.

use super::messages::Channels;
use super::modules::Modules;
use super::order::Stage;
use super::pass::Pass;
use super::pipelines::Pipelines;
use super::private::PrivateValues;
use super::services::Services;
use super::time::{Clock, Time};
use super::timers::Timers;
use crate::builtin::{self, ON_START, POST_FRAME};
use crate::{Entity, Error, ErrorKind, Result, Term, World};
use foldhash::fast::FixedState;
use std::collections::{HashMap, HashSet};

pub(crate) type Runner = Box<dyn FnMut(&mut World) -> Result<()> + Send>;
pub(crate) type Condition = Box<dyn FnMut(&mut World) -> Result<bool> + Send>;
pub(super) type ByEntity<T> = HashMap<Entity, T, FixedState>;

/// How a system's function is called. Each has its method of [`SystemBuilder`](crate::SystemBuilder).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SystemKind {
    /// For each row.
    Rows,
    /// For each row, on several threads.
    ParallelRows,
    /// For each batch of rows.
    Batches,
    /// Once, with its parameters.
    Once,
    /// Once, with the whole world.
    Immediate,
}

/// A version that no store has.
pub(super) const NEVER: u64 = u64::MAX;

pub(super) struct System {
    /// None while it runs, and once it is deleted.
    pub(super) runner: Option<Runner>,
    /// Null once it is deleted.
    pub(super) entity: Entity,
    /// A version of the store at which it was on, if it has no timer or condition to ask.
    pub(super) is_free_at: u64,
    /// The `dt` that its timer has in store for its next run.
    pub(super) own_dt: Option<f32>,
    pub(super) about: Box<About>,
}

/// What running a system does not need.
pub(super) struct About {
    pub(super) phase: Entity,
    /// Its place in the order of creation.
    pub(super) birth: u64,
    pub(super) kind: SystemKind,
    pub(super) terms: Option<Vec<Term>>,
    pub(super) runs_while_paused: bool,
}

pub(super) struct Phase {
    pub(super) entity: Entity,
    pub(super) is_fixed: bool,
}

#[derive(Default)]
pub(crate) struct Schedule {
    /// What the running system sees of the clock.
    pub(crate) time: Time,
    pub(super) clock: Clock,
    /// In running order, unless `is_stale`. Entries move only while no pass is under way.
    pub(super) systems: Vec<System>,
    pub(super) slots: ByEntity<usize>,
    pub(super) births: u64,
    /// As declared, apart from the grouping of the fixed ones.
    pub(super) phases: Vec<Phase>,
    /// Each first system runs before the second. They form no cycle.
    pub(super) edges: Vec<(Entity, Entity)>,
    pub(super) stages: Vec<Stage>,
    pub(super) is_stale: bool,
    /// How many passes are running, one inside the other.
    pub(super) depth: usize,
    /// The frame that is being run one system at a time.
    pub(super) open_frame: Option<Pass>,
    pub(super) conditions: ByEntity<Vec<Condition>>,
    pub(super) timers: Timers,
    pub(super) pipelines: Pipelines,
    pub(crate) private: PrivateValues,
    pub(crate) channels: Channels,
    pub(super) services: Services,
    pub(super) modules: Modules,

    /// The entities that any of this is about.
    pub(super) members: HashSet<Entity, FixedState>,
    pub(super) target_fps: Option<f32>,
    pub(super) is_paused: bool,
    pub(super) has_quit: bool,
}

impl Schedule {
    pub(crate) fn new() -> Self {
        let phases = builtin::between(ON_START, POST_FRAME);
        let phases = phases.map(|entity| Phase { entity, is_fixed: false }).collect();
        Self { phases, ..Self::default() }
    }

    /// The systems, phases, shared timers and modules, which can each be switched off.
    pub(crate) fn switches(&self) -> impl Iterator<Item = Entity> {
        let systems = self.systems.iter().map(|system| system.entity).filter(|e| !e.is_null());
        let timers = self.timers.entities().filter(|timer| !self.slots.contains_key(timer));
        let phases = self.phases.iter().map(|phase| phase.entity);
        systems.chain(phases).chain(timers).chain(self.modules.entities())
    }

    pub(super) fn about(&self, system: Entity) -> Option<&About> {
        Some(&self.systems[*self.slots.get(&system)?].about)
    }

    pub(super) fn is_fixed(&self, phase: Entity) -> bool {
        self.phases.iter().any(|known| known.entity == phase && known.is_fixed)
    }
}

impl World {
    /// How a system's function is called; none if the entity is no system.
    pub fn system_kind(&self, system: Entity) -> Option<SystemKind> {
        Some(self.schedule.about(system)?.kind)
    }

    /// The terms of a system's rows or else of its first query, if it has one.
    pub fn system_terms(&self, system: Entity) -> Option<&[Term]> {
        self.schedule.about(system)?.terms.as_deref()
    }

    pub(super) fn system_slot(&self, system: Entity) -> Result<usize> {
        self.check_alive(system)?;
        self.schedule.slots.get(&system).copied().ok_or_else(|| self.is_not(system, "a system"))
    }

    #[cold]
    pub(super) fn is_not(&self, entity: Entity, kind: &str) -> Error {
        Error::new(ErrorKind::Invalid, format!("{} is not {kind}", self.path(entity)))
    }

    /// Drops what the schedule keeps for an entity that is being deleted.
    #[inline]
    pub(crate) fn forget_system(&mut self, entity: Entity) {
        if self.meter.is_on() {
            self.meter.forget(entity);
        }
        if self.schedule.members.remove(&entity) {
            self.forget_member(entity);
        }
    }

    #[cold]
    fn forget_member(&mut self, entity: Entity) {
        let schedule = &mut self.schedule;
        schedule.is_stale = true;
        schedule.phases.retain(|phase| phase.entity != entity);
        schedule.edges.retain(|&(first, then)| first != entity && then != entity);
        schedule.timers.forget(entity);
        schedule.pipelines.forget(entity);
        schedule.modules.forget(entity);
        let runner = schedule.slots.remove(&entity).and_then(|at| {
            let system = &mut schedule.systems[at];
            (system.entity, system.is_free_at) = (Entity::NULL, NEVER);
            system.runner.take()
        });
        let closures =
            (runner, schedule.conditions.remove(&entity), schedule.services.forget(entity));
        let values = schedule.private.keep_only(entity, &[]);
        self.store.caught.run(|| drop((closures, values)));
        self.store.caught.run(|| self.schedule.channels.subscribe(entity, &[]));
    }
}
