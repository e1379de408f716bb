//! The program's command line.

use crate::connect::parse_url;
use crate::display::Display;
use crate::query::Question;
use crate::server::Server;
use crate::terminal::{Outcome, Stop};
use clap::{Args, CommandFactory, Parser, ValueHint, value_parser};
use std::io::Write;

const MAX_THREADS: i64 = 1024;

/// Runs and checks Flecs scripts, and opens a shell on a world.
///
/// Results go to stdout as JSON, one on each line, and messages go to stderr. The exit status is 1
/// for bad input or a failed command, and 2 for bad usage.
#[derive(Parser)]
#[command(name = "motes", version)]
pub(crate) enum Command {
    /// Run the built-in battle under a prompt, and serve it; with --frames or -c, act as `run` does
    Demo {
        /// How many threads run the parallel systems; the results are the same for any number
        #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
        threads: Option<u16>,
        #[command(flatten)]
        steps: Steps,
        #[command(flatten)]
        server: Server,
    },
    /// Load scripts and run them at 60 Hz, for the inspector and `shell --connect`
    Serve {
        #[command(flatten)]
        scene: Scene,
        #[command(flatten)]
        server: Server,
    },
    /// Open a shell on a world of its own or on running games; without a terminal, read stdin
    Shell(Shell),
    /// Load scripts, run frames, then run shell commands
    Run {
        /// Scripts to load, in order
        #[arg(value_name = "FILE", value_hint = ValueHint::FilePath, required_unless_present = "lines")]
        files: Vec<String>,
        #[command(flatten)]
        steps: Steps,
    },
    /// Run scripts once, and print the world as JSON
    Dump {
        /// Scripts to run, in order
        #[arg(value_name = "FILE", value_hint = ValueHint::FilePath, required = true)]
        files: Vec<String>,
    },
    /// Run scripts once, and print the results of a query as JSON
    Query(Question),
    /// Report what is wrong with scripts
    Check {
        /// Scripts to check; each sees what those before it define
        #[arg(value_name = "FILE", value_hint = ValueHint::FilePath, required = true)]
        files: Vec<String>,
        /// Only parse them
        #[arg(long)]
        syntax: bool,
    },
    /// Print what differs between two saves or two recordings, as JSON
    Diff(crate::diff::Pair),
    /// Print a script that makes your Unix shell or PowerShell complete this program's arguments
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct Shell {
    #[command(flatten)]
    pub(crate) scene: Scene,
    /// Work on the game at this URL or local port; may be repeated, and each line goes to all
    #[arg(long, value_name = "URL", num_args = 1.., value_parser = parse_url, conflicts_with = "Scene")]
    pub(crate) connect: Vec<String>,
    /// The token that the games ask for
    #[arg(long, env = "MOTES_TOKEN", hide_env_values = true)]
    pub(crate) token: Option<String>,
    /// Run this line instead of reading any; may be repeated
    #[arg(short = 'c', long = "command", value_name = "LINE", allow_hyphen_values = true)]
    pub(crate) lines: Vec<String>,
    #[command(flatten)]
    pub(crate) display: Display,
}

/// The scripts of a world that keeps running.
#[derive(Args)]
pub(crate) struct Scene {
    /// Scripts to load first, in order
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) files: Vec<String>,
    /// Reload a script in place when its file, or one that it includes, is saved
    #[arg(long)]
    pub(crate) watch: bool,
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
    #[command(flatten)]
    pub(crate) display: Display,
}

pub(crate) fn print_completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "motes", &mut script);
    std::io::stdout().write_all(&script).map_err(Stop::from_output)
}

pub(crate) fn parse() -> Outcome<Command> {
    Command::try_parse().map_err(|error| match error.use_stderr() {
        true => Stop::Usage(error.to_string()),
        false => error.print().map_or_else(Stop::from_output, |()| Stop::Done),
    })
}
