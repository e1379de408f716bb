//! Turning a function and its parameters into something that a schedule can run.

use super::access::{check_apart, check_together};
use super::batches::BatchFields;
use super::changes::Marker;
use super::fields::Fields;
use super::loops::{self, CHUNK, View};
use super::params::{Context, Needs, Param, ReadParam, SharedParam};
use super::query::Query;
use super::rows::Rows;
use super::signatures::{BatchFn, OnceFn, Outcome, ParallelRowFn, RowFn};
use crate::storage::Store;
use crate::system::{Condition, Runner};
use crate::{CommandBuffer, Commands, Result, World};

/// A system's parameters, which are known not to conflict.
struct Checked<P: Param> {
    state: P::State,
    /// The store's epoch when that was checked. Traits decide it, and may change.
    epoch: Option<u64>,
}

impl<P: Param> Checked<P> {
    fn new(state: P::State, world: &World) -> Result<Self> {
        Needs::of::<P>().check()?;
        let mut checked = Self { state, epoch: None };
        checked.prepare(world).map(|_| checked)
    }

    /// Returns whether the system can run.
    #[inline]
    fn prepare(&mut self, world: &World) -> Result<bool> {
        let can_run = P::prepare(&mut self.state, world)?;
        if self.epoch != Some(world.store.epoch()) {
            self.check(&world.store)?;
        }
        Ok(can_run)
    }

    #[inline]
    fn start(&mut self, world: &mut World) {
        P::start(&mut self.state, world);
    }

    #[cold]
    fn check(&mut self, store: &Store) -> Result<()> {
        let mut accesses = Vec::new();
        P::access(&self.state, &mut accesses);
        check_together(&accesses, store)?;
        self.epoch = Some(store.epoch());
        Ok(())
    }
}

/// A system that is called once for each run.
pub(super) fn once<P: Param + 'static, R: Outcome>(
    world: &mut World,
    mut system: impl OnceFn<P, R> + Send + 'static,
) -> Result<Runner> {
    let mut params = Checked::<P>::new(P::init(world)?, world)?;
    Ok(Box::new(move |world| {
        if !params.prepare(world)? {
            return Ok(());
        }
        params.start(world);
        let (store, time) = (&world.store, &world.schedule.time);
        let commands = Some(Commands::new(&mut world.queue, store, &mut world.allocators));
        // SAFETY: the parameters are prepared and don't conflict, and the world is borrowed exclusively.
        system
            .call(unsafe { P::item(&params.state, &mut Context { store, time, commands }) })
            .into_result()
    }))
}

/// A run condition. Without a singleton that it needs, it does not hold.
pub(super) fn condition<P: ReadParam + 'static>(
    world: &mut World,
    mut condition: impl OnceFn<P, bool> + Send + 'static,
) -> Result<Condition> {
    let mut params = Checked::<P>::new(P::init(world)?, world)?;
    Ok(Box::new(move |world| {
        if !params.prepare(world)? {
            return Ok(false);
        }
        params.start(world);
        let context =
            &mut Context { store: &world.store, time: &world.schedule.time, commands: None };
        // SAFETY: as in `once`.
        Ok(condition.call(unsafe { P::item(&params.state, context) }))
    }))
}

