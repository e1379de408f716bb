//! `/component` and `/toggle`.

use super::script;
use crate::Response;
use crate::request::Asked;
use crate::response::{Failure, Outcome};
use motes_core::{Entity, Id, World, builtin, id};
use motes_reflect::meta::{self, MemberInfo};
use motes_reflect::{NAME, id_text, json};
use motes_script::Script;
use motes_stats::{Statistics, WorldMemory};

/// Statistics are otherwise as of the last frame, and a paused world has none.
pub(super) fn freshen(world: &mut World, entity: Entity) {
    if entity == builtin::WORLD || world.owns(entity, id::<WorldMemory>()) {
        world.refresh_stats();
    }
}

pub(super) fn get(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let (entity, component) = (asked.entity(world)?, asked.component(world)?);
    freshen(world, entity);
    let name = id_text(world, component);
    if motes_reflect::type_of(world, component).is_none() {
        return Err(Failure::bad(format!("{name} is a tag, and has no value")));
    }
    if let Some(script) = world.get_id::<Script>(entity, component) {
        return Ok(Response::json(script::describe(world, entity, script)));
    }
    let own_name = if component == NAME { motes_reflect::get(world, entity, NAME)? } else { None };
    match own_name.as_ref().map(|it| it.as_ref()).or_else(|| world.get_value(entity, component)) {
        Some(value) => Ok(Response::json(json::value(world, value)?)),
        None => Err(Failure::not_found(format!("{} has no {name}", world.path(entity)))),
    }
}

pub(super) fn set(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let (entity, component) = (asked.entity(world)?, asked.component(world)?);
    let value = asked.param("value");
    if !value.is_some_and(|value| changes_unit_only(world, entity, component, value)) {
        check_keeps_type(world, entity, component)?;
    }
    match value {
        Some(value) => json::assign(world, entity, component, value)?,
        None if component == NAME => return Err(Failure::bad("a name needs a `value`")),
        None => world.add(entity, component)?,
    }
    Ok(Response::empty())
}

pub(super) fn remove(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let (entity, mut component) = (asked.entity(world)?, asked.component(world)?);
    // For a pair with one target, the Explorer sends just the relationship.
    if component == Id::of(component.first())
        && !world.owns(entity, component)
        && world.targets(entity, component.first()).count() == 1
    {
        component = Id::pair(component.first(), builtin::WILDCARD);
    }
    if component == NAME || world.owns(entity, component) {
        check_keeps_type(world, entity, component)?;
    }
    match component {
        NAME => world.set_name(entity, "")?,
        _ => world.remove(entity, component)?,
    }
    Ok(Response::empty())
}

pub(super) fn toggle(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let (entity, is_on) = (asked.entity(world)?, asked.stays_on("enable"));
    match asked.param("component") {
        Some(_) => world.toggle(entity, asked.component(world)?, is_on)?,
        None => world.set_enabled(entity, is_on)?,
    }
    Ok(Response::empty())
}

fn changes_unit_only(world: &World, entity: Entity, component: Id, patch: &str) -> bool {
    let Some(&before) = world.get_id::<MemberInfo>(entity, component) else { return false };
    let mut value = motes_core::Value::new(before);
    json::patch(world, value.as_mut(), patch).is_ok()
        && value.downcast().is_ok_and(|mut after: MemberInfo| {
            after.unit = before.unit;
            after == before
        })
}

/// The components of `flecs.meta` only describe a type, so changing them would make them lie.
fn check_keeps_type(world: &World, entity: Entity, component: Id) -> Outcome<()> {
    let mirrors = [
        builtin::COMPONENT.into(),
        id::<meta::TypeInfo>(),
        id::<meta::PrimitiveInfo>(),
        id::<meta::Struct>(),
        id::<MemberInfo>(),
        id::<meta::Enum>(),
        id::<meta::Bitmask>(),
        id::<meta::Constants>(),
        id::<meta::ConstantTag>(),
        id::<meta::Array>(),
        id::<meta::Vector>(),
        id::<meta::Map>(),
    ];
    if mirrors.into_iter().any(|mirror| world.find_id(mirror).first() == component.first()) {
        let name = id_text(world, component);
        return Err(Failure::bad(format!("{name} describes a type; change that in its script")));
    }
    if component == NAME || component.first() == builtin::CHILD_OF {
        return check_not_member(world, entity);
    }
    Ok(())
}

/// A member or a constant stays, with its name, for as long as its type says so.
pub(super) fn check_not_member(world: &World, entity: Entity) -> Outcome<()> {
    let is_part =
        world.owns(entity, id::<MemberInfo>()) || world.owns(entity, id::<meta::ConstantTag>());
    if is_part && world.parent(entity).is_some_and(|ty| world.declared_type(ty).is_some()) {
        let path = world.path(entity);
        return Err(Failure::bad(format!("{path} is part of a type; change that in its script")));
    }
    Ok(())
}
