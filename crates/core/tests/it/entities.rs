//! Handles, spawning, and operations on many entities.

use crate::support::*;
use motes_core::builtin::{self, WILDCARD};
use motes_core::{Entity, ErrorKind, Id, Result, Spawn, World, id};

#[test]
fn a_stale_handle_reads_as_absent() -> Result<()> {
    in_each_storage(|world| {
        let old = world.spawn(Hull(1))?;
        world.despawn(old)?;
        let new = world.spawn_with(&Spawn::new().name("new"), Hull(2))?;
        world.add(new, (id::<Likes>(), new))?;
        assert_eq!((new.index(), new.generation()), (old.index(), old.generation() + 1));
        assert!(!world.is_alive(old) && !world.has(old, id::<Hull>()) && world.ids(old).is_empty());
        assert!(world.get::<Hull>(old).is_none() && world.get_mut::<Hull>(old).is_none());
        assert!(!world.has(new, (id::<Likes>(), old)));
        assert_eq!((world.name(old), world.target(old, id::<Likes>())), (None, None));
        Ok(())
    })
}

#[test]
fn a_stale_handle_fails_on_writes() -> Result<()> {
    in_each_storage(|world| {
        let old = world.spawn(())?;
        world.despawn(old)?;
        let new = world.spawn(())?;
        let attempts = [
            world.set(old, cargo(1)),
            world.set(old, (Hull(1), cargo(1))),
            world.add(old, id::<Asleep>()),
            world.add(new, old),
            world.add(new, (id::<Likes>(), old)),
            world.remove(old, id::<Hull>()),
            world.take::<Hull>(old).map(drop),
            world.clear(old),
            world.set_name(old, "old"),
            world.spawn_with(&Spawn::new().parent(old), cargo(1)).map(drop),
            world.spawn_with(&Spawn::new().base(old), ()).map(drop),
        ];
        attempts.into_iter().for_each(|attempt| refused(attempt, ErrorKind::Dead, "not alive"));
        assert!(world.ids(new).is_empty());
        Ok(())
    })
}

#[test]
fn deleting_again_does_nothing() -> Result<()> {
    let mut world = World::new();
    let old = world.spawn(())?;
    world.despawn(old)?;
    let new = world.spawn(())?;
    world.despawn_batch(&[old, old, Entity::NULL])?;
    world.despawn(old)?;
    assert!(world.is_alive(new));
    assert_ne!(world.spawn(())?.index(), new.index());
    Ok(())
}

#[test]
fn made_up_handles_are_not_alive() -> Result<()> {
    let mut world = World::new();
    let real = world.spawn(Hull(1))?;
    for bits in [0, 2, (1 << 30) - 1, (1 << 31) - 1, 1 << 31, (1 << 31) + 1, 1 << 32 | 1, u64::MAX]
    {
        let fake = Entity::from_bits(bits);
        assert!(!world.is_alive(fake) && !world.has(real, (fake, fake)));
        assert!(world.get::<Hull>(fake).is_none() && world.owners(fake).is_empty());
        assert!(world.add(fake, real).is_err() && world.add(real, (real, fake)).is_err());
        assert_eq!(world.descendants(fake, builtin::CHILD_OF).count(), 0);
        world.despawn(fake)?;
    }
    assert_eq!(Entity::from_bits(real.to_bits()), real);
    Ok(())
}

#[test]
fn a_bundle_may_nest_and_its_later_value_counts() -> Result<()> {
    in_each_storage(|world| {
        let ship = world.spawn((cargo(1), (Hull(2), (Asleep,)), cargo(3)))?;
        assert_eq!((world.get(ship), world.get(ship)), (Some(&cargo(3)), Some(&Hull(2))));
        world.set(ship, (cargo(4), Speed(5), cargo(6), Speed(7)))?;
        assert_eq!((world.get(ship), world.get(ship)), (Some(&cargo(6)), Some(&Speed(7))));
        assert_eq!((world.ids(ship).len(), Counted::live()), (4, 1));
        Ok(())
    })
}

#[test]
fn a_batch_gets_the_handles_that_single_spawns_would() -> Result<()> {
    let prepared = || -> Result<World> {
        let mut world = World::new();
        let old = world.spawn_batch([(); 5])?.into_owned();
        world.despawn_batch(&[old[3], old[1]]).map(|()| world)
    };
    let (mut batched, mut single) = (prepared()?, prepared()?);
    let ships = batched.spawn_batch((0..6).map(Hull))?.into_owned();
    for (number, ship) in (0..).zip(ships) {
        assert_eq!((single.spawn(Hull(number))?, batched.get(ship)), (ship, Some(&Hull(number))));
    }
    Ok(())
}

/// Promises one length, and gives another. After its end it starts again.
struct Liar {
    promised: usize,
    left: i32,
}

impl Iterator for Liar {
    type Item = Cargo;

    fn next(&mut self) -> Option<Cargo> {
        self.left -= 1;
        (self.left != -1).then(|| cargo(self.left))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.promised, Some(self.promised))
    }
}

