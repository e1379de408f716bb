//! The order of phases and systems, and running a frame.

use crate::builtin::{self, DEPENDS_ON, ON_START, PHASE, POST_FRAME, SYSTEM};
use crate::{Entity, Error, ErrorKind, Result, World};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The simulation's clock, as of the frame that is running or ran last.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Time {
    /// The seconds that this frame stands for, times `scale`.
    pub dt: f32,
    /// The same, as given to [`World::progress`].
    pub raw_dt: f32,
    /// See [`World::set_time_scale`].
    pub scale: f32,
    /// The sum of each `dt` so far.
    pub total: f64,
    /// How many frames have begun: 1 in the first.
    pub frame: u64,
}

impl Default for Time {
    fn default() -> Self {
        Self { dt: 0.0, raw_dt: 0.0, scale: 1.0, total: 0.0, frame: 0 }
    }
}

pub(crate) type Runner = Box<dyn FnMut(&mut World) -> Result<()> + Send>;

struct System {
    entity: Entity,
    phase: Entity,
    /// None while it runs, and once it is deleted.
    runner: Option<Runner>,
}

pub(crate) struct Schedule {
    pub(crate) time: Time,
    phases: Vec<Entity>,
    /// In running order, unless `is_stale`. Entries move only between frames.
    systems: Vec<System>,
    is_stale: bool,
    has_quit: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        let phases = builtin::between(ON_START, POST_FRAME).collect();
        Self {
            time: Time::default(),
            phases,
            systems: Vec::new(),
            is_stale: false,
            has_quit: false,
        }
    }
}

impl Schedule {
    /// The systems and phases, which can each be switched off.
    pub(crate) fn switches(&self) -> impl Iterator<Item = Entity> {
        self.systems.iter().map(|system| system.entity).chain(self.phases.iter().copied())
    }
}

impl World {
    /// The simulation's clock.
    pub fn time(&self) -> Time {
        self.schedule.time
    }

    /// Multiplies the `dt` that systems see from the next frame on.
    pub fn set_time_scale(&mut self, scale: f32) {
        self.schedule.time.scale = scale;
    }

    /// Asks the main loop to end: [`World::progress`] returns `false` from now on.
    pub fn quit(&mut self) {
        self.schedule.has_quit = true;
    }

    /// Whether [`World::quit`] was called.
    pub fn has_quit(&self) -> bool {
        self.schedule.has_quit
    }

    /// Runs one frame that stands for `dt` seconds: each enabled system, phase by phase. It reads no
    /// clock. Errors go to the [error handler](World::set_error_handler).
    ///
    /// Returns `false` once the world has been asked to [quit](World::quit).
    pub fn progress(&mut self, dt: f32) -> bool {
        if !self.flush.system.is_null() {
            self.report(Error::new(ErrorKind::Forbidden, "a frame can't start inside a system"));
            return !self.schedule.has_quit;
        }
        self.sort_systems();
        let time = &mut self.schedule.time;
        (time.raw_dt, time.dt, time.frame) = (dt, dt * time.scale, time.frame + 1);
        time.total += f64::from(time.dt);
        let is_first = time.frame == 1;
        self.immediately(|world| {
            let mut phase_runs = (Entity::NULL, false);
            for at in 0..world.schedule.systems.len() {
                let Some(&System { entity, phase, .. }) = world.schedule.systems.get(at) else {
                    break;
                };
                if phase_runs.0 != phase {
                    phase_runs =
                        (phase, world.is_enabled(phase) && (is_first || phase != ON_START));
                }
                if phase_runs.1 && world.is_enabled(entity) {
                    world.run_system_at(at);
                }
            }
        });
        !self.schedule.has_quit
    }

    /// Runs one system now, enabled or not, with the last frame's time. Its errors go to the
    /// [error handler](World::set_error_handler).
    pub fn run_system(&mut self, system: Entity) -> Result<()> {
        self.check_alive(system)?;
        let is_ready = |known: &System| known.entity == system && known.runner.is_some();
        let Some(at) = self.schedule.systems.iter().position(is_ready) else {
            let message = format!("{} is not a system, or is running already", self.path(system));
            return Err(Error::new(ErrorKind::Invalid, message));
        };
        self.immediately(|world| world.run_system_at(at));
        Ok(())
    }

    #[inline]
    fn run_system_at(&mut self, at: usize) {
        let System { entity, runner, .. } = &mut self.schedule.systems[at];
        let (entity, Some(mut runner)) = (*entity, runner.take()) else { return };
        let outer = std::mem::replace(&mut self.flush.system, entity);
        let ran = catch_unwind(AssertUnwindSafe(|| {
            match catch_unwind(AssertUnwindSafe(|| runner(self))) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => self.report(error),
                Err(panic) => self.store.caught.keep(panic),
            }
            if let Err(error) = self.settled(Ok(())) {
                self.report(error);
            }
        }));
        self.flush.system = outer;
        let is_alive = self.is_alive(entity);
        if let Some(system) =
            self.schedule.systems.get_mut(at).filter(|s| is_alive && s.entity == entity)
        {
            system.runner = Some(runner);
        }
        ran.unwrap_or_else(|panic| resume_unwind(panic));
    }

    fn sort_systems(&mut self) {
        let (Schedule { phases, systems, is_stale, .. }, store) = (&mut self.schedule, &self.store);
        if std::mem::take(is_stale) {
            phases.retain(|&phase| store.is_alive(phase));
            systems.retain(|system| store.is_alive(system.entity));
            systems.sort_by_cached_key(|system| {
                phases.iter().position(|&phase| phase == system.phase)
            });
        }
    }

    pub(super) fn add_system(
        &mut self,
        path: &str,
        phase: Entity,
        runner: Runner,
    ) -> Result<Entity> {
        self.phase_position(phase)?;
        let entity = self.define(path, SYSTEM)?;
        self.add(entity, (DEPENDS_ON, phase))?;
        self.schedule.systems.push(System { entity, phase, runner: Some(runner) });
        self.schedule.is_stale = true;
        Ok(entity)
    }

    /// Drops the closure of an entity that is being deleted, if it is a system.
    pub(crate) fn forget_system(&mut self, entity: Entity) {
        if self.is_definition(entity) {
            self.schedule.is_stale = true;
            let system = self.schedule.systems.iter_mut().find(|system| system.entity == entity);
            let runner = system.and_then(|system| system.runner.take());
            self.store.caught.run(|| drop(runner));
        }
    }

    /// Makes a phase that runs right before another.
    pub fn add_phase_before(&mut self, path: &str, phase: Entity) -> Result<Entity> {
        self.add_phase(path, phase, 0)
    }

    /// Makes a phase that runs right after another.
    pub fn add_phase_after(&mut self, path: &str, phase: Entity) -> Result<Entity> {
        self.add_phase(path, phase, 1)
    }

    fn add_phase(&mut self, path: &str, neighbour: Entity, offset: usize) -> Result<Entity> {
        self.phase_position(neighbour)?;
        let phase = self.define(path, PHASE)?;
        let at = self.phase_position(neighbour)? + offset;
        self.schedule.phases.insert(at, phase);
        Ok(phase)
    }

    fn phase_position(&self, phase: Entity) -> Result<usize> {
        self.check_alive(phase)?;
        let refusal =
            || Error::new(ErrorKind::Invalid, format!("{} is not a phase", self.path(phase)));
        self.schedule.phases.iter().position(|&known| known == phase).ok_or_else(refusal)
    }
}
