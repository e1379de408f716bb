//! Snapshots, deltas and saves, each with the model as it was then.

use crate::episode::Episode;
use crate::random::run::Script;
use crate::random::schema::{Crew, FIRST_SPAWNED, Load, Owes};
use crate::scene::Edition;
use crate::support::{Counted, Random};
use motes::persist::Plain;
use motes::save::{Encoding, Save, Saves};
use motes::script::Scripts;
use motes::{Component, Snapshot, World};

const SNAPSHOTS: usize = 3;

pub(crate) struct Kept {
    pub(crate) snapshot: Snapshot,
    moment: Moment,
    /// The script has been updated since, so the world may refuse it.
    is_doubtful: bool,
}

#[derive(Clone)]
struct Moment {
    script: Script,
    digest: u64,
    edition: Option<Edition>,
}

#[derive(Default)]
pub(crate) struct Past {
    snapshots: Vec<Kept>,
    save: Option<(Vec<u8>, Moment)>,
}

impl Past {
    pub(crate) fn doubt_snapshots(&mut self) {
        self.snapshots.iter_mut().for_each(|kept| kept.is_doubtful = true);
    }
}

pub(crate) fn register_codecs(world: &mut World) {
    fn register<C: Component + Clone>(
        world: &mut World,
        open: fn(&C) -> &Counted,
        wrap: fn(Counted) -> C,
    ) {
        let encode = move |value: &C, _: &World| Ok(open(value).get().into());
        let decode = move |plain: &Plain, _, _: &World| Ok(wrap(Counted::new(plain.to()?)));
        world.register_codec("counted", 1, encode, decode).unwrap();
    }
    register(world, |it| &it.0, Load);
    register(world, |it| &it.0, Crew);
    register(world, |it| &it.0, Owes);
}

impl Episode {
    fn moment(&self) -> Moment {
        let edition = self.scene.as_ref().map(|scene| scene.edition);
        Moment {
            script: self.run.script.clone(),
            digest: self.run.world.digest().unwrap(),
            edition,
        }
    }

    /// Takes the model back to where the world has just gone.
    fn return_to(&mut self, moment: &Moment) {
        assert_eq!(self.run.world.digest().unwrap(), moment.digest, "the digest");
        let script = &mut self.run.script;
        let left = std::mem::replace(&mut script.handles, moment.script.handles.clone());
        script.handles.0.extend(left.0.range(..FIRST_SPAWNED));
        script.model = moment.script.model.clone();
        script.random = Random(self.random.below(usize::MAX) as u64);
        // A key that a query names may be that of another entity from here on.
        for at in 0..self.probes.len() {
            let questions = self.probes[at].questions.iter();
            let mut named = questions.flat_map(|it| it.item.halves().chain(it.source));
            let handles = &self.run.script.handles.0;
            let is_same = |key| handles.get(&key).is_some_and(|it| left.0.get(&key) == Some(it));
            if !named.all(|key| key == crate::random::model::ANY || is_same(key)) {
                self.replace_probe(at);
            }
        }
    }

    pub(crate) fn keep(&self, mut snapshot: Snapshot) -> Kept {
        self.run.world.snapshot_into(&mut snapshot).unwrap();
        Kept { snapshot, moment: self.moment(), is_doubtful: false }
    }

    pub(crate) fn snapshot(&mut self) -> bool {
        self.run.script.note("snapshot".into());
        let snapshots = &mut self.past.snapshots;
        let reused = (snapshots.len() == SNAPSHOTS)
            .then(|| snapshots.swap_remove(self.random.below(SNAPSHOTS)).snapshot);
        let kept = self.keep(reused.unwrap_or_default());
        self.past.snapshots.push(kept);
        true
    }

    pub(crate) fn restore(&mut self) -> bool {
        if self.past.snapshots.is_empty() {
            return false;
        }
        let kept = self.past.snapshots.swap_remove(self.random.below(self.past.snapshots.len()));
        let world = &mut self.run.world;
        if kept.is_doubtful && !world.is_current(&kept.snapshot) {
            world.restore(&kept.snapshot).unwrap_err();
            return true;
        }
        if self.random.one_in(16) {
            self.run.script.note("restore by a delta".into());
            let now = world.snapshot().unwrap();
            let delta = world.delta(&now, &kept.snapshot).unwrap();
            let rebuilt = world.apply_delta(&now, &delta).unwrap();
            world.restore(&rebuilt).unwrap();
            self.return_to(&kept.moment);
        } else {
            self.restore_kept(&kept);
        }
        self.past.snapshots.push(kept);
        true
    }

    /// A callback may panic on the way.
    pub(crate) fn restore_kept(&mut self, kept: &Kept) {
        let call = if self.random.one_in(4) { self.random.below(12) } else { 0 };
        self.run.script.note(format!("restore, and callback {call} panics"));
        self.fuse.light(call, || self.run.world.restore(&kept.snapshot).unwrap());
        self.return_to(&kept.moment);
    }

    pub(crate) fn encode(&mut self) -> Vec<u8> {
        let encoding = self.random.pick(&[Encoding::Binary, Encoding::Json]);
        self.run.script.note(format!("save as {encoding:?}"));
        self.run.world.save().unwrap().to_bytes(encoding).unwrap()
    }

    pub(crate) fn decode(&mut self, bytes: &[u8]) {
        self.run.script.note("load".into());
        let (world, save) = (&mut self.run.world, Save::from_bytes(bytes).unwrap());
        let report = world.load(&save).unwrap();
        assert!(report.exact, "{report:?}");
        assert_eq!(world.diff(&save).unwrap(), []);
    }

    pub(crate) fn save(&mut self) -> bool {
        self.past.save = Some((self.encode(), self.moment()));
        true
    }

    pub(crate) fn load(&mut self) -> bool {
        let Some((bytes, moment)) = self.past.save.clone() else { return false };
        // A save holds no code, so it takes neither an edit nor a mistake back.
        if let Some((edition, scene)) = moment.edition.zip(self.scene.as_ref())
            && (edition != scene.edition || self.run.world.script_error(scene.script).is_some())
        {
            self.update_scene(edition);
        }
        self.decode(&bytes);
        self.return_to(&moment);
        true
    }

    /// Goes on in a world whose types have other handles.
    pub(crate) fn load_into_new_world(&mut self) -> bool {
        self.save();
        let mut next = Self::registering_by(self.run.setup.seed, self.random.below(1000) as u64);
        next.random = self.random.clone();
        next.past.save = self.past.save.take();
        next.run.script.history = self.run.script.history.clone();
        std::mem::replace(self, next).finish();
        self.load()
    }
}
