//! One timer.

use crate::persist::Plain;
use crate::system::time::ROUNDING;
use crate::{Entity, Error, ErrorKind, Result};

/// Fires now and then, and lets the systems that follow it run.
///
/// [`SystemBuilder::timer`](crate::SystemBuilder::timer) gives a system one of its own, and
/// [`World::add_timer`](crate::World::add_timer) makes one to share. It fires at most once in a
/// *step*, which is a frame or a tick of the fixed step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timer {
    kind: Kind,
    /// In seconds, or in the steps or firings that it counts.
    period: f64,
    elapsed: f64,
    is_running: bool,
    has_fired: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Once,
    Interval,
    Steps,
    Firings(Entity),
}

impl Timer {
    /// Fires once, after so many seconds, and stops.
    pub fn once(seconds: f32) -> Self {
        Self::new(Kind::Once, seconds.into())
    }

    /// Fires each time so many seconds have passed. What a step has beyond that counts towards the
    /// next firing, but whole periods are lost.
    pub fn interval(seconds: f32) -> Self {
        Self::new(Kind::Interval, seconds.into())
    }

    /// Fires in every `n`th step.
    pub fn every(n: u32) -> Self {
        Self::new(Kind::Steps, n.into())
    }

    /// Fires at every `n`th firing of another timer, or of a system's own.
    pub fn every_nth_of(n: u32, source: Entity) -> Self {
        Self::new(Kind::Firings(source), n.into())
    }

    fn new(kind: Kind, period: f64) -> Self {
        Self { kind, period, elapsed: 0.0, is_running: true, has_fired: false }
    }

    /// Holds it where it is.
    pub fn stop(&mut self) {
        self.is_running = false;
    }

    /// Lets it go on. One that fired once and stopped starts over.
    pub fn start(&mut self) {
        self.is_running = true;
    }

    /// Begins its period anew, whether it is running or not.
    pub fn reset(&mut self) {
        self.elapsed = 0.0;
    }

    /// Whether it is counting.
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// Whether it fired in its last step.
    pub fn has_fired(&self) -> bool {
        self.has_fired
    }

    /// How much of its period has passed: seconds, steps or firings.
    pub fn elapsed(&self) -> f32 {
        self.elapsed as f32
    }

    pub(super) fn source(&self) -> Option<Entity> {
        if let Kind::Firings(source) = self.kind { Some(source) } else { None }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (least, unit) = match self.kind {
            Kind::Once | Kind::Interval => (0.0, " seconds"),
            Kind::Steps | Kind::Firings(_) => (1.0, ""),
        };
        if (least..=f64::MAX).contains(&self.period) {
            return Ok(());
        }
        let message =
            format!("a timer's period is finite and at least {least}{unit}, not {}", self.period);
        Err(Error::new(ErrorKind::Invalid, message))
    }

    /// Takes a step of `dt` seconds, unless it is held.
    pub(super) fn advance(&mut self, dt: f32, source_has_fired: bool, is_held: bool) {
        let (amount, slack) = match self.kind {
            Kind::Once | Kind::Interval => (f64::from(dt), self.period * ROUNDING),
            Kind::Steps => (1.0, 0.0),
            Kind::Firings(_) => (f64::from(source_has_fired), 0.0),
        };
        let counts = self.is_running && !is_held;
        self.elapsed += if counts { amount } else { 0.0 };
        self.has_fired = counts && self.elapsed + slack >= self.period;
        if self.has_fired {
            self.is_running = self.kind != Kind::Once;
            self.elapsed = match self.is_running && self.period > 0.0 {
                true => (self.elapsed - self.period).max(0.0) % self.period,
                false => 0.0,
            };
        }
    }

    pub(super) fn write(&self) -> Plain {
        let kind = match self.kind {
            Kind::Once => "once".into(),
            Kind::Interval => "interval".into(),
            Kind::Steps => "steps".into(),
            Kind::Firings(source) => source.into(),
        };
        Plain::record([
            ("counts", kind),
            ("period", self.period.into()),
            ("elapsed", self.elapsed.into()),
            ("running", self.is_running.into()),
            ("fired", self.has_fired.into()),
        ])
    }

    pub(super) fn read(plain: &Plain) -> Result<Self> {
        let kind = plain.field("counts")?;
        let kind = match kind.to() {
            Ok("once") => Kind::Once,
            Ok("interval") => Kind::Interval,
            Ok("steps") => Kind::Steps,
            _ => Kind::Firings(kind.to()?),
        };
        Ok(Self {
            kind,
            period: plain.field("period")?.to()?,
            elapsed: plain.field("elapsed")?.to()?,
            is_running: plain.field("running")?.to()?,
            has_fired: plain.field("fired")?.to()?,
        })
    }
}
