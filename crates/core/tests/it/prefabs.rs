//! Bases and their instances.

use crate::support::*;
use motes_core::builtin::{IS_A, PREFAB, WITH};
use motes_core::{AnyId, Component, Entity, ErrorKind, Prefab, Reflect, Result, Spawn, Trait};
use motes_core::{World, id};

fn instance_of(world: &mut World, base: Entity, name: &str) -> Result<Entity> {
    world.spawn_with(&Spawn::new().base(base).name(name), ())
}

#[test]
fn any_entity_is_a_base_whose_values_are_copied_unless_the_instance_has_its_own() -> Result<()> {
    in_each_storage(|world| {
        let base = world.spawn((Hull(1), cargo(2), Speed(3)))?;
        let variant = world.spawn_with(&Spawn::new().base(base), Speed(4))?;
        let ship = world.spawn(Hull(5))?;
        world.add(ship, (IS_A, variant))?;
        assert_eq!(
            world.fetch::<(&mut Hull, &mut Cargo, &mut Speed)>(ship)?,
            (&mut Hull(5), &mut cargo(2), &mut Speed(4))
        );
        Ok(())
    })
}

#[test]
fn get_and_has_see_an_inherited_value_but_owns_and_writing_do_not() -> Result<()> {
    in_each_storage(|world| {
        let hull = give_traits::<Hull>(world, &[Trait::Inherit])?;
        let base = world.spawn(Hull(1))?;
        let ship = instance_of(world, base, "")?;
        assert_eq!((world.get(ship), world.has(ship, hull)), (Some(&Hull(1)), true));
        assert!(!world.owns(ship, hull) && world.get_mut::<Hull>(ship).is_none());
        assert!(world.take::<Hull>(ship)?.is_none() && world.fetch::<&mut Hull>(ship).is_err());
        Ok(())
    })
}

#[test]
fn adding_an_inherited_component_starts_from_the_base_and_removing_uncovers_it() -> Result<()> {
    in_each_storage(|world| {
        let hull = give_traits::<Hull>(world, &[Trait::Inherit])?;
        let base = world.spawn(Hull(10))?;
        let ship = instance_of(world, base, "")?;
        world.get_or_add::<Hull>(ship)?.0 += 1;
        assert_eq!([base, ship].map(|e| world.get(e)), [Some(&Hull(10)), Some(&Hull(11))]);
        world.remove(ship, hull)?;
        assert_eq!(world.get(ship), Some(&Hull(10)));
        Ok(())
    })
}

#[test]
fn auto_override_makes_instances_own_the_nearest_value() -> Result<()> {
    in_each_storage(|world| {
        let hull = give_traits::<Hull>(world, &[Trait::Inherit])?;
        let base = world.spawn_with(&Spawn::new().with(AnyId::auto_override(hull)), Hull(1))?;
        let variant = world.spawn_with(&Spawn::new().base(base), Hull(2))?;
        let ship = instance_of(world, variant, "")?;
        assert_eq!(world.get_mut(ship), Some(&mut Hull(2)));
        Ok(())
    })
}

#[test]
fn dont_inherit_is_neither_copied_nor_found() -> Result<()> {
    in_each_storage(|world| {
        give_traits::<Hull>(world, &[Trait::DontInherit])?;
        let [base] = named(world, ["kit.base"]);
        world.set(base, (Prefab, Hull(1)))?;
        let ship = instance_of(world, base, "")?;
        assert_eq!((world.ids(ship), world.name(ship)), (vec![(IS_A, base).into()], None));
        assert!(!world.has(ship, id::<Hull>()) && !world.has(ship, PREFAB));
        Ok(())
    })
}

#[test]
fn editing_a_base_changes_only_inherited_values() -> Result<()> {
    in_each_storage(|world| {
        give_traits::<Hull>(world, &[Trait::Inherit])?;
        let base = world.spawn((Hull(1), Speed(1)))?;
        let ship = instance_of(world, base, "")?;
        world.set(base, (Hull(2), Speed(2), Asleep))?;
        world.spawn_with(&Spawn::new().parent(base), ())?;
        assert_eq!((world.get(ship), world.get(ship)), (Some(&Hull(2)), Some(&Speed(1))));
        assert!(!world.has(ship, id::<Asleep>()) && world.children(ship).next().is_none());
        Ok(())
    })
}

#[test]
fn a_final_entity_is_no_base() -> Result<()> {
    let mut world = World::new();
    let base = world.spawn_with(&Spawn::new().with(motes_core::builtin::FINAL), ())?;
    refused(instance_of(&mut world, base, ""), ErrorKind::Forbidden, "Final");
    Ok(())
}

#[test]
fn children_are_prefabs_below_a_prefab_but_not_below_an_instance() -> Result<()> {
    let mut world = World::new();
    let base = world.spawn_with(&Spawn::new().name("base"), Prefab)?;
    named(&mut world, ["base.gun.sight"]);
    world.spawn_with(&Spawn::new().base(base).name("variant"), Prefab)?;
    instance_of(&mut world, base, "ship")?;
    let sights = named(&mut world, ["base.gun.sight", "variant.gun.sight", "ship.gun.sight"]);
    assert_eq!(sights.map(|sight| world.has(sight, PREFAB)), [true, true, false]);
    Ok(())
}

