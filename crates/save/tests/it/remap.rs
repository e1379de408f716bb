use crate::{Knows, Position, assert_fails, place, world};
use motes_core::Entity;
use motes_save::{Roster, Saves};

fn handle(index: u64) -> Entity {
    Entity::from_bits(index)
}

fn roster(names: &[&str]) -> Roster {
    Roster::new((1..).map(handle).zip(names.iter().copied()), Vec::new())
}

#[test]
fn the_troll_moves_up_for_the_ogre() {
    let mut world = world();
    let (goblin, troll) = (place(&mut world, "goblin", 3.0), place(&mut world, "troll", 9.0));
    world.set(goblin, Knows { all: vec![troll] }).unwrap();
    let save = world.save().unwrap();
    let remapped = save.remap(None, &roster(&["goblin", "ogre", "troll"])).unwrap();
    assert_eq!(remapped.dropped, [""; 0]);
    world.restore_save(&remapped.save).unwrap();
    assert_eq!(
        [1, 2, 3].map(|index| world.get(handle(index))),
        [Some(&Position(3.0)), None, Some(&Position(9.0))]
    );
    assert_eq!(world.get::<Knows>(goblin).unwrap().all, [handle(3)]);

    let new = Roster::new([(handle(2 | 5 << 32), "first")], vec![handle(1 | 1 << 32)]);
    let remapped = save.remap(Some(&roster(&["first", "second"])), &new).unwrap();
    assert_eq!(remapped.dropped, ["second"]);
    world.restore_save(&remapped.save).unwrap();
    assert_eq!(world.get::<Knows>(handle(2 | 5 << 32)).unwrap().all, [Entity::NULL]);
    assert_eq!(world.spawn(()), Ok(handle(1 | 1 << 32)));

    assert_fails(save.remap(None, &roster(&["ogre", "ogre"])), "`ogre` occurs twice");
    assert_fails(save.remap(Some(&roster(&["a", "a"])), &new), "`a` occurs twice");
}
