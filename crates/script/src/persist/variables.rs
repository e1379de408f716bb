//! Exported variables in saves. Each value names its type, which an edit may have changed or removed.

use motes_core::persist::Plain;
use motes_core::{Error, ErrorKind, Result, Type, World, id};

use super::types::{read_type, write_type};
use crate::definitions::{ConstVar, MutVar, Variable};
use crate::program::Mutability;
use crate::runtime::{self, Runtime, is_outside};
use crate::val::Val;

pub(super) fn register(world: &mut World) -> Result<()> {
    world.register_codec::<ConstVar>(
        "flecs.script.ConstVar",
        1,
        |variable, world| write(&variable.0, world),
        |plain, _, world| read(plain, world).map(ConstVar),
    )?;
    world.register_codec::<MutVar>(
        "flecs.script.MutVar",
        1,
        |variable, world| write(&variable.0, world),
        |plain, _, world| read(plain, world).map(MutVar),
    )
}

fn write(Variable { ty, value }: &Variable, world: &World) -> Result<Plain> {
    let value = world.to_plain(value.clone().into_value(ty)?.as_ref())?;
    Ok(Plain::list([write_type(world, ty), value]))
}

fn read(plain: &Plain, world: &World) -> Result<Variable> {
    let [ty, value] = plain.tuple()?;
    let ty = read_type(world, ty)?;
    // A load skips what is missing: here, the type as it was.
    let changed = |error| Error::new(ErrorKind::Missing, format!("{ty} has changed: {error}"));
    Ok(Variable { value: Val::take(world.from_plain(value, &ty).map_err(changed)?), ty })
}

/// The path and type of each `export mut` of the simulation.
pub(super) fn types(world: &World) -> Vec<(String, Type)> {
    let all = world.owners(id::<MutVar>()).into_iter().filter(|&it| !is_outside(world, it));
    let mut types: Vec<_> = all
        .filter_map(|it| Some((world.path(it), world.get::<MutVar>(it)?.0.ty.clone())))
        .collect();
    types.sort_by(|a, b| a.0.cmp(&b.0));
    types
}

/// Gives the variables that a load has brought the types that this game's code expects.
pub(super) fn retype(world: &mut World) -> Result<()> {
    let mut misfits = Vec::new();
    for (path, ty) in std::mem::take(&mut Runtime::of(world).variable_types) {
        let Some(entity) = world.lookup(&path) else { continue };
        let Some(MutVar(saved)) = world.get::<MutVar>(entity).filter(|it| it.0.ty != ty) else {
            continue;
        };
        let saved = saved.value.clone().into_value(&saved.ty)?;
        let value = motes_reflect::convert(world, saved.as_ref(), &ty).or_else(|_| {
            misfits.push(format!("the value of {path} does not fit its new type"));
            motes_reflect::carry_over(world, saved.as_ref(), &ty)
        })?;
        let variable = Variable { ty, value: Val::take(value) };
        runtime::export(world, entity, variable, Mutability::Mut)?;
    }
    if misfits.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Type, misfits.join("; "))) }
}
