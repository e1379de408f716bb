//! Who listens to each id.

use super::event::Callback;
use super::watch::{Round, Watcher};
use crate::builtin::is_wildcard;
use crate::storage::{Listened, TableFlags};
use crate::{Entity, Error, ErrorKind, Id, Result, World};
use foldhash::fast::FixedState;
use std::collections::HashMap;

/// The hooks, or the observers, of one event.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    AddHooks,
    ReplaceHooks,
    ValidateHooks,
    SetHooks,
    RemoveHooks,
    Add,
    Set,
    Remove,
}

impl Channel {
    /// Each one, in order, with its event.
    const ALL: [(Self, Listened); 8] = [
        (Self::AddHooks, Listened::ADD),
        (Self::ReplaceHooks, Listened::REPLACE),
        (Self::ValidateHooks, Listened::VALIDATE),
        (Self::SetHooks, Listened::SET),
        (Self::RemoveHooks, Listened::REMOVE),
        (Self::Add, Listened::ADD),
        (Self::Set, Listened::SET),
        (Self::Remove, Listened::REMOVE),
    ];
}

bitflags::bitflags! {
    /// The occasions on which a channel is told. They differ only for [`Channel::Set`].
    #[derive(Clone, Copy, PartialEq)]
    pub(super) struct Due: u8 {
        /// A value was given, or a tag added.
        const WRITTEN = 1;
        /// The id is new to its owner.
        const ARRIVED = 1 << 1;
        /// It was switched on or off, which only monitors hear.
        const SWITCHED = 1 << 2;
    }
}

/// One entry of a channel. A hook uses only `slot`.
#[derive(Clone, Copy)]
pub(super) struct Listener {
    pub(super) pattern: Id,
    pub(super) slot: u32,
    pub(super) due: Due,
    /// The owner's event goes straight to the callback, unless its table has a flag of `skips`, or it is
    /// not the `only` entity.
    pub(super) is_direct: bool,
    pub(super) skips: TableFlags,
    pub(super) only: Entity,
    /// The concern of the observer's query, if that must be searched.
    pub(super) searched: Option<u16>,
}

/// The listeners to the ids that start with one entity, oldest first.
#[derive(Default)]
pub(super) struct List {
    subject: Entity,
    pub(super) channels: [Vec<Listener>; 8],
}

impl List {
    fn events(&self) -> Listened {
        let channels = self.channels.iter().zip(Channel::ALL);
        channels.filter(|(listeners, _)| !listeners.is_empty()).map(|(_, it)| it.1).collect()
    }
}

/// A hook or an observer. Its parts are out of the world while they are in use.
#[derive(Default)]
pub(super) struct Slot {
    /// The null entity for a hook.
    pub(super) observer: Entity,
    /// Older ones have lower numbers.
    pub(super) serial: u64,
    pub(super) callback: Option<Callback>,
    pub(super) watcher: Option<Box<Watcher>>,
    /// It was deleted, perhaps along with the entity that it is bound to, and hears that out.
    pub(super) is_parting: bool,
}

/// The list of those whose ids start with a wildcard. All other lists have them too, and an id without a
/// list of its own uses this one.
const WILDCARDS: u32 = 0;

pub(crate) struct Listeners {
    pub(super) lists: Vec<List>,
    pub(super) slots: Vec<Slot>,
    vacant: Vec<u32>,
    made: u64,
    of_subject: HashMap<Entity, u32, FixedState>,
    pub(super) of_observer: HashMap<Entity, u32, FixedState>,
    /// The slots that wait for each signal, sent to one entity or, under the null entity, anywhere.
    pub(super) signals: HashMap<(Entity, Entity), Vec<u32>, FixedState>,
    pub(super) monitors: Vec<u32>,
    /// All events that anyone has listened to.
    pub(super) events: Listened,
    pub(super) round: Round,
    pub(crate) restoring: Option<Restoring>,
}

impl Default for Listeners {
    fn default() -> Self {
        Self {
            lists: vec![List::default()],
            slots: Vec::new(),
            vacant: Vec::new(),
            made: 0,
            of_subject: HashMap::default(),
            of_observer: HashMap::default(),
            signals: HashMap::default(),
            monitors: Vec::new(),
            events: Listened::empty(),
            round: Round::default(),
            restoring: None,
        }
    }
}

/// What a restore is doing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Restoring {
    /// Announcing how the snapshot differs.
    Differences,
    /// Anything else. Changes to the simulation are about to be undone, so no one hears of them.
    Consequences,
}

impl Listeners {
    #[inline]
    pub(crate) fn hear_removals(&self) -> bool {
        self.events.contains(Listened::REMOVE)
    }

    /// Whether [`World::announce_restored`] may have something to send.
    pub(crate) fn await_restore(&self) -> bool {
        !self.monitors.is_empty() || !self.round.later.is_empty()
    }

    /// The slots of the observers that name an entity, oldest first.
    pub(super) fn naming(&self, subject: Entity) -> Vec<u32> {
        let list = self.of_subject.get(&subject).map(|&list| &self.lists[list as usize]);
        let channels = list.into_iter().flat_map(|list| &list.channels[Channel::Add as usize..]);
        let named = channels.flatten().filter(|listener| listener.pattern.first() == subject);
        let mut slots: Vec<_> = named.map(|listener| listener.slot).collect();
        slots.sort_by_key(|&slot| self.slots[slot as usize].serial);
        slots.dedup();
        slots
    }

