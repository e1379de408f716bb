//! The state commands, and `motes diff`.

use crate::Folder;

fn lines(folder: &Folder, start: &[&str], lines: &[&str]) -> crate::Ran {
    let lines = lines.iter().flat_map(|&line| ["-c", line]);
    folder.run(&start.iter().copied().chain(lines).collect::<Vec<_>>())
}

#[test]
fn the_demo_goes_on_in_another_process() {
    let folder = Folder::new();
    let first = lines(
        &folder,
        &["demo", "--frames", "10", "--threads", "1"],
        &["save a.save", "step 20", "digest"],
    );
    let second = lines(&folder, &["demo", "--threads", "2"], &["load a.save", "step 20", "digest"])
        .succeeded();
    assert!(second.starts_with(r#"{"exact":true"#), "{second}");
    assert_eq!(second.lines().last(), first.succeeded().lines().last());
}

#[test]
fn a_save_is_compared_and_loaded_into_an_edited_scene() {
    let (folder, run) = (Folder::new(), ["run", "scene.flecs"]);
    let found = lines(
        &folder,
        &run,
        &["save a.json", "set bay.wreck Depth {40}", "save b.save", "diff a.json"],
    )
    .succeeded();
    assert!(
        found.contains(
            r#"[{"entity":"bay.wreck","id":"Depth","member":"m","saved":"12","now":"40"}]"#
        ),
        "{found}"
    );
    let found = folder.run(&["diff", "a.json", "b.save"]).succeeded();
    assert_eq!(
        found.trim(),
        r#"{"entity":"bay.wreck","id":"Depth","member":"m","a":"12","b":"40"}"#
    );
    folder.run(&["diff", "a.json", "scene.flecs"]).failed(1, &["scene.flecs", "not a save"]);
    lines(&folder, &run, &["save a.txt"]).failed(1, &[".save or .json"]);

    let folder = folder.with("scene.flecs", format!("buoy {{}}\n{}", crate::SCENE));
    let loaded = lines(&folder, &run, &["load b.save", "get bay.wreck Depth"]).succeeded();
    assert!(
        loaded.starts_with(r#"{"exact":false,"dropped":[],"notes":[]}"#) && loaded.contains("40"),
        "{loaded}"
    );
}

#[test]
fn kept_frames_are_rewound() {
    let ran = lines(
        &Folder::new(),
        &["run", "scene.flecs"],
        &["record 3", "step 5", "rewind 3", "rewind 1"],
    );
    assert!(ran.failed(1, &["frame 1 was not kept"]).ends_with("5\n2\n"));
}
