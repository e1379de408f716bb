use crate::server::Game;
use crate::{ok, refused, scene};
use motes_core::{Spawn, Term, World};
use motes_remote::{Remote, Request, respond};
use motes_script::{Scripts, Source};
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
        assert_eq!((&paths(&page)[..], &page["count"]), (&named[2..5], &all["count"]));
    }
    let count = |world: &mut World, more| {
        ok(world, &format!("GET /tree?parent=flecs.core&limit={more}"))["count"].clone()
    };
    assert_eq!(count(world, "1"), Value::Null);
    assert_eq!(count(world, "1&count=true"), count(world, "0"));
    assert_eq!(paths(&ok(world, "GET /tree?parent=port")).len(), 1);
    assert_eq!(paths(&ok(world, "GET /tree?search=HERO")), ["heron"]);
    refused(world, "GET /tree?parent=nowhere", 404, "nowhere");
}

#[test]
fn an_entitys_place_is_where_the_tree_lists_it() {
    let world = &mut scene();
    let crowd = world.spawn_batch((0..50).map(|_| ())).unwrap();
    let parent = Spawn::new().parent(crowd[30]);
    let children: Vec<_> = (0..3).map(|_| world.spawn_with(&parent, ()).unwrap()).collect();
    for (path, depth) in [(world.path(children[2]), 2), ("tern".into(), 1)] {
        let steps = ok(world, &format!("GET /tree/place?entity={}", path.replace('#', "%23")));
        let mut parent = String::new();
        for step in steps.as_array().unwrap() {
            let page = ok(world, &format!("GET /tree?limit=1&offset={}{parent}", step["index"]));
            assert_eq!(paths(&page), [&step["path"]]);
            parent = format!("&parent={}", paths(&page)[0].replace('#', "%23"));
        }
        assert_eq!(steps[depth - 1]["path"], path);
    }
    refused(world, "GET /tree/place?entity=nowhere", 404, "nowhere");
}

/// The head of a map, and its points.
fn map(world: &mut World, options: &str) -> ([u32; 4], Vec<[u32; 4]>) {
    let usual = if options.contains("component=") { "" } else { "component=Position&" };
    let target = format!("/map?{usual}{options}");
    let body = respond(world, &Request::new("GET", &target)).body;
    let words: Vec<_> = body.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (head, points) = words.as_chunks().0.split_first().unwrap();
    (*head, points.to_vec())
}

fn run(world: &mut World, code: &str) {
    world.run_script(&Source::new("more", code)).unwrap();
}

#[test]
fn the_map_is_cut_to_its_view() {
    let world = &mut scene();
    assert_eq!(ok(world, "GET /map"), json!(["Position"]));
    let heron = world.lookup("heron").unwrap().index();
    let point = [heron, 10f32.to_bits(), 20f32.to_bits(), 0];
    assert_eq!(map(world, "view=5,5,25,25"), ([1, 1, 3, 0], vec![point]));
    refused(world, "GET /map?component=Mass", 400, "x and y");
    refused(world, "GET /map?component=Position&view=1,2", 400, "`view`");
}

#[test]
fn the_map_thins_a_crowd_but_shows_all_of_a_narrow_view() {
    let world = &mut scene();
    run(world, "for i in 0..5000 { _ { Position: {1000 + i, i % 5} } }");
    let xs =
        |points: &[[u32; 4]]| -> Vec<_> { points.iter().map(|it| f32::from_bits(it[1])).collect() };
    // The last view has every fifth entity, and an evenly spaced sample could miss them all.
    for (view, total) in [("", 5000), ("view=0,0,3500,9", 2500), ("view=1000,2,9000,2", 1000)] {
        let (head, points) = map(world, &format!("limit=100&{view}"));
        assert!((45..=100).contains(&points.len()), "{view}: {}", points.len());
        assert!(head[0].abs_diff(total) < total / 5, "{view}: {head:?}");
        assert!(xs(&points).into_iter().fold(0.0, f32::max) > 3300.0, "{view}");
    }
    let (head, points) = map(world, "limit=100&view=2000,0,2003,9");
    assert_eq!((head[1], xs(&points)), (1, vec![2000.0, 2001.0, 2002.0, 2003.0]));
    assert!(map(world, "limit=1").1.len() <= 1);
}

#[test]
fn the_map_finds_sparse_and_inherited_places() {
    let world = &mut scene();
    for (name, traits) in [("Loose", "Sparse"), ("Shared", "(OnInstantiate, Inherit)")] {
        let code = "struct Spot(x: i16, y: f64) { TRAITS }
            prefab SpotA { Spot: {1, 0} }; prefab SpotB { Spot: {2, 0} }
            for i in 0..2 { _ : SpotA {}; _ : SpotB {}; _ { Spot: {3 + i, 0} } }";
        run(world, &code.replace("TRAITS", traits).replace("Spot", name));
        let points = map(world, &format!("component={name}")).1;
        let mut xs: Vec<_> = points.iter().map(|it| f32::from_bits(it[1]) as i32).collect();
        xs.sort();
        assert_eq!(xs, [1, 1, 2, 2, 3, 4], "{name}");
    }
}

#[test]
fn the_map_reuses_colours_only_if_it_may() {
    let world = &mut scene();
    run(world, "@color red\nfleet { ship { Position: {100, 0}; gun { Position: {101, 0} } } }");
    let styles = |world: &mut World, more: &str| -> Vec<_> {
        map(world, &format!("view=99,0,102,0&{more}")).1.iter().map(|it| it[3]).collect()
    };
    let [fleet, ship] = ["fleet", "fleet.ship"].map(|it| world.lookup(it).unwrap().index() * 2);
    assert_eq!(styles(world, "reuse=true"), [fleet, fleet + 1]);
    run(world, "fleet { @color blue\nship {} }");
    assert_eq!(styles(world, "reuse=true"), [fleet, fleet + 1]);
    assert_eq!(styles(world, ""), [ship, ship + 1]);
}

#[test]
fn a_reply_says_how_long_the_game_took() {
    let (_, text) = Game::new(Remote::default()).with(|client| client.send("GET /tree", ""));
    let timing = text.lines().find_map(|line| line.strip_prefix("Server-Timing: game;dur="));
    assert!(timing.unwrap().parse::<f64>().unwrap() > 0.0);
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
