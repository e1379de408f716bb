//! The fields that stand for one term each.

use super::fields::sealed::Sealed;
use super::fields::{Cursor, Fields, ReadOnly, Source};
use crate::query::{Term, Yield};
use crate::{ChildOf, Component, Entity, builtin, id};
use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::{Deref, Index, Range};

/// A field with one term and one slot, which may be made optional.
pub trait Leaf: Fields<Cursor = Cursor> {
    fn term() -> Term;

    /// # Safety
    /// The cursor is this field's.
    #[inline(always)]
    unsafe fn is_set(cursor: Cursor) -> bool {
        // SAFETY: the slot holds an address, or zeroes.
        unsafe { !cursor.slot.cell.is_null() }
    }
}

/// The address of a row's value.
///
/// # Safety
/// The slot is set, to a value of `T`, and the row is in the run.
#[inline(always)]
unsafe fn cell<T>(cursor: Cursor, row: usize) -> *mut T {
    if size_of::<T>() == 0 {
        return std::ptr::dangling_mut();
    }
    // SAFETY: a field that is not shared is a column, with a value for each row.
    unsafe { cursor.slot.cell.cast::<T>().add(if cursor.is_shared { 0 } else { row }) }
}

/// Implements [`Fields`] for a type with one term. The two bodies may rely on a cursor that is this
/// field's, and on all that the trait's callers promise.
macro_rules! single_term {
    (
        impl[$($generics:tt)*] $field:ty = $term:expr;
        $(reads if $is_read_only:expr;)?
        $(is set if $is_set:expr;)?
        |$cursor:ident, $row:pat_param| -> $item:ty $item_body:block
        |$batch_cursor:ident, $rows:pat_param| -> $batch:ty $batch_body:block
    ) => {
        // SAFETY: it is implemented here.
        unsafe impl<$($generics)*> Sealed for $field {}

        impl<$($generics)*> Fields for $field {
            type Item<'a> = $item;
            type Batch<'a> = $batch;
            type Cursor = Cursor;
            const WIDTH: usize = 1;
            const IS_READ_ONLY: bool = false $(|| $is_read_only)?;
            const STARTS_SET: bool = false $(|| $is_set)?;

            fn terms(terms: &mut Vec<Term>) {
                terms.push($term);
            }

            #[inline(always)]
            unsafe fn cursor(source: &mut Source) -> Cursor {
                // SAFETY: the term has a slot.
                unsafe { source.next() }
            }

            #[inline(always)]
            unsafe fn item<'a>($cursor: Cursor, $row: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise. A Rust type's component holds that type for good.
                unsafe { $item_body }
            }

            #[inline(always)]
            unsafe fn batch<'a>($batch_cursor: Cursor, $rows: Range<usize>) -> Self::Batch<'a> {
                // SAFETY: as above.
                unsafe { $batch_body }
            }
        }
    };
}

pub(super) use single_term;

/// The values that a batch reads: one for each row, or one for all, as when they inherit it.
#[derive(Debug)]
pub enum Slice<'a, T> {
    /// Each row's own.
    Owned(&'a [T]),
    /// The same for all rows.
    Shared(&'a T),
}

impl<T> Index<usize> for Slice<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, row: usize) -> &T {
        match self {
            Self::Owned(values) => &values[row],
            Self::Shared(value) => value,
        }
    }
}

single_term! {
    impl[T: Component] &T = Self::term();
    reads if true;
    is set if true;
    |cursor, row| -> &'a T { &*cell(cursor, row) }
    |cursor, rows| -> Slice<'a, T> {
        match cursor.is_shared {
            true => Slice::Shared(&*cell(cursor, 0)),
            false => Slice::Owned(std::slice::from_raw_parts(cell(cursor, rows.start), rows.len())),
        }
    }
}

// SAFETY: it hands out nothing that can be written.
unsafe impl<T: Component> ReadOnly for &T {}

impl<T: Component> Leaf for &T {
    fn term() -> Term {
        Term::new(id::<T>()).yielding(Yield::Read(TypeId::of::<T>()))
    }
}

// What is written is never shared by the rows of a run.
single_term! {
    impl[T: Component] &mut T = Self::term();
    is set if true;
    |cursor, row| -> &'a mut T { &mut *cell(Cursor { is_shared: false, ..cursor }, row) }
    |cursor, rows| -> &'a mut [T] {
        std::slice::from_raw_parts_mut(cell(Cursor { is_shared: false, ..cursor }, rows.start), rows.len())
    }
}

impl<T: Component> Leaf for &mut T {
    fn term() -> Term {
        Term::new(id::<T>()).yielding(Yield::Write(TypeId::of::<T>()))
    }
}

single_term! {
    impl[F: Leaf] Option<F> = F::term().optional();
    reads if F::IS_READ_ONLY;
    |cursor, row| -> Option<F::Item<'a>> { F::is_set(cursor).then(|| F::item(cursor, row)) }
    |cursor, rows| -> Option<F::Batch<'a>> { F::is_set(cursor).then(|| F::batch(cursor, rows)) }
}

