//! Listing the entities without a parent, with no index for spawning and linking to keep up.
//!
//! Their number follows from that of the parent links. So those found last time need only be
//! checked, and the search for new ones stops at the last, which is usually at a table's end.

use super::Store;
use crate::Entity;
use std::sync::{Mutex, PoisonError};

/// With more roots than one entity in so many, a plain pass is as quick.
const SPARSE: usize = 8;

/// The roots as they were last listed. They change the time of a search, and never its answer.
#[derive(Default)]
pub(super) struct KnownRoots(Mutex<Vec<Entity>>);

impl Store {
    pub(crate) fn root_count(&self) -> usize {
        let total: usize = self.tables().map(|table| self.table(table).entities().len()).sum();
        total - self.child_count()
    }

    fn child_count(&self) -> usize {
        self.info(Self::HIERARCHY).sides().map(|side| side.links.len()).sum()
    }

    /// In the order of [`Store::entities`].
    pub(crate) fn roots(&self) -> impl Iterator<Item = Entity> {
        let count = self.root_count();
        let total = count + self.child_count();
        let few = (count <= total / SPARSE).then(|| self.few_roots(count));
        let all = few.is_none().then(|| self.entities()).into_iter().flatten();
        all.filter(|&entity| self.parent(entity).is_null()).chain(few.into_iter().flatten())
    }

    fn few_roots(&self, count: usize) -> Vec<Entity> {
        let mut known = self.known_roots.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|&entity| self.is_alive(entity) && self.parent(entity).is_null());
        let (old, mut seen) = (known.len(), 0usize);
        let mut tables: Vec<_> = self.tables().map(|table| self.table(table).entities()).collect();
        while known.len() < count && !tables.is_empty() {
            seen = (seen * 2).max(16);
            tables.retain_mut(|rows| {
                let (rest, last) = rows.split_at(rows.len().saturating_sub(seen));
                for &entity in last.iter().filter(|&&entity| self.parent(entity).is_null()) {
                    if known[..old].binary_search(&entity).is_err() {
                        known.push(entity);
                    }
                }
                *rows = rest;
                !rest.is_empty()
            });
        }
        known.sort_unstable();
        let mut roots = known.clone();
        roots.sort_by_cached_key(|&root| {
            self.locate(root).map(|at| (self.table(at.table).order(), at.table.0, at.row))
        });
        roots
    }
}
