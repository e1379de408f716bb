//! The record of each run of a statement that has inputs.
//!
//! Sites form a tree like the statements they belong to. A statement without inputs has none: what
//! it owns goes to the site around it.

use motes_core::{Entity, Id};

use super::{Claim, Unit};
use crate::val::Val;

/// A site as of one of its runs. A later run outdates it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SiteId {
    pub(crate) index: u32,
    pub(crate) stamp: u32,
}

/// What a statement wants to hear of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sense {
    Value,
    Presence,
    /// The entity leaves its parent. The id is `ChildOf`.
    Departure,
    /// It gets a parent.
    Arrival,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Input {
    Variable { frame: u32, slot: u32 },
    World(Entity, Id, Sense),
    Rival(Entity, Id),
}

#[derive(Clone, Default)]
pub(crate) struct Site {
    pub(crate) stmt: u32,
    pub(crate) layer: u16,
    pub(crate) frame: u32,
    parent: u32,
    /// Its place among its parent's children.
    order: u32,
    /// 0 if the site is free.
    pub(crate) stamp: u32,
    /// The change that it last reacted to, and how often it did.
    pub(crate) repeats: (u32, u32),
    pub(crate) children: Vec<u32>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) claims: Vec<Claim>,
    /// The frames of the rounds in which its children ran.
    pub(crate) frames: Vec<u32>,
}

impl Unit {
    pub(crate) fn stamp(&mut self) -> u32 {
        self.stamps = self.stamps.wrapping_add(1).max(1);
        self.stamps
    }

    pub(crate) fn site_id(&self, index: u32) -> SiteId {
        SiteId { index, stamp: self.sites[index as usize].stamp }
    }

    pub(crate) fn is_current(&self, site: SiteId) -> bool {
        self.sites.get(site.index as usize).is_some_and(|found| found.stamp == site.stamp)
    }

    /// The site's place in source order.
    pub(crate) fn position(&self, mut index: u32) -> Vec<u32> {
        let mut position = Vec::new();
        while index != 0 {
            position.push(self.sites[index as usize].order);
            index = self.sites[index as usize].parent;
        }
        position.reverse();
        position
    }

    pub(crate) fn wake(&mut self, site: SiteId) {
        if self.is_current(site) {
            let position = self.position(site.index);
            self.pending().dirty.insert((position, site));
        }
    }

    /// Stores a variable that is an input, and wakes its readers if that changes it. Returns whether.
    pub(crate) fn update_variable(&mut self, frame: u32, slot: u32, value: Val) -> bool {
        let held = self.frames.slot(frame, slot);
        if held.same(&value) {
            return false;
        }
        *held = value;
        let readers = self.readers.range((frame, slot, 0)..=(frame, slot, u32::MAX));
        for site in readers.map(|reader| self.site_id(reader.2)).collect::<Vec<_>>() {
            self.wake(site);
        }
        true
    }

    pub(crate) fn rivals_for(&self, entity: Entity, id: Id) -> Vec<SiteId> {
        let rivals = self.rivals.range((entity, id, 0)..=(entity, id, u32::MAX));
        rivals.map(|rival| self.site_id(rival.2)).collect()
    }

    /// Whether an input has changed since the unit last settled.
    pub(crate) fn is_dirty(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| !pending.dirty.is_empty())
    }

    /// Whether the last run of the whole body failed.
    pub(crate) fn has_failed_whole(&self) -> bool {
        self.pending
            .as_ref()
            .is_some_and(|pending| pending.failed.iter().any(|site| site.index == 0))
    }

    pub(crate) fn fail_site(&mut self, index: u32) {
        let site = self.site_id(index);
        self.pending().failed.push(site);
    }

    pub(crate) fn fail_whole(&mut self) {
        let site = self.site_id(0);
        self.pending().failed = vec![site];
    }

    /// What a site and those inside it own.
    pub(crate) fn claims_under(&self, top: u32) -> impl Iterator<Item = &Claim> {
        let mut pending = vec![top];
        let sites = std::iter::from_fn(move || {
            let site = self.sites.get(pending.pop()? as usize)?;
            pending.extend(site.children.iter().rev());
            Some(site)
        });
        let fixed = self.fixed.iter().filter(move |_| top == 0).flat_map(|claims| claims.iter());
        fixed.chain(sites.flat_map(|site| &site.claims))
    }

    /// What its sites read from the world.
    pub(crate) fn world_inputs(&self) -> impl Iterator<Item = (Entity, Id, Sense, SiteId)> {
        (0..).zip(&self.sites).flat_map(move |(index, site)| {
            site.inputs.iter().filter_map(move |input| match *input {
                Input::World(entity, id, sense) => Some((entity, id, sense, self.site_id(index))),
                _ => None,
            })
        })
    }

    /// Starts the record of a statement, after the others in `parent`.
    pub(crate) fn add_site(&mut self, parent: u32, stmt: u32, layer: u16, frame: u32) -> u32 {
        let index = self.free_sites.pop().unwrap_or_else(|| {
            self.sites.push(Site::default());
            self.sites.len() as u32 - 1
        });
        let (stamp, children) = (self.stamp(), &mut self.sites[parent as usize].children);
        let order = children.len() as u32;
        children.push(index);
        let site = &mut self.sites[index as usize];
        (site.stmt, site.layer, site.frame) = (stmt, layer, frame);
        (site.parent, site.order, site.stamp, site.repeats) = (parent, order, stamp, (0, 0));
        index
    }
}
