//! The level that a world was marked as, and what play has changed in it.

mod handles;
mod masks;
mod matching;
mod merge;

pub(crate) use matching::Index;
pub use merge::Report;
pub(crate) use merge::merge;

use crate::Document;
use crate::compare::{Aspect, compare, paired, places};
use crate::document::CHILD_OF;
use crate::save::Played;
use foldhash::HashSet;
use motes_core::persist::Plain;
use motes_core::persist::format::{Contents, Redefinition, Subject};
use motes_core::{Entity, Id, Result, World};

/// A world's level.
pub(crate) struct Mark {
    pub(crate) contents: Contents,
    entities: HashSet<Entity>,
    pub(crate) digest: u64,
    /// The simulation came from this level, and not from the restore of a save of another.
    pub(crate) is_being_played: bool,
    /// The simulation before the edit that is under way.
    before_edit: Option<Contents>,
}

impl Mark {
    pub(crate) fn new(contents: Contents, digest: u64) -> Self {
        let tables =
            contents.groups.iter().filter(|group| matches!(group.subject, Subject::Table(_)));
        let entities = tables.flat_map(|group| &group.entities).copied().collect();
        Self { contents, entities, digest, is_being_played: true, before_edit: None }
    }

    pub(crate) fn of(world: &World) -> Option<&Self> {
        world.state::<Option<Self>>()?.as_ref()
    }

    pub(crate) fn slot(world: &mut World) -> &mut Option<Self> {
        world.state_mut()
    }

    /// What was played. The definitions that only the level mentions, and that this needs, join `now`.
    pub(crate) fn played(&self, now: &mut Contents) -> Played {
        let (level, mut played) =
            (&self.contents, Played { level: self.digest, ..Played::default() });
        let (mut displaced, mut deleted) = (HashSet::default(), HashSet::default());
        let is_level = |entity: Entity| entity.is_local() || self.entities.contains(&entity);
        compare(level, now, is_level, |change| match change.aspect {
            Aspect::Alive if change.old.is_none() => played.born.push(change.entity),
            Aspect::Alive => _ = deleted.insert(change.entity),
            Aspect::Name => _ = displaced.insert(change.entity),
            Aspect::Has(id) if id.first() == *CHILD_OF && !id.is_auto_override() => {
                _ = displaced.insert(change.entity)
            }
            Aspect::Alias => played.changed.entry(Id::NULL).or_default().push(change.entity),
            Aspect::Has(id) | Aspect::Off(id) => {
                played.changed.entry(id).or_default().push(change.entity)
            }
        });
        played.born.sort_unstable_by_key(|entity| entity.index());
        played.changed.retain(|id, entities| {
            entities.retain(|entity| !deleted.contains(entity));
            entities.sort_unstable_by_key(|&entity| (entity.index(), entity));
            entities.dedup();
            !entities.is_empty() && !halves(*id).any(|half| deleted.contains(&half))
        });
        displaced.extend(deleted);
        if !displaced.is_empty() {
            let places = places(level, |entity| displaced.contains(&entity));
            let origin = |entity| {
                places
                    .get(&entity)
                    .map(|&(parent, name)| (parent, name.to_owned()))
                    .unwrap_or_default()
            };
            played.origins = displaced.iter().map(|&entity| (entity, origin(entity))).collect();
        }
        for [before, after] in paired(level, now) {
            let (Some(before), Some(after)) = (before, after) else { continue };
            if let Subject::Holders(id) = after.subject
                && id.is_pair()
                && !after.entities.starts_with(&before.entities)
            {
                let stayed: HashSet<_> = after.entities.iter().collect();
                let mut order =
                    before.entities.iter().filter(|it| stayed.contains(it)).zip(&after.entities);
                played.reordered.extend(order.any(|(was, is)| was != is).then_some(id));
            }
        }
        for name in level.states.keys().chain(now.states.keys()) {
            let [was, is] =
                [level, now].map(|it| it.states.get(name).map_or(&Plain::Null, |state| &state.1));
            played.states.extend(masks::mask(was, is).map(|mask| (name.clone(), mask)));
        }

        let mut needed: Vec<_> = played.changed.keys().flat_map(|&id| halves(id)).collect();
        needed.extend(played.changed.values().flatten().filter(|entity| entity.is_local()));
        needed.extend(played.origins.values().map(|origin| origin.0));
        for mask in played.states.values_mut() {
            mask.map_entities(&mut |entity| {
                needed.push(entity);
                entity
            });
        }
        now.definitions.extend(
            needed.into_iter().filter_map(|it| Some((it, level.definitions.get(&it)?.clone()))),
        );
        played
    }

    /// Takes in what an edit, such as the update of a script, has done to the simulation.
    fn edited(&self, world: &World, mut before: Contents) -> Result<Option<Self>> {
        let mut after = world.contents()?;
        let in_play = self.played(&mut before);
        let before = Self::new(before, 0);
        let mut edit = before.played(&mut after);
        if edit == Played::default() {
            return Ok(None);
        }
        // A value from play that was only carried into its type's new layout is still from play.
        let form = |contents: &Contents, id| {
            contents.groups.iter().find_map(|group| Some(group.column(id)?.form))
        };
        for (&id, entities) in &mut edit.changed {
            let forms = form(&before.contents, id).zip(form(&after, id)).filter(|_| id != Id::NULL);
            if forms.is_some_and(|(a, b)| !before.contents.schema.agrees(a, &after.schema, b)) {
                let touched: HashSet<_> = in_play.changed.get(&id).into_iter().flatten().collect();
                entities.retain(|entity| !touched.contains(entity));
            }
        }
        let edit = Document { played: Some(edit), ..Document::of_contents(&after)? };
        let level =
            merge::apply_edit(world, Document::of_contents(&self.contents)?, edit).into_save()?;
        let digests = [self.digest, world.digest()?].map(u64::to_le_bytes);
        Ok(Some(Self::new(level.contents, twox_hash::XxHash3_64::oneshot(digests.as_flattened()))))
    }

    pub(crate) fn follow_edits(world: &mut World, moment: Redefinition) {
        let Some(mut mark) = Self::slot(world).take() else { return };
        match (moment, mark.before_edit.take()) {
            (Redefinition::Begins, _) if mark.is_being_played => {
                mark.before_edit = world.contents().ok()
            }
            (Redefinition::Ended, Some(before)) => match mark.edited(world, before) {
                Ok(edited) => mark = edited.unwrap_or(mark),
                Err(error) => world.report(error),
            },
            _ => {}
        }
        *Self::slot(world) = Some(mark);
    }

    /// The level as a document that a world could have. After edits, its pools are out of date, and an
    /// index may have been used twice.
    pub(crate) fn document(&mut self) -> Result<Document> {
        let mut document = Document::of_contents(&self.contents)?;
        if handles::separate(&mut document) {
            *self = Self::new(document.into_save()?.contents, self.digest);
            return Document::of_contents(&self.contents);
        }
        Ok(document)
    }
}

pub(crate) fn halves(id: Id) -> impl Iterator<Item = Entity> {
    id.target().into_iter().chain([id.first()])
}
