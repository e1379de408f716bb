//! `/tree`: a window on the hierarchy.

use crate::Response;
use crate::request::{Asked, Page, find};
use crate::response::{Failure, Outcome};
use motes_core::{Entity, World, builtin, id};
use motes_reflect::doc::{self, Doc};
use motes_script::Script;
use serde_json::{Value, json};
use std::iter::{once_with, successors};

const FIRST_PAGE: Page = Page { offset: 0, limit: 100 };
/// Up to this many named roots are sorted by kind.
const SORTED_ROOTS: usize = 1000;
/// Each step of a place has its whole path, so the reply grows with the square of the depth.
const DEEPEST_PLACE: usize = 256;

/// In the order that roots are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Entity,
    Script,
    Prefab,
    Component,
    System,
    Module,
}

fn kind(world: &World, entity: Entity) -> Kind {
    match entity {
        _ if world.owns(entity, builtin::MODULE) => Kind::Module,
        _ if world.owns(entity, builtin::COMPONENT) => Kind::Component,
        _ if world.owns(entity, builtin::SYSTEM) => Kind::System,
        _ if world.owns(entity, builtin::PREFAB) => Kind::Prefab,
        _ if world.owns(entity, id::<Script>()) => Kind::Script,
        _ => Kind::Entity,
    }
}

type Entities<'w> = Box<dyn Iterator<Item = Entity> + 'w>;

pub(super) fn list(world: &World, asked: &Asked<'_>) -> Outcome {
    let Page { offset, limit } = asked.page(FIRST_PAGE.limit)?.unwrap_or(FIRST_PAGE);
    let (mut all, known) = match (asked.param("search"), asked.param("parent")) {
        (Some(text), _) => (search(world, text), None),
        (None, Some(parent)) => (children(world, find(world, parent)?), None),
        (None, None) => (roots(world), Some(world.root_count())),
    };
    let skipped = all.by_ref().take(offset).count();
    let rows: Vec<_> = all.by_ref().take(limit).map(|entity| row(world, entity)).collect();
    // Counting is a step for each sibling, so it is done on demand, or when it comes free.
    let count = known.or_else(|| {
        let rest = match asked.is_on("count") {
            true => Some(all.count()),
            false => all.next().is_none().then_some(0),
        };
        rest.map(|rest| skipped + rows.len() + rest)
    });
    Ok(Response::json(json!({"rows": rows, "count": count})))
}

/// The way from the roots down to an entity, with each step's place among its siblings.
pub(super) fn place(world: &World, asked: &Asked<'_>) -> Outcome {
    let entity = find(world, asked.required("entity")?)?;
    let lineage: Vec<_> = successors(Some(entity), |&it| world.parent(it)).collect();
    if lineage.len() > DEEPEST_PLACE {
        return Err(Failure::bad(format!("{entity} is more than {DEEPEST_PLACE} levels deep")));
    }
    let steps = lineage.into_iter().rev().map(|entity| {
        let parent = world.parent(entity);
        let mut siblings = parent.map_or_else(|| roots(world), |it| children(world, it));
        json!({"path": world.path(entity), "index": siblings.position(|it| it == entity)})
    });
    Ok(Response::json(steps.collect::<Value>()))
}

fn children(world: &World, parent: Entity) -> Entities<'_> {
    Box::new(world.children(parent))
}

/// Those with names come first, since a crowd of others would bury them.
fn roots(world: &World) -> Entities<'_> {
    let mut few: Vec<_> = world.named_roots().take(SORTED_ROOTS + 1).collect();
    let named: Entities<'_> = match few.len() > SORTED_ROOTS {
        true => Box::new(world.named_roots()),
        false => {
            few.sort_by_cached_key(|root| (kind(world, *root), root.index()));
            Box::new(few.into_iter())
        }
    };
    // Finding the others takes a search, which a page of named ones does without.
    let all = once_with(|| world.children(Entity::NULL)).flatten();
    Box::new(named.chain(all.filter(|&root| world.name(root).is_none())))
}

fn search<'w>(world: &'w World, text: &str) -> Entities<'w> {
    if let Some(index) = text.strip_prefix('#').and_then(|it| it.parse().ok()) {
        return Box::new(world.entity_at(index).into_iter());
    }
    let text = text.to_lowercase();
    let fits = move |name: &str| name.to_lowercase().contains(&text);
    Box::new(world.entities().filter(move |&entity| world.name(entity).is_some_and(&fits)))
}

fn row(world: &World, entity: Entity) -> Value {
    json!({
        "id": entity.index(),
        "path": world.path(entity),
        "name": world.name(entity),
        "kind": format!("{:?}", kind(world, entity)).to_lowercase(),
        "color": doc::get(world, entity, Doc::Color),
        "disabled": !world.is_enabled(entity),
        "has_children": world.children(entity).next().is_some(),
    })
}
