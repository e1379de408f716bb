//! Putting a save into a world: exactly, or fitted to a game that has changed.

use crate::document::own_handle;
use crate::frames::History;
use crate::level::{Mark, merge};
use crate::{Document, Migrations, Report, Save};
use motes_core::persist::format::Contents;
use motes_core::{Error, ErrorKind, Result, Snapshot, World};

pub(crate) fn load(world: &mut World, save: &Save) -> Result<Report> {
    let migrated = world.state_mut::<Migrations>().apply(save)?;
    let is_same_level = is_of_level(world, save);
    let needs_merge = is_same_level == Some(false);
    let mut report = Report::default();
    if !needs_merge
        && migrated.is_none()
        && let Ok(snapshot) = exact_snapshot(world, save)
    {
        replace(world, &snapshot, is_same_level.is_some())?;
        return Ok(Report { exact: true, ..report });
    }
    let snapshot = fitted_snapshot(world, save, migrated, needs_merge, &mut report)?;
    replace(world, &snapshot, is_same_level.is_some())?;
    // The load can't be taken back by now.
    if let Err(error) = world.reconcile_states().and_then(|()| History::restart(world)) {
        report.notes.push(error.to_string());
    }
    Ok(report)
}

pub(crate) fn restore(world: &mut World, save: &Save) -> Result<()> {
    let (saved, own) = (save.game_version, Migrations::version_of(world));
    if saved != own {
        let message = format!("the save is of version {saved} of the game; this is {own}");
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    let snapshot = exact_snapshot(world, save)?;
    replace(world, &snapshot, is_of_level(world, save) == Some(true))
}

/// None if the save or the world has no level.
fn is_of_level(world: &World, save: &Save) -> Option<bool> {
    Some(save.played.as_ref()?.level == Mark::of(world)?.digest)
}

/// A save also lists the definitions that only its level mentions. Play may have deleted those.
fn exact_snapshot(world: &mut World, save: &Save) -> Result<Snapshot> {
    match world.snapshot_from(&save.contents, None) {
        Err(error) if error.kind() == ErrorKind::Missing && save.played.is_some() => {
            let mut document = Document::of(save)?;
            document.played = None;
            document.prune_definitions();
            let contents = Contents { definitions: document.definitions, ..save.contents.clone() };
            world.snapshot_from(&contents, None)
        }
        outcome => outcome,
    }
}

fn fitted_snapshot(
    world: &mut World,
    save: &Save,
    migrated: Option<Document>,
    needs_merge: bool,
    report: &mut Report,
) -> Result<Snapshot> {
    if needs_merge {
        check_possible(world, save)?;
    } else if migrated.is_none() {
        // Most saves need not be taken apart.
        match world.snapshot_from(&save.contents, Some(&mut report.notes)) {
            Err(error) if error.kind() == ErrorKind::Missing => report.notes.clear(),
            outcome => return outcome,
        }
    }
    let mut saved = migrated.map_or_else(|| Document::of(save), Ok)?;
    skip_orphans(world, &mut saved, &mut report.notes);
    if needs_merge {
        let level = Mark::slot(world).as_mut().expect("the save is of another level").document()?;
        saved = merge(world, level, &saved, report);
    }
    world.snapshot_from(&saved.into_save()?.contents, Some(&mut report.notes))
}

/// A merge would hide what is impossible in a save. What merely does not suit this game is left to it.
fn check_possible(world: &mut World, save: &Save) -> Result<()> {
    let entities = Contents { states: Default::default(), ..save.contents.clone() };
    match world.snapshot_from(&entities, Some(&mut Vec::new())) {
        Err(error) if error.kind() == ErrorKind::Invalid => Err(error),
        _ => Ok(()),
    }
}

/// Takes out each value whose codec misses something in this game, such as a variable's type. That
/// does not count as played, so a level keeps its own value.
fn skip_orphans(world: &World, saved: &mut Document, notes: &mut Vec<String>) {
    let own = |handle| own_handle(world, &saved.definitions, handle);
    let coded = saved.definitions.keys().filter_map(|&handle| {
        Some((handle, world.declared_type(own(handle)).filter(|ty| !ty.is_reflected())?))
    });
    let (coded, mut orphans): (foldhash::HashMap<_, _>, _) = (coded.collect(), Vec::new());
    for (&entity, record) in &saved.records {
        for (&id, fact) in &record.facts {
            let Some((ty, value)) = coded.get(&id.first()).zip(fact.value.as_ref()) else {
                continue;
            };
            let mut value = value.clone();
            value.map_entities(&mut { own });
            if let Err(error) = world.from_plain(&value, ty)
                && error.kind() == ErrorKind::Missing
            {
                notes.push(format!("a value of {} is skipped: {error}", saved.path(entity)));
                orphans.push((entity, id));
            }
        }
    }
    for (entity, id) in &orphans {
        saved.records.get_mut(entity).map(|record| record.facts.remove(id));
    }
    for (&id, entities) in saved.played.iter_mut().flat_map(|played| &mut played.changed) {
        entities.retain(|&entity| orphans.binary_search(&(entity, id)).is_err());
    }
}

fn replace(world: &mut World, snapshot: &Snapshot, is_of_level: bool) -> Result<()> {
    world.restore(snapshot)?;
    Mark::slot(world).iter_mut().for_each(|mark| mark.is_being_played = is_of_level);
    History::restart(world)
}
