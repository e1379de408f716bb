//! Passing the world's events on to C, whoever caused them.
//!
//! C expects a value of zeroes to be added, and then to see each set before it is stored. [`changes`] does just
//! that. Scripts, tools and loads store a first value before any event, so the steps are played through for C
//! afterwards.

use crate::callbacks::{self, send, send_set, send_stored};
use crate::changes;
use crate::state::components::{ABSTRACT, Component, Kind, NAME};
use crate::state::events::{ON_ADD, ON_REMOVE, Stage};
use crate::state::queue::counting;
use crate::state::{State, state};
use motes::{Entity, Event, On, Result, World, builtin};

/// Runs C's part of one of the world's hooks. What C queues is made before the outermost operation returns.
pub(crate) fn in_hook(event: &mut Event<'_>, run: impl FnOnce(&State, &mut World)) {
    let state = state();
    // SAFETY: C's changes are queued meanwhile, and its definitions go through `Events::defining`.
    let world = unsafe { event.world_raw() };
    counting(&state.events.hooks, || state.queue.holding(|| run(state, world)));
    if state.queue.is_due() {
        event.commands().run(|world| {
            changes::drain(self::state(), world);
            Ok(())
        });
    }
}

/// Has the world report a component's events from now on.
pub(crate) fn hear(state: &State, world: &mut World, component: &Component) -> Result<()> {
    component.plain.set(None);
    if component.is_heard.replace(true) {
        return Ok(());
    }
    let id = component.id;
    let subject = match component.kind {
        Kind::Stored(stored) => stored.entity(),
        Kind::Relation(by) => by,
        Kind::Source(_) => return hear(state, world, state.components.known(id - 1)),
        Kind::Name => tag_named_entities(state, world)?,
    };
    world.hook_raw(subject, move |event| on_event(event, id))
}

fn tag_named_entities(state: &State, world: &mut World) -> Result<Entity> {
    let tag = world.ensure_path(Entity::NULL, "siecs.Named", &motes::Spawn::new().definition())?;
    world.add(tag, builtin::LOCAL)?;
    world.add(tag, (builtin::ON_INSTANTIATE, builtin::DONT_INHERIT))?;
    world.make_permanent(tag)?;
    let named: Vec<_> =
        world.entities().filter(|&it| !it.is_local() && world.name(it).is_some()).collect();
    named.into_iter().try_for_each(|entity| world.add(entity, tag))?;
    state.events.named.set(tag);
    Ok(tag)
}

fn on_event(event: &mut Event<'_>, id: u16) {
    let (events, component) = (&state().events, state().components.known(id));
    let (kind, entity, target) = (event.kind(), event.entity(), event.id().target());
    let is_foreign = events.unheard.get() != (entity, id);
    let is_restore = event.is_restore();
    // Systems and types have parents, names and switches too.
    let is_internal = entity.is_local() && id <= ABSTRACT;
    match (component.kind, target) {
        _ if is_internal => {}
        (Kind::Relation(by), Some(target)) => in_hook(event, |state, world| {
            if is_foreign {
                on_link(state, world, kind, (entity, component), target);
            }
            if world.sources(target, by).nth(1).is_none() {
                let event = if kind == On::Add { ON_ADD } else { ON_REMOVE };
                callbacks::notify(state, world, (event, id + 1), target, std::ptr::null());
            }
        }),
        _ if !is_foreign => {}
        (Kind::Name, None) if kind == On::Remove => in_hook(event, |state, world| {
            send_stored(state, world, ON_REMOVE, entity, state.components.known(NAME));
        }),
        (Kind::Stored(stored), None) if kind == On::Add && stored.size() != 0 => {
            events.stages.borrow_mut().insert((entity, id), Stage::Added);
            in_hook(event, |state, world| require(state, world, (entity, component), is_restore));
            event.commands().run(move |world| {
                let (state, component) = (state(), state().components.known(id));
                changes::queuing(state, world, |world| finish_add(state, world, entity, component));
                Ok(())
            });
        }
        (Kind::Stored(_), None) => {
            let incoming =
                event.incoming().filter(|_| event.is_replacement()).map(|it| it.as_ptr().cast());
            in_hook(event, |state, world| match (kind, incoming) {
                (On::Add, _) => {
                    require(state, world, (entity, component), is_restore);
                    send_stored(state, world, ON_ADD, entity, component);
                }
                (On::Set, None) => after_set(state, world, entity, component),
                (_, Some(incoming)) => {
                    finish_add(state, world, entity, component);
                    let current = component.value(&state.views, world, entity).unwrap_or_default();
                    send_set(state, world, (entity, component), incoming, current);
                    events.stages.borrow_mut().insert((entity, id), Stage::Replaced);
                }
                _ => {
                    finish_add(state, world, entity, component);
                    send_stored(state, world, ON_REMOVE, entity, component);
                }
            });
        }
        _ => {}
    }
}

fn require(
    state: &State,
    world: &World,
    (entity, component): (Entity, &Component),
    is_restore: bool,
) {
    if !is_restore {
        changes::queue_required(state, world, entity, component);
    }
}

fn on_link(
    state: &State,
    world: &mut World,
    kind: On,
    about: (Entity, &Component),
    target: Entity,
) {
    let (mut value, mut zero) = (target.to_bits(), 0_u64);
    let (value, zero) = ((&raw mut value).cast(), (&raw mut zero).cast());
    if kind == On::Remove {
        return send(state, world, ON_REMOVE, about, value);
    }
    send(state, world, ON_ADD, about, zero);
    send_set(state, world, about, value, zero);
}

/// Tells C of an addition that no set has followed.
fn finish_add(state: &State, world: &mut World, entity: Entity, component: &Component) {
    let stage = state.events.stages.borrow_mut().remove(&(entity, component.id));
    if stage == Some(Stage::Added) {
        send_stored(state, world, ON_ADD, entity, component);
    }
}

/// Tells C of a value that is stored already, unless it saw that coming.
fn after_set(state: &State, world: &mut World, entity: Entity, component: &Component) {
    let stage = state.events.stages.borrow_mut().remove(&(entity, component.id));
    let stored = component.stored().filter(|_| stage != Some(Stage::Replaced));
    let value = stored.and_then(|stored| world.get_value(entity, stored.entity())?.to_value().ok());
    let Some((value, cell)) = value.zip(component.value(&state.views, world, entity)) else {
        return;
    };
    let (incoming, size) = (value.as_ref().as_ptr(), component.zeroes.len());
    if stage == Some(Stage::Added) {
        // SAFETY: the cell holds a value of the component, and zeroes are one.
        unsafe { cell.cast::<u8>().write_bytes(0, size) };
        send(state, world, ON_ADD, (entity, component), cell);
    }
    // C's changes are queued, but not those to definitions. If the entity is one, a hook may move its row.
    let Some(cell) = component.value(&state.views, world, entity) else { return };
    send_set(state, world, (entity, component), incoming.cast(), cell);
    if let Some(cell) = component.value(&state.views, world, entity) {
        // SAFETY: both hold a value of the component, and the copy is not in the world.
        unsafe { cell.cast::<u8>().copy_from_nonoverlapping(incoming, size) };
    }
}
