//! Sorting, grouping and paging results, pairs of them, and structs of fields.

use crate::support::{Asleep, Hull, Likes, Speed, in_each_storage, refused};
use motes_core::{
    Changed, Component, Entity, ErrorKind, Fields, Has, Reflect, Result, Rows, Slice, Spawn,
    Target, World, id,
};

/// Ships with these hulls, of which every second one is in another table.
fn fleet(world: &mut World, hulls: &[i32]) -> Vec<Entity> {
    let spawn = |(at, &hull): (usize, &i32)| match at % 2 {
        0 => world.spawn((Hull(hull), Speed(at as i32))).unwrap(),
        _ => world.spawn((Hull(hull), Speed(at as i32), Asleep)).unwrap(),
    };
    hulls.iter().enumerate().map(spawn).collect()
}

fn hulls(rows: &Rows<'_, &Hull>) -> Vec<i32> {
    rows.iter().map(|hull| hull.0).collect()
}

#[test]
fn sorting_is_stable_crosses_tables_and_moves_no_row() -> Result<()> {
    in_each_storage(|world| {
        fleet(world, &[3, 1, 2, 1, 3, 2]);
        let before: Vec<_> = world.entities().collect();
        let mut query = world.query::<(&mut Hull, &Speed)>().build()?;
        let read = |rows: &mut Rows<'_, (&mut Hull, &Speed)>| {
            let mut found = Vec::new();
            rows.each(|(hull, speed)| found.push((hull.0, speed.0)));
            found
        };
        let mut expected = read(&mut query.rows_mut(world)?);
        expected.sort_by_key(|it| it.0);
        assert_eq!(read(query.rows_mut(world)?.sort_by_key(|(hull, _)| hull.0)), expected);
        assert_eq!(read(query.rows_mut(world)?.sort_by(|a, b| a.0.0.cmp(&b.0.0))?), expected);
        assert!(world.entities().eq(before));
        Ok(())
    })
}

