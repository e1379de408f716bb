//! Conversions between types, as scripts do them for an expected type.

use crate::names::{self, Find};
use crate::{id_text, lookup};
use motes_core::{
    Constant, Entity, Error, ErrorKind, Id, Kind, Primitive, Result, Scalar, Type, Value, ValueMut,
    ValueRef, World,
};

/// A value as another type.
///
/// | From | To |
/// |---|---|
/// | number, `bool` | number. A fraction is cut off, and an integer out of range is an error |
/// | number, entity, id | `bool` |
/// | entity | id |
/// | `0` | the null entity or id |
/// | enum, bitmask, `char` | number, and back from an integer |
/// | string | any scalar, by parsing or by [`lookup`] |
/// | any scalar | string, as by [`text`] |
/// | struct | its base |
/// | array, vector | an array of that length or a vector, element by element |
/// | map | map, entry by entry |
/// | newtype, `Box` | its content, and back |
/// | any value | an option of a type that it converts to, and back unless that is empty |
/// | opaque value | the type that stands for it, and back unless that is refused |
/// | string | the variant of that name |
pub fn convert(world: &World, value: ValueRef<'_>, to: &Type) -> Result<Value> {
    convert_at(world, value, to, 0)
}

fn convert_at(world: &World, value: ValueRef<'_>, to: &Type, depth: usize) -> Result<Value> {
    if let Some(same) = value.upcast(to) {
        return same.to_value();
    }
    let inner = |value, to| convert_at(world, value, to, crate::deeper(depth)?);
    let wraps = |outer: &Type, content: &Type| {
        std::iter::successors(outer.wrapped(), |ty| ty.wrapped()).any(|ty| ty == content)
    };
    match (value.ty().kind(), to.kind(), value.unwrapped()) {
        (.., Some(content)) if wraps(value.ty(), to) => return inner(content, to),
        _ if wraps(to, value.ty()) => {
            let mut outer = Value::default_of(to)?;
            let mut content = outer.as_mut().unwrapped().expect("it wraps something");
            content.replace(inner(value, content.ty())?)?;
            return Ok(outer);
        }
        (_, Kind::Option { content }, _) if content == value.ty() => {}
        (Kind::Opaque { .. }, ..) => {
            return convert_at(world, value.to_repr()?.as_ref(), to, crate::deeper(depth)?);
        }
        _ => {}
    }
    let mut converted = Value::default_of(to)?;
    match (value.ty().kind(), to.kind()) {
        (Kind::Option { .. }, Kind::Option { content }) if content != value.ty() => {
            converted
                .as_mut()
                .set_option(value.some().map(|it| inner(it, content)).transpose()?)?;
        }
        (_, Kind::Option { content }) => {
            converted.as_mut().set_option(Some(inner(value, content)?))?
        }
        (Kind::Option { .. }, _) => {
            let empty = || Error::new(ErrorKind::Type, format!("`None` does not convert to {to}"));
            return inner(value.some().ok_or_else(empty)?, to);
        }
        (_, Kind::Opaque { repr }) => converted.as_mut().set_repr(inner(value, repr)?)?,
        (Kind::Map { .. }, Kind::Map { key: key_type, value: value_type }) => {
            for (key, part) in value.entries() {
                converted.as_mut().insert_entry(inner(key, key_type)?, inner(part, value_type)?)?;
            }
        }
        (Kind::Array { .. } | Kind::Vector { .. }, Kind::Array { count, .. })
            if count != value.len() =>
        {
            let message = format!("{to} has {count} elements, not {}", value.len());
            return Err(Error::new(ErrorKind::Type, message));
        }
        (
            Kind::Array { .. } | Kind::Vector { .. },
            kind @ (Kind::Array { element, .. } | Kind::Vector { element }),
        ) => {
            if matches!(kind, Kind::Vector { .. }) {
                converted.as_mut().resize(value.len())?;
            }
            for (index, item) in value.elements().enumerate() {
                let item = convert_at(world, item, element, crate::deeper(depth)?)?;
                converted.as_mut().element(index)?.replace(item)?;
            }
        }
        _ => convert_scalar(world, value, converted.as_mut())?,
    }
    Ok(converted)
}

/// Stores a value that [`convert`] takes to the target's type. A failure changes nothing.
pub fn assign(world: &World, mut target: ValueMut<'_>, value: ValueRef<'_>) -> Result<()> {
    if value.ty() == target.ty() {
        target.assign(value)
    } else if value.scalar().is_some() && target.as_ref().scalar().is_some() {
        convert_scalar(world, value, target)
    } else {
        target.replace(convert(world, value, target.ty())?).map(drop)
    }
}

