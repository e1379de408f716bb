//! Broken scripts, damaged saves and senseless numbers.

use crate::{NEW_DEPOT, Player};
use arena::components::Pose;
use std::fs;

fn shown(player: &Player) -> String {
    let rows = player.overlay().console.iter().flat_map(|screen| &screen.rows);
    rows.map(ToString::to_string).collect()
}

#[test]
fn a_broken_script_shows_its_error_while_the_last_good_level_runs() {
    let mut player = Player::fighting();
    for (broken, cause) in [("Wal north(", "Wal"), ("Wall north((", "level.flecs:")] {
        let bodies = player.bodies();
        player.edit("level.flecs", ["Wall north(", broken], |it| it.overlay().console.is_some());
        assert!(shown(&player).contains(cause), "{}", shown(&player));
        assert_eq!(player.bodies(), bodies);
        let pose = player.get::<Pose>("player");
        player.fight(10);
        assert!(player.get::<Pose>("player") != pose && player.has("level.north"));

        let path = player.folder.path().join("level.flecs");
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(broken, "Wall north("))
            .unwrap();
        ["`", "`"].into_iter().for_each(|key| player.tap(key));
        player.wait(1);
    }
    player.edit("level.flecs", NEW_DEPOT, |it| it.has("level.extra"));
    player.bodies();
}

#[test]
fn a_script_that_is_broken_at_the_start_can_be_mended() {
    let mut player = Player::with_scripts(|_, code| code.replace("prefab Kit {", "prefab Kit {{"));
    assert!(player.errors().contains("prefabs.flecs:") && !player.has("level.north"));
    player.edit("prefabs.flecs", ["{{", "{"], |it| it.has("level.north"));
    player.tap("Enter");
    player.wait(2);
    assert_eq!(player.bodies(), 17);
}

#[test]
fn a_missing_or_damaged_save_is_reported_and_play_goes_on() {
    let mut player = Player::fighting();
    let file = player.folder.path().join("quick.save");
    player.tap("F5");
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;

    for bytes in [Some(&whole[..whole.len() / 2]), Some(&flipped), Some(b""), None] {
        bytes.map_or_else(|| fs::remove_file(&file), |bytes| fs::write(&file, bytes)).unwrap();
        player.fight(5);
        let (digest, tick, errors) =
            (player.digest(), player.game.world.time().tick, player.errors());
        player.tap("F9");
        assert_eq!(player.digest(), digest);
        player.wait(1);
        assert_eq!(player.game.world.time().tick, tick + 1);
        assert!(player.errors() != errors && shown(&player).contains("quick.save"));
        player.bodies();
    }
}

#[test]
fn senseless_numbers_do_not_stop_the_game() {
    let mut player = Player::fighting();
    for value in ["0", "-1", "1e30", "flecs.script.math.sqrt(-1)"] {
        for members in [
            "Body {radius: N, width: N, height: N, mass: 1}",
            "Body {radius: 1, mass: N, drag: N}",
            "Pose {N, N, N}",
            "Velocity {N, N, N}",
        ] {
            player.command(&format!("set level.crate_0 {}", members.replace('N', value)));
            player.wait(2);
        }
    }
    player.command("wave 4294967295");
    player.wait(2);
    player.assert_no_error();
    assert!(player.get::<Pose>("player").x.is_finite());
}
