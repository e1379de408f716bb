//! Filters for what was added or changed, lists of removals, and indexes.

use crate::support::{
    Asleep, Hull, Likes, Log, Random, Speed, give_traits, in_each_storage, panics, refused,
};
use motes_core::{
    Added, Changed, Component, Entity, ErrorKind, Index, Key, Mut, Of, Query, ReadOnly, Removed,
    Result, Rows, Term, Trait, Variable, World, id, var,
};
use std::collections::{BTreeMap, BTreeSet};

type Watcher<F> = Query<(Entity, F)>;

fn seen<F: ReadOnly>(query: &mut Watcher<F>, world: &World) -> Vec<Entity> {
    query.rows(world).unwrap().iter().map(|(entity, _)| entity).collect()
}

fn fleet<const N: usize>(world: &mut World) -> [Entity; N] {
    std::array::from_fn(|at| world.spawn(Hull(at as i32)).unwrap())
}

#[test]
fn each_kind_of_write_is_a_change_and_is_reported_once() -> Result<()> {
    in_each_storage(|world| {
        let [a, b, c] = fleet(world);
        let mut changed: Watcher<Changed<Hull>> = world.query().build()?;
        let mut added: Watcher<Added<Hull>> = world.query().build()?;
        let mut writer = world.query::<&mut Hull>().build()?;
        assert_eq!(seen(&mut changed, world), [a, b, c], "at first, all is new");
        assert_eq!(seen(&mut added, world), [a, b, c]);
        let writes: [&mut dyn FnMut(&mut World); 6] = [
            &mut |world| world.set(b, Hull(1)).unwrap(),
            &mut |world| _ = world.get_mut::<Hull>(b),
            &mut |world| world.modified(b, id::<Hull>()).unwrap(),
            &mut |world| _ = world.fetch::<&mut Hull>(b).unwrap(),
            &mut |world| world.defer(|commands| commands.set(b, Hull(2))).unwrap(),
            &mut |world| _ = writer.rows_mut(world).unwrap().get_mut(b),
        ];
        for write in writes {
            assert!(!changed.has_changes(world));
            write(world);
            assert!(changed.has_changes(world) && !added.has_changes(world));
            assert_eq!(seen(&mut changed, world), [b]);
            assert_eq!(seen(&mut changed, world), []);
        }
        world.get::<Hull>(a);
        world.set(a, Asleep)?;
        world.despawn(c)?;
        assert_eq!(seen(&mut changed, world), [], "reading and moving change nothing");
        writer.rows_mut(world)?.iter_mut()?.next();
        assert_eq!(seen(&mut changed, world).len(), 1, "an iterator marks what it gave");
        Ok(())
    })
}

#[test]
fn a_query_does_not_hear_of_its_own_writes() -> Result<()> {
    in_each_storage(|world| {
        let [a, b] = fleet(world);
        let mut clamp = world.query::<(&mut Hull, Changed<Hull>)>().build()?;
        let mut other: Watcher<Changed<Hull>> = world.query().build()?;
        clamp.rows_mut(world)?.each(|(hull, _)| hull.0 = 0);
        assert_eq!(clamp.rows_mut(world)?.len(), 0);
        world.set(b, Hull(9))?;
        seen(&mut other, world);
        let mut rows = clamp.rows_mut(world)?;
        assert!(rows.get_mut(a).is_none(), "random access applies the filter");
        rows.each(|(hull, _)| hull.0 = 0);
        assert_eq!(seen(&mut other, world), [b]);
        Ok(())
    })
}

#[test]
fn a_guarded_field_counts_only_where_it_is_written() -> Result<()> {
    in_each_storage(|world| {
        let ships = world.spawn_batch((0..5000).map(Hull))?.into_owned();
        let mut changed: Watcher<Changed<Hull>> = world.query().build()?;
        let mut repair = world.query::<Mut<Hull>>().build()?;
        let mend = |mut hull: Mut<Hull>| {
            if hull.0 % 2500 == 7 {
                hull.0 += 2500;
            }
        };
        seen(&mut changed, world);
        repair.rows_mut(world)?.each(mend);
        assert_eq!(seen(&mut changed, world), [ships[7], ships[2507]]);
        repair.rows_mut(world)?.par_each(mend)?;
        assert_eq!(seen(&mut changed, world), [ships[7], ships[2507]]);
        repair.rows_mut(world)?.each_batch(|_| ());
        assert_eq!(seen(&mut changed, world).len(), 5000, "a slice may be written anywhere");
        Ok(())
    })
}

