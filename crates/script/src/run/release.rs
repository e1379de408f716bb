//! Taking back what statements no longer declare.

use std::sync::Arc;

use foldhash::HashSet;
use motes_core::builtin::WILDCARD;
use motes_core::{Entity, Id, Result, World};

use super::inherit;
use crate::program::Code;
use crate::runtime::Runtime;
use crate::unit::{Body, Claim, Claimed, Site, SiteId, Unit};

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
        self.tasks.clear();
        (self.layers, self.frames, self.pending) = Default::default();
        if old.is_empty() {
            return Ok(old);
        }
        let declared = old.iter().filter(|claim| claim.what != Claimed::Opened);
        let mut stale: HashSet<_> = declared.map(Claim::key).collect();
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
            let claimed: HashSet<_> = self.claims_under(0).map(Claim::key).collect();
            stale.retain(|item| !claimed.contains(item));
            stale.sort_unstable();
        }
        let mut doomed = self.let_go(world, &old);
        doomed.extend(stale.iter().filter(|item| item.1 == Id::NULL).map(|item| item.0));
        let deleted = delete(world, &doomed);
        let ids = stale.into_iter().filter(|item| item.1 != Id::NULL);
        ids.fold(deleted, |result, (entity, id)| result.and(remove(world, entity, id)))
    }

    /// Ends a script's run. One without inputs or tasks keeps only the list of what it owns.
    pub(crate) fn keep_code(&mut self, world: &mut World, code: Code) {
        if self.sites.len() == 1 && self.tasks.is_empty() {
            (self.layers, self.frames) = Default::default();
            return;
        }
        let code = Arc::new(code);
        if !self.is_tracked() {
            Runtime::of(world).unmanaged.insert(code.fingerprint(), code.clone());
        }
        self.layers[0].body = Body::Script(Some(code));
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
            Runtime::of(world).hold(entity, self.id, true);
            self.sites[0].claims.push(Claim::unplaced(entity, Id::NULL, Claimed::Named));
        }
    }

    /// After a failure, gives a site back those of its old claims that it has not made again.
    pub(super) fn keep_claims(&mut self, world: &mut World, site: u32, old: Vec<Claim>) {
        let mut seen: HashSet<_> = self.claims_under(site).map(Claim::key).collect();
        let (kept, twice): (Vec<_>, Vec<_>) =
            old.into_iter().partition(|c| seen.insert((c.entity, c.id)));
        self.let_go(world, &twice);
        self.sites[site as usize].claims.extend(kept);
    }

    /// Takes back what a site owned before it ran again, and owns no longer.
    pub(crate) fn release(&mut self, world: &mut World, old: Vec<Claim>, site: u32) -> Result<()> {
        let mut doomed = self.let_go(world, &old);
        let mut spared = HashSet::default();
        if self.is_dirty() && !doomed.is_empty() {
            spared.extend(doomed.extract_if(.., |entity| world.name(*entity).is_some()));
            let dropped = old.iter().filter(|claim| spared.contains(&claim.entity));
            self.pending().dropped.extend(dropped);
        }
        let deleted = delete(world, &doomed);
        let own = &self.sites[site as usize].claims;
        if old.iter().map(Claim::key).eq(own.iter().map(Claim::key)) {
            return deleted;
        }
        let old = old.iter().filter(|claim| !spared.contains(&claim.entity));
        deleted.and(self.remove_unclaimed(world, old, site))
    }

    /// Ends a reaction by deleting the entities that one site dropped and no other declared.
    pub(super) fn delete_dropped(&mut self, world: &mut World) -> Result<()> {
        let dropped = std::mem::take(&mut self.pending().dropped);
        if dropped.is_empty() {
            return Ok(());
        }
        let runtime = Runtime::of(world);
        let named = dropped.iter().filter(|claim| claim.holds_entity()).map(|claim| claim.entity);
        let doomed: Vec<_> = named.filter(|&e| runtime.holds(e, self.id) == Some(0)).collect();
        delete(world, &doomed).and(self.remove_unclaimed(world, dropped.iter(), 0))
    }

    /// Removes the ids of old claims, unless `site`, one inside it or a rival claims them now.
    fn remove_unclaimed<'c>(
        &mut self,
        world: &mut World,
        old: impl DoubleEndedIterator<Item = &'c Claim>,
        site: u32,
    ) -> Result<()> {
        let (mut result, mut claimed) = (Ok(()), None::<HashSet<_>>);
        for (entity, id) in old.rev().filter(|claim| claim.is_id()).map(Claim::key) {
            let all = || self.claims_under(site).map(Claim::key).collect();
            if !world.is_alive(entity) || claimed.get_or_insert_with(all).contains(&(entity, id)) {
                continue;
            }
            let rivals = self.rivals_for(entity, id);
            let owns = |rival: &SiteId| {
                self.sites[rival.index as usize].claims.iter().any(|c| c.key() == (entity, id))
            };
            if rivals.iter().any(owns) {
                rivals.into_iter().for_each(|rival| self.wake(rival));
            } else if let Some(base) = inherit::base_of(id) {
                result = result.and(self.drop_base(world, entity, base));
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
        self.pending = None;
        self.release(world, old, 0)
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
        let runtime = Runtime::of(world);
        let held = claims.iter().filter(|claim| claim.holds_entity()).map(|claim| claim.entity);
        held.filter(|&entity| runtime.let_go(entity, self.id)).collect()
    }
}

pub(super) fn remove(world: &mut World, entity: Entity, id: Id) -> Result<()> {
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
    world.despawn_batch(&alive)
}
