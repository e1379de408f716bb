//! The commands in `flecs.script.shell.commands.input`: a mouse and a keyboard without a window.

use super::{Arguments, Parameters, Table, action, list, single};
use crate::{fail, valid_scope};
use motes_core::{Entity, ErrorKind, Reflect, Result, Text, Type, World};
use motes_script::Function;
use motes_script::input::{Delivery, Input, KeyboardEvent, MouseEvent};

const BUTTONS: [&str; 3] = ["left", "middle", "right"];
const MODIFIERS: [&str; 4] = ["ctrl", "shift", "alt", "meta"];

/// Whether each of [`MODIFIERS`] is held.
type Modifiers = [bool; 4];

pub(super) fn commands(world: &World) -> Result<Table> {
    let focus = single(focus).optional("entity", Type::of::<Entity>(), "What gets it; 0 for none");
    let listeners = list(world, listeners)?.entity("What to ask about");
    let others = vec![
        ("focus", focus.brief("Moves the focus, or shows it")),
        ("blur", action(blur).brief("Clears the focus")),
        ("pointer", single(pointer).brief("Shows the last mouse event and the pressed entity")),
        ("listeners", listeners.brief("Lists the kinds of event that tasks await on an entity")),
    ];
    Ok([mouse_commands(), key_commands(), others].concat())
}

fn mouse_commands() -> Table {
    let over = |run| single(run).entity("What the pointer is over");
    let button = |command: Function| {
        command.optional("button", Type::of::<Text>(), "left, middle or right, as in ctrl+right")
    };
    let by = |command: Function| {
        let command = command.param("dx", Type::of::<f32>(), "How far along x");
        command.param("dy", Type::of::<f32>(), "How far along y")
    };
    let move_to = over(move_to).optional("x", Type::of::<f32>(), "The position in the entity");
    let move_to = move_to.optional("y", Type::of::<f32>(), "The position in the entity");
    let release = single(release).optional("entity", Type::of::<Entity>(), "Where to do it");
    let raw = single(mouse_event).param("event", Type::of::<MouseEvent>(), "The event");
    vec![
        ("press", button(over(press)).brief("Presses a mouse button")),
        ("release", release.brief("Releases all mouse buttons")),
        ("click", button(over(click)).brief("Presses and releases a mouse button")),
        ("move", move_to.brief("Moves the pointer to an entity")),
        ("move_by", by(single(move_by)).brief("Moves the pointer from where it is")),
        ("drag", button(by(over(drag))).brief("Presses a button, moves, and releases it")),
        ("mouse_event", raw.brief("Sends a mouse event as it is given")),
    ]
}

fn key_commands() -> Table {
    let key = |run| single(run).text("key", "A name such as a, Enter or ctrl+z");
    let raw = single(keyboard_event).param("event", Type::of::<KeyboardEvent>(), "The event");
    vec![
        ("key_down", key(|w, a| named_key(w, a, &[true])).brief("Presses a key")),
        ("key_up", key(|w, a| named_key(w, a, &[false])).brief("Releases a key")),
        ("key", key(|w, a| named_key(w, a, &[true, false])).brief("Presses and releases a key")),
        ("type", single(type_text).text("text", "What to type").brief("Types each character")),
        ("keyboard_event", raw.brief("Sends a keyboard event as it is given")),
    ]
}

fn press(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let down = going_down(world, arguments, 1)?;
    Ok(world.send_mouse(down))
}

fn release(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let target = if arguments.has(0) { arguments.entity(world, 0)? } else { hovered(world) };
    let mut event = over(world, target);
    event.buttons = 0;
    Ok(world.send_mouse(event))
}

fn click(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let down = going_down(world, arguments, 1)?;
    Ok(total([down, coming_up(down)].map(|event| world.send_mouse(event))))
}

fn move_to(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let mut event = over(world, arguments.entity(world, 0)?);
    if arguments.has(1) {
        event = placed(event, coordinates(arguments, 1)?);
    }
    Ok(world.send_mouse(event))
}

fn move_by(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let event = moved(over(world, hovered(world)), coordinates(arguments, 0)?);
    Ok(world.send_mouse(event))
}

fn drag(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let down = going_down(world, arguments, 3)?;
    let held = moved(down, coordinates(arguments, 1)?);
    Ok(total([down, held, coming_up(held)].map(|event| world.send_mouse(event))))
}

fn mouse_event(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let event: MouseEvent = arguments.call.get(0).copied().unwrap_or_default();
    valid_scope(world, event.target)?;
    Ok(world.send_mouse(event))
}

fn hovered(world: &World) -> Entity {
    valid_scope(world, world.pointer().target).unwrap_or_default()
}

/// The pointer at rest on an entity. Modifiers stay down for as long as their button does.
fn over(world: &World, target: Entity) -> MouseEvent {
    let mut event = world.pointer();
    if event.target != target {
        event = placed(event, [0.0; 2]);
    }
    if event.buttons == 0 {
        [event.ctrl, event.shift, event.alt, event.meta] = Modifiers::default();
    }
    (event.target, event.delta_x, event.delta_y) = (target, 0.0, 0.0);
    event
}

