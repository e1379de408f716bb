//! Lines from a prompt or a pipe. They are read on a thread of their own and run between frames.

use crate::console::{Console, Waiting};
use crate::terminal::{self, Outcome, Stop};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

/// Runs the lines of stdin until it ends or the world quits.
pub(crate) fn serve(console: Console, waiting: Waiting) -> Outcome {
    if io::stdin().is_terminal() { prompt(console, waiting) } else { pipe(console, waiting) }
}

/// The first failure ends it. Blank lines are skipped.
fn pipe(mut console: Console, waiting: Waiting) -> Outcome {
    let (send_line, lines) = mpsc::sync_channel(0);
    // Never joined: after `quit` it may be waiting for a line that does not come.
    thread::spawn(move || io::stdin().lines().enumerate().any(|l| send_line.send(l).is_err()));
    while let Some((index, line)) = console.wait_for(&lines, waiting) {
        let line = line.map_err(|error| Stop::failure(format!("stdin:{}: {error}", index + 1)))?;
        match line.trim_start_matches('\u{feff}').trim() {
            "" => {}
            line => console.run(line)?,
        }
    }
    Ok(())
}

fn prompt(mut console: Console, waiting: Waiting) -> Outcome {
    let (send_line, lines) = mpsc::channel();
    let (send_prompt, prompts) = mpsc::channel();
    // The editor is always joined, since only it can put the terminal back as it was.
    thread::scope(|threads| {
        let editor = threads.spawn(move || edit(&prompts, &send_line));
        converse(&mut console, waiting, send_prompt, &lines)?;
        let edited = editor.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        edited.map_err(|error| Stop::failure(format!("can't read from the terminal: {error}")))
    })
}

/// Sends a prompt whenever it is ready for a line, so that results and prompts take turns.
fn converse(
    console: &mut Console,
    waiting: Waiting,
    prompts: Sender<String>,
    lines: &Receiver<String>,
) -> Outcome {
    while !console.has_quit() && prompts.send(console.prompt()).is_ok() {
        match console.wait_for(lines, waiting) {
            Some(line) if line.trim().is_empty() => {}
            Some(line) => match console.run(&line) {
                Err(failure @ Stop::Failure(_)) => _ = failure.report(),
                other => other?,
            },
            None if console.has_quit() => {
                terminal::print_message("\nThe world has quit. Press Enter.")
            }
            None => break,
        }
    }
    Ok(())
}

fn edit(prompts: &Receiver<String>, lines: &Sender<String>) -> rustyline::Result<()> {
    // The prompt goes to the terminal even if the results go to a file.
    let config = Config::builder().auto_add_history(true).behavior(Behavior::PreferTerm);
    let mut editor = DefaultEditor::with_config(config.build())?;
    for prompt in prompts {
        let line = match editor.readline(&prompt) {
            Err(ReadlineError::Interrupted) => String::new(),
            Err(ReadlineError::Eof) => break,
            line => line?,
        };
        if lines.send(line).is_err() {
            break;
        }
    }
    Ok(())
}
