//! Reading values, straight from the text into their memory.

use super::part::part_mut;
use super::read_indirect::{Guarded, Layered, read_key};
use crate::convert::store;
use crate::lookup;
use crate::names::{Find, member_called, parse_id};
use motes_core::{
    Entity, Error, ErrorKind, Id, Kind, Member, Primitive, Result, Scalar, Type, Value, ValueMut,
    World,
};
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

/// A value of a type: its default, with the JSON as a [`patch`].
pub fn parse(world: &World, ty: &Type, json: &str) -> Result<Value> {
    let mut value = Value::default_of(ty)?;
    read_leniently(world, value.as_mut(), json, false)?;
    Ok(value)
}

/// Changes what the JSON mentions, or on an error nothing.
///
/// Members that it leaves out stay, as do the last elements of an array. A vector takes the length
/// given, and a map the keys. A key may be a path, such as `"tolls[2]"`; unknown members are
/// ignored. Numbers may be strings. A read-only member may be mentioned, but not changed.
pub fn patch(world: &World, mut target: ValueMut<'_>, json: &str) -> Result<()> {
    let mut value = target.as_ref().to_value()?;
    read_leniently(world, value.as_mut(), json, true)?;
    target.replace(value).map(drop)
}

/// Sets a component to its owned, inherited or default value, with the JSON as a [`patch`].
pub fn assign(world: &mut World, entity: Entity, id: impl Into<Id>, json: &str) -> Result<()> {
    let id = id.into();
    let mut value = crate::current_or_default(world, entity, id)?;
    read_leniently(world, value.as_mut(), json, true)?;
    crate::set(world, entity, id, value)
}

fn read_leniently(world: &World, target: ValueMut<'_>, json: &str, guarded: bool) -> Result<()> {
    let rules = Rules { find: &|path| lookup(world, path), strict: false, guarded };
    rules.read(target, without_mark(json)).map_err(invalid)
}

pub(super) fn without_mark(json: &str) -> &str {
    json.strip_prefix('\u{feff}').unwrap_or(json)
}

pub(super) fn invalid(error: serde_json::Error) -> Error {
    Error::new(ErrorKind::Invalid, error.to_string())
}

/// How to read values.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub(super) find: Find<'a>,
    /// An unknown member is an error.
    pub(super) strict: bool,
    /// Changing a read-only member is an error.
    pub(super) guarded: bool,
}

impl Rules<'_> {
    /// After an error, the target is partly changed.
    pub(super) fn read(&self, target: ValueMut<'_>, json: &str) -> serde_json::Result<()> {
        let mut text = serde_json::Deserializer::from_str(json);
        Reader { rules: self, target }.deserialize(&mut text)?;
        text.end()
    }
}

/// A string that is borrowed from the text unless it has escapes.
#[derive(Deserialize)]
pub(super) struct Str<'a>(#[serde(borrow)] pub(super) Cow<'a, str>);

pub(super) struct Reader<'a> {
    pub(super) rules: &'a Rules<'a>,
    pub(super) target: ValueMut<'a>,
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let ty = self.target.ty();
        match ty.kind() {
            _ if self.rules.guarded && ty.newtype_member().is_some_and(Member::is_read_only) => {
                Guarded(self, ty.newtype_member().expect("it has one")).deserialize(json)
            }
            Kind::Option { .. } | Kind::Opaque { .. } => Layered(self, 0).deserialize(json),
            _ => json.deserialize_any(self),
        }
    }
}

