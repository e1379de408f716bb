//! What no one listens to takes a shorter way through the world, which must end in the same state.

use crate::support::{Log, Random};
use motes_core::builtin::{CHILD_OF, IS_A, PREFAB, WILDCARD};
use motes_core::{
    Cascade, Component, Entity, On, Prefab, Reflect, Result, Spawn, Up, Value, World, id,
};

#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
struct Place([i32; 3]);

#[derive(Component, Reflect, Clone, Copy)]
struct Mass(u8);

#[derive(Component, Reflect, Clone)]
struct Title(String);

#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Inherit))]
struct Skin(i32);

#[derive(Component, Reflect, Clone, Copy)]
#[motes(traits(Sparse))]
struct Heat(i32);

#[derive(Component, Clone, Copy)]
#[motes(traits(Sparse))]
struct Lit;

#[derive(Component)]
struct Knows;

#[derive(Component)]
#[motes(traits(Exclusive))]
struct Follows;

/// One operation, and what it returns. Equal generators give equal operations.
fn step(world: &mut World, known: &[Entity], mut random: Random) -> Result<Option<Entity>> {
    let (a, b, number) = (random.pick(known), random.pick(known), random.below(100) as i32);
    let some: Vec<_> = (0..random.below(6)).map(|_| random.pick(known)).collect();
    let mut how = Spawn::new().parent(if random.one_in(3) { Entity::NULL } else { b });
    if random.one_in(3) {
        how = how.name(format!("n{}", number % 4));
    }
    let by = random.pick(&[id::<Knows>(), id::<Follows>()]);
    let is_small = !world.is_alive(a) || world.descendants(a, CHILD_OF).nth(40).is_none();
    let prefabs: Vec<_> = known.iter().copied().filter(|&it| world.owns(it, PREFAB)).collect();
    let base = if prefabs.is_empty() { a } else { random.pick(&prefabs) };
    let can_copy = !world.is_alive(base) || world.descendants(base, CHILD_OF).nth(40).is_none();
    match random.below(24) {
        0..4 => return world.spawn_with(&how, Place([number; 3])).map(Some),
        4 | 5 => return world.spawn_with(&how, (Place([number; 3]), Mass(1))).map(Some),
        6 => return world.spawn((Prefab, Place([number; 3]), Skin(number))).map(Some),
        7 | 8 if can_copy => return world.spawn_with(&how.base(base), ()).map(Some),
        9 if can_copy => {
            return world.spawn_with(&how.base(base), (Mass(2), Place([0; 3]))).map(Some);
        }
        10 if can_copy => return world.spawn_with(&Spawn::new().base(base), Prefab).map(Some),
        11 | 12 if is_small || random.one_in(4) => world.despawn(a),
        13 => world.add(a, (CHILD_OF, b)),
        14 if random.one_in(3) => world.add(a, (by, b)),
        15 => world.remove(a, (by, world.target(a, by).unwrap_or(b))),
        16 if random.one_in(3) => world.set(a, Title(number.to_string())),
        17 => world.set_value(a, id::<Mass>(), Value::new(Mass(number as u8))),
        18 => world.remove(a, random.pick(&[id::<Mass>(), id::<Place>(), id::<Title>()])),
        19 if random.one_in(4) => world.set_batch(some.iter().map(|&it| (it, Heat(number)))),
        20 if random.one_in(4) => world.set_batch(some.iter().map(|&it| (it, Lit))),
        21 => world.remove_batch(&some, random.pick(&[id::<Heat>(), id::<Lit>()])),
        22 if random.one_in(4) => world.remove(a, (IS_A, WILDCARD)),
        _ => Ok(()),
    }
    .map(|()| None)
}

