//! The order of children.

use super::World;
use crate::builtin::CHILD_OF;
use crate::storage::Store;
use crate::{Commands, Entity, Error, ErrorKind, Id, Result};

impl World {
    /// Makes an entity the child of a parent, with `index` siblings before it, or all if there are fewer.
    /// It may be that parent's child already. Local children stay behind the simulated ones.
    pub fn insert_child(&mut self, parent: Entity, index: usize, child: Entity) -> Result<()> {
        self.check_alive(parent)?;
        self.put(child, Id::pair(CHILD_OF, parent), None)?;
        let siblings = self.store.linked_to(parent, Store::HIERARCHY).filter(|&it| it != child);
        let before = siblings.skip(index).find(|it| it.is_local() == child.is_local());
        self.store.move_child(child, before);
        self.settled(Ok(()))
    }

    /// Puts these children first, in this order. The others follow in theirs, and local ones stay behind
    /// the simulated ones.
    ///
    /// Fails if one of them is not the parent's child, or is listed twice.
    pub fn reorder_children(&mut self, parent: Entity, children: &[Entity]) -> Result<()> {
        self.check_alive(parent)?;
        let mut listed = crate::collections::Bits::default();
        for &child in children {
            self.check_alive(child)?;
            let why = match self.store.parent(child) == parent {
                true if listed.insert(child.index()) => continue,
                true => "is listed twice among the children",
                false => "is not a child",
            };
            let message = format!("{} {why} of {}", self.path(child), self.path(parent));
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        let others = self.children(parent).filter(|child| !listed.contains(child.index()));
        let all: Vec<_> = children.iter().copied().chain(others).collect();
        all.into_iter().for_each(|child| self.store.move_child(child, None));
        Ok(())
    }
}

impl Commands<'_> {
    /// Queues [`World::insert_child`].
    pub fn insert_child(&mut self, parent: Entity, index: usize, child: Entity) {
        self.push(child, move |world, child| match world.flush.pending.resolve(parent) {
            parent if world.is_alive(parent) => world.insert_child(parent, index, child),
            _ => world.despawn(child),
        });
    }
}
