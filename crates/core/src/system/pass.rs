//! Going through the schedule once: deciding which system is next, and running it.

use super::order::Stage;
use super::schedule::{Condition, NEVER};
use super::time::Beat;
use crate::builtin::ON_START;
use crate::world::Work;

use crate::{Entity, Error, ErrorKind, Result, World};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Which stages a pass goes through.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    /// All, with the ticks that are due.
    Frame,
    /// The fixed ones, once for each tick.
    Ticks,
    /// Each once, while no time passes.
    Alone,
    /// One, while no time passes.
    Phase(Entity),
    /// Each once, for the systems that run in a pause.
    Paused,
}

/// A place in the schedule, and what is to run from there.
pub(super) struct Pass {
    scope: Scope,
    next_stage: usize,
    systems: Range<usize>,
    ticks: u64,
    /// Whether each system takes part, unless all do.
    picked: Option<Vec<bool>>,
    runs_on_start: bool,
    /// The time that was shown before it began.
    outer: Beat,
}

impl World {
    /// The schedule must be sorted, as far as it can be.
    pub(super) fn new_pass(&mut self, scope: Scope, ticks: u64, picked: Option<Vec<bool>>) -> Pass {
        let clock = &mut self.schedule.clock;
        let runs_on_start = match scope {
            Scope::Frame | Scope::Ticks => !std::mem::replace(&mut clock.has_started, true),
            _ => scope == Scope::Phase(ON_START),
        };
        let outer = clock.beat;
        Pass { scope, next_stage: 0, systems: 0..0, ticks, picked, runs_on_start, outer }
    }

    /// Runs the rest of a pass. A system's panic ends it.
    pub(super) fn run_pass(&mut self, mut pass: Pass) -> Result<()> {
        let (serial, outer) = (self.serial, pass.outer);
        self.inside_pass(Some(outer), |world| {
            while let Some(at) = world.next_due(&mut pass) {
                match world.schedule.systems[at].own_dt.is_none() && pass.picked.is_none() {
                    true => pass.systems.start = world.run_while_free(at..pass.systems.end),
                    false => world.run_at(at),
                }
                world.check_same(serial)?;
            }
            Ok(())
        })
    }

    /// Keeps the systems in their places while some of them run. Afterwards it shows this beat.
    pub(super) fn inside_pass<T>(
        &mut self,
        afterwards: Option<Beat>,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.schedule.depth += 1;
        let (serial, ran) = (self.serial, catch_unwind(AssertUnwindSafe(|| self.immediately(run))));
        if self.serial == serial {
            self.schedule.depth -= 1;
            if let Some(beat) = afterwards.or(ran.is_err().then_some(Beat::Frame)) {
                self.schedule.show(beat);
            }
            if afterwards.is_some()
                && self.schedule.depth == 0
                && self.schedule.open_frame.is_none()
            {
                self.drop_read_messages();
            }
        }
        ran.unwrap_or_else(|panic| resume_unwind(panic))
    }

    #[inline(always)]
    pub(super) fn next_due(&mut self, pass: &mut Pass) -> Option<usize> {
        loop {
            let Some(at) = pass.systems.next() else {
                self.enter_next_phase(pass)?;
                continue;
            };
            let is_picked = pass.picked.as_ref().is_none_or(|picked| picked.get(at) == Some(&true));
            if is_picked && (self.is_free(at) || self.is_due(at)) {
                return Some(at);
            }
        }
    }

    /// Whether a system is on, and known to have no timer or condition to ask.
    #[inline(always)]
    fn is_free(&mut self, at: usize) -> bool {
        let (system, now) = (&self.schedule.systems[at], self.store.version());
        if system.is_free_at == now {
            return true;
        }
        let is_free = system.is_free_at != NEVER && self.is_active(system.entity);
        if is_free {
            self.schedule.systems[at].is_free_at = now;
        }
        is_free
    }

    /// Runs a system that is due, and those after it that are free. Returns the next.
    #[inline(never)]
    fn run_while_free(&mut self, Range { start: mut at, end }: Range<usize>) -> usize {
        loop {
            let is_same_world = match self.meter.wants_spans() {
                true => self.run_closely(at),
                false => self.call_system::<false>(at),
            };
            at += 1;
            if !is_same_world || at >= end || !self.is_free(at) {
                return at;
            }
        }
    }

    #[inline(never)]
    fn enter_next_phase(&mut self, pass: &mut Pass) -> Option<()> {
        let has_ticks = matches!(pass.scope, Scope::Frame | Scope::Ticks);
        loop {
            let stage = self.schedule.stages.get(pass.next_stage)?.clone();
            pass.next_stage += 1;
            match stage {
                Stage::Phase { entity, is_fixed, systems } => {
                    let is_wanted = match pass.scope {
                        _ if entity == ON_START => pass.runs_on_start,
                        Scope::Phase(wanted) => entity == wanted,
                        Scope::Ticks => is_fixed,
                        _ => true,
                    };
                    if !is_wanted || !self.is_enabled(entity) {
                        continue;
                    }
                    let is_tick = is_fixed && pass.scope != Scope::Paused;
                    self.schedule.show(match pass.scope {
                        _ if is_tick => Beat::Tick,
                        Scope::Paused => Beat::Pause,
                        _ => pass.outer,
                    });
                    if self.conditions_hold(entity) {
                        pass.systems = systems;
                        return Some(());
                    }
                }
                _ if !has_ticks => {}
                Stage::Tick { end } if pass.ticks == 0 => pass.next_stage = end + 1,
                Stage::Tick { .. } => {
                    pass.ticks -= 1;
                    let dt = self.schedule.clock.begin_tick();
                    self.advance_timers(Beat::Tick, dt);
                }
                Stage::EndOfTick { start } => {
                    // What is left must not depend on how ticks fall into frames.
                    self.drop_read_messages();
                    pass.next_stage = start;
                }
            }
        }
    }

