//! The files that commands may write, which the host supplies.

use crate::ResourceStorage;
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

    /// Where resources go, unless the application chooses a storage.
    fn resource_storage(&self) -> Option<Arc<dyn ResourceStorage>> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Supplied(pub(crate) Option<Box<dyn Files>>);
