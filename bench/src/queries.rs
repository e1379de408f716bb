//! Queries over relationships, on the two peers that have them. Each costs nanoseconds per result.
//!
//! Motes keeps a query's results until something that they depend on changes. So each query is timed in
//! a world that stays as it is, and in one where an entity that it reads moves to another table before every
//! run. Flecs gets its best of each cache kind, order of terms and storage of the pairs.

use crate::data::{Pos, peek, pos};
use crate::row::{Row, Sample, row, time};
use flecs_ecs_sys::*;
use motes::{Entity, Term, World, builtin, var};
use std::ffi::{CStr, CString};
use std::hint::black_box;

const COUNT: usize = 10_000;

macro_rules! rows {
    ($($name:literal => $scene:expr, $how:ident;)*) => {
        &[$(row!($name, Motes => motes($scene, How::$how), Flecs => flecs($scene, How::$how)),)*]
    };
}

pub const ROWS: &[Row] = rows! {
    "query: two joined" => two_variables(), Still;
    "query: wildcard, 10k targets" => wildcard(), Still;
    "query: transitive, depth 6" => transitive(), Still;
    "query: up" => upwards(), Still;
    "query: inherited from a prefab" => prefabs(), Still;
    "query: component inheritance" => subtypes(), Still;
    "query: negated scope" => scope(), Still;
    "query: two joined, changing" => two_variables(), Changing;
    "query: wildcard, 10k targets, changing" => wildcard(), Changing;
    "query: transitive, depth 6, changing" => transitive(), Changing;
    "query: up, changing" => upwards(), Changing;
    "query: inherited from a prefab, changing" => prefabs(), Changing;
    "query: component inheritance, changing" => subtypes(), Changing;
    "query: negated scope, changing" => scope(), Changing;
    "query: once, 1k tables" => tables(), Once;
    "query: once, 10 children of 1k" => neighbours("ChildOf", 1_000), Once;
    "query: once, 10 children of 100k" => neighbours("ChildOf", 100_000), Once;
    "query: once, 10 sources of 1k" => neighbours("Likes", 1_000), Once;
    "query: once, 10 sources of 100k" => neighbours("Likes", 100_000), Once;
};

#[derive(Clone, Copy, PartialEq)]
enum How {
    Still,
    Changing,
    /// The query is made, run once and dropped.
    Once,
}

/// An entity of a scene, by its place in [`Scene::names`].
type Node = usize;

