//! The HUD's buttons and keys, and the console.

use crate::Player;
use arena::components::Gun;
use arena::hud::{Label, Panel};
use arena::waves::Stage;

fn centre(player: &Player, button: &str) -> [f32; 2] {
    let panel = player.get::<Panel>(button);
    [panel.x, panel.y]
}

#[test]
fn buttons_begin_upgrade_and_restart() {
    let mut player = Player::at_title();
    let dark = player.get::<Panel>("hud.title.begin").fill;
    player.game.pointer(centre(&player, "hud.title.begin"), false);
    assert!(player.get::<Panel>("hud.title.begin").fill > dark);
    player.click(centre(&player, "hud.title.begin"));
    assert_eq!((player.score().stage, player.score().plates), (Stage::Fighting, 5));

    player.command("set $ Reserves {foes: []}");
    player.wait(2);
    player.click(centre(&player, "hud.choice.wider"));
    assert_eq!(player.get::<Gun>("player").barrels, 2);
    assert_eq!(player.get::<Label>("hud.wave").text, "Wave 2");

    player.command("set $ Reserves {foes: []}");
    player.wait(2);
    player.tap("3");
    player.wait(2);
    assert_eq!((player.score().wave, player.score().plates), (3, 6));

    player.command("set player Health {lost: 6}");
    player.wait(2);
    assert_eq!(player.score().stage, Stage::Lost);
    player.click(centre(&player, "hud.loss.again"));
    assert_eq!((player.score().wave, player.get::<Gun>("player").barrels), (1, 1));
    assert!(!player.has("hud.loss") && !player.has("hud.title"));
    player.bodies();
    player.assert_no_error();
}

#[test]
fn a_lost_ship_comes_back_with_a_rewind() {
    let mut player = Player::fighting();
    player.wait(5);
    player.command("set player Health {lost: 4}; spawn Dart 1 {1, 2}");
    player.wait(30);
    assert!(player.has("hud.loss") && !player.has("player"));
    player.hold("r", true);
    player.wait(16);
    assert!(!player.has("hud.loss") && player.has("player"));
}

#[test]
fn the_console_pauses_completes_and_remembers() {
    let mut player = Player::fighting();
    let (tick, bodies) = (player.game.world.time().tick, player.bodies());
    player.tap("`");
    "`spawn Gunn".chars().for_each(|typed| player.game.text(typed));
    ["Tab", "Enter", "ArrowUp", "Enter", "r"].into_iter().for_each(|key| player.tap(key));
    player.wait(3);
    assert_eq!((player.game.world.time().tick, player.bodies()), (tick, bodies + 2));
    player.tap("Escape");
    player.wait(1);
    assert_eq!(player.game.world.time().tick, tick + 1);
}

#[test]
fn an_edited_hud_goes_on_working() {
    let mut player = Player::at_title();
    let is_wider = |it: &Player| it.get::<Panel>("hud.title.begin").width == 9.0;
    player.edit("hud.flecs", ["6.4, 2.2", "9, 2.2"], is_wider);
    player.wait(1);
    player.click([4.0, 1.2]);
    assert_eq!(player.score().stage, Stage::Fighting);
    player.assert_no_error();
}
