//! Making C's changes with their events, at once or from the queue.

use crate::callbacks;
use crate::fatal::Call;
use crate::state::components::{Component, Kind, NAME};
use crate::state::events::{ON_ADD, ON_REMOVE};
use crate::state::filter::inherits;
use crate::state::queue::Change;
use crate::state::{State, begin, enter};
use motes::prelude::Scripts;
use motes::{Entity, Error, ErrorKind, MAX_CHAIN, Result, Value, World, builtin};
use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

/// Runs something whose callbacks queue their changes, and then makes those unless an outer call will.
#[inline]
pub(crate) fn queuing<T>(state: &State, world: &mut World, run: impl FnOnce(&mut World) -> T) -> T {
    let result = state.queue.holding(|| run(world));
    if state.queue.is_due() {
        drain(state, world);
    }
    result
}

/// Makes the queued changes, then those that they caused, and so on.
#[inline(never)]
pub(crate) fn drain(state: &State, world: &mut World) {
    let queue = &state.queue;
    for depth in (0..).take_while(|_| queue.is_due()) {
        queue.next_round(|round| {
            for (call, entity, change) in round.changes.drain(..) {
                if depth > MAX_CHAIN {
                    call.fatal("hooks or observers cause an endless chain of changes");
                }
                let mut named = change.target().into_iter().chain([entity]);
                if named.all(|it| world.is_alive(Entity::from_bits(it))) {
                    let entity = Entity::from_bits(entity);
                    call.ok(queue.holding(|| apply(state, world, entity, change, &round.bytes)));
                }
            }
        });
    }
}

/// Makes or queues any change but [`Change::Set`].
#[inline(never)]
pub(crate) fn submit(call: Call, state: &State, world: &mut World, entity: u64, change: Change) {
    if state.queue.is_held() {
        return state.queue.push(call, entity, change);
    }
    let entity = call.alive(world, entity);
    change.target().into_iter().for_each(|target| _ = call.alive(world, target));
    call.ok(queuing(state, world, |world| apply(state, world, entity, change, &[])));
}

fn apply(
    state: &State,
    world: &mut World,
    entity: Entity,
    change: Change,
    bytes: &[MaybeUninit<u8>],
) -> Result<()> {
    let component = |id| state.components.known(id);
    match change {
        Change::Add(id) if component(id).is_owned_by(world, entity) => Ok(()),
        Change::Add(id) => add(state, world, entity, component(id)),
        Change::Remove(id) => remove(state, world, entity, component(id)),
        // SAFETY: `push_set` has put a value of the component there.
        Change::Set(id, at) => unsafe {
            set(state, world, entity, component(id), bytes[at..].as_ptr().cast())
        },
        Change::Link(id, target) => {
            link(state, world, entity, component(id), Entity::from_bits(target))
        }
        Change::Rename(text) => rename(state, world, entity, text),
        Change::Inherit(base) => inherit(world, entity, Entity::from_bits(base)),
        Change::Kill => world.despawn(entity),
    }
}

fn add_required(
    state: &State,
    world: &mut World,
    entity: Entity,
    component: &Component,
) -> Result<()> {
    let direct = |of: &Component| {
        of.requires.borrow().iter().rev().map(|&id| (id, false)).collect::<Vec<_>>()
    };
    let (mut open, mut seen) = (direct(component), Vec::new());
    while let Some((id, is_ready)) = open.pop() {
        let required = state.components.known(id);
        if is_ready && !required.is_on(world, entity) {
            add_alone(state, world, entity, required)?;
        } else if !seen.contains(&id) {
            seen.push(id);
            open.push((id, true));
            open.extend(direct(required));
        }
    }
    Ok(())
}

/// Queues what `ecs_with` asks for, after a script or a tool has added a component.
pub(crate) fn queue_required(state: &State, world: &World, entity: Entity, component: &Component) {
    for &id in component.requires.borrow().iter() {
        if !state.components.known(id).is_on(world, entity) {
            state.queue.push(Call("ecs_with"), entity.to_bits(), Change::Add(id));
        }
    }
}

/// Adds what a component requires and then, unless the entity owns it, the component.
fn add(state: &State, world: &mut World, entity: Entity, component: &Component) -> Result<()> {
    add_required(state, world, entity, component)?;
    if component.is_owned_by(world, entity) {
        Ok(())
    } else {
        add_alone(state, world, entity, component)
    }
}

