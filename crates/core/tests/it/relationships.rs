//! Pairs, the traits that govern them, and the hierarchy.

use crate::support::*;
use motes_core::builtin::{self, CHILD_OF, IS_A, ONE_OF, WITH};
use motes_core::{Component, Entity, ErrorKind, Reflect, Result, Spawn, Trait, World, id};

#[test]
fn either_half_is_a_type_or_an_entity_and_the_first_type_gives_the_value() -> Result<()> {
    in_each_storage(|world| {
        let [ann, bob] = named(world, ["ann", "bob"]);
        world.set_id(ann, (id::<Hull>(), bob), Hull(1))?;
        world.set_id(ann, (bob, id::<Hull>()), Hull(2))?;
        world.set_id(ann, (id::<Hull>(), id::<Speed>()), Hull(3))?;
        world.add(ann, (bob, bob))?;
        let mut values: Vec<_> = world.ids(ann).iter().map(|&id| world.get_id(ann, id)).collect();
        values.sort_by_key(|hull: &Option<&Hull>| hull.map(|hull| hull.0));
        assert_eq!(values, [None, Some(&Hull(1)), Some(&Hull(2)), Some(&Hull(3))]);
        Ok(())
    })
}

#[test]
fn pair_is_tag_keeps_the_targets_value_out() -> Result<()> {
    in_each_storage(|world| {
        let (likes, ann) = (give_traits::<Likes>(world, &[Trait::PairIsTag])?, world.spawn(())?);
        world.add(ann, (likes, id::<Cargo>()))?;
        assert!(world.get_value(ann, (likes, id::<Cargo>())).is_none());
        Ok(())
    })
}

#[test]
fn an_enum_is_an_exclusive_relationship_to_its_constants() -> Result<()> {
    #[derive(Component, Reflect)]
    enum Mood {
        Calm,
        Angry,
    }

    let mut world = World::new();
    let mood = world.component::<Mood>()?;
    let [ann, calm, angry] = named(&mut world, ["ann", "Mood.Calm", "Mood.Angry"]);
    world.add(ann, (mood, calm))?;
    world.add(ann, (mood, angry))?;
    assert!(world.targets(ann, mood).eq([angry]) && world.type_of((mood, angry)).is_none());
    refused(world.add(ann, (mood, ann)), ErrorKind::Forbidden, "not a child of Mood");
    Ok(())
}

#[test]
fn any_relationship_is_walked_in_both_directions() -> Result<()> {
    in_each_storage(|world| {
        let likes = give_traits::<Likes>(world, &[Trait::Acyclic])?;
        let [a, b, c, d] = named(world, ["a", "b", "c", "d"]);
        for (source, target) in [(a, b), (a, c), (b, c), (c, d)] {
            world.add(source, (likes, target))?;
        }
        world.set(d, Hull(1))?;
        world.set(c, Hull(2))?;
        assert!(world.targets(a, likes).eq([b, c]) && world.sources(d, likes).eq([c]));
        assert!(world.ancestors(a, likes).eq([b, c, d]));
        assert_eq!(world.descendants(d, likes).count(), 3);
        assert_eq!([a, b, d].map(|entity| world.depth(entity, likes)), [3, 2, 0].map(Some));
        assert_eq!([a, d].map(|e| world.nearest_owner(e, likes, id::<Hull>())), [c, d].map(Some));
        Ok(())
    })
}

#[test]
fn a_walk_around_a_cycle_ends() -> Result<()> {
    in_each_storage(|world| {
        let ([a, b], likes) = (named(world, ["a", "b"]), world.component::<Likes>()?);
        [(a, a), (a, b), (b, a)]
            .into_iter()
            .try_for_each(|(from, to)| world.add(from, (likes, to)))?;
        assert!(world.ancestors(a, likes).eq([b]) && world.descendants(a, likes).eq([b]));
        assert_eq!(world.depth(a, likes), None);
        Ok(())
    })
}

#[test]
fn a_cycle_is_refused_where_a_trait_implies_acyclic() -> Result<()> {
    [Trait::Acyclic, Trait::Traversable, Trait::Transitive].into_iter().try_for_each(|name| {
        in_each_storage(|world| {
            for by in [give_traits::<Likes>(world, &[name])?, CHILD_OF, IS_A] {
                let all = world.spawn_batch([(); 3])?.into_owned();
                world.add(all[0], (by, all[1]))?;
                world.add(all[1], (by, all[2]))?;
                refused(world.add(all[2], (by, all[0])), ErrorKind::Cycle, "no cycle");
                refused(world.add(all[2], (by, all[2])), ErrorKind::Cycle, "no cycle");
            }
            Ok(())
        })
    })
}

