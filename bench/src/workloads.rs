//! The workloads. Each builds a fresh world, times one thing, and returns a checksum.

use crate::data::*;
use crate::fixtures::*;
use crate::peer::{EVENTS, Peer};
use crate::row::{Row, Sample, best, heap_bytes, least, on_all_peers, per, time};
use crate::scripts::*;
use std::ffi::CString;
use std::hint::black_box;

pub const ROWS: &[Row] = on_all_peers! {
    "spawn 2 components, 10k" => spawn2(SMALL),
    "spawn 2 components, 1M" => spawn2(LARGE),
    "spawn 4 components, 10k" => spawn4(SMALL),
    "spawn 4 components, 1M" => spawn4(LARGE),
    "spawn batch, 10k" => spawn_batch(SMALL),
    "spawn batch, 1M" => spawn_batch(LARGE),
    "despawn, 10k" => despawn(SMALL),
    "despawn, 1M" => despawn(LARGE),
    "churned world, spawn" => churned(true),
    "churned world, despawn" => churned(false),
    "iterate, 10k" => iterate(SMALL),
    "iterate, 1M" => iterate(LARGE),
    "iterate, 4M" => iterate(4 * LARGE),
    "iterate 1,024 tables of 10" => iterate_fragmented(),
    "10k tables, 200 queries" => many_queries(),
    "iterate tagged half, 10k" => iterate_tagged<Tag<0>>(),
    "iterate tagged half, 10k, sparse" => iterate_tagged<SparseTag>(),
    "iterate heavy, 1 thread" => iterate_heavy(false),
    "iterate heavy, 2 threads" => iterate_heavy(true),
    "iterate heavy, plain closure" => iterate_plain_closure(),
    "get, 10k" => get(SMALL, Through::View),
    "get, 1M" => get(LARGE, Through::View),
    "set, 10k" => set(SMALL, Through::View),
    "set, 1M" => set(LARGE, Through::View),
    "get without a view, 10k" => get(SMALL, Through::World),
    "get without a view, 1M" => get(LARGE, Through::World),
    "set without a view, 10k" => set(SMALL, Through::World),
    "set without a view, 1M" => set(LARGE, Through::World),
    "toggle tag on 4" => toggle<Tag<0>>(SMALL, 4),
    "toggle tag on 16" => toggle<Tag<0>>(SMALL, 16),
    "toggle tag on 4, 1M" => toggle<Tag<0>>(LARGE, 4),
    "toggle tag on 16, sparse" => toggle<SparseTag>(SMALL, 16),
    "toggle component on 4" => toggle<Data<14>>(SMALL, 4),
    "toggle component on 16" => toggle<Data<14>>(SMALL, 16),
    "toggle component on 16, sparse" => toggle<SparseData>(SMALL, 16),
    "one call each: toggle component on 4" => toggle_singly(4),
    "one call each: toggle component on 16" => toggle_singly(16),
    "deferred add or remove" => deferred(),
    "observed add" => observed_add(),
    "observed set" => observed_set(),
    "tree build" => tree_build(),
    "tree propagate" => tree_propagate(),
    "shuffled tree, 4 children" => shuffled_tree(4, 0),
    "shuffled tree, 100 children" => shuffled_tree(100, 0),
    "shuffled tree, 4 children, 1% reparented" => shuffled_tree(4, MEDIUM / 100),
    "shuffled tree, 100 children, 1% reparented" => shuffled_tree(100, MEDIUM / 100),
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
    let ns = time(|| w.spawn2_each(&p, &v));
    per(ns, n, digest::<Pos>(&mut w) ^ digest::<Vel>(&mut w))
}

fn spawn4<P: Peer>(n: usize) -> Sample {
    let (mut w, (p, v)) = (P::new(), columns(n));
    let (a, b) = (Data([1.0; 4]), Data([2.0; 4]));
    let ns = time(|| w.spawn4_each(&p, &v, a, b));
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
    let ns = time(|| w.despawn_each(doomed));
    per(ns, doomed.len(), digest::<Pos>(&mut w))
}

/// A tenth of the entities, chosen at random, has been replaced 30 times over.
fn churned<P: Peer>(times_spawns: bool) -> Sample {
    let (mut w, mut ids) = populate::<P>(MEDIUM, 2);
    let (p, v) = columns(SMALL);
    let mut round = || {
        let kept = MEDIUM - SMALL;
        let despawn = time(|| w.despawn_each(&ids[kept..]));
        ids.truncate(kept);
        let spawn = time(|| w.spawn2_into(&p, &v, &mut ids));
        ids = shuffled(std::mem::take(&mut ids));
        if times_spawns { spawn } else { despawn }
    };
    least(30, &mut round);
    per(least(8, round), SMALL, digest::<Pos>(&mut w))
}

