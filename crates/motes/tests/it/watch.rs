//! Scripts that follow their files.

use motes::prelude::*;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

struct Game {
    world: World,
    folder: tempfile::TempDir,
    errors: Receiver<motes::Error>,
}

impl Game {
    fn new(code: &str) -> Self {
        let (send, errors) = mpsc::channel();
        let mut game = Self { world: World::new(), folder: tempfile::tempdir().unwrap(), errors };
        game.world.set_error_handler(move |error| _ = send.send(error));
        game.write("scene.flecs", code);
        game.world.load_script(game.path("scene.flecs")).unwrap();
        game
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, code: impl AsRef<[u8]>) {
        fs::write(self.path(name), code).unwrap();
    }

    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !is_done(self) {
            assert!(Instant::now() < deadline, "the change never arrived");
            self.world.progress(0.01);
            thread::sleep(Duration::from_millis(5));
        }
    }

    #[track_caller]
    fn gets(&mut self, name: &str) {
        self.run_until(|game| game.world.lookup(name).is_some());
    }

    #[track_caller]
    fn reports(&mut self, text: &str) {
        self.run_until(|game| game.errors.try_iter().any(|e| e.to_string().contains(text)));
    }
}

#[test]
fn no_way_of_saving_and_no_typo_costs_an_id() {
    let mut game = Game::new("tug {}");
    let tug = game.world.lookup("tug");
    game.write("scene.flecs", "tug {}\nwritten {}");
    game.gets("written");
    for name in ["renamed", "again"] {
        game.write("draft", format!("tug {{}}\n{name} {{}}"));
        fs::rename(game.path("draft"), game.path("scene.flecs")).unwrap();
        game.gets(name);
    }
    game.write("scene.flecs", "tug {");
    game.reports("scene.flecs:1:");
    game.write("scene.flecs", "tug { Kraken }");
    game.reports("Kraken");
    game.write("scene.flecs", b"tug\xff");
    game.reports("UTF-8");
    assert!(game.world.lookup("again").is_some());
    game.write("scene.flecs", "tug {}\nfixed {}");
    game.gets("fixed");
    assert_eq!((game.world.lookup("tug"), game.world.lookup("again")), (tug, None));
}

#[test]
fn an_empty_or_missing_file_is_a_save_under_way() {
    let mut game = Game::new("tug {}");
    game.write("other.flecs", "other {}");
    game.world.load_script(game.path("other.flecs")).unwrap();
    game.write("scene.flecs", "");
    game.write("other.flecs", "first {}");
    game.gets("first");
    fs::remove_file(game.path("scene.flecs")).unwrap();
    game.write("other.flecs", "second {}");
    game.gets("second");
    assert!(game.world.lookup("tug").is_some());
    assert_eq!(game.errors.try_recv().ok(), None);
}

#[test]
fn a_file_may_be_included_before_it_or_its_folder_exists() {
    let mut game = Game::new("tug {}");
    game.write("scene.flecs", "include parts/hull\ntug { Hull }\ndone {}");
    game.reports("hull.flecs");
    fs::create_dir(game.path("parts")).unwrap();
    game.write("parts/hull.flecs", "Hull {");
    game.reports("hull.flecs:1:");
    game.write("parts/hull.flecs", "Hull {}");
    game.gets("done");
    game.write("parts/hull.flecs", "Hull {}\nKeel {}");
    game.gets("Keel");
}

#[test]
fn a_change_reaches_all_that_includes_its_file() {
    let mut game = Game::new("");
    game.write("base.flecs", "export const n = 1");
    game.write("middle.flecs", "include base\nexport const m = n * 10");
    game.write("scene.flecs", "include middle\n\"pier{m}\" {}");
    game.gets("pier10");
    game.write("base.flecs", "export const n = 2");
    game.gets("pier20");
    assert_eq!(game.world.lookup("pier10"), None);
}

#[test]
fn a_paused_game_reloads_too() {
    let mut game = Game::new("tug {}");
    game.world.pause();
    game.write("scene.flecs", "barge {}");
    game.gets("barge");
    assert_eq!(game.world.time().frame, 0);
}

#[test]
fn a_change_that_sends_no_event_is_found() {
    let mut game = Game::new("tug {}");
    for (folder, code) in [("mods/harbour", "old {}"), ("mods/next", "replaced {}")] {
        fs::create_dir_all(game.path(folder).join("parts")).unwrap();
        game.write(&format!("{folder}/parts/hull.flecs"), code);
    }
    game.world.load_script(game.path("mods/harbour/parts/hull.flecs")).unwrap();
    game.write("mods/harbour/parts/hull.flecs", "watched {}");
    game.gets("watched");
    // The watch on `parts` goes along with the old folder, and `mods` has none.
    fs::rename(game.path("mods/harbour"), game.path("mods/old")).unwrap();
    fs::rename(game.path("mods/next"), game.path("mods/harbour")).unwrap();
    game.gets("replaced");
}
