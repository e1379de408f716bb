//! Making systems.

use super::Runner;
use crate::builtin::ON_UPDATE;
use crate::fetch::{self, Fields, OnceFn, Outcome, ParallelRowFn, Param, RowFn, SharedParam};
use crate::{AnyId, Entity, Error, ErrorKind, Query, Result, Term, World};

/// Describes a system. [`World::system`] starts one.
///
/// The methods that take the function make the system, and return its entity. They fail if the path is
/// taken, or if two parameters could reach a value that one of them writes.
#[must_use = "a system exists only once it is given its function"]
pub struct SystemBuilder<'w> {
    world: &'w mut World,
    path: String,
    phase: Entity,
    terms: Vec<Term>,
}

impl World {
    /// Starts a system, whose entity has this path, or no name if it is empty. Disable that entity to
    /// pause the system, and delete it to end it. Within a phase, systems run oldest first.
    ///
    /// ```
    /// # use motes_core::{Commands, Component, Entity, Time, World};
    /// #[derive(Component)]
    /// struct Fuse(f32);
    ///
    /// let mut world = World::new();
    /// world.system("Burn").each(|(bomb, fuse): (Entity, &mut Fuse), time: Time, mut commands: Commands| {
    ///     fuse.0 -= time.dt;
    ///     if fuse.0 <= 0.0 {
    ///         commands.despawn(bomb);
    ///     }
    /// })?;
    /// let bomb = world.spawn(Fuse(1.5))?;
    /// world.progress(1.0);
    /// assert!(world.is_alive(bomb));
    /// world.progress(1.0);
    /// assert!(!world.is_alive(bomb));
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn system(&mut self, path: impl Into<String>) -> SystemBuilder<'_> {
        SystemBuilder { world: self, path: path.into(), phase: ON_UPDATE, terms: Vec::new() }
    }
}

impl SystemBuilder<'_> {
    /// Runs it in a phase other than [`ON_UPDATE`].
    pub fn phase(mut self, phase: Entity) -> Self {
        self.phase = phase;
        self
    }

    /// Keeps the rows that have an id.
    pub fn with(self, id: impl Into<AnyId>) -> Self {
        self.term(Term::new(id))
    }

    /// Keeps the rows that lack an id.
    pub fn without(self, id: impl Into<AnyId>) -> Self {
        self.term(Term::new(id).not())
    }

    /// Adds any term to the query of its rows.
    pub fn term(self, term: Term) -> Self {
        self.terms([term])
    }

    /// Adds several terms, such as those of a query's text.
    pub fn terms(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        self.terms.extend(terms);
        self
    }

    /// Calls a function for each row. Its first parameter spells the query's [`Fields`], and the others
    /// are [`Param`]s.
    pub fn each<Q, P, R>(self, system: impl RowFn<Q, P, R> + Send + 'static) -> Result<Entity>
    where
        Q: Fields + 'static,
        P: Param + 'static,
        R: Outcome,
    {
        self.over_rows(|world, query| fetch::over_rows(world, query, system))
    }

    /// The same, on several threads, with the same outcome for any number of them. A spawn returns a
    /// pending handle, which serves only in this row's other commands.
    pub fn par_each<Q, P, R>(
        self,
        system: impl ParallelRowFn<Q, P, R> + Send + 'static,
    ) -> Result<Entity>
    where
        Q: Fields + 'static,
        P: SharedParam + 'static,
        R: Outcome,
    {
        self.over_rows(|world, query| fetch::over_rows_in_parallel(world, query, system))
    }

    /// Calls a function of [`Param`]s once per frame. It can loop over its [`Rows`](crate::Rows) as it
    /// likes, in batches too.
    pub fn run<P: Param + 'static, R: Outcome>(
        self,
        system: impl OnceFn<P, R> + Send + 'static,
    ) -> Result<Entity> {
        self.without_rows(|world| fetch::once(world, system))
    }

    /// Calls a function with the whole world once per frame.
    pub fn immediate<R: Outcome>(
        self,
        mut system: impl FnMut(&mut World) -> R + Send + 'static,
    ) -> Result<Entity> {
        self.without_rows(|_| Ok(Box::new(move |world| system(world).into_result())))
    }

    fn over_rows<Q: Fields>(
        self,
        make: impl FnOnce(&mut World, Query<Q>) -> Result<Runner>,
    ) -> Result<Entity> {
        let query = self.world.query().terms(self.terms.iter().cloned()).build();
        let runner = query.and_then(|query| make(self.world, query));
        self.finish(runner)
    }

    fn without_rows(self, make: impl FnOnce(&mut World) -> Result<Runner>) -> Result<Entity> {
        let runner = match self.terms.is_empty() {
            true => make(self.world),
            false => Err(Error::new(
                ErrorKind::Invalid,
                "it has terms, but no rows that they could filter",
            )),
        };
        self.finish(runner)
    }

    fn finish(self, runner: Result<Runner>) -> Result<Entity> {
        let named =
            |error: Error| Error::new(error.kind(), format!("system `{}`: {error}", self.path));
        self.world.add_system(&self.path, self.phase, runner.map_err(named)?)
    }
}
