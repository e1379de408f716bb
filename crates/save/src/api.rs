//! The methods that this crate gives to worlds.

use crate::diff::diff;
use crate::frames::{History, Lockstep, frame_number};
use crate::level::Mark;
use crate::{Difference, Migrations, Report, Save, delta, load};
use motes_core::{Error, ErrorKind, Result, Snapshot, World};
use std::ops::RangeInclusive;

/// Saving, loading and going back. Snapshots and [`World::digest`] are the world's own.
pub trait Saves: motes_core::OnlyWorld {
    /// Declares the world, as it is now, to be the level. Later saves record what differs from it.
    fn mark_level(&mut self) -> Result<()>;

    /// Gives the game its version, and the way from earlier ones.
    fn set_migrations(&mut self, migrations: Migrations);

    /// The whole simulation. Fails, naming the type, if an entity holds a component that has no
    /// reflection and no codec, and is not `Local`.
    fn save(&self) -> Result<Save>;

    /// Restores a save exactly if the level is the same, or if it or the world has none. Otherwise the
    /// result is this world's level plus what was played, matched by path.
    ///
    /// Either way, types that have changed are converted, and events are sent as by [`World::restore`].
    /// A save that is refused changes nothing.
    fn load(&mut self, save: &Save) -> Result<Report>;

    /// Replaces the simulation with the save's, whatever the level. Fails, and changes nothing, unless
    /// that can be done exactly.
    fn restore_save(&mut self, save: &Save) -> Result<()>;

    /// What differs from a save to the world.
    fn diff(&self, save: &Save) -> Result<Vec<Difference>>;

    /// What differs from one snapshot to another.
    fn diff_snapshots(&self, from: &Snapshot, to: &Snapshot) -> Result<Vec<Difference>>;

    /// The bytes that turn one snapshot into another, in any world that has the first.
    fn delta(&self, base: &Snapshot, to: &Snapshot) -> Result<Vec<u8>>;

    /// The snapshot that a delta leads to. Fails if it is damaged, or its base had another digest.
    fn apply_delta(&mut self, base: &Snapshot, delta: &[u8]) -> Result<Snapshot>;

    /// How many frames the simulation has run. With a fixed step, where frames are local, it counts ticks.
    fn frame_number(&self) -> u64;

    /// From now on keeps snapshots, so that the world can go back this many frames. 0 stops that.
    fn keep_frames(&mut self, frames: usize) -> Result<()>;

    /// The numbers of the first and the last frame that are kept.
    fn kept_frames(&self) -> Option<RangeInclusive<u64>>;

    /// The world as a kept frame left it.
    fn kept_frame(&self, frame: u64) -> Result<&Snapshot>;

    /// Restores a kept frame, and pauses. The later ones stay until another frame runs.
    fn go_to_frame(&mut self, frame: u64) -> Result<()>;

    /// Goes back at least so many frames, or as far as they are kept, and pauses. Returns the frame's
    /// number. Fails if the world [keeps](Saves::keep_frames) none.
    fn rewind(&mut self, frames: u64) -> Result<u64>;

    /// Whether the world keeps frames, is being recorded, or serves a rollback session. Tools must then
    /// leave the simulation alone between frames.
    fn is_in_lockstep(&self) -> bool;
}

impl Saves for World {
    fn mark_level(&mut self) -> Result<()> {
        *Mark::slot(self) = Some(Mark::new(self.contents()?, self.digest()?));
        self.watch_redefinitions(Mark::follow_edits);
        Ok(())
    }

    fn set_migrations(&mut self, migrations: Migrations) {
        *self.state_mut() = migrations;
    }

    fn save(&self) -> Result<Save> {
        let mut contents = self.contents()?;
        let played = Mark::of(self)
            .filter(|mark| mark.is_being_played)
            .map(|mark| mark.played(&mut contents));
        Ok(Save { contents, game_version: Migrations::version_of(self), played })
    }

    fn load(&mut self, save: &Save) -> Result<Report> {
        load::load(self, save)
    }

    fn restore_save(&mut self, save: &Save) -> Result<()> {
        load::restore(self, save)
    }

    fn diff(&self, save: &Save) -> Result<Vec<Difference>> {
        diff(&save.contents, &self.contents()?)
    }

    fn diff_snapshots(&self, from: &Snapshot, to: &Snapshot) -> Result<Vec<Difference>> {
        diff(&self.contents_of(from)?, &self.contents_of(to)?)
    }

    fn delta(&self, base: &Snapshot, to: &Snapshot) -> Result<Vec<u8>> {
        delta::between(&self.contents_of(base)?, self.digest_of(base)?, &self.contents_of(to)?)
    }

    fn apply_delta(&mut self, base: &Snapshot, delta: &[u8]) -> Result<Snapshot> {
        let contents = delta::apply(&self.contents_of(base)?, self.digest_of(base)?, delta)?;
        self.snapshot_from(&contents, None)
    }

    fn frame_number(&self) -> u64 {
        frame_number(self)
    }

    fn keep_frames(&mut self, frames: usize) -> Result<()> {
        History::start(self, frames)
    }

    fn kept_frames(&self) -> Option<RangeInclusive<u64>> {
        let frames = &self.state::<History>()?.frames;
        Some(frames.iter().find(|kept| self.is_current(&kept.1))?.0..=frames.back()?.0)
    }

    fn kept_frame(&self, frame: u64) -> Result<&Snapshot> {
        let none =
            || Error::new(ErrorKind::Missing, format!("frame {frame} was not kept; none are"));
        self.state::<History>().ok_or_else(none)?.frame(frame)
    }

    fn go_to_frame(&mut self, frame: u64) -> Result<()> {
        History::go_to(self, frame)
    }

    fn rewind(&mut self, frames: u64) -> Result<u64> {
        History::rewind(self, frames)
    }

    fn is_in_lockstep(&self) -> bool {
        Lockstep::is_held(self) || self.state::<History>().is_some_and(|history| history.reach > 0)
    }
}
