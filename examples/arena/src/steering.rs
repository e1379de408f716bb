//! Who moves where, and who fires.

use crate::components::{Body, Controls, Gun, Health, Hunter, Pilot, Pose, Reload, Velocity};
use crate::sparks::Burst;
use motes::Result;
use motes::prelude::*;
use rapier2d::prelude::Vector;

const SECONDS_BETWEEN_DASHES: f32 = 1.1;
const SAFE_SECONDS_OF_A_DASH: f32 = 0.3;

/// The player has pressed the key for a dash.
#[derive(Reflect, Clone)]
pub(crate) struct Dash;

pub(crate) fn install(world: &mut World) -> Result<()> {
    world.system("steering.Fly").run(fly)?;
    world.system("steering.Hunt").each(hunt)?;
    world.system("steering.Fire").each(fire)?;
    Ok(())
}

fn fly(
    mut pilots: Rows<(&mut Pilot, &mut Pose, &mut Velocity, &mut Health)>,
    controls: &Controls,
    dashes: Reader<Dash>,
    mut bursts: Writer<Burst>,
    time: Time,
) {
    let heading = Vector::from(controls.heading).normalize_or_zero();
    pilots.each(|(pilot, pose, velocity, health)| {
        pose.angle = (Vector::from(controls.aim) - pose.at()).to_angle();
        velocity.spin = 0.0;
        velocity.add(heading * pilot.thrust * time.dt);
        pilot.winded = (pilot.winded - time.dt).max(0.0);
        if !dashes.is_empty() && pilot.winded == 0.0 {
            velocity.add(heading.normalize_or(Vector::from_angle(pose.angle)) * pilot.dash);
            pilot.winded = SECONDS_BETWEEN_DASHES;
            health.reeling = health.reeling.max(SAFE_SECONDS_OF_A_DASH);
            bursts.write(Burst::ring(*pose, 0xffffff, 1.4));
        }
        if heading != Vector::ZERO && time.tick.is_multiple_of(2) {
            bursts.write(Burst::exhaust(*pose, 0x2a9dff));
        }
    });
}

fn hunt(
    (entity, hunter, pose, velocity, _): (
        Entity,
        &Hunter,
        &mut Pose,
        &mut Velocity,
        Without<Pilot>,
    ),
    pilots: Rows<(&Pose, With<Pilot>)>,
    time: Time,
) {
    let Some((prey, _)) = pilots.iter().next() else { return };
    let (toward, distance) = (prey.at() - pose.at()).normalize_and_length();
    let own_phase = entity.index() as f32 * 2.4;
    let swerve = Vector::from_angle(hunter.weave * (time.total as f32 * 2.5 + own_phase).sin());
    let heading = match hunter.range > 0.0 {
        true => toward * (distance - hunter.range).clamp(-1.0, 1.0) + toward.perp() * 0.6,
        false => toward,
    };
    velocity.add(swerve.rotate(heading) * hunter.thrust * time.dt);
    pose.angle = toward.to_angle();
    velocity.spin = 0.0;
}

fn fire(
    (gun, reload, pose, body, is_pilot): (&Gun, &mut Reload, &Pose, &Body, Has<Pilot>),
    pilots: Rows<With<Pilot>>,
    controls: &Controls,
    mut commands: Commands,
    time: Time,
) {
    reload.seconds = (reload.seconds - time.dt).max(0.0);
    let wants_to = if *is_pilot { controls.is_firing } else { !pilots.is_empty() };
    if !wants_to || reload.seconds > 0.0 {
        return;
    }
    reload.seconds = gun.interval;
    for barrel in 0..gun.barrels {
        let angle = pose.angle + gun.spread * (barrel as f32 - (gun.barrels - 1) as f32 / 2.0);
        let ahead = Vector::from_angle(angle);
        let start = Pose::new(pose.at() + ahead * body.radius, angle);
        commands
            .spawn_with(&Spawn::new().base(gun.shot), (start, Velocity::new(ahead * gun.speed)));
    }
}
