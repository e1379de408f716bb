//! Writing entities and worlds.

use super::output::Output;
use super::value::member_keys;
use crate::doc::{self, Doc};
use crate::names::{short_path, spell_id};
use crate::{Identifier, NAME};
use foldhash::HashMap;
use motes_core::{Entity, Error, ErrorKind, Id, Result, Type, Value, World, builtin};
use std::fmt::Write;
use std::rc::Rc;

/// What [`entity`] writes. By default that is values and full paths, and nothing else.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EntityOptions {
    /// Values, rather than `null` for each.
    pub values: bool,
    /// Ids by their paths, rather than their last names.
    pub full_paths: bool,
    /// `id`, and `version` if the index was reused.
    pub entity_id: bool,
    /// `doc`, with the label and whatever else is set.
    pub doc: bool,
    /// `inherited`: per base, what the entity shares.
    pub inherited: bool,
    /// The name as a component.
    pub builtin: bool,
    /// `type_info`: the schema of each type.
    pub type_info: bool,
    /// `refs`: the entities that target this one, by this relationship or by the wildcard.
    pub refs: Option<Entity>,
}

impl Default for EntityOptions {
    fn default() -> Self {
        Self {
            values: true,
            full_paths: true,
            entity_id: false,
            doc: false,
            inherited: false,
            builtin: false,
            type_info: false,
            refs: None,
        }
    }
}

/// Which entities [`world`] writes beside the ordinary ones. By default, none.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WorldOptions {
    /// Modules and their contents.
    pub modules: bool,
    /// With `modules`, also `flecs` and its contents.
    pub builtin: bool,
}

/// An entity: `{"parent":"fleet","name":"heron","tags":[...],"pairs":{...},"components":{...}}`.
pub fn entity(world: &World, entity: Entity, options: &EntityOptions) -> Result<String> {
    if !world.is_alive(entity) {
        return Err(Error::new(ErrorKind::Dead, format!("entity {entity} is not alive")));
    }
    let mut writer = EntityWriter::new(world, *options);
    let parent = world.parent(entity).map(|parent| escaped(&short_path(world, parent)));
    writer.entity(entity, parent.as_deref().unwrap_or_default())?;
    Ok(writer.out.finish())
}

/// A world: `{"results":[entity,...]}`, with ids, each entity before its children.
pub fn world(world: &World, options: &WorldOptions) -> Result<String> {
    let mut writer =
        EntityWriter::new(world, EntityOptions { entity_id: true, ..Default::default() });
    let hidden: foldhash::HashSet<_> = match (options.modules, options.builtin) {
        (true, true) => Default::default(),
        (true, false) => [builtin::FLECS].into_iter().collect(),
        (false, _) => world.owners(builtin::MODULE).into_iter().collect(),
    };
    let is_shown = |entity: &Entity| !hidden.contains(entity);
    writer.out.raw("{\"results\":[");
    // Each entity that is yet to be written, and where its parent's escaped path is in `path`.
    let mut pending: Vec<_> =
        world.children(Entity::NULL).filter(is_shown).map(|e| (e, 0..0)).collect();
    pending.reverse();
    let mut path = String::new();
    while let Some((entity, parent)) = pending.pop() {
        path.truncate(parent.end);
        writer.entity(entity, &path[parent.clone()])?;
        let mut children = world.children(entity).filter(is_shown).peekable();
        if children.peek().is_some() {
            let start = if world.name(entity).is_some() { parent.start } else { path.len() };
            extend_path(&mut path, world, entity);
            let first = pending.len();
            pending.extend(children.map(|child| (child, start..path.len())));
            pending[first..].reverse();
        }
    }
    writer.out.close(b']');
    writer.out.close(b'}');
    Ok(writer.out.finish())
}

fn extend_path(path: &mut String, world: &World, entity: Entity) {
    if !path.is_empty() && world.name(entity).is_some() {
        path.push('.');
    }
    match world.name(entity) {
        Some(name) => {
            let mut segment = String::new();
            motes_core::path::push_name(&mut segment, name);
            path.push_str(&escaped(&segment));
        }
        None => _ = write!(path, "{entity}"),
    }
}

/// What stands between the quotes of a JSON string.
fn escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

struct EntityWriter<'w> {
    world: &'w World,
    options: EntityOptions,
    out: Output,
    /// Ids as JSON strings, since most entities share theirs.
    labels: HashMap<Id, String>,
    forms: HashMap<Id, Rc<Form>>,
    ids: Sections,
}