fn placed(mut event: MouseEvent, position: [f32; 2]) -> MouseEvent {
    [event.local_x, event.local_y] = position;
    [event.screen_x, event.screen_y] = position;
    event
}

fn moved(mut event: MouseEvent, [dx, dy]: [f32; 2]) -> MouseEvent {
    (event.delta_x, event.delta_y) = (dx, dy);
    (event.local_x, event.local_y) = (event.local_x + dx, event.local_y + dy);
    (event.screen_x, event.screen_y) = (event.screen_x + dx, event.screen_y + dy);
    event
}

/// The button at this index of the arguments, going down on the first of them.
fn going_down(world: &World, arguments: &Arguments<'_>, index: usize) -> Result<MouseEvent> {
    let mut event = over(world, arguments.entity(world, 0)?);
    let (modifiers, name) =
        chord(if arguments.has(index) { arguments.text(index) } else { BUTTONS[0] })?;
    let Some(button) = BUTTONS.iter().position(|&button| button == name) else {
        let message = format!("unknown button '{name}'; there are {}", BUTTONS.join(", "));
        return fail(ErrorKind::Invalid, message);
    };
    [event.ctrl, event.shift, event.alt, event.meta] = modifiers;
    event.button = button as i32;
    event.buttons |= 1 << button;
    Ok(event)
}

fn coming_up(mut event: MouseEvent) -> MouseEvent {
    event.buttons &= !(1 << event.button);
    (event.delta_x, event.delta_y) = (0.0, 0.0);
    event
}

fn coordinates(arguments: &Arguments<'_>, index: usize) -> Result<[f32; 2]> {
    match [index, index + 1].map(|index| arguments.call.get::<f32>(index).copied()) {
        [Some(x), Some(y)] if x.is_finite() && y.is_finite() => Ok([x, y]),
        [Some(x), Some(y)] => fail(ErrorKind::Invalid, format!("{x}, {y} is not finite")),
        _ => fail(ErrorKind::Invalid, "missing argument 'y': it comes with 'x'"),
    }
}

/// Takes `ctrl+shift+z` apart. The last name may itself be `+`.
fn chord(text: &str) -> Result<(Modifiers, &str)> {
    let (mut modifiers, mut name) = (Modifiers::default(), text);
    while let Some((first, rest)) = name.split_once('+').filter(|_| name != "+") {
        let Some(index) = MODIFIERS.iter().position(|&modifier| modifier == first) else {
            let known = MODIFIERS.join(", ");
            let message = format!("unknown modifier '{first}' in '{text}'; there are {known}");
            return fail(ErrorKind::Invalid, message);
        };
        (modifiers[index], name) = (true, rest);
    }
    if name.is_empty() {
        return fail(ErrorKind::Invalid, format!("'{text}' names no key or button"));
    }
    Ok((modifiers, name))
}

fn named_key(world: &mut World, arguments: &Arguments<'_>, downs: &[bool]) -> Result<Delivery> {
    let (modifiers, name) = chord(arguments.text(0))?;
    Ok(send_key(world, modifiers, name, downs))
}

fn type_text(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    let text = arguments.text(0).replace("\r\n", "\n");
    Ok(total(text.split_inclusive(|_| true).map(|character| {
        let name = match character {
            "\n" => "Enter",
            "\t" => "Tab",
            other => other,
        };
        send_key(world, Modifiers::default(), name, &[true, false])
    })))
}

fn send_key(world: &mut World, modifiers: Modifiers, name: &str, downs: &[bool]) -> Delivery {
    total(downs.iter().map(|&down| {
        let mut event = KeyboardEvent::default();
        (event.key, event.down) = (name.into(), down);
        [event.ctrl, event.shift, event.alt, event.meta] = modifiers;
        world.send_key(event)
    }))
}

fn keyboard_event(world: &mut World, arguments: &Arguments<'_>) -> Result<Delivery> {
    Ok(world.send_key(arguments.call.get(0).cloned().unwrap_or_default()))
}

fn total(deliveries: impl IntoIterator<Item = Delivery>) -> Delivery {
    let mut total = Delivery::default();
    deliveries.into_iter().for_each(|delivery| total += delivery);
    total
}

fn focus(world: &mut World, arguments: &Arguments<'_>) -> Result<Entity> {
    if arguments.has(0) {
        world.set_focus(arguments.scope(world, 0)?);
    }
    Ok(world.focused().unwrap_or_default())
}

fn blur(world: &mut World, _: &Arguments<'_>) -> Result<()> {
    world.set_focus(Entity::NULL);
    Ok(())
}

/// The state of the mouse.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.pointer_info")]
struct Pointer {
    event: MouseEvent,
    pressed: Entity,
}

fn pointer(world: &mut World, _: &Arguments<'_>) -> Result<Pointer> {
    let mut event = world.pointer();
    event.target = hovered(world);
    Ok(Pointer { event, pressed: world.pressed().unwrap_or_default() })
}

fn listeners(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Text>> {
    Ok(world.listeners(arguments.entity(world, 0)?).into_iter().map(Text::from).collect())
}
