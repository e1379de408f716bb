//! Registering types, and reading and writing their values.

use crate::support::*;
use motes_core::{Component, ErrorKind, On, Result, Spawn, Trait, Value, World, builtin, id};

#[derive(Component)]
struct Unique(u8);

#[test]
fn a_type_registers_on_first_use_under_its_bare_name() -> Result<()> {
    let mut world = World::new();
    assert_eq!(world.lookup("Hull"), None);
    world.spawn(Hull(1))?;
    assert_eq!(world.lookup("Hull"), Some(world.component::<Hull>()?));
    Ok(())
}

#[test]
fn a_type_without_fields_is_a_tag() -> Result<()> {
    in_each_storage(|world| {
        let ship = world.spawn(Asleep)?;
        assert!(world.has(ship, id::<Asleep>()) && world.type_of(id::<Asleep>()).is_none());
        refused(world.set_id(ship, id::<Asleep>(), Hull(1)), ErrorKind::Type, "Asleep is a tag");
        assert!(world.take::<Asleep>(ship)?.is_some());
        refused(world.get_or_add::<Asleep>(ship), ErrorKind::Missing, "no value of Asleep");
        assert!(!world.has(ship, id::<Asleep>()));
        Ok(())
    })
}

#[test]
fn the_derive_gives_a_path_traits_hooks_and_required_components() -> Result<()> {
    #[derive(Component)]
    #[motes(path = "game.Engine", traits(Sparse), requires(Speed, Asleep))]
    #[motes(on_add = |event| _ = event.commands().spawn(Hull(9)))]
    struct Engine;

    let mut world = World::new();
    let (slow, fast) = (world.spawn(Engine)?, world.spawn((Engine, Speed(5)))?);
    assert!(world.has(world.lookup("game.Engine").unwrap(), builtin::SPARSE));
    assert_eq!([slow, fast].map(|ship| world.get(ship)), [Some(&Speed(0)), Some(&Speed(5))]);
    assert_eq!((world.count(id::<Asleep>()), world.count(id::<Hull>())), (2, 2));
    Ok(())
}

#[test]
fn a_wrapper_takes_a_foreign_type() -> Result<()> {
    #[derive(Component)]
    #[motes(foreign)]
    struct Age(std::time::Duration);

    let mut world = World::new();
    let ship = world.spawn_with(&Spawn::new().with(id::<Age>()), ())?;
    assert!(world.get::<Age>(ship).is_some_and(|age| age.is_zero()));
    Ok(())
}

#[test]
fn two_rust_types_cannot_share_a_path() -> Result<()> {
    #[derive(Component)]
    #[motes(path = "Hull")]
    struct Impostor;

    let mut world = World::new();
    world.component::<Hull>()?;
    refused(world.spawn(Impostor), ErrorKind::NameTaken, "another Rust type has that path");
    Ok(())
}

#[test]
fn a_type_whose_configuration_is_refused_stays_refused() {
    #[derive(Component)]
    #[motes(add(builtin::WILDCARD))]
    struct Broken;

    let mut world = World::new();
    refused(world.spawn(Broken), ErrorKind::Invalid, "wildcard");
    refused(world.spawn(Broken), ErrorKind::Invalid, "wildcard");
}

#[test]
fn a_type_whose_entity_an_observer_deletes_is_not_registered() -> Result<()> {
    #[derive(Component, Debug, PartialEq)]
    #[motes(path = "game.Fuel")]
    struct Fuel(u64);

    let mut world = World::new();
    let children = world.observer(On::Add, (builtin::CHILD_OF, builtin::WILDCARD));
    let reaper = children.run(|event| {
        let child = event.entity();
        event.commands().despawn(child);
    })?;
    refused(world.spawn(Fuel(1)), ErrorKind::Dead, "not alive");
    refused(world.spawn(Fuel(1)), ErrorKind::Dead, "not alive");
    world.despawn(reaper)?;
    let ship = world.spawn(Fuel(2))?;
    assert_eq!(world.get(ship), Some(&Fuel(2)));
    Ok(())
}

