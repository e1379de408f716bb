//! The simulation's clock, for frames and for the fixed step.

use super::schedule::Schedule;
use crate::persist::{Plain, Reading, State};
use crate::{Error, ErrorKind, Result, World};

/// A sum of `f32` times may fall short of its exact value by this share, and still count as reaching it.
pub(super) const ROUNDING: f64 = 1e-6;

/// The clock, as of the frame that is running or ran last.
///
/// In a [fixed](World::set_fixed) phase nothing in it depends on the frame rate: `dt` and `raw_dt` are
/// the fixed step, `total` is the sum of the ticks, and `frame` equals `tick`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Time {
    /// The seconds that this frame stands for, times `scale`. For a system with a
    /// [timer](crate::Timer), those since it last ran.
    pub dt: f32,
    /// The seconds that were given to [`World::progress`].
    pub raw_dt: f32,
    /// See [`World::set_time_scale`].
    pub scale: f32,
    /// How much of the next tick has passed, from 0 to 1, to draw between two ticks.
    pub fraction: f32,
    /// The sum of each frame's `dt` so far.
    pub total: f64,
    /// How many frames have begun: 1 in the first.
    pub frame: u64,
    /// How many ticks of the fixed step have begun: 1 in the first.
    pub tick: u64,
}

impl Default for Time {
    fn default() -> Self {
        Self { dt: 0.0, raw_dt: 0.0, scale: 1.0, fraction: 0.0, total: 0.0, frame: 0, tick: 0 }
    }
}

/// Which time systems see.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Beat {
    #[default]
    Frame,
    Tick,
    Pause,
}

/// How many steps there were, and their seconds.
#[derive(Clone, Copy, Default, PartialEq)]
struct Count {
    steps: u64,
    seconds: f64,
}

impl Count {
    fn advance(&mut self, dt: f32) {
        self.steps = self.steps.wrapping_add(1);
        self.seconds += f64::from(dt);
    }
}

pub(super) struct Clock {
    pub(super) beat: Beat,
    pub(super) has_started: bool,
    pub(super) paused_dt: f32,
    scale: f32,
    dt: f32,
    raw_dt: f32,
    frames: Count,
    ticks: Count,
    step: f32,
    max_ticks: u32,
    /// The seconds that no tick has stood for yet.
    leftover: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            beat: Beat::Frame,
            has_started: false,
            paused_dt: 0.0,
            scale: 1.0,
            dt: 0.0,
            raw_dt: 0.0,
            frames: Count::default(),
            ticks: Count::default(),
            step: 1.0 / 60.0,
            max_ticks: 8,
            leftover: 0.0,
        }
    }
}

impl Clock {
    pub(super) fn begin_frame(&mut self, dt: f32) {
        (self.raw_dt, self.dt) = (dt, (dt * self.scale).min(f32::MAX));
        self.frames.advance(self.dt);
    }

    /// Returns its seconds.
    pub(super) fn begin_tick(&mut self) -> f32 {
        self.ticks.advance(self.step);
        self.step
    }

    /// The ticks that this frame's time completes. Those beyond the cap are lost.
    pub(super) fn take_due_ticks(&mut self) -> u64 {
        let (step, seconds) = (f64::from(self.step), self.leftover + f64::from(self.dt));
        let due = (seconds / step + ROUNDING).floor();
        self.leftover = (seconds - due * step).clamp(0.0, step);
        due.min(self.max_ticks.into()) as u64
    }

    fn view(&self) -> Time {
        let (dt, raw_dt, count, leftover) = match self.beat {
            Beat::Frame => (self.dt, self.raw_dt, self.frames, self.leftover),
            Beat::Pause => (0.0, self.paused_dt, self.frames, self.leftover),
            Beat::Tick => (self.step, self.step, self.ticks, 0.0),
        };
        let (scale, fraction) = (self.scale, (leftover as f32 / self.step).min(1.0));
        let (total, frame, tick) = (count.seconds, count.steps, self.ticks.steps);
        Time { dt, raw_dt, scale, fraction, total, frame, tick }
    }
}

impl Schedule {
    pub(super) fn show(&mut self, beat: Beat) {
        self.clock.beat = beat;
        self.time = self.clock.view();
    }

    pub(super) fn has_fixed_step(&self) -> bool {
        self.phases.iter().any(|phase| phase.is_fixed)
    }
}

fn check_scale(scale: f32) -> Result<f32> {
    let refusal = || invalid(format!("a time scale is finite and not negative, not {scale}"));
    Some(scale).filter(|scale| (0.0..=f32::MAX).contains(scale)).ok_or_else(refusal)
}

