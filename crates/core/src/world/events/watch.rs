//! Observers whose query must be searched: whom an event reaches, and as what.
//!
//! All searching is done while the ids that come or go are stored. A [`Veil`] over them shows the world
//! as it was before an addition, or as it will be after a removal.

use super::event::Occurrence;
use super::listeners::Restoring;
use super::wiring::Wanted;
use super::{Batch, On};
use crate::collections::Bits;
use crate::query::{Concern, Hit, Probe};
use crate::storage::Veil;
use crate::{Entity, Id, World};
use foldhash::fast::FixedState;
use std::collections::{BTreeSet, HashSet};

/// An observer's query, and all else that is known about it beside its callback.
pub(super) struct Watcher {
    pub(super) slot: u32,
    pub(super) wanted: Wanted,
    pub(super) probe: Probe,
    pub(super) concerns: Vec<Concern>,
    /// The lists that it is in.
    pub(super) lists: Vec<u32>,
    /// The owner of an id that it names is told without a search.
    pub(super) is_plain: bool,
    /// For a monitor, the entities that match.
    pub(super) members: BTreeSet<Entity>,
}

/// Which state of the world a search sees.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    Now,
    BeforeAddition,
    AfterRemoval,
}

/// The observer's slot, the event, and the result.
type Heard = (u32, On, Vec<Entity>, Vec<Option<(Id, Entity)>>);

/// What lasts for one change, so that an observer hears of each result once.
#[derive(Default)]
pub(super) struct Round {
    /// Something here is to be cleared.
    pub(super) is_used: bool,
    /// How many operations keep it from ending.
    holds: u32,
    /// The removals that are being announced are not in `going` yet.
    pub(super) lacks_batch: bool,
    heard: HashSet<Heard, FixedState>,
    arrived: Veil,
    going: Veil,
    pub(super) later: Vec<Later>,
    /// The entity whose exclusive pair is going only to be replaced.
    pub(super) replacing: Entity,
    /// The entities that a world which is being dropped has finished with.
    buried: Bits,
}

/// An event that is due once a removal is done, if the entity matches then.
pub(super) struct Later {
    pub(super) observer: Entity,
    pub(super) candidate: Entity,
    pub(super) what: (On, Entity, Id, Entity),
    /// The result's variables, and the field that must show the id. A monitor takes any result.
    pub(super) result: Option<(Vec<Entity>, Option<usize>)>,
}

impl Watcher {
    /// Whether it hears of an entity at all.
    pub(super) fn sees(&self, world: &World, candidate: Entity) -> bool {
        !world.store.is(candidate, self.probe.hidden()) && self.is_for(world, candidate)
    }

    pub(super) fn is_for(&self, world: &World, candidate: Entity) -> bool {
        let only = self.wanted.only;
        (only.is_null() || only == candidate || candidate.is_null())
            && !world.listeners.round.buried.contains(candidate.index())
    }
}

/// The event for a candidate, which is null if the query has no `$this`.
pub(super) fn addressed(
    kind: On,
    candidate: Entity,
    concern: &Concern,
    (id, source): (Id, Entity),
) -> Occurrence<'static> {
    let entity = if candidate.is_null() { concern.fixed().unwrap_or(source) } else { candidate };
    Occurrence { source, ..Occurrence::own(kind, entity, id) }
}

/// The first of the hits whose variables none of the others has.
fn first_new(hits: Vec<Hit>, others: &[Hit]) -> Option<Hit> {
    hits.into_iter().find(|hit| others.iter().all(|other| other.values != hit.values))
}

impl World {
    /// Lends an observer's watcher, with a plan that is up to date.
    pub(super) fn with_watcher(&mut self, slot: u32, using: impl FnOnce(&mut Self, &mut Watcher)) {
        let Some(mut watcher) = self.listeners.slots[slot as usize].watcher.take() else { return };
        match watcher.probe.refresh(self) {
            Ok(()) => using(self, &mut watcher),
            Err(error) => self.blame_observer(slot, &error),
        }
        self.listeners.slots[slot as usize].watcher = Some(watcher);
    }

    fn blame_observer(&mut self, slot: u32, error: &crate::Error) {
        let observer = self.path(self.listeners.slots[slot as usize].observer);
        self.report(crate::Error::new(error.kind(), format!("{observer}: {error}")));
    }

    /// The results of one entity or, given none, of all.
    pub(super) fn search(&mut self, it: &mut Watcher, of: Option<Entity>, view: View) -> Vec<Hit> {
        fn veil(round: &mut Round, view: View) -> &mut Veil {
            if view == View::AfterRemoval { &mut round.going } else { &mut round.arrived }
        }
        if view != View::Now {
            self.store.draw(std::mem::take(veil(&mut self.listeners.round, view)));
        }
        let hits = match of {
            Some(entity) => it.probe.hits_of(self, entity),
            None => it.probe.hits(self),
        };
        if view != View::Now {
            *veil(&mut self.listeners.round, view) = self.store.lift();
        }
        hits.unwrap_or_else(|error| {
            self.blame_observer(it.slot, &error);
            Vec::new()
        })
    }

