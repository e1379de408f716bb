//! The fields that read pairs and variables.

use super::fields::sealed::Sealed;
use super::fields::{Cursor, Fields, ReadOnly, Source};
use super::leaves::{Leaf, single_term};
use crate::{Component, Entity, Operand, Term, id, var};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

/// A type that stands for a query's [variable](var) among its fields.
///
/// ```
/// # use motes_core::{Component, Of, Term, Var, Variable, World, id, var};
/// #[derive(Component)]
/// struct DockedTo;
/// #[derive(Component)]
/// struct Fee(u32);
/// struct Port;
/// impl Variable for Port {
///     const NAME: &str = "port";
/// }
///
/// let mut world = World::new();
/// let (tug, mars) = (world.spawn(())?, world.spawn(Fee(3))?);
/// world.add(tug, (id::<DockedTo>(), mars))?;
/// let docked = Term::pair(id::<DockedTo>(), var("port"));
/// let mut fees = world.query::<(Var<Port>, Of<&Fee, Port>)>().term(docked).build()?;
/// let mut fees = fees.rows(&world)?;
/// let (port, fee) = fees.single()?;
/// assert_eq!((*port, fee.0), (mars, 3));
/// # Ok::<(), motes_core::Error>(())
/// ```
pub trait Variable: 'static {
    /// Its name, without the `$`.
    const NAME: &'static str;
}

/// The value of the variable `V`, which a term must mention. It is null where that is unbound.
pub struct Var<V>(Entity, PhantomData<fn() -> V>);

impl<V> Deref for Var<V> {
    type Target = Entity;

    #[inline]
    fn deref(&self) -> &Entity {
        &self.0
    }
}

single_term! {
    impl[V: Variable] Var<V> = Term::value_of(var(V::NAME));
    reads if true;
    |cursor, _| -> Self { Var(cursor.slot.target, PhantomData) }
    |cursor, _| -> Entity { cursor.slot.target }
}

// SAFETY: it hands out nothing that can be written.
unsafe impl<V: Variable> ReadOnly for Var<V> {}

/// `&T` or `&mut T`.
pub trait Reference: Leaf {}

impl<T: Component> Reference for &T {}
impl<T: Component> Reference for &mut T {}

/// What can be the target of a [`Pair`]: a component, or a [`Var`].
pub trait PairTarget: target::Names {}

impl<T: target::Names> PairTarget for T {}

mod target {
    /// Other crates can't implement it. With `_` for a target, a result would not say which pair it lends,
    /// and two fields could overlap unseen.
    pub trait Names: 'static {
        fn operand() -> crate::Operand;
    }
}

impl<T: Component> target::Names for T {
    fn operand() -> Operand {
        id::<T>().into()
    }
}

impl<V: Variable> target::Names for Var<V> {
    fn operand() -> Operand {
        var(V::NAME)
    }
}

/// Defines a field that gives the reference `F` for another term, and derefs to its value. A plan
/// checks that the term's values have that type.
macro_rules! redirected {
    ($(#[$doc:meta])* $name:ident<$($parameter:ident),*> where $other:ident: $bound:ident => $item:ty = $term:expr) => {
        $(#[$doc])*
        pub struct $name<$($parameter),*>{ value: F, other: PhantomData<fn() -> $other> }

        impl<F: Deref, $other> Deref for $name<$($parameter),*> {
            type Target = F::Target;

            #[inline]
            fn deref(&self) -> &F::Target {
                &self.value
            }
        }

        impl<F: DerefMut, $other> DerefMut for $name<$($parameter),*> {
            #[inline]
            fn deref_mut(&mut self) -> &mut F::Target {
                &mut self.value
            }
        }

        single_term! {
            impl[F: Reference, $other: $bound] $name<$($parameter),*> = Self::term();
            reads if F::IS_READ_ONLY;
            |cursor, row| -> $item { $name { value: F::item(cursor, row), other: PhantomData } }
            |cursor, rows| -> F::Batch<'a> { F::batch(cursor, rows) }
        }

        // SAFETY: it hands out nothing that can be written.
        unsafe impl<F: Reference + ReadOnly, $other: $bound> ReadOnly for $name<$($parameter),*> {}

        impl<F: Reference, $other: $bound> Leaf for $name<$($parameter),*> {
            fn term() -> Term {
                $term
            }
        }
    };
}

redirected! {
    /// `Of<&T, V>` or `Of<&mut T, V>` is the `T` of the entity in the variable `V`: `T($v)`. It counts
    /// as written after all other terms, and must be in an `Option` if those may leave `V` unbound.
    Of<F, V> where V: Variable => Of<F::Item<'a>, V> = F::term().source(var(V::NAME))
}

redirected! {
    /// `Pair<&R, T>` or `Pair<&mut R, T>` is the value of the pair `(R, T)`. With `Var<V>` for `T`, an
    /// entity is a result once for each pair of `R`, and `V` is its target.
    Pair<F, T> where T: PairTarget => Pair<F::Item<'a>, T> = F::term().paired_with(T::operand())
}

redirected! {
    /// `PairTo<R, &T>` or `PairTo<R, &mut T>` is the value of the pair `(R, T)`, where `R` is a tag.
    PairTo<R, F> where R: Component => PairTo<R, F::Item<'a>> = F::term().paired_under(id::<R>().into())
}
