//! Finding statements in a script.

use motes_syntax::tree::{List, Stmt, StmtKind, Tree};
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

    fn each(tree: &'t Tree, block: &'t [Stmt]) -> impl DoubleEndedIterator<Item = Self> {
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

/// The statements outside loops and expressions, by the byte at which they start.
pub(crate) fn places(tree: &Tree) -> BTreeMap<usize, Place<'_>> {
    let (mut places, mut pending) = (BTreeMap::new(), vec![tree.root()]);
    while let Some(block) = pending.pop() {
        for place in Place::each(tree, block) {
            places.entry(place.stmt().span.range().start).or_insert(place);
            pending.extend(place.blocks().into_iter().map(|block| &tree[block]));
        }
    }
    places
}
