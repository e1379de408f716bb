//! Putting what was played into a level.

use super::matching::{self, Index, Match};
use super::{halves, handles, masks};
use crate::Document;
use crate::document::{CHILD_OF, Fact, Record};
use crate::save::Played;
use foldhash::{HashMap, HashSet};
use motes_core::builtin::{
    ACYCLIC, DELETE, EXCLUSIVE, ON_DELETE, ON_DELETE_TARGET, SYMMETRIC, TRANSITIVE, TRAVERSABLE,
};
use motes_core::persist::Plain;
use motes_core::persist::format::{definition_handle, map_id};
use motes_core::{Entity, Id, World};
use std::collections::BTreeSet;

/// What [`Saves::load`](crate::Saves::load) did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Whether it was an exact restore.
    pub exact: bool,
    /// The paths of the entities that have no place in the new level.
    pub dropped: Vec<String>,
    /// What else was lost: references, members and types.
    pub notes: Vec<String>,
}

struct Merger<'a> {
    world: &'a World,
    level: Document,
    saved: &'a Document,
    played: &'a Played,
    index: Index,
    /// The counterpart of each saved entity that has one.
    found: HashMap<Entity, Entity>,
    dropped: Vec<String>,
    notes: BTreeSet<String>,
    /// Whether an entity has some traits.
    traits: HashMap<(Entity, Id), bool>,
}

/// The level with what was played in the save, matched by path.
pub(crate) fn merge(
    world: &World,
    mut level: Document,
    saved: &Document,
    report: &mut Report,
) -> Document {
    let Some(played) = &saved.played else { return level };
    handles::add_ranges(&mut level, saved);
    let newcomers = handles::admit(&mut level, &played.born);
    let mut merger = Merger::new(world, level, saved, played);
    let matches = matching::by_path(saved, &merger.index);
    let touched: HashSet<_> =
        played.changed.values().flatten().chain(played.origins.keys()).collect();
    let is_deleted =
        |entity| played.origins.contains_key(&entity) && !saved.records.contains_key(&entity);
    for entity in saved.level_entities() {
        let went_with_parent =
            || is_deleted(entity) && saved.origin(entity).is_some_and(|it| is_deleted(it.0));
        match matches[&entity] {
            Match::Found(found) => _ = merger.found.insert(entity, found),
            Match::Lacking if is_deleted(entity) => {}
            Match::Nameless if !touched.contains(&entity) || went_with_parent() => {}
            Match::Lacking | Match::Nameless => merger.dropped.push(saved.level_path(entity)),
        }
    }
    merger.run(&newcomers);
    report.dropped.extend(merger.dropped);
    report.notes.extend(merger.notes);
    merger.level
}

/// The level with an edit that was made while it was played. Both have the same handles.
pub(super) fn apply_edit(world: &World, level: Document, edit: Document) -> Document {
    let Some(played) = &edit.played else { return level };
    let mut merger = Merger::new(world, level, &edit, played);
    merger.found = merger.level.records.keys().map(|&entity| (entity, entity)).collect();
    merger.run(&played.born.iter().map(|&entity| (entity, entity)).collect());
    merger.level
}

impl<'a> Merger<'a> {
    fn new(world: &'a World, mut level: Document, saved: &'a Document, played: &'a Played) -> Self {
        level.forget_forms();
        level.definitions.extend(saved.definitions.clone());
        let index = Index::of_document(&level);
        let (found, dropped, notes, traits) = Default::default();
        Self { world, level, saved, played, index, found, dropped, notes, traits }
    }

