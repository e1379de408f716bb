//! Sessions: where a user stands in the hierarchy, and what they ran.

use crate::resource::Resources;
use crate::{Output, alive, valid_scope};
use motes_core::{Component, Entity, Error, ErrorKind, Reflect, Result, Spawn, World};
use std::collections::VecDeque;

/// The parent of the sessions that are not opened on a given entity.
const SESSIONS: &str = "script.shell.sessions";

/// How much text a history holds. Past that its oldest commands go, though never the last.
pub const MAX_HISTORY_BYTES: usize = 64 << 20;

/// How a session starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SessionOptions {
    /// The entity that becomes the session. By default it is a new, `Local` child of
    /// `script.shell.sessions`.
    pub entity: Option<Entity>,
    /// The first scope. By default it is the root.
    pub scope: Entity,
    /// How many commands the history keeps. By default, 256.
    pub history_size: usize,
}

impl Default for SessionOptions {
    fn default() -> Self {
        Self { entity: None, scope: Entity::NULL, history_size: 256 }
    }
}

/// Makes an entity a session of the shell.
#[derive(Component, Reflect, Clone, Debug)]
#[motes(path = "flecs.script.shell.CommandSession", traits(Local, DontInherit))]
pub struct CommandSession {
    /// Where names are looked for first.
    pub(crate) scope: Entity,
    #[motes(skip)]
    history: VecDeque<HistoryEntry>,
    #[motes(skip)]
    history_size: usize,
    #[motes(skip)]
    history_bytes: usize,
    #[motes(skip)]
    pub(crate) resources: Resources,
    /// How often the history was cleared, so that the command that did it stays out too.
    #[motes(skip)]
    pub(crate) clears: u64,
}

/// One command that a session ran.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// The command as it was typed.
    pub command: String,
    /// The path of the scope that it ran in; `#0` for the root.
    pub scope: String,
    /// What it returned.
    pub result: Option<Output>,
    /// Why it failed, if it did.
    pub errors: Vec<String>,
}

impl HistoryEntry {
    fn bytes(&self) -> usize {
        let result = self.result.as_ref().map_or(0, |output| output.json().len());
        self.command.len() + result + self.errors.iter().map(String::len).sum::<usize>()
    }
}

impl CommandSession {
    fn new(SessionOptions { scope, history_size, .. }: &SessionOptions) -> Self {
        Self {
            scope: *scope,
            history: VecDeque::new(),
            history_size: *history_size,
            history_bytes: 0,
            resources: Resources::default(),
            clears: 0,
        }
    }

    /// The last commands, oldest first, failed ones included.
    pub fn history(&self) -> impl ExactSizeIterator<Item = &HistoryEntry> + DoubleEndedIterator {
        self.history.iter()
    }

    pub(crate) fn record(&mut self, entry: HistoryEntry) {
        self.history_bytes += entry.bytes();
        self.history.push_back(entry);
        while self.history.len() > self.history_size
            || (self.history_bytes > MAX_HISTORY_BYTES && self.history.len() > 1)
        {
            self.history_bytes -= self.history.pop_front().map_or(0, |entry| entry.bytes());
        }
    }

    pub(crate) fn clear_history(&mut self) {
        self.history.clear();
        self.history_bytes = 0;
        self.clears += 1;
    }
}

impl Default for CommandSession {
    fn default() -> Self {
        Self::new(&SessionOptions::default())
    }
}

pub(crate) fn open(world: &mut World, options: &SessionOptions) -> Result<Entity> {
    valid_scope(world, options.scope)?;
    options.entity.map(|entity| alive(world, entity)).transpose()?;
    let session = CommandSession::new(options);
    if let Some(entity) = options.entity {
        return world.set(entity, session).map(|()| entity);
    }
    let parent = world.ensure_path(Entity::NULL, SESSIONS, &Spawn::new().definition())?;
    world.spawn_with(&Spawn::new().parent(parent).local(), session)
}

pub(crate) fn get(world: &World, session: Entity) -> Result<&CommandSession> {
    world.get(session).ok_or_else(|| not_open(session))
}

pub(crate) fn get_mut(world: &mut World, session: Entity) -> Result<&mut CommandSession> {
    world.get_mut(session).ok_or_else(|| not_open(session))
}

/// The root, once the scope's entity is gone.
pub(crate) fn scope(world: &World, session: Entity) -> Result<Entity> {
    Ok(alive(world, get(world, session)?.scope).unwrap_or(Entity::NULL))
}

fn not_open(session: Entity) -> Error {
    let message = match session {
        Entity::NULL => "a command can only be run from a shell's session".to_owned(),
        _ => format!("entity {session} is not an open session"),
    };
    Error::new(ErrorKind::Missing, message)
}
