//! Deciding whether borrows can overlap, once for a whole query or system.

use crate::query::{Plan, Step};
use crate::storage::Store;
use crate::{Error, ErrorKind, Id, Result};

/// Checks that no value which one result writes is in another result.
pub(super) fn check_apart(plan: &Plan, store: &Store) -> Result<()> {
    let writes = |step: &&Step| step.access().is_some_and(|(_, writes)| writes);
    let Some(step) = plan.steps.iter().find(writes).filter(|_| plan.lends) else { return Ok(()) };
    let component = store.path(step.id.first());
    let message = format!(
        "the query writes {component} and its results may overlap, so it can only lend one at a time"
    );
    Err(Error::new(ErrorKind::Conflict, message))
}

/// What one parameter of a system borrows.
pub enum Access<'a> {
    Query(Borrowed<'a>),
    Singleton { id: Id, writes: bool },
    Commands,
}

/// A query's plan, for a trait that is public only in name.
pub struct Borrowed<'a>(pub(super) &'a Plan);

/// One component that a parameter reads or writes.
struct Use<'a> {
    id: Id,
    writes: bool,
    /// The query whose entities own all the values, if there is one.
    within: Option<&'a Plan>,
}

impl<'a> Access<'a> {
    fn uses(&self) -> Vec<Use<'a>> {
        match *self {
            Self::Query(Borrowed(plan)) => (plan.steps.iter())
                .filter_map(|step| {
                    let within = step.stays_in_row().then_some(plan);
                    Some(Use { id: step.id, writes: step.access()?.1, within })
                })
                .collect(),
            Self::Singleton { id, writes } => vec![Use { id, writes, within: None }],
            Self::Commands => Vec::new(),
        }
    }
}

/// Whether one query requires an id that the other excludes, owned or inherited.
fn excludes(one: &Plan, other: &Plan) -> bool {
    one.steps.iter().any(|not| other.steps.iter().any(|step| not.excludes(step)))
}

/// Checks that a system's parameters can all be in use at once.
pub(super) fn check_together(accesses: &[Access<'_>], store: &Store) -> Result<()> {
    if accesses.iter().filter(|access| matches!(access, Access::Commands)).count() > 1 {
        return Err(Error::new(ErrorKind::Conflict, "a system can take Commands only once"));
    }
    let uses: Vec<_> = accesses.iter().map(Access::uses).collect();
    for (at, ours) in uses.iter().enumerate() {
        for (a, b) in ours.iter().flat_map(|a| uses[..at].iter().flatten().map(move |b| (a, b))) {
            let are_apart =
                a.within.zip(b.within).is_some_and(|(a, b)| excludes(a, b) || excludes(b, a));
            if a.id.meets(b.id) && (a.writes || b.writes) && !are_apart {
                let component = store.path(a.id.first());
                let message = format!(
                    "one parameter writes {component} and another uses it; With and Without can keep them apart"
                );
                return Err(Error::new(ErrorKind::Conflict, message));
            }
        }
    }
    Ok(())
}
