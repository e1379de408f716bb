//! The schema as JSON, where types refer to each other by name.

use super::Json;
use crate::binary::primitive_named;
use foldhash::HashMap;
use motes_core::persist::format::{Form, Members, Schema};
use motes_core::{Error, ErrorKind, Result};

pub(super) fn name_of(schema: &Schema, form: u32) -> Json {
    schema.0.get(form as usize).map_or(Json::Null, |named| named.0.clone().into())
}

pub(super) fn write(schema: &Schema) -> Json {
    let name = |form: &u32| name_of(schema, *form);
    let pair = |name: &String, value| Json::array([name.clone().into(), value]);
    let members = |all: &Members| Json::array(all.iter().map(|it| pair(&it.0, name(&it.1))));
    let constants =
        |all: &[(String, i128)]| Json::array(all.iter().map(|it| pair(&it.0, Json::whole(it.1))));
    Json::array(schema.0.iter().map(|(own, form)| {
        let (kind, parts) = match form {
            Form::Primitive(primitive) => ("primitive", vec![("of", primitive.name().into())]),
            Form::Struct(all) => ("struct", vec![("members", members(all))]),
            Form::Enum(of, all) => {
                ("enum", vec![("of", of.name().into()), ("constants", constants(all))])
            }
            Form::Bitmask(of, all) => {
                ("bitmask", vec![("of", of.name().into()), ("constants", constants(all))])
            }
            Form::Array(of, count) => {
                ("array", vec![("of", name(of)), ("count", Json::whole(*count as u64))])
            }
            Form::Vector(of) => ("vector", vec![("of", name(of))]),
            Form::Map(key, of) => ("map", vec![("key", name(key)), ("of", name(of))]),
            Form::Option(of) => ("option", vec![("of", name(of))]),
            Form::Variants(all) => (
                "variants",
                vec![("variants", Json::array(all.iter().map(|it| pair(&it.0, members(&it.1)))))],
            ),
            Form::Coded(codec, version) => {
                ("coded", vec![("codec", codec.clone().into()), ("version", Json::whole(*version))])
            }
            Form::Any => ("any", Vec::new()),
        };
        Json::sparse([("name", own.clone().into()), ("kind", kind.into())].into_iter().chain(parts))
    }))
}

/// The place of each type's form, by name.
pub(super) struct Places(HashMap<String, u32>);

impl Places {
    pub(super) fn of(&self, name: &Json) -> Result<u32> {
        self.0.get(name.text()?).copied().ok_or_else(|| name.unexpected("one of the save's types"))
    }
}

fn named<T>(list: &Json, read: impl Fn(&Json) -> Result<T>) -> Result<Vec<(String, T)>> {
    list.each(|item| Ok((item.pair()?[0].text()?.to_owned(), read(&item.pair()?[1])?)))
}

pub(super) fn read(json: &Json) -> Result<(Schema, Places)> {
    let names: Vec<String> = json.each(|ty| ty.read("name", Json::text).map(str::to_owned))?;
    let places = Places(names.iter().cloned().zip(0..).collect());
    if places.0.len() < names.len() {
        return Err(Error::new(ErrorKind::Invalid, "two have one name"));
    }
    let members = |list: &Json| named(list, |name| places.of(name));
    let forms: Vec<_> = json.each(|ty| {
        let (part, primitive) =
            (|key| ty.read(key, |name| places.of(name)), || primitive_named(ty.get("of").text()?));
        let constants = || named(ty.get("constants"), Json::number);
        Ok(match ty.get("kind").text()? {
            "primitive" => Form::Primitive(primitive()?),
            "struct" => Form::Struct(ty.read("members", members)?),
            "enum" => Form::Enum(primitive()?, constants()?),
            "bitmask" => Form::Bitmask(primitive()?, constants()?),
            "array" => Form::Array(part("of")?, ty.read("count", Json::number)?),
            "vector" => Form::Vector(part("of")?),
            "map" => Form::Map(part("key")?, part("of")?),
            "option" => Form::Option(part("of")?),
            "variants" => Form::Variants(named(ty.get("variants"), members)?),
            "coded" => {
                Form::Coded(ty.get("codec").text()?.to_owned(), ty.read("version", Json::number)?)
            }
            "any" => Form::Any,
            _ => return Err(ty.get("kind").unexpected("a kind of type")),
        })
    })?;
    Ok((Schema(names.into_iter().zip(forms).collect()), places))
}
