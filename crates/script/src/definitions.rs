//! What scripts define, as components of the defined entities.

use std::sync::Arc;

use motes_core::builtin::IS_A;
use motes_core::{Component, Entity, Id, Reflect, Result, Type, World};

use crate::library::random::has_generator;
use crate::program::{FunctionCode, Mutability, TemplateCode};
use crate::runtime::Runtime;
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

impl Closure {
    /// The template and its bases, the last of which runs first.
    pub(crate) fn chain(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(Some(self), |layer| layer.base.as_ref())
    }

    pub(crate) fn fingerprint(self: &Arc<Self>) -> u64 {
        self.chain().fold(0, |sum, layer| {
            sum.rotate_left(7) ^ layer.code.code.fingerprint() ^ layer.captures.len() as u64
        })
    }
}

/// A definition with values of the run that made it, which are part of the simulation.
#[derive(Clone)]
pub(crate) enum Capturing {
    Template(Arc<Closure>),
    Function(Arc<FunctionCode>, Arc<[Val]>),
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

/// The entity's id that is this component, or a struct or template derived from it.
pub(crate) fn component_or_derived(world: &World, entity: Entity, id: Id) -> Option<Id> {
    if world.has(entity, id) {
        return Some(id);
    }
    let derives =
        |own: &Id| !own.is_pair() && world.ancestors(own.first(), IS_A).any(|b| id == b.into());
    world.ids(entity).into_iter().find(derives)
}
