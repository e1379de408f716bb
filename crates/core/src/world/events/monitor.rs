//! Observers of the entities that start or stop matching a query.

use super::On;
use super::event::Occurrence;
use super::watch::{View, Watcher, addressed};
use crate::builtin::is_wildcard;
use crate::query::{Concern, Hit};
use crate::{Entity, Id, World};

impl World {
    /// An entity that a removal makes leave is told before that, while its values can be read.
    pub(super) fn update_monitor(
        &mut self,
        it: &mut Watcher,
        concern: &Concern,
        candidate: Entity,
        cause: &Occurrence<'_>,
    ) {
        let what = addressed(On::Remove, candidate, concern, (cause.id, cause.entity));
        if cause.kind != On::Remove {
            return self.recheck(it, candidate, what);
        }
        // The next pair decides. Typed fields can't wait for it, since they would be gone by then.
        let is_replaced = self.listeners.round.replacing == cause.entity;
        if is_replaced && concern.pattern.target().is_some_and(is_wildcard) && !it.wanted.is_typed {
            return;
        }
        if it.members.contains(&candidate)
            && it.is_for(self, candidate)
            && self.search(it, Some(candidate), View::AfterRemoval).is_empty()
        {
            it.members.remove(&candidate);
            let hits = self.search(it, Some(candidate), View::Now);
            self.deliver(it, what, hits.first());
        }
        self.postpone(it, candidate, &what, None);
    }

    /// Tells the monitor if an entity has started or stopped matching.
    pub(super) fn recheck(&mut self, it: &mut Watcher, candidate: Entity, what: Occurrence<'_>) {
        if !it.is_for(self, candidate) {
            return;
        }
        let mut hits = self.search(it, Some(candidate), View::Now);
        if !hits.is_empty() && it.sees(self, candidate) {
            if it.members.insert(candidate) {
                self.deliver(it, Occurrence { kind: On::Add, ..what }, hits.first());
            }
        } else if it.members.remove(&candidate) {
            if hits.is_empty() {
                hits = self.search(it, Some(candidate), View::BeforeAddition);
            }
            self.deliver(it, Occurrence { kind: On::Remove, ..what }, hits.first());
        }
    }

    /// Brings monitors in line with a change that had no events of its own.
    pub(super) fn recheck_monitors(&mut self, is_concerned: impl Fn(&Watcher) -> bool) {
        for at in 0..self.listeners.monitors.len() {
            self.with_watcher(self.listeners.monitors[at], |world, it| {
                if is_concerned(it) {
                    for candidate in world.all_candidates(it, &[View::Now]) {
                        world.recheck(it, candidate, Occurrence::own(On::Add, candidate, Id::NULL));
                    }
                }
            });
        }
    }

    /// Tells the monitors that compare names.
    #[inline]
    pub(crate) fn announce_renaming(&mut self) {
        self.recheck_monitors(|it| it.probe.reads_names());
    }

    /// Sends an event for each result there is; a monitor gets one for each entity.
    pub(super) fn tell_of_all(&mut self, it: &mut Watcher, kind: On, is_silent: bool) {
        let only = Some(it.wanted.only).filter(|it| !it.is_null());
        let only = only.filter(|_| it.probe.is_about_entities());
        let first = it.concerns.iter().find(|it| !it.is_filter && it.field.is_some()).copied();
        let concern = first.unwrap_or_default();
        for hit in self.search(it, only, View::Now) {
            let candidate = Hit::entity(&hit);
            let is_news = |it: &mut Watcher| match kind {
                _ if !it.wanted.is_monitor => true,
                On::Remove => it.members.remove(&candidate),
                _ => it.members.insert(candidate),
            };
            if it.sees(self, candidate) && is_news(it) && !is_silent {
                let found = concern.field.and_then(|field| hit.fields[field]);
                let found = found.unwrap_or((Id::NULL, candidate));
                self.deliver(it, addressed(kind, candidate, &concern, found), Some(&hit));
            }
        }
    }
}
