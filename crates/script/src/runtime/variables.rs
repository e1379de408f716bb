//! Storing exported variables.

use motes_core::{Entity, Result, World};

use super::Runtime;
use crate::definitions::{ConstVar, MutVar, Variable};
use crate::generator::has_generator;
use crate::program::Mutability;

pub(crate) fn export(
    world: &mut World,
    entity: Entity,
    variable: Variable,
    how: Mutability,
) -> Result<()> {
    if has_generator(&variable.ty) {
        let components = [world.component::<ConstVar>()?, world.component::<MutVar>()?];
        components.into_iter().for_each(|component| note_random(world, component));
    }
    match how {
        Mutability::Const => world.set(entity, ConstVar(variable)),
        Mutability::Mut => {
            // What depends only on a value that came out the same does not run again.
            let old = world.get::<MutVar>(entity);
            if old.is_some_and(|old| old.0.ty == variable.ty && old.0.value.same(&variable.value)) {
                return Ok(());
            }
            world.set(entity, MutVar(variable))
        }
    }
}

/// Lists a component among those whose values may hold a generator.
pub(crate) fn note_random(world: &mut World, component: Entity) {
    let known = &mut Runtime::of(world).random_components;
    known.extend((!known.contains(&component)).then_some(component));
}