    #[inline(never)]
    fn is_due(&mut self, at: usize) -> bool {
        let entity = self.schedule.systems[at].entity;
        let (has_fired, is_active) =
            (self.schedule.timers.take_firing(entity), self.is_active(entity));
        if has_fired.is_none() && !self.has_conditions(entity) {
            self.schedule.systems[at].is_free_at =
                if is_active { self.store.version() } else { NEVER };
            return is_active;
        }
        let is_due = is_active && has_fired != Some(false) && self.conditions_hold(entity);
        if is_due {
            self.schedule.systems[at].own_dt = self.schedule.timers.take_time_waited(entity);
        }
        is_due
    }

    /// The readers of changes from `first_reader` on are the condition's.
    pub(crate) fn add_condition(
        &mut self,
        system_or_phase: Entity,
        condition: Condition,
        first_reader: u64,
    ) -> Result<()> {
        self.check_alive(system_or_phase)?;
        match self.schedule.slots.get(&system_or_phase) {
            Some(&at) => self.schedule.systems[at].is_free_at = NEVER,
            None if self.phase_position(system_or_phase).is_ok() => {}
            None => return Err(self.is_not(system_or_phase, "a system or a phase")),
        }
        self.schedule.conditions.entry(system_or_phase).or_default().push(condition);
        self.adopt_readers(first_reader, system_or_phase)
    }

    #[inline]
    fn has_conditions(&self, entity: Entity) -> bool {
        !self.schedule.conditions.is_empty() && self.schedule.conditions.contains_key(&entity)
    }

    fn conditions_hold(&mut self, entity: Entity) -> bool {
        let Some(mut conditions) = self.schedule.conditions.get_mut(&entity).map(std::mem::take)
        else {
            return true;
        };
        let verdict = catch_unwind(AssertUnwindSafe(|| {
            conditions.iter_mut().try_fold(true, |all, holds| Ok(all && holds(self)?))
        }));
        self.schedule.conditions.insert(entity, conditions);
        verdict.unwrap_or_else(|panic| resume_unwind(panic)).unwrap_or_else(|error: Error| {
            let message = format!("a condition of {}: {error}", self.path(entity));
            self.report(Error::new(error.kind(), message));
            false
        })
    }

    /// Runs one system now, whatever its switch, timer and conditions say. No time passes. Its errors
    /// go to the [error handler](World::set_error_handler).
    pub fn run_system(&mut self, system: Entity) -> Result<()> {
        let at = self.system_slot(system)?;
        if self.schedule.systems[at].runner.is_none() {
            let message = format!("{} is running already", self.path(system));
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let serial = self.serial;
        self.inside_pass(Some(self.schedule.clock.beat), |world| world.run_at(at));
        self.check_same(serial)
    }

    #[inline(always)]
    fn run_at(&mut self, at: usize) {
        match self.schedule.systems[at].own_dt.is_some() || self.meter.wants_spans() {
            true => self.run_closely(at),
            false => self.call_system::<false>(at),
        };
    }

    #[inline(never)]
    fn run_closely(&mut self, at: usize) -> bool {
        let outer = self.schedule.time;
        if let Some(dt) = self.schedule.systems[at].own_dt.take() {
            self.schedule.time.dt = dt;
        }
        let is_same_world = self.call_system::<true>(at);
        if is_same_world {
            self.schedule.time.dt = outer.dt;
        }
        is_same_world
    }

    /// Returns false if the world was replaced.
    #[inline(always)]
    fn call_system<const IN_SPAN: bool>(&mut self, at: usize) -> bool {
        let (serial, system) = (self.serial, &mut self.schedule.systems[at]);
        let (entity, Some(mut runner)) = (system.entity, system.runner.take()) else { return true };
        let outer = std::mem::replace(&mut self.flush.system, entity);
        let span = IN_SPAN.then(|| self.begin_span(Work::System, entity));
        let ran = catch_unwind(AssertUnwindSafe(|| runner(self)));
        span.into_iter().for_each(|span| self.end_span(span));
        let is_done = matches!(ran, Ok(Ok(()))) && self.queue.is_empty();
        let panic = match is_done && self.store.caught.is_empty() {
            true => None,
            false => self.clear_up_after(ran, serial),
        };

        let is_same_world = self.serial == serial;
        if is_same_world {
            self.flush.system = outer;
            // It may have been deleted or replaced meanwhile.
            let system = &mut self.schedule.systems[at];
            if system.entity == entity && system.runner.is_none() {
                system.runner = Some(runner);
            }
        }
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
        is_same_world
    }

    /// Reports a system's error and applies its queue, even after a panic, which it returns.
    #[inline(never)]
    fn clear_up_after(
        &mut self,
        ran: std::thread::Result<Result<()>>,
        serial: u64,
    ) -> Option<Box<dyn std::any::Any + Send>> {
        // That the world was replaced is the error of the whole pass.
        let report = |world: &mut Self, outcome: Result<()>| match outcome {
            Err(error) if world.serial == serial => world.report(error),
            _ => {}
        };
        match ran {
            Ok(outcome) => report(self, outcome),
            Err(panic) => self.store.caught.keep(panic),
        }
        let settle = || {
            let settled = self.settled(Ok(()));
            report(self, settled);
        };
        catch_unwind(AssertUnwindSafe(settle)).err()
    }
}
