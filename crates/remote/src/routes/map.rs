//! `/map`: where entities are, compactly enough to be asked for many times a second.

use super::now;
use crate::Response;
use crate::request::{Asked, Page};
use crate::response::{Failure, Outcome};
use motes_core::{Entity, Id, Kind, Primitive, Scalar, Type, ValueRef, World, builtin};
use motes_reflect::doc::Doc;
use motes_reflect::id_text;
use serde_json::Value;
use std::iter::successors;

const POINTS: usize = 20_000;
/// How far up the hierarchy a colour is sought.
const ANCESTORS: usize = 16;

/// The places of the members `x` and `y`, if both are numbers.
fn axes(ty: &Type) -> Option<[usize; 2]> {
    use Primitive::{Bool, Char, Entity, Id, String};
    let axis = |name| {
        let (at, member) = ty.members().iter().enumerate().find(|it| it.1.name() == name)?;
        let Kind::Primitive(primitive) = member.ty().kind() else { return None };
        (!matches!(primitive, Bool | Char | Entity | Id | String)).then_some(at)
    };
    Some([axis("x")?, axis("y")?])
}

fn components(world: &World) -> Response {
    let mut all = world.owners(builtin::COMPONENT);
    all.retain(|&it| world.type_of(it).and_then(axes).is_some());
    all.sort_by_key(|it| it.index());
    Response::json(all.into_iter().map(|it| world.path(it)).collect::<Value>())
}

fn coordinate(value: ValueRef<'_>, axis: usize) -> Option<f32> {
    match value.member_at(axis).ok()?.scalar()? {
        Scalar::Float(number) => Some(number as f32).filter(|it| it.is_finite()),
        Scalar::Int(number) => Some(number as f32),
        _ => None,
    }
}

/// The left, bottom, right and top of what is wanted.
fn view(asked: &Asked<'_>) -> Outcome<[f32; 4]> {
    let Some(text) = asked.param("view") else {
        return Ok([f32::MIN, f32::MIN, f32::MAX, f32::MAX]);
    };
    let numbers: Option<Vec<f32>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    let malformed = || Failure::bad(format!("`view` is like `-10,-5,10,5`, not {text:?}"));
    numbers.and_then(|it| it.try_into().ok()).ok_or_else(malformed)
}

pub(super) fn get(world: &mut World, asked: &Asked<'_>) -> Outcome {
    if asked.param("component").is_none() {
        return Ok(components(world));
    }
    let (start, component) = (now(world), asked.component(world)?);
    let Some([x, y]) = motes_reflect::type_of(world, component).as_ref().and_then(axes) else {
        let name = id_text(world, component);
        return Err(Failure::bad(format!("{name} has no numbers called x and y")));
    };
    let [left, bottom, right, top] = view(asked)?;
    let most = asked.page(POINTS)?.map_or(POINTS, |Page { limit, .. }| limit);
    let mut holders = world.query::<Entity>().with(component).build()?;
    let locate = |entity| {
        let value = world.get_value(entity, component)?;
        let (x, y) = (coordinate(value, x)?, coordinate(value, y)?);
        ((left..=right).contains(&x) && (bottom..=top).contains(&y)).then_some((entity, x, y))
    };
    let points: Vec<_> = holders.rows(world)?.iter().filter_map(locate).collect();
    let mut coloured = Doc::Color.id(world).map(|it| world.owners(it)).unwrap_or_default();
    coloured.sort_unstable();
    let mut words = vec![points.len() as u32, 0];
    for &(entity, x, y) in points.iter().step_by(points.len().div_ceil(most).max(1)) {
        let [group, is_part] = standing(world, entity, component, &coloured);
        words.extend([entity.index(), x.to_bits(), y.to_bits(), group, is_part]);
    }
    let mut body: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let micros = now(world).saturating_sub(start).as_micros() as u32;
    body[4..8].copy_from_slice(&micros.to_le_bytes());
    Ok(Response::new("application/octet-stream", body))
}

/// The entity that gives this one its colour, and whether its parent is on the map too.
fn standing(world: &World, entity: Entity, component: Id, coloured: &[Entity]) -> [u32; 2] {
    let mut lineage = successors(Some(entity), |&it| world.parent(it)).take(ANCESTORS);
    let group = lineage.find(|it| coloured.binary_search(it).is_ok());
    let is_part = world.parent(entity).is_some_and(|parent| world.has(parent, component));
    [group.map_or(0, |it| it.index()), is_part.into()]
}
