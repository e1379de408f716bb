//! The methods that this crate gives to worlds.

use crate::diff::diff;
use crate::frames::{History, Lockstep};
use crate::level::{Mark, merge};
use crate::{Difference, Document, Migrations, Save, delta};
use motes_core::persist::format::Contents;
use motes_core::{Error, ErrorKind, Result, Snapshot, World};
use std::ops::RangeInclusive;

/// What [`Saves::load`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Whether it was an exact restore.
    pub exact: bool,
    /// The paths of the entities that have no place in the new level.
    pub dropped: Vec<String>,
    /// What else was lost: references, members and types.
    pub notes: Vec<String>,
}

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

/// A save also lists the definitions that only its level mentions. Play may have deleted those.
fn exact_snapshot(world: &mut World, save: &Save) -> Result<Snapshot> {
    match world.snapshot_from(&save.contents, None) {
        Err(error) if error.kind() == ErrorKind::Missing && save.played.is_some() => {
            let mut document = Document::of(save)?;
            document.played = None;
            document.prune_definitions();
            world.snapshot_from(
                &Contents { definitions: document.definitions, ..save.contents.clone() },
                None,
            )
        }
        outcome => outcome,
    }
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
        Ok(Save { contents, game_version: game_version(self), played })
    }

    fn load(&mut self, save: &Save) -> Result<Report> {
        let migrated = self.state_mut::<Migrations>().apply(save)?;
        let is_same_level = is_of_level(self, save);
        let needs_merge = is_same_level == Some(false);
        let mut report = Report::default();
        if !needs_merge
            && migrated.is_none()
            && let Ok(snapshot) = exact_snapshot(self, save)
        {
            return replace(self, &snapshot, is_same_level.is_some())
                .map(|()| Report { exact: true, ..report });
        }
        let contents = match migrated {
            _ if needs_merge => {
                check_possible(self, save)?;
                let saved = migrated.map_or_else(|| Document::of(save), Ok)?;
                let level =
                    Mark::slot(self).as_mut().expect("the save is of another level").document()?;
                &merge(self, level, &saved, &mut report).into_save()?.contents
            }
            Some(migrated) => &migrated.into_save()?.contents,
            None => &save.contents,
        };
        let snapshot = self.snapshot_from(contents, Some(&mut report.notes))?;
        replace(self, &snapshot, is_same_level.is_some())?;
        // The load can't be taken back by now.
        if let Err(error) = self.reconcile_states().and_then(|()| History::restart(self)) {
            report.notes.push(error.to_string());
        }
        Ok(report)
    }

    fn restore_save(&mut self, save: &Save) -> Result<()> {
        if save.game_version != game_version(self) {
            let message = format!(
                "the save is of version {} of the game; this is {}",
                save.game_version,
                game_version(self)
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let snapshot = exact_snapshot(self, save)?;
        replace(self, &snapshot, is_of_level(self, save) == Some(true))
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
        if self.fixed_step().is_some() { self.time().tick } else { self.time().frame }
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

fn game_version(world: &World) -> u32 {
    world.state::<Migrations>().map_or(0, Migrations::version)
}

/// None if the save or the world has no level.
fn is_of_level(world: &World, save: &Save) -> Option<bool> {
    Some(save.played.as_ref()?.level == Mark::of(world)?.digest)
}

/// A merge would hide what is impossible in a save. What merely does not suit this game is left to it.
fn check_possible(world: &mut World, save: &Save) -> Result<()> {
    let entities = motes_core::persist::format::Contents {
        states: Default::default(),
        ..save.contents.clone()
    };
    match world.snapshot_from(&entities, Some(&mut Vec::new())) {
        Err(error) if error.kind() == ErrorKind::Invalid => Err(error),
        _ => Ok(()),
    }
}

fn replace(world: &mut World, snapshot: &Snapshot, is_of_level: bool) -> Result<()> {
    world.restore(snapshot)?;
    Mark::slot(world).iter_mut().for_each(|mark| mark.is_being_played = is_of_level);
    History::restart(world)
}
