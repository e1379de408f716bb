//! Names, aliases and paths of entities.

use super::{Store, Ties};
use crate::Entity;
use std::fmt::Write;

impl Store {
    /// The name of a live entity.
    #[inline]
    pub(crate) fn name(&self, entity: Entity) -> Option<&str> {
        self.names[usize::from(entity.is_local())].get(entity.index())
    }

    /// The named child of a live entity, or of the root.
    #[inline]
    pub(crate) fn child(&self, parent: Entity, name: &str) -> Option<Entity> {
        let names = if name.is_empty() { &[][..] } else { &self.names };
        let index = names.iter().find_map(|names| names.find(parent.index(), name))?;
        Some(self.at_index(index))
    }

    /// Renames a live entity. The empty name is none.
    pub(crate) fn set_name(&mut self, entity: Entity, name: &str) {
        let parent = self.parent(entity);
        let names = &mut self.names[usize::from(entity.is_local())];
        names.remove(entity.index());
        if !name.is_empty() {
            names.insert(entity.index(), parent.index(), name);
            self.ties.add(entity, Ties::NAMED);
        }
    }

    /// Gives an entity without a name the name of another, if that has one.
    #[inline]
    pub(crate) fn copy_name(&mut self, from: Entity, to: Entity) {
        if self.ties(from) & Ties::NAMED != 0 {
            let mut name = std::mem::take(&mut self.name_buffer);
            name.replace_range(.., self.name(from).unwrap_or_default());
            self.set_name(to, &name);
            self.name_buffer = name;
        }
    }

    pub(super) fn forget_names(&mut self, entity: Entity) {
        let range = usize::from(entity.is_local());
        self.names[range].remove(entity.index());
        self.aliases[range].remove(entity.index());
    }

    pub(crate) fn aliased(&self, alias: &str) -> Option<Entity> {
        Some(self.at_index(self.aliases.iter().find_map(|aliases| aliases.find(0, alias))?))
    }

    /// Gives a live entity its one alias. The empty alias is none.
    pub(crate) fn set_alias(&mut self, entity: Entity, alias: &str) {
        let aliases = &mut self.aliases[usize::from(entity.is_local())];
        aliases.remove(entity.index());
        if !alias.is_empty() {
            aliases.insert(entity.index(), 0, alias);
            self.ties.add(entity, Ties::NAMED);
        }
    }

    /// The path of an entity from the root. One that is not alive is `#` and its index.
    pub(crate) fn path(&self, entity: Entity) -> String {
        if !self.is_alive(entity) {
            return entity.to_string();
        }
        let parent = |&entity: &Entity| self.target(entity, Self::HIERARCHY);
        let chain: Vec<_> = std::iter::successors(Some(entity), parent).collect();
        let mut path = String::new();
        for &entity in chain.iter().rev() {
            if !path.is_empty() {
                path.push('.');
            }
            match self.name(entity) {
                Some(name) => crate::path::push_name(&mut path, name),
                None => _ = write!(path, "{entity}"),
            }
        }
        path
    }
}
