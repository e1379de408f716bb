//! Building queries, and what they may borrow.

use crate::support::*;
use motes_core::builtin::{CHILD_OF, IS_A};
use motes_core::{
    Cascade, Entity, ErrorKind, Fields, MAX_TERMS, Result, Slice, Spawn, Target, Term,
};
use motes_core::{Trait, Up, World, id};

#[test]
fn one_value_is_never_borrowed_twice_for_writing() -> Result<()> {
    in_each_storage(|world| {
        refused(world.query::<(&mut Hull, &mut Hull)>().build(), ErrorKind::Conflict, "Hull");
        refused(world.query::<(Option<&Hull>, &mut Hull)>().build(), ErrorKind::Conflict, "Hull");

        let likes = give_traits::<Likes>(world, &[Trait::Traversable])?;
        let (ann, bob) = (world.spawn(Hull(1))?, world.spawn(Hull(2))?);
        refused(world.add(ann, (likes, ann)), ErrorKind::Cycle, "Likes");
        world.add(ann, (likes, bob))?;
        let mut query = world.query::<(&mut Hull, Option<Up<&Hull, Likes>>)>().build()?;
        let mut rows = query.rows_mut(world)?;
        refused(rows.iter_mut(), ErrorKind::Conflict, "Hull");
        refused(rows.get_many_mut([ann, bob]), ErrorKind::Conflict, "Hull");
        refused(rows.par_each(|_| {}), ErrorKind::Conflict, "Hull");
        rows.each(|(hull, liked)| hull.0 += liked.map_or(0, |liked| liked.0));
        assert_eq!(world.get(ann), Some(&Hull(3)));
        Ok(())
    })
}

#[test]
fn results_that_repeat_a_written_value_are_lent_one_at_a_time() -> Result<()> {
    let mut world = World::new();
    give_traits::<Speed>(&mut world, &[Trait::Singleton])?;
    world.set_singleton(Speed(0))?;
    let ships = world.spawn_batch([Hull(0); 2])?.into_owned();
    ships.iter().try_for_each(|&target| world.add(ships[0], (id::<Likes>(), target)))?;
    let mut by_pair = world.query::<(&mut Hull, Target<Likes>)>().build()?;
    refused(by_pair.rows_mut(&mut world)?.iter_mut(), ErrorKind::Conflict, "Hull");
    let mut by_ship = world.query::<(&mut Speed, &Hull)>().build()?;
    refused(by_ship.rows_mut(&mut world)?.iter_mut(), ErrorKind::Conflict, "Speed");
    by_ship.rows_mut(&mut world)?.each(|(speed, _)| speed.0 += 1);
    assert_eq!(world.singleton(), Some(&Speed(2)));
    Ok(())
}

#[test]
fn several_results_are_written_at_once_only_if_distinct() -> Result<()> {
    in_each_storage(|world| {
        let (a, b, bare) = (world.spawn(Hull(1))?, world.spawn(Hull(2))?, world.spawn(())?);
        let mut query = world.query::<&mut Hull>().build()?;
        let mut rows = query.rows_mut(world)?;
        assert_eq!(rows.get_many_mut([b, a])?, [&mut Hull(2), &mut Hull(1)]);
        refused(rows.get_many_mut([a, a]), ErrorKind::Conflict, "twice");
        refused(rows.get_many_mut([a, bare]), ErrorKind::Missing, "does not match");
        refused(rows.single(), ErrorKind::Missing, "2 results");
        Ok(())
    })
}

#[test]
fn a_loop_that_stops_early_leaves_nothing_locked() -> Result<()> {
    in_each_storage(|world| {
        world.spawn(cargo(1))?;
        world.spawn((cargo(2), Asleep))?;
        let mut query = world.query::<(Entity, &mut Cargo)>().build()?;
        let (first, _) = query.rows_mut(world)?.iter_mut()?.next().unwrap();
        world.set(first, Hull(1))?;
        assert_eq!((query.rows_mut(world)?.len(), world.get(first)), (2, Some(&Hull(1))));
        Ok(())
    })
}

#[test]
fn a_query_of_another_world_is_refused() -> Result<()> {
    let (mut world, mut other) = (World::new(), World::new());
    world.spawn(Hull(1))?;
    other.spawn(Speed(1))?;
    let mut query = world.query::<&Hull>().build()?;
    assert_eq!(query.rows(&world)?.len(), 1);
    refused(query.rows(&other), ErrorKind::Invalid, "another world");
    refused(query.results(&other), ErrorKind::Invalid, "another world");
    assert_eq!(query.rows(&world)?.single()?, &Hull(1));
    Ok(())
}

