//! The line editor, on a thread of its own so that the world runs while the user types.

use crate::assistant::Assistant;
use crate::terminal::{self, Outcome, Stop};
use motes::shell::Completions;
use rustyline::config::BellStyle;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Behavior, ColorMode, CompletionType, Config, ExternalPrinter};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::{env, thread};

const HISTORY_LINES: usize = 5000;

/// What the editor needs from the thread that has the world.
pub(crate) enum Request {
    Complete(String, Sender<Completions>),
    Run(String),
    Leave(Outcome),
}

pub(crate) struct Editor {
    prompts: Sender<String>,
    /// While it is, it has the terminal in raw mode.
    is_reading: bool,
    #[cfg(unix)]
    modes: Option<rustix::termios::Termios>,
}

impl Editor {
    pub(crate) fn start() -> (Self, Receiver<Request>) {
        let ((prompts, prompted), (send, requests)) = (mpsc::channel(), mpsc::channel());
        let editor = Self {
            prompts,
            is_reading: false,
            #[cfg(unix)]
            modes: rustix::termios::tcgetattr(io::stdin()).ok(),
        };
        // Never joined: the world may quit while it waits for a key.
        thread::spawn(move || {
            let unreadable = |error| Stop::failure(format!("can't read the terminal: {error}"));
            let outcome = edit(&prompted, &send).map_err(unreadable);
            _ = send.send(Request::Leave(outcome));
        });
        (editor, requests)
    }

    /// Has it read a line.
    pub(crate) fn ask(&mut self, prompt: String) {
        self.is_reading = self.prompts.send(prompt).is_ok();
    }

    pub(crate) fn has_answered(&mut self) {
        self.is_reading = false;
    }
}

/// Nothing can interrupt the editor, so the terminal is put back over its head.
impl Drop for Editor {
    fn drop(&mut self) {
        terminal::divert_interjections(None);
        #[cfg(unix)]
        if let Some(modes) = self.modes.as_ref().filter(|_| self.is_reading) {
            const END_BRACKETED_PASTE: &[u8] = b"\x1b[?2004l\n";
            _ = rustix::termios::tcsetattr(
                io::stdin(),
                rustix::termios::OptionalActions::Now,
                modes,
            );
            _ = rustix::io::write(io::stdin(), END_BRACKETED_PASTE);
        }
    }
}

fn edit(prompts: &Receiver<String>, requests: &Sender<Request>) -> rustyline::Result<()> {
    let config = Config::builder()
        // The prompt goes to the terminal even if the results go to a file.
        .behavior(Behavior::PreferTerm)
        .max_history_size(HISTORY_LINES)?
        .history_ignore_space(true)
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .bell_style(BellStyle::None)
        // The assistant filters the line even where it adds no colour.
        .color_mode(ColorMode::Forced);
    let mut editor = rustyline::Editor::<_, FileHistory>::with_config(config.build())?;
    let world = requests.clone();
    editor.set_helper(Some(Assistant::new(Box::new(move |typed| {
        let (reply, replies) = mpsc::channel();
        world.send(Request::Complete(typed.to_owned(), reply)).ok()?;
        replies.recv().ok()
    }))));
    if let Some(printer) =
        editor.create_external_printer().ok().filter(|_| io::stderr().is_terminal())
    {
        print_above_prompt(printer);
    }
    let mut file = history_file();
    use_history(&mut file, |path| if path.exists() { editor.load_history(path) } else { Ok(()) });
    for prompt in prompts {
        let line = match editor.readline(&prompt) {
            Err(ReadlineError::Interrupted) => String::new(),
            Err(ReadlineError::Eof) => break,
            Ok(line) if line.trim() == "exit" => break,
            line => line?,
        };
        if editor.add_history_entry(line.trim_end())? {
            use_history(&mut file, |path| editor.append_history(path));
        }
        if requests.send(Request::Run(line)).is_err() {
            break;
        }
    }
    Ok(())
}

/// Printing waits for the editor, which may be waiting for the world. So it has a thread too.
fn print_above_prompt(mut printer: impl ExternalPrinter + Send + 'static) {
    let (send, messages) = mpsc::channel();
    terminal::divert_interjections(Some(send));
    thread::spawn(move || messages.iter().try_for_each(|message| printer.print(message)));
}

fn history_file() -> Option<PathBuf> {
    match env::var_os("MOTES_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => Some(env::home_dir()?.join(".motes_history")),
    }
}

/// A file that fails is reported once, and then left alone.
fn use_history(file: &mut Option<PathBuf>, access: impl FnOnce(&PathBuf) -> rustyline::Result<()>) {
    if let Some((path, Err(error))) = file.as_ref().map(|path| (path, access(path))) {
        terminal::print_note(&format!("the history is not kept in {}: {error}", path.display()));
        *file = None;
    }
}
