use crate::{Console, Random};
use motes_script::Script;
use motes_shell::Sessions;
use serde_json::json;

const TYPES: &str = "struct Spot(x: f32, y: f32); struct Leg(a: Spot, note: string); Moored {}\n";

fn code(console: &Console) -> String {
    console.world.get::<Script>(console.world.lookup("scene").unwrap()).unwrap().code().to_owned()
}

#[track_caller]
fn check(before: &str, line: &str, after: &str) {
    for newline in ["\n", "\r\n"] {
        let script = |text: &str| format!("\u{feff}{TYPES}{text}").replace('\n', newline);
        let mut console = Console::on(&script(before));
        console.run(line);
        assert_eq!(code(&console), script(after), "{line}");
    }
}

#[test]
fn a_value_is_written_in_the_style_of_the_old_one() {
    let set = "script_set a Spot {y: 0.1}";
    check("a { Spot: {1, 2} /* é */ }", set, "a { Spot: {1, 0.1} /* é */ }");
    check("a { Spot: {x: 1} }", set, "a { Spot: {x: 1, y: 0.1} }");
    check("a { Spot: {}; Spot = {x: 1} }", set, "a { Spot: {}; Spot = {x: 1, y: 0.1} }");
    check("a { Spot }", set, "a { Spot: {0, 0.1} }");
    check("Spot a(1, 2)", set, "Spot a(1, 0.1)");
    check("Spot a {}", set, "Spot a(0, 0.1) {}");
    let nested = r#"a { Leg: {{1, 0}, "\"\$"} }"#;
    check("a { Leg: {} }", r#"script_set a Leg {a: {1}, note: "\"\$"}"#, nested);
}

#[test]
fn a_missing_statement_is_added() {
    let set = "script_set a Spot {1, 2}";
    check("a {\n\tMoored\n}\n", set, "a {\n\tMoored\n\tSpot: {1, 2}\n}\n");
    check(" a {}\n", set, " a {\n     Spot: {1, 2}\n }\n");
    check("Moored a\n", set, "Moored a {\n    Spot: {1, 2}\n}\n");
    check("a { Moored }", set, "a { Moored; Spot: {1, 2} }");
    let pair = "script_set a (Spot, Moored) {1, 2}";
    check("a { Spot: {} }", pair, "a { Spot: {}; (Spot, Moored): {1, 2} }");
}

#[test]
fn names_are_found_as_the_script_finds_them() {
    let before = "kit { struct Size(n: i32) }\nusing kit\na { Size: {1} }";
    check(before, "script_set a kit.Size {5}", &before.replace("{1}", "{5}"));
}

#[test]
fn a_removed_statement_leaves_no_gap() {
    let delete = "script_delete b";
    check("a {}\n\n@brief B\nb {\n} // gone\n\nc {}\n", delete, "a {}\n\nc {}\n");
    check("a {}\n\nb {}\n", delete, "a {}\n");
    check("a {\n  b {}\n\n  c {}\n}\n", "script_delete a.b", "a {\n  c {}\n}\n");
    check("a {}; b {}; c {}", delete, "a {}; c {}");
    check("a {}; b {}", delete, "a {}");
    check(r#""a", "b", "c""#, delete, r#""a", "c""#);
    check("a { Moored }", "script_remove a Moored", "a {}");
    check("a { Moored }", "script_remove a Spot", "a { Moored }");
    check("a = Spot: {1, 2}", "script_remove a Spot", "a {}");
}

#[test]
fn an_edit_in_a_template_reaches_every_instance() {
    let mut console = Console::on(&format!("{TYPES}template T {{ m {{ Spot: {{}} }} }}\nT a\nT b"));
    assert_eq!(console.run("script_where a.m")["template"], "T");
    assert_eq!(console.run("script_set a.m Spot {4}; get b.m Spot")["Spot"]["x"], 4);
}

#[test]
fn sync_rewrites_only_what_differs() {
    let before = "const n = 3\na { Spot: {n, 1 + 1} }\nb { Spot: {n, n} }\nSpot c(x: 1)";
    check(before, "script_sync scene", before);
    let after = before.replace("{n, n}", "{3, 9}").replace("(x: 1)", "(x: 1, y: 8)");
    check(before, "set b Spot {y: 9}; set c Spot {y: 8}; script_sync scene", &after);
}

#[test]
fn a_breaking_edit_gives_its_result_and_keeps_the_scene() {
    let mut console = Console::new();
    let tug = console.world.lookup("harbour.tug");
    let reply = console.world.run_line(console.session, "script_replace scene lamp ?; pwd");
    assert_eq!((reply.outputs().count(), reply.errors.len()), (1, 1));
    assert_eq!(console.run("script_errors")[0]["script"], "scene");
    console.refuses("script_delete harbour.tug", "fix or undo");
    assert_eq!(console.run("script_undo scene; script_errors"), json!([]));
    assert_eq!(console.world.lookup("harbour.tug"), tug);
}

#[test]
fn a_refused_edit_names_the_cause_and_changes_nothing() {
    let mut console = Console::new();
    console.run("new stray");
    for (line, mention) in [
        ("script_read harbour", "not a script"),
        ("script_write harbour x", "not a script"),
        ("script_delete stray", "stray"),
        ("script_replace scene \"\" x", "empty"),
        ("script_replace scene Spot x", "more than once"),
        ("script_set harbour Moored {}", "tag"),
        ("script_patch scene x", "no hunk"),
        (r#"script_patch scene "@@\n-Tows {}\n@@\n-roads { bacon {} }""#, "hunk 2"),
        (r#"script_patch scene "@@\n-roads { bacon {} }""#, "beacon"),
        ("script_save scene", "write files"),
        ("script_undo scene", "no earlier version"),
    ] {
        console.refuses(line, mention);
    }
}

#[test]
fn a_patch_keeps_the_ends_of_lines() {
    let patch = r#"script_patch scene "@@ -1 +1 @@ a {\n-b {}\n+c {}\n+d {}""#;
    check("a {}\nb {}", patch, "a {}\nc {}\nd {}");
    check("a {}\nb {}\n", patch, "a {}\nc {}\nd {}\n");
}

#[test]
fn a_diff_is_a_patch_that_makes_the_same_change() {
    let mut random = Random(5);
    let old: String = (0..30).map(|n| format!("old{n} {{}}\n")).collect();
    let mut console = Console::on(&old);
    for _ in 0..30 {
        let edit = |line: &str| match random.pick(&[0, 0, 0, 0, 0, 0, 0, 1, 2, 3]) {
            0 => format!("{line}\n"),
            1 => String::new(),
            2 => format!("new_{line}\n"),
            _ => format!("{line}\nnew_{line}\n"),
        };
        let new = old.lines().map(edit).collect::<String>() + "end {}\n";
        let diff = console.run(&format!("script_write scene ```{new}```; script_diff scene"));
        console.run(&format!("script_undo scene; script_patch scene {diff}"));
        assert_eq!(code(&console), new);
        console.run("script_undo scene");
    }
}
