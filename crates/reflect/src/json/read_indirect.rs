//! Reading what is not written in place: options, opaque values, variants, and keys of maps.

use super::part::read_only;
use super::read::{Reader, Rules, Str, invalid};
use crate::convert::store;
use crate::names::{Find, variant_called};
use motes_core::{Kind, Member, Result, Scalar, Type, Value};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use std::fmt;

/// How many options and opaque types may stand directly within each other. They take up none of
/// the text, so the parser's own limit does not cover them.
const MAX_LAYERS: usize = 8;

/// A key of a map: a scalar as its text, and anything else as JSON.
pub(super) fn read_key(ty: &Type, text: &str, find: Find<'_>) -> Result<Value> {
    key_at(ty, text, find, 0)
}

fn key_at(ty: &Type, text: &str, find: Find<'_>, depth: usize) -> Result<Value> {
    let mut key = Value::default_of(ty)?;
    match ty.kind() {
        Kind::Opaque { repr } => {
            key.as_mut().set_repr(key_at(repr, text, find, crate::deeper(depth)?)?)?;
        }
        Kind::DataEnum { .. } if !text.starts_with('{') => {
            key.as_mut().set_variant(variant_called(ty, text)?)?;
        }
        _ if key.as_ref().scalar().is_some() => store(key.as_mut(), Scalar::Str(Some(text)), find)?,
        _ => Rules { find, strict: true, guarded: false }
            .read(key.as_mut(), text)
            .map_err(invalid)?,
    }
    Ok(key)
}

/// A reader within so many options and opaque values.
pub(super) struct Layered<'a>(pub(super) Reader<'a>, pub(super) usize);

impl<'de> DeserializeSeed<'de> for Layered<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let (fail, ty) = (de::Error::custom, self.0.target.ty());
        if self.1 > MAX_LAYERS {
            let message = format!("{ty} is within more than {MAX_LAYERS} options or opaque types");
            return Err(de::Error::custom(message));
        }
        match ty.kind() {
            Kind::Option { .. } => json.deserialize_option(self),
            Kind::Opaque { repr } => {
                let Self(Reader { rules, mut target }, layers) = self;
                let old = target.as_ref().to_repr().ok();
                let new = old
                    .as_ref()
                    .map_or_else(|| Value::default_of(repr), |old| old.as_ref().to_value());
                let mut new = new.map_err(fail)?;
                Layered(Reader { rules, target: new.as_mut() }, layers + 1).deserialize(json)?;
                // The way back may lose what reflection does not see.
                if old.is_some_and(|old| old.as_ref().equals(new.as_ref()) == Some(true)) {
                    return Ok(());
                }
                target.set_repr(new).map_err(fail)
            }
            _ => json.deserialize_any(self.0),
        }
    }
}

impl<'de> Visitor<'de> for Layered<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_none<E: de::Error>(mut self) -> Result<(), E> {
        self.0.target.set_option(None).map_err(E::custom)
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let Self(Reader { rules, target }, layers) = self;
        let target = target.some().map_err(de::Error::custom)?;
        Layered(Reader { rules, target }, layers + 1).deserialize(json)
    }
}

/// A reader of a member, which refuses to change one that is read-only.
pub(super) struct Guarded<'a>(pub(super) Reader<'a>, pub(super) &'a Member);

impl<'de> DeserializeSeed<'de> for Guarded<'_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let Self(Reader { rules, mut target }, member) = self;
        if !(rules.guarded && member.is_read_only()) {
            return Reader { rules, target }.deserialize(json);
        }
        let old = target.as_ref().to_value().map_err(de::Error::custom)?;
        Layered(Reader { rules, target: target.reborrow() }, 0).deserialize(json)?;
        match old.as_ref().equals(target.as_ref()) {
            Some(false) => Err(de::Error::custom(read_only(member.name()))),
            _ => Ok(()),
        }
    }
}

/// A reader of the members of the current variant.
struct VariantData<'a>(Reader<'a>, &'a [Member]);

impl<'de> DeserializeSeed<'de> for VariantData<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for VariantData<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an object with the members of this variant of {}", self.0.target.ty())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, json: A) -> Result<(), A::Error> {
        self.0.members(self.1, json)
    }
}

impl Reader<'_> {
    /// `{"Chase": {"who": "ann"}}`.
    pub(super) fn variant<'de, A: MapAccess<'de>>(mut self, mut json: A) -> Result<(), A::Error> {
        let (fail, ty) = (de::Error::custom, self.target.ty());
        let not_one = || de::Error::custom(format!("{ty} takes exactly one variant"));
        let Str(name) = json.next_key()?.ok_or_else(not_one)?;
        let index = variant_called(ty, &name).map_err(fail)?;
        self.target.set_variant(index).map_err(fail)?;
        let variant = &ty.variants()[index];
        if variant.is_newtype() {
            self.target = self.target.member_at(0).map_err(fail)?;
            json.next_value_seed(Guarded(self, &variant.members()[0]))?;
        } else {
            json.next_value_seed(VariantData(self, variant.members()))?;
        }
        json.next_key::<IgnoredAny>()?.map_or(Ok(()), |_| Err(not_one()))
    }
}
