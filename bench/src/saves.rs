//! Snapshots, digests, deltas and binary saves. The limit is a `memcpy` of the same component data.

use crate::fixtures::scene;
use crate::peers::Flecs;
use crate::row::{Row, Sample, least, per, row, time};
use crate::workloads::json;
use motes::Snapshot;
use motes::prelude::*;
use motes::save::{Encoding, Save};
use motes::script::Source;
use std::hint::black_box;

macro_rules! rows {
    ($($size:literal: $n:literal),*) => {
        &[$(
            row!(concat!("snapshot, ", $size), Motes => copy($n, Work::Snapshot), Hecs => hecs_clone($n), Limit => memcpy($n)),
            row!(concat!("snapshot with a tenth written, ", $size), Motes => copy($n, Work::Tenth), Limit => memcpy($n)),
            row!(concat!("restore, ", $size), Motes => copy($n, Work::Restore), Limit => memcpy($n)),
            row!(concat!("digest, ", $size), Motes => copy($n, Work::Digest), Limit => memcpy($n)),
            row!(concat!("delta bytes per changed value, ", $size), Motes => delta($n), Limit => per(12.0, 1, 0)),
        )*
            row!("binary save, against JSON", Motes => binary(false), Flecs => flecs_json(false)),
            row!("binary load, against JSON", Motes => binary(true), Flecs => flecs_json(true)),
        ]
    };
}

pub const ROWS: &[Row] = rows!("100k": 100_000, "1M": 1_000_000);

#[derive(Component, Reflect, Clone, Copy)]
struct Place([f32; 3]);
#[derive(Component, Reflect, Clone, Copy)]
struct Pace([f32; 3]);
/// On a fifth of the entities, so that their places are a tenth of the data.
#[derive(Component, Reflect, Clone, Copy)]
struct Awake;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Snapshot,
    Tenth,
    Restore,
    Digest,
}

fn values(i: usize) -> (Place, Pace) {
    (Place([i as f32, 1.0, 2.0]), Pace([0.5; 3]))
}

fn world(n: usize) -> World {
    let mut world = World::new();
    world.spawn_batch((0..n / 5).map(values).map(|(place, pace)| (place, pace, Awake))).unwrap();
    world.spawn_batch((n / 5..n).map(values)).unwrap();
    world
}

/// The columns are written before each round, so that none is skipped.
fn copy(n: usize, work: Work) -> Sample {
    let (mut world, mut snapshot) = (world(n), Snapshot::default());
    let write = match work {
        Work::Tenth => {
            world.system("Write").each(|(place, _): (&mut Place, With<Awake>)| place.0[0] += 1.0)
        }
        _ => world.system("Write").each(|(place, pace): (&mut Place, &mut Pace)| {
            place.0[0] += 1.0;
            pace.0[0] += 1.0;
        }),
    };
    let write = write.unwrap();
    world.snapshot_into(&mut snapshot).unwrap();
    let ns = least(8, || {
        world.run_system(write).unwrap();
        time(|| match work {
            Work::Snapshot | Work::Tenth => world.snapshot_into(&mut snapshot).unwrap(),
            Work::Restore => world.restore(&snapshot).unwrap(),
            Work::Digest => _ = black_box(world.digest().unwrap()),
        })
    });
    assert!(work == Work::Digest || world.digest() == world.digest_of(&snapshot));
    per(ns, n, 0)
}

fn memcpy(n: usize) -> Sample {
    let (mut from, mut to) = (vec![1f32; n * 6], vec![2f32; n * 6]);
    let ns = least(8, || {
        from.iter_mut().step_by(3).for_each(|number| *number += 1.0);
        time(|| black_box(&mut to).copy_from_slice(black_box(&from)))
    });
    per(ns, n, 0)
}

/// By column batches, which is hecs's fastest way. The clone's handles are not kept.
fn hecs_clone(n: usize) -> Sample {
    fn fill<T: hecs::Component + Copy>(from: &hecs::Archetype, to: &hecs::ColumnBatchBuilder) {
        let mut writer = to.writer::<T>().unwrap();
        from.get::<&T>().unwrap().iter().for_each(|&value| _ = writer.push(value));
    }
    let (mut world, mut clone) = (hecs::World::new(), hecs::World::new());
    world.spawn_batch((0..n).map(values)).for_each(drop);
    let ns = least(8, || {
        time(|| {
            clone.clear();
            for archetype in world.archetypes().filter(|it| !it.is_empty()) {
                let mut ty = hecs::ColumnBatchType::new();
                ty.add::<Place>().add::<Pace>();
                let batch = ty.into_batch(archetype.len());
                fill::<Place>(archetype, &batch);
                fill::<Pace>(archetype, &batch);
                clone.spawn_column_batch(batch.build().unwrap());
            }
        })
    });
    assert_eq!(clone.len() as usize, n);
    per(ns, n, 0)
}

/// One value in a hundred is changed. The limit is its size.
fn delta(n: usize) -> Sample {
    let mut world = world(n);
    let (base, changed) = (world.snapshot().unwrap(), world.owners(id::<Place>()));
    changed.iter().step_by(50).for_each(|&entity| world.set(entity, Place([-1.0; 3])).unwrap());
    per(world.delta(&base, &world.snapshot().unwrap()).unwrap().len() as f64, n / 50, 0)
}

/// The scene of the JSON rows.
fn binary(load: bool) -> Sample {
    let [mut world, mut copy] = [(); 2].map(|()| {
        let mut world = World::new();
        let types = "struct Pos(x: f32, y: f32, z: f32)\nstruct Vel(x: f32, y: f32, z: f32)";
        world.run_script(&Source::new("types", types)).unwrap();
        world
    });
    world.run_script(&Source::new("scene", scene().to_str().unwrap())).unwrap();
    let mut bytes = Vec::new();
    let save_ns = time(|| bytes = world.save().unwrap().to_bytes(Encoding::Binary).unwrap());
    let load_ns = time(|| _ = copy.load(&Save::from_bytes(&bytes).unwrap()).unwrap());
    assert_eq!(copy.digest(), world.digest());
    per(if load { load_ns } else { save_ns }, 100_000, 0)
}

fn flecs_json(load: bool) -> Sample {
    json::<Flecs>(load).map(|(ns, _)| (ns, 0))
}
