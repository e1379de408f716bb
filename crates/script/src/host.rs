//! The functions and variables that Rust gives to scripts.

use motes_core::{Entity, Error, ErrorKind, Message, Result, Spawn, Type, Value, World};
use motes_reflect::doc::{self, Doc};

use crate::Function;
use crate::definitions::{self, Variable};
use crate::program::Mutability;
use crate::program::function::MAX_PARAMS;
use crate::runtime::{self, Runtime};
use crate::val::Val;

impl Function {
    /// A function that a task `await`s to send its one argument to systems, as a message.
    pub fn message<T: Message>() -> Self {
        let send = Self::new_async(|world, call, future| {
            call.get::<T>(0).map_or(Ok(()), |message| world.write_message(message.clone()))?;
            Runtime::of(world).resolve(future, None);
            Ok(())
        });
        send.param("message", Type::of::<T>(), "What to send")
    }
}

pub(crate) fn define_function(
    world: &mut World,
    parent: Entity,
    name: &str,
    function: Function,
) -> Result<Entity> {
    let params = function.params();
    let problem = if params.len() > MAX_PARAMS {
        format!("more than {MAX_PARAMS} parameters")
    } else if !params.is_sorted_by_key(|param| param.is_optional()) {
        "a required parameter after an optional one".to_owned()
    } else {
        for ty in params.iter().map(|param| param.ty()).filter(|ty| ty.is_host()) {
            motes_reflect::type_entity(world, ty)?;
        }
        let entity = child(world, parent, name, Spawn::new().definition())?;
        doc::set(world, entity, Doc::Brief, function.description())?;
        return world.set(entity, function).map(|()| entity);
    };
    Err(Error::new(ErrorKind::Invalid, format!("the function `{name}` has {problem}")))
}

/// The child of this name, which is spawned if need be.
fn child(world: &mut World, parent: Entity, name: &str, how: Spawn<'_>) -> Result<Entity> {
    match world.child(parent, name) {
        Some(entity) => Ok(entity),
        None if name.is_empty() => Err(Error::new(ErrorKind::Invalid, "a name can't be empty")),
        None => world.spawn_with(&how.parent(parent).name(name.to_owned()), ()),
    }
}

pub(crate) fn export(
    world: &mut World,
    parent: Entity,
    name: &str,
    value: Value,
    how: Mutability,
) -> Result<Entity> {
    // A constant is the same on every peer, so it stays out of the simulation.
    let spawn = if how == Mutability::Const { Spawn::new().definition() } else { Spawn::new() };
    let entity = child(world, parent, name, spawn)?;
    if definitions::exported(world, entity).is_some() {
        let message = format!("{} is a variable already", world.path(entity));
        return Err(Error::new(ErrorKind::NameTaken, message));
    }
    let variable = Variable { ty: value.ty().clone(), value: Val::take(value) };
    runtime::export(world, entity, variable, how).map(|()| entity)
}
