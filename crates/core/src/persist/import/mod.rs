//! Making a snapshot of a world from contents that may come from anywhere.

mod checks;
mod values;

use super::pack::Unpacker;
use super::wire::{damaged, utf8};
use super::{Contents, Copies, Group, Subject, definition_handle, map_id};
use crate::builtin::{self, DISABLED};
use crate::storage::{Allocator, Character, Draft, PoolState, Traits};
use crate::world::traits_from;
use crate::{Entity, Error, ErrorKind, Id, MAX_CHOSEN_INDEX, Result, Snapshot, Type, Value, World};
use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet};

impl World {
    /// A snapshot of this world with these contents, for [`World::restore`]. The simulation stays as
    /// it is. Fails if no world could have them.
    ///
    /// Without `notes` it is exact, and so also fails if a definition is missing or a type has
    /// changed. With them, values are converted, and what is lost is noted.
    #[doc(hidden)]
    pub fn snapshot_from(
        &mut self,
        contents: &Contents,
        mut notes: Option<&mut Vec<String>>,
    ) -> Result<Snapshot> {
        let mut importer = Importer::new(self, contents, notes.is_none())?;
        importer.read()?;
        let Importer { draft, characters, unpacker, losses, singletons, switched_off, .. } =
            importer;
        let allocator = allocator(contents, &draft)?;
        let (image, definitions) = (draft.finish(&self.store, characters), unpacker.definitions);
        notes.iter_mut().for_each(|notes| notes.extend(losses.iter().cloned()));

        let mut states = contents.states.clone();
        for (name, (_, state)) in &mut states {
            let mut is_sound = true;
            state.map_entities(&mut |it| {
                is_sound &= !it.is_local() || contents.definitions.contains_key(&it);
                if it.is_local() { definitions.get(&it).copied().unwrap_or_default() } else { it }
            });
            if !is_sound {
                let loss = format!("the state {name} mentions a definition that has no path");
                notes.as_mut().ok_or_else(|| damaged(&loss))?.push(loss);
            }
        }
        let (origin, states) = (self.origin(), Copies::read(self, states, notes)?);
        let mut snapshot = Snapshot::default();
        (snapshot.image, snapshot.allocator, snapshot.states) = (image, allocator, states);
        (snapshot.singletons, snapshot.switched_off) = (singletons, switched_off);
        self.adopt(&mut snapshot, origin);
        self.check_current(&snapshot).map(|()| snapshot)
    }
}

fn allocator(contents: &Contents, draft: &Draft) -> Result<Allocator> {
    let pools = (0..).zip(&contents.pools).map(|(at, pool)| {
        let free =
            contents.group(&Subject::Free(at)).map(|it| it.entities.clone()).unwrap_or_default();
        PoolState { indices: pool.indices.clone(), free, unused: pool.unused.clone() }
    });
    Allocator::from_pools(pools.collect(), draft.indices())
        .ok_or_else(|| damaged("its free lists contradict each other, or its entities"))
}

/// Some holders of an id, with their values if it has a type.
type Holding = (Id, Vec<Entity>, Vec<Value>);

struct Importer<'a> {
    world: &'a World,
    contents: &'a Contents,
    is_exact: bool,
    losses: BTreeSet<String>,
    unpacker: Unpacker<'a>,
    draft: Draft,
    characters: BTreeMap<Entity, Character>,
    plans: values::Plans,
    checks: checks::Checks,
    singletons: Vec<(Entity, Id, Option<Value>)>,
    switched_off: Vec<Entity>,
}

impl<'a> Importer<'a> {
    fn new(world: &'a World, contents: &'a Contents, is_exact: bool) -> Result<Self> {
        let mut importer = Self {
            world,
            contents,
            is_exact,
            losses: BTreeSet::new(),
            unpacker: Unpacker { world, definitions: HashMap::default() },
            draft: Draft::default(),
            characters: BTreeMap::new(),
            plans: Default::default(),
            checks: Default::default(),
            singletons: Vec::new(),
            switched_off: Vec::new(),
        };
        for (&handle, path) in &contents.definitions {
            let is_it = |&it: &Entity| {
                world.is_definition(it)
                    && world.saved_name(it).is_some()
                    && world.saved_path(it) == *path
            };
            match world.at_saved_path(path).filter(is_it) {
                _ if handle != definition_handle(path) => {
                    return Err(damaged(format_args!("{path} has another's handle")));
                }
                Some(entity) => _ = importer.unpacker.definitions.insert(handle, entity),
                None => importer.lose(ErrorKind::Missing, format!("the game has no {path}"))?,
            }
        }
        Ok(importer)
    }

