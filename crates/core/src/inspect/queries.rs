//! The queries that entities stand for.

use crate::collections::Bits;
use crate::{Entity, Query, Result, Term, World, builtin, query};
use std::collections::BTreeMap;

/// The steps that working out a [`Matched`] may take.
const BUDGET: u64 = 10_000_000;

/// How much a query matches, from [`World::count_matches`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Matched {
    /// Its results. An entity that matches in two ways counts twice.
    pub entities: usize,
    /// The tables that those are in.
    pub tables: usize,
}

#[derive(Default)]
struct Noted {
    terms: BTreeMap<Entity, Vec<Term>>,
    /// The size at which the entries of dead entities are next dropped.
    sweep_at: usize,
}

impl World {
    /// Makes an entity a named query, tagged `flecs.core.Query`, so that tools can list and run it.
    /// Fails if the terms make no query.
    pub fn set_query(
        &mut self,
        entity: Entity,
        terms: impl IntoIterator<Item = Term>,
    ) -> Result<()> {
        let terms: Vec<_> = terms.into_iter().collect();
        self.query::<()>().terms(terms.iter().cloned()).build()?;
        self.add(entity, builtin::QUERY)?;
        self.note_query(entity, &terms);
        Ok(())
    }

    /// The named queries, systems and observers that have terms, ordered by handle.
    pub fn query_entities(&self) -> Vec<Entity> {
        let noted = self.state::<Noted>().into_iter().flat_map(|noted| noted.terms.keys());
        let mut all: Vec<_> = noted.copied().chain(self.owners(builtin::SYSTEM)).collect();
        all.retain(|&entity| self.terms_of(entity).is_some());
        all.sort();
        all.dedup();
        all
    }

    /// The terms of one of those, in the query language. Like the next two methods, it leaves
    /// change filters out.
    pub fn query_text(&self, entity: Entity) -> Option<String> {
        Some(query::spell(self, self.terms_of(entity)?)).filter(|text| !text.is_empty())
    }

    /// Runs the terms of one of those. It gives up after ten million steps.
    pub fn count_matches(&mut self, entity: Entity) -> Option<Matched> {
        let mut query = self.copy_of_query(entity)?;
        let (mut tables, mut matched) = (Bits::default(), Matched::default());
        for entity in query.rows(self).ok()?.iter() {
            let is_new = self.store.locate(entity).is_some_and(|at| tables.insert(at.table.0));
            matched.tables += usize::from(is_new);
            matched.entities += 1;
        }
        Some(matched)
    }

    /// Those of the [query entities](World::query_entities) that have a result for an entity.
    pub fn queries_matching(&mut self, entity: Entity) -> Vec<Entity> {
        let mut all = self.query_entities();
        all.retain(|&it| self.copy_of_query(it).is_some_and(|mut it| it.has_result(self, entity)));
        all
    }

    fn terms_of(&self, entity: Entity) -> Option<&[Term]> {
        let noted = self.state::<Noted>().and_then(|noted| noted.terms.get(&entity));
        let terms = noted.map(Vec::as_slice).or_else(|| self.system_terms(entity))?;
        Some(terms).filter(|terms| !terms.is_empty() && self.is_alive(entity))
    }

    /// Running the original could move its change filters on.
    fn copy_of_query(&mut self, entity: Entity) -> Option<Query<Entity>> {
        let terms: Vec<_> = self.terms_of(entity)?.iter().map(Term::for_tools).collect();
        self.query().terms(terms).budget(BUDGET).build().ok()
    }

    pub(crate) fn note_query(&mut self, entity: Entity, terms: &[Term]) {
        let mut noted = std::mem::take(self.state_mut::<Noted>());
        if noted.terms.len() >= noted.sweep_at {
            noted.terms.retain(|&entity, _| self.is_alive(entity));
            noted.sweep_at = 2 * noted.terms.len() + 1;
        }
        noted.terms.insert(entity, terms.to_vec());
        *self.state_mut() = noted;
    }
}
