//! What a snapshot holds, the events of restoring one, and when it is refused.

use crate::support::*;
use motes_core::builtin::{self, ON_UPDATE};
use motes_core::{Component, Entity, ErrorKind, On, Primitive, Reflect, Result, Snapshot, Spawn};
use motes_core::{Trait, Type, World, id};

#[derive(Component, Reflect)]
struct Body(i32);

/// Logs each event of `Body`, and whether a restore caused it.
fn watch_bodies(world: &mut World) -> Result<Log> {
    let log = Log::new();
    let seen = log.clone();
    world.observer(On::Add, id::<Body>()).on(On::Set).on(On::Remove).run(move |event| {
        let (path, body) = (event.path(event.entity()), event.value::<Body>().unwrap());
        let cause = if event.is_restore() { "" } else { " in play" };
        seen.push(format!("{:?} {path}={}{cause}", event.kind(), body.0));
    })?;
    Ok(log)
}

#[test]
fn a_deleted_family_returns_under_its_old_handles() -> Result<()> {
    in_each_storage(|world| {
        let [fleet, ship, tug, fan] = named(world, ["fleet", "fleet.ship", "fleet.tug", "fan"]);
        world.set(ship, (cargo(1), Asleep))?;
        world.set_alias(ship, "flagship")?;
        world.set_id(fan, (id::<Hull>(), ship), Hull(2))?;
        let snapshot = world.snapshot()?;
        world.despawn(fleet)?;
        world.spawn_batch((0..5).map(cargo))?;
        world.restore(&snapshot)?;
        assert!(world.children(fleet).eq([ship, tug]) && world.has(ship, id::<Asleep>()));
        assert_eq!([world.lookup("fleet.ship"), world.lookup("flagship")], [Some(ship); 2]);
        assert_eq!(world.get_id(fan, (id::<Hull>(), ship)), Some(&Hull(2)));
        assert_eq!((world.get(ship), world.count(id::<Cargo>())), (Some(&cargo(1)), 1));
        Ok(())
    })
}

#[test]
fn singletons_time_and_switches_are_rolled_back() -> Result<()> {
    in_each_storage(|world| {
        let system = world.system("").run(|hull: &mut Hull| hull.0 += 1)?;
        world.set_singleton(Hull(0))?;
        world.set_singleton(cargo(1))?;
        world.progress(0.5);
        let (snapshot, time) = (world.snapshot()?, world.time());
        world.set_time_scale(2.0)?;
        world.progress(0.5);
        world.remove_all(id::<Cargo>())?;
        world.set_singleton(Speed(1))?;
        world.set_enabled(system, false)?;
        world.set_enabled(ON_UPDATE, false)?;
        world.restore(&snapshot)?;
        assert_eq!((world.time(), world.singleton()), (time, Some(&Hull(1))));
        assert_eq!((world.singleton(), world.singleton::<Speed>()), (Some(&cargo(1)), None));
        assert!(world.is_enabled(system) && world.is_enabled(ON_UPDATE));
        Ok(())
    })
}

#[test]
fn a_simulated_relationship_returns_with_its_traits_and_observers() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let [ann, bob, aims] = named(&mut world, ["ann", "bob", "aims"]);
    world.add(aims, builtin::EXCLUSIVE)?;
    world.add(ann, (aims, ann))?;
    world.observer(On::Add, (aims, builtin::WILDCARD)).run(log.events(""))?;
    let snapshot = world.snapshot()?;
    world.despawn(aims)?;
    world.shrink();
    world.restore(&snapshot)?;
    world.add(ann, (aims, bob))?;
    assert!(world.targets(ann, aims).eq([bob]));
    assert_eq!(log.take(), ["Add ann (aims,ann)", "Add ann (aims,bob)"]);
    Ok(())
}

#[test]
fn a_restore_sends_marked_events_for_what_differs() -> Result<()> {
    let mut world = World::new();
    let all @ [_, changed, lost] = named(&mut world, ["same", "changed", "lost"]);
    all.into_iter().try_for_each(|entity| world.set(entity, Body(1)))?;
    let snapshot = world.snapshot()?;
    world.set(changed, Body(2))?;
    world.despawn(lost)?;
    let log = watch_bodies(&mut world)?;
    world.spawn_with(&Spawn::new().name("new"), Body(3))?;
    assert_eq!(log.take(), ["Add new=3 in play", "Set new=3 in play"]);
    world.restore(&snapshot)?;
    assert_eq!(log.take(), ["Remove new=3", "Add lost=1", "Set changed=1", "Set lost=1"]);
    world.restore(&snapshot)?;
    assert!(log.take().is_empty());
    Ok(())
}

