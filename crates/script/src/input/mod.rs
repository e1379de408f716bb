//! Mouse and keyboard events, which scripts wait for with `await on.click(this)` and the like.

mod events;

use std::collections::BTreeMap;

use motes_core::builtin::CHILD_OF;
use motes_core::{Component, Entity, Reflect, Result, Type, Value, World};

use self::events::{ActivateEvent, FocusEvent};
pub use self::events::{KeyboardEvent, MouseEvent};
use crate::library::{define, module};
use crate::runtime::session;
use crate::{Function, Future, Scripts};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Press,
    Drag,
    Release,
    Click,
    Move,
    Enter,
    Leave,
    KeyDown,
    KeyUp,
    Focus,
    Blur,
    Activate,
}

const KINDS: [(Kind, &str); 12] = [
    (Kind::Press, "press"),
    (Kind::Drag, "drag"),
    (Kind::Release, "release"),
    (Kind::Click, "click"),
    (Kind::Move, "move"),
    (Kind::Enter, "enter"),
    (Kind::Leave, "leave"),
    (Kind::KeyDown, "key_down"),
    (Kind::KeyUp, "key_up"),
    (Kind::Focus, "focus"),
    (Kind::Blur, "blur"),
    (Kind::Activate, "activate"),
];

/// What came of sending an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[motes(path = "flecs.script.input.Delivery")]
#[non_exhaustive]
pub struct Delivery {
    /// How many waits it ended.
    pub resolved: u32,
    /// Whether a task stopped it from climbing.
    pub stopped: bool,
}

impl std::ops::AddAssign for Delivery {
    fn add_assign(&mut self, other: Self) {
        self.resolved += other.resolved;
        self.stopped |= other.stopped;
    }
}

#[derive(Default)]
struct State {
    waits: BTreeMap<(Entity, Kind), Vec<Future>>,
    awaited: BTreeMap<Future, (Entity, Kind)>,
    count: u64,
    /// The event that a task has stopped.
    stopped: Option<u64>,
    pointer: MouseEvent,
    /// The entity under the pointer, and its ancestors.
    hovered: Vec<Entity>,
    pressed: Entity,
    focus: Entity,
    /// The entity on which Space went down.
    space: Entity,
}

fn state(world: &mut World) -> &mut State {
    world.state_mut()
}

fn next_id(world: &mut World) -> u64 {
    state(world).count += 1;
    state(world).count
}

/// Input for a [`World`]. Each method runs the tasks that it wakes before it returns.
pub trait Input {
    /// Sends the state of the mouse.
    fn send_mouse(&mut self, event: MouseEvent) -> Delivery;

    /// Sends a key to the entity that has the focus.
    fn send_key(&mut self, event: KeyboardEvent) -> Delivery;

    /// Moves the focus. The null entity clears it.
    fn set_focus(&mut self, entity: Entity) -> Delivery;

    /// The entity that has the focus.
    fn focused(&self) -> Option<Entity>;

    /// The last mouse event.
    fn pointer(&self) -> MouseEvent;

    /// The entity on which a button went down, while one is held.
    fn pressed(&self) -> Option<Entity>;

    /// The kinds of event that tasks await on an entity, such as `click`.
    fn listeners(&self, entity: Entity) -> Vec<&'static str>;
}

impl Input for World {
    fn send_mouse(&mut self, event: MouseEvent) -> Delivery {
        session(self, |world, _| mouse(world, event))
    }

    fn send_key(&mut self, event: KeyboardEvent) -> Delivery {
        session(self, |world, _| key(world, event))
    }

    fn set_focus(&mut self, entity: Entity) -> Delivery {
        let mut delivery = Delivery::default();
        let (old, new) = (
            self.focused().unwrap_or_default(),
            if self.is_alive(entity) { entity } else { Entity::NULL },
        );
        state(self).focus = new;
        for (kind, target, related) in [(Kind::Blur, old, new), (Kind::Focus, new, old)] {
            if old != new && !target.is_null() {
                let id = next_id(self);
                delivery += deliver(
                    self,
                    &chain(self, target),
                    kind,
                    id,
                    &FocusEvent { target, related, id },
                );
            }
        }
        delivery
    }

    fn focused(&self) -> Option<Entity> {
        Some(self.state::<State>()?.focus).filter(|&focus| self.is_alive(focus))
    }

    fn pointer(&self) -> MouseEvent {
        self.state::<State>().map(|state| state.pointer).unwrap_or_default()
    }

    fn pressed(&self) -> Option<Entity> {
        Some(self.state::<State>()?.pressed).filter(|&pressed| self.is_alive(pressed))
    }

    fn listeners(&self, entity: Entity) -> Vec<&'static str> {
        let is_awaited = |kind| {
            self.state::<State>().is_some_and(|state| state.waits.contains_key(&(entity, kind)))
        };
        KINDS.into_iter().filter(|kind| is_awaited(kind.0)).map(|kind| kind.1).collect()
    }
}

/// The entity and its ancestors.
fn chain(world: &World, entity: Entity) -> Vec<Entity> {
    let own = world.is_alive(entity).then_some(entity);
    own.into_iter().chain(world.ancestors(entity, CHILD_OF)).collect()
}

