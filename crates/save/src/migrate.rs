//! Bringing a save of an earlier version of the game up to date.

use crate::document::Fact;
use crate::level::Index;
use crate::{Document, Save};
use foldhash::HashMap;
use motes_core::persist::Plain;
use motes_core::persist::format::definition_handle;
use motes_core::{Entity, Error, ErrorKind, Id, Result, World};

type Step = Box<dyn Fn(&mut Document) -> Result<()> + Send + Sync>;

/// The steps from each version of a game to the next. The game's version is their number, so add new
/// ones at the end, and never take one away.
///
/// ```
/// # use motes_save::{Migrations, Saves};
/// # let mut world = motes_core::World::new();
/// let migrations = Migrations::new().rename("cave.goblin", "cave.orc").then(|save| {
///     save.update("Health", |_, health| {
///         let percent: i32 = health.field("points")?.to()?;
///         *health.field_mut("points")? = (percent * 10).into();
///         Ok(())
///     })
/// });
/// world.set_migrations(migrations);
/// ```
#[derive(Default)]
#[must_use]
pub struct Migrations(Vec<Step>);

impl Migrations {
    /// None: the game is at version 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the step to the next version.
    pub fn then(
        mut self,
        step: impl Fn(&mut Document) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.0.push(Box::new(step));
        self
    }

    /// Adds a step that is one [`Document::rename`].
    pub fn rename(self, old: &str, new: &str) -> Self {
        let (old, new) = (old.to_owned(), new.to_owned());
        self.then(move |save| {
            save.rename(&old, &new);
            Ok(())
        })
    }

    /// The version of a world's game.
    pub(crate) fn version_of(world: &World) -> u32 {
        world.state::<Self>().map_or(0, |own| own.0.len() as u32)
    }

    /// The save after the steps that it lacks, if it lacks any.
    pub(crate) fn apply(&self, save: &Save) -> Result<Option<Document>> {
        let Some(steps) = self.0.get(save.game_version as usize..) else {
            let message = format!(
                "the save is of a newer version of the game, {}; this is {}",
                save.game_version,
                self.0.len()
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        };
        if steps.is_empty() {
            return Ok(None);
        }
        let mut document = Document::of(save)?;
        document.forget_forms();
        for (from, step) in (save.game_version..).zip(steps) {
            step(&mut document).map_err(|error| {
                Error::new(error.kind(), format!("the migration from version {from}: {error}"))
            })?;
        }
        document.prune_definitions();
        Ok(Some(document))
    }
}

/// What follows `start` in a path, if that is the path or one of its ancestors.
fn below<'a>(path: &'a str, start: &str) -> Option<&'a str> {
    path.strip_prefix(start).filter(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Document {
    /// The saved entity at a path.
    pub fn find(&self, path: &str) -> Option<Entity> {
        Index::of_document(self).find(Entity::NULL, path)
    }

    /// The handle by which the save knows the type, or other definition, at a path.
    pub fn definition(&mut self, path: &str) -> Entity {
        let handle = definition_handle(path);
        self.definitions.entry(handle).or_insert_with(|| path.to_owned());
        handle
    }

    /// The entities that have an id. A singleton is held by its own definition.
    pub fn holders(&self, id: impl Into<Id>) -> Vec<Entity> {
        let id = id.into();
        self.records
            .iter()
            .filter(|(_, it)| it.facts.contains_key(&id))
            .map(|(&entity, _)| entity)
            .collect()
    }

    /// The value that an entity has of an id.
    pub fn get(&self, entity: Entity, id: impl Into<Id>) -> Option<&Plain> {
        self.records.get(&entity)?.facts.get(&id.into())?.value.as_ref()
    }

    /// Changes each value of the component at a path, those of its pairs too. One that play never touched
    /// still gives way to the new level's.
    pub fn update(
        &mut self,
        component: &str,
        mut change: impl FnMut(Entity, &mut Plain) -> Result<()>,
    ) -> Result<()> {
        let component = definition_handle(component);
        for (&entity, record) in &mut self.records {
            let facts = record.facts.iter_mut().filter(|(id, _)| id.first() == component);
            facts
                .filter_map(|(_, fact)| fact.value.as_mut())
                .try_for_each(|value| change(entity, value))?;
        }
        Ok(())
    }

    /// Gives an entity an id, with a value unless it is a tag. That counts as played.
    pub fn set(&mut self, entity: Entity, id: impl Into<Id>, value: Option<Plain>) -> Result<()> {
        if !self.records.contains_key(&entity) && !self.definitions.contains_key(&entity) {
            return Err(Error::new(ErrorKind::Dead, format!("the save has no entity {entity}")));
        }
        let id = id.into();
        let fact = self.records.entry(entity).or_default().facts.entry(id).or_default();
        *fact = Fact { value, form: None, ..*fact };
        self.played
            .iter_mut()
            .for_each(|played| played.changed.entry(id).or_default().push(entity));
        Ok(())
    }

    /// Takes an id from an entity, and returns its value. That counts as played.
    pub fn remove(&mut self, entity: Entity, id: impl Into<Id>) -> Option<Plain> {
        let id = id.into();
        let fact = self.records.get_mut(&entity)?.facts.remove(&id)?;
        self.played
            .iter_mut()
            .for_each(|played| played.changed.entry(id).or_default().push(entity));
        fact.value
    }

    /// Declares that an entity of the level, or a definition, is now at another path, with all below it.
    pub fn rename(&mut self, old: &str, new: &str) {
        let entity = self.in_level(old);
        for path in self.renamed.values_mut() {
            *path = below(path, old).map_or_else(|| path.clone(), |rest| format!("{new}{rest}"));
        }
        self.renamed.extend(entity.map(|entity| (entity, new.to_owned())));

        let moved = self
            .definitions
            .iter()
            .filter_map(|(&handle, path)| Some((handle, format!("{new}{}", below(path, old)?))));
        let moved: Vec<_> = moved.collect();
        self.definitions.retain(|_, path| below(path, old).is_none());
        let moved: HashMap<_, _> =
            moved.into_iter().map(|(handle, path)| (handle, self.definition(&path))).collect();
        if !moved.is_empty() {
            self.map_entities(&mut |entity| moved.get(&entity).copied().unwrap_or(entity));
        }
    }

    /// The entity of the level that is at a path, after the renames so far.
    fn in_level(&self, path: &str) -> Option<Entity> {
        let unmoved =
            self.level_entities().into_iter().filter(|entity| !self.renamed.contains_key(entity));
        let index = Index::of(unmoved.filter_map(|entity| Some((entity, self.origin(entity)?))));
        let moved =
            self.renamed.iter().filter_map(|(&entity, start)| Some((entity, below(path, start)?)));
        match moved.min_by_key(|(_, rest)| rest.len()) {
            Some((entity, "")) => Some(entity),
            Some((ancestor, rest)) => index.find(ancestor, &rest[1..]),
            None => index.find(Entity::NULL, path),
        }
    }
}
