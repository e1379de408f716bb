//! What runs between frames, outside any system.

use crate::builtin::SERVICE;
use crate::{Entity, Result, World};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

type Callback = Box<dyn FnMut(&mut World) + Send>;

#[derive(Clone, Copy, PartialEq)]
enum When {
    EachProgress,
    EachFrame,
}

struct Service {
    /// Null once it is deleted.
    entity: Entity,
    when: When,
    /// None while it runs.
    callback: Option<Callback>,
}

#[derive(Default)]
pub(super) struct Services {
    /// Oldest first. Entries stay in their places while any of them runs.
    all: Vec<Service>,
    running: usize,
}

impl Services {
    pub(super) fn forget(&mut self, entity: Entity) -> Option<Callback> {
        let service = self.all.iter_mut().find(|service| service.entity == entity)?;
        service.entity = Entity::NULL;
        service.callback.take()
    }
}

impl World {
    /// Calls a function at the end of each [`World::progress`], paused or not. This is where shells and
    /// servers answer. It runs outside any frame, so it may step, take snapshots and restore them.
    ///
    /// Its entity is `Local`, and deleting that ends it. Disabling does not, so that no request can
    /// cut off the server that would take the next.
    pub fn add_service(
        &mut self,
        path: &str,
        serve: impl FnMut(&mut World) + Send + 'static,
    ) -> Result<Entity> {
        self.enlist(path, When::EachProgress, Box::new(serve))
    }

    /// The same, but after each frame that ran, however it was started, and not in a pause.
    pub fn after_each_frame(
        &mut self,
        path: &str,
        callback: impl FnMut(&mut World) + Send + 'static,
    ) -> Result<Entity> {
        self.enlist(path, When::EachFrame, Box::new(callback))
    }

    fn enlist(&mut self, path: &str, when: When, callback: Callback) -> Result<Entity> {
        let entity = self.define_member(path, SERVICE, true)?;
        let service = Service { entity, when, callback: Some(callback) };
        let Services { all, running } = &mut self.schedule.services;
        all.retain(|known| *running > 0 || !known.entity.is_null());
        all.push(service);
        Ok(entity)
    }

    /// Calls the [services](World::add_service), for a loop that does not call [`World::progress`].
    /// Inside a system it does nothing.
    pub fn run_services(&mut self) {
        self.call_services(When::EachProgress);
    }

    pub(super) fn run_frame_hooks(&mut self) {
        self.call_services(When::EachFrame);
    }

    fn call_services(&mut self, when: When) {
        if self.schedule.depth > 0 {
            return;
        }
        let serial = self.serial;
        for at in 0..self.schedule.services.all.len() {
            if self.serial == serial && self.schedule.services.all[at].when == when {
                self.call_service(at);
            }
        }
    }

    fn call_service(&mut self, at: usize) {
        let Some(mut callback) = self.schedule.services.all[at].callback.take() else { return };
        self.schedule.services.running += 1;
        let (serial, ran) =
            (self.serial, catch_unwind(AssertUnwindSafe(|| self.immediately(&mut callback))));
        if self.serial == serial {
            let Services { all, running } = &mut self.schedule.services;
            *running -= 1;
            all[at].callback = Some(callback).filter(|_| !all[at].entity.is_null());
        }
        ran.unwrap_or_else(|panic| resume_unwind(panic));
    }
}
