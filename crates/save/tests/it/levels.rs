//! Loading into a level that was edited since.

use crate::{
    Angry, ENCODINGS, Health, Hunts, Knows, Position, assert_fails, at, place, position, through,
    world,
};
use motes_core::builtin::{CHILD_OF, IS_A};
use motes_core::{Component, Entity, Reflect, World, id};
use motes_save::{Migrations, Report, Saves};
use motes_script::{Naming, Scripts, Source};

fn cave(world: &mut World) {
    for (path, position) in
        [("cave.goblin", 3.0), ("cave.troll", 9.0), ("cave.wall", 1.0), ("yard", 0.0)]
    {
        place(world, path, position);
    }
}

/// Plays a cave, and loads that into an edited one, in which every index is another.
fn reload(play: impl Fn(&mut World), edit: impl Fn(&mut World)) -> (World, Report) {
    let mut old = world();
    cave(&mut old);
    old.mark_level().unwrap();
    play(&mut old);
    let [(binary, first), (json, second)] = ENCODINGS.map(|encoding| {
        let mut new = world();
        place(&mut new, "cave.ogre", 7.0);
        cave(&mut new);
        edit(&mut new);
        new.mark_level().unwrap();
        let save = through(&old, encoding);
        let (report, digest) = (new.load(&save).unwrap(), new.digest());
        assert_eq!((new.load(&save).unwrap(), new.digest()), (report.clone(), digest));
        (new, report)
    });
    assert_eq!((binary.digest(), &first, first.exact), (json.digest(), &second, false));
    (binary, first)
}

fn delete(world: &mut World, path: &str) {
    world.despawn(world.lookup(path).unwrap()).unwrap();
}

fn pair(world: &mut World, source: &str, relationship: Entity, target: &str) {
    let (source, target) = (at(world, source), at(world, target));
    world.add(source, (relationship, target)).unwrap();
}

fn hunt(world: &mut World, source: &str, target: &str) {
    let hunts = world.component::<Hunts>().unwrap();
    pair(world, source, hunts, target);
}

#[test]
fn what_play_changed_is_as_saved_and_the_rest_as_edited() {
    let play = |world: &mut World| {
        let (goblin, troll) = (place(world, "cave.goblin", 4.0), at(world, "cave.troll"));
        world
            .add(goblin, id::<Angry>())
            .and_then(|()| world.remove(troll, id::<Position>()))
            .unwrap();
        hunt(world, "cave.goblin", "cave.troll");
        world.set_singleton(Health { points: 2 }).unwrap();
        world.progress(0.5);
    };
    let (world, report) = reload(play, |world| {
        ["cave.goblin", "cave.troll", "cave.wall"]
            .into_iter()
            .for_each(|path| _ = place(world, path, 50.0));
        hunt(world, "cave.goblin", "yard");
    });
    let positions =
        ["cave.goblin", "cave.troll", "cave.wall", "cave.ogre"].map(|path| position(&world, path));
    assert_eq!(positions, [Some(4.0), None, Some(50.0), Some(7.0)]);
    let goblin = world.lookup("cave.goblin").unwrap();
    assert!(world.has(goblin, id::<Angry>()));
    assert_eq!(world.target(goblin, id::<Hunts>()), world.lookup("cave.troll"));
    assert_eq!((world.singleton(), world.time().frame), (Some(&Health { points: 2 }), 1));
    assert_eq!(report, Report::default());
}

#[test]
fn what_play_deleted_stays_deleted() {
    let (world, report) = reload(
        |world| delete(world, "cave.troll"),
        |world| {
            at(world, "cave.troll.club");
            hunt(world, "cave.ogre", "cave.troll");
        },
    );
    assert_eq!(
        (world.lookup("cave.troll"), world.lookup("club"), report),
        (None, None, Report::default())
    );
    assert_eq!(world.target(world.lookup("cave.ogre").unwrap(), id::<Hunts>()), None);
}

