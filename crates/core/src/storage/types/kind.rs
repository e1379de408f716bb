//! What values are made of, as reflection shows it.

use super::host::Variants;
use super::list::List;
use super::map::Dictionary;
use super::opaque::Disguise;
use super::variants::Choice;
use super::wrappers::{Boxed, Optional};
use super::{Member, Type, Variant};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// What the values of a [`Type`] are made of. A Rust newtype or `Box` has the kind of its content.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Kind<'a> {
    /// A type without reflection.
    Unreflected,
    /// A number, string or handle.
    Primitive(Primitive),
    /// Named members.
    Struct {
        /// All members, those of the base first.
        members: &'a [Member],
        /// The struct that this one extends.
        base: Option<&'a Type>,
    },
    /// An integer that stands for one of some constants.
    Enum {
        /// The integer type that the constants fit.
        underlying: Primitive,
        /// The constants, as declared.
        constants: &'a [Constant],
    },
    /// An integer that stands for a set of constants.
    Bitmask {
        /// The integer type that holds the bits.
        underlying: Primitive,
        /// The constants, as declared.
        constants: &'a [Constant],
    },
    /// A fixed number of elements.
    Array {
        /// The type of each.
        element: &'a Type,
        /// How many there are.
        count: usize,
    },
    /// Any number of elements.
    Vector {
        /// The type of each.
        element: &'a Type,
    },
    /// Values by key, in the order of the keys.
    Map {
        /// The type of the keys.
        key: &'a Type,
        /// The type of the values.
        value: &'a Type,
    },
    /// A value or none. `Option<Entity>` is an entity instead, which is null for none.
    Option {
        /// The type of the value.
        content: &'a Type,
    },
    /// One of some variants, each with members of its own.
    DataEnum {
        /// The variants, as declared.
        variants: &'a [Variant],
    },
    /// A value that is read and written whole, as one of another type. Sets are such vectors.
    Opaque {
        /// The type that stands for it.
        repr: &'a Type,
    },
}

/// A kind, with what it takes to reach into a value's memory.
#[derive(Clone)]
pub(super) enum Shape {
    Unreflected,
    Primitive(Primitive),
    /// Rust's `char`, where the primitive is C's.
    RustChar,
    /// Rust's `String`, where the primitive is a `Text`.
    RustString,
    Struct {
        members: Arc<[Member]>,
        base: Option<Type>,
    },
    /// Stored as the underlying integer, unless it is a Rust enum and so has `variants`.
    Enum {
        underlying: Primitive,
        constants: Arc<[Constant]>,
        variants: Option<Arc<dyn Variants>>,
    },
    Bitmask {
        underlying: Primitive,
        constants: Arc<[Constant]>,
    },
    Array(Type, usize),
    Vector(List),
    Map(Arc<dyn Dictionary>),
    Boxed(Boxed),
    Optional(Optional),
    /// `Option<Entity>`.
    OptionalEntity,
    DataEnum(Arc<dyn Choice>),
    Opaque(Arc<dyn Disguise>),
}

impl Shape {
    #[inline]
    pub(super) fn kind(&self) -> Kind<'_> {
        match self {
            Self::Unreflected => Kind::Unreflected,
            Self::Primitive(primitive) => Kind::Primitive(*primitive),
            Self::RustChar => Kind::Primitive(Primitive::Char),
            Self::RustString => Kind::Primitive(Primitive::String),
            Self::Struct { members, base } => Kind::Struct { members, base: base.as_ref() },
            &Self::Enum { underlying, ref constants, .. } => Kind::Enum { underlying, constants },
            &Self::Bitmask { underlying, ref constants } => Kind::Bitmask { underlying, constants },
            Self::Array(element, count) => Kind::Array { element, count: *count },
            Self::Vector(list) => Kind::Vector { element: list.element() },
            Self::OptionalEntity => Kind::Primitive(Primitive::Entity),
            Self::Optional(option) => Kind::Option { content: &option.content },
            Self::Map(_) | Self::Boxed(_) | Self::DataEnum(_) | Self::Opaque(_) => self.late_kind(),
        }
    }

    /// Apart, to keep [`Shape::kind`] small.
    fn late_kind(&self) -> Kind<'_> {
        match self {
            Self::Map(map) => {
                let (key, value) = map.types();
                Kind::Map { key, value }
            }
            Self::Boxed(boxed) => boxed.content.get().kind(),
            Self::DataEnum(choice) => Kind::DataEnum { variants: choice.variants() },
            Self::Opaque(disguise) => Kind::Opaque { repr: disguise.repr() },
            _ => self.kind(),
        }
    }
}

