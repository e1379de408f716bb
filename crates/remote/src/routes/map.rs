//! `/map`: where entities are, compactly enough to be asked for many times a second.

use crate::Response;
use crate::request::{Asked, Page};
use crate::response::{Failure, Outcome};
use motes_core::raw::Batch;
use motes_core::{Entity, Id, Kind, Primitive, Query, Type, World, builtin};
use motes_reflect::doc::Doc;
use motes_reflect::id_text;
use serde_json::Value;
use std::ops::Range;

const POINTS: usize = 20_000;
/// How far up the hierarchy a colour is sought.
const ANCESTORS: usize = 16;
/// How many holders are looked at to guess the number in view.
const SAMPLE: usize = 1021;
const KNOWN_STYLES: usize = 1 << 16;

/// What is asked for.
struct Chart {
    component: Id,
    axes: [usize; 2],
    view: [f32; 4],
}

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

/// The left, bottom, right and top of what is wanted.
fn view(asked: &Asked<'_>) -> Outcome<[f32; 4]> {
    let Some(text) = asked.param("view") else {
        return Ok([f32::MIN, f32::MIN, f32::MAX, f32::MAX]);
    };
    let numbers: Option<Vec<f32>> = text.split(',').map(|it| it.trim().parse().ok()).collect();
    let malformed = || Failure::bad(format!("`view` is like `-10,-5,10,5`, not {text:?}"));
    let edges: [f32; 4] = numbers.and_then(|it| it.try_into().ok()).ok_or_else(malformed)?;
    Ok(edges.map(|it| it.clamp(f32::MIN, f32::MAX)))
}

/// One place in each run of `every`, counted from the range's start. The place varies from run to run,
/// or a grid of entities would show as stripes, or not at all.
fn sample(Range { start, end }: Range<usize>, every: usize) -> impl Iterator<Item = usize> {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    (start / every..end.div_ceil(every)).filter_map(move |run| {
        let fraction = u64::from((run as u32).wrapping_mul(GOLDEN_RATIO));
        let place = run * every + ((fraction * every as u64) >> 32) as usize;
        (start..end).contains(&place).then(|| place - start)
    })
}

/// Visits the holders in view, of which it looks at one in `every`.
fn visit(
    world: &World,
    holders: &Query<Entity>,
    &Chart { component, axes, view: [left, bottom, right, top] }: &Chart,
    every: usize,
    mut found: impl FnMut(Entity, f32, f32),
) {
    let mut passed = 0usize;
    for Batch { entities, .. } in (0..).map_while(|at| holders.batch(world, at)) {
        // A large table's sample stays the same while the tables before it grow and shrink.
        let start = if entities.len() < every { passed } else { 0 };
        passed += entities.len();
        let mut rows = sample(start..start + entities.len(), every).peekable();
        if rows.peek().is_none() {
            continue;
        }
        let [Some(xs), Some(ys)] = axes.map(|axis| world.numbers(entities[0], component, axis))
        else {
            continue;
        };
        for row in rows {
            let (Some(x), Some(y)) = (xs.get(row), ys.get(row)) else { break };
            let (x, y) = (x as f32, y as f32);
            if (left <= x) & (x <= right) & (bottom <= y) & (y <= top) {
                found(entities[row], x, y);
            }
        }
    }
}

pub(super) fn get(world: &mut World, asked: &Asked<'_>) -> Outcome {
    if asked.param("component").is_none() {
        return Ok(components(world));
    }
    let component = asked.component(world)?;
    let Some(axes) = motes_reflect::type_of(world, component).as_ref().and_then(axes) else {
        let name = id_text(world, component);
        return Err(Failure::bad(format!("{name} has no numbers called x and y")));
    };
    let chart = Chart { component, axes, view: view(asked)? };
    let most = asked.page(POINTS)?.map_or(POINTS, |Page { limit, .. }| limit);
    let mut holders = world.query::<Entity>().with(component).build()?;
    let count = holders.rows(world)?.len();
    let mut every = count.div_ceil(most).max(1);
    if every > 1 && asked.param("view").is_some() {
        // A narrow view can afford a closer look, and a sample tells how close. The margin spares a second look.
        let (sampled, mut in_view) = (count.div_ceil(SAMPLE), 0usize);
        visit(world, &holders, &chart, sampled, |_, _, _| in_view += 1);
        every = (in_view * sampled * 9 / 8).div_ceil(most).clamp(1, every);
    }

    let mut styles = std::mem::take(world.state_mut::<Styles>());
    styles.prepare(world, component, asked.is_on("reuse"));
    let mut points = Vec::with_capacity(count.min(most) + 1);
    let in_view = loop {
        let mut in_view = 0usize;
        points.clear();
        points.push([[0; 4]; 4]);
        visit(world, &holders, &chart, every, |entity, x, y| {
            in_view += 1;
            if in_view <= most {
                let words = [entity.index(), x.to_bits(), y.to_bits(), styles.of(world, entity)];
                points.push(words.map(u32::to_le_bytes));
            }
        });
        if in_view <= most {
            break in_view;
        }
        // The sample was misleading.
        every = (every.saturating_mul(in_view).div_ceil(most)).min(count + 1).max(every + 1);
    };
    *world.state_mut() = styles;
    let head = [in_view.saturating_mul(every).min(count), every, count, 0];
    points[0] = head.map(|it| (it as u32).to_le_bytes());
    Ok(Response::new("application/octet-stream", points.into_flattened().into_flattened()))
}

/// How the points of the last replies were drawn. Finding that out costs far more than reading a position.
#[derive(Default)]
struct Styles {
    component: Option<Id>,
    colour: Option<Id>,
    /// An index decides the place, so one entity can push out another.
    known: Vec<(Entity, u32)>,
}

impl Styles {
    fn prepare(&mut self, world: &World, component: Id, may_reuse: bool) {
        if self.component.replace(component) != Some(component) || !may_reuse {
            self.known.clear();
            self.known.resize(KNOWN_STYLES, (Entity::NULL, 0));
        }
        self.colour = Doc::Color.id(world);
    }

    #[inline]
    fn of(&mut self, world: &World, entity: Entity) -> u32 {
        match self.known[entity.index() as usize % KNOWN_STYLES] {
            (known, style) if known == entity => style,
            _ => self.learn(world, entity, ANCESTORS),
        }
    }

    /// Twice the index of the entity that gives this one its colour, and 1 if its parent is on the map too.
    fn learn(&mut self, world: &World, entity: Entity, reach: usize) -> u32 {
        let slot = entity.index() as usize % KNOWN_STYLES;
        if self.known[slot].0 == entity {
            return self.known[slot].1;
        }
        let parent = world.parent(entity);
        let group = match parent {
            _ if self.colour.is_some_and(|colour| world.owns(entity, colour)) => entity.index(),
            Some(parent) if reach > 0 => self.learn(world, parent, reach - 1) / 2,
            _ => 0,
        };
        let is_part = parent.zip(self.component).is_some_and(|(it, id)| world.has(it, id));
        self.known[slot] = (entity, group * 2 + u32::from(is_part));
        self.known[slot].1
    }
}
