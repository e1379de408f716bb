//! A restored world has the same future, and looking at a world changes nothing.

use super::compare::{simulated, simulated_ids};
use super::probe::Probe;
use super::run::{Run, Setup};
use super::schema::*;
use crate::support::{Counted, Random};
use motes_core::{Component, Entity, On, Result, Snapshot, Spawn, World, builtin, id};

#[derive(Component, Clone, Default)]
struct Score(Counted);

/// It is not `Clone`, which snapshots must not mind.
#[derive(Component, Default)]
#[motes(traits(Local, DontInherit))]
struct Mesh(#[expect(dead_code, reason = "it is there to be dropped")] Counted);

#[derive(Component)]
#[motes(traits(Local, DontInherit))]
struct Selects;

#[derive(Component)]
#[motes(traits(Local, DontInherit, DeleteWithTarget))]
struct Trails;

/// All of the simulation that can be seen, in the order that it is seen in.
fn describe(run: &mut Run, probes: &mut [Probe]) -> Vec<String> {
    let mut lines: Vec<_> = probes.iter_mut().map(|probe| probe.compare(run)).collect();
    let world = &run.world;
    let score = world.singleton::<Score>().map(|score| score.0.get());
    lines.push(format!("{:?} {score:?}", world.time()));
    for entity in simulated(world.entities()) {
        lines.push(format!("{entity:?} {}", world.path(entity)));
        for id in simulated_ids(world, entity) {
            let value = world.get_value(entity, id).map(read_value);
            lines.push(format!("  {} {value:?} {}", world.id_path(id), world.is_on(entity, id)));
        }
        for by in LIKES..=IS_A {
            let sources = simulated(world.sources(entity, run.script.handles.of(by)));
            lines.extend((!sources.is_empty()).then(|| format!("  {by} from {sources:?}")));
        }
    }
    let owners = |key| simulated(world.owners(run.script.handles.of(key)));
    lines.extend((MASS..=FLAG).map(|key| format!("{key} on {:?}", owners(key))));
    lines
}

/// Plays some steps, with a frame and perhaps a new score in each.
fn play(run: &mut Run, steps: usize) {
    for _ in 0..steps {
        run.step();
        let number = run.script.random.below(16) as i32;
        match number {
            0 => run.world.remove_all(id::<Score>()).unwrap(),
            1..4 => run.world.set_singleton(Score(Counted::new(number))).unwrap(),
            _ => {}
        }
        run.world.progress(number as f32);
    }
}

/// Does something that must not show in the simulation.
fn look(run: &mut Run, random: &mut Random) -> Result<()> {
    let world = &mut run.world;
    let entities = simulated(world.entities());
    let mut locals = world.owners(builtin::LOCAL);
    locals.retain(|&local| world.declared_type(local).is_none());
    if entities.is_empty() || locals.is_empty() {
        return world.spawn_with(&Spawn::new().local(), ()).map(drop);
    }
    let (entity, local) = (random.pick(&entities), random.pick(&locals));
    let local_with = |id| Spawn::new().local().with(id);
    match random.below(15) {
        0 => _ = world.spawn_with(&Spawn::new().local().parent(entity), (Mass(1), Flag))?,
        1 => _ = world.spawn_with(&Spawn::new().parent(local), Tint(2))?,
        2 => _ = world.spawn_with(&local_with((id::<Trails>(), entity)), Mesh::default())?,
        3 => world.set(entity, Mesh::default())?,
        4 => world.remove(entity, id::<Mesh>())?,
        5 => world.add(entity, (id::<Selects>(), local))?,
        6 => world.add(random.pick(&entities), (id::<Selects>(), entity))?,
        7 => {
            world.add(local, (run.script.handles.of(random.pick(&[LIKES, OWES, AIMS])), entity))?
        }
        8 => world.despawn(local)?,
        9 => _ = world.spawn_with(&Spawn::new().definition(), ())?,
        10 => _ = world.observer(On::Remove, run.script.handles.of(MASS)).run(|_| {})?,
        11 => _ = world.snapshot()?,
        12 => _ = world.defer(|commands| commands.spawn_with(&Spawn::new().local(), Mass(3)))?,
        13 => _ = world.query::<(&Tint, Option<&Mesh>)>().with(entity).build()?.rows(world)?,
        _ => world.shrink(),
    }
    Ok(())
}

/// Checks that nothing local mentions an entity that is gone.
fn check_locals(world: &World) {
    for entity in world.entities() {
        for id in world.ids(entity) {
            let halves: Vec<Entity> = id.target().into_iter().chain([id.first()]).collect();
            assert!(halves.iter().all(|&half| world.is_alive(half)), "{entity} has {id:?}");
            assert!(world.owns(entity, id), "{entity} lists {id:?}");
        }
    }
}

#[test]
fn a_restored_world_has_the_same_future() {
    for setup in Setup::each(3) {
        println!("{setup:?}");
        let (mut run, mut random) = (Run::new(setup, 0), Random(!setup.seed));
        let probes = &mut Probe::one_of_each(&mut run, &mut random);
        let mut snapshot = Snapshot::default();
        for _ in 0..8 {
            play(&mut run, 10);
            run.world.snapshot_into(&mut snapshot).unwrap();
            let (script, present) = (run.script.clone(), describe(&mut run, probes));
            play(&mut run, 20);
            let future = describe(&mut run, probes);

            run.script.random = Random(random.below(usize::MAX) as u64);
            for _ in 0..random.below(40) {
                play(&mut run, 1);
                look(&mut run, &mut random).unwrap();
            }
            run.world.restore(&snapshot).unwrap();
            run.script = script;
            run.compare();
            check_locals(&run.world);
            assert_eq!(describe(&mut run, probes), present);
            play(&mut run, 20);
            run.compare();
            assert_eq!(describe(&mut run, probes), future);
        }
        drop((run, snapshot));
        assert_eq!(Counted::live(), 0);
    }
}

#[test]
fn snapshots_can_be_restored_in_any_order() {
    for setup in Setup::each(2) {
        println!("{setup:?}");
        let (mut run, mut random) = (Run::new(setup, 0), Random(!setup.seed));
        let probes = &mut Probe::one_of_each(&mut run, &mut random);
        let mut saved = Vec::new();
        for _ in 0..16 {
            play(&mut run, 20);
            look(&mut run, &mut random).unwrap();
            saved.push((
                run.world.snapshot().unwrap(),
                run.script.clone(),
                describe(&mut run, probes),
            ));
            let (snapshot, script, description) = &saved[random.below(saved.len())];
            run.world.restore(snapshot).unwrap();
            run.script = script.clone();
            run.compare();
            check_locals(&run.world);
            assert_eq!(&describe(&mut run, probes), description);
            run.script.random = Random(random.below(usize::MAX) as u64);
        }
    }
}

#[test]
fn looking_changes_nothing() {
    for setup in Setup::each(3) {
        println!("{setup:?}");
        let mut alone = Run::new(Setup { listens: false, ..setup }, 0);
        let (mut watched, mut random) = (Run::new(setup, 1 + setup.seed), Random(!setup.seed));
        let ours = &mut Probe::one_of_each(&mut alone, &mut Random(setup.seed));
        let theirs = &mut Probe::one_of_each(&mut watched, &mut Random(setup.seed));
        for step in 0..200 {
            play(&mut alone, 1);
            look(&mut watched, &mut random).unwrap();
            play(&mut watched, 1);
            if step % 4 == 0 {
                assert_eq!(describe(&mut watched, theirs), describe(&mut alone, ours));
            }
        }
        watched.compare();
        check_locals(&watched.world);
    }
}
