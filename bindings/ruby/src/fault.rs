//! Errors, with the class that Ruby raises them as.

use std::fmt::Display;

pub(crate) type Outcome<T = ()> = Result<T, Fault>;

/// The numbers are those of `Status` in `ext/tape.h`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Flecs = 1,
    Argument = 2,
    Type = 3,
    Range = 4,
}

pub(crate) struct Fault(Box<Details>);

struct Details {
    class: Class,
    /// The way to the member at fault, such as `Sprite.tint[2]`.
    place: String,
    problem: String,
    is_coercible: bool,
}

impl Fault {
    #[cold]
    pub(crate) fn new(class: Class, problem: impl Display) -> Self {
        let (place, problem) = (String::new(), problem.to_string());
        Self(Box::new(Details { class, place, problem, is_coercible: false }))
    }

    /// Puts a step before the place.
    #[cold]
    pub(crate) fn within(mut self, step: impl Display) -> Self {
        self.0.place = format!("{step}{}", self.0.place);
        self
    }

    /// Notes that Ruby may be able to convert the value, with `to_i` or `encode`.
    pub(crate) fn coercible(mut self) -> Self {
        self.0.is_coercible = true;
        self
    }

    pub(crate) fn is_coercible(&self) -> bool {
        self.0.is_coercible
    }

    pub(crate) fn class(&self) -> Class {
        self.0.class
    }

    pub(crate) fn message(&self) -> String {
        match &*self.0 {
            Details { place, problem, .. } if place.is_empty() => problem.clone(),
            Details { place, problem, .. } => format!("{place}: {problem}"),
        }
    }

    /// For a call whose only way to fail is a bad argument.
    pub(crate) fn argument(error: motes::Error) -> Self {
        Self::new(Class::Argument, error)
    }
}

impl From<motes::Error> for Fault {
    fn from(error: motes::Error) -> Self {
        let is_taken = error.kind() == motes::ErrorKind::NameTaken;
        Self::new(if is_taken { Class::Argument } else { Class::Flecs }, error)
    }
}
