//! JSON as a tree that keeps the order of keys, and refuses one that occurs twice.

use motes_core::persist::MAX_DEPTH;
use motes_core::{Error, ErrorKind, Result};
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

/// A map takes three levels of JSON for one of a value.
const MAX_NESTING: usize = 3 * MAX_DEPTH + 16;

/// The largest whole number that every tool keeps.
const MAX_SAFE: i128 = 1 << 53;

pub(crate) enum Json {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(String),
    Array(Vec<Json>),
    Object(Fields),
}

pub(crate) type Fields = Vec<(String, Json)>;

impl Json {
    pub(crate) fn array<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    /// An object without its fields that are null or empty.
    pub(crate) fn sparse<'a>(fields: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        let is_empty = |json: &Self| match json {
            Self::Text(text) => text.is_empty(),
            Self::Array(items) => items.is_empty(),
            Self::Object(fields) => fields.is_empty(),
            _ => matches!(json, Self::Null),
        };
        Self::Object(
            fields
                .into_iter()
                .filter(|it| !is_empty(&it.1))
                .map(|(key, it)| (key.to_owned(), it))
                .collect(),
        )
    }

    pub(crate) fn single(key: &str, value: Json) -> Self {
        Self::Object(vec![(key.to_owned(), value)])
    }

    /// A number, or a string of digits where a tool might round it.
    pub(crate) fn whole(number: impl Into<i128>) -> Self {
        let number = number.into();
        if (-MAX_SAFE..=MAX_SAFE).contains(&number) {
            Self::Int(number)
        } else {
            Self::Text(number.to_string())
        }
    }

    pub(crate) fn unexpected(&self, wanted: &str) -> Error {
        let found = match self {
            Self::Array(_) => "an array".to_owned(),
            Self::Object(_) => "an object".to_owned(),
            _ => serde_json::to_string(self).unwrap_or_default().chars().take(60).collect(),
        };
        Error::new(ErrorKind::Invalid, format!("expected {wanted}, found {found}"))
    }

    pub(crate) fn number<T: TryFrom<i128>>(&self) -> Result<T> {
        let number = match *self {
            Self::Int(number) => Some(number),
            Self::Float(float) if float.fract() == 0.0 && float.abs() <= MAX_SAFE as f64 => {
                Some(float as i128)
            }
            Self::Text(ref digits) => digits.parse().ok(),
            _ => None,
        };
        number
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| self.unexpected("a whole number in range"))
    }

    pub(crate) fn text(&self) -> Result<&str> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Null => Ok(""),
            _ => Err(self.unexpected("a string")),
        }
    }

    pub(crate) fn items(&self) -> Result<&[Json]> {
        match self {
            Self::Array(items) => Ok(items),
            Self::Null => Ok(&[]),
            _ => Err(self.unexpected("an array")),
        }
    }

    pub(crate) fn each<T, C: FromIterator<T>>(
        &self,
        read: impl FnMut(&Json) -> Result<T>,
    ) -> Result<C> {
        self.items()?.iter().map(read).collect()
    }

    pub(crate) fn pair(&self) -> Result<&[Json; 2]> {
        self.items()?.try_into().map_err(|_| self.unexpected("an array of two"))
    }

    pub(crate) fn fields(&self) -> Result<&[(String, Json)]> {
        match self {
            Self::Object(fields) => Ok(fields),
            Self::Null => Ok(&[]),
            _ => Err(self.unexpected("an object")),
        }
    }

    /// Reads each field, and puts its key before an error.
    pub(crate) fn each_field<T, C: FromIterator<T>>(
        &self,
        mut read: impl FnMut(&str, &Json) -> Result<T>,
    ) -> Result<C> {
        self.fields()?
            .iter()
            .map(|(key, value)| read(key, value).map_err(|error| within(key, &error)))
            .collect()
    }

    /// The field with a key, which is null if it is absent.
    pub(crate) fn get(&self, key: &str) -> &Json {
        let found =
            self.fields().ok().and_then(|fields| fields.iter().find(|field| field.0 == key));
        found.map_or(&Json::Null, |field| &field.1)
    }

    /// Reads that field, and puts its key before an error.
    pub(crate) fn read<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Json) -> Result<T>,
    ) -> Result<T> {
        self.fields().and_then(|_| read(self.get(key)).map_err(|error| within(key, &error)))
    }

    /// Fails for a key that is not one of these, which is more likely a slip than nothing.
    pub(crate) fn only(&self, keys: &[&str]) -> Result<()> {
        let unknown = self.fields()?.iter().find(|field| !keys.contains(&field.0.as_str()));
        unknown.map_or(Ok(()), |field| {
            Err(Error::new(ErrorKind::Invalid, format!("the key {:?} is unknown", field.0)))
        })
    }

    pub(super) fn parse(text: &[u8]) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_slice(text);
        parser.disable_recursion_limit();
        Nesting(0).deserialize(&mut parser).and_then(|json| parser.end().map(|()| json))
    }

    /// Writes the outer `levels` with a line for each item, and the rest compactly.
    pub(super) fn print(
        &self,
        levels: &dyn Fn(&str) -> usize,
        left: usize,
        indent: usize,
        out: &mut Vec<u8>,
    ) {
        let (brackets, items): (_, Vec<_>) = match self {
            Self::Array(items) if left > 0 && !items.is_empty() => {
                (b"[]", items.iter().map(|it| (None, it)).collect())
            }
            Self::Object(fields) if left > 0 && !fields.is_empty() => {
                (b"{}", fields.iter().map(|it| (Some(&it.0), &it.1)).collect())
            }
            _ => return serde_json::to_writer(out, self).expect("a vector takes any JSON"),
        };
        let new_line = |out: &mut Vec<u8>, indent| {
            out.extend(std::iter::once(b'\n').chain(std::iter::repeat_n(b' ', indent)))
        };
        for (at, (key, item)) in items.into_iter().enumerate() {
            out.push(if at == 0 { brackets[0] } else { b',' });
            new_line(out, indent + 2);
            if let Some(key) = key {
                serde_json::to_writer(&mut *out, key).expect("a vector takes any JSON");
                out.extend(b": ");
            }
            let left = if left == usize::MAX { key.map_or(0, |key| levels(key)) } else { left - 1 };
            item.print(levels, left, indent + 2, out);
        }
        new_line(out, indent);
        out.push(brackets[1]);
    }
}

