//! Saves of games whose scripts are edited, moved or lose a definition.

use crate::{ENCODINGS, Knows, assert_fails, json, position, through, world};
use motes_core::builtin::WILDCARD;
use motes_core::{Component, Entity, Reflect, Value, World};
use motes_save::{Save, Saves};
use motes_script::{Naming, Scripts, Source};

fn unmarked(code: &str) -> World {
    let mut world = world();
    let script = world.add_script(&Source::new("scene", code), Naming::Stem).unwrap();
    assert_eq!(world.script_error(script), None);
    world
}

pub(crate) fn level(code: &str) -> World {
    let mut world = unmarked(code);
    world.mark_level().unwrap();
    world
}

fn assign(world: &mut World, path: &str, text: &str) {
    let variable = world.lookup(path).unwrap();
    let ty = world.variable(variable).unwrap().ty().clone();
    let value = world.evaluate_as(Entity::NULL, text, &ty).unwrap();
    world.set_variable(variable, value).unwrap();
}

#[test]
fn a_variable_whose_type_is_gone_is_skipped() {
    let old = "struct Tide(height: f32); export mut tide: Tide = {1}; export mut laps = 0";
    let edits = [
        ("export mut laps = 0", None),
        ("export mut tide: f32 = 7; export mut laps = 0; buoy { Position: {tide} }", Some(7.0)),
        ("struct Tide(height: Knows); export mut tide: Tide = {}; export mut laps = 0", None),
    ];
    for start in [level, unmarked] {
        let mut played = start(old);
        played.run_script(&Source::new("once", "export mut ebb: Tide = {3}")).unwrap();
        assign(&mut played, "tide", "{2}");
        assign(&mut played, "laps", "5");
        for ((code, buoy), encoding) in edits.into_iter().zip(ENCODINGS.into_iter().cycle()) {
            let (mut edited, save) = (level(code), through(&played, encoding));
            assert!(edited.restore_save(&save).is_err());
            let notes = edited.load(&save).unwrap().notes.join("\n");
            assert!(
                notes.contains("tide is skipped") && notes.contains("ebb is skipped"),
                "{notes}"
            );
            let laps = edited.variable(edited.lookup("laps").unwrap()).unwrap();
            assert_eq!(laps.downcast::<i64>().ok(), Some(5));
            let is_merged = json(&played).contains("\"level\"");
            assert_eq!(position(&edited, "buoy"), buoy.filter(|_| is_merged));
        }
    }
}

#[test]
fn a_variable_takes_the_type_of_the_new_level() {
    let mut played = level("export mut pace = 1; export mut goal = 1");
    assign(&mut played, "pace", "2");
    assign(&mut played, "goal", "2");
    let mut edited =
        level("export mut pace = 1.5; export mut goal: Knows = {}; buoy { Position: {pace} }");
    let report = edited.load(&played.save().unwrap()).unwrap();
    assert_eq!(report.notes, ["the value of goal does not fit its new type"]);
    assert_eq!(position(&edited, "buoy"), Some(2.0));
    edited.set_variable(edited.lookup("pace").unwrap(), Value::reflect(2.5)).unwrap();
    assert_eq!(position(&edited, "buoy"), Some(2.5));
}

#[test]
fn each_variable_that_does_not_fit_is_noted() {
    let mut played = level("export mut goal = 1; export mut home = 1");
    let mut edited = level("export mut goal: Knows = {}; export mut home: Knows = {}");
    ["goal", "home"].into_iter().for_each(|path| assign(&mut played, path, "2"));
    let notes = edited.load(&played.save().unwrap()).unwrap().notes.join("\n");
    assert!(notes.contains("goal does not fit") && notes.contains("home does not fit"), "{notes}");
}