#[test]
fn a_handle_of_another_world_reaches_only_values_of_the_right_type() -> Result<()> {
    let (mut world, mut other) = (World::new(), World::new());
    let (ship, stranger) = (world.spawn(Hull(1))?, other.spawn(cargo(1))?);
    let foreign_type = other.component::<Cargo>()?;
    assert_eq!((ship, foreign_type), (stranger, world.component::<Hull>()?));
    assert_eq!(world.get_id::<Cargo>(stranger, foreign_type), None);
    refused(world.set_id(stranger, foreign_type, cargo(2)), ErrorKind::Type, "holds a Hull");
    Ok(())
}

#[test]
fn a_term_taken_from_a_field_only_filters() -> Result<()> {
    let (mut world, mut terms) = (World::new(), Vec::new());
    world.spawn((Hull(1), Speed(2)))?;
    world.spawn((Hull(3), Speed(4), Asleep))?;
    <&mut Speed>::terms(&mut terms);
    let mut query = world.query::<&Hull>().terms(terms).build()?;
    assert_eq!(query.rows(&world)?.iter().map(|hull| hull.0).sum::<i32>(), 4);
    Ok(())
}

#[test]
fn a_batch_has_a_slice_of_owned_values_and_one_inherited_value() -> Result<()> {
    let mut world = World::new();
    give_traits::<Speed>(&mut world, &[Trait::Inherit])?;
    let how = Spawn::new().base(world.spawn(Speed(9))?);
    (0..3).try_for_each(|number| world.spawn_with(&how, Hull(number)).map(drop))?;
    let mut batches = Vec::new();
    world.query::<(&mut Hull, &Speed)>().build()?.rows_mut(&mut world)?.each_batch(|batch| {
        batches.push((batch.0.to_vec(), matches!(batch.1, Slice::Shared(Speed(9)))));
    });
    assert_eq!(batches, [(vec![Hull(0), Hull(1), Hull(2)], true)]);
    Ok(())
}

#[test]
fn a_cascade_reads_what_it_wrote_to_the_parent() -> Result<()> {
    in_each_storage(|world| {
        let all = world.spawn_batch([Hull(1); 4])?.into_owned();
        all.windows(2).try_for_each(|pair| world.add(pair[0], (CHILD_OF, pair[1])))?;
        world.each(|(hull, above): (&mut Hull, Cascade<&Hull>)| hull.0 += above.0)?;
        assert_eq!(world.get(all[0]), Some(&Hull(4)));
        let upwards = Term::new(id::<Hull>()).optional().cascade_descending(CHILD_OF);
        let mut query = world.query::<(Entity, &Hull)>().term(upwards).build()?;
        assert!(query.rows(world)?.iter().map(|row| row.0).eq(all));
        Ok(())
    })
}

#[test]
fn a_query_follows_a_trait_that_is_set_after_it_was_built() -> Result<()> {
    let mut world = World::new();
    let mut query = world.query::<&Hull>().build()?;
    assert!(query.rows(&world)?.is_empty());
    give_traits::<Hull>(&mut world, &[Trait::Sparse, Trait::Inherit])?;
    let base = world.spawn(Hull(1))?;
    world.spawn_with(&Spawn::new().base(base), ())?;
    assert_eq!(query.rows(&world)?.len(), 2);
    Ok(())
}

#[test]
fn terms_that_make_no_sense_are_refused() -> Result<()> {
    let mut world = World::new();
    let (dead, hull) = (world.spawn(())?, Term::new(id::<Hull>()));
    world.despawn(dead)?;
    let mut build = |terms: &[Term]| world.query::<()>().terms(terms.to_vec()).build();
    refused(build(&[hull.clone().source(dead)]), ErrorKind::Dead, "not alive");
    refused(
        build(&[hull.clone().up(id::<Likes>())]),
        ErrorKind::Invalid,
        "Likes is not Traversable",
    );
    refused(build(&[hull.clone().up(IS_A)]), ErrorKind::Invalid, "Hull is not marked Inherit");
    refused(
        build(&vec![hull.clone().cascade(CHILD_OF); 2]),
        ErrorKind::Invalid,
        "only one cascade",
    );
    refused(build(&vec![hull; MAX_TERMS + 1]), ErrorKind::Limit, "at most");
    Ok(())
}