impl Reader<'_> {
    #[inline]
    fn scalar<E: de::Error>(self, scalar: Scalar<'_>) -> Result<(), E> {
        store(self.target, scalar, self.rules.find).map_err(E::custom)
    }

    /// `members` are those of the struct, or of the current variant.
    pub(super) fn members<'de, A: MapAccess<'de>>(
        mut self,
        members: &[Member],
        mut json: A,
    ) -> Result<(), A::Error> {
        let (rules, mut next) = (self.rules, 0);
        while let Some(Str(key)) = json.next_key()? {
            // Members mostly come in order.
            let expected = members.get(next).filter(|member| member.name() == key).map(|_| next);
            let target = self.target.reborrow();
            if let Some(index) = expected.or_else(|| member_called(members, &key)) {
                next = index + 1;
                let target = target.member_at(index).map_err(de::Error::custom)?;
                json.next_value_seed(Guarded(Reader { rules, target }, &members[index]))?;
                continue;
            }
            let first = key.split(['.', '[']).next().unwrap_or("");
            let found = match target.as_ref().variant() {
                _ if !rules.strict && target.as_ref().member_index(first).is_err() => {
                    json.next_value::<IgnoredAny>()?;
                    continue;
                }
                _ if key.is_empty() => target.member(""),
                Some((_, variant)) => {
                    let path = format!("{}.{key}", variant.name());
                    part_mut(target, &path)
                }
                None => part_mut(target, &key),
            };
            json.next_value_seed(Reader { rules, target: found.map_err(de::Error::custom)? })?;
        }
        Ok(())
    }

    fn entries<'de, A: MapAccess<'de>>(mut self, key: &Type, mut json: A) -> Result<(), A::Error> {
        let fail = de::Error::custom;
        let mut empty = Value::default_of(self.target.ty()).map_err(fail)?;
        empty.as_mut().clear_entries();
        let mut old = self.target.replace(empty).map_err(fail)?;
        while let Some(Str(text)) = json.next_key()? {
            let key = read_key(key, &text, self.rules.find).map_err(fail)?;
            if let Some(kept) = old.as_mut().remove_entry(key.as_ref()).map_err(fail)? {
                self.target
                    .insert_entry(key.as_ref().to_value().map_err(fail)?, kept)
                    .map_err(fail)?;
            }
            let target = self.target.reborrow().entry(key.as_ref()).map_err(fail)?;
            json.next_value_seed(Reader { rules: self.rules, target })?;
        }
        Ok(())
    }

    /// `["Position"]` or `["Cargo", "Ore"]`.
    fn id<'de, A: SeqAccess<'de>>(self, mut json: A) -> Result<(), A::Error> {
        let Str(first) = json.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let first = parse_id(&first, self.rules.find).map_err(de::Error::custom)?;
        let Some(Str(target)) = json.next_element()? else { return self.scalar(Scalar::Id(first)) };
        let pair = Id::pair(first.first(), (self.rules.find)(&target).map_err(de::Error::custom)?);
        self.scalar(Scalar::Id(if first.is_auto_override() { pair.auto_override() } else { pair }))
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a value of {}", self.target.ty())
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<(), E> {
        self.scalar(Scalar::Bool(truth))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.scalar(Scalar::Int(number.into()))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.scalar(Scalar::Int(number.into()))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        // Halfway between two values of `f32`, only the digits tell which is nearer.
        let is_halfway = number.to_bits() & ((1 << 29) - 1) == 1 << 28;
        if is_halfway && matches!(self.target.ty().kind(), Kind::Primitive(Primitive::F32)) {
            return self.visit_str(&number.to_string());
        }
        self.scalar(Scalar::Float(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.scalar(Scalar::Str(Some(text)))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        if self.target.ty().is_reflected() { self.scalar(Scalar::Str(None)) } else { Ok(()) }
    }

    fn visit_map<A: MapAccess<'de>>(self, json: A) -> Result<(), A::Error> {
        match self.target.ty().kind() {
            Kind::Struct { members, .. } => self.members(members, json),
            Kind::DataEnum { .. } => self.variant(json),
            Kind::Map { key, .. } => self.entries(key, json),
            _ => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut json: A) -> Result<(), A::Error> {
        let grows = match self.target.ty().kind() {
            Kind::Primitive(Primitive::Id) => return self.id(json),
            Kind::Array { .. } => false,
            Kind::Vector { .. } => true,
            _ => return Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
        };
        let mut len = 0;
        loop {
            let list = Reader { rules: self.rules, target: self.target.reborrow() };
            match json.next_element_seed(Element { list, index: len, grows })? {
                Some(()) => len += 1,
                None if grows => return self.target.resize(len).map_err(de::Error::custom),
                None => return Ok(()),
            }
        }
    }
}

/// An element that is reached, and if need be made, only once the text turns out to have it.
struct Element<'a> {
    list: Reader<'a>,
    index: usize,
    grows: bool,
}

impl<'de> DeserializeSeed<'de> for Element<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let Reader { rules, target: mut list } = self.list;
        if self.grows && self.index == list.as_ref().len() {
            list.resize(self.index + 1).map_err(de::Error::custom)?;
        }
        Reader { rules, target: list.element(self.index).map_err(de::Error::custom)? }
            .deserialize(json)
    }
}