fn within(key: &str, error: &Error) -> Error {
    Error::new(error.kind(), format!("{}: {error}", key.escape_debug()))
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_unit(),
            Self::Bool(truth) => out.serialize_bool(*truth),
            Self::Int(number) => out.serialize_i128(*number),
            Self::Float(number) => out.serialize_f64(*number),
            Self::Text(text) => out.serialize_str(text),
            Self::Array(items) => out.collect_seq(items),
            Self::Object(fields) => out.collect_map(fields.iter().map(|(key, value)| (key, value))),
        }
    }
}

/// Reads a value that is inside so many others.
#[derive(Clone, Copy)]
struct Nesting(usize);

impl<'de> DeserializeSeed<'de> for Nesting {
    type Value = Json;

    fn deserialize<D: de::Deserializer<'de>>(self, from: D) -> Result<Json, D::Error> {
        match self.0 < MAX_NESTING {
            true => from.deserialize_any(Self(self.0 + 1)),
            false => Err(de::Error::custom(format_args!("it nests more than {MAX_NESTING} deep"))),
        }
    }
}

impl<'de> Visitor<'de> for Nesting {
    type Value = Json;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Json, E> {
        Ok(Json::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json, E> {
        Ok(Json::Int(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json, E> {
        Ok(Json::Int(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(Json::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<_, _>>()
            .map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Json, A::Error> {
        let mut fields = Fields::new();
        while let Some(key) = entries.next_key()? {
            fields.push((key, entries.next_value_seed(self)?));
        }
        let mut keys: Vec<_> = fields.iter().map(|field| &field.0).collect();
        keys.sort_unstable();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(twice) => {
                Err(de::Error::custom(format_args!("the key {:?} occurs twice", twice[0])))
            }
            None => Ok(Json::Object(fields)),
        }
    }
}
