//! A frame allocates nothing once its tables and buffers have grown.

use crate::support::*;
use motes_core::{
    Cascade, Changed, Commands, Component, Entity, On, Prefab, Result, Rows, Spawn, Term, World,
    builtin, id, var,
};

#[derive(Component)]
struct Escorts;

/// Each frame, some ships of a fleet in squadrons are replaced and some are tagged.
fn assert_steady(prepare: impl FnOnce(&mut World, &[Entity]) -> Result<()>) -> Result<()> {
    let mut world = World::new();
    let leaders = world.spawn_batch((0..8).map(|at| (Hull(at), Asleep)))?.into_owned();
    for at in 0..80 {
        let leader = leaders[at as usize % 8];
        let how = Spawn::new().parent(leader).with((id::<Escorts>(), leader));
        world.spawn_with(&how, (Hull(at), Speed(0)))?;
        world.spawn(Speed(at % 10))?;
    }
    world.system("Churn").each(
        |(ship, age, hull): (Entity, &mut Speed, Option<&Hull>), mut commands: Commands| {
            age.0 = (age.0 + 1) % 10;
            match (age.0, hull) {
                (5, _) => commands.add(ship, id::<Asleep>()),
                (0, Some(_)) => commands.remove(ship, id::<Asleep>()),
                (0, None) => {
                    commands.despawn(ship);
                    commands.spawn(Speed(0));
                }
                _ => {}
            }
        },
    )?;
    prepare(&mut world, &leaders)?;
    (0..60).for_each(|_| _ = world.progress(0.1));
    let counted = allocation_counter::measure(|| (0..30).for_each(|_| _ = world.progress(0.1)));
    assert_eq!(counted.count_total, 0);
    Ok(())
}

#[test]
fn loops_look_ups_filters_and_observers() -> Result<()> {
    assert_steady(|world, leaders| {
        let leader = leaders[0];
        world.system("").each(move |speed: &Speed, mut hulls: Rows<&mut Hull>| {
            hulls.get_mut(leader).unwrap().0 = speed.0;
        })?;
        world.system("").each(|(hull, _): (&mut Hull, Changed<Speed>)| hull.0 += 1)?;
        world.observer(On::Add, id::<Asleep>()).run(|_| {}).map(drop)
    })
}

#[test]
fn a_cascade_while_entities_change_parents() -> Result<()> {
    assert_steady(|world, leaders| {
        let (child, parents, mut turn) = (world.spawn(Hull(0))?, [leaders[0], leaders[1]], 0);
        world.system("").run(move |mut commands: Commands| {
            turn = 1 - turn;
            commands.add(child, (builtin::CHILD_OF, parents[turn]));
        })?;
        let inherit = |(hull, above): (&mut Hull, Cascade<&Hull>)| hull.0 = above.0;
        world.system("").each(inherit).map(drop)
    })
}

#[test]
fn a_join() -> Result<()> {
    assert_steady(|world, _| {
        let escorts = Term::pair(id::<Escorts>(), var("leader"));
        let sleeps = Term::new(id::<Asleep>()).source(var("leader"));
        world.system("").terms([escorts, sleeps]).each(|hull: &mut Hull| hull.0 += 1).map(drop)
    })
}

#[test]
fn instances_and_children_that_come_and_go() -> Result<()> {
    assert_steady(|world, leaders| {
        let base = world.spawn((Hull(3), Prefab))?;
        world.spawn_with(&Spawn::new().parent(base), Hull(1))?;
        let (leader, mut last) = (leaders[0], [Entity::NULL; 2]);
        world.system("").each(|hull: &mut Hull| hull.0 += 1)?;
        let respawn = move |mut commands: Commands| {
            last.into_iter().for_each(|old| commands.despawn(old));
            last[0] = commands.spawn_with(&Spawn::new().base(base), ());
            last[1] = commands.spawn_with(&Spawn::new().parent(leader), Hull(2));
        };
        world.system("").run(respawn).map(drop)
    })
}
