//! Observers, and events of the game's own.
//!
//! They are called from [`events`], since the world's observers see a set only after it is stored, and also run
//! for negated and inherited terms. Each has an entity, which holds its switch and its place in a module.

use crate::changes::queuing;
use crate::components::Kind;
use crate::events::{self, ON_SET};
use crate::fatal::Call;
use crate::queries::{Access, Filter, QueryDesc};
use crate::state::{Numbered, State, enter};
use motes::{Entity, Spawn, World, builtin};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::c_void;

/// In place of a component: an event that is about none.
const TRIGGERED: u16 = 0;

#[repr(C)]
pub struct ObserverEvent {
    entity: u64,
    event: u16,
    user_data: usize,
    trigger_data: *const c_void,
}

type Callback = unsafe extern "C" fn(*mut ObserverEvent);

#[repr(C)]
pub struct ObserverDesc {
    on: u16,
    query: QueryDesc,
    callback: Option<Callback>,
    user_data: usize,
}

struct Observer {
    entity: Entity,
    filter: Filter,
    callback: Callback,
    user_data: usize,
}

#[derive(Default)]
pub(crate) struct Observers {
    all: Numbered<Observer>,
    /// Those of each event and component, oldest first.
    lists: RefCell<BTreeMap<(u16, u16), Vec<u32>>>,
    /// Those for which any component counts, each with its event.
    of_everything: RefCell<Vec<(u16, u32)>>,
    custom_events: Cell<u16>,
}

impl Observers {
    /// The queue must be held.
    pub(crate) fn notify(
        &self,
        state: &State,
        world: &mut World,
        key: (u16, u16),
        entity: Entity,
        data: *const c_void,
    ) {
        let newest = self.all.len() as u32;
        let listed =
            |at: usize| self.lists.borrow().get(&key)?.get(at).copied().filter(|&id| id <= newest);
        for observer in (0..).map_while(listed).filter_map(|id| self.all.get(id)) {
            if world.is_running(observer.entity) && observer.filter.matches(state, world, entity) {
                let (entity, user_data) = (entity.to_bits(), observer.user_data);
                let mut event =
                    ObserverEvent { entity, event: key.0, user_data, trigger_data: data };
                // SAFETY: the callback is the game's, for this event.
                state.lend(world, || unsafe { (observer.callback)(&raw mut event) });
            }
        }
    }

    /// Gives a new component the observers for which any counts. Returns whether there are some.
    pub(crate) fn adopt(&self, component: u16) -> bool {
        let observers = self.of_everything.borrow();
        observers.iter().for_each(|&(event, id)| self.list((event, component), id));
        !observers.is_empty()
    }

    pub(crate) fn silence(&self) {
        self.lists.borrow_mut().clear();
    }

    fn list(&self, key: (u16, u16), id: u32) {
        let mut lists = self.lists.borrow_mut();
        let list = lists.entry(key).or_default();
        list.extend((list.last() != Some(&id)).then_some(id));
    }

    fn check_event(&self, call: Call, event: u16) {
        if event > ON_SET + self.custom_events.get() {
            call.fatal(format_args!("event {event} is not registered"));
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_observer_init(desc: Option<&ObserverDesc>) -> u32 {
    let (call, state, world) = enter("ecs_observer_init");
    let (observers, desc) = (&state.observers, call.required("the descriptor", desc));
    let callback = call.required("the callback", desc.callback);
    observers.check_event(call, desc.on);
    let filter = Filter::new(call, state, world, &desc.query);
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

fn switch(name: &'static str, id: u32, is_on: bool) {
    let (call, state, world) = enter(name);
    let unknown = || call.fatal(format_args!("observer {id} is not registered"));
    crate::systems::switch(
        (call, state, world),
        state.observers.all.get(id).unwrap_or_else(unknown).entity,
        is_on,
    );
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_observer_enable(id: u32) {
    switch("ecs_observer_enable", id, true);
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_observer_disable(id: u32) {
    switch("ecs_observer_disable", id, false);
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_event() -> u16 {
    let (call, state, _) = enter("ecs_event");
    let count = &state.observers.custom_events;
    let event = call.next_id("events", (ON_SET + count.get()).into());
    count.set(count.get() + 1);
    event
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_observer_trigger(entity: u64, event: u16, data: *const c_void) {
    let (call, state, world) = enter("ecs_observer_trigger");
    let entity = call.alive(world, entity);
    state.observers.check_event(call, event);
    queuing(state, world, |world| {
        state.observers.notify(state, world, (event, TRIGGERED), entity, data)
    });
}
