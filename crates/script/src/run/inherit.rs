//! Keeping a script's own prefab instances as a fresh run would leave them.

use foldhash::HashSet;
use motes_core::builtin::{CHILD_OF, DONT_INHERIT, INHERIT, IS_A, ON_INSTANTIATE, SLOT_OF};
use motes_core::{Entity, Id, Result, World};
use motes_syntax::Span;

use super::Runner;
use super::release::{delete, remove};
use crate::fault::Outcome;
use crate::runtime::Runtime;
use crate::unit::{Claim, Claimed, Unit};

/// The base that an id links to.
#[inline]
pub(super) fn base_of(id: Id) -> Option<Entity> {
    id.target().filter(|&base| id == Id::pair(IS_A, base))
}

/// The ids that a copy gets from its original. The instance itself shares inherited ones instead.
fn copied_ids(world: &World, original: Entity, is_base: bool) -> Vec<Id> {
    let is_copied = |id: &Id| match (id.first(), world.target(id.first(), ON_INSTANTIATE)) {
        _ if id.is_auto_override() => true,
        (IS_A, _) => !is_base,
        (CHILD_OF | SLOT_OF, _) | (_, Some(DONT_INHERIT)) => false,
        (_, policy) => !is_base || policy != Some(INHERIT),
    };
    world.ids(original).into_iter().filter(is_copied).map(Id::unflagged).collect()
}

/// An instance with its base, and each of its named descendants with its namesake under the base.
fn namesakes(world: &World, instance: Entity, base: Entity) -> Vec<(Entity, Entity)> {
    let (mut pairs, mut next) = (vec![(instance, base)], 0);
    while let Some(&(copy, original)) = pairs.get(next) {
        let children = world.children(original).filter(|&child| !world.is_definition(child));
        pairs.extend(
            children.filter_map(|child| Some((world.child(copy, world.name(child)?)?, child))),
        );
        next += 1;
    }
    pairs
}

/// Lists what the claimed instances got from their bases.
pub(super) fn list_copied(world: &World, claims: &[Claim], list: &mut HashSet<(Entity, Id)>) {
    for claim in claims.iter().filter(|claim| world.owns(claim.entity, claim.id)) {
        let Some(base) = base_of(claim.id) else { continue };
        for (copy, original) in namesakes(world, claim.entity, base) {
            list.extend((original != base).then_some((copy, Id::NULL)));
            let ids = copied_ids(world, original, original == base);
            list.extend(ids.into_iter().filter(|&id| world.owns(copy, id)).map(|id| (copy, id)));
        }
    }
}

fn copy_id(world: &mut World, original: Entity, copy: Entity, id: Id) -> Result<()> {
    match world.get_value(original, id).map(|value| value.to_value()).transpose()? {
        Some(value) => world.set_value(copy, id, value),
        None => Ok(()),
    }
}

/// Gives an instance its base's copy of an id back, after the statement that overrode it is gone.
pub(super) fn uncover(world: &mut World, entity: Entity, id: Id) -> Result<()> {
    let gives = |&base: &Entity| copied_ids(world, base, true).contains(&id);
    let Some(base) = world.targets(entity, IS_A).find(gives) else { return Ok(()) };
    if world.get_value(base, id).is_some() {
        copy_id(world, base, entity, id)
    } else {
        world.add(entity, id)
    }
}

/// About how many bytes a copy of an entity's components takes.
fn values_weight(world: &World, entity: Entity) -> usize {
    let weigh = |id| world.get_value(entity, id).map_or(16, crate::val::weight);
    world.ids(entity).into_iter().map(weigh).sum()
}

fn anonymous_children(world: &World, instance: Entity, base: Entity) -> Vec<Entity> {
    let copies = namesakes(world, instance, base).into_iter().map(|(copy, _)| copy);
    let children = copies.flat_map(|copy| world.children(copy));
    children.filter(|&child| world.name(child).is_none()).collect()
}

impl Unit {
    /// Gives an entity a base, and notes the anonymous children that this brings.
    fn link(&mut self, world: &mut World, entity: Entity, base: Entity) -> Result<()> {
        let before: HashSet<_> = anonymous_children(world, entity, base).into_iter().collect();
        let added = world.add(entity, Id::pair(IS_A, base));
        let (known, after) = (self.copies.len(), anonymous_children(world, entity, base));
        self.copies.extend(after.into_iter().filter(|child| !before.contains(child)));
        if known.next_power_of_two() < self.copies.len() {
            self.copies.retain(|&copy| world.is_alive(copy));
        }
        added
    }

