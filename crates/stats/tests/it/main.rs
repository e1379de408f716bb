//! Statistics, metrics and alerts, through the public API.

mod alerts;
mod frames;
mod metrics;

use motes_core::{Component, Reflect, World};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

#[derive(Component, Reflect, Clone, Copy)]
struct Fuel {
    litres: f32,
}

#[derive(Component, Clone, Default)]
struct Ship;

#[derive(Component, Clone, Default)]
struct DockedTo;

/// A clock that moves only when told to.
#[derive(Clone, Default)]
struct Clock(Arc<AtomicU64>);

impl Clock {
    fn of(world: &mut World) -> Self {
        let clock = Self::default();
        let read = clock.clone();
        world.set_clock(move || Duration::from_millis(read.0.load(Ordering::Relaxed)));
        clock
    }

    fn pass(&self, millis: u64) {
        self.0.fetch_add(millis, Ordering::Relaxed);
    }
}
