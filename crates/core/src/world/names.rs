//! Names and paths, and finding entities by them.

use super::{Spawn, World};
use crate::builtin::{self, CHILD_OF};
use crate::path::{Segment, segments};
use crate::storage::Store;
use crate::{AnyId, Entity, Error, ErrorKind, Id, Result};

impl World {
    /// The entity's own name.
    #[inline]
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.store.locate(entity)?;
        self.store.name(entity)
    }

    /// The entity's [path](crate::path) from the root, such as `fleet.argo` or `fleet.#12`. That of
    /// the null entity is `#0`.
    pub fn path(&self, entity: Entity) -> String {
        self.store.path(entity)
    }

    /// An id written with paths: `Hull`, `(Tows,port.barge)` or `auto_override|Hull`.
    pub fn id_path(&self, id: impl Into<AnyId>) -> String {
        let id = id.into().find(self);
        let flag = if id.is_auto_override() { "auto_override|" } else { "" };
        match id.target() {
            Some(target) => format!("{flag}({},{})", self.path(id.first()), self.path(target)),
            None => format!("{flag}{}", self.path(id.first())),
        }
    }

    /// The child with exactly this name. The null entity's children are the roots.
    #[inline]
    pub fn child(&self, parent: Entity, name: &str) -> Option<Entity> {
        self.store.child(parent, name).filter(|_| parent.is_null() || self.is_alive(parent))
    }

    /// The entity at a path from the root. The path may start with an alias, with `#12`, or with a name
    /// in `flecs.core`.
    pub fn lookup(&self, path: &str) -> Option<Entity> {
        let mut steps = segments(path);
        let start = match steps.next()? {
            Segment::Index(index) => self.entity_at(index)?,
            Segment::Name(name) => (self.store.child(Entity::NULL, &name))
                .or_else(|| self.store.aliased(&name))
                .or_else(|| self.store.child(builtin::CORE, &name))?,
        };
        steps.try_fold(start, |parent, step| self.step_down(parent, &step))
    }

    /// The entity at a path below another, or below the root.
    pub fn lookup_from(&self, parent: Entity, path: &str) -> Option<Entity> {
        let parent = Some(parent).filter(|&parent| parent.is_null() || self.is_alive(parent))?;
        segments(path).try_fold(parent, |parent, step| self.step_down(parent, &step))
    }

    #[inline]
    fn step_down(&self, parent: Entity, step: &Segment<'_>) -> Option<Entity> {
        match step {
            Segment::Name(name) => self.store.child(parent, name),
            Segment::Index(index) => (self.entity_at(*index))
                .filter(|&child| parent.is_null() || self.store.parent(child) == parent),
        }
    }

    /// The entity at a path below another, or below the root. What is missing of the path is spawned
    /// as `how` says, apart from its parent and name.
    pub fn ensure_path(&mut self, parent: Entity, path: &str, how: &Spawn<'_>) -> Result<Entity> {
        let (mut found, mut missing) = (parent, Vec::new());
        if !parent.is_null() {
            self.check_alive(parent)?;
        }
        for step in segments(path) {
            match (self.step_down(found, &step).filter(|_| missing.is_empty()), step) {
                (Some(child), _) => found = child,
                (None, Segment::Name(name)) if !name.is_empty() => missing.push(name),
                (None, Segment::Name(_)) => {
                    let message = format!("the path `{path}` has an empty name");
                    return Err(Error::new(ErrorKind::Invalid, message));
                }
                (None, Segment::Index(index)) => {
                    let message = format!("the path `{path}` leads to no entity #{index}");
                    return Err(Error::new(ErrorKind::Dead, message));
                }
            }
        }
        let spawn = |parent, name| self.spawn_with(&how.clone().parent(parent).name(name), ());
        missing.into_iter().try_fold(found, spawn)
    }

    /// Renames an entity. The empty name is none. Fails if a sibling has the name.
    pub fn set_name(&mut self, entity: Entity, name: &str) -> Result<()> {
        self.move_to(entity, self.parent(entity).unwrap_or_default(), name)
    }

    /// Gives an entity a new parent, or none, and a new name in one step.
    pub fn move_to(&mut self, entity: Entity, parent: Entity, name: &str) -> Result<()> {
        self.check_alive(entity)?;
        let (old_parent, old_name) =
            (self.store.parent(entity), self.store.name(entity).unwrap_or_default());
        if (old_parent, old_name) == (parent, name) {
            return Ok(());
        }
        self.check_not_permanent(entity, if parent == old_parent { "renamed" } else { "moved" })?;
        self.check_name_free(parent, name, entity)?;
        // A definition keeps its place among ids however late it is first used as one.
        if self.is_definition(entity) && !old_name.is_empty() {
            let below: Vec<_> = self.store.descendants(entity, Store::HIERARCHY).collect();
            let definitions = below.into_iter().chain([entity]).filter(|entity| entity.is_local());
            definitions.for_each(|definition| _ = self.store.ensure_info(definition));
        }
        let old_name = self.store.name(entity).unwrap_or_default().to_owned();
        self.store.set_name(entity, name);
        if parent.is_null() {
            self.take_away(entity, Id::pair(CHILD_OF, old_parent), None);
        } else if let Err(refused) = self.put(entity, Id::pair(CHILD_OF, parent), None) {
            self.store.set_name(entity, &old_name);
            return Err(refused);
        }
        self.announce_renaming();
        self.settled(Ok(()))
    }

    /// Gives an entity its one alias, by which [`World::lookup`] finds it. The empty alias is none.
    pub fn set_alias(&mut self, entity: Entity, alias: &str) -> Result<()> {
        self.check_alive(entity)?;
        if let Some(other) = self.store.aliased(alias).filter(|&other| other != entity) {
            let message = format!("{} has the alias `{alias}`", self.path(other));
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        self.store.set_alias(entity, alias);
        Ok(())
    }

    pub(super) fn check_name_free(&self, parent: Entity, name: &str, taker: Entity) -> Result<()> {
        match self.child(parent, name) {
            Some(owner) if owner != taker => Err(self.name_taken(parent, name)),
            _ => Ok(()),
        }
    }

    #[cold]
    pub(super) fn name_taken(&self, parent: Entity, name: &str) -> Error {
        let parent = if parent.is_null() { "the root".into() } else { self.path(parent) };
        Error::new(ErrorKind::NameTaken, format!("the name `{name}` is taken in {parent}"))
    }
}
