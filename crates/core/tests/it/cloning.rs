//! Cloning entities and subtrees.

use crate::support::*;
use motes_core::builtin::{CHILD_OF, IS_A, PREFAB};
use motes_core::{Cloning, Component, Entity, ErrorKind, On, Reflect, Result, Spawn, Trait};
use motes_core::{World, id};

#[derive(Component, Reflect, Debug, PartialEq)]
struct Aims(Vec<Entity>);

fn tree(original: Entity, name: &str) -> Cloning {
    Cloning::of(original).with_descendants().name(name)
}

#[test]
fn values_are_copied_and_names_are_not() -> Result<()> {
    in_each_storage(|world| {
        let [room, lamp, _, torch] = named(world, ["room", "room.lamp", "room.lamp.bulb", "torch"]);
        world.set(lamp, (Hull(1), cargo(2), Asleep))?;
        world.set(torch, (Hull(9), Speed(9)))?;
        let clone = world.clone_entity(lamp)?;
        assert_eq!(world.clone_entity(Cloning::of(lamp).onto(torch))?, torch);
        for copy in [clone, torch] {
            assert_eq!(world.fetch::<(&Hull, &Cargo)>(copy)?, (&Hull(1), &cargo(2)));
            assert!(world.has(copy, id::<Asleep>()) && world.children(copy).count() == 0);
        }
        assert_eq!((world.name(clone), world.parent(clone)), (None, Some(room)));
        assert_eq!((world.path(torch), world.get(torch)), ("torch".into(), Some(&Speed(9))));
        assert_eq!(world.lookup("room.lamp"), Some(lamp));
        Ok(())
    })
}

#[test]
fn references_within_a_subtree_follow_it() -> Result<()> {
    in_each_storage(|world| {
        let [ship, z, a, port] = named(world, ["ship", "ship.z", "ship.a", "port"]);
        world.set(z, Aims(vec![ship, a, port]))?;
        [a, port].into_iter().try_for_each(|target| world.add(ship, (id::<Likes>(), target)))?;
        let twin = world.clone_entity(tree(ship, "twin"))?;
        let [z2, a2] = named(world, ["twin.z", "twin.a"]);
        assert!(world.children(twin).eq([z2, a2]));
        assert_eq!(world.get(z2), Some(&Aims(vec![twin, a2, port])));
        let liked = [a2, port, a].map(|target| world.has(twin, (id::<Likes>(), target)));
        assert_eq!(liked, [true, true, false]);
        Ok(())
    })
}

#[test]
fn onto_an_entity_namesakes_are_overwritten() -> Result<()> {
    let mut world = World::new();
    let [a, gun, _, b, old] = named(&mut world, ["a", "a.gun", "a.mast", "b", "b.gun"]);
    world.set(gun, Hull(1))?;
    world.set(old, Hull(2))?;
    world.clone_entity(Cloning::of(a).with_descendants().onto(b))?;
    assert_eq!(paths(&world, world.children(b)), ["b.gun", "b.mast"]);
    assert_eq!(world.get(old), Some(&Hull(1)));
    Ok(())
}

#[test]
fn an_instance_is_cloned_as_it_is_and_whole_before_the_first_event() -> Result<()> {
    in_each_storage(|world| {
        let hull = give_traits::<Hull>(world, &[Trait::CanToggle])?;
        let [base, ..] = named(world, ["base", "base.gun", "base.mast"]);
        world.add(base, PREFAB)?;
        let ship = world.spawn_with(&Spawn::new().base(base).name("ship"), (Hull(1), Speed(1)))?;
        world.despawn(world.lookup("ship.mast").unwrap())?;
        world.toggle(ship, hull, false)?;
        let log = Log::new();
        let seen = log.clone();
        let observer = world.observer(On::Add, id::<Speed>());
        observer.run(move |event| seen.push(paths(event, event.children(event.entity()))))?;
        let twin = world.clone_entity(tree(ship, "twin"))?;
        assert_eq!(log.take(), [["twin.gun"]]);
        assert!(world.has(twin, (IS_A, base)) && !world.is_on(twin, hull));
        Ok(())
    })
}

