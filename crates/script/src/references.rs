//! The values of props that refer to templates: `prop top: template Roof`.
//!
//! Each is plain reflected data, a template and its arguments as JSON, so that it can be shown,
//! compared and saved like any other prop.

use foldhash::HashMap;
use motes_core::{
    Entity, Error, ErrorKind, Member, Primitive, Result, Scalar, StructBuilder, Type, Value,
    ValueRef, World,
};
use motes_reflect::json;

use crate::types;
use crate::val::Val;

const PREFIX: &str = "flecs.script.typecache.template<";

/// For each interface the type of references to it, and the other way round.
#[derive(Default)]
struct ReferenceTypes {
    references: HashMap<Type, Type>,
    interfaces: HashMap<Type, Type>,
}

pub(crate) fn reference_type(world: &mut World, interface: &Type) -> Result<Type> {
    let known = world.state_mut::<ReferenceTypes>();
    if let Some(ty) = known.references.get(interface) {
        return Ok(ty.clone());
    }
    let name = interface.name().rsplit('.').next().unwrap_or_default();
    let mut builder = StructBuilder::new(&format!("{PREFIX}{name}>"));
    builder.member(Member::new("template", types::of(Primitive::Entity)))?;
    builder.member(Member::new("arguments", types::of(Primitive::String)))?;
    let ty = builder.build()?;
    known.references.insert(interface.clone(), ty.clone());
    known.interfaces.insert(ty.clone(), interface.clone());
    Ok(ty)
}

/// The same, if it has been made.
pub(crate) fn known_reference_type(world: &World, interface: &Type) -> Option<Type> {
    world.state::<ReferenceTypes>()?.references.get(interface).cloned()
}

#[inline]
pub(crate) fn interface_of(world: &World, ty: &Type) -> Option<Type> {
    if !ty.name().starts_with(PREFIX) {
        return None;
    }
    world.state::<ReferenceTypes>()?.interfaces.get(ty).cloned()
}

pub(crate) fn make_reference(
    world: &World,
    ty: &Type,
    template: Entity,
    arguments: Option<ValueRef<'_>>,
) -> Result<Value> {
    let arguments = arguments.map(|value| json::value(world, value)).transpose()?;
    let mut value = Value::default_of(ty)?;
    value.as_mut().member_at(0)?.set_scalar(Scalar::Entity(template))?;
    value.as_mut().member_at(1)?.set_scalar(Scalar::Str(arguments.as_deref()))?;
    Ok(value)
}

/// The template that a reference names, and its props with the reference's arguments.
pub(crate) fn resolve_reference(
    world: &World,
    reference: &Val,
    interface: &Type,
) -> Result<(Entity, Value)> {
    let part =
        |index| reference.data().map_or(Ok(Val::Unset), |data| Val::read(data.member_at(index)?));
    let named = Some(part(0)?.id().first()).filter(|template| !template.is_null());
    let template = named.or(world.entity_of_type(interface)).unwrap_or_default();
    let Some(ty) = world.declared_type(template).filter(|ty| ty.extends(interface)) else {
        let message = format!("`{}` is not {interface}, nor derived from it", world.path(template));
        return Err(Error::new(ErrorKind::Type, message));
    };
    let mut value = Value::default_of(ty)?;
    if let Val::Str(Some(arguments)) = part(1)? {
        json::patch(world, value.as_mut(), &arguments)?;
    }
    Ok((template, value))
}
