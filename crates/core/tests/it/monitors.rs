//! Observers of the entities that start or stop matching.

use crate::support::*;
use motes_core::builtin::{CHILD_OF, WILDCARD};
use motes_core::{Component, Entity, ErrorKind, Observed, On, Reflect, Result, Term, Trait};
use motes_core::{Trigger, Without, World, id, var};

fn monitor(world: &mut World, of: impl Observed) -> Result<(Entity, Log)> {
    let log = Log::new();
    let seen = log.clone();
    let monitor = world.monitor(of).run(move |event| {
        seen.push(format!("{:?} {}", event.kind(), event.path(event.entity())));
    })?;
    Ok((monitor, log))
}

#[test]
fn only_the_first_alternative_to_come_and_the_last_to_go_count() -> Result<()> {
    in_each_storage(|world| {
        let (_, log) = monitor(world, Term::new(id::<Hull>()).or(Term::new(id::<Speed>())))?;
        let ship = world.spawn(Hull(1))?;
        world.set(ship, (Hull(2), Speed(1)))?;
        world.remove(ship, id::<Hull>())?;
        assert_eq!(log.take(), ["Add #1"]);
        world.despawn(ship)?;
        assert_eq!(log.take(), ["Remove #1"]);
        Ok(())
    })
}

#[test]
fn an_entity_leaves_with_its_fields_whatever_the_cause() -> Result<()> {
    in_each_storage(|world| {
        let (hull, log) = (give_traits::<Hull>(world, &[Trait::CanToggle])?, Log::new());
        let seen = log.clone();
        world.monitor(()).each(move |(hull, _): (&Hull, Without<Asleep>), it: &mut Trigger| {
            seen.push((it.kind(), hull.0));
        })?;
        let ship = world.spawn(Hull(7))?;
        world.add(ship, id::<Asleep>())?;
        world.remove(ship, id::<Asleep>())?;
        for on in [false, true] {
            world.toggle(ship, hull, on)?;
        }
        for on in [false, true] {
            world.set_enabled(ship, on)?;
        }
        world.remove(ship, hull)?;
        assert_eq!(log.take(), [(On::Add, 7), (On::Remove, 7)].repeat(4));
        Ok(())
    })
}

#[test]
fn replacing_an_exclusive_pair_does_not_make_it_leave() -> Result<()> {
    let mut world = World::new();
    let (_, log) = monitor(&mut world, Term::new(id::<Hull>()).up(CHILD_OF))?;
    let [old, new, bare, ship] = named(&mut world, ["old", "new", "bare", "old.ship"]);
    [old, new].into_iter().try_for_each(|parent| world.set(parent, Hull(1)))?;
    [new, bare].into_iter().try_for_each(|parent| world.add(ship, (CHILD_OF, parent)))?;
    assert_eq!(log.take(), ["Add old.ship", "Remove bare.ship"]);
    Ok(())
}

#[test]
fn those_that_match_at_the_start_or_while_it_is_off_can_leave() -> Result<()> {
    let mut world = World::new();
    let early = world.spawn(Hull(1))?;
    let (monitor, log) = monitor(&mut world, id::<Hull>())?;
    world.set_enabled(monitor, false)?;
    let late = world.spawn(Hull(2))?;
    world.set_enabled(monitor, true)?;
    world.despawn_batch(&[late, early])?;
    assert_eq!(log.take(), ["Remove #1", "Remove #2"]);
    Ok(())
}

#[test]
fn it_follows_members_and_names() -> Result<()> {
    #[derive(Component, Reflect)]
    struct Pilot {
        captain: Entity,
    }

    let mut world = World::new();
    let [ship, ann, bob] = named(&mut world, ["ship", "ann", "bob"]);
    let terms =
        || [Term::member(id::<Pilot>(), "captain", ann), Term::name_contains(var("this"), "s")];
    let (_, log) = monitor(&mut world, terms())?;
    [ann, bob, ann].into_iter().try_for_each(|captain| world.set(ship, Pilot { captain }))?;
    world.set_name(ship, "tug")?;
    assert_eq!(log.take(), ["Add ship", "Remove ship", "Add ship", "Remove tug"]);
    let typed = world.monitor(terms()).each(|_: &Pilot, _: &mut Trigger| {});
    refused(typed, ErrorKind::Invalid, "can't take fields");
    Ok(())
}

#[test]
fn it_follows_a_restore() -> Result<()> {
    in_each_storage(|world| {
        let [ann, bob] = named(world, ["ann", "bob"]);
        world.add(ann, (id::<Likes>(), bob))?;
        let (snapshot, (_, log)) = (world.snapshot()?, monitor(world, (id::<Likes>(), WILDCARD))?);
        world.clear(ann)?;
        world.add(bob, (id::<Likes>(), ann))?;
        world.add(bob, (id::<Likes>(), bob))?;
        world.restore(&snapshot)?;
        assert_eq!(log.take(), ["Remove ann", "Add bob", "Remove bob", "Add ann"]);
        Ok(())
    })
}

#[test]
fn it_needs_something_that_its_entities_have() {
    let lacks = monitor(&mut World::new(), Term::new(id::<Hull>()).not());
    refused(lacks, ErrorKind::Invalid, "must have");
}
