//! Code that is given the whole world in the middle of an operation, and puts another in its place.

use crate::support::*;
use motes_core::builtin::COMPONENT;
use motes_core::persist::{Plain, Reading, State};
use motes_core::{Commands, Entity, ErrorKind, On, Result, Spawn, Timer, World, id};

fn replace(world: &mut World) -> Result<()> {
    *world = World::new();
    Ok(())
}

#[track_caller]
fn cut_short<T>(result: Result<T>) {
    refused(result, ErrorKind::Forbidden, "the world was replaced");
}

/// Checks that a world has nothing of another's, and is in the middle of nothing.
fn check_fresh(world: &mut World) -> Result<()> {
    let mut fresh = World::new();
    assert_eq!(world.digest()?, fresh.digest()?);
    world.snapshot()?;
    world.step(0.1)?;
    for _ in 0..8 {
        assert_eq!(world.defer(|commands| commands.spawn(Hull(1)))?, fresh.spawn(Hull(1))?);
    }
    assert_eq!(world.count(id::<Hull>()), 8);
    Ok(())
}

#[test]
fn a_job_takes_the_rest_of_the_queue_along() -> Result<()> {
    let mut world = World::new();
    cut_short(world.defer(|commands| {
        commands.run(|world| {
            replace(world)?;
            world.spawn(()).map(drop)
        });
        commands.spawn(cargo(1));
    }));
    assert_eq!((world.count(id::<Cargo>()), Counted::live()), (0, 0));

    cut_short(world.defer(|commands| {
        commands.run(|world| world.defer(|commands| commands.run(replace)).or(Ok(())));
        commands.spawn(());
    }));
    check_fresh(&mut world)
}

#[test]
fn a_handle_is_not_given_back_to_the_new_world() -> Result<()> {
    let spawns: [fn(&mut World) -> Result<Entity>; 2] = [
        |world| world.defer(|commands| commands.spawn(Speed(1))),
        |world| world.spawn_with(&Spawn::new().claim(Entity::from_bits(3)), Speed(1)),
    ];
    for spawn in spawns {
        let mut world = World::new();
        let on_registration = world.observer(On::Add, COMPONENT).including_hidden();
        on_registration.run(|event| event.commands().run(replace))?;
        cut_short(spawn(&mut world));
        check_fresh(&mut world)?;
    }
    Ok(())
}

#[test]
fn a_system_ends_the_frame() -> Result<()> {
    let systems: [fn(&mut World) -> Result<Entity>; 4] = [
        |world| world.system("").immediate(replace),
        |world| world.system("").timer(Timer::every(1)).immediate(replace),
        |world| world.system("").run(|mut commands: Commands| commands.run(replace)),
        |world| {
            world.system("").par_each(|_: &Speed, mut commands: Commands| {
                commands.run(replace);
                commands.spawn(());
            })
        },
    ];
    for (make, by_hand) in systems.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut world = World::new();
        world.spawn_batch([Speed(1); 5000])?;
        let system = make(&mut world)?;
        world.system("Later").run::<(), ()>(|| panic!("the frame went on"))?;
        cut_short(if by_hand { world.run_system(system) } else { world.step(0.1) });
        check_fresh(&mut world)?;
    }
    Ok(())
}

#[test]
fn a_service_does_not_become_the_new_worlds() -> Result<()> {
    let (mut world, mut other, log) = (World::new(), World::new(), Log::new());
    let heard = log.clone();
    let theirs = other.add_service("Serve", move |_| heard.push("new"))?;
    let mut other = Some(other);
    let ours = world.add_service("Serve", move |world| *world = other.take().unwrap())?;
    assert_eq!(ours, theirs);
    world.progress(0.1);
    world.progress(0.1);
    assert_eq!(log.take(), ["new"]);
    Ok(())
}

#[test]
fn an_import_is_not_undone_in_the_new_world() -> Result<()> {
    let (mut world, mut other) = (World::new(), World::new());
    let theirs = other.import_with("ships", |_, _| Ok(()))?;
    cut_short(world.import_with("ships", |world, _| {
        *world = other;
        Ok(())
    }));
    assert_eq!(world.lookup("ships"), Some(theirs));
    Ok(())
}

#[test]
fn a_restore_and_a_load_end() -> Result<()> {
    #[derive(Default)]
    struct Usurper;
    impl State for Usurper {
        const NAME: &'static str = "usurper";

        fn capture(&mut self, _: &World) -> Result<()> {
            Ok(())
        }

        fn restore(&self, world: &mut World) {
            *world = World::new();
        }

        fn write(&self, _: &World) -> Result<Plain> {
            Ok(Plain::Null)
        }

        fn read(_: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
            replace(reading.world).map(|()| Self)
        }
    }

    let mut world = World::new();
    let snapshot = world.snapshot()?;
    world.spawn(Speed(1))?;
    world.observer(On::Remove, id::<Speed>()).run(|event| event.commands().run(replace))?;
    cut_short(world.restore(&snapshot));

    world.simulate::<Usurper>()?;
    let snapshot = world.snapshot()?;
    cut_short(world.restore(&snapshot));

    world.simulate::<Usurper>()?;
    let contents = world.contents()?;
    cut_short(world.snapshot_from(&contents, None));
    check_fresh(&mut world)
}
