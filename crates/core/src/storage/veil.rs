//! Showing queries the world without some of its ids, to learn what gaining or losing those changes.

use super::{InfoIdx, Place, Store, Traits};
use crate::{Entity, Id};
use foldhash::fast::FixedState;
use std::collections::HashSet;

/// Ids of entities that count as switched off while the veil is drawn. Nothing moves.
#[derive(Default)]
pub(crate) struct Veil {
    hidden: HashSet<(u32, u32, Entity), FixedState>,
    /// The infos of those ids. Queries look for switched-off ids only where the trait `CanToggle` is,
    /// so each borrows it, and notes here whether it has it of its own.
    infos: Vec<(InfoIdx, bool)>,
}

fn key(owner: Entity, place: Place) -> (u32, u32, Entity) {
    let target = if let Place::Link(_, target) = place { target } else { Entity::NULL };
    (owner.index(), place.info().0, target)
}

impl Veil {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.infos.is_empty()
    }

    #[inline]
    pub(super) fn hides(&self, owner: Entity, place: Place) -> bool {
        !self.is_empty() && self.contains(owner, place)
    }

    #[cold]
    fn contains(&self, owner: Entity, place: Place) -> bool {
        self.hidden.contains(&key(owner, place))
    }

    pub(crate) fn add(&mut self, store: &Store, owner: Entity, id: Id) {
        let Some(place) = store.place(id) else { return };
        self.hidden.insert(key(owner, place));
        for info in store.info_of(id.first()).into_iter().chain([place.info()]) {
            if self.infos.iter().all(|known| known.0 != info) {
                self.infos.push((info, false));
            }
        }
    }
}

impl Store {
    /// Until [`Store::lift`], nothing but a search may run.
    pub(crate) fn draw(&mut self, mut veil: Veil) {
        for (info, toggles) in &mut veil.infos {
            let traits = &mut self.info_mut(*info).traits;
            *toggles = traits.contains(Traits::CAN_TOGGLE);
            traits.insert(Traits::CAN_TOGGLE);
        }
        self.veil = veil;
    }

    pub(crate) fn lift(&mut self) -> Veil {
        let veil = std::mem::take(&mut self.veil);
        for &(info, toggles) in &veil.infos {
            self.info_mut(info).traits.set(Traits::CAN_TOGGLE, toggles);
        }
        veil
    }
}
