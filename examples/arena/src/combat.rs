//! Hits, deaths, blasts and prizes.

use crate::components::{
    Blast, Body, Dice, Fuse, Harm, Health, Layer, Look, Pilot, Pose, Prize, Spoils, Velocity,
};
use crate::physics::Touch;
use crate::sparks::Burst;
use crate::waves::Score;
use motes::Result;
use motes::prelude::*;
use rapier2d::prelude::Vector;

const SAFE_SECONDS_AFTER_A_HIT: f32 = 1.2;
const FLASH_SECONDS: f32 = 0.08;
/// How near a pilot draws a prize in, and how near it is taken.
const PULL_RANGE: f32 = 3.5;
const GRAB_RANGE: f32 = 0.7;

#[derive(Reflect, Clone)]
struct Hit {
    target: Entity,
    damage: f32,
}

pub(crate) fn install(world: &mut World) -> Result<()> {
    world.system("combat.Strike").run(strike)?;
    world.system("combat.Hurt").run(hurt)?;
    world.system("combat.Explode").each(explode)?;
    world.system("combat.Die").each(die)?;
    world.system("combat.Collect").each(collect)?;
    world.system("combat.Burn").each(burn)?;
    Ok(())
}

fn strike(
    touches: Reader<Touch>,
    harmful: Rows<(&Harm, &Body, &Pose, &Look)>,
    bodies: Rows<&Body>,
    mut hits: Writer<Hit>,
    mut bursts: Writer<Burst>,
    mut commands: Commands,
) {
    for &Touch { this, other } in touches.iter() {
        let Some(((harm, body, pose, look), struck)) = harmful.get(this).zip(bodies.get(other))
        else {
            continue;
        };
        let is_shot = matches!(body.layer, Layer::PlayerShot | Layer::FoeShot);
        if is_shot || struck.layer == Layer::Player {
            hits.write(Hit { target: other, damage: harm.damage });
        }
        if is_shot {
            bursts.write(Burst::sparks(*pose, look.color, 0.15));
            commands.despawn(this);
        }
    }
}

fn hurt(
    hits: Reader<Hit>,
    mut victims: Rows<(&mut Health, &Pose, Has<Pilot>)>,
    score: &mut Score,
    mut bursts: Writer<Burst>,
    time: Time,
) {
    victims.each(|(health, ..)| health.reeling = (health.reeling - time.dt).max(0.0));
    for hit in hits.iter() {
        let Some((health, pose, is_pilot)) = victims.get_mut(hit.target) else { continue };
        if !*is_pilot {
            health.lost += hit.damage;
            health.reeling = FLASH_SECONDS;
        } else if health.reeling == 0.0 {
            // Whatever hits a pilot takes one plate, and half of the gems.
            health.lost += hit.damage.min(1.0);
            health.reeling = SAFE_SECONDS_AFTER_A_HIT;
            score.gems /= 2;
            bursts.write(Burst::ring(*pose, 0xff3b5c, 3.0));
        }
    }
}

fn explode(
    (blast, health, centre): (&Blast, &Health, &Pose),
    mut nearby: Rows<(Entity, &Pose, &Body, &mut Velocity)>,
    mut hits: Writer<Hit>,
    mut bursts: Writer<Burst>,
) {
    if health.lost < health.full {
        return;
    }
    bursts.write(Burst::ring(*centre, 0xffb13b, blast.radius));
    bursts.write(Burst::sparks(*centre, 0xffd98a, blast.radius / 2.0));
    nearby.each(|(target, pose, body, velocity)| {
        let (away, distance) = (pose.at() - centre.at()).normalize_and_length();
        if distance < blast.radius && body.mass > 0.0 {
            velocity.add(
                away * blast.push * (1.0 - distance / blast.radius / 2.0) / body.mass.max(1.0),
            );
            hits.write(Hit { target, damage: blast.damage });
        }
    });
}

fn die(
    (entity, health, pose, body, look, spoils): (
        Entity,
        &Health,
        &Pose,
        &Body,
        &Look,
        Option<&Spoils>,
    ),
    score: &mut Score,
    dice: &mut Dice,
    mut bursts: Writer<Burst>,
    mut commands: Commands,
) {
    if health.lost < health.full {
        return;
    }
    commands.despawn(entity);
    bursts.write(Burst::sparks(*pose, look.color, 0.4 + body.radius));
    let Some(spoils) = spoils else { return };
    score.points = score.points.saturating_add(spoils.points.saturating_mul(score.multiplier));
    for _ in 0..spoils.count {
        let away = dice.direction();
        let start = Pose::new(pose.at() + away * body.radius * 0.6, away.to_angle());
        let speed = Velocity::new(away * dice.between(2.0, 6.0));
        commands.spawn_with(&Spawn::new().base(spoils.drops), (start, speed));
    }
}

fn collect(
    (entity, prize, pose, look, velocity): (Entity, &Prize, &Pose, &Look, &mut Velocity),
    mut pilots: Rows<(&Pose, &mut Health, With<Pilot>)>,
    score: &mut Score,
    mut bursts: Writer<Burst>,
    mut commands: Commands,
    time: Time,
) {
    let Ok((pilot, health, _)) = pilots.single() else { return };
    let offset: Vector = pilot.at() - pose.at();
    if offset.length() < GRAB_RANGE {
        score.gems = score.gems.saturating_add(prize.gems);
        health.lost = (health.lost - prize.repair).max(0.0);
        bursts.write(Burst::ring(*pose, look.color, 0.6));
        commands.despawn(entity);
    } else if offset.length() < PULL_RANGE {
        velocity.add(offset.normalize() * 70.0 * time.dt);
    }
}

fn burn((entity, fuse): (Entity, &mut Fuse), mut commands: Commands, time: Time) {
    fuse.seconds -= time.dt;
    if fuse.seconds <= 0.0 {
        commands.despawn(entity);
    }
}