    /// Takes a base from an entity, with what it brought and the unit doesn't declare itself.
    pub(super) fn drop_base(
        &mut self,
        world: &mut World,
        entity: Entity,
        base: Entity,
    ) -> Result<()> {
        if !world.owns(entity, Id::pair(IS_A, base)) {
            return Ok(());
        }
        let claimed: HashSet<_> = self.claims_under(0).map(Claim::key).collect();
        let others: Vec<_> = world.targets(entity, IS_A).filter(|&other| other != base).collect();
        let shared = others.iter().flat_map(|&other| namesakes(world, entity, other));
        let shared: HashSet<_> = shared.map(|(copy, _)| copy).chain([entity]).collect();
        let bases = others.iter().chain([&base]);
        let unnamed: HashSet<_> =
            bases.flat_map(|&b| anonymous_children(world, entity, b)).collect();
        let mut doomed: Vec<_> =
            self.copies.extract_if(.., |copy| unnamed.contains(copy)).collect();
        let mut ids = vec![(entity, Id::pair(IS_A, base))];
        for (copy, original) in namesakes(world, entity, base) {
            let copied = copied_ids(world, original, original == base).into_iter();
            ids.extend(copied.map(|id| (copy, id)).filter(|key| !claimed.contains(key)));
            match (shared.contains(&copy), claimed.contains(&(copy, Id::NULL))) {
                (true, _) => {}
                (false, true) => self.take_over(world, copy),
                (false, false) => doomed.push(copy),
            }
        }
        delete(world, &doomed)?;
        ids.into_iter().try_for_each(|(copy, id)| remove(world, copy, id))?;
        // The other bases bring what this one had kept out.
        others.into_iter().try_for_each(|other| {
            remove(world, entity, Id::pair(IS_A, other))?;
            self.link(world, entity, other)
        })
    }

    /// Makes the statements that opened an entity its makers.
    fn take_over(&mut self, world: &mut World, entity: Entity) {
        let (runtime, key) = (Runtime::of(world), (entity, Id::NULL));
        if self.fixed.iter().flat_map(|claims| claims.iter()).any(|claim| claim.key() == key) {
            self.sites[0].claims.push(Claim::unplaced(entity, Id::NULL, Claimed::Opened));
        }
        for claim in self.sites.iter_mut().flat_map(|site| &mut site.claims) {
            if claim.key() == key && claim.what == Claimed::Opened {
                claim.what = Claimed::Named;
                runtime.hold(entity, self.id, true);
            }
        }
    }
}

impl Runner<'_> {
    pub(super) fn add_base(&mut self, entity: Entity, base: Entity, span: Span) -> Outcome<()> {
        let id = Id::pair(IS_A, base);
        let is_reload = self.unit.stale().is_some();
        let is_stale = self.unit.is_stale(entity, id);
        self.claim_id(entity, id, span)?;
        if self.world.owns(entity, id) {
            if !is_stale {
                return Ok(());
            }
            // Linking it anew brings what the base has gained.
            let removed = self.world.remove(entity, id);
            self.effect(removed, span)?;
        }
        let (mut anonymous, mut bytes) = (0, values_weight(self.world, base));
        if self.world.children(base).next().is_some() {
            let mut count = 0;
            for original in self.world.descendants(base, CHILD_OF) {
                count += 1;
                anonymous += usize::from(self.world.name(original).is_none());
                bytes += values_weight(self.world, original);
            }
            self.meter.entities(count, span)?;
        }
        self.meter.stores(bytes, span)?;
        let added = match anonymous > 0 && self.site.is_some() {
            true => self.unit.link(self.world, entity, base),
            false => self.world.add(entity, id),
        };
        self.effect(added, span)?;
        if is_reload {
            let refreshed = self.refresh(entity, base);
            self.effect(refreshed, span)?;
        }
        Ok(())
    }

    /// Copies the base's new values over those that the old code left on an instance.
    fn refresh(&mut self, instance: Entity, base: Entity) -> Result<()> {
        for (copy, original) in namesakes(self.world, instance, base) {
            let itself = (original != base).then_some(Id::NULL);
            for id in itself.into_iter().chain(copied_ids(self.world, original, original == base)) {
                let Some(stale) = self.unit.stale() else { return Ok(()) };
                if stale.contains(&(original, id)) {
                    stale.insert((copy, id));
                } else if stale.remove(&(copy, id)) && id != Id::NULL {
                    copy_id(self.world, original, copy, id)?;
                }
            }
        }
        Ok(())
    }
}
