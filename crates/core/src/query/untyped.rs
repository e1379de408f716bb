//! Results for code that knows the types only at run time.

use super::matcher::Matcher;
use super::state::QueryState;
use crate::{Entity, Id, Result, ValueRef, World};

/// One way to satisfy a query.
pub struct Match<'w> {
    entity: Entity,
    fields: Vec<Option<Field<'w>>>,
}

/// What one term matched.
#[derive(Clone, Copy)]
pub struct Field<'w> {
    id: Id,
    source: Entity,
    value: Option<ValueRef<'w>>,
}

impl<'w> Match<'w> {
    /// The entity that the result is about. It is null if every term names its source.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// One for each term, in order; none for a negated term, and for an optional one without a match.
    pub fn fields(&self) -> impl Iterator<Item = Option<Field<'w>>> {
        self.fields.iter().copied()
    }
}

impl<'w> Field<'w> {
    /// The id, without wildcards.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The entity that owns it.
    pub fn source(&self) -> Entity {
        self.source
    }

    /// Its value, unless it is a tag.
    pub fn value(&self) -> Option<ValueRef<'w>> {
        self.value
    }
}

impl QueryState {
    pub(super) fn matches<'w>(&mut self, world: &'w World) -> Result<Vec<Match<'w>>> {
        self.replan(world)?;
        let (steps, mut matches) = (&self.plan.steps, Vec::new());
        let mut matcher = Matcher::new(&world.store, steps);
        for &entity in self.candidates.entities(&self.plan, &world.store) {
            matcher.run(steps, entity, &mut |fields| {
                let fields = fields.iter().map(|found| {
                    found.map(|found| Field {
                        id: found.id,
                        source: found.owner,
                        value: found.held.value(),
                    })
                });
                matches.push(Match { entity, fields: fields.collect() });
            });
        }
        Ok(matches)
    }
}
