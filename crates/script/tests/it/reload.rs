use motes_core::{Entity, On};
use motes_script::{Naming, Script, Scripts, Source};

use crate::common::{Scene, describe, eval, world};

#[test]
fn what_the_new_code_drops_is_gone() {
    let mut scene = Scene::new("prefab A { Num: {1}; Size: {1, 2} }; prefab B { Num: {2} }");
    scene.update("prefab A { Num: {1} }").shows("A [Num: {n: 1}; Prefab]");
}

#[test]
fn entities_keep_their_ids_and_what_others_gave_them() {
    let mut scene = Scene::new("a { Num: {1}; Docked }; b {}");
    let (a, b, sets) = (scene.entity("a"), scene.entity("b"), scene.log(On::Set, "Num"));
    scene.change("a { Size: {}; rope {} }").world.move_to(b, a, "moved").unwrap();
    scene.update("a { Num: {1} }").shows("a [Num: {n: 1}; Size: {w: 0, h: 0}], a.rope");
    assert_eq!((scene.entity("a"), sets()), (a, "a".to_owned()));
}

#[test]
fn a_failed_update_leaves_the_last_good_scene() {
    let mut scene = Scene::new("a { Num: {dial[Num].n} }; b {}");
    let ids = (scene.entity("a"), scene.entity("b"));
    scene.change("own { Size: {} }");
    for wrong in ["a {", "a { b }", "own { Size: {}; Docked }; c {}; a { Num: {5}; Size: c[Size] }"]
    {
        assert!(scene.world.update_script(scene.script, wrong).is_err());
        scene.turn(2).shows("a [Num: {n: 2}], b, own [Size: {w: 0, h: 0}]").turn(1);
        assert_eq!((scene.entity("a"), scene.entity("b")), ids);
        assert_eq!(scene.world.get::<Script>(scene.script).unwrap().code(), wrong);
        assert!(scene.error().is_some());
    }
    (0..3).for_each(|_| drop(scene.world.undo_script(scene.script)));
    assert_eq!(scene.error(), None);
    assert!(scene.world.undo_script(scene.script).is_err());
}

#[test]
fn a_failed_first_run_leaves_nothing() {
    let mut scene =
        Scene::in_world(world(), "struct S(n: i32); S a; dial { S; Num: {1} }; Num b(1 % 0)");
    scene.shows("");
    assert_eq!(eval(&mut scene.world, "dial?[Num]"), "bool true");
    assert_eq!(scene.world.lookup("S"), None);
}

#[test]
fn a_changed_type_keeps_its_values() {
    let mut scene = Scene::new("enum E(A, B); struct Fuel(litres: i32, kind: E)");
    let fuel = scene.entity("Fuel");
    scene.change("a { Fuel: {7, B}; (Tows, Fuel): {8} }");
    let reader = Source::new("reader", "Num n(a[Fuel].litres); Fuel b(dial[Num].n)");
    scene.world.add_script(&reader, Naming::Stem).unwrap();
    scene.update("enum E(Z, A, B); struct Fuel(kind: E, octane: u8, litres: f64)").turn(3).shows(
        "a [(Tows, Fuel): {kind: A, octane: 0, litres: 8}; Fuel: {kind: B, octane: 0, litres: 7}], \
         b [Fuel: {kind: A, octane: 0, litres: 3}], n [Num: {n: 7}]",
    );
    assert_eq!(scene.entity("Fuel"), fuel);
    scene.update("").shows("a, b, n [Num: {n: 7}]");
}

#[test]
fn only_the_scripts_own_instances_follow_their_prefab() {
    let mut scene =
        Scene::new("prefab P { Num: {1}; Docked; k { Num: {1} }; old {}; { Docked } }; own : P {}");
    let child = scene.change("stray : P {}").entity("own.k");
    scene.update("prefab P { Num: {2}; k { Num: {2} }; { Tows } }; own : P {}").shows(
        "P [Num: {n: 2}; Prefab], P._ [Prefab; Tows], P.k [Num: {n: 2}; Prefab], \
         own [(IsA, P); Num: {n: 2}], own._ [Tows], own.k [Num: {n: 2}], \
         stray [(IsA, P); Docked; Num: {n: 1}], stray._ [Docked], stray.k [Num: {n: 1}], stray.old",
    );
    assert_eq!(scene.entity("own.k"), child);
}

