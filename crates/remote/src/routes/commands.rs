//! `/commands`: recording one frame's queued commands.

use super::now;
use crate::Response;
use crate::response::{Failure, Outcome};
use motes_core::inspect::LoggedCommand;
use motes_core::{Cost, Entity, Id, World, builtin};
use motes_reflect::id_text;
use serde_json::{Value, json};
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

/// The most commands of one frame that are recorded.
const MAX_COMMANDS: usize = 20_000;
/// How many frames are kept, and for how long.
const MAX_FRAMES: usize = 16;
const KEPT_FOR: Duration = Duration::from_secs(60);

struct Capture {
    frame: u64,
    made: Duration,
    json: String,
}

#[derive(Default)]
struct Captures {
    /// The frame that is being waited for.
    pending: Option<u64>,
    /// What each system's commands had cost before it.
    costs: HashMap<Entity, Cost>,
    done: VecDeque<Capture>,
}

pub(super) fn capture(world: &mut World) -> Response {
    let next = world.time().frame + 1;
    if world.state_mut::<Captures>().pending.is_none() {
        world.start_command_log(MAX_COMMANDS);
        let costs = world.owners(builtin::SYSTEM).into_iter().map(|it| (it, cost(world, it)));
        world.state_mut::<Captures>().costs = costs.collect();
    }
    Response::json(json!({"frame": world.state_mut::<Captures>().pending.get_or_insert(next)}))
}

fn cost(world: &World, system: Entity) -> Cost {
    world.measurements().map(|it| it.commands_of(system)).unwrap_or_default()
}

/// Called after each frame.
pub(crate) fn end_capture(world: &mut World) {
    let Some(frame) = world.state_mut::<Captures>().pending.take() else { return };
    let log = world.take_command_log();
    let costs = std::mem::take(&mut world.state_mut::<Captures>().costs);
    let syncs = log.chunk_by(|a, b| a.system == b.system).map(|commands| {
        let system = commands[0].system;
        let before = costs.get(&system).copied().unwrap_or_default();
        let time = cost(world, system).time.saturating_sub(before.time).as_secs_f64();
        // A system of the fixed step can have several syncs, which share its time.
        let share =
            commands.len() as f64 / log.iter().filter(|it| it.system == system).count() as f64;
        json!({"commands": describe(world, commands), "duration": time * share})
    });
    let json = json!({"syncs": syncs.collect::<Value>()}).to_string();
    let (made, done) = (now(world), &mut world.state_mut::<Captures>().done);
    done.push_front(Capture { frame, made, json });
    done.truncate(MAX_FRAMES);
}

fn describe(world: &World, commands: &[LoggedCommand]) -> Value {
    let (mut next, mut seen) = (vec![0; commands.len()], HashMap::new());
    for (at, command) in commands.iter().enumerate().filter(|(_, it)| !it.entity.is_null()) {
        let is_first = !seen.contains_key(&command.entity);
        if let Some((before, was_first)) = seen.insert(command.entity, (at, is_first)) {
            next[before] = if was_first { -(at as i64) } else { at as i64 };
        }
    }
    let describe = |(command, next): (&LoggedCommand, i64)| {
        let mut json = json!({"kind": format!("{:?}", command.kind)});
        if command.id != Id::NULL {
            json["id"] = id_text(world, command.id).into();
        }
        if !command.entity.is_null() {
            json["entity"] = world.path(command.entity).into();
            json["is_alive"] = world.is_alive(command.entity).into();
            json["next_for_entity"] = next.into();
        }
        if !command.system.is_null() {
            json["system"] = world.path(command.system).into();
        }
        json
    };
    commands.iter().zip(next).map(describe).collect()
}

pub(super) fn frame(world: &mut World, rest: &str) -> Outcome {
    let (number, now) = (rest.trim_start_matches("frame/"), now(world));
    let (wanted, captures) = (number.parse().ok(), world.state_mut::<Captures>());
    captures.done.retain(|capture| now.saturating_sub(capture.made) < KEPT_FOR);
    // The Explorer asks only once, and a paused world may never run the frame.
    if wanted.is_some() && wanted == captures.pending {
        return Ok(Response::json(json!({"syncs": []})));
    }
    match captures.done.iter().find(|capture| Some(capture.frame) == wanted) {
        Some(capture) => Ok(Response::json(&capture.json)),
        None => Err(Failure::not_found(format!("there is no capture of frame {number}"))),
    }
}
