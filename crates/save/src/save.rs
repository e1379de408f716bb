//! A saved game.

use motes_core::persist::Plain;
use motes_core::persist::format::Contents;
use motes_core::{Entity, Id};
use std::collections::BTreeMap;

/// A whole simulation, with what play changed in its level. It needs no world.
#[derive(Clone, Debug, PartialEq)]
pub struct Save {
    pub(crate) contents: Contents,
    pub(crate) game_version: u32,
    /// None if the world had no level.
    pub(crate) played: Option<Played>,
}

impl Save {
    /// How many [`Migrations`](crate::Migrations) the game had that wrote it.
    pub fn game_version(&self) -> u32 {
        self.game_version
    }
}

/// How a simulation differs from its level.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Played {
    /// Tells the level from others.
    pub(crate) level: u64,
    /// The entities that the level does not have.
    pub(crate) born: Vec<Entity>,
    /// Each id that was added, changed, removed or toggled, with the level's entities or the definitions
    /// on which. The null id stands for the alias. Parents are not among them.
    pub(crate) changed: BTreeMap<Id, Vec<Entity>>,
    /// The parent and name in the level, of each of its entities that was deleted, renamed or moved.
    pub(crate) origins: BTreeMap<Entity, (Entity, String)>,
    /// The pairs whose sources did not just leave, or join at the end.
    pub(crate) reordered: Vec<Id>,
    /// For each state that was changed, which parts were.
    pub(crate) states: BTreeMap<String, Plain>,
}
