//! Unix-like commands on a running world, with the entity hierarchy as the file system.
//!
//! Lines go in and JSON comes out; terminals and sockets are the application's business.
//!
//! ```
//! use motes_core::World;
//! use motes_shell::{SessionOptions, Sessions};
//!
//! let mut world = World::new();
//! let session = world.open_session(&SessionOptions::default())?;
//! let reply = world.run_line(session, "new fleet; cd fleet; new argo");
//! assert_eq!(reply.outputs().last().unwrap().json(), r#""fleet.argo""#);
//! # Ok::<(), motes_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod argument;
mod commands;
mod complete;
mod console;
mod custom;
mod edit;
mod files;
mod layout;
mod line;
mod lookup;
mod module;
mod output;
mod resource;
mod session;

pub use complete::{Candidate, Completions, MAX_CANDIDATES, is_complete};
pub use console::{Console, Key, MAX_SCROLLBACK, Screen, prompt};
pub use custom::{Append, Caller, Command};
pub use edit::MAX_EDIT_GROWTH;
pub use files::Files;
#[doc(hidden)]
pub use files::{is_trusted, noting_loads};
pub use layout::{Layout, Row, Style};
pub use line::Reply;
pub use lookup::Shell;
pub use output::Output;
pub use resource::{MAX_RESOURCES, Resource, ResourceStorage};
pub use session::{CommandSession, HistoryEntry, MAX_HISTORY_BYTES, SessionOptions};

use motes_core::{Entity, Error, ErrorKind, Result, World};
use motes_script::Function;
use std::sync::Arc;

/// The shell's operations on a [`World`]. Call them between frames.
pub trait Sessions: motes_core::OnlyWorld {
    /// Adds `flecs.script.shell` and its commands, unless they are there. The other methods that
    /// need it do so themselves.
    fn import_shell(&mut self) -> Result<()>;

    /// Opens a session, which changes nothing in the simulation. Deleting the entity closes it.
    fn open_session(&mut self, options: &SessionOptions) -> Result<Entity>;

    /// Runs the commands of a line in order, up to the first that fails.
    fn run_line(&mut self, session: Entity, line: &str) -> Reply;

    /// A session's scope; the null entity is the root. A command finds its session in
    /// [`Call::context`](motes_script::Call::context).
    fn session_scope(&self, session: Entity) -> Result<Entity>;

    /// What can be typed at a byte offset of a line: commands, paths, components, members and
    /// constants. It runs nothing.
    fn complete(&self, session: Entity, line: &str, cursor: usize) -> Completions;

    /// Defines a function, usually a [`Command`], at a path such as `game.commands.spawn`, and
    /// adds its scope to the command paths.
    fn add_command(&mut self, path: &str, command: Function) -> Result<Entity>;

    /// Makes the functions in a scope commands, after those there are. To override those instead,
    /// put the scope at the front of [`Shell::command_paths`].
    fn add_command_path(&mut self, scope: Entity) -> Result<()>;

    /// Lets commands write files. Until then they can't.
    fn set_shell_files(&mut self, files: impl Files + 'static);

    /// Where commands write files.
    fn shell_files(&self) -> Option<&dyn Files>;

    /// Stores a file that a command has produced, for as long as the session is open.
    fn add_resource(
        &mut self,
        session: Entity,
        content_type: &str,
        bytes: &[u8],
    ) -> Result<Resource>;

    /// A resource of this session, with its bytes.
    fn read_resource(&self, session: Entity, name: &str) -> Result<(Resource, Vec<u8>)>;

    /// Where a user can find a resource, if its storage has such a place.
    #[doc(hidden)]
    fn resource_location(&self, session: Entity, name: &str) -> Option<String>;

    /// Chooses where resources go from now on. By default that is [`Files::resource_storage`], or
    /// else memory.
    fn set_resource_storage(&mut self, storage: impl ResourceStorage + 'static);
}

impl Sessions for World {
    fn import_shell(&mut self) -> Result<()> {
        module::import(self)
    }

    fn open_session(&mut self, options: &SessionOptions) -> Result<Entity> {
        module::import(self)?;
        session::open(self, options)
    }

    fn run_line(&mut self, session: Entity, line: &str) -> Reply {
        line::run(self, session, line)
    }

    fn session_scope(&self, session: Entity) -> Result<Entity> {
        session::scope(self, session)
    }

    fn complete(&self, session: Entity, line: &str, cursor: usize) -> Completions {
        complete::complete(self, session, line, cursor)
    }

    fn add_command(&mut self, path: &str, command: Function) -> Result<Entity> {
        custom::add(self, path, command)
    }

    fn add_command_path(&mut self, scope: Entity) -> Result<()> {
        module::import(self)?;
        lookup::add_command_path(self, scope)
    }

    fn set_shell_files(&mut self, files: impl Files + 'static) {
        self.state_mut::<files::Supplied>().0 = Some(Box::new(files));
    }

    fn shell_files(&self) -> Option<&dyn Files> {
        self.state::<files::Supplied>()?.0.as_deref()
    }

    fn add_resource(
        &mut self,
        session: Entity,
        content_type: &str,
        bytes: &[u8],
    ) -> Result<Resource> {
        let storage = files::resource_storage(self);
        session::get_mut(self, session)?.resources.add(storage, session, content_type, bytes)
    }

    fn read_resource(&self, session: Entity, name: &str) -> Result<(Resource, Vec<u8>)> {
        session::get(self, session)?.resources.read(session, name)
    }

    fn resource_location(&self, session: Entity, name: &str) -> Option<String> {
        session::get(self, session).ok()?.resources.location(session, name)
    }

    fn set_resource_storage(&mut self, storage: impl ResourceStorage + 'static) {
        self.state_mut::<files::Chosen>().0 = Some(Arc::new(storage));
    }
}

#[cold]
fn fail<T>(kind: ErrorKind, message: impl Into<String>) -> Result<T> {
    Err(Error::new(kind, message))
}

fn alive(world: &World, entity: Entity) -> Result<Entity> {
    if !world.is_alive(entity) {
        return fail(ErrorKind::Dead, format!("entity {entity} is not alive"));
    }
    Ok(entity)
}

/// A scope is a live entity, or the root.
fn valid_scope(world: &World, scope: Entity) -> Result<Entity> {
    if scope.is_null() { Ok(scope) } else { alive(world, scope) }
}