#[test]
fn only_what_callbacks_do_to_local_things_lasts() -> Result<()> {
    let mut world = World::new();
    give_traits::<Cargo>(&mut world, &[Trait::Local])?;
    let [bystander, lost] = named(&mut world, ["bystander", "lost"]);
    world.set_singleton(Hull(0))?;
    world.set(bystander, (Body(1), cargo(1)))?;
    world.set(lost, Body(2))?;
    let snapshot = world.snapshot()?;
    world.despawn(lost)?;
    let new = world.spawn_with(&Spawn::new().name("new"), Body(3))?;
    let log = watch_bodies(&mut world)?;
    world.observer(On::Add, id::<Body>()).on(On::Remove).run(move |event| {
        let entity = event.entity();
        event.singleton_mut::<Hull>().unwrap().0 += 100;
        event.commands().set(entity, (cargo(5), Speed(5)));
        event.commands().despawn(bystander);
        event.commands().remove(bystander, id::<Body>());
        event.commands().spawn(Body(4));
    })?;
    world.restore(&snapshot)?;
    assert_eq!(log.take(), ["Remove new=3", "Add lost=2", "Set lost=2"]);
    assert_eq!((world.singleton(), world.count(id::<Speed>())), (Some(&Hull(0)), 0));
    assert_eq!([bystander, lost].map(|e| world.get(e)), [Some(&cargo(1)), Some(&cargo(5))]);
    assert_eq!((world.count(id::<Body>()), world.spawn(())?.index()), (2, new.index().max(3)));
    Ok(())
}

#[test]
fn an_empty_or_foreign_snapshot_is_refused() -> Result<()> {
    let (mut world, mut other) = (World::new(), World::new());
    let mut snapshot = Snapshot::default();
    refused(world.restore(&snapshot), ErrorKind::Invalid, "is empty");
    other.spawn(Speed(1))?;
    other.snapshot_into(&mut snapshot)?;
    refused(world.restore(&snapshot), ErrorKind::Invalid, "another world");

    let ship = world.spawn(cargo(2))?;
    world.snapshot_into(&mut snapshot)?;
    world.despawn(ship)?;
    world.restore(&snapshot)?;
    assert_eq!(world.get(ship), Some(&cargo(2)));
    Ok(())
}

#[test]
fn a_snapshot_that_failed_is_empty() -> Result<()> {
    #[derive(Component)]
    struct Socket(());

    let mut world = World::new();
    let mut snapshot = world.snapshot()?;
    world.spawn(Socket(()))?;
    refused(world.snapshot_into(&mut snapshot), ErrorKind::Type, "Socket");
    refused(world.restore(&snapshot), ErrorKind::Invalid, "is empty");
    Ok(())
}

#[test]
fn a_snapshot_is_refused_once_a_definition_that_it_needs_has_changed() -> Result<()> {
    let changes: [fn(&mut World, Entity) -> Result<()>; 5] = [
        World::despawn,
        |world, by| world.define_type(by, Type::vector("Route", Primitive::F32.ty())?),
        |world, by| world.add(by, builtin::PARTITION),
        |world, by| world.add(by, builtin::LOCAL),
        |world, by| world.add(by, builtin::ACYCLIC),
    ];
    for change in changes {
        let mut world = World::new();
        let (ship, by) = (world.spawn(())?, world.spawn_with(&Spawn::new().definition(), ())?);
        world.add(ship, (by, ship))?;
        let snapshot = world.snapshot()?;
        world.despawn(ship)?;
        change(&mut world, by)?;
        refused(world.restore(&snapshot), ErrorKind::Invalid, "deleted or redefined");
        assert!(!world.is_alive(ship));
    }
    Ok(())
}

#[test]
fn a_snapshot_is_refused_once_the_target_of_its_pair_has_become_a_type() -> Result<()> {
    in_each_storage(|world| {
        let (ship, route) = (world.spawn(())?, world.spawn_with(&Spawn::new().definition(), ())?);
        world.add(ship, (id::<Likes>(), route))?;
        let snapshot = world.snapshot()?;
        world.despawn(ship)?;
        world.define_type(route, Type::vector("Route", Primitive::F32.ty())?)?;
        refused(world.restore(&snapshot), ErrorKind::Invalid, "deleted or redefined");
        Ok(())
    })
}

#[test]
fn a_snapshot_is_neither_taken_nor_restored_while_commands_wait() -> Result<()> {
    let mut world = World::new();
    let snapshot = world.snapshot()?;
    let taken = world.defer(|commands| commands.run(|world| world.snapshot().map(drop)));
    refused(taken, ErrorKind::Forbidden, "while commands are queued");
    let restored = world.defer(|commands| commands.run(move |world| world.restore(&snapshot)));
    refused(restored, ErrorKind::Forbidden, "while commands are queued");
    Ok(())
}
