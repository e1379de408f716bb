//! Editing a script as text.

use super::{Line, managed, new_lines, on_script, subject, update};
use crate::commands::{Arguments, Parameters, Table, list, modify, single};
use crate::edit::{Edited, Splice, line_number};
use crate::{argument, fail};
use motes_core::{Entity, ErrorKind, Result, Spawn, World};
use motes_script::Function;

pub(super) fn commands(world: &World) -> Result<Table> {
    let replacing = |command: Function| {
        on_script(command).text("old", "The text to find").text("new", "What takes its place")
    };
    let one = replacing(list(world, |world, arguments| replace(world, arguments, false))?);
    let all = replacing(list(world, |world, arguments| replace(world, arguments, true))?);
    let patch = on_script(list(world, patch)?).text("patch", "Hunks, as in a unified diff");
    let write = single(write).text("script", "A script, or the name for a new one");
    Ok(vec![
        ("script_patch", patch.brief("Applies a patch to a script")),
        ("script_write", write.text("code", "Its code").brief("Replaces or creates a script")),
        ("script_replace", one.brief("Replaces text that occurs once in a script")),
        ("script_replace_all", all.brief("Replaces text wherever it occurs in a script")),
    ])
}

fn write(world: &mut World, arguments: &Arguments<'_>) -> Result<Entity> {
    let script = match argument::at_path(world, arguments.scope, arguments.text(0))? {
        Some(entity) => managed(world, entity).map(|_| entity)?,
        None => {
            let (parent, name) = modify::place(world, arguments.scope, arguments.text(0))?;
            world.spawn_with(&Spawn::new().parent(parent).name(name).definition(), ())?
        }
    };
    update(world, script, arguments.text(1));
    Ok(script)
}

fn patch(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Line>> {
    let (entity, script) = subject(world, arguments)?;
    let edited = crate::edit::patch(script.code(), arguments.text(1))?;
    update(world, entity, &edited.code);
    Ok(new_lines(&edited))
}

fn replace(world: &mut World, arguments: &Arguments<'_>, all: bool) -> Result<Vec<Line>> {
    let (entity, script) = subject(world, arguments)?;
    let (code, path) = (script.code(), world.path(entity));
    let [old, new] = [1, 2].map(|index| crate::edit::with_newlines_of(code, arguments.text(index)));
    let Some(initial) = old.chars().next() else {
        return fail(ErrorKind::Invalid, "the text to replace is empty");
    };
    let Some(first) = code.find(&old) else {
        return fail(ErrorKind::Missing, format!("{path} does not contain '{old}'"));
    };
    // An occurrence that overlaps the first makes it just as unclear which is meant.
    let next = first + initial.len_utf8();
    if let Some(distance) = code[next..].find(&old).filter(|_| !all) {
        let [a, b] = [first, next + distance].map(|at| line_number(code, at));
        let message = format!("{path} contains '{old}' more than once: in lines {a} and {b}");
        return fail(ErrorKind::Invalid, message);
    }
    let splices = code.match_indices(&old).map(|(at, _)| Splice::new(at..at + old.len(), &new));
    let edited = Edited::new(code, splices)?;
    update(world, entity, &edited.code);
    Ok(new_lines(&edited))
}
