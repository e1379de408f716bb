//! `/entity`, `/type_info` and `/world`.

use super::component::{check_not_member, freshen};
use crate::Response;
use crate::limits::limits;
use crate::request::Asked;
use crate::response::{Failure, Outcome, add_member};
use motes_core::{Entity, Spawn, World};
use motes_reflect::json::{self, EntityOptions, WorldOptions};
use motes_stats::Statistics;
use serde_json::{Value, json};

/// The flags that entities and queries share.
pub(super) fn options(asked: &Asked<'_>) -> EntityOptions {
    let mut options = EntityOptions::default();
    options.values = asked.stays_on("values");
    options.full_paths = asked.stays_on("full_paths");
    options.doc = asked.is_on("doc");
    options.inherited = asked.is_on("inherited");
    options.builtin = asked.is_on("builtin");
    options.type_info = asked.is_on("type_info");
    options
}

pub(super) fn get(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let (entity, mut options) = (asked.entity(world)?, options(asked));
    freshen(world, entity);
    options.entity_id = asked.is_on("entity_id");
    options.refs = asked.param("refs").map(|it| motes_reflect::lookup(world, it)).transpose()?;
    let mut reply = json::entity(world, entity, &options)?;
    if asked.is_on("matches") {
        let queries = world.queries_matching(entity).into_iter().map(|query| world.path(query));
        add_member(&mut reply, "matches", queries.collect::<Value>());
    }
    if asked.is_on("alerts") {
        add_member(&mut reply, "alerts", alerts(world, Some(entity)));
    }
    Ok(Response::json(reply))
}

/// All, or those of an entity and of its descendants, so that a parent shows what is wrong below it.
pub(super) fn alerts(world: &World, of: Option<Entity>) -> Value {
    let lineage = |source| std::iter::successors(Some(source), |&it| world.parent(it));
    let is_wanted = |source| of.is_none_or(|entity| lineage(source).any(|it| it == entity));
    let alerts = world.alerts().into_iter().filter(|it| is_wanted(it.source));
    let describe = |it: motes_stats::ActiveAlert| {
        json!({
            "alert": world.path(it.alert),
            "path": world.path(it.source),
            "message": it.message,
            "severity": it.severity.name(),
        })
    };
    alerts.map(describe).collect()
}

pub(super) fn create(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let entity = world.ensure_path(Entity::NULL, &asked.dotted_path(), &Spawn::new())?;
    Ok(Response::json(json!({"id": entity.index().to_string()})))
}

pub(super) fn delete(world: &mut World, asked: &Asked<'_>) -> Outcome {
    let entity = asked.entity(world)?;
    check_not_member(world, entity)?;
    world.despawn(entity)?;
    Ok(Response::empty())
}

pub(super) fn type_info(world: &World, asked: &Asked<'_>) -> Outcome {
    match world.type_of(asked.entity(world)?).filter(|ty| ty.is_reflected()) {
        Some(ty) => Ok(Response::json(json::schema(world, ty)?)),
        None => Ok(Response::json(0)),
    }
}

pub(super) fn all(world: &World, asked: &Asked<'_>) -> Outcome {
    let (count, most) = (world.entity_count(), limits(world).world_entities);
    if count > most {
        let advice = "page through /query with `table=true`";
        return Err(Failure::bad(format!("{count} entities are more than {most}; {advice}")));
    }
    let mut options = WorldOptions::default();
    (options.modules, options.builtin) = (asked.is_on("modules"), asked.is_on("builtin"));
    Ok(Response::json(json::world(world, &options)?))
}
