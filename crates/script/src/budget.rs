//! Limits on what one run may use.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use motes_core::ErrorKind;
use motes_syntax::Span;

use crate::fault::{Fault, Outcome};

/// The depth that fits a native thread's stack.
const MAX_RUN_DEPTH: u64 = 1000;

/// About what an entity takes, with its links and its name's entry.
const ENTITY_BYTES: usize = 200;

/// What one run of a script, one reaction to a change, or one step of the tasks may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// Units of work: an operator costs 1, and an operation on the world 8.
    pub steps: u64,
    /// Entities created, the children of prefab instances included.
    pub entities: u64,
    /// Bytes of values and records, counted when they are made.
    pub bytes: u64,
    /// How deep it may nest: an expression counts 1, a block 2 and a template's instance 8. Lower it for a
    /// small stack. More than the default, 1,000, counts as that.
    pub depth: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: 150_000_000, entities: 3_000_000, bytes: 3 << 29, depth: MAX_RUN_DEPTH }
    }
}

/// What is left of a budget. Runs that cause one another share it.
#[derive(Default)]
pub(crate) struct Meter {
    steps: AtomicU64,
    entities: AtomicU64,
    bytes: AtomicU64,
    depth: AtomicU64,
    max_depth: AtomicU64,
    /// How many tables the world had when they were last paid for.
    tables: AtomicU64,
}

/// Only one thread has the world at a time, so a load and a store need not be one operation.
#[inline]
fn spend(left: &AtomicU64, amount: u64, span: Span, what: &str) -> Outcome<()> {
    let rest = left.load(Relaxed).checked_sub(amount);
    left.store(rest.unwrap_or(0), Relaxed);
    if rest.is_some() { Ok(()) } else { Err(exceeded(span, what)) }
}

#[cold]
fn exceeded(span: Span, what: &str) -> Fault {
    Fault::new(ErrorKind::Limit, span, format!("the script has used up its budget of {what}"))
}

impl Meter {
    pub(crate) fn new(budget: Budget) -> Self {
        let meter = Self::default();
        meter.refill(budget);
        meter
    }

    pub(crate) fn refill(&self, budget: Budget) {
        self.steps.store(budget.steps, Relaxed);
        self.entities.store(budget.entities, Relaxed);
        self.bytes.store(budget.bytes, Relaxed);
        self.max_depth.store(budget.depth.min(MAX_RUN_DEPTH), Relaxed);
    }

    pub(crate) fn is_spent(&self) -> bool {
        [&self.steps, &self.entities, &self.bytes].iter().any(|left| left.load(Relaxed) == 0)
    }

    /// Starts a session in a world of so many tables. A panic may have left a depth behind.
    pub(crate) fn start(&self, tables: usize) {
        self.tables.store(tables as u64, Relaxed);
        self.depth.store(0, Relaxed);
    }

    #[inline]
    pub(crate) fn new_tables(&self, now: usize) -> usize {
        let before = self.tables.load(Relaxed);
        self.tables.store(now as u64, Relaxed);
        now.saturating_sub(before as usize)
    }

    #[inline]
    pub(crate) fn steps(&self, count: u64, span: Span) -> Outcome<()> {
        spend(&self.steps, count, span, "steps")
    }

    #[inline]
    pub(crate) fn entities(&self, count: usize, span: Span) -> Outcome<()> {
        spend(&self.entities, count as u64, span, "entities")?;
        self.bytes(count * ENTITY_BYTES, span)
    }

    #[inline]
    pub(crate) fn bytes(&self, count: usize, span: Span) -> Outcome<()> {
        spend(&self.bytes, count as u64, span, "bytes")
    }

    /// Bytes that go into a column, which may reserve as many again.
    #[inline]
    pub(crate) fn stores(&self, bytes: usize, span: Span) -> Outcome<()> {
        self.bytes(bytes.saturating_mul(2), span)
    }

    /// Work on this many bytes that keeps none of them.
    #[inline]
    pub(crate) fn copies(&self, bytes: usize, span: Span) -> Outcome<()> {
        if bytes <= 256 { Ok(()) } else { self.bytes(bytes, span) }
    }

    /// Runs something one or more levels deeper.
    #[inline]
    pub(crate) fn nested<T>(
        &self,
        levels: u64,
        span: Span,
        run: impl FnOnce() -> Outcome<T>,
    ) -> Outcome<T> {
        let depth = self.depth.load(Relaxed);
        if depth + levels > self.max_depth.load(Relaxed) {
            return Err(too_deep(span));
        }
        self.depth.store(depth + levels, Relaxed);
        let outcome = run();
        self.depth.store(depth, Relaxed);
        outcome
    }
}

#[cold]
fn too_deep(span: Span) -> Fault {
    Fault::new(ErrorKind::Limit, span, "calls or templates are nested too deeply here")
}