fn check_step(step: f32) -> Result<f32> {
    let refusal = || invalid(format!("a fixed step is finite and above zero, not {step}"));
    Some(step).filter(|step| (f32::MIN_POSITIVE..=f32::MAX).contains(step)).ok_or_else(refusal)
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

impl World {
    /// The clock. Inside a system, it is what that system sees.
    pub fn time(&self) -> Time {
        self.schedule.time
    }

    /// Multiplies the time of each frame from the next on. With a fixed step, that changes how many
    /// ticks run. Fails unless the scale is finite and not negative.
    pub fn set_time_scale(&mut self, scale: f32) -> Result<()> {
        self.schedule.clock.scale = check_scale(scale)?;
        self.schedule.time.scale = scale;
        Ok(())
    }

    /// Sets the seconds of a tick of the [fixed](World::set_fixed) phases, and how many ticks one frame
    /// may run to catch up; time beyond that is lost. At first they are 1/60 and 8.
    pub fn set_fixed_step(&mut self, seconds: f32, max_ticks_per_frame: u32) -> Result<()> {
        if max_ticks_per_frame == 0 {
            return Err(invalid("a frame must be allowed at least one tick"));
        }
        let clock = &mut self.schedule.clock;
        (clock.step, clock.max_ticks) = (check_step(seconds)?, max_ticks_per_frame);
        Ok(())
    }

    /// The seconds of a tick, if any phase is [fixed](World::set_fixed).
    pub fn fixed_step(&self) -> Option<f32> {
        self.schedule.has_fixed_step().then_some(self.schedule.clock.step)
    }

    /// Puts what the schedule keeps into snapshots, saves and digests.
    pub(crate) fn simulate_schedule(&mut self) -> Result<()> {
        self.simulate::<SimulatedTime>()?;
        self.simulate::<super::timers::SimulatedTimers>()?;
        self.simulate::<super::private::SimulatedValues>()?;
        self.simulate::<super::messages::SimulatedMessages>()
    }
}

/// The part of the clock that is simulation. With a fixed step, frames are each machine's own.
#[derive(Default)]
struct SimulatedTime {
    has_started: bool,
    /// None for 1.
    scale: Option<f32>,
    count: Count,
    /// If there is one, `count` is of ticks.
    step: Option<f32>,
    /// The last frame's seconds, scaled and raw. Snapshots bring them back, but they are not written.
    dt: Option<(f32, f32)>,
}

impl SimulatedTime {
    fn is_unused(&self) -> bool {
        !self.has_started && self.scale.is_none() && self.step.is_none()
    }
}

impl State for SimulatedTime {
    const NAME: &'static str = "motes.time";

    fn capture(&mut self, world: &World) -> Result<()> {
        let (clock, step) = (&world.schedule.clock, world.fixed_step());
        let count = if step.is_some() { clock.ticks } else { clock.frames };
        let scale = Some(clock.scale).filter(|&scale| scale != 1.0);
        let dt = step.is_none().then_some((clock.dt, clock.raw_dt));
        *self = Self { has_started: clock.has_started, scale, count, step, dt };
        Ok(())
    }

    fn restore(&self, world: &mut World) {
        let schedule = &mut world.schedule;
        let clock = &mut schedule.clock;
        (clock.has_started, clock.scale) = (self.has_started, self.scale.unwrap_or(1.0));
        match self.step {
            Some(step) => (clock.step, clock.ticks) = (step, self.count),
            None => clock.frames = self.count,
        }
        (clock.dt, clock.raw_dt) = self.dt.unwrap_or((clock.dt, clock.raw_dt));
        // The rest of a frame that was being stepped through belongs to another time.
        if schedule.depth == 0 {
            (schedule.open_frame, clock.beat) = (None, Beat::Frame);
        }
        schedule.time = clock.view();
    }

    fn write(&self, _: &World) -> Result<Plain> {
        if self.is_unused() {
            return Ok(Plain::Null);
        }
        Ok(Plain::record([
            ("started", self.has_started.into()),
            ("scale", self.scale.unwrap_or(1.0).into()),
            ("steps", self.count.steps.into()),
            ("seconds", self.count.seconds.into()),
            ("fixed_step", self.step.into()),
        ]))
    }

    fn hash(&self, bytes: &mut Vec<u8>) -> bool {
        if !self.is_unused() {
            bytes.push(self.has_started.into());
            bytes.extend(self.scale.unwrap_or(1.0).to_le_bytes());
            bytes.extend(self.step.unwrap_or(0.0).to_le_bytes());
            bytes.extend(self.count.steps.to_le_bytes());
            bytes.extend(self.count.seconds.to_le_bytes());
        }
        true
    }

    fn read(plain: &Plain, _: &mut Reading<'_>) -> Result<Self> {
        if plain.is_null() {
            return Ok(Self::default());
        }
        let step = Some(plain.field("fixed_step")?).filter(|step| !step.is_null());
        Ok(Self {
            has_started: plain.field("started")?.to()?,
            scale: Some(check_scale(plain.field("scale")?.to()?)?).filter(|&scale| scale != 1.0),
            count: Count {
                steps: plain.field("steps")?.to()?,
                seconds: plain.field("seconds")?.to()?,
            },
            step: step.map(|step| check_step(step.to()?)).transpose()?,
            dt: None,
        })
    }
}
