//! Borrowed values of any type, and the way to their members and elements.

use super::kind::Shape;
use super::{Kind, Member, Reflect, Type, Value};
use crate::{Error, ErrorKind, Result};
use std::any::TypeId;
use std::fmt;

/// A shared borrow of a value whose type is known at run time.
#[derive(Clone, Copy)]
pub struct ValueRef<'a> {
    pub(super) ty: &'a Type,
    pub(in crate::storage) ptr: *const u8,
}

/// An exclusive borrow of a value whose type is known at run time. No write through it can make an
/// invalid value, and one that fails changes nothing.
///
/// The methods that go to a part take `self`; call [`ValueMut::reborrow`] first to keep the whole.
pub struct ValueMut<'a> {
    pub(super) ty: &'a Type,
    pub(super) ptr: *mut u8,
}

// SAFETY: this is a `&T`, and every type that has a descriptor is `Sync`.
unsafe impl Send for ValueRef<'_> {}
// SAFETY: as above.
unsafe impl Sync for ValueRef<'_> {}
// SAFETY: this is a `&mut T`, and every type that has a descriptor is `Send`.
unsafe impl Send for ValueMut<'_> {}
// SAFETY: a shared borrow of it only reads, and every type that has a descriptor is `Sync`.
unsafe impl Sync for ValueMut<'_> {}

impl Type {
    /// Fails unless `found` is this type.
    #[inline]
    pub(super) fn expect(&self, found: &Type) -> Result<()> {
        if self == found {
            Ok(())
        } else {
            Err(self.error(format_args!("was expected, not {found}")))
        }
    }

    #[inline]
    fn member_among<'a>(&self, members: &'a [Member], index: usize) -> Result<&'a Member> {
        members.get(index).ok_or_else(|| self.out_of_range("member", index, members.len()))
    }

    #[cold]
    pub(super) fn out_of_range(&self, part: &str, index: usize, len: usize) -> Error {
        Error::new(ErrorKind::Missing, format!("{self} has no {part} {index} (it has {len})"))
    }
}