/// How a component is written.
struct Form {
    id: Id,
    /// Its label and a colon.
    key: String,
    /// What goes before each member of its values.
    member_keys: Vec<String>,
}

/// An entity's ids, by where they are written.
#[derive(Default)]
struct Sections {
    /// All of them. The next entity often has the same.
    all: Vec<Id>,
    tags: Vec<Id>,
    pairs: Vec<Id>,
    components: Vec<Rc<Form>>,
}

impl Sections {
    fn fill(&mut self, writer: &mut EntityWriter<'_>, ids: Vec<Id>) {
        if ids == self.all {
            return;
        }
        self.tags.clear();
        self.pairs.clear();
        self.components.clear();
        for &id in &ids {
            let is_plain_pair = id.is_pair() && !id.is_auto_override();
            if is_plain_pair && id.first() == builtin::CHILD_OF {
                continue;
            }
            let untyped = if is_plain_pair { &mut self.pairs } else { &mut self.tags };
            if id == NAME || writer.world.type_of(id).is_some() {
                self.components.push(writer.form(id))
            } else {
                untyped.push(id)
            }
        }
        self.pairs.sort_by_key(|pair| pair.first());
        self.all = ids;
    }
}

impl<'w> EntityWriter<'w> {
    fn new(world: &'w World, options: EntityOptions) -> Self {
        let (labels, forms, ids) = Default::default();
        Self { world, options, out: Output::document(), labels, forms, ids }
    }

    /// The parent's path is [escaped].
    fn entity(&mut self, entity: Entity, parent: &str) -> Result<()> {
        self.out.raw("{");
        self.header(entity, parent);
        let mut ids = self.world.ids(entity);
        if self.options.builtin && self.world.name(entity).is_some() && !ids.contains(&NAME) {
            ids.push(NAME);
        }
        self.sections(entity, ids)?;
        if self.options.inherited || self.options.type_info {
            let inherited = inherited_ids(self.world, entity);
            if self.options.inherited {
                self.inherited(&inherited)?;
            }
            if self.options.type_info {
                let inherited = inherited.into_iter().flat_map(|(_, ids)| ids);
                self.type_info(entity, self.world.ids(entity).into_iter().chain(inherited))?;
            }
        }
        if let Some(relationship) = self.options.refs {
            self.refs(entity, relationship);
        }
        self.out.close(b'}');
        Ok(())
    }

    fn header(&mut self, entity: Entity, parent: &str) {
        let (world, out) = (self.world, &mut self.out);
        if !parent.is_empty() {
            out.raw("\"parent\":\"");
            out.append(parent);
            out.append("\"");
        }
        let name: std::borrow::Cow<'_, str> =
            world.name(entity).map_or_else(|| entity.to_string().into(), Into::into);
        out.raw("\"name\":");
        out.string(&name);
        if self.options.entity_id {
            out.raw("\"id\":");
            out.whole(entity.index().into());
            if entity.generation() > 0 {
                out.raw("\"version\":");
                out.plain(entity.generation());
            }
        }
        if self.options.doc {
            out.raw("\"doc\":{");
            out.optional("label", doc::get(world, entity, Doc::Name).or(Some(&name)));
            for piece in [Doc::Brief, Doc::Detail, Doc::Color, Doc::Link] {
                out.optional(piece.annotation(), doc::get(world, entity, piece));
            }
            out.close(b'}');
        }
    }

    fn quoted(world: &World, id: Id, full_paths: bool) -> String {
        let spell = |entity| match world.name(entity).filter(|_| !full_paths) {
            Some(name) => name.to_owned(),
            None => short_path(world, entity),
        };
        serde_json::Value::from(spell_id(id, spell)).to_string()
    }

    fn label(&mut self, id: impl Into<Id>) {
        let (id, world, full_paths) = (id.into(), self.world, self.options.full_paths);
        self.out.raw(self.labels.entry(id).or_insert_with(|| Self::quoted(world, id, full_paths)));
    }

    fn form(&mut self, id: Id) -> Rc<Form> {
        let form = || {
            let key = Self::quoted(self.world, id, self.options.full_paths) + ":";
            let ty = self.world.type_of(id).filter(|_| id != NAME);
            Rc::new(Form { id, key, member_keys: ty.map(member_keys).unwrap_or_default() })
        };
        self.forms.entry(id).or_insert_with(form).clone()
    }

