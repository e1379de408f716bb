//! A number inside a component.

use motes_core::{AnyId, Entity, Error, ErrorKind, Id, Result, Scalar, Term, Type, Value, World};
use motes_core::{ValueRef, builtin};
use motes_reflect::meta::MemberRanges;
use motes_reflect::part;

/// The handles behind an id, whose Rust types are registered if need be.
pub(crate) fn resolve(world: &mut World, id: AnyId) -> Result<Id> {
    world.query::<()>().term(Term::new(id)).build()?;
    Ok(world.find_id(id))
}

pub(crate) fn is_wildcard(entity: Entity) -> bool {
    entity == builtin::WILDCARD || entity == builtin::ANY
}

/// A component, and the path of a number in it.
pub(crate) struct Member {
    pub(crate) id: Id,
    path: String,
}

fn number(value: ValueRef<'_>) -> Option<f64> {
    match value.scalar()? {
        Scalar::Int(number) => Some(number as f64),
        Scalar::Float(number) => Some(number),
        Scalar::Bool(truth) => Some(u8::from(truth).into()),
        _ => None,
    }
}

impl Member {
    pub(crate) fn new(world: &mut World, id: AnyId, path: String) -> Result<Self> {
        let id = resolve(world, id)?;
        let name = world.id_path(id);
        let refusal = |why: &str| Error::new(ErrorKind::Type, format!("{name}: {why}"));
        if id.target().into_iter().chain([id.first()]).any(is_wildcard) {
            return Err(refusal("a member can't be read through a wildcard"));
        }
        let ty = world.type_of(id).ok_or_else(|| refusal("a tag has no members"))?;
        let example = Value::default_of(ty)?;
        let found = part(example.as_ref(), &path).map_err(|error| refusal(&error.to_string()))?;
        number(found).ok_or_else(|| refusal(&format!("`{path}` is not a number")))?;
        Ok(Self { id, path })
    }

    /// The number in the value that an entity owns or inherits.
    pub(crate) fn read(&self, world: &World, entity: Entity) -> Option<f64> {
        number(part(world.get_value(entity, self.id)?, &self.path).ok()?)
    }

    /// The ranges on the member's entity, which is a child of the struct that declares it.
    pub(crate) fn ranges(&self, world: &World) -> Option<MemberRanges> {
        let (outer, name) = self.path.rsplit_once('.').unwrap_or(("", &self.path));
        let name = name.split('[').next()?;
        let example = Value::default_of(world.type_of(self.id)?).ok()?;
        let owner = part(example.as_ref(), outer).ok()?.ty();
        let mut declarers = std::iter::successors(Some(owner), |ty| Type::base(ty));
        declarers.find_map(|ty| world.get(world.child(world.entity_of_type(ty)?, name)?).copied())
    }
}

impl std::fmt::Display for Member {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.path)
    }
}
