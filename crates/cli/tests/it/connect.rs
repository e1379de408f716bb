//! `motes serve` and `motes shell --connect`, on ports that the system picks.

use crate::Folder;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

/// A running program that serves.
struct Game {
    child: Child,
    url: String,
    folder: Folder,
}

impl Game {
    fn start(arguments: &[&str]) -> Self {
        let folder = Folder::new();
        let mut command = folder.command(&[arguments, &["--port", "0"]].concat());
        let mut child = command.stdin(Stdio::null()).spawn().unwrap();
        let line = match arguments[0] {
            "serve" => BufReader::new(child.stdout.take().unwrap()).lines().next(),
            _ => BufReader::new(child.stderr.take().unwrap()).lines().next(),
        };
        let url = line.unwrap().unwrap().strip_prefix("listening on ").unwrap().to_owned();
        Self { child, url, folder }
    }

    fn on_scene() -> Self {
        Self::start(&["serve", "scene.flecs"])
    }

    fn ask(&self, line: &str) -> String {
        Folder::new().run(&["shell", "--connect", &self.url, "-c", line]).succeeded()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn lines_run_in_the_game_and_the_session_is_closed_afterwards() {
    let mut game = Game::on_scene();
    let lines = b"cd bay\nset wreck Depth {\n7}\nget wreck Frob\npwd\n";
    let ran = Folder::new().pipe(&["shell", "--connect", &game.url], lines);
    assert_eq!(ran.failed(1, &["Frob"]), "\"bay\"\n{\"Depth\":{\"m\":7}}\n");
    assert_eq!(game.ask("get bay.wreck Depth"), "{\"Depth\":{\"m\":7}}\n");
    assert_eq!(game.ask("ls script.shell.sessions").matches('#').count(), 1);
    assert!(game.ask("scripts").starts_with(r#"[{"script":"scene\\.flecs""#));
    game.ask("quit");
    assert!(game.child.wait().unwrap().success());
}

#[test]
fn a_session_that_is_gone_is_replaced() {
    let game = Game::on_scene();
    let ran = Folder::new().pipe(&["shell", "--connect", &game.url], b"cd bay; rm script\npwd\n");
    assert_eq!((ran.status, &*ran.stdout), (Some(0), "\"bay\"\n\"#0\"\n"));
    assert!(ran.stderr.contains("session was gone"), "{ran:?}");
}

#[test]
fn several_games_are_labelled_and_one_that_is_down_stops_no_other() {
    let (mut first, second, folder) = (Game::on_scene(), Game::on_scene(), Folder::new());
    let mut command = folder.command(&["shell", "--connect", &first.url, &second.url]);
    let mut child = command.spawn().unwrap();
    let mut results = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let from = |url: &str, name: &str| Some(format!(r#"{{"game":"{url}","result":"{name}"}}"#));
    child.stdin.as_ref().unwrap().write_all(b"new a\n").unwrap();
    assert_eq!([results.next(), results.next()], [from(&first.url, "a"), from(&second.url, "a")]);
    first.child.kill().unwrap();
    first.child.wait().unwrap();
    child.stdin.take().unwrap().write_all(b"new b\nnew c\n").unwrap();
    assert_eq!([results.next(), results.next()], [from(&second.url, "b"), from(&second.url, "c")]);
    let output = child.wait_with_output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(messages.starts_with(&format!("{}: can't reach", first.url)), "{messages}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_busy_port_a_missing_token_and_a_bad_url_are_named() {
    let game = Game::start(&["serve", "--token", "sesame"]);
    let port = game.url.rsplit(':').next().unwrap();
    for command in ["serve", "demo"] {
        Folder::new().run(&[command, "--port", port]).failed(1, &["--port"]);
    }
    let connect = ["shell", "--connect", port, "-c", "pwd"];
    Folder::new().run(&connect).failed(1, &[&game.url, "401"]);
    let ran = Folder::new().run(&[&connect[..], &["--token", "sesame"]].concat());
    assert_eq!(ran.succeeded(), "\"#0\"\n");
    let secure = game.url.replace("http", "https");
    Folder::new().run(&["shell", "--connect", &secure]).failed(2, &["http://"]);
    Folder::new().run(&["shell", "scene.flecs", "--connect", port]).failed(2, &["--connect"]);
}

#[test]
fn the_demo_serves_and_its_picture_is_downloaded() {
    let (game, folder) = (Game::start(&["demo"]), Folder::new().with("resource-1.png", "mine"));
    let ran = folder.run(&["shell", "--connect", &game.url, "-c", "capture"]);
    assert!(ran.stderr.contains("resource-2.png"), "{ran:?}");
    crate::demo::shows_the_battle(&folder.0.path().join("resource-2.png"));
    assert_eq!(std::fs::read(folder.0.path().join("resource-1.png")).unwrap(), b"mine");
    assert!(!game.folder.0.path().join(".flecs").exists());
}

#[cfg(unix)]
#[test]
fn the_prompt_completes_from_the_game() {
    let (game, folder) = (Game::on_scene(), Folder::new());
    let mut terminal = crate::prompt::Terminal::open(&folder, &["shell", "--connect", &game.url]);
    assert_eq!(terminal.enter("cd ba\t\r"), "\"bay\"");
    terminal.until("bay$ ");
    assert_eq!(terminal.enter("set w\tDept\t\t\t5}\r"), r#"{"Depth": {"m": 5}}"#);
    assert_eq!(terminal.leave(), Some(0));
    assert_eq!(game.ask("pwd"), "\"#0\"\n");
}

#[cfg(unix)]
#[test]
fn a_game_that_is_told_to_quit_leaves_its_prompt() {
    let folder = Folder::new();
    let (mut terminal, greeting) =
        crate::prompt::Terminal::start(&folder, &["demo", "--port", "0"], "1");
    let url = greeting.split_whitespace().find(|word| word.starts_with("http://")).unwrap();
    Folder::new().run(&["shell", "--connect", url, "-c", "quit"]).succeeded();
    terminal.until(crate::prompt::NOT_READING);
    assert_eq!(terminal.status(), Some(0));
}
