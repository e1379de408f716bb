//! Observers, and events of the game's own.
//!
//! They are called from [`events`], since the world's observers see a set only after it is stored, and also run
//! for negated and inherited terms. Each has an entity, which holds its switch and its place in a module.

use crate::changes::queuing;
use crate::fatal::Call;
use crate::queries::{self, QueryDesc};
use crate::state::components::Kind;
use crate::state::events::ON_SET;
use crate::state::filter::Access;
use crate::state::observers::{Callback, Observer};
use crate::state::{State, begin, enter};
use crate::{callbacks, events, systems};
use motes::{Spawn, World, builtin};
use std::ffi::c_void;

/// In place of a component: an event that is about none.
const TRIGGERED: u16 = 0;

#[repr(C)]
pub struct ObserverDesc {
    on: u16,
    query: QueryDesc,
    callback: Option<Callback>,
    user_data: usize,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_observer_init(desc: Option<&ObserverDesc>) -> u32 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_observer_init") };
    let (observers, desc) = (&state.observers, call.required("the descriptor", desc));
    let callback = call.required("the callback", desc.callback);
    observers.check_event(call, desc.on);
    let filter = queries::filter(call, state, world, &desc.query);
    let (id, is_built_in) = (observers.all.len() as u32 + 1, desc.on <= ON_SET);

    let named = filter.terms.iter().filter(|term| term.access != Access::Not && is_built_in);
    let mut components: Vec<_> = named.map(|term| state.components.known(term.id)).collect();
    if components.is_empty() && is_built_in {
        components.extend(state.components.all().filter(|it| !matches!(it.kind, Kind::Source(_))));
        observers.of_everything.borrow_mut().push((desc.on, id));
    }
    let module = Some(state.modules.importing()).filter(|module| !module.is_null());
    let how = Spawn::new()
        .definition()
        .parent(module.unwrap_or(builtin::OBSERVER))
        .with(builtin::OBSERVER);
    let entity = call.ok(state.events.defining(world, |world| {
        components.iter().try_for_each(|component| events::hear(state, world, component))?;
        world.spawn_with(&how, ())
    }));
    observers.all.push(Observer { entity, filter, callback, user_data: desc.user_data });
    let keys = components.iter().map(|component| component.id).chain([TRIGGERED]);
    keys.for_each(|component| observers.list((desc.on, component), id));
    id
}

fn switch((call, state, world): (Call, &State, &mut World), id: u32, is_on: bool) {
    let unknown = || call.fatal(format_args!("observer {id} is not registered"));
    systems::switch(
        (call, state, world),
        state.observers.all.get(id).unwrap_or_else(unknown).entity,
        is_on,
    );
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_observer_enable(id: u32) {
    // SAFETY: C is the caller.
    let entered = unsafe { enter("ecs_observer_enable") };
    switch(entered, id, true);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_observer_disable(id: u32) {
    // SAFETY: C is the caller.
    let entered = unsafe { enter("ecs_observer_disable") };
    switch(entered, id, false);
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_event() -> u16 {
    let (call, state) = begin("ecs_event");
    let count = &state.observers.custom_events;
    let event = call.next_id("events", (ON_SET + count.get()).into());
    count.set(count.get() + 1);
    event
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_observer_trigger(entity: u64, event: u16, data: *const c_void) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_observer_trigger") };
    let entity = call.alive(world, entity);
    state.observers.check_event(call, event);
    queuing(state, world, |world| {
        callbacks::notify(state, world, (event, TRIGGERED), entity, data)
    });
}
