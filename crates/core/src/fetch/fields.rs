//! What a typed query gives for each result.

use crate::query::Term;
use crate::storage::Slot;
use crate::{Entity, tuples};
use std::ops::Range;

pub(super) mod sealed {
    /// # Safety
    /// The type's [`Fields`](super::Fields) are those of this module, or of its macro for structs.
    pub unsafe trait Sealed {}
}

/// A field of a typed query, or a tuple or [derived](macro@crate::Fields) struct of them.
///
/// | Field | Matches | Gives |
/// |---|---|---|
/// | `&T` | owners and heirs of `T` | the value |
/// | `&mut T` | owners of `T` | the value, for writing |
/// | [`Mut<T>`](crate::Mut) | owners of `T` | the same, but it counts as changed only if it is written |
/// | [`Entity`] | anything | the entity |
/// | [`Target<R>`](crate::Target) | each pair of `R` | its target |
/// | [`Up<&T>`](crate::Up), [`Cascade<&T>`](crate::Cascade) | descendants of a holder of `T` | the nearest one's value |
/// | [`Pair<&R, T>`](crate::Pair), [`PairTo<R, &T>`](crate::PairTo) | holders of the pair `(R, T)` | its value, also with `&mut` |
/// | [`Var<V>`](crate::Var) | anything | the value of a variable |
/// | [`Of<&T, V>`](crate::Of) | results whose variable has `T` | that entity's value, also with `&mut` |
/// | `Option<F>` | anything | the field `F`, if that matches |
/// | [`Has<T>`](crate::Has) | anything | whether it has `T` |
/// | [`With<T>`](crate::With), [`Without<T>`](crate::Without) | holders of `T`, or the others | nothing |
/// | [`Added<T>`](crate::Added), [`Changed<T>`](crate::Changed) | owners of a `T` that is new, or also written | nothing |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a field of a query",
    note = "write `&T` or `&mut T` for a type with `#[derive(Component)]`, `Entity`, an `Option` of a \
            reference, or a tuple of these"
)]
pub trait Fields: sealed::Sealed {
    /// What one result gives.
    type Item<'a>;
    /// What a batch of results gives: a slice or one shared value for each field.
    type Batch<'a>;

    /// The addresses of a run's first row.
    #[doc(hidden)]
    type Cursor: Copy;
    /// How many slots a result has.
    #[doc(hidden)]
    const WIDTH: usize;
    #[doc(hidden)]
    const IS_READ_ONLY: bool;
    /// Whether it has a first slot, which is an address in every result.
    #[doc(hidden)]
    const STARTS_SET: bool = false;

    #[doc(hidden)]
    fn terms(terms: &mut Vec<Term>);

    /// # Safety
    /// The source is at a result of a query that starts with these terms.
    #[doc(hidden)]
    unsafe fn cursor(source: &mut Source) -> Self::Cursor;

    /// # Safety
    /// The row is in the cursor's run. For `'a` its values stay put, those that are written are
    /// otherwise unused, and the others are not written.
    #[doc(hidden)]
    unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a>;

    /// # Safety
    /// As for `item`, for each of the rows.
    #[doc(hidden)]
    unsafe fn batch<'a>(cursor: Self::Cursor, rows: Range<usize>) -> Self::Batch<'a>;
}

/// [`Fields`] that write nothing.
///
/// # Safety
/// Only Motes and its derive implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` writes, so it needs exclusive access",
    note = "use the method whose name ends in `_mut`"
)]
pub unsafe trait ReadOnly: Fields {}

/// Reads the slots of one run or single row, field by field.
pub struct Source {
    pub(super) slots: *const Slot,
    pub(super) shared: u64,
    pub(super) entities: *const Entity,
    /// A [`Marker`](super::changes::Marker), if guarded fields have anyone to tell.
    pub(super) marker: *const (),
}

/// Where one field of a run is.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub(super) slot: Slot,
    pub(super) is_shared: bool,
    pub(super) entities: *const Entity,
    pub(super) marker: *const (),
}

impl Source {
    /// One result, whose writes are marked already.
    #[inline(always)]
    pub(super) fn single(slots: &[Slot], entity: &Entity) -> Self {
        Self { slots: slots.as_ptr(), shared: 0, entities: entity, marker: std::ptr::null() }
    }

    /// # Safety
    /// There is another slot.
    #[inline(always)]
    pub(super) unsafe fn next(&mut self) -> Cursor {
        // SAFETY: the caller's promise.
        let (slot, is_shared) = (unsafe { *self.slots }, self.shared & 1 != 0);
        let cursor = Cursor { slot, is_shared, entities: self.entities, marker: self.marker };
        (self.slots, self.shared) = (self.slots.wrapping_add(1), self.shared >> 1);
        cursor
    }
}

// SAFETY: it is implemented here.
unsafe impl sealed::Sealed for Entity {}
// SAFETY: it borrows no value.
unsafe impl ReadOnly for Entity {}

