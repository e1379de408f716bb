//! A unit as a plain value. Its sites and frames are written as the tree that they form, so that no
//! index shows, and no damaged save can tie them in a knot.

use std::sync::Arc;

use foldhash::HashMap;
use motes_core::persist::Plain;
use motes_core::{Entity, Id, Result, World};

use super::values::{Reader, Writer};
use super::{damaged, nth, write_entity, write_id};
use crate::definitions::Closure;
use crate::program::Code;
use crate::unit::{Body, Claim, Claimed, Input, Owner, Sense, Site, Task, Unit};

const SENSES: [Sense; 4] = [Sense::Value, Sense::Presence, Sense::Departure, Sense::Arrival];
const CLAIMS: [Claimed; 5] =
    [Claimed::Named, Claimed::Anonymous, Claimed::Opened, Claimed::Added, Claimed::Overwritten];

/// The code that a stored unit is to go on with.
pub(super) enum Stored {
    /// It has no statements that can run again.
    Nothing,
    Script(Arc<Code>),
    Instance(Arc<Closure>),
}

/// None if it is about something local, or an id that a load has dropped.
pub(super) fn write_claim(world: &World, claim: &Claim) -> Option<[Plain; 3]> {
    let (entity, id) = (write_entity(world, claim.entity), write_id(world, claim.id)?);
    let is_lost = claim.is_id()
        && claim.id.target().into_iter().chain([claim.id.first()]).any(Entity::is_null);
    (entity != Entity::NULL.into() && !is_lost).then(|| [entity, id, (claim.what as u8).into()])
}

/// None if it is about something that a load has dropped.
pub(super) fn read_claim([entity, id, what]: [&Plain; 3]) -> Result<Option<Claim>> {
    let claim = Claim::unplaced(entity.to()?, id.to()?, *nth(&CLAIMS, what)?);
    Ok((!claim.entity.is_null() && claim.is_id() == (claim.id != Id::NULL)).then_some(claim))
}

/// For each frame of a round, the site that keeps it and its place there, outer rounds first.
type Keepers = HashMap<u32, (u32, i64)>;

impl Unit {
    fn code_of(&self, layer: u16) -> Option<&Code> {
        Some(self.layers.get(usize::from(layer))?.body.parts()?.0)
    }

    /// Whether there is more to it than [`Unit::fixed`].
    pub(super) fn has_records(&self) -> bool {
        self.script_code().is_some() || self.sites.first().is_some_and(|r| !r.claims.is_empty())
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) -> Result<Plain> {
        let layers = self.layers.iter().filter(|layer| layer.body.parts().is_some());
        let layers = layers.map(|layer| writer.values(self.frames.values(layer.frame)));
        let layers = Plain::List(layers.collect::<Result<_>>()?);
        let (mut sites, mut keepers) = (Vec::new(), Keepers::default());
        let mut pending = Vec::from_iter(self.sites.first().map(|_| (0, 0, 0)));
        while let Some((index, parent, parent_at)) = pending.pop() {
            let site = &self.sites[index as usize];
            keepers.extend(site.frames.iter().rev().zip(0..).map(|(&f, at)| (f, (index, at))));
            pending.extend(site.children.iter().rev().map(|&child| (child, index, sites.len())));
            let frame =
                (index != 0).then(|| self.name_frame(&keepers, parent, site.frame)).flatten();
            let place: [Plain; 4] =
                [parent_at.into(), site.layer.into(), site.stmt.into(), frame.into()];
            sites.push(self.write_site(writer, &keepers, index, Plain::list(place))?);
        }
        let tasks = self.tasks.iter().map(|task| {
            let values = writer.values(self.frames.values(task.frame))?;
            let wait = task.awaits.map(|wait| writer.wait(wait)).transpose()?;
            let (layer, code, next) = (task.layer.into(), task.code.into(), task.next.into());
            Ok(Plain::list([layer, code, next, values, wait.into()]))
        });
        let tasks = Plain::List(tasks.collect::<Result<_>>()?);
        let copies = self.copies.iter().map(|&copy| write_entity(writer.world, copy));
        Ok(Plain::list([layers, Plain::List(sites), tasks, Plain::list(copies)]))
    }

