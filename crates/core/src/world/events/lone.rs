//! Setting many values for which one plain observer waits, without looking it up each time.

use super::listeners::{Channel, Due};
use super::{Event, Occurrence, On};
use crate::storage::{InfoIdx, Store, TableFlags};
use crate::{Component, Entity, Result, World};
use std::panic::{AssertUnwindSafe, catch_unwind};

impl World {
    /// Replaces table-stored values of a component that has no rule and no drop, and that is listened to
    /// only for `OnSet`. Returns the first that it can't serve.
    #[inline]
    pub(crate) fn replace_observed<C: Component>(
        &mut self,
        info: InfoIdx,
        values: &mut impl Iterator<Item = (Entity, C)>,
    ) -> Result<Option<(Entity, C)>> {
        self.store_observed(On::Set, info, values, |store, entity, value| {
            store.replace_in_table(entity, info, value).map(Some)
        })
    }

    /// The same for any values of one that is listened to only for `OnAdd`.
    #[inline]
    pub(crate) fn add_observed<C: Component>(
        &mut self,
        info: InfoIdx,
        values: &mut impl Iterator<Item = (Entity, C)>,
    ) -> Result<Option<(Entity, C)>> {
        self.store_observed(On::Add, info, values, |store, entity, value| {
            if store.simulated().locate(entity).is_none() {
                return Err(value);
            }
            let is_added = store.put(entity, info, value) == Some(true);
            Ok(store.table_of(entity).filter(|_| is_added).map(|table| table.flags()))
        })
    }

    /// `put` returns the flags of the entity's table if there is an event, or the value if it can't store it.
    #[inline(always)]
    fn store_observed<C: Component>(
        &mut self,
        kind: On,
        info: InfoIdx,
        values: &mut impl Iterator<Item = (Entity, C)>,
        put: impl Fn(&mut Store, Entity, C) -> Result<Option<TableFlags>, C>,
    ) -> Result<Option<(Entity, C)>> {
        let (observers, hooks, due) = match kind {
            On::Add => (Channel::Add, Channel::AddHooks, Due::ARRIVED),
            _ => (Channel::Set, Channel::SetHooks, Due::WRITTEN),
        };
        let (id, list) = (self.store.id_of(info), self.store.info(info).listeners);
        let channels = &self.listeners.lists[list as usize].channels;
        let ([it], []) = (&channels[observers as usize][..], &channels[hooks as usize][..]) else {
            return Ok(values.next());
        };
        let (slot, skips) = (it.slot as usize, it.skips);
        let is_plain = (it.is_direct && it.searched.is_none() && it.only.is_null())
            && (it.pattern == id && it.due.contains(due) && self.is_listening(it.slot))
            && (self.listeners.restoring.is_none() && !self.meter.wants_spans());
        let Some(mut callback) = self.listeners.slots[slot].callback.take_if(|_| is_plain) else {
            return Ok(values.next());
        };
        let (mut what, mut left) = (Occurrence::own(kind, Entity::NULL, id), None);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for (entity, value) in &mut *values {
                match put(&mut self.store, entity, value) {
                    Ok(Some(flags)) if !flags.intersects(skips) => {}
                    Ok(_) => continue,
                    Err(value) => return left = Some((entity, value)),
                }
                (what.entity, what.source) = (entity, entity);
                callback.0(&mut Event { world: self, what: &what, is_stopped: false });
                if !self.queue.is_empty() {
                    self.flush.suspect(self.listeners.slots[slot].observer, &what);
                    return left = values.next();
                }
            }
        }));
        self.listeners.slots[slot].callback = Some(callback);
        outcome.unwrap_or_else(|panic| self.store.caught.keep(panic));
        self.settled(Ok(left))
    }
}
