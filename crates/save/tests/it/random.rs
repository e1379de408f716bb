//! Random games, saved at random frames.

use crate::game::{self, Dice, play};
use crate::{ENCODINGS, at, through};
use motes_core::Snapshot;
use motes_save::Saves;

#[test]
fn a_fresh_world_has_the_same_future() {
    let mut states = String::new();
    for seed in 0..12 {
        let mut first = game::new(seed, 1);
        first.mark_level().unwrap();
        play(&mut first, Dice(seed + 99).roll(70));
        let (save, digest) =
            (through(&first, ENCODINGS[seed as usize % 2]), first.digest().unwrap());
        states += &crate::json(&first);
        let mut second = game::new(seed, seed + 2);
        second.mark_level().unwrap();
        play(&mut second, seed as usize % 3 * 5);
        assert!(second.load(&save).unwrap().exact, "game {seed}");
        assert_eq!(second.diff(&save).unwrap(), [], "game {seed}");
        assert_eq!(second.digest().unwrap(), digest, "game {seed}");
        assert!(crate::json(&second) == crate::json(&first), "game {seed}");
        assert_eq!(play(&mut second, 30), play(&mut first, 30), "game {seed}");
    }
    for state in ["script.records", "script.input", "timers", "messages", "systems"] {
        assert!(
            states
                .lines()
                .any(|line| line.trim_start().starts_with("\"motes.") && line.contains(state)),
            "{state}"
        );
    }
}

#[test]
fn reused_snapshots_and_kept_hashes_miss_no_change() {
    for seed in 0..6 {
        let (mut world, mut dice) = (game::new(seed, 0), Dice(seed));
        let mut ring: [(Snapshot, Option<_>); 3] = Default::default();
        for _ in 0..60 {
            play(&mut world, dice.roll(2));
            let (snapshot, taken) = &mut ring[dice.roll(3)];
            match taken.as_ref().filter(|_| dice.roll(3) == 0) {
                Some(contents) => {
                    world.restore(snapshot).unwrap();
                    assert!(world.contents().unwrap() == *contents, "game {seed}");
                }
                None => {
                    world.snapshot_into(snapshot).unwrap();
                    *taken = Some(world.contents().unwrap());
                }
            }
            assert_eq!(world.digest().unwrap(), world.digest_of(snapshot).unwrap(), "game {seed}");
        }
    }
}

#[test]
fn a_level_that_only_gained_an_entity_loses_nothing() {
    for seed in 0..8 {
        let mut old = game::new(seed, 0);
        old.mark_level().unwrap();
        play(&mut old, 40);
        let mut new = game::new(seed, 1);
        at(&mut new, "statue");
        new.mark_level().unwrap();
        let report = new.load(&through(&old, ENCODINGS[seed as usize % 2])).unwrap();
        assert_eq!(
            (report.exact, report.dropped, report.notes),
            (false, vec![], vec![]),
            "game {seed}"
        );
        let pawn = |world: &motes_core::World| world.count(world.lookup("Pawn").unwrap());
        assert_eq!(pawn(&new), pawn(&old), "game {seed}");
        let count =
            |world: &motes_core::World| world.entities().filter(|it| !it.is_local()).count();
        assert_eq!(count(&new), count(&old) + 1, "game {seed}");
        play(&mut new, 10);
    }
}
