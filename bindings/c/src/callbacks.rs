//! Calling C's hooks and observers.

use crate::state::State;
use crate::state::components::Component;
use crate::state::events::{ON_ADD, ON_SET};
use crate::state::observers::ObserverEvent;
use crate::state::queue::counting;
use motes::{Entity, World};
use std::ffi::c_void;

/// Sends `EcsOnAdd` or `EcsOnRemove` with the entity's value, if it has one. The queue must be held.
pub(crate) fn send_stored(
    state: &State,
    world: &mut World,
    event: u16,
    entity: Entity,
    component: &Component,
) {
    if component.is_heard.get()
        && let Some(value) = component.value(&state.views, world, entity)
    {
        send(state, world, event, (entity, component), value);
    }
}

pub(crate) fn send(
    state: &State,
    world: &mut World,
    event: u16,
    (entity, component): (Entity, &Component),
    value: *mut c_void,
) {
    counting(&state.events.hooks, || {
        if let Some(hook) =
            if event == ON_ADD { component.hooks.on_add } else { component.hooks.on_remove }
        {
            // SAFETY: the hook is the game's, for values of this component.
            state.lend(world, || unsafe { hook(entity.to_bits(), component.id, value) });
        }
        notify(state, world, (event, component.id), entity, value);
    });
}

/// Sends `EcsOnSet`. The queue must be held.
pub(crate) fn send_set(
    state: &State,
    world: &mut World,
    (entity, component): (Entity, &Component),
    incoming: *const c_void,
    current: *mut c_void,
) {
    counting(&state.events.hooks, || {
        if let Some(hook) = component.hooks.on_set {
            // SAFETY: the hook is the game's, for values of this component.
            state
                .lend(world, || unsafe { hook(entity.to_bits(), component.id, incoming, current) });
        }
        notify(state, world, (ON_SET, component.id), entity, incoming);
    });
}

/// Calls the observers of an event and a component. The queue must be held.
pub(crate) fn notify(
    state: &State,
    world: &mut World,
    key: (u16, u16),
    entity: Entity,
    data: *const c_void,
) {
    let observers = &state.observers;
    let newest = observers.all.len() as u32;
    let listed =
        |at: usize| observers.lists.borrow().get(&key)?.get(at).copied().filter(|&id| id <= newest);
    for observer in (0..).map_while(listed).filter_map(|id| observers.all.get(id)) {
        if world.is_running(observer.entity)
            && observer.filter.matches(&state.components, world, entity)
        {
            let (entity, user_data) = (entity.to_bits(), observer.user_data);
            let mut event = ObserverEvent { entity, event: key.0, user_data, trigger_data: data };
            // SAFETY: the callback is the game's, for this event.
            state.lend(world, || unsafe { (observer.callback)(&raw mut event) });
        }
    }
}
