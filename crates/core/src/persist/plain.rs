//! Values that need no type.

use crate::{Entity, Error, ErrorKind, Id, Result};
use std::borrow::Cow;

/// A value in the form that codecs and modules give to saves and digests.
///
/// Write each handle as [`Plain::Entity`] or [`Plain::Id`], never as a number: then it follows its
/// target into an edited level, and a definition is known by its path.
#[derive(Clone, Debug, Default)]
pub enum Plain {
    /// Nothing.
    #[default]
    Null,
    /// A truth value.
    Bool(bool),
    /// A whole number.
    Int(i128),
    /// A float, kept bit for bit.
    Float(f64),
    /// A string.
    Text(String),
    /// Bytes.
    Bytes(Vec<u8>),
    /// A handle. It is null after loading if its entity was dropped.
    Entity(Entity),
    /// An id. It is null after loading if one of its entities was dropped.
    Id(Id),
    /// Values in order.
    List(Vec<Plain>),
    /// Values by name. Their order does not count.
    Record(Vec<(Cow<'static, str>, Plain)>),
    /// Values by key, in order. A key occurs once.
    Map(Vec<(Plain, Plain)>),
    /// A value with a name: a variant with its members, or a constant with its number.
    Named(Box<(String, Plain)>),
}

impl Plain {
    /// A list of these items.
    pub fn list<T: Into<Plain>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// A record of these fields.
    pub fn record(fields: impl IntoIterator<Item = (&'static str, Plain)>) -> Self {
        Self::Record(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// A value with a name.
    pub fn named(name: impl Into<String>, value: Plain) -> Self {
        Self::Named(Box::new((name.into(), value)))
    }

    /// A number of an enum or bitmask, named after its constants if they make it up.
    pub(super) fn constant<'a>(
        number: i128,
        mut constants: impl Iterator<Item = (&'a str, i128)>,
        is_bitmask: bool,
    ) -> Self {
        let name = if is_bitmask {
            let (names, bits): (Vec<_>, Vec<_>) =
                constants.filter(|&(_, bits)| bits != 0 && number & bits == bits).unzip();
            (number != 0 && bits.iter().fold(0, |all, bits| all | bits) == number)
                .then(|| names.join("|"))
        } else {
            constants.find(|constant| constant.1 == number).map(|constant| constant.0.to_owned())
        };
        name.map_or(Self::Int(number), |name| Self::named(name, Self::Int(number)))
    }

    /// This as the content of an option: itself, or named `Some` where it could pass for less.
    pub fn some(self) -> Self {
        match &self {
            Self::Null => Self::named("Some", self),
            Self::Named(named) if named.0 == "Some" => Self::named("Some", self),
            _ => self,
        }
    }

    /// The content of an option; the inverse of [`Plain::some`].
    pub fn content(&self) -> Option<&Self> {
        match self {
            Self::Null => None,
            Self::Named(named) if named.0 == "Some" => Some(&named.1),
            _ => Some(self),
        }
    }

    /// Whether this is [`Plain::Null`].
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The content as a `bool`, number, `&str`, `String`, [`Entity`] or [`Id`].
    pub fn to<'a, T: TryFrom<&'a Plain, Error = Error>>(&'a self) -> Result<T> {
        T::try_from(self)
    }

    /// A field of a record.
    pub fn field(&self, name: &str) -> Result<&Plain> {
        let Self::Record(fields) = self else { return Err(self.unexpected("a record")) };
        let found = fields.iter().find(|field| field.0 == name).map(|field| &field.1);
        found
            .ok_or_else(|| Error::new(ErrorKind::Missing, format!("the field `{name}` is missing")))
    }

    /// A field of a record, to change it.
    pub fn field_mut(&mut self, name: &str) -> Result<&mut Plain> {
        self.field(name)?;
        let Self::Record(fields) = self else { unreachable!("it has a field") };
        Ok(&mut fields.iter_mut().find(|field| field.0 == name).expect("it was found").1)
    }

    /// The items of a list.
    pub fn items(&self) -> Result<&[Plain]> {
        match self {
            Self::List(items) => Ok(items),
            _ => Err(self.unexpected("a list")),
        }
    }

    /// The items of a list that has exactly `N`.
    pub fn tuple<const N: usize>(&self) -> Result<&[Plain; N]> {
        self.items()?.try_into().map_err(|_| self.unexpected(&format!("a list of {N}")))
    }

    /// The entries of a map.
    pub fn entries(&self) -> Result<&[(Plain, Plain)]> {
        match self {
            Self::Map(entries) => Ok(entries),
            _ => Err(self.unexpected("a map")),
        }
    }

    #[cold]
    pub(crate) fn unexpected(&self, wanted: &str) -> Error {
        let found = match self {
            Self::Null => "null".to_owned(),
            Self::Bool(truth) => truth.to_string(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Text(_) => "a string".to_owned(),
            Self::Bytes(_) => "bytes".to_owned(),
            Self::Entity(_) => "an entity".to_owned(),
            Self::Id(_) => "an id".to_owned(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Record(_) => "a record".to_owned(),
            Self::Map(_) => "a map".to_owned(),
            Self::Named(named) => format!("{:?}", named.0),
        };
        Error::new(ErrorKind::Type, format!("expected {wanted}, found {found}"))
    }
}

/// Floats are compared by their bits, and the fields of records in any order.
impl PartialEq for Plain {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Entity(a), Self::Entity(b)) => a == b,
            (Self::Id(a), Self::Id(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            (Self::Named(a), Self::Named(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(a, b)| match a.0 == b.0 {
                        true => a.1 == b.1,
                        false => other.field(&a.0).is_ok_and(|found| *found == a.1),
                    })
            }
            _ => false,
        }
    }
}

impl Eq for Plain {}

macro_rules! conversions {
    ($($ty:ty: $wanted:literal, $variant:ident($inner:ident) => $into:expr, $back:expr;)*) => {$(
        impl From<$ty> for Plain {
            fn from($inner: $ty) -> Self {
                Self::$variant($into)
            }
        }

        impl TryFrom<&Plain> for $ty {
            type Error = Error;

            fn try_from(plain: &Plain) -> Result<Self> {
                let found = if let Plain::$variant($inner) = plain { $back } else { None };
                found.ok_or_else(|| plain.unexpected($wanted))
            }
        }
    )*};
}

conversions! {
    bool: "true or false", Bool(truth) => truth, Some(*truth);
    u8: "a u8", Int(n) => n.into(), (*n).try_into().ok();
    u16: "a u16", Int(n) => n.into(), (*n).try_into().ok();
    u32: "a u32", Int(n) => n.into(), (*n).try_into().ok();
    u64: "a u64", Int(n) => n.into(), (*n).try_into().ok();
    usize: "a usize", Int(n) => n as i128, (*n).try_into().ok();
    i8: "an i8", Int(n) => n.into(), (*n).try_into().ok();
    i16: "an i16", Int(n) => n.into(), (*n).try_into().ok();
    i32: "an i32", Int(n) => n.into(), (*n).try_into().ok();
    i64: "an i64", Int(n) => n.into(), (*n).try_into().ok();
    i128: "a whole number", Int(n) => n, Some(*n);
    f32: "a float", Float(x) => super::scalars::widen(x), Some(super::scalars::narrow(*x));
    f64: "a float", Float(x) => x, Some(*x);
    String: "a string", Text(text) => text, Some(text.clone());
    Entity: "an entity", Entity(entity) => entity, Some(*entity);
    Id: "an id", Id(id) => id, Some(*id);
}

impl From<&str> for Plain {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl<'a> TryFrom<&'a Plain> for &'a str {
    type Error = Error;

    fn try_from(plain: &'a Plain) -> Result<Self> {
        match plain {
            Plain::Text(text) => Ok(text),
            _ => Err(plain.unexpected("a string")),
        }
    }
}

impl<T: Into<Plain>> From<Option<T>> for Plain {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
