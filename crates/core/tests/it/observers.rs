//! Observers of one term.

use crate::support::*;
use motes_core::builtin::{CHILD_OF, WILDCARD};
use motes_core::{Disabled, ErrorKind, On, Prefab, Result, Spawn, World, id};

#[test]
fn observers_run_oldest_first() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let doomed = world.observer(On::Add, id::<Hull>()).run(log.events("doomed"))?;
    world.observer(On::Add, id::<Hull>()).run(log.events("old"))?;
    world.despawn(doomed)?;
    world.observer(On::Add, id::<Hull>()).run(log.events("new"))?;
    world.spawn(Hull(1))?;
    assert_eq!(log.take(), ["old Add #1 Hull=1", "new Add #1 Hull=1"]);
    Ok(())
}

#[test]
fn a_late_observer_hears_of_tables_and_bundles_that_exist() -> Result<()> {
    in_each_storage(|world| {
        let (early, log) = (world.spawn(Hull(1))?, Log::new());
        world.observer(On::Add, id::<Hull>()).on(On::Remove).run(log.events(""))?;
        world.spawn(Hull(2))?;
        world.despawn(early)?;
        assert_eq!(log.take(), ["Add #2 Hull=2", "Remove #1 Hull=1"]);
        Ok(())
    })
}

#[test]
fn a_disabled_observer_pauses() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let observer = world.observer(On::Set, id::<Hull>()).name("game.Watch").run(log.events(""))?;
    assert_eq!(world.lookup("game.Watch"), Some(observer));
    world.set_enabled(observer, false)?;
    let ship = world.spawn(Hull(1))?;
    world.set_enabled(observer, true)?;
    world.set(ship, Hull(2))?;
    assert_eq!(log.take(), ["Set #1 Hull=2"]);
    Ok(())
}

#[test]
fn deleting_an_observer_drops_its_closure() -> Result<()> {
    let (mut world, held) = (World::new(), cargo(1));
    let observer = world.observer(On::Set, id::<Hull>()).run(move |_| _ = held.0.get())?;
    world.despawn(observer)?;
    assert_eq!(Counted::live(), 0);
    Ok(())
}

#[test]
fn adding_a_tag_counts_as_on_set() -> Result<()> {
    in_each_storage(|world| {
        let log = Log::new();
        world.observer(On::Set, id::<Asleep>()).run(log.events(""))?;
        let ship = world.spawn(Asleep)?;
        world.set(ship, Asleep)?;
        assert_eq!(log.take(), ["Set #1 Asleep"]);
        Ok(())
    })
}

#[test]
fn a_pair_is_observed_exactly_or_with_any_target() -> Result<()> {
    in_each_storage(|world| {
        let ([ann, bob], log) = (named(world, ["ann", "bob"]), Log::new());
        world.observer(On::Add, (id::<Likes>(), bob)).run(log.events("exact"))?;
        world.observer(On::Add, (id::<Likes>(), WILDCARD)).run(log.events("any"))?;
        world.add(ann, id::<Likes>())?;
        world.add(bob, (id::<Likes>(), ann))?;
        world.add(ann, (id::<Likes>(), bob))?;
        let expected =
            ["any Add bob (Likes,ann)", "exact Add ann (Likes,bob)", "any Add ann (Likes,bob)"];
        assert_eq!(log.take(), expected);
        let flagged = motes_core::Id::of(bob).auto_override();
        refused(world.observer(On::Add, flagged).run(|_| {}), ErrorKind::Invalid, "name a");
        Ok(())
    })
}

#[test]
fn hidden_entities_are_observed_only_on_request() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    world.observer(On::Add, id::<Hull>()).run(log.events("plain"))?;
    world.observer(On::Add, id::<Hull>()).including_hidden().run(log.events("all"))?;
    world.observer(On::Add, id::<Disabled>()).run(log.events("plain"))?;
    world.spawn((Hull(1), Prefab))?;
    world.spawn((Hull(2), Disabled))?;
    let expected = ["all Add #1 Hull=1", "all Add #2 Hull=2", "plain Add #2 flecs.core.Disabled"];
    assert_eq!(log.take(), expected);
    Ok(())
}

#[test]
fn an_observer_writes_at_once_and_its_commands_precede_the_return() -> Result<()> {
    in_each_storage(|world| {
        world.observer(On::Add, id::<Hull>()).run(|event| {
            let ship = event.entity();
            event.get_mut::<Hull>(ship).unwrap().0 += 1;
            let gun = event.commands().spawn_with(&Spawn::new().parent(ship), ());
            event.commands().set(gun, Speed(3));
            assert!(!event.is_alive(gun));
        })?;
        let ship = world.spawn(Hull(1))?;
        let gun = world.children(ship).next().unwrap();
        assert_eq!((world.get(ship), world.get(gun)), (Some(&Hull(2)), Some(&Speed(3))));
        Ok(())
    })
}

#[test]
fn a_deletion_reaches_children_before_their_parents() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let [a, ..] = named(&mut world, ["a", "a.b.c.d"]);
    world.observer(On::Remove, (CHILD_OF, WILDCARD)).run(log.events(""))?;
    world.despawn(a)?;
    let holders: Vec<_> =
        log.take().iter().map(|l| l.split(' ').nth(1).unwrap().to_owned()).collect();
    assert_eq!(holders, ["a.b.c.d", "a.b.c", "a.b"]);
    Ok(())
}

#[test]
fn an_observer_sees_an_instance_whole_and_after_all_hooks() -> Result<()> {
    in_each_storage(|world| {
        let log = Log::new();
        world.configure(id::<Hull>())?.on_set(log.events("hook"))?;
        world.configure(id::<Speed>())?.on_set(log.events("hook"))?;
        let base = world.spawn((Prefab, Hull(60), Speed(2)))?;
        world.spawn_with(&Spawn::new().parent(base).name("gun"), Hull(5))?;
        let seen = log.clone();
        world.observer(On::Set, id::<Speed>()).run(move |event| {
            let (ship, gun) = (event.entity(), event.lookup("ship.gun").unwrap());
            let hulls = [ship, gun].map(|entity| event.get::<Hull>(entity).unwrap().0);
            seen.push(format!("{hulls:?} {:?}", event.value::<Speed>().unwrap()));
        })?;
        log.take();
        world.spawn_with(&Spawn::new().base(base).name("ship"), ())?;
        let mut events = log.take();
        assert_eq!(events.pop().unwrap(), "[60, 5] Speed(2)");
        events.sort();
        assert_eq!(
            events,
            ["hook Set ship Hull=60", "hook Set ship Speed", "hook Set ship.gun Hull=5"]
        );
        Ok(())
    })
}
