//! What lines are run on: a world of the program's own, or games elsewhere.

use crate::display::Display;
use crate::terminal::Outcome;
use motes::shell::Completions;
use std::time::Duration;

/// How long the program waits at most before it looks at files, requests and signals again.
pub(crate) const POLL_PERIOD: Duration = Duration::from_millis(20);

pub(crate) trait Target {
    /// Runs a line and shows its results.
    fn run(&mut self, line: &str, display: &Display) -> Outcome;

    /// The path of the scope.
    fn scope(&self) -> String;

    /// For the text before the cursor.
    fn complete(&mut self, typed: &str) -> Completions;

    /// Does what is due while no line is, and says how long it can wait.
    fn idle(&mut self) -> Duration {
        POLL_PERIOD
    }

    fn has_quit(&self) -> bool;

    /// How a run of lines went, if none of them failed.
    fn verdict(&self) -> Outcome {
        Ok(())
    }
}
