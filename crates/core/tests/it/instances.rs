//! Slots, members that follow the copy, refreshing instances, and the order of children.

use crate::support::*;
use motes_core::builtin::{PREFAB, SLOT_OF};
use motes_core::{Cascade, World, id};
use motes_core::{Component, Entity, ErrorKind, On, Prefab, Reflect, Result, Spawn, Trait};

#[derive(Component, Reflect, Debug, PartialEq)]
struct Mount {
    #[motes(follow)]
    follows: Entity,
    stays: Entity,
}

/// The prefab `Bot`, with the slots `head` and `head.eye`.
fn bot(world: &mut World) -> Result<[Entity; 3]> {
    let bot = world.spawn_with(&Spawn::new().name("Bot"), Prefab)?;
    let [head, eye] = named(world, ["Bot.head", "Bot.head.eye"]);
    [head, eye].into_iter().try_for_each(|slot| world.add(slot, (SLOT_OF, bot)))?;
    Ok([bot, head, eye])
}

fn of(base: Entity, name: &str) -> Spawn<'_> {
    Spawn::new().base(base).name(name)
}

#[test]
fn a_slot_leads_from_an_instance_of_the_prefab_or_a_variant_to_its_copy() -> Result<()> {
    let mut world = World::new();
    let [bot, head, eye] = bot(&mut world)?;
    let variant = world.spawn_with(&of(bot, "Big"), Prefab)?;
    for (base, name) in [(bot, "a"), (variant, "b")] {
        let instance = world.spawn_with(&of(base, name), ())?;
        let filled = world.targets(instance, head).chain(world.targets(instance, eye));
        assert_eq!(paths(&world, filled), [format!("{name}.head"), format!("{name}.head.eye")]);
    }
    let heads = named(&mut world, ["Big.head", "a.head", "b.head"]);
    assert_eq!(heads.map(|head| world.has(head, (SLOT_OF, bot))), [true, false, false]);
    Ok(())
}

#[test]
fn a_nested_prefab_has_its_own_slots_filled() -> Result<()> {
    let mut world = World::new();
    let [bot, head, _] = bot(&mut world)?;
    let crew = world.spawn(Prefab)?;
    for name in ["left", "right"] {
        world.spawn_with(&of(bot, name).parent(crew), ())?;
    }
    let team = world.spawn_with(&of(crew, "team"), ())?;
    let heads = world.children(team).flat_map(|bot| world.targets(bot, head));
    assert_eq!(paths(&world, heads), ["team.left.head", "team.right.head"]);
    assert_eq!(world.target(team, head), None);
    Ok(())
}

#[test]
fn only_a_marked_member_follows_the_copy() -> Result<()> {
    for storage in [&[][..], &[Trait::Sparse], &[Trait::DontFragment]] {
        let mut world = World::new();
        give_traits::<Mount>(&mut world, storage)?;
        let [base, gun] = named(&mut world, ["base", "base.gun"]);
        world.add(base, PREFAB)?;
        world.set(base, Mount { follows: gun, stays: gun })?;
        world.set(gun, Mount { follows: base, stays: base })?;
        let ship = world.spawn_with(&of(base, "ship"), ())?;
        let copy = world.lookup("ship.gun").unwrap();
        assert_eq!(world.get(ship), Some(&Mount { follows: copy, stays: gun }));
        assert_eq!(world.get(copy), Some(&Mount { follows: ship, stays: base }));
        world.set(base, Mount { follows: base, stays: base })?;
        world.refresh_instances(base, id::<Mount>())?;
        assert_eq!(world.get(ship), Some(&Mount { follows: ship, stays: base }));
    }
    Ok(())
}

