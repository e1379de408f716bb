//! The events that scripts wait for.

use motes_core::{Component, Entity, Reflect, Text};

/// Where the pointer is and which buttons are held. What happened follows from the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, Reflect)]
#[motes(path = "flecs.script.input.MouseEvent")]
#[non_exhaustive]
pub struct MouseEvent {
    /// The entity under the pointer.
    pub target: Entity,
    /// The position on the screen.
    pub screen_x: f32,
    /// The position on the screen.
    pub screen_y: f32,
    /// The position in the target.
    pub local_x: f32,
    /// The position in the target.
    pub local_y: f32,
    /// The movement. If both are 0, they become the change in local position.
    pub delta_x: f32,
    /// The movement.
    pub delta_y: f32,
    /// The button that went down or came up: 0, 1 or 2 for left, middle or right.
    pub button: i32,
    /// One bit for each button that is held.
    pub buttons: u32,
    /// Whether Control is held.
    pub ctrl: bool,
    /// Whether Shift is held.
    pub shift: bool,
    /// Whether Alt is held.
    pub alt: bool,
    /// Whether the Meta key is held.
    pub meta: bool,
    /// Counts events. It is filled in when the event is sent.
    pub id: u64,
}

impl MouseEvent {
    /// The pointer at a point of the screen, over an entity or the null one, with these buttons held.
    pub fn new(target: Entity, [screen_x, screen_y]: [f32; 2], buttons: u32) -> Self {
        Self { target, screen_x, screen_y, buttons, ..Self::default() }
    }
}

/// A key that goes down or comes up.
#[derive(Clone, Debug, Default, PartialEq, Component, Reflect)]
#[motes(path = "flecs.script.input.KeyboardEvent")]
#[non_exhaustive]
pub struct KeyboardEvent {
    /// Its name, such as `a` or `Enter`.
    pub key: Text,
    /// Whether it goes down.
    pub down: bool,
    /// Whether it was down already.
    pub repeat: bool,
    /// Whether Control is held.
    pub ctrl: bool,
    /// Whether Shift is held.
    pub shift: bool,
    /// Whether Alt is held.
    pub alt: bool,
    /// Whether the Meta key is held.
    pub meta: bool,
    /// Counts events. It is filled in when the event is sent.
    pub id: u64,
}

impl KeyboardEvent {
    /// A key without modifiers.
    pub fn new(key: &str, down: bool) -> Self {
        Self { key: key.into(), down, ..Self::default() }
    }
}

/// An entity gets or loses the focus.
#[derive(Clone, Copy, Default, Component, Reflect)]
#[motes(path = "flecs.script.input.FocusEvent")]
pub(super) struct FocusEvent {
    pub(super) target: Entity,
    /// The entity that had the focus before, or has it now.
    pub(super) related: Entity,
    pub(super) id: u64,
}

/// A click, or Enter or Space on the entity that has the focus.
#[derive(Clone, Copy, Default, Component, Reflect)]
#[motes(path = "flecs.script.input.ActivateEvent")]
pub(super) struct ActivateEvent {
    pub(super) target: Entity,
    pub(super) keyboard: bool,
    pub(super) local_x: f32,
    pub(super) local_y: f32,
    pub(super) ctrl: bool,
    pub(super) shift: bool,
    pub(super) alt: bool,
    pub(super) meta: bool,
    pub(super) id: u64,
}
