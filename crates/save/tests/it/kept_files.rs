//! Files of the first format, which every later version must open. They are never written again.

use crate::values::{Body, Everything, everything, with_codec};
use crate::{Health, Hunts, Position, at, place, position, world};
use motes_core::{World, id};
use motes_save::{Recording, Save, Saves};
use motes_script::input::{Input, MouseEvent};

fn level(wall: f32) -> World {
    let mut world = world();
    world.component::<Everything>().unwrap();
    with_codec(&mut world, 1);
    for (path, position) in [("cave.goblin", 3.0), ("cave.troll", 9.0), ("cave.wall", wall)] {
        place(&mut world, path, position);
    }
    let walk = |(at, _): (&mut Position, &Body), pace: &Health| at.0 += pace.points as f32;
    world.system("Walk").each(walk).unwrap();
    world.mark_level().unwrap();
    world
}

/// What was done before the save, and before the recording began.
fn played() -> World {
    let mut world = level(1.0);
    let (value, goblin, troll) =
        (everything(&mut world), at(&mut world, "cave.goblin"), at(&mut world, "cave.troll"));
    let imp = world.spawn(value).unwrap();
    world
        .set(goblin, Body(imp, 40))
        .and_then(|()| world.add(goblin, (id::<Hunts>(), imp)))
        .unwrap();
    world.despawn(troll).and_then(|()| world.set_singleton(Health { points: 1 })).unwrap();
    world.progress(0.25);
    world
}

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/format-1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_saves_load() {
    for name in ["game.save", "game.json"] {
        let (save, mut same, mut edited) =
            (Save::from_bytes(&file(name)).unwrap(), level(1.0), level(2.0));
        assert!(same.load(&save).unwrap().exact);
        assert_eq!(same.digest(), played().digest());
        edited.load(&save).unwrap();
        assert_eq!(
            ["cave.goblin", "cave.troll", "cave.wall"].map(|path| position(&edited, path)),
            [Some(4.0), None, Some(2.0)]
        );
    }
}

#[test]
fn the_recordings_replay() {
    for name in ["recording.save", "recording.json"] {
        let mut world = level(1.0);
        Recording::from_bytes(&file(name)).unwrap().replay(&mut world).unwrap();
        assert_eq!(position(&world, "cave.goblin"), Some(14.0));
    }
}

/// Each kind of record that scripts keep. The saves hold a fingerprint of this code.
const HARBOUR: &str = r#"
    using flecs.script
    struct Tide(height: f32)
    export mut tide: Tide = {1}
    const dice: math.Rng = {seed: 7}
    template Lamp {
      prop size = 1
      mut wakes = 0
      for i in 0..size { "bulb_{i}" { Position: {wakes + tide.height} } }
      async { while true { await on.click(this); wakes = wakes + 1 + dice.u(1000) } }
    }
    port { Lamp: {2} }
    if port[Lamp.mut].wakes > 0 { keeper {} }
    async { await on.click(port); tide = {2} }"#;

fn click_port(world: &mut World) {
    world.progress(0.25);
    let port = at(world, "port");
    for buttons in [1, 0] {
        world.send_mouse(MouseEvent::new(port, [0.0; 2], buttons));
    }
}

#[test]
fn the_saves_of_scripts_load_and_go_on() {
    let mut played = crate::scripts::level(HARBOUR);
    click_port(&mut played);
    let digest = played.digest();
    click_port(&mut played);
    assert!(played.lookup("keeper").is_some());
    for name in ["scripts.save", "scripts.json"] {
        let mut world = crate::scripts::level(HARBOUR);
        assert!(world.load(&Save::from_bytes(&file(name)).unwrap()).unwrap().exact);
        assert_eq!(world.digest(), digest);
        click_port(&mut world);
        assert_eq!(world.digest(), played.digest());
    }
}
