//! Types by name, for the values in a save that no component gives a type.

use foldhash::HashSet;
use motes_core::persist::Plain;
use motes_core::{Error, ErrorKind, Kind, Result, Type, World, id};

use super::damaged;
use crate::definitions::{ConstVar, MutVar, exported};
use crate::{Function, references, types};

const MADE_ON_DEMAND: &str = "flecs.script.typecache.";

pub(super) fn write_type(world: &World, ty: &Type) -> Plain {
    match (references::interface_of(world, ty), ty.kind()) {
        (Some(interface), _) => Plain::list(["template".into(), write_type(world, &interface)]),
        (_, Kind::Vector { element }) if ty.name().starts_with(MADE_ON_DEMAND) => {
            Plain::list(["vector".into(), write_type(world, element)])
        }
        _ => ty.name().into(),
    }
}

pub(super) fn read_type(world: &World, plain: &Plain) -> Result<Type> {
    let Ok([form, inner]) = plain.tuple() else {
        let name = plain.to()?;
        let unknown = || Error::new(ErrorKind::Missing, format!("there is no type {name}"));
        let declared = world.lookup(name).and_then(|entity| world.declared_type(entity)).cloned();
        return declared.or_else(|| search(world, name)).ok_or_else(unknown);
    };
    let inner = read_type(world, inner)?;
    match form.to()? {
        "vector" => motes_reflect::vector_of(world, &inner),
        _ => references::known_reference_type(world, &inner).ok_or_else(damaged),
    }
}

/// Finds a type that is no entity, or is one no longer, among the parts of those that are, the results
/// of functions and the exported variables.
fn search(world: &World, name: &str) -> Option<Type> {
    let (mut pending, mut seen) = (Vec::new(), HashSet::default());
    let variables = [id::<ConstVar>(), id::<MutVar>()].map(|kind| world.owners(kind));
    let variables = variables.into_iter().flatten().filter_map(|it| exported(world, it));
    pending.extend(variables.map(|(variable, _)| &variable.ty));
    for entity in world.entities().filter(|entity| entity.is_local()) {
        pending.extend(world.declared_type(entity));
        pending.extend(world.get::<Function>(entity).and_then(Function::result_type));
    }
    while let Some(ty) = pending.pop() {
        if ty.name() == name {
            return Some(ty.clone());
        }
        if seen.insert(ty) {
            pending.extend(ty.members().iter().map(|member| member.ty()).chain(types::element(ty)));
            if let Kind::Map { key, value } = ty.kind() {
                pending.extend([key, value]);
            }
        }
    }
    None
}
