//! Change filters, lists of removals and indexes agree with the model, however rarely they are read.

use super::compare::sorted;
use super::model::{Fact, Item, Model};
use super::run::{Run, Setup};
use super::schema::{DISABLED, Key, MASS, Mass, PREFAB};
use crate::support::Random;
use motes_core::{Added, Changed, Entity, Result, id};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Remainder(i32);

impl motes_core::Key for Remainder {
    type Component = Mass;

    fn of(mass: &Mass) -> Self {
        Self(mass.0 % 3)
    }
}

/// The owners of a `Mass` that passes a test.
fn owners(run: &Run, passes: impl Fn(Key, Fact) -> bool) -> Vec<Entity> {
    let facts = run.script.model.facts().filter(|it| it.1 == Item::of(MASS) && passes(it.0, it.2));
    sorted(facts.map(|it| run.script.handles.of(it.0)))
}

fn is_visible(model: &Model, key: Key, mass: Fact) -> bool {
    mass.is_on && [PREFAB, DISABLED].iter().all(|&tag| model.owned(key, Item::of(tag)).is_none())
}

#[test]
fn filters_and_removals_report_what_happened_since_they_were_last_read() -> Result<()> {
    for setup in Setup::each(2) {
        println!("{setup:?}");
        let (mut run, mut random) = (Run::new(setup, setup.seed), Random(!setup.seed));
        let mut added = run.world.query::<(Entity, Added<Mass>)>().build()?;
        let mut changed = run.world.query::<(Entity, Changed<Mass>)>().build()?;
        let mut removals = run.world.removals(id::<Mass>())?;
        let mut before = Model::default();
        for _ in 0..60 {
            (0..1 + random.below(6)).for_each(|_| run.step());
            let model = &run.script.model;
            let newer = |stamp: fn(Fact) -> u32| {
                owners(&run, |key, it| stamp(it) > before.clock && is_visible(model, key, it))
            };
            assert_eq!(sorted(added.rows(&run.world)?.iter().map(|it| it.0)), newer(|it| it.since));
            assert_eq!(
                sorted(changed.rows(&run.world)?.iter().map(|it| it.0)),
                newer(|it| it.written)
            );

            // What came and went in between is listed too, so only the earlier owners are compared.
            let listed = removals.take(&run.world)?;
            for (key, item, old) in before.facts().filter(|it| it.1 == Item::of(MASS)) {
                let is_lost = model.owned(key, item).is_none_or(|now| now.since != old.since);
                assert_eq!(listed.contains(&run.script.handles.of(key)), is_lost, "key {key}");
            }
            before = model.clone();
        }
    }
    Ok(())
}

#[test]
fn an_index_is_never_stale_not_even_after_a_restore() -> Result<()> {
    for setup in Setup::each(2) {
        println!("{setup:?}");
        let (mut run, mut random) = (Run::new(setup, setup.seed), Random(!setup.seed));
        run.world.add_index::<Remainder>()?;
        let mut saved = (run.world.snapshot()?, run.script.clone());
        for _ in 0..60 {
            (0..1 + random.below(6)).for_each(|_| run.step());
            match random.below(8) {
                0 | 1 => saved = (run.world.snapshot()?, run.script.clone()),
                2 => {
                    run.world.restore(&saved.0)?;
                    run.script = saved.1.clone();
                    run.script.random = Random(random.below(usize::MAX) as u64);
                }
                _ => {}
            }
            for remainder in 0..3 {
                let expected = owners(&run, |_, it| it.value.is_some_and(|it| it % 3 == remainder));
                assert_eq!(run.world.index::<Remainder>()?.get(&Remainder(remainder)), expected);
            }
        }
    }
    Ok(())
}
