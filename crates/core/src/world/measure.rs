//! Measuring frames, systems, observers and queues, with the host's clock and with `tracing`.

use crate::{Entity, World};
use foldhash::fast::FixedState;
use std::collections::HashMap;
use std::time::Duration;

/// How often something ran, and for how long in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// How often it ran.
    pub runs: u64,
    /// The time that it took, with all that ran inside it. Without a clock it is zero.
    pub time: Duration,
}

impl Cost {
    fn add(&mut self, time: Duration) {
        self.runs += 1;
        self.time = self.time.saturating_add(time);
    }
}

/// Running totals since [`World::set_measuring`] began them. They are not part of the simulation.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Measurements {
    /// Whole frames, without the services after them.
    pub frames: Cost,
    /// The functions of all systems, without their queues.
    pub systems: Cost,
    /// The callbacks of all observers.
    pub observers: Cost,
    /// Applying queues of commands.
    pub queues: Cost,
    /// How many commands were applied.
    pub commands: u64,
    /// How long the last frame took.
    pub last_frame: Duration,
    /// The systems that ran in it, in order, with the time of each.
    pub last_frame_systems: Vec<(Entity, Duration)>,
    costs: HashMap<Entity, Cost, FixedState>,
    queue_costs: HashMap<Entity, Cost, FixedState>,
}

impl Measurements {
    /// The runs of a system's function or of an observer's callback.
    pub fn cost_of(&self, system_or_observer: Entity) -> Cost {
        self.costs.get(&system_or_observer).copied().unwrap_or_default()
    }

    /// The commands that were applied for a system: each counts as a run.
    pub fn commands_of(&self, system: Entity) -> Cost {
        self.queue_costs.get(&system).copied().unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Meter {
    totals: Option<Box<Measurements>>,
    clock: Option<Box<dyn Fn() -> Duration + Send>>,
    /// The systems of the frame under way, if there is one.
    this_frame: Option<Vec<(Entity, Duration)>>,
    /// A queue's time covers that of the queues inside it.
    is_in_queue: bool,
}

impl Meter {
    #[inline(always)]
    pub(crate) fn is_on(&self) -> bool {
        self.totals.is_some()
    }

    #[inline(always)]
    pub(crate) fn wants_spans(&self) -> bool {
        cfg!(feature = "tracing") || self.is_on()
    }

    fn now(&self) -> Duration {
        self.clock.as_ref().map_or(Duration::ZERO, |clock| clock())
    }

    #[inline]
    pub(crate) fn start(&self) -> Option<Duration> {
        self.is_on().then(|| self.now())
    }

    #[inline]
    pub(crate) fn begin_frame(&mut self) {
        if let Some(totals) = &self.totals {
            self.this_frame = Some(Vec::with_capacity(totals.last_frame_systems.len()));
        }
    }

    /// A frame that was stepped through has no start, and takes as long as its systems.
    #[inline]
    pub(crate) fn end_frame(&mut self, start: Option<Duration>) {
        let Some(systems) = self.this_frame.take() else { return };
        let sum = || systems.iter().map(|system| system.1).sum();
        let time = start.map_or_else(sum, |start| self.now().saturating_sub(start));
        if let Some(totals) = &mut self.totals {
            totals.frames.add(time);
            (totals.last_frame, totals.last_frame_systems) = (time, systems);
        }
    }

    pub(crate) fn forget(&mut self, entity: Entity) {
        if let Some(totals) = &mut self.totals {
            totals.costs.remove(&entity);
            totals.queue_costs.remove(&entity);
        }
    }
}

/// What a span is about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Work {
    System,
    Observer,
    Queue,
}

/// Work that has begun, for [`World::end_span`].
#[must_use]
pub(crate) struct Span {
    start: Option<(Work, Entity, Duration)>,
    #[cfg(feature = "tracing")]
    _entered: tracing::span::EnteredSpan,
}

impl World {
    /// Gives the world a clock that never goes back, for measurements and statistics. The simulation
    /// never reads it.
    pub fn set_clock(&mut self, clock: impl Fn() -> Duration + Send + 'static) {
        self.meter.clock = Some(Box::new(clock));
    }

    /// What the host's [clock](World::set_clock) says, if there is one.
    pub fn now(&self) -> Option<Duration> {
        self.meter.clock.as_ref().map(|clock| clock())
    }

    /// Starts or keeps taking [`Measurements`], or stops and drops them.
    pub fn set_measuring(&mut self, is_on: bool) {
        let totals = &mut self.meter.totals;
        *totals = is_on.then(|| totals.take().unwrap_or_default());
    }

    /// What was measured, while [that is on](World::set_measuring).
    pub fn measurements(&self) -> Option<&Measurements> {
        self.meter.totals.as_deref()
    }

    #[inline(always)]
    pub(crate) fn begin_span(&mut self, work: Work, entity: Entity) -> Span {
        Span {
            #[cfg(feature = "tracing")]
            _entered: match work {
                Work::System => tracing::info_span!("system", name = self.path(entity)),
                Work::Observer if entity.is_null() => tracing::Span::none(),
                Work::Observer => tracing::info_span!("observer", name = self.path(entity)),
                Work::Queue => tracing::info_span!("queue"),
            }
            .entered(),
            start: if self.meter.is_on() { self.start_work(work, entity) } else { None },
        }
    }

    #[cold]
    fn start_work(&mut self, work: Work, entity: Entity) -> Option<(Work, Entity, Duration)> {
        let meter = &mut self.meter;
        let is_nested = work == Work::Queue && std::mem::replace(&mut meter.is_in_queue, true);
        let is_hook = work == Work::Observer && entity.is_null();
        (!is_nested && !is_hook).then(|| (work, entity, self.read_clock()))
    }

    /// Holds back a panic of the clock, since work is under way.
    fn read_clock(&mut self) -> Duration {
        self.store.caught.run(|| self.meter.now()).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn end_span(&mut self, span: Span) {
        if let Some((work, entity, start)) = span.start {
            self.end_work(work, entity, start);
        }
    }

    #[cold]
    fn end_work(&mut self, work: Work, entity: Entity, start: Duration) {
        let time = self.read_clock().saturating_sub(start);
        let (meter, system) = (&mut self.meter, self.flush.system);
        meter.is_in_queue &= work != Work::Queue;
        let Some(totals) = &mut meter.totals else { return };
        match work {
            Work::System => {
                totals.systems.add(time);
                meter.this_frame.iter_mut().for_each(|systems| systems.push((entity, time)));
            }
            Work::Observer => totals.observers.add(time),
            Work::Queue => {
                totals.queues.add(time);
                totals.queue_costs.entry(system).and_modify(|cost| cost.time += time);
            }
        }
        if self.store.is_alive(entity) {
            totals.costs.entry(entity).or_default().add(time);
        }
    }

    #[inline(always)]
    pub(crate) fn count_command(&mut self) {
        if self.meter.is_on() {
            self.add_command();
        }
    }

    #[cold]
    fn add_command(&mut self) {
        let Some(totals) = &mut self.meter.totals else { return };
        totals.commands += 1;
        if self.store.is_alive(self.flush.system) {
            totals.queue_costs.entry(self.flush.system).or_default().runs += 1;
        }
    }
}
