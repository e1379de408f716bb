//! Which events are under way.

use super::components::Component;
use motes::{Entity, Result, World};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

pub(crate) const ON_ADD: u16 = 0;
pub(crate) const ON_REMOVE: u16 = 1;
pub(crate) const ON_SET: u16 = 2;

/// How far a change from outside C has come.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// C is told when it is known whether a set follows.
    Added,
    /// C has been told of the set that is being stored.
    Replaced,
}

#[derive(Default)]
pub(crate) struct Events {
    /// How many events are being sent, each in the middle of a change.
    pub(crate) hooks: Cell<u32>,
    /// The entity and component whose events the caller sends itself.
    pub(crate) unheard: Cell<(Entity, u16)>,
    pub(crate) stages: RefCell<HashMap<(Entity, u16), Stage>>,
    /// A tag for the entities that have a name, so that observers hear when those die. Null until one asks.
    pub(crate) named: Cell<Entity>,
}

impl Events {
    /// Whether the world is in the middle of an operation.
    pub(crate) fn is_in_hook(&self) -> bool {
        self.hooks.get() > 0
    }

    /// Changes definitions or resources, which C may do even in a hook.
    pub(crate) fn defining<T>(&self, world: &mut World, define: impl FnOnce(&mut World) -> T) -> T {
        if self.is_in_hook() { world.inside_operation(define) } else { define(world) }
    }

    pub(crate) fn unheard<T>(
        &self,
        entity: Entity,
        component: &Component,
        change: impl FnOnce() -> T,
    ) -> T {
        let outer = self.unheard.replace((entity, component.id));
        let result = change();
        self.unheard.set(outer);
        result
    }

    pub(crate) fn mark_named(&self, world: &mut World, entity: Entity) -> Result<()> {
        if self.named.get().is_null() { Ok(()) } else { world.add(entity, self.named.get()) }
    }
}
