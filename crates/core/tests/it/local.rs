//! What is outside the simulation.

use crate::support::*;
use motes_core::builtin::{CHILD_OF, LOCAL};
use motes_core::{ErrorKind, On, Result, Spawn, Trait, World, id};

#[test]
fn a_local_entity_and_its_children_take_no_simulated_handle() -> Result<()> {
    let mut world = World::new();
    let [base, _] = named(&mut world, ["base", "base.spark"]);
    world.add(base, motes_core::builtin::PREFAB)?;
    let smoke = world.spawn_with(&Spawn::new().local().base(base), ())?;
    world.spawn_with(&Spawn::new().parent(smoke), ())?;
    world.defer(|commands| commands.spawn_with(&Spawn::new().parent(smoke), ()))?;
    let local = world.children(smoke).filter(|&child| child.is_local() && world.has(child, LOCAL));
    assert_eq!(local.count(), 3);
    assert_eq!(world.spawn(())?.index(), 3);
    Ok(())
}

#[test]
fn a_local_component_moves_no_row() -> Result<()> {
    let mut world = World::new();
    give_traits::<Cargo>(&mut world, &[Trait::Local])?;
    let ships = world.spawn_batch([Hull(1); 3])?.into_owned();
    world.set(ships[0], cargo(1))?;
    assert_eq!(world.owners(id::<Hull>()), ships);
    Ok(())
}

#[test]
fn the_simulation_refers_to_a_local_entity_only_through_a_local_relationship() -> Result<()> {
    in_each_storage(|world| {
        let (ship, cursor) = (world.spawn(())?, world.spawn_with(&Spawn::new().local(), ())?);
        let definition = world.spawn_with(&Spawn::new().definition(), ())?;
        for by in [world.component::<Likes>()?, CHILD_OF] {
            refused(world.add(ship, (by, cursor)), ErrorKind::Forbidden, "is Local");
            world.add(ship, (by, definition))?;
        }
        refused(world.add(definition, LOCAL), ErrorKind::Forbidden, "the simulation refers to it");
        let selects = give_traits::<Asleep>(world, &[Trait::Local])?;
        world.add(ship, (selects, cursor))
    })
}

#[test]
fn local_things_survive_a_restore_unless_cleanup_takes_them() -> Result<()> {
    in_each_storage(|world| {
        give_traits::<Cargo>(world, &[Trait::Local])?;
        let (old, log) = (world.spawn(cargo(1))?, Log::new());
        world.observer(On::Remove, id::<Cargo>()).run(log.events(""))?;
        let snapshot = world.snapshot()?;
        let new = world.spawn_with(&Spawn::new().name("new"), cargo(2))?;
        world.set(old, cargo(3))?;
        let trail = |parent| Spawn::new().local().parent(parent).with((id::<Likes>(), new));
        let trails = [world.spawn_with(&trail(old), ())?, world.spawn_with(&trail(new), ())?];
        world.restore(&snapshot)?;
        assert_eq!(trails.map(|trail| world.is_alive(trail)), [true, false]);
        assert_eq!((world.target(trails[0], id::<Likes>()), Counted::live()), (None, 1));
        assert_eq!(
            (world.get(old), log.take()),
            (Some(&cargo(3)), vec!["Remove new Cargo".into()])
        );
        assert_eq!(world.spawn(())?, new);
        assert!(world.ids(new).is_empty() && world.children(new).next().is_none());
        Ok(())
    })
}

#[test]
fn a_restored_name_is_taken_from_a_local_entity() -> Result<()> {
    let mut world = World::new();
    let [ship] = named(&mut world, ["ship"]);
    let snapshot = world.snapshot()?;
    world.despawn(ship)?;
    let squatter = world.spawn_with(&Spawn::new().local().name("ship"), ())?;
    world.restore(&snapshot)?;
    assert_eq!((world.lookup("ship"), world.name(squatter)), (Some(ship), None));
    Ok(())
}

#[test]
fn deleting_by_a_wildcard_spares_the_owners_of_local_pairs() -> Result<()> {
    #[derive(motes_core::Component)]
    #[motes(traits(Local))]
    struct Highlights;
    let mut world = World::new();
    let [fan, viewer, idol] = named(&mut world, ["fan", "viewer", "idol"]);
    world.add(fan, (id::<Likes>(), idol))?;
    world.add(viewer, (id::<Highlights>(), idol))?;
    world.despawn_all((motes_core::builtin::WILDCARD, idol))?;
    assert!(!world.is_alive(fan) && world.is_alive(viewer));
    world.despawn_all((id::<Highlights>(), motes_core::builtin::WILDCARD))?;
    assert!(!world.is_alive(viewer));
    Ok(())
}
