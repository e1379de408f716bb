//! The game of `docs/tutorial.md`, played as that page says.

use crate::Folder;
use crate::manual::{blocks, split_transcript};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

const PAGE: &str = include_str!("../../../../docs/tutorial.md");

mod game {
    include!("tutorial/game.rs");

    #[test]
    #[ignore = "the tutorial's test runs it, as a process of its own"]
    fn process() -> motes::Result<()> {
        main()
    }
}

struct Game(Child);

impl Drop for Game {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// Starts the game in a folder, and types a transcript that ends by quitting it.
fn play(folder: &Folder, transcript: &str) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "--nocapture", "tutorial::game::process"]);
    command.current_dir(&folder.0).env("PORT", "0").stdout(Stdio::piped());
    let mut game = Game(command.spawn().unwrap());
    let mut lines = BufReader::new(game.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| {
        Some(line.split_once("http://")?.1.strip_suffix("/inspector/")?.to_owned())
    });

    let (typed, shown) = split_transcript(transcript);
    let printed = folder.pipe(&["shell", "--connect", &address.unwrap()], typed.as_bytes());
    let without_frame_numbers = |text: &str| -> Vec<String> {
        text.lines().filter(|line| line.parse::<u64>().is_err()).map(str::to_owned).collect()
    };
    assert_eq!(without_frame_numbers(&printed.succeeded()), without_frame_numbers(&shown));
    assert!(game.0.wait().unwrap().success());
}

#[test]
fn the_game_is_played_saved_and_resumed_in_an_edited_level() {
    let listing = include_str!("tutorial/game.rs").replace("\r\n", "\n");
    assert_eq!(blocks(PAGE, "rust,no_run"), [listing.trim_end()]);

    let (level, transcripts) = (&blocks(PAGE, "flecs")[0], blocks(PAGE, "console"));
    let folder = Folder::new().with("harbour.flecs", level);
    play(&folder, &transcripts[0]);
    let edited = level.replace("const barrels = 3", "const barrels = 5");
    play(&folder.with("harbour.flecs", edited), &transcripts[1]);
}
