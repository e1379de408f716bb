//! Entities, ids and types as text, and back.

use motes_core::{Entity, Error, ErrorKind, Id, Member, Result, Type, Variant, World};

const AUTO_OVERRIDE: &str = "auto_override|";

/// How many of a pair's commas are tried as the one between its halves.
const MAX_COMMAS: usize = 64;

/// Finds an entity by its path. Loading a document also finds those that are yet to be made.
pub(crate) type Find<'a> = &'a dyn Fn(&str) -> Result<Entity>;

/// The entity at a path from the root, or else from `flecs.core` or `flecs.meta`. `#0` is the null
/// entity.
pub fn lookup(world: &World, path: &str) -> Result<Entity> {
    if path == "#0" {
        return Ok(Entity::NULL);
    }
    let found = world.lookup(path).or_else(|| world.lookup_from(world.lookup("flecs.meta")?, path));
    found.ok_or_else(|| unknown_entity(path))
}

/// The same, but the path is first tried below `scope` and then below each of its ancestors.
#[doc(hidden)]
pub fn lookup_in(world: &World, scope: Entity, path: &str) -> Result<Entity> {
    let mut scopes = std::iter::successors(Some(scope), |&scope| world.parent(scope));
    scopes.find_map(|scope| world.lookup_from(scope, path)).map_or_else(|| lookup(world, path), Ok)
}

pub(crate) fn unknown_entity(path: &str) -> Error {
    Error::new(ErrorKind::Missing, format!("there is no entity {path:?}"))
}

/// The id that [`id_text`] spells this way. Its entities are found as by [`lookup`].
pub fn lookup_id(world: &World, text: &str) -> Result<Id> {
    parse_id(text, &|path| lookup(world, path))
}

pub(crate) fn parse_id(text: &str, find: Find<'_>) -> Result<Id> {
    let parsed = match text.strip_prefix(AUTO_OVERRIDE) {
        Some(rest) => parse_unflagged(rest, find).map(Id::auto_override),
        None => return parse_unflagged(text, find),
    };
    parsed.or_else(|error| find(text).map(Id::of).map_err(|_| error))
}

/// A name is any text, so each reading is tried until one names entities.
fn parse_unflagged(text: &str, find: Find<'_>) -> Result<Id> {
    let halves = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or_default();
    let half = |path: &str| find(path).or_else(|_| find(path.trim()));
    let mut failure = None;
    for (at, _) in halves.match_indices(',').take(MAX_COMMAS) {
        match half(&halves[..at]).and_then(|first| Ok(Id::pair(first, half(&halves[at + 1..])?))) {
            Ok(pair) => return Ok(pair),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    find(text).map(Id::of).map_err(|error| failure.unwrap_or(error))
}

/// An id by its paths: `Position`, `(Likes,game.enemy)` or `auto_override|Size`. None is `#0`.
#[doc(hidden)]
pub fn id_text(world: &World, id: impl Into<Id>) -> String {
    spell_id(id.into(), |entity| path(world, entity))
}

pub(crate) fn spell_id(id: Id, spell: impl Fn(Entity) -> String) -> String {
    let (flag, first) = (flag(id), spell(id.first()));
    match id.target() {
        Some(target) => format!("{flag}({first},{})", spell(target)),
        None => format!("{flag}{first}"),
    }
}

pub(crate) fn flag(id: Id) -> &'static str {
    if id.is_auto_override() { AUTO_OVERRIDE } else { "" }
}

/// A dead entity is written as none, since its index may have gone to another.
pub(crate) fn path(world: &World, entity: Entity) -> String {
    if world.is_alive(entity) { world.path(entity) } else { Entity::NULL.to_string() }
}

/// The same, but from the nearest unnamed entity on: `#12.lamp` for `fleet.#12.lamp`.
pub(crate) fn short_path(world: &World, entity: Entity) -> String {
    let mut lineage = std::iter::successors(Some(entity), |&entity| world.parent(entity));
    let above = lineage.find(|&entity| world.name(entity).is_none()).and_then(|e| world.parent(e));
    path(world, entity).split_off(above.map_or(0, |above| world.path(above).len() + 1))
}

/// The path of a type's entity, or the one it was declared with.
pub(crate) fn type_path(world: &World, ty: &Type) -> String {
    world.entity_of_type(ty).map_or_else(|| ty.name().to_owned(), |entity| world.path(entity))
}

/// What a value of any type is keyed by in JSON: the type's symbol if it has one, such as `i64` or
/// `EcsIdentifier`, and otherwise its path.
pub(crate) fn type_key(world: &World, ty: &Type) -> String {
    let path = type_path(world, ty);
    let symbol = match path.as_str() {
        "flecs.core.Identifier" => "EcsIdentifier",
        "flecs.core.Component" => "EcsComponent",
        "flecs.doc.Description" => "EcsDocDescription",
        "flecs.meta.type" => "EcsType",
        "flecs.meta.primitive" => "EcsPrimitive",
        "flecs.meta.struct" => "EcsStruct",
        "flecs.meta.member" => "EcsMember",
        "flecs.meta.member_ranges" => "EcsMemberRanges",
        "flecs.meta.enum" => "EcsEnum",
        "flecs.meta.constants" => "EcsConstants",
        "flecs.meta.array" => "EcsArray",
        "flecs.meta.vector" => "EcsVector",
        "flecs.meta.map" => "EcsMap",
        "flecs.meta.unit" => "EcsUnit",
        "flecs.meta.unit_prefix" => "EcsUnitPrefix",
        _ => built_in_name(ty).unwrap_or_default(),
    };
    if symbol.is_empty() { path } else { symbol.to_owned() }
}

/// The name of a primitive in `flecs.meta`. Rust's `String` counts as `string`.
pub(crate) fn built_in_name(ty: &Type) -> Option<&'static str> {
    match ty.kind() {
        motes_core::Kind::Primitive(primitive)
            if ty == primitive.ty() || ty.is::<String>() || ty.is::<char>() =>
        {
            Some(primitive.name())
        }
        _ => None,
    }
}

/// The position of the member that has or had a name.
pub(crate) fn member_called(members: &[Member], name: &str) -> Option<usize> {
    let had = |member: &Member| member.former_names().iter().any(|former| former == name);
    members.iter().position(|member| member.name() == name).or_else(|| members.iter().position(had))
}

/// The position of the variant that has or had a name.
pub(crate) fn variant_called(ty: &Type, name: &str) -> Result<usize> {
    let had = |variant: &Variant| variant.former_names().iter().any(|former| former == name);
    ty.variants().iter().position(had).map_or_else(|| ty.variant_index(name), Ok)
}