/// A world and a query, for either peer to build. Each result reads one `Pos`.
#[derive(Default)]
struct Scene {
    /// Empty for an entity without one. Some name what a peer has already.
    names: Vec<String>,
    /// Who has which tag or pair, in order.
    facts: Vec<(Node, Node, Option<Node>)>,
    placed: Vec<Node>,
    /// An entity that the query reads, which is moved.
    mover: Node,
    /// The relationships that Flecs may store without fragmenting.
    links: Vec<Node>,
    /// The query for Flecs in each order that is worth trying, and the field of its `Pos`.
    texts: Vec<(&'static str, i8)>,
    /// The terms for Motes, besides `Pos`.
    terms: Option<fn(&World) -> Vec<Term>>,
    /// `Pos` is the parent's.
    is_up: bool,
}

impl Scene {
    fn named(&mut self, name: &str) -> Node {
        self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    fn some(&mut self, count: usize) -> Vec<Node> {
        self.names.resize(self.names.len() + count, String::new());
        (self.names.len() - count..self.names.len()).collect()
    }

    /// Entities with `Pos`, of which the first must match.
    fn placed(&mut self, count: usize) -> Vec<Node> {
        let nodes = self.some(count);
        self.placed.extend(&nodes);
        self.mover = nodes[0];
        nodes
    }

    fn tag(&mut self, nodes: impl IntoIterator<Item = Node>, tag: &str) {
        let tag = self.named(tag);
        self.facts.extend(nodes.into_iter().map(|node| (node, tag, None)));
    }

    /// Deals the targets out to the sources in turn.
    fn relate(&mut self, sources: &[Node], by: &str, targets: &[Node]) {
        let by = self.named(by);
        let pairs = sources.iter().zip(targets.iter().cycle());
        self.facts.extend(pairs.map(|(&source, &target)| (source, by, Some(target))));
    }
}

fn at(world: &World, name: &str) -> Entity {
    world.lookup(name).unwrap()
}

fn two_variables() -> Scene {
    let mut scene = Scene::default();
    let (ships, ports, factions) = (scene.placed(COUNT), scene.some(200), scene.some(10));
    scene.tag(ships.iter().copied(), "Ship");
    scene.tag(ports[..100].iter().copied(), "Planet");
    scene.relate(&ships, "DockedTo", &ports);
    scene.relate(&ships, "RuledBy", &factions[..7]);
    scene.relate(&ports, "AlliedWith", &factions);
    scene.relate(&ports, "AlliedWith", &factions[3..6]);
    scene.links = ["DockedTo", "RuledBy", "AlliedWith"].map(|name| scene.named(name)).into();
    scene.texts = vec![
        ("[in] Pos, Ship, (DockedTo, $p), Planet($p), (RuledBy, $f), AlliedWith($p, $f)", 0),
        ("Planet($p), AlliedWith($p, $f), (DockedTo, $p), (RuledBy, $f), Ship, [in] Pos", 5),
    ];
    scene.terms = Some(|world| {
        vec![
            Term::new(at(world, "Ship")),
            Term::pair(at(world, "DockedTo"), var("p")),
            Term::new(at(world, "Planet")).source(var("p")),
            Term::pair(at(world, "RuledBy"), var("f")),
            Term::pair(at(world, "AlliedWith"), var("f")).source(var("p")),
        ]
    });
    scene
}

fn wildcard() -> Scene {
    let mut scene = Scene::default();
    let (fans, idols) = (scene.placed(COUNT), scene.some(COUNT));
    scene.relate(&fans, "Likes", &idols);
    scene.links = vec![scene.named("Likes")];
    scene.texts = vec![("[in] Pos, (Likes, *)", 0), ("(Likes, *), [in] Pos", 1)];
    scene.terms = Some(|world| vec![Term::pair(at(world, "Likes"), builtin::WILDCARD)]);
    scene
}

/// Places branch four ways for five levels, and the sixth is the entities in them.
fn transitive() -> Scene {
    let mut scene = Scene::default();
    let (by, mut places) = (scene.named("LocatedIn"), vec![scene.named("earth")]);
    scene.tag([by], "Transitive");
    for _ in 0..5 {
        let within = scene.some(places.len() * 4);
        scene.relate(&within, "LocatedIn", &places);
        places = within;
    }
    let people = scene.placed(COUNT);
    scene.relate(&people, "LocatedIn", &places);
    scene.texts = vec![("[in] Pos, (LocatedIn, earth)", 0), ("(LocatedIn, earth), [in] Pos", 1)];
    scene.terms = Some(|world| vec![Term::pair(at(world, "LocatedIn"), at(world, "earth"))]);
    scene
}

fn upwards() -> Scene {
    let mut scene = Scene::default();
    let (parents, children) = (scene.placed(COUNT / 10), scene.some(COUNT));
    scene.relate(&children, "ChildOf", &parents);
    scene.texts = vec![("[in] Pos(up)", 0)];
    Scene { is_up: true, ..scene }
}

fn prefabs() -> Scene {
    let mut scene = Scene::default();
    let (component, inherit) = (scene.named("Pos"), scene.named("Inherit"));
    scene.relate(&[component], "OnInstantiate", &[inherit]);
    let (bases, instances) = (scene.placed(100), scene.some(COUNT));
    scene.tag(bases.iter().copied(), "Prefab");
    scene.relate(&instances, "IsA", &bases);
    scene.texts = vec![("[in] Pos", 0)];
    Scene { mover: instances[0], ..scene }
}

/// Five kinds of unit, in twenty squads.
fn subtypes() -> Scene {
    let mut scene = Scene::default();
    let kinds = ["Unit", "Melee", "Ranged", "Knight", "Archer"];
    let [unit, melee, ranged, knight, archer] = kinds.map(|name| scene.named(name));
    scene.relate(&[melee, ranged, knight, archer], "IsA", &[unit, unit, melee, ranged]);
    for (at, node) in scene.placed(COUNT).into_iter().enumerate() {
        scene.tag([node], kinds[at % 5]);
        scene.tag([node], &format!("Squad{}", at / 5 % 20));
    }
    scene.texts = vec![("[in] Pos, Unit", 0), ("Unit, [in] Pos", 1)];
    scene.terms = Some(|world| vec![Term::new(at(world, "Unit"))]);
    scene
}

/// Each ship has two engines of its own, and one engine in ten is broken.
fn scope() -> Scene {
    let mut scene = Scene::default();
    let (ships, engines) = (scene.placed(COUNT), scene.some(2 * COUNT));
    scene.tag(engines.iter().copied().filter(|engine| (engine - engines[0]) % 10 != 9), "Working");
    engines.chunks(COUNT).for_each(|engines| scene.relate(&ships, "HasEngine", engines));
    scene.links = vec![scene.named("HasEngine")];
    scene.texts = vec![("[in] Pos, !{ (HasEngine, $e), !Working($e) }", 0)];
    scene.terms = Some(|world| {
        let broken = Term::new(at(world, "Working")).source(var("e")).not();
        vec![Term::none_of([Term::pair(at(world, "HasEngine"), var("e")), broken])]
    });
    scene
}

/// Spreads the entities over tables, by the bits of their numbers.
fn spread(scene: &mut Scene, nodes: &[Node], tables: usize) {
    for bit in 0..10 {
        let has_bit = (0..nodes.len()).filter(|at| (at % tables) >> bit & 1 != 0);
        scene.tag(has_bit.map(|at| nodes[at]), &format!("Bit{bit}"));
    }
}

fn tables() -> Scene {
    let mut scene = Scene::default();
    let nodes = scene.placed(COUNT);
    spread(&mut scene, &nodes, 1000);
    scene.texts = vec![("[in] Pos, Bit0", 0), ("Bit0, [in] Pos", 1)];
    scene.terms = Some(|world| vec![Term::new(at(world, "Bit0"))]);
    scene
}

/// The larger world has more tables and more targets too. The values are read from the target.
fn neighbours(by: &'static str, size: usize) -> Scene {
    let mut scene = Scene::default();
    let mut targets = vec![scene.named("hub")];
    scene.placed.push(targets[0]);
    let (sources, others) = (scene.some(size), scene.some(size / 10 - 1));
    targets.extend(others);
    spread(&mut scene, &sources, size / 100);
    let likes = scene.named("Likes");
    scene.tag([likes], "Traversable");
    scene.relate(&sources, by, &targets);
    if by == "ChildOf" {
        scene.texts = vec![("[in] Pos(hub), (ChildOf, hub)", 0)];
        scene.terms = Some(|world| vec![Term::pair(builtin::CHILD_OF, at(world, "hub"))]);
    } else {
        scene.texts = vec![("[in] Pos(hub), (Likes, hub)", 0)];
        scene.terms = Some(|world| vec![Term::pair(at(world, "Likes"), at(world, "hub"))]);
    }
    scene
}

/// The best time of a pass per result. A pass gives the sum of what it read, and how many results.
fn per_result(mut pass: impl FnMut(bool) -> (u64, u64)) -> Sample {
    let mut first = (0, 0);
    let mut best = time(|| first = pass(true));
    let (sum, count) = Some(first).filter(|&(_, count)| count > 0)?;
    // Some of the choices that Flecs is given take seconds. One pass rules those out.
    if best < 50e6 {
        let group = (1000 / count).clamp(1, 50) * 2;
        let mut passes = || (0..group).for_each(|at| _ = black_box(pass(at % 2 == 1)));
        let samples = if best < 2e6 { 30 } else { 3 };
        best = (0..samples).map(|_| time(&mut passes) / group as f64).fold(best, f64::min);
    }
    Some((best / count as f64, sum ^ count << 40))
}

struct Hub;

impl motes::Variable for Hub {
    const NAME: &str = "hub";
}

fn motes(scene: Scene, how: How) -> Sample {
    let mut world = World::new();
    let component = world.component::<Pos>().unwrap();
    let make = |name: &String| match (name.as_str(), world.lookup(name)) {
        ("Pos", _) => component,
        (_, Some(known)) => known,
        _ => world.spawn_with(&motes::Spawn::new().name(name), ()).unwrap(),
    };
    let nodes: Vec<_> = scene.names.iter().map(make).collect();
    let (traits, facts) = scene.facts.split_at(scene.facts.len().min(1));
    let add = |world: &mut World, &(node, first, target): &(Node, Node, Option<Node>)| match target
    {
        Some(target) => world.add(nodes[node], (nodes[first], nodes[target])).unwrap(),
        None => world.add(nodes[node], nodes[first]).unwrap(),
    };
    traits.iter().for_each(|fact| add(&mut world, fact));
    scene.placed.iter().for_each(|&node| world.set(nodes[node], pos(node)).unwrap());
    facts.iter().for_each(|fact| add(&mut world, fact));

    let terms = scene.terms.map_or(Vec::new(), |terms| terms(&world));
    let moved = (nodes[scene.mover], world.spawn(()).unwrap());
    match world.lookup("hub") {
        Some(hub) => {
            run::<motes::Of<&Pos, Hub>>(world, terms, Some(hub), moved, how, |it| peek(&it))
        }
        None if scene.is_up => {
            run::<motes::Up<&Pos>>(world, terms, None, moved, how, |it| peek(&it))
        }
        None => run::<&Pos>(world, terms, None, moved, how, peek),
    }
}

fn run<Q: motes::ReadOnly>(
    mut world: World,
    terms: Vec<Term>,
    hub: Option<Entity>,
    (mover, mark): (Entity, Entity),
    how: How,
    read: impl Fn(Q::Item<'_>) -> u64,
) -> Sample {
    let build = |world: &mut World| {
        let query = world.query::<Q>().terms(terms.iter().cloned());
        hub.into_iter().fold(query, |query, hub| query.bind("hub", hub)).build().unwrap()
    };
    let mut kept = (how != How::Once).then(|| build(&mut world));
    per_result(|is_marked| {
        match (how, is_marked) {
            (How::Changing, true) => world.add(mover, mark).unwrap(),
            (How::Changing, false) => world.remove(mover, mark).unwrap(),
            _ => {}
        }
        let mut fresh = None;
        let query = kept.as_mut().unwrap_or_else(|| fresh.insert(build(&mut world)));
        let (mut rows, mut sum) = (query.rows(&world).unwrap(), 0);
        rows.each(|item| sum += read(item));
        (sum, rows.len() as u64)
    })
}

fn flecs(scene: Scene, how: How) -> Sample {
    let kinds =
        [ecs_query_cache_kind_t_EcsQueryCacheNone, ecs_query_cache_kind_t_EcsQueryCacheAuto];
    let kinds = &kinds[..if how == How::Once { 1 } else { 2 }];
    let mut samples = Vec::new();
    for fragments in [true, false].into_iter().take(1 + usize::from(!scene.links.is_empty())) {
        // SAFETY: the world is live until `ecs_fini`, and nothing of it is used after that.
        unsafe {
            let world = ecs_mini();
            let moved = flecs_scene(world, &scene, fragments);
            for &(text, field) in &scene.texts {
                let text = CString::new(text).unwrap();
                samples.extend(
                    kinds.iter().map(|&kind| flecs_run(world, (&text, field, kind), moved, how)),
                );
            }
            ecs_fini(world);
        }
    }
    // Where Flecs gives other results without fragmenting, that storage is not a choice.
    let expected = samples[0]?.1;
    samples.into_iter().flatten().filter(|it| it.1 == expected).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Returns the entity to move, and a tag to move it with.
///
/// # Safety
/// The world is live.
unsafe fn flecs_scene(world: *mut ecs_world_t, scene: &Scene, fragments: bool) -> (u64, u64) {
    // SAFETY: descriptors default to zeroes, and `Pos` is registered with its size.
    unsafe {
        let make = |name: &str| {
            let Some(name) = CString::new(name).ok().filter(|name| !name.is_empty()) else {
                return ecs_new(world);
            };
            match ecs_lookup(world, name.as_ptr()) {
                0 => ecs_set_name(world, ecs_new_low_id(world), name.as_ptr()),
                known => known,
            }
        };
        let type_ =
            ecs_type_info_t { size: size_of::<Pos>() as i32, alignment: 4, ..std::mem::zeroed() };
        let desc = ecs_component_desc_t { entity: make("Pos"), type_, ..std::mem::zeroed() };
        let component = ecs_component_init(world, &desc);
        let nodes: Vec<_> = scene.names.iter().map(|name| make(name)).collect();
        for &link in scene.links.iter().filter(|_| !fragments) {
            ecs_add_id(world, nodes[link], EcsDontFragment);
        }
        let add = |&(node, first, target): &(Node, Node, Option<Node>)| {
            let id = target.map_or(nodes[first], |to| ecs_make_pair(nodes[first], nodes[to]));
            ecs_add_id(world, nodes[node], id);
        };
        let (traits, facts) = scene.facts.split_at(scene.facts.len().min(1));
        traits.iter().for_each(add);
        for &node in &scene.placed {
            let value = pos(node);
            ecs_set_id(world, nodes[node], component, size_of::<Pos>(), (&raw const value).cast());
        }
        facts.iter().for_each(add);
        // The tables that entities passed through on the way would only slow Flecs down.
        let desc = ecs_delete_empty_tables_desc_t { delete_generation: 1, ..std::mem::zeroed() };
        (0..3).for_each(|_| _ = ecs_delete_empty_tables(world, &desc));
        (nodes[scene.mover], ecs_new_low_id(world))
    }
}

/// # Safety
/// The world is live, and the field is a `Pos` that is always set.
unsafe fn flecs_run(
    world: *mut ecs_world_t,
    (text, field, cache_kind): (&CStr, i8, ecs_query_cache_kind_t),
    (mover, mark): (u64, u64),
    how: How,
) -> Sample {
    // SAFETY: the caller's promise. No value is borrowed while the world changes.
    unsafe {
        let mut desc = ecs_query_desc_t { expr: text.as_ptr(), cache_kind, ..std::mem::zeroed() };
        let kept = ecs_query_init(world, &desc);
        assert!(!kept.is_null(), "{text:?}");
        // Like Motes, a query that is made anew starts from terms, and parses nothing.
        desc.expr = std::ptr::null();
        for at in 0..(*kept).term_count as usize {
            let term = &*(*kept).terms.add(at);
            (desc.terms[at].id, desc.terms[at].inout) = (term.id, term.inout);
            desc.terms[at].src.id = if term.src.id & EcsIsEntity == 0 { 0 } else { term.src.id };
        }
        let sample = per_result(|is_marked| {
            match (how, is_marked) {
                (How::Changing, true) => ecs_add_id(world, mover, mark),
                (How::Changing, false) => ecs_remove_id(world, mover, mark),
                _ => {}
            }
            let query = if how == How::Once { ecs_query_init(world, &desc) } else { kept };
            let (mut it, mut sum, mut count) = (ecs_query_iter(world, query), 0, 0);
            while ecs_query_next(&mut it) {
                let (values, len) =
                    (ecs_field_w_size(&it, size_of::<Pos>(), field), it.count as usize);
                sum += match *it.sources.add(field as usize) {
                    0 => std::slice::from_raw_parts(values.cast(), len).iter().map(peek).sum(),
                    _ => (0..len).map(|_| peek(&*values.cast())).sum::<u64>(),
                };
                count += len as u64;
            }
            if how == How::Once {
                ecs_query_fini(query);
            }
            (sum, count)
        });
        ecs_query_fini(kept);
        sample
    }
}
