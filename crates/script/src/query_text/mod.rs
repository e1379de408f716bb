//! Queries written as text.

mod json;
mod lower;

use lower::{Lowering, Shape};
use motes_core::{Entity, Id, Match, Matches, Query, Result, Term, ValueRef, World};

/// The terms of a query's text, to add to a typed query, a system or an observer.
///
/// Names are sought in `scope` and its ancestors first. An error names the column at fault, and so do
/// those that the terms cause when a query is built from them.
///
/// ```
/// # use motes_core::{Component, Entity, World};
/// # use motes_script::{Scripts, Source, query_terms};
/// #[derive(Component)]
/// struct Hull(i32);
///
/// let mut world = World::new();
/// world.run_script(&Source::new("port", "DockedTo {}\nPlanet {}\nmars { Planet }"))?;
/// let docked = query_terms(&world, Entity::NULL, "(DockedTo, $port), Planet($port)")?;
/// world.system("Repair").terms(docked).each(|hull: &mut Hull| hull.0 += 1)?;
/// # Ok::<(), motes_core::Error>(())
/// ```
pub fn query_terms(world: &World, scope: Entity, text: &str) -> Result<Vec<Term>> {
    Ok(Lowering { world, scope, text }.query()?.into_iter().map(|(term, _)| term).collect())
}

/// A query in Flecs' query language, for tools that show its results.
///
/// ```
/// # use motes_core::{Entity, World};
/// # use motes_script::{Scripts, Source, TextQuery};
/// let mut world = World::new();
/// world.run_script(&Source::new("port", "Ship {}\nDocked {}\ntug { Ship }"))?;
/// let mut query = TextQuery::new(&mut world, Entity::NULL, "Ship, !Docked")?;
/// assert_eq!(world.path(query.results(&world)?[0].entity()), "tug");
/// # Ok::<(), motes_core::Error>(())
/// ```
pub struct TextQuery {
    query: Query<()>,
    /// One for each term.
    shapes: Vec<Shape>,
}

impl TextQuery {
    /// The steps that a search may take unless [`TextQuery::with_budget`] says otherwise. It is enough for
    /// several hundred thousand results.
    pub const DEFAULT_BUDGET: u64 = 10_000_000;

    /// Names are sought in `scope` and its ancestors first. An error names the column at fault.
    pub fn new(world: &mut World, scope: Entity, text: &str) -> Result<Self> {
        Self::with_budget(world, scope, text, Self::DEFAULT_BUDGET)
    }

    /// The same, with another [budget](motes_core::QueryBuilder::budget) for each search.
    pub fn with_budget(world: &mut World, scope: Entity, text: &str, steps: u64) -> Result<Self> {
        let (terms, shapes): (Vec<_>, _) =
            Lowering { world, scope, text }.query()?.into_iter().unzip();
        Ok(Self { query: world.query().terms(terms).budget(steps).build()?, shapes })
    }

    /// The results, with one field for each term.
    pub fn results<'w>(&mut self, world: &'w World) -> Result<Vec<Match<'w>>> {
        self.query.results(world)
    }

    /// The same results one at a time.
    pub fn matches<'q, 'w>(&'q mut self, world: &'w World) -> Result<Matches<'q, 'w>> {
        self.query.matches(world)
    }

    /// The values in one of the results, with their ids. Terms marked `[none]` give none.
    pub fn values<'w>(&self, result: &Match<'w>) -> impl Iterator<Item = (Id, ValueRef<'w>)> {
        let wanted = result.fields().zip(&self.shapes).filter(|(_, shape)| !shape.is_muted);
        wanted.filter_map(|(field, _)| Some((field?.id(), field?.value()?)))
    }

    /// All results in the format of Flecs' remote API, on one line.
    pub fn to_json(&mut self, world: &World) -> Result<String> {
        json::results(world, &self.shapes, self.query.matches(world)?)
    }

    /// How it would search the world as it is, one operation to a line.
    pub fn plan(&mut self, world: &World) -> Result<String> {
        self.query.plan(world)
    }
}
