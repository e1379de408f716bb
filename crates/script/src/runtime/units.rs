//! Where units are kept, and which of them made each entity.

use std::sync::Arc;

use motes_core::Entity;

use super::pages::Pages;
use crate::unit::{Owner, SiteId, Unit, UnitId};

#[derive(Clone, Default)]
pub(crate) struct Slot {
    serial: u32,
    next_free: Option<u32>,
    pub(crate) owner: Owner,
    /// None while it runs.
    pub(crate) unit: Option<Arc<Unit>>,
    pub(crate) woken: Vec<SiteId>,
    /// Its instance's components may have changed, or its script is gone.
    pub(crate) is_outdated: bool,
}

/// The unit that created an entity, and how many of its claims hold it.
#[derive(Clone, Copy, Default)]
struct Maker {
    generation: u32,
    serial: u32,
    holds: u32,
}

/// The units of the simulation, or the local ones. A clone shares all that does not change.
#[derive(Clone, Default)]
pub(crate) struct Units {
    slots: Pages<Slot, 64>,
    len: u32,
    free: Option<u32>,
    /// By index, for the entities of the same range.
    makers: Pages<Maker, 512>,
}

fn index_in_range(entity: Entity) -> u32 {
    entity.index() & (u32::MAX >> 2)
}

impl Units {
    /// Stores a unit, and completes its id.
    pub(crate) fn add(&mut self, mut unit: Unit) -> UnitId {
        unit.id.index = self.free.unwrap_or(self.len);
        self.len += u32::from(self.free.is_none());
        let (id, owner, slot) = (unit.id, unit.owner, self.slots.get_mut(unit.id.index));
        self.free = slot.next_free;
        *slot = Slot { serial: id.serial, owner, unit: Some(Arc::new(unit)), ..Slot::default() };
        id
    }

    pub(super) fn remove(&mut self, id: UnitId) -> Option<Owner> {
        let freed = Slot { next_free: self.free, ..Slot::default() };
        let slot = std::mem::replace(self.slot_mut(id)?, freed);
        self.free = Some(id.index);
        Some(slot.owner)
    }

    #[inline]
    pub(super) fn slot(&self, id: UnitId) -> Option<&Slot> {
        self.slots.get(id.index).filter(|slot| slot.serial == id.serial)
    }

    #[inline]
    pub(super) fn slot_mut(&mut self, id: UnitId) -> Option<&mut Slot> {
        self.slot(id)?;
        Some(self.slots.get_mut(id.index))
    }

    /// None if it is gone, or running.
    pub(crate) fn get(&self, id: UnitId) -> Option<&Unit> {
        self.slot(id)?.unit.as_deref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Unit> {
        self.slots.iter().filter_map(|slot| slot.unit.as_deref())
    }

    /// The units that another copy lacks, or has in another state.
    pub(crate) fn unlike<'u>(&'u self, other: &'u Self) -> impl Iterator<Item = &'u Unit> {
        self.slots.unshared(&other.slots).filter_map(|index| {
            let own = self.slots.get(index)?.unit.as_ref()?;
            let theirs = other.slots.get(index).and_then(|slot| slot.unit.as_ref());
            theirs.is_none_or(|theirs| !Arc::ptr_eq(own, theirs)).then_some(&**own)
        })
    }

    /// How many claims of the unit hold an entity. None unless it made it.
    #[inline]
    pub(crate) fn holds(&self, entity: Entity, unit: UnitId) -> Option<u32> {
        let maker = self.makers.get(index_in_range(entity))?;
        ((maker.generation, maker.serial) == (entity.generation(), unit.serial))
            .then_some(maker.holds)
    }

    pub(super) fn is_held(&self, entity: Entity) -> bool {
        let maker = self.makers.get(index_in_range(entity));
        maker.is_some_and(|maker| maker.generation == entity.generation() && maker.holds > 0)
    }

    #[inline]
    pub(super) fn set_holds(&mut self, entity: Entity, unit: UnitId, holds: u32) {
        *self.makers.get_mut(index_in_range(entity)) =
            Maker { generation: entity.generation(), serial: unit.serial, holds };
    }

    pub(super) fn forget_makers(&mut self) {
        self.makers = Pages::default();
    }
}
