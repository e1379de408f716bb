//! Finding commands by their names.

use crate::{alive, fail};
use motes_core::{Component, Entity, ErrorKind, Reflect, Result, World};
use motes_script::{Function, Scripts};
use std::collections::BTreeMap;

/// The singleton that says where the shell looks for commands.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.script.shell.Shell", traits(Local, DontInherit, Singleton))]
#[non_exhaustive]
pub struct Shell {
    /// The scopes whose functions are commands. Of two with one name, the earlier wins.
    pub command_paths: Vec<Entity>,
}

/// The settings that the shell starts with, and goes back to if its singleton is removed.
#[derive(Default)]
pub(crate) struct Initial(pub(crate) Shell);

fn command_paths(world: &World) -> &[Entity] {
    let shell = world.singleton::<Shell>().or_else(|| Some(&world.state::<Initial>()?.0));
    shell.map_or(&[], |shell| &shell.command_paths)
}

pub(crate) fn add_command_path(world: &mut World, scope: Entity) -> Result<()> {
    alive(world, scope)?;
    let mut command_paths = command_paths(world).to_vec();
    if !command_paths.contains(&scope) {
        command_paths.push(scope);
    }
    world.set_singleton(Shell { command_paths })
}

/// A function that can be run by its name.
#[derive(Clone, Copy)]
pub(crate) struct Command<'w> {
    pub(crate) entity: Entity,
    pub(crate) function: &'w Function,
}

impl<'w> Command<'w> {
    fn at(world: &'w World, entity: Entity) -> Option<Self> {
        Some(Self { entity, function: world.function(entity)? })
    }

    pub(crate) fn find(world: &'w World, name: &str) -> Result<Self> {
        let mut named = command_paths(world).iter().filter_map(|&scope| world.child(scope, name));
        match named.find_map(|entity| Self::at(world, entity)) {
            Some(command) => Ok(command),
            None => fail(ErrorKind::Missing, format!("unknown command '{name}'; try 'help'")),
        }
    }

    /// What [`Command::find`] gives for each name.
    pub(crate) fn all(world: &'w World) -> BTreeMap<&'w str, Self> {
        let children = command_paths(world).iter().rev().flat_map(|&scope| world.children(scope));
        let mut commands = BTreeMap::new();
        commands.extend(children.filter_map(|e| world.name(e).zip(Self::at(world, e))));
        commands
    }
}