/// [`assign`] for a scalar that is not in a value. An integer counts as a plain number.
#[inline]
pub fn assign_scalar(world: &World, mut target: ValueMut<'_>, scalar: Scalar<'_>) -> Result<()> {
    match (target.ty().kind(), scalar) {
        (Kind::Primitive(Primitive::String), Scalar::Str(_)) => target.set_scalar(scalar),
        (Kind::Primitive(Primitive::String), _) => {
            target.set_scalar(Scalar::Str(Some(&scalar_text(world, scalar))))
        }
        (Kind::Option { .. } | Kind::Opaque { .. }, _) => assign_indirectly(world, target, scalar),
        _ => store(target, scalar, &|path| lookup(world, path)),
    }
}

#[cold]
fn assign_indirectly(world: &World, target: ValueMut<'_>, scalar: Scalar<'_>) -> Result<()> {
    let ty = match scalar {
        Scalar::Bool(_) => Type::of::<bool>(),
        Scalar::Char(_) => Type::of::<char>(),
        Scalar::Int(number) if number < 0 => Type::of::<i64>(),
        Scalar::Int(_) => Type::of::<u64>(),
        Scalar::Float(_) => Type::of::<f64>(),
        Scalar::Str(_) => Primitive::String.ty().clone(),
        Scalar::Entity(_) => Type::of::<Entity>(),
        Scalar::Id(_) => Type::of::<Id>(),
    };
    assign(world, target, Value::from_scalar(&ty, scalar)?.as_ref())
}

fn convert_scalar(world: &World, value: ValueRef<'_>, mut target: ValueMut<'_>) -> Result<()> {
    let has_constants = |ty: &Type| matches!(ty.kind(), Kind::Enum { .. } | Kind::Bitmask { .. });
    let (from, to) = (value.ty(), target.ty());
    let fits = |to: Kind<'_>| match to {
        Kind::Primitive(Primitive::Entity | Primitive::Id) => !has_constants(from),
        Kind::Primitive(_) => true,
        Kind::Enum { .. } | Kind::Bitmask { .. } => !has_constants(from),
        Kind::DataEnum { .. } => matches!(from.kind(), Kind::Primitive(Primitive::String)),
        _ => false,
    };
    match value.scalar().filter(|_| fits(to.kind())) {
        Some(_)
            if has_constants(from) && matches!(to.kind(), Kind::Primitive(Primitive::String)) =>
        {
            target.set_scalar(Scalar::Str(Some(&text(world, value)?)))
        }
        Some(scalar) => assign_scalar(world, target, scalar),
        None => Err(Error::new(ErrorKind::Type, format!("{from} does not convert to {to}"))),
    }
}

/// Stores a scalar in anything but a string, which would need a world to spell entities.
#[inline]
pub(crate) fn store(mut target: ValueMut<'_>, scalar: Scalar<'_>, find: Find<'_>) -> Result<()> {
    let ty = target.ty();
    let parsed = match scalar {
        Scalar::Str(Some(name)) if !ty.variants().is_empty() => {
            return target.set_variant(names::variant_called(ty, name)?);
        }
        Scalar::Str(None) if is_optional_entity(ty) => Scalar::Entity(Entity::NULL),
        Scalar::Str(Some(text)) => parse(ty, text, find)?,
        _ => scalar,
    };
    // What does not convert is left for `set_scalar` to refuse.
    target.set_scalar(recast(ty.kind(), parsed).unwrap_or(scalar))
}

fn is_optional_entity(ty: &Type) -> bool {
    std::iter::successors(Some(ty), |ty| ty.wrapped()).any(Type::is::<Option<Entity>>)
}

#[inline]
fn recast<'a>(kind: Kind<'_>, scalar: Scalar<'a>) -> Option<Scalar<'a>> {
    let integer = match scalar {
        Scalar::Int(number) => Some(number),
        Scalar::Bool(truth) => Some(truth.into()),
        Scalar::Char(letter) => Some(u32::from(letter).into()),
        _ => None,
    };
    let Kind::Primitive(primitive) = kind else { return Some(scalar) };
    Some(match (primitive, scalar) {
        (Primitive::F32 | Primitive::F64, Scalar::Float(_)) | (Primitive::String, _) => scalar,
        // Straight to `f32`, which rounds once.
        (Primitive::F32, _) => Scalar::Float((integer? as f32).into()),
        (Primitive::F64, _) => Scalar::Float(integer? as f64),
        (Primitive::Bool, Scalar::Float(number)) => Scalar::Bool(number != 0.0),
        (Primitive::Bool, Scalar::Entity(entity)) => Scalar::Bool(!entity.is_null()),
        (Primitive::Bool, Scalar::Id(id)) => Scalar::Bool(id != Id::NULL),
        (Primitive::Bool, _) => Scalar::Bool(integer? != 0),
        (Primitive::Char, Scalar::Int(code)) => {
            Scalar::Char(char::from_u32(code.try_into().ok()?)?)
        }
        (Primitive::Entity, Scalar::Int(0)) => Scalar::Entity(Entity::NULL),
        (Primitive::Id, Scalar::Int(0)) => Scalar::Id(Id::NULL),
        (Primitive::Id, Scalar::Entity(entity)) => Scalar::Id(entity.into()),
        (Primitive::Char | Primitive::Entity | Primitive::Id, _) => scalar,
        (_, Scalar::Float(number)) if number.abs() < 1e30 => Scalar::Int(number as i128),
        _ => Scalar::Int(integer?),
    })
}