/// Wakes the waits of each entity in turn, until a task stops the event.
fn deliver<E: Component + Clone>(
    world: &mut World,
    entities: &[Entity],
    kind: Kind,
    id: u64,
    event: &E,
) -> Delivery {
    let mut delivery = Delivery::default();
    for &entity in entities {
        let Some(waits) = state(world).waits.remove(&(entity, kind)) else { continue };
        state(world).stopped = None;
        for future in waits {
            state(world).awaited.remove(&future);
            delivery.resolved += u32::from(world.resolve(future, Some(Value::new(event.clone()))));
        }
        crate::run::step_tasks(world);
        if state(world).stopped.take() == Some(id) && !matches!(kind, Kind::Enter | Kind::Leave) {
            return Delivery { stopped: true, ..delivery };
        }
    }
    delivery
}

fn mouse(world: &mut World, mut event: MouseEvent) -> Delivery {
    let (before, targets) = (state(world).pointer, chain(world, event.target));
    let (down, up) = (event.buttons & !before.buttons, before.buttons & !event.buttons);
    event.id = next_id(world);
    if (event.delta_x, event.delta_y) == (0.0, 0.0)
        && (before.target == event.target || before.buttons != 0)
    {
        (event.delta_x, event.delta_y) =
            (event.local_x - before.local_x, event.local_y - before.local_y);
    }
    if down | up != 0 {
        event.button = (if down != 0 { down } else { up }).trailing_zeros() as i32;
    }
    state(world).pointer = event;
    let send = |world: &mut World, entities: &[Entity], kind| {
        deliver(world, entities, kind, event.id, &event)
    };

    let hovered = std::mem::replace(&mut state(world).hovered, targets.clone());
    let without = |a: &[Entity], b: &[Entity]| {
        a.iter().copied().filter(|e| !b.contains(e)).collect::<Vec<_>>()
    };
    let mut delivery = send(world, &without(&hovered, &targets), Kind::Leave);
    delivery += send(world, &without(&targets, &hovered), Kind::Enter);
    if down != 0 {
        state(world).pressed = event.target;
        delivery += world.set_focus(event.target);
        delivery += send(world, &targets, Kind::Press);
    }
    let pressed = state(world).pressed;
    let holders = chain(world, pressed);
    if event.buttons == 0 {
        state(world).pressed = Entity::NULL;
    } else {
        delivery += send(world, &holders, Kind::Drag);
    }
    if up != 0 {
        delivery += send(world, &holders, Kind::Release);
    }
    if up != 0 && pressed == event.target {
        delivery += send(world, &holders, Kind::Click);
        let MouseEvent { target, local_x, local_y, ctrl, shift, alt, meta, .. } = event;
        delivery += activate(
            world,
            ActivateEvent {
                target,
                keyboard: false,
                local_x,
                local_y,
                ctrl,
                shift,
                alt,
                meta,
                id: 0,
            },
        );
    }
    if event.buttons | up == 0 {
        delivery += send(world, &targets, Kind::Move);
    }
    delivery
}

fn activate(world: &mut World, event: ActivateEvent) -> Delivery {
    let id = next_id(world);
    deliver(world, &chain(world, event.target), Kind::Activate, id, &ActivateEvent { id, ..event })
}

fn key(world: &mut World, mut event: KeyboardEvent) -> Delivery {
    let target = world.focused().unwrap_or_default();
    event.id = next_id(world);
    let kind = if event.down { Kind::KeyDown } else { Kind::KeyUp };
    let mut delivery = deliver(world, &chain(world, target), kind, event.id, &event);
    let activates = match (event.key.get(), event.down) {
        _ if event.repeat => false,
        (Some("Enter"), down) => down,
        (Some(" " | "Space"), true) => {
            state(world).space = target;
            false
        }
        (Some(" " | "Space"), false) => std::mem::take(&mut state(world).space) == target,
        _ => false,
    };
    if activates {
        let KeyboardEvent { ctrl, shift, alt, meta, .. } = event;
        delivery += activate(
            world,
            ActivateEvent { target, keyboard: true, ctrl, shift, alt, meta, ..Default::default() },
        );
    }
    delivery
}

pub(crate) fn import(world: &mut World) -> Result<()> {
    module(world, "flecs.script.input")?;
    let on = module(world, "flecs.script.on")?;
    for (kind, name) in KINDS {
        let event = match kind {
            Kind::KeyDown | Kind::KeyUp => Type::of::<KeyboardEvent>(),
            Kind::Focus | Kind::Blur => Type::of::<FocusEvent>(),
            Kind::Activate => Type::of::<ActivateEvent>(),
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
        world.resolve(future, None);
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

fn wait_for(kind: Kind) -> Function {
    let function = Function::new_async(move |world, call, future| {
        let (state, key) = (state(world), (call.get(0).copied().unwrap_or_default(), kind));
        state.waits.entry(key).or_default().push(future);
        state.awaited.insert(future, key);
        Ok(())
    });
    let function = function.on_cancel(|world, future| {
        let state = state(world);
        let Some(key) = state.awaited.remove(&future) else { return };
        let mut waits = state.waits.remove(&key).unwrap_or_default();
        waits.retain(|&other| other != future);
        state.waits.extend((!waits.is_empty()).then_some((key, waits)));
    });
    function.param(
        "entity",
        Type::of::<Entity>(),
        "The entity that the event is for, or an ancestor of it.",
    )
}

/// Gives an event's type its method `stop_propagation`.
fn stoppable<E: Component + Reflect>(world: &mut World, id: fn(&E) -> u64) -> Result<()> {
    let stop = Function::new_async(move |world, call, future| {
        state(world).stopped = call.get::<E>(0).map(id);
        world.resolve(future, None);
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
