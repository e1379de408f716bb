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
mod edit;
mod files;
mod line;
mod module;
mod output;
mod session;

pub use edit::MAX_EDIT_GROWTH;
pub use files::Files;
pub use line::Reply;
pub use module::Shell;
pub use output::Output;
pub use session::{CommandSession, HistoryEntry, SessionOptions};

use motes_core::{Entity, Error, ErrorKind, Result, World};

/// The shell's operations on a [`World`]. Call them between frames.
pub trait Sessions {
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

    /// Makes the functions in a scope commands, after those there are. To override those instead,
    /// put the scope at the front of [`Shell::command_paths`].
    fn add_command_path(&mut self, scope: Entity) -> Result<()>;

    /// Lets commands write files. Until then they can't.
    fn set_shell_files(&mut self, files: impl Files + 'static);

    /// Where commands write files.
    fn shell_files(&self) -> Option<&dyn Files>;
}

impl Sessions for World {
    fn import_shell(&mut self) -> Result<()> {
        module::import(self)
    }

    fn open_session(&mut self, options: &SessionOptions) -> Result<Entity> {
        session::open(self, options)
    }

    fn run_line(&mut self, session: Entity, line: &str) -> Reply {
        line::run(self, session, line)
    }

    fn session_scope(&self, session: Entity) -> Result<Entity> {
        session::scope(self, session)
    }

    fn add_command_path(&mut self, scope: Entity) -> Result<()> {
        module::add_command_path(self, scope)
    }

    fn set_shell_files(&mut self, files: impl Files + 'static) {
        self.state_mut::<files::Supplied>().0 = Some(Box::new(files));
    }

    fn shell_files(&self) -> Option<&dyn Files> {
        self.state::<files::Supplied>()?.0.as_deref()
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
