//! The commands in `flecs.script.shell.commands.script`, which read and edit managed scripts.

mod entities;
mod read;
mod sync;
mod text;
mod versions;

use super::{Arguments, Table, single};
use crate::edit::Edited;
use crate::{fail, line};
use motes_core::{Entity, ErrorKind, Reflect, Result, Text, Type, World};
use motes_script::{Function, Script, Scripts};

pub(super) fn commands(world: &World) -> Result<Table> {
    let sync = on_script(single(sync::sync)).brief("Writes the world's values into a script");
    let edits = [text::commands(world)?, entities::commands(), vec![("script_sync", sync)]];
    Ok([read::commands(world)?, edits.concat(), versions::commands()].concat())
}

/// A line of a script.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.line")]
struct Line {
    /// Counted from 1.
    line: u32,
    text: Text,
}

fn lines(code: &str) -> impl Iterator<Item = Line> {
    (1..)
        .zip(code.trim_start_matches('\u{feff}').lines())
        .map(|(line, text)| Line { line, text: text.into() })
}

/// The lines that hold an edit's new text.
fn new_lines(edited: &Edited) -> Vec<Line> {
    let numbers = edited.new_lines();
    lines(&edited.code).filter(|line| numbers.binary_search(&line.line).is_ok()).collect()
}

fn on_script(command: Function) -> Function {
    command.param("script", Type::of::<Entity>(), "The script's entity")
}

fn managed(world: &World, entity: Entity) -> Result<&Script> {
    match world.get::<Script>(entity) {
        Some(script) => Ok(script),
        None => fail(ErrorKind::Type, format!("{} is not a script", world.path(entity))),
    }
}

/// The script that the first argument names.
fn subject<'w>(world: &'w World, arguments: &Arguments<'_>) -> Result<(Entity, &'w Script)> {
    let entity = arguments.entity(world, 0)?;
    Ok((entity, managed(world, entity)?))
}

/// Gives a script new code. The edit stands even if that code fails.
fn update(world: &mut World, script: Entity, code: &str) {
    if let Err(error) = world.update_script(script, code) {
        line::fail_afterwards(world, error);
    }
}
