//! Types that hold one value of another: newtypes, `Box` and `Option`.

use super::host::{Host, Probe, generic_name, intern};
use super::kind::Shape;
use super::recipe::Late;
use super::{Member, Reflect, Type, Value, ValueMut, ValueRef};
use crate::{Entity, Result};
use std::borrow::Cow;

/// Reaches the content of a `Box`. Each function takes a box, and `content`.
#[derive(Clone)]
pub(super) struct Boxed {
    pub(super) content: Late,
    get: for<'a> fn(ValueRef<'a>, &'a Type) -> ValueRef<'a>,
    get_mut: for<'a> fn(ValueMut<'a>, &'a Type) -> ValueMut<'a>,
}

impl<T: Reflect> Reflect for Box<T> {
    fn reflected_type() -> Type {
        intern(|| {
            let content = Late::of::<T>();
            let (made, cloned) = (content.clone(), content.clone());
            let host = Host::<Self>::new(&Self::reflected_path(), None).by_recipe(
                (vec![content.clone()], move || Box::new(made.get().make())),
                (vec![content.clone()], move |old| Box::new(cloned.get().duplicate::<T>(old))),
            );
            host.shaped(Shape::Boxed(Boxed {
                content,
                get: |boxed, ty| ValueRef::of::<T>(ty, boxed.stored::<Self>()),
                get_mut: |boxed, ty| ValueMut::of::<T>(ty, boxed.stored::<Self>()),
            }))
        })
    }

    fn reflected_path() -> Cow<'static, str> {
        generic_name("flecs.meta.Box", &[&T::reflected_path()]).into()
    }
}

/// Reaches the content of an `Option`. Each function takes an option, and `content` or a value of that.
#[derive(Clone)]
pub(super) struct Optional {
    pub(super) content: Type,
    get: for<'a> fn(ValueRef<'a>, &'a Type) -> Option<ValueRef<'a>>,
    get_mut: for<'a> fn(ValueMut<'a>, &'a Type) -> Option<ValueMut<'a>>,
    set: fn(ValueMut<'_>, Option<Value>),
}

impl<T: Reflect> Reflect for Option<T> {
    fn reflected_type() -> Type {
        intern(|| {
            let content = Type::of::<T>();
            let cloned = content.clone();
            let mut host = Host::<Self>::new(&Self::reflected_path(), None).by_recipe(
                (Vec::new(), || None),
                (vec![Late::known(content.clone())], move |old| {
                    old.as_ref().map(|old| cloned.duplicate(old))
                }),
            );
            host = Probe::<Self>::own_default(host);
            if content.is_copy() {
                // SAFETY: an option of plain bytes is plain bytes.
                host = unsafe { host.copied() };
            }
            if content.is::<Entity>() {
                return host.shaped(Shape::OptionalEntity);
            }
            host.shaped(Shape::Optional(Optional {
                content,
                get: |option, ty| Some(ValueRef::of(ty, option.stored::<Self>().as_ref()?)),
                get_mut: |option, ty| Some(ValueMut::of(ty, option.stored::<Self>().as_mut()?)),
                set: |option, value| *option.stored::<Self>() = value.map(Value::into_rust),
            }))
        })
    }

    fn reflected_path() -> Cow<'static, str> {
        generic_name("flecs.meta.Option", &[&T::reflected_path()]).into()
    }
}

impl Type {
    /// The content of a newtype or a `Box`, whose [kind](Type::kind) this type has.
    pub fn wrapped(&self) -> Option<&Type> {
        match (self.newtype_member(), &self.inner().shape) {
            (Some(member), _) => Some(member.ty()),
            (None, Shape::Boxed(boxed)) => Some(boxed.content.get()),
            _ => None,
        }
    }

    /// The one field of a newtype, which may have a unit or ranges.
    #[doc(hidden)]
    pub fn newtype_member(&self) -> Option<&Member> {
        self.inner().newtype.as_ref()
    }
}

impl<'a> ValueRef<'a> {
    /// The value behind any boxes.
    #[inline]
    pub(super) fn unboxed(mut self) -> Self {
        while let Shape::Boxed(boxed) = &self.ty.inner().shape {
            self = (boxed.get)(self, boxed.content.get());
        }
        self
    }

    /// The content of a newtype or a `Box`, as a value of [its own type](Type::wrapped).
    pub fn unwrapped(self) -> Option<Self> {
        match (self.ty.newtype_member(), &self.ty.inner().shape) {
            (Some(member), _) => Some(Self { ty: member.ty(), ptr: self.ptr }),
            (None, Shape::Boxed(boxed)) => Some((boxed.get)(self, boxed.content.get())),
            _ => None,
        }
    }

    /// The content of an option, if it has any. Other kinds have none.
    pub fn some(self) -> Option<Self> {
        let this = self.unboxed();
        let Shape::Optional(option) = &this.ty.inner().shape else { return None };
        (option.get)(this, &option.content)
    }
}

impl<'a> ValueMut<'a> {
    /// The value behind any boxes.
    #[inline]
    pub(super) fn unboxed(mut self) -> Self {
        while let Shape::Boxed(boxed) = &self.ty.inner().shape {
            self = (boxed.get_mut)(self, boxed.content.get());
        }
        self
    }

    /// [`ValueRef::unwrapped`], for writing.
    pub fn unwrapped(self) -> Option<Self> {
        match (self.ty.newtype_member(), &self.ty.inner().shape) {
            (Some(member), _) => Some(Self { ty: member.ty(), ptr: self.ptr }),
            (None, Shape::Boxed(boxed)) => Some((boxed.get_mut)(self, boxed.content.get())),
            _ => None,
        }
    }

    fn option(self) -> Result<(&'a Optional, Self)> {
        let this = self.unboxed();
        match &this.ty.inner().shape {
            Shape::Optional(option) => Ok((option, this)),
            _ => Err(this.ty.error("is not an option")),
        }
    }

    /// The content of an option. An empty one gets the default value first.
    pub fn some(self) -> Result<Self> {
        let (option, mut this) = self.option()?;
        if this.as_ref().some().is_none() {
            (option.set)(this.reborrow(), Some(Value::default_of(&option.content)?));
        }
        Ok((option.get_mut)(this, &option.content).expect("it was just filled"))
    }

    /// Fills or empties an option.
    pub fn set_option(&mut self, content: Option<Value>) -> Result<()> {
        let (option, this) = self.reborrow().option()?;
        content.iter().try_for_each(|value| option.content.expect(value.ty()))?;
        (option.set)(this, content);
        Ok(())
    }
}
