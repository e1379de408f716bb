//! Observers that take the fields of their query.

use super::fields::{Fields, Source};
use crate::world::{Callback, Occurrence};
use crate::{Commands, Component, Entity, Id, ObserverBuilder, On, Result};

/// What an observer with fields is told beside them. It has no view of the world, which the fields
/// borrow; for that, see [`Event`](crate::Event).
pub struct Trigger<'a> {
    what: &'a Occurrence<'a>,
    commands: Commands<'a>,
    is_restore: bool,
    is_stopped: bool,
}

impl<'a> Trigger<'a> {
    /// See [`Event::kind`](crate::Event::kind).
    pub fn kind(&self) -> On {
        self.what.kind
    }

    /// See [`Event::entity`](crate::Event::entity).
    pub fn entity(&self) -> Entity {
        self.what.entity
    }

    /// See [`Event::id`](crate::Event::id).
    pub fn id(&self) -> Id {
        self.what.id
    }

    /// See [`Event::source`](crate::Event::source).
    pub fn source(&self) -> Entity {
        self.what.source
    }

    /// See [`Event::is_restore`](crate::Event::is_restore).
    pub fn is_restore(&self) -> bool {
        self.is_restore
    }

    /// See [`Event::payload`](crate::Event::payload).
    pub fn payload<C: Component>(&self) -> Option<&'a C> {
        self.what.payload()?.downcast()
    }

    /// See [`Event::stop`](crate::Event::stop).
    pub fn stop(&mut self) {
        self.is_stopped = true;
    }

    /// Queues changes.
    pub fn commands(&mut self) -> Commands<'_> {
        self.commands.reborrow()
    }
}

/// A function of a query's [`Fields`] `Q` and a [`Trigger`]. No borrow escapes it:
/// ```compile_fail,E0521
/// # use motes_core::{Component, On, Trigger, World};
/// # #[derive(Component)] struct Hull(i32);
/// let mut kept: Vec<&'static Hull> = Vec::new();
/// World::new().observer(On::Set, ()).each(move |hull: &Hull, _: &mut Trigger| kept.push(hull));
/// ```
#[diagnostic::on_unimplemented(
    message = "this is not a function of an observer's fields",
    note = "state both types: `|(hull, crew): (&mut Hull, &Crew), trigger: &mut Trigger| ..`"
)]
pub trait ObserverFn<Q: Fields> {
    #[doc(hidden)]
    fn call(&mut self, row: Q::Item<'_>, trigger: &mut Trigger<'_>);
}

impl<F, Q: Fields> ObserverFn<Q> for F
where
    F: FnMut(Q, &mut Trigger<'_>) + FnMut(Q::Item<'_>, &mut Trigger<'_>),
{
    fn call(&mut self, row: Q::Item<'_>, trigger: &mut Trigger<'_>) {
        fn pick<Q>(f: &mut impl FnMut(Q, &mut Trigger<'_>), row: Q, trigger: &mut Trigger<'_>) {
            f(row, trigger);
        }
        pick::<Q::Item<'_>>(self, row, trigger);
    }
}

impl ObserverBuilder<'_> {
    /// Like [`run`](Self::run), for a callback that takes [`Fields`]. They are terms of the query too: filters
    /// if the observer was started with terms, and otherwise the ones that it observes.
    ///
    /// ```
    /// # use motes_core::{Component, On, Trigger, World, id};
    /// # #[derive(Component)] struct Hull(i32);
    /// # #[derive(Component)] struct Limit(i32);
    /// # let mut world = World::new();
    /// world.observer(On::Set, ()).each(|(hull, limit): (&mut Hull, &Limit), _: &mut Trigger| {
    ///     hull.0 = hull.0.min(limit.0);
    /// })?;
    /// let ship = world.spawn((Hull(50), Limit(40)))?;
    /// world.set(ship, Limit(30))?;
    /// assert_eq!(world.get::<Hull>(ship).map(|hull| hull.0), Some(30));
    /// # Ok::<(), motes_core::Error>(())
    /// ```
    pub fn each<Q: Fields>(
        self,
        mut observer: impl ObserverFn<Q> + Send + 'static,
    ) -> Result<Entity> {
        let mut terms = Vec::new();
        Q::terms(&mut terms);
        let callback = Callback::from_fn(move |event| {
            let (what, world) = (event.what, &mut *event.world);
            let Some((probe, hit)) = what.found else { return };
            // What is lent for writing counts as changed.
            for (id, owner) in probe.written().filter_map(|field| hit.fields[field]) {
                world
                    .store
                    .place(id)
                    .into_iter()
                    .for_each(|place| world.store.note_write(owner, place));
            }
            let is_restore = world.is_restoring();
            let mut trigger =
                Trigger { what, commands: world.commands(), is_restore, is_stopped: false };
            let source = &mut Source::single(&hit.slots, &what.entity);
            // SAFETY: the hit is a result for `Q` whose fields don't overlap, and no structural change was
            // made since it was found. The world is borrowed exclusively, and commands reach no value.
            observer.call(unsafe { Q::item(Q::cursor(source), 0) }, &mut trigger);
            event.is_stopped = trigger.is_stopped;
        });
        self.make_typed(callback, terms)
    }
}