    /// A frame as a site sees it: one that it keeps, from 0 up, or one around it, from -1 down.
    fn name_frame(&self, keepers: &Keepers, site: u32, frame: u32) -> Option<i64> {
        let level = self.frames.level(frame);
        match keepers.get(&frame) {
            Some(&(keeper, at)) if keeper == site => Some(at),
            _ if site == 0 => Some(!(self.layers.iter().position(|l| l.frame == frame)? as i64)),
            _ => (self.frames.at_level(self.sites[site as usize].frame, level) == frame)
                .then_some(!i64::from(level)),
        }
    }

    /// While a unit is read, its sites have their frames in the order of the names.
    fn find_frame(&self, index: u32, name: &Plain) -> Result<u32> {
        let site = &self.sites[index as usize];
        let found = match name.to::<i32>()? {
            at @ 0.. => site.frames.get(at as usize).copied(),
            layer if index == 0 => self.layers.get(!layer as usize).map(|layer| layer.frame),
            level => Some(self.frames.at_level(site.frame, !level as u32)),
        };
        found.ok_or_else(damaged)
    }

    fn write_site(
        &self,
        writer: &mut Writer<'_>,
        keepers: &Keepers,
        index: u32,
        place: Plain,
    ) -> Result<Plain> {
        let (site, world) = (&self.sites[index as usize], writer.world);
        let frames = site.frames.iter().rev().map(|&frame| {
            let outer = self.name_frame(keepers, index, self.frames.outer(frame));
            Ok(Plain::list([outer.into(), writer.values(self.frames.values(frame))?]))
        });
        let frames = Plain::List(frames.collect::<Result<_>>()?);
        let inputs = site.inputs.iter().filter_map(|input| {
            let (entity, id, sense) = match *input {
                Input::Variable { frame, slot } => {
                    return Some(Plain::list([
                        self.name_frame(keepers, index, frame)?,
                        slot.into(),
                    ]));
                }
                Input::World(entity, id, sense) => (entity, id, Some(sense as u8)),
                Input::Rival(entity, id) => (entity, id, None),
            };
            Some(Plain::list([write_entity(world, entity), write_id(world, id)?, sense.into()]))
        });
        let inputs = Plain::list(inputs);
        let claims = site.claims.iter().filter_map(|claim| {
            let [entity, id, what] = write_claim(world, claim)?;
            let code = self.code_of(claim.layer).filter(|_| !claim.is_id());
            let origin = code.and_then(|code| writer.statement_at(code, claim.at)).map(|stmt| {
                let (layer, level) = (claim.layer.into(), claim.level.into());
                Plain::List(vec![layer, stmt.into(), level, claim.is_written.into()])
            });
            Some(Plain::list([entity, id, what, origin.into()]))
        });
        let id = self.site_id(index);
        let pending = self.pending.as_deref();
        let has_failed = pending.is_some_and(|pending| pending.failed.contains(&id));
        let is_due = pending.is_some_and(|pending| pending.dirty.iter().any(|due| due.1 == id));
        Ok(Plain::list([
            place,
            frames,
            inputs,
            Plain::list(claims),
            has_failed.into(),
            is_due.into(),
        ]))
    }

    /// Fills a new unit with what [`Unit::write`] gave for the same code.
    pub(super) fn read(
        &mut self,
        plain: &Plain,
        code: Stored,
        reader: &mut Reader<'_>,
    ) -> Result<()> {
        let [layers, sites, tasks, copies] = plain.tuple()?;
        let has_run = !matches!(code, Stored::Nothing) || !sites.items()?.is_empty();
        match (code, self.owner) {
            (Stored::Instance(closure), Owner::Instance { entity, .. }) => {
                self.push_chain(&closure, entity)
            }
            (Stored::Script(code), _) => self.push_layer(Body::Script(Some(code)), 0),
            _ => {}
        }
        for (layer, values) in layers.items()?.iter().enumerate() {
            let frame = self.layers.get(layer).ok_or_else(damaged)?.frame;
            self.read_frame(frame, values, reader)?;
        }
        self.sites.extend(has_run.then(Site::default));
        for (at, site) in sites.items()?.iter().enumerate() {
            self.read_site(site, at == 0, reader)?;
        }
        self.sites.iter_mut().for_each(|site| site.frames.reverse());
        for task in tasks.items()? {
            let [layer, code, next, values, wait] = task.tuple()?;
            let (layer, next) = (layer.to()?, next.to()?);
            nth(&self.code_of(layer).ok_or_else(damaged)?.tasks, code)?;
            let frame = self.frames.open(Some(self.layers[usize::from(layer)].frame), 0);
            self.read_frame(frame, values, reader)?;
            let awaits = (!wait.is_null()).then(|| reader.wait(wait)).transpose()?;
            self.tasks.push(Task { layer, code: code.to()?, frame, next, awaits });
        }
        self.copies = copies.items()?.iter().map(Plain::to).collect::<Result<_>>()?;
        Ok(())
    }

