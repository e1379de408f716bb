//! Refusing contents that are well formed, but that the rules of a world would never allow.

use crate::collections::Bits;
use crate::persist::wire::damaged;
use crate::persist::{Contents, Subject};
use crate::storage::Traits;
use crate::{Entity, Id, Result, World};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// Checks what the docs of [`Contents`] promise.
pub(super) fn check_shape(contents: &Contents) -> Result<()> {
    let is_sound = contents.groups.is_sorted_by(|a, b| a.subject < b.subject)
        && contents.groups.iter().all(|group| {
            let ids = group.subject.ids();
            let fits = |it: &crate::persist::Column| it.rows.len() == group.entities.len() && ids.binary_search(&it.id).is_ok();
            !group.entities.is_empty()
                && !matches!(group.subject, Subject::Free(pool) if pool as usize >= contents.pools.len())
                && ids.is_sorted_by(|a, b| a < b)
                && group.columns.is_sorted_by(|a, b| a.id < b.id)
                && group.columns.iter().all(fits)
        });
    is_sound
        .then_some(())
        .ok_or_else(|| damaged("its groups of entities are out of order, or uneven"))
}

/// The pairs of each relationship whose traits restrict them.
#[derive(Default)]
pub(super) struct Checks(BTreeMap<Entity, Pairs>);

#[derive(Default)]
struct Pairs {
    traits: Traits,
    sources: Bits,
    targets: Bits,
    all: Vec<(Entity, Entity)>,
}

impl Checks {
    /// Takes in some holders of an id. The error goes after the name of its first half.
    pub(super) fn note(
        &mut self,
        id: Id,
        traits: Traits,
        holders: &[Entity],
    ) -> Result<(), String> {
        if id.is_auto_override() {
            return Ok(());
        } else if traits.contains(Traits::SINGLETON) && holders != [id.first()] {
            return Err("is a singleton, but another entity has it".into());
        } else if traits.contains(Traits::TARGET)
            || (traits.contains(Traits::RELATIONSHIP) && !id.is_pair())
        {
            return Err("is used in a way that its traits forbid".into());
        }
        let is_restricted =
            traits.intersects(Traits::EXCLUSIVE | Traits::ACYCLIC | Traits::SYMMETRIC);
        let Some(target) = id.target().filter(|_| is_restricted) else { return Ok(()) };
        let pairs =
            self.0.entry(id.first()).or_insert_with(|| Pairs { traits, ..Pairs::default() });
        if traits.contains(Traits::EXCLUSIVE)
            && let Some(source) =
                holders.iter().find(|source| !pairs.sources.insert(source.index()))
        {
            return Err(format!("is exclusive, but {source} has two targets"));
        }
        if traits.intersects(Traits::ACYCLIC | Traits::SYMMETRIC) {
            pairs.targets.insert(target.index());
            pairs.all.extend(holders.iter().map(|&source| (source, target)));
        }
        Ok(())
    }

    pub(super) fn finish(&self, world: &World) -> Result<()> {
        for (&by, pairs) in &self.0 {
            let name = || if by.is_local() { world.path(by) } else { by.to_string() };
            if let Some(entity) =
                pairs.traits.contains(Traits::ACYCLIC).then(|| pairs.on_cycle(world, by)).flatten()
            {
                return Err(damaged(format_args!("a cycle of {} leads to {entity}", name())));
            }
            if pairs.traits.contains(Traits::SYMMETRIC) {
                let all: HashSet<_> = pairs.all.iter().copied().collect();
                if let Some((from, to)) = pairs
                    .all
                    .iter()
                    .find(|&&(from, to)| !to.is_local() && !all.contains(&(to, from)))
                {
                    return Err(damaged(format_args!(
                        "{} is symmetric, but goes only from {from} to {to}",
                        name()
                    )));
                }
            }
        }
        Ok(())
    }
}

impl Pairs {
    /// An entity on a cycle, or reached from one. Takes away those that nothing leads to, while there are any.
    fn on_cycle(&self, world: &World, by: Entity) -> Option<Entity> {
        // A cycle may pass through definitions, which keep their pairs.
        let mut open: Vec<_> =
            self.all.iter().map(|pair| pair.1).filter(|it| it.is_local()).collect();
        let (mut edges, mut seen, mut ends) = (Vec::new(), Bits::default(), Bits::default());
        while let Some(local) = open.pop() {
            for target in
                seen.insert(local.index()).then(|| world.targets(local, by)).into_iter().flatten()
            {
                edges.push((local, target));
                ends.insert(target.index());
                open.extend(Some(target).filter(|it| it.is_local()));
            }
        }
        let is_target = |it: Entity| self.targets.contains(it.index()) || ends.contains(it.index());
        edges.extend(self.all.iter().filter(|pair| is_target(pair.0)));
        edges.sort_unstable();
        let mut incoming: HashMap<Entity, usize> = HashMap::default();
        edges.iter().for_each(|edge| *incoming.entry(edge.1).or_default() += 1);
        open.extend(
            edges.iter().map(|edge| edge.0).filter(|source| !incoming.contains_key(source)),
        );
        open.dedup();
        while let Some(source) = open.pop() {
            for (_, target) in edges[edges.partition_point(|edge| edge.0 < source)..]
                .iter()
                .take_while(|edge| edge.0 == source)
            {
                let left = incoming.get_mut(target).expect("it was counted");
                *left -= 1;
                open.extend((*left == 0).then_some(*target));
            }
        }
        incoming.into_iter().filter(|&(_, left)| left > 0).map(|(entity, _)| entity).min()
    }
}
