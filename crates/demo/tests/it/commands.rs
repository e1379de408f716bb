use crate::{battle, play};
use motes::prelude::*;
use motes::shell::SessionOptions;
use motes_demo::components::*;

/// The last result, or the error.
fn run(world: &mut World, line: &str) -> Result<String, String> {
    let session = world.open_session(&SessionOptions::default()).unwrap();
    let reply = world.run_line(session, line);
    match reply.errors.first() {
        Some(error) => Err(error.clone()),
        None => Ok(reply.outputs().last().unwrap().json().to_owned()),
    }
}

#[test]
fn spawn_puts_instances_in_the_scope_and_returns_the_last() {
    let mut world = battle();
    let last = run(&mut world, "cd blue; new reserve; cd reserve; spawn Frigate (2 + 1)").unwrap();
    let ships: Vec<_> = world.children(world.lookup("blue.reserve").unwrap()).collect();
    assert_eq!((ships.len(), last), (3, format!("{:?}", world.path(ships[2]))));
    play(&mut world, 2);
    for ship in ships {
        assert_eq!(world.get(ship), Some(&Side::Blue));
        assert!(
            world.target(ship, id::<Attacks>()).is_some() && world.child(ship, "bow").is_some()
        );
    }
    let before = world.entities().filter(|entity| !entity.is_local()).count();
    for (line, mention) in [
        ("spawn red", "red is not a prefab"),
        ("spawn Fighter 0", "count"),
        ("spawn Fighter 10001", "count"),
        ("spawn Fighter -1", "count"),
        ("capture red", "red has no Position"),
        ("capture red.flagship 0", "span"),
    ] {
        assert!(run(&mut world, line).unwrap_err().contains(mention), "{line}");
    }
    assert_eq!(world.entities().filter(|entity| !entity.is_local()).count(), before);
}

#[test]
fn capture_draws_whatever_the_values_are() {
    let mut world = battle();
    let [far, lost] = ["red.flagship", "blue.flagship"].map(|path| world.lookup(path).unwrap());
    world.set(far, Position { x: f32::MAX, y: f32::MIN }).unwrap();
    world.set(lost, Position { x: f32::NAN, y: f32::INFINITY }).unwrap();
    let odd = "set Cruiser Design {radius: 1e30}; set Fighter Design {radius: 0}";
    for line in [odd, "capture", "capture blue.flagship 20", "rm red; rm blue; capture"] {
        run(&mut world, line).unwrap();
    }
}
