//! The `motes` program.

#![forbid(unsafe_code)]

mod arguments;
mod console;
mod files;
mod input;
mod query;
mod terminal;

use arguments::{Command, Steps};
use console::{Console, Waiting};
use motes::World;
use motes::reflect::json::{self, WorldOptions};
use std::io::IsTerminal;
use std::process::ExitCode;
use terminal::{Outcome, Stop};

/// The rate at which worlds run, and for which `--frames` stands.
const FPS: f32 = 60.0;

fn main() -> ExitCode {
    arguments::parse().and_then(execute).map_or_else(Stop::report, |()| ExitCode::SUCCESS)
}

fn execute(command: Command) -> Outcome {
    let mut world = files::new_world()?;
    match command {
        Command::Demo { threads, steps } => demo(world, threads, &steps),
        Command::Run { files, steps } => {
            files::load(&mut world, &files)?;
            run(world, &steps)
        }
        Command::Shell { files, watch } => {
            let watcher = watch.then(|| motes::ScriptWatcher::new(&mut world)).transpose()?;
            files::load(&mut world, &files)?;
            let is_typed = std::io::stdin().is_terminal();
            input::serve(
                Console::open(world)?.watching(watcher),
                if is_typed { Waiting::Runs } else { Waiting::Rests },
            )
        }
        Command::Dump { files } => {
            files.iter().try_for_each(|file| files::run_once(&mut world, file))?;
            let mut options = WorldOptions::default();
            options.modules = true;
            terminal::print_json(&json::world(&world, &options)?)
        }
        Command::Query(question) => query::answer(world, &question),
        Command::Check { files, syntax: true } => {
            files::check_each(&files, |file| files::parse(&world, file))
        }
        Command::Check { files, syntax: false } => {
            files::check_each(&files, |file| files::run_once(&mut world, file))
        }
    }
}

fn demo(mut world: World, threads: Option<u16>, steps: &Steps) -> Outcome {
    if let Some(count) = threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count.into()).build_global();
        pool.map_err(|error| Stop::failure(format!("can't start {count} threads: {error}")))?;
    }
    motes_demo::install(&mut world)?;
    if threads.is_some() || steps.frames.is_some() || !steps.lines.is_empty() {
        return run(world, steps);
    }
    terminal::print_message(
        "Two fleets are fighting. Try these; `help` has more, and `quit` leaves.",
    );
    motes_demo::HINT.lines().for_each(|line| terminal::print_message(&format!("  {line}")));
    input::serve(Console::open(world)?, Waiting::Runs)
}

/// Runs the frames as fast as it can, and then the lines.
fn run(mut world: World, steps: &Steps) -> Outcome {
    for _ in 0..steps.frames.unwrap_or(0) {
        if !world.progress(FPS.recip()) {
            break;
        }
    }
    let mut console = Console::open(world)?;
    steps.lines.iter().try_for_each(|line| console.run(line))
}
