//! Ruby's systems in the world's schedule.
//!
//! Each is an ordinary system with an empty body. Ruby walks the schedule, and runs the block when
//! its turn comes.

use crate::fault::{Class, Fault, Outcome};
use crate::game::{Game, path_of};
use motes::Entity;

impl Game {
    pub(crate) fn system(
        &mut self,
        name: &str,
        phase: Entity,
        terms: &[Entity],
    ) -> Outcome<Entity> {
        if !terms.is_empty() {
            self.query(terms)?;
        }
        if !self.world.has(phase, motes::builtin::PHASE) {
            return Err(Fault::new(Class::Argument, format!("{} is not a phase", phase.to_bits())));
        }
        Ok(self.world.system(path_of(name)).phase(phase).immediate(|_| {})?)
    }

    pub(crate) fn begin_frame(&mut self, dt: f64) -> Outcome {
        self.world.begin_frame(dt as f32).map_err(Fault::argument)?;
        self.dt = dt;
        Ok(())
    }

    /// Runs the next system, and gives its entity, so that Ruby can run its block if it has one.
    pub(crate) fn next_system(&mut self) -> Outcome<Option<Entity>> {
        let next = self.world.next_system();
        next.into_iter().try_for_each(|system| self.world.run_system(system))?;
        Ok(next)
    }

    pub(crate) fn delta_time(&self) -> f64 {
        let dt = self.world.time().dt;
        if dt == self.dt as f32 { self.dt } else { dt.into() }
    }
}
