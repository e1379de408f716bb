//! A world of the program's own, with a session on it.

use crate::display::Display;
use crate::target::{POLL_PERIOD, Target};
use crate::terminal::{Outcome, all_clear};
use motes::shell::{Completions, SessionOptions, Sessions};
use motes::{Entity, Pacer, ScriptWatcher, World};
use std::time::Duration;

/// The rate at which worlds run, and for which `--frames` stands.
pub(crate) const FPS: f32 = 60.0;

pub(crate) struct Local {
    world: World,
    /// Opened by the first line.
    session: Entity,
    /// Without one, the world runs no frames.
    pacer: Option<Pacer>,
    watcher: Option<ScriptWatcher>,
}

impl Local {
    pub(crate) fn resting(world: World) -> Self {
        Self { world, session: Entity::NULL, pacer: None, watcher: None }
    }

    pub(crate) fn running(world: World) -> Outcome<Self> {
        Ok(Self { pacer: Some(Pacer::new(FPS)?), ..Self::resting(world) })
    }

    pub(crate) fn watching(self, watcher: Option<ScriptWatcher>) -> Self {
        Self { watcher, ..self }
    }

    /// A session is an entity, so a command can delete it.
    fn session(&mut self) -> Outcome<Entity> {
        if self.world.session_scope(self.session).is_err() {
            self.session = self.world.open_session(&SessionOptions::default())?;
        }
        Ok(self.session)
    }
}

impl Target for Local {
    fn run(&mut self, line: &str, display: &Display) -> Outcome {
        let session = self.session()?;
        let reply = self.world.run_line(session, line);
        let shown = reply.outputs().try_for_each(|output| {
            display.result(None, output.type_path(), output.json())?;
            let Some(name) = Display::resource_name(output.type_path(), output.json()) else {
                return Ok(());
            };
            if !display.keeps_resources() {
                display.passing_resource(self.world.resource_location(session, &name));
                return Ok(());
            }
            let (resource, bytes) = self.world.read_resource(session, &name)?;
            display.keep_resource(None, &resource.content_type, &bytes)
        });
        all_clear(reply.errors).and(shown)
    }

    fn scope(&self) -> String {
        self.world.path(self.world.session_scope(self.session).unwrap_or_default())
    }

    fn complete(&mut self, typed: &str) -> Completions {
        let session = self.session().unwrap_or_default();
        self.world.complete(session, typed, typed.len())
    }

    fn idle(&mut self) -> Duration {
        if let Some(watcher) = &mut self.watcher {
            watcher.reload_changed(&mut self.world);
        }
        let Some(pacer) = &mut self.pacer else { return POLL_PERIOD };
        if pacer.remaining().is_zero() {
            pacer.frame(&mut self.world);
        }
        pacer.remaining()
    }

    fn has_quit(&self) -> bool {
        self.world.has_quit()
    }
}
