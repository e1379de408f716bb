//! Saves whose writer dies, or has company.

use motes::Result;
use motes::prelude::*;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// Each save has another length and other text, so no mix of two passes for one.
#[derive(Component, Reflect, Debug, PartialEq)]
struct Chapter {
    number: usize,
    text: String,
}

fn chapter(number: usize) -> Chapter {
    Chapter { number, text: format!("{number:08}").repeat(250_000 + number % 7 * 1000) }
}

fn save(file: &Path, number: usize) -> Result<()> {
    let mut world = World::new();
    world.set_singleton(chapter(number))?;
    world.save_file(file)
}

#[track_caller]
fn number_in(file: &Path) -> usize {
    let mut world = World::new();
    world.component::<Chapter>().unwrap();
    world.load_file(file).unwrap();
    let found = world.singleton::<Chapter>().unwrap();
    assert!(*found == chapter(found.number));
    found.number
}

fn files_in(folder: &Path) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

/// The test starts itself again as the writer, which prints the number of each save that it has finished.
#[test]
fn a_killed_writer_leaves_the_earlier_or_the_new_save() -> Result<()> {
    const TEST: &str = "killed_saves::a_killed_writer_leaves_the_earlier_or_the_new_save";
    if let Some(file) = std::env::var_os("ENDLESS_SAVE") {
        // Should the test itself die, printing fails and ends this.
        for number in number_in(file.as_ref()) + 1.. {
            save(file.as_ref(), number)?;
            println!("\n{number}");
        }
    }

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("quick.save");
    save(&file, 0)?;
    let (mut random, mut kills, mut cut_short) = (1u64, 0, 0);
    while kills < 30 || cut_short < 5 {
        assert!(kills < 1000, "only {cut_short} kills came in the middle of a write");
        let mut writer = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "--nocapture", TEST])
            .env("ENDLESS_SAVE", &file)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines();
        let mut finished = lines.filter_map(|line| line.unwrap().parse::<usize>().ok());

        // One save is timed, and the kill comes somewhere in the next two.
        finished.next().unwrap();
        let start = Instant::now();
        let timed = finished.next().unwrap();
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        std::thread::sleep(start.elapsed() * (random >> 56) as u32 / 128);
        writer.kill().unwrap();
        writer.wait().unwrap();

        let last = finished.last().unwrap_or(timed);
        assert!((last..=last + 1).contains(&number_in(&file)), "kill {kills}");
        let leftovers = files_in(folder.path()) - 1;
        assert!(leftovers <= 1, "kill {kills}: {leftovers} leftovers");
        (kills, cut_short) = (kills + 1, cut_short + leftovers);
    }
    save(&file, 0)?;
    assert_eq!(files_in(folder.path()), 1);
    Ok(())
}

#[test]
fn writers_in_one_folder_leave_each_other_s_files_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = &folder.path().join("quick.save");
    std::thread::scope(|scope| {
        for number in 0..4 {
            scope.spawn(move || (0..10).for_each(|_| save(file, number).unwrap()));
        }
    });
    assert!(number_in(file) < 4);
    assert_eq!(files_in(folder.path()), 1);
}

#[cfg(unix)]
#[test]
fn what_is_not_a_file_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("quick.save");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert!(save(&pipe, 0).unwrap_err().to_string().contains("not a file"));
    assert!(!pipe.is_file());
}
