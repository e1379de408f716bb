//! Writing a file so that a crash leaves the earlier one whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The start and the end of a file's name while it is being written.
const UNFINISHED: (&str, &str) = (".motes-", ".unfinished");

/// Creates or replaces a file in one step: it is written beside its target, flushed and renamed.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = follow_links(path)?;
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a file"));
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let folder = path.parent().unwrap_or(&path);
    remove_leftovers(folder);
    let mut new = tempfile::Builder::new()
        .prefix(UNFINISHED.0)
        .suffix(UNFINISHED.1)
        .make_in(folder, create_locked)?;
    old.map(|old| new.as_file().set_permissions(old.permissions())).transpose()?;
    new.write_all(contents)?;
    new.as_file().sync_all()?;
    // Unlike `persist`, this can replace a file that a reader has open on Windows.
    fs::rename(new.path(), &path)?;
    new.disable_cleanup(true);
    drop(new);
    // The new name outlasts a power cut once its folder is flushed. Windows and some file systems
    // can't do that, and the file is in place either way.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// Made as any new file is, since a temporary one would be for its owner alone. The lock tells others
/// that its writer is alive.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Where there are no locks, nothing is taken for a leftover.
    _ = file.lock();
    // If it was taken for one before it was locked, this error has another name tried.
    if path.try_exists()? { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
}

/// Removes the unfinished files of writers that have died.
fn remove_leftovers(folder: &Path) {
    let is_unfinished = |name: &str| name.starts_with(UNFINISHED.0) && name.ends_with(UNFINISHED.1);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_unfinished)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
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