impl<'a> ValueRef<'a> {
    /// # Safety
    /// `ptr` is an aligned value of `ty` that nobody writes to during `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(ty: &'a Type, ptr: *const u8) -> Self {
        Self { ty, ptr }
    }

    /// A view of a Rust value, given its descriptor. It fails for that of another type.
    pub fn new<T: Reflect>(ty: &'a Type, value: &'a T) -> Result<Self> {
        Type::of::<T>().expect(ty).map(|()| Self::of(ty, value))
    }

    /// The same, where `ty` is known to describe `T`.
    #[inline]
    pub(super) fn of<T: 'static>(ty: &'a Type, value: &'a T) -> Self {
        assert!(ty.is::<T>());
        Self { ty, ptr: std::ptr::from_ref(value).cast() }
    }

    /// The Rust value that the type's shape works on, which is known to be a `T`.
    #[inline]
    pub(super) fn stored<T: 'static>(self) -> &'a T {
        assert!(self.ty.inner().stored_as == Some(TypeId::of::<T>()));
        // SAFETY: each value of the type starts with a `T`, and this one is borrowed for `'a`.
        unsafe { &*self.ptr.cast() }
    }

    /// The type.
    #[inline]
    pub fn ty(self) -> &'a Type {
        self.ty
    }

    /// The Rust value, if it is a `T`.
    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'a T> {
        // SAFETY: the value is a `T`, borrowed for `'a`.
        self.ty.is::<T>().then(|| unsafe { &*self.ptr.cast() })
    }

    /// The part of a struct that it has from `base`, which may be its own type.
    pub fn upcast(self, base: &Type) -> Option<Self> {
        // A base is laid out whole, at the start.
        let ty = std::iter::successors(Some(self.ty), |ty| ty.base()).find(|ty| *ty == base)?;
        Some(Self { ty, ptr: self.ptr })
    }

    /// The members that an unboxed value has now.
    #[inline]
    fn current_members(self) -> &'a [Member] {
        match &self.ty.inner().shape {
            Shape::Struct { members, .. } => members,
            _ => self.variant().map_or(&[], |(_, variant)| variant.members()),
        }
    }

    /// One of the current members of an unboxed value.
    #[inline]
    fn part(self, member: &'a Member) -> Self {
        match &self.ty.inner().shape {
            Shape::DataEnum(choice) => choice.field(self, member),
            _ => Self { ty: member.ty(), ptr: self.ptr.wrapping_add(member.offset()) },
        }
    }

    /// The members of a struct, or of an enum's current variant. Other kinds have none.
    #[inline]
    pub fn members(self) -> impl ExactSizeIterator<Item = (&'a Member, ValueRef<'a>)> {
        let this = self.unboxed();
        this.current_members().iter().map(move |member| (member, this.part(member)))
    }

    /// The position of a name among [`ValueRef::members`]. The error lists the members there are.
    pub fn member_index(self, name: &str) -> Result<usize> {
        self.ty.index_among(self.unboxed().current_members(), name)
    }

    /// One of [`ValueRef::members`], by name.
    pub fn member(self, name: &str) -> Result<Self> {
        self.member_at(self.member_index(name)?)
    }

    /// One of [`ValueRef::members`], by position.
    #[inline]
    pub fn member_at(self, index: usize) -> Result<Self> {
        let this = self.unboxed();
        Ok(this.part(this.ty.member_among(this.current_members(), index)?))
    }

    /// The element type, first element and length of an array or vector.
    #[inline]
    fn run(self) -> Option<(&'a Type, *const u8, usize)> {
        let Self { ty, ptr } = self.unboxed();
        match &ty.inner().shape {
            Shape::Array(element, count) => Some((element, ptr, *count)),
            Shape::Vector(list) => {
                // SAFETY: the value is such a vector.
                let (first, len) = unsafe { list.elements(ptr) };
                Some((list.element(), first, len))
            }
            _ => None,
        }
    }

    /// How many elements an array or vector has, or entries a map. Other kinds have none.
    pub fn len(self) -> usize {
        self.run().map_or_else(|| self.entry_count(), |(_, _, len)| len)
    }

    /// Whether [`ValueRef::len`] is 0.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The elements of an array or vector. Other kinds have none.
    pub fn elements(self) -> impl ExactSizeIterator<Item = ValueRef<'a>> {
        let (ty, first, len) = self.run().unwrap_or((self.ty, self.ptr, 0));
        (0..len).map(move |i| Self { ty, ptr: first.wrapping_add(i * ty.layout().size()) })
    }

    /// An element of an array or vector.
    pub fn element(self, index: usize) -> Result<Self> {
        match self.run() {
            Some((ty, first, len)) if index < len => {
                Ok(Self { ty, ptr: first.wrapping_add(index * ty.layout().size()) })
            }
            Some((_, _, len)) => Err(self.ty.out_of_range("element", index, len)),
            None => Err(self.ty.error("is not an array or a vector")),
        }
    }
}

