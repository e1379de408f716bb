//! Queries written as text.

mod info;
mod json;
mod lower;
mod roots;

pub use json::ResultOptions;
use lower::{Lowered, Lowering, Shape};
use motes_core::{
    Entity, Error, ErrorKind, Id, Match, Matches, Query, Result, Term, ValueRef, World,
};
use motes_syntax::query::Item;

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
    Ok(Lowering { world, scope, text }.query()?.terms)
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
    terms: Vec<Term>,
    budget: u64,
    bound: Vec<(String, Entity)>,
    /// One for each field of the results' JSON.
    shapes: Vec<Shape>,
    items: Vec<Item>,
    scope: Entity,
    /// The same query for a given `$this`, if it asks for roots.
    of_one_root: Option<Query<()>>,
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
        let Lowered { items, terms, shapes } = Lowering { world, scope, text }.query()?;
        let query = world.query().terms(terms.iter().cloned()).budget(steps).build()?;
        let of_one_root = roots::query_of_one(world, &items, &terms, steps);
        Ok(Self {
            query,
            terms,
            budget: steps,
            bound: Vec::new(),
            shapes,
            items,
            scope,
            of_one_root,
        })
    }

    /// Keeps the results in which a variable, named without its `$`, is this entity.
    pub fn bind(&mut self, world: &mut World, variable: &str, entity: Entity) -> Result<()> {
        if !self.variables().any(|known| known == variable) {
            let message = format!("the query has no variable ${variable}");
            return Err(Error::new(ErrorKind::Missing, message));
        }
        let mut builder = world.query().terms(self.terms.iter().cloned()).budget(self.budget);
        for (variable, entity) in &self.bound {
            builder = builder.bind(variable.clone(), *entity);
        }
        self.query = builder.bind(variable.to_owned(), entity).build()?;
        self.of_one_root = None;
        self.bound.push((variable.to_owned(), entity));
        Ok(())
    }

    /// The variables that its results report. `this` comes first, if it has that.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.query.variables()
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
        let fields: Vec<_> = result.fields().collect();
        let wanted = self.shapes.iter().filter(|shape| !shape.is_muted);
        let wanted = wanted.filter_map(move |shape| fields[shape.slot?]);
        wanted.filter_map(|field| Some((field.id(), field.value()?)))
    }

    /// All results in the format of Flecs' remote API, on one line.
    pub fn to_json(&mut self, world: &World) -> Result<String> {
        self.to_json_with(world, &ResultOptions::default())
    }

    /// The same, with a choice of rows and of what is said about them. A query for the roots of
    /// the hierarchy gives the named ones first.
    pub fn to_json_with(&mut self, world: &World, options: &ResultOptions) -> Result<String> {
        let mut members = info::members(self, world, options)?;
        if options.results {
            let named = roots::named(self, world, options.offset.saturating_add(options.limit));
            let skips_named = named.is_some();
            let is_left = |it: &Match<'_>| !skips_named || world.name(it.entity()).is_none();
            let rest = self.query.matches(world)?.filter(|it| it.as_ref().map_or(true, is_left));
            let all = named.into_iter().flatten().map(Ok).chain(rest);
            let rows = json::rows(world, &self.shapes, options, all)?;
            members.push(format!("\"results\":[{rows}]"));
        }
        Ok(json::object(&members))
    }

    /// How it would search the world as it is, one operation to a line.
    pub fn plan(&mut self, world: &World) -> Result<String> {
        self.query.plan(world)
    }
}
