//! Turning the world's measurements into histories, after each frame.

use crate::history::History;
use crate::module::{Stopwatch, module};
use crate::{Period, Series, WorldMemory, WorldSummary, summary};
use motes_core::{Cost, Entity, Result, World, builtin};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// For how many seconds frames compete to be the slowest. The winner is kept for as long again.
const ROUND: f64 = 30.0;

macro_rules! stats {
    ($($stat:ident $key:literal $brief:literal,)*) => {
        /// A figure that is taken at each frame. Times are in seconds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Stat {
            $(#[doc = $brief] $stat,)*
        }

        impl Stat {
            /// Every figure.
            pub const ALL: &[Self] = &[$(Self::$stat),*];

            /// Its name in the remote API, such as `performance.fps`.
            pub fn key(self) -> &'static str {
                [$($key),*][self as usize]
            }

            /// What it is, in a few words.
            pub fn brief(self) -> &'static str {
                [$($brief),*][self as usize]
            }
        }
    };
}

stats! {
    Entities "entities.count" "Live entities",
    Fps "performance.fps" "Frames per second",
    FrameTime "performance.frame_time" "Time spent in a frame",
    SystemTime "performance.system_time" "Time spent in systems",
    ObserverTime "performance.observer_time" "Time spent in observers",
    MergeTime "performance.merge_time" "Time spent applying queued commands",
    Commands "commands.count" "Queued commands applied",
    SystemsRan "frame.systems_ran" "Runs of systems",
    ObserversRan "frame.observers_ran" "Runs of observers",
    Tables "tables.count" "Tables, empty ones included",
    Bytes "memory.storage_bytes" "Bytes of storage, read once a second",
}

/// The history of one system, from [`Statistics::system_stats`](crate::Statistics::system_stats).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SystemStats {
    /// Its seconds per frame.
    pub time_spent: Series,
    /// The seconds per frame spent applying its commands.
    pub merge_time: Series,
    /// Its commands per frame.
    pub commands: Series,
    /// How many entities its query matches, if it has one and that was
    /// [counted](crate::Statistics::count_system_matches).
    pub matched_entities: Option<Series>,
    /// How many tables those are in.
    pub matched_tables: Option<Series>,
}

/// Where one frame's time went.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SlowFrame {
    /// Its [number](motes_core::Time::frame).
    pub frame: u64,
    /// How long it took.
    pub time: Duration,
    /// The systems that ran, each once, the slowest first.
    pub systems: Vec<(Entity, Duration)>,
}

#[derive(Default)]
struct SystemRecord {
    this_frame: Duration,
    has_query: bool,
    /// Its commands so far.
    queued: Cost,
    /// Its time, that of its commands, and their number.
    history: History<3>,
    matches: Option<History<2>>,
}

/// The world's running totals.
#[derive(Clone, Copy, Default)]
struct Totals {
    systems: Cost,
    observers: Cost,
    queues: Cost,
    commands: u64,
}

#[derive(Default)]
struct Recorder {
    stopwatch: Stopwatch,
    world: History<{ Stat::ALL.len() }>,
    systems: BTreeMap<Entity, SystemRecord>,
    totals: Totals,
    /// The slowest frames of this round and of the one before.
    slowest: [Option<SlowFrame>; 2],
    round: u64,
    /// When what is done once a second was last done, and how many frames have ended since.
    chores: Option<(f64, u32)>,
    bytes: usize,
    fps: f64,
}

/// The recorder is out while it works.
#[derive(Default)]
struct Slot(Option<Box<Recorder>>);

fn recorder(world: &World) -> Option<&Recorder> {
    world.state::<Slot>()?.0.as_deref()
}

fn with_recorder(world: &mut World, work: impl FnOnce(&mut World, &mut Recorder)) {
    if let Some(mut recorder) = world.state_mut::<Slot>().0.take() {
        work(world, &mut recorder);
        world.state_mut::<Slot>().0 = Some(recorder);
    }
}

pub(crate) fn import(world: &mut World) -> Result<()> {
    if recorder(world).is_some() {
        return Ok(());
    }
    module(world, "flecs.stats")?;
    summary::import(world)?;
    world.set_measuring(true);
    let record = |world: &mut World| with_recorder(world, |world, it| it.record(world));
    let service = world.after_each_frame("flecs.stats.Record", record)?;
    world.make_permanent(service)?;
    let (stopwatch, totals) = (Stopwatch::new(world), totals(world));
    let recorder = Recorder { stopwatch, totals, ..Recorder::default() };
    world.state_mut::<Slot>().0 = Some(Box::new(recorder));
    Ok(())
}

fn totals(world: &World) -> Totals {
    world.measurements().map_or_else(Totals::default, |it| Totals {
        systems: it.systems,
        observers: it.observers,
        queues: it.queues,
        commands: it.commands,
    })
}

/// The runs and seconds between two totals.
fn since(before: Cost, now: Cost) -> (u64, f64) {
    (now.runs.saturating_sub(before.runs), now.time.saturating_sub(before.time).as_secs_f64())
}

