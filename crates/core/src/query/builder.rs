//! Building a query, and the handle that keeps its cache.

use super::state::QueryState;
use super::term::{Term, Yield};
use super::untyped::Match;
use crate::fetch::Fields;
use crate::{AnyId, Result, World};
use std::marker::PhantomData;

/// Describes a query. [`World::query`] starts one.
#[must_use = "a query exists only once `build` is called"]
pub struct QueryBuilder<'w, Q> {
    world: &'w mut World,
    terms: Vec<Term>,
    fields: PhantomData<fn(Q) -> Q>,
}

/// A query of one world. It remembers what it matched, and catches up with changes when it is next used.
///
/// It skips prefabs and disabled entities, unless a term names `Prefab` or `Disabled`.
pub struct Query<Q> {
    pub(crate) state: QueryState,
    fields: PhantomData<fn(Q) -> Q>,
}

impl World {
    /// Starts a query for these [`Fields`].
    ///
    /// ```
    /// # use motes_core::{Component, World, id};
    /// #[derive(Component)]
    /// struct Hull(i32);
    /// #[derive(Component)]
    /// struct Docked;
    ///
    /// let mut world = World::new();
    /// let tug = world.spawn((Hull(40), Docked))?;
    /// let mut repairs = world.query::<&mut Hull>().with(id::<Docked>()).build()?;
    /// repairs.rows_mut(&mut world)?.each(|hull| hull.0 += 1);
    /// assert_eq!(world.get::<Hull>(tug).map(|hull| hull.0), Some(41));
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn query<Q: Fields>(&mut self) -> QueryBuilder<'_, Q> {
        let mut terms = Vec::new();
        Q::terms(&mut terms);
        QueryBuilder { world: self, terms, fields: PhantomData }
    }
}

impl<Q: Fields> QueryBuilder<'_, Q> {
    /// Keeps the entities that have an id.
    pub fn with(self, id: impl Into<AnyId>) -> Self {
        self.term(Term::new(id))
    }

    /// Keeps the entities that lack an id.
    pub fn without(self, id: impl Into<AnyId>) -> Self {
        self.term(Term::new(id).not())
    }

    /// Adds any term, after those of the fields.
    pub fn term(mut self, term: Term) -> Self {
        // Only the fields may have slots, and their terms can be had from `Fields::terms`.
        self.terms.push(term.yielding(Yield::Nothing));
        self
    }

    /// Fails if an entity in a term is dead, a term makes no sense, or two fields would overlap.
    pub fn build(self) -> Result<Query<Q>> {
        Ok(Query { state: QueryState::new(self.world, &self.terms)?, fields: PhantomData })
    }
}

impl<Q: Fields> Query<Q> {
    /// The results with the id, source and value that each term matched, whatever their types.
    pub fn results<'w>(&mut self, world: &'w World) -> Result<Vec<Match<'w>>> {
        self.state.matches(world)
    }
}
