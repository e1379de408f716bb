//! Events of a game's own.

use super::On;
use super::event::Occurrence;
use super::watch::View;
use crate::{AnyEntity, AnyId, Commands, Component, Entity, Error, ErrorKind, Id, Result};
use crate::{Value, World};

/// An event of a game's own, for [`World::emit`] or [`Commands::emit`]. Any type or entity can be one.
///
/// ```
/// # use motes_core::{ChildOf, Component, Signal, Spawn, World, id};
/// #[derive(Component)]
/// struct Hit(i32);
/// #[derive(Component)]
/// struct Hull(i32);
///
/// let mut world = World::new();
/// world.observer(id::<Hit>(), id::<Hull>()).run(|event| {
///     let (ship, damage) = (event.entity(), event.payload::<Hit>().map_or(0, |hit| hit.0));
///     event.get_mut::<Hull>(ship).into_iter().for_each(|hull| hull.0 -= damage);
///     event.stop();
/// })?;
/// let ship = world.spawn(Hull(10))?;
/// let wing = world.spawn_with(&Spawn::new().parent(ship), ())?;
/// world.emit(Signal::new(Hit(3)).to(wing).climb(id::<ChildOf>()))?;
/// assert_eq!(world.get::<Hull>(ship).map(|hull| hull.0), Some(7));
/// # Ok::<(), motes_core::Error>(())
/// ```
#[must_use = "a signal does nothing until it is emitted"]
pub struct Signal {
    event: AnyEntity,
    payload: Option<Value>,
    to: Option<Entity>,
    about: Option<AnyId>,
    along: Option<AnyEntity>,
}

impl Signal {
    /// One for the world, whose event is the type of its payload.
    pub fn new<E: Component>(payload: E) -> Self {
        Self::of(crate::id::<E>()).payload(Value::new(payload))
    }

    /// One for the world, of any event. If that is a type, the payload starts as its default.
    pub fn of(event: impl Into<AnyEntity>) -> Self {
        Self { event: event.into(), payload: None, to: None, about: None, along: None }
    }

    /// Gives it a payload, which must be of the event's type if that has one.
    pub fn payload(self, value: Value) -> Self {
        Self { payload: Some(value), ..self }
    }

    /// Sends it to an entity. It reaches the observers whose query that matches.
    pub fn to(self, entity: Entity) -> Self {
        Self { to: Some(entity), ..self }
    }

    /// Of the observers that have terms, it reaches only those with one for this id that is no filter.
    pub fn about(self, id: impl Into<AnyId>) -> Self {
        Self { about: Some(id.into()), ..self }
    }

    /// Sends it on to the entity's ancestors along a relationship, nearest first, until an observer
    /// [stops](crate::Event::stop) it.
    pub fn climb(self, relationship: impl Into<AnyEntity>) -> Self {
        Self { along: Some(relationship.into()), ..self }
    }
}

impl World {
    /// Sends a signal to its observers, oldest first, and makes the changes that they queue.
    ///
    /// Fails if an entity in it is dead, or if its payload is not of the event's type.
    pub fn emit(&mut self, signal: Signal) -> Result<()> {
        let event = signal.event.register(self)?;
        let id = signal.about.map(|id| id.register(self)).transpose()?;
        let along = signal.along.map(|along| along.register(self)).transpose()?;
        let halves = id.into_iter().flat_map(Id::halves);
        let mut named = [event].into_iter().chain(signal.to).chain(along).chain(halves);
        named.try_for_each(|entity| self.check_alive(entity))?;
        let payload = self.checked_payload(event, signal.payload)?;

        let source = signal.to.unwrap_or_default();
        let above: Vec<_> = along.iter().flat_map(|&by| self.ancestors(source, by)).collect();
        let what = Occurrence::own(On::Signal(event), source, id.unwrap_or(Id::NULL));
        let what = Occurrence { value: payload.as_ref().map(Value::as_ref), ..what };
        let mut path = [source].into_iter().chain(above);
        _ = path.all(|entity| self.send_signal(event, Occurrence { entity, ..what }));
        self.store.caught.run(|| drop(payload));
        self.settled(Ok(()))
    }

    fn checked_payload(&self, event: Entity, payload: Option<Value>) -> Result<Option<Value>> {
        match (self.type_of(event), payload) {
            (Some(ty), None) => Value::default_of(ty).map(Some),
            (Some(ty), Some(given)) if given.ty() != ty => {
                let (event, ty, given) = (self.path(event), ty.name(), given.ty().name());
                let message = format!("the event {event} carries a {ty}, not a {given}");
                Err(Error::new(ErrorKind::Type, message))
            }
            (_, payload) => Ok(payload),
        }
    }

    /// Returns whether it goes on.
    fn send_signal(&mut self, event: Entity, what: Occurrence<'_>) -> bool {
        let keys = [Some(Entity::NULL), Some(what.entity).filter(|entity| !entity.is_null())];
        let lists = keys.into_iter().filter_map(|to| self.listeners.signals.get(&(event, to?)));
        let mut slots: Vec<_> = lists.flatten().copied().collect();
        slots.sort_by_key(|&slot| self.listeners.slots[slot as usize].serial);
        let mut goes_on = true;
        for slot in slots {
            self.with_watcher(slot, |world, it| {
                let candidate =
                    if it.probe.is_about_entities() { what.entity } else { Entity::NULL };
                let is_about = what.id == Id::NULL
                    || it
                        .concerns
                        .iter()
                        .any(|it| !it.is_link && !it.is_filter && what.id.fits(it.pattern));
                if !it.sees(world, candidate) {
                } else if it.probe.terms().is_empty() && !it.wanted.is_typed {
                    goes_on &= world.deliver(it, what, None);
                } else if is_about
                    && let Some(hit) = world.search(it, Some(candidate), View::Now).first()
                {
                    goes_on &= world.deliver(it, what, Some(hit));
                }
            });
        }
        goes_on
    }
}

impl Commands<'_> {
    /// Queues [`World::emit`].
    pub fn emit(&mut self, mut signal: Signal) {
        self.push(Entity::NULL, move |world, _| {
            let resolve = |entity| world.flush.pending.resolve(entity);
            signal.to = signal.to.map(resolve);
            signal.about = signal.about.map(|id| id.map(resolve));
            world.emit(signal)
        });
    }
}
