//! The three builds of the Ruby API, and what they share.

pub(crate) mod desktop;
pub(crate) mod gem;
mod host;
mod raylib;
pub(crate) mod web;

use crate::tools::{Options, Result, Toolchain, repository, run};
use std::path::PathBuf;
use std::process::Command;

const WEB_TARGET: &str = "wasm32-unknown-emscripten";

/// What the code is compiled for.
enum Platform {
    Native,
    Web(Toolchain),
}

impl Platform {
    fn name(&self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Web(_) => "web",
        }
    }

    fn command(&self, program: &str) -> Command {
        match self {
            Self::Native => Command::new(program),
            Self::Web(emscripten) => emscripten.command(program),
        }
    }

    /// The C compiler, and the flag that all code for the platform needs.
    fn compiler(&self) -> [&'static str; 2] {
        match self {
            Self::Native => ["cc", "-fPIC"],
            Self::Web(_) => ["emcc", "-fwasm-exceptions"],
        }
    }

    fn cc(&self) -> Command {
        let [program, flag] = self.compiler();
        let mut command = self.command(program);
        command.arg(flag);
        command
    }

    /// Builds the binding's Rust half as a static library.
    fn rust_library(&self, options: &Options) -> Result<PathBuf> {
        let mut folder = repository("target");
        let mut cargo = self.command("cargo");
        cargo.arg("build").arg("--manifest-path").arg(binding("Cargo.toml"));
        cargo.arg("--target-dir").arg(&folder);
        let mut profile = options.profile();
        if let Self::Web(_) = self {
            cargo.args(["--target", WEB_TARGET]);
            folder.push(WEB_TARGET);
            profile = if options.is_debug { profile } else { "browser" };
        }
        if !options.is_debug {
            cargo.args(["--profile", profile]);
        }
        run(&mut cargo)?;
        Ok(folder.join(profile).join("libmotes_ruby.a"))
    }
}

/// A path in the binding's folder.
fn binding(path: &str) -> PathBuf {
    repository("bindings/ruby").join(path)
}

/// The flags for the binding's own C.
const WARNINGS: [&str; 3] = ["-Wall", "-Wextra", "-Wno-unused-parameter"];

/// The flags for a native program or library that has the Rust half.
const NATIVE_LINK: [&str; 4] = ["-Wl,--gc-sections", "-lm", "-ldl", "-lpthread"];
