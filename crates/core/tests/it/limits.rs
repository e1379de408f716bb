//! Deep and endless things, on a small stack, and things that run out.

use crate::support::*;
use motes_core::builtin::{CHILD_OF, IS_A, WILDCARD};
use motes_core::{
    Cascade, Entity, ErrorKind, MAX_JOB_NESTING, On, Result, Spawn, Trait, World, id,
};

const DEEP: usize = 100_000;

fn on_a_small_stack(test: fn(&mut World) -> Result<()>) -> Result<()> {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread.spawn(move || test(&mut World::new())).unwrap().join().unwrap()
}

/// Returns both ends of a chain of pairs: first the last target, then the first source.
fn chain(world: &mut World, by: Entity, length: usize) -> Result<(Entity, Entity)> {
    let all = world.spawn_batch((0..=length).map(|_| Hull(1)))?.into_owned();
    all.windows(2).try_for_each(|pair| world.add(pair[1], (by, pair[0])))?;
    Ok((all[0], all[length]))
}

#[test]
fn a_deep_hierarchy_is_walked_restored_and_deleted() -> Result<()> {
    on_a_small_stack(|world| {
        let (root, leaf) = chain(world, CHILD_OF, DEEP)?;
        world.observer(On::Remove, (CHILD_OF, WILDCARD)).run(|_| {})?;
        assert_eq!(world.depth(leaf, CHILD_OF), Some(DEEP as u32));
        assert_eq!(world.lookup(&world.path(leaf)), Some(leaf));
        refused(world.add(root, (CHILD_OF, leaf)), ErrorKind::Cycle, "no cycle");
        world.each(|(hull, above): (&mut Hull, Cascade<&Hull>)| hull.0 += above.0)?;
        let snapshot = world.snapshot()?;
        world.despawn(root)?;
        assert_eq!(world.count(id::<Hull>()), 0);
        world.restore(&snapshot)?;
        assert_eq!(world.get(leaf), Some(&Hull(DEEP as i32 + 1)));
        Ok(())
    })
}

#[test]
fn a_deep_prefab_is_instantiated() -> Result<()> {
    on_a_small_stack(|world| {
        let (root, _) = chain(world, CHILD_OF, DEEP)?;
        world.add(root, motes_core::builtin::PREFAB)?;
        let instance = world.spawn_with(&Spawn::new().base(root), ())?;
        assert_eq!(world.descendants(instance, CHILD_OF).count(), DEEP);
        Ok(())
    })
}

#[test]
fn a_long_line_of_bases_passes_a_value_on() -> Result<()> {
    on_a_small_stack(|world| {
        give_traits::<Speed>(world, &[Trait::Inherit])?;
        let (root, leaf) = chain(world, IS_A, 300)?;
        world.set(root, Speed(7))?;
        assert_eq!(world.get(leaf), Some(&Speed(7)));
        Ok(())
    })
}

#[test]
fn cleanup_follows_a_long_chain() -> Result<()> {
    on_a_small_stack(|world| {
        let needs = give_traits::<Likes>(world, &[Trait::DeleteWithTarget])?;
        let (root, leaf) = chain(world, needs, DEEP)?;
        world.despawn(root)?;
        assert!(!world.is_alive(leaf));
        Ok(())
    })
}

#[test]
fn a_long_chain_of_observers_is_no_error() -> Result<()> {
    on_a_small_stack(|world| {
        world.observer(On::Set, id::<Hull>()).run(|event| {
            let (ship, Hull(left)) = (event.entity(), *event.value().unwrap());
            if left > 0 {
                event.commands().set(ship, Hull(left - 1));
            }
        })?;
        let ship = world.spawn(Hull(50_000))?;
        assert_eq!(world.get(ship), Some(&Hull(0)));
        Ok(())
    })
}

#[test]
fn an_endless_chain_is_an_error_that_names_the_observer() -> Result<()> {
    on_a_small_stack(|world| {
        let echo = world.observer(On::Set, id::<Cargo>()).name("Echo").run(|event| {
            let ship = event.entity();
            (0..2).for_each(|number| event.commands().set(ship, cargo(number)));
        })?;
        let ship = world.spawn(())?;
        refused(world.set(ship, cargo(1)), ErrorKind::Limit, "Echo");
        world.despawn(echo)?;
        world.defer(|commands| commands.set(ship, Hull(1)))?;
        assert_eq!((world.get(ship), Counted::live()), (Some(&Hull(1)), 1));
        Ok(())
    })
}

#[test]
fn endlessly_nested_jobs_are_an_error() -> Result<()> {
    on_a_small_stack(|world| {
        world.observer(On::Add, id::<Hull>()).name("Breed").run(|event| {
            let how = Spawn::new().parent(event.entity());
            event.commands().run(move |world| {
                _ = world.spawn_with(&how, Hull(1));
                world.spawn_with(&how, Hull(2)).map(drop)
            });
        })?;
        refused(world.spawn(Hull(0)), ErrorKind::Limit, "Breed");
        assert!((MAX_JOB_NESTING..3 * MAX_JOB_NESTING).contains(&world.count(id::<Hull>())));
        world.defer(|commands| commands.run(|world| world.spawn(Speed(1)).map(drop)))
    })
}

#[test]
fn a_job_that_queues_itself_is_an_error_even_if_it_ignores_that() -> Result<()> {
    fn again(world: &mut World) -> Result<()> {
        _ = world.defer(|commands| commands.run(again));
        Ok(())
    }

    on_a_small_stack(|world| {
        refused(world.defer(|commands| commands.run(again)), ErrorKind::Limit, "endless");
        Ok(())
    })
}

#[test]
fn an_index_retires_after_its_last_generation() -> Result<()> {
    const LAST: u64 = (1 << 30) - 1;
    // A subtree gives its handles back all at once.
    for has_parent in [false, true] {
        let mut world = World::new();
        let parent = if has_parent { world.spawn(())? } else { Entity::NULL };
        let old = Entity::from_bits((LAST - 1) << 32 | 2);
        world.spawn_with(&Spawn::new().claim(old), ())?;
        world.despawn(old)?;
        let last = world.spawn_with(&Spawn::new().parent(parent), ())?;
        assert_eq!(last.to_bits(), LAST << 32 | 2);

        world.despawn(if has_parent { parent } else { last })?;
        assert!(world.spawn_batch([(); 4])?.iter().all(|entity| entity.index() != 2));
        refused(world.spawn_with(&Spawn::new().claim(old), ()), ErrorKind::Conflict, "not free");
    }
    Ok(())
}

#[test]
fn a_restore_ends_though_its_callbacks_keep_attaching_local_things() -> Result<()> {
    let mut world = World::new();
    let snapshot = world.snapshot()?;
    let (ship, rounds) = (world.spawn(())?, Log::new());
    let (label, log) = (Spawn::new().local().parent(ship), rounds.clone());
    world.spawn_with(&label, Asleep)?;
    world.observer(On::Remove, id::<Asleep>()).run(move |event| {
        log.push(());
        event.commands().spawn_with(&label, Asleep);
    })?;

    world.restore(&snapshot)?;
    assert_eq!(rounds.take().len(), 16);
    assert!(!world.is_alive(ship));
    assert_eq!(world.count(id::<Asleep>()), 0);
    Ok(())
}
