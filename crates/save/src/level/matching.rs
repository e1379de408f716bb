//! Finding the entities of a save's level in a new one, by path.

use crate::Document;
use crate::document::{SHOWN_DEPTH, path_of};
use foldhash::{HashMap, HashSet};
use motes_core::Entity;
use motes_core::path::{Segment, push_name, segments};
use motes_core::persist::format::definition_handle;

/// Entities by parent and name.
#[derive(Default)]
pub(crate) struct Index(pub(super) HashMap<(Entity, String), Entity>);

impl Index {
    pub(crate) fn of<'a>(places: impl Iterator<Item = (Entity, (Entity, &'a str))>) -> Self {
        let named = places.filter(|(_, (_, name))| !name.is_empty());
        Self(named.map(|(entity, (parent, name))| ((parent, name.to_owned()), entity)).collect())
    }

    pub(crate) fn of_document(document: &Document) -> Self {
        Self::of(
            document.records.iter().map(|(&entity, it)| (entity, (it.parent(), it.name.as_str()))),
        )
    }

    pub(super) fn child(&self, parent: Entity, name: &str) -> Option<Entity> {
        self.0.get(&(parent, name.to_owned())).copied()
    }

    /// The entity at a path below another. Steps that are not found may be definitions.
    pub(crate) fn find(&self, mut at: Entity, path: &str) -> Option<Entity> {
        let mut walked = String::new();
        for step in segments(path) {
            let Segment::Name(name) = step else { return None };
            walked.push_str(if walked.is_empty() { "" } else { "." });
            push_name(&mut walked, &name);
            at = self.child(at, &name).unwrap_or_else(|| definition_handle(&walked));
        }
        Some(at).filter(|entity| !entity.is_local())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Match {
    Found(Entity),
    /// The new level has nothing at its path.
    Lacking,
    /// It has no name, or an ancestor has none.
    Nameless,
}

impl Document {
    /// The entities that the save's level had, by index.
    pub(crate) fn level_entities(&self) -> Vec<Entity> {
        let Some(played) = &self.played else { return Vec::new() };
        let born: HashSet<_> = played.born.iter().collect();
        let deleted = played.origins.keys().filter(|it| !self.records.contains_key(it));
        let mut all: Vec<_> = self
            .records
            .keys()
            .chain(deleted)
            .filter(|it| !it.is_local() && !born.contains(it))
            .copied()
            .collect();
        all.sort_by_key(|entity| entity.index());
        all
    }

    /// The parent and name that an entity had in the save's level.
    pub(crate) fn origin(&self, entity: Entity) -> Option<(Entity, &str)> {
        let moved = self.played.as_ref().and_then(|played| played.origins.get(&entity));
        moved.map(|(parent, name)| (*parent, name.as_str())).or_else(|| self.place(entity))
    }

    pub(super) fn level_path(&self, entity: Entity) -> String {
        path_of(entity, SHOWN_DEPTH, &self.definitions, |entity| self.origin(entity))
    }
}

/// The counterpart of each entity of the save's level. No two have the same.
pub(super) fn by_path(saved: &Document, level: &Index) -> HashMap<Entity, Match> {
    let (mut matches, mut taken) = (HashMap::default(), HashSet::default());
    let mut claim = |found: Option<Entity>| {
        found.filter(|&it| taken.insert(it)).map_or(Match::Lacking, Match::Found)
    };
    for (&entity, path) in &saved.renamed {
        matches.insert(entity, claim(level.find(Entity::NULL, path)));
    }
    let mut chain = Vec::new();
    for entity in saved.level_entities() {
        let mut at = entity;
        while let Some((parent, name)) =
            saved.origin(at).filter(|_| !at.is_local() && !matches.contains_key(&at))
        {
            // So a cycle ends here.
            matches.insert(at, Match::Nameless);
            chain.push((at, parent, name));
            at = parent;
        }
        while let Some((entity, parent, name)) = chain.pop() {
            let found = match matches.get(&parent).copied().unwrap_or(Match::Found(parent)) {
                _ if name.is_empty() => Match::Nameless,
                Match::Found(parent) => claim(level.child(parent, name)),
                unmatched => unmatched,
            };
            matches.insert(entity, found);
        }
    }
    matches
}
