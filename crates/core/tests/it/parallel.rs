//! Parallel loops, which give the same world with any number of threads.

use crate::support::*;
use motes_core::{Commands, Entity, Error, ErrorKind, Result, Spawn, Trait, World, id};

const SHIPS: i32 = 10_000;

/// Runs a test with one thread and, if there are threads, with several. Returns what all gave.
fn with_any_threads<T: PartialEq + Send>(test: fn() -> Result<T>) -> Result<T> {
    let first = test()?;
    #[cfg(feature = "threads")]
    for threads in [1, 2, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(test)? == first, "{threads} threads gave something else");
    }
    Ok(first)
}

fn fleet(storage: &[Trait]) -> Result<World> {
    let mut world = World::new();
    give_traits::<Hull>(&mut world, storage)?;
    world.spawn_batch((0..SHIPS / 3).map(|number| (Hull(number), Asleep)))?;
    world.spawn_batch((SHIPS / 3..SHIPS).map(Hull))?;
    Ok(world)
}

fn fight((ship, hull): (Entity, &mut Hull), mut commands: Commands) {
    hull.0 += 1;
    match hull.0 % 7 {
        0 => commands.despawn(ship),
        1 => _ = commands.spawn_with(&Spawn::new().parent(ship), Hull(hull.0 * 3)),
        2 => commands.add(ship, id::<Asleep>()),
        _ => {}
    }
}

fn battle(storage: &[Trait], is_parallel: bool) -> Result<Vec<(Entity, Hull)>> {
    let mut world = fleet(storage)?;
    if is_parallel {
        world.system("").par_each(fight)?
    } else {
        world.system("").each(fight)?
    };
    (0..3).for_each(|_| _ = world.progress(1.0));
    let mut query = world.query::<(Entity, &Hull)>().build()?;
    Ok(query.rows(&world)?.iter().map(|(ship, hull)| (ship, *hull)).collect())
}

#[test]
fn handles_order_and_values_do_not_depend_on_the_threads() -> Result<()> {
    let [in_tables, beside] =
        with_any_threads(|| Ok([battle(&[], true)?, battle(&[Trait::Sparse], true)?]))?;
    let values = |rows: Vec<(Entity, Hull)>| {
        let mut values: Vec<_> = rows.into_iter().map(|row| row.1.0).collect();
        values.sort_unstable();
        values
    };
    let serial = values(battle(&[], false)?);
    assert!(values(in_tables) == serial && values(beside) == serial);
    Ok(())
}

#[test]
fn each_row_is_visited_once() -> Result<()> {
    let hulls = with_any_threads(|| {
        let mut world = fleet(&[])?;
        world.query::<&mut Hull>().build()?.rows_mut(&mut world)?.par_each(|hull| hull.0 += 1)?;
        let ships = (1..).map_while(|index| world.entity_at(index));
        Ok(ships.map(|ship| world.get::<Hull>(ship).unwrap().0).collect::<Vec<_>>())
    })?;
    assert!(hulls.into_iter().eq(1..=SHIPS));
    Ok(())
}

#[test]
fn pending_handles_serve_as_source_and_target() -> Result<()> {
    fn linked(storage: &[Trait]) -> Result<Vec<(Entity, Entity)>> {
        let mut world = fleet(storage)?;
        give_traits::<Speed>(&mut world, storage)?;
        world.system("").par_each(|hull: &Hull, mut commands: Commands| {
            let (first, second) = (commands.spawn(()), commands.spawn(Speed(hull.0)));
            commands.set_id(first, (id::<Speed>(), second), Speed(hull.0));
        })?;
        world.progress(1.0);
        let pair = |second| {
            let first = world.sources(second, id::<Speed>()).next().unwrap();
            assert_eq!(world.get_id::<Speed>(first, (id::<Speed>(), second)), world.get(second));
            (first, second)
        };
        Ok(world.owners(id::<Speed>()).into_iter().map(pair).collect::<Vec<_>>())
    }
    let storages =
        || Ok([linked(&[])?, linked(&[Trait::Sparse])?, linked(&[Trait::DontFragment])?]);
    assert_eq!(with_any_threads(storages)?.map(|pairs| pairs.len()), [SHIPS as usize; 3]);
    Ok(())
}

#[test]
fn a_pending_handle_that_is_kept_names_no_later_spawn() -> Result<()> {
    #[derive(motes_core::Component)]
    struct Kept(Entity);

    with_any_threads(|| {
        let mut kept = Vec::new();
        for how in [Spawn::new(), Spawn::new().local()] {
            let mut world = World::new();
            let ship = world.spawn(Kept(Entity::NULL))?;
            for name in ["First", "Second"] {
                let how = how.clone();
                world.system(name).par_each(move |kept: &mut Kept, mut commands: Commands| {
                    let earlier =
                        std::mem::replace(&mut kept.0, commands.spawn_with(&how, Hull(1)));
                    commands.despawn(earlier);
                })?;
            }
            (0..3).for_each(|_| _ = world.progress(1.0));
            assert_eq!(world.count(id::<Hull>()), 6);
            kept.extend(world.get::<Kept>(ship).map(|kept| kept.0));
        }
        Ok(kept)
    })
    .map(drop)
}

#[test]
fn the_error_of_the_first_row_counts() -> Result<()> {
    let (errors, first) = with_any_threads(|| {
        let mut world = fleet(&[])?;
        let errors = errors_of(&mut world);
        world.system("Check").par_each(|(ship, _): (Entity, &Hull)| {
            Err(Error::new(ErrorKind::Other, ship.to_string()))
        })?;
        world.progress(1.0);
        Ok((errors.take(), world.owners(id::<Hull>())[0]))
    })?;
    assert_eq!(errors, [Error::new(ErrorKind::Other, format!("Check: {first}"))]);
    Ok(())
}

#[test]
fn a_panic_on_one_thread_drops_what_all_have_queued() -> Result<()> {
    let counts = with_any_threads(|| {
        let mut world = fleet(&[])?;
        world.system("").par_each(
            |hull: &Hull, mut commands: Commands, time: motes_core::Time| {
                commands.spawn(Speed(1));
                assert!(hull.0 != SHIPS / 2 || time.frame > 1);
            },
        )?;
        panics(|| world.progress(1.0));
        let after_panic = world.count(id::<Speed>());
        world.progress(1.0);
        Ok([after_panic, world.count(id::<Speed>())])
    })?;
    assert_eq!(counts, [0, SHIPS as usize]);
    Ok(())
}
