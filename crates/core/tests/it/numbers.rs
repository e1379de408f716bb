//! Reading one member down a table.

use motes_core::{Component, Entity, Reflect, Result, Spawn, World, id};

#[derive(Component, Reflect, Clone)]
#[motes(traits(Inherit))]
struct Cargo {
    label: String,
    tons: f32,
    crates: i16,
}

#[derive(Component, Reflect, Clone)]
#[motes(traits(Sparse))]
struct Berth {
    number: u8,
}

fn cargo(crates: i16) -> Cargo {
    Cargo { label: "ore".into(), tons: f32::from(crates) / 2.0, crates }
}

fn all<C: Component>(world: &World, from: Entity, member: usize) -> Option<Vec<f64>> {
    let numbers = world.numbers(from, id::<C>(), member)?;
    Some((0..).map_while(|row| numbers.get(row)).collect())
}

#[test]
fn numbers_run_to_the_end_of_the_table() -> Result<()> {
    let mut world = World::new();
    let ships = world.spawn_batch([1, 2, -3].map(cargo))?.to_vec();
    assert_eq!(all::<Cargo>(&world, ships[0], 1), Some(vec![0.5, 1.0, -1.5]));
    assert_eq!(all::<Cargo>(&world, ships[1], 2), Some(vec![2.0, -3.0]));
    assert_eq!(all::<Cargo>(&world, ships[0], 0), Some(vec![]));
    assert_eq!(all::<Cargo>(&world, ships[0], 3), None);
    assert_eq!(all::<Berth>(&world, ships[0], 0), None);
    Ok(())
}

#[test]
fn an_inherited_number_repeats_and_a_sparse_one_stands_alone() -> Result<()> {
    let mut world = World::new();
    let base = world.spawn(cargo(7))?;
    let first = world.spawn_with(&Spawn::new().base(base), Berth { number: 1 })?;
    world.spawn_with(&Spawn::new().base(base), Berth { number: 2 })?;
    assert_eq!(all::<Cargo>(&world, first, 2), Some(vec![7.0, 7.0]));
    assert_eq!(all::<Berth>(&world, first, 0), Some(vec![1.0]));
    Ok(())
}
