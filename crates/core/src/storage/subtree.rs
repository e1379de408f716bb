//! The short ways to grow, copy and cut simulated trees, for a caller that has found no rule to apply.

use super::entities::{Record, VACANT};
use super::links::End;
use super::{Allocator, Location, Store, TableFlags, TableIdx, Ties};
use crate::Entity;

/// How many siblings are copied together.
const BATCH: usize = 16;

/// A subtree that has no other ties than the hierarchy and names. It holds until the store's version changes.
#[derive(Default)]
pub(crate) struct Subtree {
    /// The indices of the root and its descendants, level by level.
    nodes: Vec<u32>,
    /// Each parent's place among the nodes, and where its children end there.
    families: Vec<(u32, u32)>,
    /// All that any descendant has.
    ties: u32,
    copies: Vec<Entity>,
}

impl Subtree {
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.nodes.contains(&entity.index())
    }
}

impl Store {
    /// Makes a simulated entity that has no ties the last child of a live one.
    #[inline(always)]
    pub(crate) fn adopt(&mut self, child: Entity, parent: Entity) {
        self.ties.add(child, Ties::HIERARCHY);
        self.ties.add(parent, Ties::HIERARCHY | Ties::PARENT);
        self.side_in(Self::HIERARCHY, 0).links.insert(child.index(), parent.index());
    }

    /// Lists a simulated entity's subtree. Returns false unless the descendants are all simulated, have no other
    /// ties than a name, and are in tables that have none of these flags.
    pub(crate) fn list_subtree(
        &self,
        root: Entity,
        refused: TableFlags,
        tree: &mut Subtree,
    ) -> bool {
        let Subtree { nodes, families, .. } = tree;
        nodes.clear();
        families.clear();
        nodes.push(root.index());
        let [Some(simulated), Some(local)] = &self.info(Self::HIERARCHY).sides else {
            return false;
        };
        let (records, all_ties) = (&self.records.0[0][..], &self.ties.0[0][..]);
        let (mut accepted, mut seen, mut at) = (TableIdx::bare(false), 0, 0);
        while let Some(&node) = nodes.get(at) {
            let (table, ties) = (records[node as usize].at.table, all_ties.get(node as usize));
            let ties = ties.copied().unwrap_or(0);
            if at > 0 {
                if table != accepted && self.table(table).is(refused) {
                    return false;
                }
                (accepted, seen) = (table, seen | ties);
            }
            if ties & Ties::PARENT != 0 {
                if local.links.first(End::Target, node).is_some() {
                    return false;
                }
                simulated.links.list_sources(node, nodes);
                families.push((at as u32, nodes.len() as u32));
            }
            at += 1;
        }
        tree.ties = seen;
        seen & (Ties::INFO | Ties::STORES) == 0 && !simulated.links.has_extras()
    }

    /// Gives a simulated entity without children copies of the descendants, whose rows are all there is to copy.
    pub(crate) fn copy_subtree(&mut self, tree: &mut Subtree, to: Entity, handles: &mut Allocator) {
        let Subtree { nodes, families, ties, copies } = tree;
        copies.clear();
        copies.push(to);
        for &(parent, end) in &*families {
            while let Some(siblings @ [first, ..]) = nodes.get(copies.len()..end as usize) {
                let locate = |&index: &u32| self.records.0[0][index as usize].at;
                let (table, start, mut rows) = (locate(first).table, copies.len(), [0; BATCH]);
                let alike = siblings.iter().map(locate).take_while(|at| at.table == table);
                let len = rows.iter_mut().zip(alike).map(|(row, at)| *row = at.row).count();
                handles.take_many(len, copies);
                self.spawn_copies(&copies[start..], table, &rows[..len], copies[parent as usize]);
            }
        }
        if *ties & Ties::NAMED != 0 {
            for (&original, &copy) in nodes.iter().zip(&*copies).skip(1) {
                self.copy_name(self.at_index(original), copy);
            }
        }
    }

    /// Drops the descendants, the last first.
    pub(crate) fn destroy_subtree(&mut self, tree: &Subtree, handles: &mut Allocator) {
        let links = &mut self.side_in(Self::HIERARCHY, 0).links;
        let parents = tree.families.iter().rev().map(|&(at, _)| tree.nodes[at as usize]);
        parents.for_each(|parent| links.remove_all_to(parent));
        let mut left = &tree.nodes[1..];
        if tree.ties & Ties::NAMED != 0 {
            left.iter().for_each(|&index| self.forget_names(self.at_index(index)));
        }
        let records = &self.records.0[0][..];
        handles.release_all(
            left.iter().rev().map(|&it| Entity::new(it, records[it as usize].generation)),
        );
        while let [others @ .., last] = left {
            let (entity, count) = (self.at_index(*last), self.forget_rows(left));
            if count == 0 {
                self.ties.clear(entity);
                self.remove_row(entity);
            }
            left = &left[..others.len() + 1 - count.max(1)];
        }
    }

    /// Drops the last of these entities, and those before it, for as long as they share a table whose values no one
    /// tracks or drops. Returns how many.
    #[inline(never)]
    fn forget_rows(&mut self, indices: &[u32]) -> usize {
        let (records, ties) = (&mut self.records.0[0][..], &mut self.ties.0[0][..]);
        let Some(at) = indices.last().map(|&last| records[last as usize].at.table) else {
            return 0;
        };
        let table = &mut self.tables[at.0 as usize];
        if table.is(TableFlags::TRACKED | TableFlags::DROPS) {
            return 0;
        }
        let forget = |&index: &u32| {
            let Record { generation, at: location } = &mut records[index as usize];
            let location: Location = Some(*location).filter(|it| it.table == at)?;
            (*generation, ties[index as usize]) = (VACANT.generation, 0);
            if let Some(moved) = table.swap_forget(location.row as usize) {
                records[moved.index() as usize].at = location;
            }
            Some(())
        };
        indices.iter().rev().map_while(forget).count()
    }
}