#[test]
fn copies_keep_their_names_and_order_whatever_their_bases() -> Result<()> {
    in_each_storage(|world| {
        let [label, icon, menu, _] = named(world, ["label", "icon", "menu", "icon.glyph"]);
        world.set(label, Hull(1))?;
        world.set(icon, (Prefab, Speed(1)))?;
        world.add(menu, PREFAB)?;
        for (name, base) in [("title", label), ("logo", icon), ("footer", label)] {
            world.spawn_with(&Spawn::new().parent(menu).name(name).base(base), ())?;
        }
        let main = instance_of(world, menu, "main")?;
        let copies = paths(world, world.descendants(main, motes_core::builtin::CHILD_OF));
        assert_eq!(copies, ["main.title", "main.logo", "main.footer", "main.logo.glyph"]);
        assert_eq!(world.target(world.lookup("main.logo").unwrap(), IS_A), Some(icon));
        Ok(())
    })
}

#[test]
fn a_prefab_on_reused_handles_gives_only_its_own_children() -> Result<()> {
    in_each_storage(|world| {
        let [first, old] = named(world, ["first", "first.old"]);
        world.set(old, cargo(1))?;
        world.add(first, PREFAB)?;
        let gone = instance_of(world, first, "")?;
        world.despawn(gone)?;
        let [second, ..] = named(world, ["second", "second.a", "second.b"]);
        world.add(second, PREFAB)?;
        let ship = instance_of(world, second, "ship")?;
        assert_eq!(paths(world, world.children(ship)), ["ship.a", "ship.b"]);
        assert_eq!(world.count(id::<Cargo>()), 1);
        Ok(())
    })
}

#[test]
fn references_keep_their_targets_unless_they_follow_the_copy() -> Result<()> {
    #[derive(Component, Reflect)]
    #[motes(traits(FollowCopy))]
    struct Mount(Entity);

    in_each_storage(|world| {
        let follows = give_traits::<Likes>(world, &[Trait::FollowCopy])?;
        let [base, gun, keeps] = named(world, ["base", "base.gun", "keeps"]);
        world.add(base, PREFAB)?;
        for (source, target) in [(base, gun), (gun, base)] {
            world.set(source, Mount(target))?;
            world.add(source, (follows, target))?;
            world.add(source, (keeps, target))?;
        }
        let ship = instance_of(world, base, "ship")?;
        let copy = world.lookup("ship.gun").unwrap();
        for (source, followed, kept) in [(ship, copy, gun), (copy, ship, base)] {
            assert_eq!(world.get::<Mount>(source).map(|mount| mount.0), Some(followed));
            assert!(world.targets(source, follows).eq([followed]));
            assert!(world.targets(source, keeps).eq([kept]));
        }
        Ok(())
    })
}

#[test]
fn only_a_prefab_gives_children_and_so_refuses_an_instance_inside_it() {
    let mut world = World::new();
    let [base, gun] = named(&mut world, ["base", "base.gun"]);
    let heir = world.spawn_with(&Spawn::new().parent(gun).base(base), ()).unwrap();
    assert_eq!(world.children(heir).count(), 0);
    world.add(base, PREFAB).unwrap();
    refused(world.add(gun, (IS_A, base)), ErrorKind::Cycle, "copy of itself");
    let inside = Spawn::new().parent(gun).base(base);
    refused(world.spawn_with(&inside, ()), ErrorKind::Cycle, "copy of itself");
}

#[test]
fn a_child_that_exists_takes_what_it_lacks_from_its_namesake() -> Result<()> {
    let mut world = World::new();
    let errors = errors_of(&mut world);
    let needs = give_traits::<Likes>(&mut world, &[Trait::Acyclic])?;
    let [base, original, ship, gun] = named(&mut world, ["base", "base.gun", "ship", "ship.gun"]);
    world.add(base, PREFAB)?;
    world.set(original, (Hull(1), Speed(1)))?;
    world.add(original, (needs, gun))?;
    world.set(gun, Hull(2))?;
    world.add(ship, (IS_A, base))?;
    assert!(world.children(ship).eq([gun]));
    assert_eq!((world.get(gun), world.get(gun)), (Some(&Hull(2)), Some(&Speed(1))));
    assert_eq!(errors.take().iter().map(|e| e.kind()).collect::<Vec<_>>(), [ErrorKind::Cycle]);
    Ok(())
}

#[test]
fn copies_keep_a_component_whose_with_trait_was_deleted() -> Result<()> {
    in_each_storage(|world| {
        let [base, gun, tag] = named(world, ["base", "base.gun", "tag"]);
        world.add(base, PREFAB)?;
        world.configure(id::<Hull>())?.add((WITH, tag))?;
        world.set(gun, Hull(1))?;
        world.remove(gun, tag)?;
        instance_of(world, base, "")?;
        world.despawn(tag)?;
        instance_of(world, base, "ship")?;
        assert_eq!(world.get(world.lookup("ship.gun").unwrap()), Some(&Hull(1)));
        Ok(())
    })
}
