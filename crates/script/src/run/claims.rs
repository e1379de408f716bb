//! What statements own, and taking it back when they no longer declare it.

use foldhash::HashSet;
use motes_core::builtin::WILDCARD;
use motes_core::{Entity, Id, Result, World};
use motes_syntax::Span;

use super::sites::Site;
use super::{Runner, Unit, inherit};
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
    fn holds_entity(&self) -> bool {
        matches!(self.what, Claimed::Named | Claimed::Anonymous)
    }

    fn is_id(&self) -> bool {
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
        let is_own = Runtime::of(self.world).made.hold(entity, self.unit.id, is_new);
        self.claim(entity, Id::NULL, if is_own { what } else { Claimed::Opened }, span)
    }
}

impl Unit {
    /// Clears the way for a run of the whole body, and returns what the last one owns.
    pub(crate) fn begin(&mut self, world: &mut World) -> Result<Vec<Claim>> {
        self.cancel_tasks(world);
        if self.sites.is_empty() {
            self.sites.reserve_exact(2);
            self.sites.push(Site::default());
        }
        let old = self.reset_site(world, 0);
        self.sites.truncate(1);
        self.free_sites.clear();
        (self.layers, self.frames, self.pending) = Default::default();
        if old.is_empty() {
            return Ok(old);
        }
        let declared = old.iter().filter(|claim| claim.what != Claimed::Opened);
        let mut stale: HashSet<_> = declared.map(|claim| (claim.entity, claim.id)).collect();
        inherit::list_copied(world, &old, &mut stale);
        self.pending().stale = Some(stale);
        // These go first, or instances would get copies of both the old and the new.
        let anonymous = old.iter().filter(|claim| claim.what == Claimed::Anonymous);
        let mut doomed = std::mem::take(&mut self.copies);
        doomed.extend(anonymous.map(|claim| claim.entity));
        let deleted = delete(world, &doomed);
        deleted.inspect_err(|_| self.sites[0].claims.extend(&old)).map(|()| old)
    }

    /// Ends a run of the whole body by taking back what only the last one declared.
    pub(crate) fn finish(&mut self, world: &mut World, old: Vec<Claim>) -> Result<()> {
        let Some(stale) = self.pending.as_mut().and_then(|pending| pending.stale.take()) else {
            return Ok(());
        };
        self.pending.take_if(|pending| pending.dirty.is_empty());
        let mut stale: Vec<_> = stale.into_iter().collect();
        if !stale.is_empty() {
            let claimed: HashSet<_> =
                self.claims_under(0).map(|claim| (claim.entity, claim.id)).collect();
            stale.retain(|item| !claimed.contains(item));
            stale.sort_unstable();
        }
        let mut doomed = self.let_go(world, &old);
        doomed.extend(stale.iter().filter(|item| item.1 == Id::NULL).map(|item| item.0));
        let deleted = delete(world, &doomed);
        let ids = stale.into_iter().filter(|item| item.1 != Id::NULL);
        ids.fold(deleted, |result, (entity, id)| result.and(remove(world, entity, id)))
    }

    /// Ends a failed run of the whole body. What both runs own waits for the next one.
    pub(crate) fn abandon(&mut self, world: &mut World, old: Vec<Claim>) {
        self.pending().stale = None;
        // What the run only overwrote was there without it, and must not go with it.
        for site in &mut self.sites {
            site.claims.retain(|claim| claim.what != Claimed::Overwritten);
        }
        self.keep_claims(world, 0, old);
    }

    /// Takes over entities that were created ahead of their statements.
    pub(crate) fn adopt(&mut self, world: &mut World, entity: Entity) {
        if self.is_tracked() {
            Runtime::of(world).made.hold(entity, self.id, true);
            let (at, what) = (u32::MAX, Claimed::Named);
            self.sites[0].claims.push(Claim {
                entity,
                id: Id::NULL,
                at,
                layer: 0,
                level: 0,
                what,
                is_written: false,
            });
        }
    }

    /// After a failure, gives a site back those of its old claims that it has not made again.
    pub(super) fn keep_claims(&mut self, world: &mut World, site: u32, old: Vec<Claim>) {
        let mut seen: HashSet<_> =
            self.claims_under(site).map(|claim| (claim.entity, claim.id)).collect();
        let (kept, twice): (Vec<_>, Vec<_>) =
            old.into_iter().partition(|c| seen.insert((c.entity, c.id)));
        self.let_go(world, &twice);
        self.sites[site as usize].claims.extend(kept);
    }

    /// Takes back what a site owned before it ran again, and owns no longer.
    pub(super) fn release(&mut self, world: &mut World, old: Vec<Claim>, site: u32) -> Result<()> {
        let doomed = self.let_go(world, &old);
        let mut result = delete(world, &doomed);
        let key = |claim: &Claim| (claim.entity, claim.id);
        let own = &self.sites[site as usize].claims;
        if old.iter().map(key).eq(own.iter().map(key)) {
            return result;
        }
        let claimed: HashSet<_> = self.claims_under(site).map(key).collect();
        for claim in
            old.iter().rev().filter(|claim| claim.is_id() && !claimed.contains(&key(claim)))
        {
            let (entity, id) = key(claim);
            let rivals = self.rivals_for(entity, id);
            let owns = |rival: &super::SiteId| {
                self.sites[rival.index as usize].claims.iter().any(|c| key(c) == (entity, id))
            };
            if rivals.iter().any(owns) {
                rivals.into_iter().for_each(|rival| self.wake(rival));
            } else {
                result =
                    result.and(remove(world, entity, id)).and(inherit::uncover(world, entity, id));
            }
        }
        result
    }

    /// Takes back all that the unit owns.
    pub(crate) fn release_all(&mut self, world: &mut World) -> Result<()> {
        self.cancel_tasks(world);
        if self.sites.is_empty() {
            return Ok(());
        }
        let old = self.reset_site(world, 0);
        let released = self.release(world, old, 0);
        self.pending = None;
        released
    }

    /// Forgets its inputs and tasks, and leaves the world as it is.
    pub(crate) fn retire(&mut self, world: &mut World) {
        self.cancel_tasks(world);
        if !self.sites.is_empty() {
            self.reset_site(world, 0);
        }
    }

    /// Forgets its inputs and tasks, but not what it owns.
    pub(crate) fn halt(&mut self, world: &mut World) {
        self.cancel_tasks(world);
        self.sites[0].claims = self.reset_site(world, 0);
    }

    /// Drops the claims' holds, and returns the entities that nothing holds any more.
    fn let_go(&self, world: &mut World, claims: &[Claim]) -> Vec<Entity> {
        let made = &mut Runtime::of(world).made;
        let held = claims.iter().filter(|claim| claim.holds_entity()).map(|claim| claim.entity);
        held.filter(|&entity| made.let_go(entity, self.id)).collect()
    }
}

fn remove(world: &mut World, entity: Entity, id: Id) -> Result<()> {
    if world.owns(entity, id) { world.remove(entity, id) } else { Ok(()) }
}

/// Deletes entities. Types among them are first taken from whoever still has them.
pub(super) fn delete(world: &mut World, entities: &[Entity]) -> Result<()> {
    let alive: Vec<_> = entities.iter().copied().filter(|&entity| world.is_alive(entity)).collect();
    if alive.is_empty() {
        return Ok(());
    }
    for &entity in &alive {
        if world.declared_type(entity).is_some_and(|ty| !ty.is_host()) {
            for id in [entity.into(), Id::pair(entity, WILDCARD), Id::from(entity).auto_override()]
            {
                world.remove_all(id)?;
            }
        }
    }
    world.despawn_each(&alive)
}
