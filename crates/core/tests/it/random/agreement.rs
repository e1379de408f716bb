//! Random operations give what the model says, under each choice of storage.

use super::probe::Probe;
use super::run::{Run, Setup};
use super::schema::is_counted;
use crate::support::{Counted, Random};

#[test]
fn a_world_agrees_with_the_model() {
    for setup in Setup::each(6) {
        println!("{setup:?}");
        let mut run = Run::new(setup, setup.seed);
        for _ in 0..250 {
            run.step();
            run.compare();
            let counted = run.script.model.facts().filter(|f| f.1.ty().is_some_and(is_counted));
            assert_eq!(Counted::live(), counted.count());
        }
        let Run { world, ledger, .. } = run;
        drop(world);
        assert_eq!(Counted::live(), 0);
        assert!(ledger.is_none_or(|ledger| ledger.entries().is_empty()));
    }
}

#[test]
fn queries_agree_with_the_model_while_the_world_changes() {
    for setup in Setup::each(4) {
        println!("{setup:?}");
        let mut run = Run::new(Setup { listens: false, ..setup }, setup.seed);
        let mut random = Random(!setup.seed);
        let mut probes = Probe::one_of_each(&mut run, &mut random);
        for _ in 0..250 {
            run.step();
            // A cache must catch up with one change, and with many.
            for probe in probes.iter_mut().filter(|_| random.one_in(2)) {
                probe.compare(&mut run);
            }
            if random.one_in(6) {
                let kind = random.below(probes.len());
                probes[kind] = Probe::new(kind, &mut run, &mut random);
            }
        }
    }
}