/// A system that is called for each batch of a query's results. Of several errors, the first counts.
pub(super) fn over_batches<B: BatchFields + 'static, P: Param + 'static, R: Outcome>(
    world: &mut World,
    query: Query<B::Fields>,
    mut system: impl BatchFn<B, P, R> + Send + 'static,
) -> Result<Runner> {
    let mut params =
        Checked::<(Rows<'static, B::Fields>, P)>::new((query, P::init(world)?), world)?;
    Ok(Box::new(move |world| {
        if !params.prepare(world)? {
            return Ok(());
        }
        params.start(world);
        let ((query, state), store, time) = (&params.state, &world.store, &world.schedule.time);
        let mut commands = Commands::new(&mut world.queue, store, &mut world.allocators);
        let mut outcome = Ok(());
        // SAFETY: as in `over_rows`.
        unsafe {
            Rows::new(query, store).each_batch(|batch| {
                let context = &mut Context { store, time, commands: Some(commands.reborrow()) };
                keep_first_error(&mut outcome, system.call(batch, P::item(state, context)));
            });
        }
        outcome
    }))
}

/// A system that is called for each result of a query. Of several errors, the first counts.
pub(super) fn over_rows<Q: Fields + 'static, P: Param + 'static, R: Outcome>(
    world: &mut World,
    query: Query<Q>,
    mut system: impl RowFn<Q, P, R> + Send + 'static,
) -> Result<Runner> {
    let mut params = Checked::<(Rows<'static, Q>, P)>::new((query, P::init(world)?), world)?;
    Ok(Box::new(move |world| {
        if !params.prepare(world)? {
            return Ok(());
        }
        params.start(world);
        let ((query, state), store, time) = (&params.state, &world.store, world.schedule.time);
        let mut commands = Commands::new(&mut world.queue, store, &mut world.allocators);
        let (mut outcome, marker) = (Ok(()), &Marker { state: &query.state, store });
        let view = View { results: query.state.passed(), marker };
        if !Q::IS_READ_ONLY {
            view.mark_writes(0..view.results.len);
        }
        // SAFETY: the query and the parameters are prepared and don't conflict, the world is borrowed
        // exclusively, and each call's items are gone before the next.
        unsafe {
            loops::each::<Q, _>(view, 0..view.results.len, &mut |row| {
                let context =
                    &mut Context { store, time: &time, commands: Some(commands.reborrow()) };
                keep_first_error(&mut outcome, system.call(row, P::item(state, context)));
            });
        }
        outcome
    }))
}

/// The same, on several threads. Each chunk of results has its own commands, which are applied in order.
pub(super) fn over_rows_in_parallel<Q: Fields + 'static, P: SharedParam + 'static, R: Outcome>(
    world: &mut World,
    query: Query<Q>,
    system: impl ParallelRowFn<Q, P, R> + Send + 'static,
) -> Result<Runner> {
    check_apart(&query.state.plan, &world.store)?;
    let mut params = Checked::<(Rows<'static, Q>, P)>::new((query, P::init(world)?), world)?;
    let mut spare: Vec<(CommandBuffer, Result<()>)> = Vec::new();
    Ok(Box::new(move |world| {
        if !params.prepare(world)? {
            return Ok(());
        }
        params.start(world);
        let ((query, state), time) = (&params.state, world.schedule.time);
        check_apart(&query.state.plan, &world.store)?;
        // If a thread panics, what the others queued is dropped with these.
        let mut chunks = std::mem::take(&mut spare);
        // SAFETY: as in `over_rows`.
        let rows = unsafe { Rows::new(query, &world.store) };
        debug_assert!(Q::IS_READ_ONLY || query.state.results.is_distinct());
        let view = rows.hand_out();
        let missing = chunks.len()..rows.len().div_ceil(CHUNK);
        chunks.extend(missing.map(|_| (CommandBuffer::new(), Ok(()))));
        CommandBuffer::number_all(chunks.iter_mut().map(|chunk| &mut chunk.0), world);

        let store = &world.store;
        loops::in_chunks(store, 0..rows.len(), &mut chunks, |(buffer, outcome), chunk| {
            // SAFETY: as in `over_rows`. The chunks' results don't overlap, and no parameter writes.
            unsafe {
                loops::each::<Q, _>(view, chunk, &mut |row| {
                    let context =
                        &mut Context { store, time: &time, commands: Some(buffer.commands()) };
                    keep_first_error(outcome, system.call(row, P::item(state, context)));
                });
            }
        });

        let (serial, mut outcome) = (world.serial, Ok(()));
        for (buffer, of_chunk) in &mut chunks {
            keep_first_error(&mut outcome, std::mem::replace(of_chunk, Ok(())));
            if !buffer.is_empty() {
                keep_first_error(&mut outcome, world.apply(buffer));
                world.check_same(serial)?;
            }
        }
        spare = chunks;
        outcome
    }))
}

#[inline(always)]
fn keep_first_error(outcome: &mut Result<()>, next: impl Outcome) {
    if let Err(error) = next.into_result()
        && outcome.is_ok()
    {
        *outcome = Err(error);
    }
}
