//! Claimed handles, and id ranges.

use crate::support::*;
use motes_core::{Entity, ErrorKind, MAX_CHOSEN_INDEX, Result, Spawn, World};
use std::collections::BTreeMap;

fn handle(index: u32, generation: u32) -> Entity {
    Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
}

fn claim(world: &mut World, entity: Entity) -> Result<Entity> {
    world.spawn_with(&Spawn::new().claim(entity), Hull(1))
}

#[test]
fn a_handle_is_claimed_if_its_index_is_free_and_other_spawns_go_around_it() -> Result<()> {
    let mut world = World::new();
    assert_eq!(claim(&mut world, handle(3, 7))?, handle(3, 7));
    refused(claim(&mut world, handle(3, 8)), ErrorKind::Conflict, "#3");
    assert_eq!(*world.spawn_batch([(); 4])?, [1, 2, 4, 5].map(|index| handle(index, 0)));
    world.despawn_batch(&[handle(3, 7), handle(1, 0)])?;
    claim(&mut world, handle(1, 4))?;
    assert_eq!(*world.spawn_batch([(); 2])?, [handle(3, 8), handle(6, 0)]);
    Ok(())
}

#[test]
fn a_refused_spawn_keeps_no_handle() -> Result<()> {
    let mut world = World::new();
    world.add_id_range(10..12)?;
    named(&mut world, ["taken"]);
    let taken = Spawn::new().name("taken");
    for how in [taken.clone().claim(handle(3, 0)), taken.in_range(10..12)] {
        refused(world.spawn_with(&how, ()), ErrorKind::NameTaken, "taken");
    }
    refused(claim(&mut world, Entity::NULL), ErrorKind::Invalid, "#0");
    refused(claim(&mut world, motes_core::builtin::PREFAB), ErrorKind::Invalid, "simulation");
    refused(claim(&mut world, handle(MAX_CHOSEN_INDEX, 0)), ErrorKind::Limit, "limit");
    let local = Spawn::new().local().claim(handle(2, 0));
    refused(world.spawn_with(&local, ()), ErrorKind::Invalid, "simulated");
    assert_eq!(*world.spawn_batch([(); 3])?, [2, 3, 4].map(|index| handle(index, 0)));
    assert_eq!(world.spawn_with(&Spawn::new().in_range(10..12), ())?, handle(10, 0));
    Ok(())
}

#[test]
fn a_range_has_its_own_free_list_and_can_be_full() -> Result<()> {
    let (mut world, ours) = (World::new(), Spawn::new().in_range(2..4));
    refused(world.spawn_with(&ours, ()), ErrorKind::Missing, "2..4");
    world.add_id_range(2..4)?;
    world.add_id_range(2..4)?;
    refused(world.add_id_range(3..9), ErrorKind::Conflict, "3..9");
    refused(world.add_id_range(0..1), ErrorKind::Invalid, "0..1");
    refused(world.add_id_range(9..u32::MAX), ErrorKind::Limit, "end by");
    let (first, second) = (world.spawn_with(&ours, ())?, world.spawn_with(&ours, ())?);
    refused(world.spawn_with(&ours, ()), ErrorKind::Limit, "full");
    world.despawn(first)?;
    assert_eq!([second, world.spawn(())?, world.spawn(())?], [3, 1, 4].map(|it| handle(it, 0)));
    assert_eq!(world.spawn_with(&ours, ())?, handle(2, 1));
    Ok(())
}

#[test]
fn a_queued_spawn_chooses_at_once() -> Result<()> {
    let mut world = World::new();
    let errors = errors_of(&mut world);
    world.add_id_range(5..6)?;
    let hows = [Spawn::new().claim(handle(1, 3)), Spawn::new().in_range(5..6)];
    let spawned = world.defer(|commands| [0, 1, 1].map(|at| commands.spawn_with(&hows[at], ())))?;
    assert_eq!(spawned, [handle(1, 3), handle(5, 0), Entity::NULL]);
    assert_eq!(
        (spawned.map(|it| world.is_alive(it)), errors.take().len()),
        ([true, true, false], 1)
    );
    Ok(())
}

/// Returns what each random step gave, and checks that against a map of the live entities.
fn play(world: &mut World, mut random: Random) -> Vec<Option<Entity>> {
    let simulated = world.entities().filter(|entity| !entity.is_local());
    let mut live: BTreeMap<_, _> = simulated.map(|entity| (entity.index(), entity)).collect();
    let step = |_| {
        let (index, start) = (1 + random.below(60) as u32, 10 * (1 + random.below(5) as u32));
        let spawned = match random.below(8) {
            0 => return world.add_id_range(start..start + 5).ok().map(|()| handle(start, 0)),
            1..3 => return live.remove(&index).inspect(|&it| world.despawn(it).unwrap()),
            3..5 => {
                let claimed = claim(world, handle(index, 9)).ok();
                assert_eq!(claimed.is_some(), !live.contains_key(&index));
                claimed
            }
            5 => {
                let spawned = world.spawn_with(&Spawn::new().in_range(start..start + 5), ()).ok();
                spawned.inspect(|it| assert!((start..start + 5).contains(&it.index())))
            }
            _ => Some(world.spawn_batch([()]).unwrap()[0]),
        };
        spawned.inspect(|&it| assert_eq!(live.insert(it.index(), it), None))
    };
    (0..40).map(step).collect()
}

#[test]
fn a_restored_world_hands_out_the_same_handles() -> Result<()> {
    for seed in 0..50 {
        let mut world = World::new();
        play(&mut world, Random(seed));
        let (snapshot, future) = (world.snapshot()?, play(&mut world, Random(!seed)));
        play(&mut world, Random(seed << 8));
        world.restore(&snapshot)?;
        assert_eq!(play(&mut world, Random(!seed)), future);
    }
    Ok(())
}
