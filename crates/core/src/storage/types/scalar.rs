//! Reading and writing values that have no parts.

use super::kind::Shape;
use super::{Primitive, Text, Type, Value, ValueMut, ValueRef};
use crate::{Entity, Id, Result};
use std::fmt;

/// The content of a primitive, enum or bitmask, whatever its width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar<'a> {
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// Any integer, enum or bitmask.
    Int(i128),
    /// An `f32` or `f64`.
    Float(f64),
    /// A string, unless it is unset. Rust's `String` takes an unset one as empty.
    Str(Option<&'a str>),
    /// An entity.
    Entity(Entity),
    /// An id.
    Id(Id),
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Char(letter) => write!(f, "{letter:?}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Str(Some(text)) => write!(f, "{text:?}"),
            Self::Str(None) => f.write_str("null"),
            Self::Entity(entity) => write!(f, "{entity}"),
            Self::Id(id) => write!(f, "{id:?}"),
        }
    }
}

impl Value {
    /// A value of `ty` with this content, by the rules of [`ValueMut::set_scalar`].
    #[inline]
    pub fn from_scalar(ty: &Type, scalar: Scalar<'_>) -> Result<Self> {
        let mut value = Self::default_of(ty)?;
        value.as_mut().set_scalar(scalar)?;
        Ok(value)
    }
}

impl<'a> ValueRef<'a> {
    /// The content of a primitive, enum or bitmask.
    #[inline]
    pub fn scalar(self) -> Option<Scalar<'a>> {
        Some(match &self.ty.inner().shape {
            Shape::Enum { variants: Some(variants), constants, .. } => {
                Scalar::Int(constants[variants.index(self)].value())
            }
            Shape::Primitive(primitive)
            | Shape::Enum { underlying: primitive, .. }
            | Shape::Bitmask { underlying: primitive, .. } => {
                // SAFETY: the shape says what is stored, and the view borrows it for `'a`.
                unsafe { read(*primitive, self.ptr) }
            }
            Shape::RustChar => Scalar::Char(*self.stored()),
            Shape::RustString => Scalar::Str(Some(self.stored::<String>())),
            Shape::OptionalEntity => {
                Scalar::Entity(self.stored::<Option<Entity>>().unwrap_or_default())
            }
            Shape::Boxed(_) => return self.boxed_scalar(),
            _ => return None,
        })
    }

    #[cold]
    fn boxed_scalar(self) -> Option<Scalar<'a>> {
        self.unboxed().scalar()
    }
}

impl ValueMut<'_> {
    /// Stores a scalar of the kind that [`ValueRef::scalar`] gives for this type.
    ///
    /// It fails for another kind, a number outside the type's range, and a number that is no
    /// variant of a Rust enum. An `f32` is rounded.
    #[inline]
    pub fn set_scalar(&mut self, scalar: Scalar<'_>) -> Result<()> {
        let this = self.reborrow();
        let stored = match (&this.ty.inner().shape, scalar) {
            (Shape::Enum { variants: Some(variants), constants, .. }, _) => constants
                .iter()
                .position(|constant| Scalar::Int(constant.value()) == scalar)
                .map(|index| variants.assign(this, index)),
            (
                Shape::Primitive(primitive)
                | Shape::Enum { underlying: primitive, .. }
                | Shape::Bitmask { underlying: primitive, .. },
                _,
            ) => {
                // SAFETY: the shape says what is stored, and the view is exclusive.
                unsafe { write(*primitive, this.ptr, scalar) }
            }
            (Shape::RustChar, Scalar::Char(letter)) => this.put(letter),
            (Shape::RustString, Scalar::Str(text)) => this.put(text.unwrap_or_default().to_owned()),
            (Shape::OptionalEntity, Scalar::Entity(entity)) => {
                this.put(Some(entity).filter(|entity| !entity.is_null()))
            }
            (Shape::Boxed(_), _) => return self.set_boxed_scalar(scalar),
            _ => None,
        };
        stored.ok_or_else(|| self.ty.error(format_args!("can't hold {scalar}")))
    }

    #[inline]
    fn put<T: 'static>(self, value: T) -> Option<()> {
        *self.stored() = value;
        Some(())
    }

    #[cold]
    fn set_boxed_scalar(&mut self, scalar: Scalar<'_>) -> Result<()> {
        self.reborrow().unboxed().set_scalar(scalar)
    }
}

