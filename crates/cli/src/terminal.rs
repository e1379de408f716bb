//! All that the program writes, made safe for a terminal, and how it ends.

use anstyle::AnsiColor;
use motes::shell::{Row, Style};
use motes_syntax::printable;
use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::mpsc::Sender;
use std::sync::{Mutex, PoisonError};

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// Why the program ends early.
pub(crate) enum Stop {
    /// Nothing is wrong, and nothing is left to do.
    Done,
    /// Bad input or a failed command.
    Failure(Vec<String>),
    Usage(String),
    Signal(u8),
}

impl Stop {
    pub(crate) fn failure(message: impl ToString) -> Self {
        Self::Failure(vec![message.to_string()])
    }

    /// A reader that has seen enough, as `head` does, is no failure.
    pub(crate) fn from_output(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::Done,
            _ => Self::failure(format!("can't write to stdout: {error}")),
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        let (messages, status) = match self {
            Self::Done => (Vec::new(), 0),
            Self::Failure(messages) => (messages, 1),
            Self::Usage(message) => (vec![message], 2),
            Self::Signal(number) => (Vec::new(), 128 + number),
        };
        messages.iter().for_each(|message| print_error(message));
        status.into()
    }
}

impl From<motes::Error> for Stop {
    fn from(error: motes::Error) -> Self {
        Self::failure(error)
    }
}

pub(crate) fn all_clear(errors: Vec<String>) -> Outcome {
    if errors.is_empty() { Ok(()) } else { Err(Stop::Failure(errors)) }
}

pub(crate) fn wants_colour() -> bool {
    let is =
        |name, test: fn(&std::ffi::OsStr) -> bool| std::env::var_os(name).is_some_and(|v| test(&v));
    !is("NO_COLOR", |value| !value.is_empty()) && !is("TERM", |value| value == "dumb")
}

pub(crate) fn paint(has_colour: bool, style: Style, text: &str) -> String {
    let style = match style {
        _ if !has_colour => anstyle::Style::new(),
        Style::Name => AnsiColor::Cyan.on_default(),
        Style::Text => AnsiColor::Green.on_default(),
        Style::Number => AnsiColor::Yellow.on_default(),
        Style::Note => anstyle::Style::new().dimmed(),
        Style::Prompt => AnsiColor::Blue.on_default().bold(),
        Style::Error => AnsiColor::Red.on_default(),
        _ => anstyle::Style::new(),
    };
    format!("{style}{text}{style:#}")
}

/// Text for stderr. Line breaks stay, since a script's error shows its source line.
fn message(style: Style, text: &str) -> String {
    let has_colour = wants_colour() && io::stderr().is_terminal();
    let lines = text
        .trim_end_matches('\n')
        .split('\n')
        .zip(std::iter::once(style).chain(std::iter::repeat(Style::Plain)));
    lines.map(|(line, style)| paint(has_colour, style, &printable(line)) + "\n").collect()
}

/// There is nowhere left to say that stderr is closed.
fn to_stderr(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

pub(crate) fn print_message(text: &str) {
    to_stderr(&message(Style::Plain, text));
}

pub(crate) fn print_note(text: &str) {
    to_stderr(&message(Style::Note, text));
}

pub(crate) fn print_error(text: &str) {
    to_stderr(&message(Style::Error, text));
}

/// Takes the errors that may come while the user types, to print them above the prompt.
static INTERJECTIONS: Mutex<Option<Sender<String>>> = Mutex::new(None);

pub(crate) fn divert_interjections(to: Option<Sender<String>>) {
    *INTERJECTIONS.lock().unwrap_or_else(PoisonError::into_inner) = to;
}

/// Prints an error that no line has caused.
pub(crate) fn interject(text: &str) {
    let text = message(Style::Error, text);
    let editor = INTERJECTIONS.lock().unwrap_or_else(PoisonError::into_inner).clone();
    if editor.is_none_or(|editor| editor.send(text.clone()).is_err()) {
        to_stderr(&text);
    }
}

/// Writes to stdout, which is a terminal.
pub(crate) fn print_rows(rows: impl Iterator<Item = Row>) -> Outcome {
    let (has_colour, mut text) = (wants_colour(), String::new());
    for row in rows {
        text.extend(row.spans().map(|(style, span)| paint(has_colour, style, span)));
        text.push('\n');
    }
    io::stdout().write_all(text.as_bytes()).map_err(Stop::from_output)
}

pub(crate) fn is_printable(c: char) -> bool {
    matches!(printable(c.encode_utf8(&mut [0; 4])), Cow::Borrowed(_))
}

/// Writes one line to stdout.
pub(crate) fn print_json(json: &str) -> Outcome {
    writeln!(io::stdout(), "{}", printable_json(json)).map_err(Stop::from_output)
}

/// JSON lets some characters that steer a terminal stand in its strings as they are.
fn printable_json(json: &str) -> Cow<'_, str> {
    if let Cow::Borrowed(_) = printable(json) {
        return json.into();
    }
    let mut escaped = String::new();
    for c in json.chars() {
        match is_printable(c) {
            true => escaped.push(c),
            false => escaped += &format!("\\u{:04x}", u32::from(c)),
        }
    }
    escaped.into()
}
