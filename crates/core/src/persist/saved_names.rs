//! The paths by which saves and digests know definitions. They are those of the world, unless a
//! definition has a saved name: a script's entity has another name in each program that loads it.

use crate::path::{Segment, push_name, segments};
use crate::{Entity, World};
use std::fmt::Write;

impl World {
    /// Makes saves and digests know a definition as a root of this name, wherever it is.
    #[doc(hidden)]
    pub fn set_saved_name(&mut self, definition: Entity, name: &str) {
        let mut names = std::mem::take(&mut self.persisted.saved_names);
        names.retain(|&entity, _| self.is_alive(entity));
        names.insert(definition, name.to_owned());
        self.persisted.saved_names = names;
    }

    /// The last step of an entity's [saved path](World::saved_path).
    #[doc(hidden)]
    pub fn saved_name(&self, entity: Entity) -> Option<&str> {
        let saved = self.persisted.saved_names.get(&entity).filter(|_| self.is_alive(entity));
        saved.map(String::as_str).or_else(|| self.name(entity))
    }

    /// The path that a save has for an entity.
    #[doc(hidden)]
    pub fn saved_path(&self, entity: Entity) -> String {
        let mut path = String::new();
        self.write_saved_path(&self.saved_ancestry(entity).collect::<Vec<_>>(), &mut path);
        path
    }

    /// The entity that has a [saved path](World::saved_path).
    #[doc(hidden)]
    pub fn at_saved_path(&self, path: &str) -> Option<Entity> {
        let (names, mut steps) = (&self.persisted.saved_names, segments(path));
        let first = steps.next()?;
        let is_it = |&(&entity, saved): &(&Entity, &String)| {
            matches!(&first, Segment::Name(name) if **name == **saved) && self.is_alive(entity)
        };
        let down = |parent, step: &Segment<'_>| {
            self.step_down(parent, step).filter(|child| !names.contains_key(child))
        };
        let root =
            names.iter().find(is_it).map(|it| *it.0).or_else(|| down(Entity::NULL, &first))?;
        steps.try_fold(root, |parent, step| down(parent, &step))
    }

    /// An entity, and its ancestors as far as its saved path names them.
    pub(super) fn saved_ancestry(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(Some(entity), |entity| {
            self.parent(*entity).filter(|_| !self.persisted.saved_names.contains_key(entity))
        })
    }

    pub(super) fn write_saved_path(&self, ancestry: &[Entity], path: &mut String) {
        path.clear();
        for &step in ancestry.iter().rev() {
            path.push_str(if path.is_empty() { "" } else { "." });
            match self.saved_name(step) {
                Some(name) => push_name(path, name),
                None => _ = write!(path, "{step}"),
            }
        }
    }
}
