//! Loading entities and worlds.
//!
//! A document is first turned into a plan, which touches nothing and finds all that is wrong with
//! the text. Only the rules of the world can still refuse the plan, and then it is undone.

mod apply;
mod document;
mod nodes;
mod numbers;
mod plan;
mod types;

use super::read::{invalid, without_mark};
use motes_core::{Entity, Error, ErrorKind, Result, World};
use nodes::Nodes;

/// Adds what [`world`](super::world) wrote to a world.
///
/// Named entities are found by path or made; unnamed ones are always new, and references follow
/// them. Values are patches, and ids that the document leaves out stay. A type that the world has
/// is used as it is, so register Rust types first; the others are declared from the document.
///
/// A refused document changes nothing. If it is a rule of the world that refuses it, such as a
/// trait, observers see the changes made so far being undone.
pub fn load_world(world: &mut World, json: &str) -> Result<()> {
    let document: document::Document<'_> =
        serde_json::from_str(without_mark(json)).map_err(invalid)?;
    crate::import(world)?;
    if json.contains("\"flecs.units.") {
        crate::units::import(world)?;
    }
    let mut nodes = Nodes::new(world);
    let owners = nodes.declare_all(&document.results)?;
    let plan = plan::plan(nodes, &document.results, &owners)?;
    apply::apply(world, plan)
}

/// Gives an entity the tags, pairs and components of what [`entity`](super::entity) wrote, by the
/// rules of [`load_world`]. It keeps its own name and parent.
pub fn load_entity(world: &mut World, entity: Entity, json: &str) -> Result<()> {
    let record: document::Record<'_> = serde_json::from_str(without_mark(json)).map_err(invalid)?;
    if !world.is_alive(entity) {
        return Err(Error::new(ErrorKind::Dead, format!("entity {entity} is not alive")));
    }
    crate::import(world)?;
    let plan = plan::plan(Nodes::of_world(world), &[record], &[entity])?;
    apply::apply(world, plan)
}
