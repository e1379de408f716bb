//! Calling hooks and observers.
//!
//! Each id has its [`listeners`] in one list for each event. A hook, or an observer of one plain term,
//! is called straight from there. For any other, [`watch`] searches its query first.

mod event;
mod listeners;
mod lone;
mod monitor;
mod signal;
mod watch;
mod wiring;

pub use event::{AnyEvent, Event, On};
pub(crate) use event::{Callback, Occurrence};
pub(crate) use listeners::{Listeners, Restoring};
pub use signal::Signal;
pub(super) use wiring::Wanted;

use super::{Work, World};
use crate::storage::types::ValueRef;
use crate::storage::{InfoIdx, Listened, Place, Traits};
use crate::{Entity, Id, Result, builtin};
use listeners::{Channel, Due};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// An addition or a set that is stored, and yet to be announced.
#[derive(Clone, Copy)]
pub(crate) struct Notice {
    entity: Entity,
    id: Id,
    is_add: bool,
    is_set: bool,
}

impl Notice {
    #[inline]
    pub(crate) fn added(entity: Entity, id: Id, is_set: bool) -> Self {
        Self { entity, id, is_add: true, is_set }
    }

    #[inline]
    pub(crate) fn set(entity: Entity, id: Id) -> Self {
        Self { entity, id, is_add: false, is_set: true }
    }

    pub(super) fn retarget(&mut self, entity: Entity, from: Id, to: Id) {
        if (self.entity, self.id) == (entity, from) {
            self.id = to;
        }
    }
}

