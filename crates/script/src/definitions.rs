//! Scripts and what they define, as components.

use std::sync::Arc;

use motes_core::builtin::IS_A;
use motes_core::{Component, Entity, Id, Reflect, Result, Text, Type, World, id};

use crate::program::{FunctionCode, Mutability, TemplateCode};
use crate::val::Val;

/// The component `flecs.script.Script`, which makes an entity a managed script.
///
/// Each entity that the script creates has the pair `(Script, script)`. Change the code with
/// [`Scripts::update_script`](crate::Scripts::update_script); setting the component runs nothing.
#[derive(Clone, Debug, Default, Component, Reflect)]
#[motes(path = "flecs.script.Script", traits(DontInherit, PairIsTag))]
pub struct Script {
    pub(crate) filename: Text,
    pub(crate) code: Text,
    pub(crate) error: Text,
}

impl Script {
    /// The file that it was loaded from, as that was given.
    pub fn filename(&self) -> Option<&str> {
        self.filename.get()
    }

    /// The latest code, even if it failed.
    pub fn code(&self) -> &str {
        self.code.get().unwrap_or_default()
    }

    /// Why the code, or its latest reaction to a change, failed.
    pub fn error(&self) -> Option<&str> {
        self.error.get()
    }

    #[inline]
    pub(crate) fn created(world: &World, script: Entity, entity: Entity) -> bool {
        world.owns(entity, (id::<Self>(), script))
    }

    #[inline]
    pub(crate) fn mark(world: &mut World, script: Entity, entity: Entity) -> Result<()> {
        world.add(entity, (id::<Self>(), script))
    }
}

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

/// The entity's id that is this component, or a struct or template derived from it.
pub(crate) fn component_or_derived(world: &World, entity: Entity, id: Id) -> Option<Id> {
    if world.has(entity, id) {
        return Some(id);
    }
    let derives =
        |own: &Id| !own.is_pair() && world.ancestors(own.first(), IS_A).any(|b| id == b.into());
    world.ids(entity).into_iter().find(derives)
}
