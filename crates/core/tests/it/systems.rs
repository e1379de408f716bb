//! Systems, their parameters, and phases.

use crate::support::*;
use motes_core::builtin::*;
use motes_core::{Commands, Entity, Error, ErrorKind, Result, Rows, Time, Trait, With, Without};
use motes_core::{World, id};

/// Adds a system that logs its name.
fn crier(world: &mut World, log: &Log, name: &'static str, phase: Entity) -> Result<Entity> {
    let log = log.clone();
    world.system(name).phase(phase).run(move || log.push(name.into()))
}

fn frame(world: &mut World, log: &Log) -> String {
    world.progress(1.0);
    log.take().join(" ")
}

#[test]
fn systems_run_by_phase_and_then_oldest_first() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let early = world.add_phase_before("Early", ON_UPDATE)?;
    let late = world.add_phase_after("Late", ON_UPDATE)?;
    let phases = [POST_FRAME, late, ON_UPDATE, early, ON_UPDATE, PRE_FRAME, ON_START];
    for (name, phase) in ["g", "f", "d", "c", "e", "b", "a"].into_iter().zip(phases) {
        crier(world, log, name, phase)?;
    }
    assert_eq!(frame(world, log), "a b c d e f g");
    assert_eq!(frame(world, log), "b c d e f g");
    Ok(())
}

#[test]
fn disabling_a_phase_skips_only_its_systems() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let late = world.add_phase_after("Late", ON_UPDATE)?;
    crier(world, log, "a", ON_UPDATE)?;
    crier(world, log, "b", late)?;
    world.set_enabled(ON_UPDATE, false)?;
    assert_eq!(frame(world, log), "b");
    Ok(())
}

#[test]
fn a_system_is_disabled_run_by_hand_and_deleted() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let (a, b) = (crier(world, log, "a", ON_UPDATE)?, crier(world, log, "b", ON_UPDATE)?);
    world.set_enabled(a, false)?;
    world.run_system(a)?;
    assert_eq!(frame(world, log), "a b");
    world.despawn(b)?;
    refused(world.run_system(b), ErrorKind::Dead, "not alive");
    assert_eq!(frame(world, log), "");
    Ok(())
}

#[test]
fn a_taken_path_or_a_wrong_phase_is_refused() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let system = crier(world, log, "a", ON_UPDATE)?;
    refused(crier(world, log, "a", ON_UPDATE), ErrorKind::NameTaken, "`a`");
    refused(crier(world, log, "b", system), ErrorKind::Invalid, "a is not a phase");
    assert_eq!(world.lookup("b"), None);
    Ok(())
}

#[test]
fn an_immediate_system_may_add_and_delete_systems_and_itself() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let (held, inner) = (cargo(1), log.clone());
    world.system("Setup").immediate(move |world| {
        inner.push(format!("setup {}", held.0.get()));
        crier(world, &inner, "new", ON_UPDATE)?;
        world.despawn_batch(&["Setup", "old"].map(|path| world.lookup(path).unwrap()))
    })?;
    crier(world, log, "old", ON_UPDATE)?;
    assert_eq!((frame(world, log), Counted::live()), ("setup 1".into(), 0));
    assert_eq!(frame(world, log), "new");
    Ok(())
}

#[test]
fn a_system_cannot_start_a_frame_or_itself() -> Result<()> {
    let mut world = World::new();
    let errors = errors_of(&mut world);
    world.system("Again").immediate(|world| {
        world.progress(1.0);
        world.run_system(world.lookup("Again").unwrap())
    })?;
    world.progress(1.0);
    let kinds: Vec<_> = errors.take().iter().map(Error::kind).collect();
    assert_eq!((kinds, world.time().frame), (vec![ErrorKind::Forbidden, ErrorKind::Invalid], 1));
    Ok(())
}

