//! The methods of entities, and `flecs.script.core`.

use motes_core::{Entity, Id, Result, Text, Type, Value, World};
use motes_reflect::doc::{self, Doc};

use super::{define, module};
use crate::{Call, Function};

/// A method of `entity` with a result of type `T`.
fn method<T: motes_core::Reflect>(
    brief: &str,
    body: impl Fn(&World, Entity, Call<'_>) -> T + Send + Sync + 'static,
) -> Function {
    let function = Function::new(move |world, call| {
        Ok(Some(Value::reflect(body(world, call.get(0).copied().unwrap_or_default(), call))))
    });
    function.param("this", Type::of::<Entity>(), "").returns(Type::of::<T>()).brief(brief)
}

pub(super) fn import(world: &mut World) -> Result<()> {
    let ty = motes_reflect::type_entity(world, &Type::of::<Entity>())?;
    let name = method("The entity's own name.", |world, entity, _| Text::from(world.name(entity)));
    define(world, ty, "name", name)?;
    let path = method("The entity's full path.", |world, entity, _| Text::from(world.path(entity)));
    define(world, ty, "path", path)?;
    let parent =
        method("The parent, or #0.", |world, entity, _| world.parent(entity).unwrap_or_default());
    define(world, ty, "parent", parent)?;
    let has = method("Whether the entity has an id.", |world, entity, call| {
        call.get::<Id>(1).is_some_and(|&id| world.has(entity, id))
    });
    define(world, ty, "has", has.param("id", Type::of::<Id>(), "A tag, component or pair."))?;
    let lookup = method("A descendant, or #0.", |world, entity, call| {
        call.get::<Text>(1)
            .and_then(|path| world.lookup_from(entity, path.get()?))
            .unwrap_or_default()
    });
    define(world, ty, "lookup", lookup.param("path", Type::of::<Text>(), "Its path from here."))?;

    for &piece in Doc::ALL {
        let brief = format!("The entity's @{}.", piece.annotation());
        let read = method(&brief, move |world, entity, _| {
            let fallback = world.name(entity).filter(|_| piece == Doc::Name);
            Text::from(doc::get(world, entity, piece).or(fallback))
        });
        define(world, ty, &format!("doc_{}", piece.annotation()), read)?;
    }

    let core = module(world, "flecs.script.core")?;
    let pair = Function::typed(["first", "second"], |first: Entity, second: Entity| {
        Ok(Id::pair(first, second))
    });
    define(world, core, "pair", pair.brief("The id of a pair.").pure())
}
