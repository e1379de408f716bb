use motes_core::{Component, Entity, On, Reflect, World};
use motes_script::{Scripts, Source};

use crate::common::{Scene, check, describe, eval, headline, world};

#[test]
fn entities() {
    check("a.b { c {} }; a { \"x.{1 + 1}\" {}; {} }", "a, a._, a.b, a.b.c, a.x.2");
    check(
        "Docked a; Num b; Num c(3); Size(h: 2)",
        "_ [Size: {w: 0, h: 2}], a [Docked], b [Num: {n: 0}], c [Num: {n: 3}]",
    );
    check(
        "prefab P { Num: {1}; k {} }\nNum a : P(2); b : P {}",
        "P [Num: {n: 1}; Prefab], P.k [Prefab], a [(IsA, P); Num: {n: 2}], a.k, b [(IsA, P); Num: {n: 1}], b.k",
    );
    check(
        "@brief Small\n@tree Parent\na {}",
        "a [(flecs.doc.Description, flecs.doc.Brief): {value: \"Small\"}]",
    );
    check("$ { Num: {4} }; a { Num: $[Num] }", "a [Num: {n: 4}]");
}

#[test]
fn whole_and_partial_values() {
    check("a { Size: {1, 2}; Size: {w: 3} }", "a [Size: {w: 3, h: 0}]");
    check("a { Size: {1, 2}; Size = {w: 3}; Size }", "a [Size: {w: 3, h: 2}]");
    check(
        "struct Two(a: Size, b: Size)\ne { Two: {b.h: 1}; Two = {b: {2}} }",
        "e [Two: {a: {w: 0, h: 0}, b: {w: 2, h: 1}}]",
    );
    check(
        "a { (Tows, Num): {1}; (Gear, Stop); auto_override | Size }",
        "a [(Gear, Gear.Stop); (Tows, Num): {n: 1}; auto_override|Size]",
    );
}

#[test]
fn with_and_pair_scopes() {
    check(
        "with Docked, Num(1) { a { b { Num: {2} } } }",
        "a [Docked; Num: {n: 1}], a.b [Docked; Num: {n: 2}]",
    );
    check("(In, sea) { (In, bay) { tug {} } }", "In, bay [(In, sea)], sea, tug [(In, bay)]");
    check(
        "q0 {}; for i in 0..2 { (Tows, \"q{i}\") { \"t{i}\" {} } }",
        "q0, q1, t0 [(Tows, q0)], t1 [(Tows, q1)]",
    );
}

#[test]
fn control_flow() {
    check(
        "for (i, v) in [5, 6, 7] { if i == 1 { continue } else if v > 5 { b {} } else { a {} } }",
        "a, b",
    );
    check(
        "map M(i32, string)\nconst m: M = [9: \"z\", 2: \"y\"]\nfor (k, i, v) in m { \"{i}{v}{k}\" {} }",
        "0y2, 1z9",
    );
    check("for i in 0..2 { \"p{i}\" {} }; a { Link: {p1} }", "a [Link: {to: p1}], p0, p1");
}

#[test]
fn inner_names_win_unless_only_an_outer_one_has_the_path() {
    check("T { x {} }; a { T {}; b { T; T.x } }", "T, T.x, a, a.T, a.b [T.x; a.T]");
    check("module m; T {}; module n; using m; a { T }", "m.T, n.a [m.T]");
    check(
        "prefab P { k {} }; a : P {}; b { a.k }",
        "P [Prefab], P.k [Prefab], a [(IsA, P)], a.k, b [a.k]",
    );
}

#[test]
fn older_spellings() {
    check(
        "struct L { @brief Its start\n a { x = f32 }; member n(i32) }\ne = L: {{1}, 2}",
        "e [L: {a: {x: 1}, n: 2}]",
    );
    check("enum E { A, B, C = 7 }; e { E: B }; f { E: 7 }", "e [E: B], f [E: C]");
    check(
        "const s = Size: {1, 2}; with $s { a = 3, 4; b, c }",
        "a [Size: {w: 3, h: 4}], b [Size: {w: 1, h: 2}], c [Size: {w: 1, h: 2}]",
    );
    check("a { Size: {w += 2}; Size: {w *= 4} }", "a [Size: {w: 8, h: 0}]");
}

#[test]
fn every_assignment_is_one_set() {
    let mut scene = Scene::new("");
    let sets = scene.log(On::Set, "Size");
    for _ in 0..2 {
        scene.change("a { Size; Size: {1, 2} }; Size b; c { Size }");
        assert_eq!(sets(), "a b");
    }
}