// SAFETY: it hands out nothing that can be written.
unsafe impl<F: Leaf + ReadOnly> ReadOnly for Option<F> {}

/// Defines a wrapper that only adds a meaning to what it derefs to.
macro_rules! wrapper {
    ($(#[$doc:meta])* $name:ident<$($parameter:ident $(= $default:ty)?),*>($inner:ty) for $marker:ty) => {
        $(#[$doc])*
        pub struct $name<$($parameter $(= $default)?),*>($inner, PhantomData<fn() -> $marker>);

        impl<$($parameter),*> Deref for $name<$($parameter),*> {
            type Target = $inner;

            #[inline]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl<$($parameter),*> Clone for $name<$($parameter),*>
        where
            $inner: Copy,
        {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($parameter),*> Copy for $name<$($parameter),*> where $inner: Copy {}

        impl<$($parameter),*> std::fmt::Debug for $name<$($parameter),*>
        where
            $inner: std::fmt::Debug,
        {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

wrapper! {
    /// `Up<&T>` reads `T` from the nearest ancestor that has it, along the relationship `R`.
    Up<F, R = ChildOf>(F) for R
}

wrapper! {
    /// The same as [`Up`], and visits ancestors before their descendants. The query may write the same
    /// component, as `(&mut Global, Option<Cascade<&Global>>)` does.
    Cascade<F, R = ChildOf>(F) for R
}

macro_rules! upward {
    ($name:ident, $direction:ident) => {
        single_term! {
            impl[T: Component, R: Component] $name<&T, R> = Self::term();
            reads if true;
            |cursor, row| -> $name<&'a T, R> { $name(<&T>::item(cursor, row), PhantomData) }
            |cursor, rows| -> Slice<'a, T> { <&T>::batch(cursor, rows) }
        }

        // SAFETY: it hands out nothing that can be written.
        unsafe impl<T: Component, R: Component> ReadOnly for $name<&T, R> {}

        impl<T: Component, R: Component> Leaf for $name<&T, R> {
            fn term() -> Term {
                <&T>::term().$direction(id::<R>())
            }
        }
    };
}

upward!(Up, up);
upward!(Cascade, cascade);

wrapper! {
    /// The target of a pair of the relationship `R`. An entity is a result once for each such pair.
    Target<R>(Entity) for R
}

single_term! {
    impl[R: Component] Target<R> = Self::term();
    reads if true;
    |cursor, _| -> Self { Target(cursor.slot.target, PhantomData) }
    |cursor, _| -> Entity { cursor.slot.target }
}

// SAFETY: it hands out nothing that can be written.
unsafe impl<R: Component> ReadOnly for Target<R> {}

impl<R: Component> Leaf for Target<R> {
    fn term() -> Term {
        Term::new((id::<R>(), builtin::WILDCARD)).yielding(Yield::Target)
    }

    #[inline(always)]
    unsafe fn is_set(cursor: Cursor) -> bool {
        // SAFETY: the slot holds a target, or zeroes.
        unsafe { !cursor.slot.target.is_null() }
    }
}

wrapper! {
    /// Whether the entity has `T`. It borrows no value.
    Has<T>(bool) for T
}

single_term! {
    impl[T: Component] Has<T> = Term::new(id::<T>()).optional().yielding(Yield::Presence);
    reads if true;
    |cursor, _| -> Self { Has(<&T>::is_set(cursor), PhantomData) }
    |cursor, _| -> bool { <&T>::is_set(cursor) }
}

// SAFETY: it hands out nothing that can be written.
unsafe impl<T: Component> ReadOnly for Has<T> {}

macro_rules! filter {
    ($(#[$doc:meta])* $name:ident, $term:expr) => {
        $(#[$doc])*
        pub struct $name<T>(PhantomData<fn() -> T>);

        // SAFETY: it is implemented here.
        unsafe impl<T: Component> Sealed for $name<T> {}
        // SAFETY: it hands out nothing that can be written.
        unsafe impl<T: Component> ReadOnly for $name<T> {}

        impl<T: Component> Fields for $name<T> {
            type Item<'a> = Self;
            type Batch<'a> = Self;
            type Cursor = ();
            const WIDTH: usize = 0;
            const IS_READ_ONLY: bool = true;

            fn terms(terms: &mut Vec<Term>) {
                terms.push($term);
            }

            #[inline(always)]
            unsafe fn cursor(_: &mut Source) {}

            #[inline(always)]
            unsafe fn item<'a>((): (), _: usize) -> Self::Item<'a> {
                Self(PhantomData)
            }

            #[inline(always)]
            unsafe fn batch<'a>((): (), _: Range<usize>) -> Self::Batch<'a> {
                Self(PhantomData)
            }
        }
    };
}

pub(super) use filter;

filter! {
    /// Keeps the entities that have `T`. It borrows no value.
    With, Term::new(id::<T>()).once()
}

filter! {
    /// Keeps the entities that lack `T`.
    Without, Term::new(id::<T>()).not()
}
