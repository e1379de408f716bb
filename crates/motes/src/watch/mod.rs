//! Reloading scripts when their files change.

mod saves;

use crate::script::{Script, Scripts, Source};
use crate::{Entity, Error, ErrorKind, Result, World, builtin, id};
use saves::{Saves, lock};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

/// Reloads a world's managed scripts in place when their files are saved, included files too.
///
/// [`load_script`](crate::LoadScript::load_script) runs one as each frame starts. Make your own
/// for a world that runs no frames, or to choose the moment.
pub struct ScriptWatcher {
    saves: Saves,
    /// Each file that the world has tried to read. An `include` may name one that is yet to come.
    asked: Arc<Mutex<BTreeSet<String>>>,
    files: BTreeSet<String>,
    /// What was last found in each file that no script has taken as its code.
    refused: BTreeMap<String, Result<Source>>,
}

impl ScriptWatcher {
    /// Makes the file system the world's [script reader](Scripts::set_script_reader). Call it
    /// before loading scripts.
    pub fn new(world: &mut World) -> Self {
        let (saves, asked) = (Saves::new(), Arc::<Mutex<BTreeSet<String>>>::default());
        let shared = asked.clone();
        world.set_script_reader(move |file| {
            lock(&shared).insert(file.to_owned());
            crate::read_file(file)
        });
        Self { saves, asked, files: BTreeSet::new(), refused: BTreeMap::new() }
    }

    /// Reloads what has been saved since the last call. A script that fails keeps its last good
    /// scene, and its error goes to the world's [error handler](World::set_error_handler).
    pub fn reload_changed(&mut self, world: &mut World) {
        let mut asked = std::mem::take(&mut *lock(&self.asked));
        asked.extend(scripts(world).into_iter().map(|(_, file)| file));
        if !asked.is_subset(&self.files) {
            self.files.extend(asked);
            // It may have changed between being read and being watched.
            self.saves.suspect();
        }
        if self.saves.have_settled() {
            self.saves.follow(&self.files);
            self.reload(world).into_iter().for_each(|error| world.report(error));
        }
    }

    fn reload(&mut self, world: &mut World) -> Vec<Error> {
        let (scripts, mut errors) = (scripts(world), Vec::new());
        let error_of = |world: &World, script| world.script_error(script).map(str::to_owned);
        let old_errors: Vec<_> = scripts.iter().map(|script| error_of(world, script.0)).collect();
        let mut changed = self.files.clone();
        changed.retain(|file| {
            let owners = scripts.iter().filter(|script| script.1 == *file).map(|script| script.0);
            self.refresh(world, file, &owners.collect::<Vec<_>>(), &mut errors)
        });
        self.retry_broken(world, &scripts, &changed);
        for ((script, file), old) in scripts.iter().zip(old_errors) {
            let is_news = |new: &String| changed.contains(file) || old.as_ref() != Some(new);
            let error = error_of(world, *script).filter(is_news);
            errors.extend(error.map(|error| Error::new(ErrorKind::Invalid, error)));
        }
        errors
    }

    /// Runs what is broken, and may have lacked a changed file.
    fn retry_broken(
        &self,
        world: &mut World,
        scripts: &[(Entity, String)],
        changed: &BTreeSet<String>,
    ) {
        for (script, file) in scripts {
            let may_heal =
                changed.iter().any(|other| other != file) && !self.is_behind(world, *script, file);
            let broken = world.get::<Script>(*script).filter(|own| own.error().is_some());
            if let Some(code) = broken.filter(|_| may_heal).map(|own| own.code().to_owned()) {
                _ = world.update_script(*script, &code);
            }
        }
    }

    /// Whether a script's file has a text that it refused. A rerun would clear that error.
    fn is_behind(&self, world: &World, script: Entity, file: &str) -> bool {
        let saved = world.saved_script_code(script);
        self.refused.get(file).is_some_and(|found| found.as_ref().ok().map(Source::code) != saved)
    }

    /// Reloads the scripts of a file, if it has changed. Returns whether it has.
    fn refresh(
        &mut self,
        world: &mut World,
        file: &str,
        scripts: &[Entity],
        errors: &mut Vec<Error>,
    ) -> bool {
        let found = world.read_script(file);
        let code = found.as_ref().ok().map(Source::code);
        // In the middle of a save, a file may be gone or empty.
        if code == Some("") || found.as_ref().is_err_and(|e| e.kind() == ErrorKind::Missing) {
            return false;
        }
        let is_taken = |world: &World| {
            !scripts.is_empty() && scripts.iter().all(|&s| world.saved_script_code(s) == code)
        };
        if self.refused.get(file).map_or_else(|| is_taken(world), |last| *last == found) {
            return false;
        }
        match &found {
            // An error is stored, and another file may yet put it right.
            Ok(_) => scripts.iter().for_each(|&script| _ = world.reload_script(script)),
            Err(error) => errors.push(error.clone()),
        }
        match is_taken(world) {
            true => self.refused.remove(file),
            false => self.refused.insert(file.to_owned(), found),
        };
        true
    }
}

/// The managed scripts that have files, with those.
fn scripts(world: &World) -> Vec<(Entity, String)> {
    let with_file = |script| Some((script, world.script_file(script)?.to_owned()));
    world.owners(id::<Script>()).into_iter().filter_map(with_file).collect()
}

/// Makes the world reload its scripts before the other systems of each frame, unless it does.
pub(crate) fn install(world: &mut World) -> Result<()> {
    const SYSTEM: &str = "flecs.script.ReloadScripts";
    if world.lookup(SYSTEM).is_some() {
        return Ok(());
    }
    world.import_scripts()?;
    let mut watcher = ScriptWatcher::new(world);
    let phase = world.add_phase_before("flecs.script.OnReload", builtin::ON_START)?;
    let reload = move |world: &mut World| watcher.reload_changed(world);
    let system = world.system(SYSTEM).phase(phase).while_paused().immediate(reload)?;
    [phase, system].into_iter().try_for_each(|entity| world.make_permanent(entity))
}
