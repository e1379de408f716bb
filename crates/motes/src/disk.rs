//! Writing a file so that a crash leaves the earlier one whole.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Creates or replaces a file in one step: it is written beside its target, flushed and renamed.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = follow_links(path)?;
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

/// The real path of a file that need not exist, though its folder must.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    path.canonicalize().or_else(|error| match (error.kind(), path.parent(), path.file_name()) {
        (ErrorKind::NotFound, Some(folder), Some(name)) if !path.is_symlink() => {
            Ok(folder.canonicalize()?.join(name))
        }
        _ => Err(error),
    })
}
