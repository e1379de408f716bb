//! What a hook or an observer is handed.

use crate::query::{Hit, Probe};
use crate::storage::types::{ValueMut, ValueRef};
use crate::{AnyEntity, AnyId, Commands, Component, Entity, Id, World};

/// What happens to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum On {
    /// It got an id.
    Add,
    /// An id was given a value. For observers, adding a tag counts too.
    Set,
    /// It is about to lose an id.
    Remove,
    /// A [`Signal`](crate::Signal) of this event was sent.
    Signal(Entity),
}

/// An event that can be observed. It converts from an [`On`] and, for a [`Signal`](crate::Signal), from
/// an [`Entity`] or the result of [`id`](crate::id()).
#[derive(Clone, Copy, Debug)]
pub struct AnyEvent(pub(crate) Result<On, AnyEntity>);

impl From<On> for AnyEvent {
    fn from(kind: On) -> Self {
        Self(if let On::Signal(event) = kind { Err(event.into()) } else { Ok(kind) })
    }
}

impl<E: Into<AnyEntity>> From<E> for AnyEvent {
    fn from(event: E) -> Self {
        Self(Err(event.into()))
    }
}

/// The facts of one event.
#[derive(Clone, Copy)]
pub(crate) struct Occurrence<'a> {
    pub(crate) kind: On,
    pub(crate) entity: Entity,
    pub(crate) id: Id,
    pub(crate) source: Entity,
    /// A signal's payload, or what is about to replace a value.
    pub(crate) value: Option<ValueRef<'a>>,
    /// The observer's query and its result, unless it took no search to know that.
    pub(crate) found: Option<(&'a Probe, &'a Hit)>,
}

impl Occurrence<'_> {
    /// An event for the owner of an id.
    #[inline(always)]
    pub(super) fn own(kind: On, entity: Entity, id: Id) -> Self {
        Self { kind, entity, id, source: entity, value: None, found: None }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<Entity> {
        let (probe, hit) = self.found?;
        Some(hit.values[probe.variable(name)?]).filter(|value| !value.is_null())
    }

    pub(crate) fn payload(&self) -> Option<ValueRef<'_>> {
        self.value.filter(|_| matches!(self.kind, On::Signal(_)))
    }
}

/// What a hook or an observer is told, and its view of the world.
///
/// It reads all of the [`World`], through `Deref`, and writes any value. Structural changes go through
/// [`Event::commands`], and are made before the operation that caused the event returns.
pub struct Event<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) what: &'a Occurrence<'a>,
    pub(crate) is_stopped: bool,
}

impl<'a> Event<'a> {
    /// What happened.
    pub fn kind(&self) -> On {
        self.what.kind
    }

    /// The entity that it happened to. It is null for a signal to the world.
    pub fn entity(&self) -> Entity {
        self.what.entity
    }

    /// The id that it happened to. It has a wildcard only where a link changes what a `!` term with one
    /// finds. It is null for a signal that is about no id.
    pub fn id(&self) -> Id {
        self.what.id
    }

    /// The entity that owns the id: [`Event::entity`] itself, or a base, an ancestor or another source
    /// of a term. For a signal, the entity that it was first sent to.
    pub fn source(&self) -> Entity {
        self.what.source
    }

    /// Whether [`World::restore`] caused it. Only what is then done to `Local` things, and outside
    /// the world, lasts.
    pub fn is_restore(&self) -> bool {
        self.world.is_restoring()
    }

    /// The source's value of the id, if that is a `C`.
    pub fn value<C: Component>(&self) -> Option<&C> {
        self.world.get_id(self.what.source, self.what.id)
    }

    /// In the hook `on_replace`, the value that is about to be stored.
    pub fn incoming(&self) -> Option<ValueRef<'a>> {
        self.what.value.filter(|_| self.what.kind == On::Set)
    }

    /// A signal's payload, if that is a `C`.
    pub fn payload<C: Component>(&self) -> Option<&'a C> {
        self.payload_value()?.downcast()
    }

    /// The same, for a type that is known only at run time.
    pub fn payload_value(&self) -> Option<ValueRef<'a>> {
        self.what.payload()
    }

    /// Keeps a signal from climbing further. This entity's other observers still run.
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    /// The value of a [variable](crate::var) of the observer's query, if it is bound.
    pub fn variable(&self, name: &str) -> Option<Entity> {
        self.what.variable(name)
    }

    /// The id that the observer's term with this number matched, and its owner.
    pub fn field(&self, term: usize) -> Option<(Id, Entity)> {
        match self.what.found {
            Some((_, hit)) => *hit.fields.get(term)?,
            None => Some((self.what.id, self.what.source))
                .filter(|&(id, source)| term == 0 && self.world.owns(source, id)),
        }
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

/// A hook's or an observer's closure.
pub(crate) struct Callback(pub(super) Box<dyn FnMut(&mut Event<'_>) + Send>);

impl Callback {
    /// One that returns whether the event goes on.
    pub(crate) fn new(mut callback: impl FnMut(&mut Event<'_>) -> bool + Send + 'static) -> Self {
        Self::from_fn(move |event| event.is_stopped = !callback(event))
    }

    pub(crate) fn from_fn(callback: impl FnMut(&mut Event<'_>) + Send + 'static) -> Self {
        Self(Box::new(callback))
    }
}
