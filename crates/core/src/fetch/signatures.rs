//! The closures and functions that can be systems.
//!
//! Each must be callable twice over. With the types as written, so that they can be inferred; and with
//! borrows of any lifetime, so that none escapes.

use super::batches::BatchFields;
use super::fields::Fields;
use super::params::Param;
use crate::{Result, tuples};

/// What a system may return: nothing, or a [`Result`] whose error goes to the error handler.
#[diagnostic::on_unimplemented(
    message = "a system returns `()` or `motes::Result<()>`, not `{Self}`"
)]
pub trait Outcome {
    /// Whether it went well.
    #[doc(hidden)]
    fn into_result(self) -> Result<()>;
}

impl Outcome for () {
    #[inline(always)]
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl Outcome for Result<()> {
    #[inline(always)]
    fn into_result(self) -> Result<()> {
        self
    }
}

/// A function of a query's [`Fields`] `Q`, and then of up to 12 [parameters](Param) `P`.
#[diagnostic::on_unimplemented(
    message = "this is not a function over the rows of a query",
    note = "state each parameter's type, the row's first: `|(p, v): (&mut Position, &Velocity), time: Time| ..`"
)]
pub trait RowFn<Q: Fields, P: Param, R> {
    #[doc(hidden)]
    fn call(&mut self, row: Q::Item<'_>, params: P::Item<'_>) -> R;
}

/// A [`RowFn`] that several threads can call at once.
#[diagnostic::on_unimplemented(
    message = "this is not a function over the rows of a query that threads can share",
    note = "state each parameter's type, the row's first, and change no captured variable"
)]
pub trait ParallelRowFn<Q: Fields, P: Param, R>: Sync {
    #[doc(hidden)]
    fn call(&self, row: Q::Item<'_>, params: P::Item<'_>) -> R;
}

/// A function of a query's [`BatchFields`] `B`, and then of up to 12 [parameters](Param) `P`.
#[diagnostic::on_unimplemented(
    message = "this is not a function over the batches of a query",
    note = "state each parameter's type, the batch's first: `|(p, v): (&mut [Position], Slice<Velocity>)| ..`"
)]
pub trait BatchFn<B: BatchFields, P: Param, R> {
    #[doc(hidden)]
    fn call(&mut self, batch: Batch<'_, B>, params: P::Item<'_>) -> R;
}

type Batch<'a, B> = <<B as BatchFields>::Fields as Fields>::Batch<'a>;

/// A function of up to 12 [parameters](Param) `P`.
#[diagnostic::on_unimplemented(
    message = "this is not a function of system parameters",
    note = "state each parameter's type: `|ships: Rows<&Hull>, time: Time| ..`"
)]
pub trait OnceFn<P: Param, R> {
    #[doc(hidden)]
    fn call(&mut self, params: P::Item<'_>) -> R;
}

macro_rules! signatures {
    ($($param:ident $at:tt)*) => {
        #[allow(unused_variables)]
        impl<Function, Q: Fields, $($param: Param,)* R> RowFn<Q, ($($param,)*), R> for Function
        where
            Function: FnMut(Q, $($param),*) -> R + FnMut(Q::Item<'_>, $($param::Item<'_>),*) -> R,
        {
            #[inline(always)]
            fn call(&mut self, row: Q::Item<'_>, params: <($($param,)*) as Param>::Item<'_>) -> R {
                #[inline(always)]
                #[allow(non_snake_case, clippy::too_many_arguments)]
                fn pick<Q, $($param,)* R>(f: &mut impl FnMut(Q, $($param),*) -> R, row: Q, $($param: $param),*) -> R {
                    f(row, $($param),*)
                }
                pick::<Q::Item<'_>, $($param::Item<'_>,)* R>(self, row, $(params.$at),*)
            }
        }

        #[allow(unused_variables)]
        impl<Function, Q: Fields, $($param: Param,)* R> ParallelRowFn<Q, ($($param,)*), R> for Function
        where
            Function: Sync + Fn(Q, $($param),*) -> R + Fn(Q::Item<'_>, $($param::Item<'_>),*) -> R,
        {
            #[inline(always)]
            fn call(&self, row: Q::Item<'_>, params: <($($param,)*) as Param>::Item<'_>) -> R {
                #[inline(always)]
                #[allow(non_snake_case, clippy::too_many_arguments)]
                fn pick<Q, $($param,)* R>(f: &impl Fn(Q, $($param),*) -> R, row: Q, $($param: $param),*) -> R {
                    f(row, $($param),*)
                }
                pick::<Q::Item<'_>, $($param::Item<'_>,)* R>(self, row, $(params.$at),*)
            }
        }

        #[allow(unused_variables)]
        impl<Function, Q: BatchFields, $($param: Param,)* R> BatchFn<Q, ($($param,)*), R> for Function
        where
            Function: FnMut(Q, $($param),*) -> R + FnMut(Batch<'_, Q>, $($param::Item<'_>),*) -> R,
        {
            #[inline(always)]
            fn call(&mut self, batch: Batch<'_, Q>, params: <($($param,)*) as Param>::Item<'_>) -> R {
                #[allow(non_snake_case, clippy::too_many_arguments)]
                fn pick<Q, $($param,)* R>(f: &mut impl FnMut(Q, $($param),*) -> R, batch: Q, $($param: $param),*) -> R {
                    f(batch, $($param),*)
                }
                pick::<Batch<'_, Q>, $($param::Item<'_>,)* R>(self, batch, $(params.$at),*)
            }
        }

        #[allow(unused_variables)]
        impl<Function, $($param: Param,)* R> OnceFn<($($param,)*), R> for Function
        where
            Function: FnMut($($param),*) -> R + FnMut($($param::Item<'_>),*) -> R,
        {
            #[inline(always)]
            fn call(&mut self, params: <($($param,)*) as Param>::Item<'_>) -> R {
                #[allow(non_snake_case, clippy::too_many_arguments)]
                fn pick<$($param,)* R>(f: &mut impl FnMut($($param),*) -> R, $($param: $param),*) -> R {
                    f($($param),*)
                }
                pick::<$($param::Item<'_>,)* R>(self, $(params.$at),*)
            }
        }
    };
}

tuples::for_each_tuple!(signatures);
