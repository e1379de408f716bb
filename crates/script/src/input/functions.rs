//! The async functions through which scripts take part in input.

use motes_core::{Component, Entity, Reflect, Result, Type, World};

use super::events::{ActivateEvent, FocusEvent};
use super::{Input, KeyboardEvent, MouseEvent, State, state};
use crate::Function;
use crate::future::{EventKind, KINDS};
use crate::library::{define, module};
use crate::program::function::Body;
use crate::runtime::Runtime;

pub(crate) fn import(world: &mut World) -> Result<()> {
    world.simulate::<State>()?;
    module(world, "flecs.script.input")?;
    let on = module(world, "flecs.script.on")?;
    for (kind, name) in KINDS {
        let event = match kind {
            EventKind::KeyDown | EventKind::KeyUp => Type::of::<KeyboardEvent>(),
            EventKind::Focus | EventKind::Blur => Type::of::<FocusEvent>(),
            EventKind::Activate => Type::of::<ActivateEvent>(),
            _ => Type::of::<MouseEvent>(),
        };
        define(
            world,
            on,
            name,
            wait_for(kind).returns(event).brief(&format!("Waits for the next `{name}`.")),
        )?;
    }
    stoppable::<MouseEvent>(world, |event| event.id)?;
    stoppable::<KeyboardEvent>(world, |event| event.id)?;
    stoppable::<FocusEvent>(world, |event| event.id)?;
    stoppable::<ActivateEvent>(world, |event| event.id)?;
    let focus = Function::new_async(|world, call, future| {
        world.set_focus(call.get(0).copied().unwrap_or_default());
        Runtime::of(world).resolve(future, None);
        Ok(())
    });
    let script = module(world, "flecs.script")?;
    define(
        world,
        script,
        "focus",
        focus.param("entity", Type::of::<Entity>(), "#0 clears it.").brief("Moves the focus."),
    )
}

fn wait_for(kind: EventKind) -> Function {
    Function::of(Body::Event(kind)).param(
        "entity",
        Type::of::<Entity>(),
        "The entity that the event is for, or an ancestor of it.",
    )
}

/// Gives an event's type its method `stop_propagation`.
fn stoppable<E: Component + Reflect>(world: &mut World, id: fn(&E) -> u64) -> Result<()> {
    let stop = Function::new_async(move |world, call, future| {
        state(world).stopped = call.get::<E>(0).map(id);
        Runtime::of(world).resolve(future, None);
        Ok(())
    });
    let ty = world.component::<E>()?;
    define(
        world,
        ty,
        "stop_propagation",
        stop.param("this", Type::of::<E>(), "").brief("Keeps the event from the ancestors."),
    )
}
