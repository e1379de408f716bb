//! Lines from a prompt or a pipe. They are read on a thread of their own and run between frames.

use crate::display::Display;
use crate::editor::{Editor, Request};
use crate::signals::Signals;
use crate::target::Target;
use crate::terminal::{Outcome, Stop};
use motes::shell::{self, is_complete};
use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;

/// The most bytes and lines in one entry from a pipe. Each of its lines may cost a pass over it.
const MAX_ENTRY_BYTES: usize = 16 << 20;
const MAX_ENTRY_LINES: usize = 10_000;

/// Feeds a target with the lines of stdin, and keeps it going in between.
pub(crate) struct Input<T> {
    target: T,
    signals: Signals,
}

impl<T: Target> Input<T> {
    pub(crate) fn new(target: T) -> Outcome<Self> {
        Ok(Self { target, signals: Signals::catch()? })
    }

    /// Runs lines until stdin ends or the target quits. Returns whether stdin had anything to say.
    pub(crate) fn read(&mut self, display: Display) -> Outcome<bool> {
        match io::stdin().is_terminal() {
            true => self.prompt(&display.lasting()).map(|()| true),
            false => self.pipe(&display.lasting()),
        }
    }

    /// Keeps the target going until it quits.
    pub(crate) fn idle(&mut self) -> Outcome {
        let (_sender, nothing) = mpsc::channel::<()>();
        self.wait_for(&nothing).map(drop)
    }

    /// The next message. There is none once the sender is gone, or the target has quit.
    fn wait_for<M>(&mut self, messages: &Receiver<M>) -> Outcome<Option<M>> {
        while !self.target.has_quit() {
            self.signals.check()?;
            match messages.recv_timeout(self.target.idle()) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return Ok(received.ok()),
            }
        }
        Ok(None)
    }

    /// The first failure ends it.
    fn pipe(&mut self, display: &Display) -> Outcome<bool> {
        let (send_line, lines) = mpsc::sync_channel(0);
        // Never joined: after `quit` it may be waiting for a line that does not come.
        thread::spawn(move || piped_lines().zip(1..).any(|l| send_line.send(l).is_err()));
        let (mut entry, mut has_lines, mut first) = (Entry::default(), false, 1);
        while let Some((line, number)) = self.wait_for(&lines)? {
            let unreadable =
                |why: &dyn ToString| Stop::failure(format!("stdin:{number}: {}", why.to_string()));
            let line = line.map_err(|error| unreadable(&error))?;
            if entry.0.is_empty() {
                first = number;
            }
            if entry.0.len() + line.len() > MAX_ENTRY_BYTES || number - first >= MAX_ENTRY_LINES {
                let most = format!("{MAX_ENTRY_BYTES} bytes and {MAX_ENTRY_LINES} lines");
                return Err(Stop::failure(format!("stdin:{first}: a command has at most {most}")));
            }
            let line = String::from_utf8(line).map_err(|_| unreadable(&"the line is not UTF-8"))?;
            // As white space, it would make the next command this one's arguments.
            if line.trim_end().contains('\r') {
                return Err(unreadable(&"a line must end with LF or CRLF, not with CR alone"));
            }
            has_lines = true;
            if let Some(line) = entry.add(line.trim_start_matches('\u{feff}')) {
                self.target.run(&line, display)?;
            }
        }
        if !entry.0.is_empty() && !self.target.has_quit() {
            self.target.run(&entry.0, display)?;
        }
        self.target.verdict().map(|()| has_lines)
    }

    /// Results and prompts take turns: the editor gets a prompt once a line has run.
    fn prompt(&mut self, display: &Display) -> Outcome {
        let (mut editor, requests) = Editor::start();
        editor.ask(shell::prompt(&self.target.scope()));
        while let Some(request) = self.wait_for(&requests)? {
            match request {
                Request::Complete(typed, reply) => _ = reply.send(self.target.complete(&typed)),
                Request::Run(text) => {
                    editor.has_answered();
                    self.run_typed(&text, display)?;
                    self.signals.forget_interrupt();
                    if !self.target.has_quit() {
                        editor.ask(shell::prompt(&self.target.scope()));
                    }
                }
                Request::Leave(outcome) => {
                    editor.has_answered();
                    return outcome;
                }
            }
        }
        Ok(())
    }

    /// A paste may hold many lines. A failure stops those, but not the prompt.
    fn run_typed(&mut self, text: &str, display: &Display) -> Outcome {
        let mut entry = Entry::default();
        let mut lines = text.lines().filter_map(|line| entry.add(line));
        match lines.try_for_each(|line| self.target.run(&line, display)) {
            Err(failure @ Stop::Failure(_)) => _ = failure.report(),
            other => other?,
        }
        Ok(())
    }
}

/// The lines of stdin, without their ends. One that is too long comes in pieces that are too.
fn piped_lines() -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let read = || {
        let mut line = Vec::new();
        let mut stdin = io::stdin().lock().take((MAX_ENTRY_BYTES + "\r\n".len()) as u64);
        let count = stdin.read_until(b'\n', &mut line)?;
        line.pop_if(|last| *last == b'\n').and_then(|_| line.pop_if(|last| *last == b'\r'));
        Ok((count > 0).then_some(line))
    };
    std::iter::from_fn(move || read().transpose())
}

/// Lines that belong together, because a quote or bracket is open.
#[derive(Default)]
struct Entry(String);

impl Entry {
    /// Returns the entry that this line ends, unless that is blank.
    fn add(&mut self, line: &str) -> Option<String> {
        let may_end = self.0.is_empty() || line.contains(['"', '`', ')', ']', '}']);
        self.0 += line;
        if !may_end || !is_complete(&self.0) {
            self.0.push('\n');
            return None;
        }
        Some(std::mem::take(&mut self.0)).filter(|entry| !entry.trim().is_empty())
    }
}
