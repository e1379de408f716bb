//! The outline of a document. It borrows the text, and leaves values unread.

use crate::json::read::Str;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::fmt;
use std::marker::PhantomData;

#[derive(Deserialize)]
#[serde(expecting = "an object with `results`")]
pub(super) struct Document<'a> {
    #[serde(borrow)]
    pub(super) results: Vec<Record<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an entity", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    pub(super) parent: Option<Str<'a>>,
    pub(super) name: Option<Str<'a>>,
    pub(super) id: Option<u32>,
    pub(super) tags: Vec<Str<'a>>,
    pub(super) pairs: Object<'a, Targets<'a>>,
    pub(super) components: Object<'a, &'a RawValue>,
}

impl<'a> Record<'a> {
    pub(super) fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own.0 == tag)
    }

    pub(super) fn component(&self, key: &str) -> Option<&'a RawValue> {
        self.components.find(key).copied()
    }
}

/// The entries of an object, in order.
pub(super) struct Object<'a, T>(pub(super) Vec<(Str<'a>, T)>);

impl<T> Object<'_, T> {
    pub(super) fn find(&self, key: &str) -> Option<&T> {
        self.0.iter().find(|(own, _)| own.0 == key).map(|(_, value)| value)
    }
}

impl<T> Default for Object<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Object<'a, T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Expect::<Self>(PhantomData))
    }
}

/// One path, or an array of them.
pub(super) struct Targets<'a>(pub(super) Vec<Str<'a>>);

impl<'de: 'a, 'a> Deserialize<'de> for Targets<'a> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Expect::<Self>(PhantomData))
    }
}

struct Expect<T>(PhantomData<T>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for Expect<Object<'a, T>> {
    type Value = Object<'a, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut json: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = json.next_entry()? {
            // Most objects are small, and there is one for each entity.
            if entries.is_empty() {
                entries.reserve_exact(2);
            }
            entries.push(entry);
        }
        Ok(Object(entries))
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Expect<Targets<'a>> {
    type Value = Targets<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a path or an array of paths")
    }

    fn visit_borrowed_str<E: de::Error>(self, path: &'de str) -> Result<Self::Value, E> {
        Ok(Targets(vec![Str(path.into())]))
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<Self::Value, E> {
        Ok(Targets(vec![Str(path.to_owned().into())]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, json: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(json)).map(Targets)
    }
}
