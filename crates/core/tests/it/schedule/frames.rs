//! The fixed step, pausing, services and measurements.

use super::*;
use crate::support::*;
use motes_core::builtin::*;
use motes_core::{Commands, ErrorKind, On, Time, id};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

#[test]
fn fixed_phases_run_as_a_group_up_to_a_cap() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    refused(world.run_ticks(1), ErrorKind::Invalid, "no phase is fixed");
    world.set_fixed(PRE_UPDATE, true)?;
    world.set_fixed(POST_UPDATE, true)?;
    world.set_fixed_step(0.5, 2)?;
    let seen = log.clone();
    let tick = move |time: Time| seen.push(format!("{}:{}", time.tick, time.dt));
    world.system("").phase(PRE_UPDATE).run(tick)?;
    cry(world.system(""), log, "frame")?;
    cry(world.system("").phase(POST_UPDATE), log, "late")?;
    assert_eq!((frame(world, log, 0.25), world.time().fraction), ("frame".into(), 0.5));
    assert_eq!(frame(world, log, 0.25), "1:0.5 late frame");
    assert_eq!(frame(world, log, 100.0), "2:0.5 late 3:0.5 late frame");
    assert_eq!(frame(world, log, 0.0), "frame");
    let snapshot = world.snapshot()?;
    world.run_ticks(1)?;
    world.step(0.0)?;
    assert_eq!(log.take().join(" "), "4:0.5 late 5:0.5 late frame");
    world.restore(&snapshot)?;
    assert_eq!((world.time().tick, world.time().frame), (3, 5));
    Ok(())
}

#[test]
fn a_pause_is_stepped_by_system_and_by_frame_and_still_served() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let a = cry(world.system("a"), log, "a")?;
    cry(world.system("draw").while_paused(), log, "draw")?;
    let (served, ended) = (log.clone(), log.clone());
    let service = world.add_service("Serve", move |_| served.push("serve".into()))?;
    world.after_each_frame("Record", move |_| ended.push("end".into()))?;
    assert_eq!(frame(world, log, 1.0), "a draw end serve");
    world.pause();
    assert_eq!((frame(world, log, 1.0), world.time().frame), ("draw serve".into(), 1));
    assert_eq!(world.step_system(1.0)?, Some(a));
    world.step(1.0)?;
    assert_eq!((log.take().join(" "), world.time().frame), ("a draw end".into(), 2));
    assert!(world.is_paused());
    world.resume();
    world.despawn(service)?;
    assert_eq!(frame(world, log, 1.0), "a draw end");
    Ok(())
}

#[test]
fn a_service_may_step_and_a_host_may_cut_a_frame_short() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let a = cry(world.system("a"), log, "a")?;
    world.begin_frame(1.0)?;
    refused(world.begin_frame(1.0), ErrorKind::Forbidden, "has not ended");
    assert_eq!(world.next_system(), Some(a));
    world.end_frame();
    world.add_service("", |world| world.step(1.0).unwrap())?;
    world.pause();
    assert_eq!((frame(world, log, 1.0), world.time().frame), ("a".into(), 2));
    Ok(())
}

#[test]
fn senseless_times_are_refused() {
    let world = &mut World::new();
    let errors = errors_of(world);
    for bad in [f32::NAN, -1.0, f32::INFINITY] {
        world.progress(bad);
        refused(world.set_time_scale(bad), ErrorKind::Invalid, "finite");
        refused(world.set_fixed_step(bad, 1), ErrorKind::Invalid, "finite");
    }
    assert_eq!((errors.take().len(), world.time()), (3, Time::default()));
}

#[test]
fn measurements_follow_the_hosts_clock() -> Result<()> {
    static NOW: AtomicU64 = AtomicU64::new(0);
    let spend = |seconds| _ = NOW.fetch_add(seconds, Ordering::Relaxed);
    let world = &mut World::new();
    world.set_clock(|| Duration::from_secs(NOW.load(Ordering::Relaxed)));
    let observer = world.observer(On::Add, id::<Hull>()).run(move |_| spend(1))?;
    let system = world.system("").run(move |mut commands: Commands| {
        spend(10);
        (0..2).for_each(|n| _ = commands.spawn(Hull(n)));
    })?;
    world.progress(1.0);
    assert!(world.measurements().is_none());
    world.set_measuring(true);
    world.progress(1.0);
    let all = world.measurements().unwrap();
    let costs = [all.frames, all.cost_of(system), all.cost_of(observer), all.commands_of(system)];
    assert_eq!(costs.map(|it| (it.runs, it.time.as_secs())), [(1, 12), (1, 10), (2, 2), (2, 2)]);
    assert_eq!(all.last_frame_systems, [(system, Duration::from_secs(10))]);
    Ok(())
}

#[test]
fn a_service_that_hands_over_to_another_keeps_none_from_its_turn() -> Result<()> {
    let (mut world, log) = (World::new(), crate::support::Log::new());
    world.add_service("Old", |world| {
        world.despawn(world.lookup("Old").unwrap()).unwrap();
        world.add_service("New", |_| ()).unwrap();
    })?;
    let served = log.clone();
    world.add_service("Next", move |_| served.push(()))?;
    world.progress(0.1);
    assert_eq!(log.take().len(), 1);
    Ok(())
}
