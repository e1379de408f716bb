//! One seeded test that mixes all that can be done to a world, and checks it after each step.
//!
//! `MOTES_STEPS` is the number of steps, and `MOTES_SEED` the seed of the first episode. Each further
//! episode has a fresh world and the next seed. A failure prints the line that replays it.

mod batches;
mod checks;
mod episode;
mod frames;
mod joins;
mod operations;
mod panics;
mod past;
mod scene;
mod text;
mod wild;

/// The model, its operations and its queries are those of the core's random tests.
#[path = "../../../core/tests/it/random"]
#[expect(dead_code, reason = "the core's tests use the rest")]
mod random {
    pub(crate) mod compare;
    pub(crate) mod driver;
    pub(crate) mod ledger;
    pub(crate) mod model;
    pub(crate) mod operation;
    pub(crate) mod probe;
    pub(crate) mod question;
    pub(crate) mod run;
    pub(crate) mod schema;
}
#[path = "../../../core/tests/it/support.rs"]
#[expect(dead_code, reason = "the core's tests use the rest")]
mod support;

use episode::{Episode, KINDS_OF_WORLD, STEPS};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use support::Counted;

const EPISODE_STEPS: u64 = 1000;

fn setting(name: &str, default: u64) -> u64 {
    let number = |text: String| text.parse().unwrap_or_else(|_| panic!("{name} is no number"));
    std::env::var(name).map_or(default, number)
}

#[test]
fn everything_at_once_agrees_with_the_model() {
    let steps = setting("MOTES_STEPS", KINDS_OF_WORLD * EPISODE_STEPS);
    let (first_seed, mut tally) = (setting("MOTES_SEED", 0), BTreeMap::new());
    for number in 0..steps.div_ceil(EPISODE_STEPS) {
        let (seed, mut done) = (first_seed.wrapping_add(number), 0);
        let play = || {
            let mut episode = Episode::new(seed);
            while done < EPISODE_STEPS.min(steps - number * EPISODE_STEPS) {
                done += 1;
                *tally.entry(episode.step()).or_insert(0u64) += 1;
            }
            episode.finish();
            assert_eq!(Counted::live(), 0, "values leaked");
        };
        let replay = "cargo test -p motes --test simulation";
        if catch_unwind(AssertUnwindSafe(play)).is_err() {
            panic!("to replay: MOTES_SEED={seed} MOTES_STEPS={done} {replay}");
        }
    }
    println!("{steps} steps: {tally:?}");
    if steps >= KINDS_OF_WORLD * EPISODE_STEPS {
        assert!(STEPS.iter().all(|step| tally.contains_key(step.name)), "a kind of step never ran");
    }
}
