//! Errors on their way out of the checker and the evaluator.

use motes_core::{Entity, Error, ErrorKind, Id};
use motes_syntax::{Diagnostic, Span, printable};

use crate::Source;

/// How many of the calls, templates and includes that led to an error are listed.
const MAX_NOTES: usize = 8;

pub(crate) type Outcome<T> = Result<T, Fault>;

#[derive(Clone)]
pub(crate) struct Fault(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    text: String,
    /// Where it is in the source at hand. None once `text` says so itself.
    span: Option<Span>,
    notes: usize,
    missing: Option<Missing>,
}

/// What a script that failed is waiting for.
#[derive(Clone)]
pub(crate) enum Missing {
    /// Any of these paths.
    Name(Vec<String>),
    Component(Entity, Id),
}

#[cold]
pub(crate) fn fail<T>(span: Span, message: impl Into<String>) -> Outcome<T> {
    Err(Fault::new(ErrorKind::Invalid, span, message))
}

impl Fault {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, span: Span, message: impl Into<String>) -> Self {
        let text = message.into();
        Self(Box::new(Details { kind, text, span: Some(span), notes: 0, missing: None }))
    }

    #[cold]
    pub(crate) fn missing(span: Span, message: String, missing: Missing) -> Self {
        let mut fault = Self::new(ErrorKind::Missing, span, message);
        fault.0.missing = Some(missing);
        fault
    }

    /// For an error whose message has its place already.
    pub(crate) fn located(error: Error) -> Self {
        let mut fault = Self::new(error.kind(), Span::default(), error.to_string());
        fault.0.span = None;
        fault
    }

    pub(crate) fn reworded(mut self, message: String) -> Self {
        self.0.text = message;
        self
    }

    pub(crate) fn waits_for(&self) -> Option<&Missing> {
        self.0.missing.as_ref()
    }

    /// Puts the place into the text, before the fault leaves the source it is about.
    #[cold]
    pub(crate) fn locate(mut self, source: &Source) -> Self {
        if let Some(span) = self.0.span.take() {
            let message = std::mem::take(&mut self.0.text);
            self.0.text = Diagnostic::new(span, message).render(source.name(), source.code());
        }
        self
    }

    /// Adds one link of the chain that led to a located fault.
    #[cold]
    pub(crate) fn via(mut self, source: Option<&Source>, span: Span, what: &str) -> Self {
        let (None, Some(source)) = (self.0.span, source) else { return self };
        self.0.notes += 1;
        if self.0.notes <= MAX_NOTES {
            let (name, at) = (printable(source.name()), span.position(source.code()));
            self.0.text += &format!("\n{name}:{}:{}: note: {what}", at.line, at.column);
        }
        self
    }

    pub(crate) fn to_error(&self) -> Error {
        match self.0.span {
            Some(_) => Error::new(self.0.kind, printable(&self.0.text)),
            None => Error::new(self.0.kind, &self.0.text),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        fault.to_error()
    }
}

/// Gives an error of the world a place in the script.
pub(crate) trait At<T> {
    fn at(self, span: Span) -> Outcome<T>;
}

impl<T> At<T> for motes_core::Result<T> {
    #[inline]
    fn at(self, span: Span) -> Outcome<T> {
        self.map_err(|error| Fault::new(error.kind(), span, error.to_string()))
    }
}

/// "; did you mean `x`?" for the known name that is nearest to a wrong one, if any is near.
pub(crate) fn suggestion<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    let limit = (wrong.chars().count() / 3).clamp(1, 3);
    let lower = wrong.to_lowercase();
    known
        .filter(|name| name.len().abs_diff(wrong.len()) <= 2 * limit && name.len() <= 100)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, name)| distance <= limit && distance < wrong.len() && name != wrong)
        .min()
        .map_or(String::new(), |(_, name)| format!("; did you mean `{name}`?"))
}
