use motes_core::{Component, On, Reflect};

use crate::common::{Scene, check, eval, world};

const PIER: &str = "template Pier {
    prop posts: i32 = 1
    const start = posts * 10
    mut lit = start
    Size: {posts, lit}
    for i in 0..posts { \"p{i}\" {} }
}";

#[test]
fn instances_follow_their_components() {
    let mut scene = Scene::new(PIER);
    scene
        .change("a { Pier }")
        .shows("a [Pier.mut: {lit: 10}; Pier: {posts: 1}; Size: {w: 1, h: 10}], a.p0");
    let post = scene.entity("a.p0");
    scene
        .change("Pier a(2)")
        .shows("a [Pier.mut: {lit: 10}; Pier: {posts: 2}; Size: {w: 2, h: 10}], a.p0, a.p1");
    assert_eq!(scene.entity("a.p0"), post);
    let sets = scene.log(On::Set, "Size");
    scene.change("Pier a(2); a { Pier.mut: {3}; own {} }");
    assert_eq!(sets(), "a");
    scene.world.remove(scene.entity("a"), scene.entity("Pier")).unwrap();
    scene.shows("a, a.own");
}

#[test]
fn a_prefab_is_no_instance_but_its_instances_are() {
    check("template T { k {} }; prefab P { T }; a : P {}", "P [Prefab; T], a [(IsA, P); T], a.k");
}

#[test]
fn defaults_can_name_what_the_script_declares() {
    check(
        "quay {}; const home = quay; template T { prop to = home; Link: {to} }; T a",
        "a [Link: {to: quay}; T: {to: quay}], quay",
    );
    check(
        "const n = dial?[Num]; template T { prop p = n }",
        "f:1:45: `n` is not known until the script runs",
    );
}

#[test]
fn the_derived_body_wins_and_uncovers_the_base() {
    let mut scene = Scene::new(
        "template A { prop k = 1; Num: {k}; Size: {k, k} }
        template B : A { prop k = 2; prop on = true; Num: {0}; if on { Size: {} } }; B b",
    );
    scene.change("B b(k: 3)").shows("b [B: {k: 3, on: true}; Num: {n: 0}; Size: {w: 0, h: 0}]");
    scene
        .change("B b(3, false)")
        .shows("b [B: {k: 3, on: false}; Num: {n: 0}; Size: {w: 3, h: 3}]");
}

#[test]
fn a_child_follows_its_parents_props_and_muts() {
    let mut scene = Scene::new(
        "template Dock { prop depth = 1; mut tide = 2 }; template Port : Dock {}
        template Gauge : parent Dock { const depth = 100; Num: {depth + parent.depth + tide} }
        Port a { Gauge g }",
    );
    scene.change("Port a(10); a { Port.mut: {20} }");
    assert_eq!(eval(&mut scene.world, "a.g[Num].n"), "i32 130");
    check(
        "template D {}; template G : parent D {}; G g",
        "f:1:16: `g` must be the child of an instance of `D`",
    );
}

#[test]
fn a_prop_can_refer_to_a_template() {
    let mut scene = Scene::new(
        "struct Roof(span: i32)
        template Gable : Roof { prop pitch = 1; Num: {span * pitch} }; template Dome : Roof { Docked }
        template Shed { prop top: template Roof = Gable(pitch: 3); roof { top: {span: 2} } }; Shed a",
    );
    assert_eq!(eval(&mut scene.world, "a.roof[Num].n"), "i32 6");
    scene.change("Shed a(Dome)");
    assert_eq!(
        eval(&mut scene.world, "a.roof?[Docked] && !a.roof?[Num] && !a.roof?[Gable]"),
        "bool true"
    );
}

#[test]
fn a_template_can_instantiate_itself() {
    let mut scene = Scene::new("template T { prop n = 0; if n > 0 { T c(n - 1) } }; T a(64)");
    scene.entity(&format!("a{}", ".c".repeat(64)));
    scene.change("T a(1)").shows("a [T: {n: 1}], a.c [T: {n: 0}]");
}

#[test]
fn a_rust_struct_can_be_the_component() {
    #[derive(Component, Reflect)]
    struct Crate {
        w: f32,
        h: f32,
    }
    let mut world = world();
    world.component::<Crate>().unwrap();
    let mut scene = Scene::in_world(
        world,
        "template Crate { prop h: f32 = 5; prop w: f32 = 6; Size: {w, h} }; Crate a",
    );
    scene.shows("a [Crate: {w: 6, h: 5}; Size: {w: 6, h: 5}]");
    scene.world.set(scene.entity("a"), Crate { w: 1.0, h: 2.0 }).unwrap();
    scene.shows("a [Crate: {w: 1, h: 2}; Size: {w: 1, h: 2}]");
}

#[test]
fn a_moved_instance_follows_its_new_parent() {
    let mut scene = crate::common::Scene::new(
        "template Pier { prop n: i32 = 0 }; template Cleat : parent Pier { Num: {n} }
         Pier a(1) { Cleat c }; Pier b(2); field {}",
    );
    let (reports, cleat) = (crate::common::reports(&mut scene.world), scene.entity("a.c"));
    let mut move_to = |path| {
        scene.world.add(cleat, (motes_core::builtin::CHILD_OF, scene.entity(path))).unwrap();
        crate::common::eval(&mut scene.world, &format!("{path}.c[Num].n"))
    };
    assert_eq!(move_to("b"), "i32 2");
    move_to("field");
    assert!(reports.lock().unwrap()[0].ends_with("must be the child of an instance of `Pier`"));
    assert_eq!(move_to("a"), "i32 1");
}
