//! What deleting an entity does to the ids that mention it.

use crate::support::*;
use motes_core::builtin::{DELETE, ON_DELETE, ON_DELETE_TARGET, PANIC};
use motes_core::{Component, Entity, ErrorKind, Primitive, Result, Spawn, Trait, Type, World, id};

#[test]
fn by_default_holders_lose_the_id() -> Result<()> {
    in_each_storage(|world| {
        let [ann, gone] = named(world, ["ann", "gone"]);
        world.add(ann, gone)?;
        world.add(ann, (gone, ann))?;
        world.set_id(ann, (id::<Cargo>(), gone), cargo(1))?;
        world.despawn(gone)?;
        let heir = world.spawn(())?;
        assert!(world.ids(ann).is_empty() && !world.has(ann, (id::<Cargo>(), heir)));
        assert_eq!(Counted::live(), 0);
        Ok(())
    })
}

#[test]
fn on_delete_can_delete_the_holders() -> Result<()> {
    let mut world = World::new();
    let all @ [level, rock, tree, visitor] =
        named(&mut world, ["level", "rock", "tree", "visitor"]);
    world.add(level, (ON_DELETE, DELETE))?;
    world.add(rock, level)?;
    world.add(tree, (level, visitor))?;
    world.add(visitor, (id::<Likes>(), level))?;
    world.despawn(level)?;
    assert_eq!(all.map(|entity| world.is_alive(entity)), [false, false, false, true]);
    Ok(())
}

#[test]
fn on_delete_target_can_delete_the_sources_around_a_cycle() -> Result<()> {
    in_each_storage(|world| {
        let needs = give_traits::<Likes>(world, &[Trait::DeleteWithTarget])?;
        let all @ [a, b, c, _] = named(world, ["a", "b", "c", "c.child"]);
        [(a, b), (b, c), (c, a)]
            .into_iter()
            .try_for_each(|(from, to)| world.add(from, (needs, to)))?;
        world.despawn(a)?;
        assert!(all.iter().all(|&entity| !world.is_alive(entity)));
        Ok(())
    })
}

#[test]
fn panic_refuses_the_whole_deletion_unless_the_holder_goes_too() -> Result<()> {
    in_each_storage(|world| {
        let all @ [fleet, ship, _, tug] =
            named(world, ["fleet", "fleet.ship", "fleet.boat", "tug"]);
        world.configure(id::<Likes>())?.add((ON_DELETE_TARGET, PANIC))?;
        world.add(tug, (id::<Likes>(), ship))?;
        refused(world.despawn(fleet), ErrorKind::Forbidden, "while tug has (Likes,fleet.ship)");
        assert!(all.iter().all(|&entity| world.is_alive(entity)));
        world.despawn_batch(&[fleet, tug])
    })
}

#[test]
fn a_component_stays_while_it_has_holders() -> Result<()> {
    let mut world = World::new();
    let path = world.spawn_with(&Spawn::new().definition().name("Path"), ())?;
    world.define_type(path, Type::vector("Path", Primitive::F32.ty())?)?;
    let ship = world.spawn_with(&Spawn::new().with(path), ())?;
    refused(world.despawn(path), ErrorKind::Forbidden, "Path can't be deleted");
    world.despawn_batch(&[path, ship])
}

#[test]
fn members_of_type_entity_are_left_alone() -> Result<()> {
    #[derive(Component, motes_core::Reflect)]
    struct Pilot(Entity);

    let mut world = World::new();
    let ann = world.spawn(())?;
    let ship = world.spawn(Pilot(ann))?;
    world.despawn(ann)?;
    assert_eq!(world.get::<Pilot>(ship).map(|pilot| pilot.0), Some(ann));
    Ok(())
}

#[test]
fn tags_that_come_and_go_by_the_thousand_leave_nothing_behind() -> Result<()> {
    in_each_storage(|world| {
        let ship = world.spawn(cargo(1))?;
        let mut query = world.query::<&Cargo>().build()?;
        for _ in 0..1000 {
            let tag = world.spawn(())?;
            world.add(ship, tag)?;
            world.add(ship, (id::<Likes>(), tag))?;
            world.despawn(tag)?;
            assert_eq!((world.ids(ship).len(), query.rows(world)?.single()?.0.get()), (1, 1));
        }
        Ok(())
    })
}
