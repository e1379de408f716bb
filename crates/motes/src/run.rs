//! A main loop that holds a frame rate.

use crate::{Error, ErrorKind, Result, World};
use std::time::{Duration, Instant};

/// Gives a [`World`] a main loop.
pub trait Run: motes_core::OnlyWorld {
    /// Runs `fps` frames a second, as a [`Pacer`] spaces them, until the world
    /// [quits](World::quit). A world without a [clock](World::set_clock) gets the system's.
    fn run(&mut self, fps: f32) -> Result<()>;
}

impl Run for World {
    fn run(&mut self, fps: f32) -> Result<()> {
        let mut pacer = Pacer::new(fps)?;
        if self.now().is_none() {
            self.set_clock(system_clock());
        }
        self.set_target_fps(fps)?;
        while !self.has_quit() {
            std::thread::sleep(pacer.remaining());
            pacer.frame(self);
        }
        Ok(())
    }
}

/// The time since this call, for [`World::set_clock`].
pub fn system_clock() -> impl Fn() -> Duration + Send + Sync + 'static {
    let start = Instant::now();
    move || start.elapsed()
}

/// Spaces frames evenly, for a loop that has something else to wait for between them.
///
/// Each frame stands for exactly `1 / fps` seconds, so the clock never affects the simulation. A
/// game that can't keep up runs slower, and does not hurry afterwards.
#[derive(Clone, Debug)]
pub struct Pacer {
    fps: f32,
    due: Instant,
}

impl Pacer {
    /// A pacer whose first frame is due now. Fails unless `fps` is finite and at least
    /// [`World::MIN_FPS`].
    pub fn new(fps: f32) -> Result<Self> {
        if !(World::MIN_FPS..=f32::MAX).contains(&fps) {
            let message =
                format!("a frame rate is finite and at least {}, not {fps}", World::MIN_FPS);
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(Self { fps, due: Instant::now() })
    }

    /// How long it is until the next frame is due.
    pub fn remaining(&self) -> Duration {
        self.due.saturating_duration_since(Instant::now())
    }

    /// Runs the next frame, due or not. The world's [target frame rate](World::set_target_fps) wins
    /// over the pacer's own, which it gets if it has none.
    pub fn frame(&mut self, world: &mut World) {
        let fps = world.target_fps().unwrap_or(self.fps);
        world.set_target_fps(fps).expect("either rate was checked");
        world.progress(fps.recip());
        self.due = (self.due + Duration::from_secs_f32(fps.recip())).max(Instant::now());
    }
}
