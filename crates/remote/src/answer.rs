//! What all routes share: the import, the limit on a reply, and surviving a panic.

use crate::limits::limits;
use crate::request::Asked;
use crate::response::{Failure, Outcome};
use crate::routes::route;
use crate::{Limits, Request, Response, import};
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
