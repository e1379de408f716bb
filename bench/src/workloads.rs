//! The workloads. Each builds a fresh world, times one thing, and returns a checksum.

use crate::data::*;
use crate::peer::{EVENTS, Peer};
use crate::peers::*;
use crate::scripts::*;
use crate::{heap_bytes, time};
use std::ffi::CString;
use std::hint::black_box;

pub const PEERS: [&str; 6] = ["motes", "flecs", "bevy", "hecs", "shipyard", "limit"];

/// The cost of one operation, and a checksum on which all peers must agree.
pub type Sample = Option<(f64, u64)>;
pub type Row = (&'static str, [fn() -> Sample; PEERS.len()]);

macro_rules! rows {
    ($($name:literal => $f:ident $(<$t:ty>)? ($($arg:expr),*),)*) => {
        &[$(($name, [
            || $f::<Motes $(, $t)?>($($arg),*),
            || $f::<Flecs $(, $t)?>($($arg),*),
            || $f::<Bevy $(, $t)?>($($arg),*),
            || $f::<Hecs $(, $t)?>($($arg),*),
            || $f::<Shipyard $(, $t)?>($($arg),*),
            || $f::<Limit $(, $t)?>($($arg),*),
        ]),)*]
    };
}

const SMALL: usize = 10_000;
const MEDIUM: usize = 100_000;
const LARGE: usize = 1_000_000;

pub const ROWS: &[Row] = rows! {
    "spawn 2 components, 10k" => spawn2(SMALL),
    "spawn 2 components, 1M" => spawn2(LARGE),
    "spawn 4 components, 10k" => spawn4(SMALL),
    "spawn 4 components, 1M" => spawn4(LARGE),
    "spawn batch, 10k" => spawn_batch(SMALL),
    "spawn batch, 1M" => spawn_batch(LARGE),
    "despawn, 10k" => despawn(SMALL),
    "despawn, 1M" => despawn(LARGE),
    "iterate, 10k" => iterate(SMALL),
    "iterate, 1M" => iterate(LARGE),
    "iterate, 4M" => iterate(4 * LARGE),
    "iterate 1,024 tables of 10" => iterate_fragmented(),
    "iterate tagged half, 10k" => iterate_tagged<Tag<0>>(),
    "iterate tagged half, 10k, sparse" => iterate_tagged<SparseTag>(),
    "iterate heavy, 1 thread" => iterate_heavy(false),
    "iterate heavy, 2 threads" => iterate_heavy(true),
    "get, 10k" => get(SMALL),
    "get, 1M" => get(LARGE),
    "set, 10k" => set(SMALL),
    "set, 1M" => set(LARGE),
    "toggle tag on 4" => toggle<Tag<0>>(SMALL, 4),
    "toggle tag on 16" => toggle<Tag<0>>(SMALL, 16),
    "toggle tag on 4, 1M" => toggle<Tag<0>>(LARGE, 4),
    "toggle tag on 16, sparse" => toggle<SparseTag>(SMALL, 16),
    "toggle component on 4" => toggle<Data<14>>(SMALL, 4),
    "toggle component on 16" => toggle<Data<14>>(SMALL, 16),
    "toggle component on 16, sparse" => toggle<SparseData>(SMALL, 16),
    "deferred add or remove" => deferred(),
    "observed add" => observed_add(),
    "observed set" => observed_set(),
    "tree build" => tree_build(),
    "tree propagate" => tree_propagate(),
    "tree delete" => tree_delete(),
    "prefab with 8 children" => prefab(),
    "toggle pair, 10k targets" => pairs(false),
    "toggle pair, 10k targets, sparse" => pairs(true),
    "query with a variable" => join(),
    "system, 100 a frame" => systems(),
    "world create and drop" => empty_world(),
    "script load" => script(),
    "script, real file" => real_script(),
    "script, 100k template instances" => templates(MEDIUM),
    "script, one prop of 1k" => prop_change(1000),
    "script, one prop of 100k" => prop_change(MEDIUM),
    "script, one input of 1k" => input_change(1000),
    "script, one input of 100k" => input_change(MEDIUM),
    "script, managed, 100k" => managed_script(MEDIUM, false),
    "script, managed, 1M" => managed_script(LARGE, false),
    "JSON save" => json(false),
    "JSON load" => json(true),
    "lookup by path" => lookup(),
    "bytes per entity" => entity_bytes(),
    "bytes per tree node" => node_bytes(),
    "bytes per managed statement, 100k" => managed_script(MEDIUM, true),
    "bytes per managed statement, 1M" => managed_script(LARGE, true),
};

fn spawn2<P: Peer>(n: usize) -> Sample {
    let (mut w, (p, v)) = (P::new(), columns(n));
    let ns = time(|| p.iter().zip(&v).for_each(|(&p, &v)| _ = black_box(w.spawn2(p, v))));
    per(ns, n, digest::<Pos>(&mut w) ^ digest::<Vel>(&mut w))
}

fn spawn4<P: Peer>(n: usize) -> Sample {
    let (mut w, (p, v)) = (P::new(), columns(n));
    let (a, b) = (Data([1.0; 4]), Data([2.0; 4]));
    let ns = time(|| p.iter().zip(&v).for_each(|(&p, &v)| _ = black_box(w.spawn4(p, v, a, b))));
    let data = digest::<Data<0>>(&mut w) ^ digest::<Data<1>>(&mut w);
    per(ns, n, digest::<Pos>(&mut w) ^ digest::<Vel>(&mut w) ^ data)
}

fn spawn_batch<P: Peer>(n: usize) -> Sample {
    let (mut w, (p, v)) = (P::new(), columns(n));
    let ns = time(|| w.spawn_batch(&p, &v));
    per(ns, n, digest::<Pos>(&mut w) ^ digest::<Vel>(&mut w))
}

fn despawn<P: Peer>(n: usize) -> Sample {
    let (mut w, ids) = populate::<P>(n, 2);
    let doomed = &ids[1..]; // One survivor gives the checksum something to say.
    let ns = time(|| doomed.iter().for_each(|&id| w.despawn(id)));
    per(ns, doomed.len(), digest::<Pos>(&mut w))
}

fn iterate<P: Peer>(n: usize) -> Sample {
    let (mut w, (p, v)) = (P::new(), columns(n));
    w.spawn_batch(&p, &v);
    let mut pass = w.iterate(light);
    let ns = best(n, || pass(&mut w));
    per(ns, n, digest::<Pos>(&mut w))
}

fn iterate_fragmented<P: Peer>() -> Sample {
    let (mut w, ids) = populate::<P>(10 * 1024, 2);
    let with_bit = |bit: usize| -> Vec<_> {
        (0..ids.len()).filter(|i| i >> bit & 1 == 1).map(|i| ids[i]).collect()
    };
    macro_rules! tag { ($($n:literal)*) => { $(w.add(&with_bit($n), Tag::<$n>([]));)* } }
    tag!(0 1 2 3 4 5 6 7 8 9);
    let mut pass = w.iterate(light);
    let ns = best(ids.len(), || pass(&mut w));
    per(ns, ids.len(), digest::<Pos>(&mut w))
}

fn iterate_tagged<P: Peer, T: Component>() -> Sample {
    (P::HAS_SPARSE || !T::SPARSE).then_some(())?;
    let (mut w, ids) = populate::<P>(SMALL, 2);
    w.add(&ids[..SMALL / 2], T::default());
    let mut pass = w.iterate_with::<T>();
    let ns = best(SMALL, || pass(&mut w));
    per(ns, SMALL / 2, digest::<Pos>(&mut w))
}

fn iterate_heavy<P: Peer>(parallel: bool) -> Sample {
    let (mut w, _) = populate::<P>(MEDIUM, 2);
    let mut pass = if parallel { w.iterate_parallel(heavy()) } else { w.iterate(heavy()) };
    let ns = least(30, || time(|| pass(&mut w)));
    per(ns, MEDIUM, digest::<Pos>(&mut w))
}

fn get<P: Peer>(n: usize) -> Sample {
    let (mut w, ids) = populate::<P>(n, 2);
    let (mut pass, mut sum) = (w.read(ids), 0);
    let ns = best(n, || sum = black_box(pass(&mut w)));
    per(ns, n, sum)
}

fn set<P: Peer>(n: usize) -> Sample {
    let (mut w, ids) = populate::<P>(n, 2);
    let mut pass = w.write(ids, pos(5));
    let ns = best(n, || pass(&mut w));
    per(ns, n, digest::<Pos>(&mut w))
}

fn toggle<P: Peer, C: Component>(n: usize, width: usize) -> Sample {
    (P::HAS_SPARSE || !C::SPARSE).then_some(())?;
    let (mut w, ids) = populate::<P>(n, width);
    let (mut sum, removal_order) = (0, shuffled(ids.clone()));
    let ns = least(if n < LARGE { 8 } else { 2 }, || {
        let add = time(|| w.add(&ids, C::default()));
        sum += digest_of::<C, P>(&mut w, &ids[..SMALL]);
        add + time(|| w.remove::<C>(&removal_order))
    });
    per(ns, 2 * n, sum ^ digest_of::<C, P>(&mut w, &ids[..SMALL]) ^ digest::<Pos>(&mut w))
}

fn deferred<P: Peer>() -> Sample {
    let (mut w, ids) = populate::<P>(SMALL, 4);
    let (mut pass, mut sum) = (w.deferred(ids.clone(), Data::<14>([3.0; 4]))?, 0);
    let ns = least(8, || {
        let ns = time(|| pass(&mut w));
        sum += digest::<Data<14>>(&mut w);
        w.remove::<Data<14>>(&ids);
        ns
    });
    per(ns, SMALL + SMALL / 2, sum)
}

fn observed_add<P: Peer>() -> Sample {
    let (mut w, ids) = populate::<P>(SMALL, 2);
    w.observe_add::<Tag<0>>()?;
    EVENTS.set(0);
    let ns = least(8, || {
        w.remove::<Tag<0>>(&ids);
        time(|| w.add(&ids, Tag::<0>([])))
    });
    per(ns, SMALL, EVENTS.get())
}

fn observed_set<P: Peer>() -> Sample {
    let (mut w, ids) = populate::<P>(SMALL, 2);
    w.observe_set::<Pos>()?;
    EVENTS.set(0);
    let ns = least(8, || time(|| w.add(&ids, pos(5))));
    per(ns, SMALL, EVENTS.get() ^ digest::<Pos>(&mut w))
}

fn tree_build<P: Peer>() -> Sample {
    let (mut w, mut root) = (P::new(), None);
    let ns = time(|| root = tree(&mut w));
    w.propagate(root?)?(&mut w);
    per(ns, MEDIUM, digest::<Global>(&mut w))
}

fn tree_propagate<P: Peer>() -> Sample {
    let mut w = P::new();
    let root = tree(&mut w)?;
    let mut pass = w.propagate(root)?;
    let ns = best(MEDIUM, || pass(&mut w));
    per(ns, MEDIUM, digest::<Global>(&mut w))
}

fn tree_delete<P: Peer>() -> Sample {
    let (mut w, mut done) = (P::new(), None);
    w.spawn_node(None, pos(1))?; // A bystander that must survive.
    let root = tree(&mut w)?;
    let ns = time(|| done = w.despawn_tree(root));
    done.and(per(ns, MEDIUM, digest::<Pos>(&mut w)))
}

fn prefab<P: Peer>() -> Sample {
    let mut w = P::new();
    let mut instantiate = w.prefab()?;
    let ns = time(|| (0..SMALL).for_each(|_| instantiate(&mut w)));
    per(ns, SMALL, digest::<Pos>(&mut w) ^ digest::<Vel>(&mut w))
}

fn pairs<P: Peer>(sparse: bool) -> Sample {
    let (mut w, ids) = populate::<P>(2 * SMALL, 4);
    let (sources, targets) = ids.split_at(SMALL);
    let pairs = || sources.iter().zip(targets);
    let targets_digest = |w: &mut P| {
        let found: Vec<_> = sources.iter().filter_map(|&s| w.target(s, sparse)).collect();
        digest_of::<Pos, P>(w, &found)
    };
    let mut done = None;
    let mut ns = time(|| done = pairs().try_for_each(|(&s, &t)| w.relate(s, t, sparse)));
    let sum = done.map(|()| targets_digest(&mut w))?;
    ns += time(|| done = pairs().try_for_each(|(&s, &t)| w.unrelate(s, t, sparse)));
    done.and(per(ns, 2 * SMALL, sum ^ targets_digest(&mut w)))
}

fn join<P: Peer>() -> Sample {
    let (mut w, ids) = populate::<P>(SMALL + 1000, 2);
    let (sources, targets) = ids.split_at(SMALL);
    w.add(&targets[..500], Tag::<0>([]));
    for (&source, &target) in sources.iter().zip(targets.iter().cycle()) {
        w.relate(source, target, false)?;
    }
    let (mut pass, mut sum) = (w.join()?, 0);
    let ns = best(SMALL, || sum = black_box(pass(&mut w)));
    per(ns, SMALL / 2, sum)
}

fn systems<P: Peer>() -> Sample {
    let (mut w, _) = populate::<P>(10, 2);
    let mut frame = w.systems(100)?;
    let ns = best(1000, || frame(&mut w));
    per(ns, 100, digest::<Pos>(&mut w))
}

fn empty_world<P: Peer>() -> Sample {
    P::empty_world()?;
    per(least(4, || time(|| (0..20).for_each(|_| _ = P::empty_world()))), 20, 0)
}

fn script<P: Peer>() -> Sample {
    let (mut w, text, mut done) = (P::new(), scene(), None);
    let ns = time(|| done = w.load_script(&text));
    done?;
    per(ns, MEDIUM, scene_digest(&mut w))
}

pub fn json<P: Peer>(load: bool) -> Sample {
    let (mut w, mut copy, mut json, mut done) = (P::new(), P::new(), None, None);
    w.load_script(&scene())?;
    let save_ns = time(|| json = w.save_json());
    let json = json?;
    let load_ns = time(|| done = copy.load_json(&json));
    done.and(per(if load { load_ns } else { save_ns }, MEDIUM, scene_digest(&mut copy)))
}

fn lookup<P: Peer>() -> Sample {
    let mut w = P::new();
    w.load_script(&scene())?;
    let path = |i: usize| CString::new(format!("zone{}.group{}.unit{i}", i / 10_000, i / 100));
    let paths: Vec<_> = shuffled((0..MEDIUM).collect()).into_iter().flat_map(path).collect();
    let mut found = Vec::with_capacity(MEDIUM);
    let ns = least(4, || {
        found.clear();
        time(|| found.extend(paths.iter().filter_map(|path| w.lookup(path))))
    });
    assert_eq!(found.len(), MEDIUM);
    per(ns, MEDIUM, digest_of::<Pos, P>(&mut w, &found))
}

fn entity_bytes<P: Peer>() -> Sample {
    let (mut w, before) = (P::new(), heap_bytes());
    (0..LARGE).for_each(|i| _ = w.spawn2(pos(i), vel(i)));
    per(heap_bytes() - before, LARGE, digest::<Pos>(&mut w))
}

fn node_bytes<P: Peer>() -> Sample {
    let (mut w, before) = (P::new(), heap_bytes());
    tree(&mut w)?;
    per(heap_bytes() - before, MEDIUM, digest::<Pos>(&mut w))
}

// Fixtures.

fn columns(n: usize) -> (Vec<Pos>, Vec<Vel>) {
    (0..n).map(|i| (pos(i), vel(i))).unzip()
}

/// A world of `n` entities with 2, 4 or 16 components, and their ids in random order.
fn populate<P: Peer>(n: usize, width: usize) -> (P, Vec<P::Id>) {
    let mut w = P::new();
    let spawn = |i| match width {
        2 => w.spawn2(pos(i), vel(i)),
        _ => w.spawn4(pos(i), vel(i), Data::default(), Data::default()),
    };
    let ids: Vec<_> = (0..n).map(spawn).collect();
    if width == 16 {
        macro_rules! widen { ($($n:literal)*) => { $(w.add(&ids, Data::<$n>::default());)* } }
        widen!(2 3 4 5 6 7 8 9 10 11 12 13);
    }
    (w, shuffled(ids))
}

/// Builds 100k nodes breadth first, four children to a parent, and returns the root.
fn tree<P: Peer>(w: &mut P) -> Option<P::Id> {
    let mut nodes = Vec::with_capacity(MEDIUM);
    nodes.push(w.spawn_node(None, pos(0))?);
    for i in 1..MEDIUM {
        nodes.push(w.spawn_node(Some(nodes[(i - 1) / 4]), pos(i))?);
    }
    Some(nodes[0])
}

/// A Flecs script of 10 zones of 100 groups of 100 named units.
pub fn scene() -> CString {
    let unit = |i: usize| {
        let (Pos([x, y, z]), Vel([dx, dy, dz])) = (pos(i), vel(i));
        format!("unit{i} {{\nPos: {{{x}, {y}, {z}}}\nVel: {{{dx}, {dy}, {dz}}}\n}}\n")
    };
    let hundred =
        |i: usize, f: &dyn Fn(usize) -> String| (i * 100..i * 100 + 100).map(f).collect::<String>();
    let group = |i| format!("group{i} {{\n{}}}\n", hundred(i, &unit));
    let zone = |i| format!("zone{i} {{\n{}}}\n", hundred(i, &group));
    CString::new((0..10).map(zone).collect::<String>()).unwrap()
}

/// The same permutation on every call with the same length.
fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    for i in 1..items.len() {
        items.swap(i, (mix(i as u64) % (i as u64 + 1)) as usize);
    }
    items
}

