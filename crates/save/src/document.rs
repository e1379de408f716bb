//! A save taken apart by entity, which is the shape for changing one.

use crate::Save;
use crate::save::Played;
use foldhash::{HashMap, HashSet};
use motes_core::persist::Plain;
use motes_core::persist::format::{
    Column, Contents, Form, Group, Packed, Pool, Schema, Subject, damaged, definition_handle,
    map_id,
};
use motes_core::{Entity, Id, Result, World};
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub(crate) static CHILD_OF: LazyLock<Entity> =
    LazyLock::new(|| definition_handle("flecs.core.ChildOf"));

/// A save while a [migration](crate::Migrations) changes it.
///
/// Its handles are those of the save, and mean nothing in the world. Values are [`Plain`]: a struct is
/// a record of its members. They are matched to the game's types afterwards.
#[derive(Default)]
pub struct Document {
    /// The live entities, and the definitions that hold something.
    pub(crate) records: BTreeMap<Entity, Record>,
    pub(crate) schema: Schema,
    pub(crate) definitions: BTreeMap<Entity, String>,
    pub(crate) pools: Vec<(Pool, Vec<Entity>)>,
    // Orders. They may list what is no longer so, or list it twice; what they leave out comes last.
    pub(crate) tables: Vec<(Vec<Id>, Vec<Entity>)>,
    pub(crate) sources: BTreeMap<Id, Vec<Entity>>,
    /// Under the pair of the relationship and the source.
    pub(crate) targets: BTreeMap<Id, Vec<Entity>>,
    pub(crate) states: BTreeMap<String, (u32, Plain)>,
    pub(crate) game_version: u32,
    pub(crate) played: Option<Played>,
    /// The entities of the level that the game has given other paths.
    pub(crate) renamed: BTreeMap<Entity, String>,
}

#[derive(Clone, Default)]
pub(crate) struct Record {
    pub(crate) name: String,
    pub(crate) alias: String,
    pub(crate) facts: BTreeMap<Id, Fact>,
}

#[derive(Clone, Default)]
pub(crate) struct Fact {
    pub(crate) value: Option<Plain>,
    /// The form that the value is known to have.
    pub(crate) form: Option<u32>,
    pub(crate) is_off: bool,
}

impl Record {
    /// The pairs of a relationship.
    pub(crate) fn pairs(&self, by: Entity) -> impl Iterator<Item = Id> {
        let ids = self.facts.range(Id::pair(by, Entity::NULL)..).map(|(&id, _)| id);
        ids.take_while(move |&id| id.target().is_some_and(|target| id == Id::pair(by, target)))
    }

    pub(crate) fn parent(&self) -> Entity {
        self.pairs(*CHILD_OF).find_map(Id::target).unwrap_or_default()
    }

    pub(crate) fn set_parent(&mut self, parent: Entity) {
        self.facts.remove(&Id::pair(*CHILD_OF, self.parent()));
        self.facts
            .extend((!parent.is_null()).then(|| (Id::pair(*CHILD_OF, parent), Fact::default())));
    }
}

/// The path of an entity, given each one's parent and name. Beyond `depth` steps, as in a cycle, it starts
/// with an ancestor's index.
pub(crate) fn path_of<'a>(
    entity: Entity,
    depth: usize,
    definitions: &BTreeMap<Entity, String>,
    place: impl Fn(Entity) -> Option<(Entity, &'a str)>,
) -> String {
    let (mut steps, mut at) = (Vec::new(), entity);
    while let Some((parent, name)) = place(at).filter(|_| !at.is_local() && steps.len() < depth) {
        steps.push((at, name));
        at = parent;
    }
    let start = || if at.is_null() && !steps.is_empty() { String::new() } else { at.to_string() };
    let mut path = definitions.get(&at).cloned().unwrap_or_else(start);
    for (entity, name) in steps.into_iter().rev() {
        path.push_str(if path.is_empty() { "" } else { "." });
        match name {
            "" => path.push_str(&entity.to_string()),
            _ => motes_core::path::push_name(&mut path, name),
        }
    }
    path
}

