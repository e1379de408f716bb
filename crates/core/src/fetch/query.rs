//! Building a query, and the handle that keeps its cache.

use super::fields::Fields;
use crate::query::{Description, Match, Matches, QueryState, Term};
use crate::{AnyEntity, AnyId, Entity, Result, Spawn, World};
use std::borrow::Cow;
use std::marker::PhantomData;

/// Describes a query. [`World::query`] starts one.
#[must_use = "a query exists only once `build` is called"]
pub struct QueryBuilder<'w, Q> {
    world: &'w mut World,
    description: Description,
    name: Option<String>,
    fields: PhantomData<fn(Q) -> Q>,
}

/// A query of one world. It remembers what it matched, and catches up with changes when it is next used.
///
/// It skips prefabs and disabled entities, unless a term names `Prefab` or `Disabled`.
pub struct Query<Q> {
    pub(super) state: QueryState,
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
        let mut description = Description::default();
        Q::terms(&mut description.terms);
        QueryBuilder { world: self, description, name: None, fields: PhantomData }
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
    pub fn term(self, term: Term) -> Self {
        self.terms([term])
    }

    /// Adds several terms, such as those of a query's text.
    pub fn terms(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        self.description.add_terms(terms);
        self
    }

    /// Binds a [variable](crate::var) before the first term. [`Query::bind`] can change its value.
    /// While that is not alive, the query has no results.
    pub fn bind(mut self, variable: impl Into<Cow<'static, str>>, entity: Entity) -> Self {
        let variable = variable.into();
        self.description.inputs.retain(|(name, _)| *name != variable);
        self.description.inputs.push((variable, entity));
        self
    }

    /// Makes a search fail once it has taken this many steps. A step is about one look at one entity.
    pub fn budget(mut self, steps: u64) -> Self {
        self.description.budget = Some(steps);
        self
    }

    /// Orders the results by their entities' targets of a relationship, ascending, so that
    /// [`Rows::group`](crate::Rows::group) finds those of one at once. An entity counts under its first
    /// target, or under the null entity. An enum's constants come as they are declared.
    pub fn group_by(mut self, relationship: impl Into<AnyEntity>) -> Self {
        self.description.group_by = Some(relationship.into());
        self
    }

    /// Gives it an entity at this path, by which the remote API and other tools can run its terms.
    pub fn name(mut self, path: impl Into<String>) -> Self {
        self.name = Some(path.into());
        self
    }

    /// Fails if an entity in a term is dead, a term makes no sense, or two fields would overlap.
    pub fn build(self) -> Result<Query<Q>> {
        let named = self.name.map(|path| (path, self.description.terms.clone()));
        let state = QueryState::new(self.world, self.description)?;
        if let Some((path, terms)) = named {
            let (scope, how) = (self.world.scope_of(&path), Spawn::new().definition());
            let entity = self.world.ensure_path(scope, &path, &how)?;
            self.world.set_query(entity, terms)?;
        }
        Ok(Query { state, fields: PhantomData })
    }
}

impl<Q: Fields> Query<Q> {
    /// The results with the id, source and value that each term matched, whatever their types.
    pub fn results<'w>(&mut self, world: &'w World) -> Result<Vec<Match<'w>>> {
        self.matches(world)?.collect()
    }

    /// The same results one at a time, so that a search can be paused or dropped half way. They are not
    /// grouped.
    pub fn matches<'q, 'w>(&'q mut self, world: &'w World) -> Result<Matches<'q, 'w>> {
        self.state.matches(world)
    }

    /// Whether its filters for changes may let anything through. It costs a look at each of their
    /// components' tables, and doesn't count as a run. It is true for a query without such filters.
    pub fn has_changes(&self, world: &World) -> bool {
        self.state.has_changes(world)
    }

    /// Gives another value to a variable that [`QueryBuilder::bind`] has bound.
    pub fn bind(&mut self, variable: &str, entity: Entity) -> Result<()> {
        self.state.bind(variable, entity)
    }

    /// How it would search the world as it is, one operation to a line. The wording may change.
    pub fn plan(&mut self, world: &World) -> Result<String> {
        self.state.explain(world)
    }
}

impl<Q> Query<Q> {
    /// The variables that its results report, without the `$`. `this` comes first, if it has that.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.state.variables()
    }

    /// Whether one of its results is about this entity.
    #[doc(hidden)]
    pub fn has_result(&mut self, world: &World, entity: Entity) -> bool {
        self.state.has_result(world, entity)
    }
}
