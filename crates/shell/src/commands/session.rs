//! Commands about the shell itself.

use super::{Arguments, Table, action, list};
use crate::lookup::Command;
use crate::output::type_path;
use crate::session;
use motes_core::{Entity, Reflect, Result, Text, Type, World};
use motes_reflect::doc::{self, Doc};
use motes_script::Param;

pub(super) fn commands(world: &World) -> Result<Table> {
    let help = list(world, help)?.optional("command", Type::of::<Text>(), "The one to describe");
    Ok(vec![
        ("help", help.brief("Describes all commands, or one")),
        ("clear", action(clear).brief("Empties the session's history")),
        ("quit", action(quit).brief("Asks the world to quit")),
    ])
}

/// How a command is used.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.command_info")]
struct Usage {
    name: Text,
    brief: Text,
    params: Vec<Parameter>,
    /// The path of a type, or `#0`.
    return_type: Text,
}

/// One parameter of a command.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.param_info")]
struct Parameter {
    name: Text,
    /// The path of a type.
    r#type: Text,
    optional: bool,
    brief: Text,
}

fn help(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Usage>> {
    if arguments.has(0) {
        return Ok(vec![usage(world, Command::find(world, arguments.text(0))?)]);
    }
    Ok(Command::all(world).into_values().map(|command| usage(world, command)).collect())
}

fn usage(world: &World, Command { entity, function }: Command<'_>) -> Usage {
    let parameter = |param: &Param| Parameter {
        name: param.name().into(),
        r#type: type_path(world, param.ty()).into(),
        optional: param.is_optional(),
        brief: Some(param.brief()).filter(|brief| !brief.is_empty()).into(),
    };
    let result = function.result_type().map(|ty| type_path(world, ty));
    Usage {
        name: world.name(entity).into(),
        brief: doc::get(world, entity, Doc::Brief).into(),
        params: function.params().iter().map(parameter).collect(),
        return_type: result.unwrap_or_else(|| Entity::NULL.to_string()).into(),
    }
}

fn clear(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    session::get_mut(world, arguments.session).map(|session| session.clear_history())
}

fn quit(world: &mut World, _: &Arguments<'_>) -> Result<()> {
    world.quit();
    Ok(())
}
