//! Values as JSON: plainly where a form tells their kinds, and otherwise with `$` tags.

use super::Json;
use super::handles::{self, Paths, spell, spell_id};
use motes_core::persist::format::{Form, Members, Schema};
use motes_core::persist::{MAX_DEPTH, Plain};
use motes_core::{Error, ErrorKind, Primitive, Result};

/// A number, or a string for what JSON or its tools would lose.
pub(crate) fn float(number: f64, is_f32: bool) -> Json {
    if number.is_nan() {
        return format!("nan:{:016x}", number.to_bits()).into();
    } else if number.is_infinite() || number.to_bits() == (-0.0f64).to_bits() {
        return format!("{number:?}").into();
    }
    // The few digits that tell an `f32`, unless reading them as an `f64` would round twice.
    let short = is_f32.then(|| (number as f32).to_string().parse::<f64>().ok()).flatten();
    Json::Float(short.filter(|&short| short as f32 == number as f32).unwrap_or(number))
}

pub(crate) fn read_float(json: &Json) -> Result<f64> {
    let number = match json {
        Json::Int(number) => Some(*number as f64),
        Json::Float(number) => Some(*number),
        Json::Text(text) => match text.strip_prefix("nan:") {
            Some(bits) => {
                u64::from_str_radix(bits, 16).ok().map(f64::from_bits).filter(|it| it.is_nan())
            }
            None => text.parse().ok(),
        },
        _ => None,
    };
    number.ok_or_else(|| json.unexpected("a float"))
}

pub(crate) fn tagged(value: &Plain, paths: &Paths) -> Json {
    let part = |part| tagged(part, paths);
    match value {
        Plain::Null => Json::Null,
        Plain::Bool(truth) => Json::Bool(*truth),
        Plain::Int(number) => match Json::whole(*number) {
            digits @ Json::Text(_) => Json::single("$int", digits),
            number => number,
        },
        Plain::Float(number) if number.is_finite() && number.fract() != 0.0 => Json::Float(*number),
        Plain::Float(number) => Json::single("$float", float(*number, false)),
        Plain::Text(text) => text.clone().into(),
        Plain::Bytes(bytes) => Json::single("$bytes", hex::encode(bytes).into()),
        Plain::Entity(entity) => Json::single("$entity", spell(*entity, paths).into()),
        Plain::Id(id) => Json::single("$id", spell_id(*id, paths).into()),
        Plain::List(items) => Json::array(items.iter().map(part)),
        Plain::Record(fields) => {
            let key = |name: &str| {
                if name.starts_with('$') { format!("${name}") } else { name.to_owned() }
            };
            let mut fields: Vec<_> =
                fields.iter().map(|(name, value)| (key(name), part(value))).collect();
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            Json::Object(fields)
        }
        Plain::Map(entries) => Json::single(
            "$map",
            Json::array(entries.iter().map(|(k, v)| Json::array([part(k), part(v)]))),
        ),
        Plain::Named(named) => {
            Json::single("$named", Json::array([named.0.clone().into(), part(&named.1)]))
        }
    }
}

pub(crate) fn read_tagged(json: &Json, paths: &mut Paths) -> Result<Plain> {
    Ok(match json {
        Json::Null => Plain::Null,
        Json::Bool(truth) => Plain::Bool(*truth),
        Json::Float(number) if number.fract() != 0.0 => Plain::Float(*number),
        Json::Int(_) | Json::Float(_) => Plain::Int(json.number()?),
        Json::Text(text) => text.as_str().into(),
        Json::Array(_) => Plain::List(json.each(|item| read_tagged(item, paths))?),
        Json::Object(fields) => match &fields[..] {
            [(tag, content)] if tag.starts_with('$') && !tag.starts_with("$$") => {
                read_tag(tag, content, paths)?
            }
            _ => Plain::Record(json.each_field(|key, value| {
                Ok((
                    key.strip_prefix('$').unwrap_or(key).to_owned().into(),
                    read_tagged(value, paths)?,
                ))
            })?),
        },
    })
}

fn read_tag(tag: &str, content: &Json, paths: &mut Paths) -> Result<Plain> {
    Ok(match tag {
        "$int" => Plain::Int(content.number()?),
        "$float" => Plain::Float(read_float(content)?),
        "$bytes" => Plain::Bytes(
            hex::decode(content.text()?).map_err(|_| content.unexpected("hex digits"))?,
        ),
        "$entity" => handles::entity(content.text()?, paths)?.into(),
        "$id" => handles::id(content.text()?, paths)?.into(),
        "$map" => Plain::Map(content.each(|entry| {
            let [key, value] = entry.pair()?;
            Ok((read_tagged(key, paths)?, read_tagged(value, paths)?))
        })?),
        "$named" => {
            Plain::named(content.pair()?[0].text()?, read_tagged(&content.pair()?[1], paths)?)
        }
        _ => return Err(Error::new(ErrorKind::Invalid, format!("the tag {tag:?} is unknown"))),
    })
}

/// What an option holds, if it was wrapped so as not to pass for less.
fn wrapped(json: &Json) -> Option<&Json> {
    match json {
        Json::Object(fields) if fields.len() == 1 && fields[0].0 == "Some" => Some(&fields[0].1),
        _ => None,
    }
}

