//! What the Flecs Explorer's pages rely on.

use crate::{ok, refused, scene};
use motes_core::{Commands, Entity, On, Term};
use motes_stats::{Alert, Statistics};
use serde_json::{Value, json};

#[test]
fn the_bin_beside_a_pair_removes_it() {
    let world = &mut scene();
    ok(world, "DELETE /component/heron?component=flecs.core.IsA");
    ok(world, "DELETE /component/tern?component=Escorts");
    assert_eq!(ok(world, "GET /entity/heron")["pairs"]["flecs.core.IsA"], Value::Null);
    assert_eq!(ok(world, "GET /entity/tern")["pairs"]["Escorts"], json!(["heron", "port"]));
}

#[test]
fn a_capture_is_ready_after_the_next_frame() {
    let world = &mut scene();
    let [tern, heron, docked] = ["tern", "heron", "Docked"].map(|it| world.lookup(it).unwrap());
    let dock = move |mut commands: Commands| {
        commands.add(tern, docked);
        commands.despawn(heron);
        commands.remove(tern, docked);
        commands.add(tern, docked);
    };
    world.system("Dock").run(dock).unwrap();
    let request = format!("GET /commands/frame/{}", ok(world, "GET /commands/capture")["frame"]);
    assert_eq!(ok(world, &request), json!({"syncs": []}));
    world.progress(0.1);
    world.progress(0.1);
    let syncs = ok(world, &request)["syncs"].clone();
    let commands = syncs[0]["commands"].as_array().unwrap();
    let column = |key| Value::from_iter(commands.iter().map(|command| command[key].clone()));
    assert_eq!(column("kind"), json!(["Add", "Delete", "Remove", "Add"]));
    assert_eq!(column("next_for_entity"), json!([-2, 0, 3, 0]));
    assert_eq!(column("is_alive"), json!([true, false, true, true]));
    assert_eq!([&commands[0]["system"], &commands[0]["id"]], ["Dock", "Docked"]);
    refused(world, "GET /commands/frame/2", 404, "frame 2");
}

#[test]
fn a_pipeline_lists_its_systems_and_then_a_sync_point() {
    let world = &mut scene();
    let position = world.lookup("Position").unwrap();
    world.system("game.Move").with(position).each(|_: Entity| {}).unwrap();
    ok(world, "PUT /toggle/game/Move?enable=false");
    let listed = ok(world, "GET /stats/pipeline?name=flecs.pipeline.BuiltinPipeline&period=1m");
    let listed = listed.as_array().unwrap();
    let system = listed.iter().find(|system| system["name"] == "game.Move").unwrap();
    assert_eq!(system["disabled"], true);
    assert_eq!(system["matched_entity_count"]["avg"][59], 3.0);
    assert!(
        listed.last().is_some_and(|it| it["name"].is_null() && it["commands_enqueued"].is_object())
    );
    refused(world, "GET /stats/pipeline?name=tern", 404, "tern");
    ok(world, "PUT /toggle/game/Move");
    let browsed = ok(world, "GET /query?expr=Query,?flecs.system.System");
    assert!(browsed["results"].as_array().unwrap().iter().any(|it| it["name"] == "Move"));
}

#[test]
fn an_entity_shows_its_alerts() {
    let world = &mut scene();
    let docked = Term::new(world.lookup("Docked").unwrap());
    world.add_alert("idle", Alert::matching([docked]).message("$this is idle")).unwrap();
    world.progress(0.1);
    let alert =
        json!({"alert": "idle", "path": "heron", "message": "heron is idle", "severity": "Error"});
    assert_eq!(ok(world, "GET /entity/heron?alerts=true")["alerts"], json!([alert]));
    assert_eq!(ok(world, "GET /entity/tern?alerts=true")["alerts"], json!([]));
}

#[test]
fn a_crowd_of_unnamed_roots_does_not_hide_the_named_ones() {
    let world = &mut scene();
    world.spawn_batch((0..1500).map(|_| ())).unwrap();
    let mut names = |page: &str| -> Vec<String> {
        let reply = ok(world, &format!("GET /query?expr=?Prefab,(ChildOf,%230)&{page}"));
        let rows = reply["results"].as_array().unwrap().iter();
        rows.map(|row| row["name"].as_str().unwrap().into()).collect()
    };
    let (first, rest, all) = (names("limit=1000"), names("offset=1000"), names("limit=0"));
    for name in ["scene.flecs", "flecs", "Position", "Freighter", "heron"] {
        assert_eq!(first.iter().filter(|it| *it == name).count(), 1, "{name}");
    }
    assert_eq!([first, rest].concat(), all);
    assert_eq!(all.len(), world.children(Entity::NULL).count());
    let plain = ok(world, "GET /query?expr=(ChildOf,%230)").to_string();
    assert!(plain.contains("heron") && !plain.contains("Freighter"));
}

#[test]
fn the_version_fits_on_one_line_of_the_status_bar() {
    let build = ok(&mut scene(), "GET /component/flecs/core/World?component=BuildInfo");
    assert!(build["version"].as_str().is_some_and(|it| it.contains("Motes") && !it.contains(' ')));
}

#[test]
fn the_overview_counts_the_runs_of_observers_and_the_browser_lists_them() {
    let world = &mut scene();
    let [tern, docked] = ["tern", "Docked"].map(|it| world.lookup(it).unwrap());
    world.observer(On::Add, docked).name("Greet").run(|_| {}).unwrap();
    world.monitor(docked).name("Tally").run(|_| {}).unwrap();
    let query = "Observer,!Query,?(ChildOf,$parent),!Observer($parent),!Query($parent)";
    let listed = ok(world, &format!("GET /query?expr={query}")).to_string();
    assert!(listed.contains("Greet") && listed.contains("Tally"), "{listed}");
    world.progress(0.1);
    world.system("Dock").run(move |mut commands: Commands| commands.add(tern, docked)).unwrap();
    for runs in [2, 0] {
        world.progress(0.1);
        let heartbeat = ok(world, "GET /entity/flecs/core/World?values=true");
        assert_eq!(
            heartbeat["components"]["flecs.stats.WorldSummary"]["observers_ran_frame"],
            runs
        );
    }
}