    /// Handles an event for the owner of an id that is of concern to an observer.
    #[inline(never)]
    pub(super) fn react(&mut self, slot: u32, at: usize, what: &Occurrence<'_>, batch: Batch<'_>) {
        let is_listening = self.is_listening(slot);
        self.with_watcher(slot, |world, it| {
            let concern = it.concerns[at];
            if !(is_listening || it.wanted.is_monitor) || concern.ignores(&world.store, what.id) {
                return;
            }
            let other = world.prepare_veil(what, batch);
            for candidate in world.candidates(it, &concern, what.entity, other) {
                if it.wanted.is_monitor {
                    world.update_monitor(it, &concern, candidate, what);
                } else if !it.sees(world, candidate) {
                } else if concern.is_negative {
                    world.tell_inverted(it, &concern, candidate, what);
                } else {
                    world.tell(it, &concern, candidate, what, other);
                }
            }
        });
    }

    /// Returns the view of the world on the other side of the change.
    fn prepare_veil(&mut self, what: &Occurrence<'_>, batch: Batch<'_>) -> View {
        let (store, round) = (&self.store, &mut self.listeners.round);
        round.is_used = true;
        let (view, veil, is_due) = match what.kind {
            On::Remove => {
                (View::AfterRemoval, &mut round.going, std::mem::take(&mut round.lacks_batch))
            }
            _ => {
                let is_due = round.arrived.is_empty();
                (View::BeforeAddition, &mut round.arrived, is_due)
            }
        };
        match batch {
            _ if !is_due => {}
            Batch::Lone => veil.add(store, what.entity, what.id),
            Batch::Removed(ids) => ids.iter().for_each(|id| veil.add(store, what.entity, id.0)),
            Batch::Added(notices) => (notices.iter().filter(|notice| notice.is_add))
                .for_each(|notice| veil.add(store, notice.entity, notice.id)),
        }
        view
    }

    /// The entities whose results may depend on an owner's ids.
    fn candidates(
        &mut self,
        it: &mut Watcher,
        concern: &Concern,
        owner: Entity,
        other: View,
    ) -> Vec<Entity> {
        match concern.dependents(&self.store, owner) {
            Some(dependents) => dependents,
            None if !it.probe.is_about_entities() => vec![Entity::NULL],
            None if !it.wanted.only.is_null() => vec![it.wanted.only],
            None => self.all_candidates(it, &[View::Now, other]),
        }
    }

    /// The entities that match in any of these views, and a monitor's members.
    pub(super) fn all_candidates(&mut self, it: &mut Watcher, views: &[View]) -> Vec<Entity> {
        let mut all = Vec::new();
        for &view in views {
            all.extend(self.search(it, None, view).iter().map(Hit::entity));
        }
        let mut seen = HashSet::<_, FixedState>::default();
        all.extend(&it.members);
        all.retain(|&entity| seen.insert(entity));
        all
    }

    /// For a term that the id, or the link, helps to match.
    fn tell(
        &mut self,
        it: &mut Watcher,
        concern: &Concern,
        candidate: Entity,
        what: &Occurrence<'_>,
        other: View,
    ) {
        let (kind, id, owner) = (what.kind, what.id, what.entity);
        let is_told = it.is_plain
            && !concern.is_link
            && id.first() == concern.asked.first()
            && concern.fixed().unwrap_or(candidate) == owner;
        let is_due = it.wanted.has(kind) && !is_told;
        let uncovers = kind == On::Remove && it.wanted.has(On::Set) && concern.looks_further();
        if !is_due && !uncovers {
            return;
        }
        let mut now = self.search(it, Some(candidate), View::Now);
        if let Some(field) = concern.field.filter(|_| uncovers && !now.is_empty()) {
            for hit in self.search(it, Some(candidate), other) {
                let is_new = now.iter().all(|old| old.fields[field] != hit.fields[field]);
                if let Some(found) = concern.linked_match(&hit).filter(|_| is_new) {
                    let what = addressed(On::Set, candidate, concern, found);
                    self.postpone(it, candidate, &what, Some((hit.values, Some(field))));
                }
            }
        }
        if !is_due || now.is_empty() {
            return;
        }
        if concern.field.is_none() {
            if let Some(hit) = first_new(now, &self.search(it, Some(candidate), other)) {
                self.deliver_once(it, addressed(kind, candidate, concern, (id, owner)), &hit);
            }
        } else if concern.is_link {
            now.retain(|hit| concern.linked_match(hit).is_some());
            let view = (!now.is_empty()).then(|| self.search(it, Some(candidate), other));
            let mut known: Vec<_> =
                view.iter().flatten().filter_map(|hit| concern.linked_match(hit)).collect();
            for hit in &now {
                if let Some(found) = concern.linked_match(hit).filter(|it| !known.contains(it)) {
                    known.push(found);
                    self.deliver_once(it, addressed(kind, candidate, concern, found), hit);
                }
            }
        } else if let Some(hit) = now.iter().find(|hit| concern.matches(hit, id, owner)) {
            self.deliver_once(it, addressed(kind, candidate, concern, (id, owner)), hit);
        }
    }