#[test]
fn instances_take_a_new_body_and_keep_their_muts() {
    let mut scene = Scene::new("template T { mut m = 1; x {}; y {} }; a { T }");
    let kept = scene.change("a { T.mut: {5} }").entity("a.x");
    scene.update("template T { prop p = 2; mut m = 1; x { Num: {m + p} } }; a { T }");
    scene.shows("a [T.mut: {m: 5}; T: {p: 2}], a.x [Num: {n: 7}]");
    assert_eq!(scene.entity("a.x"), kept);
}

#[test]
fn a_script_is_named_after_its_file() {
    let mut world = world();
    let mut name = |file: &str, code: &str| {
        let script = world.add_script(&Source::file(file, code), Naming::Stem).unwrap();
        world.name(script).unwrap().to_owned()
    };
    assert_eq!(name("ui/menu.flecs", ""), "menu");
    assert_eq!(name("game/menu.flecs", ""), "game/menu.flecs");
    assert_eq!(name("hud.flecs", "if true { hud.top {} }"), "hud.flecs");
}

#[test]
fn an_included_file_is_loaded_once_and_can_be_reloaded() {
    let text = std::sync::Arc::new(std::sync::Mutex::new("{ Docked }"));
    let (mut world, file) = (world(), text.clone());
    world.set_script_reader(move |_| Ok(file.lock().unwrap().as_bytes().to_vec()));
    world
        .add_script(&Source::file("a.flecs", "include part\ninclude ./part.flecs"), Naming::Stem)
        .unwrap();
    assert_eq!(describe(&world), "_ [Docked]");
    let part = world.child(Entity::NULL, "part.flecs").unwrap();
    for (code, loads) in [("{ Tows }", true), ("{", false)] {
        *text.lock().unwrap() = code;
        assert_eq!(world.reload_script(part).is_ok(), loads);
        assert_eq!(
            (describe(&world).as_str(), world.saved_script_code(part)),
            ("_ [Tows]", Some("{ Tows }"))
        );
    }
}

#[test]
fn declarations_are_found_in_scripts_and_templates() {
    let code = "a.b {}\na {}\ntemplate T { k {} }; T t\nfor i in 0..1 { l {} }\nx, y, z";
    let scene = Scene::new(code);
    let found = |path| {
        let declaration = scene.world.declaration(scene.entity(path))?;
        Some((scene.world.path(declaration.template), &code[declaration.offset..][..4]))
    };
    assert_eq!(found("a"), Some(("#0".into(), "a {}")));
    assert_eq!(found("y"), Some(("#0".into(), "y, z")));
    assert_eq!(found("t.k"), Some(("T".into(), "k {}")));
    assert_eq!((found("l"), found("dial")), (None, None));
}

#[test]
fn a_name_can_change_what_it_is() {
    let mut scene = Scene::new("template T { prop n = 1; k {} }; T a");
    scene.update("struct T(n: i32); T a").shows("a [T: {n: 0}]");
    scene.update("T {}; T a").shows("T, a [T]");
    scene.update("template T { k {} }; T a").entity("a.k");
}

#[test]
fn includers_follow_an_update_of_what_they_include() {
    let mut world = crate::common::world();
    world.set_script_reader(|path| {
        Ok(match path {
            "mid.flecs" => "include low\nexport const m = n + 1",
            _ => "export const n = 1",
        }
        .into())
    });
    let top = motes_script::Source::file("top.flecs", "include mid\nNum a(m)");
    world.add_script(&top, motes_script::Naming::Stem).unwrap();
    let low = world.child(motes_core::Entity::NULL, "low.flecs").unwrap();
    world.update_script(low, "export const n = 5").unwrap();
    assert_eq!(crate::common::eval(&mut world, "a[Num].n"), "i32 6");
}
