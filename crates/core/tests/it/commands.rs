//! Queuing changes.

use crate::support::*;
use motes_core::builtin::CHILD_OF;
use motes_core::{CommandBuffer, Commands, Error, ErrorKind, On, Result, Spawn, World, id};

#[test]
fn a_set_and_a_removal_in_one_batch_both_count_in_either_order() -> Result<()> {
    in_each_storage(|world| {
        let [a, b] = [world.spawn(Asleep)?, world.spawn(Asleep)?];
        world.defer(|commands| {
            commands.set(a, Speed(4));
            commands.remove(a, id::<Asleep>());
            commands.remove(b, id::<Asleep>());
            commands.set(b, Speed(4));
        })?;
        assert_eq!([a, b].map(|e| (world.get(e), world.ids(e).len())), [(Some(&Speed(4)), 1); 2]);
        Ok(())
    })
}

#[test]
fn a_child_that_leaves_and_returns_in_one_batch_is_listed_once() -> Result<()> {
    in_each_storage(|world| {
        let [parent, child] = named(world, ["parent", "parent.child"]);
        world.add(parent, motes_core::builtin::ORDERED_CHILDREN)?;
        world.set(child, Hull(1))?;
        world.defer(|commands| {
            commands.remove(child, (CHILD_OF, parent));
            commands.add(child, (CHILD_OF, parent));
        })?;
        assert!(world.children(parent).eq([child]));
        assert_eq!((world.lookup("parent.child"), world.lookup("child")), (Some(child), None));
        Ok(())
    })
}

#[test]
fn a_set_on_an_entity_that_another_system_deletes_is_dropped_once() -> Result<()> {
    [[true, false], [false, true]].into_iter().try_for_each(|order| {
        in_each_storage(|world| {
            let (errors, ship) = (errors_of(world), world.spawn(Hull(1))?);
            for deletes in order {
                world.system("").run(move |mut commands: Commands| match deletes {
                    true => commands.despawn(ship),
                    false => commands.set(ship, cargo(1)),
                })?;
            }
            world.progress(1.0);
            let heir = world.spawn(())?;
            world.progress(1.0);
            assert_eq!((heir.index(), world.ids(heir), Counted::live()), (ship.index(), vec![], 0));
            assert!(!world.is_alive(ship) && errors.take().is_empty());
            Ok(())
        })
    })
}

#[test]
fn events_come_as_if_the_commands_ran_one_by_one() -> Result<()> {
    in_each_storage(|world| {
        let ([ship], log) = (named(world, ["ship"]), Log::new());
        world.observer(On::Set, id::<Hull>()).on(On::Remove).run(log.events(""))?;
        world.observer(On::Add, id::<Asleep>()).run(move |e| e.commands().set(ship, Hull(2)))?;
        world.defer(|commands| {
            commands.set(ship, Hull(1));
            commands.add(ship, id::<Asleep>());
            commands.modified(ship, id::<Hull>());
            commands.remove(ship, id::<Hull>());
        })?;
        let expected =
            ["Set ship Hull=1", "Set ship Hull=2", "Set ship Hull=2", "Remove ship Hull=2"];
        assert_eq!(log.take(), expected);
        Ok(())
    })
}

#[test]
fn a_queued_spawn_gives_its_final_handle_at_once() -> Result<()> {
    let mut world = World::new();
    let [ship, gun] = world.defer(|commands| {
        let ship = commands.spawn(Hull(1));
        commands.run(|world| world.spawn_batch([(); 3]).map(drop));
        [ship, commands.spawn_with(&Spawn::new().parent(ship).name("gun"), ())]
    })?;
    assert_eq!((world.get(ship), world.child(ship, "gun")), (Some(&Hull(1)), Some(gun)));
    Ok(())
}

#[test]
fn a_child_given_to_a_dead_parent_is_deleted() -> Result<()> {
    let mut world = World::new();
    let (errors, [parent, adopted]) = (errors_of(&mut world), named(&mut world, ["p", "a"]));
    let born = world.defer(|commands| {
        commands.despawn(parent);
        commands.add(adopted, (CHILD_OF, parent));
        commands.spawn_with(&Spawn::new().parent(parent), cargo(1))
    })?;
    assert!(!world.is_alive(adopted) && !world.is_alive(born) && errors.take().is_empty());
    assert!(!world.spawn_batch([(); 5])?.contains(&born));
    assert_eq!(Counted::live(), 0);
    Ok(())
}