    /// `newcomers` has a handle for each entity that was born.
    fn run(&mut self, newcomers: &HashMap<Entity, Entity>) {
        let displaced =
            self.played.origins.keys().filter_map(|old| Some((*old, *self.found.get(old)?)));
        let (moved, deleted): (Vec<_>, Vec<_>) =
            displaced.partition(|(old, _)| self.saved.records.contains_key(old));
        for (_, entity) in moved.iter().chain(&deleted) {
            let record = &self.level.records[entity];
            self.index.0.remove(&(record.parent(), record.name.clone()));
        }
        self.found.retain(|old, _| {
            !self.played.origins.contains_key(old) || self.saved.records.contains_key(old)
        });
        let born = self.bear(newcomers);
        moved.into_iter().for_each(|(old, entity)| self.relocate(old, entity));
        for &old in &born {
            let ids = self.saved.records[&old]
                .facts
                .keys()
                .filter(|id| id.first() != *CHILD_OF || id.is_auto_override());
            ids.chain([&Id::NULL]).for_each(|&id| self.carry(old, id));
        }
        // Removals come first, since a pair that went may have stood in the way of one that came.
        for is_held in [false, true] {
            for (&id, entities) in &self.played.changed {
                let holds = |old: &&Entity| {
                    self.saved.records.get(old).is_some_and(|it| it.facts.contains_key(&id))
                };
                entities
                    .iter()
                    .filter(|old| holds(old) == is_held)
                    .for_each(|&old| self.carry(old, id));
            }
        }
        self.carry_orders(&born);
        self.carry_states();
        self.delete(deleted.into_iter().map(|pair| pair.1).collect(), &born);
        self.drop_halves_of_symmetric_pairs();
    }

    /// What a saved handle has become. The root and definitions stay what they are.
    fn counterpart(&self, old: Entity) -> Option<Entity> {
        if old.is_null() || old.is_local() { Some(old) } else { self.found.get(&old).copied() }
    }

    /// Makes the entities that were born, parents first, and returns those that it could.
    fn bear(&mut self, newcomers: &HashMap<Entity, Entity>) -> Vec<Entity> {
        let (mut seen, mut chain, mut born) = (HashSet::default(), Vec::new(), Vec::new());
        for &first in &self.played.born {
            let mut at = first;
            while let Some(record) = self
                .saved
                .records
                .get(&at)
                .filter(|_| newcomers.contains_key(&at) && seen.insert(at))
            {
                chain.push((at, record));
                at = record.parent();
            }
            while let Some((old, record)) = chain.pop() {
                let parent = self.counterpart(record.parent());
                let Some(parent) =
                    parent.filter(|&parent| self.index.child(parent, &record.name).is_none())
                else {
                    self.dropped.push(self.saved.path(old));
                    continue;
                };
                self.level.records.insert(newcomers[&old], Record::default());
                self.put(newcomers[&old], parent, record.name.clone());
                self.found.insert(old, newcomers[&old]);
                born.push(old);
            }
        }
        born
    }

    fn put(&mut self, entity: Entity, parent: Entity, name: String) {
        self.index.0.extend((!name.is_empty()).then(|| ((parent, name.clone()), entity)));
        let record = self.level.records.entry(entity).or_default();
        record.set_parent(parent);
        record.name = name;
        // A level without a hierarchy does not know the relationship.
        self.level.definitions.entry(*CHILD_OF).or_insert_with(|| "flecs.core.ChildOf".to_owned());
    }

    /// Gives an entity of the level its saved name and parent, or else as much of that as can be.
    fn relocate(&mut self, old: Entity, entity: Entity) {
        let (saved, own) = (&self.saved.records[&old], &self.level.records[&entity]);
        let wanted = self.counterpart(saved.parent());
        let parent =
            wanted.filter(|&it| !self.reaches(it, *CHILD_OF, entity)).unwrap_or(own.parent());
        let places = [
            (parent, saved.name.clone()),
            (own.parent(), own.name.clone()),
            (own.parent(), String::new()),
        ];
        let place =
            places.into_iter().find(|(parent, name)| self.index.child(*parent, name).is_none());
        let (parent, name) = place.expect("no entity has the empty name");
        if (Some(parent), &name) != (wanted, &saved.name) {
            self.notes.insert(format!(
                "{} can't be at its saved path, {}",
                self.saved.level_path(old),
                self.saved.path(old)
            ));
        }
        self.put(entity, parent, name);
    }

    fn reaches(&self, from: Entity, by: Entity, to: Entity) -> bool {
        let (mut open, mut seen) = (vec![from], HashSet::default());
        while let Some(at) = open.pop().filter(|_| !seen.contains(&to)) {
            let record = self.level.records.get(&at).filter(|_| seen.insert(at));
            open.extend(record.into_iter().flat_map(|it| it.pairs(by)).filter_map(Id::target));
        }
        seen.contains(&to)
    }

