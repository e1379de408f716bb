//! The state that is kept for each of some definitions, such as systems.

use super::{Plain, Reading};
use crate::{Entity, Error, ErrorKind, Result, World};

/// A map whose keys are definitions, in an order that is the same in every process.
pub(crate) fn by_path(world: &World, entries: impl Iterator<Item = (Entity, Plain)>) -> Plain {
    let mut entries: Vec<_> = entries.filter(|entry| world.is_alive(entry.0)).collect();
    entries.sort_by_cached_key(|entry| world.saved_path(entry.0));
    Plain::Map(entries.into_iter().map(|(entity, value)| (entity.into(), value)).collect())
}

/// Refuses, or notes, that a save has state for something that now keeps none.
pub(crate) fn misfit(reading: &mut Reading<'_>, owner: Entity, why: &str) -> Result<()> {
    let message = format!("the save has state for {}, which {why}", reading.world.path(owner));
    if reading.is_exact {
        return Err(Error::new(ErrorKind::Missing, message));
    }
    reading.notes.push(message);
    Ok(())
}