#[test]
fn what_needs_a_missing_default_or_clone_names_the_type() -> Result<()> {
    let mut world = World::new();
    let [ship, base, part] = named(&mut world, ["ship", "base", "base.part"]);
    world.add(base, motes_core::builtin::PREFAB)?;
    refused(world.add(ship, id::<Unique>()), ErrorKind::Type, "Unique");
    for holder in [base, part] {
        world.set(holder, Unique(1))?;
        refused(world.add(ship, (builtin::IS_A, base)), ErrorKind::Type, "Unique");
        refused(world.snapshot(), ErrorKind::Type, "Unique");
        assert_eq!(world.take::<Unique>(holder)?.map(|unique| unique.0), Some(1));
    }
    assert!(world.ids(ship).is_empty() && world.children(ship).next().is_none());
    Ok(())
}

#[test]
fn a_required_component_without_a_default_must_be_given() -> Result<()> {
    let mut world = World::new();
    world.configure(id::<Hull>())?.require::<Unique>()?;
    refused(world.spawn(Hull(1)), ErrorKind::Type, "Unique");
    world.spawn((Hull(1), Unique(2)))?;
    assert_eq!(world.count(id::<Hull>()), 1);
    Ok(())
}

#[test]
fn a_value_of_another_type_is_refused() -> Result<()> {
    in_each_storage(|world| {
        let ship = world.spawn(Hull(1))?;
        let wrong = world.set_value(ship, id::<Hull>(), Value::new(cargo(2)));
        refused(wrong, ErrorKind::Type, "holds a Hull, not a Cargo");
        assert_eq!(world.get_id::<Speed>(ship, id::<Hull>()), None);
        Ok(())
    })
}

#[test]
fn several_components_are_borrowed_at_once() -> Result<()> {
    in_each_storage(|world| {
        let ship = world.spawn((Hull(1), Speed(2)))?;
        let (hull, speed) = world.fetch::<(&mut Hull, &mut Speed)>(ship)?;
        std::mem::swap(&mut hull.0, &mut speed.0);
        assert_eq!(world.fetch::<(&Hull, Option<&Cargo>)>(ship)?, (&Hull(2), None));
        refused(world.fetch::<(&Hull, &Cargo)>(ship), ErrorKind::Missing, "lacks");
        refused(world.fetch::<(&mut Hull, &Hull)>(ship), ErrorKind::Conflict, "Hull");
        Ok(())
    })
}

#[test]
fn a_component_is_taken_out_by_value() -> Result<()> {
    in_each_storage(|world| {
        let ship = world.spawn((cargo(4), Hull(1)))?;
        let taken = world.take::<Cargo>(ship)?;
        assert_eq!((Counted::live(), world.take::<Cargo>(ship)?), (1, None));
        assert_eq!((taken, world.get(ship)), (Some(cargo(4)), Some(&Hull(1))));
        Ok(())
    })
}

#[test]
fn a_switched_off_component_keeps_its_value_and_can_be_read() -> Result<()> {
    in_each_storage(|world| {
        let hull = give_traits::<Hull>(world, &[Trait::CanToggle])?;
        let ship = world.spawn((Hull(3), Speed(1)))?;
        let mut hulls = world.query::<&Hull>().build()?;
        world.toggle(ship, hull, false)?;
        assert_eq!((world.is_on(ship, hull), world.get(ship)), (false, Some(&Hull(3))));
        assert!(hulls.rows(world)?.is_empty());
        world.toggle(ship, hull, true)?;
        assert_eq!(hulls.rows(world)?.single()?, &Hull(3));
        refused(world.toggle(ship, id::<Speed>(), false), ErrorKind::Forbidden, "CanToggle");
        Ok(())
    })
}

#[test]
fn a_singleton_is_a_component_on_its_own_entity() -> Result<()> {
    in_each_storage(|world| {
        let hull = give_traits::<Hull>(world, &[Trait::Singleton])?;
        assert_eq!(world.singleton::<Hull>(), None);
        world.set_singleton(Hull(1))?;
        world.singleton_mut::<Hull>().unwrap().0 += 1;
        assert_eq!(world.get(hull), Some(&Hull(2)));
        refused(world.spawn(Hull(3)), ErrorKind::Forbidden, "singleton");
        Ok(())
    })
}

