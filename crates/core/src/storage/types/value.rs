//! An owned value of any type.

use super::list::allocate;
use super::{Component, Reflect, Type, ValueMut, ValueRef};
use crate::Result;
use std::alloc::{self, Layout};
use std::cell::UnsafeCell;
use std::fmt;
use std::mem::MaybeUninit;

/// An owned value whose type is known at run time. One of up to 40 bytes needs no allocation.
pub struct Value(Room);

/// Memory for one value. Dropping it frees the memory, and leaves the value alone.
#[repr(C, align(16))]
struct Room {
    /// The value, or a pointer to it. A cell, since the value may have interior mutability.
    bytes: UnsafeCell<MaybeUninit<[u8; INLINE_SIZE]>>,
    ty: Type,
}

const INLINE_SIZE: usize = 40;

// SAFETY: every type that has a descriptor is `Send`, or is made of such types.
unsafe impl Send for Room {}
// SAFETY: every type that has a descriptor is `Sync`, or is made of such types.
unsafe impl Sync for Room {}

#[inline]
fn is_inline(layout: Layout) -> bool {
    layout.size() <= INLINE_SIZE && layout.align() <= align_of::<Room>()
}

impl Room {
    #[inline]
    fn new(ty: Type) -> Self {
        let mut bytes = MaybeUninit::<[u8; INLINE_SIZE]>::uninit();
        if !is_inline(ty.layout()) {
            // SAFETY: a pointer fits in the bytes.
            unsafe { bytes.as_mut_ptr().cast::<*mut u8>().write_unaligned(allocate(ty.layout())) }
        }
        Self { bytes: UnsafeCell::new(bytes), ty }
    }

    #[inline]
    fn ptr(&self) -> *mut u8 {
        if is_inline(self.ty.layout()) {
            self.bytes.get().cast()
        } else {
            // SAFETY: `new` put the pointer there, and the bytes start at an aligned address.
            unsafe { *self.bytes.get().cast() }
        }
    }
}

impl Drop for Room {
    #[inline]
    fn drop(&mut self) {
        let layout = self.ty.layout();
        if !is_inline(layout) && layout.size() > 0 {
            // SAFETY: `new` allocated this with the same layout.
            unsafe { alloc::dealloc(self.ptr(), layout) }
        }
    }
}

impl Value {
    /// Erases the type of a component.
    #[inline]
    pub fn new<T: Component>(value: T) -> Self {
        Self::typed(T::descriptor(), value)
    }

    /// Erases the type of a reflected value that need not be a component, such as a `Vec`.
    #[inline]
    pub fn reflect<T: Reflect>(value: T) -> Self {
        Self::typed(T::reflected_type(), value)
    }

    #[inline]
    pub(super) fn typed<T: 'static>(ty: Type, value: T) -> Self {
        assert!(ty.is::<T>(), "a hand-written trait gave the descriptor of {ty} for another type");
        let room = Room::new(ty);
        // SAFETY: the room is for a `T`.
        unsafe { room.ptr().cast::<T>().write(value) };
        Self(room)
    }

    /// The default value of a type. It fails if there is none.
    #[inline]
    pub fn default_of(ty: &Type) -> Result<Self> {
        if !ty.has_default() {
            return Err(ty.error("has no default value; derive `Default` or `Reflect` for it"));
        }
        let room = Room::new(ty.clone());
        // SAFETY: the type has a default, and the room is for it.
        unsafe { ty.write_default(room.ptr()) };
        Ok(Self(room))
    }

    /// Takes the value at `src`.
    ///
    /// # Safety
    /// `src` is a value of `ty`, which its owner neither uses nor drops afterwards.
    #[inline]
    pub(crate) unsafe fn read_from(ty: &Type, src: *const u8) -> Self {
        let room = Room::new(ty.clone());
        // SAFETY: the caller's promise; the room is new, and for this type.
        unsafe { room.ptr().copy_from_nonoverlapping(src, ty.layout().size()) };
        Self(room)
    }

    /// Gives the value to the owner of `dst`.
    ///
    /// # Safety
    /// `dst` is aligned, uninitialised room for a value of this type.
    #[inline]
    pub(crate) unsafe fn move_to(self, dst: *mut u8) {
        let this = std::mem::ManuallyDrop::new(self);
        // SAFETY: `this` is not dropped, so the room is freed once and the value lives on in `dst`.
        unsafe {
            let room = std::ptr::read(&this.0);
            dst.copy_from_nonoverlapping(room.ptr(), room.ty.layout().size());
        }
    }

    /// The type.
    #[inline]
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// A view for reading.
    #[inline]
    pub fn as_ref(&self) -> ValueRef<'_> {
        // SAFETY: the room holds a value of this type, and is borrowed.
        unsafe { ValueRef::from_raw(self.ty(), self.0.ptr()) }
    }

    /// A view for writing.
    #[inline]
    pub fn as_mut(&mut self) -> ValueMut<'_> {
        // SAFETY: the room holds a value of this type, and is borrowed exclusively.
        unsafe { ValueMut::from_raw(self.ty(), self.0.ptr()) }
    }

    /// The Rust value, which the caller knows to be a `T`.
    pub(super) fn into_rust<T: 'static>(self) -> T {
        self.downcast().unwrap_or_else(|other| panic!("{} is another type", other.ty()))
    }

    /// The Rust value, or `self` again if it is not a `T`.
    #[inline]
    pub fn downcast<T: 'static>(self) -> Result<T, Self> {
        if !self.ty().is::<T>() {
            return Err(self);
        }
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the value is a `T`.
        unsafe {
            self.move_to(value.as_mut_ptr().cast());
            Ok(value.assume_init())
        }
    }
}

impl ValueRef<'_> {
    /// A clone. It fails if the type has none.
    #[inline]
    pub fn to_value(self) -> Result<Value> {
        if !self.ty.has_clone() {
            return Err(self.ty.error("can't be cloned; derive `Clone` or `Reflect` for it"));
        }
        let room = Room::new(self.ty.clone());
        // SAFETY: the type has a clone, and the room is for it.
        unsafe { self.ty.clone_value(self.ptr, room.ptr()) };
        Ok(Value(room))
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the room holds a value of this type, and is freed next.
        unsafe { self.0.ty.drop_value(self.0.ptr()) }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}
