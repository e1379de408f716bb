//! Going back to a snapshot, with the events of what differs.

use crate::builtin::DISABLED;
use crate::storage::{Place, Ties};
use crate::world::{Cleanup, Notice, Restoring};
use crate::{Entity, Id, Result, Snapshot, Value, ValueRef, World};

/// How often the callbacks of a restore may attach local things to entities that it takes away.
const MAX_EVICTION_ROUNDS: usize = 16;

impl Snapshot {
    /// What an entity owned of an id: nothing, a tag, or a value.
    fn owned(&self, entity: Entity, id: Id) -> Option<Option<ValueRef<'_>>> {
        if !entity.is_local() {
            return Some(self.image.owned(entity, id)?.value());
        }
        let found = self.singletons.iter().find(|held| (held.0, held.1) == (entity, id))?;
        Some(found.2.as_ref().map(Value::as_ref))
    }
}

impl World {
    /// Replaces the simulation with a snapshot of this world. From then on the same operations give
    /// the same handles, order and values as they did after it was taken.
    ///
    /// Hooks and observers get `OnRemove` for what goes, and `OnAdd` and `OnSet` for what comes or
    /// differs. Only what they do to `Local` things and outside the world lasts. Local entities stay,
    /// unless they are cleaned up along with an entity that goes.
    ///
    /// Fails, and changes nothing, if a definition that the snapshot needs was deleted or given
    /// another layout.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.check_at_rest("restored")?;
        self.check_restorable(snapshot)?;
        let restored = self.enclose(|world| world.go_back_to(snapshot), Self::end_restore);
        self.settled(restored)
    }

    fn go_back_to(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.listeners.restoring = Some(Restoring::Differences);
        let before = self.listened_facts();
        let mut kept =
            std::collections::HashSet::with_hasher(foldhash::fast::FixedState::default());
        let mut notices = Vec::new();
        for &(entity, id, place) in &before {
            let Some(then) = snapshot.owned(entity, id) else {
                self.announce_removals(entity, &[(id, place)]);
                continue;
            };
            kept.insert((entity, id));
            if then.zip(self.get_value(entity, id)).is_some_and(|(a, b)| a.equals(b) != Some(true))
            {
                notices.push(Notice::set(entity, id));
            }
        }
        self.listeners.restoring = Some(Restoring::Consequences);
        let mut outcome = self.drain_in_place()?;
        outcome = self.overwrite_with(snapshot)?.and(outcome);

        let new = self.listened_facts().into_iter().filter(|&(e, id, _)| !kept.contains(&(e, id)));
        notices.extend(new.map(|(e, id, _)| Notice::added(e, id, self.type_of(id).is_some())));
        if !notices.is_empty() || self.listeners.await_restore() {
            self.listeners.restoring = Some(Restoring::Differences);
            self.announce(&mut notices);
            self.announce_restored();
            self.listeners.restoring = Some(Restoring::Consequences);
            outcome = outcome.and(self.drain_in_place()?);
            outcome = self.overwrite_with(snapshot)?.and(outcome);
        }
        outcome
    }

    /// The outer error means that the world was replaced; the inner one is that of a job.
    fn drain_in_place(&mut self) -> Result<Result<()>> {
        let (serial, outcome) = (self.serial, self.drain());
        self.check_same(serial).map(|()| outcome)
    }

    fn check_restorable(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.check_current(snapshot)?;
        let doomed = self.stranded_entities(snapshot, &self.store.stranded_by(&snapshot.image));
        self.check_deletion(&doomed)
    }

    /// Each simulated id that someone listens to, with its owner.
    fn listened_facts(&self) -> Vec<(Entity, Id, Place)> {
        let mut facts = Vec::new();
        for subject in
            self.listened_subjects().into_iter().filter(|&subject| self.is_alive(subject))
        {
            let mut mentions = Vec::new();
            self.store.mentions(subject, Ties::STORES, &mut mentions);
            let subject_info = self.store.info_of(subject);
            facts.extend(mentions.into_iter().filter(|&(owner, id, _)| {
                // A pair that is listened to through both halves counts under its first.
                let by_type = self.store.typed_by(id) == subject_info
                    && self
                        .store
                        .info_of(id.first())
                        .is_none_or(|i| self.store.info(i).listened.is_empty());
                self.is_simulated(owner, id) && (id.first() == subject || by_type)
            }));
        }
        facts
    }

    /// The local entities that cleanup takes, since they hold these ids.
    fn stranded_entities(&self, snapshot: &Snapshot, ids: &[(Entity, Id, Place)]) -> Vec<Entity> {
        let goes = |half: &Entity| !half.is_local() && !snapshot.image.is_alive(*half);
        let is_deleted = |id: Id| {
            let mut halves = id.halves().filter(goes);
            halves.any(|half| self.cleanup(id, half) == Cleanup::Delete)
        };
        ids.iter()
            .filter(|&&(e, id, _)| e.is_local() && is_deleted(id))
            .map(|held| held.0)
            .collect()
    }

    /// Cleans up what is local and can't stay, and copies the snapshot in without any event. The outer
    /// error means that it was not copied; the inner one is that of a job.
    fn overwrite_with(&mut self, snapshot: &Snapshot) -> Result<Result<()>> {
        let mut outcome = Ok(());
        for round in 1.. {
            let stranded = self.store.stranded_by(&snapshot.image);
            if stranded.is_empty() {
                break;
            }
            self.delete(&self.stranded_entities(snapshot, &stranded))?;
            stranded.into_iter().for_each(|(entity, id, _)| self.take_away(entity, id, None));
            match round < MAX_EVICTION_ROUNDS {
                true => outcome = outcome.and(self.drain_in_place()?),
                false => _ = self.store.caught.run(|| drop(std::mem::take(&mut self.queue))),
            }
        }
        // Callbacks have run since this was last checked.
        self.check_restorable(snapshot)?;
        let values = snapshot.singletons.iter().filter_map(|(.., value)| value.as_ref());
        let values = values.filter(|value| !value.ty().is_copy()).map(|it| it.as_ref().to_value());
        let clones: Vec<_> = values.collect::<Result<_>>()?;

        self.store.restore(&snapshot.image, self.store.clones(&snapshot.image)?);
        self.allocators[0].copy_from(&snapshot.allocator);
        self.restore_singletons(snapshot, clones);
        let is_wrong = |&it: &Entity| self.is_enabled(it) == snapshot.switched_off.contains(&it);
        for entity in self.simulated_switches().filter(is_wrong).collect::<Vec<_>>() {
            self.hold(entity, Id::of(DISABLED), self.is_enabled(entity).then_some(None));
        }
        snapshot.states.restore(self)?;
        let revived =
            self.listened_subjects().into_iter().filter(|&e| !e.is_local() && self.is_alive(e));
        revived.collect::<Vec<_>>().into_iter().for_each(|subject| self.connect_listeners(subject));
        Ok(outcome)
    }

    /// `clones` has those of the snapshot's values that are not `Copy`.
    fn restore_singletons(&mut self, snapshot: &Snapshot, clones: Vec<Value>) {
        let (mut ids, mut extra) = (std::mem::take(&mut self.scratch.ids), Vec::new());
        _ = self.for_each_singleton(&mut ids, |entity, id| {
            extra.extend(snapshot.owned(entity, id).is_none().then_some((entity, id)));
            Ok(())
        });
        ids.clear();
        self.scratch.ids = ids;
        extra.into_iter().for_each(|(entity, id)| self.hold(entity, id, None));
        let mut clones = clones.into_iter();
        for (entity, id, value) in &snapshot.singletons {
            let own = self.store.place(*id).and_then(|place| self.store.owned_mut(*entity, place));
            match (own, value.as_ref().map(Value::as_ref)) {
                (Some(mut own), Some(value)) if value.ty().is_copy() => _ = own.assign(value),
                (_, Some(value)) if value.ty().is_copy() => {
                    self.hold(*entity, *id, Some(value.to_value().ok()))
                }
                (_, value) => self.hold(*entity, *id, Some(value.and_then(|_| clones.next()))),
            }
            if !self.singletons.contains(entity) {
                self.singletons.push(*entity);
            }
        }
    }

    /// Makes a definition hold nothing, a tag or a value of an id, without any event.
    fn hold(&mut self, entity: Entity, id: Id, held: Option<Option<Value>>) {
        let place = self.store.place(id).unwrap_or_else(|| self.store.make_place(id));
        match (self.store.owned(entity, place).is_some(), held) {
            (true, None) => self.store.detach(entity, place, None),
            (true, Some(Some(value))) => self.store.overwrite(entity, place, value),
            (false, Some(value)) => self.store.attach(entity, place, value),
            (true, Some(None)) | (false, None) => {}
        }
    }
}
