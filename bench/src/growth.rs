//! How the cost per entity grows with the world, for Motes alone.

use crate::row::{cell, heap_bytes, least, time};
use motes::prelude::*;
use motes::save::{Encoding, Save};
use motes::script::Source;
use std::hint::black_box;

const SIZES: [usize; 3] = [100_000, 1_000_000, 10_000_000];

/// The cost for all of so many entities.
type Workload = fn(usize) -> f64;

const ROWS: &[(&str, Workload)] = &[
    ("spawn", |n| timed(World::new(), |world| spawn(world, n))),
    ("bytes", |n| kept_bytes(|world| spawn(world, n))),
    ("iterate", iterate),
    ("delete", delete),
    ("search a join", join),
    ("load a script", |n| {
        let scripts = scripts(n);
        timed(with_types(), |world| run(world, &scripts))
    }),
    ("bytes after a script", |n| kept_bytes(|world| run(world, &scripts(n)))),
    ("save", |n| timed(populated(n), |world| _ = black_box(save(world)))),
    ("load", |n| {
        let bytes = save(&populated(n));
        timed(with_types(), |world| _ = world.load(&Save::from_bytes(&bytes).unwrap()).unwrap())
    }),
    ("restore a snapshot", restore),
];

#[derive(Component, Reflect, Clone, Copy)]
#[motes(path = "Spot")]
struct Spot {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Component, Reflect, Clone, Copy)]
struct Drift([f32; 3]);

#[derive(Component, Reflect)]
struct Follows;

pub fn print(is_wanted: impl Fn(&str) -> bool) {
    println!("| per entity | 100k | 1M | 10M |\n|---|--:|--:|--:|");
    for (name, workload) in ROWS.iter().filter(|row| is_wanted(row.0)) {
        let cells = SIZES.map(|n| cell(Some(least(4, || workload(n)) / n as f64)));
        println!("| {name} | {} |", cells.join(" | "));
    }
}

fn timed(mut world: World, work: impl FnOnce(&mut World)) -> f64 {
    time(|| work(&mut world))
}

fn kept_bytes(work: impl FnOnce(&mut World)) -> f64 {
    let (mut world, before) = (with_types(), heap_bytes());
    work(&mut world);
    heap_bytes() - before
}

fn with_types() -> World {
    let mut world = World::new();
    world.reserve::<(Spot, Drift)>(0).unwrap();
    world
}

fn spawn(world: &mut World, n: usize) {
    for i in 0..n {
        world.spawn((Spot { x: i as f32, y: 0.0, z: 0.0 }, Drift([0.5; 3]))).unwrap();
    }
}

fn populated(n: usize) -> World {
    let mut world = with_types();
    spawn(&mut world, n);
    world
}

fn drift(world: &mut World) {
    let step = |(spot, Drift([x, y, z])): (&mut Spot, &Drift)| {
        *spot = Spot { x: spot.x + x, y: spot.y + y, z: spot.z + z };
    };
    world.each(step).unwrap();
}

fn iterate(n: usize) -> f64 {
    let mut world = populated(n);
    least(8, || time(|| drift(&mut world)))
}

/// In the order of spawning, so that no cache miss hides a cost that grows.
fn delete(n: usize) -> f64 {
    let world = populated(n);
    let all = world.owners(id::<Spot>());
    timed(world, |world| all.iter().for_each(|&entity| world.despawn(entity).unwrap()))
}

/// Makes a query, and runs it once.
fn join(n: usize) -> f64 {
    let mut world = populated(n);
    for squad in world.owners(id::<Spot>()).chunks(10) {
        squad.iter().for_each(|&unit| world.add(unit, (id::<Follows>(), squad[0])).unwrap());
    }
    timed(world, |world| {
        let follows = motes::Term::pair(id::<Follows>(), motes::var("leader"));
        let leads = motes::Term::new(id::<Drift>()).source(motes::var("leader"));
        let mut query = world.query::<&Spot>().terms([follows, leads]).build().unwrap();
        assert_eq!(query.rows(world).unwrap().len(), n);
    })
}

/// Groups of 100 named entities, a million to a script, since each run has a budget.
fn scripts(n: usize) -> Vec<Source> {
    let units = r#"for i in 0..100 { "unit_{i}" { Spot: {i, 0, 0} } }"#;
    let groups: Vec<_> = (0..n / 100).map(|at| format!("group{at} {{ {units} }}\n")).collect();
    groups.chunks(10_000).map(|groups| Source::new("scene", groups.concat())).collect()
}

fn run(world: &mut World, scripts: &[Source]) {
    scripts.iter().for_each(|script| world.run_script(script).unwrap());
}

fn save(world: &World) -> Vec<u8> {
    world.save().unwrap().to_bytes(Encoding::Binary).unwrap()
}

fn restore(n: usize) -> f64 {
    let mut world = populated(n);
    let snapshot = world.snapshot().unwrap();
    least(4, || {
        drift(&mut world);
        time(|| world.restore(&snapshot).unwrap())
    })
}