/// A world's own handle for a saved one. It is null for a definition that the world lacks.
pub(crate) fn own_handle(
    world: &World,
    definitions: &BTreeMap<Entity, String>,
    saved: Entity,
) -> Entity {
    match definitions.get(&saved) {
        Some(path) => world.at_saved_path(path).unwrap_or_default(),
        None if saved.is_local() => Entity::NULL,
        None => saved,
    }
}

/// How many steps of a path reports show.
pub(crate) const SHOWN_DEPTH: usize = 64;

impl Document {
    pub(crate) fn of(save: &Save) -> Result<Self> {
        let (game_version, played) = (save.game_version, save.played.clone());
        Ok(Self { game_version, played, ..Self::of_contents(&save.contents)? })
    }

    pub(crate) fn of_contents(contents: &Contents) -> Result<Self> {
        let mut document = Self {
            schema: contents.schema.clone(),
            definitions: contents.definitions.clone(),
            pools: contents.pools.iter().map(|pool| (pool.clone(), Vec::new())).collect(),
            states: contents.states.clone(),
            ..Self::default()
        };
        contents.groups.iter().try_for_each(|group| document.take_in(group))?;
        Ok(document)
    }

    fn take_in(&mut self, group: &Group) -> Result<()> {
        let entities = || group.entities.clone();
        match group.subject {
            Subject::Table(ref ids) => self.tables.push((ids.clone(), entities())),
            Subject::Holders(id) if id.is_pair() => _ = self.sources.insert(id, entities()),
            Subject::Targets(by, source) => {
                return Ok(_ = self.targets.insert(Id::pair(by, source), entities()));
            }
            Subject::Free(at) => {
                self.pools.get_mut(at as usize).into_iter().for_each(|pool| pool.1 = entities());
                return Ok(());
            }
            _ => {}
        }
        for (row, &entity) in group.entities.iter().enumerate() {
            let record = match group.subject {
                Subject::Table(_) | Subject::Definitions(_) => {
                    self.records.entry(entity).or_default()
                }
                _ => self
                    .records
                    .get_mut(&entity)
                    .ok_or_else(|| damaged(format_args!("{entity} is mentioned, but not alive")))?,
            };
            let text = || {
                group
                    .columns
                    .first()
                    .map(|it| String::from_utf8_lossy(it.rows.row(row)).into())
                    .unwrap_or_default()
            };
            match group.subject {
                Subject::Names => record.name = text(),
                Subject::Aliases => record.alias = text(),
                Subject::Off(id) => {
                    record.facts.get_mut(&id).into_iter().for_each(|fact| fact.is_off = true)
                }
                _ => {
                    for &id in group.subject.ids() {
                        let column = group.column(id);
                        let value = column
                            .map(|it| self.schema.unpack(it.form, it.rows.row(row)))
                            .transpose()?;
                        record.facts.insert(
                            id,
                            Fact { value, form: column.map(|it| it.form), is_off: false },
                        );
                    }
                }
            }
        }
        Ok(())
    }

    pub(crate) fn place(&self, entity: Entity) -> Option<(Entity, &str)> {
        self.records.get(&entity).map(|record| (record.parent(), record.name.as_str()))
    }

    /// The path of an entity or definition.
    pub fn path(&self, entity: Entity) -> String {
        path_of(entity, SHOWN_DEPTH, &self.definitions, |entity| self.place(entity))
    }

    /// The live entities by index, with their records.
    pub(crate) fn by_index(&self) -> Vec<(Entity, &Record)> {
        let live = self.records.iter().filter(|(entity, _)| !entity.is_local());
        let mut all: Vec<_> = live.map(|(&entity, record)| (entity, record)).collect();
        all.sort_by_key(|(entity, _)| entity.index());
        all
    }

    pub(crate) fn forget_forms(&mut self) {
        self.records
            .values_mut()
            .flat_map(|record| record.facts.values_mut())
            .for_each(|fact| fact.form = None);
    }

