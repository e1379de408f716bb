//! An observer of several terms, a monitor, and a signal that climbs the hierarchy.

use motes::prelude::*;

#[derive(Component, Clone)]
struct Hull(i32);
#[derive(Component, Clone)]
#[motes(traits(Inherit))]
struct Limit(i32);
#[derive(Component)]
struct Docked;
#[derive(Component)]
struct Hit(i32);
#[derive(Component)]
struct AtSea(i32);

fn main() -> motes::Result<()> {
    let mut world = World::new();
    world.observer(On::Set, ()).each(|(hull, limit): (&mut Hull, &Limit), _: &mut Trigger| {
        hull.0 = hull.0.min(limit.0);
    })?;

    world.set_singleton(AtSea(0))?;
    world.monitor([Term::new(id::<Hull>()), Term::new(id::<Docked>()).not()]).run(|event| {
        let change = if event.kind() == On::Add { 1 } else { -1 };
        event.singleton_mut::<AtSea>().into_iter().for_each(|count| count.0 += change);
    })?;

    world.observer(id::<Hit>(), ()).each(|hull: &mut Hull, trigger: &mut Trigger| {
        hull.0 -= trigger.payload::<Hit>().map_or(0, |hit| hit.0);
        trigger.stop();
    })?;

    let class = world.spawn((Prefab, Hull(100), Limit(80)))?;
    let tug = world.spawn_with(&Spawn::new().base(class), ())?;
    let mast = world.spawn_with(&Spawn::new().parent(tug), ())?;
    world.spawn_with(&Spawn::new().base(class), Docked)?;

    world.set(class, Limit(50))?; // reaches both instances
    world.emit(Signal::new(Hit(5)).to(mast).climb(id::<ChildOf>()))?;

    let hull = world.get::<Hull>(tug).map(|hull| hull.0);
    let at_sea = world.singleton::<AtSea>().map(|count| count.0);
    println!("the tug's hull is {hull:?}, and {at_sea:?} ships are at sea");
    assert_eq!((hull, at_sea), (Some(45), Some(1)));
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
