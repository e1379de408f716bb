//! Making observers.

use super::events::{AnyEvent, Callback, Wanted};
use super::{Event, On, Spawn, World};
use crate::builtin::OBSERVER;

use crate::query::Probe;
use crate::{AnyId, Entity, Result, Term};

/// What an observer observes: an id, a [`Term`], several of those in an array or a `Vec`, or `()`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be observed",
    note = "give `id::<T>()`, an entity, a pair, a `Term`, a list of terms, or `()` for none"
)]
pub trait Observed {
    #[doc(hidden)]
    fn into_terms(self) -> Vec<Term>;
}

impl<I: Into<AnyId>> Observed for I {
    fn into_terms(self) -> Vec<Term> {
        vec![Term::new(self)]
    }
}

impl Observed for Term {
    fn into_terms(self) -> Vec<Term> {
        vec![self]
    }
}

impl Observed for Vec<Term> {
    fn into_terms(self) -> Vec<Term> {
        self
    }
}

impl<const N: usize> Observed for [Term; N] {
    fn into_terms(self) -> Vec<Term> {
        self.into()
    }
}

impl Observed for () {
    fn into_terms(self) -> Vec<Term> {
        Vec::new()
    }
}

/// Describes an observer. [`World::observer`] and [`World::monitor`] start one.
#[must_use = "an observer exists only once `run` or `each` is called"]
pub struct ObserverBuilder<'w> {
    world: &'w mut World,
    events: Vec<AnyEvent>,
    terms: Vec<Term>,
    /// It was started with terms, so its fields only filter.
    is_aimed: bool,
    name: String,
    only: Option<Entity>,
    shows_hidden: bool,
    wanted: Wanted,
}

impl World {
    /// Starts an observer. It runs when the event concerns a term that is not a [filter](Term::filter),
    /// and the entity matches all terms: after an addition, and before a removal.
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
    pub fn observer(
        &mut self,
        event: impl Into<AnyEvent>,
        of: impl Observed,
    ) -> ObserverBuilder<'_> {
        let terms = of.into_terms();
        ObserverBuilder {
            world: self,
            events: vec![event.into()],
            is_aimed: !terms.is_empty(),
            terms,
            name: String::new(),
            only: None,
            shows_hidden: false,
            wanted: Wanted::default(),
        }
    }

    /// Starts an observer that gets [`On::Add`] when an entity starts to match, and [`On::Remove`] when it
    /// stops, whatever the cause. At least one term must ask for an id that the entity has.
    pub fn monitor(&mut self, of: impl Observed) -> ObserverBuilder<'_> {
        let mut builder = self.observer(On::Add, of).on(On::Remove);
        builder.wanted.is_monitor = true;
        builder
    }
}

impl ObserverBuilder<'_> {
    /// Observes another event too.
    pub fn on(mut self, event: impl Into<AnyEvent>) -> Self {
        self.events.push(event.into());
        self
    }

    /// Gives the observer's entity a path. Without one, it is an unnamed child of `flecs.core.Observer`.
    pub fn name(mut self, path: impl Into<String>) -> Self {
        self.name = path.into();
        self
    }

    /// Runs for prefabs and disabled entities too.
    pub fn including_hidden(mut self) -> Self {
        self.shows_hidden = true;
        self
    }

    /// Adds terms, such as those of a query's text.
    pub fn terms(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        self.terms.extend(terms);
        self
    }

    /// Runs for one entity only. The observer becomes its child, and so hears of its deletion and then
    /// goes with it. A [name](Self::name) is then the observer's own, not a path.
    pub fn bound_to(mut self, entity: Entity) -> Self {
        self.only = Some(entity);
        self
    }

    /// Also gets [`On::Add`] and [`On::Set`] for each result there is when it is made, and [`On::Remove`]
    /// for each when it is deleted; those of the three that it observes.
    pub fn including_existing(mut self) -> Self {
        self.wanted.takes_existing = true;
        self
    }

    /// Makes the observer, and returns its entity. Fails if a term makes no sense, or if no event could
    /// concern one.
    pub fn run(self, callback: impl FnMut(&mut Event<'_>) + Send + 'static) -> Result<Entity> {
        self.make(Callback::from_fn(callback), Vec::new())
    }

    /// Makes an observer whose callback takes the values of these terms, which its query starts with.
    pub(crate) fn make_typed(
        mut self,
        callback: Callback,
        mut fields: Vec<Term>,
    ) -> Result<Entity> {
        if self.is_aimed {
            fields = fields.into_iter().map(Term::filter).collect();
        }
        // A callback that takes only the entity still needs a result to take it from.
        self.wanted.is_typed = true;
        self.make(callback, fields)
    }

    fn make(self, callback: Callback, fields: Vec<Term>) -> Result<Entity> {
        let Self { world, events, terms, name, only, shows_hidden, mut wanted, .. } = self;
        for AnyEvent(event) in events {
            let kind = event.or_else(|signal| signal.register(world).map(On::Signal))?;
            if let On::Signal(signal) = kind {
                world.check_alive(signal)?;
            }
            let is_meant = !(wanted.is_monitor && kind == On::Set);
            wanted.events.extend((is_meant && !wanted.events.contains(&kind)).then_some(kind));
        }
        let all: Vec<_> = terms.iter().chain(&fields).cloned().collect();
        let probe = Probe::new(world, fields, terms, shows_hidden)?;
        wanted.check(&probe, &world.store)?;
        let observer = match only {
            None => world.define(&name, OBSERVER)?,
            Some(entity) => {
                world.check_alive(entity)?;
                wanted.only = entity;
                let how = Spawn::new().definition().parent(entity).name(name).with(OBSERVER);
                world.spawn_with(&how, ())?
            }
        };
        // Making the entity has run other observers.
        world.check_alive(observer)?;
        world.note_query(observer, &all);
        world.start_observer(observer, wanted, probe, callback);
        world.settled(Ok(observer))
    }
}
