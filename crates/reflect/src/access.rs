//! Getting and setting components as tools see them, with the name as one of them.

use crate::id_text;
use motes_core::{
    Component, Entity, Error, ErrorKind, Id, Reflect, Result, Text, Type, Value, World, builtin,
};

/// `(flecs.core.Identifier, flecs.core.Name)`: the id under which tools show an entity's name.
///
/// No entity stores it. [`get`], [`set`] and [`type_of`] treat it as a component.
pub const NAME: Id = Id::pair(builtin::IDENTIFIER, builtin::NAME);

/// The value of [`NAME`].
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.core.Identifier")]
pub struct Identifier {
    /// The name, unescaped.
    pub value: Text,
}

/// The type of an id's values. Tags have none.
pub fn type_of(world: &World, id: impl Into<Id>) -> Option<Type> {
    match id.into() {
        NAME => Some(Identifier::descriptor()),
        id => world.type_of(id).cloned(),
    }
}

/// A copy of the value that an entity owns or inherits. It fails if the type can't be cloned.
pub fn get(world: &World, entity: Entity, id: impl Into<Id>) -> Result<Option<Value>> {
    match id.into() {
        NAME => Ok(world.name(entity).map(|name| Value::new(Identifier { value: name.into() }))),
        id => world.get_value(entity, id).map(|value| value.to_value()).transpose(),
    }
}

/// The value that a partial assignment starts from: what [`get`] finds, or else the default. It
/// fails for a tag, and for a type without reflection.
#[doc(hidden)]
pub fn current_or_default(world: &World, entity: Entity, id: impl Into<Id>) -> Result<Value> {
    let id = id.into();
    let ty = reflected(type_of(world, id), || id_text(world, id))?;
    get(world, entity, id)?.map_or_else(|| Value::default_of(&ty), Ok)
}

/// Sets a component. Setting [`NAME`] renames the entity.
pub fn set(world: &mut World, entity: Entity, id: impl Into<Id>, value: Value) -> Result<()> {
    match id.into() {
        NAME => match value.downcast::<Identifier>() {
            Ok(name) => world.set_name(entity, name.value.get().unwrap_or_default()),
            Err(other) => Err(Error::new(ErrorKind::Type, format!("a name is no {}", other.ty()))),
        },
        id => world.set_value(entity, id, value),
    }
}

/// The type of an id that is about to be given a value from text.
pub(crate) fn reflected<T: std::borrow::Borrow<Type>>(
    ty: Option<T>,
    id: impl FnOnce() -> String,
) -> Result<T> {
    let problem = match ty {
        Some(ty) if ty.borrow().is_reflected() => return Ok(ty),
        Some(_) => "has no reflection; derive `Reflect` for its type",
        None => "is a tag, and has no value",
    };
    Err(Error::new(ErrorKind::Type, format!("{} {problem}", id())))
}
