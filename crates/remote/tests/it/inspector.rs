use crate::server::Game;
use crate::{ok, refused, scene};
use motes_core::{Term, World};
use motes_remote::{Remote, Request, respond};
use motes_stats::{Alert, Statistics};
use serde_json::{Value, json};

fn paths(reply: &Value) -> Vec<&str> {
    reply["rows"].as_array().unwrap().iter().map(|row| row["path"].as_str().unwrap()).collect()
}

#[test]
fn the_tree_has_pages_and_counts_on_demand() {
    let world = &mut scene();
    for crowd in [10, 11_000] {
        world.spawn_batch((0..crowd).map(|_| ())).unwrap();
        let all = ok(world, "GET /tree?limit=0");
        assert_eq!(all["count"], world.children(motes_core::Entity::NULL).count());
        let named: Vec<_> = paths(&all).into_iter().take_while(|it| !it.starts_with('#')).collect();
        assert_eq!(named.len(), world.named_roots().count());
        let page = ok(world, "GET /tree?offset=2&limit=3");
        assert_eq!((&paths(&page)[..], &page["count"]), (&named[2..5], &Value::Null));
        assert_eq!(ok(world, "GET /tree?limit=1&count=true")["count"], all["count"]);
    }
    assert_eq!(paths(&ok(world, "GET /tree?parent=port")).len(), 1);
    assert_eq!(paths(&ok(world, "GET /tree?search=HERO")), ["heron"]);
    refused(world, "GET /tree?parent=nowhere", 404, "nowhere");
}

#[test]
fn the_map_is_cut_to_its_view_and_thinned_to_its_limit() {
    let world = &mut scene();
    assert_eq!(ok(world, "GET /map"), json!(["Position"]));
    let heron = world.lookup("heron").unwrap().index();
    let words = |world: &mut World, options: &str| -> Vec<u32> {
        let target = format!("/map?component=Position&{options}");
        let body = respond(world, &Request::new("GET", &target)).body;
        body.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    };
    assert_eq!(
        words(world, "view=5,5,25,25"),
        [1, 0, heron, 10f32.to_bits(), 20f32.to_bits(), 0, 0]
    );
    let thinned = words(world, "limit=2");
    assert_eq!((thinned[0], thinned.len()), (3, 12));
    refused(world, "GET /map?component=Mass", 400, "x and y");
    refused(world, "GET /map?component=Position&view=1,2", 400, "`view`");
}

#[test]
fn the_timeline_goes_back_and_compares() {
    let world = &mut scene();
    refused(world, "PUT /timeline/seek?frame=0", 400, "not kept");
    ok(world, "PUT /timeline/record?frames=5");
    ok(world, r#"PUT /component/tern?component=Position&value={"x":31}"#);
    let time = ok(world, "PUT /timeline/step");
    assert_eq!((&time["paused"], &time["kept"]), (&json!(true), &json!([0, 1])));
    let change =
        json!({"entity": "tern", "id": "Position", "member": "x", "before": "30", "after": "31"});
    assert_eq!(ok(world, "GET /timeline/diff?from=0&to=1&filter=tern")["changes"], json!([change]));
    ok(world, "PUT /timeline/seek?frame=0");
    assert_eq!(ok(world, "GET /component/tern?component=Position")["x"], 30);
    refused(world, "GET /timeline/diff?from=0&to=9", 400, "not kept");
    refused(world, "PUT /timeline/record?frames=-1", 400, "`frames`");
}

#[test]
fn all_alerts_are_listed() {
    let world = &mut scene();
    let docked = Term::new(world.lookup("Docked").unwrap());
    world.add_alert("idle", Alert::matching([docked])).unwrap();
    world.progress(0.1);
    assert_eq!(ok(world, "GET /alerts")[0]["path"], "heron");
}

#[test]
fn only_the_pages_own_files_need_no_token() {
    let game = Game::new(Remote::default().token("s3cret"));
    let client = game.client();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/inspector")).unwrap() {
        let request = format!("GET /inspector/{}", file.unwrap().file_name().display());
        let (status, text) = client.send(&request, "Sec-Fetch-Site: cross-site");
        assert!(status == 200 && text.contains("Policy: default-src 'none'"), "{request}");
    }
    assert!(client.send("GET /inspector", "").1.contains("Location: /inspector/"));
    assert_eq!(client.send("GET /inspector/", "Host: a.invalid").0, 403);
    for request in ["GET /inspector/../tree", "GET /inspector/none.js", "PUT /inspector/"] {
        let (status, text) = client.send(request, "");
        assert!(status == 401 && text.contains("Policy: sandbox"), "{request}");
    }
}