fn add_alone(
    state: &State,
    world: &mut World,
    entity: Entity,
    component: &Component,
) -> Result<()> {
    state.events.unheard(entity, component, || match component.kind {
        // SAFETY: zeroes are a value of any C struct.
        Kind::Stored(stored) => unsafe { world.add_raw(entity, stored, component.zeroes.as_ptr()) },
        Kind::Name => state
            .views
            .rename(world, entity, None)
            .and_then(|()| state.events.mark_named(world, entity)),
        Kind::Relation(_) | Kind::Source(_) => {
            let message = format!("the relation {} needs a target; use ecs_set", component.name);
            Err(Error::new(ErrorKind::Invalid, message))
        }
    })?;
    callbacks::send_stored(state, world, ON_ADD, entity, component);
    Ok(())
}

/// # Safety
/// The component is stored and, unless it is a tag, `bytes` are a value of it.
pub(crate) unsafe fn set(
    state: &State,
    world: &mut World,
    entity: Entity,
    component: &Component,
    bytes: *const u8,
) -> Result<()> {
    let stored = component.stored().expect("the caller has checked");
    if stored.size() != 0 && component.plain.get().is_some() {
        // SAFETY: the caller's promise.
        return unsafe { world.set_raw(entity, stored, bytes) };
    }
    // SAFETY: the caller's promise. Callbacks get an aligned copy, which adding does not move.
    let value = world.type_of(stored.entity()).map(|ty| unsafe { Value::copied_from(ty, bytes) });
    add(state, world, entity, component)?;
    let incoming = value.as_ref().map_or(null(), |value| value.as_ref().as_ptr());
    let current = component.value(&state.views, world, entity).unwrap_or_default();
    callbacks::send_set(state, world, (entity, component), incoming.cast(), current);
    let store = |value| {
        state.events.unheard(entity, component, || world.set_value(entity, stored.entity(), value))
    };
    value.map_or(Ok(()), store)
}

fn remove(state: &State, world: &mut World, entity: Entity, component: &Component) -> Result<()> {
    match component.kind {
        Kind::Stored(stored) => world.remove_raw(entity, stored),
        Kind::Relation(by) | Kind::Source(by) => {
            let Some(target) = world.target(entity, by) else { return Ok(()) };
            if by == builtin::CHILD_OF {
                state.views.prepare_move(world, entity, Entity::NULL)?;
            }
            world.remove(entity, (by, target))
        }
        Kind::Name => {
            callbacks::send_stored(state, world, ON_REMOVE, entity, component);
            world.set_name(entity, "")
        }
    }
}

fn link(
    state: &State,
    world: &mut World,
    entity: Entity,
    relation: &Component,
    target: Entity,
) -> Result<()> {
    let Kind::Relation(by) = relation.kind else { unreachable!("only relations are linked") };
    add_required(state, world, entity, relation)?;
    if by == builtin::CHILD_OF {
        state.views.prepare_move(world, entity, target)?;
    }
    let Some(old) = world.target(entity, by) else { return world.link_raw(entity, by, target) };
    // To C this is one set, and not a removal and an addition.
    let (incoming, mut current) = (target.to_bits(), old.to_bits());
    callbacks::send_set(
        state,
        world,
        (entity, relation),
        (&raw const incoming).cast(),
        (&raw mut current).cast(),
    );
    state.events.unheard(entity, relation, || world.link_raw(entity, by, target))
}

fn rename(state: &State, world: &mut World, entity: Entity, text: Option<CString>) -> Result<()> {
    let name = state.components.known(NAME);
    if name.is_heard.get() {
        add(state, world, entity, name)?;
        let incoming = text.as_deref().map_or(null(), CStr::as_ptr);
        callbacks::send_set(state, world, (entity, name), (&raw const incoming).cast(), null_mut());
    }
    state.views.rename(world, entity, text)
}

fn inherit(world: &mut World, entity: Entity, base: Entity) -> Result<()> {
    if entity == base || inherits(world, base, entity) {
        let message = format!(
            "{} can't inherit from {}: that closes a cycle",
            world.path(entity),
            world.path(base)
        );
        return Err(Error::new(ErrorKind::Cycle, message));
    }
    loop {
        let Some(old) = world.targets(entity, builtin::IS_A).find(|&old| old != base) else {
            break;
        };
        world.remove(entity, (builtin::IS_A, old))?;
    }
    // A script's prefab brings its children and tags along, as it does in scripts.
    match world.declaration(base) {
        Some(_) => world.add(entity, (builtin::IS_A, base)),
        None => world.link_raw(entity, builtin::IS_A, base),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ecs_defer_begin() {
    begin("ecs_defer_begin").1.queue.begin_defer();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ecs_defer_end() {
    // SAFETY: C is the caller.
    let (call, state, world) = unsafe { enter("ecs_defer_end") };
    state.queue.end_defer(call);
    drain(state, world);
}
