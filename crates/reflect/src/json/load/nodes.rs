//! The entities of a document: those the world has, and stand-ins for those it is going to get.

use super::document::Record;
use crate::names::unknown_entity;
use foldhash::HashMap;
use motes_core::path::{Segment, segments};
use motes_core::{Entity, Error, ErrorKind, Result, World};
use std::borrow::Cow;
use std::collections::hash_map::Entry;

/// Set in the index of a stand-in, above its place among the new entities. No live entity has it.
const STAND_IN: u32 = 1 << 31;

fn stand_in(place: usize) -> Entity {
    Entity::from_bits(u64::from(STAND_IN) | place as u64)
}

/// The place of a stand-in among the new entities.
#[inline]
pub(super) fn place_of(entity: Entity) -> Option<usize> {
    entity.index().checked_sub(STAND_IN).map(|place| place as usize)
}

/// An entity that the world is going to get.
pub(super) struct Node<'a> {
    pub(super) parent: Entity,
    /// Empty if it has none.
    pub(super) name: Cow<'a, str>,
    pub(super) range: Range,
}

/// Where a new entity takes its handle from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Range {
    Simulation,
    Local,
    Definition,
}

pub(super) struct Nodes<'w, 'a> {
    pub(super) world: &'w World,
    pub(super) new: Vec<Node<'a>>,
    /// By parent first: siblings come together, and their small map stays in the cache.
    named: HashMap<Entity, HashMap<Cow<'a, str>, Entity>>,
    /// By their index in the document. `None` if indices mean the world's entities.
    unnamed: Option<HashMap<u32, Entity>>,
}

impl<'w, 'a> Nodes<'w, 'a> {
    pub(super) fn new(world: &'w World) -> Self {
        Self { unnamed: Some(HashMap::default()), ..Self::of_world(world) }
    }

    /// For a document that brings no entities.
    pub(super) fn of_world(world: &'w World) -> Self {
        Self { world, new: Vec::new(), named: HashMap::default(), unnamed: None }
    }

    /// The entity of each record.
    pub(super) fn declare_all(&mut self, records: &'a [Record<'_>]) -> Result<Vec<Entity>> {
        self.new.reserve(records.len());
        let mut last = ("", Entity::NULL);
        let declare = |record: &'a Record<'_>| {
            let path = record.parent.as_ref().map_or("", |parent| &parent.0);
            if path != last.0 {
                last = (path, self.declare_path(path)?);
            }
            Ok(self.declare(record, last.1))
        };
        records.iter().map(declare).collect()
    }

    fn declare(&mut self, record: &'a Record<'_>, parent: Entity) -> Entity {
        let name = record.name.as_ref().map_or("", |name| &name.0);
        // With another `id`, it is an entity whose name looks like a number.
        let number = name.strip_prefix('#').and_then(|digits| digits.parse().ok());
        let number = number.filter(|&number| record.id.is_none_or(|id| id == number));
        let entity = match number.or(record.id.filter(|_| name.is_empty())) {
            Some(index) => self.unnamed(parent, index),
            None if name.is_empty() => push(&mut self.new, parent, name.into()),
            None => self.named(parent, name.into()),
        };
        if let Some(place) = place_of(entity) {
            (self.new[place].parent, self.new[place].range) = (parent, range_of(record));
        }
        entity
    }

    fn declare_path(&mut self, path: &'a str) -> Result<Entity> {
        if path.is_empty() {
            return Ok(Entity::NULL);
        }
        segments(path).try_fold(Entity::NULL, |parent, segment| match segment {
            Segment::Name(name) if name.is_empty() => Err(Error::new(
                ErrorKind::Invalid,
                format!("the parent {path:?} has an empty name"),
            )),
            Segment::Name(name) => Ok(self.named(parent, name)),
            Segment::Index(0) => Ok(Entity::NULL),
            Segment::Index(index) => Ok(self.unnamed(parent, index)),
        })
    }

    fn named(&mut self, parent: Entity, name: Cow<'a, str>) -> Entity {
        if let Some(existing) = self.existing(parent, &name) {
            return existing;
        }
        match self.named.entry(parent).or_default().entry(name.clone()) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(vacant) => *vacant.insert(push(&mut self.new, parent, name)),
        }
    }

    fn unnamed(&mut self, parent: Entity, index: u32) -> Entity {
        let known = self.unnamed.get_or_insert_default().entry(index);
        *known.or_insert_with(|| push(&mut self.new, parent, "".into()))
    }

    fn existing(&self, parent: Entity, name: &str) -> Option<Entity> {
        place_of(parent).is_none().then(|| self.world.child(parent, name))?
    }

    /// The entity at a path. An unnamed one that the document lacks is none, since its index means
    /// nothing in this world.
    pub(super) fn find(&self, path: &str) -> Result<Entity> {
        let Some(unnamed) = &self.unnamed else { return crate::lookup(self.world, path) };
        let mut entity = Entity::NULL;
        for segment in segments(path) {
            let next = match segment {
                Segment::Index(index) => match unnamed.get(&index) {
                    None => return Ok(Entity::NULL),
                    known => known.copied(),
                },
                Segment::Name(name) => self
                    .existing(entity, &name)
                    .or_else(|| self.named.get(&entity)?.get(&*name).copied()),
            };
            entity = match next {
                Some(next) => next,
                None if path.contains('#') => return Err(unknown_entity(path)),
                None => return crate::lookup(self.world, path),
            };
        }
        Ok(entity)
    }
}

fn push<'a>(new: &mut Vec<Node<'a>>, parent: Entity, name: Cow<'a, str>) -> Entity {
    new.push(Node { parent, name, range: Range::Simulation });
    stand_in(new.len() - 1)
}

fn range_of(record: &Record<'_>) -> Range {
    const MARKS: [&str; 7] = [
        "flecs.core.Component",
        "flecs.core.Module",
        "flecs.core.Observer",
        "flecs.core.constant",
        "flecs.meta.member",
        "flecs.script.Script",
        "flecs.system.System",
    ];
    let mut keys = record.tags.iter().chain(record.components.0.iter().map(|(key, _)| key));
    if keys.any(|key| key.0.starts_with("flecs.") && MARKS.contains(&&*key.0)) {
        Range::Definition
    } else if record.has_tag("flecs.core.Local") {
        Range::Local
    } else {
        Range::Simulation
    }
}
