//! What scripts define, as components of the defined entities.

use std::sync::Arc;

use motes_core::builtin::IS_A;
use motes_core::{Component, Entity, Id, Reflect, Result, Type, World};

use crate::program::{Mutability, TemplateCode};
use crate::val::Val;

#[derive(Clone, Component)]
#[motes(path = "flecs.script.Template", traits(DontInherit))]
pub(crate) struct Template(pub(crate) Arc<Closure>);

/// A template's code with what it took along from the run that defined it.
pub(crate) struct Closure {
    pub(crate) entity: Entity,
    pub(crate) code: Arc<TemplateCode>,
    pub(crate) captures: Box<[Val]>,
    pub(crate) base: Option<Arc<Closure>>,
    /// The component that holds an instance's muts.
    pub(crate) muts: Option<Entity>,
}

/// An exported variable.
#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) ty: Type,
    pub(crate) value: Val,
}

#[derive(Clone, Component)]
#[motes(path = "flecs.script.ConstVar")]
pub(crate) struct ConstVar(pub(crate) Variable);

#[derive(Clone, Component)]
#[motes(path = "flecs.script.MutVar")]
pub(crate) struct MutVar(pub(crate) Variable);

/// On a kind: the component that `a = 1, 2` and `a, b` give the children of its entities.
#[derive(Clone, Copy, Default, Component, Reflect)]
#[motes(path = "flecs.core.DefaultChildComponent")]
pub(crate) struct DefaultChildComponent {
    pub(crate) component: Id,
}

pub(crate) fn exported(world: &World, entity: Entity) -> Option<(&Variable, Mutability)> {
    let constant = world.get::<ConstVar>(entity).map(|variable| (&variable.0, Mutability::Const));
    constant.or_else(|| Some((&world.get::<MutVar>(entity)?.0, Mutability::Mut)))
}

pub(crate) fn export(
    world: &mut World,
    entity: Entity,
    variable: Variable,
    how: Mutability,
) -> Result<()> {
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

/// The entity's id that is this component, or a struct or template derived from it.
pub(crate) fn component_or_derived(world: &World, entity: Entity, id: Id) -> Option<Id> {
    if world.has(entity, id) {
        return Some(id);
    }
    let derives =
        |own: &Id| !own.is_pair() && world.ancestors(own.first(), IS_A).any(|b| id == b.into());
    world.ids(entity).into_iter().find(derives)
}