#[test]
fn systems_see_scaled_raw_and_total_time_until_quit() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let seen = log.clone();
    world.system("").run(move |t: Time| seen.push((t.dt, t.raw_dt, t.total, t.frame)))?;
    assert!(world.progress(0.0) && world.progress(0.5));
    world.set_time_scale(4.0)?;
    world.quit();
    assert!(!world.progress(0.5));
    assert_eq!(log.take(), [(0.0, 0.0, 0.0, 1), (0.5, 0.5, 0.5, 2), (2.0, 0.5, 2.5, 3)]);
    Ok(())
}

#[test]
fn a_queue_is_applied_when_its_system_ends() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    for _ in 0..2 {
        let seen = log.clone();
        world.system("").run(move |hulls: Rows<&Hull>, mut commands: Commands| {
            commands.spawn(Hull(1));
            seen.push(hulls.len());
        })?;
    }
    world.progress(1.0);
    assert_eq!(log.take(), [0, 1]);
    Ok(())
}

#[test]
fn a_missing_singleton_skips_a_system_unless_it_is_optional() -> Result<()> {
    in_each_storage(|world| {
        let ship = world.spawn(Hull(0))?;
        world.system("").each(|hull: &mut Hull, wind: &Speed| hull.0 += wind.0)?;
        world.system("").each(|hull: &mut Hull, wind: Option<&mut Speed>| {
            hull.0 += i32::from(wind.is_none());
        })?;
        world.progress(1.0);
        world.set_singleton(Speed(10))?;
        world.progress(1.0);
        assert_eq!(world.get(ship), Some(&Hull(11)));
        Ok(())
    })
}

#[test]
fn a_systems_error_goes_to_the_handler_and_the_frame_goes_on() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let errors = errors_of(world);
    world.system("Dock").run(|| Err(Error::new(ErrorKind::Other, "no berth")))?;
    crier(world, log, "next", ON_UPDATE)?;
    assert_eq!(frame(world, log), "next");
    assert_eq!(errors.take(), [Error::new(ErrorKind::Other, "Dock: no berth")]);
    Ok(())
}

#[test]
fn conflicting_access_fails_at_creation() -> Result<()> {
    let mut world = World::new();
    let attempts = [
        world.system("a").each(|_: &mut Hull, _: Rows<&Hull>| {}),
        world.system("a").each(|_: &Hull, _: &mut Hull| {}),
        world.system("a").run(|_: &mut Hull, _: Option<&Hull>| {}),
        world.system("a").run(|_: Rows<(&mut Hull, With<Asleep>)>, _: Rows<&mut Hull>| {}),
        world.system("a").par_each(|_: (&mut Hull, motes_core::Up<&Hull>)| {}),
    ];
    attempts.into_iter().for_each(|attempt| refused(attempt, ErrorKind::Conflict, "Hull"));
    let twice = world.system("a").run(|_: Commands, _: Commands| {});
    refused(twice, ErrorKind::Conflict, "Commands only once");
    assert_eq!(world.lookup("a"), None);
    Ok(())
}

#[test]
fn with_and_without_keep_queries_apart_unless_the_value_can_be_inherited() -> Result<()> {
    let mut world = World::new();
    let errors = errors_of(&mut world);
    let ships = [world.spawn((Hull(1), Asleep))?, world.spawn(Hull(2))?];
    let heal = |hull: &mut Hull, awake: Rows<(&Hull, Without<Asleep>)>| {
        hull.0 += awake.iter().map(|(hull, _)| hull.0).sum::<i32>();
    };
    world.system("").with(id::<Asleep>()).each(heal)?;
    world.progress(1.0);
    assert_eq!(world.get(ships[0]), Some(&Hull(3)));

    world.despawn_batch(&ships)?;
    give_traits::<Hull>(&mut world, &[Trait::Inherit])?;
    world.progress(1.0);
    assert_eq!(errors.take().iter().map(Error::kind).collect::<Vec<_>>(), [ErrorKind::Conflict]);
    Ok(())
}