/// The built-in types of `flecs.meta`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Primitive {
    /// `bool`.
    Bool,
    /// `char`: one byte, U+0000 to U+00FF. Rust's `char` is of this kind too, with its whole range.
    Char,
    /// `byte`: a `u8` that is data rather than a quantity.
    Byte,
    /// `u8`.
    U8,
    /// `u16`.
    U16,
    /// `u32`.
    U32,
    /// `u64`.
    U64,
    /// `uptr`, which is `usize`.
    Uptr,
    /// `i8`.
    I8,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `iptr`, which is `isize`.
    Iptr,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `string`, which is [`Text`](crate::Text). Rust's `String` is of this kind too.
    String,
    /// `entity`.
    Entity,
    /// `id`.
    Id,
}

impl Primitive {
    /// Every primitive.
    #[rustfmt::skip]
    pub const ALL: [Self; 18] = [
        Self::Bool, Self::Char, Self::Byte, Self::U8, Self::U16, Self::U32, Self::U64, Self::Uptr,
        Self::I8, Self::I16, Self::I32, Self::I64, Self::Iptr, Self::F32, Self::F64, Self::String,
        Self::Entity, Self::Id,
    ];

    /// The name in scripts, such as `f32`.
    pub fn name(self) -> &'static str {
        super::descriptor::short_name(self.ty().name())
    }

    /// The values of an integer type. `bool` and `char` don't count as such.
    #[inline]
    pub fn integer_range(self) -> Option<RangeInclusive<i128>> {
        Some(match self {
            Self::Byte | Self::U8 => 0..=u8::MAX.into(),
            Self::U16 => 0..=u16::MAX.into(),
            Self::U32 => 0..=u32::MAX.into(),
            Self::U64 => 0..=u64::MAX.into(),
            Self::Uptr => 0..=usize::MAX as i128,
            Self::I8 => i8::MIN.into()..=i8::MAX.into(),
            Self::I16 => i16::MIN.into()..=i16::MAX.into(),
            Self::I32 => i32::MIN.into()..=i32::MAX.into(),
            Self::I64 => i64::MIN.into()..=i64::MAX.into(),
            Self::Iptr => isize::MIN as i128..=isize::MAX as i128,
            _ => return None,
        })
    }
}

/// A named value of an enum or bitmask.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    name: String,
    value: i128,
    brief: Option<String>,
    former_names: Vec<String>,
}

impl Constant {
    /// A constant for [`Type::enumeration`] or [`Type::bitmask`].
    pub fn new(name: impl Into<String>, value: i128) -> Self {
        Self { name: name.into(), value, brief: None, former_names: Vec::new() }
    }

    /// Gives the constant a short description.
    pub fn with_brief(self, brief: impl Into<String>) -> Self {
        Self { brief: Some(brief.into()), ..self }
    }

    /// Adds a name that the constant had in an earlier version, under which old data is still read.
    pub fn with_former_name(mut self, name: impl Into<String>) -> Self {
        self.former_names.push(name.into());
        self
    }

    /// The names that it had in earlier versions.
    pub fn former_names(&self) -> &[String] {
        &self.former_names
    }

    /// The name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The integer that it stands for.
    #[inline]
    pub fn value(&self) -> i128 {
        self.value
    }

    /// The short description; for a Rust variant, the first paragraph of its doc comment.
    pub fn brief(&self) -> Option<&str> {
        self.brief.as_deref()
    }
}
