//! `flecs.doc`: descriptions that any entity can have.

use crate::description::store;
pub use crate::description::{Description, Doc, get};
use motes_core::{Entity, Result, World};

/// Sets a piece of an entity's documentation, or with `None` removes it.
pub fn set<'a>(
    world: &mut World,
    entity: Entity,
    doc: Doc,
    text: impl Into<Option<&'a str>>,
) -> Result<()> {
    crate::import(world)?;
    store(world, entity, doc, text.into())
}
