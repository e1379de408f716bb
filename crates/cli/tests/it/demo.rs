use crate::Folder;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

#[test]
fn the_battle_is_the_same_on_one_thread_and_on_two() {
    let run = |frames, threads| {
        let arguments = ["demo", "--frames", frames, "--threads", threads, "-c", "query Position"];
        Folder::new().run(&arguments).succeeded()
    };
    let alone = run("90", "1");
    // Each is megabytes long, which is too much to show.
    assert!(alone == run("90", "2"));
    assert!(alone != run("0", "1"));
}

#[test]
fn each_line_of_the_hint_works() {
    let ran = Folder::new().pipe(&["demo", "--port", "0"], motes_demo::HINT.as_bytes());
    assert_eq!(ran.status, Some(0), "{ran:?}");
    assert_eq!(ran.stdout.lines().count(), motes_demo::HINT.lines().count());
    assert!(motes_demo::HINT.lines().all(|line| ran.stderr.contains(line)), "{ran:?}");
}

#[test]
fn the_number_of_threads_is_bounded() {
    for count in ["0", "1025", "many"] {
        Folder::new().run(&["demo", "--threads", count]).failed(2, &["--threads"]);
    }
}

/// Checks that a picture has red ships on its left, and blue ones on its right.
#[track_caller]
pub(crate) fn shows_the_battle(file: &Path) {
    let picture = tiny_skia::Pixmap::load_png(file).unwrap();
    let width = picture.width() as usize;
    let mut counts = [[0; 2]; 2];
    for (at, pixel) in picture.pixels().iter().enumerate() {
        let lean = i32::from(pixel.blue()) - i32::from(pixel.red());
        counts[at % width * 2 / width][usize::from(lean > 0)] += usize::from(lean.abs() > 100);
    }
    let [[left_red, left_blue], [right_red, right_blue]] = counts;
    assert!(left_red > 5000 + 3 * right_red && right_blue > 5000 + 3 * left_blue, "{counts:?}");
}

#[test]
fn capture_prints_a_resource_and_leaves_only_the_copy() {
    let folder = Folder::new();
    let ran = folder.run(&["demo", "--frames", "60", "-c", "capture", "--resources", "kept"]);
    assert_eq!(ran.stdout, "{\"name\":\"1\",\"content_type\":\"image/png\"}\n", "{ran:?}");
    shows_the_battle(&folder.0.path().join("kept/resource-1.png"));
    assert!(!folder.0.path().join(".flecs").exists());
}

#[test]
fn a_resource_is_a_file_while_its_session_is_open() {
    let folder = Folder::new();
    let mut child = folder.command(&["demo", "--port", "0"]).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(b"capture\n").unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let file = messages.find(|line| line.contains(".flecs") && !line.contains("://")).unwrap();
    let file = Path::new(&file);
    assert!(file.ends_with("1") && file.ancestors().nth(2).unwrap().ends_with(".flecs/shell"));
    shows_the_battle(file);
    assert!(child.wait().unwrap().success());
    assert!(!folder.0.path().join(".flecs").exists());
}
