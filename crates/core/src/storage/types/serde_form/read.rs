//! Deserializing reflected values.

use super::{MAX_DEPTH, is_always_set, too_deep};
use crate::{Kind, Member, Primitive, Scalar, Type, Value, ValueMut};
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;

/// Reads what a [`ValueRef`](crate::ValueRef) of this type wrote. Members that the input leaves out
/// get their defaults.
impl<'de> DeserializeSeed<'de> for &Type {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, format: D) -> Result<Value, D::Error> {
        Fresh(self, 0).deserialize(format)
    }
}

pub(super) fn is_signed(kind: Kind<'_>) -> bool {
    let (Kind::Primitive(integer)
    | Kind::Enum { underlying: integer, .. }
    | Kind::Bitmask { underlying: integer, .. }) = kind
    else {
        return false;
    };
    integer.integer_range().is_some_and(|range| *range.start() < 0)
}

/// Reads a new value of a type, at a depth.
struct Fresh<'a>(&'a Type, usize);

impl<'de> DeserializeSeed<'de> for Fresh<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, format: D) -> Result<Value, D::Error> {
        let mut value = Value::default_of(self.0).map_err(Error::custom)?;
        Place(value.as_mut(), self.1).deserialize(format).map(|()| value)
    }
}

/// Reads into a value, at a depth.
struct Place<'a>(ValueMut<'a>, usize);

impl<'de> DeserializeSeed<'de> for Place<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, format: D) -> Result<(), D::Error> {
        self.1 += 1;
        if self.1 > MAX_DEPTH {
            return Err(Error::custom(too_deep()));
        }
        match self.0.ty().kind() {
            Kind::Unreflected => Err(Error::custom(format!("{} has no reflection", self.0.ty()))),
            Kind::Struct { .. } => Members(self).deserialize(format),
            Kind::Array { .. } | Kind::Vector { .. } => format.deserialize_seq(self),
            Kind::Map { .. } => format.deserialize_map(self),
            Kind::Option { .. } => format.deserialize_option(self),
            Kind::DataEnum { .. } if format.is_human_readable() => format.deserialize_any(self),
            Kind::DataEnum { .. } => format.deserialize_tuple(2, self),
            Kind::Enum { .. } if format.is_human_readable() => format.deserialize_str(self),
            Kind::Opaque { repr } => {
                self.0.set_repr(Fresh(repr, self.1).deserialize(format)?).map_err(Error::custom)
            }
            Kind::Primitive(_) | Kind::Enum { .. } | Kind::Bitmask { .. } => self.scalar(format),
        }
    }
}

impl Place<'_> {
    fn scalar<'de, D: Deserializer<'de>>(mut self, format: D) -> Result<(), D::Error> {
        let text: Option<String>;
        let scalar = match self.0.ty().kind() {
            Kind::Primitive(Primitive::Bool) => Scalar::Bool(bool::deserialize(format)?),
            Kind::Primitive(Primitive::Char) => Scalar::Char(char::deserialize(format)?),
            Kind::Primitive(Primitive::F32) => Scalar::Float(f32::deserialize(format)?.into()),
            Kind::Primitive(Primitive::F64) => Scalar::Float(f64::deserialize(format)?),
            Kind::Primitive(Primitive::Entity) => Scalar::Entity(Deserialize::deserialize(format)?),
            Kind::Primitive(Primitive::Id) => Scalar::Id(Deserialize::deserialize(format)?),
            Kind::Primitive(Primitive::String) => {
                text = match is_always_set(self.0.ty()) {
                    true => Some(String::deserialize(format)?),
                    false => Deserialize::deserialize(format)?,
                };
                Scalar::Str(text.as_deref())
            }
            kind if is_signed(kind) => Scalar::Int(i64::deserialize(format)?.into()),
            _ => Scalar::Int(u64::deserialize(format)?.into()),
        };
        self.0.set_scalar(scalar).map_err(Error::custom)
    }

    fn member<E: Error>(&mut self, index: usize) -> Result<Place<'_>, E> {
        Ok(Place(self.0.reborrow().member_at(index).map_err(E::custom)?, self.1))
    }

    /// Switches to the variant that has or had a name, and tells whether it is a newtype.
    fn choose<E: Error>(&mut self, name: &str) -> Result<bool, E> {
        let ty = self.0.ty();
        let former =
            ty.variants().iter().position(|it| it.former_names().iter().any(|n| n == name));
        let index = former.map_or_else(|| ty.variant_index(name), Ok).map_err(E::custom)?;
        self.0.set_variant(index).map_err(E::custom).map(|()| ty.variants()[index].is_newtype())
    }
}

