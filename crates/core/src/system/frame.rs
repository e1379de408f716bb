//! Frames: running, pausing and stepping them, and running parts of one.

use super::pass::{Pass, Scope};
use super::time::Beat;
use crate::{Entity, Error, ErrorKind, Result, World};

impl World {
    /// Runs one frame that stands for `dt` seconds: each enabled system, phase by phase, and then the
    /// [services](World::add_service). It reads no clock. Errors go to the
    /// [error handler](World::set_error_handler).
    ///
    /// In a [pause](World::pause), no time passes and only some systems run. A frame that was
    /// [begun](World::begin_frame) earlier is finished instead of a new one.
    ///
    /// Returns `false` once the world has been asked to [quit](World::quit).
    pub fn progress(&mut self, dt: f32) -> bool {
        let pipeline = self.pipeline();
        let ran = match self.schedule.is_paused {
            true => self.run_paused(pipeline, dt),
            false => self.run_frame(pipeline, dt, None),
        };
        ran.unwrap_or_else(|error| self.report(error));
        self.run_services();
        !self.schedule.has_quit
    }

    /// Runs one frame with the systems of this pipeline, paused or not, and no services. This is how
    /// a rollback simulates frames again without drawing them.
    pub fn progress_with(&mut self, pipeline: Entity, dt: f32) -> Result<()> {
        self.run_frame(pipeline, dt, None)
    }

    fn run_frame(&mut self, pipeline: Entity, dt: f32, ticks: Option<u64>) -> Result<()> {
        self.check_can_start(dt)?;
        let start = self.meter.start();
        let pass = match self.schedule.open_frame.take() {
            Some(pass) => pass,
            None => self.new_frame(pipeline, dt, ticks)?,
        };
        self.run_pass(pass)?;
        self.meter.end_frame(start);
        self.run_frame_hooks();
        Ok(())
    }

