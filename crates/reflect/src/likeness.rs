//! Whether two declarations mean the same type.

use motes_core::{Constant, Kind, Member, Type};

/// Whether [`define`](crate::define) would keep `known` when given `declared`.
#[doc(hidden)]
pub fn same_definition(known: &Type, declared: &Type) -> bool {
    difference(known, declared).is_none()
}

/// How a known type differs from a new declaration of it, if it does.
pub(crate) fn difference(known: &Type, new: &Type) -> Option<String> {
    let is_same = match (known.kind(), new.kind()) {
        _ if known == new => true,
        (Kind::Struct { .. }, Kind::Struct { .. }) if known.is_host() => {
            return member_difference(known, new);
        }
        (Kind::Struct { members: a, base: known }, Kind::Struct { members: b, base: new }) => {
            known == new && a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_member(a, b))
        }
        (
            Kind::Enum { underlying: a, constants: x },
            Kind::Enum { underlying: b, constants: y },
        ) => (a == b || known.is_host()) && same_constants(x, y),
        (Kind::Bitmask { constants: x, .. }, Kind::Bitmask { constants: y, .. }) => {
            same_constants(x, y)
        }
        _ => same_contents(known, new, if known.is_host() { stands_for } else { Type::eq }),
    };
    (!is_same).then(|| "this definition differs from it".to_owned())
}

fn member_difference(host: &Type, new: &Type) -> Option<String> {
    let find = |ty: &Type, member: &Member| ty.member_index(member.name()).ok();
    for member in new.members() {
        let (name, ty) = (member.name(), member.ty());
        match find(host, member).map(|index| host.members()[index].ty()) {
            None => return Some(format!("has no member `{name}`")),
            Some(own) if !stands_for(own, ty) => {
                return Some(format!("its member `{name}` is {own}, not {ty}"));
            }
            Some(_) => {}
        }
    }
    let missing = host.members().iter().find(|member| find(new, member).is_none())?;
    Some(format!("also has the member `{}`", missing.name()))
}

fn same_member(a: &Member, b: &Member) -> bool {
    let same_default = match (a.default_value(), b.default_value()) {
        (Some(a), Some(b)) => a.as_ref().equals(b.as_ref()).unwrap_or(false),
        (a, b) => a.is_none() && b.is_none(),
    };
    let same_type =
        a.ty() == b.ty() || a.inline_array().is_some_and(|a| Some(a) == b.inline_array());
    a.name() == b.name() && a.unit() == b.unit() && same_type && same_default
}

fn same_constants(a: &[Constant], b: &[Constant]) -> bool {
    a.iter().map(|c| (c.name(), c.value())).eq(b.iter().map(|c| (c.name(), c.value())))
}

/// Whether a script can mean a Rust type by another: `string` for `String`, or a vector for a `Vec`.
fn stands_for(host: &Type, declared: &Type) -> bool {
    if let Kind::Opaque { repr } = host.kind()
        && (repr == declared || same_contents(repr, declared, stands_for))
    {
        return true;
    }
    host == declared
        || host.wrapped() == Some(declared)
        || !declared.is_host() && same_contents(host, declared, stands_for)
        || {
            matches!((host.kind(), declared.kind()), (Kind::Primitive(a), Kind::Primitive(b)) if a == b)
        }
}

/// Compares primitives and collections.
fn same_contents(a: &Type, b: &Type, same: fn(&Type, &Type) -> bool) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Primitive(a), Kind::Primitive(b)) => a == b,
        (Kind::Array { element: a, count: n }, Kind::Array { element: b, count: m }) => {
            n == m && same(a, b)
        }
        (Kind::Vector { element: a }, Kind::Vector { element: b }) => same(a, b),
        (Kind::Map { key: k, value: a }, Kind::Map { key: l, value: b }) => {
            same(k, l) && same(a, b)
        }
        _ => false,
    }
}
