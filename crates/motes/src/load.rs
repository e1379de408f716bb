//! Loading scripts from disk.

use crate::script::{Naming, Scripts};
use crate::{Entity, Error, ErrorKind, Result, World};
use std::path::Path;

/// Lets a [`World`] load scripts from disk.
pub trait LoadScript: motes_core::OnlyWorld {
    /// Runs a file as a managed script, and returns the script's entity. That has the file's name
    /// without its folder, if no other entity does.
    ///
    /// From then on the world's [script reader](Scripts::set_script_reader) is the file system, and
    /// its shell saves to the working directory unless it was given other files. With the feature
    /// `watch`, each frame starts by reloading the scripts whose files have changed.
    ///
    /// Fails if the file can't be read, or if the script is left with an error. Such a script
    /// stays in the world, where it can be corrected and reloaded.
    fn load_script(&mut self, path: impl AsRef<Path>) -> Result<Entity>;
}

impl LoadScript for World {
    fn load_script(&mut self, path: impl AsRef<Path>) -> Result<Entity> {
        let path = path.as_ref();
        let not_text = || Error::new(ErrorKind::Invalid, format!("the path {path:?} is not UTF-8"));
        use_disk(self)?;
        let source = self.read_script(path.to_str().ok_or_else(not_text)?)?;
        let script = self.add_script(&source, Naming::WithoutFolder)?;
        match self.script_error(script) {
            Some(error) => Err(Error::new(ErrorKind::Invalid, error)),
            None => Ok(script),
        }
    }
}

fn use_disk(world: &mut World) -> Result<()> {
    #[cfg(feature = "watch")]
    crate::watch::install(world)?;
    #[cfg(not(feature = "watch"))]
    world.set_script_reader(|file| crate::read_file(file));
    #[cfg(feature = "shell")]
    {
        use crate::shell::Sessions;
        if world.shell_files().is_none() {
            world.set_shell_files(crate::RootFolder::new("."));
        }
    }
    Ok(())
}
