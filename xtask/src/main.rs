//! The builds and checks that need more than cargo: `cargo xtask TASK`. Each task is a file, and a row of [`TASKS`].

#![forbid(unsafe_code)]

mod c;
mod compat;
mod package;
mod portable;
mod ruby;
mod tools;
mod web;

use std::process::ExitCode;
use tools::{Options, Result};

struct Task {
    name: &'static str,
    /// How its operands are written. A task without any refuses them.
    operands: &'static str,
    makes: &'static str,
    run: fn(&Options) -> Result,
}

const TASKS: &[Task] = &[
    Task {
        name: "c",
        operands: "",
        makes: "the C headers and libraries, in target/c",
        run: c::run,
    },
    Task { name: "ruby", operands: "", makes: "the gem, in target/ruby", run: ruby::gem::run },
    Task { name: "mruby", operands: "", makes: "target/ruby/motes-rb", run: ruby::desktop::run },
    Task {
        name: "ruby-web",
        operands: "GAME.rb [FILE...]",
        makes: "a Ruby game as a site, in target/ruby/web",
        run: ruby::web::run,
    },
    Task { name: "web", operands: "", makes: "the playground, in target/web", run: web::run },
    Task {
        name: "features",
        operands: "",
        makes: "a check of each feature alone",
        run: portable::features,
    },
    Task {
        name: "targets",
        operands: "",
        makes: "a check of the oldest Rust, wasm and Windows",
        run: portable::targets,
    },
    Task {
        name: "package",
        operands: "",
        makes: "the crates' packages, and a trial of installing them",
        run: package::run,
    },
    Task {
        name: "compat",
        operands: "REVISION",
        makes: "a check of the Rust and C APIs against a commit",
        run: compat::run,
    },
];

fn main() -> ExitCode {
    let (flags, mut words): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|word| word.as_encoded_bytes().starts_with(b"-"));
    if flags.iter().any(|flag| flag == "--help" || flag == "-h") {
        print!("{}", usage());
        return ExitCode::SUCCESS;
    }
    let task = TASKS.iter().find(|task| words.first().is_some_and(|word| word == task.name));
    let task = task.filter(|task| task.operands.is_empty() == (words.len() == 1));
    let Some(task) = task.filter(|_| flags.iter().all(|flag| flag == "--debug")) else {
        eprint!("{}", usage());
        return ExitCode::from(2);
    };
    match (task.run)(&Options { is_debug: !flags.is_empty(), operands: words.split_off(1) }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask {}: {error}", task.name);
            ExitCode::FAILURE
        }
    }
}

fn usage() -> String {
    let mut text = String::from("Usage: cargo xtask TASK [--debug]\n\n");
    for Task { name, operands, makes, .. } in TASKS {
        text += &format!("  {:28}{makes}\n", format!("{name} {operands}"));
    }
    text + "\n--debug builds without optimisation. Downloads and toolchains are kept in target/tools,\n\
            or in $MOTES_TOOLS.\n"
}