#[test]
fn a_moved_entity_is_matched_by_its_path_in_the_level() {
    let play = |world: &mut World| {
        let (cave, goblin, cart) =
            (at(world, "cave"), at(world, "cave.goblin"), at(world, "yard.cart"));
        world.move_to(goblin, cart, "Gob").and_then(|()| world.set_name(cave, "den")).unwrap();
    };
    let (world, report) = reload(play, |world| _ = place(world, "cave.goblin", 50.0));
    assert_eq!(
        ["yard.cart.Gob", "den.goblin", "den.ogre"].map(|path| position(&world, path)),
        [Some(50.0), None, Some(7.0)]
    );
    assert_eq!(report, Report::default());
}

#[test]
fn moves_that_would_close_a_cycle_are_noted() {
    let mut old = world();
    cave(&mut old);
    old.mark_level().unwrap();
    pair(&mut old, "yard", CHILD_OF, "cave");
    let mut new = world();
    place(&mut new, "yard.cave.goblin", 1.0);
    new.mark_level().unwrap();
    new.set_migrations(Migrations::new().rename("cave", "yard.cave"));
    assert_eq!(
        new.load(&old.save().unwrap()).unwrap().notes,
        ["yard can't be at its saved path, cave.yard"]
    );
    assert_eq!(position(&new, "yard.cave.goblin"), Some(1.0));
}

#[test]
fn what_was_born_comes_back_if_it_has_a_place() {
    let play = |world: &mut World| {
        for path in ["cave.imp", "cave.ogre.egg", "yard.dog"] {
            place(world, path, 20.0);
        }
        world.spawn(Health { points: 5 }).unwrap();
        delete(world, "cave.troll");
        place(world, "cave.troll", 21.0);
    };
    let (world, mut report) = reload(play, |world| delete(world, "yard"));
    assert_eq!(
        ["cave.imp", "cave.ogre", "cave.troll"].map(|path| position(&world, path)),
        [Some(20.0), Some(7.0), Some(21.0)]
    );
    assert_eq!(world.count(id::<Health>()), 1);
    report.dropped.sort();
    assert_eq!(report.dropped, ["cave.ogre", "cave.ogre.egg", "yard", "yard.dog"]);
}

#[test]
fn what_the_level_lacks_is_dropped_unless_it_was_renamed() {
    let play = |world: &mut World| _ = place(world, "cave.goblin", 4.0);
    let rename = |world: &mut World| {
        world.move_to(world.lookup("cave.goblin").unwrap(), Entity::NULL, "orc").unwrap()
    };
    let (world, report) = reload(play, rename);
    assert_eq!(
        (position(&world, "orc"), report.dropped),
        (Some(3.0), vec!["cave.goblin".to_owned()])
    );
    let (world, report) = reload(play, |world| {
        rename(world);
        world.set_migrations(
            Migrations::new().rename("cave.goblin", "cave.imp").rename("cave.imp", "orc"),
        );
    });
    assert_eq!((position(&world, "orc"), report), (Some(4.0), Report::default()));
}

#[test]
fn an_unnamed_entity_that_play_changed_is_dropped() {
    let (mut old, mut new) = (world(), world());
    let [changed, _] = [1.0, 2.0].map(|it| old.spawn(Position(it)).unwrap());
    old.mark_level().unwrap();
    old.set(changed, Position(5.0)).unwrap();
    let rock = new.spawn(Position(8.0)).unwrap();
    new.mark_level().unwrap();
    assert_eq!(new.load(&old.save().unwrap()).unwrap().dropped, ["#1"]);
    assert_eq!((new.count(id::<Position>()), new.get(rock)), (1, Some(&Position(8.0))));
}

#[test]
fn references_follow_or_become_null() {
    let play = |world: &mut World| {
        let all = ["cave.wall", "cave.troll", "imp"].map(|path| at(world, path));
        let goblin = at(world, "cave.goblin");
        world.set(goblin, Knows { all: all.into() }).unwrap();
        hunt(world, "imp", "cave.troll");
        pair(world, "imp", IS_A, "yard");
    };
    let (world, report) = reload(play, |world| delete(world, "cave.troll"));
    let [goblin, wall, imp, yard] =
        ["cave.goblin", "cave.wall", "imp", "yard"].map(|path| world.lookup(path).unwrap());
    assert_eq!(world.get::<Knows>(goblin).unwrap().all, [wall, Entity::NULL, imp]);
    assert_eq!((world.target(imp, id::<Hunts>()), world.target(imp, IS_A)), (None, Some(yard)));
    let notes = ["Hunts of imp", "Knows of cave.goblin"]
        .map(|it| format!("{it} referred to cave.troll, which was dropped"));
    assert_eq!(report.notes, notes);
}

