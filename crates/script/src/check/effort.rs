//! A bound on the checker's searches, some of which grow with the square of a script's length.

use std::cell::Cell;

use motes_core::ErrorKind;
use motes_syntax::Span;

use crate::budget::Budget;
use crate::fault::{Fault, Outcome};

/// Work in proportion to the text never counts.
const FREE_PER_BYTE: u64 = 32;

/// What is left, in steps of about one look-up.
pub(super) struct Effort(Cell<u64>);

impl Effort {
    pub(super) fn new(budget: Budget, text: &str) -> Self {
        Self(budget.steps.saturating_add(FREE_PER_BYTE * (text.len() as u64 + 1024)).into())
    }

    #[inline]
    pub(super) fn spend(&self, steps: usize) {
        self.0.set(self.0.get().saturating_sub(steps as u64));
    }

    #[inline]
    pub(super) fn check(&self, span: Span) -> Outcome<()> {
        if self.is_spent() { Err(exceeded(span)) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

#[cold]
fn exceeded(span: Span) -> Fault {
    Fault::new(ErrorKind::Limit, span, "checking the script has used up its budget of steps")
}
