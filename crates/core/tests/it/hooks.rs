//! Which operation sends which events, to hooks and then to observers.

use crate::support::*;
use motes_core::builtin::WILDCARD;
use motes_core::{Entity, ErrorKind, On, Result, Spawn, Trait, World, id};

/// Logs each event of `Hull` twice, and returns an entity named `ship`.
fn watch_hull(world: &mut World) -> Result<(Entity, Log)> {
    let log = Log::new();
    let all = world.observer(On::Add, id::<Hull>()).on(On::Set).on(On::Remove);
    all.run(log.events("observer"))?;
    let mut config = world.configure(id::<Hull>())?;
    config.on_add(log.events("hook"))?;
    config.on_set(log.events("hook"))?;
    config.on_remove(log.events("hook"))?;
    Ok((named(world, ["ship"])[0], log))
}

fn to_both(events: &[&str]) -> Vec<String> {
    events.iter().flat_map(|event| [format!("hook {event}"), format!("observer {event}")]).collect()
}

#[test]
fn adding_sends_on_add_if_it_was_not_owned() -> Result<()> {
    in_each_storage(|world| {
        let (ship, log) = watch_hull(world)?;
        world.get_or_add::<Hull>(ship)?.0 = 4;
        assert_eq!(log.take(), to_both(&["Add ship Hull=0"]));
        world.add(ship, id::<Hull>())?;
        assert_eq!((world.get_or_add::<Hull>(ship)?.0, log.take().len()), (4, 0));
        Ok(())
    })
}

#[test]
fn the_first_set_sends_on_add_and_on_set_with_the_given_value() -> Result<()> {
    in_each_storage(|world| {
        let (ship, log) = watch_hull(world)?;
        world.set(ship, Hull(5))?;
        assert_eq!(log.take(), to_both(&["Add ship Hull=5", "Set ship Hull=5"]));
        world.spawn_batch([Hull(6)])?;
        assert_eq!(log.take(), to_both(&["Add #2 Hull=6", "Set #2 Hull=6"]));
        Ok(())
    })
}

#[test]
fn the_whole_bundle_is_in_place_for_the_first_event() -> Result<()> {
    in_each_storage(|world| {
        let (log, how) = (Log::new(), Spawn::new().name("ship"));
        let seen = log.clone();
        world.configure(id::<Hull>())?.on_add(move |event| {
            seen.push((event.path(event.entity()), event.get::<Speed>(event.entity()).copied()));
        })?;
        let ship = world.spawn_with(&how, (Hull(1), Speed(2)))?;
        world.remove(ship, id::<Hull>())?;
        world.set(ship, (Hull(1), Speed(3)))?;
        assert_eq!(log.take(), [2, 3].map(|speed| ("ship".into(), Some(Speed(speed)))));
        Ok(())
    })
}

#[test]
fn a_later_set_shows_both_values_and_sends_on_set_even_if_they_are_equal() -> Result<()> {
    in_each_storage(|world| {
        let (ship, log) = watch_hull(world)?;
        let replaced = log.clone();
        world.configure(id::<Hull>())?.on_replace(move |event| {
            let new = event.incoming().and_then(|value| value.downcast::<Hull>());
            replaced.push(format!("{:?} to {:?}", event.value::<Hull>().unwrap(), new.unwrap()));
        })?;
        world.set(ship, Hull(1))?;
        assert_eq!(log.take().len(), 4);
        world.set(ship, Hull(2))?;
        assert_eq!(
            log.take(),
            ["Hull(1) to Hull(2)", "hook Set ship Hull=2", "observer Set ship Hull=2"]
        );
        world.set(ship, (Hull(2), Asleep))?;
        assert_eq!(
            log.take(),
            ["Hull(2) to Hull(2)", "hook Set ship Hull=2", "observer Set ship Hull=2"]
        );
        Ok(())
    })
}

