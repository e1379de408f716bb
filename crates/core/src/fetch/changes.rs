//! The fields that ask for changes, or make them only when they must.

use super::fields::sealed::Sealed;
use super::fields::{Cursor, Fields, ReadOnly, Source};
use super::leaves::{Leaf, filter, single_term};
use crate::query::{Owner, QueryState};
use crate::storage::Store;
use crate::{Component, Entity, Term, id};
use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

filter! {
    /// Keeps the entities that got `T` since the query last ran. On its first run, that is all that own it.
    Added, Term::new(id::<T>()).added()
}

filter! {
    /// Keeps the entities whose `T` was added, set or borrowed for writing since the query last ran. The
    /// query's own writes don't count.
    Changed, Term::new(id::<T>()).changed()
}

/// A query with its store, to tell others what it writes.
#[derive(Clone, Copy)]
pub(super) struct Marker<'w> {
    pub(super) state: &'w QueryState,
    pub(super) store: &'w Store,
}

impl Marker<'_> {
    #[cold]
    fn mark(&self, ty: TypeId, this: Entity) {
        let fields = self.state.plan.tracked.iter();
        for field in fields.filter(|field| field.is_guarded && field.ty == ty) {
            let owner = if let Owner::Fixed(owner) = field.owner { owner } else { this };
            self.store.marks().written(field.info, &[owner], self.state.readers());
        }
    }
}

/// The same as `&mut T`, but it counts as [changed](Changed) only if it is written to.
pub struct Mut<'a, T> {
    value: &'a mut T,
    /// None once it counts as changed, or if nobody asks.
    marker: Option<&'a Marker<'a>>,
    entity: Entity,
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T: Component> DerefMut for Mut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(marker) = self.marker.take() {
            marker.mark(TypeId::of::<T>(), self.entity);
        }
        self.value
    }
}

// A batch can't tell which of its rows are written, so all count.
single_term! {
    impl[T: Component] Mut<'_, T> = Self::term();
    |cursor, row| -> Mut<'a, T> {
        let (value, entity) = (<&mut T>::item(cursor, row), *cursor.entities.add(row));
        Mut { value, marker: cursor.marker.cast::<Marker<'a>>().as_ref(), entity }
    }
    |cursor, rows| -> &'a mut [T] {
        for row in rows.clone().filter(|_| !cursor.marker.is_null()) {
            Self::item(cursor, row).deref_mut();
        }
        <&mut T>::batch(cursor, rows)
    }
}

impl<T: Component> Leaf for Mut<'_, T> {
    fn term() -> Term {
        <&mut T>::term().guarded()
    }
}
