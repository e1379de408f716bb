//! The model's operations, done at once or through a queue.

use crate::episode::Episode;
use crate::random::driver;
use crate::random::model::{ANY, Item};
use crate::random::operation::Operation;
use crate::random::run::{Run, Script};
use crate::random::schema::{IS_A, PREFAB};

/// Chooses an operation that leaves alone what the managed script has made.
pub(crate) fn choose(script: &mut Script, has_scene: bool) -> Operation {
    let spares_scene = |operation: &Operation| match *operation {
        Operation::DespawnAll(item) | Operation::RemoveAll(item) if has_scene => {
            item != Item::of(PREFAB) && item != Item::pair(IS_A, ANY)
        }
        _ => true,
    };
    let mut chooser = script.chooser();
    std::iter::repeat_with(|| chooser.operation()).find(spares_scene).unwrap()
}

impl Episode {
    pub(crate) fn choose(&mut self) -> Operation {
        choose(&mut self.run.script, self.scene.is_some())
    }

    pub(crate) fn operate(&mut self) -> bool {
        let operation = self.choose();
        let Run { world, script, .. } = &mut self.run;
        script.perform(operation, false, |handles, operation, is_allowed| {
            let outcome = driver::call(world, handles, operation);
            assert_eq!(outcome.is_ok(), is_allowed, "{outcome:?}");
            outcome.unwrap_or_default()
        });
        true
    }

    pub(crate) fn queue(&mut self) -> bool {
        let (Run { world, script, .. }, has_scene) = (&mut self.run, self.scene.is_some());
        let record = |commands: &mut motes::Commands<'_>| {
            for _ in 0..1 + self.random.below(5) {
                let operation = choose(script, has_scene);
                script.perform(operation, true, |of, it, _| driver::queue(commands, of, it));
            }
        };
        world.defer(record).unwrap();
        true
    }
}