    /// Replaces each handle. What is about one that becomes null goes. The pools stay.
    pub(crate) fn map_entities(&mut self, change: &mut dyn FnMut(Entity) -> Entity) {
        fn map_all(all: &mut Vec<Entity>, change: &mut dyn FnMut(Entity) -> Entity) {
            *all = all
                .iter()
                .map(|&entity| change(entity))
                .filter(|entity| !entity.is_null())
                .collect();
        }
        fn map_keys<T>(
            map: &mut BTreeMap<Id, T>,
            change: &mut dyn FnMut(Entity) -> Entity,
            keep: impl Fn(Id) -> bool,
        ) {
            let entries =
                std::mem::take(map).into_iter().map(|(id, it)| (id, map_id(id, change), it));
            *map = entries
                .filter(|(old, new, _)| *new != Id::NULL || keep(*old))
                .map(|(_, id, it)| (id, it))
                .collect();
        }
        for (entity, mut record) in std::mem::take(&mut self.records) {
            let Some(entity) = Some(change(entity)).filter(|entity| !entity.is_null()) else {
                continue;
            };
            map_keys(&mut record.facts, change, |_| false);
            record
                .facts
                .values_mut()
                .flat_map(|fact| &mut fact.value)
                .for_each(|value| value.map_entities(change));
            self.records.insert(entity, record);
        }
        for (ids, rows) in &mut self.tables {
            *ids = ids.iter().map(|&id| map_id(id, change)).filter(|&id| id != Id::NULL).collect();
            map_all(rows, change);
        }
        let changed = self.played.as_mut().map(|played| &mut played.changed);
        for lists in [&mut self.sources, &mut self.targets].into_iter().chain(changed) {
            map_keys(lists, change, |old| old == Id::NULL);
            lists.values_mut().for_each(|list| map_all(list, change));
        }
        self.states.values_mut().for_each(|state| state.1.map_entities(change));
        if let Some(played) = &mut self.played {
            map_all(&mut played.born, change);
            played.reordered.iter_mut().for_each(|id| *id = map_id(*id, change));
            played.states.values_mut().for_each(|mask| mask.map_entities(change));
            let origins = std::mem::take(&mut played.origins).into_iter();
            played.origins = origins
                .map(|(entity, (parent, name))| (change(entity), (change(parent), name)))
                .collect();
        }
    }

    /// Forgets the definitions that nothing mentions.
    pub(crate) fn prune_definitions(&mut self) {
        let mut mentioned = HashSet::default();
        self.map_entities(&mut |entity| {
            mentioned.extend(entity.is_local().then_some(entity));
            entity
        });
        self.definitions.retain(|handle, _| mentioned.contains(handle));
    }

    /// The entities of each group, in order.
    fn members(&self) -> BTreeMap<Subject, Vec<Entity>> {
        let mut groups: BTreeMap<Subject, Vec<Entity>> = BTreeMap::new();
        let mut placed: HashMap<Entity, &[Id]> = HashMap::default();
        let sorted = |ids: &Vec<Id>| {
            std::collections::BTreeSet::from_iter(ids.iter().copied()).into_iter().collect()
        };
        let tables: Vec<(Vec<Id>, _)> =
            self.tables.iter().map(|(ids, rows)| (sorted(ids), rows)).collect();
        for (ids, rows) in &tables {
            let group = groups.entry(Subject::Table(ids.clone())).or_default();
            for &entity in rows.iter().filter(|entity| !entity.is_local()) {
                let fits = self
                    .records
                    .get(&entity)
                    .is_some_and(|it| ids.iter().all(|id| it.facts.contains_key(id)));
                if fits && !placed.contains_key(&entity) {
                    placed.insert(entity, ids);
                    group.push(entity);
                }
            }
        }
        let mut join = |subject, entity| groups.entry(subject).or_default().push(entity);
        for (entity, record) in self.by_index() {
            let in_table = placed.get(&entity).copied();
            in_table.is_none().then(|| join(Subject::Table(Vec::new()), entity));
            (!record.name.is_empty()).then(|| join(Subject::Names, entity));
            (!record.alias.is_empty()).then(|| join(Subject::Aliases, entity));
            for (&id, fact) in &record.facts {
                in_table
                    .is_none_or(|ids| ids.binary_search(&id).is_err())
                    .then(|| join(Subject::Holders(id), entity));
                fact.is_off.then(|| join(Subject::Off(id), entity));
            }
        }
        for (&entity, record) in self.records.iter().filter(|(entity, _)| entity.is_local()) {
            record.facts.keys().for_each(|&id| join(Subject::Definitions(id), entity));
        }
        for (at, (_, free)) in (0..).zip(&self.pools) {
            groups.insert(Subject::Free(at), free.clone());
        }
        for (&id, order) in &self.sources {
            groups
                .get_mut(&Subject::Holders(id))
                .into_iter()
                .for_each(|sources| arrange(sources, order));
        }
        for (key, order) in &self.targets {
            let (by, source) = (key.first(), key.target().unwrap_or_default());
            let mut targets: Vec<_> = self
                .records
                .get(&source)
                .into_iter()
                .flat_map(|it| it.pairs(by))
                .filter_map(Id::target)
                .collect();
            arrange(&mut targets, order);
            groups.extend((targets.len() > 1).then_some((Subject::Targets(by, source), targets)));
        }
        groups
    }

