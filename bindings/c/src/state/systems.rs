//! The systems, and the modules that they are in.

use super::batch::Iter;
use super::queries::Query;
use crate::fatal::Call;
use crate::numbered::Numbered;
use motes::Entity;
use std::cell::{Cell, RefCell};
use std::time::Instant;

pub(crate) type Callback = unsafe extern "C" fn(*mut Iter);

pub(crate) struct System {
    pub(crate) entity: Entity,
    pub(crate) phase: usize,
    pub(crate) query: Option<Query>,
    pub(crate) callback: Callback,
    pub(crate) is_running: Cell<bool>,
}

#[derive(Default)]
pub(crate) struct Systems {
    pub(crate) all: Numbered<System>,
    pub(crate) phases: RefCell<Vec<Entity>>,
    /// Each system that is to run after one which is not made yet, with that one.
    pub(crate) awaiting: RefCell<Vec<(u16, u16)>>,
    /// A start phase is being run on purpose. Frames skip them.
    pub(crate) is_starting: Cell<bool>,
    pub(crate) last_frame: Cell<Option<Instant>>,
}

#[derive(Default)]
pub(crate) struct Modules {
    pub(crate) all: Numbered<Entity>,
    pub(crate) importing: Cell<Entity>,
}

impl Modules {
    /// The module whose import is running, or the null entity.
    pub(crate) fn importing(&self) -> Entity {
        self.importing.get()
    }

    pub(crate) fn find(&self, call: Call, id: u16) -> Entity {
        *self.all.get(id).unwrap_or_else(|| call.fatal(format_args!("module {id} is not imported")))
    }
}
