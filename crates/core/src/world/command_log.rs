//! Recording the commands that are applied.

use crate::{AnyId, Bundle, Entity, Id, World};
use std::any::TypeId;

/// What a queued command does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommandKind {
    /// Spawns an entity.
    New,
    /// Deletes an entity.
    Delete,
    /// Adds an id.
    Add,
    /// Sets a value.
    Set,
    /// Removes an id.
    Remove,
    /// Reports a value as changed.
    Modified,
    /// Switches an id on.
    Enable,
    /// Switches an id off.
    Disable,
    /// Removes all ids.
    Clear,
    /// Renames an entity.
    Name,
    /// Runs a job.
    Job,
}

/// One command that was applied, from [`World::take_command_log`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoggedCommand {
    /// What it did.
    pub kind: CommandKind,
    /// Whom it was for. It is null for a job, and may have died since.
    pub entity: Entity,
    /// The id, or the null one. A command with several has an entry for each.
    pub id: Id,
    /// The system after which it was applied, or the null entity.
    pub system: Entity,
}

#[derive(Default)]
struct Log {
    commands: Vec<LoggedCommand>,
    room: usize,
}

impl World {
    /// Starts to record queued commands as they are applied, up to `most` of them.
    pub fn start_command_log(&mut self, most: usize) {
        *self.state_mut() = Log { commands: Vec::new(), room: most };
        self.flush.is_logging = true;
    }

    /// Stops recording, and returns the commands in the order they were applied.
    pub fn take_command_log(&mut self) -> Vec<LoggedCommand> {
        self.flush.is_logging = false;
        std::mem::take(self.state_mut::<Log>()).commands
    }

    #[inline(always)]
    pub(crate) fn log_command(&mut self, kind: CommandKind, entity: Entity, id: impl Into<AnyId>) {
        if self.flush.is_logging {
            self.log(kind, entity, id.into());
        }
    }

    #[inline(always)]
    pub(crate) fn log_bundle<B: Bundle>(&mut self, entity: Entity) {
        if self.flush.is_logging {
            self.log_parts(entity, B::register);
        }
    }

    #[cold]
    fn log_parts(
        &mut self,
        entity: Entity,
        register: fn(&mut World, &mut Vec<TypeId>) -> crate::Result<()>,
    ) {
        let mut parts = Vec::new();
        // The command itself goes on to report a type that can't be registered.
        _ = register(self, &mut parts);
        for part in parts {
            let part = self.registered(part).map_or(Entity::NULL, |known| known.entity);
            self.log(CommandKind::Set, entity, part.into());
        }
    }

    #[cold]
    fn log(&mut self, kind: CommandKind, entity: Entity, id: AnyId) {
        let id = id.register(self).unwrap_or(Id::NULL);
        let (system, log) = (self.flush.system, self.state_mut::<Log>());
        if log.commands.len() < log.room {
            log.commands.push(LoggedCommand { kind, entity, id, system });
        }
    }
}