#[test]
fn a_dropped_world_removes_entities_and_then_singletons_newest_first() -> Result<()> {
    let (mut world, log) = (World::new(), Log::new());
    for component in [world.component::<Hull>()?, world.component::<Speed>()?] {
        world.configure(component)?.on_remove(log.events(""))?;
    }
    world.set_singleton(Speed(1))?;
    world.set_singleton(Hull(2))?;
    world.spawn_with(&Spawn::new().name("ship"), Hull(3))?;
    drop(world);
    assert_eq!(log.take(), ["Remove ship Hull=3", "Remove Hull Hull=2", "Remove Speed Speed"]);
    Ok(())
}

#[test]
fn a_singleton_outlives_the_observers_of_a_dropped_world() -> Result<()> {
    let seen = Log::new();
    in_each_storage(|world| {
        let seen = seen.clone();
        world.spawn(Hull(1))?;
        world.set_singleton(cargo(7))?;
        world.spawn(Hull(2))?;
        let physics = move |event: &mut motes_core::Event<'_>| {
            seen.push(event.singleton::<Cargo>().map(|cargo| cargo.0.get()));
        };
        world.observer(On::Remove, id::<Hull>()).run(physics).map(drop)
    })?;
    assert_eq!(seen.take(), [Some(7); 8]);
    Ok(())
}

#[test]
fn a_batch_does_what_its_operations_do_one_by_one() -> Result<()> {
    for (is_observed, seed) in
        [false, true].into_iter().flat_map(|it| (0..4).map(move |at| (it, at)))
    {
        let traces = [false, true].map(|in_batches| {
            let trace = Log::new();
            in_each_storage(|world| play_batches(world, (is_observed, in_batches), seed, &trace))
                .unwrap();
            trace.take()
        });
        assert_eq!(traces[0], traces[1], "seed {seed}");
    }
    Ok(())
}

fn play_batches(
    world: &mut World,
    (is_observed, in_batches): (bool, bool),
    seed: u64,
    trace: &Log,
) -> Result<()> {
    let mut random = crate::support::Random(seed);
    let mut all = world.spawn_batch((0..12).map(Speed))?.into_owned();
    all.push(world.spawn_with(&motes_core::Spawn::new().local(), ())?);
    world.set_enabled(all[0], false)?;
    if is_observed {
        let mut log = trace.events("heard");
        world.observer(motes_core::On::Set, id::<Hull>()).run(move |event| {
            log(event);
            let entity = event.entity();
            if event.value::<Hull>().is_some_and(|hull| hull.0 == 0) {
                event.commands().despawn(entity);
            }
        })?;
    }
    for _ in 0..60 {
        let some: Vec<_> =
            (0..6).map(|_| (random.pick(&all), Hull(random.below(40) as i32))).collect();
        let entities: Vec<_> = some.iter().map(|it| it.0).collect();
        let removed = random.pick(&[id::<Hull>(), id::<Asleep>()]);
        let outcome = match (random.below(4), in_batches) {
            (0, true) => world.remove_batch(&entities, removed),
            (0, false) => entities.iter().try_for_each(|&it| world.remove(it, removed)),
            (1, true) => world.set_batch(entities.iter().map(|&it| (it, Asleep))),
            (1, false) => entities.iter().try_for_each(|&it| world.set(it, Asleep)),
            (_, true) => world.set_batch(some),
            (_, false) => some.into_iter().try_for_each(|(it, hull)| world.set(it, hull)),
        };
        let state: Vec<_> =
            all.iter().map(|&it| (world.get::<Hull>(it), world.ids(it).len())).collect();
        trace.push(format!("{outcome:?} {state:?}"));
    }
    Ok(())
}

#[test]
fn a_member_that_is_disguised_does_not_stand_for_the_component_of_its_type() -> Result<()> {
    #[derive(Component, Clone, Default)]
    struct Seal(u8);
    #[derive(motes_core::Reflect)]
    struct Letter {
        #[motes(opaque = u8, to = |seal: &Seal| seal.0, from = |number: u8| Ok::<_, String>(Seal(number)))]
        seal: Seal,
    }

    let mut world = World::new();
    let disguise = motes_core::Type::of::<Letter>().members()[0].ty().clone();
    let (component, holder) = (world.spawn_with(&Spawn::new().definition(), ())?, world.spawn(())?);
    world.define_type(component, disguise)?;
    world.add(holder, component)?;
    assert!(world.get::<Seal>(holder).is_none());
    world.set(holder, Seal(7))?;
    assert_eq!(world.get_mut::<Seal>(holder).map(|seal| seal.0), Some(7));
    Ok(())
}
