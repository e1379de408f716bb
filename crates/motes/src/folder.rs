//! The folder on disk that the shell's commands may write to.

mod resources;

pub use resources::ResourceFolder;

use crate::shell::{Files, ResourceStorage};
use std::fs;
use std::io::{self, ErrorKind, Write};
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
        let path = follow_links(path.as_ref())?;
        let permissions = fs::metadata(&path).map(|old| old.permissions()).ok();
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Made as any new file is, since a temporary one would be for its owner alone.
        let folder = path.parent().unwrap_or(&path);
        let mut new = tempfile::Builder::new().make_in(folder, |new| fs::File::create_new(new))?;
        permissions.map(|permissions| new.as_file().set_permissions(permissions)).transpose()?;
        new.write_all(contents)?;
        new.as_file().sync_all()?;
        new.persist(&path).map(drop).map_err(|failure| failure.error)
    }

    fn resource_storage(&self) -> Option<Arc<dyn ResourceStorage>> {
        Some(Arc::new(ResourceFolder::new(".flecs/shell")))
    }
}

/// The real path of a file that need not exist, though its folder must.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    path.canonicalize().or_else(|error| match (error.kind(), path.parent(), path.file_name()) {
        (ErrorKind::NotFound, Some(folder), Some(name)) if !path.is_symlink() => {
            Ok(folder.canonicalize()?.join(name))
        }
        _ => Err(error),
    })
}