    fn read_frame(&mut self, frame: u32, values: &Plain, reader: &mut Reader<'_>) -> Result<()> {
        for (slot, value) in (0..).zip(reader.values(values)?) {
            *self.frames.slot(frame, slot) = value;
        }
        Ok(())
    }

    fn read_site(&mut self, plain: &Plain, is_first: bool, reader: &mut Reader<'_>) -> Result<()> {
        let [place, frames, inputs, claims, has_failed, is_due] = plain.tuple()?;
        let mut index = 0;
        if !is_first {
            let [parent, layer, stmt, frame] = place.tuple()?;
            nth(&self.sites, parent)?;
            nth(&self.code_of(layer.to()?).ok_or_else(damaged)?.stmts, stmt)?;
            let frame = self.find_frame(parent.to()?, frame)?;
            index = self.add_site(parent.to()?, stmt.to()?, layer.to()?, frame);
        }
        for frame in frames.items()? {
            let [outer, values] = frame.tuple()?;
            let frame = self.frames.open(Some(self.find_frame(index, outer)?), 0);
            self.sites[index as usize].frames.push(frame);
            self.read_frame(frame, values, reader)?;
        }
        for input in inputs.items()?.iter().filter(|_| !is_first) {
            let input = self.read_input(index, input)?;
            self.sites[index as usize].inputs.push(input);
        }
        for claim in claims.items()? {
            let [entity, id, what, origin] = claim.tuple()?;
            let Some(mut claim) = read_claim([entity, id, what])? else { continue };
            if let Ok([layer, stmt, level, is_written]) = origin.tuple() {
                (claim.layer, claim.level, claim.is_written) =
                    (layer.to()?, level.to()?, is_written.to()?);
                claim.at =
                    nth(&self.code_of(claim.layer).ok_or_else(damaged)?.stmts, stmt)?.span.start;
            }
            self.sites[index as usize].claims.push(claim);
        }
        let (has_failed, is_due) = (has_failed.to()?, is_due.to()?);
        // The first site is no statement. To run it again alone would take back all that the unit owns.
        if is_first && (is_due || has_failed && self.closure().is_none()) {
            return Err(damaged());
        }
        if has_failed {
            self.fail_site(index);
        }
        if is_due {
            self.wake(self.site_id(index));
        }
        Ok(())
    }

    fn read_input(&mut self, site: u32, input: &Plain) -> Result<Input> {
        if let Ok([frame, slot]) = input.tuple() {
            let (frame, slot) = (self.find_frame(site, frame)?, slot.to()?);
            self.readers.insert((frame, slot, site));
            return Ok(Input::Variable { frame, slot });
        }
        let [entity, id, sense] = input.tuple()?;
        let (entity, id) = (entity.to()?, id.to()?);
        if sense.is_null() {
            self.rivals.insert((entity, id, site));
            return Ok(Input::Rival(entity, id));
        }
        Ok(Input::World(entity, id, *nth(&SENSES, sense)?))
    }

    /// What a stored unit owns, whatever its code: all of it, or only what its reactions made.
    pub(super) fn read_claims(plain: &Plain, only_reactions: bool) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for site in plain.tuple::<4>()?[1].items()?.iter().skip(usize::from(only_reactions)) {
            for claim in site.tuple::<6>()?[3].items()? {
                let [entity, id, what, _] = claim.tuple()?;
                claims.extend(read_claim([entity, id, what])?);
            }
        }
        Ok(claims)
    }

    /// Makes a new unit the owner of these, and nothing more. Its next run starts from the top.
    pub(super) fn inherit(&mut self, claims: Vec<Claim>) {
        self.sites = vec![Site::default()];
        self.sites[0].claims = claims;
    }
}
