//! Change tracking beside Bevy, and an index beside a `HashMap`, which stands in the column `limit`.

use crate::data::{Pos, Vel, apply, light, peek, pos, vel};
use crate::fixtures::{MEDIUM, SMALL};
use crate::row::{Row, Sample, least, per, row, time};
use bevy_ecs::prelude as bevy;
use bevy_ecs::system::SystemState;
use motes::{Changed, Entity, Key, World};
use std::collections::HashMap;
use std::hint::black_box;

pub const ROWS: &[Row] = &[
    row!("changes: tracked loop, 10k", Motes => tracked_loop(), Bevy => bevy_tracked_loop()),
    row!("changes: filter, 1% of 100k", Motes => filter(100), Bevy => bevy_filter(100)),
    row!("changes: filter, all of 100k", Motes => filter(1), Bevy => bevy_filter(1)),
    row!("changes: index of 100k", Motes => index(), Limit => hash_map()),
];

fn bundles(count: usize) -> impl Iterator<Item = (Pos, Vel)> {
    (0..count).map(|at| (pos(at), vel(at)))
}

/// All numbers below [`MEDIUM`], out of order.
fn scattered() -> impl Iterator<Item = usize> {
    (0..MEDIUM).map(|at| at * 7919 % MEDIUM)
}

/// A filter takes the marks after each pass, off the clock.
fn tracked_loop() -> Sample {
    let mut world = World::new();
    world.spawn_batch(bundles(SMALL)).unwrap();
    let mut reader = world.query::<(&Pos, Changed<Pos>)>().build().unwrap();
    let (mut writer, mut sum) = (world.query::<(&mut Pos, &Vel)>().build().unwrap(), 0);
    let ns = least(100, || {
        let ns = time(|| writer.rows_mut(&mut world).unwrap().each(|(p, v)| light(p, v)));
        reader.rows(&world).unwrap().each(|(p, _)| sum += peek(p));
        ns
    });
    per(ns, SMALL, sum)
}

fn bevy_tracked_loop() -> Sample {
    let mut world = bevy::World::new();
    world.spawn_batch(bundles(SMALL));
    let mut reader = SystemState::<bevy::Query<&Pos, bevy::Changed<Pos>>>::new(&mut world);
    let (mut writer, mut sum) = (world.query::<(&mut Pos, &Vel)>(), 0);
    let ns = least(100, || {
        let ns = time(|| {
            for (mut p, v) in writer.query_mut(&mut world).contiguous_iter_mut().unwrap() {
                apply(light, &mut p, v);
            }
        });
        reader.get(&world).unwrap().iter().for_each(|p| sum += peek(p));
        ns
    });
    per(ns, SMALL, sum)
}

/// Times the filter alone, per entity in the world.
fn filter(one_in: usize) -> Sample {
    let mut world = World::new();
    let all: Vec<Entity> = world.spawn_batch(bundles(MEDIUM)).unwrap().into_owned();
    let (mut reader, mut sum) = (world.query::<(&Pos, Changed<Pos>)>().build().unwrap(), 0);
    reader.rows(&world).unwrap();
    let ns = least(8, || {
        scattered().take(MEDIUM / one_in).for_each(|at| world.set(all[at], pos(at + 1)).unwrap());
        let mut seen = 0;
        let ns = time(|| reader.rows(&world).unwrap().each(|(p, _)| seen += peek(p)));
        sum += seen;
        ns
    });
    per(ns, MEDIUM, sum)
}

fn bevy_filter(one_in: usize) -> Sample {
    let mut world = bevy::World::new();
    let all: Vec<_> = world.spawn_batch(bundles(MEDIUM)).collect();
    let mut reader = SystemState::<bevy::Query<&Pos, bevy::Changed<Pos>>>::new(&mut world);
    let mut sum = 0;
    reader.get(&world).unwrap();
    let ns = least(8, || {
        for at in scattered().take(MEDIUM / one_in) {
            *world.get_mut(all[at]).unwrap() = pos(at + 1);
        }
        let mut seen = 0;
        let ns = time(|| seen = reader.get(&world).unwrap().iter().map(peek).sum());
        sum += seen;
        ns
    });
    per(ns, MEDIUM, sum)
}

#[derive(motes::Component, Clone, PartialEq, Eq, Hash)]
struct Serial(u64);

impl Key for Serial {
    type Component = Self;

    fn of(serial: &Self) -> Self {
        serial.clone()
    }
}

fn look_up(find: impl Fn(&Serial) -> Entity) -> Sample {
    let (keys, mut sum): (Vec<_>, _) = (scattered().map(|at| Serial(at as u64)).collect(), 0);
    let pass = || black_box(keys.iter().map(|key| u64::from(find(key).index())).sum());
    per(least(8, || time(|| sum = pass())), MEDIUM, sum)
}

fn numbered() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let all = world.spawn_batch((0..MEDIUM as u64).map(Serial)).unwrap().into_owned();
    (world, all)
}

fn index() -> Sample {
    let (mut world, _) = numbered();
    world.add_index::<Serial>().unwrap();
    let index = world.index().unwrap();
    look_up(|key| index.get(key)[0])
}

fn hash_map() -> Sample {
    let map: HashMap<_, _> = (0..).map(Serial).zip(numbered().1).collect();
    look_up(|key| map[key])
}