    /// The list and those that copy it.
    fn sharing(&self, list: u32) -> std::ops::Range<usize> {
        let list = list as usize;
        if list == WILDCARDS as usize { 0..self.lists.len() } else { list..list + 1 }
    }
}

impl World {
    pub(crate) fn add_hook(
        &mut self,
        subject: Entity,
        event: Listened,
        hook: Callback,
    ) -> Result<()> {
        self.check_alive(subject)?;
        let info = self.store.ensure_info(subject);
        if self.store.is_in_use(info) {
            let message = format!("{} is in use, so it takes no more hooks", self.path(subject));
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        self.add_late_hook(subject, event, hook);
        Ok(())
    }

    /// The same for a live entity that may be in use, so that the hook has missed some events.
    pub(crate) fn add_late_hook(&mut self, subject: Entity, event: Listened, hook: Callback) {
        self.store.ensure_info(subject);
        let (channel, _) = Channel::ALL.into_iter().find(|it| it.1 == event).expect("one event");
        let listener = Listener {
            pattern: Id::of(subject),
            slot: self.occupy_slot(Entity::NULL, hook),
            due: Due::all(),
            is_direct: true,
            skips: TableFlags::empty(),
            only: Entity::NULL,
            searched: None,
        };
        self.listen(channel, listener);
    }

    pub(super) fn occupy_slot(&mut self, observer: Entity, callback: Callback) -> u32 {
        let listeners = &mut self.listeners;
        listeners.made += 1;
        let at = listeners.vacant.pop().unwrap_or_else(|| {
            listeners.slots.push(Slot::default());
            listeners.slots.len() as u32 - 1
        });
        let (serial, callback) = (listeners.made, Some(callback));
        listeners.slots[at as usize] = Slot { observer, serial, callback, ..Slot::default() };
        listeners.of_observer.extend((!observer.is_null()).then_some((observer, at)));
        at
    }

    pub(super) fn vacate_slot(&mut self, at: u32) {
        let slot = std::mem::take(&mut self.listeners.slots[at as usize]);
        self.listeners.of_observer.remove(&slot.observer);
        self.listeners.vacant.push(at);
        self.store.caught.run(|| drop(slot));
    }

    /// Enters a listener among those of its age, and returns its list.
    pub(super) fn listen(&mut self, channel: Channel, listener: Listener) -> u32 {
        let (subject, listeners) = (listener.pattern.first(), &mut self.listeners);
        let Listeners { lists, of_subject, .. } = listeners;
        let list = match is_wildcard(subject) {
            true => WILDCARDS,
            false => *of_subject.entry(subject).or_insert_with(|| {
                lists.push(List { subject, channels: lists[WILDCARDS as usize].channels.clone() });
                lists.len() as u32 - 1
            }),
        };
        listeners.events |= Channel::ALL[channel as usize].1;
        for at in listeners.sharing(list) {
            let serial = |listener: &Listener| listeners.slots[listener.slot as usize].serial;
            let entries = &mut listeners.lists[at].channels[channel as usize];
            let place = entries.partition_point(|other| serial(other) <= serial(&listener));
            entries.insert(place, listener);
        }
        self.connect(list);
        list
    }

    pub(super) fn unlisten(&mut self, list: u32, slot: u32) {
        for at in self.listeners.sharing(list) {
            let channels = self.listeners.lists[at].channels.iter_mut();
            channels.for_each(|entries| entries.retain(|listener| listener.slot != slot));
        }
        self.connect(list);
    }

    fn connect(&mut self, list: u32) {
        if list == WILDCARDS {
            let events = self.listeners.lists[WILDCARDS as usize].events();
            self.store.listen_everywhere(events, WILDCARDS);
        }
        for at in self.listeners.sharing(list) {
            let subject = self.listeners.lists[at].subject;
            if self.is_alive(subject) {
                self.connect_listeners(subject);
            }
        }
    }

    /// Tells a live entity's info about its listeners. They outlast it, since a restore can revive it.
    pub(crate) fn connect_listeners(&mut self, subject: Entity) {
        let Some(&list) = self.listeners.of_subject.get(&subject) else { return };
        let events = self.listeners.lists[list as usize].events();
        let at = self.store.ensure_info(subject);
        let info = self.store.info(at);
        if (info.listened, info.listeners) != (events, list) {
            self.store.listen(at, events, list);
        }
    }

    /// The entities that someone listens to as ids. Some may be dead.
    pub(crate) fn listened_subjects(&self) -> Vec<Entity> {
        let lists = self.listeners.lists[1..].iter().filter(|list| !list.events().is_empty());
        let mut subjects: Vec<_> = lists.map(|list| list.subject).collect();
        if !self.listeners.lists[WILDCARDS as usize].events().is_empty() {
            let start = subjects.len();
            let ids = self.store.live_infos().map(|(info, _)| self.store.id_of(info));
            let plain = ids.filter(|&id| id == Id::of(id.first())).map(Id::first);
            subjects.extend(plain.filter(|it| !self.listeners.of_subject.contains_key(it)));
            subjects[start..].sort();
        }
        subjects
    }
}
