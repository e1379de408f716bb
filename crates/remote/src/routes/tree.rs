//! `/tree`: a window on the hierarchy.

use crate::Response;
use crate::request::{Asked, Page, find};
use crate::response::Outcome;
use motes_core::{Entity, World, builtin, id};
use motes_reflect::doc::{self, Doc};
use motes_script::Script;
use serde_json::{Value, json};

const FIRST_PAGE: Page = Page { offset: 0, limit: 100 };
/// Up to this many roots are sorted by kind.
const SORTED_ROOTS: usize = 10_000;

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
    let mut all = match (asked.param("search"), asked.param("parent")) {
        (Some(text), _) => search(world, text),
        (None, Some(parent)) => Box::new(world.children(find(world, parent)?)),
        (None, None) => roots(world),
    };
    let skipped = all.by_ref().take(offset).count();
    let rows: Vec<_> = all.by_ref().take(limit).map(|entity| row(world, entity)).collect();
    // Counting is a step for each sibling, so it is done on demand, or when it comes free.
    let rest = match asked.is_on("count") {
        true => Some(all.count()),
        false => all.next().is_none().then_some(0),
    };
    let count = rest.map(|rest| skipped + rows.len() + rest);
    Ok(Response::json(json!({"rows": rows, "count": count})))
}

/// Those with names come first, since a crowd of others would bury them.
fn roots(world: &World) -> Entities<'_> {
    let mut few: Vec<_> = world.children(Entity::NULL).take(SORTED_ROOTS + 1).collect();
    let is_unnamed = move |root: &Entity| world.name(*root).is_none();
    let is_crowded = few.len() > SORTED_ROOTS;
    if is_crowded {
        few = world.named_roots().collect();
    }
    if few.len() <= SORTED_ROOTS {
        few.sort_by_cached_key(|root| (is_unnamed(root), kind(world, *root), root.index()));
    }
    let crowd = is_crowded.then(|| world.children(Entity::NULL).filter(is_unnamed));
    Box::new(few.into_iter().chain(crowd.into_iter().flatten()))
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
