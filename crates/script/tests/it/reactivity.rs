use motes_core::{Entity, On, Value};
use motes_script::{Naming, Scripts, Source};

use crate::common::{Scene, reports, world};

#[test]
fn only_what_depends_on_a_change_runs_again() {
    let mut scene = Scene::new(
        "const n = dial[Num].n; const big = n > 5; Size a(n); Size b(big); Size c(1); Size d(dial[Num].n)",
    );
    let sets = scene.log(On::Set, "Size");
    for (n, expected) in [(2, "a d"), (2, "d"), (6, "a b d")] {
        scene.turn(n);
        assert_eq!(sets(), expected);
    }
}

#[test]
fn a_branch_takes_back_what_it_owns() {
    let mut scene = Scene::new(
        "a { if dial[Num].n == 1 { Docked; Num: {1}; x {}; y {} } else { Num: {2}; y {} } }",
    );
    let (kept, removals) = (scene.entity("a.y"), scene.log(On::Remove, "Num"));
    scene.turn(2).shows("a [Num: {n: 2}], a.y");
    assert_eq!((scene.entity("a.y"), removals()), (kept, String::new()));
    scene.turn(1).shows("a [Docked; Num: {n: 1}], a.x, a.y");
}

#[test]
fn what_a_branch_covered_comes_back() {
    let mut scene = Scene::new(
        "prefab P { Num: {7} }; with Size(1, 1) { a : P { if dial[Num].n { Num: {1}; Size: {} } } }",
    );
    scene.turn(0).shows("P [Num: {n: 7}; Prefab], a [(IsA, P); Num: {n: 7}; Size: {w: 1, h: 1}]");
}

#[test]
fn later_assignments_keep_the_last_word() {
    let mut scene = Scene::new(
        "a { Size: {dial[Num].n, 1}; Size = {h: 9}; Num: {dial[Num].n} }; a { Num: {0} }",
    );
    scene.turn(4).shows("a [Num: {n: 0}; Size: {w: 4, h: 9}]");
}

#[test]
fn loops_keep_named_entities_and_remake_anonymous_ones() {
    let mut scene = Scene::new(
        "for i in 0..dial[Num].n { if i == 1 && dial?[Docked] { continue }; \"p{i}\" { {} } }",
    );
    let first = scene.entity("p0");
    let child = scene.world.children(first).next().unwrap();
    scene.turn(3).change("dial { Docked }").shows("p0, p0._, p2, p2._");
    assert!(scene.entity("p0") == first && !scene.world.is_alive(child));
}

#[test]
fn new_keeps_its_entity() {
    let mut scene = Scene::new("a { Link: {match dial[Num].n { _: new { Num: dial[Num] } }} }");
    let made = scene.world.children(scene.entity("a")).next().unwrap();
    scene.turn(2);
    assert_eq!(scene.world.children(scene.entity("a")).collect::<Vec<_>>(), [made]);
}

#[test]
fn inputs_pass_through_functions_captures_bases_and_exported_variables() {
    let mut scene = Scene::new(
        "export mut extra = 0; const n = dial[Num].n; fn f() -> i32 { n + extra }
        template T { Num: {n} }; T a; Num b(f())",
    );
    let extra = scene.entity("extra");
    scene.turn(5).world.set_variable(extra, Value::new(10u8)).unwrap();
    assert_eq!(crate::common::eval(&mut scene.world, "a[Num].n * 100 + b[Num].n"), "i32 515");

    let mut scene = Scene::new(
        "struct M(n: i32) { (OnInstantiate, Inherit) }; prefab P { M: {1} }; a : P {}; Num b(a[M].n)",
    );
    scene.change("P { M: {2} }");
    assert_eq!(crate::common::eval(&mut scene.world, "b[Num].n"), "i32 2");
}

#[test]
fn a_failed_reaction_is_stored_and_tried_again() {
    let mut scene = Scene::new("if dial[Num].n < 5 { a { Num: {6 / dial[Num].n} }; b {} }");
    let reports = reports(&mut scene.world);
    scene.turn(0).shows("a [Num: {n: 6}], b");
    assert_eq!(scene.error().as_deref(), Some("scene:1:34: division by zero"));
    assert_eq!(*reports.lock().unwrap(), ["scene:1:34: division by zero"]);
    scene.turn(2).shows("a [Num: {n: 3}], b");
    assert_eq!(scene.error(), None);
    scene.turn(0).turn(9).shows("");
}

#[test]
fn a_script_waits_for_what_is_missing() {
    let mut scene = Scene::in_world(world(), "a {}; b { Num: late[Num] }");
    assert_eq!(scene.shows("").error().as_deref(), Some("scene:1:16: unknown name `late`"));
    let late = scene.world.spawn_with(&motes_core::Spawn::new().name("late"), ()).unwrap();
    scene.world.progress(0.0);
    assert_eq!(scene.shows("late").error().as_deref(), Some("scene:1:16: `late` has no `Num`"));
    scene.world.add(late, scene.entity("Num")).unwrap();
    assert_eq!(scene.shows("a, b [Num: {n: 0}], late [Num: {n: 0}]").error(), None);
}

#[test]
fn a_long_chain_of_scripts_settles() {
    let mut scene = Scene::new("Num e0(dial[Num].n)");
    for link in 1..300 {
        let source =
            Source::new(&format!("s{link}"), format!("Num e{link}(e{}[Num].n + 1)", link - 1));
        scene.world.add_script(&source, Naming::Stem).unwrap();
    }
    let last = scene.turn(10).world.evaluate(Entity::NULL, "e299[Num].n").unwrap();
    assert_eq!(last.downcast::<i32>().ok(), Some(309));
}

#[test]
fn a_deleted_script_no_longer_reacts() {
    let mut scene = Scene::new("Num a(dial[Num].n)");
    scene.world.despawn(scene.script).unwrap();
    scene.turn(2).shows("a [Num: {n: 1}]");
}

#[test]
fn an_entity_that_moves_from_one_loop_to_another_keeps_its_id() {
    let mut scene = Scene::new(
        "const n = dial[Num].n
         for i in 0..n { \"e{i}\" { Docked } }
         for i in n..2 { \"e{i}\" { Tows } }",
    );
    let first = scene.entity("e0");
    scene.turn(0).shows("e0 [Tows], e1 [Tows]").turn(2).shows("e0 [Docked], e1 [Docked]");
    assert_eq!(scene.entity("e0"), first);
}

#[test]
fn a_base_takes_its_copies_along() {
    let mut scene = Scene::new(
        "prefab P { Num: {1}; Docked; k { Tows }; {} }; prefab Q { Num: {2}; k {} }; e {}
         if dial[Num].n == 1 { e : P {} } else if dial[Num].n == 2 { e : Q {} }",
    );
    let of_e = |scene: &Scene| {
        let all = crate::common::describe(&scene.world);
        all[all.find(", e").unwrap() + 2..].to_owned()
    };
    let first = of_e(&scene);
    assert_eq!(of_e(scene.turn(2)), "e [(IsA, Q); Num: {n: 2}], e.k");
    assert_eq!(of_e(scene.turn(0)), "e");
    assert_eq!(of_e(scene.turn(1)), first);
}
