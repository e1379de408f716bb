//! Giving an entity a type, and finding the entity of a type.

use super::{definition_at, describe, import};
use crate::likeness::{difference, same_definition};
use motes_core::{Entity, Error, ErrorKind, Result, Type, World};

/// Makes an entity a type, with its members or constants as children, and gives the descriptor
/// that is then in force. The entity should have been spawned as a definition.
///
/// - The same definition again changes nothing, and gives the first descriptor.
/// - If the entity is a Rust type, members are matched by name and type, and the Rust descriptor
///   stays, with its order and offsets. A mismatch is an error.
/// - Any other type is replaced, unless entities have it.
pub fn define(world: &mut World, entity: Entity, ty: Type) -> Result<Type> {
    import(world)?;
    if let Some(known) = world.declared_type(entity).cloned() {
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
    for part in describe::mentioned(&ty) {
        type_entity(world, part)?;
    }
    describe::redefine(world, entity, &ty)?;
    Ok(ty)
}

/// The entity of a type. One that has none yet gets it at the path that it was declared with.
pub fn type_entity(world: &mut World, ty: &Type) -> Result<Entity> {
    import(world)?;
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
        match world.declared_type(entity).cloned() {
            None => return describe::redefine(world, entity, ty).map(|()| entity),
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

fn contains(ty: &Type, wanted: &Type) -> bool {
    let mut seen = std::collections::HashSet::new();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        pending.extend(describe::mentioned(ty).into_iter().filter(|part| seen.insert(*part)));
    }
    seen.contains(wanted)
}
