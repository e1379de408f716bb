//! Editing a script as text.

use super::{Line, new_lines, on_script, subject, update};
use crate::commands::{Arguments, Parameters, Table, list};
use crate::edit::{Edited, Splice, line_number};
use crate::fail;
use motes_core::{ErrorKind, Result, World};
use motes_script::Function;

pub(super) fn commands(world: &World) -> Result<Table> {
    let replacing = |command: Function| {
        on_script(command).text("old", "The text to find").text("new", "What takes its place")
    };
    let one = replacing(list(world, |world, arguments| replace(world, arguments, false))?);
    let all = replacing(list(world, |world, arguments| replace(world, arguments, true))?);
    Ok(vec![
        ("script_replace", one.brief("Replaces text that occurs once in a script")),
        ("script_replace_all", all.brief("Replaces text wherever it occurs in a script")),
    ])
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
