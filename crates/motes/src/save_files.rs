//! Saves as files.

use crate::save::{Encoding, Report, Save, Saves};
use crate::{Error, ErrorKind, Result, World};
use std::path::Path;

/// Saving to a file, and loading from one.
pub trait SaveFiles: motes_core::OnlyWorld {
    /// Writes [`Saves::save`] to a file: as JSON if its name ends in `.json`, and otherwise binary. After a
    /// failure or a crash, an earlier file is still whole.
    fn save_file(&self, path: impl AsRef<Path>) -> Result<()>;

    /// [`Saves::load`], from a file in either encoding.
    fn load_file(&mut self, path: impl AsRef<Path>) -> Result<Report>;
}

fn about(path: &Path, kind: ErrorKind, problem: impl std::fmt::Display) -> Error {
    Error::new(kind, format!("{}: {problem}", path.display()))
}

impl SaveFiles for World {
    fn save_file(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let encoding = Encoding::of_file(&path.to_string_lossy()).unwrap_or(Encoding::Binary);
        let written = crate::disk::replace(path, &self.save()?.to_bytes(encoding)?);
        written.map_err(|error| about(path, ErrorKind::Other, error))
    }

    fn load_file(&mut self, path: impl AsRef<Path>) -> Result<Report> {
        let path = path.as_ref();
        // A save of any size can be written, so it must load.
        let bytes =
            crate::read::read_up_to(path, u64::MAX).map_err(|error| match error.kind() {
                std::io::ErrorKind::NotFound => about(path, ErrorKind::Missing, error),
                _ => about(path, ErrorKind::Other, error),
            })?;
        let loaded = Save::from_bytes(&bytes).and_then(|save| self.load(&save));
        loaded.map_err(|error| about(path, error.kind(), error))
    }
}
