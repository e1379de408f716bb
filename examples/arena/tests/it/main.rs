//! The game without a window, played through the same calls that the window makes.

mod bad_input;
mod bodies;
mod play;
mod time;

use arena::components::{Body, Hunter, Pose};
use arena::physics::Physics;
use arena::waves::Score;
use arena::{Game, Overlay, TICK};
use motes::prelude::*;
use motes::script::input::KeyboardEvent;
use std::fs;
use std::time::{Duration, Instant};

/// A game on a copy of the scripts.
struct Player {
    game: Game,
    folder: tempfile::TempDir,
}

impl Player {
    fn at_title() -> Self {
        Self::with_scripts(|_, code| code)
    }

    fn with_scripts(change: impl Fn(&str, String) -> String) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for file in ["prefabs.flecs", "level.flecs", "hud.flecs"] {
            let code = fs::read_to_string(format!("{}/assets/{file}", env!("CARGO_MANIFEST_DIR")));
            fs::write(folder.path().join(file), change(file, code.unwrap())).unwrap();
        }
        let mut player = Self { game: Game::new(folder.path()).unwrap(), folder };
        player.wait(1);
        player
    }

    fn fighting() -> Self {
        let mut player = Self::at_title();
        player.tap("Enter");
        player.wait(2);
        player.assert_no_error();
        player
    }

    fn wait(&mut self, frames: u32) {
        (0..frames).for_each(|_| assert!(self.game.frame(TICK)));
    }

    fn hold(&mut self, key: &str, is_down: bool) {
        self.game.key(KeyboardEvent::new(key, is_down));
    }

    fn tap(&mut self, key: &str) {
        self.hold(key, true);
        self.hold(key, false);
    }

    fn click(&mut self, at: [f32; 2]) {
        [false, true, false].into_iter().for_each(|is_down| self.game.pointer(at, is_down));
        self.wait(2);
    }

    /// Opens the console, enters a line that must work, and closes it.
    #[track_caller]
    fn command(&mut self, line: &str) {
        self.tap("`");
        line.chars().for_each(|typed| self.game.text(typed));
        self.tap("Enter");
        self.tap("`");
        self.assert_no_error();
    }

    /// Flies in a square and fires at a foe, in a way that depends on the simulation alone.
    fn fight_one_tick(&mut self) {
        let tick = self.game.world.time().tick;
        for (side, key) in ["a", "w", "d", "s"].into_iter().enumerate() {
            self.hold(key, tick / 25 % 4 == side as u64);
        }
        if tick % 90 == 45 {
            self.tap(" ");
        }
        let (mut aim, world) = (None, &mut self.game.world);
        world.each(|(at, _): (&Pose, With<Hunter>)| aim = aim.or(Some([at.x, at.y]))).unwrap();
        self.game.pointer(aim.unwrap_or([9.0, 2.0]), true);
        self.wait(1);
    }

    fn fight(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.fight_one_tick());
    }

    /// Saves a script with one change, and runs frames until the game has noticed.
    #[track_caller]
    fn edit(&mut self, file: &str, [old, new]: [&str; 2], has_noticed: impl Fn(&Self) -> bool) {
        let path = self.folder.path().join(file);
        let code = fs::read_to_string(&path).unwrap();
        assert!(code.contains(old) && !has_noticed(self));
        fs::write(path, code.replacen(old, new, 1)).unwrap();
        let start = Instant::now();
        while !has_noticed(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "{}", self.errors());
            std::thread::sleep(Duration::from_millis(10));
            self.game.frame(0.0);
        }
    }

    fn has(&self, path: &str) -> bool {
        self.game.world.lookup(path).is_some()
    }

    #[track_caller]
    fn get<T: Component + Clone>(&self, path: &str) -> T {
        self.game.world.get::<T>(self.game.world.lookup(path).expect(path)).unwrap().clone()
    }

    fn score(&self) -> Score {
        self.game.world.singleton::<Score>().unwrap().clone()
    }

    fn overlay(&self) -> &Overlay {
        self.game.world.singleton().unwrap()
    }

    fn digest(&self) -> u64 {
        self.game.world.digest().unwrap()
    }

    fn errors(&self) -> String {
        let spans = self.game.console.scrollback().flat_map(|row| row.spans());
        let errors = spans.filter(|span| span.0 == motes::shell::Style::Error);
        errors.map(|span| span.1).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn assert_no_error(&self) {
        assert!(self.errors().is_empty(), "{}", self.errors());
    }

    /// Checks that the engine has one body of the right shape for each entity with a `Body`, and no
    /// other. Gives their number.
    #[track_caller]
    fn bodies(&mut self) -> usize {
        let (mut wanted, world) = (Vec::new(), &mut self.game.world);
        let radius = |body: &Body| Some(body.radius).filter(|radius| *radius > 0.0);
        world.each(|(entity, body): (Entity, &Body)| wanted.push((entity, radius(body)))).unwrap();
        let held = world.singleton::<Physics>().unwrap().bodies();
        let mut held: Vec<_> =
            held.map(|(entity, it)| (entity, it.shape().as_ball().map(|it| it.radius))).collect();
        wanted.sort_by_key(|row| row.0);
        held.sort_by_key(|row| row.0);
        assert_eq!(held, wanted);
        held.len()
    }
}

/// Adds a depot with three barrels to the level.
const NEW_DEPOT: [&str; 2] = ["  squads {", "  Depot extra(x: 12, y: 3, barrels: 3)\n  squads {"];