#[test]
fn a_batch_is_as_long_as_its_iterator_really_is() -> Result<()> {
    in_each_storage(|world| {
        for promised in [0, 2, 5, 1000] {
            let spawned = world.spawn_batch(Liar { promised, left: 5 })?.into_owned();
            let numbers = spawned.iter().map(|&e| world.get::<Cargo>(e).unwrap().0.get());
            assert_eq!(numbers.collect::<Vec<_>>(), [4, 3, 2, 1, 0]);
        }
        assert_eq!(world.count(id::<Cargo>()), 20);
        Ok(())
    })
}

#[test]
fn room_for_too_many_is_refused() {
    let mut world = World::new();
    refused(world.reserve::<Hull>(usize::MAX), ErrorKind::Limit, "no room");
    refused(world.spawn_batch(Liar { promised: usize::MAX, left: 5 }), ErrorKind::Limit, "no room");
    assert_eq!(world.count(id::<Cargo>()), 0);
}

#[test]
fn reserving_and_shrinking_keep_values_and_order() -> Result<()> {
    in_each_storage(|world| {
        let ships = world.spawn_batch((0..100).map(cargo))?.into_owned();
        world.despawn_batch(&ships[..90])?;
        let order: Vec<_> = world.entities().collect();
        world.reserve::<Cargo>(10_000)?;
        world.shrink();
        assert!(world.entities().eq(order));
        assert_eq!(world.get(ships[95]), Some(&cargo(95)));
        world.spawn(cargo(0)).map(drop)
    })
}

#[test]
fn clearing_keeps_the_name_and_the_family() -> Result<()> {
    in_each_storage(|world| {
        let [fleet, ship, gun] = named(world, ["fleet", "fleet.ship", "fleet.ship.gun"]);
        world.set(ship, (cargo(1), Asleep))?;
        world.add(ship, (id::<Likes>(), gun))?;
        world.clear(ship)?;
        assert_eq!(world.ids(ship), [Id::pair(builtin::CHILD_OF, fleet)]);
        assert_eq!((world.lookup("fleet.ship.gun"), Counted::live()), (Some(gun), 0));
        Ok(())
    })
}

#[test]
fn a_disabled_entity_is_readable_but_hidden_from_queries() -> Result<()> {
    let mut world = World::new();
    let ship = world.spawn(Hull(1))?;
    let mut hulls = world.query::<&Hull>().build()?;
    world.set_enabled(ship, false)?;
    assert!(!world.is_enabled(ship) && hulls.rows(&world)?.is_empty());
    assert_eq!(world.get(ship), Some(&Hull(1)));
    world.set_enabled(ship, true)?;
    assert_eq!(hulls.rows(&world)?.len(), 1);
    Ok(())
}

#[test]
fn holders_are_counted_stripped_and_deleted_by_id_or_wildcard() -> Result<()> {
    in_each_storage(|world| {
        let [ann, bob, cat, hates] = named(world, ["ann", "bob", "cat", "hates"]);
        let likes = world.component::<Likes>()?;
        for (source, pair) in [(ann, (likes, bob)), (ann, (likes, cat)), (bob, (hates, cat))] {
            world.add(source, pair)?;
        }
        let patterns = [(likes, bob), (likes, WILDCARD), (WILDCARD, cat), (WILDCARD, ann)];
        assert_eq!(patterns.map(|pattern| world.count(pattern)), [1, 1, 2, 0]);
        world.remove_all((WILDCARD, cat))?;
        assert_eq!((world.ids(ann), world.ids(bob)), (vec![Id::pair(likes, bob)], vec![]));
        world.despawn_all((likes, WILDCARD))?;
        assert_eq!([ann, bob].map(|entity| world.is_alive(entity)), [false, true]);
        Ok(())
    })
}

#[test]
fn no_entity_can_hold_a_wildcard() -> Result<()> {
    let mut world = World::new();
    let ann = world.spawn(())?;
    refused(world.add(ann, (ann, WILDCARD)), ErrorKind::Invalid, "wildcard");
    refused(world.add(ann, builtin::ANY), ErrorKind::Invalid, "wildcard");
    refused(world.spawn_with(&Spawn::new().parent(WILDCARD), ()), ErrorKind::Invalid, "wildcard");
    Ok(())
}

#[test]
fn built_in_entities_and_rust_types_are_permanent() -> Result<()> {
    let mut world = World::new();
    for entity in [builtin::CHILD_OF, builtin::FLECS, world.component::<Hull>()?] {
        refused(world.despawn(entity), ErrorKind::Forbidden, "can't be deleted");
        refused(world.clear(entity), ErrorKind::Forbidden, "can't be cleared");
        refused(world.set_name(entity, "other"), ErrorKind::Forbidden, "can't be renamed");
    }
    refused(world.despawn_all(WILDCARD), ErrorKind::Forbidden, "built in");
    refused(world.remove_all(builtin::EXCLUSIVE), ErrorKind::Forbidden, "built in");
    Ok(())
}

#[test]
fn a_world_moves_between_threads() -> Result<()> {
    let mut world = World::new();
    let ship = world.spawn(Hull(7))?;
    let hull = std::thread::spawn(move || world.get::<Hull>(ship).copied()).join().unwrap();
    assert_eq!(hull, Some(Hull(7)));
    Ok(())
}
