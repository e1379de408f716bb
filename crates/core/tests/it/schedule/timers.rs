//! Timers, and the systems that follow them.

use super::*;
use crate::support::*;
use motes_core::builtin::ON_UPDATE;
use motes_core::{ErrorKind, Time, Timer};

#[test]
fn an_interval_keeps_its_remainder_and_gives_the_time_since_the_last_run() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let seen = log.clone();
    let system = world.system("").timer(Timer::interval(1.0));
    system.run(move |time: Time| seen.push(time.dt.to_string()))?;
    let snapshot = world.snapshot()?;
    for _ in 0..2 {
        let runs = [0.75, 0.75, 0.5, 5.25, 0.5].map(|dt| frame(world, log, dt));
        assert_eq!(runs, ["", "1.5", "0.5", "5.25", ""]);
        world.restore(&snapshot)?;
    }
    Ok(())
}

#[test]
fn timers_are_shared_divided_stopped_and_reset() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let beat = world.add_timer("Beat", Timer::every(2))?;
    cry(world.system("").follow(beat), log, "a")?;
    cry(world.system("").follow(beat), log, "b")?;
    cry(world.system("").timer(Timer::every_nth_of(2, beat)), log, "c")?;
    let once = cry(world.system("").timer(Timer::once(1.0)), log, "once")?;
    assert_eq!([1.0; 5].map(|dt| frame(world, log, dt)), ["once", "a b", "", "a b c", ""]);
    world.timer_mut(beat).unwrap().stop();
    world.timer_mut(once).unwrap().start();
    assert_eq!([1.0; 2].map(|dt| frame(world, log, dt)), ["once", ""]);
    world.timer_mut(beat).unwrap().reset();
    world.timer_mut(beat).unwrap().start();
    assert_eq!([1.0; 2].map(|dt| frame(world, log, dt)), ["", "a b"]);
    refused(world.add_timer("", Timer::every(0)), ErrorKind::Invalid, "at least 1");
    refused(cry(world.system("").follow(ON_UPDATE), log, ""), ErrorKind::Invalid, "not a timer");
    Ok(())
}

#[test]
fn with_a_fixed_step_timers_count_ticks() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    world.set_fixed(ON_UPDATE, true)?;
    world.set_fixed_step(0.01, 100)?;
    let timer = world.add_timer("", Timer::interval(0.05))?;
    let seen = log.clone();
    world.system("").follow(timer).run(move |time: Time| seen.push(time.tick.to_string()))?;
    assert_eq!(frame(world, log, 0.15), "5 10 15");
    Ok(())
}
