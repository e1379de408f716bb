//! Types that hold one value of another: newtypes, `Box` and `Option`.

use super::host::{Host, Probe, generic_name, intern};
use super::kind::Shape;
use super::recipe::Late;
use super::{Member, Reflect, Type, Value, ValueMut, ValueRef};
use crate::{Entity, Result};
use std::borrow::Cow;

/// Reaches the content of a `Box`. Each function takes the address of one.
#[derive(Clone)]
pub(super) struct Boxed {
    pub(super) content: Late,
    get: unsafe fn(*const u8) -> *const u8,
    get_mut: unsafe fn(*mut u8) -> *mut u8,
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
            // SAFETY: the functions take their argument for the `Box<T>` that it is.
            unsafe {
                host.shaped(Shape::Boxed(Boxed {
                    content,
                    get: |boxed| std::ptr::from_ref::<T>(&**boxed.cast::<Self>()).cast(),
                    get_mut: |boxed| std::ptr::from_mut::<T>(&mut **boxed.cast::<Self>()).cast(),
                }))
            }
        })
    }

    fn reflected_path() -> Cow<'static, str> {
        generic_name("flecs.meta.Box", &[&T::reflected_path()]).into()
    }
}

/// Reaches the content of an `Option`. Each function takes the address of one.
#[derive(Clone)]
pub(super) struct Optional {
    pub(super) content: Type,
    get: unsafe fn(*const u8) -> Option<*const u8>,
    get_mut: unsafe fn(*mut u8) -> Option<*mut u8>,
    set: unsafe fn(*mut u8, Option<Value>),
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
            // SAFETY: an option of plain bytes is plain bytes. Each shape takes a value for the
            // `Option<T>` that it is.
            unsafe {
                if content.is_copy() {
                    host = host.copied();
                }
                if content.is::<Entity>() {
                    return host.shaped(Shape::OptionalEntity);
                }
                host.shaped(Shape::Optional(Optional {
                    content,
                    get: |at| (*at.cast::<Self>()).as_ref().map(|it| std::ptr::from_ref(it).cast()),
                    get_mut: |at| {
                        (*at.cast::<Self>()).as_mut().map(|it| std::ptr::from_mut(it).cast())
                    },
                    set: |at, value| *at.cast::<Self>() = value.map(Value::into_rust),
                }))
            }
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
    pub fn newtype_member(&self) -> Option<&Member> {
        self.inner().newtype.as_ref()
    }
}

impl<'a> ValueRef<'a> {
    /// The value behind any boxes.
    #[inline]
    pub(super) fn unboxed(mut self) -> Self {
        while let Shape::Boxed(boxed) = &self.ty.inner().shape {
            // SAFETY: the value is such a box.
            self = Self { ty: boxed.content.get(), ptr: unsafe { (boxed.get)(self.ptr) } };
        }
        self
    }

    /// The content of a newtype or a `Box`, as a value of [its own type](Type::wrapped).
    pub fn unwrapped(self) -> Option<Self> {
        let ptr = match (self.ty.newtype_member(), &self.ty.inner().shape) {
            // SAFETY: the value is such a box.
            (None, Shape::Boxed(boxed)) => unsafe { (boxed.get)(self.ptr) },
            _ => self.ptr,
        };
        Some(Self { ty: self.ty.wrapped()?, ptr })
    }

    /// The content of an option, if it has any. Other kinds have none.
    pub fn some(self) -> Option<Self> {
        let Self { ty, ptr } = self.unboxed();
        let Shape::Optional(option) = &ty.inner().shape else { return None };
        // SAFETY: the value is such an option.
        Some(Self { ty: &option.content, ptr: unsafe { (option.get)(ptr) }? })
    }
}

impl<'a> ValueMut<'a> {
    /// The value behind any boxes.
    #[inline]
    pub(super) fn unboxed(mut self) -> Self {
        while let Shape::Boxed(boxed) = &self.ty.inner().shape {
            // SAFETY: the value is such a box, borrowed exclusively.
            self = Self { ty: boxed.content.get(), ptr: unsafe { (boxed.get_mut)(self.ptr) } };
        }
        self
    }

    /// [`ValueRef::unwrapped`], for writing.
    pub fn unwrapped(self) -> Option<Self> {
        let ptr = match (self.ty.newtype_member(), &self.ty.inner().shape) {
            // SAFETY: the value is such a box, borrowed exclusively.
            (None, Shape::Boxed(boxed)) => unsafe { (boxed.get_mut)(self.ptr) },
            _ => self.ptr,
        };
        Some(Self { ty: self.ty.wrapped()?, ptr })
    }

    fn option(self) -> Result<(&'a Optional, *mut u8)> {
        let Self { ty, ptr } = self.unboxed();
        match &ty.inner().shape {
            Shape::Optional(option) => Ok((option, ptr)),
            _ => Err(ty.error("is not an option")),
        }
    }

    /// The content of an option. An empty one gets the default value first.
    pub fn some(self) -> Result<Self> {
        let (option, at) = self.option()?;
        // SAFETY: the value is such an option, borrowed exclusively.
        let ptr = unsafe {
            if (option.get)(at).is_none() {
                (option.set)(at, Some(Value::default_of(&option.content)?));
            }
            (option.get_mut)(at).expect("it was just filled")
        };
        Ok(Self { ty: &option.content, ptr })
    }

    /// Fills or empties an option.
    pub fn set_option(&mut self, content: Option<Value>) -> Result<()> {
        let (option, at) = self.reborrow().option()?;
        content.iter().try_for_each(|value| option.content.expect(value.ty()))?;
        // SAFETY: the value is such an option, borrowed exclusively.
        unsafe { (option.set)(at, content) };
        Ok(())
    }
}
