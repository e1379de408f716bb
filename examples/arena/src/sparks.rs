//! Particles. They are `Local`, so no snapshot, save or digest holds them.

use crate::components::{Dice, Pose};
use motes::Result;
use motes::prelude::*;
use rapier2d::prelude::Vector;

const MOST_SPARKS: usize = 1500;

/// Asks for particles. The simulation sends it, and never learns what came of it.
#[derive(Reflect, Clone, Copy)]
pub(crate) struct Burst {
    pose: Pose,
    color: u32,
    size: f32,
    is_ring: bool,
}

impl Burst {
    pub(crate) fn sparks(pose: Pose, color: u32, size: f32) -> Self {
        Self { pose, color, size, is_ring: false }
    }

    pub(crate) fn exhaust(pose: Pose, color: u32) -> Self {
        Self::sparks(pose, color, 0.06)
    }

    pub(crate) fn ring(pose: Pose, color: u32, radius: f32) -> Self {
        Self { pose, color, size: radius, is_ring: true }
    }
}

/// A streak of light, or a ring that widens.
#[derive(Component)]
#[motes(traits(Local))]
pub struct Spark {
    pub at: [f32; 2],
    pub velocity: [f32; 2],
    pub color: u32,
    /// A ring's radius at its end. A streak has none.
    pub radius: f32,
    /// From 1 down to 0.
    pub life: f32,
    seconds: f32,
}

/// How hard the picture shakes, in metres.
#[derive(Component, Default)]
#[motes(traits(Local))]
pub struct Shake(pub f32);

pub(crate) fn install(world: &mut World) -> Result<()> {
    world.set_singleton(Shake::default())?;
    world.system("sparks.Kindle").phase(builtin::PRE_STORE).local().run(kindle)?;
    world.system("sparks.Fade").phase(builtin::PRE_STORE).local().while_paused().run(fade)?;
    Ok(())
}

fn kindle(
    bursts: Reader<Burst>,
    sparks: Rows<With<Spark>>,
    shake: &mut Shake,
    mut dice: Private<Dice>,
    mut commands: Commands,
) {
    let mut room = MOST_SPARKS.saturating_sub(sparks.len());
    for &Burst { pose, color, size, is_ring } in bursts.iter() {
        shake.0 = shake.0.max((size - 0.6) * 0.07).min(0.3);
        let count = if is_ring { 1 } else { (size * 32.0) as usize }.min(room);
        room -= count;
        for _ in 0..count {
            let (radius, speed) = if is_ring { (size, 0.0) } else { (0.0, 22.0 * size.sqrt()) };
            let velocity = (dice.direction() * speed * dice.between(0.15, 1.0)).into();
            let (at, seconds) = (pose.at().into(), dice.between(0.3, 0.5 + size.min(1.0) * 0.4));
            let spark = Spark { at, velocity, color, radius, life: 1.0, seconds };
            commands.spawn_with(&Spawn::new().local(), spark);
        }
    }
}

fn fade(
    mut sparks: Rows<(Entity, &mut Spark)>,
    shake: &mut Shake,
    mut commands: Commands,
    time: Time,
) {
    let dt = time.raw_dt;
    shake.0 *= (-9.0 * dt).exp();
    sparks.each(|(entity, spark)| {
        let velocity = Vector::from(spark.velocity) * (-4.0 * dt).exp();
        spark.at = (Vector::from(spark.at) + velocity * dt).into();
        spark.velocity = velocity.into();
        spark.life -= dt / spark.seconds;
        if spark.life <= 0.0 {
            commands.despawn(entity);
        }
    });
}
