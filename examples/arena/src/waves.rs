//! The course of a game: waves, the upgrades between them, and the score.

use crate::components::{Dice, Gate, Gun, Health, Hunter, Pilot, Pose, Squad, Start, Velocity};
use crate::hud::Order;
use crate::sparks::Burst;
use motes::Result;
use motes::prelude::*;

const GEMS_FOR_A_MULTIPLIER: u32 = 5;
const MOST_IN_A_SQUAD: f32 = 200.0;
/// No foe comes through a gate that is this near the player, if there is another.
const SAFE_DISTANCE: f32 = 7.0;

/// What the game is waiting for.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    #[default]
    Title,
    Fighting,
    Choosing,
    Lost,
}

/// How the game stands. The HUD follows it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
pub struct Score {
    pub stage: Stage,
    pub wave: u32,
    pub points: u32,
    pub gems: u32,
    /// Gems raise it, and it multiplies new points.
    pub multiplier: u32,
    /// The foes in the arena, and those still to come in this wave.
    pub foes: u32,
    pub plates: u32,
    pub most_plates: u32,
}

/// The foes that wait behind the gates.
#[derive(Component, Reflect, Clone, Default)]
struct Reserves {
    foes: Vec<Entity>,
    countdown: f32,
}

pub(crate) fn install(world: &mut World) -> Result<()> {
    world.set_singleton(Score::default())?;
    world.set_singleton(Reserves::default())?;
    world.system("waves.Obey").run(obey)?;
    world.system("waves.Release").run(release)?;
    world.system("waves.Judge").run(judge)?;
    Ok(())
}

/// Calls up the foes of a wave, in place of any that still wait.
pub(crate) fn begin(world: &mut World, wave: u32) -> Result<()> {
    let mut foes = Vec::new();
    world.each(|squad: &Squad| {
        if let Some(since) = wave.checked_sub(squad.from).filter(|n| n.is_multiple_of(squad.every))
        {
            let count = (squad.count + squad.growth * since as f32).min(MOST_IN_A_SQUAD);
            foes.extend(std::iter::repeat_n(squad.foe, count as usize));
        }
    })?;
    world.set_singleton(Reserves { foes, countdown: 1.0 })?;
    let mut starts = Vec::new();
    world.each(|(start, pose): (&Start, &Pose)| starts.push((start.ship, *pose)))?;
    if let (None, Some(&(ship, pose))) = (world.lookup("player"), starts.first()) {
        world.spawn_with(&Spawn::new().name("player").base(ship), pose)?;
    }
    let score = world.singleton::<Score>().cloned().unwrap_or_default();
    world.set_singleton(Score { stage: Stage::Fighting, wave, ..score })
}

fn obey(
    orders: Reader<Order>,
    mut pilots: Rows<(Entity, &Gun, &mut Health, With<Pilot>)>,
    score: &Score,
    mut commands: Commands,
) {
    let is_expected = |order: &&Order| match order {
        Order::Begin => score.stage == Stage::Title,
        Order::Faster | Order::Wider | Order::Tougher => score.stage == Stage::Choosing,
        Order::Restart => false,
    };
    let Some(order) = orders.iter().find(is_expected) else { return };
    pilots.each(|(ship, &gun, health, _)| match order {
        Order::Faster => commands.set(ship, Gun { interval: gun.interval * 0.78, ..gun }),
        Order::Wider => {
            let barrels = gun.barrels.saturating_add(1);
            commands.set(ship, Gun { barrels, interval: gun.interval * 1.15, ..gun });
        }
        Order::Tougher => (health.full, health.lost) = (health.full + 1.0, 0.0),
        Order::Begin | Order::Restart => {}
    });
    let next = score.wave.saturating_add(1);
    commands.run(move |world| begin(world, next));
}

fn release(
    places: Rows<(&Pose, Has<Gate>, Has<Pilot>)>,
    reserves: &mut Reserves,
    score: &Score,
    dice: &mut Dice,
    mut commands: Commands,
    time: Time,
) {
    reserves.countdown = (reserves.countdown - time.dt).max(0.0);
    if score.stage != Stage::Fighting || reserves.countdown > 0.0 || reserves.foes.is_empty() {
        return;
    }
    let pilot = places.iter().find(|row| *row.2).map(|row| row.0.at()).unwrap_or_default();
    let gates = || places.iter().filter(|row| *row.1).map(|row| *row.0);
    let far: Vec<_> = gates().filter(|gate| gate.at().distance(pilot) > SAFE_DISTANCE).collect();
    let Some(gate) = far.get(dice.index(far.len())).copied().or(gates().next()) else { return };

    reserves.countdown = 0.25 + 3.0 / (score.wave as f32 + 3.0);
    commands.write_message(Burst::ring(gate, 0xb46bff, 1.8));
    for _ in 0..reserves.foes.len().min(1 + score.wave as usize / 4) {
        let foe = reserves.foes.swap_remove(dice.index(reserves.foes.len()));
        let away = dice.direction();
        let start = (Pose::new(gate.at() + away * 0.4, 0.0), Velocity::new(away * 3.0));
        commands.spawn_with(&Spawn::new().base(foe), start);
    }
}

fn judge(
    pilots: Rows<(&Health, With<Pilot>)>,
    hunters: Rows<With<Hunter>>,
    reserves: &Reserves,
    score: &mut Score,
    mut announced: Private<Score>,
    mut commands: Commands,
) {
    let health = pilots.iter().next().map(|row| *row.0);
    score.plates = health.map_or(0, |health| (health.full - health.lost).ceil() as u32);
    score.most_plates = health.map_or(score.most_plates, |health| health.full as u32);
    score.foes = (hunters.len() + reserves.foes.len()) as u32;
    score.multiplier = 1 + score.gems / GEMS_FOR_A_MULTIPLIER;
    score.stage = match score.stage {
        Stage::Fighting | Stage::Choosing if health.is_none() => Stage::Lost,
        Stage::Fighting if score.foes == 0 => Stage::Choosing,
        stage => stage,
    };
    // Scripts don't hear of a write through a reference.
    if *announced != *score {
        announced.clone_from(score);
        commands.set_singleton(score.clone());
    }
}