    /// Whether an entity of the level has a trait, which is given with this world's handles.
    fn has(&mut self, entity: Entity, wanted: impl Into<Id>) -> bool {
        let (wanted, world, level, saved) = (wanted.into(), self.world, &self.level, self.saved);
        *self.traits.entry((entity, wanted)).or_insert_with(|| {
            match level.definitions.get(&entity) {
                Some(path) => world.at_saved_path(path).is_some_and(|it| world.has(it, wanted)),
                None => {
                    let id = map_id(wanted, &mut |half| definition_handle(&world.saved_path(half)));
                    level
                        .records
                        .get(&entity)
                        .or(saved.records.get(&entity))
                        .is_some_and(|it| it.facts.contains_key(&id))
                }
            }
        })
    }

    /// Makes an entity's counterpart have an id as it was saved: with that value, or not at all.
    fn carry(&mut self, old: Entity, saved_id: Id) {
        let (Some(entity), saved) = (self.counterpart(old), self.saved.records.get(&old)) else {
            return;
        };
        if saved_id == Id::NULL {
            let alias = saved.map(|it| it.alias.clone()).unwrap_or_default();
            if !alias.is_empty() {
                self.level
                    .records
                    .values_mut()
                    .filter(|it| it.alias == alias)
                    .for_each(|it| it.alias.clear());
            }
            return self.level.records.entry(entity).or_default().alias = alias;
        }
        let id = map_id(saved_id, &mut |half| self.counterpart(half).unwrap_or_default());
        let Some(Fact { value, is_off, .. }) = saved.and_then(|it| it.facts.get(&saved_id)) else {
            return self
                .level
                .records
                .get_mut(&entity)
                .into_iter()
                .for_each(|it| _ = it.facts.remove(&id));
        };
        let (mut value, mut lost) = (value.clone(), Vec::new());
        let mut follow = |old| {
            let found = self.counterpart(old);
            lost.extend(
                Some(old).filter(|old| found.is_none() && self.saved.records.contains_key(old)),
            );
            found.unwrap_or_default()
        };
        map_id(saved_id, &mut follow);
        value.iter_mut().for_each(|value| value.map_entities(&mut follow));
        let path = |entity| self.saved.path(entity);
        let note = |it| {
            format!(
                "{} of {} referred to {}, which was dropped",
                path(saved_id.first()),
                path(old),
                path(it)
            )
        };
        self.notes.extend(lost.into_iter().map(note));
        if let Some(target) = id.target().filter(|_| !id.is_auto_override()) {
            let by = id.first();
            if [ACYCLIC, TRAVERSABLE, TRANSITIVE].into_iter().any(|it| self.has(by, it))
                && self.reaches(target, by, entity)
            {
                let (by, source) = (self.saved.path(saved_id.first()), self.saved.path(old));
                self.notes
                    .insert(format!("{by} of {source} would close a cycle, and was left out"));
                return;
            }
            if let (true, Some(record)) =
                (self.has(by, EXCLUSIVE), self.level.records.get_mut(&entity))
            {
                record
                    .pairs(by)
                    .collect::<Vec<_>>()
                    .iter()
                    .for_each(|other| _ = record.facts.remove(other));
            }
        }
        if id != Id::NULL {
            self.level
                .records
                .entry(entity)
                .or_default()
                .facts
                .insert(id, Fact { value, form: None, is_off: *is_off });
        }
    }

    fn carry_orders(&mut self, born: &[Entity]) {
        let found = &self.found;
        let follow = |old: Entity| {
            if old.is_local() { old } else { found.get(&old).copied().unwrap_or_default() }
        };
        let born: HashSet<_> = born.iter().collect();
        let saved_rows =
            self.saved.tables.iter().flat_map(|table| &table.1).filter(|old| born.contains(old));
        let rows = self
            .level
            .tables
            .iter()
            .flat_map(|table| &table.1)
            .copied()
            .chain(saved_rows.map(|&old| follow(old)));
        self.level.tables = vec![(Vec::new(), rows.collect())];
        let reordered: HashSet<_> = self.played.reordered.iter().copied().collect();
        let changed = self.played.changed.iter().filter(|(id, _)| id.is_pair());
        let retargeted: HashSet<_> = changed
            .flat_map(|(id, all)| all.iter().map(|&source| Id::pair(id.first(), source)))
            .collect();
        let orders = [
            (&self.saved.sources, &mut self.level.sources, reordered),
            (&self.saved.targets, &mut self.level.targets, retargeted),
        ];
        for (saved, level, in_play) in orders {
            for (key, order) in saved {
                let merged = level.entry(map_id(*key, &mut { follow })).or_default();
                let at = if in_play.contains(key) { 0 } else { merged.len() };
                merged.splice(at..at, order.iter().map(|&old| follow(old)));
            }
        }
    }