    fn check_can_start(&self, dt: f32) -> Result<()> {
        if self.schedule.depth > 0 {
            return Err(Error::new(ErrorKind::Forbidden, "a frame can't start inside a system"));
        }
        if !(0.0..=f32::MAX).contains(&dt) {
            let message = format!("a frame's time is finite and not negative, not {dt}");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(())
    }

    fn new_frame(&mut self, pipeline: Entity, dt: f32, ticks: Option<u64>) -> Result<Pass> {
        let picked = self.pick(pipeline)?;
        self.meter.begin_frame();
        self.schedule.clock.begin_frame(dt);
        let due = || self.schedule.has_fixed_step().then(|| self.schedule.clock.take_due_ticks());
        let ticks = ticks.or_else(due).unwrap_or(0);
        self.schedule.show(Beat::Frame);
        self.advance_timers(Beat::Frame, self.schedule.time.dt);
        Ok(self.new_pass(Scope::Frame, ticks, picked))
    }

    fn run_paused(&mut self, pipeline: Entity, dt: f32) -> Result<()> {
        self.check_can_start(dt)?;
        let of_pipeline = self.pick(pipeline)?;
        let is_in = |at| of_pipeline.as_ref().is_none_or(|picked| picked[at]);
        let systems = self.schedule.systems.iter().enumerate();
        let picked: Vec<_> =
            systems.map(|(at, it)| it.about.runs_while_paused && is_in(at)).collect();
        if picked.contains(&true) {
            self.schedule.clock.paused_dt = dt;
            let pass = self.new_pass(Scope::Paused, 0, Some(picked));
            self.run_pass(pass)?;
        }
        Ok(())
    }

    /// Runs the systems of a pipeline, or of one phase, as a frame would, but no time passes. A fixed
    /// phase runs once, as part of the last tick.
    fn run_alone(&mut self, scope: Scope, pipeline: Entity) -> Result<()> {
        let picked = self.pick(pipeline)?;
        let pass = self.new_pass(scope, 0, picked);
        self.run_pass(pass)
    }

    /// Runs the enabled systems of one phase, paused or not. No time passes: they see that of the
    /// last frame, or of the last tick if the phase is fixed.
    pub fn run_phase(&mut self, phase: Entity) -> Result<()> {
        self.phase_position(phase)?;
        self.run_alone(Scope::Phase(phase), self.pipeline())
    }

    /// Runs the systems of a pipeline, each phase but `OnStart` as [`World::run_phase`] does.
    pub fn run_pipeline(&mut self, pipeline: Entity) -> Result<()> {
        self.run_alone(Scope::Alone, pipeline)
    }

    /// Runs the [fixed](World::set_fixed) phases so many times, paused or not, after `OnStart` if that
    /// has not run yet. Fails if no phase is fixed.
    pub fn run_ticks(&mut self, ticks: u64) -> Result<()> {
        if !self.schedule.has_fixed_step() {
            return Err(Error::new(ErrorKind::Invalid, "there are no ticks, as no phase is fixed"));
        }
        if self.schedule.clock.beat == Beat::Tick {
            return Err(Error::new(ErrorKind::Forbidden, "a tick can't start inside another"));
        }
        let picked = self.pick(self.pipeline())?;
        let pass = self.new_pass(Scope::Ticks, ticks, picked);
        self.run_pass(pass)
    }

    /// Starts a frame whose systems the caller runs one at a time. Fails if one is under way.
    ///
    /// ```
    /// # let mut world = motes_core::World::new();
    /// # world.system("Think").run(|| {})?;
    /// world.begin_frame(0.1)?;
    /// while let Some(system) = world.next_system() {
    ///     world.run_system(system)?;
    /// }
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn begin_frame(&mut self, dt: f32) -> Result<()> {
        self.open_frame(dt, None)
    }

    fn open_frame(&mut self, dt: f32, ticks: Option<u64>) -> Result<()> {
        self.check_can_start(dt)?;
        if self.schedule.open_frame.is_some() {
            return Err(Error::new(ErrorKind::Forbidden, "the last frame has not ended"));
        }
        self.schedule.open_frame = Some(self.new_frame(self.pipeline(), dt, ticks)?);
        Ok(())
    }

    /// The system whose turn it is in the frame that was [begun](World::begin_frame). After the last,
    /// it ends the frame and gives none. It also gives none inside a system.
    pub fn next_system(&mut self) -> Option<Entity> {
        let is_outside = self.schedule.depth == 0;
        let mut pass = self.schedule.open_frame.take_if(|_| is_outside)?;
        let next = self.inside_pass(None, |world| world.next_due(&mut pass));
        self.schedule.open_frame = Some(pass);
        if next.is_none() {
            self.end_frame();
        }
        Some(self.schedule.systems[next?].entity)
    }

    /// Ends the frame that was [begun](World::begin_frame), if there is one, and skips the rest of its
    /// systems. Inside a system it does nothing.
    pub fn end_frame(&mut self) {
        if self.schedule.depth == 0 && self.schedule.open_frame.take().is_some() {
            self.schedule.show(Beat::Frame);
            self.drop_read_messages();
            self.meter.end_frame(None);
            self.run_frame_hooks();
        }
    }

    /// Stops time. From then on [`World::progress`] runs only the services, and the systems made with
    /// [`while_paused`](crate::SystemBuilder::while_paused). Being paused is not part of the simulation.
    pub fn pause(&mut self) {
        self.schedule.is_paused = true;
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        self.schedule.is_paused = false;
    }

    /// Whether the world is [paused](World::pause).
    pub fn is_paused(&self) -> bool {
        self.schedule.is_paused
    }

    /// Pauses, and runs one frame of `dt` seconds, or the rest of the one under way. If there is a
    /// fixed step, the frame has exactly one tick.
    pub fn step(&mut self, dt: f32) -> Result<()> {
        self.check_can_start(dt)?;
        self.pause();
        self.run_frame(self.pipeline(), dt, Some(1))
    }

    /// Pauses, runs the next system of such a frame, and returns it. After the last it ends the frame
    /// and gives none.
    pub fn step_system(&mut self, dt: f32) -> Result<Option<Entity>> {
        self.check_can_start(dt)?;
        self.pause();
        if self.schedule.open_frame.is_none() {
            self.open_frame(dt, Some(1))?;
        }
        self.next_system().map(|system| self.run_system(system).map(|()| system)).transpose()
    }

    /// Asks the main loop to end: [`World::progress`] returns `false` from now on.
    pub fn quit(&mut self) {
        self.schedule.has_quit = true;
    }

    /// Whether [`World::quit`] was called.
    pub fn has_quit(&self) -> bool {
        self.schedule.has_quit
    }

    /// How many frames a second the host's loop is asked to run, if that is known.
    pub fn target_fps(&self) -> Option<f32> {
        self.schedule.target_fps
    }

    /// Asks the host's loop for another frame rate. The world itself never waits.
    pub fn set_target_fps(&mut self, fps: f32) -> Result<()> {
        if !(Self::MIN_FPS..=f32::MAX).contains(&fps) {
            let message =
                format!("a frame rate is finite and at least {}, not {fps}", Self::MIN_FPS);
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.schedule.target_fps = Some(fps);
        Ok(())
    }

    /// The lowest [target frame rate](World::set_target_fps).
    pub const MIN_FPS: f32 = 0.001;
}
