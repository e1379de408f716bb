//! Rewinding, saves, and the fixed step.

use crate::{NEW_DEPOT, Player};
use arena::TICK;
use arena::components::Pose;
use arena::sparks::Spark;
use motes::prelude::*;

/// A fight in which bodies crowd, bounce and explode.
fn brawl() -> Player {
    let mut player = Player::fighting();
    player.command("set player Health {full: 50}; spawn Drone 12 {4, 0}; spawn Barrel 3 {2, 2}");
    player
}

fn digests(player: &mut Player, ticks: u32) -> Vec<u64> {
    let tick = |_| {
        player.fight_one_tick();
        player.digest()
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn a_rewound_game_repeats_its_digests() {
    let mut player = brawl();
    let first = digests(&mut player, 160);
    let (end, points) = (player.game.world.time().tick, player.score().points);

    player.hold("r", true);
    for _ in 0..70 {
        player.wait(1);
        let back = (end - player.game.world.time().tick) as usize;
        assert_eq!(player.digest(), first[159 - back]);
    }
    player.hold("r", false);
    assert_eq!(end - player.game.world.time().tick, 140);
    assert!(player.score().points < points);
    assert_eq!(digests(&mut player, 140), first[20..]);
    player.assert_no_error();
}

#[test]
fn a_loaded_game_repeats_its_digests() {
    let mut player = brawl();
    player.fight(40);
    player.tap("F5");
    let first = digests(&mut player, 60);
    player.tap("F9");
    assert_eq!(digests(&mut player, 60), first);

    player.game = arena::Game::new(player.folder.path()).unwrap();
    player.tap("F9");
    assert_eq!(digests(&mut player, 60), first);
}

#[test]
fn the_score_and_a_save_outlast_an_edit_of_the_level() {
    let mut player = brawl();
    player.fight(100);
    player.tap("F5");
    let (score, pose) = (player.score(), player.get::<Pose>("player"));
    assert!(score.points > 0);

    player.edit("level.flecs", NEW_DEPOT, |it| it.has("level.extra"));
    assert_eq!(player.score(), score);
    for is_new_process in [false, true] {
        player.fight(20);
        if is_new_process {
            player.game = arena::Game::new(player.folder.path()).unwrap();
        }
        player.tap("F9");
        assert_eq!((player.score(), player.get("player")), (score.clone(), pose));
        assert!(player.has("level.extra.barrel_2") && !player.has("hud.title"));
        player.bodies();
        player.assert_no_error();
    }
}

#[test]
fn neither_the_frame_rate_nor_the_particles_reach_the_simulation() {
    let [slow, fast] = [(30, 2.0), (240, 0.25)].map(|(frames, ticks)| {
        let mut player = brawl();
        player.game.pointer([4.0, 0.0], true);
        (0..frames).for_each(|_| _ = player.game.frame(TICK * ticks));
        assert!(player.game.world.count(id::<Spark>()) > 0);
        player
    });
    assert_eq!(slow.game.world.diff(&fast.game.world.save().unwrap()), Ok(Vec::new()));
    assert_eq!(slow.digest(), fast.digest());
}

#[test]
fn an_edit_puts_the_scenery_back_and_a_load_takes_it_away_again() {
    let mut player = Player::fighting();
    let home = player.get::<Pose>("level.crate_1");
    player.command("set level.left.barrel_0 Health {lost: 9}; set level.crate_1 Velocity {x: 5}");
    player.wait(5);
    let pushed = player.get::<Pose>("level.crate_1");
    assert!(pushed != home && !player.has("level.left.barrel_0"));
    player.tap("F5");

    player.edit("level.flecs", NEW_DEPOT, |it| it.has("level.extra"));
    assert_eq!((player.get("level.crate_1"), player.has("level.left.barrel_0")), (home, true));
    player.tap("F9");
    assert_eq!((player.get("level.crate_1"), player.has("level.left.barrel_0")), (pushed, false));
    player.bodies();
}
