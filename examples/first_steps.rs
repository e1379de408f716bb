//! Components, an entity and a system.

use motes::prelude::*;

#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Velocity(f32);

fn main() -> motes::Result<()> {
    let mut world = World::new();
    let tug = world.spawn((Position(0.0), Velocity(3.0)))?;
    world.system("Move").each(|(p, v): (&mut Position, &Velocity), time: Time| {
        p.0 += v.0 * time.dt;
    })?;
    world.progress(2.0);

    let position = world.get::<Position>(tug).map(|position| position.0);
    println!("the tug is at {position:?}");
    assert_eq!(position, Some(6.0));
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
