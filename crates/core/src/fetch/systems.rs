//! Giving a system its function and its conditions.

use super::params::Needs;
use super::{
    BatchFields, BatchFn, Fields, OnceFn, Outcome, ParallelRowFn, Param, Query, ReadParam, RowFn,
    SharedParam, runner,
};
use crate::system::{Runner, Uses};
use crate::{Entity, Error, ErrorKind, Result, SystemBuilder, SystemKind, World};

impl SystemBuilder<'_> {
    /// Runs it only while a condition holds. See [`World::run_if`].
    pub fn run_if<P: ReadParam + 'static>(
        mut self,
        condition: impl OnceFn<P, bool> + Send + 'static,
    ) -> Self {
        self.conditions.push(runner::condition(self.world, condition));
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
        self.over_rows::<Q, P>(SystemKind::Rows, |world, it| runner::over_rows(world, it, system))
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
        self.over_rows::<Q, P>(SystemKind::ParallelRows, |world, query| {
            runner::over_rows_in_parallel(world, query, system)
        })
    }

    /// Calls a function for each batch of rows. Its first parameter spells the [`BatchFields`], and the
    /// others are [`Param`]s.
    pub fn each_batch<B, P, R>(
        self,
        system: impl BatchFn<B, P, R> + Send + 'static,
    ) -> Result<Entity>
    where
        B: BatchFields + 'static,
        P: Param + 'static,
        R: Outcome,
    {
        self.over_rows::<B::Fields, P>(SystemKind::Batches, |world, query| {
            runner::over_batches(world, query, system)
        })
    }

    /// Calls a function of [`Param`]s once for each run. It can loop over its [`Rows`](crate::Rows) as
    /// it likes.
    pub fn run<P: Param + 'static, R: Outcome>(
        self,
        system: impl OnceFn<P, R> + Send + 'static,
    ) -> Result<Entity> {
        let runner = self.check_no_terms().and_then(|()| runner::once(self.world, system));
        self.finish(SystemKind::Once, Needs::of::<P>().uses, runner)
    }

    /// Calls a function with the whole world once for each run.
    pub fn immediate<R: Outcome>(
        self,
        mut system: impl FnMut(&mut World) -> R + Send + 'static,
    ) -> Result<Entity> {
        let runner: Runner = Box::new(move |world| system(world).into_result());
        let runner = self.check_no_terms().map(|()| runner);
        self.finish(SystemKind::Immediate, Uses::default(), runner)
    }

    /// The same, with the query of its terms too. It serves code that knows the types only at run time.
    pub fn untyped<R: Outcome>(
        self,
        mut system: impl FnMut(&mut World, &mut Query<Entity>) -> R + Send + 'static,
    ) -> Result<Entity> {
        self.over_rows::<Entity, ()>(SystemKind::Immediate, |_, mut query| {
            Ok(Box::new(move |world| system(world, &mut query).into_result()))
        })
    }

    fn over_rows<Q: Fields, P: Param>(
        self,
        kind: SystemKind,
        make: impl FnOnce(&mut World, Query<Q>) -> Result<Runner>,
    ) -> Result<Entity> {
        let query = self.world.query().terms(self.terms.iter().cloned()).build();
        let runner = query.and_then(|query| make(self.world, query));
        let mut uses = Needs::of::<P>().uses;
        let terms = uses.terms.insert(Vec::new());
        Q::terms(terms);
        terms.extend(self.terms.iter().cloned());
        self.finish(kind, uses, runner)
    }

    fn check_no_terms(&self) -> Result<()> {
        let why = "it has terms, but no rows that they could filter";
        self.terms.is_empty().then_some(()).ok_or_else(|| Error::new(ErrorKind::Invalid, why))
    }
}

impl World {
    /// Gives a system or phase a condition: a function of parameters that only read. It is asked each
    /// time their turn comes. While it gives `false`, or a singleton that it needs is missing, they
    /// are skipped. Of several conditions, all must hold.
    pub fn run_if<P: ReadParam + 'static>(
        &mut self,
        system_or_phase: Entity,
        condition: impl OnceFn<P, bool> + Send + 'static,
    ) -> Result<()> {
        let first_reader = self.store.next_reader();
        let condition = runner::condition(self, condition)?;
        self.add_condition(system_or_phase, condition, first_reader)
    }
}