#[test]
fn a_rust_type_can_be_declared_again() {
    #[derive(Component, Reflect, Debug, PartialEq)]
    struct Crew {
        count: u8,
        captain: String,
    }
    let mut world = World::new();
    world.component::<Crew>().unwrap();
    let code = "struct Crew(count: u8, captain: string)\ntug { Crew: {3, \"Ann\"} }";
    world.run_script(&Source::new("f", code)).unwrap();
    assert_eq!(
        world.get(world.lookup("tug").unwrap()),
        Some(&Crew { count: 3, captain: "Ann".into() })
    );
    let error = world.run_script(&Source::new("f", "struct Crew(count: f32)")).unwrap_err();
    assert_eq!(headline(&error), "f:1:1: Crew is already defined, and differently");
}

fn with_files(files: &'static [(&str, &[u8])]) -> World {
    let mut world = world();
    world.set_script_reader(|path| {
        let file = files.iter().find(|file| file.0 == path);
        file.map(|file| file.1.to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
    });
    world
}

#[test]
fn includes() {
    let mut world = with_files(&[
        ("d/a.flecs", b"include b\nA { B }"),
        ("d/b.flecs", b"B {}"),
        ("late.flecs", b"L { First }"),
    ]);
    world
        .run_script(&Source::file("main.flecs", "include d/a\nFirst { A }\ninclude late"))
        .unwrap();
    assert_eq!(describe(&world), "A [B], B, First [A], L [First]");
}

#[test]
fn includes_that_fail() {
    let mut world = with_files(&[
        ("a.flecs", b"include ./main"),
        ("bad.flecs", b"a {}\nb\xe9 {}"),
        ("typo.flecs", b"a { Nope }"),
    ]);
    let mut error =
        |code: &str| world.run_script(&Source::file("main.flecs", code)).unwrap_err().to_string();
    assert!(error("include a").starts_with("a.flecs:1:9: `main.flecs` includes itself"));
    assert!(
        error("include bad").starts_with("main.flecs:1:9: bad.flecs:2:2: the file is not UTF-8")
    );
    assert!(error("\ninclude typo").ends_with("\nmain.flecs:2:9: note: included here"));
    assert!(error("include ../a").contains("can't contain `..`"));
}

#[test]
fn a_lone_expression_sees_its_scope_and_can_patch() {
    let mut scene = Scene::new("port { export const depth = 12; tug { Size: {1, 2} } }");
    let (tug, size) = (scene.entity("port.tug"), scene.entity("Size"));
    let world = &mut scene.world;
    assert_eq!(eval(world, "depth"), "unknown name `depth`");
    assert_eq!(eval(world, "new buoy { Num: port[Num] }"), "`port` has no `Num`");
    assert_eq!(world.lookup("buoy"), None);
    let old = world.get_value(tug, size).unwrap().to_value().unwrap();
    let new = world.evaluate_onto(tug, "{h: depth + tug[Size].w}", old).unwrap();
    assert_eq!(format!("{new:?}"), "Size { w: 1.0, h: 13.0 }");
    let entity = motes_core::Type::of::<Entity>();
    let variable = world.evaluate_as(tug, "depth", &entity).unwrap().downcast().unwrap();
    assert_eq!(world.path(variable), "port.depth");
}

#[test]
fn plain_numbers_follow_the_same_rules_as_other_values() {
    let types = "struct S(a: u8, b: f32, s: Size, g: Gear, t: bool, w: i64)";
    for items in [
        "N1, -N2.5, {N3, h: -N0.0}",
        "b: N16777217, s: {h: N1}, N1",
        "w: -N9223372036854775808",
        "N1.9, t: N2",
        "a: N255, a: N0x10, b: -N0",
    ] {
        let [plain, computed] = [items.replace('N', ""), items.replace('N', "1 * ")].map(|items| {
            let mut world = crate::common::world();
            let code = format!("{types}; e {{ S: {{{items}}} }}").replace("-1 * 9", "-9");
            let source = motes_script::Source::new("f", code).parsed().unwrap();
            (0..2).for_each(|_| motes_script::Scripts::run_script(&mut world, &source).unwrap());
            crate::common::describe(&world)
        });
        assert_eq!(plain, computed);
    }
}

#[test]
fn a_name_is_sought_anew_once_something_hides_it() {
    check(
        "T {}; m { U {}; T {} }; g { a { T }; T {}; b { T } }; h { if 1 { using m; c { U } } }",
        "T, g, g.T, g.a [T], g.b [g.T], h, h.c [m.U], m, m.T, m.U",
    );
    check("m { U {} }; if 1 { using m; c { U } }; d { U }", "f:1:44: unknown name `U`");
}
