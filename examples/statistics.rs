//! Finds a slow system, tracks a member with a metric, and raises an alert.

use motes::prelude::*;
use motes::stats::{Alert, Metric, Period, Severity, Stat};
use std::time::Duration;

#[derive(Component, Reflect)]
struct Engine {
    speed: f32,
}

#[derive(Component)]
struct Pilot;

fn main() -> motes::Result<()> {
    let mut world = World::new();
    world.set_clock(motes::system_clock());
    world.import_stats()?;

    world.system("Accelerate").each(|engine: &mut Engine| engine.speed += 1.0)?;
    let planner = world.system("PlanRoutes").run(|time: Time| {
        if time.frame == 7 {
            std::thread::sleep(Duration::from_millis(20));
        }
    })?;

    let speed = world.add_metric("metrics.speed", Metric::gauge(id::<Engine>(), "speed"))?;
    let adrift = Alert::matching([Term::new(id::<Engine>()), Term::new(id::<Pilot>()).not()]);
    let adrift = adrift.message("$this has no pilot").severity(Severity::Warning);
    world.add_alert("alerts.adrift", adrift)?;

    let tug = world.spawn_with(&Spawn::new().name("tug"), Engine { speed: 0.0 })?;
    world.spawn_with(&Spawn::new().name("ferry"), (Engine { speed: 5.0 }, Pilot))?;
    for _ in 0..10 {
        world.progress(1.0 / 60.0);
    }

    let frames = world.stat(Stat::FrameTime, Period::Minute).unwrap_or_default();
    println!("a frame takes {:.2} ms on average", frames.last() * 1000.0);
    if let Some(slowest) = world.slowest_frame() {
        println!("frame {} was the slowest:", slowest.frame);
        for &(system, time) in &slowest.systems {
            println!("  {:<12} {time:?}", world.path(system));
        }
    }
    for alert in world.alerts() {
        println!("{}: {}", alert.severity.name(), alert.message);
    }

    assert!(
        world.system_stats(planner, Period::Minute).time_spent.max.iter().any(|&it| it >= 0.02)
    );
    assert_eq!(world.metric_value(speed, tug), Some(10.0));
    assert_eq!(world.alerts_of(tug)[0].message, "tug has no pilot");
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
