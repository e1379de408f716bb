//! The files that commands may write, which the host supplies.

use crate::ResourceStorage;
use motes_core::{Entity, World, id};
use motes_script::{Script, Scripts};
use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

/// Where commands put files. A command can come from the network, so its names are not trusted.
pub trait Files: Send {
    /// The path for a name that a command was given. It fails unless the file would be inside the
    /// shell's root folder, with links followed.
    fn locate(&self, name: &str) -> io::Result<String>;

    /// Creates or replaces a file in one step. The path is from [`Files::locate`], or is one that
    /// the application loaded.
    fn replace(&self, path: &str, contents: &[u8]) -> io::Result<()>;

    /// The content of a file whose path is from [`Files::locate`]. Without it, nothing can be loaded.
    fn read(&self, _path: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Where resources go, unless the application chooses a storage.
    fn resource_storage(&self) -> Option<Arc<dyn ResourceStorage>> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Supplied(pub(crate) Option<Box<dyn Files>>);

/// The files that commands have loaded, as through an edit that adds an `include`.
#[derive(Default)]
struct Untrusted(BTreeSet<String>);

/// Runs a command, and remembers the files of the scripts that it brings.
pub(crate) fn noting_loads<T>(world: &mut World, command: impl FnOnce(&mut World) -> T) -> T {
    let before: BTreeSet<Entity> = world.owners(id::<Script>()).into_iter().collect();
    let result = command(world);
    for script in world.owners(id::<Script>()).into_iter().filter(|it| !before.contains(it)) {
        let file = world.script_file(script).map(str::to_owned);
        world.state_mut::<Untrusted>().0.extend(file);
    }
    result
}

/// Whether it was the application that chose a script's file, which may then be anywhere.
pub(crate) fn is_trusted(world: &World, file: &str) -> bool {
    world.state::<Untrusted>().is_none_or(|untrusted| !untrusted.0.contains(file))
}
