//! The observers, and which of them each event is for.

use super::events::ON_SET;
use super::filter::Filter;
use crate::fatal::Call;
use crate::numbered::Numbered;
use motes::Entity;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::c_void;

#[repr(C)]
pub struct ObserverEvent {
    pub(crate) entity: u64,
    pub(crate) event: u16,
    pub(crate) user_data: usize,
    pub(crate) trigger_data: *const c_void,
}

pub(crate) type Callback = unsafe extern "C" fn(*mut ObserverEvent);

pub(crate) struct Observer {
    pub(crate) entity: Entity,
    pub(crate) filter: Filter,
    pub(crate) callback: Callback,
    pub(crate) user_data: usize,
}

#[derive(Default)]
pub(crate) struct Observers {
    pub(crate) all: Numbered<Observer>,
    /// Those of each event and component, oldest first.
    pub(crate) lists: RefCell<BTreeMap<(u16, u16), Vec<u32>>>,
    /// Those for which any component counts, each with its event.
    pub(crate) of_everything: RefCell<Vec<(u16, u32)>>,
    pub(crate) custom_events: Cell<u16>,
}

impl Observers {
    /// Gives a new component the observers for which any counts. Returns whether there are some.
    pub(crate) fn adopt(&self, component: u16) -> bool {
        let observers = self.of_everything.borrow();
        observers.iter().for_each(|&(event, id)| self.list((event, component), id));
        !observers.is_empty()
    }

    pub(crate) fn silence(&self) {
        self.lists.borrow_mut().clear();
    }

    pub(crate) fn list(&self, key: (u16, u16), id: u32) {
        let mut lists = self.lists.borrow_mut();
        let list = lists.entry(key).or_default();
        list.extend((list.last() != Some(&id)).then_some(id));
    }

    pub(crate) fn check_event(&self, call: Call, event: u16) {
        if event > ON_SET + self.custom_events.get() {
            call.fatal(format_args!("event {event} is not registered"));
        }
    }
}
