//! Serializing reflected values.

use super::{MAX_DEPTH, is_always_set, too_deep};
use crate::{Kind, Primitive, Scalar, Value, ValueRef};
use serde::ser::{Error, SerializeMap, SerializeTuple};
use serde::{Serialize, Serializer};

/// Formats for people get members and variants by name, and the others by position. Read a value
/// back with its [`Type`](crate::Type) as the `DeserializeSeed`.
impl Serialize for ValueRef<'_> {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        Nested(*self, 0).serialize(format)
    }
}

/// As its [`ValueRef`].
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        self.as_ref().serialize(format)
    }
}

/// A value, and its depth.
struct Nested<'a>(ValueRef<'a>, usize);

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        let (value, depth, for_people) = (self.0, self.1 + 1, format.is_human_readable());
        if depth > MAX_DEPTH {
            return Err(Error::custom(too_deep()));
        }
        if let Some(scalar) = value.scalar() {
            return write_scalar(value, scalar, format);
        }
        let nested = |part| Nested(part, depth);
        match (value.ty().kind(), value.variant()) {
            (_, Some((index, _))) if !for_people => {
                (index as u32, Members(value, depth)).serialize(format)
            }
            (_, Some((_, variant))) if variant.members().is_empty() => {
                format.serialize_str(variant.name())
            }
            (_, Some((_, variant))) => {
                let mut map = format.serialize_map(Some(1))?;
                match value.members().next().filter(|_| variant.is_newtype()) {
                    Some((_, only)) => map.serialize_entry(variant.name(), &nested(only))?,
                    None => map.serialize_entry(variant.name(), &Members(value, depth))?,
                }
                map.end()
            }
            (Kind::Struct { .. }, _) => Members(value, depth).serialize(format),
            (Kind::Array { .. } | Kind::Vector { .. }, _) => {
                format.collect_seq(value.elements().map(nested))
            }
            (Kind::Map { .. }, _) => {
                format.collect_map(value.entries().map(|(key, part)| (nested(key), nested(part))))
            }
            (Kind::Option { .. }, _) => value.some().map(nested).serialize(format),
            (Kind::Opaque { .. }, _) => {
                Nested(value.to_repr().map_err(Error::custom)?.as_ref(), depth).serialize(format)
            }
            _ => Err(Error::custom(format_args!("{} has no reflection", value.ty()))),
        }
    }
}

/// The members of a struct or of the current variant, and their depth.
struct Members<'a>(ValueRef<'a>, usize);

impl Serialize for Members<'_> {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        let mut members = self.0.members().map(|(member, it)| (member.name(), Nested(it, self.1)));
        if format.is_human_readable() {
            return format.collect_map(members);
        }
        let mut tuple = format.serialize_tuple(members.len())?;
        members.try_for_each(|(_, part)| tuple.serialize_element(&part))?;
        tuple.end()
    }
}

fn write_scalar<S: Serializer>(
    value: ValueRef<'_>,
    scalar: Scalar<'_>,
    format: S,
) -> Result<S::Ok, S::Error> {
    match (scalar, value.ty().kind()) {
        (Scalar::Int(number), kind) => {
            if let Kind::Enum { constants, .. } = kind
                && format.is_human_readable()
            {
                let constant = constants.iter().find(|constant| constant.value() == number);
                return constant.map_or(number.to_string(), |c| c.name().into()).serialize(format);
            }
            match super::read::is_signed(kind) {
                true => format.serialize_i64(number as i64),
                false => format.serialize_u64(number as u64),
            }
        }
        (Scalar::Float(number), Kind::Primitive(Primitive::F32)) => {
            format.serialize_f32(number as f32)
        }
        (Scalar::Float(number), _) => format.serialize_f64(number),
        (Scalar::Bool(truth), _) => format.serialize_bool(truth),
        (Scalar::Char(letter), _) => format.serialize_char(letter),
        (Scalar::Str(Some(text)), _) if is_always_set(value.ty()) => format.serialize_str(text),
        (Scalar::Str(text), _) => text.serialize(format),
        (Scalar::Entity(entity), _) => entity.serialize(format),
        (Scalar::Id(id), _) => id.serialize(format),
    }
}