    /// The column of an id for some of its holders, unless it is a tag.
    fn column(
        &self,
        subject: &Subject,
        id: Id,
        entities: &[Entity],
        schema: &mut Schema,
    ) -> Result<Option<Column>> {
        let (records, mut rows) =
            (entities.iter().map(|entity| &self.records[entity]), Packed::default());
        if matches!(subject, Subject::Names | Subject::Aliases) {
            records.for_each(|it| {
                rows.push(if *subject == Subject::Names { &it.name } else { &it.alias }.as_bytes())
            });
            return Ok(Some(Column { id, form: 0, rows }));
        }
        let facts: Vec<_> = records.map(|record| &record.facts[&id]).collect();
        if facts.iter().all(|fact| fact.value.is_none()) {
            return Ok(None);
        }
        let form = facts[0].form.filter(|&form| facts.iter().all(|fact| fact.form == Some(form)));
        let form = form.unwrap_or_else(|| {
            if schema.0.len() == self.schema.0.len() {
                schema.0.push((format!("any~{}", schema.0.len()), Form::Any));
            }
            self.schema.0.len() as u32
        });
        let (mut row, defaults) = (Vec::new(), Plain::record([]));
        for (fact, &entity) in facts.into_iter().zip(entities) {
            row.clear();
            let packed = schema.pack(form, fact.value.as_ref().unwrap_or(&defaults), &mut row);
            packed.map_err(|error| {
                damaged(format_args!("{} of {}: {error}", self.path(id.first()), self.path(entity)))
            })?;
            rows.push(&row);
        }
        Ok(Some(Column { id, form, rows }))
    }

    pub(crate) fn into_save(self) -> Result<Save> {
        let (mut schema, mut groups) = (self.schema.clone(), Vec::new());
        for (subject, entities) in self.members().into_iter().filter(|group| !group.1.is_empty()) {
            let columns =
                subject.ids().iter().map(|&id| self.column(&subject, id, &entities, &mut schema));
            let columns = columns.filter_map(Result::transpose).collect::<Result<_>>()?;
            groups.push(Group { subject, entities, columns });
        }
        let Self { definitions, pools, states, game_version, played, .. } = self;
        let pools = pools.into_iter().map(|pool| pool.0).collect();
        Ok(Save {
            contents: Contents { schema, definitions, pools, groups, states },
            game_version,
            played,
        })
    }
}

/// Sorts entities by their first places in a list. Those that it lacks come last.
fn arrange(entities: &mut [Entity], order: &[Entity]) {
    if entities != order {
        let ranks: HashMap<_, _> =
            order.iter().enumerate().rev().map(|(rank, &entity)| (entity, rank)).collect();
        entities.sort_by_cached_key(|entity| ranks.get(entity).copied().unwrap_or(usize::MAX));
    }
}