#[test]
fn a_page_is_the_same_through_every_loop() -> Result<()> {
    in_each_storage(|world| {
        fleet(world, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let mut query = world.query::<&Hull>().build()?;
        let mut rows = query.rows(world)?;
        let all = hulls(&rows);
        for (offset, limit) in (0..10).flat_map(|at| [0, 1, 3, usize::MAX].map(|it| (at, it))) {
            let expected: Vec<_> = all.iter().copied().skip(offset).take(limit).collect();
            let (mut page, mut each, mut batched) =
                (rows.page(offset, limit), Vec::new(), Vec::new());
            page.each(|hull| each.push(hull.0));
            page.each_batch(|batch| {
                let Slice::Owned(batch) = batch else { panic!("nothing is inherited") };
                batched.extend(batch.iter().map(|hull| hull.0));
            });
            assert_eq!([hulls(&page), each, batched], [(); 3].map(|()| expected.clone()));
            assert_eq!(hulls(&page.page(1, 1)), expected.get(1..2).unwrap_or_default());
        }
        Ok(())
    })
}

#[test]
fn groups_follow_targets_and_come_before_sorting() -> Result<()> {
    in_each_storage(|world| {
        let [red, blue] = [0; 2].map(|_| world.spawn(()).unwrap());
        let ships = fleet(world, &[50, 40, 30, 20, 10]);
        for (ship, side) in [(0, blue), (1, red), (2, blue), (3, red)] {
            world.add(ships[ship], (id::<Likes>(), side))?;
        }
        let mut query = world.query::<&Hull>().group_by(id::<Likes>()).build()?;
        let mut rows = query.rows(world)?;
        assert_eq!(rows.groups(), [Entity::NULL, red, blue].map(Entity::to_bits));
        assert_eq!(rows.get(ships[2]), Some(&Hull(30)));
        assert_eq!(hulls(rows.sort_by_key(|hull| hull.0)), [10, 20, 40, 30, 50]);
        assert_eq!(hulls(&rows.group(blue.to_bits())), [30, 50]);
        assert_eq!(rows.page(2, 2).groups(), [red, blue].map(Entity::to_bits));
        assert!(rows.group(77).is_empty());

        world.remove(ships[1], (id::<Likes>(), red))?;
        assert_eq!(hulls(&query.rows(world)?.group(red.to_bits())), [20]);

        let mut changed = world.query::<Changed<Hull>>().group_by(id::<Likes>()).build()?;
        changed.rows(world)?;
        world.set(ships[0], Hull(0))?;
        assert_eq!(changed.rows(world)?.groups(), [blue.to_bits()]);
        Ok(())
    })
}

#[test]
fn groups_follow_a_computed_key() -> Result<()> {
    in_each_storage(|world| {
        fleet(world, &[25, 11, 21, 15]);
        let mut query = world.query::<&Hull>().build()?;
        let mut rows = query.rows(world)?;
        rows.group_by_key(|hull| hull.0 as u64 / 10).sort_by_key(|hull| -hull.0);
        assert_eq!((rows.groups(), hulls(&rows)), (vec![1, 2], vec![15, 11, 25, 21]));
        assert_eq!(hulls(&rows.group(2)), [25, 21]);
        Ok(())
    })
}

#[test]
fn groups_of_constants_come_as_declared() -> Result<()> {
    #[derive(Component, Reflect, Clone, Copy)]
    enum Layer {
        Ground,
        Air,
    }
    let world = &mut World::new();
    let layer = world.component::<Layer>()?;
    let [air, ground] = ["Air", "Ground"]
        .map(|name| world.ensure_path(layer, name, &Spawn::new().definition()).unwrap());
    let ships = fleet(world, &[1, 2]);
    world.add(ships[0], (layer, air))?;
    world.add(ships[1], (layer, ground))?;
    assert_eq!(hulls(&world.query().group_by(layer).build()?.rows(world)?), [2, 1]);
    Ok(())
}

#[test]
fn each_two_results_meet_once() -> Result<()> {
    in_each_storage(|world| {
        let ships = fleet(world, &[0; 5]);
        let mut query = world.query::<(&mut Hull, &Speed)>().build()?;
        query.rows_mut(world)?.each_pair(|(a, of_a), (b, of_b)| {
            a.0 += 1 << of_b.0;
            b.0 += 1 << of_a.0;
        })?;
        for (at, &ship) in ships.iter().enumerate() {
            assert_eq!(world.get(ship), Some(&Hull(0b11111 ^ 1 << at)));
        }
        let mut repeating = world.query::<(&mut Hull, Target<Likes>)>().build()?;
        refused(repeating.rows_mut(world)?.each_pair(|_, _| ()), ErrorKind::Conflict, "Hull");
        refused(repeating.rows_mut(world)?.sort_by(|_, _| 0.cmp(&0)), ErrorKind::Conflict, "Hull");
        Ok(())
    })
}

#[derive(Fields)]
struct Ship<'a> {
    hull: &'a mut Hull,
    state: State<'a>,
}

#[derive(Fields)]
struct State<'w>(Option<&'w Speed>, Has<Asleep>);

#[test]
fn a_struct_stands_for_its_fields() -> Result<()> {
    in_each_storage(|world| {
        let ships = fleet(world, &[10, 20]);
        world.system("Wear").each(|ship: Ship| {
            ship.hull.0 -= ship.state.0.map_or(0, |speed| speed.0) + i32::from(*ship.state.1);
        })?;
        world.progress(1.0);
        assert_eq!(world.get(ships[1]), Some(&Hull(18)));
        let mut states = world.query::<State>().with(id::<Hull>()).build()?;
        assert_eq!(states.rows(world)?.iter().filter(|state| *state.1).count(), 1);
        Ok(())
    })
}

#[test]
fn a_named_query_is_an_entity_that_tools_can_run() -> Result<()> {
    let world = &mut World::new();
    fleet(world, &[1, 2, 3]);
    world.query::<&Hull>().without(id::<Asleep>()).name("Awake").build()?;
    let awake = world.lookup("Awake").unwrap();
    assert_eq!(world.count_matches(awake).map(|matched| matched.entities), Some(2));
    Ok(())
}
