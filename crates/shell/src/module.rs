//! The module `flecs.script.shell`.

use crate::lookup::Initial;
use crate::{CommandSession, Shell, commands};
use motes_core::{Entity, Result, Spawn, World, builtin};
use motes_script::Scripts;

const MODULE: &str = "flecs.script.shell";

/// The scopes of the built-in commands, in the order they are searched.
const SCOPES: [&str; 4] = [
    "flecs.script.shell.commands.core",
    "flecs.script.shell.commands.input",
    "flecs.script.shell.commands.script",
    "flecs.script.shell.commands.state",
];

pub(crate) fn import(world: &mut World) -> Result<()> {
    if world.state::<Initial>().is_some() {
        return Ok(());
    }
    world.import_scripts()?;
    module(world, MODULE)?;
    world.component::<CommandSession>()?;
    let scopes = SCOPES.iter().map(|path| module(world, path));
    let shell = Shell { command_paths: scopes.collect::<Result<_>>()? };
    commands::define(world, &shell.command_paths)?;
    world.set_singleton(shell.clone())?;
    world.state_mut::<Initial>().0 = shell;
    Ok(())
}

fn module(world: &mut World, path: &str) -> Result<Entity> {
    let module = world.ensure_path(Entity::NULL, path, &Spawn::new().definition())?;
    world.make_permanent(module)?;
    world.add(module, builtin::MODULE).map(|()| module)
}
