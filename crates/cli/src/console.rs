//! A world with a session on it, whose results are printed.

use crate::terminal::{self, Outcome};
use crate::{FPS, files};
use motes::shell::{SessionOptions, Sessions};
use motes::{Entity, Pacer, ScriptWatcher, World};
use motes_syntax::printable;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

/// How often a world that runs no frames looks for saved files.
const WATCH_PERIOD: Duration = Duration::from_millis(20);

/// What the world does while there is no line to run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Waiting {
    Runs,
    Rests,
}

pub(crate) struct Console {
    world: World,
    session: Entity,
    pacer: Pacer,
    watcher: Option<ScriptWatcher>,
}

impl Console {
    pub(crate) fn open(mut world: World) -> Outcome<Self> {
        let session = world.open_session(&SessionOptions::default())?;
        Ok(Self { world, session, pacer: Pacer::new(FPS)?, watcher: None })
    }

    pub(crate) fn watching(self, watcher: Option<ScriptWatcher>) -> Self {
        Self { watcher, ..self }
    }

    pub(crate) fn run(&mut self, line: &str) -> Outcome {
        // A session is an entity, so a command can delete it.
        if self.world.session_scope(self.session).is_err() {
            self.session = self.world.open_session(&SessionOptions::default())?;
        }
        let reply = self.world.run_line(self.session, line);
        let printed = reply.outputs().try_for_each(|output| terminal::print_json(output.json()));
        files::all_clear(reply.errors).and(printed)
    }

    pub(crate) fn prompt(&self) -> String {
        match self.world.session_scope(self.session) {
            Ok(Entity::NULL) | Err(_) => "$ ".to_owned(),
            Ok(scope) => format!("{}$ ", printable(&self.world.path(scope))),
        }
    }

    pub(crate) fn has_quit(&self) -> bool {
        self.world.has_quit()
    }

    /// The next message. There is none once the sender is gone, or the world has quit.
    pub(crate) fn wait_for<T>(&mut self, messages: &Receiver<T>, waiting: Waiting) -> Option<T> {
        while !self.has_quit() {
            match &mut self.watcher {
                Some(watcher) => watcher.reload_changed(&mut self.world),
                None if waiting == Waiting::Rests => return messages.recv().ok(),
                None => {}
            }
            let runs = waiting == Waiting::Runs;
            if runs && self.pacer.remaining().is_zero() {
                self.pacer.frame(&mut self.world);
            }
            match messages.recv_timeout(if runs { self.pacer.remaining() } else { WATCH_PERIOD }) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
        None
    }
}
