//! The shell's resources as files.

use crate::Entity;
use crate::shell::ResourceStorage;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Keeps each resource in the file `<folder>/<session id>/<name>`.
///
/// A session's folder comes with its first resource and goes with its last. If another program has
/// one of that name, `-2`, `-3` and so on is appended.
#[derive(Debug)]
pub struct ResourceFolder {
    base: PathBuf,
    made: Mutex<Made>,
}

/// The folders that are this storage's to remove.
#[derive(Debug, Default)]
struct Made {
    sessions: BTreeMap<Entity, PathBuf>,
    /// The base and those above it, innermost first.
    above: Vec<PathBuf>,
}

impl ResourceFolder {
    /// A storage below this folder, which need not exist.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { base: folder.into(), made: Mutex::default() }
    }

    fn made(&self) -> MutexGuard<'_, Made> {
        self.made.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn file(&self, session: Entity, number: u64) -> io::Result<PathBuf> {
        let folder = self.made().sessions.get(&session).cloned();
        Ok(folder.ok_or(ErrorKind::NotFound)?.join(number.to_string()))
    }

    fn make_folder(&self, session: Entity) -> io::Result<PathBuf> {
        let base = std::path::absolute(&self.base)?;
        let missing: Vec<_> = base.ancestors().filter(|p| !p.exists()).map(PathBuf::from).collect();
        fs::create_dir_all(&base)?;
        self.made().above.splice(..0, missing);
        let (mut folder, mut tries) = (base.join(session.index().to_string()), 1);
        while let Err(error) = fs::create_dir(&folder) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(error);
            }
            tries += 1;
            folder = base.join(format!("{}-{tries}", session.index()));
        }
        Ok(folder)
    }
}

impl ResourceStorage for ResourceFolder {
    fn store(&self, session: Entity, number: u64, bytes: &[u8]) -> io::Result<()> {
        if !self.made().sessions.get(&session).is_some_and(|folder| folder.is_dir()) {
            let folder = self.make_folder(session)?;
            self.made().sessions.insert(session, folder);
        }
        fs::write(self.file(session, number)?, bytes).inspect_err(|_| self.remove(session, number))
    }

    fn load(&self, session: Entity, number: u64) -> io::Result<Vec<u8>> {
        fs::read(self.file(session, number)?)
    }

    // Only empty folders go, so whatever a user has put there stays.
    fn remove(&self, session: Entity, number: u64) {
        _ = self.file(session, number).and_then(fs::remove_file);
        let mut made = self.made();
        if made.sessions.get(&session).is_some_and(|folder| fs::remove_dir(folder).is_ok()) {
            made.sessions.remove(&session);
            made.above.retain(|folder| fs::remove_dir(folder).is_err());
        }
    }

    fn location(&self, session: Entity, number: u64) -> Option<String> {
        Some(self.file(session, number).ok()?.display().to_string())
    }
}