fn iterate<P: Peer>(n: usize) -> Sample {
    let (mut w, (p, v)) = (P::new(), columns(n));
    w.spawn_batch(&p, &v);
    let mut pass = w.iterate(Named(light, Work::Light));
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
    let mut pass = w.iterate(Named(light, Work::Light));
    let ns = best(ids.len(), || pass(&mut w));
    per(ns, ids.len(), digest::<Pos>(&mut w))
}

/// Each query matches about half of the tables. Before each frame 1% of the entities change theirs.
fn many_queries<P: Peer>() -> Sample {
    let (mut w, ids) = populate::<P>(MEDIUM, 2);
    let with_bit = |bit: usize| -> Vec<_> {
        (0..MEDIUM).filter(|i| (i % SMALL) >> bit & 1 == 1).map(|i| ids[i]).collect()
    };
    macro_rules! tag { ($($n:literal)*) => { $(w.add(&with_bit($n), Tag::<$n>([]));)* } }
    tag!(0 1 2 3 4 5 6 7 8 9 10 11);
    w.add(&with_bit(12), Data::<0>::default());
    w.add(&with_bit(13), Data::<1>::default());
    let mut queries = Vec::new();
    macro_rules! query { ($($n:literal)*) => { $(queries.push(w.iterate_with::<Tag<$n>>());)* } }
    for _ in 0..20 {
        query!(0 1 2 3 4 5 6 7 8 9);
    }
    let moved: Vec<_> = with_bit(0).into_iter().step_by(50).collect();
    let mut frame = 0;
    let ns = least(4, || {
        frame += 1;
        time(|| {
            if frame % 2 == 1 {
                w.remove::<Tag<0>>(&moved)
            } else {
                w.add(&moved, Tag::<0>([]))
            }
            queries.iter_mut().for_each(|query| query(&mut w));
        })
    });
    per(ns, queries.len() * MEDIUM / 2, digest::<Pos>(&mut w))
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
    let kernel = Named(heavy(), Work::Heavy);
    let mut pass = if parallel { w.iterate_parallel(kernel) } else { w.iterate(kernel) };
    let ns = least(30, || time(|| pass(&mut w)));
    per(ns, MEDIUM, digest::<Pos>(&mut w))
}

fn iterate_plain_closure<P: Peer>() -> Sample {
    let (mut w, _) = populate::<P>(MEDIUM, 2);
    let mut pass = w.iterate(Named(plain_heavy::<P>(), Work::Heavy));
    per(least(30, || time(|| pass(&mut w))), MEDIUM, digest::<Pos>(&mut w))
}

#[derive(PartialEq)]
enum Through {
    View,
    World,
}

fn get<P: Peer>(n: usize, through: Through) -> Sample {
    let (mut w, ids) = populate::<P>(n, 2);
    let mut pass = if through == Through::View { w.read(ids) } else { w.read_singly(ids) };
    let mut sum = 0;
    let ns = best(n, || sum = black_box(pass(&mut w)));
    per(ns, n, sum)
}

fn set<P: Peer>(n: usize, through: Through) -> Sample {
    let (mut w, ids) = populate::<P>(n, 2);
    let mut pass =
        if through == Through::View { w.write(ids, pos(5)) } else { w.write_singly(ids, pos(5)) };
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

fn toggle_singly<P: Peer>(width: usize) -> Sample {
    let (mut w, ids) = populate::<P>(SMALL, width);
    let (mut sum, removal_order) = (0, shuffled(ids.clone()));
    let ns = least(8, || {
        let add = time(|| w.add_singly(&ids, Data::<14>([3.0; 4])));
        sum += digest::<Data<14>>(&mut w);
        add + time(|| w.remove_singly::<Data<14>>(&removal_order))
    });
    per(ns, 2 * SMALL, sum ^ digest::<Data<14>>(&mut w) ^ digest::<Pos>(&mut w))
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

/// Propagates in a tree whose nodes were made in random order, after some have got a new parent.
fn shuffled_tree<P: Peer>(children: usize, moves: usize) -> Sample {
    let mut w = P::new();
    let order = shuffled((0..MEDIUM).collect());
    let made = order.iter().map(|&i| Some((i, w.spawn_node(None, pos(i))?)));
    let mut nodes: Vec<_> = made.collect::<Option<_>>()?;
    nodes.sort_by_key(|node| node.0);
    let parent = |i: usize| (i - 1) / children;
    for &i in order.iter().filter(|&&i| i > 0) {
        w.reparent(nodes[i].1, nodes[parent(i)].1)?;
    }
    let (mut pass, mut random) = (w.propagate(nodes[0].1)?, (0..).map(|i| mix(i) as usize));
    let ns = least(4, || {
        // A parent always has the lower number, so there is no cycle.
        let mut next_move = || {
            let i = 1 + random.next().unwrap() % (MEDIUM - 1);
            (nodes[i].1, nodes[random.next().unwrap() % (parent(i) + 1)].1)
        };
        let moves: Vec<_> = (0..moves).map(|_| next_move()).collect();
        time(|| {
            moves.iter().for_each(|&(child, parent)| _ = w.reparent(child, parent));
            pass(&mut w);
        })
    });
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
