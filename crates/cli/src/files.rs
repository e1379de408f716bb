//! The world that the program's scripts run in, and the ways to run them.

use crate::terminal::{self, Outcome, Stop, all_clear};
use motes::script::{Naming, Scripts};
use motes::shell::Sessions;
use motes::{ScriptWatcher, World};

/// A world with every built-in module, which reads scripts from disk.
pub(crate) fn new_world() -> Outcome<World> {
    let mut world = World::new();
    let mut last = None;
    world.set_error_handler(move |error| {
        // A broken system says the same in every frame.
        if last.as_ref() != Some(&error) {
            terminal::interject(&last.insert(error).to_string());
        }
    });
    world.import_shell()?;
    motes::reflect::units::import(&mut world)?;
    world.set_script_reader(|file| motes::read_file(file));
    world.set_shell_files(motes::RootFolder::new("."));
    Ok(world)
}

/// Loads managed scripts. One may wait for a later one, so their errors count only at the end.
/// If they are watched, those are only reported: the next save may put them right.
pub(crate) fn load(
    world: &mut World,
    files: &[String],
    naming: Naming,
    watch: bool,
) -> Outcome<Option<ScriptWatcher>> {
    let watcher = watch.then(|| ScriptWatcher::new(world));
    let mut scripts = Vec::new();
    for file in files {
        let source = world.read_script(file)?;
        scripts.push(world.add_script(&source, naming)?);
    }
    let errors = scripts.into_iter().filter_map(|script| world.script_error(script));
    match watch {
        true => errors.for_each(terminal::print_error),
        false => all_clear(errors.map(str::to_owned).collect())?,
    }
    Ok(watcher)
}

pub(crate) fn run_once(world: &mut World, file: &str) -> Outcome {
    let source = world.read_script(file)?;
    Ok(world.run_script(&source)?)
}

pub(crate) fn parse(world: &World, file: &str) -> Outcome {
    let source = world.read_script(file)?;
    let (_, errors) = motes_syntax::parse_script(source.code());
    all_clear(errors.iter().map(|error| error.render(file, source.code())).collect())
}

/// Goes on after a file that fails, and fails with the errors of all.
pub(crate) fn check_each(files: &[String], mut check: impl FnMut(&str) -> Outcome) -> Outcome {
    let mut errors = Vec::new();
    for file in files {
        match check(file) {
            Err(Stop::Failure(found)) => errors.extend(found),
            other => other?,
        }
    }
    all_clear(errors)
}