    fn label_key(&mut self, id: impl Into<Id>) {
        self.label(id);
        self.out.close(b':');
    }

    /// `tags`, `pairs` and `components`, for ids that `owner` has.
    fn sections(&mut self, owner: Entity, ids: Vec<Id>) -> Result<()> {
        let mut sections = std::mem::take(&mut self.ids);
        sections.fill(self, ids);
        if !sections.tags.is_empty() {
            self.out.raw("\"tags\":[");
            sections.tags.iter().for_each(|&tag| self.label(tag));
            self.out.close(b']');
        }
        if !sections.pairs.is_empty() {
            self.out.raw("\"pairs\":{");
            sections
                .pairs
                .chunk_by(|a, b| a.first() == b.first())
                .for_each(|run| self.targets(run));
            self.out.close(b'}');
        }
        if !sections.components.is_empty() {
            self.out.raw("\"components\":{");
            sections.components.iter().try_for_each(|form| self.component(owner, form))?;
            self.out.close(b'}');
        }
        self.ids = sections;
        Ok(())
    }

    /// The pairs of one relationship.
    fn targets(&mut self, pairs: &[Id]) {
        self.label_key(pairs[0].first());
        if pairs.len() > 1 {
            self.out.raw("[");
        }
        pairs.iter().filter_map(|pair| pair.target()).for_each(|target| self.label(target));
        if pairs.len() > 1 {
            self.out.close(b']');
        }
    }

    fn component(&mut self, owner: Entity, form: &Form) -> Result<()> {
        self.out.raw(&form.key);
        let id = form.id;
        let name;
        let value = if id == NAME {
            name = crate::get(self.world, owner, id)?;
            name.as_ref().map(Value::as_ref)
        } else {
            self.world.get_value(owner, id)
        };
        match value.filter(|_| self.options.values) {
            Some(value) if form.member_keys.is_empty() => self.out.value(self.world, value, 0),
            Some(value) => self.out.members_after(self.world, value, &form.member_keys),
            None => {
                self.out.raw("null");
                Ok(())
            }
        }
    }

    fn inherited(&mut self, inherited: &[(Entity, Vec<Id>)]) -> Result<()> {
        if inherited.is_empty() {
            return Ok(());
        }
        self.out.raw("\"inherited\":{");
        for (base, ids) in inherited {
            self.label_key(*base);
            self.out.raw("{");
            self.sections(*base, ids.clone())?;
            self.out.close(b'}');
        }
        self.out.close(b'}');
        Ok(())
    }

    fn type_info(&mut self, entity: Entity, ids: impl Iterator<Item = Id>) -> Result<()> {
        let world = self.world;
        let types = ids.filter_map(|id| world.type_of(id));
        let mut types: Vec<_> =
            types.filter_map(|ty| Some((world.entity_of_type(ty)?, ty.clone()))).collect();
        if self.options.builtin && world.name(entity).is_some() {
            types.push((builtin::IDENTIFIER, Type::of::<Identifier>()));
        }
        types.sort_by_key(|(entity, _)| *entity);
        types.dedup();
        self.out.raw("\"type_info\":{");
        for (entity, ty) in types {
            self.label_key(entity);
            self.out.schema(world, &ty)?;
        }
        self.out.close(b'}');
        Ok(())
    }

    fn refs(&mut self, target: Entity, wanted: Entity) {
        let world = self.world;
        let relationships = match wanted {
            builtin::WILDCARD => world.entities().collect(),
            _ => vec![wanted],
        };
        self.out.raw("\"refs\":{");
        for relationship in relationships {
            let sources: Vec<_> =
                world.sources(target, relationship).map(|e| short_path(world, e)).collect();
            if !sources.is_empty() {
                self.label_key(relationship);
                self.out.plain(sources);
            }
        }
        self.out.close(b'}');
    }
}

/// Per base, nearest first, the ids that an entity has from it and does not own.
fn inherited_ids(world: &World, entity: Entity) -> Vec<(Entity, Vec<Id>)> {
    let mut seen: foldhash::HashSet<Id> = world.ids(entity).into_iter().collect();
    let mut shared = |base| {
        let ids = world.ids(base).into_iter();
        ids.filter(|&id| id.first() != builtin::IS_A && world.has(entity, id) && seen.insert(id))
            .collect()
    };
    let bases = world.ancestors(entity, builtin::IS_A).map(|base| (base, shared(base)));
    bases.filter(|(_, ids): &(_, Vec<Id>)| !ids.is_empty()).collect()
}
