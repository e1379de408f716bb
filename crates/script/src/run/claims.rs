//! Recording what statements own.

use motes_core::{Entity, Id};
use motes_syntax::Span;

use super::Runner;
use crate::fault::Outcome;
use crate::runtime::Runtime;
use crate::unit::{Claim, Claimed};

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