// Checksums.

fn mix(x: u64) -> u64 {
    let product = u128::from(x ^ 0x2545_F491_4F6C_DD1D) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

fn hash(c: &impl Component) -> u64 {
    c.floats().iter().fold(mix(1), |h, f| mix(h ^ u64::from(f.to_bits()))) >> 32
}

/// An order-independent hash of every `C` in the world.
pub fn digest<C: Component>(w: &mut impl Peer) -> u64 {
    let mut sum = 0;
    w.each::<C>(|c| sum += hash(c));
    sum
}

fn digest_of<C: Component, P: Peer>(w: &mut P, ids: &[P::Id]) -> u64 {
    ids.iter().filter_map(|&id| w.get::<C>(id)).map(|c| hash(&c)).sum()
}

/// Checks a loaded [`scene`] against its definition, since only one peer may be able to load it.
fn scene_digest(w: &mut impl Peer) -> u64 {
    let sum = digest::<Pos>(w) + digest::<Vel>(w);
    assert_eq!(sum, (0..MEDIUM).map(|i| hash(&pos(i)) + hash(&vel(i))).sum::<u64>());
    sum
}

// Repetition.

pub fn per(total: f64, operations: usize, checksum: u64) -> Sample {
    Some((total / operations as f64, checksum))
}

pub fn least(times: usize, mut sample: impl FnMut() -> f64) -> f64 {
    (0..times).map(|_| sample()).fold(f64::INFINITY, f64::min)
}

/// The best time of a pass over `n` entities. Short passes are timed in groups, to hide the clock.
fn best(n: usize, mut pass: impl FnMut()) -> f64 {
    let group = MEDIUM.div_ceil(n);
    least(8, || time(|| (0..group).for_each(|_| black_box(&mut pass)())) / group as f64)
}
