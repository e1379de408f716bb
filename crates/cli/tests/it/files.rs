use crate::{Folder, SCENE};

const LOADERS: [&[&str]; 5] = [&["run"], &["shell"], &["dump"], &["check"], &["check", "--syntax"]];

fn with_file<'a>(loader: &[&'a str], file: &'a str) -> Vec<&'a str> {
    [loader, &["scene.flecs", file]].concat()
}

#[test]
fn a_wrong_script_is_shown_with_its_place_and_line() {
    let folder = Folder::new().with("bad.flecs", "reef {\n  Depth: {m: }\n}\n");
    for loader in LOADERS {
        let ran = folder.run(&with_file(loader, "bad.flecs"));
        assert_eq!(ran.failed(1, &["bad.flecs:2:14: ", "2 |   Depth: {m: }"]), "");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = Folder::new().with("latin.flecs", b"caf\xe9 {}\n");
    for loader in LOADERS {
        folder.run(&with_file(loader, "absent.flecs")).failed(1, &["absent.flecs"]);
        folder.run(&with_file(loader, "latin.flecs")).failed(1, &["latin.flecs", "UTF-8"]);
        folder.run(&with_file(loader, "..")).failed(1, &[".."]);
    }
}

#[test]
fn check_reports_every_file_and_syntax_only_parses() {
    let folder =
        Folder::new().with("a.flecs", "x { Width }").with("b.flecs", "y { Depth: {ft: 1} }");
    let files = ["check", "scene.flecs", "a.flecs", "b.flecs"];
    folder.run(&files).failed(1, &["a.flecs:1:5: ", "Width", "b.flecs:1:", "ft"]);
    assert_eq!(folder.run(&[&files[..], &["--syntax"]].concat()).succeeded(), "");
    assert_eq!(folder.run(&files[..2]).succeeded(), "");
}

#[test]
fn dump_prints_the_world_without_built_ins() {
    let code = "module tools\nusing flecs.script.math\nusing flecs.units\n\
        struct Load(kg: {f32, unit: Mass.KiloGrams})\ncrate { Load: {sqrt(9)} }\n";
    let printed = Folder::new().with("tools.flecs", code).run(&["dump", "tools.flecs"]).succeeded();
    let world: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let entities = world["results"].as_array().unwrap();
    let names: Vec<_> = entities.iter().map(|entity| entity["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["tools", "crate", "Load", "kg"]);
    assert_eq!(entities[1]["components"]["tools.Load"]["kg"], 3);
}

#[test]
fn a_file_from_windows_loads_like_a_clean_one() {
    let folder =
        Folder::new().with("windows.flecs", format!("\u{feff}{}", SCENE.replace('\n', "\r\n")));
    let dump = |file| folder.run(&["dump", file]).succeeded();
    assert_eq!(dump("windows.flecs"), dump("scene.flecs"));
}

#[test]
fn bad_usage_has_its_own_status() {
    let folder = Folder::new();
    for arguments in [&[][..], &["frob"], &["dump"], &["run"], &["run", "x", "--frames", "-1"]] {
        assert_eq!(folder.run(arguments).failed(2, &["help"]), "");
    }
    assert!(folder.run(&["--help"]).succeeded().contains("Usage: motes"));
}
