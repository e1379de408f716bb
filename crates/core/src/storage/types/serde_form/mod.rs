//! Handles and reflected values in any serde format, and serde types as opaque values.

mod read;
mod write;

use super::Text;
use super::host::Host;
use crate::{Entity, Id};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// How deep a value may be nested. Not every format has a limit of its own.
const MAX_DEPTH: usize = 100;

fn too_deep() -> String {
    format!("a value is nested more than {MAX_DEPTH} deep")
}

/// Shows a type as RON text, which keeps what JSON would lose: infinities, and keys of any type.
pub fn in_serde_form<T: Serialize + DeserializeOwned + 'static>(host: Host<T>) -> Host<T> {
    host.converted(
        |value| ron::to_string(value).map_err(|error| error.to_string()),
        |text: String| ron::from_str(&text).map_err(|error| error.to_string()),
    )
}

/// As the number of [`Entity::to_bits`].
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        self.to_bits().serialize(format)
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(format: D) -> Result<Self, D::Error> {
        let bits = u64::deserialize(format)?;
        Some(Self::from_bits(bits))
            .filter(|entity| entity.to_bits() == bits)
            .ok_or_else(|| Error::custom(format_args!("{bits} is not the handle of an entity")))
    }
}

/// As the first entity, the target if any, and whether it is an auto-override.
impl Serialize for Id {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        (self.first(), self.target(), self.is_auto_override()).serialize(format)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(format: D) -> Result<Self, D::Error> {
        let (first, target, overrides): (_, Option<_>, bool) = Deserialize::deserialize(format)?;
        let id = target.map_or(Self::of(first), |target| Self::pair(first, target));
        Ok(if overrides { id.auto_override() } else { id })
    }
}

/// As an optional string.
impl Serialize for Text {
    fn serialize<S: Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(format)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(format: D) -> Result<Self, D::Error> {
        Ok(Option::<String>::deserialize(format)?.as_deref().into())
    }
}

/// Whether a string type is Rust's, which is never unset.
fn is_always_set(ty: &super::Type) -> bool {
    std::iter::successors(Some(ty), |ty| ty.wrapped()).any(super::Type::is::<String>)
}
