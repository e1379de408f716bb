use motes_core::World;
use motes_script::{Budget, Scripts, Source};

use crate::common::{Scene, check, headline, reports, world};

fn frugal() -> World {
    let (mut world, mut budget) = (world(), Budget::default());
    (budget.steps, budget.entities, budget.bytes) = (2_000_000, 10_000, 10_000_000);
    world.set_script_budget(budget);
    world
}

#[track_caller]
fn ends_with(code: &str, expected: &str) {
    let error = headline(&frugal().run_script(&Source::new("f", code)).unwrap_err());
    assert!(error.ends_with(expected), "{error}");
}

#[test]
fn a_budget_can_lower_the_depth_but_not_raise_it() {
    let run = |depth, calls: u32| {
        let (mut world, mut budget) = (world(), Budget::default());
        budget.depth = depth;
        world.set_script_budget(budget);
        let code = "fn f(n: i32) -> i32 { match n { 0: 0; _: f(n - 1) + 1 } }; Num a(f(N))";
        let source = Source::new("f", code.replace("(N)", &format!("({calls})")));
        world.run_script(&source).map(drop).map_err(|error| headline(&error))
    };
    assert_eq!((run(100, 10), run(1000, 100)), (Ok(()), Ok(())));
    for outcome in [run(100, 100), run(u64::MAX, 100_000)] {
        assert!(outcome.unwrap_err().ends_with("nested too deeply here"));
    }
}

fn numbered(count: usize, line: &str) -> String {
    (0..count)
        .map(|number| line.replace('N', &number.to_string()).replace('@', "Num") + "\n")
        .collect()
}

#[test]
fn searches_that_grow_with_the_square_of_a_script_end_with_its_budget() {
    let usings = numbered(3000, "uN {}; using uN");
    let runaways = [
        usings.clone() + &numbered(3000, "eN { flecs.core.Prefab }"),
        format!("{usings}const all = [{}]", numbered(3000, "flecs,")),
        format!("export mut m = 1\n{usings}{}", numbered(3000, "eN { \"u{m}\" }")),
        format!("u {{ {} }}\n{}", numbered(3000, "cN {}"), numbered(3000, "using u.*")),
        format!("t {{}}\nwith {}t {{ {} }}", "t, ".repeat(3000), numbered(3000, "eN {}")),
        numbered(3000, "for i in 0..1 { \"e{i}_N\" { @ } }"),
        numbered(4000, "for i in 0..1 { \"eN_{i}\" {} }") + &numbered(4000, "gN { e3999_0 }"),
    ];
    for code in runaways {
        ends_with(&code, "checking the script has used up its budget of steps");
    }
}

#[test]
fn computed_names_with_different_starts_are_not_compared() {
    let code = numbered(2000, "for i in 0..1 { \"eN_{i}\" { @ } }; fN { @ }");
    frugal().run_script(&Source::new("f", &*code)).unwrap();
    for rival in [
        "e7_0 { Num }",
        "for i in [\"_0\"] { \"e7{i}\" { Num } }",
        "for i in 0..1 { \"e7_1{i}\" { Num } }",
    ] {
        ends_with(&format!("{code}{rival}"), "or a partial assignment with `=`");
    }
}

#[test]
fn runaway_scripts_use_up_a_budget() {
    ends_with("for i in 0..2000000000 {}", "budget of steps");
    ends_with(
        "fn f(n: i32) -> i32 { match n { 0: 0; _: f(n - 1) + f(n - 1) } }; Num a(f(60))",
        "budget of steps",
    );
    ends_with("for i in 0..2000000000 { {} }", "budget of entities");
    ends_with("const v = [0..2000000000]", "budget of steps");
    ends_with("for i in 0..2000000000 { \"t{i}\" {}; e { \"t{i}\" } }", "budget of bytes");
    ends_with(
        "array A(type: f64, count: 10000); prefab P { A }; for i in 0..9000 { _ : P {} }",
        "budget of bytes",
    );
    let doubling = |line: &str| {
        let lines = (1..25)
            .map(|i| line.replace("NEW", &i.to_string()).replace("OLD", &(i - 1).to_string()));
        lines.collect::<Vec<_>>().join("\n")
    };
    ends_with(
        &format!("const s0 = \"xy\"\n{}", doubling("const sNEW = \"$sOLD$sOLD\"")),
        "budget of bytes",
    );
    ends_with(
        &format!("const v0 = [0..999]\n{}", doubling("const vNEW = [vOLD, vOLD]")),
        "budget of bytes",
    );
    ends_with(
        &format!("prefab P0\n{}", doubling("prefab PNEW { a : POLD {}; b : POLD {} }")),
        "budget of entities",
    );
}

