//! Default and clone for Rust types whose parts are not at fixed offsets.

use super::host::Host;
use super::kind::Shape;
use super::lifecycle::{Op, Parts};
use super::{Reflect, Type};
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};

/// A type that is found on first use, since it may be the one that is being described.
#[derive(Clone)]
pub(super) struct Late(Arc<(OnceLock<Type>, Option<Describe>)>);

type Describe = fn() -> Type;

impl Late {
    pub(super) fn of<T: Reflect>() -> Self {
        Self(Arc::new((OnceLock::new(), Some(Type::of::<T>))))
    }

    pub(super) fn known(ty: Type) -> Self {
        Self(Arc::new((ty.into(), None)))
    }

    #[inline]
    pub(super) fn get(&self) -> &Type {
        let (known, find) = &*self.0;
        known.get_or_init(|| find.expect("it is known, or can be found")())
    }
}

/// Initialises the value at an address, which must be room for one of the right type.
pub(super) type Maker = Arc<dyn Fn(Room) + Send + Sync>;

/// Uninitialised room for a value of the type that a [`Maker`] was made for.
pub(super) struct Room(*mut u8);

impl Room {
    /// # Safety
    /// `dst` is aligned, uninitialised room for a value of the type of the maker that gets it.
    pub(super) unsafe fn new(dst: *mut u8) -> Self {
        Self(dst)
    }
}

pub(super) fn maker<T>(make: impl Fn() -> T + Send + Sync + 'static) -> Maker {
    // SAFETY: the promise of `Room::new`.
    Arc::new(move |room| unsafe { room.0.cast::<T>().write(make()) })
}

/// How to make and clone the values of one Rust type, and which other types that calls on.
pub(super) struct Recipe {
    pub(super) defaulted: Vec<Late>,
    pub(super) cloned: Vec<Late>,
    pub(super) default: Maker,
    /// Its first argument is the address of a value of the type.
    pub(super) clone: Box<dyn Fn(*const u8, Room) + Send + Sync>,
}

impl<T: 'static> Host<T> {
    /// `default` is called only if all of `defaulted` have one, and `clone` likewise.
    pub(super) fn by_recipe(
        mut self,
        (defaulted, default): (Vec<Late>, impl Fn() -> T + Send + Sync + 'static),
        (cloned, clone): (Vec<Late>, impl Fn(&T) -> T + Send + Sync + 'static),
    ) -> Self {
        // SAFETY: `Parts::clone_value` passes a `T`, and room for one.
        let clone = Box::new(move |src: *const u8, room: Room| unsafe {
            room.0.cast::<T>().write(clone(&*src.cast()));
        });
        let lifecycle = &mut self.0.lifecycle;
        (lifecycle.default, lifecycle.clone) = (Op::ByParts, Op::ByParts);
        lifecycle.parts =
            Parts::Recipe(Recipe { defaulted, cloned, default: maker(default), clone });
        self
    }

    /// For a shape that reaches values only through [`ValueRef::stored`](super::ValueRef::stored).
    pub(super) fn shaped(mut self, shape: Shape) -> Self {
        (self.0.shape, self.0.stored_as) = (shape, self.0.host);
        self
    }
}

impl Type {
    /// The default of `T`, which this describes and which has one.
    pub(super) fn make<T: 'static>(&self) -> T {
        assert!(self.is::<T>() && self.has_default());
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: checked above.
        unsafe {
            self.write_default(value.as_mut_ptr().cast());
            value.assume_init()
        }
    }

    /// A clone of a `T`, which this describes and which has one.
    pub(super) fn duplicate<T: 'static>(&self, original: &T) -> T {
        assert!(self.is::<T>() && self.has_clone());
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: checked above.
        unsafe {
            self.clone_value(std::ptr::from_ref(original).cast(), value.as_mut_ptr().cast());
            value.assume_init()
        }
    }
}