#[test]
fn children_keep_the_order_that_play_gave_them() {
    let names = |world: &World| {
        world
            .children(world.lookup("cave").unwrap())
            .map(|it| world.name(it).unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        names(&reload(|world| _ = at(world, "cave.imp"), |_| ()).0),
        "ogre goblin troll wall imp"
    );
    let play = |world: &mut World| {
        world
            .insert_child(world.lookup("cave").unwrap(), 0, world.lookup("cave.wall").unwrap())
            .unwrap()
    };
    assert_eq!(names(&reload(play, |_| ()).0), "wall goblin troll ogre");
}

#[test]
fn changed_types_are_converted_and_lost_ones_noted() {
    #[derive(Component, Reflect, Clone)]
    #[motes(path = "Stats")]
    struct Old {
        hp: f32,
        luck: u8,
        title: String,
    }
    #[derive(Component, Reflect, Clone, Debug, PartialEq)]
    #[motes(traits(Sparse))]
    struct Stats {
        mana: u8,
        title: String,
        #[motes(former_name = "hp")]
        points: i16,
    }
    let (mut old, mut new) = (world(), World::new());
    let hero = old.spawn((Old { hp: 7.9, luck: 1, title: "Sir".into() }, Position(1.0))).unwrap();
    new.component::<Stats>().unwrap();
    assert_fails(new.restore_save(&old.save().unwrap()), "not possible");
    let report = new.load(&old.save().unwrap()).unwrap();
    assert_eq!(new.get(hero), Some(&Stats { mana: 0, title: "Sir".into(), points: 7 }));
    assert_eq!(report.notes, ["Stats no longer has the member `luck`", "the game has no Position"]);
}

#[test]
fn migrations_run_before_the_matching() {
    let (mut world, _) = reload(
        |world| _ = place(world, "cave.goblin", 4.0),
        |world| {
            world.set_migrations(Migrations::new().then(|save| {
                let (yard, angry) = (save.find("yard").unwrap(), save.definition("Angry"));
                save.set(yard, angry, None)?;
                save.update("Position", |_, it| {
                    it.to::<f32>().map(|metres| *it = (metres * 100.0).into())
                })
            }));
        },
    );
    assert_eq!(
        ["cave.goblin", "cave.wall"].map(|path| position(&world, path)),
        [Some(400.0), Some(1.0)]
    );
    assert_eq!(world.owners(id::<Angry>()), [world.lookup("yard").unwrap()]);
    let save = world.save().unwrap();
    assert!(world.load(&save).unwrap().exact);
    assert_fails(crate::world().load(&save), "newer version of the game");
}

#[test]
fn updating_a_script_edits_the_level() {
    let scene = |wall: u8, more: &str| {
        format!("wall {{ Position: {{{wall}}} }}\ngoblin {{ Position: {{3}} }}\nbat {{}}\n{more}")
    };
    let start = |code: String| {
        let mut world = world();
        let script = world.add_script(&Source::new("scene.flecs", code), Naming::Stem).unwrap();
        world.mark_level().unwrap();
        (world, script)
    };
    let (mut game, script) = start(scene(1, ""));
    place(&mut game, "goblin", 4.0);
    delete(&mut game, "bat");
    let (before, snapshot) = (game.save().unwrap(), game.snapshot().unwrap());
    game.update_script(script, &scene(2, "ogre { Position: {7} }").replace("bat {}", "")).unwrap();
    assert_fails(game.restore(&snapshot), "older than the update");
    assert!(!game.load(&before).unwrap().exact);
    let positions = |world: &World| ["wall", "goblin", "ogre"].map(|path| position(world, path));
    assert_eq!(positions(&game), [Some(2.0), Some(4.0), Some(7.0)]);

    let (mut later, _) = start(scene(5, "ogre { Position: {8} }"));
    later.load(&game.save().unwrap()).unwrap();
    assert_eq!(positions(&later), [Some(5.0), Some(4.0), Some(8.0)]);
}
