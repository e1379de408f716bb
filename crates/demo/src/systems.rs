//! The rules of the battle, in the order that they run each frame.

use crate::components::*;
use motes::Result;
use motes::prelude::*;

/// How many enemies a ship compares when it needs a target. Comparing all would be quadratic.
const ENEMIES_COMPARED: usize = 48;

/// Wrecks are cleared together, since queries that follow pairs match anew after each such change.
const FRAMES_BETWEEN_SWEEPS: u64 = 20;

pub(crate) fn register(world: &mut World) -> Result<()> {
    world.system("systems.TakeAim").with(id::<Hull>()).each(take_aim)?;
    world.system("systems.ChooseTargets").run(choose_targets)?;
    world.system("systems.Steer").par_each(steer)?;
    world.system("systems.Move").par_each(advance)?;
    world.system("systems.CarryTurrets").each(carry_turret)?;
    world.system("systems.Fire").par_each(fire)?;
    world.system("systems.FlyShots").each(fly_shot)?;
    world.system("systems.SweepWrecks").phase(builtin::POST_UPDATE).run(sweep_wrecks)?;
    Ok(())
}

fn take_aim((aim, enemy): (&mut Aim, Option<Target<Attacks>>)) {
    aim.enemy = enemy.map_or(Entity::NULL, |enemy| *enemy);
}

/// Sets each idle ship on the nearest of a few enemies, drawn at random.
fn choose_targets(
    mut ships: Rows<(Entity, &Side, &Position, &Aim)>,
    dice: &mut Dice,
    mut commands: Commands,
) {
    let mut fleets = [Vec::new(), Vec::new()];
    ships.each(|(ship, &side, &at, _)| fleets[side as usize].push((ship, at)));
    for (ship, &side, at, _) in ships.iter().filter(|(.., aim)| aim.enemy.is_null()) {
        let enemies = &fleets[1 - side as usize];
        let drawn = (0..ENEMIES_COMPARED).filter_map(|_| enemies.get(dice.roll(enemies.len())));
        if let Some(&(enemy, _)) = drawn.min_by_key(|(_, enemy)| distance(at, enemy) as u32) {
            commands.add(ship, (id::<Attacks>(), enemy));
        }
    }
}

/// Turns a ship towards its enemy, or around it once it is near.
fn steer(
    (velocity, at, design, aim): (&mut Velocity, &Position, &Design, &Aim),
    positions: Rows<&Position>,
    time: Time,
) {
    let Some(enemy) = positions.get(aim.enemy) else { return };
    let (x, y) = direction(enemy.x - at.x, enemy.y - at.y);
    let (x, y) = if distance(at, enemy) > design.orbit { (x, y) } else { (-y, x) };
    let turn = (design.agility * time.dt).min(1.0);
    velocity.x += (x * design.speed - velocity.x) * turn;
    velocity.y += (y * design.speed - velocity.y) * turn;
}

fn advance((at, velocity): (&mut Position, &Velocity), time: Time) {
    at.x += velocity.x * time.dt;
    at.y += velocity.y * time.dt;
}

/// What a turret reads from its ship.
type Carrier<'a> = (Cascade<&'a Position>, Up<&'a Velocity>, Up<&'a Aim>);

/// Keeps a turret in its place on its ship, whose bow points the way it flies.
fn carry_turret((at, aim, mount, ship): (&mut Position, &mut Aim, &Mount, Carrier)) {
    let (origin, velocity, orders) = ship;
    let (x, y) = direction(velocity.x, velocity.y);
    at.x = origin.x + mount.ahead * x - mount.aside * y;
    at.y = origin.y + mount.ahead * y + mount.aside * x;
    aim.enemy = orders.enemy;
}

/// Shoots at where the enemy will be if it holds its course.
fn fire(
    (cooldown, gun, &at, aim): (&mut Cooldown, &Gun, &Position, &Aim),
    ships: Rows<(&Position, &Velocity)>,
    time: Time,
    mut commands: Commands,
) {
    cooldown.seconds = (cooldown.seconds - time.dt).max(0.0);
    if cooldown.seconds > 0.0 {
        return;
    }
    let Some((enemy, course)) = ships.get(aim.enemy) else { return };
    let range = distance(&at, enemy);
    if range < gun.range {
        let (x, y) = direction(enemy.x - at.x, enemy.y - at.y);
        commands.spawn(Shot {
            at,
            velocity: Velocity { x: course.x + x * gun.speed, y: course.y + y * gun.speed },
            target: aim.enemy,
            damage: gun.damage,
            fuse: range / gun.speed,
        });
        cooldown.seconds = gun.reload;
    }
}

/// Moves a shot until its fuse runs out. Then it bursts, and hurts its target if that is near.
fn fly_shot(
    (entity, shot): (Entity, &mut Shot),
    mut ships: Rows<(&mut Hull, &Position, &Design)>,
    score: &mut Score,
    time: Time,
    mut commands: Commands,
) {
    advance((&mut shot.at, &shot.velocity), time);
    shot.fuse -= time.dt;
    if shot.fuse > 0.0 {
        return;
    }
    commands.despawn(entity);
    match ships.get_mut(shot.target) {
        Some((hull, at, design)) if distance(at, &shot.at) <= design.radius => {
            hull.points -= shot.damage;
            score.hits += 1;
        }
        _ => score.misses += 1,
    }
}

fn sweep_wrecks(
    ships: Rows<(Entity, &Hull, &Side)>,
    score: &mut Score,
    time: Time,
    mut commands: Commands,
) {
    if !time.frame.is_multiple_of(FRAMES_BETWEEN_SWEEPS) {
        return;
    }
    for (ship, _, &side) in ships.iter().filter(|(_, hull, _)| hull.points <= 0.0) {
        match side {
            Side::Red => score.red_losses += 1,
            Side::Blue => score.blue_losses += 1,
        }
        commands.run(move |world| replace(world, ship, side));
    }
}

/// Deletes a ship, and with it its turrets and the pairs of all who attack it. A new one of its class
/// takes over its name and berth, so the battle goes on.
fn replace(world: &mut World, ship: Entity, side: Side) -> Result<()> {
    let (Some(class), Some(&berth)) = (world.target(ship, id::<IsA>()), world.get::<Berth>(ship))
    else {
        return world.despawn(ship);
    };
    let successor = Spawn::new()
        .base(class)
        .parent(world.parent(ship).unwrap_or(Entity::NULL))
        .name(world.name(ship).unwrap_or_default().to_owned());
    world.despawn(ship)?;
    world.spawn_with(&successor, (side, berth, berth.at)).map(drop)
}

fn distance(a: &Position, b: &Position) -> f32 {
    length(a.x - b.x, a.y - b.y)
}

/// The same way, at length 1. No way at all counts as along `x`.
pub(crate) fn direction(x: f32, y: f32) -> (f32, f32) {
    let length = length(x, y);
    if length > 0.0 { (x / length, y / length) } else { (1.0, 0.0) }
}

fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}