    /// Notes a difference between the game and the one that saved, or fails if none may be.
    fn lose(&mut self, kind: ErrorKind, loss: String) -> Result<()> {
        if self.is_exact {
            return Err(Error::new(kind, format!("an exact restore is not possible: {loss}")));
        }
        self.losses.insert(loss);
        Ok(())
    }

    fn read(&mut self) -> Result<()> {
        let groups = &self.contents.groups;
        checks::check_shape(self.contents)?;
        self.spawn()?;
        self.read_traits()?;
        // What is not stored where this world stores it, since the id's traits have changed.
        let mut strays = Vec::new();
        for group in groups {
            match group.subject {
                Subject::Holders(id) => {
                    let Some(id) = self.held_id(id, &group.entities)? else { continue };
                    let values = self.values(group, group.subject.ids()[0], id)?;
                    match self.is_in_tables(id) {
                        true => strays.push((id, group.entities.clone(), values)),
                        false => self.hold(id, &group.entities, values)?,
                    }
                }
                Subject::Definitions(id) => self.read_definitions(id, group)?,
                _ => {}
            }
        }
        self.read_tables(strays)?;
        for group in groups {
            match group.subject {
                Subject::Off(id) => self.switch_off(id, &group.entities)?,
                Subject::Targets(by, source) => {
                    let by = self.unpacker.entity(by);
                    group
                        .entities
                        .iter()
                        .for_each(|&it| self.draft.make_last(by, source, self.unpacker.entity(it)));
                }
                Subject::Names | Subject::Aliases => self.name(group)?,
                _ => {}
            }
        }
        if let Some(entity) =
            self.draft.displaced(&self.world.store, |it| self.world.is_definition(it))
        {
            let message = format!(
                "a saved entity has the name of the definition {}",
                self.world.path(entity)
            );
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        self.checks.finish(self.world)
    }

    fn spawn(&mut self) -> Result<()> {
        let count = |group: &Group| {
            group.entities.len()
                * usize::from(matches!(group.subject, Subject::Table(_) | Subject::Free(_)))
        };
        // Each index costs memory, so a small file must not name a large one.
        let limit =
            self.contents.groups.iter().map(count).sum::<usize>() * 2 + MAX_CHOSEN_INDEX as usize;
        let top = self
            .contents
            .pools
            .first()
            .and_then(|pool| pool.unused.last())
            .map_or(0, |run| run.start);
        if top as usize > limit || top >= crate::entity::LOCAL_BIT {
            return Err(damaged("it has used more indices than it accounts for"));
        }
        for group in
            self.contents.groups.iter().filter(|group| matches!(group.subject, Subject::Table(_)))
        {
            for &entity in &group.entities {
                if !(1..top).contains(&entity.index()) {
                    return Err(damaged(format_args!("{entity} is not among the indices in use")));
                } else if !self.draft.spawn(entity) {
                    return Err(damaged(format_args!("there are two entities {entity}")));
                }
            }
        }
        Ok(())
    }

    /// Works out the traits of the simulated entities that serve as ids.
    fn read_traits(&mut self) -> Result<()> {
        for group in self
            .contents
            .groups
            .iter()
            .filter(|it| matches!(it.subject, Subject::Table(_) | Subject::Holders(_)))
        {
            for &id in group.subject.ids().iter().filter(|id| id.first().is_local()) {
                let id = map_id(id, &mut |half| self.unpacker.entity(half));
                let traits = traits_from(id);
                for &entity in group.entities.iter().filter(|_| !traits.is_empty()) {
                    let character = self.characters.entry(entity).or_default();
                    character.traits |= traits;
                    character.with.extend(id.target().filter(|_| traits == Traits::WITH));
                    if traits == Traits::ONE_OF {
                        character.one_of = id.target().unwrap_or(entity);
                    }
                }
            }
        }
        let with = definition_handle("flecs.core.With");
        for (&entity, character) in &mut self.characters {
            let order = self
                .contents
                .group(&Subject::Targets(with, entity))
                .map_or(&[][..], |it| &it.entities);
            character.with.sort_by_cached_key(|&it| {
                order.iter().position(|&handle| self.unpacker.entity(handle) == it)
            });
        }
        let types = self.world.store.live_infos().filter(|(_, info)| info.declared().is_some());
        for entity in
            types.map(|(at, _)| self.world.store.id_of(at).first()).filter(|it| !it.is_local())
        {
            self.characters.entry(entity).or_default();
            if !self.draft.is_alive(entity) {
                let message = format!(
                    "the save lacks the type {}, which is no definition",
                    self.world.path(entity)
                );
                return Err(Error::new(ErrorKind::Missing, message));
            }
        }
        Ok(())
    }

    fn traits_of(&self, entity: Entity) -> Traits {
        match entity.is_local() {
            true => self.world.store.traits_of(entity),
            false => self.characters.get(&entity).map_or(Traits::empty(), |it| it.traits),
        }
    }

    fn type_of(&self, id: Id) -> Option<&'a Type> {
        let data = |entity| self.world.store.data_of(Id::of(entity));
        let is_tag = id.is_auto_override()
            || (id.is_pair() && self.traits_of(id.first()).contains(Traits::PAIR_IS_TAG));
        data(id.first()).or_else(|| data(id.target()?)).filter(|_| !is_tag)
    }

