//! A main loop that holds a frame rate.

use crate::{Error, ErrorKind, Result, World};
use std::time::{Duration, Instant};

/// Gives a [`World`] a main loop.
pub trait Run {
    /// Runs `fps` frames a second, as a [`Pacer`] spaces them, until the world
    /// [quits](World::quit).
    fn run(&mut self, fps: f32) -> Result<()>;
}

impl Run for World {
    fn run(&mut self, fps: f32) -> Result<()> {
        let mut pacer = Pacer::new(fps)?;
        while !self.has_quit() {
            std::thread::sleep(pacer.remaining());
            pacer.frame(self);
        }
        Ok(())
    }
}

/// Spaces frames evenly, for a loop that has something else to wait for between them.
///
/// Each frame stands for exactly `1 / fps` seconds, so the clock never affects the simulation. A
/// game that can't keep up runs slower, and does not hurry afterwards.
#[derive(Clone, Debug)]
pub struct Pacer {
    dt: f32,
    period: Duration,
    due: Instant,
}

impl Pacer {
    /// The lowest frame rate.
    pub const MIN_FPS: f32 = 0.001;

    /// A pacer whose first frame is due now. Fails unless `fps` is finite and at least
    /// [`Pacer::MIN_FPS`].
    pub fn new(fps: f32) -> Result<Self> {
        if !(Self::MIN_FPS..=f32::MAX).contains(&fps) {
            let message =
                format!("a frame rate is finite and at least {}, not {fps}", Self::MIN_FPS);
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let dt = fps.recip();
        Ok(Self { dt, period: Duration::from_secs_f32(dt), due: Instant::now() })
    }

    /// How long it is until the next frame is due.
    pub fn remaining(&self) -> Duration {
        self.due.saturating_duration_since(Instant::now())
    }

    /// Runs the next frame, due or not.
    pub fn frame(&mut self, world: &mut World) {
        world.progress(self.dt);
        self.due = (self.due + self.period).max(Instant::now());
    }
}
