use crate::{Clock, DockedTo, Fuel, Ship};
use motes_core::{Entity, Result, World, builtin, id};
use motes_stats::{Metric, MetricSource, MetricValue, Statistics};

#[test]
fn a_member_is_followed_and_summed() -> Result<()> {
    let mut world = World::new();
    let gauge = world.add_metric("m.fuel", Metric::gauge(id::<Fuel>(), "litres"))?;
    let counter = world.add_metric("m.total", Metric::counter(id::<Fuel>(), "litres"))?;
    let sum = world.add_metric("m.sum", Metric::counter_increment(id::<Fuel>(), "litres"))?;
    let tug = world.spawn(Fuel { litres: 4.0 })?;
    world.progress(0.5);
    world.set(tug, Fuel { litres: 10.0 })?;
    world.progress(0.5);
    let values = [gauge, counter, sum].map(|metric| world.metric_value(metric, tug));
    assert_eq!(values, [Some(10.0), Some(10.0), Some(7.0)]);

    let instance = world.children(sum).next().unwrap();
    assert_eq!(world.get::<MetricSource>(instance).unwrap().entity, tug);
    assert_eq!(world.get::<MetricValue>(instance).unwrap().value, 7.0);
    let kind = world.target(sum, world.lookup("flecs.metrics.Metric").unwrap());
    assert_eq!(world.path(kind.unwrap()), "flecs.metrics.Metric.CounterIncrement");

    world.remove(tug, id::<Fuel>())?;
    world.progress(0.5);
    assert_eq!((world.metric_value(sum, tug), world.children(sum).count()), (None, 0));
    Ok(())
}

#[test]
fn ids_are_timed_by_the_clock_and_counted() -> Result<()> {
    let mut world = World::new();
    let clock = Clock::of(&mut world);
    let docked = (id::<DockedTo>(), builtin::WILDCARD);
    let time = world.add_metric("time", Metric::time_held(docked))?;
    let berths = world.add_metric("berths", Metric::time_held(docked).by_target())?;
    let count = world.add_metric("count", Metric::count(docked).by_target())?;
    let [mars, venus, tug, barge] = [(); 4].map(|()| world.spawn(()).unwrap());
    for (ship, port) in [(tug, mars), (barge, mars), (barge, venus)] {
        world.add(ship, (id::<DockedTo>(), port))?;
        clock.pass(2000);
        world.progress(0.0);
    }
    assert_eq!([tug, barge].map(|it| world.metric_value(time, it)), [Some(6.0), Some(4.0)]);
    assert_eq!((world.children(berths).count(), world.metric_value(berths, barge)), (3, Some(6.0)));
    let counts = [mars, venus, Entity::NULL].map(|it| world.metric_value(count, it).unwrap());
    assert_eq!(counts, [2.0, 1.0, 2.0]);
    Ok(())
}

#[test]
fn a_metric_outlives_its_instances_and_ends_with_its_entity() -> Result<()> {
    let mut world = World::new();
    let metric = world.add_metric("time", Metric::time_held(id::<Ship>()))?;
    let tug = world.spawn(Ship)?;
    world.progress(1.0);
    let instance = world.children(metric).next().unwrap();
    world.despawn(instance)?;
    world.progress(1.0);
    assert_eq!((world.children(metric).count(), world.metric_value(metric, tug)), (1, Some(2.0)));
    world.despawn(metric)?;
    world.progress(1.0);
    assert_eq!((world.metric_value(metric, tug), world.count(id::<MetricSource>())), (None, 0));
    Ok(())
}

#[test]
fn a_wrong_metric_is_refused_by_name() {
    let mut world = World::new();
    let wrong = [
        (Metric::gauge(id::<Fuel>(), "gallons"), "litres"),
        (Metric::gauge(id::<Fuel>(), ""), "is not a number"),
        (Metric::gauge(id::<Ship>(), "x"), "a tag has no members"),
        (Metric::count(id::<Ship>()).by_target(), "needs a pair"),
    ];
    for (metric, cause) in wrong {
        let error = world.add_metric("odd", metric).unwrap_err().to_string();
        assert!(error.starts_with("metric `odd`") && error.contains(cause), "{error}");
    }
    assert_eq!(world.lookup("odd"), None);
}
