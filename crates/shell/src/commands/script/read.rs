//! Looking at scripts.

use super::{Line, lines, managed, on_script, subject};
use crate::commands::navigate::walk;
use crate::commands::{Arguments, Parameters, Table, list, single};
use motes_core::{Entity, Reflect, Result, Text, Type, World, builtin, id};
use motes_script::{Script, Scripts};

pub(super) fn commands(world: &World) -> Result<Table> {
    let grep = list(world, grep)?.text("text", "What to look for");
    let grep = grep.optional("script", Type::of::<Entity>(), "The one script to search");
    let errors = list(world, errors)?;
    Ok(vec![
        ("scripts", list(world, scripts)?.scope().brief("Lists the scripts below a scope")),
        ("script_errors", errors.brief("Lists the scripts and templates that have an error")),
        ("script_read", on_script(list(world, read)?).brief("Shows the lines of a script")),
        ("script_grep", grep.brief("Finds the lines of scripts that contain a text")),
        ("script_diff", on_script(single(diff)).brief("Shows a script's unsaved changes")),
    ])
}

fn by_path(world: &World, entities: impl Iterator<Item = Entity>) -> Vec<Entity> {
    let mut entities: Vec<_> = entities.collect();
    entities.sort_by_cached_key(|&entity| world.path(entity));
    entities
}

fn scripts_below(world: &World, scope: Entity) -> Vec<Entity> {
    let is_below = |&script: &Entity| {
        scope.is_null() || world.ancestors(script, builtin::CHILD_OF).any(|above| above == scope)
    };
    by_path(world, world.owners(id::<Script>()).into_iter().filter(is_below))
}

/// The state of a script.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.script_info")]
struct Summary {
    script: Entity,
    filename: Text,
    lines: u32,
    unsaved: bool,
    error: Text,
}

fn scripts(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Summary>> {
    let summary = |script| {
        let own = managed(world, script)?;
        Ok(Summary {
            script,
            filename: world.script_file(script).into(),
            lines: own.code().lines().count() as u32,
            unsaved: world.saved_script_code(script).unwrap_or_default() != own.code(),
            error: own.error().into(),
        })
    };
    scripts_below(world, arguments.scope(world, 0)?).into_iter().map(summary).collect()
}

/// The error of a script or template.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.script_error")]
struct Broken {
    script: Entity,
    error: Text,
}

fn errors(world: &mut World, _: &Arguments<'_>) -> Result<Vec<Broken>> {
    let entities = walk(world, Entity::NULL).map(|node| node.entity);
    let broken = by_path(world, entities.filter(|&entity| world.script_error(entity).is_some()));
    let describe = |script| Broken { script, error: world.script_error(script).into() };
    Ok(broken.into_iter().map(describe).collect())
}

fn read(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Line>> {
    Ok(lines(subject(world, arguments)?.1.code()).collect())
}

/// A line that a search found.
#[derive(Reflect, Clone, Default)]
#[motes(path = "flecs.script.shell.script_match")]
struct Match {
    script: Entity,
    line: u32,
    text: Text,
}

fn grep(world: &mut World, arguments: &Arguments<'_>) -> Result<Vec<Match>> {
    let scripts = match arguments.has(1) {
        true => vec![arguments.entity(world, 1)?],
        false => scripts_below(world, arguments.scope),
    };
    let has_text = |line: &Line| line.text.get().is_some_and(|t| t.contains(arguments.text(0)));
    let mut matches = Vec::new();
    for script in scripts {
        let found = lines(managed(world, script)?.code()).filter(has_text);
        matches.extend(found.map(|Line { line, text }| Match { script, line, text }));
    }
    Ok(matches)
}

fn diff(world: &mut World, arguments: &Arguments<'_>) -> Result<Text> {
    let (entity, script) = subject(world, arguments)?;
    Ok(crate::edit::diff(world.saved_script_code(entity).unwrap_or_default(), script.code()).into())
}
