//! The program, driven through its binary.

mod connect;
mod demo;
mod editing;
mod files;
mod limits;
mod lines;
mod manual;
#[cfg(unix)]
mod prompt;
mod query;
mod saves;
mod tutorial;

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

/// How long a test waits for the program before it gives up.
const PATIENCE: Duration = Duration::from_secs(60);

const SCENE: &str = "struct Depth(m: f32)\nbay {\n  wreck { Depth: {12} }\n}\n";

/// A folder to run the program in. It has `scene.flecs`.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap()).with("scene.flecs", SCENE)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), contents).unwrap();
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_motes"));
        command.args(arguments).current_dir(&self.0).env_remove("MOTES_TOKEN");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe(arguments, b"")
    }

    fn pipe(&self, arguments: &[&str], input: &[u8]) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|o| String::from_utf8(o).unwrap());
        Ran { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    fn succeeded(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""));
        self.stdout
    }

    /// Gives what was printed before the failure.
    #[track_caller]
    fn failed(self, status: i32, mentions: &[&str]) -> String {
        assert_eq!(self.status, Some(status), "{self:?}");
        assert!(mentions.iter().all(|mention| self.stderr.contains(mention)), "{self:?}");
        self.stdout
    }
}