impl Recorder {
    fn record(&mut self, world: &mut World) {
        let lap = self.stopwatch.lap(world);
        let (now, fps) = (self.stopwatch.total, if lap > 0.0 { lap.recip() } else { self.fps });
        self.chores(world, fps);
        let queries_ran = self.record_systems(world);
        let (before, after) = (std::mem::replace(&mut self.totals, totals(world)), self.totals);
        let (systems_ran, system_time) = since(before.systems, after.systems);
        let (observers_ran, observer_time) = since(before.observers, after.observers);
        let merge_time = since(before.queues, after.queues).1;
        let commands = after.commands.saturating_sub(before.commands);
        let frame_time = world.measurements().map_or(0.0, |it| it.last_frame.as_secs_f64());
        let (entities, tables) = (world.entity_count(), world.table_count());
        let figures = std::array::from_fn(|at| match Stat::ALL[at] {
            Stat::Entities => entities as f64,
            Stat::Fps => fps,
            Stat::FrameTime => frame_time,
            Stat::SystemTime => system_time,
            Stat::ObserverTime => observer_time,
            Stat::MergeTime => merge_time,
            Stat::Commands => commands as f64,
            Stat::SystemsRan => systems_ran as f64,
            Stat::ObserversRan => observers_ran as f64,
            Stat::Tables => tables as f64,
            Stat::Bytes => self.bytes as f64,
        });
        self.world.record(now, figures);
        let summary = WorldSummary {
            target_fps: summary::target_fps(world),
            fps: self.fps,
            frame_time_frame: frame_time,
            system_time_frame: system_time,
            merge_time_frame: merge_time,
            uptime: now.floor(),
            frame_count: world.time().frame as f64,
            entity_count: entities as u32,
            table_count: tables as u32,
            systems_ran_frame: systems_ran as u32,
            observers_ran_frame: observers_ran as u32,
            queries_ran_frame: queries_ran,
            command_count_frame: commands as u32,
            command_count: after.commands as f64,
        };
        if let Some(shown) = world.get_mut(builtin::WORLD) {
            *shown = summary;
        }
    }

    fn chores(&mut self, world: &mut World, fps: f64) {
        let now = self.stopwatch.total;
        match &mut self.chores {
            Some((last, frames)) if now < *last + 1.0 => return *frames += 1,
            Some((last, frames)) => self.fps = f64::from(*frames + 1) / (now - *last),
            None => self.fps = fps,
        }
        self.chores = Some((now, 0));
        self.systems.retain(|&system, _| world.is_alive(system));
        summary::refresh(world);
        self.bytes = world.singleton::<WorldMemory>().map_or(0, WorldMemory::bytes);
    }

    /// Returns how many of the runs had a query.
    fn record_systems(&mut self, world: &World) -> u32 {
        let Some(measured) = world.measurements() else { return 0 };
        let (now, mut queries) = (self.stopwatch.total, 0);
        for &(system, time) in &measured.last_frame_systems {
            let record = self.system(world, system);
            record.this_frame += time;
            queries += u32::from(record.has_query);
        }
        let round = (now / ROUND) as u64;
        if round != self.round {
            self.slowest = [None, self.slowest[0].take().filter(|_| round == self.round + 1)];
            self.round = round;
        }
        if self.slowest[0].as_ref().is_none_or(|slowest| measured.last_frame > slowest.time) {
            let ran: BTreeSet<_> = measured.last_frame_systems.iter().map(|it| it.0).collect();
            let mut systems: Vec<_> =
                ran.into_iter().map(|it| (it, self.systems[&it].this_frame)).collect();
            systems.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
            let (frame, time) = (world.time().frame, measured.last_frame);
            self.slowest[0] = Some(SlowFrame { frame, time, systems });
        }
        for (&system, record) in &mut self.systems {
            let before = std::mem::replace(&mut record.queued, measured.commands_of(system));
            let (commands, merge_time) = since(before, record.queued);
            let time = std::mem::take(&mut record.this_frame).as_secs_f64();
            record.history.record(now, [time, merge_time, commands as f64]);
        }
        queries
    }

    fn system(&mut self, world: &World, system: Entity) -> &mut SystemRecord {
        self.systems.entry(system).or_insert_with(|| SystemRecord {
            has_query: world.system_terms(system).is_some_and(|terms| !terms.is_empty()),
            ..SystemRecord::default()
        })
    }
}

pub(crate) fn series(world: &World, stat: Stat, period: Period) -> Option<Series> {
    Some(recorder(world)?.world.series(stat as usize, period))
}

pub(crate) fn of_system(world: &World, system: Entity, period: Period) -> SystemStats {
    let Some(record) = recorder(world).and_then(|it| it.systems.get(&system)) else {
        return SystemStats::default();
    };
    let matches = |figure| record.matches.as_ref().map(|it| it.series(figure, period));
    SystemStats {
        time_spent: record.history.series(0, period),
        merge_time: record.history.series(1, period),
        commands: record.history.series(2, period),
        matched_entities: matches(0),
        matched_tables: matches(1),
    }
}

pub(crate) fn count_matches(world: &mut World) {
    with_recorder(world, |world, recorder| {
        for system in world.owners(builtin::SYSTEM) {
            if let Some(matched) = world.count_matches(system) {
                let now = recorder.stopwatch.total;
                let history = recorder.system(world, system).matches.get_or_insert_default();
                history.record(now, [matched.entities as f64, matched.tables as f64]);
            }
        }
    });
}

pub(crate) fn observer_costs(world: &World) -> Vec<(Entity, Cost)> {
    let Some(measured) = world.measurements() else { return Vec::new() };
    let observers = world.owners(builtin::OBSERVER).into_iter();
    let mut costs: Vec<_> = observers.map(|it| (it, measured.cost_of(it))).collect();
    costs.sort_by_key(|&(observer, cost)| (std::cmp::Reverse((cost.time, cost.runs)), observer));
    costs
}

pub(crate) fn slowest(world: &World) -> Option<&SlowFrame> {
    recorder(world)?.slowest.iter().flatten().max_by_key(|frame| frame.time)
}
