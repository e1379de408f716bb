//! The files that commands may write, which the host supplies.

use crate::resource::{Memory, ResourceStorage};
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

/// Where the next resource goes.
#[derive(Default)]
pub(crate) struct Chosen(pub(crate) Option<Arc<dyn ResourceStorage>>);

pub(crate) fn resource_storage(world: &mut World) -> Arc<dyn ResourceStorage> {
    let chosen = world.state_mut::<Chosen>().0.clone();
    let storage = chosen.or_else(|| world.state::<Supplied>()?.0.as_ref()?.resource_storage());
    let storage = storage.unwrap_or_else(|| Arc::new(Memory::default()));
    world.state_mut::<Chosen>().0.insert(storage).clone()
}

/// The files that commands and requests have loaded, as through an edit that adds an `include`.
#[derive(Default)]
struct Untrusted(BTreeSet<String>);

fn script_files(world: &World) -> BTreeSet<(Entity, String)> {
    let with_file = |script| Some((script, world.script_file(script)?.to_owned()));
    world.owners(id::<Script>()).into_iter().filter_map(with_file).collect()
}

/// Runs a command or a request, and remembers the files that scripts get by it.
pub fn noting_loads<T>(world: &mut World, command: impl FnOnce(&mut World) -> T) -> T {
    let before = script_files(world);
    let result = command(world);
    let brought = script_files(world).into_iter().filter(|file| !before.contains(file));
    world.state_mut::<Untrusted>().0.extend(brought.map(|(_, file)| file));
    result
}

/// Whether it was the application that chose a script's file, which may then be anywhere.
pub fn is_trusted(world: &World, file: &str) -> bool {
    world.state::<Untrusted>().is_none_or(|untrusted| !untrusted.0.contains(file))
}