#[test]
fn endless_recursion_is_an_error() {
    ends_with("fn f(n: i32) -> i32 { f(n + 1) }; Num a(f(0))", "nested too deeply here");
    ends_with(
        "fn f(n: i32) -> Num { {\"{f(n).n:.(1)}\"} }; a { Num: f(0) }",
        "nested too deeply here",
    );
    ends_with("template T { T c }; T a", "nested too deeply here");
    ends_with(
        "template T { prop n = 0; a { if 1 { for i in 0..1 { Link l(new T(n)) } } } }; T a",
        "nested too deeply here",
    );
    let mut world = frugal();
    world.set_script_reader(|path| Ok(format!("include x/{}", path.len()).into_bytes()));
    assert!(
        headline(&world.run_script(&Source::file("f", "include g")).unwrap_err())
            .ends_with("too deeply here")
    );
}

#[test]
fn the_deepest_nesting_that_parses_also_runs() {
    let nested = |open: &str, inner: &str, close: &str, depth| {
        open.repeat(depth) + inner + &close.repeat(depth)
    };
    let input = "dial?[Num]";
    for code in [
        nested("a { ", "", "}", 195),
        nested("if dial?[dial] {} else { ", "", "}", 195),
        nested("with Docked { for i in 0..1 { ", "a {}", "}}", 95),
        format!("Num a({})", nested("-(1 + ", input, ")", 62)),
        format!("Num a({})", nested("flecs.script.math.abs(", input, ")", 190)),
        format!("Num a({})", nested("match 1 { _: ", input, "}", 190)),
        format!("const s = {}", nested("\"{", input, "}\"", 190)),
        format!("Link({})", nested("new Link(", "dial", ")", 95)),
        format!("Num a(0{})", " + dial?[Num]".repeat(20_000)),
    ] {
        world().run_script(&Source::new("f", code)).unwrap();
    }
    check(
        "fn f(n: i32) -> i32 { match n { 0: 0; _: f(n - 1) + 1 } }; Num a(f(100))",
        "a [Num: {n: 100}]",
    );
}

#[test]
fn endless_reactions_and_tasks_are_reported() {
    let mut world = frugal();
    let reports = reports(&mut world);
    let mut scene = Scene::in_world(world, "dial { Num: {dial[Num].n + 1} }");
    assert!(scene.error().unwrap().ends_with("never settles"));
    scene.update("async { while true {} }").world.progress(0.0);
    assert_eq!(scene.error().unwrap(), "scene:1:1: the script has used up its budget of steps");
    assert_eq!(reports.lock().unwrap().len(), 2);
    scene.update("export mut n = 0; async { while true {} }; async { n = 1 }");
    (0..2).for_each(|_| _ = scene.world.progress(0.0));
    assert_eq!(crate::common::eval(&mut scene.world, "n"), "i64 1");
}

#[test]
fn pair_scopes_do_not_nest_in_their_pairs() {
    let nested = |depth| "(\"{new { ".repeat(depth) + "a {}" + &" }}\", b) {}".repeat(depth);
    ends_with(&nested(40), "can't stand inside the pair of another");
    frugal().run_script(&Source::new("f", "(a, b) { (c, d) { e {} } }; (a, d) {}")).unwrap();
}
