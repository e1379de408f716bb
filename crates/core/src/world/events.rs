//! Calling hooks and observers, and what they are handed.

use super::World;
use super::read::fits;
use crate::storage::types::{ValueMut, ValueRef};
use crate::storage::{InfoIdx, Listened, Place, TableFlags};
use crate::{AnyId, Commands, Component, Entity, Error, ErrorKind, Id, Result};
use foldhash::fast::FixedState;
use std::collections::HashMap;

/// What happens to an id of an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum On {
    /// The entity got it.
    Add,
    /// It was given a value. For observers, adding a tag counts too.
    Set,
    /// The entity is about to lose it.
    Remove,
}

impl On {
    pub(super) fn bit(self) -> Listened {
        match self {
            Self::Add => Listened::ADD,
            Self::Set => Listened::SET,
            Self::Remove => Listened::REMOVE,
        }
    }
}

/// What a hook or an observer is told, and its view of the world.
///
/// It reads all of the [`World`], through `Deref`, and writes any value. Structural changes go through
/// [`Event::commands`], and are made before the operation that caused the event returns.
pub struct Event<'a> {
    world: &'a mut World,
    kind: On,
    entity: Entity,
    id: Id,
    incoming: Option<ValueRef<'a>>,
}

impl<'a> Event<'a> {
    /// What happened.
    pub fn kind(&self) -> On {
        self.kind
    }

    /// The entity that it happened to.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The id that it happened to. It has no wildcard.
    pub fn id(&self) -> Id {
        self.id
    }

    /// Whether [`World::restore`] caused it. Only what is then done to `Local` things, and outside
    /// the world, lasts.
    pub fn is_restore(&self) -> bool {
        self.world.is_restoring()
    }

    /// The entity's value of the id, if that is a `C`.
    pub fn value<C: Component>(&self) -> Option<&C> {
        self.world.get_id(self.entity, self.id)
    }

    /// In the hook `on_replace`, the value that is about to be stored.
    pub fn incoming(&self) -> Option<ValueRef<'a>> {
        self.incoming
    }

    /// See [`World::get_mut`].
    pub fn get_mut<C: Component>(&mut self, entity: Entity) -> Option<&mut C> {
        self.world.get_mut(entity)
    }

    /// See [`World::get_value_mut`].
    pub fn get_value_mut(&mut self, entity: Entity, id: impl Into<AnyId>) -> Option<ValueMut<'_>> {
        self.world.get_value_mut(entity, id)
    }

    /// See [`World::singleton_mut`].
    pub fn singleton_mut<C: Component>(&mut self) -> Option<&mut C> {
        self.world.singleton_mut()
    }

    /// See [`World::state_mut`].
    pub fn state_mut<T: Default + Send + 'static>(&mut self) -> &mut T {
        self.world.state_mut()
    }

    /// Queues changes.
    pub fn commands(&mut self) -> Commands<'_> {
        self.world.commands()
    }
}

impl std::ops::Deref for Event<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

