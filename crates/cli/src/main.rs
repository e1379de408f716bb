//! The `motes` program.

#![forbid(unsafe_code)]

mod arguments;
mod assistant;
mod connect;
mod diff;
mod display;
mod editor;
mod files;
mod input;
mod local;
mod query;
mod server;
mod signals;
mod target;
mod terminal;

use arguments::{Command, Shell, Steps};
use connect::Games;
use display::Display;
use input::Input;
use local::{FPS, Local};
use motes::World;
use motes::reflect::json::{self, WorldOptions};
use motes::script::Naming;
use server::Server;
use std::io::IsTerminal;
use std::process::ExitCode;
use target::Target;
use terminal::{Outcome, Stop};

fn main() -> ExitCode {
    arguments::parse().and_then(execute).map_or_else(Stop::report, |()| ExitCode::SUCCESS)
}

fn execute(command: Command) -> Outcome {
    let mut world = files::new_world()?;
    match command {
        Command::Demo { threads, steps, server } => demo(world, threads, steps, server),
        Command::Serve { scene, server } => {
            // First, since it brings modules that the scripts may name.
            let address = server.start(&mut world)?;
            let watcher = files::load(&mut world, &scene.files, Naming::File, scene.watch)?;
            mark_level(&mut world);
            let mut input = Input::new(Local::running(world)?.watching(watcher))?;
            terminal::print_json(&format!("listening on http://{address}"))?;
            print_inspector(address);
            input.idle()
        }
        Command::Run { files, steps } => {
            files::load(&mut world, &files, Naming::Stem, false)?;
            mark_level(&mut world);
            run(world, &steps)
        }
        Command::Shell(options) => shell(world, options),
        Command::Completions { shell } => arguments::print_completions(shell),
        Command::Dump { files } => {
            files.iter().try_for_each(|file| files::run_once(&mut world, file))?;
            let mut options = WorldOptions::default();
            options.modules = true;
            terminal::print_json(&json::world(&world, &options)?)
        }
        Command::Diff(pair) => diff::print(&pair),
        Command::Query(question) => query::answer(world, &question),
        Command::Check { files, syntax: true } => {
            files::check_each(&files, |file| files::parse(&world, file))
        }
        Command::Check { files, syntax: false } => {
            files::check_each(&files, |file| files::run_once(&mut world, file))
        }
    }
}

/// A world that can't be saved still runs; `save` then tells why.
fn mark_level(world: &mut World) {
    _ = motes::save::Saves::mark_level(world);
}

fn print_inspector(address: std::net::SocketAddr) {
    terminal::print_note(&format!("  in a browser: http://{address}/inspector/"));
}

fn demo(mut world: World, threads: Option<u16>, steps: Steps, server: Server) -> Outcome {
    if let Some(count) = threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count.into()).build_global();
        pool.map_err(|error| Stop::failure(format!("can't start {count} threads: {error}")))?;
    }
    motes_demo::install(&mut world)?;
    mark_level(&mut world);
    if steps.frames.is_some() || !steps.lines.is_empty() {
        return run(world, &steps);
    }
    let address = server.start(&mut world)?;
    terminal::print_message(&format!("listening on http://{address}"));
    terminal::print_note(&format!("  in another terminal: motes shell --connect {address}"));
    print_inspector(address);
    terminal::print_message(
        "Two fleets are fighting. Try these; `help` has more, and `quit` leaves.",
    );
    motes_demo::HINT.lines().for_each(|line| terminal::print_message(&format!("  {line}")));
    let mut input = Input::new(Local::running(world)?)?;
    // With nothing on stdin, as in the background, it is there to be connected to.
    if input.read(steps.display)? { Ok(()) } else { input.idle() }
}

fn shell(mut world: World, options: Shell) -> Outcome {
    let Shell { scene, connect, token, lines, display } = options;
    let is_prompted = lines.is_empty() && std::io::stdin().is_terminal();
    if !connect.is_empty() {
        let games = Games::connect(&connect, token.as_deref(), is_prompted)?;
        if is_prompted {
            terminal::print_note("Connected. Ctrl-D leaves; `quit` ends the game itself.");
        }
        return converse(games, &lines, display);
    }
    let watcher = files::load(&mut world, &scene.files, Naming::Stem, scene.watch)?;
    mark_level(&mut world);
    let local = if is_prompted { Local::running(world)? } else { Local::resting(world) };
    converse(local.watching(watcher), &lines, display)
}

/// Runs the lines or, if there are none, those of stdin.
fn converse(target: impl Target, lines: &[String], display: Display) -> Outcome {
    match lines {
        [] => Input::new(target)?.read(display).map(drop),
        _ => run_lines(target, lines, &display),
    }
}

fn run_lines(mut target: impl Target, lines: &[String], display: &Display) -> Outcome {
    lines.iter().try_for_each(|line| target.run(line, display))?;
    target.verdict()
}

/// Runs the frames as fast as it can, and then the lines.
fn run(mut world: World, steps: &Steps) -> Outcome {
    for _ in 0..steps.frames.unwrap_or(0) {
        if !world.progress(FPS.recip()) {
            break;
        }
    }
    run_lines(Local::resting(world), &steps.lines, &steps.display)
}
