//! Reaching into a value by a path such as `slots[2].x`.
//!
//! It is here because the key of an object may be such a path, and a key in a path is JSON.

use super::read_indirect::read_key;
use crate::names::unknown_entity;
use motes_core::{Error, ErrorKind, Kind, Member, Result, Value, ValueMut, ValueRef};

/// The member, element or map value at a path such as `slots[2].x`. The empty path is the whole.
///
/// A map's key is written as in JSON, without quotes; it can't be an entity. A path goes through a
/// filled option, and through the current variant by its name: `order.Chase.who`. It ends at an
/// opaque value.
pub fn part<'a>(value: ValueRef<'a>, path: &str) -> Result<ValueRef<'a>> {
    route(value, path).map(|(_, part)| part)
}

/// [`part`], for writing. It adds no element and no key, and refuses a read-only member.
pub fn part_mut<'a>(value: ValueMut<'a>, path: &str) -> Result<ValueMut<'a>> {
    let (steps, _) = route(value.as_ref(), path)?;
    steps.into_iter().try_fold(value, |value, step| match step {
        Step::Member { is_read_only: true, .. } => Err(read_only(path)),
        Step::Member { index, .. } => value.member_at(index),
        Step::Element(index) => value.element(index),
        Step::Entry(key) => value.entry(key.as_ref()),
        Step::Content => value.some(),
    })
}

pub(super) fn read_only(name: &str) -> Error {
    Error::new(ErrorKind::Forbidden, format!("`{name}` is read-only"))
}

enum Step {
    Member { index: usize, is_read_only: bool },
    Element(usize),
    Entry(Value),
    Content,
}

fn route<'a>(mut value: ValueRef<'a>, path: &str) -> Result<(Vec<Step>, ValueRef<'a>)> {
    let missing = |message| Error::new(ErrorKind::Missing, message);
    let (mut steps, mut rest) = (Vec::new(), path);
    while !rest.is_empty() {
        let (step, ty) = (next_step(value, &mut rest, path)?, value.ty());
        value = match &step {
            Step::Member { index, .. } => value.member_at(*index)?,
            Step::Element(index) => value.element(*index)?,
            Step::Entry(key) => value
                .entry(key.as_ref())?
                .ok_or_else(|| missing(format!("{ty} has no key {key:?}")))?,
            Step::Content => value
                .some()
                .ok_or_else(|| missing(format!("{path:?} goes through an empty {ty}")))?,
        };
        steps.push(step);
    }
    Ok((steps, value))
}

fn malformed(path: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("{path:?} is not a path such as `slots[2].x`"))
}

/// Takes the first step off `rest`, which is a tail of `path`.
fn next_step(value: ValueRef<'_>, rest: &mut &str, path: &str) -> Result<Step> {
    let ty = value.ty();
    match ty.kind() {
        Kind::Option { .. } => return Ok(Step::Content),
        Kind::Opaque { .. } => {
            let message = format!("{path:?} goes into {ty}, which is only read and written whole");
            return Err(Error::new(ErrorKind::Type, message));
        }
        _ => {}
    }
    if let Some(bracketed) = rest.strip_prefix('[') {
        let inside;
        (inside, *rest) = bracketed.split_once(']').ok_or_else(|| malformed(path))?;
        let Kind::Map { key, .. } = ty.kind() else {
            return inside.parse().map(Step::Element).map_err(|_| malformed(path));
        };
        return read_key(key, inside, &|path| Err(unknown_entity(path))).map(Step::Entry);
    }
    let name = next_name(rest, path)?;
    let member = |members: &[Member], index: usize| Step::Member {
        index,
        is_read_only: members[index].is_read_only(),
    };
    match value.variant() {
        None => Ok(member(ty.members(), ty.member_index(name)?)),
        Some((index, variant)) if index != ty.variant_index(name)? => {
            let message = format!("this {ty} is `{}`, not `{name}`", variant.name());
            Err(Error::new(ErrorKind::Missing, message))
        }
        Some((_, variant)) if variant.is_newtype() => Ok(member(variant.members(), 0)),
        Some((_, variant)) => {
            Ok(member(variant.members(), value.member_index(next_name(rest, path)?)?))
        }
    }
}

fn next_name<'p>(rest: &mut &'p str, path: &str) -> Result<&'p str> {
    let is_first = rest.len() == path.len();
    let named = if is_first { Some(*rest) } else { rest.strip_prefix('.') }.unwrap_or_default();
    let name;
    (name, *rest) = named.split_at(named.find(['.', '[']).unwrap_or(named.len()));
    if name.is_empty() { Err(malformed(path)) } else { Ok(name) }
}