impl<'a> ValueMut<'a> {
    /// # Safety
    /// `ptr` is an aligned value of `ty` that nobody else touches during `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(ty: &'a Type, ptr: *mut u8) -> Self {
        Self { ty, ptr }
    }

    /// [`ValueRef::of`], for writing.
    #[inline]
    pub(super) fn of<T: 'static>(ty: &'a Type, value: &'a mut T) -> Self {
        assert!(ty.is::<T>());
        Self { ty, ptr: std::ptr::from_mut(value).cast() }
    }

    /// [`ValueRef::stored`], for writing.
    #[inline]
    pub(super) fn stored<T: 'static>(self) -> &'a mut T {
        assert!(self.ty.inner().stored_as == Some(TypeId::of::<T>()));
        // SAFETY: each value of the type starts with a `T`, which may be any, and this one is borrowed
        // exclusively for `'a`.
        unsafe { &mut *self.ptr.cast() }
    }

    /// The type.
    #[inline]
    pub fn ty(&self) -> &'a Type {
        self.ty
    }

    /// A view for reading.
    #[inline]
    pub fn as_ref(&self) -> ValueRef<'_> {
        ValueRef { ty: self.ty, ptr: self.ptr }
    }

    /// A shorter borrow of the same value.
    #[inline]
    pub fn reborrow(&mut self) -> ValueMut<'_> {
        ValueMut { ty: self.ty, ptr: self.ptr }
    }

    /// The Rust value, if it is a `T`.
    #[inline]
    pub fn downcast<T: 'static>(self) -> Option<&'a mut T> {
        // SAFETY: the value is a `T`, borrowed exclusively for `'a`.
        self.ty.is::<T>().then(|| unsafe { &mut *self.ptr.cast() })
    }

    /// One of [`ValueRef::members`], by name.
    pub fn member(self, name: &str) -> Result<Self> {
        let index = self.as_ref().member_index(name)?;
        self.member_at(index)
    }

    /// One of [`ValueRef::members`], by position.
    #[inline]
    pub fn member_at(self, index: usize) -> Result<Self> {
        let this @ Self { ty, ptr } = self.unboxed();
        let member = ty.member_among(ValueRef { ty, ptr }.current_members(), index)?;
        Ok(match &ty.inner().shape {
            Shape::DataEnum(choice) => choice.field_mut(this, member),
            _ => Self { ty: member.ty(), ptr: ptr.wrapping_add(member.offset()) },
        })
    }

    /// An element of an array or vector.
    pub fn element(self, index: usize) -> Result<Self> {
        let this = self.unboxed();
        this.as_ref().element(index)?;
        let (ty, first) = match &this.ty.inner().shape {
            Shape::Array(element, _) => (element, this.ptr),
            // SAFETY: the value is such a vector, borrowed exclusively.
            Shape::Vector(list) => (list.element(), unsafe { list.reserve(this.ptr, 0) }),
            _ => unreachable!("only arrays and vectors have elements"),
        };
        Ok(Self { ty, ptr: first.wrapping_add(index * ty.layout().size()) })
    }

    /// Stores a value of the same type, and gives back the old one.
    #[inline]
    pub fn replace(&mut self, value: Value) -> Result<Value> {
        self.ty.expect(value.ty())?;
        // SAFETY: the types are the same, and nothing between the two moves can panic.
        unsafe {
            let old = Value::read_from(self.ty, self.ptr);
            value.move_to(self.ptr);
            Ok(old)
        }
    }

    /// Stores a clone of a value of the same type.
    #[inline]
    pub fn assign(&mut self, value: ValueRef<'_>) -> Result<()> {
        if self.ty == value.ty && self.ty.is_copy() {
            // SAFETY: the types are the same, there is nothing to drop, and this view is exclusive.
            unsafe { self.ty.clone_value(value.ptr, self.ptr) };
            return Ok(());
        }
        self.replace(value.to_value()?).map(drop)
    }
}

impl fmt::Debug for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(scalar) = self.scalar() {
            return write!(f, "{scalar}");
        }
        match self.ty.kind() {
            Kind::Option { .. } => self.some().fmt(f),
            Kind::Opaque { .. } => match self.to_repr() {
                Ok(repr) => repr.fmt(f),
                Err(error) => error.fmt(f),
            },
            Kind::Struct { .. } | Kind::DataEnum { .. } => {
                let name = self.variant().map_or(self.ty.name(), |(_, variant)| variant.name());
                let mut out = f.debug_struct(name);
                for (member, value) in self.members() {
                    out.field(member.name(), &value);
                }
                out.finish()
            }
            Kind::Map { .. } => f.debug_map().entries(self.entries()).finish(),
            Kind::Unreflected => f.debug_struct(self.ty.name()).finish_non_exhaustive(),
            _ => f.debug_list().entries(self.elements()).finish(),
        }
    }
}

impl fmt::Debug for ValueMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}
