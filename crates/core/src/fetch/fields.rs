//! What a typed query gives for each result.

use crate::query::{Slot, Term};
use crate::{Entity, tuples};

pub(super) mod sealed {
    pub trait Sealed {}
}

/// A field of a typed query, or a tuple of them.
///
/// | Field | Matches | Gives |
/// |---|---|---|
/// | `&T` | owners and heirs of `T` | the value |
/// | `&mut T` | owners of `T` | the value, for writing |
/// | [`Entity`] | anything | the entity |
/// | [`Target<R>`](crate::Target) | each pair of `R` | its target |
/// | [`Up<&T>`](crate::Up), [`Cascade<&T>`](crate::Cascade) | descendants of a holder of `T` | the nearest one's value |
/// | [`Pair<&R, T>`](crate::Pair), [`PairTo<R, &T>`](crate::PairTo) | holders of the pair `(R, T)` | its value, also with `&mut` |
/// | [`Var<V>`](crate::Var) | anything | the value of a variable |
/// | [`Of<&T, V>`](crate::Of) | results whose variable has `T` | that entity's value, also with `&mut` |
/// | `Option<F>` | anything | the field `F`, if that matches |
/// | [`Has<T>`](crate::Has) | anything | whether it has `T` |
/// | [`With<T>`](crate::With), [`Without<T>`](crate::Without) | holders of `T`, or the others | nothing |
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
    /// As for `item`, for each of the first `len` rows.
    #[doc(hidden)]
    unsafe fn batch<'a>(cursor: Self::Cursor, len: usize) -> Self::Batch<'a>;
}

/// [`Fields`] that write nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` writes, so it needs exclusive access",
    note = "use the method whose name ends in `_mut`"
)]
pub trait ReadOnly: Fields {}

/// Reads the slots of one run or single row, field by field.
pub struct Source {
    pub(super) slots: *const Slot,
    pub(super) shared: u64,
    pub(super) entities: *const Entity,
}

/// Where one field of a run is.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub(super) slot: Slot,
    pub(super) is_shared: bool,
}

impl Source {
    /// # Safety
    /// There is another slot.
    #[inline(always)]
    pub(super) unsafe fn next(&mut self) -> Cursor {
        // SAFETY: the caller's promise.
        let cursor = Cursor { slot: unsafe { *self.slots }, is_shared: self.shared & 1 != 0 };
        (self.slots, self.shared) = (self.slots.wrapping_add(1), self.shared >> 1);
        cursor
    }
}

impl sealed::Sealed for Entity {}
impl ReadOnly for Entity {}

impl Fields for Entity {
    type Item<'a> = Entity;
    type Batch<'a> = &'a [Entity];
    type Cursor = *const Entity;
    const WIDTH: usize = 0;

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
    unsafe fn batch<'a>(entities: *const Entity, len: usize) -> Self::Batch<'a> {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts(entities, len) }
    }
}

macro_rules! tuple_fields {
    ($($field:ident $at:tt)*) => {
        impl<$($field: Fields),*> sealed::Sealed for ($($field,)*) {}
        impl<$($field: ReadOnly),*> ReadOnly for ($($field,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($field: Fields),*> Fields for ($($field,)*) {
            type Item<'a> = ($($field::Item<'a>,)*);
            type Batch<'a> = ($($field::Batch<'a>,)*);
            type Cursor = ($($field::Cursor,)*);
            const WIDTH: usize = 0 $(+ $field::WIDTH)*;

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
            unsafe fn batch<'a>(cursor: Self::Cursor, len: usize) -> Self::Batch<'a> {
                // SAFETY: the caller's promise.
                unsafe { ($($field::batch(cursor.$at, len),)*) }
            }
        }
    };
}

tuples::for_each_tuple!(tuple_fields);
