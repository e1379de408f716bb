//! Statistics, metrics and alerts for Motes, under Flecs' paths.
//!
//! All three are local: they change no handle, order, snapshot or digest of the simulation. Their
//! time is that of the world's [clock](World::set_clock) or, without one, the sum of the frames' `dt`.
//!
//! ```
//! use motes_core::{Component, Reflect, World, id};
//! use motes_stats::{Metric, Statistics};
//!
//! #[derive(Component, Reflect)]
//! struct Fuel { litres: f32 }
//!
//! let mut world = World::new();
//! let fuel = world.add_metric("metrics.fuel", Metric::gauge(id::<Fuel>(), "litres"))?;
//! let tug = world.spawn(Fuel { litres: 40.0 })?;
//! world.progress(0.1);
//! assert_eq!(world.metric_value(fuel, tug), Some(40.0));
//! # Ok::<(), motes_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod alert;
mod frames;
mod history;
mod member;
mod message;
mod metric;
mod module;
mod summary;

pub use alert::{ActiveAlert, Alert, AlertInstance, AlertsActive, Severity};
pub use frames::{SlowFrame, Stat, SystemStats};
pub use history::{Period, SAMPLES, Series};
pub use metric::{Metric, MetricSource, MetricValue};
pub use summary::{ComponentMemory, EntityMemory, TableMemory, WorldMemory, WorldSummary};

use motes_core::{Cost, Entity, Result, World};

/// Statistics, metrics and alerts of a [`World`].
pub trait Statistics: motes_core::OnlyWorld {
    /// Adds `flecs.stats`, and measures each frame from now on. Durations are 0 without a clock.
    fn import_stats(&mut self) -> Result<()>;

    /// Brings [`WorldSummary`] and [`WorldMemory`] up to date. Frames do so too: the first at
    /// each one, and the second once a second.
    fn refresh_stats(&mut self);

    /// The history of a figure, per frame. It is none until statistics are imported.
    fn stat(&self, stat: Stat, period: Period) -> Option<Series>;

    /// The history of a system. One that has not run has zeroes.
    fn system_stats(&self, system: Entity, period: Period) -> SystemStats;

    /// Counts the entities and tables that each system matches, for [`SystemStats`]. That runs
    /// their queries, so frames don't do it.
    fn count_system_matches(&mut self);

    /// How often each observer has run since statistics were imported, and for how long; the
    /// costliest first.
    fn observer_costs(&self) -> Vec<(Entity, Cost)>;

    /// The slowest frame of the last 30 to 60 seconds, with the time of each system.
    fn slowest_frame(&self) -> Option<&SlowFrame>;

    /// Makes a metric's entity, which is updated after each frame. Delete it to end the metric.
    fn add_metric(&mut self, path: &str, metric: Metric) -> Result<Entity>;

    /// A metric's value for an entity, summed over its targets. For a count, `source` is a target,
    /// or the null entity for the total.
    fn metric_value(&self, metric: Entity, source: Entity) -> Option<f64>;

    /// Makes an alert's entity, which is checked after each frame. Delete it to end the alert.
    fn add_alert(&mut self, path: &str, alert: Alert) -> Result<Entity>;

    /// All alerts that are raised, the gravest first.
    fn alerts(&self) -> Vec<ActiveAlert>;

    /// Those of one entity.
    fn alerts_of(&self, entity: Entity) -> Vec<ActiveAlert>;
}

impl Statistics for World {
    fn import_stats(&mut self) -> Result<()> {
        frames::import(self)
    }

    fn refresh_stats(&mut self) {
        summary::refresh(self);
    }

    fn stat(&self, stat: Stat, period: Period) -> Option<Series> {
        frames::series(self, stat, period)
    }

    fn system_stats(&self, system: Entity, period: Period) -> SystemStats {
        frames::of_system(self, system, period)
    }

    fn count_system_matches(&mut self) {
        frames::count_matches(self);
    }

    fn observer_costs(&self) -> Vec<(Entity, Cost)> {
        frames::observer_costs(self)
    }

    fn slowest_frame(&self) -> Option<&SlowFrame> {
        frames::slowest(self)
    }

    fn add_metric(&mut self, path: &str, metric: Metric) -> Result<Entity> {
        metric::add(self, path, metric)
    }

    fn metric_value(&self, metric: Entity, source: Entity) -> Option<f64> {
        metric::value(self, metric, source)
    }

    fn add_alert(&mut self, path: &str, alert: Alert) -> Result<Entity> {
        alert::add(self, path, alert)
    }

    fn alerts(&self) -> Vec<ActiveAlert> {
        alert::active(self, None)
    }

    fn alerts_of(&self, entity: Entity) -> Vec<ActiveAlert> {
        alert::active(self, Some(entity))
    }
}
