use crate::{
    ENCODINGS, Health, Knows, Position, assert_fails, at, json, place, position, through, world,
};
use motes_core::{On, Spawn, World, id};
use motes_save::{Save, Saves};
use motes_script::{Naming, Scripts, Source};
use std::sync::{Arc, Mutex};

#[test]
fn loading_again_and_again_grows_nothing() {
    let mut world = world();
    let first = world.spawn(Position(1.0)).unwrap();
    world.despawn(first).unwrap();
    world.spawn(Position(2.0)).unwrap();
    let (text, count) = (json(&world), world.entities().count());
    for _ in 0..3 {
        assert!(world.load(&Save::from_bytes(text.as_bytes()).unwrap()).unwrap().exact);
        assert_eq!((json(&world), world.entities().count()), (text.clone(), count));
    }
}

#[test]
fn later_spawns_get_the_same_handles() {
    for encoding in ENCODINGS {
        let (mut first, mut second) = (world(), world());
        let all = [(); 5].map(|()| first.spawn(()).unwrap());
        [all[1], all[3]].into_iter().for_each(|entity| first.despawn(entity).unwrap());
        second.restore_save(&through(&first, encoding)).unwrap();
        let [a, b] = [first, second].map(|mut world| [(); 3].map(|()| world.spawn(()).unwrap()));
        assert_eq!((a, a[0].generation()), (b, 1));
    }
}

#[test]
fn references_to_what_is_not_saved_stay_dead() {
    for is_marked in [false, true] {
        let mut first = world();
        is_marked.then(|| first.mark_level().unwrap());
        let (holder, kept, deleted) =
            (at(&mut first, "holder"), at(&mut first, "kept"), at(&mut first, "deleted"));
        let left_out = first.spawn_with(&Spawn::new().local(), ()).unwrap();
        first.set(holder, Knows { all: vec![kept, deleted, left_out] }).unwrap();
        first.despawn(deleted).unwrap();
        let mut second = world();
        for _ in 0..9 {
            second.spawn(()).and_then(|_| second.spawn_with(&Spawn::new().local(), ())).unwrap();
        }
        is_marked.then(|| second.mark_level().unwrap());
        second.load(&through(&first, ENCODINGS[0])).unwrap();
        (0..9).for_each(|_| _ = second.spawn(()).unwrap());
        let all = &second.get::<Knows>(second.lookup("holder").unwrap()).unwrap().all;
        assert_eq!(Some(all[0]), second.lookup("kept"));
        assert!(!second.is_alive(all[1]) && !second.is_alive(all[2]));
    }
}

#[test]
fn a_snapshot_brings_a_family_back() {
    let mut world = world();
    let (parent, child, fan) =
        (place(&mut world, "p", 1.0), place(&mut world, "p.c", 2.0), at(&mut world, "fan"));
    world.set(fan, Knows { all: vec![child] }).unwrap();
    let (snapshot, digest) = (world.snapshot().unwrap(), world.digest());
    world.despawn(parent).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!(world.get(world.get::<Knows>(fan).unwrap().all[0]), Some(&Position(2.0)));
    assert_eq!((world.lookup("p"), world.digest()), (Some(parent), digest));
}

#[test]
fn a_script_s_type_is_the_same_in_another_world() {
    let [mut first, mut second] = [(); 2].map(|()| {
        let mut world = World::new();
        world
            .add_script(
                &Source::new("a.flecs", "struct Depth(m: f32)\nwreck { Depth: {12} }"),
                Naming::Stem,
            )
            .unwrap();
        world
    });
    first.run_script(&Source::new("b.flecs", "wreck { Depth: {40} }")).unwrap();
    assert!(second.load(&through(&first, ENCODINGS[1])).unwrap().exact);
    assert_eq!(second.digest(), first.digest());
    let depth = second.get_value(second.lookup("wreck").unwrap(), second.lookup("Depth").unwrap());
    assert_eq!(format!("{:?}", depth.unwrap().member("m").unwrap()), "40.0");
}

#[test]
fn observers_hear_what_differs_and_pay_nothing() {
    let mut world = world();
    let purse = at(&mut world, "purse");
    let (goes, differs) = (place(&mut world, "comes", 1.0), place(&mut world, "differs", 2.0));
    place(&mut world, "stays", 3.0);
    let save = world.save().unwrap();
    world.despawn(goes).and_then(|()| world.set(differs, Position(5.0))).unwrap();
    place(&mut world, "goes", 4.0);
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let observer = world.observer(On::Set, id::<Position>()).on(On::Remove).run(move |event| {
        log.lock().unwrap().push((
            event.kind(),
            event.value::<Position>().unwrap().0,
            event.is_restore(),
        ));
        event.commands().set(purse, Health { points: 10 });
    });
    observer.unwrap();
    world.load(&save).unwrap();
    assert_eq!(
        *heard.lock().unwrap(),
        [(On::Remove, 4.0, true), (On::Set, 2.0, true), (On::Set, 1.0, true)]
    );
    assert_eq!(world.get::<Health>(purse), None);
}

#[test]
fn an_exact_restore_needs_each_type() {
    let (mut first, mut second) = (world(), World::new());
    place(&mut first, "a", 1.0);
    assert_fails(second.restore_save(&first.save().unwrap()), "the game has no Position");
    assert_eq!(position(&second, "a"), None);
}

#[test]
fn a_diff_names_entity_component_and_member() {
    let mut world = world();
    let (a, b) = (place(&mut world, "p.a", 1.0), at(&mut world, "b"));
    world.set(a, (Health { points: 3 }, Knows { all: vec![a, b] })).unwrap();
    let save = world.save().unwrap();
    world.set(a, (Health { points: 4 }, Knows { all: vec![a, a] })).unwrap();
    world.remove(a, id::<Position>()).and_then(|()| world.despawn(b)).unwrap();
    let mut lines: Vec<_> = world.diff(&save).unwrap().iter().map(ToString::to_string).collect();
    lines.sort();
    let expected = [
        "b.name: \"b\" -> (absent)",
        "b: alive -> (absent)",
        "p.a Health.points: 3 -> 4",
        "p.a Knows.all[1]: b -> p.a",
        "p.a Position: 1 -> (absent)",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_save_is_exact_after_play_has_deleted_a_definition_of_the_level() {
    let mut world = world();
    let how = Spawn::new().definition().name("Cursed");
    let (tag, ship) = (world.spawn_with(&how, ()).unwrap(), place(&mut world, "ship", 1.0));
    world.add(ship, tag).unwrap();
    world.mark_level().unwrap();
    world.remove(ship, tag).and_then(|()| world.despawn(tag)).unwrap();
    let (save, digest) = (world.save().unwrap(), world.digest());
    world.restore_save(&save).unwrap();
    assert!(world.load(&save).unwrap().exact);
    assert_eq!(world.digest(), digest);
}