impl Fields for Entity {
    type Item<'a> = Entity;
    type Batch<'a> = &'a [Entity];
    type Cursor = *const Entity;
    const WIDTH: usize = 0;
    const IS_READ_ONLY: bool = true;

    fn terms(_: &mut Vec<Term>) {}

    #[inline(always)]
    unsafe fn cursor(source: &mut Source) -> *const Entity {
        source.entities
    }

    #[inline(always)]
    unsafe fn item<'a>(entities: *const Entity, row: usize) -> Self::Item<'a> {
        // SAFETY: a run has an entity for each row.
        unsafe { *entities.add(row) }
    }

    #[inline(always)]
    unsafe fn batch<'a>(entities: *const Entity, rows: Range<usize>) -> Self::Batch<'a> {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts(entities.add(rows.start), rows.len()) }
    }
}

macro_rules! tuple_fields {
    ($($field:ident $at:tt)*) => {
        // SAFETY: it is implemented here.
        unsafe impl<$($field: Fields),*> sealed::Sealed for ($($field,)*) {}
        // SAFETY: none of its fields writes.
        unsafe impl<$($field: ReadOnly),*> ReadOnly for ($($field,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($field: Fields),*> Fields for ($($field,)*) {
            type Item<'a> = ($($field::Item<'a>,)*);
            type Batch<'a> = ($($field::Batch<'a>,)*);
            type Cursor = ($($field::Cursor,)*);
            const WIDTH: usize = 0 $(+ $field::WIDTH)*;
            const IS_READ_ONLY: bool = true $(&& $field::IS_READ_ONLY)*;
            const STARTS_SET: bool = matches!([$($field::STARTS_SET,)* false], [true, ..]);

            fn terms(terms: &mut Vec<Term>) {
                $($field::terms(terms);)*
            }

            #[inline(always)]
            unsafe fn cursor(source: &mut Source) -> Self::Cursor {
                // SAFETY: the fields' slots follow each other, as their terms do.
                unsafe { ($($field::cursor(source),)*) }
            }

            #[inline(always)]
            unsafe fn item<'a>(cursor: Self::Cursor, row: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise.
                unsafe { ($($field::item(cursor.$at, row),)*) }
            }

            #[inline(always)]
            unsafe fn batch<'a>(cursor: Self::Cursor, rows: Range<usize>) -> Self::Batch<'a> {
                // SAFETY: the caller's promise.
                unsafe { ($($field::batch(cursor.$at, rows.clone()),)*) }
            }
        }
    };
}

tuples::for_each_tuple!(tuple_fields);

/// What `#[derive(Fields)]` expands to: a struct with at most one lifetime stands for the tuple of its fields.
#[doc(hidden)]
#[macro_export]
macro_rules! __struct_fields {
    ($name:ident $(<$life:lifetime as $item:lifetime>)? { $($member:tt $value:ident: $field:ty,)* }) => {
        // SAFETY: it is implemented here.
        unsafe impl<$($life)?> $crate::__fields::Sealed for $name<$($life)?> {}
        // SAFETY: none of its fields writes. The binder keeps a bound that is false from being an error.
        unsafe impl<$($life)?> $crate::ReadOnly for $name<$($life)?>
        where
            for<'any> ($($field,)*): $crate::ReadOnly,
        {
        }

        impl<$($life)?> $crate::Fields for $name<$($life)?> {
            type Item<'item> = $name<$($item)?>;
            type Batch<'item> = <($($field,)*) as $crate::Fields>::Batch<'item>;
            type Cursor = <($($field,)*) as $crate::Fields>::Cursor;
            const WIDTH: usize = <($($field,)*) as $crate::Fields>::WIDTH;
            const IS_READ_ONLY: bool = <($($field,)*) as $crate::Fields>::IS_READ_ONLY;

            fn terms(terms: &mut ::std::vec::Vec<$crate::Term>) {
                <($($field,)*) as $crate::Fields>::terms(terms);
            }

            #[inline(always)]
            unsafe fn cursor(source: &mut $crate::__fields::Source) -> Self::Cursor {
                // SAFETY: the caller's promise.
                unsafe { <($($field,)*) as $crate::Fields>::cursor(source) }
            }

            #[inline(always)]
            unsafe fn item<'item>(cursor: Self::Cursor, row: usize) -> Self::Item<'item> {
                // SAFETY: the caller's promise, which is for `'item` only. Left to inference, the borrows
                // would last as long as the members ask, even for `'static`.
                let items: <($($field,)*) as $crate::Fields>::Item<'item> =
                    unsafe { <($($field,)*) as $crate::Fields>::item(cursor, row) };
                let ($($value,)*) = items;
                $name { $($member: $value),* }
            }

            #[inline(always)]
            unsafe fn batch<'item>(cursor: Self::Cursor, rows: ::std::ops::Range<usize>) -> Self::Batch<'item> {
                // SAFETY: the caller's promise.
                unsafe { <($($field,)*) as $crate::Fields>::batch(cursor, rows) }
            }
        }
    };
}
