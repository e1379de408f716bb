//! Finding handles for entities that join a level, and keeping its pools true.

use crate::Document;
use foldhash::{HashMap, HashSet};
use motes_core::Entity;
use motes_core::persist::format::Pool;
use std::ops::Range;

fn has(runs: &[Range<u32>], index: u32) -> bool {
    runs.get(runs.partition_point(|run| run.end <= index)).is_some_and(|run| run.contains(&index))
}

/// Takes some spans, which ascend, out of some runs.
fn carve(runs: &mut Vec<Range<u32>>, spans: &[Range<u32>]) {
    for run in std::mem::take(runs) {
        let mut start = run.start;
        for span in spans[spans.partition_point(|it| it.end <= run.start)..]
            .iter()
            .take_while(|it| it.start < run.end)
        {
            runs.extend((start < span.start).then_some(start..span.start));
            start = span.end;
        }
        runs.extend((start < run.end).then_some(start..run.end));
    }
}

/// Makes sure that no pool offers the indices of these entities.
fn withdraw(pools: &mut [(Pool, Vec<Entity>)], entities: impl Iterator<Item = Entity>) {
    let taken: HashSet<_> = entities.filter(|it| !it.is_local()).map(Entity::index).collect();
    let mut spans: Vec<_> = taken.iter().map(|&index| index..index.saturating_add(1)).collect();
    spans.sort_unstable_by_key(|span| span.start);
    for (pool, free) in pools {
        carve(&mut pool.unused, &spans);
        free.retain(|entity| !taken.contains(&entity.index()));
    }
}

/// Handles for some entities. Each keeps its own if the level never used that index, so that network ids
/// and the like stay. None is one that a value of the level could hold already.
pub(super) fn admit(level: &mut Document, newcomers: &[Entity]) -> HashMap<Entity, Entity> {
    let is_unused =
        |entity: &Entity| level.pools.iter().any(|(pool, _)| has(&pool.unused, entity.index()));
    let (kept, others): (Vec<_>, Vec<_>) = newcomers.iter().copied().partition(is_unused);
    withdraw(&mut level.pools, kept.iter().copied());
    let unused = level.pools.first().map(|main| main.0.unused.clone()).unwrap_or_default();
    let fresh = unused.into_iter().flatten().map(|index| Entity::from_bits(index.into()));
    let given: Vec<_> = others.into_iter().zip(fresh).collect();
    withdraw(&mut level.pools, given.iter().map(|pair| pair.1));
    kept.into_iter().map(|entity| (entity, entity)).chain(given).collect()
}

/// Gives a level the id ranges that were made in play, where it has room for them.
pub(super) fn add_ranges(level: &mut Document, saved: &Document) {
    for (pool, free) in saved.pools.iter().skip(1) {
        let Some((main, _)) = level.pools.first_mut() else { return };
        if main
            .unused
            .iter()
            .any(|run| run.start <= pool.indices.start && pool.indices.end <= run.end)
        {
            carve(&mut main.unused, std::slice::from_ref(&pool.indices));
            // Its live entities are yet to be admitted.
            let mut unused = vec![pool.indices.clone()];
            let mut freed: Vec<_> =
                free.iter().map(|it| it.index()..it.index().saturating_add(1)).collect();
            freed.sort_unstable_by_key(|span| span.start);
            carve(&mut unused, &freed);
            level.pools.push((Pool { indices: pool.indices.clone(), unused }, free.clone()));
        }
    }
    level.pools.get_mut(1..).unwrap_or_default().sort_by_key(|range| range.0.indices.start);
}

/// Frees the index of an entity that was deleted.
pub(super) fn release(level: &mut Document, entity: Entity) {
    let next = Some(Entity::from_bits(entity.to_bits() + (1 << 32))).filter(|next| !next.is_null());
    let pool = level.pools.iter_mut().rfind(|(pool, _)| pool.indices.contains(&entity.index()));
    pool.into_iter().for_each(|(_, free)| free.extend(next));
}

/// Brings the pools up to date, and leaves each index to its latest entity. Returns whether any moved.
pub(super) fn separate(level: &mut Document) -> bool {
    let all: Vec<_> = level.by_index().into_iter().map(|it| it.0).collect();
    withdraw(&mut level.pools, all.iter().copied());
    let earlier: Vec<_> = all
        .windows(2)
        .filter(|pair| pair[0].index() == pair[1].index())
        .map(|pair| pair[0])
        .collect();
    let moved = admit(level, &earlier);
    if !moved.is_empty() {
        level.map_entities(&mut |entity| moved.get(&entity).copied().unwrap_or(entity));
    }
    !moved.is_empty()
}
