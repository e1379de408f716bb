//! The state of scripts as a part of the simulation: in snapshots, saves and digests.
//!
//! `declared` has what only an update changes, and `records` all that play does. Neither holds code:
//! a save names it by a fingerprint, and finds it in the world that loads it.

mod catch_up;
mod declared;
mod read;
mod records;
mod types;
mod units;
mod values;
mod variables;
mod write;

use motes_core::persist::Plain;
use motes_core::{Entity, Error, ErrorKind, Id, Result, World};

pub(crate) use self::catch_up::catch_up;
use crate::runtime::is_outside;

pub(crate) fn import(world: &mut World) -> Result<()> {
    world.simulate::<records::Records>()?;
    world.simulate::<declared::Declared>()?;
    variables::register(world)
}

fn damaged() -> Error {
    Error::new(ErrorKind::Invalid, "the saved state of a script is damaged")
}

/// The item at a stored index.
fn nth<'i, T>(items: &'i [T], index: &Plain) -> Result<&'i T> {
    items.get(index.to::<usize>()?).ok_or_else(damaged)
}

/// A `Local` entity is written as the null entity.
pub(crate) fn write_entity(world: &World, entity: Entity) -> Plain {
    if is_outside(world, entity) { Entity::NULL } else { entity }.into()
}

/// None if a part of it is `Local`.
fn write_id(world: &World, id: Id) -> Option<Plain> {
    let mut halves = id.target().into_iter().chain([id.first()]);
    (!halves.any(|half| is_outside(world, half))).then(|| id.into())
}
