//! Changing the world.

use super::{Arguments, Parameters, Table, action, single};
use crate::fail;
use crate::output::AnyValue;
use motes_core::path::{Segment, segments};
use motes_core::{Entity, ErrorKind, Id, Result, Spawn, Text, Type, World, builtin};
use motes_reflect::NAME;
use motes_script::Scripts;

pub(super) fn commands() -> Table {
    let set = single(set).entity("What to change").component();
    let set = set.text("value", "An expression; the members that it leaves out stay as they are");
    let rm = action(rm).entity("What to change or delete");
    let rm = rm.optional("component", Type::of::<Id>(), "What to remove, instead of the entity");
    let new = single(new).optional("name", Type::of::<Text>(), "Its name, if it is to have one");
    let mv = single(mv).entity("What to move").text("path", "Its new path, from the root");
    vec![
        ("set", set.brief("Sets a component, adding it if need be")),
        ("add", single(add).entity("What to change").component().brief("Adds an id to an entity")),
        ("rm", rm.brief("Removes an id from an entity, or deletes it with its children")),
        ("new", new.brief("Creates an entity in the current scope")),
        ("mv", mv.brief("Moves or renames an entity")),
    ]
}

fn set(world: &mut World, arguments: &Arguments<'_>) -> Result<AnyValue> {
    let (entity, id) = subject(world, arguments)?;
    let current = motes_reflect::current_or_default(world, entity, id)?;
    let value = world.evaluate_onto(arguments.scope, arguments.text(2), current)?;
    let written = AnyValue::new(world, value.as_ref())?;
    motes_reflect::set(world, entity, id, value)?;
    // A hook may have corrected the value, or an observer removed it.
    world.get_value(entity, id).map_or(Ok(written), |stored| AnyValue::new(world, stored))
}

fn add(world: &mut World, arguments: &Arguments<'_>) -> Result<Id> {
    match subject(world, arguments)? {
        (entity, NAME) if world.name(entity).is_some() => Ok(NAME),
        (entity, NAME) => {
            fail(ErrorKind::Invalid, format!("a name for {} needs `mv`", world.path(entity)))
        }
        (entity, id) => world.add(entity, id).map(|()| id),
    }
}

fn rm(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    if !arguments.has(1) {
        return world.despawn(not_built_in(world, arguments.entity(world, 0)?)?);
    }
    match subject(world, arguments)? {
        (entity, NAME) => world.set_name(entity, ""),
        (entity, id) if is_essential(world, entity, id) => {
            let (path, id) = (world.path(entity), world.id_path(id));
            fail(ErrorKind::Forbidden, format!("{path} is built in, and can't lose {id}"))
        }
        (entity, id) => world.remove(entity, id),
    }
}

fn new(world: &mut World, arguments: &Arguments<'_>) -> Result<Entity> {
    if !arguments.has(0) {
        return world.spawn_with(&Spawn::new().parent(arguments.scope), ());
    }
    let (parent, name) = place(world, arguments.scope, arguments.text(0))?;
    world.spawn_with(&Spawn::new().parent(parent).name(name), ())
}

fn mv(world: &mut World, arguments: &Arguments<'_>) -> Result<Entity> {
    let entity = not_built_in(world, arguments.entity(world, 0)?)?;
    let (parent, name) = place(world, Entity::NULL, arguments.text(1))?;
    if parent == entity || world.ancestors(parent, builtin::CHILD_OF).any(|above| above == entity) {
        let (from, to) = (world.path(entity), arguments.text(1));
        return fail(ErrorKind::Cycle, format!("{from} can't move to {to}: that would be a cycle"));
    }
    world.move_to(entity, parent, &name).map(|()| entity)
}

/// The entity that a command changes, and the id.
fn subject(world: &World, arguments: &Arguments<'_>) -> Result<(Entity, Id)> {
    let (entity, id) = (arguments.entity(world, 0)?, arguments.id(world, 1)?);
    if id == NAME || id.first() == builtin::CHILD_OF {
        not_built_in(world, entity)?;
    }
    Ok((entity, id))
}

fn is_built_in(world: &World, entity: Entity) -> bool {
    let root = world.ancestors(entity, builtin::CHILD_OF).last().unwrap_or(entity);
    root == builtin::FLECS && entity.is_local()
}

/// A built-in id on a built-in entity, such as a command's function, could not be put back.
fn is_essential(world: &World, entity: Entity, id: Id) -> bool {
    let is_setting = [entity, builtin::DISABLED].contains(&id.first());
    !is_setting && is_built_in(world, entity) && is_built_in(world, id.first())
}

/// The core protects only what it can't do without, but scripts name all of `flecs` by its paths.
fn not_built_in(world: &World, entity: Entity) -> Result<Entity> {
    if is_built_in(world, entity) {
        let path = world.path(entity);
        let message = format!("{path} is built in, and can't be deleted, moved or renamed");
        return fail(ErrorKind::Forbidden, message);
    }
    Ok(entity)
}

/// The parent that a path leads to, which must exist, and the last name.
pub(super) fn place(world: &World, from: Entity, path: &str) -> Result<(Entity, String)> {
    let mut steps: Vec<_> = segments(path).collect();
    let name = match steps.pop() {
        Some(Segment::Name(name)) if !name.is_empty() => name.into_owned(),
        _ => return fail(ErrorKind::Invalid, format!("the path `{path}` does not end in a name")),
    };
    let parent = steps.iter().try_fold(from, |parent, step| match step {
        Segment::Name(name) => world.child(parent, name),
        Segment::Index(index) => world.lookup_from(parent, &format!("#{index}")),
    });
    match parent {
        Some(parent) => Ok((parent, name)),
        None => fail(ErrorKind::Missing, format!("the parent of `{path}` does not exist")),
    }
}
