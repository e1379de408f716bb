//! The shell and the remote API, without a disk or a socket.

use crate::checks::{encoding_for, is_json, is_printable, survives_saving};
use crate::game::{self, DT};
use motes_remote::{Limits, Request, respond};
use motes_script::{Naming, Scripts, Source};
use motes_shell::{Files, Layout, SessionOptions, Sessions};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io;

#[derive(Default)]
struct InMemory(RefCell<HashMap<String, Vec<u8>>>);

impl Files for InMemory {
    fn locate(&self, name: &str) -> io::Result<String> {
        Ok(name.to_owned())
    }

    fn replace(&self, path: &str, contents: &[u8]) -> io::Result<()> {
        self.0.borrow_mut().insert(path.to_owned(), contents.to_vec());
        Ok(())
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.borrow().get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

/// Up to 16 lines. `step` may run 100,000 frames, so lines that could ask for many are left out.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let is_quick = |line: &&str| {
        let counts = line.split("step").skip(1).map(|rest| rest.split(';').next().unwrap_or(""));
        counts.map(str::trim).all(|count| count.len() <= 2)
    };
    text.lines().take(16).filter(is_quick)
}

/// Lines for one session. Each is also completed, and its results are laid out. After a NUL comes a
/// script that makes another world for them.
pub fn command_line(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (text, mut world) = match text.split_once('\0') {
        Some((text, code)) => {
            let mut world = game::empty();
            _ = world.add_script(&Source::file("scene.flecs", code), Naming::Stem);
            (text, world)
        }
        None => (&*text, game::new()),
    };
    world.set_shell_files(InMemory::default());
    let session = world.open_session(&SessionOptions::default()).unwrap();
    for line in lines(text) {
        for cursor in [line.len() / 2, line.len()] {
            let completions = world.complete(session, line, cursor);
            assert!(line.is_char_boundary(completions.start), "a completion splits a character");
        }
        // Each command begins with this.
        world.step_scripts().unwrap();
        let before = world.digest();
        let reply = world.run_line(session, line);
        reply.errors.iter().for_each(|error| is_printable(error));
        for output in reply.outputs() {
            is_json(output.json().as_bytes());
            Layout::default().rows(output.type_path(), output.json());
        }
        // What `new` or a script's broken code has made is deleted again, but its handle is spent.
        let may_spend = ["new", "script_reload"].iter().any(|word| line.contains(word));
        if !reply.errors.is_empty() && reply.results == [None] && !may_spend {
            assert_eq!(world.digest(), before, "a failed command changes the world: {reply:?}");
        }
    }
    world.progress(DT);
    survives_saving(&mut world, encoding_for(input));
}

/// Requests, one to a line: a method, a target and a body, with spaces between. `SESSION` in a
/// target stands for an open session, and a NUL in a body for a line break.
pub fn remote(input: &[u8]) {
    let (text, mut world, mut limits) =
        (String::from_utf8_lossy(input), game::new(), Limits::default());
    world.set_shell_files(InMemory::default());
    (limits.query_steps, limits.reply_bytes) = (5_000, 1 << 20);
    motes_remote::import(&mut world, limits).unwrap();
    let opened = respond(&mut world, &Request::new("PUT", "/shell/session"));
    let opened: serde_json::Value = serde_json::from_slice(&opened.body).unwrap();
    let session = opened["session"].to_string().replace('"', "");
    for line in lines(&text) {
        let Some((method, rest)) = line.split_once(' ') else {
            world.progress(DT);
            continue;
        };
        let (target, body) = rest.split_once(' ').unwrap_or((rest, ""));
        let (target, body) = (target.replace("SESSION", &session), body.replace('\0', "\n"));
        let before = world.digest();
        let reply = respond(&mut world, &Request::new(method, &target).body(body.as_bytes()));
        assert_ne!(reply.status, 500, "{}", String::from_utf8_lossy(&reply.body));
        if reply.content_type == "application/json" && !reply.body.is_empty() {
            is_json(&reply.body);
        }
        if method == "GET" && !target.contains("call") {
            assert_eq!(world.digest(), before, "reading changes the world");
        }
    }
    survives_saving(&mut world, encoding_for(input));
}
