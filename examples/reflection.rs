//! A Rust type that a script fills, JSON patches, and a path reads.

use motes::prelude::*;
use motes::reflect::{self, json};
use motes::script::{Scripts, Source};
use std::collections::HashMap;

#[derive(Reflect, Debug, PartialEq)]
enum Order {
    Idle,
    Chase { who: Entity },
}

/// A ship that takes orders.
#[derive(Component, Reflect)]
struct Cutter {
    order: Order,
    #[motes(default = 12.0, unit = "flecs.units.Speed.MetersPerSecond", range = 0..=30)]
    speed: f32,
    escort: Option<Entity>,
    cargo: HashMap<String, u32>,
}

const SCENE: &str = r#"
smuggler {}
patrol { Cutter: {order: {Chase: {smuggler}}, escort: None, cargo: ["rope": 2]} }
"#;

fn main() -> motes::Result<()> {
    let mut world = World::new();
    let cutter = world.component::<Cutter>()?;
    world.run_script(&Source::new("scene", SCENE))?;
    let patrol = reflect::lookup(&world, "patrol")?;

    json::assign(&mut world, patrol, cutter, r#"{"cargo[rope]": 5}"#)?;
    let value = world.get_value(patrol, cutter).expect("the script set it");
    println!("{}", json::value(&world, value)?);
    println!("{}", json::schema(&world, value.ty())?);

    let who = reflect::part(value, "order.Chase.who")?;
    assert_eq!(reflect::text(&world, who)?, "smuggler");
    assert_eq!(world.get::<Cutter>(patrol).map(|it| (it.speed, it.cargo["rope"])), Some((12.0, 5)));
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
