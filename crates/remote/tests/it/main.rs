//! The remote API, through its routes and through servers that the tests start on loopback.

mod entities;
mod explorer;
mod guards;
mod inspector;
mod limits;
mod load;
mod queries;
mod scripts;
mod server;
mod shell;

use motes_core::World;
use motes_remote::{Request, respond};
use motes_script::{Naming, Scripts, Source};
use serde_json::Value;

const SCENE: &str = r#"
struct Position(x: f32, y: f32)
struct Mass(value: f32)
Mass { (OnInstantiate, Inherit) }
Docked {}
Escorts {}
prefab Freighter { Mass: {900} }
port { Position: {1, 2}
  "pier 1" {}
}
heron : Freighter { Docked
  Position: {10, 20}
}
tern { Position: {30, 40}
  (Escorts, heron)
  (Escorts, port)
}
"#;

fn scene() -> World {
    let mut world = World::new();
    let script = world.add_script(&Source::file("scene.flecs", SCENE), Naming::File).unwrap();
    assert_eq!(world.script_error(script), None);
    world
}

/// The status and the JSON, which is null for an empty body.
fn send(world: &mut World, request: &str, body: &str) -> (u16, Value) {
    let (method, target) = request.split_once(' ').unwrap();
    let reply = respond(world, &Request::new(method, target).body(body.as_bytes()));
    let json = (!reply.body.is_empty()).then(|| serde_json::from_slice(&reply.body).unwrap());
    (reply.status, json.unwrap_or_default())
}

#[track_caller]
fn ok(world: &mut World, request: &str) -> Value {
    let (status, json) = send(world, request, "");
    assert_eq!(status, 200, "{request}: {json}");
    json
}

#[track_caller]
fn refused(world: &mut World, request: &str, status: u16, cause: &str) {
    let reply = send(world, request, "");
    let says_why = reply.1["error"].as_str().is_some_and(|error| error.contains(cause));
    assert!(reply.0 == status && says_why, "{request}: {reply:?}");
}
