//! What the names in a script's statements stand for.

use super::Places;
use motes_core::{Entity, Id, World, id};
use motes_script::Script;
use motes_syntax::tree::{Expr, ExprKind, Node, StmtKind, Tree};

/// Finds entities in the order that a script does.
pub(crate) struct Names<'t> {
    tree: &'t Tree,
    script: Entity,
    usings: Vec<Entity>,
}

impl<'t> Names<'t> {
    pub(crate) fn new(world: &World, script: Entity, places: &Places<'t>) -> Self {
        let tree = places.tree;
        let (mut names, mut module) = (Self { tree, script, usings: Vec::new() }, Entity::NULL);
        for place in places.by_start.values() {
            match place.stmt().kind {
                StmtKind::Module(path) => module = world.lookup(&tree[path]).unwrap_or_default(),
                StmtKind::Using { path, children } => {
                    match names.find(world, module, &tree[path]) {
                        Some(scope) if children => names.usings.extend(world.children(scope)),
                        scope => names.usings.extend(scope),
                    }
                }
                _ => {}
            }
        }
        names
    }

    /// The id that an expression names in a scope. There is none for a variable.
    pub(crate) fn id(&self, world: &World, scope: Entity, id: Node<Expr>) -> Option<Id> {
        let entity = |name: Node<Expr>| {
            self.find(world, scope, self.tree[self.tree[name].span].trim_matches(['"', '`']))
        };
        match self.tree[id].kind {
            ExprKind::Pair(first, second) => Some(Id::pair(entity(first)?, entity(second)?)),
            _ => entity(id).map(Id::of),
        }
    }

    fn find(&self, world: &World, scope: Entity, path: &str) -> Option<Entity> {
        let below = |scope| world.lookup_from(scope, path);
        let innermost = Some(scope).filter(|scope| !scope.is_null());
        let is_own = |&entity: &Entity| world.owns(entity, (id::<Script>(), self.script));
        let enclosing = std::iter::successors(innermost, |&scope| world.parent(scope));
        let own = enclosing.filter_map(below).chain(below(Entity::NULL).filter(is_own));
        let mut found = own.chain(self.usings.iter().copied().filter_map(below));
        found.next().or_else(|| motes_reflect::lookup(world, path).ok())
    }
}
