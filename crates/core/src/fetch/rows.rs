//! A query while it borrows its world.

use super::changes::Marker;
use super::fields::{Fields, ReadOnly, Source};
use super::finder::Finder;
use super::iter::Iter;
use super::loops::{self, CHUNK, View};
use super::query::Query;
use super::signatures::RowFn;
use crate::query::Results;
use crate::storage::Store;
use crate::{Entity, Error, ErrorKind, Result, World};
use std::marker::PhantomData;
use std::ops::Range;

/// The results of a query, while it borrows the world: to loop over, or to look entities up in.
///
/// [`Query::rows`] and [`Query::rows_mut`] give one, and a system can take any number as parameters.
///
/// No borrow outlasts it:
/// ```compile_fail,E0521
/// # use motes_core::{Component, World};
/// # #[derive(Component)] struct Hull(i32);
/// # let mut world = World::new();
/// # let mut query = world.query::<&mut Hull>().build().unwrap();
/// let mut kept = Vec::new();
/// query.rows_mut(&mut world).unwrap().each(|hull| kept.push(hull));
/// ```
pub struct Rows<'w, Q> {
    pub(super) marker: Marker<'w>,
    pub(super) finder: Finder<'w>,
    pub(super) order: Order<'w>,
    /// Those of the results in that order that it has.
    pub(super) range: Range<usize>,
    pub(super) fields: PhantomData<fn(Q) -> Q>,
}

pub(super) enum Order<'w> {
    Kept(&'w Results),
    Own(Box<Results>),
}

impl<Q: Fields> Query<Q> {
    /// Borrows the results for reading. Fails if the query was built for another world.
    #[inline]
    pub fn rows<'w>(&'w mut self, world: &'w World) -> Result<Rows<'w, Q>>
    where
        Q: ReadOnly,
    {
        self.state.refresh(world)?;
        self.state.start(&world.store);
        // SAFETY: nothing is written, and the world is borrowed.
        Ok(unsafe { Rows::new(self, &world.store) })
    }

    /// Borrows the results for writing. Fails also if one of them would read a value that it writes.
    #[inline]
    pub fn rows_mut<'w>(&'w mut self, world: &'w mut World) -> Result<Rows<'w, Q>> {
        self.state.refresh(world)?;
        self.state.start(&world.store);
        // SAFETY: the world is borrowed exclusively.
        Ok(unsafe { Rows::new(self, &world.store) })
    }
}

impl<'w, Q: Fields> Rows<'w, Q> {
    /// # Safety
    /// The query is refreshed and started for this store. For `'w` nothing else uses the values that it writes, or
    /// writes those that it reads.
    #[inline]
    pub(super) unsafe fn new(query: &'w Query<Q>, store: &'w Store) -> Self {
        let (marker, results) = (Marker { state: &query.state, store }, query.state.passed());
        let finder = Finder::new::<Q>(marker);
        Self {
            marker,
            finder,
            order: Order::Kept(results),
            range: 0..results.len,
            fields: PhantomData,
        }
    }

    #[inline]
    pub(super) fn results(&self) -> &Results {
        match &self.order {
            Order::Kept(results) => results,
            Order::Own(results) => results,
        }
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View { results: self.results(), marker: &self.marker }
    }