#[test]
fn writing_through_a_variable_changes_that_entity() -> Result<()> {
    struct Friend;
    impl Variable for Friend {
        const NAME: &str = "friend";
    }
    in_each_storage(|world| {
        let [a, _, c] = fleet(world);
        world.add(a, (id::<Likes>(), c))?;
        let mut changed: Watcher<Changed<Hull>> = world.query().build()?;
        seen(&mut changed, world);
        let likes = Term::pair(id::<Likes>(), var("friend"));
        let mut mend = world.query::<Of<&mut Hull, Friend>>().term(likes).build()?;
        mend.rows_mut(world)?.each(|mut hull| hull.0 += 1);
        assert_eq!(seen(&mut changed, world), [c]);
        Ok(())
    })
}

#[test]
fn filters_combine_with_and_and_or_and_serve_tags() -> Result<()> {
    in_each_storage(|world| {
        let [a, b, c] = [0; 3].map(|_| world.spawn((Hull(0), Speed(0))).unwrap());
        let [hull, speed] = [id::<Hull>(), id::<Speed>()].map(|it| Term::new(it).changed());
        let mut both: Watcher<()> = world.query().terms([hull.clone(), speed.clone()]).build()?;
        let mut either: Watcher<()> = world.query().term(hull.clone().or(speed)).build()?;
        let mut dozing = world.query::<Added<Asleep>>().build()?;
        assert_eq!((seen(&mut both, world).len(), seen(&mut either, world).len()), (3, 3));
        world.set(a, (Hull(1), Speed(1)))?;
        world.set(b, Speed(1))?;
        assert_eq!((seen(&mut both, world), seen(&mut either, world)), (vec![a], vec![a, b]));
        world.set(a, Asleep)?;
        assert_eq!(dozing.results(world)?.len(), 1);
        world.set(c, Asleep)?;
        assert!(dozing.results(world)?.iter().map(|found| found.entity()).eq([c]));

        let invalid = [
            hull.clone().not(),
            hull.clone().or(Term::new(id::<Speed>())),
            Term::new((id::<Likes>(), a)).changed(),
            Term::none_of([hull]),
        ];
        for term in invalid {
            refused(world.query::<()>().term(term).build(), ErrorKind::Invalid, "hanges");
        }
        Ok(())
    })
}

#[test]
fn a_system_that_is_skipped_misses_nothing() -> Result<()> {
    in_each_storage(|world| {
        let (log, [a, b, c]) = (Log::new(), fleet(world));
        let heard = log.clone();
        let watch = move |ships: Rows<(Entity, Changed<Hull>)>, lost: Removed<Hull>, _: &Speed| {
            heard.push((ships.iter().map(|it| it.0).collect::<BTreeSet<_>>(), lost.to_vec()));
        };
        world.system("Watch").run(watch)?;
        world.remove(b, id::<Hull>())?;
        world.progress(1.0);
        world.despawn(a)?;
        world.set_singleton(Speed(1))?;
        world.progress(1.0);
        world.progress(1.0);
        assert_eq!(log.take(), [([c].into(), vec![b, a]), ([].into(), vec![])]);
        Ok(())
    })
}