    fn is_link(&self, id: Id) -> bool {
        let traits = self.traits_of(id.first()) & (Traits::PARTITION | Traits::SIDE_STORED);
        id.is_pair() && !id.is_auto_override() && traits != Traits::PARTITION
    }

    fn is_in_tables(&self, id: Id) -> bool {
        !self.is_link(id) && !self.traits_of(id.first()).intersects(Traits::SIDE_STORED)
    }

    /// This world's id for a saved one, unless it is lost.
    fn id(&mut self, saved: Id) -> Result<Option<Id>> {
        for half in saved.halves() {
            if !self.draft.is_alive(half) && !self.contents.definitions.contains_key(&half) {
                return Err(damaged(format_args!("an id has {half}, which is not alive")));
            } else if builtin::is_wildcard(self.unpacker.entity(half)) {
                return Err(damaged("an id has a wildcard"));
            }
        }
        let id = map_id(saved, &mut |half| self.unpacker.entity(half));
        if id != Id::NULL && self.traits_of(id.first()).contains(Traits::LOCAL) {
            return self
                .lose(ErrorKind::Type, format!("{} is now Local", self.show(saved.first())))
                .map(|()| None);
        }
        Ok(Some(id).filter(|&id| id != Id::NULL))
    }

    /// The same, for an id that these entities hold.
    fn held_id(&mut self, saved: Id, holders: &[Entity]) -> Result<Option<Id>> {
        self.check_alive(holders)?;
        let Some(id) = self.id(saved)? else { return Ok(None) };
        self.check_traits(saved, id, holders).map(|()| Some(id))
    }

    fn check_traits(&mut self, saved: Id, id: Id, holders: &[Entity]) -> Result<()> {
        let noted = self.checks.note(id, self.traits_of(id.first()), holders);
        noted.map_err(|problem| damaged(format_args!("{} {problem}", self.show(saved.first()))))
    }

    fn check_alive(&self, entities: &[Entity]) -> Result<()> {
        let dead = entities.iter().find(|&&entity| !self.draft.is_alive(entity));
        dead.map_or(Ok(()), |entity| {
            Err(damaged(format_args!("{entity} is mentioned, but not alive")))
        })
    }

    fn show(&self, saved: Entity) -> String {
        self.contents.definitions.get(&saved).cloned().unwrap_or_else(|| saved.to_string())
    }

    fn hold(&mut self, id: Id, holders: &[Entity], values: Vec<Value>) -> Result<()> {
        let ty = self.type_of(id);
        let is_new = match id.target().filter(|_| self.is_link(id)) {
            Some(target) => self.draft.link((id.first(), ty), target, holders, values),
            None => {
                let mut values = values.into_iter();
                holders.iter().all(|&holder| self.draft.hold((id, ty), holder, values.next()))
            }
        };
        is_new.then_some(()).ok_or_else(|| damaged("an entity has an id twice"))
    }

