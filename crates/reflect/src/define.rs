//! Giving an entity a type, and finding the entity of a type.

use crate::mirror::{self, definition_at};
use motes_core::path::{Segment, push_name, segments};
use motes_core::{Constant, Entity, Error, ErrorKind, Kind, Member, Result, Type, World};
use std::cell::RefCell;

/// Makes an entity a type, with its members or constants as children, and gives the descriptor
/// that is then in force. The entity should have been spawned as a definition.
///
/// - The same definition again changes nothing, and gives the first descriptor.
/// - If the entity is a Rust type, members are matched by name and type, and the Rust descriptor
///   stays, with its order and offsets. A mismatch is an error.
/// - Any other type is replaced, unless entities have it.
pub fn define(world: &mut World, entity: Entity, ty: Type) -> Result<Type> {
    crate::import(world)?;
    if let Some(known) = mirror::declared(world, entity) {
        let Some(difference) = difference(&known, &ty) else { return Ok(known) };
        let is_built_in = world.path(entity).starts_with("flecs.") && !known.name().contains('<');
        if known.is_host() || is_built_in {
            let origin = if known.is_host() { "a Rust type" } else { "built in" };
            let message = format!("{} is {origin}, and {difference}", world.path(entity));
            return Err(Error::new(ErrorKind::Type, message));
        }
        if contains(&ty, &known) {
            let message = format!("{} can't contain itself", world.path(entity));
            return Err(Error::new(ErrorKind::Cycle, message));
        }
    }
    // Whatever can fail comes before the change.
    for part in mirror::mentioned(&ty) {
        type_entity(world, part)?;
    }
    mirror::redefine(world, entity, &ty)?;
    Ok(ty)
}

/// The entity of a type. One that has none yet gets it at the path that it was declared with.
pub fn type_entity(world: &mut World, ty: &Type) -> Result<Entity> {
    crate::import(world)?;
    if let Some(entity) = world.entity_of_type(ty) {
        return Ok(entity);
    }
    if let Some(registered) = ty.register(world) {
        return registered;
    }
    // Generated names, such as `vector<Hull>`, are not unique: the later types get a number.
    let tries = if !ty.is_host() && ty.name().ends_with('>') { usize::MAX } else { 1 };
    for number in 1..=tries {
        let suffix = if number == 1 { String::new() } else { number.to_string() };
        let entity = definition_at(world, &format!("{}{suffix}", ty.name()))?;
        match mirror::declared(world, entity) {
            None => return mirror::redefine(world, entity, ty).map(|()| entity),
            Some(known) if same_definition(&known, ty) => return Ok(entity),
            // Containers that differ only in their hashers, which reflection does not see.
            Some(known)
                if known.is_host() && ty.is_host() && ty.name().starts_with("flecs.meta.") =>
            {
                return Ok(entity);
            }
            Some(_) => {}
        }
    }
    Err(Error::new(ErrorKind::NameTaken, format!("another type has the path {}", ty.name())))
}

/// The vector types of a world, by element type.
#[derive(Default)]
pub(crate) struct Vectors(RefCell<foldhash::HashMap<Type, Type>>);

/// The type `flecs.script.typecache.vector<NAME>`. In a world that has [`import`](crate::import)ed
/// reflection, it is the same for each call with one element type.
#[doc(hidden)]
pub fn vector_of(world: &World, element: &Type) -> Result<Type> {
    let cache = world.state::<Vectors>().map(|vectors| &vectors.0);
    if let Some(known) = cache.and_then(|cache| cache.borrow().get(element).cloned()) {
        return Ok(known);
    }
    let mut path = String::from("flecs.script.typecache.");
    if let Some(Segment::Name(name)) = segments(element.name()).last() {
        push_name(&mut path, &format!("vector<{name}>"));
    } else {
        path.push_str("vector<>");
    }
    let vector = Type::vector(&path, element)?;
    if let Some(cache) = cache {
        cache.borrow_mut().insert(element.clone(), vector.clone());
    }
    Ok(vector)
}

/// Whether [`define`] would keep `known` when given `declared`.
#[doc(hidden)]
pub fn same_definition(known: &Type, declared: &Type) -> bool {
    difference(known, declared).is_none()
}

fn contains(ty: &Type, wanted: &Type) -> bool {
    let mut seen = std::collections::HashSet::new();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        pending.extend(mirror::mentioned(ty).into_iter().filter(|part| seen.insert(*part)));
    }
    seen.contains(wanted)
}

/// How a known type differs from a new declaration of it, if it does.
fn difference(known: &Type, new: &Type) -> Option<String> {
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