/// What a string stands for in a type; the string itself if nothing.
fn parse<'a>(ty: &Type, text: &'a str, find: Find<'_>) -> Result<Scalar<'a>> {
    let parsed = match ty.kind() {
        Kind::Enum { constants, .. } => Some(Scalar::Int(constant(ty, constants, text)?)),
        Kind::Bitmask { constants, .. } => {
            let mut flags = text.split('|').map(|name| constant(ty, constants, name.trim()));
            Some(Scalar::Int(flags.try_fold(0, |bits, flag| flag.map(|flag| bits | flag))?))
        }
        Kind::Primitive(Primitive::Entity) => Some(Scalar::Entity(find(text)?)),
        Kind::Primitive(Primitive::Id) => Some(Scalar::Id(names::parse_id(text, find)?)),
        Kind::Primitive(Primitive::Bool) => text.parse().ok().map(Scalar::Bool),
        Kind::Primitive(Primitive::Char) => text.parse().ok().map(Scalar::Char),
        Kind::Primitive(Primitive::F32) => {
            text.parse::<f32>().ok().map(|n| Scalar::Float(n.into()))
        }
        Kind::Primitive(Primitive::F64) => text.parse().ok().map(Scalar::Float),
        Kind::Primitive(Primitive::String) => None,
        _ => text.parse().map(Scalar::Int).or_else(|_| text.parse().map(Scalar::Float)).ok(),
    };
    Ok(parsed.unwrap_or(Scalar::Str(Some(text))))
}

/// The value of a constant's name, or of a number.
fn constant(ty: &Type, constants: &[Constant], name: &str) -> Result<i128> {
    let had = |constant: &&Constant| constant.former_names().iter().any(|former| former == name);
    let named = constants.iter().find(|constant| constant.name() == name);
    named
        .or_else(|| constants.iter().find(had))
        .map(Constant::value)
        .or_else(|| name.parse().ok())
        .ok_or_else(|| {
            let known = constants.iter().map(Constant::name).collect::<Vec<_>>().join(", ");
            Error::new(
                ErrorKind::Missing,
                format!("{ty} has no constant {name:?} (it has {known})"),
            )
        })
}

/// A scalar as interpolation prints it: floats with six decimals, entities and ids as paths, and
/// constants by name. Other values are an error.
pub fn text(world: &World, value: ValueRef<'_>) -> Result<String> {
    match value.scalar() {
        Some(scalar) => Ok(constant_names(value).unwrap_or_else(|| scalar_text(world, scalar))),
        None => {
            Err(Error::new(ErrorKind::Type, format!("{} does not convert to string", value.ty())))
        }
    }
}

fn scalar_text(world: &World, scalar: Scalar<'_>) -> String {
    match scalar {
        Scalar::Bool(_) | Scalar::Int(_) => scalar.to_string(),
        Scalar::Char(letter) => letter.into(),
        Scalar::Float(number) => {
            non_finite(number).map_or_else(|| format!("{number:.6}"), Into::into)
        }
        Scalar::Str(text) => text.unwrap_or_default().to_owned(),
        Scalar::Entity(entity) => names::path(world, entity),
        Scalar::Id(id) => id_text(world, id),
    }
}

/// The spelling of a float that has no digits.
#[inline]
pub(crate) fn non_finite(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("Inf"),
        f64::NEG_INFINITY => Some("-Inf"),
        _ => number.is_nan().then_some("NaN"),
    }
}

/// The name of an enum's constant, or those of a bitmask's joined by `|` and followed by any bits
/// that have none. `None` if no name applies.
pub(crate) fn constant_names(value: ValueRef<'_>) -> Option<String> {
    let Scalar::Int(number) = value.scalar()? else { return None };
    match value.ty().kind() {
        Kind::Enum { constants, .. } => constants
            .iter()
            .find(|constant| constant.value() == number)
            .map(|c| c.name().to_owned()),
        Kind::Bitmask { constants, .. } => {
            let (mut names, mut unnamed) = (Vec::new(), number);
            for flag in constants {
                if flag.value() & number == flag.value() && flag.value() & unnamed != 0 {
                    names.push(flag.name());
                    unnamed &= !flag.value();
                }
            }
            let rest = if unnamed == 0 { String::new() } else { format!("|{unnamed}") };
            (!names.is_empty()).then(|| names.join("|") + &rest)
        }
        _ => None,
    }
}
