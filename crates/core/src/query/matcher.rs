//! Matching one entity against a query's steps, wherever each id is stored.

use super::plan::Step;
use super::term::Operator;
use crate::builtin;
use crate::storage::{Held, Place, Store, Traits};
use crate::world::fits;
use crate::{Entity, Id};

/// What one step matched.
#[derive(Clone, Copy)]
pub(super) struct Found<'w> {
    pub(super) id: Id,
    pub(super) owner: Entity,
    pub(super) held: Held<'w>,
}

pub(super) struct Matcher<'w> {
    store: &'w Store,
    /// One for each step.
    fields: Vec<Option<Found<'w>>>,
    /// A stack of the matches of wildcards that are being tried.
    choices: Vec<Found<'w>>,
}

impl<'w> Matcher<'w> {
    pub(super) fn new(store: &'w Store, steps: &[Step]) -> Self {
        Self { store, fields: vec![None; steps.len()], choices: Vec::new() }
    }

    /// Calls `visit` for each way in which the entity satisfies the steps.
    #[inline]
    pub(super) fn run(
        &mut self,
        steps: &[Step],
        entity: Entity,
        visit: &mut impl FnMut(&[Option<Found<'w>>]),
    ) {
        let done = self.fields.len() - steps.len();
        for (at, step) in steps.iter().enumerate() {
            let source = step.source.unwrap_or(entity);
            let found = if step.is_pattern {
                let start = self.choices.len();
                self.find_all(step, source);
                if step.repeats() && self.choices.len() > start {
                    for choice in start..self.choices.len() {
                        self.fields[done + at] = Some(self.choices[choice]);
                        self.run(&steps[at + 1..], entity, visit);
                    }
                    return self.choices.truncate(start);
                }
                self.choices.drain(start..).next()
            } else {
                self.find(step, source)
            };
            match (step.operator, found) {
                (Operator::And, None) | (Operator::Not, Some(_)) => return,
                _ => self.fields[done + at] = found,
            }
        }
        visit(&self.fields);
    }

    #[inline]
    fn find(&self, step: &Step, source: Entity) -> Option<Found<'w>> {
        let (store, place) = (self.store, step.place?);
        search(store, step, source, |owner, _| active(store, owner, step.id, place))
    }

    /// Pushes all matches of the nearest entity that has any.
    fn find_all(&mut self, step: &Step, source: Entity) {
        let (store, choices) = (self.store, &mut self.choices);
        search(store, step, source, |owner, is_base| {
            let start = choices.len();
            let mut consider = |id: Id| {
                let is_passed_on =
                    !is_base || store.traits_of(id.first()).contains(Traits::INHERIT);
                let place = store.place(id).filter(|_| is_passed_on && fits(id, step.id));
                choices.extend(place.and_then(|place| active(store, owner, id, place)));
            };
            match store.info_of(step.id.first()) {
                _ if builtin::is_wildcard(step.id.first()) || step.id.is_auto_override() => {
                    let mut ids = Vec::new();
                    store.list_ids(owner, &mut ids);
                    ids.into_iter().for_each(|(id, _)| consider(id));
                }
                Some(by) => {
                    store.targets(owner, by).for_each(|to| consider(Id::pair(step.id.first(), to)))
                }
                None => {}
            }
            (choices.len() > start).then_some(())
        });
    }
}

/// What an entity owns of an id, unless that is switched off.
#[inline]
fn active(store: &Store, owner: Entity, id: Id, place: Place) -> Option<Found<'_>> {
    let held = store.owned(owner, place)?;
    (!store.is_off(owner, place)).then_some(Found { id, owner, held })
}

/// Offers `look` the entities where a step may find its id, nearest first, until it finds something.
/// It is told whether the entity is reached as a base.
#[inline]
fn search<T>(
    store: &Store,
    step: &Step,
    source: Entity,
    mut look: impl FnMut(Entity, bool) -> Option<T>,
) -> Option<T> {
    store.locate(source)?;
    let mut look_at = |entity: Entity, in_bases: bool| {
        look(entity, false).or_else(|| {
            let in_bases = in_bases && step.is_inherited;
            in_bases
                .then(|| store.ancestors(entity, Store::BASES).find_map(|base| look(base, true)))?
        })
    };
    let own = step.in_source.then(|| look_at(source, step.in_bases)).flatten();
    own.or_else(|| {
        let by = step.up?;
        // Usually the parent has it, which spares setting up a walk.
        look_at(store.target(source, by)?, by != Store::BASES).or_else(|| {
            store.ancestors(source, by).skip(1).find_map(|above| look_at(above, by != Store::BASES))
        })
    })
}