#[test]
fn partners_and_local_things_stay_with_the_original() -> Result<()> {
    in_each_storage(|world| {
        let weds = give_traits::<Speed>(world, &[Trait::Symmetric, Trait::Exclusive])?;
        give_traits::<Cargo>(world, &[Trait::Local])?;
        let [pair, ann, bob, cy] = named(world, ["pair", "pair.ann", "pair.bob", "cy"]);
        world.set_id(ann, (weds, bob), Speed(1))?;
        world.set_id(bob, (weds, ann), Speed(2))?;
        world.add(pair, (weds, cy))?;
        world.set(pair, cargo(1))?;
        let spark = world.spawn_with(&Spawn::new().local().parent(pair), Hull(1))?;
        let twin = world.clone_entity(tree(pair, "twin"))?;
        let [ann, bob] = named(world, ["twin.ann", "twin.bob"]);
        assert!(world.ids(twin).is_empty() && world.children(twin).eq([ann, bob]));
        let values = [(ann, bob), (bob, ann)].map(|(a, b)| world.get_id(a, (weds, b)).copied());
        assert_eq!(values, [Some(Speed(1)), Some(Speed(2))]);
        assert!(world.target(cy, weds) == Some(pair) && world.clone_entity(spark)?.is_local());
        Ok(())
    })
}

#[test]
fn a_refused_clone_changes_nothing() -> Result<()> {
    #[derive(Component)]
    struct Unique(#[expect(dead_code, reason = "it makes this no tag")] u8);

    let mut world = World::new();
    let [ship, gun, heir, gone] = named(&mut world, ["ship", "ship.gun", "heir", "gone"]);
    world.set(gun, Unique(1))?;
    world.add(heir, (IS_A, ship))?;
    named(&mut world, ["heir.a", "heir.b"]);
    world.despawn(gone)?;
    refused(world.clone_entity(tree(ship, "")), ErrorKind::Type, "Unique");
    refused(world.clone_entity(tree(heir, "ship")), ErrorKind::NameTaken, "ship");
    refused(world.clone_entity(tree(heir, "").onto(ship)), ErrorKind::Cycle, "IsA");
    refused(world.clone_entity(CHILD_OF), ErrorKind::Forbidden, "definition");
    refused(world.clone_entity(gone), ErrorKind::Dead, "#4");
    assert_eq!(format!("{:?}", world.spawn_batch([(), ()])?), "[#4v1, #7v0]");
    assert!(world.children(ship).eq([gun]));
    Ok(())
}

#[test]
fn another_world_matches_types_and_paths() -> Result<()> {
    in_each_storage(|source| {
        let [ship, gun, port, lost, tag] =
            named(source, ["ship", "ship.gun", "port", "lost", "Tag"]);
        source.set(gun, (cargo(3), Aims(vec![ship, port, lost])))?;
        [port, lost]
            .into_iter()
            .try_for_each(|target| source.add(ship, (id::<Likes>(), target)))?;
        source.add(ship, tag)?;
        let mut world = World::new();
        let [_, _, port] = named(&mut world, ["x", "y", "port"]);
        refused(world.clone_from_world(source, ship), ErrorKind::Missing, "Tag");
        let [tag] = named(&mut world, ["Tag"]);
        let twin = world.clone_from_world(source, tree(ship, "twin"))?;
        let gun = world.lookup("twin.gun").unwrap();
        assert_eq!(world.get(gun), Some(&Aims(vec![twin, port, Entity::NULL])));
        assert!(world.targets(twin, id::<Likes>()).eq([port]) && world.has(twin, tag));
        assert_eq!(world.get(gun), Some(&cargo(3)));
        Ok(())
    })
}

#[test]
fn a_queued_clone_goes_onto_a_queued_spawn() -> Result<()> {
    let mut world = World::new();
    let ship = world.spawn(Hull(1))?;
    let twin = world.defer(|commands| {
        let twin = commands.spawn(());
        commands.clone_entity(Cloning::of(ship).onto(twin));
        twin
    })?;
    assert_eq!(world.get(twin), Some(&Hull(1)));
    Ok(())
}

#[test]
fn pairs_that_close_a_cycle_only_together_are_refused() -> Result<()> {
    let mut world = World::new();
    let needs = give_traits::<Likes>(&mut world, &[Trait::Acyclic])?;
    let [from, from_part, onto, onto_part, link] =
        named(&mut world, ["from", "from.part", "onto", "onto.part", "link"]);
    for (source, target) in [(from, from_part), (from_part, link), (link, onto)] {
        world.add(source, (needs, target))?;
    }
    let how = Cloning::of(from).with_descendants().onto(onto);
    refused(world.clone_entity(how.clone()), ErrorKind::Cycle, "cycle of Likes");
    assert_eq!((world.target(onto, needs), world.target(onto_part, needs)), (None, None));
    world.remove(link, (needs, onto))?;
    world.clone_entity(how)?;
    assert_eq!(world.target(onto, needs), Some(onto_part));
    Ok(())
}
