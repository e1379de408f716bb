//! The program's command line.

use crate::query::Question;
use crate::terminal::{Outcome, Stop};
use clap::{Args, Parser, value_parser};

const MAX_THREADS: i64 = 1024;

/// Runs and checks Flecs scripts, and opens a shell on a world.
///
/// Results go to stdout as JSON, one on each line, and messages go to stderr. The exit status is 1
/// for bad input or a failed command, and 2 for bad usage.
#[derive(Parser)]
#[command(name = "motes", version)]
pub(crate) enum Command {
    /// Run the built-in battle under a prompt; with any option, act as `run` does
    Demo {
        /// How many threads run the parallel systems; the results are the same for any number
        #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
        threads: Option<u16>,
        #[command(flatten)]
        steps: Steps,
    },
    /// Open a shell on a world of its own; without a terminal, read the lines from stdin
    Shell {
        /// Scripts to load first, in order
        #[arg(value_name = "FILE")]
        files: Vec<String>,
        /// Reload a script in place when its file, or one that it includes, is saved
        #[arg(long)]
        watch: bool,
    },
    /// Load scripts, run frames, then run shell commands
    Run {
        /// Scripts to load, in order
        #[arg(value_name = "FILE", required_unless_present = "lines")]
        files: Vec<String>,
        #[command(flatten)]
        steps: Steps,
    },
    /// Run scripts once, and print the world as JSON
    Dump {
        /// Scripts to run, in order
        #[arg(value_name = "FILE", required = true)]
        files: Vec<String>,
    },
    /// Run scripts once, and print the results of a query as JSON
    Query(Question),
    /// Report what is wrong with scripts
    Check {
        /// Scripts to check; each sees what those before it define
        #[arg(value_name = "FILE", required = true)]
        files: Vec<String>,
        /// Only parse them
        #[arg(long)]
        syntax: bool,
    },
}

/// What happens to a world once it is loaded.
#[derive(Args)]
pub(crate) struct Steps {
    /// Run this many frames of 1/60 s, as fast as possible, before the commands
    #[arg(long, value_name = "N")]
    pub(crate) frames: Option<u64>,
    /// A line of shell commands; may be repeated
    #[arg(short = 'c', long = "command", value_name = "LINE", allow_hyphen_values = true)]
    pub(crate) lines: Vec<String>,
}

pub(crate) fn parse() -> Outcome<Command> {
    Command::try_parse().map_err(|error| match error.use_stderr() {
        true => Stop::Usage(error.to_string()),
        false => error.print().map_or_else(Stop::from_output, |()| Stop::Done),
    })
}
