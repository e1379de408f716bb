//! Saves, through the public API.

mod bad_input;
mod deltas;
mod digests;
mod game;
mod kept_files;
mod levels;
mod random;
mod remap;
mod replays;
mod restoring;
#[cfg(feature = "ggrs")]
mod rollback;
mod scripts;
mod values;

use motes_core::{Component, Entity, Reflect, Spawn, World};
use motes_save::{Encoding, Save, Saves};

const ENCODINGS: [Encoding; 2] = [Encoding::Binary, Encoding::Json];

#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
struct Position(f32);

#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
struct Health {
    points: i32,
}

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
struct Knows {
    all: Vec<Entity>,
}

#[derive(Component, Reflect, Clone, Copy)]
struct Angry;

#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Exclusive))]
struct Hunts;

/// A world that knows the types above.
fn world() -> World {
    let mut world = World::new();
    world.component::<Position>().unwrap();
    world.component::<Health>().unwrap();
    world.component::<Knows>().unwrap();
    world.component::<Angry>().unwrap();
    world.component::<Hunts>().unwrap();
    world
}

/// The entity at a path, made if need be.
fn at(world: &mut World, path: &str) -> Entity {
    world.ensure_path(Entity::NULL, path, &Spawn::new()).unwrap()
}

fn place(world: &mut World, path: &str, position: f32) -> Entity {
    let entity = at(world, path);
    world.set(entity, Position(position)).unwrap();
    entity
}

fn position(world: &World, path: &str) -> Option<f32> {
    world.get::<Position>(world.lookup(path)?).map(|it| it.0)
}

/// The world's save, after a trip through an encoding that must not change it.
#[track_caller]
fn through(world: &World, encoding: Encoding) -> Save {
    let bytes = world.save().unwrap().to_bytes(encoding).unwrap();
    let save = Save::from_bytes(&bytes).unwrap();
    assert!(save.to_bytes(encoding).unwrap() == bytes);
    save
}

fn json(world: &World) -> String {
    String::from_utf8(world.save().unwrap().to_bytes(Encoding::Json).unwrap()).unwrap()
}

#[track_caller]
fn assert_fails<T>(result: motes_core::Result<T>, cause: &str) {
    let error = result.map(drop).expect_err(cause).to_string();
    assert!(error.contains(cause), "{error}");
}
