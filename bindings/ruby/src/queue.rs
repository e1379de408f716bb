//! The changes that wait for a loop to end.

use crate::tape::Tape;
use motes::Entity;

/// Names the loop that a change waits for. It is 0 outside any.
pub(crate) type Scope = i128;

pub(crate) enum Change {
    Add(Entity),
    Remove(Entity),
    /// The Hash as it was given, since the members that it leaves out may change meanwhile.
    Set(Entity, Tape),
    Delete,
}

pub(crate) struct Queued {
    pub(crate) scope: Scope,
    pub(crate) entity: Entity,
    pub(crate) change: Change,
}

impl Change {
    pub(crate) fn component(&self) -> Option<Entity> {
        match *self {
            Self::Add(id) | Self::Remove(id) | Self::Set(id, _) => Some(id),
            Self::Delete => None,
        }
    }
}
