//! Entering an observer among the listeners of each id that concerns it, and taking it out again.

use super::On;
use super::event::Callback;
use super::listeners::{Channel, Due, Listener};
use super::watch::Watcher;
use crate::query::{Concern, Probe};
use crate::storage::Store;
use crate::{Entity, Error, ErrorKind, Id, Result, World};

/// What an observer asks for, beside its query.
#[derive(Default)]
pub(crate) struct Wanted {
    pub(crate) events: Vec<On>,
    pub(crate) is_monitor: bool,
    /// Its callback takes fields.
    pub(crate) is_typed: bool,
    /// It hears of the entities that match when it is made, and when it is deleted.
    pub(crate) takes_existing: bool,
    /// The entity that it is bound to, if any.
    pub(crate) only: Entity,
}

impl Wanted {
    pub(super) fn has(&self, kind: On) -> bool {
        self.events.contains(&kind)
    }

    fn signals(&self) -> impl Iterator<Item = (Entity, Entity)> {
        let signal = |kind: &On| if let On::Signal(event) = *kind { Some(event) } else { None };
        self.events.iter().filter_map(signal).map(|event| (event, self.only))
    }

    /// The channels in which it hears of a concern.
    fn channels(&self, concern: &Concern) -> [Option<(Channel, Due)>; 3] {
        let [add, set, remove] = [On::Add, On::Set, On::Remove].map(|kind| self.has(kind));
        let (adds, sets, removals) = if self.is_monitor {
            let due = if concern.reads_value { Due::all() } else { Due::ARRIVED | Due::SWITCHED };
            (false, Some(due), true)
        } else if concern.is_filter {
            // It is never due, but its arrival is noted, so that a `!` term knows what matched before.
            (false, remove.then_some(Due::empty()), false)
        } else if concern.is_negative {
            (false, remove.then_some(Due::ARRIVED), add || set)
        } else {
            let is_shown = concern.field.is_some() && !concern.is_link;
            let due = if is_shown { Due::WRITTEN } else { Due::ARRIVED };
            (add, set.then_some(due), remove || (set && concern.looks_further()))
        };
        let losses = if self.is_monitor { Due::all() } else { Due::ARRIVED };
        [
            adds.then_some((Channel::Add, Due::ARRIVED)),
            sets.map(|due| (Channel::Set, due)),
            removals.then_some((Channel::Remove, losses)),
        ]
    }

    /// Checks that the observer could ever run as it asks to.
    pub(crate) fn check(&self, probe: &Probe, store: &Store) -> Result<()> {
        let concerns = probe.concerns(store);
        let is_volatile = probe.reads_names() || concerns.iter().any(|it| it.reads_value);
        let hears_ids = self.events.len() > self.signals().count();
        let why = if self.is_monitor && !probe.needs_an_id() {
            "a monitor needs a term that its entities must have"
        } else if self.is_monitor && self.is_typed && is_volatile {
            "a monitor of names or members can't take fields, which may be gone when an entity leaves"
        } else if hears_ids && !self.is_monitor && concerns.iter().all(|it| it.is_filter) {
            "the observer would never run: name a component in a term that is no filter"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Invalid, why))
    }
}

impl World {
    pub(crate) fn start_observer(
        &mut self,
        observer: Entity,
        wanted: Wanted,
        probe: Probe,
        callback: Callback,
    ) {
        let slot = self.occupy_slot(observer, callback);
        wanted.signals().for_each(|key| self.listeners.signals.entry(key).or_default().push(slot));
        self.listeners.monitors.extend(wanted.is_monitor.then_some(slot));
        let (concerns, lists, members) = Default::default();
        let watcher = Watcher { slot, wanted, probe, concerns, lists, is_plain: false, members };
        self.listeners.slots[slot as usize].watcher = Some(Box::new(watcher));
        self.with_watcher(slot, |world, it| {
            world.wire(it);
            for kind in [On::Add, On::Set] {
                if it.wanted.has(kind) && (it.wanted.takes_existing || it.wanted.is_monitor) {
                    world.tell_of_all(it, kind, !it.wanted.takes_existing);
                }
            }
        });
    }

