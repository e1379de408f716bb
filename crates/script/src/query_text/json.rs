//! A query's results in the format of Flecs' remote API.

use super::lower::Shape;
use motes_core::{Entity, Error, ErrorKind, Field, Match, Result, World, builtin};
use motes_reflect::doc::{self, Doc};
use motes_reflect::json::{self, EntityOptions};

/// What [`TextQuery::to_json_with`](super::TextQuery::to_json_with) writes. By default that is all
/// results, with their fields, values and full paths.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ResultOptions {
    /// How many results to pass over.
    pub offset: usize,
    /// The most results to write.
    pub limit: usize,
    /// The most bytes that the results may take. More is an error.
    pub max_bytes: usize,
    /// `results`.
    pub results: bool,
    /// `fields` in each result.
    pub fields: bool,
    /// In each result, all ids of the entity instead of `fields`.
    pub table: bool,
    /// How each result's entity is written. Here `type_info` covers the query's fields.
    pub entity: EntityOptions,
    /// `field_info`: the id and schema of each field.
    pub field_info: bool,
    /// `query_info`: the variables and terms.
    pub query_info: bool,
    /// `query_plan`, with each line after the colour code that the Flecs Explorer expects.
    pub query_plan: bool,
}

impl Default for ResultOptions {
    fn default() -> Self {
        Self {
            offset: 0,
            limit: usize::MAX,
            max_bytes: usize::MAX,
            results: true,
            fields: true,
            table: false,
            entity: EntityOptions::default(),
            field_info: false,
            query_info: false,
            query_plan: false,
        }
    }
}

/// The results, separated by commas.
pub(super) fn rows<'w>(
    world: &World,
    shapes: &[Shape],
    options: &ResultOptions,
    matches: impl Iterator<Item = Result<Match<'w>>>,
) -> Result<String> {
    let (writer, mut rows) = (Writer { world, shapes, options }, String::new());
    for (at, result) in matches.take(options.offset.saturating_add(options.limit)).enumerate() {
        let result = result?;
        if at < options.offset {
            continue;
        }
        rows.extend((at > options.offset).then_some(','));
        rows += &writer.result(&result)?;
        if rows.len() > options.max_bytes {
            let most = options.max_bytes;
            let message = format!("the results take over {most} bytes; use `offset` and `limit`");
            return Err(Error::new(ErrorKind::Limit, message));
        }
    }
    Ok(rows)
}

pub(super) fn object(members: &[String]) -> String {
    format!("{{{}}}", members.join(","))
}

pub(super) fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// An entity's path or last name, or `*` for none.
pub(super) fn label(world: &World, entity: Option<Entity>, full_paths: bool) -> String {
    match entity.filter(|&entity| entity != builtin::WILDCARD) {
        Some(entity) => {
            let name = world.name(entity).filter(|_| !full_paths);
            name.map_or_else(|| world.path(entity), String::from)
        }
        None => "*".into(),
    }
}

/// Gives one field's item in an array, unless it has none.
type Item<'a> = &'a dyn Fn(&Shape, Option<Field<'_>>) -> Option<Result<String>>;

struct Writer<'a> {
    world: &'a World,
    shapes: &'a [Shape],
    options: &'a ResultOptions,
}

impl Writer<'_> {
    fn path(&self, entity: Option<Entity>) -> String {
        string(&label(self.world, entity, self.options.entity.full_paths))
    }

    fn result(&self, result: &Match<'_>) -> Result<String> {
        let entity = result.entity();
        let is_whole = self.options.table && !entity.is_null();
        let mut members = match entity {
            Entity::NULL => Vec::new(),
            _ if is_whole => vec![self.whole(entity)?],
            _ => self.header(entity),
        };
        let variables = result.variables();
        let variables: Vec<_> =
            variables.map(|(name, it)| format!("{}:{}", string(name), self.path(it))).collect();
        if !variables.is_empty() {
            members.push(format!("\"vars\":{}", object(&variables)));
        }
        if self.options.fields && !is_whole {
            members.push(format!("\"fields\":{}", object(&self.fields(result)?)));
        }
        Ok(object(&members))
    }

    /// The members of an entity's own JSON.
    fn whole(&self, entity: Entity) -> Result<String> {
        let json = json::entity(self.world, entity, &self.options.entity)?;
        Ok(json[1..json.len() - 1].to_owned())
    }

    fn header(&self, entity: Entity) -> Vec<String> {
        let (world, options, mut members) = (self.world, self.options.entity, Vec::new());
        let member = |key: &str, text: &str| format!("\"{key}\":{}", string(text));
        members.extend(world.parent(entity).map(|parent| member("parent", &world.path(parent))));
        let name = world.name(entity).map_or_else(|| entity.to_string(), String::from);
        members.push(member("name", &name));
        if options.entity_id {
            members.push(format!("\"id\":{}", entity.index()));
            let version = Some(entity.generation()).filter(|&version| version > 0);
            members.extend(version.map(|version| format!("\"version\":{version}")));
        }
        if options.doc {
            let label = member("label", doc::get(world, entity, Doc::Name).unwrap_or(&name));
            let pieces = [Doc::Brief, Doc::Detail, Doc::Color, Doc::Link].into_iter();
            let pieces =
                pieces.filter_map(|it| Some(member(it.annotation(), doc::get(world, entity, it)?)));
            let pieces: Vec<_> = [label].into_iter().chain(pieces).collect();
            members.push(format!("\"doc\":{}", object(&pieces)));
        }
        members
    }

    fn fields(&self, result: &Match<'_>) -> Result<Vec<String>> {
        let found: Vec<_> = result.fields().collect();
        let terms = || self.shapes.iter().map(|shape| (shape, shape.slot.and_then(|at| found[at])));
        let mut arrays = Vec::new();
        let mut add = |key: &str, unset: &str, item: Item<'_>| {
            let items = terms().map(|(shape, field)| item(shape, field));
            let items = items.map(|item| item.unwrap_or_else(|| Ok(unset.into())));
            arrays.push(format!("\"{key}\":[{}]", items.collect::<Result<Vec<_>>>()?.join(",")));
            Result::<()>::Ok(())
        };
        if self.shapes.iter().any(|shape| shape.can_be_unset) {
            add("is_set", "false", &|shape, field| {
                (field.is_some() || shape.is_always_set).then(|| Ok("true".into()))
            })?;
        }
        if self.shapes.iter().any(|shape| shape.shows_id) {
            add("ids", "0", &|shape, field| Some(Ok(self.id(field.filter(|_| shape.shows_id)?))))?;
        }
        if terms().any(|(shape, field)| source(shape, field).is_some()) {
            add("sources", "0", &|shape, field| Some(Ok(self.path(Some(source(shape, field)?)))))?;
        }
        if self.options.entity.values && self.shapes.iter().any(|shape| shape.ty.is_some()) {
            add("values", "0", &|shape, field| {
                let value = shape.ty.as_ref().and(field?.value())?;
                Some(json::value(self.world, value))
            })?;
        }
        Ok(arrays)
    }

    fn id(&self, field: Field<'_>) -> String {
        let halves = [field.id().first()].into_iter().chain(field.id().target());
        format!("[{}]", halves.map(|half| self.path(Some(half))).collect::<Vec<_>>().join(","))
    }
}

/// The entity that has a field's id, unless that is `$this`.
fn source(shape: &Shape, field: Option<Field<'_>>) -> Option<Entity> {
    field.filter(|field| shape.shows_source && !field.is_own()).map(|field| field.source())
}
