//! What statements own.

use motes_core::{Entity, Id};

/// An entity that a statement declares, or an id that it gives to one.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) entity: Entity,
    /// Null for the entity itself.
    pub(crate) id: Id,
    /// The statement's offset in the source of its layer.
    pub(crate) at: u32,
    pub(crate) layer: u16,
    /// How many loops are around the statement.
    pub(crate) level: u8,
    pub(crate) what: Claimed,
    /// An entity statement of its own stands for the entity, so an editor can point to it.
    pub(crate) is_written: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Claimed {
    /// A named entity that the unit created. It lives while a claim holds it.
    Named,
    Anonymous,
    /// An entity that someone else made.
    Opened,
    /// An id that the entity lacked before.
    Added,
    Overwritten,
}

impl Claim {
    /// The offset of a claim that no statement stands for.
    pub(crate) const NOWHERE: u32 = u32::MAX;

    pub(crate) fn unplaced(entity: Entity, id: Id, what: Claimed) -> Self {
        Self { entity, id, at: Self::NOWHERE, layer: 0, level: 0, what, is_written: false }
    }

    pub(crate) fn holds_entity(&self) -> bool {
        matches!(self.what, Claimed::Named | Claimed::Anonymous)
    }

    pub(crate) fn key(&self) -> (Entity, Id) {
        (self.entity, self.id)
    }

    pub(crate) fn is_id(&self) -> bool {
        matches!(self.what, Claimed::Added | Claimed::Overwritten)
    }
}
