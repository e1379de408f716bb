//! Saving a script, and going back to what it was.

use super::{on_script, subject};
use crate::commands::{Arguments, Table, action};
use crate::{Files, Sessions, fail};
use motes_core::{Entity, Error, ErrorKind, Result, Text, Type, World};
use motes_script::Scripts;
use std::path::{Component, Path};

const EXTENSION: &str = "flecs";

pub(super) fn commands() -> Table {
    let undo = action(|world, arguments| world.undo_script(subject(world, arguments)?.0));
    let reload = action(|world, arguments| world.reload_script(subject(world, arguments)?.0));
    let save = on_script(action(save)).optional("filename", Type::of::<Text>(), "A new file");
    vec![
        ("script_undo", on_script(undo).brief("Takes a script back by one version")),
        ("script_save", save.brief("Writes a script to its file")),
        ("script_reload", on_script(reload).brief("Reads a script's file again, and runs it")),
    ]
}

fn save(world: &mut World, arguments: &Arguments<'_>) -> Result<()> {
    let (entity, script) = subject(world, arguments)?;
    let Some(files) = world.shell_files() else {
        return fail(ErrorKind::Forbidden, "this shell has not been given a way to write files");
    };
    let own = world.script_file(entity);
    let file = match (arguments.has(1).then(|| arguments.text(1)), own) {
        (Some(name), _) if own != Some(name) => locate(files, name)?,
        (_, Some(own)) if crate::files::is_trusted(world, own) => own.to_owned(),
        (_, Some(own)) => locate(files, own).map(|_| own.to_owned())?,
        (_, None) => {
            return fail(
                ErrorKind::Missing,
                format!("{} has no file; name one", world.path(entity)),
            );
        }
    };
    if own.is_some_and(|own| steps(own).eq(steps(&file))) {
        check_untouched(world, entity, &file)?;
    }
    let unwritable = |error| Error::new(ErrorKind::Other, format!("can't write {file}: {error}"));
    files.replace(&file, script.code().as_bytes()).map_err(unwritable)?;
    world.mark_script_saved(entity, Some(&file))
}

fn locate(files: &dyn Files, name: &str) -> Result<String> {
    let refusal = |why| Error::new(ErrorKind::Forbidden, format!("can't write {name}: {why}"));
    if Path::new(name).extension().is_none_or(|extension| extension != EXTENSION) {
        return Err(refusal(format!("the name of a script's file is like scene.{EXTENSION}")));
    }
    files.locate(name).map_err(|error| refusal(error.to_string()))
}

fn steps(path: &str) -> impl Iterator<Item = Component<'_>> {
    Path::new(path).components().filter(|&step| step != Component::CurDir)
}

/// A file that is gone has nothing to lose.
fn check_untouched(world: &World, script: Entity, file: &str) -> Result<()> {
    match world.read_script(file) {
        Ok(source) if Some(source.code()) == world.saved_script_code(script) => Ok(()),
        Err(error) if error.kind() == ErrorKind::Missing => Ok(()),
        Err(error) => Err(error),
        Ok(_) => {
            let advice = "reload it, or save under another name";
            fail(ErrorKind::Conflict, format!("{file} has changed on disk; {advice}"))
        }
    }
}
