//! Types that reflection sees as another type, through two conversions.

use super::host::Host;
use super::kind::Shape;
use super::recipe::Late;
use super::{Reflect, Type, Value, ValueMut, ValueRef};
use crate::Result;
use std::fmt::Display;
use std::marker::PhantomData;
use std::sync::Arc;

/// The two conversions.
pub(super) trait Disguise: Send + Sync {
    fn repr(&self) -> &Type;
    fn show(&self, value: ValueRef<'_>) -> Result<Value, String>;
    /// `repr` is a value of [`Disguise::repr`].
    fn store(&self, value: ValueMut<'_>, repr: Value) -> Result<(), String>;
}

struct Conversions<T, R, To, From>(Late, To, From, PhantomData<fn(T) -> R>);

impl<T, R, To, From> Disguise for Conversions<T, R, To, From>
where
    T: 'static,
    R: Reflect,
    To: Fn(&T) -> Result<R, String> + Send + Sync,
    From: Fn(R) -> Result<T, String> + Send + Sync,
{
    fn repr(&self) -> &Type {
        self.0.get()
    }

    fn show(&self, value: ValueRef<'_>) -> Result<Value, String> {
        self.1(value.stored()).map(|repr| Value::typed(self.repr().clone(), repr))
    }

    fn store(&self, value: ValueMut<'_>, repr: Value) -> Result<(), String> {
        self.2(repr.into_rust()).map(|new| *value.stored::<T>() = new)
    }
}

impl<T: 'static> Host<T> {
    /// Shows the type as an `R`.
    pub fn opaque<R: Reflect, E: Display + 'static>(
        self,
        to: fn(&T) -> R,
        from: fn(R) -> Result<T, E>,
    ) -> Self {
        self.converted(
            move |value| Ok(to(value)),
            move |repr| from(repr).map_err(|e| e.to_string()),
        )
    }

    /// Shows the type as `how` does.
    pub fn disguise(self, how: fn(Self) -> Self) -> Self {
        how(self)
    }

    /// [`Host::opaque`], where both conversions may fail.
    pub(super) fn converted<R: Reflect>(
        self,
        to: impl Fn(&T) -> Result<R, String> + Send + Sync + 'static,
        from: impl Fn(R) -> Result<T, String> + Send + Sync + 'static,
    ) -> Self {
        let conversions = Conversions(Late::of::<R>(), to, from, PhantomData::<fn(T) -> R>);
        self.shaped(Shape::Opaque(Arc::new(conversions)))
    }
}

fn disguise(ty: &Type) -> Result<&dyn Disguise> {
    match &ty.inner().shape {
        Shape::Opaque(disguise) => Ok(&**disguise),
        _ => Err(ty.error("is not opaque")),
    }
}

impl ValueRef<'_> {
    /// An opaque value as a value of the type that stands for it.
    pub fn to_repr(self) -> Result<Value> {
        let this @ Self { ty, .. } = self.unboxed();
        let shown = disguise(ty)?.show(this);
        shown.map_err(|why| ty.error(format_args!("can't be shown: {why}")))
    }
}

impl ValueMut<'_> {
    /// Replaces an opaque value with the one that `repr` stands for, unless its type refuses that.
    pub fn set_repr(&mut self, repr: Value) -> Result<()> {
        let this @ ValueMut { ty, .. } = self.reborrow().unboxed();
        let disguise = disguise(ty)?;
        disguise.repr().expect(repr.ty())?;
        let stored = disguise.store(this, repr);
        stored.map_err(|why| ty.error(format_args!("refuses the value: {why}")))
    }
}