/// Writes a value that was unpacked with this form.
pub(crate) fn typed(schema: &Schema, form: u32, value: &Plain, paths: &Paths) -> Result<Json> {
    let part = |form: &u32, value: &Plain| typed(schema, *form, value, paths);
    let record = |members: &Members, value: &Plain| {
        let fields =
            members.iter().map(|(name, form)| Ok((name.clone(), part(form, value.field(name)?)?)));
        fields.collect::<Result<_>>().map(Json::Object)
    };
    Ok(match (schema.form(form)?, value) {
        (Form::Any, _) | (Form::Option(_), Plain::Null) => tagged(value, paths),
        (Form::Coded(..), Plain::Named(named)) => tagged(&named.1, paths),
        (Form::Option(content), _) => {
            let content = part(content, value.content().unwrap_or(value))?;
            if matches!(content, Json::Null) || wrapped(&content).is_some() {
                Json::single("Some", content)
            } else {
                content
            }
        }
        (Form::Struct(members), _) => record(members, value)?,
        (Form::Array(element, _) | Form::Vector(element), _) => Json::Array(
            value.items()?.iter().map(|item| part(element, item)).collect::<Result<_>>()?,
        ),
        (Form::Map(of_keys, of_values), _) => {
            let entries = value
                .entries()?
                .iter()
                .map(|(k, v)| Ok(Json::array([part(of_keys, k)?, part(of_values, v)?])));
            Json::Array(entries.collect::<Result<_>>()?)
        }
        (Form::Variants(variants), Plain::Named(named)) => {
            match variants.iter().find(|it| it.0 == named.0) {
                Some((name, members)) if !members.is_empty() => {
                    Json::single(name, record(members, &named.1)?)
                }
                _ => named.0.clone().into(),
            }
        }
        (_, Plain::Named(constant)) => constant.0.clone().into(),
        (form, Plain::Float(number)) => float(*number, *form == Form::Primitive(Primitive::F32)),
        (_, Plain::Int(number)) => Json::whole(*number),
        (_, Plain::Entity(entity)) => spell(*entity, paths).into(),
        (_, Plain::Id(id)) => spell_id(*id, paths).into(),
        _ => tagged(value, paths),
    })
}

pub(crate) fn read_typed(
    schema: &Schema,
    form: u32,
    json: &Json,
    paths: &mut Paths,
    depth: usize,
) -> Result<Plain> {
    if depth > MAX_DEPTH {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("a value nests more than {MAX_DEPTH} deep"),
        ));
    }
    let part = |form: &u32, json: &Json, paths: &mut Paths| {
        read_typed(schema, *form, json, paths, depth + 1)
    };
    let record = |members: &Members, json: &Json, paths: &mut Paths| {
        let fields =
            json.each_field(|key, value| match members.iter().find(|member| member.0 == key) {
                Some((name, form)) => Ok((name.clone().into(), part(form, value, paths)?)),
                None => Err(Error::new(ErrorKind::Invalid, "its type has no such member")),
            });
        fields.map(Plain::Record)
    };
    Ok(match (schema.form(form)?, json) {
        (Form::Any, _) => read_tagged(json, paths)?,
        (Form::Coded(name, version), _) => {
            Plain::named(format!("{name}@{version}"), read_tagged(json, paths)?)
        }
        (Form::Option(_) | Form::Primitive(Primitive::String), Json::Null) => Plain::Null,
        (Form::Option(content), _) => part(content, wrapped(json).unwrap_or(json), paths)?.some(),
        (Form::Struct(members), _) => record(members, json, paths)?,
        (Form::Array(element, _) | Form::Vector(element), _) => {
            Plain::List(json.each(|item| part(element, item, paths))?)
        }
        (Form::Map(of_keys, of_values), _) => Plain::Map(json.each(|entry| {
            let [key, value] = entry.pair()?;
            Ok((part(of_keys, key, paths)?, part(of_values, value, paths)?))
        })?),
        (Form::Variants(variants), _) => {
            let (name, data) = match json {
                Json::Object(fields) if fields.len() == 1 => (fields[0].0.as_str(), &fields[0].1),
                _ => (json.text()?, &Json::Null),
            };
            let variant = variants
                .iter()
                .find(|it| it.0 == name)
                .ok_or_else(|| json.unexpected("one of the enum's variants"))?;
            Plain::named(name, record(&variant.1, data, paths)?)
        }
        (Form::Enum(_, constants) | Form::Bitmask(_, constants), _) => {
            let by_name = |name: &str| constants.iter().find(|it| it.0 == name).map(|it| it.1);
            let by_names = |names: &str| {
                by_name(names)
                    .or_else(|| names.split('|').try_fold(0, |all, it| Some(all | by_name(it)?)))
            };
            let number = json.text().ok().and_then(by_names).or_else(|| json.number().ok());
            Plain::Int(number.ok_or_else(|| json.unexpected("one of the type's constants"))?)
        }
        (Form::Primitive(Primitive::Bool), Json::Bool(truth)) => Plain::Bool(*truth),
        (Form::Primitive(Primitive::Bool), _) => return Err(json.unexpected("true or false")),
        (Form::Primitive(Primitive::F32 | Primitive::F64), _) => read_float(json)?.into(),
        (Form::Primitive(Primitive::String | Primitive::Char), _) => json.text()?.into(),
        (Form::Primitive(Primitive::Entity), _) => handles::entity(json.text()?, paths)?.into(),
        (Form::Primitive(Primitive::Id), _) => handles::id(json.text()?, paths)?.into(),
        (Form::Primitive(_), _) => Plain::Int(json.number()?),
    })
}
