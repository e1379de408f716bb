//! Borrowed values of any type, and the way to their members and elements.

use super::kind::Shape;
use super::{Kind, Member, Primitive, Reflect, Scalar, Type, Value};
use crate::{Error, ErrorKind, Result};
use std::fmt;

/// A shared borrow of a value whose type is known at run time.
#[derive(Clone, Copy)]
pub struct ValueRef<'a> {
    pub(super) ty: &'a Type,
    pub(super) ptr: *const u8,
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
    fn member_at(&self, index: usize) -> Result<&Member> {
        self.members()
            .get(index)
            .ok_or_else(|| self.out_of_range("member", index, self.members().len()))
    }

    #[cold]
    fn out_of_range(&self, part: &str, index: usize, len: usize) -> Error {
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
        Type::of::<T>().expect(ty)?;
        Ok(Self { ty, ptr: std::ptr::from_ref(value).cast() })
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

    #[inline]
    fn part(self, member: &'a Member) -> Self {
        Self { ty: member.ty(), ptr: self.ptr.wrapping_add(member.offset()) }
    }

    /// The members of a struct. Other kinds have none.
    #[inline]
    pub fn members(self) -> impl ExactSizeIterator<Item = (&'a Member, ValueRef<'a>)> {
        self.ty.members().iter().map(move |member| (member, self.part(member)))
    }

    /// A member of a struct, by name.
    pub fn member(self, name: &str) -> Result<Self> {
        self.member_at(self.ty.member_index(name)?)
    }

    /// A member of a struct, by position.
    #[inline]
    pub fn member_at(self, index: usize) -> Result<Self> {
        Ok(self.part(self.ty.member_at(index)?))
    }

    /// The element type, first element and length of an array or vector.
    #[inline]
    fn run(self) -> Option<(&'a Type, *const u8, usize)> {
        match &self.ty.inner().shape {
            Shape::Array(element, count) => Some((element, self.ptr, *count)),
            Shape::Vector(list) => {
                // SAFETY: the value is such a vector.
                let (first, len) = unsafe { list.elements(self.ptr) };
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

    /// The members, the elements, or each key and then its value.
    pub(super) fn contents(self) -> impl Iterator<Item = ValueRef<'a>> {
        let entries = self.entries().flat_map(|(key, value)| [key, value]);
        self.members().map(|(_, value)| value).chain(self.elements()).chain(entries)
    }

    /// Compares member by member, and floats by their bits. Values of two types differ. Gives
    /// `None` if the answer depends on a type without reflection.
    pub fn equals(self, other: ValueRef<'_>) -> Option<bool> {
        if self.ty != other.ty {
            return Some(false);
        }
        match self.ty.kind() {
            Kind::Unreflected => None,
            Kind::Primitive(Primitive::F32) => {
                // SAFETY: both are `f32`. Widening them could change the bits of a NaN.
                Some(unsafe { *self.ptr.cast::<u32>() == *other.ptr.cast::<u32>() })
            }
            _ => match (self.scalar(), other.scalar()) {
                (Some(Scalar::Float(a)), Some(Scalar::Float(b))) => {
                    Some(a.to_bits() == b.to_bits())
                }
                (Some(a), Some(b)) => Some(a == b),
                _ if self.len() != other.len() => Some(false),
                _ => self.equal_contents(other),
            },
        }
    }

    fn equal_contents(self, other: ValueRef<'_>) -> Option<bool> {
        let mut answer = Some(true);
        for (a, b) in self.contents().zip(other.contents()) {
            match a.equals(b) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => answer = None,
            }
        }
        answer
    }
}

impl<'a> ValueMut<'a> {
    /// # Safety
    /// `ptr` is an aligned value of `ty` that nobody else touches during `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(ty: &'a Type, ptr: *mut u8) -> Self {
        Self { ty, ptr }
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

    /// A member of a struct, by name.
    pub fn member(self, name: &str) -> Result<Self> {
        let index = self.ty.member_index(name)?;
        self.member_at(index)
    }

    /// A member of a struct, by position.
    #[inline]
    pub fn member_at(self, index: usize) -> Result<Self> {
        let member = self.ty.member_at(index)?;
        Ok(Self { ty: member.ty(), ptr: self.ptr.wrapping_add(member.offset()) })
    }

    /// An element of an array or vector.
    pub fn element(self, index: usize) -> Result<Self> {
        self.as_ref().element(index)?;
        let (ty, first) = match &self.ty.inner().shape {
            Shape::Array(element, _) => (element, self.ptr),
            // SAFETY: the value is such a vector, borrowed exclusively.
            Shape::Vector(list) => (list.element(), unsafe { list.first_mut(self.ptr) }),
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
            Kind::Struct { .. } => {
                let mut out = f.debug_struct(self.ty.name());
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
