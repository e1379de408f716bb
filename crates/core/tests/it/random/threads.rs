//! A snapshot taken at any step has the same future with one thread and with two.

use super::run::{Run, Setup};
use super::watching::{Audience, Heard};
use crate::support::{Log, Random};
use motes_core::{Commands, Component, Entity, On, id};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Enough of these make a loop that threads share.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Dust(u32);

fn drift((entity, dust): (Entity, &mut Dust), mut commands: Commands) {
    dust.0 += 1;
    if dust.0.is_multiple_of(97) {
        commands.despawn(entity);
        commands.spawn(Dust(dust.0 * 7 % 1000));
    }
}

/// The events of a few steps, and then the entities and the dust, all in their order.
fn future(run: &mut Run, logs: &[Log<Heard>], pool: &ThreadPool) -> impl PartialEq + use<> {
    logs.iter().for_each(|log| _ = log.take());
    for _ in 0..4 {
        run.step();
        let world = &mut run.world;
        pool.install(|| world.progress(1.0));
    }
    let events: Vec<_> = logs.iter().map(Log::take).collect();
    let mut dust = Vec::new();
    run.world.each(|(entity, it): (Entity, &Dust)| dust.push((entity, *it))).unwrap();
    (events, run.world.entities().collect::<Vec<_>>(), dust)
}

#[test]
fn a_snapshot_has_the_same_future_with_one_thread_and_with_two() {
    let pools = [1, 2].map(|it| ThreadPoolBuilder::new().num_threads(it).build().unwrap());
    for setup in Setup::each(1) {
        println!("{setup:?}");
        let (mut run, mut random) = (Run::new(setup, 0), Random(!setup.seed));
        (0..30).for_each(|_| run.step());
        let [monitors, observers] =
            [true, false].map(|it| Audience::new(&mut run, &mut random, it));
        let log = observers.log.clone();
        let settles = run.world.observer(On::Add, id::<Dust>()).on(On::Remove);
        settles.run(move |event| log.push((usize::MAX, event.kind(), event.entity()))).unwrap();
        run.world.spawn_batch((0..4200).map(Dust)).unwrap();
        run.world.system("").par_each(drift).unwrap();
        let logs = [monitors.log, observers.log];
        for _ in 0..12 {
            let (snapshot, script) = (run.world.snapshot().unwrap(), run.script.clone());
            let futures = pools.each_ref().map(|pool| {
                let future = future(&mut run, &logs, pool);
                run.world.restore(&snapshot).unwrap();
                run.script = script.clone();
                future
            });
            assert!(futures[0] == futures[1]);
            run.step();
        }
    }
}
