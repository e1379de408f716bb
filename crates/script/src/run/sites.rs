//! The record of each run of a statement that has inputs, and running it again when they change.
//!
//! Sites form a tree like the statements they belong to. A statement without inputs has none: what
//! it owns goes to the site around it.

use std::sync::Arc;

use motes_core::builtin::{CHILD_OF, IS_A};
use motes_core::{Entity, ErrorKind, Id, World};
use motes_syntax::Span;

use super::claims::{Claim, Claimed};
use super::{Runner, Unit};
use crate::budget::Meter;
use crate::fault::{At, Fault, Outcome};
use crate::program::Place;
use crate::runtime::Runtime;
use crate::val::Val;

/// How often one statement may run in reaction to one change from outside.
const MAX_REPEATS: u32 = 10_000;

/// What a site costs in steps and bytes.
const COST: (u64, usize) = (16, 320);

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
pub(super) enum Input {
    Variable { frame: u32, slot: u32 },
    World(Entity, Id, Sense),
    Rival(Entity, Id),
}

#[derive(Clone, Default)]
pub(super) struct Site {
    pub(super) stmt: u32,
    pub(super) layer: u16,
    pub(super) frame: u32,
    parent: u32,
    /// Its place among its parent's children.
    order: u32,
    /// 0 if the site is free.
    stamp: u32,
    /// The change that it last reacted to, and how often it did.
    repeats: (u32, u32),
    pub(super) children: Vec<u32>,
    pub(super) inputs: Vec<Input>,
    pub(super) claims: Vec<Claim>,
    /// The frames of the rounds in which its children ran.
    pub(super) frames: Vec<u32>,
}

impl Unit {
    fn stamp(&mut self) -> u32 {
        self.stamps = self.stamps.wrapping_add(1).max(1);
        self.stamps
    }

    pub(super) fn site_id(&self, index: u32) -> SiteId {
        SiteId { index, stamp: self.sites[index as usize].stamp }
    }

    fn is_current(&self, site: SiteId) -> bool {
        self.sites.get(site.index as usize).is_some_and(|found| found.stamp == site.stamp)
    }

