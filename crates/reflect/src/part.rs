//! Reaching into a value by a path such as `slots[2].x`.

use crate::convert::store;
use crate::names::unknown_entity;
use motes_core::{Error, ErrorKind, Kind, Result, Scalar, Type, Value, ValueMut, ValueRef};

/// The member, element or map value at a path such as `slots[2].x`. The empty path is the whole.
///
/// A map's key is written as in JSON, without quotes; it can't be an entity.
pub fn part<'a>(value: ValueRef<'a>, path: &str) -> Result<ValueRef<'a>> {
    let (mut value, mut rest) = (value, path);
    while !rest.is_empty() {
        value = match next_step(value.ty(), &mut rest, path)? {
            Step::Member(index) => value.member_at(index)?,
            Step::Element(index) => value.element(index)?,
            Step::Entry(key) => value.entry(key.as_ref())?.ok_or_else(|| {
                Error::new(ErrorKind::Missing, format!("{} has no key {key:?}", value.ty()))
            })?,
        };
    }
    Ok(value)
}

/// [`part`], for writing. It adds no element and no key.
pub fn part_mut<'a>(value: ValueMut<'a>, path: &str) -> Result<ValueMut<'a>> {
    part(value.as_ref(), path)?;
    let (mut value, mut rest) = (value, path);
    while !rest.is_empty() {
        value = match next_step(value.ty(), &mut rest, path)? {
            Step::Member(index) => value.member_at(index)?,
            Step::Element(index) => value.element(index)?,
            Step::Entry(key) => value.entry(key.as_ref())?,
        };
    }
    Ok(value)
}

enum Step {
    Member(usize),
    Element(usize),
    Entry(Value),
}

/// Takes the first step off `rest`, which is a tail of `path`.
fn next_step(ty: &Type, rest: &mut &str, path: &str) -> Result<Step> {
    let malformed =
        || Error::new(ErrorKind::Invalid, format!("{path:?} is not a path such as `slots[2].x`"));
    if let Some(bracketed) = rest.strip_prefix('[') {
        let inside;
        (inside, *rest) = bracketed.split_once(']').ok_or_else(malformed)?;
        let Kind::Map { key, .. } = ty.kind() else {
            return inside.parse().map(Step::Element).map_err(|_| malformed());
        };
        let mut key = Value::default_of(key)?;
        store(key.as_mut(), Scalar::Str(Some(inside)), &|path| Err(unknown_entity(path)))?;
        return Ok(Step::Entry(key));
    }
    let is_first = rest.len() == path.len();
    let named = if is_first { *rest } else { rest.strip_prefix('.').ok_or_else(malformed)? };
    let name;
    (name, *rest) = named.split_at(named.find(['.', '[']).unwrap_or(named.len()));
    if name.is_empty() { Err(malformed()) } else { ty.member_index(name).map(Step::Member) }
}
