use crate::{Clock, Fuel, Ship};
use motes_core::{Commands, Entity, On, Result, World, builtin, id};
use motes_stats::{Period, SAMPLES, Stat, Statistics, WorldMemory, WorldSummary};
use std::time::Duration;

fn measured() -> Result<(World, Clock)> {
    let mut world = World::new();
    let clock = Clock::of(&mut world);
    world.import_stats()?;
    Ok((world, clock))
}

#[test]
fn time_goes_to_the_system_or_observer_that_took_it() -> Result<()> {
    let (mut world, clock) = measured()?;
    let (in_system, in_observer) = (clock.clone(), clock.clone());
    let idle = world.system("Idle").run(|| {})?;
    let busy = world.system("Busy").run(move |mut commands: Commands| {
        in_system.pass(5);
        commands.spawn(Ship);
    })?;
    let observer = world.observer(On::Add, id::<Ship>()).run(move |_| in_observer.pass(2))?;
    world.progress(0.1);
    clock.pass(100);
    world.progress(0.1);

    let last = |stat| world.stat(stat, Period::Second).unwrap().last();
    assert_eq!([Stat::FrameTime, Stat::ObserverTime].map(last), [0.007, 0.002]);
    assert_eq!([Stat::SystemsRan, Stat::Commands].map(last), [2.0, 1.0]);
    assert_eq!(world.system_stats(idle, Period::Second).time_spent.last(), 0.0);
    assert!(world.system_stats(busy, Period::Second).time_spent.last() >= 0.005);
    let (costliest, cost) = world.observer_costs()[0];
    assert_eq!((costliest, cost.runs, cost.time), (observer, 2, Duration::from_millis(4)));
    Ok(())
}

#[test]
fn the_slowest_frame_is_kept_for_a_while() -> Result<()> {
    let (mut world, clock) = measured()?;
    let inside = clock.clone();
    world.system("Quick").run(|| {})?;
    let spiky = world.system("Spiky").run(move |time: motes_core::Time| {
        inside.pass(if time.frame == 3 { 40 } else { 1 });
    })?;
    let mut run = |frames| {
        for _ in 0..frames {
            clock.pass(1000);
            world.progress(1.0);
        }
        world.slowest_frame().cloned().unwrap()
    };
    let slowest = run(40);
    assert_eq!((slowest.frame, slowest.systems[0]), (3, (spiky, Duration::from_millis(40))));
    assert_eq!(run(25).time, Duration::from_millis(1));
    Ok(())
}

/// Each sample is compared with the frames that fell in its span.
#[test]
fn histories_agree_with_a_list_of_all_frames() -> Result<()> {
    let (mut world, clock) = measured()?;
    let (mut seed, mut now, mut frames) = (7u64, 0, Vec::new());
    for _ in 0..600 {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let lap = [8, 16, 400, 2504, 90_000][(seed >> 33) as usize % 5];
        now += lap;
        // Frames stay clear of the spans' edges, where rounding would decide.
        clock.pass(lap + u64::from(frames.is_empty()));
        world.spawn(Ship)?;
        world.progress(0.0);
        frames.push((now / 1000, world.entity_count() as f32));
    }
    for (period, width) in [(Period::Minute, 1), (Period::Hour, 60), (Period::Day, 1440)] {
        let series = world.stat(Stat::Entities, period).unwrap();
        for at in 0..SAMPLES {
            let span = (now / 1000 / width + at as u64).checked_sub(59);
            let spans = frames.iter().map(|frame| frame.0 / width);
            let filled = spans.filter(|&it| Some(it) <= span).max();
            let within = frames.iter().filter(|frame| Some(frame.0 / width) == filled);
            let counts: Vec<_> = within.map(|frame| frame.1).collect();
            let mean = counts.iter().sum::<f32>() / counts.len().max(1) as f32;
            let ends = [counts.first(), counts.last()].map(|it| it.copied().unwrap_or(0.0));
            assert_eq!([series.min[at], series.max[at]], ends, "{period:?} {at}");
            assert!((series.avg[at] - mean).abs() < 0.01, "{period:?} {at}");
        }
    }
    Ok(())
}

#[test]
fn the_summary_follows_frames_and_sets_the_rate() -> Result<()> {
    let (mut world, clock) = measured()?;
    world.spawn_batch((0..1000).map(|_| Fuel { litres: 1.0 }))?;
    let burn = world.system("Burn").each(|fuel: &mut Fuel| fuel.litres -= 1.0)?;
    for _ in 0..60 {
        clock.pass(50);
        world.progress(0.05);
    }
    let mut summary = *world.get::<WorldSummary>(builtin::WORLD).unwrap();
    assert_eq!((summary.fps.round(), summary.queries_ran_frame), (20.0, 1));
    assert_eq!(summary.entity_count as usize, world.entities().count());
    assert!(world.singleton::<WorldMemory>().unwrap().components.bytes_table_components >= 4000);
    world.count_system_matches();
    assert_eq!(world.system_stats(burn, Period::Minute).matched_entities.unwrap().last(), 1000.0);

    summary.target_fps = 30.0;
    world.set(builtin::WORLD, summary)?;
    assert_eq!(world.target_fps(), Some(30.0));
    summary.target_fps = -1.0;
    assert!(world.set(builtin::WORLD, summary).is_err());
    assert_eq!(world.get::<WorldSummary>(builtin::WORLD).unwrap().target_fps, 30.0);
    Ok(())
}

#[test]
fn watching_changes_nothing_in_the_simulation() -> Result<()> {
    use motes_stats::{Alert, Metric};
    let future = |is_watched: bool| -> Result<Vec<Entity>> {
        let mut world = World::new();
        if is_watched {
            world.import_stats()?;
            world.add_metric("fuel", Metric::gauge(id::<Fuel>(), "litres"))?;
            world.add_alert("fuelled", Alert::matching([motes_core::Term::new(id::<Fuel>())]))?;
        }
        let first = world.spawn(Fuel { litres: 1.0 })?;
        world.progress(1.0);
        let snapshot = world.snapshot()?;
        world.spawn((Ship, Fuel { litres: 2.0 }))?;
        world.progress(1.0);
        world.restore(&snapshot)?;
        world.spawn(Fuel { litres: 3.0 })?;
        world.progress(1.0);
        world.despawn(first)?;
        world.spawn(Ship)?;
        world.progress(1.0);
        assert_eq!(world.alerts().len(), usize::from(is_watched));
        Ok(world.entities().filter(|entity| !entity.is_local()).collect())
    };
    assert_eq!(future(true)?, future(false)?);
    Ok(())
}
