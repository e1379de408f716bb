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

use crate::module::{Limits, VERSION, import, limits};
use crate::request::Asked;
use crate::response::{Failure, Outcome};
use crate::{Request, Response};
use motes_core::World;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Answers a request. Call it between frames.
///
/// It trusts the caller: checking who may ask is the server's business. A panic in one of the
/// game's hooks, observers or functions becomes a reply with the status 500.
pub fn respond(world: &mut World, request: &Request<'_>) -> Response {
    let outcome = catch_unwind(AssertUnwindSafe(|| answer(world, request)));
    let outcome = outcome.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message");
        Err(Failure::new(500, format!("the request caused a panic: {text}")))
    });
    outcome.unwrap_or_else(Response::from)
}

fn answer(world: &mut World, request: &Request<'_>) -> Outcome {
    if world.state::<Limits>().is_none() {
        import(world, Limits::default())?;
    }
    let response = route(world, request.method, &Asked::new(request)?)?;
    let most = limits(world).reply_bytes;
    // A write has been done by now, so it must not look as if it had failed.
    if request.method == "GET" && response.body.len() > most {
        return Err(Failure::bad(format!("the reply would take over {most} bytes; ask for less")));
    }
    Ok(response)
}

fn route(world: &mut World, method: &str, asked: &Asked<'_>) -> Outcome {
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