/// Returns whether the event goes on.
pub(super) struct Callback(Box<dyn FnMut(&mut Event<'_>) -> bool + Send>);

impl Callback {
    pub(super) fn new(callback: impl FnMut(&mut Event<'_>) -> bool + Send + 'static) -> Self {
        Self(Box::new(callback))
    }

    pub(super) fn from_fn(mut callback: impl FnMut(&mut Event<'_>) + Send + 'static) -> Self {
        Self::new(move |event| {
            callback(event);
            true
        })
    }
}

/// A hook or an observer.
pub(super) struct Listener {
    pub(super) events: Listened,
    /// The null entity for a hook, which takes any id and any entity.
    pub(super) observer: Entity,
    pub(super) pattern: Id,
    /// Entities in tables with these flags are passed over.
    pub(super) skips: TableFlags,
    /// It is out of the world while it runs.
    pub(super) callback: Option<Callback>,
}

/// The listeners to the ids that start with one entity, oldest first.
struct List {
    subject: Entity,
    listeners: Vec<Listener>,
}

#[derive(Default)]
pub(super) struct Listeners {
    lists: Vec<List>,
    /// The list of each subject, and the one that each observer is in.
    of_subject: HashMap<Entity, u32, FixedState>,
    of_observer: HashMap<Entity, u32, FixedState>,
    /// All events that anyone has listened to.
    events: Listened,
    pub(super) restoring: Option<Restoring>,
}

/// What a restore is doing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Restoring {
    /// Announcing how the snapshot differs.
    Differences,
    /// Anything else. Changes to the simulation are about to be undone, so no one hears of them.
    Consequences,
}

impl Listeners {
    #[inline]
    pub(super) fn hear_removals(&self) -> bool {
        self.events.contains(Listened::REMOVE)
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = Entity> {
        self.lists.iter().filter(|list| !list.listeners.is_empty()).map(|list| list.subject)
    }
}

/// An addition or a set that is stored, and yet to be announced.
#[derive(Clone, Copy)]
pub(super) struct Notice {
    entity: Entity,
    id: Id,
    is_add: bool,
    is_set: bool,
}

impl Notice {
    #[inline]
    pub(super) fn added(entity: Entity, id: Id, is_set: bool) -> Self {
        Self { entity, id, is_add: true, is_set }
    }

    #[inline]
    pub(super) fn set(entity: Entity, id: Id) -> Self {
        Self { entity, id, is_add: false, is_set: true }
    }

    pub(super) fn retarget(&mut self, entity: Entity, from: Id, to: Id) {
        if (self.entity, self.id) == (entity, from) {
            self.id = to;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Hooks,
    Observers,
}

impl World {
    pub(super) fn add_hook(
        &mut self,
        subject: Entity,
        events: Listened,
        hook: Callback,
    ) -> Result<()> {
        self.check_alive(subject)?;
        let info = self.store.ensure_info(subject);
        if self.store.is_in_use(info) {
            let message = format!("{} is in use, so it takes no more hooks", self.path(subject));
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        let (observer, pattern, skips) = (Entity::NULL, Id::NULL, TableFlags::empty());
        self.listen(subject, Listener { events, observer, pattern, skips, callback: Some(hook) });
        Ok(())
    }

    pub(super) fn listen(&mut self, subject: Entity, listener: Listener) {
        let Listeners { lists, of_subject, of_observer, events, .. } = &mut self.listeners;
        let list = *of_subject.entry(subject).or_insert_with(|| {
            lists.push(List { subject, listeners: Vec::new() });
            lists.len() as u32 - 1
        });
        *events |= listener.events;
        of_observer.extend((!listener.observer.is_null()).then_some((listener.observer, list)));
        lists[list as usize].listeners.push(listener);
        self.connect_listeners(subject);
    }

    /// Tells a live entity's info about its listeners. They outlast it, since a restore can revive it.
    pub(super) fn connect_listeners(&mut self, subject: Entity) {
        let list = self.listeners.of_subject[&subject];
        let events =
            self.listeners.lists[list as usize].listeners.iter().map(|l| l.events).collect();
        let info = self.store.ensure_info(subject);
        if self.store.info(info).listened != events {
            self.store.listen(info, events, list);
        }
    }

    pub(super) fn forget_listeners_of(&mut self, observer: Entity) {
        let Some(list) = self.listeners.of_observer.remove(&observer) else { return };
        let List { subject, listeners } = &mut self.listeners.lists[list as usize];
        let subject = *subject;
        let gone: Vec<_> = listeners.extract_if(.., |l| l.observer == observer).collect();
        self.store.caught.run(|| drop(gone));
        if self.is_alive(subject) {
            self.connect_listeners(subject);
        }
    }

    /// Sends each event to all hooks before any observer, and all `OnAdd` before any `OnSet`.
    pub(super) fn announce(&mut self, notices: &mut [Notice]) {
        if self.listeners.events.contains(Listened::ADD) {
            for stage in [Stage::Hooks, Stage::Observers] {
                for notice in notices.iter().filter(|notice| notice.is_add) {
                    self.send(stage, Listened::ADD, notice.entity, notice.id, None);
                }
            }
        }
        if !self.listeners.events.intersects(Listened::SET | Listened::VALIDATE) {
            return;
        }
        for notice in notices.iter_mut().filter(|notice| notice.is_set) {
            notice.is_set =
                self.send(Stage::Hooks, Listened::VALIDATE, notice.entity, notice.id, None);
            if notice.is_set {
                self.send(Stage::Hooks, Listened::SET, notice.entity, notice.id, None);
            }
        }
        for notice in notices {
            if notice.is_set || (notice.is_add && self.store.data_of(notice.id).is_none()) {
                self.send(Stage::Observers, Listened::SET, notice.entity, notice.id, None);
            }
        }
    }

    pub(super) fn announce_replacement(&mut self, entity: Entity, id: Id, incoming: ValueRef<'_>) {
        self.send(Stage::Hooks, Listened::REPLACE, entity, id, Some(incoming));
    }

    pub(super) fn announce_removals(&mut self, entity: Entity, ids: &[(Id, Place)]) {
        for stage in [Stage::Hooks, Stage::Observers] {
            for &(id, _) in ids {
                self.send(stage, Listened::REMOVE, entity, id, None);
            }
        }
    }

    /// Returns whether every callback let the event go on.
    #[inline(always)]
    fn send(
        &mut self,
        stage: Stage,
        event: Listened,
        entity: Entity,
        id: Id,
        incoming: Option<ValueRef<'_>>,
    ) -> bool {
        let first = self.store.info_of(id.first()).filter(|_| !id.is_auto_override());
        let call = |world: &mut Self, info: InfoIdx| {
            let info = world.store.info(info);
            !info.listened.contains(event)
                || world.call(info.listeners as usize, stage, event, entity, id, incoming)
        };
        let mut goes_on = first.is_none_or(|first| call(self, first));
        if stage == Stage::Hooks
            && id.is_pair()
            && let Some(target) = self.store.typed_by(id).filter(|&info| Some(info) != first)
        {
            goes_on &= call(self, target);
        }
        goes_on
    }

    #[inline]
    fn call(
        &mut self,
        list: usize,
        stage: Stage,
        event: Listened,
        entity: Entity,
        id: Id,
        incoming: Option<ValueRef<'_>>,
    ) -> bool {
        let is_undone = self.listeners.restoring == Some(Restoring::Consequences);
        if is_undone && self.is_simulated(entity, id) {
            return true;
        }
        let kind =
            [On::Add, On::Remove].into_iter().find(|on| on.bit() == event).unwrap_or(On::Set);
        let mut goes_on = true;
        for at in 0..self.listeners.lists[list].listeners.len() {
            let listener = &mut self.listeners.lists[list].listeners[at];
            let is_due = match stage {
                _ if !listener.events.contains(event) => false,
                Stage::Hooks => listener.observer.is_null(),
                Stage::Observers => {
                    !listener.observer.is_null()
                        && fits(id, listener.pattern)
                        && !self.store.is(entity, listener.skips)
                        && !self.store.is(listener.observer, TableFlags::DISABLED)
                }
            };
            let Some(mut callback) = listener.callback.take_if(|_| is_due) else { continue };
            self.flush.culprit = listener.observer;
            let event = &mut Event { world: self, kind, entity, id, incoming };
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| callback.0(event))) {
                Ok(verdict) => goes_on &= verdict,
                Err(panic) => self.store.caught.keep(panic),
            }
            self.listeners.lists[list].listeners[at].callback = Some(callback);
        }
        goes_on
    }
}