#[test]
fn a_symmetric_pair_comes_and_goes_with_its_mirror_image() -> Result<()> {
    in_each_storage(|world| {
        let weds = give_traits::<Likes>(world, &[Trait::Symmetric, Trait::Exclusive])?;
        let all @ [ann, bob, cat] = named(world, ["ann", "bob", "cat"]);
        world.add(ann, (weds, bob))?;
        world.add(cat, (weds, bob))?;
        assert_eq!(all.map(|entity| world.target(entity, weds)), [None, Some(cat), Some(bob)]);
        world.remove(bob, (weds, cat))?;
        assert_eq!(all.map(|entity| world.target(entity, weds)), [None; 3]);
        Ok(())
    })
}

#[test]
fn a_symmetric_pair_is_refused_if_its_mirror_image_would_be() -> Result<()> {
    #[derive(Component)]
    #[motes(traits(Symmetric))]
    struct Bond(#[expect(dead_code, reason = "it only keeps the type from being a tag")] u8);

    let mut world = World::new();
    let [ann, bob] = named(&mut world, ["ann", "bob"]);
    refused(world.set_id(ann, (id::<Bond>(), bob), Bond(1)), ErrorKind::Type, "no default");
    let likes = give_traits::<Likes>(&mut world, &[Trait::Symmetric])?;
    let ghost = world.spawn_with(&Spawn::new().local().with((likes, ann)), ());
    refused(ghost, ErrorKind::Forbidden, "symmetric and not Local");
    assert!(world.ids(ann).is_empty());
    Ok(())
}

#[test]
fn with_brings_ids_and_pairs_along_a_chain() -> Result<()> {
    in_each_storage(|world| {
        let [ann, loves, adores] = named(world, ["ann", "loves", "adores"]);
        world.add(adores, (WITH, loves))?;
        world.add(loves, (WITH, id::<Likes>()))?;
        world.add(ann, (adores, ann))?;
        world.add(ann, loves)?;
        world.remove(ann, loves)?;
        assert!(world.has(ann, (id::<Likes>(), ann)) && world.has(ann, id::<Likes>()));
        Ok(())
    })
}

#[test]
fn one_of_confines_targets_to_the_children_of_an_entity() -> Result<()> {
    let mut world = World::new();
    let [ann, eats, food, pear] = named(&mut world, ["ann", "eats", "food", "food.pear"]);
    world.add(eats, (ONE_OF, food))?;
    refused(world.add(ann, (eats, ann)), ErrorKind::Forbidden, "ann is not a child of food");
    world.add(ann, (eats, pear))
}

#[test]
fn relationship_and_target_confine_an_entity_to_one_half() -> Result<()> {
    let mut world = World::new();
    let [ann, about] = named(&mut world, ["ann", "about"]);
    let likes = give_traits::<Likes>(&mut world, &[Trait::Relationship])?;
    let asleep = give_traits::<Asleep>(&mut world, &[Trait::Target])?;
    let attempts = [
        world.spawn(Likes).map(drop),
        world.add(ann, (about, likes)),
        world.set(ann, Asleep),
        world.add(ann, (asleep, ann)),
    ];
    attempts.into_iter().for_each(|attempt| refused(attempt, ErrorKind::Forbidden, "is marked"));
    world.add(ann, (likes, asleep))?;
    world.add(about, (WITH, likes))?;
    world.add(ann, builtin::TRAIT)?;
    world.add(about, (ann, likes))
}

#[test]
fn a_trait_cannot_change_while_the_id_is_in_use() -> Result<()> {
    in_each_storage(|world| {
        let (likes, ann) = (give_traits::<Likes>(world, &[Trait::Exclusive])?, world.spawn(())?);
        world.add(ann, (likes, ann))?;
        refused(world.add(likes, builtin::SYMMETRIC), ErrorKind::Forbidden, "in use");
        refused(world.remove(likes, builtin::EXCLUSIVE), ErrorKind::Forbidden, "in use");
        world.clear(ann)?;
        world.remove(likes, builtin::EXCLUSIVE)?;
        world.add(likes, builtin::SPARSE)?;
        world.add(ann, (likes, ann))?;
        world.add(ann, (likes, likes))?;
        assert_eq!(world.targets(ann, likes).count(), 2);
        Ok(())
    })
}

#[test]
fn children_keep_the_order_in_which_they_were_linked() -> Result<()> {
    let mut world = World::new();
    let [p, a, b, c, d] = named(&mut world, ["p", "p.a", "p.b", "p.c", "p.d"]);
    world.add(p, builtin::ORDERED_CHILDREN)?;
    world.set(c, Hull(1))?;
    world.despawn(b)?;
    world.add(c, (CHILD_OF, p))?;
    world.move_to(a, Entity::NULL, "a")?;
    world.add(a, (CHILD_OF, p))?;
    world.set_name(d, "e")?;
    assert!(world.children(p).eq([c, d, a]));
    Ok(())
}
