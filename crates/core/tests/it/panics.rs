//! A panic in a user's code goes on to the caller, and leaves the world valid.

use crate::support::*;
use motes_core::{Commands, Component, Entity, On, Prefab, Result, Spawn, Trait, World, id};
use std::cell::Cell;

thread_local! {
    /// How many more clones and drops of `Brittle` go well before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

fn burn_fuse() {
    let left = FUSE.get();
    FUSE.set(left.and_then(|left| left.checked_sub(1)));
    assert_ne!(left, Some(0), "the fuse is gone");
}

#[derive(Component, Default)]
struct Brittle(Counted);

impl Clone for Brittle {
    fn clone(&self) -> Self {
        burn_fuse();
        Self(self.0.clone())
    }
}

impl Drop for Brittle {
    fn drop(&mut self) {
        burn_fuse();
    }
}

/// Checks that each value that exists can be reached, and that the world still works.
fn check_valid(world: &mut World) -> Result<()> {
    let mut values = 0;
    for entity in world.entities().filter(|entity| !entity.is_local()) {
        assert_eq!(world.lookup(&world.path(entity)), Some(entity));
        for id in world.ids(entity) {
            assert_eq!(world.get_value(entity, id).is_some(), world.type_of(id).is_some());
            let brittle = world.get_id::<Brittle>(entity, id).map(|value| value.0.get());
            values += brittle.iter().count() + world.get_id::<Cargo>(entity, id).iter().count();
        }
    }
    assert_eq!(values, Counted::live());
    let snapshot = world.snapshot()?;
    let ship = world.defer(|commands| commands.spawn(Speed(1)))?;
    assert_eq!(world.get(ship), Some(&Speed(1)));
    world.restore(&snapshot)
}

/// Runs an operation on a base with two children, letting each of its clones and drops panic in turn.
fn with_each_fuse(operation: fn(&mut World, [Entity; 3]) -> Result<()>) -> Result<()> {
    for storage in [&[][..], &[Trait::Sparse], &[Trait::Partition]] {
        for fuse in 0.. {
            let mut world = World::new();
            give_traits::<Brittle>(&mut world, storage)?;
            let all = named(&mut world, ["base", "base.a", "base.b"]);
            world.add(all[0], motes_core::builtin::PREFAB)?;
            for entity in all {
                world.set(entity, (cargo(1), Brittle::default()))?;
                world.add(entity, (id::<Brittle>(), all[1]))?;
            }
            FUSE.set(Some(fuse));
            let attempt = std::panic::AssertUnwindSafe(|| operation(&mut world, all));
            let outcome = std::panic::catch_unwind(attempt);
            assert_eq!(outcome.is_err(), FUSE.take().is_none(), "the panic must reach the caller");
            check_valid(&mut world)?;
            drop(world);
            assert_eq!(Counted::live(), 0);
            if let Ok(result) = outcome {
                assert!(fuse > 0);
                result?;
                break;
            }
        }
    }
    Ok(())
}

#[test]
fn a_drop_panics_in_a_removal() -> Result<()> {
    with_each_fuse(|world, [base, ..]| world.despawn(base))?;
    with_each_fuse(|world, [base, ..]| world.clear(base))?;
    with_each_fuse(|world, _| world.remove_all(id::<Brittle>()))
}

#[test]
fn a_drop_panics_in_a_set() -> Result<()> {
    with_each_fuse(|world, [base, ..]| world.set(base, Brittle::default()))?;
    with_each_fuse(|world, [base, ..]| world.set(base, (Brittle::default(), cargo(2), Hull(1))))?;
    with_each_fuse(|world, _| world.spawn((Brittle::default(), Brittle::default())).map(drop))
}

#[test]
fn a_drop_panics_in_a_queue() -> Result<()> {
    with_each_fuse(|world, [_, a, b]| {
        world.defer(|commands| {
            commands.despawn(a);
            commands.set(a, Brittle::default());
            commands.set(b, Brittle::default());
            commands.spawn_with(&Spawn::new().parent(a), Brittle::default());
        })
    })
}

#[test]
fn a_drop_panics_while_the_world_is_dropped() -> Result<()> {
    with_each_fuse(|world, _| {
        drop(std::mem::take(world));
        Ok(())
    })?;
    with_each_fuse(|world, _| {
        let mut world = std::mem::take(world);
        world.set_singleton(Brittle::default())
    })
}

#[test]
fn a_clone_panics_in_an_instantiation() -> Result<()> {
    with_each_fuse(|world, [base, ..]| world.spawn_with(&Spawn::new().base(base), ()).map(drop))?;
    with_each_fuse(|world, [base, ..]| {
        world.defer(|commands| _ = commands.spawn_with(&Spawn::new().base(base), Prefab))
    })
}

#[test]
fn a_clone_or_drop_panics_in_a_snapshot_or_restore() -> Result<()> {
    with_each_fuse(|world, [_, a, _]| {
        let mut snapshot = world.snapshot()?;
        world.snapshot_into(&mut snapshot)?;
        world.despawn(a)?;
        world.restore(&snapshot)
    })
}

#[test]
fn an_iterator_panics_in_a_batch() -> Result<()> {
    in_each_storage(|world| {
        panics(|| {
            world.spawn_batch((0..9).map(|n| if n < 4 { cargo(n) } else { panic!() })).map(drop)
        });
        assert_eq!(world.count(id::<Cargo>()), 4);
        check_valid(world)
    })
}

#[test]
fn a_callback_panics_and_the_others_still_run() -> Result<()> {
    in_each_storage(|world| {
        let log = Log::new();
        let fail =
            |event: &mut motes_core::Event<'_>| assert!(event.name(event.entity()).is_none());
        world.configure(id::<Hull>())?.on_add(fail)?;
        world.observer(On::Remove, id::<Hull>()).run(fail)?;
        world.observer(On::Add, id::<Hull>()).on(On::Remove).run(log.events(""))?;
        for _ in 0..2 {
            let [ship] = named(world, ["ship"]);
            panics(|| world.set(ship, (Hull(1), cargo(1))));
            panics(|| world.despawn(ship));
            assert_eq!(log.take(), ["Add ship Hull=1", "Remove ship Hull=1"]);
        }
        check_valid(world)
    })
}

#[test]
fn a_job_panics_and_the_queue_goes_on() -> Result<()> {
    in_each_storage(|world| {
        panics(|| {
            world.defer(|commands| {
                commands.run(|world| world.defer(|commands| commands.run(|_| panic!())));
                commands.spawn(cargo(1));
            })
        });
        assert_eq!(world.count(id::<Cargo>()), 1);
        check_valid(world)
    })
}

#[test]
fn recording_commands_panics() -> Result<()> {
    in_each_storage(|world| {
        panics(|| world.defer(|commands| assert!(commands.spawn(cargo(1)).is_null())));
        check_valid(world)
    })
}

#[test]
fn an_observer_panics_in_a_restore() -> Result<()> {
    let mut world = World::new();
    let snapshot = world.snapshot()?;
    world.observer(On::Remove, id::<Cargo>()).run(|event| assert!(!event.is_restore()))?;
    world.spawn(cargo(1))?;
    panics(|| world.restore(&snapshot));
    check_valid(&mut world)?;
    let ship = world.spawn(cargo(1))?;
    world.despawn(ship)
}

#[test]
fn a_system_panics_and_runs_again_in_the_next_frame() -> Result<()> {
    let mut world = World::new();
    let ship = world.spawn(Hull(0))?;
    world.system("").each(|hull: &mut Hull, mut commands: Commands| {
        commands.spawn(cargo(hull.0));
        hull.0 += 1;
        assert_ne!(hull.0, 1);
    })?;
    panics(|| world.progress(1.0));
    check_valid(&mut world)?;
    world.progress(1.0);
    assert_eq!(world.get(ship), Some(&Hull(2)));
    Ok(())
}

#[test]
fn a_clock_that_panics_costs_no_observer_or_system() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    let (heard, ran) = (log.clone(), log.clone());
    world.observer(On::Add, id::<Hull>()).run(move |_| heard.push("observer"))?;
    let system = world.system("Run").run(move || ran.push("system"))?;
    world.set_measuring(true);
    world.set_clock(|| panic!("no time"));
    panics(|| world.spawn(Hull(1)));
    panics(|| world.run_system(system));
    panics(|| world.defer(|commands| commands.spawn(())));

    world.set_measuring(false);
    log.take();
    world.defer(|commands| commands.spawn(Hull(1)))?;
    world.progress(0.1);
    assert_eq!(log.take(), ["observer", "system"]);
    Ok(())
}

#[test]
fn a_state_that_panics_in_a_restore_keeps_no_other_from_it() -> Result<()> {
    use motes_core::persist::{Plain, Reading, State};

    #[derive(Default)]
    struct Counter<const PANICS: bool>(u32);
    impl<const PANICS: bool> State for Counter<PANICS> {
        const NAME: &'static str = if PANICS { "first" } else { "second" };

        fn capture(&mut self, world: &World) -> Result<()> {
            self.0 = world.state().copied().unwrap_or_default();
            Ok(())
        }

        fn restore(&self, world: &mut World) {
            assert!(!PANICS);
            *world.state_mut() = self.0;
        }

        fn write(&self, _: &World) -> Result<Plain> {
            Ok(self.0.into())
        }

        fn read(plain: &Plain, _: &mut Reading<'_>) -> Result<Self> {
            plain.to().map(Self)
        }
    }

    let mut world = World::new();
    world.simulate::<Counter<true>>()?;
    world.simulate::<Counter<false>>()?;
    let snapshot = world.snapshot()?;
    *world.state_mut() = 7_u32;
    panics(|| world.restore(&snapshot));
    assert_eq!(world.state(), Some(&0_u32));
    Ok(())
}