impl<'de> Visitor<'de> for Place<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a value of {}", self.0.ty())
    }

    fn visit_none<E: Error>(mut self) -> Result<(), E> {
        self.0.set_option(None).map_err(E::custom)
    }

    fn visit_some<D: Deserializer<'de>>(self, format: D) -> Result<(), D::Error> {
        Place(self.0.some().map_err(Error::custom)?, self.1).deserialize(format)
    }

    fn visit_str<E: Error>(mut self, name: &str) -> Result<(), E> {
        let Kind::Enum { constants, .. } = self.0.ty().kind() else {
            return self.choose(name).map(drop);
        };
        let mut all = constants.iter();
        let named = all.find(|it| it.name() == name || it.former_names().iter().any(|n| n == name));
        let number = named.map(|constant| constant.value()).or_else(|| name.parse().ok());
        let number = number.ok_or_else(|| E::invalid_value(Unexpected::Str(name), &self))?;
        self.0.set_scalar(Scalar::Int(number)).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let (fail, depth) = (Error::custom, self.1);
        match self.0.ty().kind() {
            Kind::Vector { element } => {
                self.0.resize(0).map_err(fail)?;
                while let Some(item) = items.next_element_seed(Fresh(element, depth))? {
                    self.0.push(item).map_err(fail)?;
                }
                Ok(())
            }
            Kind::Array { element, .. } => {
                let mut index = 0;
                while let Some(item) = items.next_element_seed(Fresh(element, depth))? {
                    let place = self.0.reborrow().element(index);
                    place.and_then(|mut place| place.replace(item)).map_err(fail)?;
                    index += 1;
                }
                Ok(())
            }
            _ => {
                let short = |len| Error::invalid_length(len, &"a variant and its members");
                let index: u32 = items.next_element()?.ok_or_else(|| short(0))?;
                self.0.set_variant(index as usize).map_err(fail)?;
                items.next_element_seed(Members(self))?.ok_or_else(|| short(1))
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        if let Kind::Map { key, value } = self.0.ty().kind() {
            self.0.clear_entries();
            while let Some(entry) =
                entries.next_entry_seed(Fresh(key, self.1), Fresh(value, self.1))?
            {
                self.0.insert_entry(entry.0, entry.1).map_err(Error::custom)?;
            }
            return Ok(());
        }
        let name: String = entries.next_key()?.ok_or_else(|| Error::invalid_length(0, &self))?;
        match self.choose(&name)? {
            true => entries.next_value_seed(self.member(0)?)?,
            false => entries.next_value_seed(Members(self))?,
        }
        let surplus = entries.next_key::<String>()?;
        surplus.map_or(Ok(()), |_| Err(Error::invalid_length(2, &"one variant")))
    }
}

/// Reads the members of a struct or of the current variant.
struct Members<'a>(Place<'a>);

impl<'de> DeserializeSeed<'de> for Members<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, format: D) -> Result<(), D::Error> {
        if format.is_human_readable() {
            return format.deserialize_map(self);
        }
        let count = self.0.0.as_ref().members().len();
        format.deserialize_tuple(count, self)
    }
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the members of {}", self.0.0.ty())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let count = self.0.0.as_ref().members().len();
        (0..count).try_for_each(|index| {
            let read = items.next_element_seed(self.0.member(index)?)?;
            read.ok_or_else(|| Error::invalid_length(index, &self))
        })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some(name) = entries.next_key::<String>()? {
            let value = self.0.0.as_ref();
            let had = |(member, _): (&Member, _)| member.former_names().contains(&name);
            let index =
                value.member_index(&name).or_else(|e| value.members().position(had).ok_or(e));
            entries.next_value_seed(self.0.member(index.map_err(Error::custom)?)?)?;
        }
        Ok(())
    }
}
