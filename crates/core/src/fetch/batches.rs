//! Spelling a query as the slices of its batches.

use super::fields::Fields;
use super::leaves::{Slice, With, Without};
use crate::{Component, Entity, tuples};

mod sealed {
    pub trait Sealed {}
}
use sealed::Sealed;

/// A field of a system over batches, or a tuple of them. A batch is a whole table where the query
/// allows, and otherwise one row.
///
/// | Field | Gives |
/// |---|---|
/// | [`Slice<T>`](Slice) | each row's `T`, or the one that they all inherit |
/// | `&mut [T]` | each row's `T`, for writing |
/// | `&[Entity]` | the entities |
/// | `Option<Slice<T>>`, `Option<&mut [T]>` | the same, if the batch has `T` |
/// | [`With<T>`](With), [`Without<T>`](Without) | nothing |
///
/// [`Rows::each_batch`](crate::Rows::each_batch) serves all other [`Fields`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a field of a batch",
    note = "write `Slice<T>` to read, `&mut [T]` to write, `&[Entity]`, or a tuple of these"
)]
pub trait BatchFields: Sealed {
    /// The same field of a row.
    type Fields: Fields + 'static;
}

macro_rules! batch_fields {
    ($($batch:ty => $row:ty,)*) => {$(
        impl<T: Component> Sealed for $batch {}

        impl<T: Component> BatchFields for $batch {
            type Fields = $row;
        }
    )*};
}

batch_fields! {
    Slice<'_, T> => &'static T,
    &mut [T] => &'static mut T,
    Option<Slice<'_, T>> => Option<&'static T>,
    Option<&mut [T]> => Option<&'static mut T>,
    With<T> => With<T>,
    Without<T> => Without<T>,
}

impl Sealed for &[Entity] {}

impl BatchFields for &[Entity] {
    type Fields = Entity;
}

macro_rules! tuple_batches {
    ($($field:ident $at:tt)*) => {
        impl<$($field: BatchFields),*> Sealed for ($($field,)*) {}

        impl<$($field: BatchFields),*> BatchFields for ($($field,)*) {
            type Fields = ($($field::Fields,)*);
        }
    };
}

tuples::for_each_tuple!(tuple_batches);
