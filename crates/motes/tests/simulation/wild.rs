//! Stretches in which anything goes, so that the model can't follow: clones, templates on any entity,
//! and operations on what the script owns. The invariants still hold, and a restore ends it.

use crate::checks::{check_invariants, check_owners};
use crate::episode::Episode;
use crate::random::compare::simulated;
use crate::random::driver::{self, Handles};
use crate::random::model::{Model, Thing};
use crate::random::operation::Chooser;
use crate::random::schema::*;
use motes::prelude::*;
use motes::script::Source;
use motes::{Cloning, Result, Snapshot};

/// Clones of clones multiply, so a stretch ends at this many entities.
const CROWD: usize = 120;

impl Episode {
    pub(crate) fn go_wild(&mut self) -> bool {
        self.run.script.note("go wild".into());
        self.wild = Some((4 + self.random.below(32), self.keep(Snapshot::default())));
        true
    }

    pub(crate) fn step_wildly(&mut self) {
        let entities = simulated(self.run.world.entities());
        let (left, start) = self.wild.take().unwrap();
        if left == 0 || !(1..CROWD).contains(&entities.len()) {
            check_owners(&self.run.world);
            let (digest, bytes) = (self.run.world.digest().unwrap(), self.encode());
            self.restore_kept(&start);
            self.check();
            self.decode(&bytes);
            assert_eq!(self.run.world.digest().unwrap(), digest, "the digest after a load");
            self.restore_kept(&start);
            return self.check();
        }
        self.wild = Some((left - 1, start));
        let (fuse, call) = (self.fuse.clone(), self.random.below(24));
        fuse.light(call, || _ = self.do_anything(&entities));

        let world = &mut self.run.world;
        simulated(world.entities()).into_iter().for_each(|it| check_invariants(world, it));
        let at = self.random.below(self.probes.len() + self.joins.len());
        match at.checked_sub(self.probes.len()) {
            None => _ = (self.probes[at].read)(world),
            Some(at) => _ = self.joins[at].read(world),
        }
    }

    fn do_anything(&mut self, entities: &[Entity]) -> Result<()> {
        let [one, other] = [(); 2].map(|()| self.random.pick(entities));
        let (world, kind) = (&mut self.run.world, self.random.below(16));
        self.run.script.note(format!("wild {kind}: {} and {}", world.path(one), world.path(other)));
        match kind {
            0 => _ = world.clone_entity(one)?,
            1 => _ = world.clone_entity(Cloning::of(one).with_descendants().parent(other))?,
            2 => _ = world.clone_entity(Cloning::of(one).with_descendants().onto(other))?,
            3 => _ = world.refresh_instances(one, id::<Mass>())?,
            4 | 5 => {
                let ids = world.ids(one);
                ids.get(self.random.below(6)).map_or(Ok(()), |&id| world.remove(one, id))?;
            }
            6 | 7 => {
                let code = format!("#{} {{ Pier: {{{}}} }}", one.index(), self.random.below(3));
                world.run_script(&Source::new("once", code))?;
            }
            8 => _ = world.progress(0.25),
            9 => _ = self.change_input(),
            _ => {
                let definitions = self.run.script.handles.all(0..FIRST_SPAWNED);
                let handles = Handles((0..).zip([&definitions, entities].concat()).collect());
                let known: Vec<_> = (FIRST_SPAWNED..).take(entities.len()).collect();
                let mut model = Model::default();
                model.things.extend(known.iter().map(|&key| (key, Thing::default())));
                let operation =
                    Chooser { random: &mut self.random, model: &model, known }.operation();
                self.run.script.note(format!("{operation:?} among {entities:?}"));
                driver::call(world, &handles, operation)?;
            }
        }
        Ok(())
    }
}
