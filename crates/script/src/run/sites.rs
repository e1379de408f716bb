//! Recording what statements read, and running them again when that changes.

use std::sync::Arc;

use motes_core::builtin::{CHILD_OF, IS_A};
use motes_core::{Entity, ErrorKind, Id, World};
use motes_syntax::Span;

use super::Runner;
use crate::budget::Meter;
use crate::fault::{At, Fault, Outcome};
use crate::program::Place;
use crate::runtime::Runtime;
use crate::unit::{Claim, Claimed, Input, Sense, Unit};

/// How often one statement may run in reaction to one change from outside.
const MAX_REPEATS: u32 = 10_000;

/// What a site costs in steps and bytes.
const COST: (u64, usize) = (16, 320);

impl Unit {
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
        super::watch(self.world, id, sense).at(span)?;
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
