//! Shell commands in a small world and a large one, in nanoseconds per line. No peer has a shell.
//!
//! The entities are in one branch of the hierarchy, so each line has the same result at either size.
//! An entity comes and goes at the root before each line, as in a running game.

use crate::row::{Row, Sample, least, per, row, time};
use motes::prelude::*;
use motes::shell::SessionOptions;

const LINES: usize = 200;

macro_rules! rows {
    ($($name:literal => $line:literal, $entities:literal;)*) => {
        &[$(row!($name, Motes => command($line, $entities)),)*]
    };
}

pub const ROWS: &[Row] = rows! {
    "shell: get, 10k" => "get camp.scout Spot", 10_000;
    "shell: get, 1M" => "get camp.scout Spot", 1_000_000;
    "shell: ls a scope, 10k" => "ls camp", 10_000;
    "shell: ls a scope, 1M" => "ls camp", 1_000_000;
    "shell: ls the root, 10k" => "ls", 10_000;
    "shell: ls the root, 1M" => "ls", 1_000_000;
};

#[derive(Component, Reflect, Clone, Copy)]
struct Spot {
    x: f32,
    y: f32,
}

fn command(line: &str, entities: usize) -> Sample {
    let (mut world, spot) = (World::new(), Spot { x: 1.0, y: 2.0 });
    let [camp, crowd] =
        ["camp", "crowd"].map(|name| world.spawn_with(&Spawn::new().name(name), spot).unwrap());
    world.spawn_with(&Spawn::new().parent(camp).name("scout"), spot).unwrap();
    for _ in 0..entities {
        world.spawn_with(&Spawn::new().parent(crowd), spot).unwrap();
    }
    let session = world.open_session(&SessionOptions::default()).unwrap();
    let (mut visitor, mut results) = (world.spawn(spot).unwrap(), 0);
    let mut run = || {
        world.despawn(visitor).unwrap();
        visitor = world.spawn(spot).unwrap();
        results += world.run_line(session, line).outputs().count();
    };
    let ns = least(8, || time(|| (0..LINES).for_each(|_| run())));
    assert_eq!(results, 8 * LINES, "{line} fails");
    per(ns, LINES, results as u64)
}