    /// The site's place in source order.
    fn position(&self, mut index: u32) -> Vec<u32> {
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
    pub(super) fn update_variable(&mut self, frame: u32, slot: u32, value: Val) -> bool {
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

    pub(super) fn rivals_for(&self, entity: Entity, id: Id) -> Vec<SiteId> {
        let rivals = self.rivals.range((entity, id, 0)..=(entity, id, u32::MAX));
        rivals.map(|rival| self.site_id(rival.2)).collect()
    }

    /// Forgets what a site read and the sites inside it, and gives up what they all own.
    pub(super) fn reset_site(&mut self, world: &mut World, top: u32) -> Vec<Claim> {
        let fixed = self.fixed.take_if(|_| top == 0).map(Arc::unwrap_or_clone);
        let (mut claims, mut pending) = (fixed.unwrap_or_default(), Vec::new());
        let mut next = Some(top);
        while let Some(index) = next {
            let (id, site) = (self.site_id(index), &mut self.sites[index as usize]);
            if claims.is_empty() {
                claims = std::mem::take(&mut site.claims);
            }
            claims.append(&mut site.claims);
            pending.append(&mut site.children);
            site.frames.drain(..).for_each(|frame| self.frames.close(frame));
            for input in site.inputs.drain(..) {
                match input {
                    Input::Variable { frame, slot } => self.readers.remove(&(frame, slot, index)),
                    Input::Rival(entity, what) => self.rivals.remove(&(entity, what, index)),
                    Input::World(entity, what, sense) => {
                        Runtime::of(world).readers.remove(&(entity, what, sense, self.id, id))
                    }
                };
            }
            if index != top {
                site.stamp = 0;
                self.free_sites.push(index);
            }
            next = pending.pop();
        }
        self.sites[top as usize].stamp = self.stamp();
        claims
    }

    /// Whether an input has changed since the unit last settled.
    pub(super) fn is_dirty(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| !pending.dirty.is_empty())
    }

    /// Whether the last run of the whole body failed.
    pub(super) fn has_failed_whole(&self) -> bool {
        self.pending
            .as_ref()
            .is_some_and(|pending| pending.failed.iter().any(|site| site.index == 0))
    }

    pub(super) fn fail_site(&mut self, index: u32) {
        let site = self.site_id(index);
        self.pending().failed.push(site);
    }

    pub(super) fn fail_whole(&mut self) {
        let site = self.site_id(0);
        self.pending().failed = vec![site];
    }

    /// Runs the woken sites again, in source order, and those that failed before. It goes on after
    /// a failure, and returns the first.
    pub(crate) fn run_dirty(&mut self, world: &mut World, meter: &Meter) -> Outcome<()> {
        if !self.is_dirty() {
            return Ok(());
        }
        for site in std::mem::take(&mut self.pending().failed) {
            self.wake(site);
        }
        let mut outcome = Ok(());
        while let Some((_, site)) = self.pending().dirty.pop_first() {
            if self.is_current(site)
                && let Err(fault) = self.repeat(world, meter, site.index)
            {
                self.fail_site(site.index);
                outcome = outcome.and(Err(fault));
            }
            if !self.is_dirty() {
                outcome = outcome.and(self.delete_dropped(world).at(Span::default()));
            }
        }
        self.pending.take_if(|pending| pending.failed.is_empty());
        outcome
    }

    fn repeat(&mut self, world: &mut World, meter: &Meter, index: u32) -> Outcome<()> {
        let change = Runtime::of(world).changes;
        let site = &mut self.sites[index as usize];
        site.repeats = (change, if site.repeats.0 == change { site.repeats.1 + 1 } else { 1 });
        let (stmt, layer, frame, repeats) = (site.stmt, site.layer, site.frame, site.repeats.1);
        let body = self.layers[usize::from(layer)].body.clone();
        let Some((code, captures)) = body.parts() else { return Ok(()) };
        let span = code.stmts[stmt as usize].span;
        if repeats > MAX_REPEATS {
            let message = "this statement keeps changing its own inputs, so it never settles";
            return Err(Fault::new(ErrorKind::Limit, span, message).locate(&code.source));
        }
        meter.steps(COST.0 * 4, span).map_err(|fault| fault.locate(&code.source))?;

        let old = self.reset_site(world, index);
        let level = self.frames.level(frame);
        let kept = old
            .iter()
            .filter(|claim| claim.what == Claimed::Anonymous && u32::from(claim.level) == level);
        self.pending().anonymous =
            kept.map(|claim| ((claim.layer, claim.at), claim.entity)).collect();
        self.pending().is_repeat = true;
        let mut runner = Runner::of_layer(world, self, meter, layer.into(), (code, captures));
        (runner.frame, runner.site) = (frame, Some(index));
        let outcome = runner.execute(code, stmt).map(drop);
        self.pending().anonymous.clear();
        self.pending().is_repeat = false;
        match outcome {
            Ok(()) => self.release(world, old, index).at(span),
            Err(fault) => {
                self.keep_claims(world, index, old);
                Err(fault)
            }
        }
        .map_err(|fault| fault.locate(&code.source))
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
    pub(super) fn add_site(&mut self, parent: u32, stmt: u32, layer: u16, frame: u32) -> u32 {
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

impl Runner<'_> {
    /// Starts the record of a statement.
    pub(super) fn open_site(&mut self, parent: u32, stmt: u32, span: Span) -> Outcome<u32> {
        self.meter.steps(COST.0, span)?;
        self.meter.bytes(COST.1, span)?;
        Ok(self.unit.add_site(parent, stmt, self.layer, self.frame))
    }

    /// How many sites the present one has inside it, to tell whether a round added any.
    pub(super) fn site_count(&self) -> usize {
        self.site.map_or(0, |site| self.unit.sites[site as usize].children.len())
    }

    fn note(&mut self, site: u32, input: Input) {
        self.unit.sites[site as usize].inputs.push(input);
    }

    pub(super) fn read_variable(&mut self, place: Place) {
        let (frame, slot) = (self.unit.frames.at_level(self.frame, place.level), place.slot);
        if let Some(site) = self.site.filter(|&site| site != 0)
            && self.unit.readers.insert((frame, slot, site))
        {
            self.note(site, Input::Variable { frame, slot });
        }
    }

    pub(super) fn read_world(
        &mut self,
        entity: Entity,
        id: Id,
        sense: Sense,
        span: Span,
    ) -> Outcome<()> {
        let Some(site) = self.site.filter(|&site| site != 0) else { return Ok(()) };
        crate::runtime::watch(self.world, id, sense).at(span)?;
        // What it does not own, it may inherit from a base.
        let bases: Vec<_> = match id == CHILD_OF.into() || self.world.owns(entity, id) {
            true => Vec::new(),
            false => self.world.ancestors(entity, IS_A).collect(),
        };
        for holder in bases.into_iter().chain([entity]) {
            let reader = (holder, id, sense, self.unit.id, self.unit.site_id(site));
            if Runtime::of(self.world).readers.insert(reader) {
                self.meter.bytes(COST.1 / 2, span)?;
                self.note(site, Input::World(holder, id, sense));
            }
        }
        Ok(())
    }

    /// Notes a write of a contested component. Later rivals must then have the last word again.
    pub(super) fn contest(&mut self, entity: Entity, id: Id) {
        let Some(site) = self.site.filter(|&site| site != 0) else { return };
        if self.unit.rivals.insert((entity, id, site)) {
            self.note(site, Input::Rival(entity, id));
        }
        if self.unit.pending.as_ref().is_some_and(|pending| pending.is_repeat) {
            let own = self.unit.position(site);
            for rival in self.unit.rivals_for(entity, id) {
                if self.unit.position(rival.index) > own {
                    self.unit.wake(rival);
                }
            }
        }
    }
}