/// # Safety
/// `ptr` is a value of the primitive, borrowed for `'a`.
#[inline]
unsafe fn read<'a>(primitive: Primitive, ptr: *const u8) -> Scalar<'a> {
    // SAFETY: the caller's promise.
    unsafe {
        match primitive {
            Primitive::Bool => Scalar::Bool(*ptr.cast()),
            Primitive::Char => Scalar::Char((*ptr).into()),
            Primitive::Byte | Primitive::U8 => Scalar::Int((*ptr).into()),
            Primitive::U16 => Scalar::Int((*ptr.cast::<u16>()).into()),
            Primitive::U32 => Scalar::Int((*ptr.cast::<u32>()).into()),
            Primitive::U64 => Scalar::Int((*ptr.cast::<u64>()).into()),
            Primitive::Uptr => Scalar::Int(*ptr.cast::<usize>() as i128),
            Primitive::I8 => Scalar::Int((*ptr.cast::<i8>()).into()),
            Primitive::I16 => Scalar::Int((*ptr.cast::<i16>()).into()),
            Primitive::I32 => Scalar::Int((*ptr.cast::<i32>()).into()),
            Primitive::I64 => Scalar::Int((*ptr.cast::<i64>()).into()),
            Primitive::Iptr => Scalar::Int(*ptr.cast::<isize>() as i128),
            Primitive::F32 => Scalar::Float((*ptr.cast::<f32>()).into()),
            Primitive::F64 => Scalar::Float(*ptr.cast()),
            Primitive::String => Scalar::Str((*ptr.cast::<Text>()).get()),
            Primitive::Entity => Scalar::Entity(*ptr.cast()),
            Primitive::Id => Scalar::Id(*ptr.cast()),
        }
    }
}

/// Gives `None` if the scalar does not fit.
///
/// # Safety
/// `ptr` is a value of the primitive, borrowed exclusively.
#[inline]
unsafe fn write(primitive: Primitive, ptr: *mut u8, scalar: Scalar<'_>) -> Option<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match (primitive, scalar) {
            (Primitive::Bool, Scalar::Bool(truth)) => put(ptr, truth),
            (Primitive::Char, Scalar::Char(letter)) => put::<u8>(ptr, letter.try_into().ok()?),
            (Primitive::Byte | Primitive::U8, Scalar::Int(n)) => put::<u8>(ptr, n.try_into().ok()?),
            (Primitive::U16, Scalar::Int(n)) => put::<u16>(ptr, n.try_into().ok()?),
            (Primitive::U32, Scalar::Int(n)) => put::<u32>(ptr, n.try_into().ok()?),
            (Primitive::U64, Scalar::Int(n)) => put::<u64>(ptr, n.try_into().ok()?),
            (Primitive::Uptr, Scalar::Int(n)) => put::<usize>(ptr, n.try_into().ok()?),
            (Primitive::I8, Scalar::Int(n)) => put::<i8>(ptr, n.try_into().ok()?),
            (Primitive::I16, Scalar::Int(n)) => put::<i16>(ptr, n.try_into().ok()?),
            (Primitive::I32, Scalar::Int(n)) => put::<i32>(ptr, n.try_into().ok()?),
            (Primitive::I64, Scalar::Int(n)) => put::<i64>(ptr, n.try_into().ok()?),
            (Primitive::Iptr, Scalar::Int(n)) => put::<isize>(ptr, n.try_into().ok()?),
            (Primitive::F32, Scalar::Float(number)) => put(ptr, number as f32),
            (Primitive::F64, Scalar::Float(number)) => put(ptr, number),
            (Primitive::String, Scalar::Str(text)) => put(ptr, Text::from(text)),
            (Primitive::Entity, Scalar::Entity(entity)) => put(ptr, entity),
            (Primitive::Id, Scalar::Id(id)) => put(ptr, id),
            _ => None,
        }
    }
}

/// # Safety
/// `ptr` is a `T`, borrowed exclusively.
#[inline]
unsafe fn put<T>(ptr: *mut u8, value: T) -> Option<()> {
    // SAFETY: the caller's promise.
    unsafe { *ptr.cast() = value };
    Some(())
}
