//! What a task waits for, and how its wait ends.

use std::sync::Arc;

use motes_core::{Entity, Reflect, Type};

use crate::val::Val;

/// A call of an async function that a task waits for.
///
/// Settle it with [`Scripts::resolve`](crate::Scripts::resolve) or
/// [`Scripts::reject`](crate::Scripts::reject). Waits are rolled back and saved with the world, so
/// a game that does either keeps its futures in components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[motes(path = "flecs.script.Future")]
pub struct Future {
    pub(crate) number: u64,
}

/// The futures of local units are numbered from here, so that they leave no gaps among the others.
pub(crate) const FIRST_LOCAL: u64 = 1 << 63;

impl Future {
    pub(crate) fn is_local(self) -> bool {
        self.number >= FIRST_LOCAL
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub(crate) future: Future,
    /// Set if it is an input event that ends the wait.
    pub(crate) event: Option<(Entity, EventKind)>,
}

#[derive(Clone)]
pub(crate) enum Settlement {
    Resolved(Option<(Val, Type)>),
    Rejected { error: Entity, message: Arc<str> },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EventKind {
    Press,
    Drag,
    Release,
    Click,
    Move,
    Enter,
    Leave,
    KeyDown,
    KeyUp,
    Focus,
    Blur,
    Activate,
}

/// Each kind with its name, in order.
pub(crate) const KINDS: [(EventKind, &str); 12] = [
    (EventKind::Press, "press"),
    (EventKind::Drag, "drag"),
    (EventKind::Release, "release"),
    (EventKind::Click, "click"),
    (EventKind::Move, "move"),
    (EventKind::Enter, "enter"),
    (EventKind::Leave, "leave"),
    (EventKind::KeyDown, "key_down"),
    (EventKind::KeyUp, "key_up"),
    (EventKind::Focus, "focus"),
    (EventKind::Blur, "blur"),
    (EventKind::Activate, "activate"),
];
