//! A world with its model, and choosing what happens to them next.

use crate::joins::Join;
use crate::panics::Fuse;
use crate::past::{Kept, Past};
use crate::random::probe::Probe;
use crate::random::run::{Run, Setup};
use crate::random::schema::{FIRST_SPAWNED, Storage};
use crate::scene::Scene;
use crate::support::Random;
use crate::{frames, past, text};
use motes::Entity;

/// Each storage, with each kind of listeners, with and without a managed script.
pub(crate) const KINDS_OF_WORLD: u64 = 24;

/// How many handles of dead entities are kept, to be used by mistake.
const DEAD_HANDLES: usize = 4;

pub(crate) struct Step {
    pub(crate) name: &'static str,
    weight: usize,
    /// Returns false if it can't be done now.
    act: fn(&mut Episode) -> bool,
}

const fn step(name: &'static str, weight: usize, act: fn(&mut Episode) -> bool) -> Step {
    Step { name, weight, act }
}

pub(crate) const STEPS: &[Step] = &[
    step("operation", 1000, Episode::operate),
    step("queue", 120, Episode::queue),
    step("batch", 100, Episode::batch),
    step("reorder", 40, Episode::reorder),
    step("frame", 140, Episode::frame),
    step("panic", 140, Episode::operate_and_panic),
    step("new query", 80, Episode::replace_query),
    step("script", 100, Episode::operate_by_script),
    step("shell", 100, Episode::operate_by_shell),
    step("look", 20, Episode::look),
    step("input", 80, Episode::change_input),
    step("reload", 16, Episode::reload),
    step("snapshot", 24, Episode::snapshot),
    step("restore", 24, Episode::restore),
    step("save", 4, Episode::save),
    step("load", 4, Episode::load),
    step("new world", 1, Episode::load_into_new_world),
    step("go wild", 4, Episode::go_wild),
];

pub(crate) struct Episode {
    pub(crate) run: Run,
    /// It is not taken back with the run, so that each return to the past has another future.
    pub(crate) random: Random,
    pub(crate) probes: Vec<Probe>,
    pub(crate) joins: Vec<Join>,
    pub(crate) fuse: Fuse,
    pub(crate) has_listeners: bool,
    pub(crate) orders: frames::Orders,
    pub(crate) session: Entity,
    pub(crate) scene: Option<Scene>,
    pub(crate) past: Past,
    /// While the model is set aside: how many more steps that lasts, and where it ends.
    pub(crate) wild: Option<(usize, Kept)>,
}

impl Episode {
    pub(crate) fn new(seed: u64) -> Self {
        Self::registering_by(seed, seed)
    }

    /// `order` decides the order in which types are registered.
    pub(crate) fn registering_by(seed: u64, order: u64) -> Self {
        // Without listeners the world takes its fast paths. A type has room for only one hook, which
        // is the ledger's or one that panics.
        let (has_ledger, has_hooks) = (seed / 4 % 3 == 1, seed / 4 % 3 == 2);
        let setup = Setup { seed, storage: Storage::ALL[seed as usize % 4], listens: has_ledger };
        let (mut run, mut random) = (Run::new(setup, order), Random(!seed));
        past::register_codecs(&mut run.world);
        let fuse = Fuse::default();
        let has_listeners = has_ledger || has_hooks;
        if has_listeners {
            fuse.attach(&mut run, has_hooks);
        }
        let orders = frames::add_systems(&mut run.world, &fuse);
        let session = text::open_shell(&mut run.world);
        let scene = (seed / 12 % 2 == 1).then(|| Scene::add(&mut run.world, has_ledger));
        let probes = Probe::one_of_each(&mut run, &mut random);
        let joins = (0..3).map(|_| Join::new(&mut run, &mut random)).collect();
        let past = Past::default();
        let mut episode = Self {
            run,
            random,
            probes,
            joins,
            fuse,
            has_listeners,
            orders,
            session,
            scene,
            past,
            wild: None,
        };
        episode.check();
        episode
    }

    /// Does something, checks the world, and returns the name of what it did.
    pub(crate) fn step(&mut self) -> &'static str {
        if self.wild.is_some() {
            self.step_wildly();
            return "wild";
        }
        let total: usize = STEPS.iter().map(|step| step.weight).sum();
        loop {
            let mut roll = self.random.below(total);
            let is_hit = |step: &&Step| roll.checked_sub(step.weight).map(|r| roll = r).is_none();
            let step = STEPS.iter().find(is_hit).unwrap();
            if (step.act)(self) {
                self.run.script.find_copies(&self.run.world);
                self.check();
                self.forget_the_long_dead();
                return step.name;
            }
        }
    }

    fn forget_the_long_dead(&mut self) {
        let (model, handles) = (&self.run.script.model, &mut self.run.script.handles.0);
        while handles.len() > FIRST_SPAWNED as usize + model.things.len() + DEAD_HANDLES {
            let oldest = handles.keys().copied().find(|&key| !model.is_alive(key));
            handles.remove(&oldest.unwrap());
        }
    }

    pub(crate) fn finish(self) {
        let ledger = self.run.ledger.clone();
        drop(self);
        let left = ledger.map(|ledger| ledger.entries()).unwrap_or_default();
        assert!(left.is_empty(), "their removal went unheard: {left:?}");
    }
}
