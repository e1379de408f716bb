//! The prompt, through a pseudo-terminal.

use crate::{Folder, PATIENCE};
use pty_process::blocking::{self as pty, Pty};
use std::io::{Read, Write};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// The editor turns bracketed paste on when it starts to read, and off when it ends.
const READING: &str = "\u{1b}[?2004h";
pub(crate) const NOT_READING: &str = "\u{1b}[?2004l";

pub(crate) struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    output: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Terminal {
    /// Starts the program without colour, and waits for its prompt.
    pub(crate) fn open(folder: &Folder, arguments: &[&str]) -> Self {
        Self::start(folder, arguments, "1").0
    }

    /// Also gives what is printed before the prompt.
    pub(crate) fn start(folder: &Folder, arguments: &[&str], no_color: &str) -> (Self, String) {
        let (pty, terminal) = pty::open().unwrap();
        pty.resize(pty_process::Size::new(50, 60)).unwrap();
        let command = pty::Command::new(env!("CARGO_BIN_EXE_motes")).args(arguments);
        let command = command
            .current_dir(&folder.0)
            .env("MOTES_HISTORY", "history")
            .env_remove("MOTES_TOKEN");
        let child = command.env("TERM", "xterm").env("NO_COLOR", no_color).spawn(terminal).unwrap();
        let (pty, (send, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*reader).read(&mut bytes) {
                _ = send.send(bytes[..count].to_vec());
            }
        });
        let mut terminal = Self { pty, child, output, unread: Vec::new() };
        let greeting = terminal.until(READING);
        (terminal, greeting)
    }

    fn press(&mut self, keys: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
    }

    /// What is printed up to a text.
    #[track_caller]
    pub(crate) fn until(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(at) = self.unread.windows(text.len()).position(|it| it == text.as_bytes()) {
                let read: Vec<_> = self.unread.drain(..at + text.len()).collect();
                return String::from_utf8_lossy(&read[..at]).replace("\r\n", "\n");
            }
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(_) => panic!("no {text:?} in {:?}", String::from_utf8_lossy(&self.unread)),
            }
        }
    }

    /// Presses keys that end a line, and gives what is printed before the next prompt.
    #[track_caller]
    pub(crate) fn enter(&mut self, keys: &str) -> String {
        self.press(keys);
        self.until(NOT_READING);
        self.until(READING).trim().to_owned()
    }

    /// Presses Ctrl-D, and gives the exit status.
    pub(crate) fn leave(mut self) -> Option<i32> {
        self.press("\u{4}");
        self.status()
    }

    pub(crate) fn status(mut self) -> Option<i32> {
        let deadline = Instant::now() + PATIENCE;
        while self.child.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "the program does not end");
            std::thread::sleep(Duration::from_millis(10));
        }
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

fn on_scene(folder: &Folder) -> Terminal {
    Terminal::open(folder, &["shell", "scene.flecs"])
}

#[test]
fn tab_completes_commands_paths_components_and_members() {
    let folder = Folder::new();
    let mut terminal = on_scene(&folder);
    assert_eq!(terminal.enter("pw\t\r"), "\"#0\"");
    assert_eq!(terminal.enter("set ba\t\tDept\t\t\t40}\r"), r#"{"Depth": {"m": 40}}"#);
    terminal.press("sche\t");
    terminal.until("schema_value  Shows a type's default value");
}

#[test]
fn it_goes_on_after_a_failure_and_after_ctrl_c() {
    let folder = Folder::new();
    let mut terminal = on_scene(&folder);
    assert_eq!(terminal.enter("cd bay; frob; cd\r"), "\"bay\"\nunknown command 'frob'; try 'help'");
    terminal.until("bay$ ");
    assert_eq!(terminal.enter("rm wreck\u{3}"), "");
    assert_eq!(terminal.enter("eval (1 +\r\u{3}"), "");
    assert_eq!(terminal.enter("ls\r"), r#"["bay.wreck"]"#);
    assert_eq!(terminal.leave(), Some(0));
}

#[test]
fn an_entry_may_take_several_lines_and_a_paste_several_entries() {
    let folder = Folder::new();
    let mut terminal = on_scene(&folder);
    assert_eq!(terminal.enter("set bay Depth {\rm: 3\r}\r"), r#"{"Depth": {"m": 3}}"#);
    let pasted = terminal.enter("\u{1b}[200~cd bay\neval [1,\n2][1]\n\u{1b}[201~\r");
    assert_eq!(pasted, "\"bay\"\n{\"i64\": 2}");
}

#[test]
fn the_history_lasts_and_can_be_searched() {
    let folder = Folder::new();
    let mut first = on_scene(&folder);
    ["eval 6*7\r", "eval (1 +\r1)\r", " eval 99\r"].iter().for_each(|keys| _ = first.enter(keys));
    first.press("exit\r");
    assert_eq!(first.status(), Some(0));
    let mut second = on_scene(&folder);
    assert_eq!(second.enter("\u{1b}[A\r"), r#"{"i64": 2}"#);
    assert_eq!(second.enter("\u{12}6*\r"), r#"{"i64": 42}"#);
}

#[test]
fn results_are_indented_cut_and_coloured() {
    let folder = Folder::new().with("many.flecs", "crowd { for i in 0..250 { \"e$i\" {} } }");
    let mut plain = Terminal::open(&folder, &["shell", "many.flecs"]);
    let list = plain.enter("ls crowd\r");
    assert!(list.starts_with("[\n  \"crowd.e0\",  \"crowd.e1\","), "{list}");
    assert!(list.ends_with("\n  ... 150 more, 250 in all\n]"), "{list}");
    assert!(list.lines().all(|line| line.len() <= 60));
    let mut coloured = Terminal::start(&folder, &["shell"], "").0;
    assert_eq!(coloured.enter("pwd\r"), "\u{1b}[32m\"#0\"\u{1b}[0m");
}

#[test]
fn a_name_never_steers_the_terminal() {
    let folder = Folder::new().with("odd.flecs", "den { \"x\u{1b}]0;t\u{7}\u{9b}\" {} }");
    let mut terminal = Terminal::open(&folder, &["shell", "odd.flecs"]);
    terminal.press("tree den; script_read odd; cd den.\t; get . den\r");
    let shown = terminal.until("is not a type") + &terminal.until("$ ");
    assert!(shown.contains(r"den.x\u{1b}]0;t\u{7}\u{9b}"), "{shown:?}");
    assert!(!shown.contains("\u{1b}]") && !shown.contains(['\u{7}', '\u{9b}']), "{shown:?}");
}

#[test]
fn a_watched_script_may_start_broken() {
    let folder = Folder::new().with("live.flecs", "buoy {");
    let mut terminal = Terminal::open(&folder, &["shell", "--watch", "live.flecs"]);
    assert!(terminal.enter("script_errors\r").contains("live.flecs:1:"));
    let folder = folder.with("live.flecs", "buoy {}\nbuoy { Missing }");
    terminal.until("live.flecs:2:");
    let _folder = folder.with("live.flecs", "buoy {}");
    let deadline = Instant::now() + PATIENCE;
    while terminal.enter("script_errors\r") != "[]" {
        assert!(Instant::now() < deadline);
    }
    assert_eq!(terminal.enter("find buoy\r"), r#"["buoy"]"#);
}