const PORT: &str = "
    struct Tide(height: f32)
    enum Color(Red, Green)
    export mut tide: Tide = {1}
    fn twice(n: f32) -> f32 { n * 2 }
    template Lamp {
      prop size = 1
      mut wakes = 0
      for i in 0..size { \"bulb_{i}\" { Position: {wakes} } }
      async { await flecs.script.on.click(this); wakes = 1 }
    }
    port { Lamp: {2}; Tide: {4}; (Color, Red) }
    buoy { Position: {twice(tide.height)} }";

#[test]
fn a_save_loads_after_a_definition_of_its_level_has_gone() {
    for path in ["Tide", "Color", "Color.Red", "twice", "Lamp", "scene"] {
        let mut played = level(PORT);
        played.progress(0.5);
        assign(&mut played, "tide", "{2}");
        let definition = played.lookup(path).unwrap();
        for held in played.lookup(&format!("{path}.mut")).into_iter().chain([definition]) {
            played.remove_all(held).and_then(|()| played.remove_all((held, WILDCARD))).unwrap();
        }
        played.despawn(definition).unwrap();
        let (save, digest) = (through(&played, ENCODINGS[0]), played.digest());
        played.restore_save(&save).expect(path);
        assert!(played.load(&save).expect(path).exact);
        assert_eq!(played.digest(), digest, "{path}");
        for code in [PORT.to_owned(), format!("pier {{}}{PORT}")] {
            level(&code).load(&save).expect(path);
        }
    }
}

#[test]
fn a_save_with_forged_records_is_refused_or_stable() {
    let mut world = level(PORT);
    world.set_error_handler(|_| ());
    world.progress(0.5);
    let whole = json(&world);
    let states = whole.find("motes.script.declared").unwrap();
    let forgeries = [
        ("\"$entity\":\"", "\"$entity\":\"Gone"),
        ("\"$id\":\"", "\"$id\":\"Gone"),
        ("\"$entity\":\"#", "\"$entity\":\"#9"),
        ("\"$entity\":\"#1\"", "\"$entity\":\"Lamp\""),
        ("false", "true"),
    ];
    for (from, to) in forgeries {
        let places: Vec<_> = whole[states..].match_indices(from).map(|it| states + it.0).collect();
        assert!(!places.is_empty(), "{from}");
        for at in places {
            let forged = [&whole[..at], to, &whole[at + from.len()..]].concat();
            if Save::from_bytes(forged.as_bytes()).and_then(|save| world.load(&save)).is_err() {
                continue;
            }
            _ = world
                .lookup("tide")
                .map(|it| world.variable(it).map(|_| assign(&mut world, "tide", "{3}")));
            assert!(world.lookup("Lamp").is_some(), "{to} at {at}");
            let digest = world.digest();
            world.restore_save(&world.save().unwrap()).unwrap();
            assert_eq!(world.digest(), digest, "{to} at {at}");
        }
    }
}

#[test]
fn a_save_fits_wherever_the_scripts_are() {
    let install = |folder: &str, naming| {
        let mut world = world();
        world.set_script_reader(|path| {
            Ok(if path.ends_with("hull.flecs") {
                "include keel; hull {}".replace(';', "\n")
            } else {
                "{}".into()
            }
            .into())
        });
        for file in ["sea/scene.flecs", "air/scene.flecs"] {
            let source = Source::file(&format!("{folder}{file}"), "include parts/hull");
            world.add_script(&source, naming).unwrap();
        }
        world
    };
    let mut first = install("", Naming::WithoutFolder);
    for name in ["scene", "parts/hull", "parts/keel", "air/scene", "air/parts/keel"] {
        assert!(first.child(Entity::NULL, &format!("{name}.flecs")).is_some(), "{name}");
    }
    for folder in ["./", "/opt/game/", "C:\\game\\"] {
        for naming in [Naming::WithoutFolder, Naming::Stem, Naming::File] {
            let other = install(folder, naming);
            assert_eq!(other.digest(), first.digest(), "{folder} {naming:?}");
            first.restore_save(&other.save().unwrap()).unwrap();
        }
    }
    assert_fails(world().restore_save(&first.save().unwrap()), "the game has no");
}

#[test]
fn a_save_knows_a_script_by_its_file_whatever_the_entity_is_called() {
    let start = |file: &str, naming| {
        let mut world = world();
        let script = world.add_script(&Source::file(file, PORT), naming).unwrap();
        world.mark_level().unwrap();
        (world, script)
    };
    let (mut played, script) = start("scene.flecs", Naming::Stem);
    played.progress(0.5);
    assign(&mut played, "tide", "{2}");
    played.set(played.lookup("port").unwrap(), Knows { all: vec![script] }).unwrap();
    let digest = played.digest();
    played.set_name(script, "renamed").unwrap();
    assert_eq!(played.digest(), digest);
    for encoding in ENCODINGS {
        for naming in [Naming::Stem, Naming::WithoutFolder, Naming::File] {
            let (mut other, script) = start("./levels/scene.flecs", naming);
            assert!(other.load(&through(&played, encoding)).unwrap().exact, "{naming:?}");
            assert_eq!(other.digest(), digest);
            assert_eq!(other.get::<Knows>(other.lookup("port").unwrap()).unwrap().all, [script]);
            assign(&mut other, "tide", "{3}");
            assert_eq!(position(&other, "buoy"), Some(6.0));
        }
    }
}

#[test]
fn a_type_below_the_entity_of_a_script_keeps_its_path() {
    #[derive(Component, Reflect, Clone, Copy)]
    #[motes(path = "game.Hull")]
    struct Hull(u8);

    let digests = [Naming::Stem, Naming::File].map(|naming| {
        let mut world = world();
        world.add_script(&Source::file("game.flecs", "tug {}"), naming).unwrap();
        world.spawn(Hull(1)).unwrap();
        world.restore_save(&world.save().unwrap()).unwrap();
        world.digest().unwrap()
    });
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn a_file_that_is_loaded_twice_is_two_scripts_to_a_save() {
    let start = || {
        let mut world = world();
        for _ in 0..2 {
            world.add_script(&Source::file("twin.flecs", "{ Position }"), Naming::Stem).unwrap();
        }
        world
    };
    let (played, mut other) = (start(), start());
    other.restore_save(&through(&played, ENCODINGS[1])).unwrap();
    assert_eq!(other.digest(), played.digest());
}

#[test]
fn a_script_from_another_file_is_an_edit_of_the_level() {
    let mut played = level(PORT);
    assign(&mut played, "tide", "{2}");
    let mut renamed = world();
    renamed.add_script(&Source::file("scene.flecs", PORT), Naming::File).unwrap();
    renamed.mark_level().unwrap();
    assert!(!renamed.load(&played.save().unwrap()).unwrap().exact);
    assert_eq!(position(&renamed, "buoy"), Some(4.0));
    assign(&mut renamed, "tide", "{3}");
    assert_eq!(position(&renamed, "buoy"), Some(6.0));
}
