//! Resources, which are singletons of the world.

use crate::changes::queuing;
use crate::events::in_hook;
use crate::fatal::{CText, Call};
use crate::state::resources::{Hook, Resource};
use crate::state::{State, enter, state};
use crate::types::{self, StructDesc};
use motes::{Entity, Event, On, Value, World, builtin};
use std::ffi::c_void;

#[repr(C)]
pub struct ResourceDesc<'a> {
    name: CText,
    size: u64,
    on_set: Hook,
    on_remove: Hook,
    struct_desc: Option<&'a StructDesc>,
}

impl Resource {
    fn value(&self, world: &mut World) -> Option<*mut c_void> {
        Some(world.get_raw(self.stored.entity(), self.stored)?.cast())
    }

    /// The queue must be held.
    fn run(&self, state: &State, world: &mut World, hook: Hook, value: *const c_void) {
        // SAFETY: the hook is the game's, for values of this resource.
        hook.into_iter().for_each(|hook| state.lend(world, || unsafe { hook(value) }));
    }

    fn run_on_remove(&self, state: &State, world: &mut World) {
        if let Some(value) = self.value(world).filter(|_| !self.is_leaving.replace(true)) {
            self.run(state, world, self.on_remove, value);
            self.is_leaving.set(false);
        }
    }

    fn change(
        &self,
        state: &State,
        world: &mut World,
        change: impl FnOnce(&mut World, Entity) -> motes::Result<()>,
    ) -> motes::Result<()> {
        let outer = self.is_unheard.replace(true);
        let changed = state.events.defining(world, |world| change(world, self.stored.entity()));
        self.is_unheard.set(outer);
        changed
    }

    fn remove(&self, call: Call, state: &State, world: &mut World) {
        if !self.is_leaving.get() {
            call.ok(queuing(state, world, |world| {
                self.run_on_remove(state, world);
                self.change(state, world, |world, entity| world.remove(entity, entity))
            }));
        }
    }
}

/// Runs the hooks for what a script, a tool or a load does.
fn on_event(event: &mut Event<'_>, id: u16) {
    let (kind, resource) = (event.kind(), state().resources.get(id));
    let Some(resource) = resource.filter(|it| !it.is_unheard.get() && !event.is_replacement())
    else {
        return;
    };
    in_hook(event, |state, world| match (kind, resource.value(world)) {
        (On::Set, Some(value)) => resource.run(state, world, resource.on_set, value),
        (On::Remove, _) => resource.run_on_remove(state, world),
        _ => {}
    });
}

pub(crate) fn remove_all(call: Call, state: &State, world: &mut World) {
    state.resources.iter().rev().for_each(|resource| resource.remove(call, state, world));
}

fn register(call: Call, state: &State, world: &mut World, desc: &ResourceDesc<'_>) -> u16 {
    let id = call.next_id("resources", state.resources.len());
    state.events.defining(world, |world| {
        let name = types::name_or(&desc.name, "Resource", id);
        let entity = call.ok(types::spawn(world, Entity::NULL, &name));
        // Beside the tables, the value stays in place whatever else its entity gets.
        call.ok([builtin::SINGLETON, builtin::SPARSE]
            .into_iter()
            .try_for_each(|it| world.add(entity, it)));
        let stored = types::define((call, state, world), entity, desc.size, desc.struct_desc);
        let ResourceDesc { on_set, on_remove, .. } = *desc;
        if on_set.or(on_remove).is_some() {
            call.ok(world.hook_raw(entity, move |event| on_event(event, id)));
        }
        let (is_unheard, is_leaving) = Default::default();
        state.resources.push(Resource { stored, on_set, on_remove, is_unheard, is_leaving });
    });
    id
}

fn find(call: Call, state: &State, id: u16) -> &Resource {
    state
        .resources
        .get(id)
        .unwrap_or_else(|| call.fatal(format_args!("resource {id} is not registered")))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_resource_init(desc: Option<&ResourceDesc<'_>>) -> u16 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_resource_init") };
    register(call, state, world, call.required("the descriptor", desc))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_resource_register(
    id: *mut u16,
    desc: Option<&ResourceDesc<'_>>,
) -> u16 {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_resource_register") };
    let desc = call.required("the descriptor", desc);
    // SAFETY: the variable lasts until the world ends, as the header asks.
    let id = unsafe { state.fill_once(call, id, || register(call, state, world, desc)) };
    find(call, state, id);
    id
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_set_resource_rid(id: u16, data: *const c_void) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_set_resource_rid") };
    let resource = find(call, state, id);
    let copy = |ty| {
        call.required("the value", (!data.is_null()).then_some(()));
        // SAFETY: `data` is a value of the resource, as the header asks.
        unsafe { Value::copied_from(ty, data.cast()) }
    };
    let value = world.type_of(resource.stored.entity()).map(copy);
    call.ok(queuing(state, world, |world| {
        let incoming = value.as_ref().map_or(std::ptr::null(), |value| value.as_ref().as_ptr());
        resource.run(state, world, resource.on_set, incoming.cast());
        resource.change(state, world, |world, entity| match value {
            Some(value) => world.set_value(entity, entity, value),
            None => world.add(entity, entity),
        })
    }));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_resource_rid(id: u16) -> *mut c_void {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_resource_rid") };
    let resource = find(call, state, id);
    resource.value(world).unwrap_or_else(|| {
        call.fatal(format_args!(
            "the resource {} has no value",
            world.path(resource.stored.entity())
        ))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_try_resource_rid(id: u16) -> *mut c_void {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_try_resource_rid") };
    find(call, state, id).value(world).unwrap_or_default()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_has_resource_rid(id: u16) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_has_resource_rid") };
    let entity = find(call, state, id).stored.entity();
    world.owns(entity, entity)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_remove_resource_rid(id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_remove_resource_rid") };
    find(call, state, id).remove(call, state, world);
}
