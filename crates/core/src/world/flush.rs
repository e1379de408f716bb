//! Draining the queue of commands, and reporting the errors that have no caller.

use super::commands::Pending;
use super::{Occurrence, On, Work, World};
use crate::storage::Jobs;
use crate::{Entity, Error, ErrorKind, Result};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How long a chain of commands may be in which each, through a hook or an observer, queues the next.
pub const MAX_CHAIN: usize = 100_000;

/// How deep [jobs](crate::Commands::run) may nest, each caused by an operation of the one before.
pub const MAX_JOB_NESTING: usize = 128;

/// How many of the last links of an endless chain its error looks at.
const SUSPECTS: usize = 64;

type ErrorHandler = Box<dyn FnMut(Error) + Send>;

#[derive(Default)]
pub(crate) struct Flush {
    /// A command is running, and leaves its consequences to the loop that called it.
    is_deferring: bool,
    /// How many loops are draining, one inside the other.
    nesting: usize,
    /// A chain has passed a limit, and all that is queued is being dropped.
    is_aborting: bool,
    /// Emptied queues, kept for their room.
    spare: Vec<Jobs>,
    /// The queues that wait for the consequences of one of their commands, each with its depth.
    suspended: Vec<(Jobs, usize)>,
    handler: Option<ErrorHandler>,
    /// The system that is running, if any.
    pub(crate) system: Entity,
    /// The latest callbacks that queued something: each observer, or null for a hook, with its event.
    suspects: VecDeque<(Entity, Entity)>,
    pub(crate) pending: Pending,
    /// Commands are being [recorded](World::start_command_log).
    pub(crate) is_logging: bool,
}

impl Flush {
    pub(crate) fn is_draining(&self) -> bool {
        self.nesting > 0
    }

    pub(super) fn suspect(&mut self, observer: Entity, what: &Occurrence<'_>) {
        if self.suspects.len() == SUSPECTS {
            self.suspects.pop_front();
        }
        let subject = if let On::Signal(event) = what.kind { event } else { what.id.first() };
        self.suspects.push_back((observer, subject));
    }
}

impl World {
    /// Replaces what becomes of errors that have no caller to return to: those of systems, and of
    /// queued commands. At first they are printed on stderr.
    pub fn set_error_handler(&mut self, handler: impl FnMut(Error) + Send + 'static) {
        self.flush.handler = Some(Box::new(handler));
    }

    /// Hands an error to the error handler, with the name of the system that is running.
    #[cold]
    pub fn report(&mut self, mut error: Error) {
        if !self.flush.system.is_null() {
            error = Error::new(error.kind(), format!("{}: {error}", self.path(self.flush.system)));
        }
        match &mut self.flush.handler {
            Some(handler) => _ = self.store.caught.run(|| handler(error)),
            None => eprintln!("motes: {}", error.to_string().escape_debug()),
        }
    }

    /// Ends an operation: applies what its callbacks queued, and lets a panic of theirs go on.
    #[inline]
    pub(crate) fn settled<T>(&mut self, result: Result<T>) -> Result<T> {
        if self.queue.is_empty() && self.store.caught.is_empty() {
            return result;
        }
        let settled = self.settle();
        result.and_then(|value| settled.map(|()| value))
    }

    #[cold]
    fn settle(&mut self) -> Result<()> {
        if self.flush.is_deferring {
            return Ok(());
        }
        let drained = self.drain();
        self.store.caught.resume();
        drained
    }

    /// Runs operations that each drain their own consequences, even inside a command.
    pub(crate) fn immediately<T>(&mut self, operations: impl FnOnce(&mut Self) -> T) -> T {
        let was_deferring = std::mem::replace(&mut self.flush.is_deferring, false);
        // An earlier panic waits for the operation that it belongs to.
        let earlier = std::mem::take(&mut self.store.caught);
        self.enclose(operations, |world| {
            world.flush.is_deferring = was_deferring;
            if !earlier.is_empty() {
                world.store.caught = earlier;
            }
        })
    }

    /// Runs operations whose consequences wait in the queue until the caller has [settled](Self::settled).
    pub(crate) fn without_draining<T>(&mut self, operations: impl FnOnce(&mut Self) -> T) -> T {
        let was_deferring = std::mem::replace(&mut self.flush.is_deferring, true);
        self.enclose(operations, |world| world.flush.is_deferring = was_deferring)
    }

    /// Runs each command and then its consequences, depth first. Returns the first error of a job.
    pub(crate) fn drain(&mut self) -> Result<()> {
        let (serial, base, mut outcome) = (self.serial, self.flush.suspended.len(), Ok(()));
        let was_deferring = std::mem::replace(&mut self.flush.is_deferring, true);
        self.flush.nesting += 1;
        let span = self.begin_span(Work::Queue, Entity::NULL);
        let (mut jobs, mut depth) = (self.take_queue(), 0);
        loop {
            if depth > MAX_CHAIN || self.flush.nesting > MAX_JOB_NESTING || self.flush.is_aborting {
                self.flush.is_aborting = true;
                outcome = outcome.and_then(|()| Err(self.endless_chain()));
                self.store.caught.run(|| drop(std::mem::take(&mut jobs)));
            }
            self.run_until_consequences(&mut jobs, &mut outcome);
            if self.serial != serial {
                return outcome.and(self.check_same(serial));
            }
            let next = match self.queue.is_empty() {
                false => Some((self.take_queue(), depth + 1)),
                true if !jobs.is_empty() => continue,
                true if self.flush.suspended.len() > base => self.flush.suspended.pop(),
                true => None,
            };
            match jobs.is_empty() {
                true => self.flush.spare.push(jobs),
                false => self.flush.suspended.push((jobs, depth)),
            }
            let Some(next) = next else { break };
            (jobs, depth) = next;
        }
        self.end_span(span);
        // The job that first got the error may have ignored it.
        if self.flush.is_aborting {
            outcome = outcome.and_then(|()| Err(self.endless_chain()));
        }
        self.flush.is_deferring = was_deferring;
        self.flush.nesting -= 1;
        if !self.flush.is_draining() {
            self.flush.is_aborting = false;
            self.flush.suspects.clear();
        }
        outcome
    }

    fn run_until_consequences(&mut self, jobs: &mut Jobs, outcome: &mut Result<()>) {
        let serial = self.serial;
        let run = || {
            while !jobs.is_empty()
                && self.queue.is_empty()
                && !self.flush.is_aborting
                && self.serial == serial
            {
                self.count_command();
                match jobs.run_next(self) {
                    Err(error) if outcome.is_ok() => *outcome = Err(error),
                    Err(error) => self.report(error),
                    Ok(()) => {}
                }
            }
        };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(run)) {
            self.store.caught.keep(panic);
        }
    }

    fn take_queue(&mut self) -> Jobs {
        std::mem::replace(&mut self.queue, self.flush.spare.pop().unwrap_or_default())
    }

    #[cold]
    fn endless_chain(&self) -> Error {
        let mut suspects = Vec::from(self.flush.suspects.clone());
        suspects.sort();
        suspects.dedup();
        let name = |(observer, subject)| match observer {
            Entity::NULL => format!("a hook of {}", self.path(subject)),
            _ => format!("the observer {} (on {})", self.path(observer), self.path(subject)),
        };
        let names: Vec<_> = suspects.into_iter().map(name).collect();
        let culprit = if names.is_empty() { "a job".into() } else { names.join(" and ") };
        Error::new(ErrorKind::Limit, format!("an endless chain of changes runs through {culprit}"))
    }
}
