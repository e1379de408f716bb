//! Saves and digests hold the state of scripts.

use motes_core::persist::Plain;
use motes_core::persist::format::Contents;
use motes_core::{Result, Spawn};
use motes_script::{Naming, Scripts, Source};

use crate::common::{Scene, describe, eval};
use crate::rollback::{GAME, click, play};

fn load(scene: &mut Scene, contents: &Contents) -> Result<()> {
    let snapshot = scene.world.snapshot_from(contents, None)?;
    scene.world.restore(&snapshot)
}

fn digest(scene: &Scene) -> u64 {
    scene.world.digest().unwrap()
}

#[test]
fn a_fresh_world_goes_on_as_the_saved_one() {
    for past in ["", "p", "p3hn", "4px"] {
        let (mut first, mut second) = (Scene::new(GAME), Scene::new(&GAME.replace('\n', "\r\n")));
        assert_eq!(digest(&first), digest(&second));
        play(&mut first, past);
        play(&mut second, "2h");
        load(&mut second, &first.world.contents().unwrap()).unwrap();
        assert_eq!(digest(&first), digest(&second));
        assert_eq!(play(&mut first, "hp2n0p3"), play(&mut second, "hp2n0p3"));
        assert_eq!(digest(&first), digest(&second));
        assert_eq!(describe(&first.update("").world), describe(&second.update("").world));
    }
}

#[test]
fn digests_cover_tasks_but_nothing_local() {
    let mut scene = Scene::new(
        "template T { async { await flecs.script.on.click(this) } }; a {}
         async { for i in 0..3 { await flecs.script.on.click(a) } }",
    );
    let before = digest(&scene);
    scene.world.progress(0.0);
    let waiting = digest(&scene);
    let mut idle = Scene::new("a {}");
    idle.world.progress(0.0);
    assert!(before != waiting && waiting != digest(&idle));

    let hud = scene.world.spawn_with(&Spawn::new().local(), ()).unwrap();
    scene.world.add(hud, scene.entity("T")).unwrap();
    scene.world.step_scripts().unwrap();
    eval(&mut scene.world, "1 + dial[Num].n");
    assert_eq!(digest(&scene), waiting);
}

#[test]
fn other_code_is_refused() {
    let contents = Scene::new("a { Num: dial[Num] }").world.contents().unwrap();
    let error = load(&mut Scene::new("a { Num: {dial[Num].n} }"), &contents).unwrap_err();
    assert!(error.to_string().contains("other code of the script scene"), "{error}");
}

#[test]
fn instances_of_an_edited_template_take_its_new_code() {
    let mut played = Scene::new(GAME);
    play(&mut played, "p");
    let mut edited = Scene::new(&GAME.replace("glow {", "halo {"));
    let contents = played.world.contents().unwrap();
    let snapshot = edited.world.snapshot_from(&contents, Some(&mut Vec::new())).unwrap();
    edited.world.restore(&snapshot).unwrap();
    edited.world.reconcile_states().unwrap();
    assert!(edited.world.lookup("porch.halo").is_some());
    assert_eq!(edited.world.lookup("porch.glow"), None);
    play(&mut edited, "p");
    assert_eq!(edited.world.lookup("porch.halo"), None);
}

/// Changes the number that comes after so many others.
fn damage(plain: &mut Plain, skipped: &mut isize, by: i128) {
    match plain {
        Plain::Int(number) => {
            *number += if *skipped == 0 { by } else { 0 };
            *skipped -= 1;
        }
        Plain::List(items) => items.iter_mut().for_each(|item| damage(item, skipped, by)),
        Plain::Record(fields) => fields.iter_mut().for_each(|f| damage(&mut f.1, skipped, by)),
        Plain::Map(entries) => entries.iter_mut().for_each(|e| damage(&mut e.1, skipped, by)),
        _ => {}
    }
}

#[test]
fn damaged_records_are_refused_or_harmless() {
    let mut scene = Scene::new(GAME);
    play(&mut scene, "p2");
    scene.world.set_error_handler(|_| ());
    let (whole, mut refused) = (scene.world.contents().unwrap(), 0);
    for at in (0..).step_by(3) {
        let (mut contents, mut skipped) = (whole.clone(), at);
        let records = &mut contents.states.get_mut("motes.script.records").unwrap().1;
        damage(records, &mut skipped, [1, -1, 2, 99][at as usize % 4]);
        if skipped >= 0 {
            break;
        }
        refused += usize::from(load(&mut scene, &contents).is_err());
        _ = scene.world.lookup("porch").map(|_| click(&mut scene.world, "porch"));
        let turn = motes_script::Source::new("turn", "dial { Num: {1} }");
        _ = motes_script::Scripts::run_script(&mut scene.world, &turn);
    }
    assert!(refused > 5, "only {refused} were refused");
}

#[test]
fn a_run_that_panics_leaves_no_record() -> Result<()> {
    use motes_core::{Entity, On};
    use std::panic::{AssertUnwindSafe, catch_unwind};

    let mut world = crate::common::world();
    let docked = world.lookup("Docked").unwrap();
    world.observer(On::Add, docked).run(|_| panic!("it is meant"))?;
    let states = world.contents()?.states;
    let run = || world.run_script(&Source::new("once", "tug { Docked }"));
    assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
    assert!(world.contents()?.states == states);

    let evaluate = || world.evaluate(Entity::NULL, "new barge { Docked }").map(drop);
    assert!(catch_unwind(AssertUnwindSafe(evaluate)).is_err());
    assert_eq!(world.lookup("barge"), None);
    Ok(())
}

#[test]
fn a_script_that_has_never_run_loads_to_the_same_digest() {
    let mut world = crate::common::world();
    let script = world.add_script(&Source::new("early", "Unknown"), Naming::Stem).unwrap();
    assert!(world.script_error(script).is_some());
    let before = world.digest();
    let snapshot = world.snapshot_from(&world.contents().unwrap(), None).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!(world.digest(), before);
}

#[test]
fn a_world_loads_to_the_same_digest_after_a_definition_has_changed() {
    let code =
        "struct Spot(x: f32); export const home: Spot = {1}; Leaf {}; template Tree { Leaf }";
    for (name, is_deleted) in [("Spot", true), ("Tree", true), ("Tree", false)] {
        let mut scene = Scene::new(code);
        let (definition, _cached) = (scene.entity(name), digest(&scene));
        match is_deleted {
            true => scene.world.despawn(definition).unwrap(),
            false => scene.world.set_name(definition, "Shrub").unwrap(),
        }
        let (before, contents) = (digest(&scene), scene.world.contents().unwrap());
        assert_eq!(scene.world.digest_of(&scene.world.snapshot().unwrap()), Ok(before), "{name}");
        load(&mut scene, &contents).unwrap();
        assert_eq!(digest(&scene), before, "{name}");
    }
}
