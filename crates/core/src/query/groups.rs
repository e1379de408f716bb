//! Ordering a query's results by their targets of a relationship.

use super::results::Results;
use crate::storage::Store;
use crate::{Entity, Kind};

/// Whether all rows of a table have the same target.
pub(super) fn is_by_table(store: &Store, relationship: Entity) -> bool {
    store
        .info_of(relationship)
        .is_none_or(|it| store.info(it).partitions() || !store.has_holders(it))
}

/// Orders targets. The handles of definitions depend on what was used first, so they count by their
/// paths, and an enum's constants as they are declared.
fn rank(store: &Store, target: Entity) -> (bool, Entity, String, usize) {
    if !target.is_local() {
        return (false, target, String::new(), 0);
    }
    let parent = store.parent(target);
    let ty = store.info_of(parent).and_then(|it| store.info(it).declared());
    let constant = match ty.map(|ty| ty.kind()) {
        Some(Kind::Enum { constants, .. }) => {
            constants.iter().position(|it| Some(it.name()) == store.name(target))
        }
        _ => None,
    };
    let path = store.path(if constant.is_some() { parent } else { target });
    (true, Entity::NULL, path, constant.unwrap_or(0))
}

/// Fills `grouped` with the results by their entities' first targets. Those without one come first.
pub(super) fn group(store: &Store, relationship: Entity, all: &Results, grouped: &mut Results) {
    let by = store.info_of(relationship);
    let target = |entity| by.and_then(|by| store.target(entity, by)).unwrap_or_default();
    let firsts = all.runs.iter().map(|run| store.table(run.table).entities()[0]);
    let entities = firsts.chain(all.rows.iter().copied());
    let mut entries: Vec<_> = entities.map(target).zip(0..).collect();
    entries.sort_unstable();
    let mut groups: Vec<_> = entries.chunk_by(|a, b| a.0 == b.0).collect();
    groups.sort_by_cached_key(|group| rank(store, group[0].0));

    grouped.begin_view(all);
    for group in groups {
        group.iter().for_each(|&(_, entry)| grouped.push_rows(all, entry, all.rows_of(entry)));
        grouped.end_group(group[0].0.to_bits());
    }
    grouped.reindex();
}
