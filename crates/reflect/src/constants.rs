//! A Rust enum as a relationship to its constants.

use crate::names::unknown_entity;
use motes_core::{Component, Entity, Error, ErrorKind, Id, Kind, Result, Scalar, Value, World};

/// The pair `(Enum, Enum.Constant)` for a variant of a reflected enum. An entity has one such pair
/// at most, so adding it replaces the last.
pub fn constant_pair<T: Component>(world: &mut World, variant: T) -> Result<Id> {
    crate::import(world)?;
    let (relationship, variant) = (world.component::<T>()?, Value::new(variant));
    if !matches!(variant.ty().kind(), Kind::Enum { .. }) {
        return Err(Error::new(
            ErrorKind::Type,
            format!("{} is not a reflected enum", variant.ty()),
        ));
    }
    let name = crate::text(world, variant.as_ref())?;
    let constant = world.child(relationship, &name).ok_or_else(|| unknown_entity(&name))?;
    Ok(Id::pair(relationship, constant))
}

/// The variant whose [`constant_pair`] an entity has.
pub fn constant_of<T: Component>(world: &World, entity: Entity) -> Option<T> {
    let ty = T::descriptor();
    let Kind::Enum { constants, .. } = ty.kind() else { return None };
    let name = world.name(world.target(entity, world.entity_of_type(&ty)?)?)?;
    let constant = constants.iter().find(|constant| constant.name() == name)?;
    Value::from_scalar(&ty, Scalar::Int(constant.value())).ok()?.downcast().ok()
}
