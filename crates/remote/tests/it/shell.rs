use crate::{ok, refused, scene, send};
use motes_core::World;
use motes_remote::{Limits, import};
use serde_json::json;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

fn open(world: &mut World) -> String {
    format!("/shell/session/{}", ok(world, "PUT /shell/session")["session"])
}

#[test]
fn a_session_runs_lines_and_remembers_them() {
    let world = &mut scene();
    let session = open(world);
    let (status, reply) = send(world, &format!("PUT {session}"), "cd port; rm tern; frob; pwd");
    let entered = json!({"type": "flecs.meta.entity", "result": "port"});
    assert_eq!((status, &reply["results"]), (400, &json!([entered, {}, {}])));
    assert!(reply["errors"][0].as_str().unwrap().contains("frob"));
    assert_eq!(ok(world, &format!("GET {session}"))["scope"], "port");
    let snapshot = json!({"scope": "port", "errors": []});
    assert_eq!(
        ok(world, &format!("GET {session}/history?results=true&offset=1&limit=1")),
        json!({"history": ["rm tern"], "more": true, "results": [snapshot]})
    );
    assert!(
        ok(world, &format!("GET {session}/complete?line=cat+her")).to_string().contains("heron")
    );
    refused(world, &format!("GET {session}/resource/../1"), 404, "");
    ok(world, &format!("DELETE {session}"));
    for gone in [format!("GET {session}/history"), "PUT /shell/session/1".into()] {
        refused(world, &gone, 404, "invalid command session");
    }
}

#[test]
fn lists_and_texts_are_paged() {
    let world = &mut scene();
    let request = format!("PUT {}?offset=1&limit=1", open(world));
    let results = send(world, &request, "ls Position; schema Position; pwd").1["results"].clone();
    assert_eq!(
        [&results[0]["result"], &results[0]["more"]],
        [&json!(["Position.y"]), &json!(false)]
    );
    assert_eq!([&results[1]["result"], &results[1]["more"]], [&json!(""), &json!(false)]);
    assert_eq!(results[2], json!({"type": "flecs.meta.entity", "result": "#0"}));
}

#[test]
fn sessions_are_bounded_and_abandoned_ones_make_way() {
    let (world, mut limits, seconds) =
        (&mut scene(), Limits::default(), Arc::new(AtomicU64::new(0)));
    let clock = seconds.clone();
    world.set_clock(move || Duration::from_secs(clock.load(Ordering::Relaxed)));
    limits.sessions = 2;
    import(world, limits).unwrap();
    let [busy, _idle] = [(); 2].map(|()| open(world));
    refused(world, "PUT /shell/session", 429, "2 shell sessions");
    seconds.store(1000, Ordering::Relaxed);
    send(world, &format!("PUT {busy}"), "cd port");
    open(world);
    refused(world, "PUT /shell/session", 429, "2 shell sessions");
    assert_eq!(ok(world, &format!("GET {busy}"))["scope"], "port");
}