#[test]
fn a_restore_brings_back_a_systems_marks_and_is_a_change_to_any_other_query() -> Result<()> {
    in_each_storage(|world| {
        let (log, [a, b, c]) = (Log::new(), fleet(world));
        let heard = log.clone();
        world.system("Watch").run(
            move |ships: Rows<(Entity, Changed<Hull>)>, lost: Removed<Hull>| {
                heard.push((ships.iter().map(|it| it.0).collect::<Vec<_>>(), lost.to_vec()));
            },
        )?;
        let mut changed: Watcher<Changed<Hull>> = world.query().build()?;
        let mut removals = world.removals(id::<Hull>())?;
        world.progress(1.0);
        world.set(b, Hull(5))?;
        world.despawn(c)?;
        let snapshot = world.snapshot()?;
        world.progress(1.0);
        let later = world.spawn(Hull(7))?;
        seen(&mut changed, world);
        removals.take(world)?;

        world.restore(&snapshot)?;
        world.progress(1.0);
        assert_eq!(log.take()[1..], [(vec![b], vec![c]), (vec![b], vec![c])]);
        assert_eq!(seen(&mut changed, world), [a, b]);
        assert_eq!(removals.take(world)?, [later]);
        Ok(())
    })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Band(i32);

impl Key for Band {
    type Component = Hull;

    fn of(hull: &Hull) -> Self {
        assert!(hull.0 >= 0, "a hull is never negative");
        Self(hull.0 / 10)
    }
}

#[test]
fn an_index_serves_systems_and_refuses_one_that_would_make_it_stale() -> Result<()> {
    in_each_storage(|world| {
        refused(world.index::<Band>(), ErrorKind::Missing, "Band");
        let [a, b] = [3, 14].map(|hull| world.spawn((Hull(hull), Speed(0))).unwrap());
        world.system("Drift").each(|hull: &mut Hull| hull.0 += 5)?;
        world.system("Count").par_each(
            |(hull, speed): (&Hull, &mut Speed), bands: Index<Band>| {
                speed.0 = bands.get(&Band::of(hull)).len() as i32;
            },
        )?;
        world.set(a, Hull(8))?;
        world.progress(1.0);
        assert_eq!([a, b].map(|it| world.get::<Speed>(it).unwrap().0), [2, 2]);
        let stale = world.system("Stale").each(|_: &mut Hull, _: Index<Band>| ());
        refused(stale, ErrorKind::Conflict, "Hull");
        Ok(())
    })
}

#[test]
fn an_index_recovers_from_a_panic_and_from_long_neglect() -> Result<()> {
    let world = &mut World::new();
    let [a, b] = fleet(world);
    world.add_index::<Band>()?;
    world.set(a, Hull(-1))?;
    panics(|| world.index::<Band>().is_ok());
    world.set(a, Hull(2))?;
    assert_eq!(world.index::<Band>()?.get(&Band(0)), [a, b]);
    for _ in 0..5000 {
        let passing = world.spawn(Hull(1))?;
        world.despawn(passing)?;
    }
    world.despawn(a)?;
    assert_eq!(world.index::<Band>()?.get(&Band(0)), [b]);
    Ok(())
}

#[derive(Component)]
struct Mark<const N: usize>;

/// What each of two readers has yet to hear of.
#[derive(Default)]
struct Model {
    hulls: BTreeMap<Entity, i32>,
    added: BTreeSet<Entity>,
    changed: BTreeSet<Entity>,
    removed: Vec<Entity>,
}

impl Model {
    fn set(&mut self, entity: Entity, hull: i32) {
        self.added.extend(self.hulls.insert(entity, hull).is_none().then_some(entity));
        self.changed.insert(entity);
    }

    fn remove(&mut self, entity: Entity) {
        self.removed.extend(self.hulls.remove(&entity).map(|_| entity));
        self.added.remove(&entity);
        self.changed.remove(&entity);
    }
}

#[test]
fn filters_removals_and_indexes_agree_with_a_model() -> Result<()> {
    for seed in 0..12 {
        let (world, random, mut model) = (&mut World::new(), &mut Random(seed), Model::default());
        give_traits::<Hull>(world, &[Trait::Sparse][..seed as usize % 2])?;
        give_traits::<Asleep>(world, &[Trait::Sparse][..seed as usize / 2 % 2])?;
        let mut all = world.spawn_batch((0..200).map(|_| Speed(0)))?.into_owned();
        let mut added: Watcher<Added<Hull>> = world.query().build()?;
        let mut changed: Watcher<Changed<Hull>> = world.query().without(id::<Asleep>()).build()?;
        let mut plain: Watcher<&Hull> = world.query().without(id::<Asleep>()).build()?;
        let mut writer = world.query::<(Entity, &mut Hull)>().with(id::<Mark<0>>()).build()?;
        let mut removals = world.removals(id::<Hull>())?;
        world.add_index::<Band>()?;
        for _ in 0..2000 {
            let (at, number) = (random.below(all.len()), random.below(50) as i32);
            let entity = all[at];
            match random.below(60) {
                0..20 => world.set(entity, Hull(number)).map(|()| model.set(entity, number))?,
                20..23 => world.remove(entity, id::<Hull>()).map(|()| model.remove(entity))?,
                23..28 => {
                    world.despawn(entity).map(|()| model.remove(entity))?;
                    all[at] = world.spawn((Speed(0), Hull(number)))?;
                    model.set(all[at], number);
                }
                28..34 => world.set(entity, Mark::<0>)?,
                34..38 => world.set(entity, (Mark::<1>, Asleep))?,
                38..46 => world.remove(entity, random.pick(&[id::<Mark<0>>(), id::<Asleep>()]))?,
                46 => {
                    writer.rows_mut(world)?.page(number as usize / 2, 70).each(|(entity, hull)| {
                        hull.0 = number;
                        model.set(entity, number);
                    })
                }
                47 => world.shrink(),
                48..50 => {
                    let found = seen(&mut added, world).into_iter().collect::<BTreeSet<_>>();
                    assert_eq!(found, std::mem::take(&mut model.added), "seed {seed}");
                }
                50..54 => {
                    let mut expected = seen(&mut plain, world);
                    expected.retain(|entity| model.changed.contains(entity));
                    assert_eq!(seen(&mut changed, world), expected, "seed {seed}");
                    model.changed.clear();
                }
                54..56 => assert_eq!(removals.take(world)?, std::mem::take(&mut model.removed)),
                _ => {
                    let owners = model.hulls.iter().filter(|it| it.1 / 10 == number / 10);
                    let expected: Vec<_> = owners.map(|it| *it.0).collect();
                    assert_eq!(world.index()?.get(&Band(number / 10)), expected, "seed {seed}");
                }
            }
        }
    }
    Ok(())
}