#[test]
fn a_world_ends_in_the_same_state_whether_or_not_anyone_listens() -> Result<()> {
    for seed in 0..40 {
        let (mut quiet, mut heard, mut random) = (World::new(), World::new(), Random(seed));
        for event in [On::Add, On::Remove] {
            heard.observer(event, WILDCARD).including_hidden().run(|_| {})?;
            heard.observer(event, (WILDCARD, WILDCARD)).including_hidden().run(|_| {})?;
        }
        let mut known = vec![quiet.spawn(())?, heard.spawn(())?];
        for at in 0..600 {
            let choice = Random(random.below(usize::MAX) as u64);
            let outcomes = [&mut quiet, &mut heard].map(|it| step(it, &known, choice.clone()));
            let [short, long] = outcomes.map(|outcome| outcome.map_err(|error| error.kind()));
            assert_eq!(short, long, "seed {seed}, step {at}");
            known.extend(short.ok().flatten());
            known.retain(|&entity| quiet.is_alive(entity) || random.one_in(2));
            known.extend(known.is_empty().then_some(Entity::NULL));
            if at % 10 == 0 {
                assert_eq!(quiet.digest()?, heard.digest()?, "seed {seed}, step {at}");
            }
        }
    }
    Ok(())
}

/// A query with a budget goes through the join, one row at a time.
#[test]
fn thousands_of_rows_find_their_parents_as_the_join_does() -> Result<()> {
    let (mut world, mut random) = (World::new(), Random(1));
    let mut nodes = vec![world.spawn(Place([0; 3]))?];
    for number in 1..3000 {
        let how =
            Spawn::new().parent(if random.one_in(9) { Entity::NULL } else { random.pick(&nodes) });
        nodes.push(match random.below(5) {
            0 => world.spawn_with(&how, Mass(1))?,
            1 => world.spawn_with(&how, (Mass(1), Place([number; 3])))?,
            _ => world.spawn_with(&how, Place([number; 3]))?,
        });
    }
    macro_rules! comparison {
        ($fields:ty, $read:expr) => {{
            let mut quick = world.query::<$fields>().build()?;
            let mut joined = world.query::<$fields>().budget(u64::MAX).build()?;
            move |world: &World| {
                let [quick, joined] = [&mut quick, &mut joined]
                    .map(|query| query.rows(world).unwrap().iter().map($read).collect::<Vec<_>>());
                assert!(quick.len() > 1000 && quick == joined);
            }
        }};
    }
    let mut optional = comparison!((Entity, &Place, Option<Cascade<&Place>>), |it| {
        (it.0, *it.1, it.2.map(|parent| **parent))
    });
    let mut required = comparison!((Entity, &Place, Cascade<&Place>), |it| (it.0, *it.1, **it.2));
    let mut unsorted = comparison!((Entity, &Place, Up<&Place>), |it| (it.0, *it.1, **it.2));
    for round in 0..12 {
        optional(&world);
        required(&world);
        unsorted(&world);
        for _ in 0..20 {
            let (node, other) = (random.pick(&nodes), random.pick(&nodes));
            _ = match round % 4 {
                0 => world.add(node, (CHILD_OF, other)),
                1 => world.set(node, Skin(0)),
                2 => world.spawn(Place([-1; 3])).map(drop),
                _ if world.children(node).next().is_none() => world.despawn(node),
                _ => Ok(()),
            };
        }
    }
    Ok(())
}

#[test]
fn an_observer_hears_a_batch_as_it_hears_single_calls() -> Result<()> {
    let run = |event: On, is_batch: bool| -> Result<_> {
        let (mut world, log) = (World::new(), Log::new());
        let mut all = world.spawn_batch((0..30).map(|at| Place([at; 3])))?.into_owned();
        all.extend([all[3], world.spawn(Prefab)?, world.spawn_with(&Spawn::new().local(), ())?]);
        all[..8].iter().try_for_each(|&entity| world.set(entity, Mass(0)))?;
        let (heard, doomed) = (log.clone(), all[20]);
        world.observer(event, id::<Mass>()).run(move |event| {
            let (entity, mass) = (event.entity(), event.value::<Mass>().map(|it| it.0));
            heard.push((entity, mass, event.count(id::<Mass>())));
            if mass == Some(12) {
                event.commands().despawn(doomed);
            }
        })?;
        let mut values = (0..).zip(all).map(|(at, entity)| (entity, Mass(at)));
        let mut set = || match is_batch {
            true => world.set_batch(&mut values),
            false => values.try_for_each(|(entity, mass)| world.set(entity, mass)),
        };
        // The first call stops at the entity that the observer has deleted.
        assert!(set().is_err() && set().is_ok());
        Ok((log.take(), world.digest()?))
    };
    for event in [On::Add, On::Set] {
        assert!(run(event, true)?.0.len() > 20);
        assert_eq!(run(event, true)?, run(event, false)?);
    }
    Ok(())
}