/// All ids that come or go in one step.
#[derive(Clone, Copy)]
enum Batch<'a> {
    /// Only the event's own, if that comes or goes at all.
    Lone,
    Added(&'a [Notice]),
    Removed(&'a [(Id, Place)]),
}

impl World {
    /// Sends each event to all hooks before any observer, and all `OnAdd` before any `OnSet`.
    pub(crate) fn announce(&mut self, notices: &mut [Notice]) {
        if self.listeners.events.contains(Listened::ADD) {
            for notice in notices.iter().filter(|notice| notice.is_add) {
                self.send_to_hooks(Channel::AddHooks, &notice.occurrence(On::Add));
            }
            for notice in notices.iter().filter(|notice| notice.is_add) {
                let what = notice.occurrence(On::Add);
                self.send(Channel::Add, Due::ARRIVED, &what, Batch::Added(notices));
            }
        }
        if self.listeners.events.intersects(Listened::SET | Listened::VALIDATE) {
            for notice in notices.iter_mut().filter(|notice| notice.is_set) {
                let what = notice.occurrence(On::Set);
                notice.is_set = self.send_to_hooks(Channel::ValidateHooks, &what);
                if notice.is_set {
                    self.send_to_hooks(Channel::SetHooks, &what);
                }
            }
            for notice in notices.iter() {
                let is_tag = notice.is_add && self.store.data_of(notice.id).is_none();
                let mut due = if notice.is_set || is_tag { Due::WRITTEN } else { Due::empty() };
                due.set(Due::ARRIVED, notice.is_add);
                self.send(Channel::Set, due, &notice.occurrence(On::Set), Batch::Added(notices));
            }
        }
        self.end_round();
    }

    /// The same for one id that is no pair, and that the entity has just got.
    #[inline]
    pub(crate) fn announce_add(&mut self, entity: Entity, id: Id, info: InfoIdx, is_set: bool) {
        let info = self.store.info(info);
        let (list, listened, is_tag) = (info.listeners, info.listened, info.data().is_none());
        if self.is_undone(entity, id) {
            return;
        }
        if listened.contains(Listened::ADD) {
            let what = Occurrence::own(On::Add, entity, id);
            self.call_hooks(list, Channel::AddHooks, &what);
            self.call_observers(list, Channel::Add, Due::ARRIVED, &what, Batch::Lone);
        }
        if listened.intersects(Listened::SET | Listened::VALIDATE) {
            let (what, mut due) = (Occurrence::own(On::Set, entity, id), Due::ARRIVED);
            due.set(Due::WRITTEN, (is_set && self.call_set_hooks(list, &what)) || is_tag);
            self.call_observers(list, Channel::Set, due, &what, Batch::Lone);
        }
        self.end_round();
    }

    /// The same for a new value of one id that is no pair.
    #[inline]
    pub(crate) fn announce_set(&mut self, entity: Entity, id: Id, info: InfoIdx) {
        let (list, what) = (self.store.info(info).listeners, Occurrence::own(On::Set, entity, id));
        if !self.is_undone(entity, id) && self.call_set_hooks(list, &what) {
            self.call_observers(list, Channel::Set, Due::WRITTEN, &what, Batch::Lone);
            self.end_round();
        }
    }

    pub(super) fn announce_replacement(&mut self, entity: Entity, id: Id, incoming: ValueRef<'_>) {
        let what = Occurrence { value: Some(incoming), ..Occurrence::own(On::Set, entity, id) };
        self.send_to_hooks(Channel::ReplaceHooks, &what);
    }

    /// Announces ids that are about to go. [`World::after_removal`] must follow once they are gone.
    pub(crate) fn announce_removals(&mut self, entity: Entity, ids: &[(Id, Place)]) {
        for &(id, _) in ids {
            self.send_to_hooks(Channel::RemoveHooks, &Occurrence::own(On::Remove, entity, id));
        }
        self.listeners.round.lacks_batch = true;
        for &(id, _) in ids {
            let what = Occurrence::own(On::Remove, entity, id);
            self.send(Channel::Remove, Due::ARRIVED, &what, Batch::Removed(ids));
        }
    }

    /// Sends the events of what the announced removals have uncovered or allowed.
    #[inline]
    pub(crate) fn after_removal(&mut self) {
        self.end_round();
    }

    /// Switches an id that the entity owns on or off, and tells the monitors.
    #[inline]
    pub(super) fn switch(&mut self, entity: Entity, id: Id, place: Place, on: bool) -> Result<()> {
        if self.listeners.monitors.is_empty() {
            self.store.toggle(entity, place, on);
            return Ok(());
        }
        self.switch_monitored(entity, id, place, on)
    }

    #[cold]
    fn switch_monitored(&mut self, entity: Entity, id: Id, place: Place, on: bool) -> Result<()> {
        if !on {
            self.listeners.round.lacks_batch = true;
            let what = Occurrence::own(On::Remove, entity, id);
            self.send(Channel::Remove, Due::SWITCHED, &what, Batch::Lone);
        }
        self.store.toggle(entity, place, on);
        if on {
            let what = Occurrence::own(On::Set, entity, id);
            self.send(Channel::Set, Due::SWITCHED, &what, Batch::Lone);
        }
        self.end_round();
        self.settled(Ok(()))
    }

    #[inline]
    pub(crate) fn is_restoring(&self) -> bool {
        self.listeners.restoring.is_some()
    }

    /// Whether snapshots hold this id of this entity.
    pub(crate) fn is_simulated(&self, owner: Entity, id: Id) -> bool {
        (!owner.is_local() || (id.first() == owner && !builtin::is_builtin(owner)))
            && !self.store.traits_of(id.first()).contains(Traits::LOCAL)
    }

    /// Whether a restore is about to take the change back, so that no one is told.
    #[inline]
    fn is_undone(&self, entity: Entity, id: Id) -> bool {
        self.listeners.restoring == Some(Restoring::Consequences) && self.is_simulated(entity, id)
    }

    #[inline]
    fn first_info(&self, what: &Occurrence<'_>) -> Option<InfoIdx> {
        let is_heard = !what.id.is_auto_override() && !self.is_undone(what.entity, what.id);
        self.store.info_of(what.id.first()).filter(|_| is_heard)
    }

    #[inline]
    fn send(&mut self, channel: Channel, due: Due, what: &Occurrence<'_>, batch: Batch<'_>) {
        if let Some(info) = self.first_info(what) {
            self.call_observers(self.store.info(info).listeners, channel, due, what, batch);
        }
    }

    /// A pair also goes to the hooks of its type. Returns whether all let the event go on.
    #[inline]
    fn send_to_hooks(&mut self, channel: Channel, what: &Occurrence<'_>) -> bool {
        let Some(first) = self.first_info(what) else { return true };
        let mut goes_on = self.call_hooks(self.store.info(first).listeners, channel, what);
        if what.id.is_pair()
            && let Some(target) = self.store.typed_by(what.id).filter(|&info| info != first)
        {
            goes_on &= self.call_hooks(self.store.info(target).listeners, channel, what);
        }
        goes_on
    }

    #[inline(always)]
    fn call_set_hooks(&mut self, list: u32, what: &Occurrence<'_>) -> bool {
        let is_valid = self.call_hooks(list, Channel::ValidateHooks, what);
        if is_valid {
            self.call_hooks(list, Channel::SetHooks, what);
        }
        is_valid
    }

    #[inline(always)]
    fn call_hooks(&mut self, list: u32, channel: Channel, what: &Occurrence<'_>) -> bool {
        let mut goes_on = true;
        for at in 0..self.listeners.lists[list as usize].channels[channel as usize].len() {
            let slot = self.listeners.lists[list as usize].channels[channel as usize][at].slot;
            goes_on &= self.call(slot, what);
        }
        goes_on
    }

    #[inline(always)]
    fn call_observers(
        &mut self,
        list: u32,
        channel: Channel,
        due: Due,
        what: &Occurrence<'_>,
        batch: Batch<'_>,
    ) {
        for at in 0..self.listeners.lists[list as usize].channels[channel as usize].len() {
            let it = &self.listeners.lists[list as usize].channels[channel as usize][at];
            if !it.due.intersects(due) || !(it.pattern == what.id || what.id.fits(it.pattern)) {
                continue;
            }
            let (slot, searched) = (it.slot, it.searched);
            if it.is_direct
                && (it.only.is_null() || it.only == what.entity)
                && !self.store.is(what.entity, it.skips)
                && self.is_listening(slot)
            {
                self.call(slot, what);
            }
            if let Some(concern) = searched {
                self.react(slot, concern.into(), what, batch);
            }
        }
    }

    /// Whether an observer is switched on.
    #[inline(always)]
    fn is_listening(&self, slot: u32) -> bool {
        !self.store.has_disabled() || {
            let slot = &self.listeners.slots[slot as usize];
            slot.is_parting || self.is_active(slot.observer)
        }
    }

    /// Returns whether the callback lets the event go on.
    #[inline]
    fn call(&mut self, at: u32, what: &Occurrence<'_>) -> bool {
        let slot = &mut self.listeners.slots[at as usize];
        let Some(mut callback) = slot.callback.take() else { return true };
        let (observer, queued) = (slot.observer, self.queue.size());
        let span = self.begin_span(Work::Observer, observer);
        let mut event = Event { world: self, what, is_stopped: false };
        let outcome = catch_unwind(AssertUnwindSafe(|| callback.0(&mut event)));
        let goes_on = !event.is_stopped;
        self.end_span(span);
        // The slot is empty, since callbacks make no structural change.
        std::mem::forget(self.listeners.slots[at as usize].callback.replace(callback));
        if let Err(panic) = outcome {
            self.store.caught.keep(panic);
        }
        if self.queue.size() != queued {
            self.flush.suspect(observer, what);
        }
        goes_on
    }
}

impl Notice {
    #[inline]
    fn occurrence(&self, kind: On) -> Occurrence<'static> {
        Occurrence::own(kind, self.entity, self.id)
    }
}
