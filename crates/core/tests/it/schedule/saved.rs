//! The schedule's state in digests and saves.

use super::*;
use motes_core::builtin::{ON_STORE, ON_UPDATE};
use motes_core::{Private, Reader, Time, Timer, Writer};

fn game(log: &Log, is_watched: bool) -> Result<World> {
    let mut world = World::new();
    if is_watched {
        let watch = world.system("").local().phase(ON_STORE).timer(Timer::every(4));
        watch.run(|all: Reader<u32>, mut seen: Private<usize>| *seen += all.len())?;
    }
    world.set_fixed(ON_UPDATE, true)?;
    world.set_fixed_step(0.25, 100)?;
    world.system("").run(|mut next: Private<u32>, mut numbers: Writer<u32>| {
        *next += 1;
        numbers.write(*next);
    })?;
    let (timer, log) = (world.add_timer("Slow", Timer::interval(0.6))?, log.clone());
    world.system("Read").follow(timer).run(move |numbers: Reader<u32>, time: Time| {
        log.push(format!("{:?} {} {}", &*numbers, time.dt, time.total));
    })?;
    Ok(world)
}

#[test]
fn a_fresh_world_goes_on_from_a_save() -> Result<()> {
    let log = &Log::new();
    let (mut first, mut second) = (game(log, false)?, game(log, true)?);
    frame(&mut first, log, 1.0);
    assert_ne!(first.digest()?, second.digest()?);
    let snapshot = second.snapshot_from(&first.contents()?, None)?;
    second.restore(&snapshot)?;
    assert_eq!(first.digest()?, second.digest()?);
    for world in [&mut first, &mut second] {
        assert_eq!(frame(world, log, 0.25), "[4, 5] 0.5 1.25");
    }
    Ok(())
}

#[test]
fn neither_the_frame_rate_nor_a_local_system_nor_a_pause_changes_the_digest() -> Result<()> {
    let log = &Log::new();
    let (mut slow, mut fast) = (game(log, false)?, game(log, true)?);
    for _ in 0..4 {
        slow.progress(1.0);
        fast.resume();
        (0..8).for_each(|_| _ = fast.progress(0.125));
        fast.pause();
        assert_eq!(slow.digest()?, fast.digest()?);
    }
    Ok(())
}
