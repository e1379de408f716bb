//! Before and after, conditions, pipelines, and replacing.

use super::*;
use crate::support::*;
use motes_core::builtin::*;
use motes_core::{ErrorKind, Private, Term, id};

#[test]
fn a_cycle_lists_its_systems_and_changes_nothing() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let a = cry(world.system("a"), log, "a")?;
    let b = cry(world.system("b").after(a), log, "b")?;
    let cycle = cry(world.system("c").after(b).before(a), log, "c");
    refused(cycle, ErrorKind::Cycle, "c before a before b before c");
    refused(world.order_systems(a, a), ErrorKind::Cycle, "a before a");
    let late = cry(world.system("c").phase(ON_STORE).before(a), log, "c");
    refused(late, ErrorKind::Invalid, "c can't run before a");
    cry(world.system("c").before(a), log, "c")?;
    assert_eq!(frame(world, log, 1.0), "c a b");
    Ok(())
}

#[test]
fn random_constraints_hold_and_only_cycles_are_refused() -> Result<()> {
    for seed in 0..20 {
        let (world, log, random) = (&mut World::new(), &Log::new(), &mut Random(seed));
        let systems = (0..8).map(|n| cry(world.system(""), log, &n.to_string()));
        let systems = systems.collect::<Result<Vec<_>>>()?;
        let mut reaches: [[bool; 8]; 8] = std::array::from_fn(|a| std::array::from_fn(|b| a == b));
        for _ in 0..12 {
            let (a, b) = (random.below(8), random.below(8));
            assert_eq!(world.order_systems(systems[a], systems[b]).is_err(), reaches[b][a]);
            let pairs = || (0..8).flat_map(|x| (0..8).map(move |y| (x, y)));
            let old = reaches;
            pairs().for_each(|(x, y)| reaches[x][y] |= !old[b][a] && old[x][a] && old[b][y]);
            let order = frame(world, log, 1.0);
            let turn = |n: usize| order.find(&n.to_string()).expect("each runs");
            assert!(pairs().all(|(x, y)| !reaches[x][y] || turn(x) <= turn(y)), "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn conditions_skip_systems_and_phases() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    cry(world.system("a").run_if(|hull: &Hull| hull.0 > 0), log, "a")?;
    let b = cry(world.system("b"), log, "b")?;
    cry(world.system("c").phase(ON_STORE), log, "c")?;
    world.run_if(ON_STORE, |hull: Option<&Hull>| hull.is_none())?;
    assert_eq!(frame(world, log, 1.0), "b c");
    world.set_singleton(Hull(1))?;
    assert_eq!(frame(world, log, 1.0), "a b");
    world.run_if(b, || false)?;
    assert_eq!(frame(world, log, 1.0), "a");
    refused(world.run_if(CORE, || true), ErrorKind::Invalid, "not a system or a phase");
    Ok(())
}

#[test]
fn a_pipeline_or_a_phase_runs_alone() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let draw = cry(world.system("draw").phase(ON_STORE), log, "draw")?;
    let think = cry(world.system("think"), log, "think")?;
    world.add(think, id::<Asleep>())?;
    let quiet = world.add_pipeline("Quiet", [Term::new((DEPENDS_ON, ON_STORE)).not()])?;
    let tagged = world.add_pipeline("Tagged", [Term::new(id::<Asleep>())])?;
    world.progress_with(quiet, 1.0)?;
    world.run_phase(ON_STORE)?;
    world.run_pipeline(tagged)?;
    assert_eq!((log.take().join(" "), world.time().frame), ("think draw think".into(), 1));
    world.set_pipeline(quiet)?;
    assert_eq!(frame(world, log, 1.0), "think");
    world.set_enabled(think, false)?;
    assert_eq!(world.systems_of(quiet)?, [think]);
    assert_eq!(world.systems_of(BUILTIN_PIPELINE)?, [think, draw]);
    world.despawn(quiet)?;
    assert_eq!(frame(world, log, 1.0), "draw");
    refused(world.run_pipeline(draw), ErrorKind::Invalid, "not a pipeline");
    Ok(())
}

#[test]
fn a_replaced_system_keeps_its_entity_place_and_state() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let old = world.system("a").run(|mut runs: Private<u32>| *runs += 1)?;
    cry(world.system("b"), log, "b")?;
    frame(world, log, 1.0);
    let seen = log.clone();
    let new = world.system("a").replace().run(move |n: Private<u32>| seen.push(n.to_string()))?;
    assert_eq!((new, frame(world, log, 1.0)), (old, "1 b".into()));
    let inner = log.clone();
    let replace_itself = move |w: &mut World| cry(w.system("a").replace(), &inner, "c").map(drop);
    world.system("a").replace().immediate(replace_itself)?;
    assert_eq!([frame(world, log, 1.0), frame(world, log, 1.0)], ["b", "c b"]);
    Ok(())
}
