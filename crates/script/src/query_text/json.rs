//! A query's results in the format of Flecs' remote API.

use super::lower::Shape;
use motes_core::{Entity, Field, Match, Matches, Result, Value, World, builtin};
use motes_reflect::json;

pub(super) fn results(world: &World, shapes: &[Shape], matches: Matches<'_, '_>) -> Result<String> {
    let writer = Writer { world, shapes };
    let results = matches.map(|result| writer.result(&result?)).collect::<Result<Vec<_>>>()?;
    Ok(format!("{{\"results\":[{}]}}", results.join(",")))
}

/// Gives one field's item in an array, unless it has none.
type Item<'a> = &'a dyn Fn(&Shape, Option<Field<'_>>) -> Option<Result<String>>;

struct Writer<'a> {
    world: &'a World,
    shapes: &'a [Shape],
}

fn object(members: Vec<String>) -> String {
    format!("{{{}}}", members.join(","))
}

impl Writer<'_> {
    fn string(&self, text: impl Into<String>) -> Result<String> {
        json::value(self.world, Value::reflect(text.into()).as_ref())
    }

    /// An entity's path, or `*` for none.
    fn path(&self, entity: Option<Entity>) -> Result<String> {
        match entity.filter(|&entity| entity != builtin::WILDCARD) {
            Some(entity) => self.string(self.world.path(entity)),
            None => self.string("*"),
        }
    }

    fn result(&self, result: &Match<'_>) -> Result<String> {
        let (mut members, entity) = (Vec::new(), result.entity());
        if let Some(parent) = self.world.parent(entity) {
            members.push(format!("\"parent\":{}", self.path(Some(parent))?));
        }
        if !entity.is_null() {
            let name = self.world.name(entity).map_or_else(|| entity.to_string(), String::from);
            members.push(format!("\"name\":{}", self.string(name)?));
        }
        let variables = result
            .variables()
            .map(|(name, value)| Ok(format!("{}:{}", self.string(name)?, self.path(value)?)));
        let variables = variables.collect::<Result<Vec<_>>>()?;
        if !variables.is_empty() {
            members.push(format!("\"vars\":{}", object(variables)));
        }
        members.push(format!("\"fields\":{}", object(self.fields(result)?)));
        Ok(object(members))
    }

    fn fields(&self, result: &Match<'_>) -> Result<Vec<String>> {
        let terms = || self.shapes.iter().zip(result.fields());
        let mut arrays = Vec::new();
        let mut add = |key: &str, unset: &str, item: Item<'_>| {
            let mut items = Vec::new();
            for (shape, field) in terms() {
                items.push(item(shape, field).unwrap_or_else(|| Ok(unset.into()))?);
                items.extend((0..shape.more_fields).map(|_| unset.into()));
            }
            arrays.push(format!("\"{key}\":[{}]", items.join(",")));
            Result::<()>::Ok(())
        };
        let is_unset =
            |shape: &Shape, field: Option<Field<'_>>| field.is_none() && !shape.is_always_set;
        if self.shapes.iter().any(|shape| shape.can_be_unset) {
            add("is_set", "false", &|shape, field| {
                (!is_unset(shape, field)).then(|| Ok("true".into()))
            })?;
        }
        if self.shapes.iter().any(|shape| shape.shows_id) {
            add("ids", "0", &|shape, field| Some(self.id(field.filter(|_| shape.shows_id)?)))?;
        }
        if terms().any(|(shape, field)| source(shape, field).is_some()) {
            add("sources", "0", &|shape, field| Some(self.path(Some(source(shape, field)?))))?;
        }
        if self.shapes.iter().any(|shape| shape.ty.is_some()) {
            add("values", "0", &|shape, field| {
                let value = shape.ty.as_ref().and(field?.value())?;
                Some(json::value(self.world, value))
            })?;
        }
        Ok(arrays)
    }

    fn id(&self, field: Field<'_>) -> Result<String> {
        let halves = [field.id().first()].into_iter().chain(field.id().target());
        let halves = halves.map(|half| self.path(Some(half))).collect::<Result<Vec<_>>>()?;
        Ok(format!("[{}]", halves.join(",")))
    }
}

/// The entity that has a field's id, unless that is `$this`.
fn source(shape: &Shape, field: Option<Field<'_>>) -> Option<Entity> {
    field.filter(|field| shape.shows_source && !field.is_own()).map(|field| field.source())
}
