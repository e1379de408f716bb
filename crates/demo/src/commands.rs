//! The commands that the battle adds to the shell.

use crate::components::{Position, Side};
use crate::picture::{self, Camera};
use motes::prelude::*;
use motes::shell::{Caller, Command, Resource};
use motes::{Error, ErrorKind, Result};

/// How many instances one `spawn` may make, so that it never holds up the game for long.
const MAX_SPAWNED: u32 = 10_000;

/// The narrowest and the widest view, in metres.
const SPANS: std::ops::RangeInclusive<f32> = 20.0..=50_000.0;

pub(crate) fn register(world: &mut World) -> Result<()> {
    let spawn = Command::new("Creates instances of a prefab in the current scope")
        .param("prefab", "What to create, such as Fighter")
        .optional("count", "How many, instead of one")
        .returning(spawn);
    let capture = Command::new("Draws the battle into a PNG picture")
        .optional("ship", "What to look at, instead of the middle of the battle")
        .optional("span", "How many metres the picture is wide")
        .returning(capture);
    world.add_command("game.commands.spawn", spawn)?;
    world.add_command("game.commands.capture", capture).map(drop)
}

/// Ships appear around the centre. They fight for blue if the scope is in that fleet.
fn spawn(
    world: &mut World,
    caller: Caller,
    (prefab, count): (Entity, Option<u32>),
) -> Result<Entity> {
    let count = count.unwrap_or(1);
    if !world.owns(prefab, builtin::PREFAB) {
        return refuse(format!("{} is not a prefab", world.path(prefab)));
    }
    if !(1..=MAX_SPAWNED).contains(&count) {
        return refuse(format!("the count must be from 1 to {MAX_SPAWNED}, not {count}"));
    }
    let fleet = world.ancestors(caller.scope, builtin::CHILD_OF).last().unwrap_or(caller.scope);
    let side = match world.name(fleet) {
        Some("red") => Some(Side::Red),
        Some("blue") => Some(Side::Blue),
        _ => None,
    };
    let side = world.get::<Side>(prefab).map(|&own| side.unwrap_or(own));
    let how = Spawn::new().base(prefab).parent(caller.scope);
    let mut last = Entity::NULL;
    for number in 0..count {
        last = match side {
            Some(side) => world.spawn_with(&how, (side, place_in_spiral(number)))?,
            None => world.spawn_with(&how, ())?,
        };
    }
    Ok(last)
}

/// Each is a golden angle on from the last, which spreads any number evenly.
fn place_in_spiral(number: u32) -> Position {
    let (radius, angle) = (16.0 * libm::sqrtf(number as f32), 2.399_963 * number as f32);
    Position { x: radius * libm::cosf(angle), y: radius * libm::sinf(angle) }
}

fn capture(
    world: &mut World,
    caller: Caller,
    (ship, span): (Option<Entity>, Option<f32>),
) -> Result<Resource> {
    let span = span.unwrap_or(if ship.is_some() { 600.0 } else { 2200.0 });
    if !SPANS.contains(&span) {
        return refuse(format!(
            "the span must be from {} to {}, not {span}",
            SPANS.start(),
            SPANS.end()
        ));
    }
    let centre = match ship.map(|ship| (ship, world.get::<Position>(ship))) {
        Some((ship, None)) => return refuse(format!("{} has no Position", world.path(ship))),
        found => found.and_then(|(_, at)| at.copied()),
    };
    let png = picture::draw(world, Camera { centre, span })?;
    world.add_resource(caller.session, "image/png", &png)
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::new(ErrorKind::Invalid, message))
}
