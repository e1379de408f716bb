use motes_script::{Scripts, Source};

use crate::common::{check, describe, world};

#[test]
fn messages_name_the_place_and_the_cause() {
    check("a { Dokced }", "f:1:5: unknown name `Dokced`; did you mean `Docked`?");
    check("const n = min(1, 2)", "f:1:11: unknown name `min`; add `using flecs.script.math`");
    check(
        "a {}; async { await on.click(a) }",
        "f:1:21: unknown name `on`; add `using flecs.script`",
    );
    check(
        "const depth = 1; a { Num: {$dept} }",
        "f:1:28: unknown variable `dept`; did you mean `depth`?",
    );
    check("a { Size: {1, 2, 3} }", "f:1:18: this value is one too many: Size has 2 members");
    check("a { Gear: Flank }", "f:1:11: Gear has no constant `Flank` (it has Astern, Stop, Ahead)");
    check("T {}; a { T: {1} }", "f:1:11: `T` is a tag, so it has no value");
    check("Num: {1}", "f:1:1: a tag or component must stand in the block of an entity");
    check("a { Num = {1} }", "f:1:5: `a` has no `Num`");
    check("const a = 1\nconst a = 2", "f:2:7: `a` is already declared in this block");
    check("struct S(s: S)", "f:1:13: S can't contain itself");
    check(
        "if false { T {} }; a { T }",
        "f:1:24: this does not exist: the statement that declares it has not run",
    );
    check("a { member: {f32} }", "f:1:5: `member` can only be given in the definition of a type");
}

#[test]
fn nothing_runs_if_a_branch_not_taken_or_an_unused_template_is_wrong() {
    for wrong in ["if false { b { Nope } }", "template T { Size: {d: 1} }", "fn f() -> Size { 1 }"]
    {
        let mut world = world();
        let source = Source::new("f", format!("a {{}}; template U {{ prop p = a }}\n{wrong}"));
        assert!(world.check_script(&source).unwrap_err().to_string().starts_with("f:2:"));
        assert!(world.run_script(&source).is_err());
        assert_eq!(describe(&world), "");
    }
}

#[test]
fn a_component_belongs_to_one_block() {
    let refused = |line| {
        format!(
            "`Num` already belongs to the block of line {line}; use the branches of one `if`, or a partial assignment with `=`"
        )
    };
    check("a { Num\nif 1 { Num: {} } }", &format!("f:2:8: {}", refused(1)));
    check("if 1 { a { Num } }\nif 0 { a { Num } }", &format!("f:2:12: {}", refused(1)));
    check("for i in 0..1 { \"a{i}\" { Num } }\nNum a7", &format!("f:2:1: {}", refused(1)));
    check(
        "for i in 0..1 { \"a{i}\" { Num } }; Num ab; for i in 0..1 { Num \"a_{i}\" }",
        "a0 [Num: {n: 0}], a_0 [Num: {n: 0}], ab [Num: {n: 0}]",
    );
    check(
        "a { if 0 { Num } else if 1 { if 1 { Num: {2} } } else { Num }; if 1 { Num = {3} } }",
        "a [Num: {n: 3}]",
    );
}

#[test]
fn an_error_lists_what_led_to_it() {
    let code =
        "fn half(n: i32) -> i32 { 1 / n }\ntemplate T { prop n = 1; Num: {half(n)} }\nT a(0)";
    let error = world().run_script(&Source::new("f", code)).unwrap_err().to_string();
    let lines: Vec<_> = error.lines().filter(|line| line.starts_with("f:")).collect();
    assert_eq!(
        lines,
        ["f:1:28: division by zero", "f:2:32: note: in this call", "f:3:1: note: in this instance"]
    );
}

#[test]
fn an_error_lists_the_includes_that_led_to_it() {
    let mut world = world();
    world.set_script_reader(|path| {
        Ok(match path {
            "mid.flecs" => b"\xef\xbb\xbfinclude low\r\n".to_vec(),
            "low.flecs" => "\tfähre {}\r\n\tb { fahre }\r\n".into(),
            _ => b"a {}\nf\xe4hre {}".to_vec(),
        })
    });
    let error = world.run_script(&Source::file("top", "include mid")).unwrap_err().to_string();
    let lines: Vec<_> = error.lines().filter(|line| !line.contains('|')).collect();
    assert_eq!(
        lines,
        [
            "low.flecs:2:6: unknown name `fahre`; did you mean `fähre`?",
            "mid.flecs:1:9: note: included here",
            "top:1:9: note: included here"
        ]
    );
    let error = world.read_script("latin").unwrap_err().to_string();
    assert_eq!(error, "latin:2:2: the file is not UTF-8");
}

#[test]
fn using_does_not_reach_into_a_template_or_a_round() {
    for code in [
        "template T { kid {} }\nusing #0.*\ne { kid }",
        "template T { kid {} }\nusing #0.*\ntemplate U { kid }",
        "p { for i in 0..2 { { kid {} } } }\nusing p.*\ne { kid }",
    ] {
        let error = world().run_script(&Source::new("f", code)).unwrap_err().to_string();
        assert!(error.contains("unknown name `kid`"), "{error}");
    }
    world().run_script(&Source::new("f", "p { { kid {} } }\nusing p.*\ne { kid }")).unwrap();
}

#[test]
fn a_number_opens_no_entity_where_a_name_does_not() {
    let mut world = world();
    let entity = world.spawn(()).unwrap();
    for code in [
        "fn f() -> entity { new N { Docked } }; const e = f()",
        "async { const e = new N { Docked } }",
        "template T { prop e = new N { Docked } }",
    ] {
        let source = Source::new("f", code.replace('N', &entity.to_string()));
        let error = world.run_script(&source).unwrap_err().to_string();
        assert!(error.contains("no entity can be declared here"), "{error}");
    }
}