#[test]
fn a_refresh_sets_one_component_on_all_instances_or_their_copies() -> Result<()> {
    in_each_storage(|world| {
        let ([bot, head, _], log) = (bot(world)?, Log::new());
        world.set(bot, (Hull(1), Speed(1)))?;
        let variant = world.spawn_with(&of(bot, "Big"), Prefab)?;
        let b = world.spawn_with(&of(variant, "b"), Hull(5))?;
        world.observer(On::Set, id::<Hull>()).including_hidden().run(log.events(""))?;
        world.set(bot, (Hull(2), Speed(2)))?;
        assert_eq!(world.refresh_instances(bot, id::<Hull>())?, 2);
        assert_eq!(log.take(), ["Set Bot Hull=2", "Set Big Hull=2", "Set b Hull=2"]);
        assert_eq!(world.get(b), Some(&Speed(1)));
        world.set(head, Hull(3))?;
        world.refresh_instances(head, id::<Hull>())?;
        assert_eq!(log.take()[1..], ["Set Big.head Hull=3", "Set b.head Hull=3"]);
        refused(world.refresh_instances(bot, id::<Cargo>()), ErrorKind::Missing, "Cargo");
        refused(world.refresh_instances(bot, PREFAB), ErrorKind::Forbidden, "Prefab");
        Ok(())
    })
}

#[test]
fn a_refresh_leaves_those_that_inherit_to_do_so() -> Result<()> {
    in_each_storage(|world| {
        let hull = give_traits::<Hull>(world, &[Trait::Inherit])?;
        let base = world.spawn((Prefab, Hull(1)))?;
        let heir = world.spawn_with(&of(base, ""), ())?;
        let owner = world.spawn_with(&of(base, ""), Hull(5))?;
        assert_eq!(world.refresh_instances(base, hull)?, 1);
        assert_eq!((world.owns(heir, hull), world.get(owner)), (false, Some(&Hull(1))));
        Ok(())
    })
}

#[test]
fn children_are_inserted_and_reordered_as_in_a_list() -> Result<()> {
    let (mut world, mut random) = (World::new(), Random(1));
    let parent = world.spawn(Hull(0))?;
    let spark = world.spawn_with(&Spawn::new().local().parent(parent), ())?;
    let mut query = world.query::<(Entity, Cascade<&Hull>)>().build()?;
    let (all, mut list) = (world.spawn_batch([(); 6])?.into_owned(), Vec::new());
    for _ in 0..300 {
        let (child, index) = (random.pick(&all), random.below(8));
        list.retain(|&it| it != child);
        if random.one_in(4) {
            world.move_to(child, Entity::NULL, "")?;
            random.shuffle(&mut list);
            let listed = list.len().saturating_sub(1);
            world.reorder_children(parent, &list[..listed])?;
        } else {
            world.defer(|commands| commands.insert_child(parent, index, child))?;
            list.insert(index.min(list.len()), child);
        }
        assert!(world.children(parent).eq(list.iter().copied().chain([spark])));
        let mut fresh = world.query::<(Entity, Cascade<&Hull>)>().build()?;
        let (cached, fresh) = (query.rows(&world)?, fresh.rows(&world)?);
        assert!(cached.iter().map(|row| row.0).eq(fresh.iter().map(|row| row.0)));
    }
    Ok(())
}

#[test]
fn an_order_reaches_instances_and_snapshots_and_a_wrong_one_is_refused() -> Result<()> {
    let mut world = World::new();
    let [menu, a, b, other] = named(&mut world, ["menu", "menu.a", "menu.b", "other"]);
    world.add(menu, PREFAB)?;
    let snapshot = world.snapshot()?;
    world.reorder_children(menu, &[b])?;
    refused(world.reorder_children(menu, &[a, a]), ErrorKind::Invalid, "twice");
    refused(world.reorder_children(menu, &[a, other]), ErrorKind::Invalid, "other");
    refused(world.insert_child(a, 0, menu), ErrorKind::Cycle, "menu");
    let main = world.spawn_with(&of(menu, "main"), ())?;
    assert_eq!(paths(&world, world.children(main)), ["main.b", "main.a"]);
    world.restore(&snapshot)?;
    world.insert_child(menu, 0, b)?;
    world.restore(&snapshot)?;
    assert!(world.children(menu).eq([a, b]));
    Ok(())
}
