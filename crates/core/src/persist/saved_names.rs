//! The paths by which saves and digests know definitions. They are those of the world, unless a
//! definition has a saved name: a script's entity has another name in each program that loads it.

use crate::path::push_name;
use crate::{Entity, World};

impl World {
    /// Makes saves and digests know a definition as a root of this name. Its children keep their paths.
    #[doc(hidden)]
    pub fn set_saved_name(&mut self, definition: Entity, name: &str) {
        let mut names = std::mem::take(&mut self.persisted.saved_names);
        names.retain(|&entity, _| self.is_alive(entity));
        names.insert(definition, (name.to_owned(), root_path(name)));
        self.persisted.saved_names = names;
    }

    /// The last step of an entity's [saved path](World::saved_path).
    #[doc(hidden)]
    pub fn saved_name(&self, entity: Entity) -> Option<&str> {
        self.saved_as(entity).map(|(name, _)| &**name).or_else(|| self.name(entity))
    }

    /// The path that a save has for an entity.
    #[doc(hidden)]
    pub fn saved_path(&self, entity: Entity) -> String {
        self.saved_as(entity).map_or_else(|| self.path(entity), |(_, path)| path.clone())
    }

    /// The entity that has a [saved path](World::saved_path).
    #[doc(hidden)]
    pub fn at_saved_path(&self, path: &str) -> Option<Entity> {
        let names = &self.persisted.saved_names;
        let renamed =
            names.iter().find(|&(&entity, saved)| saved.1 == path && self.is_alive(entity));
        let plain = || self.lookup_from(Entity::NULL, path).filter(|it| !names.contains_key(it));
        renamed.map(|(&entity, _)| entity).or_else(plain)
    }

    /// The saved name that an entity was given, and that name as a path.
    pub(super) fn saved_as(&self, entity: Entity) -> Option<&(String, String)> {
        self.persisted.saved_names.get(&entity).filter(|_| self.is_alive(entity))
    }
}

fn root_path(name: &str) -> String {
    let mut path = String::new();
    push_name(&mut path, name);
    path
}
