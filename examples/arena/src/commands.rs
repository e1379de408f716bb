//! The game's own commands, for the console and for shells that connect. The window adds `capture`.

use crate::components::{Health, Pilot, Pose};
use crate::physics::Physics;
use crate::{Overlay, waves};
use motes::prelude::*;
use motes::shell::Command;
use motes::{Error, ErrorKind, Result};
use rapier2d::prelude::Vector;

pub(crate) fn install(world: &mut World) -> Result<()> {
    let spawn = Command::new("Drops instances of a prefab into the arena, and gives the last")
        .param::<Entity>("prefab", "What to make, such as Drone or Barrel")
        .optional::<u8>("count", "How many, instead of one")
        .optional::<Pose>("at", "Where, instead of the centre")
        .returning(|world, _, (prefab, count, at)| {
            spawn(world, prefab, count.unwrap_or(1), at.unwrap_or_default())
        });
    world.add_command("commands.spawn", spawn)?;

    let wave = Command::new("Begins a wave, with a new ship if there is none")
        .param::<u32>("number", "Which wave")
        .doing(|world, _, (number,)| waves::begin(world, number));
    world.add_command("commands.wave", wave)?;

    let heal = Command::new("Repairs the player's ship").doing(|world, _, ()| {
        world.each(|(health, _): (&mut Health, With<Pilot>)| health.lost = 0.0)
    });
    world.add_command("commands.heal", heal)?;

    let bodies = Command::new("Counts the physics engine's bodies").returning(|world, _, ()| {
        Ok(world.singleton::<Physics>().map_or(0, |physics| physics.bodies().count() as u32))
    });
    world.add_command("commands.bodies", bodies)?;

    let tick = Command::new("Gives the number of the last tick");
    world.add_command("commands.tick", tick.returning(|world, _, ()| Ok(world.time().tick)))?;

    let console =
        Command::new("Gives the rows that the console shows").returning(|world, _, ()| {
            let screen = world.singleton::<Overlay>().and_then(|overlay| overlay.console.as_ref());
            Ok(Vec::from_iter(screen.iter().flat_map(|it| &it.rows).map(ToString::to_string)))
        });
    world.add_command("commands.console", console)?;
    Ok(())
}

fn spawn(world: &mut World, prefab: Entity, count: u8, around: Pose) -> Result<Entity> {
    if !world.has(prefab, id::<Prefab>()) {
        return Err(Error::new(ErrorKind::Invalid, format!("{} is no prefab", world.path(prefab))));
    }
    // A sunflower's spiral keeps them from overlapping.
    (0..count).map(f32::from).try_fold(Entity::NULL, |_, n| {
        let at = around.at() + Vector::from_angle(n * 2.4) * n.sqrt() * 0.75;
        world.spawn_with(&Spawn::new().base(prefab), Pose::new(at, around.angle))
    })
}
