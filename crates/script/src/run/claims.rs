//! What statements own.

use motes_core::{Entity, Id};
use motes_syntax::Span;

use super::Runner;
use crate::fault::Outcome;
use crate::runtime::Runtime;

/// An entity that a statement declares, or an id that it gives to one.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) entity: Entity,
    /// Null for the entity itself.
    pub(crate) id: Id,
    /// The statement's offset in the source of its layer.
    pub(crate) at: u32,
    pub(crate) layer: u16,
    /// How many loops are around the statement.
    pub(crate) level: u8,
    pub(crate) what: Claimed,
    /// An entity statement of its own stands for the entity, so an editor can point to it.
    pub(crate) is_written: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Claimed {
    /// A named entity that the unit created. It lives while a claim holds it.
    Named,
    Anonymous,
    /// An entity that someone else made.
    Opened,
    /// An id that the entity lacked before.
    Added,
    Overwritten,
}

impl Claim {
    /// The offset of a claim that no statement stands for.
    pub(crate) const NOWHERE: u32 = u32::MAX;

    pub(crate) fn unplaced(entity: Entity, id: Id, what: Claimed) -> Self {
        Self { entity, id, at: Self::NOWHERE, layer: 0, level: 0, what, is_written: false }
    }

    pub(crate) fn holds_entity(&self) -> bool {
        matches!(self.what, Claimed::Named | Claimed::Anonymous)
    }

    pub(crate) fn key(&self) -> (Entity, Id) {
        (self.entity, self.id)
    }

    pub(crate) fn is_id(&self) -> bool {
        matches!(self.what, Claimed::Added | Claimed::Overwritten)
    }
}

impl Runner<'_> {
    #[inline]
    pub(super) fn claim(
        &mut self,
        entity: Entity,
        id: Id,
        what: Claimed,
        span: Span,
    ) -> Outcome<()> {
        let Some(site) = self.site else { return Ok(()) };
        if let Some(stale) = self.unit.stale() {
            stale.remove(&(entity, id));
        }
        let level = self.unit.frames.level(self.frame) as u8;
        let claim =
            Claim { entity, id, at: span.start, layer: self.layer, level, what, is_written: false };
        let claims = &mut self.unit.sites[site as usize].claims;
        if claim.is_id() && claims.last().is_some_and(|last| (last.entity, last.id) == (entity, id))
        {
            return Ok(());
        }
        claims.push(claim);
        self.meter.bytes(size_of::<Claim>(), span)
    }

    /// Claims an id that is about to be written.
    #[inline]
    pub(super) fn claim_id(&mut self, entity: Entity, id: Id, span: Span) -> Outcome<()> {
        if self.site.is_none() {
            return Ok(());
        }
        let what = if self.world.owns(entity, id) { Claimed::Overwritten } else { Claimed::Added };
        self.claim(entity, id, what, span)
    }

    /// Notes that the last claim is that of a plain entity statement.
    #[inline]
    pub(super) fn mark_written(&mut self) {
        if let Some(claim) =
            self.site.and_then(|site| self.unit.sites[site as usize].claims.last_mut())
        {
            claim.is_written = true;
        }
    }

    /// Claims an entity that was just declared.
    #[inline]
    pub(super) fn claim_entity(
        &mut self,
        entity: Entity,
        what: Claimed,
        is_new: bool,
        span: Span,
    ) -> Outcome<()> {
        if self.site.is_none() {
            return Ok(());
        }
        let is_own = Runtime::of(self.world).hold(entity, self.unit.id, is_new);
        self.claim(entity, Id::NULL, if is_own { what } else { Claimed::Opened }, span)
    }
}
