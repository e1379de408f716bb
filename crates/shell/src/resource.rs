//! Resources: the files that commands produce, such as screenshots.

use crate::fail;
use motes_core::{Entity, Error, ErrorKind, Reflect, Result};
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

/// How many resources a session keeps. One more replaces the oldest.
pub const MAX_RESOURCES: usize = 1024;

/// What a command returns in place of a file's bytes.
#[derive(Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[motes(path = "flecs.script.shell.resource")]
#[non_exhaustive]
pub struct Resource {
    /// Counts up from 1 in each session.
    pub name: String,
    /// A media type, such as `image/png`.
    pub content_type: String,
}

impl Resource {
    /// The [`Output::type_path`](crate::Output::type_path) of a resource.
    #[doc(hidden)]
    pub const TYPE_PATH: &str = "flecs.script.shell.resource";
}

/// Where the bytes of resources are kept. The shell only asks for what it has stored.
pub trait ResourceStorage: Send + Sync {
    /// Keeps the bytes of a session's resource.
    fn store(&self, session: Entity, number: u64, bytes: &[u8]) -> io::Result<()>;

    /// Gives them back.
    fn load(&self, session: Entity, number: u64) -> io::Result<Vec<u8>>;

    /// Drops them. Each resource gets here, at the latest when its session or world ends.
    fn remove(&self, session: Entity, number: u64);

    /// Where a user can find them, such as a file's path.
    fn location(&self, _session: Entity, _number: u64) -> Option<String> {
        None
    }
}

/// The storage of a world that has no files.
#[derive(Default)]
pub(crate) struct Memory(Mutex<BTreeMap<(Entity, u64), Vec<u8>>>);

impl Memory {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<(Entity, u64), Vec<u8>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ResourceStorage for Memory {
    fn store(&self, session: Entity, number: u64, bytes: &[u8]) -> io::Result<()> {
        self.lock().insert((session, number), bytes.to_vec());
        Ok(())
    }

    fn load(&self, session: Entity, number: u64) -> io::Result<Vec<u8>> {
        self.lock().get(&(session, number)).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn remove(&self, session: Entity, number: u64) {
        self.lock().remove(&(session, number));
    }
}

/// Bytes in a storage. They go with the last copy of the session's component, however that ends.
struct Stored {
    storage: Arc<dyn ResourceStorage>,
    session: Entity,
    number: u64,
    resource: Resource,
}

impl Drop for Stored {
    fn drop(&mut self) {
        self.storage.remove(self.session, self.number);
    }
}

/// A session's resources, oldest first.
#[derive(Clone, Default)]
pub(crate) struct Resources {
    kept: VecDeque<Arc<Stored>>,
    made: u64,
}

impl Resources {
    pub(crate) fn made(&self) -> u64 {
        self.made
    }

    /// Takes back those that came after the first `made`.
    pub(crate) fn rewind(&mut self, made: u64) {
        self.kept.retain(|stored| stored.number <= made);
        self.made = made.min(self.made);
    }

    pub(crate) fn add(
        &mut self,
        storage: Arc<dyn ResourceStorage>,
        session: Entity,
        content_type: &str,
        bytes: &[u8],
    ) -> Result<Resource> {
        // It becomes an HTTP header.
        if !content_type.contains('/') || content_type.contains(|c| !matches!(c, ' '..='~')) {
            let message = format!("{content_type:?} is not a content type, such as image/png");
            return fail(ErrorKind::Invalid, message);
        }
        let number = self.made + 1;
        storage.store(session, number, bytes).map_err(|error| unusable("store", number, &error))?;
        let resource = Resource { name: number.to_string(), content_type: content_type.to_owned() };
        self.made = number;
        self.kept.push_back(Arc::new(Stored {
            storage,
            session,
            number,
            resource: resource.clone(),
        }));
        if self.kept.len() > MAX_RESOURCES {
            self.kept.pop_front();
        }
        Ok(resource)
    }

    pub(crate) fn read(&self, session: Entity, name: &str) -> Result<(Resource, Vec<u8>)> {
        let Stored { storage, number, resource, .. } = self.find(session, name)?;
        let bytes =
            storage.load(session, *number).map_err(|error| unusable("read", *number, &error))?;
        Ok((resource.clone(), bytes))
    }

    pub(crate) fn location(&self, session: Entity, name: &str) -> Option<String> {
        let stored = self.find(session, name).ok()?;
        stored.storage.location(session, stored.number)
    }

    /// A copy of a session's entity has no part in the resources of the original.
    fn find(&self, session: Entity, name: &str) -> Result<&Stored> {
        match self.kept.iter().find(|it| it.session == session && it.resource.name == name) {
            Some(stored) => Ok(stored),
            None => fail(ErrorKind::Missing, format!("session {session} has no resource '{name}'")),
        }
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.kept.iter().map(|stored| &stored.resource)).finish()
    }
}

fn unusable(verb: &str, number: u64, error: &io::Error) -> Error {
    let is_gone = error.kind() == io::ErrorKind::NotFound;
    let kind = if is_gone { ErrorKind::Missing } else { ErrorKind::Other };
    Error::new(kind, format!("can't {verb} resource {number}: {error}"))
}
