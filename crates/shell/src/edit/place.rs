//! Finding statements in a script.

use motes_syntax::tree::{Entity, List, Stmt, StmtKind, Tree};
use std::collections::BTreeMap;

/// A statement, with those around it.
#[derive(Clone, Copy)]
pub(crate) struct Place<'t> {
    pub(super) tree: &'t Tree,
    pub(super) block: &'t [Stmt],
    pub(super) index: usize,
}

impl<'t> Place<'t> {
    pub(crate) fn stmt(self) -> &'t Stmt {
        &self.block[self.index]
    }

    pub(super) fn entity(self) -> Option<&'t Entity> {
        match self.stmt().kind {
            StmtKind::Entity(entity) => Some(&self.tree[entity]),
            _ => None,
        }
    }

    pub(super) fn each(tree: &'t Tree, block: &'t [Stmt]) -> impl DoubleEndedIterator<Item = Self> {
        (0..block.len()).map(move |index| Self { tree, block, index })
    }

    fn blocks(self) -> Vec<List<Stmt>> {
        let tree = self.tree;
        match self.stmt().kind {
            StmtKind::Entity(entity) => vec![tree[entity].body],
            StmtKind::PairScope(_, body) | StmtKind::With(_, body) => vec![body],
            StmtKind::If(branches) => tree[branches].iter().map(|branch| branch.body).collect(),
            StmtKind::Template(template) => vec![tree[template].body],
            _ => Vec::new(),
        }
    }
}

/// The statements of a script outside loops and expressions, by the byte at which they start.
pub(crate) struct Places<'t> {
    pub(super) tree: &'t Tree,
    pub(super) by_start: BTreeMap<usize, Place<'t>>,
}

impl<'t> Places<'t> {
    pub(crate) fn of(tree: &'t Tree) -> Self {
        let (mut by_start, mut pending) = (BTreeMap::new(), vec![tree.root()]);
        while let Some(block) = pending.pop() {
            for place in Place::each(tree, block) {
                by_start.entry(place.stmt().span.range().start).or_insert(place);
                pending.extend(place.blocks().into_iter().map(|block| &tree[block]));
            }
        }
        Self { tree, by_start }
    }

    /// The statement that starts at this byte, or has it in its head.
    pub(crate) fn at(&self, offset: usize) -> Option<Place<'t>> {
        let place = *self.by_start.range(..=offset).next_back()?.1;
        place.stmt().span.range().contains(&offset).then_some(place)
    }
}
