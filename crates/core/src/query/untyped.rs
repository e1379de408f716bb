//! Results for code that knows the types only at run time.

use super::changes::Filters;
use super::join::Join;
use super::plan::{Subject, THIS};
use super::results::Results;
use crate::{Entity, Id, Result, ValueRef};
use std::sync::Arc;

/// What a result costs of the budget, so that it also bounds the memory of those who keep them all.
const STEPS_PER_FIELD: u64 = 4;

/// One way to satisfy a query.
pub struct Match<'w> {
    entity: Entity,
    fields: Vec<Option<Field<'w>>>,
    names: Arc<[Box<str>]>,
    values: Vec<Entity>,
}

/// What one term matched.
#[derive(Clone, Copy)]
pub struct Field<'w> {
    id: Id,
    source: Entity,
    is_own: bool,
    value: Option<ValueRef<'w>>,
}

impl<'w> Match<'w> {
    /// The entity that the result is about. It is null if no term binds `$this`.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// One for each term, in order. It is none for a negated term, a scope, a term that was skipped or
    /// has no source, and an optional one without a match.
    pub fn fields(&self) -> impl Iterator<Item = Option<Field<'w>>> {
        self.fields.iter().copied()
    }

    /// The name and value of each variable but `$this`, the local ones and those that start with `_`.
    pub fn variables(&self) -> impl Iterator<Item = (&str, Option<Entity>)> {
        let values = self.values.iter().map(|&value| Some(value).filter(|value| !value.is_null()));
        self.names.iter().map(|name| &**name).zip(values)
    }

    /// The value of one of those variables, if it is bound.
    pub fn variable(&self, name: &str) -> Option<Entity> {
        self.variables().find(|variable| variable.0 == name)?.1
    }
}

impl<'w> Field<'w> {
    /// The id. It has `*` where the term has `_`.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The entity that owns it, or `*` if the term's source is `_`.
    pub fn source(&self) -> Entity {
        self.source
    }

    /// Whether the term is about `$this`, and found the id on that entity itself.
    pub fn is_own(&self) -> bool {
        self.is_own
    }

    /// Its value, unless it is a tag.
    pub fn value(&self) -> Option<ValueRef<'w>> {
        self.value
    }
}

/// A search that works out each result when it is asked for, from [`Query::matches`](crate::Query::matches).
///
/// It ends with an error if it passes the query's [budget](crate::QueryBuilder::budget).
pub struct Matches<'q, 'w> {
    /// None once it has failed.
    join: Option<Join<'q, 'w>>,
    names: Arc<[Box<str>]>,
    /// A bit for each field whose term is about `$this`.
    about_this: u128,
    /// The filters for changes, and the results that they have run over.
    filtered: Option<(&'q Filters, &'q Results)>,
}

impl<'q, 'w> Matches<'q, 'w> {
    pub(super) fn new(join: Join<'q, 'w>, filtered: Option<(&'q Filters, &'q Results)>) -> Self {
        let names = join.plan.named().map(|(_, name)| name.into()).collect();
        let steps = join.plan.steps.iter().filter(|step| step.subject == Subject::Variable(THIS));
        let about_this = steps.fold(0, |all, step| all | 1 << step.field);
        Self { join: Some(join), names, about_this, filtered }
    }

    fn current(&self, join: &Join<'q, 'w>) -> Match<'w> {
        let entity = join.values()[THIS as usize];
        let fields = join.fields[..join.plan.fields].iter().enumerate().map(|(at, found)| {
            found.map(|found| Field {
                id: found.id,
                source: found.owner,
                is_own: self.about_this >> at & 1 != 0 && found.owner == entity,
                value: found.held.value(),
            })
        });
        let values = join.plan.named().map(|(it, _)| join.values()[it as usize]).collect();
        Match { entity, fields: fields.collect(), names: self.names.clone(), values }
    }
}

impl<'w> Iterator for Matches<'_, 'w> {
    type Item = Result<Match<'w>>;

    fn next(&mut self) -> Option<Self::Item> {
        let join = self.join.as_mut()?;
        join.spend(STEPS_PER_FIELD * join.fields.len() as u64);
        let advance = || loop {
            let is_found = join.advance()?;
            let entity = join.values()[THIS as usize];
            if !is_found
                || self.filtered.is_none_or(|(it, all)| it.find(all, join.store, entity).is_some())
            {
                break Ok(is_found);
            }
        };
        match { advance }() {
            Ok(found) => self.join.as_ref().filter(|_| found).map(|join| Ok(self.current(join))),
            Err(error) => {
                self.join = None;
                Some(Err(error))
            }
        }
    }
}
