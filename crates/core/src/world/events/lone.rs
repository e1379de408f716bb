//! Setting many values for which one plain observer waits, without looking it up each time.

use super::listeners::{Channel, Due};
use super::{Event, Occurrence, On};
use crate::storage::InfoIdx;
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
        let (id, list) = (self.store.id_of(info), self.store.info(info).listeners);
        let channels = &self.listeners.lists[list as usize].channels;
        let ([it], []) =
            (&channels[Channel::Set as usize][..], &channels[Channel::SetHooks as usize][..])
        else {
            return Ok(values.next());
        };
        let (slot, skips) = (it.slot as usize, it.skips);
        let is_plain = (it.is_direct && it.searched.is_none() && it.only.is_null())
            && (it.pattern == id && it.due.contains(Due::WRITTEN) && self.is_listening(it.slot))
            && (self.listeners.restoring.is_none() && !self.measures_observers());
        let Some(mut callback) = self.listeners.slots[slot].callback.take_if(|_| is_plain) else {
            return Ok(values.next());
        };
        let (mut what, mut left) = (Occurrence::own(On::Set, Entity::NULL, id), None);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for (entity, value) in &mut *values {
                match self.store.replace_in_table(entity, info, value) {
                    Ok(flags) if flags.intersects(skips) => continue,
                    Ok(_) => (what.entity, what.source) = (entity, entity),
                    Err(value) => return left = Some((entity, value)),
                }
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
