//! All that the program writes, made safe for a terminal, and how it ends.

use motes_syntax::printable;
use std::borrow::Cow;
use std::io::{self, Write};
use std::process::ExitCode;

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// Why the program ends early.
pub(crate) enum Stop {
    /// Nothing is wrong, and nothing is left to do.
    Done,
    /// Bad input or a failed command.
    Failure(Vec<String>),
    Usage(String),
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
        };
        messages.iter().for_each(|message| print_message(message));
        status.into()
    }
}

impl From<motes::Error> for Stop {
    fn from(error: motes::Error) -> Self {
        Self::failure(error)
    }
}

/// Writes to stderr. Line breaks stay, since a script's error shows its source line.
pub(crate) fn print_message(message: &str) {
    let lines: Vec<_> = message.trim_end_matches('\n').split('\n').map(printable).collect();
    // There is nowhere left to say that stderr is closed.
    _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

/// Writes one line to stdout.
pub(crate) fn print_json(json: &str) -> Outcome {
    writeln!(io::stdout(), "{}", printable_json(json)).map_err(Stop::from_output)
}

/// JSON lets some characters that steer a terminal stand in its strings as they are.
fn printable_json(json: &str) -> Cow<'_, str> {
    let is_safe = |text: &str| matches!(printable(text), Cow::Borrowed(_));
    if is_safe(json) {
        return json.into();
    }
    let mut escaped = String::new();
    for c in json.chars() {
        match is_safe(c.encode_utf8(&mut [0; 4])) {
            true => escaped.push(c),
            false => escaped += &format!("\\u{:04x}", u32::from(c)),
        }
    }
    escaped.into()
}
