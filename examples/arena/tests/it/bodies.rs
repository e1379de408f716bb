//! The engine has exactly one body for each entity that should have one.

use crate::{NEW_DEPOT, Player};
use arena::components::Body;

#[test]
fn after_play_a_spawn_a_save_an_edit_a_load_and_a_rewind() {
    let mut player = Player::at_title();
    assert_eq!(player.bodies(), 16);
    player.tap("Enter");
    for _ in 0..150 {
        player.fight_one_tick();
        player.bodies();
    }

    let played = player.bodies();
    player.command("spawn Drone 5 {-6, -4}; spawn Crate");
    let saved = player.bodies();
    assert_eq!(saved, played + 6);
    player.tap("F5");
    assert_eq!(player.bodies(), saved);
    player.fight(60);
    player.tap("F9");
    assert_eq!(player.bodies(), saved);

    player.edit("level.flecs", NEW_DEPOT, |it| it.has("level.extra"));
    assert!(player.bodies() >= saved + 4);
    player.fight(30);
    player.tap("F9");
    assert_eq!(player.bodies(), saved + 4);

    player.fight(60);
    player.hold("r", true);
    for _ in 0..40 {
        player.wait(1);
        player.bodies();
    }
    assert_eq!(player.bodies(), saved + 4);
    player.assert_no_error();
}

#[test]
fn after_whatever_the_shell_does_to_an_entity() {
    let mut player = Player::at_title();
    let level = player.bodies();
    for (line, count) in [
        ("new rock; set rock Body {radius: 2}", level + 1),
        ("set rock Body {radius: 0, width: 1, height: 1, mass: 1}", level + 1),
        ("add rock Disabled", level),
        ("set rock Body {radius: 3}; rm rock Disabled", level + 1),
        ("rm rock Body", level),
        ("add rock (IsA, Barrel)", level + 1),
        ("set rock Body {radius: 0.5}", level + 1),
        ("rm rock Body", level + 1),
        ("rm rock (IsA, Barrel)", level),
        ("set level.left Depot {barrels: 5}", level + 3),
        ("rm level.left", level - 3),
        ("rm Crate Body", level - 7),
        ("rm level", 0),
    ] {
        player.command(line);
        assert_eq!(player.bodies(), count, "{line}");
        player.wait(1);
    }
    player.hold("r", true);
    for _ in 0..10 {
        player.wait(1);
        player.bodies();
    }
    assert_eq!(player.bodies(), level);
}

#[test]
fn after_a_prefab_is_edited() {
    let mut player = Player::fighting();
    player.command("spawn Hive 3 {-6, -4}");
    let before = player.bodies();
    let larger = ["radius: 0.85", "radius: 1.1"];
    player.edit("prefabs.flecs", larger, |it| it.get::<Body>("Hive").radius == 1.1);
    assert_eq!(player.bodies(), before);
    player.assert_no_error();
}
