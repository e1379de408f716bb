//! Turning a command's words into the values of its parameters.

use crate::fail;
use motes_core::{
    Entity, Error, ErrorKind, Id, Kind, Primitive, Result, Scalar, Type, Value, World,
};
use motes_reflect::lookup_in;
use motes_script::{Param, Scripts};
use motes_syntax::command::Word;

/// As an entity, it stands for the command's component argument.
const SINGLETON: &str = "$";

pub(crate) fn convert(
    world: &mut World,
    scope: Entity,
    command: &str,
    params: &[Param],
    words: &[Word<'_>],
) -> Result<Vec<Value>> {
    check_count(command, params, words.len())?;
    let blame = |param: &Param, word: &Word<'_>, error: Error| {
        let (text, name) = (&word.text, param.name());
        let place =
            format!("invalid argument '{text}' for parameter '{name}' of command '{command}'");
        Error::new(error.kind(), format!("{place}: {error}"))
    };
    let mut values = Vec::new();
    for (param, word) in params.iter().zip(words) {
        let is_singleton = word.text == SINGLETON && param.ty().is::<Entity>();
        let value = (!is_singleton).then(|| value(world, scope, &word.text, param.ty()));
        values.push(value.transpose().map_err(|error| blame(param, word, error))?);
    }
    let component = values.iter().flatten().find_map(|v| v.as_ref().downcast::<Id>().copied());
    let singleton = || match component {
        Some(id) => Ok(Value::reflect(id.first())),
        None => fail(ErrorKind::Invalid, "`$` is the entity of a component, and none is given"),
    };
    let complete = |(value, (param, word)): (Option<Value>, _)| {
        value.map_or_else(singleton, Ok).map_err(|error| blame(param, word, error))
    };
    values.into_iter().zip(params.iter().zip(words)).map(complete).collect()
}

fn check_count(command: &str, params: &[Param], count: usize) -> Result<()> {
    let problem = match params.get(count) {
        Some(param) if !param.is_optional() => format!("missing argument '{}'", param.name()),
        None if count > params.len() => "too many arguments".to_owned(),
        _ => return Ok(()),
    };
    let spell = |param: &Param| match param.is_optional() {
        true => format!(" [{}]", param.name()),
        false => format!(" <{}>", param.name()),
    };
    let usage: String = params.iter().map(spell).collect();
    fail(ErrorKind::Invalid, format!("{problem} for command '{command}' (usage: {command}{usage})"))
}

/// A path is tried before an expression, so that each path that the shell prints can be typed back
/// in, whatever its names hold.
fn value(world: &mut World, scope: Entity, text: &str, ty: &Type) -> Result<Value> {
    let at_path = |world: &World, scope, text| {
        Ok::<_, Error>(
            at_path(world, scope, text)?.filter(|&found| !is_reference(world, found, text)),
        )
    };
    let scalar = match ty.kind() {
        Kind::Primitive(Primitive::String) => Some(Scalar::Str(Some(text))),
        Kind::Primitive(Primitive::Entity) => at_path(world, scope, text)?.map(Scalar::Entity),
        Kind::Primitive(Primitive::Id) => {
            at_path(world, scope, text)?.map(|e| Scalar::Id(e.into()))
        }
        _ => None,
    };
    if let Some(scalar) = scalar {
        return Value::from_scalar(ty, scalar);
    }
    world.evaluate_as(scope, text, ty).or_else(|error| {
        let pair = ty.is::<Id>().then(|| pair_of_paths(world, scope, text)).flatten();
        pair.map(Value::reflect).ok_or(error)
    })
}

/// A variable that holds an entity or an id stands for that, unless a relative path names it.
fn is_reference(world: &World, entity: Entity, text: &str) -> bool {
    let refers = |value: Value| value.ty().is::<Entity>() || value.ty().is::<Id>();
    !text.starts_with(['.', '#']) && world.variable(entity).is_some_and(refers)
}

/// A relative path must lead somewhere; any other text may still be an expression.
pub(crate) fn at_path(world: &World, scope: Entity, text: &str) -> Result<Option<Entity>> {
    if !matches!(text.split('/').next(), Some("." | "..")) {
        return Ok(lookup_in(world, scope, text).ok());
    }
    let mut steps = text.strip_suffix('/').unwrap_or(text).split('/');
    steps.try_fold(scope, |from, step| follow(world, from, step)).map(Some)
}

fn follow(world: &World, from: Entity, step: &str) -> Result<Entity> {
    let parent = |entity| world.parent(entity).unwrap_or(Entity::NULL);
    let spelled = || world.lookup_from(from, step).filter(|&child| parent(child) == from);
    match step {
        "." => Ok(from),
        ".." => Ok(parent(from)),
        _ => world.child(from, step).or_else(spelled).ok_or_else(|| {
            let from = if from.is_null() { "the root".to_owned() } else { world.path(from) };
            Error::new(ErrorKind::Missing, format!("{from} has no child `{step}`"))
        }),
    }
}

/// An id that is written with paths alone.
pub(crate) fn id_at(world: &World, scope: Entity, text: &str) -> Option<Id> {
    let plain = at_path(world, scope, text).ok().flatten().map(Id::of);
    plain.or_else(|| pair_of_paths(world, scope, text))
}

/// A pair whose halves are no expressions: `(Tows, ../barge)` or `(Tows, *)`.
fn pair_of_paths(world: &World, scope: Entity, text: &str) -> Option<Id> {
    let (first, second) = text.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let half = |text: &str| at_path(world, scope, text.trim()).ok()?;
    Some(Id::pair(half(first)?, half(second)?))
}