#[test]
fn other_failures_reach_the_handler_with_the_systems_name_and_the_queue_goes_on() -> Result<()> {
    let mut world = World::new();
    let (errors, [ship]) = (errors_of(&mut world), named(&mut world, ["ship"]));
    world.system("game.Tangle").run(move |mut commands: Commands| {
        commands.add(ship, (CHILD_OF, ship));
        commands.set(ship, Hull(1));
    })?;
    world.progress(1.0);
    let [error] = &errors.take()[..] else { panic!("not one error") };
    refused::<()>(Err(error.clone()), ErrorKind::Cycle, "game.Tangle: ship can't get");
    assert_eq!(world.get(ship), Some(&Hull(1)));
    Ok(())
}

#[test]
fn each_operation_of_a_job_is_complete_when_it_returns() -> Result<()> {
    let mut world = World::new();
    world.observer(On::Add, id::<Hull>()).run(|event| {
        let ship = event.entity();
        event.commands().set(ship, Speed(2));
    })?;
    world.defer(|commands| {
        commands.run(|world| {
            let ship = world.spawn(Hull(1))?;
            assert_eq!(world.get(ship), Some(&Speed(2)));
            Ok(())
        });
    })?;
    assert_eq!(world.count(id::<Speed>()), 1);
    Ok(())
}

#[test]
fn a_jobs_error_reaches_the_outermost_caller() -> Result<()> {
    let mut world = World::new();
    let fail = |_: &mut World| Err(Error::new(ErrorKind::Other, "no dock"));
    world.observer(On::Add, id::<Hull>()).run(move |event| event.commands().run(fail))?;
    refused(world.defer(|commands| commands.spawn(Hull(1))), ErrorKind::Other, "no dock");
    Ok(())
}

#[test]
fn a_buffer_is_filled_on_another_thread() -> Result<()> {
    let record = || {
        let mut buffer = CommandBuffer::new();
        let mut commands = buffer.commands();
        let ship = commands.spawn_with(&Spawn::new().name("ship"), ());
        let gun = commands.spawn_with(&Spawn::new().parent(ship).name("gun"), ());
        commands.set_id(ship, (id::<Hull>(), gun), Hull(3));
        buffer
    };
    let (mut world, mut buffer) = (World::new(), std::thread::spawn(record).join().unwrap());
    world.apply(&mut buffer)?;
    let (ship, gun) = (world.lookup("ship").unwrap(), world.lookup("ship.gun").unwrap());
    assert_eq!(
        (world.get_id(ship, (id::<Hull>(), gun)), buffer.is_empty()),
        (Some(&Hull(3)), true)
    );
    Ok(())
}

#[test]
fn a_pending_handle_serves_only_its_own_buffer_until_that_is_applied() -> Result<()> {
    let (mut world, mut ours, mut theirs) =
        (World::new(), CommandBuffer::new(), CommandBuffer::new());
    let pending = ours.commands().spawn(Hull(1));
    world.apply(&mut ours)?;
    for buffer in [&mut ours, &mut theirs] {
        buffer.commands().spawn(Hull(2));
        buffer.commands().despawn(pending);
        world.apply(buffer)?;
    }
    assert_eq!((world.count(id::<Hull>()), world.is_alive(pending)), (3, false));
    Ok(())
}

#[test]
fn a_buffer_that_is_never_applied_drops_its_values() {
    let mut buffer = CommandBuffer::new();
    let ship = buffer.commands().spawn(cargo(1));
    buffer.commands().set_id(ship, id::<Cargo>(), cargo(2));
    drop(buffer);
    assert_eq!(Counted::live(), 0);
}

#[test]
fn a_pending_entity_can_be_named_switched_and_cleared() -> Result<()> {
    let mut world = World::new();
    world.configure(id::<Speed>())?.add_trait(motes_core::Trait::CanToggle)?;
    let mut buffer = CommandBuffer::new();
    let mut commands = buffer.commands();
    let [tug, hulk] = [commands.spawn(Speed(4)), commands.spawn(Speed(1))];
    commands.set_name(tug, "tug");
    commands.toggle(tug, id::<Speed>(), false);
    commands.set_name(hulk, "hulk");
    commands.clear(hulk);
    world.apply(&mut buffer)?;

    let [tug, hulk] = ["tug", "hulk"].map(|name| world.lookup(name).unwrap());
    assert_eq!((world.get(tug), world.is_on(tug, id::<Speed>())), (Some(&Speed(4)), false));
    assert_eq!(world.ids(hulk), []);
    Ok(())
}
