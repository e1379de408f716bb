//! From a request to the function that answers it.

mod commands;
mod component;
mod entity;
mod internals;
mod map;
mod query;
mod script;
mod shell;
mod stats;
mod timeline;
mod tree;

pub(crate) use commands::end_capture;

use crate::Response;
use crate::request::Asked;
use crate::response::{Failure, Outcome};
use motes_core::World;

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn route(world: &mut World, method: &str, asked: &Asked<'_>) -> Outcome {
    match (method, asked.route.as_str(), asked.rest.as_str()) {
        ("OPTIONS", ..) => Ok(Response::empty()),
        ("GET", "", "") => {
            let line = format!("Motes {VERSION}, serving the Flecs remote API\n");
            Ok(Response::new("text/plain; charset=utf-8", line.into_bytes()))
        }
        ("GET", "entity", _) => entity::get(world, asked),
        ("PUT", "entity", _) => entity::create(world, asked),
        ("DELETE", "entity", _) => entity::delete(world, asked),
        ("GET", "type_info", _) => entity::type_info(world, asked),
        ("GET", "world", "") => entity::all(world, asked),
        ("GET", "component", _) => component::get(world, asked),
        ("PUT", "component", _) => component::set(world, asked),
        ("DELETE", "component", _) => component::remove(world, asked),
        ("PUT", "toggle", _) => component::toggle(world, asked),
        ("GET", "query", "") => query::run(world, asked),
        ("PUT", "script", _) => {
            motes_shell::noting_loads(world, |world| script::update(world, asked))
        }
        ("GET", "call", _) => motes_shell::noting_loads(world, |world| script::call(world, asked)),
        ("PUT", "action", name) => internals::act(world, name),
        ("GET", "tables", "") => Ok(internals::tables(world)),
        ("GET", "components", "") => Ok(internals::components(world)),
        ("GET", "queries", "") => Ok(internals::queries(world)),
        ("GET", "stats", "world") => stats::of_world(world, asked),
        ("GET", "stats", "pipeline") => stats::of_pipeline(world, asked),
        ("GET", "commands", "capture") => Ok(commands::capture(world)),
        ("GET", "commands", rest) if rest.starts_with("frame/") => commands::frame(world, rest),
        ("GET", "alerts", "") => Ok(Response::json(entity::alerts(world, None))),
        ("GET", "tree", "") => tree::list(world, asked),
        ("GET", "tree", "place") => tree::place(world, asked),
        ("GET", "map", "") => map::get(world, asked),
        ("GET", "timeline", "") => Ok(timeline::get(world)),
        ("GET", "timeline", "diff") => timeline::diff(world, asked),
        ("PUT", "timeline", _) => timeline::act(world, asked),
        (_, "shell", _) => shell::route(world, method, asked),
        _ => Err(unknown_route(method, asked)),
    }
}

fn unknown_route(method: &str, Asked { route, rest, .. }: &Asked<'_>) -> Failure {
    let slash = if rest.is_empty() { "" } else { "/" };
    Failure::not_found(format!("there is no route {method} /{route}{slash}{rest}"))
}

/// Without a clock, time stands still.
fn now(world: &World) -> std::time::Duration {
    world.now().unwrap_or_default()
}
