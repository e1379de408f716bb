//! Scripts and their files.

use crate::{Folder, SCENE};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

const DEADLINE: Duration = Duration::from_secs(120);

fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (send, lines) = mpsc::channel();
    let mut read = BufReader::new(stream).lines().map_while(Result::ok);
    std::thread::spawn(move || read.try_for_each(|line| send.send(line)));
    lines
}

#[test]
fn a_watched_shell_follows_its_file_through_a_typo() {
    let folder = Folder::new();
    let mut child = folder.command(&["shell", "--watch", "scene.flecs"]).spawn().unwrap();
    let (mut stdin, results) =
        (child.stdin.take().unwrap(), lines_of(child.stdout.take().unwrap()));
    let messages = lines_of(child.stderr.take().unwrap());
    let mut ask = move |line: &str| {
        writeln!(stdin, "{line}").unwrap();
        results.recv_timeout(DEADLINE).unwrap()
    };
    let wreck = ask("cat bay.wreck");
    let folder = folder.with("scene.flecs", "bay {");
    assert!(messages.recv_timeout(DEADLINE).unwrap().starts_with("scene.flecs:1:"));
    assert_eq!(ask("cat bay.wreck"), wreck);

    let _folder = folder.with("scene.flecs", SCENE.replace("12", "34"));
    let start = Instant::now();
    while !ask("get bay.wreck Depth").contains("34") {
        assert!(start.elapsed() < DEADLINE, "the change never arrived");
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(ask("cat bay.wreck"), wreck.replace("\"m\":12", "\"m\":34"));
    drop(ask);
    assert!(child.wait().unwrap().success());
}

#[test]
fn saving_writes_the_edit_but_not_over_that_of_another() {
    let folder = Folder::new();
    let scene = || fs::read_to_string(folder.0.path().join("scene.flecs")).unwrap();
    let run = |line| folder.run(&["run", "scene.flecs", "-c", line]);
    run("script_replace scene 12 34; script_save scene").succeeded();
    assert_eq!(scene(), SCENE.replace("12", "34"));
    run("script_write b \"b {}\"; script_save b scene.flecs; script_save scene ./scene.flecs")
        .failed(1, &["changed on disk"]);
    assert_eq!(scene(), "b {}");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn file_names_stay_inside_the_working_directory() {
    let (folder, outside) = (Folder::new(), Folder::new());
    let target = outside.0.path().join("scene.flecs");
    let run = |line: &str| folder.run(&["run", "-c", "script_write s x{}", "-c", line]);
    run("script_save s notes.txt").failed(1, &[".flecs"]);
    run(&format!("script_save s {target:?}")).failed(1, &["outside"]);
    run(&format!("set s flecs.script.Script {{filename: {target:?}}}; script_save s"))
        .failed(1, &["no file"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&target, folder.0.path().join("link.flecs")).unwrap();
        std::os::unix::fs::symlink(&outside.0, folder.0.path().join("door")).unwrap();
        run(r#"script_write t "include link"; script_save link\.flecs"#).failed(1, &["outside"]);
        run("script_save s .flecs").failed(1, &["scene.flecs"]);
        run("script_save s link.flecs").failed(1, &["outside"]);
        run("script_save s door/new.flecs").failed(1, &["outside"]);
    }
    assert_eq!(fs::read_to_string(&target).unwrap(), SCENE);

    let line = "script_replace scene 12 34; script_save scene";
    folder.run(&["run", target.to_str().unwrap(), "-c", line]).succeeded();
    assert_eq!(fs::read_to_string(&target).unwrap(), SCENE.replace("12", "34"));
}