    fn wire(&mut self, it: &mut Watcher) {
        std::mem::take(&mut it.lists).into_iter().for_each(|list| self.unlisten(list, it.slot));
        it.concerns = it.probe.concerns(&self.store);
        it.is_plain = it.probe.is_plain() && !it.wanted.is_monitor && !it.wanted.is_typed;
        if it.wanted.is_monitor {
            it.concerns.extend(it.probe.side_concerns());
        } else if !it.concerns.iter().any(|concern| concern.is_negative && !concern.is_filter) {
            it.concerns.retain(|concern| !concern.is_filter);
        }
        it.concerns.truncate(u16::MAX.into());
        for at in 0..it.concerns.len() {
            let Concern { pattern, takes_subtypes, is_link, .. } = it.concerns[at];
            self.enter(it, at, pattern.first());
            if takes_subtypes && !is_link && self.is_alive(pattern.first()) {
                let heirs: Vec<_> = self.store.descendants(pattern.first(), Store::BASES).collect();
                heirs.into_iter().for_each(|heir| self.enter(it, at, heir));
            }
        }
    }

    /// Listens for one concern to the ids that start with its own entity, or with a subtype.
    fn enter(&mut self, it: &mut Watcher, at: usize, first: Entity) {
        let concern = it.concerns[at];
        let is_own = it.is_plain && !concern.is_link && first == concern.pattern.first();
        for (channel, due) in it.wanted.channels(&concern).into_iter().flatten() {
            let listener = Listener {
                pattern: concern.pattern.target().map_or(Id::of(first), |to| Id::pair(first, to)),
                slot: it.slot,
                due,
                is_direct: is_own && (channel != Channel::Remove || it.wanted.has(On::Remove)),
                skips: it.probe.hidden(),
                only: concern.fixed().unwrap_or(it.wanted.only),
                searched: (!is_own || concern.looks_further()).then_some(at as u16),
            };
            let list = self.listen(channel, listener);
            if it.lists.last() != Some(&list) {
                it.lists.push(list);
            }
        }
    }

    /// Follows a change to an entity's traits, or to its subtypes.
    pub(crate) fn rewire_observers_of(&mut self, subject: Entity) {
        for slot in self.listeners.naming(subject) {
            self.with_watcher(slot, Self::wire);
        }
    }

    /// Makes the observers of a component hear of its new subtype too.
    #[inline]
    pub(crate) fn note_base(&mut self, base: Entity) {
        if self.store.info_of(base).is_some_and(|it| !self.store.info(it).listened.is_empty())
            && !self.listeners.naming(base).is_empty()
        {
            self.rewire_observers_of(base);
            self.recheck_monitors(|it| it.concerns.iter().any(|concern| concern.takes_subtypes));
        }
    }

    /// Ends an observer that is being deleted. Returns false if it is bound to an entity, whose deletion
    /// it may have to hear; then this must be called again.
    pub(crate) fn stop_observer(&mut self, observer: Entity) -> bool {
        let Some(&at) = self.listeners.of_observer.get(&observer) else { return true };
        let is_listening = self.is_listening(at);
        let slot = &mut self.listeners.slots[at as usize];
        let is_bound = slot.watcher.as_ref().is_some_and(|it| !it.wanted.only.is_null());
        if is_bound && is_listening && !std::mem::replace(&mut slot.is_parting, true) {
            return false;
        }
        self.with_watcher(at, |world, it| {
            if it.wanted.takes_existing && it.wanted.has(On::Remove) {
                world.tell_of_all(it, On::Remove, false);
            }
        });
        if let Some(it) = self.listeners.slots[at as usize].watcher.take() {
            it.lists.iter().for_each(|&list| self.unlisten(list, at));
            for key in it.wanted.signals() {
                let slots = self.listeners.signals.entry(key).or_default();
                slots.retain(|&slot| slot != at);
                if slots.is_empty() {
                    self.listeners.signals.remove(&key);
                }
            }
        }
        self.listeners.monitors.retain(|&slot| slot != at);
        self.vacate_slot(at);
        true
    }
}
