//! Writing and reading messages, per message: one system writes them, and another sums them.

use crate::row::{Row, Sample, least, per, row, time};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

const FRAMES: usize = 50;

pub const ROWS: &[Row] = &[
    row!("write and read messages, 10 a frame", Motes => on_motes::<10>(), Bevy => on_bevy::<10>()),
    row!("write and read messages, 10k a frame", Motes => on_motes::<10_000>(), Bevy => on_bevy::<10_000>()),
];

#[derive(motes::Reflect, bevy_ecs::message::Message, Clone)]
struct Hit {
    damage: u32,
    target: u32,
}

fn hits(count: u32) -> impl Iterator<Item = Hit> {
    (0..count).map(|at| Hit { damage: at % 7, target: at })
}

fn add_up<'a>(total: &AtomicU64, hits: impl Iterator<Item = &'a Hit>) {
    total.fetch_add(hits.map(|hit| u64::from(hit.damage ^ hit.target)).sum(), Ordering::Relaxed);
}

fn sample(count: u32, total: &AtomicU64, mut frame: impl FnMut()) -> Sample {
    let ns = least(8, || time(|| (0..FRAMES).for_each(|_| frame())));
    per(ns, FRAMES * count as usize, total.load(Ordering::Relaxed))
}

fn on_motes<const COUNT: u32>() -> Sample {
    let (mut world, total) = (motes::World::new(), Arc::new(AtomicU64::new(0)));
    let sum = total.clone();
    let write = |mut writer: motes::Writer<Hit>| hits(COUNT).for_each(|hit| writer.write(hit));
    world.system("").run(write).unwrap();
    world.system("").run(move |reader: motes::Reader<Hit>| add_up(&sum, reader.iter())).unwrap();
    sample(COUNT, &total, || _ = world.progress(1.0))
}

fn on_bevy<const COUNT: u32>() -> Sample {
    use bevy_ecs::prelude::*;
    let (mut world, total) = (World::new(), Arc::new(AtomicU64::new(0)));
    let sum = total.clone();
    world.init_resource::<Messages<Hit>>();
    let write = |mut writer: MessageWriter<Hit>| hits(COUNT).for_each(|hit| _ = writer.write(hit));
    let read = move |mut reader: MessageReader<Hit>| add_up(&sum, reader.read());
    let mut schedule = Schedule::default();
    schedule.set_executor(bevy_ecs::schedule::SingleThreadedExecutor::new());
    schedule.add_systems((write, read).chain());
    sample(COUNT, &total, || {
        schedule.run(&mut world);
        world.resource_mut::<Messages<Hit>>().update();
    })
}
