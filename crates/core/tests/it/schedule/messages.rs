//! Writing and reading messages.

use super::*;
use crate::support::*;
use motes_core::{Commands, ErrorKind, Reader, Reflect, Timer, Writer};

#[derive(Reflect, Clone)]
struct Hit(u32);

fn reader(system: SystemBuilder<'_>, log: &Log<u32>) -> Result<Entity> {
    let log = log.clone();
    system.run(move |hits: Reader<Hit>| hits.iter().for_each(|hit| log.push(hit.0)))
}

#[test]
fn each_reader_sees_each_message_once_in_order() -> Result<()> {
    for seed in 0..10 {
        let (world, random) = (&mut World::new(), &mut Random(seed));
        let logs = [(); 4].map(|()| Log::new());
        for (at, log) in logs.iter().enumerate() {
            let system = world.system("").timer(Timer::every(1 + random.below(4) as u32));
            reader(if random.one_in(3) { system.local() } else { system }, log)?;
            if at == 1 {
                let mut numbers = 0..60;
                let write = move |mut hits: Writer<Hit>| {
                    hits.write_all(numbers.by_ref().take(3).map(Hit));
                };
                world.system("").run(write)?;
            }
        }
        (0..25).for_each(|_| _ = world.progress(1.0));
        logs.iter().for_each(|log| assert_eq!(log.take(), Vec::from_iter(0..60), "seed {seed}"));
        assert_eq!(world.kept_messages::<Hit>(), 0);
    }
    Ok(())
}

#[test]
fn only_enabled_simulated_readers_keep_messages() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    let slow = reader(world.system("").timer(Timer::every(9)), log)?;
    reader(world.system("").timer(Timer::every(3)).local(), log)?;
    world.write_message(Hit(7))?;
    world.progress(1.0);
    assert_eq!(world.kept_messages::<Hit>(), 1);
    world.set_enabled(slow, false)?;
    world.progress(1.0);
    assert_eq!((world.kept_messages::<Hit>(), log.take()), (0, vec![]));
    world.progress(1.0);
    assert_eq!(log.take(), [7]);
    Ok(())
}

#[test]
fn unread_messages_come_back_with_a_snapshot() -> Result<()> {
    let (world, log) = (&mut World::new(), &Log::new());
    reader(world.system("early"), log)?;
    world.spawn(Hull(4))?;
    world.system("").par_each(|hull: &Hull, mut commands: Commands| {
        commands.write_message(Hit(hull.0 as u32));
    })?;
    reader(world.system("late"), &Log::new())?;
    world.progress(1.0);
    let snapshot = world.snapshot()?;
    for _ in 0..2 {
        world.write_message(Hit(5))?;
        world.progress(1.0);
        assert_eq!(log.take(), [4, 5]);
        world.restore(&snapshot)?;
    }
    let both = world.system("Echo").run(|_: Reader<Hit>, _: Writer<Hit>| {});
    refused(both, ErrorKind::Conflict, "`Echo`: two parameters take the messages Hit");
    Ok(())
}
