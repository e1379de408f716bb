//! Entities and their values. A plain component goes straight to the world, and the rest through [`changes`].

use crate::changes;
use crate::fatal::{Call, c_str};
use crate::state::components::{Component, Kind};
use crate::state::filter::inherits;
use crate::state::queue::Change;
use crate::state::{State, enter, try_enter};
use motes::raw::Pinned;
use motes::{Entity, World};
use std::ffi::{CStr, c_char, c_void};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_new() -> u64 {
    // SAFETY: C is the caller.
    let (_, state, world) = unsafe { enter("ecs_new") };
    state.spawns.set(state.spawns.get() + 1);
    world.spawn_raw().to_bits()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_is_alive(entity: u64) -> bool {
    // SAFETY: C is the caller.
    let (_, _, world) = unsafe { enter("ecs_is_alive") };
    world.is_alive(Entity::from_bits(entity))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_kill(entity: u64) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_kill") };
    changes::submit(call, state, world, entity, Change::Kill);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_is_a(entity: u64, target: u64) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_is_a") };
    changes::submit(call, state, world, entity, Change::Inherit(target));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_is(entity: u64, target: u64) -> bool {
    // SAFETY: C is the caller.
    let (_, _, world) = unsafe { enter("ecs_is") };
    entity == target || inherits(world, Entity::from_bits(entity), Entity::from_bits(target))
}

/// The component, if a change to it can be made at once and concerns nobody else.
#[inline(always)]
fn plain(state: &State, component: &Component) -> Option<Pinned> {
    component.plain.get().filter(|_| !state.queue.is_held())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_add_cid(entity: u64, id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_add_cid") };
    let component = state.components.get(call, id);
    let Some(stored) = plain(state, component) else {
        return match component.kind {
            Kind::Source(_) => refuse_source(call, component),
            _ => changes::submit(call, state, world, entity, Change::Add(id)),
        };
    };
    // SAFETY: zeroes are a value of any C struct.
    call.ok(unsafe { world.add_raw(Entity::from_bits(entity), stored, component.zeroes.as_ptr()) });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_remove_cid(entity: u64, id: u16) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_remove_cid") };
    let component = state.components.get(call, id);
    match (plain(state, component), component.kind) {
        (Some(stored), _) => call.ok(world.remove_raw(Entity::from_bits(entity), stored)),
        (_, Kind::Source(_)) => refuse_source(call, component),
        _ => changes::submit(call, state, world, entity, Change::Remove(id)),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_set_cid(entity: u64, id: u16, data: *const c_void) {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_set_cid") };
    let component = state.components.get(call, id);
    // SAFETY: `data` is null or a value of the component, as the header asks.
    unsafe {
        match plain(state, component).filter(|it| it.size() != 0 && !data.is_null()) {
            Some(stored) => call.ok(world.set_raw(Entity::from_bits(entity), stored, data.cast())),
            None => set_slowly((call, state, world), entity, component, data),
        }
    }
}

/// # Safety
/// `data` is null or a value of the component.
#[inline(never)]
unsafe fn set_slowly(
    (call, state, world): (Call, &State, &mut World),
    entity: u64,
    component: &Component,
    data: *const c_void,
) {
    if data.is_null() && !component.zeroes.is_empty() {
        call.fatal(format_args!("the value of {} is NULL", component.name));
    }
    // SAFETY: the caller's promise.
    let change = unsafe {
        match component.kind {
            Kind::Stored(stored) if state.queue.is_held() => {
                return state.queue.push_set(
                    call,
                    entity,
                    component.id,
                    (data.cast(), stored.size()),
                );
            }
            Kind::Stored(_) => {
                let entity = call.alive(world, entity);
                let set =
                    |world: &mut World| changes::set(state, world, entity, component, data.cast());
                return call.ok(changes::queuing(state, world, set));
            }
            Kind::Relation(_) => Change::Link(component.id, data.cast::<u64>().read_unaligned()),
            Kind::Name => Change::Rename(
                c_str(data.cast::<*const c_char>().read_unaligned()).map(CStr::to_owned),
            ),
            Kind::Source(_) => refuse_source(call, component),
        }
    };
    changes::submit(call, state, world, entity, change);
}

fn refuse_source(call: Call, component: &Component) -> ! {
    call.fatal(format_args!("{} follows the relation, and can't be changed", component.name))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_has_cid(entity: u64, id: u16) -> bool {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_has_cid") };
    state.components.get(call, id).is_on(world, call.alive(world, entity))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_get_cid(entity: u64, id: u16) -> *mut c_void {
    // SAFETY: C is the caller.
    unsafe { get::<true>("ecs_get_cid", entity, id) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_try_get_cid(entity: u64, id: u16) -> *mut c_void {
    // SAFETY: C is the caller.
    unsafe { get::<false>("ecs_try_get_cid", entity, id) }
}

/// # Safety
/// As for [`enter`].
#[inline(always)]
unsafe fn get<const IS_REQUIRED: bool>(name: &'static str, entity: u64, id: u16) -> *mut c_void {
    let quickly = |(state, world): (&State, &mut World)| {
        world.get_raw_quickly(Entity::from_bits(entity), state.components.stored(id)?)
    };
    // SAFETY: the caller's promise. The first use of the world ends before the second begins.
    unsafe {
        match try_enter().and_then(quickly) {
            Some(value) => value.cast(),
            None => get_slowly(entity, id, name, IS_REQUIRED),
        }
    }
}

/// # Safety
/// As for [`enter`].
#[cold]
#[inline(never)]
unsafe fn get_slowly(handle: u64, id: u16, name: &'static str, is_required: bool) -> *mut c_void {
    // SAFETY: the caller's promise.
    let (call, state, world) = unsafe { enter(name) };
    let (component, entity) = (state.components.get(call, id), call.alive(world, handle));
    match component.value(&state.views, world, entity) {
        None if is_required => {
            call.fatal(format_args!("{} has no {}", world.path(entity), component.name))
        }
        value => value.unwrap_or_default(),
    }
}