#[test]
fn a_write_through_a_reference_is_silent_until_modified() -> Result<()> {
    in_each_storage(|world| {
        let (ship, log) = watch_hull(world)?;
        refused(world.modified(ship, id::<Hull>()), ErrorKind::Missing, "ship owns no value");
        world.set(ship, Hull(1))?;
        log.take();
        world.get_mut::<Hull>(ship).unwrap().0 += 1;
        world.each(|hull: &mut Hull| hull.0 += 1)?;
        world.modified(ship, id::<Hull>())?;
        assert_eq!(log.take(), to_both(&["Set ship Hull=3"]));
        Ok(())
    })
}

#[test]
fn each_way_to_lose_a_value_sends_on_remove_while_it_is_readable() -> Result<()> {
    let ways: [fn(&mut World, Entity) -> Result<()>; 6] = [
        |world, ship| world.remove(ship, id::<Hull>()),
        |world, ship| world.take::<Hull>(ship).map(drop),
        |world, _| world.remove_all(id::<Hull>()),
        |world, _| world.despawn_all(id::<Hull>()),
        World::clear,
        World::despawn,
    ];
    ways.into_iter().try_for_each(|lose| {
        in_each_storage(|world| {
            let (ship, log) = watch_hull(world)?;
            world.set(ship, Hull(8))?;
            log.take();
            lose(world, ship)?;
            assert_eq!(log.take(), to_both(&["Remove ship Hull=8"]));
            Ok(())
        })
    })
}

#[test]
fn hooks_serve_tags_and_pairs() -> Result<()> {
    in_each_storage(|world| {
        let (ship, log) = watch_hull(world)?;
        world.configure(id::<Likes>())?.on_add(log.events("likes"))?;
        world.add(ship, id::<Likes>())?;
        world.add(ship, (id::<Likes>(), id::<Hull>()))?;
        let pair = "Add ship (Likes,Hull)=0";
        assert_eq!(
            log.take(),
            ["likes Add ship Likes".into(), format!("likes {pair}"), format!("hook {pair}")]
        );
        Ok(())
    })
}

#[test]
fn hooks_are_fixed_once_the_id_is_in_use() -> Result<()> {
    in_each_storage(|world| {
        world.spawn(Hull(1))?;
        refused(world.configure(id::<Hull>())?.on_add(|_| {}), ErrorKind::Forbidden, "in use");
        Ok(())
    })
}

#[test]
fn a_validating_hook_holds_back_on_set() -> Result<()> {
    in_each_storage(|world| {
        let (ship, log) = watch_hull(world)?;
        let mut config = world.configure(id::<Hull>())?;
        config.on_validate(|event| event.value::<Hull>().is_some_and(|hull| hull.0 >= 0))?;
        world.set(ship, Hull(-1))?;
        assert_eq!(world.get(ship), Some(&Hull(-1)));
        world.set(ship, Hull(1))?;
        assert_eq!(log.take(), to_both(&["Add ship Hull=-1", "Set ship Hull=1"]));
        Ok(())
    })
}

#[test]
fn replacing_an_exclusive_pair_sends_on_remove_and_then_on_add() -> Result<()> {
    in_each_storage(|world| {
        let (likes, log) = (give_traits::<Likes>(world, &[Trait::Exclusive])?, Log::new());
        let [ann, bob, cat] = named(world, ["ann", "bob", "cat"]);
        world.add(ann, (likes, bob))?;
        world.observer(On::Add, (likes, WILDCARD)).on(On::Remove).run(log.events(""))?;
        world.add(ann, (likes, cat))?;
        assert_eq!(log.take(), ["Remove ann (Likes,bob)", "Add ann (Likes,cat)"]);
        Ok(())
    })
}

#[test]
fn a_dropped_world_tells_of_ids_that_start_with_their_owner() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    world.configure(id::<Hull>())?.on_remove(log.events(""))?;
    let [ship] = named(&mut world, ["ship"]);
    world.set_id(ship, (ship, id::<Hull>()), Hull(3))?;
    let snapshot = world.snapshot()?;
    world.despawn(ship)?;
    world.restore(&snapshot)?;
    log.take();
    drop(world);
    assert_eq!(log.take(), ["Remove ship (ship,Hull)=3"]);
    Ok(())
}