    /// For a term that the id, or the link, keeps from matching: adding and removing change places.
    fn tell_inverted(
        &mut self,
        it: &mut Watcher,
        concern: &Concern,
        candidate: Entity,
        what: &Occurrence<'_>,
    ) {
        let is_removal = what.kind == On::Remove;
        let view = if is_removal { View::AfterRemoval } else { View::BeforeAddition };
        let without = self.search(it, Some(candidate), view);
        if without.is_empty() {
            return;
        }
        let Some(hit) = first_new(without, &self.search(it, Some(candidate), View::Now)) else {
            return;
        };
        let id = if concern.is_link { concern.asked } else { what.id };
        let to = |kind| addressed(kind, candidate, concern, (id, what.entity));
        if !is_removal {
            return self.deliver_once(it, to(On::Remove), &hit);
        }
        for kind in [On::Add, On::Set].into_iter().filter(|&kind| it.wanted.has(kind)) {
            self.postpone(it, candidate, &to(kind), Some((hit.values.clone(), None)));
        }
    }

    pub(super) fn postpone(
        &mut self,
        it: &Watcher,
        candidate: Entity,
        what: &Occurrence<'_>,
        result: Option<(Vec<Entity>, Option<usize>)>,
    ) {
        let observer = self.listeners.slots[it.slot as usize].observer;
        let what = (what.kind, what.entity, what.id, what.source);
        self.listeners.round.later.push(Later { observer, candidate, what, result });
    }

    /// Calls the observer, unless it has heard this of the result in this round.
    fn deliver_once(&mut self, it: &Watcher, what: Occurrence<'_>, hit: &Hit) {
        let heard = (it.slot, what.kind, hit.values.clone(), hit.fields.clone());
        if self.listeners.round.heard.insert(heard) {
            self.deliver(it, what, Some(hit));
        }
    }

    /// Calls the observer if it is switched on, and returns whether it lets the event go on.
    pub(super) fn deliver(
        &mut self,
        it: &Watcher,
        what: Occurrence<'_>,
        hit: Option<&Hit>,
    ) -> bool {
        let found = hit.map(|hit| (&it.probe, hit));
        !self.is_listening(it.slot) || self.call(it.slot, &Occurrence { found, ..what })
    }

    /// Makes the events of an operation with several steps one round.
    #[inline]
    pub(crate) fn in_one_round<T>(&mut self, operation: impl FnOnce(&mut Self) -> T) -> T {
        self.listeners.round.holds += 1;
        let outcome = operation(self);
        self.listeners.round.holds -= 1;
        self.end_round();
        outcome
    }

    /// Runs the removal of an exclusive pair whose successor is about to come.
    #[inline]
    pub(crate) fn while_replacing(&mut self, entity: Entity, removal: impl FnOnce(&mut Self)) {
        self.listeners.round.replacing = entity;
        removal(self);
        self.listeners.round.replacing = Entity::NULL;
    }

    /// Notes that a world which is being dropped has announced the end of an entity. From the first one
    /// on, no round ends.
    pub(crate) fn bury(&mut self, entity: Entity) {
        self.listeners.round.buried.insert(entity.index());
        self.listeners.round.holds = 1;
    }

    #[inline(always)]
    pub(super) fn end_round(&mut self) {
        if self.listeners.round.is_used {
            self.finish_round();
        }
    }

    #[inline(never)]
    fn finish_round(&mut self) {
        let (restoring, round) = (self.listeners.restoring, &mut self.listeners.round);
        round.arrived = Veil::default();
        if round.holds > 0 || restoring == Some(Restoring::Differences) {
            return;
        }
        round.going = Veil::default();
        if restoring.is_none() {
            self.send_postponed();
        }
        let round = &mut self.listeners.round;
        round.heard.clear();
        round.heard.shrink_to(16);
        round.is_used = !round.later.is_empty();
    }

    fn send_postponed(&mut self) {
        for later in std::mem::take(&mut self.listeners.round.later) {
            let Some(&slot) = self.listeners.of_observer.get(&later.observer) else { continue };
            self.with_watcher(slot, |world, it| world.catch_up(it, later));
        }
    }

    fn catch_up(&mut self, it: &mut Watcher, later: Later) {
        let Later { candidate, what: (kind, entity, id, source), result, .. } = later;
        let what = Occurrence { source, ..Occurrence::own(kind, entity, id) };
        let Some((values, field)) = result else { return self.recheck(it, candidate, what) };
        let is_it = |hit: &Hit| {
            hit.values == values && field.is_none_or(|at| hit.fields[at] == Some((id, source)))
        };
        let hit = self.search(it, Some(candidate), View::Now).into_iter().find(is_it);
        if let Some(hit) = hit.filter(|_| it.sees(self, candidate)) {
            self.deliver_once(it, what, &hit);
        }
    }

    /// Sends the events of a restore that had to wait until all of it was in place.
    pub(crate) fn announce_restored(&mut self) {
        self.send_postponed();
        self.recheck_monitors(|_| true);
    }

    pub(crate) fn end_restore(&mut self) {
        self.listeners.restoring = None;
        self.end_round();
    }
}
