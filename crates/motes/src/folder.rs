//! The folder on disk that the shell's commands may write to.

mod resources;

pub use resources::ResourceFolder;

use crate::disk::follow_links;
use crate::shell::{Files, ResourceStorage};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Keeps the file names in the shell's commands inside a folder, and replaces files by renaming.
#[derive(Clone, Debug)]
pub struct RootFolder(PathBuf);

impl RootFolder {
    /// Names are relative to this folder. `"."` is the working directory.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }
}

impl Files for RootFolder {
    fn locate(&self, name: &str) -> io::Result<String> {
        let refusal = |why| Err(io::Error::new(ErrorKind::PermissionDenied, why));
        let path = self.0.join(name);
        let real = follow_links(&path)?;
        if !real.starts_with(Path::new(".").join(&self.0).canonicalize()?) {
            return refusal("it is outside the shell's root folder");
        }
        if real.extension() != path.extension() {
            return refusal("it is a link to another kind of file");
        }
        match path.strip_prefix(".").unwrap_or(&path).to_str() {
            Some(path) => Ok(path.to_owned()),
            None => refusal("the path of the shell's root folder is not UTF-8"),
        }
    }

    fn replace(&self, path: &str, contents: &[u8]) -> io::Result<()> {
        crate::disk::replace(path.as_ref(), contents)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        // Reading a pipe could wait for ever.
        match fs::metadata(path)?.is_file() {
            true => fs::read(path),
            false => Err(io::Error::new(ErrorKind::InvalidInput, "it is not a file")),
        }
    }

    fn resource_storage(&self) -> Option<Arc<dyn ResourceStorage>> {
        Some(Arc::new(ResourceFolder::new(".flecs/shell")))
    }
}
