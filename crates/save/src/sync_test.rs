//! Finding the system that does not always do the same.

use crate::Difference;
use crate::diff::diff;
use crate::frames::frame_number;
use motes_core::{Entity, Result, Snapshot, World};
use std::fmt;

/// Runs frames twice, and compares the two runs after each system. Its buffers are reused.
///
/// Callbacks and `Local` systems run twice too.
#[derive(Default)]
pub struct SyncTest {
    start: Snapshot,
    /// What the first run left after each system.
    steps: Vec<(Entity, u64, Snapshot)>,
}

/// The first system that gave two answers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Desync {
    /// The frame's number.
    pub frame: u64,
    /// The system's path.
    pub system: String,
    /// From its first answer to its second. It is empty if the system ran only one of the times.
    pub differences: Vec<Difference>,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} gave two answers in frame {}", self.system, self.frame)?;
        match self.differences.first() {
            Some(first) => write!(f, ": {first}"),
            None => f.write_str(": it ran only once"),
        }
    }
}

impl SyncTest {
    /// One without buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs a frame in place of [`World::progress`]; with a fixed step, one tick. The world is left as the
    /// second run leaves it.
    pub fn advance(&mut self, world: &mut World, dt: f32) -> Result<Option<Desync>> {
        world.snapshot_into(&mut self.start)?;
        let mut count = 0;
        run_frame(world, dt, |world, system| {
            self.steps.resize_with(self.steps.len().max(count + 1), Default::default);
            let step = &mut self.steps[count];
            (step.0, step.1, count) = (system, world.digest()?, count + 1);
            world.snapshot_into(&mut step.2)
        })?;
        world.restore(&self.start)?;
        let (mut steps, mut found) = (self.steps[..count].iter(), None);
        let desync = |world: &World, system, differences| Desync {
            frame: frame_number(world),
            system: world.path(system),
            differences,
        };
        run_frame(world, dt, |world, system| {
            found = match steps.next() {
                _ if found.is_some() => return Ok(()),
                Some((first, digest, _)) if *first == system && *digest == world.digest()? => None,
                Some((first, _, then)) if *first == system => Some(desync(
                    world,
                    system,
                    diff(&world.contents_of(then)?, &world.contents()?)?,
                )),
                // One of the two was skipped in the other run.
                Some((first, ..)) if steps.clone().any(|later| later.0 == system) => {
                    Some(desync(world, *first, Vec::new()))
                }
                _ => Some(desync(world, system, Vec::new())),
            };
            Ok(())
        })?;
        Ok(found.or_else(|| Some(desync(world, steps.next()?.0, Vec::new()))))
    }
}

/// Runs a whole frame, even if `after_system` fails.
fn run_frame(
    world: &mut World,
    dt: f32,
    mut after_system: impl FnMut(&World, Entity) -> Result<()>,
) -> Result<()> {
    let (was_paused, mut outcome) = (world.is_paused(), Ok(()));
    while let Some(system) = world.step_system(dt)? {
        outcome = outcome.and_then(|()| after_system(world, system));
    }
    if !was_paused {
        world.resume();
    }
    outcome
}
