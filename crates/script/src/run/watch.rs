//! The observers through which scripts hear of changes. They only note what is out of date.

use motes_core::builtin::{CHILD_OF, WILDCARD};
use motes_core::{Entity, Event, Id, On, Result, Term, World};

use super::instance::sync_instance;
use super::session;
use crate::runtime::{Runtime, is_outside};
use crate::unit::Sense;

/// Only the id itself, on its owner. Statements list the bases that they read through.
fn owned(id: impl Into<Id>) -> Term {
    Term::new(id.into()).own().exact().direct()
}

/// Wakes the readers of the event's entity.
fn wake(event: &mut Event<'_>, id: Id, senses: &[Sense]) {
    let (entity, is_restore) = (event.entity(), event.is_restore());
    let runtime = event.state_mut::<Runtime>();
    senses.iter().for_each(|&sense| runtime.notify(entity, id, sense, is_restore));
    let has_work = !runtime.queue.is_empty() || runtime.managed.waits_for(entity, id);
    // After a restore, local instances catch up at the next step.
    if has_work && runtime.sessions == 0 && !is_restore {
        settle_later(event);
    }
}

fn settle_later(event: &mut Event<'_>) {
    event.commands().run(|world| {
        session(world, |_, _| ());
        Ok(())
    });
}

/// Makes sure that the changes of an id are noticed.
pub(crate) fn watch(world: &mut World, id: Id, sense: Sense) -> Result<()> {
    let (pattern, events): (_, &[_]) = match sense {
        Sense::Departure => (Id::pair(CHILD_OF, WILDCARD), &[On::Remove]),
        Sense::Arrival => (Id::pair(CHILD_OF, WILDCARD), &[On::Add]),
        _ if id.is_pair() => (Id::pair(id.first(), WILDCARD), &[On::Set, On::Add, On::Remove]),
        _ => (id, &[On::Set, On::Add, On::Remove]),
    };
    let moved = matches!(sense, Sense::Departure | Sense::Arrival).then_some(sense);
    if !world.is_alive(id.first()) || !Runtime::of(world).watched.insert((pattern, moved)) {
        return Ok(());
    }
    world.outside_modules(|world| {
        let observer = world.observer(events[0], owned(pattern)).including_hidden();
        let observer = events[1..].iter().fold(observer, |observer, &event| observer.on(event));
        let observed = observer.run(move |event| match (moved, event.kind()) {
            (Some(sense), _) => wake(event, CHILD_OF.into(), &[sense]),
            (_, On::Set) => wake(event, event.id(), &[Sense::Value]),
            // What `add` brings has a value too, which a failed statement may be waiting for.
            (_, On::Add) => wake(event, event.id(), &[Sense::Presence, Sense::Value]),
            _ => wake(event, event.id(), &[Sense::Presence]),
        });
        observed.map(drop)
    })
}

/// Makes whoever gets, changes or loses a template's components an instance that follows them.
pub(crate) fn watch_template(
    world: &mut World,
    template: Entity,
    muts: Option<Entity>,
) -> Result<()> {
    for component in [template].into_iter().chain(muts) {
        if !Runtime::of(world).watched_templates.insert(component) {
            continue;
        }
        world.outside_modules(|world| {
            let observer = world
                .observer(On::Set, owned(component))
                .on(On::Add)
                .on(On::Remove)
                .including_hidden();
            observer.run(move |event| {
                let entity = event.entity();
                // A restore brings the simulation's instances back as they were.
                if !event.is_restore() || is_outside(event, entity) {
                    event.commands().run(move |world| sync_instance(world, entity, template));
                }
            })
        })?;
    }
    Ok(())
}

/// Lets a script's unit go when the script does.
pub(crate) fn watch_scripts(world: &mut World, component: Entity) -> Result<()> {
    let observer = world.observer(On::Remove, component).including_hidden().run(|event| {
        let script = event.entity();
        if event.is_restore() {
            return;
        }
        let runtime = event.state_mut::<Runtime>();
        if let Some(unit) = runtime.managed.forget(script) {
            runtime.outdate(unit);
            runtime.queue.push_back(unit);
            event.commands().run(|world| {
                world.redefine(|world| session(world, |_, _| ()));
                Ok(())
            });
        }
    })?;
    world.make_permanent(observer)
}
