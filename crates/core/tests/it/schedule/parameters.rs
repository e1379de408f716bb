//! Private state, lent values, batches and the host's threads.

use super::*;
use crate::support::*;
use motes_core::{ErrorKind, Lent, Loan, Private, Slice, ThreadPool, Time, id};
use std::rc::Rc;

#[test]
fn private_state_is_each_systems_own_and_rolled_back_unless_local() -> Result<()> {
    let (world, log) = (&mut World::new(), Log::new());
    let counter = |log: Log<u32>| {
        move |mut runs: Private<u32>| {
            *runs += 1;
            log.push(*runs);
        }
    };
    world.system("").run(counter(log.clone()))?;
    world.system("").local().run(counter(log.clone()))?;
    world.progress(1.0);
    let snapshot = world.snapshot()?;
    world.progress(1.0);
    world.restore(&snapshot)?;
    world.progress(1.0);
    assert_eq!(log.take(), [1, 1, 2, 2, 2, 3]);
    let twice = world.system("").run(|_: Private<u32>, _: Private<u32>| {});
    refused(twice, ErrorKind::Conflict, "u32");
    Ok(())
}

struct Pages;

impl Loan for Pages {
    type Value<'a> = &'a mut Rc<u32>;
}

#[test]
fn a_lent_value_is_there_for_one_run_on_one_thread() -> Result<()> {
    let (world, log) = (&mut World::new(), Log::new());
    world.system("").run(|mut it: Lent<Pages>| it.with(|it| **it = Rc::new(***it + 1)))?;
    let seen = log.clone();
    world.system("").run(move |it: Option<Lent<Pages>>| seen.push(it.is_some()))?;
    let mut pages = Rc::new(0);
    world.lend::<Pages, _>(&mut &mut pages, |world| {
        world.progress(1.0);
        std::thread::scope(|scope| _ = scope.spawn(|| world.progress(1.0)));
    });
    world.progress(1.0);
    assert_eq!((*pages, log.take()), (1, vec![true, false, false]));
    let twice = world.system("").run(|_: Lent<Pages>, _: Option<Lent<Pages>>| {});
    refused(twice, ErrorKind::Conflict, "Pages");
    Ok(())
}

#[test]
fn systems_over_batches_and_without_types_see_each_row() -> Result<()> {
    in_each_storage(|world| {
        let ships = [world.spawn((Hull(0), Speed(1)))?, world.spawn((Hull(0), Speed(2), Asleep))?];
        world.system("").each_batch(|(hulls, by): (&mut [Hull], Slice<Speed>), time: Time| {
            hulls.iter_mut().enumerate().for_each(|(at, it)| it.0 += by[at].0 * time.dt as i32);
        })?;
        world.system("").with(id::<Asleep>()).untyped(|world, query| {
            let asleep: Vec<_> = query.rows(world)?.iter().collect();
            asleep.into_iter().try_for_each(|ship| world.remove(ship, id::<Speed>()))
        })?;
        (0..2).for_each(|_| _ = world.progress(3.0));
        assert_eq!(ships.map(|ship| world.get::<Hull>(ship).unwrap().0), [6, 6]);
        Ok(())
    })
}

struct Scoped(usize, Log<usize>);

impl ThreadPool for Scoped {
    fn run(&self, work: &(dyn Fn() + Sync)) {
        self.1.push(self.0);
        std::thread::scope(|scope| (0..self.0).for_each(|_| _ = scope.spawn(work)));
    }
}

#[test]
fn the_hosts_pool_visits_each_row_once_even_without_threads() -> Result<()> {
    for threads in [0, 3] {
        let (world, log) = (&mut World::new(), Log::new());
        world.set_thread_pool(Scoped(threads, log.clone()));
        world.spawn_batch((0..7000).map(|_| Hull(0)))?;
        world.system("").par_each(|hull: &mut Hull| hull.0 += 1)?;
        world.progress(1.0);
        world.each(|hull: &Hull| assert_eq!(hull.0, 1))?;
        assert_eq!(log.take(), [threads]);
    }
    Ok(())
}
