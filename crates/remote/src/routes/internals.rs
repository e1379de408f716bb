//! `/tables`, `/components`, `/queries` and `/action`.

use super::now;
use crate::Response;
use crate::response::{Failure, Outcome};
use motes_core::inspect::{ComponentUsage, TableUsage};
use motes_core::{Entity, Id, World, builtin};
use serde_json::{Value, json};

/// An id, without `flecs.core.` before its halves.
fn label(world: &World, id: Id) -> String {
    let half = |entity| match world.name(entity) {
        Some(name) if world.parent(entity) == Some(builtin::CORE) => name.to_owned(),
        _ => world.path(entity),
    };
    let flag = if id.is_auto_override() { "auto_override|" } else { "" };
    match id.target() {
        Some(target) => format!("{flag}({},{})", half(id.first()), half(target)),
        None => format!("{flag}{}", half(id.first())),
    }
}

/// What a table stores, and the side-stored ids that all its rows have.
fn shared_ids(world: &World, table: &TableUsage<'_>) -> Vec<Id> {
    let Some((&first, others)) = table.entities.split_first() else { return table.ids.into() };
    let mut ids = world.ids(first);
    ids.retain(|&id| table.ids.contains(&id) || others.iter().all(|&it| world.owns(it, id)));
    ids
}

pub(super) fn tables(world: &World) -> Response {
    let describe = |table: &TableUsage<'_>| {
        let ids = shared_ids(world, table).into_iter().map(|id| label(world, id));
        json!({
            "id": table.number,
            "type": ids.collect::<Value>(),
            "count": table.entities.len(),
            "size": table.capacity,
            "memory": {
                "table": {"bytes_table": table.own_bytes},
                "components": {"bytes_table_components": table.value_bytes},
            },
        })
    };
    Response::json(world.tables().iter().map(describe).collect::<Value>())
}

pub(super) fn components(world: &World) -> Response {
    Response::json(world.components().iter().map(|it| component(world, it)).collect::<Value>())
}

fn component(world: &World, usage: &ComponentUsage) -> Value {
    let is_trait = |id: &Id| {
        let traits = builtin::SPARSE..=builtin::ON_DELETE_TARGET;
        !id.is_auto_override() && (traits.contains(&id.first()) || id.first() == builtin::LOCAL)
    };
    let traits = world.ids(usage.entity).into_iter().filter(is_trait).map(|id| label(world, id));
    let mut json = json!({
        "name": label(world, Id::of(usage.entity)),
        "tables": usage.tables,
        "entity_count": usage.holders,
        "traits": traits.collect::<Value>(),
        "memory": {
            "storage": usage.bytes,
            "component_index": {"bytes_table_cache": size_of_val(&usage.tables[..])},
        },
    });
    if let Some(ty) = world.type_of(usage.entity) {
        let clones = ty.has_clone() && !ty.is_copy();
        json["type"] = json!({
            "size": ty.layout().size(), "alignment": ty.layout().align(),
            "ctor": ty.has_default(), "dtor": ty.needs_drop(),
            "copy": clones, "copy_ctor": clones, "move": false, "move_ctor": false,
            "on_add": usage.on_add, "on_set": usage.on_set,
            "on_remove": usage.on_remove, "on_replace": usage.on_replace,
        });
    }
    json
}

pub(super) fn queries(world: &mut World) -> Response {
    let all = world.query_entities();
    Response::json(all.into_iter().map(|entity| query(world, entity)).collect::<Value>())
}

fn query(world: &mut World, entity: Entity) -> Value {
    let start = now(world);
    let matched = world.count_matches(entity).unwrap_or_default();
    let time = now(world).saturating_sub(start);
    let kinds = [(builtin::SYSTEM, "System"), (builtin::OBSERVER, "Observer")];
    let kind = kinds.iter().find(|kind| world.owns(entity, kind.0)).map_or("Query", |kind| kind.1);
    let (cache, mode) = if kind == "System" { ("Auto", "Cached") } else { ("None", "Uncached") };
    json!({
        "name": world.path(entity),
        "kind": kind,
        "expr": world.query_text(entity).unwrap_or_default(),
        "results": matched.tables,
        "count": matched.entities,
        "cache_kind": cache,
        "eval_mode": mode,
        "eval_count": world.measurements().map_or(0, |it| it.cost_of(entity).runs),
        "eval_time": time.as_secs_f64(),
    })
}

pub(super) fn act(world: &mut World, name: &str) -> Outcome {
    if name != "shrink_memory" {
        return Err(Failure::bad(format!("the only action is shrink_memory, not {name:?}")));
    }
    world.shrink();
    Ok(Response::empty())
}
