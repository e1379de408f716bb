//! `/script` and `/call`.

use crate::Response;
use crate::request::Asked;
use crate::response::{Failure, Outcome};
use motes_core::{Entity, Kind, Primitive, Scalar, Value, World};
use motes_reflect::json;
use motes_script::{Script, Scripts};
use motes_shell::Sessions;
use serde_json::json;

pub(super) fn update(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let script = asked.entity(world)?;
    let code = asked.param("code").map_or_else(|| asked.text(), Ok)?;
    let file = world.script_file(script).map(String::from);
    let saved = file.as_deref().filter(|_| asked.is_on("save_file"));
    saved.map(|file| check_may_save(world, file)).transpose()?;
    let mut reply = json!({});
    if let Some(file) = file.as_deref().filter(|_| asked.is_on("check_file")) {
        reply["changed"] = (!world.read_script(file).is_ok_and(|it| it.code() == code)).into();
    }
    if let Err(error) = world.update_script(script, code) {
        reply["error"] = for_editor(world, script, code, &error.to_string()).into();
        if !asked.is_on("try") {
            return Ok(Response::json(reply).with_status(400));
        }
    }
    if let Some((file, files)) = saved.zip(world.shell_files()) {
        let written = files.replace(file, code.as_bytes());
        written.map_err(|error| Failure::bad(format!("can't write {file}: {error}")))?;
        world.mark_script_saved(script, None)?;
    }
    Ok(Response::json(reply))
}

fn check_may_save(world: &World, file: &str) -> Outcome<()> {
    let why = match world.shell_files() {
        _ if !motes_shell::is_trusted(world, file) => "the game did not load it",
        None => "the game has not been given a way to write files",
        Some(_) => return Ok(()),
    };
    Err(Failure::new(403, format!("can't write {file}: {why}")))
}

/// The component `Script`, as the Explorer's editor wants it.
pub(super) fn describe(world: &World, entity: Entity, script: &Script) -> serde_json::Value {
    let error = script.error().map(|error| for_editor(world, entity, script.code(), error));
    let has_code = !script.code().is_empty() || script.filename().is_some();
    let code = has_code.then(|| script.code());
    json!({"filename": script.filename(), "code": code, "error": error, "ast": null})
}

/// `LINE: message`, the source line, and a caret under the column.
fn for_editor(world: &World, script: Entity, code: &str, error: &str) -> String {
    let name = world.script_file(script).map_or_else(|| world.path(script), String::from);
    // An error in another script has a note that says where this one led to it.
    let (line, column) = error.lines().find_map(|it| place(it, &name)).map_or((1, 1), |it| it.0);
    let first = error.lines().next().unwrap_or_default();
    let message = place(first, &name).map_or(first, |it| it.1);
    let source = code.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let indent = " ".repeat(column.saturating_sub(1).min(source.len()));
    format!("{line}: {message}\n{source}\n{indent}^")
}

/// Takes `NAME:LINE:COLUMN: message` apart.
fn place<'a>(text: &'a str, name: &str) -> Option<((usize, usize), &'a str)> {
    let (line, rest) = text.strip_prefix(name)?.strip_prefix(':')?.split_once(':')?;
    let (column, message) = rest.split_once(": ")?;
    Some(((line.parse().ok()?, column.parse().ok()?), message))
}

pub(super) fn call(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let entity = asked.entity(world)?;
    let Some(function) = world.function(entity).cloned() else {
        return Err(Failure::bad(format!("{} is not a function", world.path(entity))));
    };
    let params = function.params();
    let is_needed =
        |it: &motes_script::Param| !it.is_optional() || asked.param(it.name()).is_some();
    let given = params.iter().rposition(is_needed).map_or(0, |last| last + 1);
    let mut arguments = Vec::new();
    for param in &params[..given] {
        let (name, text, ty) = (param.name(), asked.required(param.name())?, param.ty());
        let argument = match ty.kind() {
            Kind::Primitive(Primitive::String) => Value::from_scalar(ty, Scalar::Str(Some(text))),
            _ => world.evaluate_as(Entity::NULL, text, ty),
        };
        arguments.push(argument.map_err(|error| Failure::bad(format!("`{name}`: {error}")))?);
    }
    match world.call_function(entity, arguments, Entity::NULL)? {
        Some(result) => Ok(Response::json(json::value(world, result.as_ref())?)),
        None => Ok(Response::empty()),
    }
}