    fn carry_states(&mut self) {
        for (name, mask) in &self.played.states {
            let own = self.level.states.remove(name);
            let (version, mut value) = self
                .saved
                .states
                .get(name)
                .cloned()
                .unwrap_or((own.as_ref().map_or(0, |it| it.0), Plain::Null));
            let mut mask = mask.clone();
            [&mut value, &mut mask].into_iter().for_each(|it| {
                it.map_entities(&mut |old| self.counterpart(old).unwrap_or_default())
            });
            if own.as_ref().is_none_or(|own| own.0 == version) {
                value =
                    masks::merge(own.as_ref().map_or(&Plain::Null, |own| &own.1), &value, &mask);
            }
            self.level.states.extend((!value.is_null()).then(|| (name.clone(), (version, value))));
        }
    }

    /// Deletes entities, with what cleanup takes along.
    fn delete(&mut self, mut open: Vec<Entity>, born: &[Entity]) {
        let mut mentions: HashMap<Entity, Vec<(Entity, Id)>> = HashMap::default();
        for (&holder, record) in self.level.records.iter().filter(|_| !open.is_empty()) {
            let all = record.facts.keys().flat_map(|&id| halves(id).map(move |half| (half, id)));
            all.filter(|it| !it.0.is_local())
                .for_each(|(half, id)| mentions.entry(half).or_default().push((holder, id)));
        }
        let born: HashMap<_, _> = born.iter().map(|old| (self.found[old], *old)).collect();
        let mut gone = HashSet::default();
        while let Some(entity) = open.pop() {
            if !gone.insert(entity) {
                continue;
            }
            for (holder, id) in mentions.remove(&entity).unwrap_or_default() {
                let is_target = id.target() == Some(entity);
                let policy = Id::pair(if is_target { ON_DELETE_TARGET } else { ON_DELETE }, DELETE);
                let is_taken_along =
                    !holder.is_local() && !id.is_auto_override() && self.has(id.first(), policy);
                open.extend(is_taken_along.then_some(holder));
                self.level
                    .records
                    .get_mut(&holder)
                    .into_iter()
                    .for_each(|it| _ = it.facts.remove(&id));
            }
            self.dropped.extend(born.get(&entity).map(|&old| self.saved.path(old)));
            self.level.records.remove(&entity);
            handles::release(&mut self.level, entity);
        }
        for state in self.level.states.values_mut().filter(|_| !gone.is_empty()) {
            state.1.map_entities(&mut |entity| {
                if gone.contains(&entity) { Entity::NULL } else { entity }
            });
        }
    }

    /// An exclusive pair may have displaced the mirror image of another.
    fn drop_halves_of_symmetric_pairs(&mut self) {
        let all = self
            .level
            .records
            .iter()
            .flat_map(|(&source, it)| it.facts.keys().map(move |&id| (source, id)));
        let is_alone = |&(source, id): &(Entity, Id)| {
            let other = id
                .target()
                .filter(|it| !it.is_local() && id.first() != *CHILD_OF && !id.is_auto_override());
            other
                .and_then(|it| self.level.records.get(&it))
                .is_some_and(|it| !it.facts.contains_key(&Id::pair(id.first(), source)))
        };
        for (source, id) in all.filter(is_alone).collect::<Vec<_>>() {
            if self.has(id.first(), SYMMETRIC) {
                self.level
                    .records
                    .get_mut(&source)
                    .into_iter()
                    .for_each(|it| _ = it.facts.remove(&id));
            }
        }
    }
}
