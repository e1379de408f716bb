//! Making observers.

use super::events::{Callback, Listener};
use super::{Event, On, Spawn, World};
use crate::builtin::{self, DISABLED, OBSERVER, PREFAB};
use crate::query::{Description, QueryState};
use crate::storage::{Listened, TableFlags};
use crate::{AnyId, Entity, Error, ErrorKind, Result, Term};

/// Describes an observer. [`World::observer`] starts one.
#[must_use = "an observer exists only once `run` is called"]
pub struct ObserverBuilder<'w> {
    world: &'w mut World,
    id: AnyId,
    events: Listened,
    name: String,
    skips: TableFlags,
    terms: Vec<Term>,
}

impl World {
    /// Starts an observer of an event on an id. A pair's target may be a wildcard.
    ///
    /// Observers run after the id's hooks, oldest first. An observer is an entity: disable it to pause
    /// it, and delete it to end it.
    ///
    /// ```
    /// # use motes_core::{Component, On, World, id};
    /// #[derive(Component)]
    /// struct Hull(i32);
    ///
    /// let mut world = World::new();
    /// world.observer(On::Set, id::<Hull>()).run(|event| {
    ///     let ship = event.entity();
    ///     if event.value::<Hull>().is_some_and(|hull| hull.0 <= 0) {
    ///         event.commands().despawn(ship);
    ///     }
    /// })?;
    /// let ship = world.spawn(Hull(10))?;
    /// world.set(ship, Hull(0))?;
    /// assert!(!world.is_alive(ship));
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn observer(&mut self, event: On, id: impl Into<AnyId>) -> ObserverBuilder<'_> {
        let skips = TableFlags::PREFAB | TableFlags::DISABLED;
        ObserverBuilder {
            world: self,
            id: id.into(),
            events: event.bit(),
            name: String::new(),
            skips,
            terms: Vec::new(),
        }
    }
}

impl ObserverBuilder<'_> {
    /// Observes another event too.
    pub fn on(mut self, event: On) -> Self {
        self.events |= event.bit();
        self
    }

    /// Gives the observer's entity a path. Without one, it is an unnamed child of `flecs.core.Observer`.
    pub fn name(mut self, path: impl Into<String>) -> Self {
        self.name = path.into();
        self
    }

    /// Runs for prefabs and disabled entities too.
    pub fn including_hidden(mut self) -> Self {
        self.skips = TableFlags::empty();
        self
    }

    /// Runs only if the event's entity, as `$this`, satisfies these terms at that moment.
    pub fn terms(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        self.terms.extend(terms);
        self
    }

    /// Makes the observer, and returns its entity.
    pub fn run(self, callback: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<Entity> {
        let Self { world, id, events, name, mut skips, terms } = self;
        let pattern = id.register(world)?;
        let subject = pattern.first();
        pattern.target().into_iter().chain([subject]).try_for_each(|e| world.check_alive(e))?;
        if builtin::is_wildcard(subject) || pattern.is_auto_override() {
            let message = format!("{} can't be observed: name a component", world.id_path(pattern));
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        skips.set(TableFlags::PREFAB, skips.contains(TableFlags::PREFAB) && subject != PREFAB);
        skips
            .set(TableFlags::DISABLED, skips.contains(TableFlags::DISABLED) && subject != DISABLED);
        let callback = Some(filtered(world, terms, callback)?);
        let observer = world.define(&name, OBSERVER)?;
        // Making the entity has run other observers.
        [subject, observer].into_iter().try_for_each(|entity| world.check_alive(entity))?;
        world.listen(subject, Listener { events, observer, pattern, skips, callback });
        Ok(observer)
    }
}

fn filtered(
    world: &mut World,
    terms: Vec<Term>,
    mut callback: impl FnMut(&mut Event<'_>) + Send + 'static,
) -> Result<Callback> {
    if terms.is_empty() {
        return Ok(Callback::from_fn(callback));
    }
    let inputs = vec![("this".into(), Entity::NULL)];
    let mut filter =
        QueryState::new(world, Description { terms, inputs, ..Description::default() })?;
    Ok(Callback::from_fn(move |event| match filter.accepts(event, event.entity()) {
        Ok(true) => callback(event),
        Ok(false) => {}
        Err(error) => event.commands().run(|_| Err(error)),
    }))
}

impl World {
    /// Spawns a definition of some kind at a path that must be free, or unnamed below its kind.
    pub(crate) fn define(&mut self, path: &str, kind: Entity) -> Result<Entity> {
        let definition = Spawn::new().definition();
        if path.is_empty() {
            return self.spawn_with(&definition.parent(kind).with(kind), ());
        }
        if self.lookup_from(Entity::NULL, path).is_some() {
            return Err(Error::new(ErrorKind::NameTaken, format!("the path `{path}` is taken")));
        }
        let entity = self.ensure_path(Entity::NULL, path, &definition)?;
        self.add(entity, kind).map(|()| entity)
    }
}
