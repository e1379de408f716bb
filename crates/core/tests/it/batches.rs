//! Large batches, and look-ups in kept results, beside the plain calls that they stand for.

use crate::support::*;
use motes_core::{Cascade, Component, Entity, Result, Spawn, Up, World, builtin, id};
use std::panic::{AssertUnwindSafe, catch_unwind};

#[derive(Component, Clone, Debug, PartialEq)]
struct Callsign(String);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Manifest([u8; 41]);

type Row = (Entity, Option<Hull>, Option<Callsign>, Option<Manifest>);

fn fleet(size: usize) -> Result<(World, Vec<Entity>)> {
    let mut world = World::new();
    let ship = |at: usize| (Callsign(format!("ship {at}")), Manifest([at as u8; 41]));
    let ships = world.spawn_batch((0..size).map(ship))?.into_owned();
    Ok((world, ships))
}

fn rows_in_order(world: &mut World) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    world.each(
        |(ship, callsign, manifest, hull): (Entity, &Callsign, &Manifest, Option<&Hull>)| {
            rows.push((ship, hull.cloned(), Some(callsign.clone()), Some(*manifest)));
        },
    )?;
    for row in &rows {
        let ship = row.0;
        let read = (world.get(ship).cloned(), world.get(ship).cloned(), world.get(ship).copied());
        assert_eq!(*row, (ship, read.0, read.1, read.2));
    }
    Ok(rows)
}

#[test]
fn large_batches_leave_the_rows_and_the_order_that_single_calls_do() -> Result<()> {
    let mut random = Random(7);
    let ((mut batched, ships), (mut single, _)) = (fleet(900)?, fleet(900)?);
    for round in 0..24 {
        // Runs of neighbours share a table for long; random picks repeat and change tables often.
        let some: Vec<_> = match round % 2 {
            0 => ships[random.below(300)..600 + random.below(300)].to_vec(),
            _ => (0..random.below(700)).map(|_| random.pick(&ships)).collect(),
        };
        let hulls = || some.iter().copied().zip((round..).map(Hull));
        match random.below(4) {
            0 => {
                batched.set_batch(hulls())?;
                hulls().try_for_each(|(ship, hull)| single.set(ship, hull))?;
            }
            1 => {
                batched.set_batch(some.iter().map(|&ship| (ship, Asleep)))?;
                some.iter().try_for_each(|&ship| single.set(ship, Asleep))?;
            }
            _ => {
                let removed = random.pick(&[id::<Hull>(), id::<Asleep>()]);
                batched.remove_batch(&some, removed)?;
                some.iter().try_for_each(|&ship| single.remove(ship, removed))?;
            }
        }
        assert_eq!(rows_in_order(&mut batched)?, rows_in_order(&mut single)?, "round {round}");
    }
    Ok(())
}

#[test]
fn a_batch_whose_iterator_panics_keeps_what_it_had_set() -> Result<()> {
    let ((mut batched, ships), (mut single, _)) = (fleet(40)?, fleet(40)?);
    let hulls = ships.iter().zip(0..).map(|(&ship, at)| {
        assert!(at < 23, "the iterator fails");
        (ship, Hull(at))
    });
    assert!(catch_unwind(AssertUnwindSafe(|| batched.set_batch(hulls))).is_err());
    ships.iter().zip(0..23).try_for_each(|(&ship, at)| single.set(ship, Hull(at)))?;
    assert_eq!(rows_in_order(&mut batched)?, rows_in_order(&mut single)?);
    Ok(())
}

#[test]
fn a_query_finds_each_entity_while_tables_grow_empty_and_appear() -> Result<()> {
    let (mut world, mut ships) = fleet(30)?;
    let mut query = world.query::<(Entity, &Hull, Option<&Speed>)>().build()?;
    let mut random = Random(3);
    for step in 0..600 {
        let ship = random.pick(&ships);
        _ = match random.below(8) {
            0 | 1 => world.set(ship, Hull(step)),
            2 => world.set(ship, Speed(step)),
            3 => world.remove(ship, random.pick(&[id::<Hull>(), id::<Speed>()])),
            4 => world.set_enabled(ship, step % 3 > 0),
            5 => world.despawn(ship),
            _ => world.spawn(Hull(step)).map(|new| ships.push(new)),
        };
        let rows = query.rows(&world)?;
        for &ship in &ships {
            let hull = world.get::<Hull>(ship).filter(|_| world.is_enabled(ship));
            assert_eq!(
                rows.get(ship),
                hull.map(|hull| (ship, hull, world.get(ship))),
                "step {step}"
            );
        }
    }
    Ok(())
}

/// A query with a budget counts its steps, so it takes one entity at a time and no short cut.
#[test]
fn looking_up_a_large_tree_gives_what_a_search_of_each_entity_does() -> Result<()> {
    let (mut world, mut random) = (World::new(), Random(11));
    let scope = world.spawn_with(&Spawn::new().definition().name("scope"), Hull(-1))?;
    let mut nodes = vec![world.spawn(Hull(0))?, scope];
    type Above<'a> = (Entity, &'a Speed, Up<&'a Hull>);
    type ByDepth<'a> = (Entity, &'a Speed, Option<&'a Hull>, Option<Cascade<&'a Hull>>);
    let mut up = world.query::<Above>().build()?;
    let mut slow_up = world.query::<Above>().budget(u64::MAX).build()?;
    let mut cascade = world.query::<ByDepth>().build()?;
    let mut slow_cascade = world.query::<ByDepth>().budget(u64::MAX).build()?;
    for step in 0..500 {
        let (node, other) = (random.pick(&nodes), random.pick(&nodes));
        let below = Spawn::new().parent(other);
        _ = match random.below(12) {
            0 if node != scope => world.add(node, (builtin::CHILD_OF, other)),
            1 if node != scope && step % 5 == 0 => world.despawn(node),
            2 => world.remove(node, id::<Hull>()),
            3 => world.spawn_with(&below.local(), Speed(step)).map(drop),
            4..8 => world.spawn_with(&below, Speed(step)).map(|new| nodes.push(new)),
            _ => world.spawn_with(&below, (Speed(step), Hull(step))).map(|new| nodes.push(new)),
        };
        nodes.retain(|&node| world.is_alive(node));
        let [quick, slow] = [&mut up, &mut slow_up].map(|query| {
            let rows = query.rows(&world).unwrap();
            rows.iter().map(|(node, speed, above)| (node, speed.0, above.0)).collect::<Vec<_>>()
        });
        assert_eq!(quick, slow, "step {step}");
        let [quick, slow] = [&mut cascade, &mut slow_cascade].map(|query| {
            let rows = query.rows(&world).unwrap();
            let read = |it: ByDepth| (it.0, it.1.0, it.2.cloned(), it.3.map(|above| above.0));
            rows.iter().map(read).collect::<Vec<_>>()
        });
        assert_eq!(quick, slow, "step {step}");
    }
    assert!(up.rows(&world)?.len() > 100);
    Ok(())
}
