use motes::prelude::*;
use std::path::Path;

#[derive(Component, Reflect)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Reflect)]
struct Velocity {
    x: f32,
    y: f32,
}

/// Cargo adrift, for a boat to pick up.
#[derive(Component, Reflect)]
struct Flotsam {
    tons: u32,
}

/// All that the boats have picked up.
#[derive(Component, Reflect)]
struct Salvage {
    tons: u32,
}

fn sail((position, velocity): (&mut Position, &Velocity), time: Time) {
    position.x += velocity.x * time.dt;
    position.y += velocity.y * time.dt;
}

fn pick_up(
    (entity, at, flotsam): (Entity, &Position, &Flotsam),
    boats: Rows<(&Position, With<Velocity>)>,
    salvage: &mut Salvage,
    mut commands: Commands,
) {
    if boats.iter().any(|(boat, _)| (boat.x - at.x).abs() + (boat.y - at.y).abs() < 1.0) {
        salvage.tons += flotsam.tons;
        commands.despawn(entity);
    }
}

fn main() -> motes::Result<()> {
    let mut world = World::new();
    world.set_singleton(Salvage { tons: 0 })?;
    world.system("Sail").each(sail)?;
    world.system("PickUp").each(pick_up)?;

    world.load_script("harbour.flecs")?;
    world.mark_level()?;
    if Path::new("harbour.save").exists() {
        world.load_file("harbour.save")?;
    }

    let port = std::env::var("PORT").map_or(27750, |port| port.parse().expect("PORT is a number"));
    let address = world.serve(Remote::default().port(port))?;
    println!("http://{address}/inspector/");

    world.run(60.0)?;
    world.save_file("harbour.save")
}
