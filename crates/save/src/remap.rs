//! Turning a save into one for other indices.

use crate::compare::places;
use crate::document::{SHOWN_DEPTH, path_of};
use crate::{Document, Save};
use foldhash::{HashMap, HashSet};
use motes_core::persist::format::{Pool, Subject};
use motes_core::{Entity, Error, ErrorKind, Result};

/// The live entities of a world with the names to match them by, and its free list.
#[derive(Clone, Debug)]
pub struct Roster {
    names: Vec<(Entity, String)>,
    pools: Vec<(Pool, Vec<Entity>)>,
}

/// What [`Save::remap`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Remapped {
    /// The save, for the new indices.
    pub save: Save,
    /// The old names that the new roster lacks. An entity without one is `#` and its index.
    pub dropped: Vec<String>,
}

impl Roster {
    /// Entities with their names, of which the empty one is none, and the handles that freed indices
    /// will have. The last of those is used first. Index 0 is the null entity's.
    pub fn new<S: Into<String>>(
        names: impl IntoIterator<Item = (Entity, S)>,
        free: Vec<Entity>,
    ) -> Self {
        let names: Vec<_> = names.into_iter().map(|(entity, name)| (entity, name.into())).collect();
        let last = names
            .iter()
            .map(|it| &it.0)
            .chain(&free)
            .map(|entity| entity.index())
            .max()
            .unwrap_or(0);
        let end = motes_core::builtin::FLECS.index();
        let unused = std::iter::once(last.saturating_add(1)..end).collect();
        Self { names, pools: vec![(Pool { indices: 1..end, unused }, free)] }
    }

    /// The entities of a save, by their paths.
    pub fn of(save: &Save) -> Self {
        let (contents, mut names) = (&save.contents, Vec::new());
        let places = places(contents, |_| true);
        for group in
            contents.groups.iter().filter(|group| matches!(group.subject, Subject::Table(_)))
        {
            for &entity in &group.entities {
                let is_named = std::cell::Cell::new(true);
                let path = path_of(entity, SHOWN_DEPTH, &contents.definitions, |at| {
                    let place = places.get(&at).copied();
                    is_named.set(
                        is_named.get()
                            && (at.is_null()
                                || at.is_local()
                                || place.is_some_and(|it| !it.1.is_empty())),
                    );
                    place
                });
                names.push((entity, if is_named.get() { path } else { String::new() }));
            }
        }
        let free = |at| {
            contents.group(&Subject::Free(at)).map(|it| it.entities.clone()).unwrap_or_default()
        };
        Self {
            names,
            pools: (0..).zip(&contents.pools).map(|(at, pool)| (pool.clone(), free(at))).collect(),
        }
    }

    fn by_name(&self) -> Result<HashMap<&str, Entity>> {
        let (mut named, mut indices) = (HashMap::default(), HashSet::default());
        for (entity, name) in &self.names {
            if entity.index() == 0 || entity.is_local() || !indices.insert(entity.index()) {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    format!("{entity} occurs twice, or is no simulated entity"),
                ));
            } else if !name.is_empty() && named.insert(name.as_str(), *entity).is_some() {
                return Err(Error::new(
                    ErrorKind::NameTaken,
                    format!("the name `{name}` occurs twice"),
                ));
            }
        }
        Ok(named)
    }
}

impl Save {
    /// The save for a world with other indices, matched by name. References move with their targets, and
    /// one to a dropped entity becomes null. An entity that only `new` has is alive, and holds nothing.
    ///
    /// The old names are by default the save's own paths. Fails if a name occurs twice in a roster.
    pub fn remap(&self, old: Option<&Roster>, new: &Roster) -> Result<Remapped> {
        let own = old.is_none().then(|| Roster::of(self));
        let (old, now) = (old.or(own.as_ref()).expect("one of them is there"), new.by_name()?);
        old.by_name()?;
        let names: HashMap<_, _> =
            old.names.iter().map(|(entity, name)| (entity.index(), name.as_str())).collect();
        let mut document = Document::of_contents(&self.contents)?;
        let (mut moved, mut dropped) = (HashMap::default(), Vec::new());
        for (entity, _) in document.by_index() {
            let name = names.get(&entity.index()).filter(|name| !name.is_empty());
            match name.and_then(|name| now.get(name)) {
                Some(&counterpart) => _ = moved.insert(entity, counterpart),
                None => {
                    dropped.push(name.map_or_else(|| entity.to_string(), |name| (*name).to_owned()))
                }
            }
        }
        document.map_entities(&mut |it| {
            if it.is_local() { it } else { moved.get(&it).copied().unwrap_or_default() }
        });
        new.names.iter().for_each(|(entity, _)| _ = document.records.entry(*entity).or_default());
        (document.pools, document.game_version) = (new.pools.clone(), self.game_version);
        Ok(Remapped { save: document.into_save()?, dropped })
    }
}
