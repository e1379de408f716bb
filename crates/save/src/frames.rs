//! Running frames that can be run again, and keeping the latest ones.

use motes_core::{Entity, Error, ErrorKind, Result, Snapshot, World};
use std::collections::VecDeque;
use std::sync::Arc;

/// The most frames that a world keeps: nearly five hours, at 60 a second.
pub const MAX_KEPT_FRAMES: usize = 1_000_000;

/// With a fixed step, where frames are local, it counts ticks.
pub(crate) fn frame_number(world: &World) -> u64 {
    if world.fixed_step().is_some() { world.time().tick } else { world.time().frame }
}

/// Runs one frame, or one tick of a fixed step, whether or not the world is paused.
pub(crate) fn advance(world: &mut World, dt: f32) -> Result<()> {
    let was_paused = world.is_paused();
    let stepped = world.step(dt);
    if !was_paused {
        world.resume();
    }
    stepped
}

/// While one is held, its world must do nothing between frames.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lockstep(Arc<()>);

impl Lockstep {
    pub(crate) fn of(world: &mut World) -> Self {
        world.state_mut::<Self>().clone()
    }

    pub(crate) fn is_held(world: &World) -> bool {
        world.state::<Self>().is_some_and(|own| Arc::strong_count(&own.0) > 1)
    }
}

/// The snapshots of the latest frames, oldest first.
#[derive(Default)]
pub(crate) struct History {
    pub(crate) frames: VecDeque<(u64, Snapshot)>,
    /// How many frames back it reaches.
    pub(crate) reach: usize,
    recorder: Entity,
}

impl History {
    pub(crate) fn start(world: &mut World, reach: usize) -> Result<()> {
        if reach > MAX_KEPT_FRAMES {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("at most {MAX_KEPT_FRAMES} frames can be kept"),
            ));
        }
        let recorder = world.state_mut::<Self>().recorder;
        if reach == 0 {
            *world.state_mut() = Self::default();
            return if world.is_alive(recorder) { world.despawn(recorder) } else { Ok(()) };
        }
        world.state_mut::<Self>().reach = reach;
        Self::keep(world).inspect_err(|_| _ = Self::start(world, 0))?;
        if !world.is_alive(recorder) {
            world.state_mut::<Self>().recorder =
                world.after_each_frame("flecs.save.KeepFrames", |world: &mut World| {
                    if let Err(error) = Self::keep(world) {
                        world.report(error);
                    }
                })?;
        }
        Ok(())
    }

    /// Keeps the present frame, in place of any that are not before it.
    pub(crate) fn keep(world: &mut World) -> Result<()> {
        Self::drop_outdated(world);
        let (now, history) = (frame_number(world), world.state_mut::<Self>());
        if history.reach == 0 {
            return Ok(());
        }
        let mut spare =
            history.frames.drain(history.frames.partition_point(|kept| kept.0 < now)..).next();
        while history.frames.len() > history.reach {
            spare = history.frames.pop_front();
        }
        let mut snapshot = spare.map(|kept| kept.1).unwrap_or_default();
        world.snapshot_into(&mut snapshot)?;
        world.state_mut::<Self>().frames.push_back((now, snapshot));
        Ok(())
    }

    /// Forgets the frames from before the update of a script or a type, which can't be restored.
    fn drop_outdated(world: &mut World) {
        let Some(history) = world.state::<Self>() else { return };
        let outdated = history.frames.iter().take_while(|kept| !world.is_current(&kept.1)).count();
        world.state_mut::<Self>().frames.drain(..outdated);
    }

    pub(crate) fn rewind(world: &mut World, frames: u64) -> Result<u64> {
        Self::drop_outdated(world);
        let (now, history) = (frame_number(world), world.state_mut::<Self>());
        if history.reach == 0 {
            return Err(Error::new(ErrorKind::Missing, "no frames are being kept"));
        }
        let after = history.frames.partition_point(|kept| kept.0 <= now.saturating_sub(frames));
        let Some(&(frame, _)) = history.frames.get(after.saturating_sub(1)) else {
            world.pause();
            return Ok(now);
        };
        Self::go_to(world, frame).map(|()| frame)
    }

    /// Starts over, after the simulation was replaced by one with another past.
    pub(crate) fn restart(world: &mut World) -> Result<()> {
        world.state_mut::<Self>().frames.clear();
        Self::keep(world)
    }

    pub(crate) fn frame(&self, frame: u64) -> Result<&Snapshot> {
        let found =
            self.frames.binary_search_by_key(&frame, |kept| kept.0).map(|at| &self.frames[at].1);
        found.map_err(|_| {
            let kept = self.frames.front().zip(self.frames.back());
            let kept = kept.map_or("none are".to_owned(), |(first, last)| {
                format!("{} to {} are", first.0, last.0)
            });
            Error::new(ErrorKind::Missing, format!("frame {frame} was not kept; {kept}"))
        })
    }

    pub(crate) fn go_to(world: &mut World, frame: u64) -> Result<()> {
        // The restore's callbacks must find the world's state whole, so only the one snapshot is lent.
        let history = world.state_mut::<Self>();
        history.frame(frame)?;
        let at = history.frames.partition_point(|kept| kept.0 < frame);
        let snapshot = std::mem::take(&mut history.frames[at].1);
        let restored = world.restore(&snapshot);
        world
            .state_mut::<Self>()
            .frames
            .get_mut(at)
            .into_iter()
            .zip([snapshot])
            .for_each(|(kept, lent)| kept.1 = lent);
        restored.map(|()| world.pause())
    }
}