    fn read_tables(&mut self, mut strays: Vec<Holding>) -> Result<()> {
        let mut tables = Vec::new();
        let mut is_tidy = strays.is_empty();
        for group in &self.contents.groups {
            let Subject::Table(saved) = &group.subject else { continue };
            let mut ids = Vec::new();
            for &saved in saved {
                match self.held_id(saved, &group.entities)? {
                    Some(id) if self.is_in_tables(id) => ids.push((saved, id)),
                    Some(id) => self
                        .values(group, saved, id)
                        .and_then(|values| self.hold(id, &group.entities, values))?,
                    None => {}
                }
            }
            is_tidy &= ids.len() == saved.len();
            tables.push((group, ids));
        }
        for (group, ids) in &tables {
            if is_tidy {
                self.fill_table(group, ids)?;
                continue;
            }
            for &(saved, id) in ids {
                strays.push((id, group.entities.clone(), self.values(group, saved, id)?));
            }
        }
        if is_tidy {
            Ok(())
        } else {
            self.regroup(tables.iter().flat_map(|it| &it.0.entities), strays)
        }
    }

    /// Puts entities into the tables of their ids, in this order.
    fn regroup(
        &mut self,
        entities: impl Iterator<Item = &'a Entity>,
        mut holdings: Vec<Holding>,
    ) -> Result<()> {
        holdings.sort_by_key(|holding| holding.0);
        let mut owned: HashMap<Entity, (Vec<Id>, Vec<Value>)> = HashMap::default();
        for (id, holders, values) in holdings {
            let mut values = values.into_iter();
            for holder in holders {
                let (ids, own) = owned.entry(holder).or_default();
                if ids.last() == Some(&id) {
                    return Err(damaged("an entity has an id twice"));
                }
                ids.push(id);
                own.extend(values.next());
            }
        }
        let mut tables = HashMap::default();
        for &entity in entities {
            let (ids, values) = owned.remove(&entity).unwrap_or_default();
            let table = *tables.entry(ids).or_insert_with_key(|ids: &Vec<Id>| {
                let typed: Vec<_> = ids.iter().map(|&id| (id, self.type_of(id))).collect();
                self.draft.add_table(typed.into_iter())
            });
            self.draft.add_rows(table, &[entity]);
            (0..).zip(values).for_each(|(column, value)| self.draft.push(table, column, value));
        }
        Ok(())
    }

    fn read_definitions(&mut self, saved: Id, group: &Group) -> Result<()> {
        let Some(id) = self.id(saved)? else { return Ok(()) };
        let mut values = self.values(group, saved, id)?.into_iter();
        for (&handle, value) in group.entities.iter().map(|handle| (handle, values.next())) {
            let entity = self.unpacker.entity(handle);
            if id == Id::of(DISABLED) && self.world.simulated_switches().any(|it| it == entity) {
                self.switched_off.push(entity);
            } else if id == Id::of(DISABLED) && handle.is_local() {
                self.lose(ErrorKind::Missing, format!("the game has no {}", self.show(handle)))?;
            } else if entity == id.first()
                && entity.is_local()
                && !builtin::is_builtin(entity)
                && group.entities.len() == 1
            {
                self.check_traits(saved, id, &[entity])?;
                self.singletons.push((entity, id, value));
            } else {
                return Err(damaged(format_args!("{} can hold only itself", self.show(handle))));
            }
        }
        Ok(())
    }

    fn switch_off(&mut self, saved: Id, holders: &[Entity]) -> Result<()> {
        self.check_alive(holders)?;
        let Some(id) = self.id(saved)? else { return Ok(()) };
        if !self.traits_of(id.first()).contains(Traits::CAN_TOGGLE) {
            return self.lose(
                ErrorKind::Type,
                format!("{} can no longer be switched off", self.show(saved.first())),
            );
        }
        let are_held = holders.iter().all(|&holder| self.draft.switch_off(holder, id));
        are_held
            .then_some(())
            .ok_or_else(|| damaged("an entity has switched off an id that it lacks"))
    }

    fn name(&mut self, group: &Group) -> Result<()> {
        self.check_alive(&group.entities)?;
        let rows = &group.column(Id::NULL).ok_or_else(|| damaged("names are missing"))?.rows;
        let (text, mut end) = (utf8(rows.bytes())?, 0);
        let names = rows.iter().map(|row| {
            end += row.len();
            text.get(end - row.len()..end).unwrap_or_default()
        });
        self.draft
            .name(group.entities.iter().copied().zip(names), group.subject == Subject::Aliases)
            .map_err(|name| match name {
                "" => damaged("a name is empty"),
                _ => damaged(format_args!("the name `{name}` occurs twice")),
            })
    }
}
