//! What one id stores beside the tables, indexed by entity. Changing it moves no row.

use super::column::{Caught, Fate, Held, Incoming, Typed, Values};
use super::links::{End, Links};
use super::types::Type;
use crate::collections::{Bits, Paged};
use crate::{Entity, Result};

#[derive(Default)]
pub(super) struct Side {
    /// The holders of a tag.
    tagged: Bits,
    /// The values of a component, packed, and whose they are.
    values: Option<Values>,
    owners: Vec<u32>,
    /// One more than each owner's place in `values`.
    slots: Paged<u32>,
    /// The holders that have switched the id off, wherever it is stored.
    pub(super) off: Bits,
    /// The pairs of a relationship.
    pub(super) links: Links,
}

impl Side {
    #[inline]
    pub(super) fn held(&self, index: u32) -> Option<Held<'_>> {
        match &self.values {
            None => self.tagged.contains(index).then_some(Held::TAG),
            Some(values) => Some(values.held(self.slots.get(index).checked_sub(1)? as usize)),
        }
    }

    /// Returns whether it is new.
    #[inline]
    pub(super) fn insert_tag(&mut self, index: u32) -> bool {
        self.tagged.insert(index)
    }

    #[inline]
    pub(super) fn insert_value(&mut self, index: u32, ty: &Type, value: impl Incoming) {
        self.values.get_or_insert_with(|| Values::new(ty.clone())).push(value);
        self.owners.push(index);
        *self.slots.get_mut(index) = self.owners.len() as u32;
    }

    /// Adds values for as long as their entities are `accepted`, which are simulated, and have none. Returns the
    /// first that is left, which may also be one that needs a new page.
    #[inline]
    pub(super) fn insert_all<C: 'static>(
        &mut self,
        ty: Option<&Type>,
        values: &mut impl Iterator<Item = (Entity, C)>,
        mut accept: impl FnMut(Entity) -> bool,
    ) -> Option<(Entity, C)> {
        let Some(ty) = ty else {
            let mut tagged = self.tagged.simulated();
            return values
                .find(|&(entity, _)| !(accept(entity) && tagged.set(entity.index(), true)));
        };
        let stored = self.values.get_or_insert_with(|| Values::new(ty.clone()));
        let mut slots = self.slots.simulated();
        for (entity, value) in values {
            let slot = accept(entity).then(|| slots.get_mut(entity.index())).flatten();
            let Some(slot @ 0) = slot else { return Some((entity, value)) };
            stored.push(Typed(value));
            self.owners.push(entity.index());
            *slot = self.owners.len() as u32;
        }
        None
    }

    /// Takes the id from simulated entities, and returns how many there were. None of its holders is local or has
    /// switched it off, and its values need no drop.
    #[inline]
    pub(super) fn remove_all(&mut self, indices: impl Iterator<Item = u32>) -> usize {
        let Some(values) = &mut self.values else {
            let mut tagged = self.tagged.simulated();
            return indices.inspect(|&index| _ = tagged.set(index, false)).count();
        };
        let mut slots = self.slots.simulated();
        let mut remove = |index| {
            let slot = slots.get_mut(index).map(std::mem::take)?.checked_sub(1)?;
            values.swap_forget(slot as usize);
            self.owners.swap_remove(slot as usize);
            *slots.get_mut(*self.owners.get(slot as usize)?)? = slot + 1;
            Some(())
        };
        indices.inspect(|&index| _ = remove(index)).count()
    }

    /// Returns whether the entity held it.
    #[inline(always)]
    pub(super) fn remove(&mut self, index: u32, fate: &mut Fate<'_>) -> bool {
        self.off.remove(index);
        let Some(values) = &mut self.values else { return self.tagged.remove(index) };
        let slot = self.slots.existing_mut(index).map_or(0, std::mem::take);
        let Some(slot) = slot.checked_sub(1) else { return false };
        values.swap_remove(slot as usize, fate);
        self.owners.swap_remove(slot as usize);
        if let Some(&moved) = self.owners.get(slot as usize) {
            *self.slots.get_mut(moved) = slot + 1;
        }
        true
    }

    /// The holders of the id itself, by index.
    pub(super) fn holders(&self) -> impl Iterator<Item = u32> {
        self.tagged.iter().chain(self.slots.iter().map(|(index, _)| index))
    }

    /// The indices of all entities that it mentions.
    pub(super) fn mentioned(&self) -> impl Iterator<Item = u32> {
        let links = self.links.all();
        let ends =
            links.flat_map(|link| [End::Source, End::Target].map(|e| self.links.end(link, e)));
        self.holders().chain(self.off.iter()).chain(ends)
    }

    /// How many hold the id itself.
    pub(super) fn holder_count(&self) -> usize {
        self.tagged.len() + self.owners.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.tagged.is_empty() && self.owners.is_empty() && self.links.is_empty()
    }

    /// Whether copying it runs no user code.
    pub(super) fn is_flat(&self) -> bool {
        self.values.as_ref().is_none_or(|values| values.ty().is_copy()) && self.links.is_flat()
    }

    pub(super) fn copy_from(&mut self, other: &Self) -> Result<()> {
        match (&mut self.values, &other.values) {
            (Some(ours), Some(theirs)) => ours.copy_from(theirs)?,
            (ours, theirs) => *ours = theirs.as_ref().map(Values::try_clone).transpose()?,
        }
        self.tagged.copy_from(&other.tagged);
        self.owners.clone_from(&other.owners);
        self.slots.copy_from(&other.slots);
        self.off.copy_from(&other.off);
        self.links.copy_from(&other.links)
    }

    /// Drops the values one by one, so that no panic among them escapes.
    pub(super) fn discard(mut self, caught: &mut Caught) {
        self.values.iter_mut().for_each(|values| values.clear(caught));
        self.links.discard(caught);
    }
}
