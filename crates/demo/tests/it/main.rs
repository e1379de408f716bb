//! Whole battles, played through the public API.

mod commands;

use motes::prelude::*;
use motes_demo::components::*;

/// A world with the demo, in which any reported error fails the test.
fn battle() -> World {
    let mut world = World::new();
    world.set_error_handler(|error| panic!("the error handler was called: {error}"));
    motes_demo::install(&mut world).unwrap_or_else(|error| panic!("{error}"));
    world
}

fn play(world: &mut World, frames: usize) {
    for _ in 0..frames {
        world.progress(1.0 / 60.0);
    }
}

/// A battle in which ships have begun to die.
fn raging_battle() -> World {
    let mut world = battle();
    for _ in 0..60 {
        play(&mut world, 10);
        if score(&world).red_losses > 0 && score(&world).blue_losses > 0 {
            return world;
        }
    }
    panic!("the fleets don't fight: {:?}", score(&world));
}

fn score(world: &World) -> Score {
    *world.singleton().unwrap()
}

fn ships(world: &mut World) -> Vec<(Entity, Side)> {
    let mut ships = Vec::new();
    world.each(|(ship, &side): (Entity, &Side)| ships.push((ship, side))).unwrap();
    ships
}

/// The score, and each simulated entity in order, with its path, its ids and their values.
fn state(world: &World) -> Vec<String> {
    let describe = |entity| {
        let mut text = format!("{entity:?} {}", world.path(entity));
        for id in world.ids(entity) {
            let value = world.get_value(entity, id);
            let value = value.map(|value| motes::reflect::json::value(world, value).unwrap());
            text += &format!(" {id:?}: {value:?}");
        }
        text
    };
    let entities = world.entities().filter(|entity| !entity.is_local());
    entities.map(describe).chain([format!("{:?}", score(world))]).collect()
}

fn assert_same(a: &[String], b: &[String]) {
    a.iter().zip(b).for_each(|(a, b)| assert_eq!(a, b));
    assert_eq!(a.len(), b.len());
}

#[test]
fn in_600_frames_shots_come_and_go_and_both_fleets_lose_ships() {
    let mut world = battle();
    assert!(world.entities().filter(|entity| !entity.is_local()).count() >= 15_000);
    assert_eq!(world.count(id::<Shot>()), 0);
    let (ships, turrets) = (ships(&mut world), world.count(id::<Mount>()));

    play(&mut world, 300);
    let shots = world.owners(id::<Shot>());
    assert!(shots.len() > 100, "{} shots", shots.len());
    play(&mut world, 300);
    assert!(shots.iter().all(|&shot| !world.is_alive(shot)));

    let score = score(&world);
    assert!(score.hits > 0 && score.misses > 0, "{score:?}");
    for (fleet, losses) in [(Side::Red, score.red_losses), (Side::Blue, score.blue_losses)] {
        let lost = ships.iter().filter(|&&(ship, side)| side == fleet && !world.is_alive(ship));
        let lost = lost.count();
        assert!(lost > 0 && lost as u64 <= losses, "{fleet:?} lost {lost}: {score:?}");
        assert!(lost < ships.len() / 8, "{fleet:?} lost {lost}, which is too fast");
    }
    assert_eq!(world.count(id::<Mount>()), turrets, "turrets go and come with their ships");
}

#[test]
fn a_lost_ship_frees_its_attackers_and_is_replaced_at_its_berth() {
    let mut world = battle();
    play(&mut world, 2);
    let hunter = world.lookup("red.flagship").unwrap();
    let prey = world.target(hunter, id::<Attacks>()).unwrap();
    assert_eq!(world.get(prey), Some(&Side::Blue));
    let (path, turret) = (world.path(prey), world.children(prey).next().unwrap());

    world.set(prey, Hull { points: 0.0 }).unwrap();
    let is_gone = (0..30).any(|_| {
        play(&mut world, 1);
        !world.is_alive(prey)
    });
    assert!(is_gone && !world.is_alive(turret));
    assert_eq!(world.target(hunter, id::<Attacks>()), None);
    let successor = world.lookup(&path).unwrap();
    let (at, berth) = world.fetch::<(&Position, &Berth)>(successor).unwrap();
    assert_eq!((at.x, at.y), (berth.at.x, berth.at.y));

    play(&mut world, 1);
    assert!(world.target(hunter, id::<Attacks>()).is_some());
}

#[test]
fn turrets_ride_on_their_ships() {
    let mut world = battle();
    play(&mut world, 30);
    let at = |path| *world.get::<Position>(world.lookup(path).unwrap()).unwrap();
    let (ship, bow) = (at("blue.flagship"), at("blue.flagship.bow"));
    assert!(((bow.x - ship.x).hypot(bow.y - ship.y) - 14.0).abs() < 0.01);
    assert!(bow.x < ship.x, "the bow points at the red fleet");
}

#[test]
fn a_fleet_without_enemies_holds_its_fire() {
    let mut world = battle();
    play(&mut world, 2);
    world.despawn(world.lookup("blue").unwrap()).unwrap();
    play(&mut world, 150);
    assert_eq!(world.count(id::<Shot>()), 0);
    assert_eq!(world.count((id::<Attacks>(), builtin::WILDCARD)), 0);
}

#[test]
fn a_snapshot_has_the_same_future_on_any_number_of_threads() {
    let mut world = raging_battle();
    let (snapshot, before) = (world.snapshot().unwrap(), score(&world));
    let mut future = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| play(&mut world, 60));
        assert!(score(&world).red_losses > before.red_losses);
        let state = state(&world);
        world.restore(&snapshot).unwrap();
        state
    };
    assert_same(&future(1), &future(3));
}

#[test]
fn each_hint_shows_something_short() {
    let mut world = raging_battle();
    let session = world.open_session(&Default::default()).unwrap();
    for line in motes_demo::HINT.lines() {
        let reply = world.run_line(session, line);
        assert!(reply.errors.is_empty(), "{line}: {:?}", reply.errors);
        let json = reply.outputs().next().expect(line).json();
        assert!((3..1500).contains(&json.len()), "{line}: {json}");
    }
}
