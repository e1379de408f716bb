//! The error of every fallible operation.

use std::fmt;

/// The result of an operation on a world.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused. Its message names the entities or types at fault.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The cause of an [`Error`], for code that tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An entity, or a part of an id, is not alive.
    Dead,
    /// An entity lacks a component, or a name or member does not exist.
    Missing,
    /// A sibling has that name, or another type has that path.
    NameTaken,
    /// The change would close a cycle in a relationship that allows none.
    Cycle,
    /// A trait or a cleanup policy forbids the change, or it concerns a built-in entity.
    Forbidden,
    /// A value has another type, does not fit, or needs a default or clone that its type lacks.
    Type,
    /// Two accesses to one value would overlap.
    Conflict,
    /// An argument or a text makes no sense.
    Invalid,
    /// A documented limit was passed.
    Limit,
    /// Anything else, such as the failure of a user's callback.
    Other,
}

impl Error {
    /// An error with this cause and message. Control characters other than line feeds become escapes, so
    /// that a name in it can't steer a terminal.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, printable(message.into()))))
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

fn printable(message: String) -> String {
    let steers = |c: char| c.is_control() && c != '\n';
    if !message.contains(steers) {
        return message;
    }
    let shown = |c: char| if steers(c) { c.escape_default().to_string() } else { c.into() };
    message.chars().map(shown).collect()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

// The message, because this is what a `main` that returns an error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}
