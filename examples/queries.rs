//! A leaderboard that sorts only when a score has changed, and finds players by their network ids.

use motes::prelude::*;
use motes::{Index, Key};

#[derive(Component)]
struct Score(u32);
#[derive(Component, Clone, PartialEq, Eq, Hash)]
struct NetworkId(u32);
#[derive(Component)]
struct Goal(NetworkId);
#[derive(Component, Default)]
struct Podium {
    best: Vec<Entity>,
    updates: u32,
}

impl Key for NetworkId {
    type Component = Self;

    fn of(id: &Self) -> Self {
        id.clone()
    }
}

#[derive(Fields)]
struct Player<'a> {
    entity: Entity,
    score: &'a Score,
}

fn count_goal(
    (entity, goal): (Entity, &Goal),
    players: Index<NetworkId>,
    mut scores: Rows<&mut Score>,
    mut commands: Commands,
) {
    for &player in players.get(&goal.0) {
        scores.get_mut(player).into_iter().for_each(|score| score.0 += 1);
    }
    commands.despawn(entity);
}

fn rank(changed: Rows<Changed<Score>>, mut players: Rows<Player>, podium: &mut Podium) {
    if !changed.is_empty() {
        players.sort_by_key(|player| std::cmp::Reverse(player.score.0));
        podium.best = players.page(0, 2).iter().map(|player| player.entity).collect();
        podium.updates += 1;
    }
}

fn main() -> motes::Result<()> {
    let mut world = World::new();
    world.set_singleton(Podium::default())?;
    world.system("CountGoals").each(count_goal)?;
    world.system("Rank").run(rank)?;
    let players = world.spawn_batch((0..4).map(|at| (NetworkId(at), Score(0))))?.into_owned();

    world.spawn_batch([3, 1, 3].map(|id| Goal(NetworkId(id))))?;
    (0..10).for_each(|_| _ = world.progress(0.1));

    let podium = world.singleton::<Podium>().expect("it was set");
    println!("{:?} lead, after {} update(s)", podium.best, podium.updates);
    assert_eq!((&podium.best[..], podium.updates), (&[players[3], players[1]][..], 1));
    Ok(())
}

#[test]
fn runs() -> motes::Result<()> {
    main()
}
