//! Giving one component to many entities, or taking it from them, with one look at its rules.

use super::World;
use crate::storage::{Listened, Traits};
use crate::{AnyId, Component, Entity, Result};

impl World {
    /// The same as a [`World::set`] for each, and quicker. It stops at the first that fails.
    pub fn set_batch<C: Component>(
        &mut self,
        values: impl IntoIterator<Item = (Entity, C)>,
    ) -> Result<()> {
        let mut values = values.into_iter();
        // Each value that is set on its own may have consequences, which change the rules.
        loop {
            let known = self.register::<C>()?;
            let (at, info) = (known.info, self.store.info(known.info));
            // The component's own entity would become a singleton. The loops below hand it back only if it is local.
            let is_ruled = info.has(Traits::ENTANGLED | Traits::RESTRICTED)
                || info.is_tracked()
                || !known.entity.is_local();
            let next = match (info.has(Traits::SIDE_STORED), info.listened) {
                _ if is_ruled || std::mem::needs_drop::<C>() || !self.queue.is_empty() => {
                    values.next()
                }
                (true, listened) if listened.is_empty() => {
                    self.store.put_all_beside(at, &mut values)
                }
                (false, listened) if listened.is_empty() => {
                    self.store.put_all_in_tables(at, &mut values)
                }
                (false, Listened::SET) => self.replace_observed(at, &mut values)?,
                (_, Listened::ADD) => self.add_observed(at, &mut values)?,
                _ => values.next(),
            };
            let Some((entity, value)) = next else { return Ok(()) };
            self.set_component(entity, value)?;
        }
    }

    /// The same as a [`World::remove`] for each, and quicker. It stops at the first that fails.
    pub fn remove_batch(&mut self, entities: &[Entity], id: impl Into<AnyId>) -> Result<()> {
        let id = id.into();
        let done = match self.unruled(id).filter(|_| self.queue.is_empty()) {
            Some(info) if self.store.info(info).has(Traits::SIDE_STORED) => {
                self.store.drop_all_beside(info, entities)
            }
            Some(info) => self.store.drop_all_in_tables(info, entities),
            _ => 0,
        };
        entities[done..].iter().try_for_each(|&entity| self.remove(entity, id))
    }
}
