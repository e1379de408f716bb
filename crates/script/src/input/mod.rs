//! Mouse and keyboard events, which scripts wait for with `await on.click(this)` and the like.

mod events;
mod functions;
mod state;

use motes_core::builtin::CHILD_OF;
use motes_core::{Component, Entity, Reflect, Value, World};

use self::events::{ActivateEvent, FocusEvent};
pub use self::events::{KeyboardEvent, MouseEvent};
pub(crate) use self::functions::import;
use self::state::State;
use crate::future::{EventKind, KINDS};
use crate::run::session;
use crate::runtime::Runtime;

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

/// How the application's screen and its entities relate. See [`Input::set_input_hooks`].
pub trait InputHooks: Send + Sync + 'static {
    /// A point of the screen in an entity's own coordinates.
    fn to_local(&self, _world: &World, _entity: Entity, screen: [f32; 2]) -> [f32; 2] {
        screen
    }

    /// A point of an entity on the screen.
    fn to_screen(&self, _world: &World, _entity: Entity, local: [f32; 2]) -> [f32; 2] {
        local
    }

    /// The entity that takes the focus when it is given to `entity`. The null entity clears it.
    fn redirect_focus(&self, _world: &World, entity: Entity) -> Entity {
        entity
    }

    /// The entity that gets the keys while none has the focus: before the first press, say, or after
    /// a menu was deleted.
    fn default_key_target(&self, _world: &World) -> Option<Entity> {
        None
    }
}

struct Hooks(Box<dyn InputHooks>);

struct Unchanged;

impl InputHooks for Unchanged {}

impl Default for Hooks {
    fn default() -> Self {
        Self(Box::new(Unchanged))
    }
}

fn hooks(world: &World) -> &dyn InputHooks {
    world.state::<Hooks>().map_or(&Unchanged, |hooks| &*hooks.0)
}

fn state(world: &mut World) -> &mut State {
    world.state_mut()
}

fn next_id(world: &mut World) -> u64 {
    state(world).count += 1;
    state(world).count
}

/// Input for a [`World`]. Each method runs the tasks that it wakes before it returns.
pub trait Input: motes_core::OnlyWorld {
    /// Replaces the hooks, which at first change nothing.
    fn set_input_hooks(&mut self, hooks: impl InputHooks);

    /// Sends the state of the mouse. Of its two positions, one that is left at zero is converted
    /// from the other: relative to the pressed entity if there is one, and else to the target.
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
    fn set_input_hooks(&mut self, hooks: impl InputHooks) {
        *self.state_mut() = Hooks(Box::new(hooks));
    }

    fn send_mouse(&mut self, event: MouseEvent) -> Delivery {
        session(self, |world, _| mouse(world, event))
    }

    fn send_key(&mut self, event: KeyboardEvent) -> Delivery {
        session(self, |world, _| key(world, event))
    }

    fn set_focus(&mut self, entity: Entity) -> Delivery {
        let mut delivery = Delivery::default();
        let entity =
            if self.is_alive(entity) { hooks(self).redirect_focus(self, entity) } else { entity };
        let (old, new) = (
            self.focused().unwrap_or_default(),
            if self.is_alive(entity) { entity } else { Entity::NULL },
        );
        state(self).focus = new;
        for (kind, target, related) in [(EventKind::Blur, old, new), (EventKind::Focus, new, old)] {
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
            self.state::<Runtime>().is_some_and(|r| r.futures.listening(entity, kind).count() > 0)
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
    kind: EventKind,
    id: u64,
    event: &E,
) -> Delivery {
    let mut delivery = Delivery::default();
    for &entity in entities {
        let waits: Vec<_> = Runtime::of(world).futures.listening(entity, kind).collect();
        if waits.is_empty() {
            continue;
        }
        state(world).stopped = None;
        for future in waits {
            delivery.resolved +=
                u32::from(Runtime::of(world).resolve(future, Some(Value::new(event.clone()))));
        }
        crate::run::step_tasks(world);
        if state(world).stopped.take() == Some(id)
            && !matches!(kind, EventKind::Enter | EventKind::Leave)
        {
            return Delivery { stopped: true, ..delivery };
        }
    }
    delivery
}

/// Fills in the position that the sender left out.
fn place(world: &World, event: &mut MouseEvent) {
    let entity = world.pressed().unwrap_or(event.target);
    let (screen, local) = ([event.screen_x, event.screen_y], [event.local_x, event.local_y]);
    if local == [0.0; 2] && world.is_alive(entity) {
        [event.local_x, event.local_y] = hooks(world).to_local(world, entity, screen);
    } else if local == [0.0; 2] {
        [event.local_x, event.local_y] = screen;
    } else if screen == [0.0; 2] {
        [event.screen_x, event.screen_y] = hooks(world).to_screen(world, entity, local);
    }
}

fn mouse(world: &mut World, mut event: MouseEvent) -> Delivery {
    place(world, &mut event);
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
    let mut delivery = send(world, &without(&hovered, &targets), EventKind::Leave);
    delivery += send(world, &without(&targets, &hovered), EventKind::Enter);
    if down != 0 {
        state(world).pressed = event.target;
        delivery += world.set_focus(event.target);
        delivery += send(world, &targets, EventKind::Press);
    }
    let pressed = state(world).pressed;
    let holders = chain(world, pressed);
    if event.buttons == 0 {
        state(world).pressed = Entity::NULL;
    } else {
        delivery += send(world, &holders, EventKind::Drag);
    }
    if up != 0 {
        delivery += send(world, &holders, EventKind::Release);
    }
    if up != 0 && pressed == event.target {
        delivery += send(world, &holders, EventKind::Click);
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
        delivery += send(world, &targets, EventKind::Move);
    }
    delivery
}

fn activate(world: &mut World, event: ActivateEvent) -> Delivery {
    let id = next_id(world);
    deliver(
        world,
        &chain(world, event.target),
        EventKind::Activate,
        id,
        &ActivateEvent { id, ..event },
    )
}

fn key(world: &mut World, mut event: KeyboardEvent) -> Delivery {
    let target = world.focused().or_else(|| hooks(world).default_key_target(world));
    let target = target.unwrap_or_default();
    event.id = next_id(world);
    let kind = if event.down { EventKind::KeyDown } else { EventKind::KeyUp };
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