    /// The view, for a loop that hands all its results out.
    #[inline]
    pub(super) fn hand_out(&self) -> View<'_> {
        if !Q::IS_READ_ONLY {
            self.view().mark_writes(self.range.clone());
        }
        self.view()
    }

    /// How many results there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.range.end - self.range.start
    }

    /// Whether there is no result.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Calls a closure for each result. This is the fastest loop.
    #[inline]
    pub fn each(&mut self, mut visit: impl FnMut(Q::Item<'_>)) {
        // SAFETY: one result is lent at a time, and the fields of one never overlap.
        unsafe { loops::each::<Q, _>(self.hand_out(), self.range.clone(), &mut visit) }
    }

    /// The same, on several threads. Fails if two results could reach a value that one of them writes.
    pub fn par_each(&mut self, visit: impl Fn(Q::Item<'_>) + Sync) -> Result<()> {
        self.check_apart()?;
        let (view, chunks) = (self.hand_out(), &mut vec![(); self.len().div_ceil(CHUNK)]);
        loops::in_chunks(self.marker.store, self.range.clone(), chunks, |(), chunk| {
            // SAFETY: the chunks are disjoint, and so are the values that their results write.
            unsafe { loops::each::<Q, _>(view, chunk, &mut &visit) }
        });
        Ok(())
    }

    /// Calls a closure for each batch of results: a whole table where the query allows, else one row.
    pub fn each_batch(&mut self, mut visit: impl FnMut(Q::Batch<'_>)) {
        let view = self.hand_out();
        for (entry, rows) in view.results.parts(self.range.clone()) {
            // SAFETY: one batch is lent at a time. Results that could overlap are never in one run.
            visit(unsafe { Q::batch(view.cursor::<Q>(entry), rows) });
        }
    }

    /// The results as an iterator.
    pub fn iter(&self) -> Iter<'_, Q>
    where
        Q: ReadOnly,
    {
        // SAFETY: nothing is written.
        unsafe { Iter::new(self.view(), self.range.clone()) }
    }

    /// The same, for writing. Fails if two results could reach a value that one of them writes, as with
    /// wildcards or [`Cascade`](crate::Cascade); [`Rows::each`] serves those.
    pub fn iter_mut(&mut self) -> Result<Iter<'_, Q>> {
        self.check_apart()?;
        // SAFETY: no two results overlap, and `self` is borrowed exclusively.
        Ok(unsafe { Iter::new(self.view(), self.range.clone()) })
    }

    /// The only result. Fails if there is none, or more.
    pub fn single(&mut self) -> Result<Q::Item<'_>> {
        if self.len() != 1 {
            let message = format!("the query has {} results, not one", self.len());
            return Err(Error::new(ErrorKind::Missing, message));
        }
        // SAFETY: there is that result, and `self` is borrowed exclusively.
        let mut results = unsafe { Iter::<Q>::new(self.view(), self.range.clone()) };
        Ok(results.next().expect("it was counted"))
    }

    /// An entity's result, or its first, in constant time. It need not be in this page or group.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Q::Item<'_>>
    where
        Q: ReadOnly,
    {
        // SAFETY: nothing is written.
        unsafe { self.item_of(entity) }
    }

    /// The same, for writing.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: `self` is borrowed exclusively.
        unsafe { self.item_of(entity) }
    }

    /// The results of several entities at once. Fails if one has none, or two are the same.
    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[Q::Item<'_>; N]> {
        self.check_apart()?;
        for (at, &entity) in entities.iter().enumerate() {
            let (kind, why) = match self.marker.state.find(self.marker.store, entity) {
                None => (ErrorKind::Missing, "does not match the query"),
                Some(_) if entities[..at].contains(&entity) => {
                    (ErrorKind::Conflict, "is asked for twice")
                }
                Some(_) => continue,
            };
            return Err(Error::new(kind, format!("{} {why}", self.marker.store.path(entity))));
        }
        // SAFETY: distinct results don't overlap, and `self` is borrowed exclusively.
        Ok(entities.map(|entity| unsafe { self.item_of(entity) }.expect("each was found above")))
    }

    /// # Safety
    /// What the result writes is otherwise unused while the item lives.
    #[inline]
    unsafe fn item_of(&self, entity: Entity) -> Option<Q::Item<'_>> {
        // SAFETY: the caller's promise, and both were made for this query.
        unsafe { self.finder.item::<Q>(entity, &self.marker) }
    }

    pub(super) fn check_apart(&self) -> Result<()> {
        let Marker { state, store } = self.marker;
        super::access::check_apart(&state.plan, store)?;
        // Iterators and parallel loops would hand out two references to one value.
        assert!(Q::IS_READ_ONLY || state.results.is_distinct(), "a plan repeated an entity");
        Ok(())
    }
}

/// The query that serves the one-off calls for `Q`.
struct OneOff<Q>(Option<Query<Q>>);

impl<Q> Default for OneOff<Q> {
    fn default() -> Self {
        Self(None)
    }
}

impl World {
    fn with_one_off<Q: Fields + 'static, T>(
        &mut self,
        using: impl FnOnce(&mut Self, &mut Query<Q>) -> Result<T>,
    ) -> Result<T> {
        let kept = self.state_mut::<OneOff<Q>>().0.take();
        let kept = kept.filter(|query| !query.state.tracks_deleted(&self.store));
        let mut query = kept.map_or_else(|| self.query::<Q>().build(), Ok)?;
        let result = using(self, &mut query);
        self.state_mut::<OneOff<Q>>().0 = Some(query);
        result
    }

    /// Calls a closure for each result of the query that its parameter spells.
    ///
    /// ```
    /// # use motes_core::{Component, World};
    /// # #[derive(Component)] struct Position(f32);
    /// # #[derive(Component)] struct Velocity(f32);
    /// # let mut world = World::new();
    /// world.each(|(position, velocity): (&mut Position, &Velocity)| position.0 += velocity.0)?;
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn each<Q: Fields + 'static>(&mut self, mut visit: impl RowFn<Q, (), ()>) -> Result<()> {
        self.with_one_off::<Q, ()>(|world, query| {
            query.rows_mut(world).map(|mut rows| rows.each(|item| visit.call(item, ())))
        })
    }

    /// Borrows several components of one entity at once. Fails if it lacks one, or if two overlap.
    pub fn fetch<Q: Fields + 'static>(&mut self, entity: Entity) -> Result<Q::Item<'_>> {
        self.check_alive(entity)?;
        let slots =
            self.with_one_off::<Q, _>(|world, query| query.state.slots_of(world, entity))?;
        let Some(slots) = slots else {
            let message = format!("{} lacks a component that is asked for", self.path(entity));
            return Err(Error::new(ErrorKind::Missing, message));
        };
        // SAFETY: the slots are a result for `Q` whose fields don't overlap, and the world is borrowed
        // exclusively. The item refers to neither the slots nor `entity`.
        unsafe { Ok(Q::item(Q::cursor(&mut Source::single(&slots, &entity)), 0)) }
    }
}
