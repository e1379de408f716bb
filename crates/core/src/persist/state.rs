//! How a module puts state of its own into the simulation.

use super::Plain;
use crate::storage::Caught;
use crate::{Entity, Error, ErrorKind, Result, Type, World};
use std::any::Any;
use std::collections::BTreeMap;

use std::sync::Mutex;

/// State that a module keeps beside the entities, and that belongs to the simulation all the same:
/// snapshots, saves and digests hold it. [`World::simulate`] registers it.
///
/// The implementing type is a *copy* of the state. The live state stays wherever the module likes.
/// A module may register several, so that what rarely changes is not copied with what often does.
///
/// A state that was never used must write [`Plain::Null`], and equal the default copy. Such a state
/// is left out, so importing a module changes no digest.
pub trait State: Default + Send + Sync + 'static {
    /// Its name in saves. It never changes.
    const NAME: &'static str;
    /// The version of what [`State::write`] gives. A save with a higher one is refused.
    const VERSION: u32 = 1;

    /// A number that goes up whenever the live state may have changed, and never goes back, not in
    /// a restore either. While it stays, nothing is copied, restored or hashed again. With `None`
    /// that is done every time.
    fn revision(_world: &World) -> Option<u64> {
        None
    }

    /// Copies the live state over an earlier copy, whose buffers it can reuse.
    fn capture(&mut self, world: &World) -> Result<()>;

    /// Whether the copy can still be restored. It is asked before anything changes.
    fn check(&self, _world: &World) -> Result<()> {
        Ok(())
    }

    /// Makes this the live state. The entities and their values are back by then. It must not
    /// change them, and it may be called twice in one restore.
    fn restore(&self, world: &mut World);

    /// The copy as a plain value. Two copies with the same future should give equal values, in any
    /// process: so no order or number in it may depend on the handle of a definition, on anything
    /// `Local`, or on a hash map.
    ///
    /// For a load into an edited level, records and maps are merged entry by entry, at any depth:
    /// what play changed is as saved, and the rest as the new level has it. Anything else is taken
    /// whole from one side. An entry goes if its key holds a dropped entity.
    fn write(&self, world: &World) -> Result<Plain>;

    /// Lets digests do without [`State::write`], which allocates: appends bytes that say as much, and
    /// returns `true`. They must be the same on every machine, and none for an unused state.
    fn hash(&self, _bytes: &mut Vec<u8>) -> bool {
        false
    }

    /// The copy that [`State::write`] gave this for. It comes from a file, so check it: nothing in
    /// it may make the module panic later. The world's simulation is still the old one, and must
    /// stay as it is. A state that the save lacks is read from [`Plain::Null`].
    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self>;

    /// Called when a load into an edited level is complete, to bring the state and the entities
    /// in step with each other. What it does to the world lasts.
    fn reconcile(_world: &mut World) -> Result<()> {
        Ok(())
    }
}

/// What [`State::read`] has to go on.
#[non_exhaustive]
pub struct Reading<'a> {
    /// The world that is loaded into, for its definitions.
    pub world: &'a mut World,
    /// The [`State::VERSION`] that wrote the value.
    pub version: u32,
    /// Whether the restore is exact, so that what does not fit is an error. Otherwise leave it out,
    /// and say so in `notes`.
    pub is_exact: bool,
    /// The notes of the load's report.
    pub notes: &'a mut Vec<String>,
}

type AnyCopy = Box<dyn Any + Send + Sync>;

/// A [`State`] without its type.
#[derive(Clone, Copy)]
struct Entry {
    name: &'static str,
    version: u32,
    new: fn() -> AnyCopy,
    write: fn(&AnyCopy, &World) -> Result<Plain>,
    hash: fn(&AnyCopy, &mut Vec<u8>) -> bool,
    read: fn(&Plain, &mut Reading<'_>) -> Result<AnyCopy>,
    reconcile: fn(&mut World) -> Result<()>,
    revision: fn(&World) -> Option<u64>,
    capture: fn(&mut AnyCopy, &World) -> Result<()>,
    check: fn(&AnyCopy, &World) -> Result<()>,
    restore: fn(&AnyCopy, &mut World),
    /// The revision after the last restore, and the stamp of the copy that it brought back.
    restored: Option<(u64, Option<u64>)>,
}

impl Entry {
    /// Two copies of one world's state are equal if they have the same stamp.
    fn stamp(&self, world: &World) -> Option<u64> {
        let revision = (self.revision)(world)?;
        self.restored.filter(|then| then.0 == revision).map_or(Some(revision), |then| then.1)
    }
}

/// The states of a world, in the order of their registration.
#[derive(Default)]
pub(crate) struct Registry {
    entries: Vec<Entry>,
    /// Counts the calls of [`World::redefine`].
    pub(crate) redefinitions: u64,
    pub(super) is_redefining: bool,
    watcher: Option<fn(&mut World, Redefinition)>,
    pub(super) codecs: foldhash::HashMap<Type, super::codec::Codec>,
    pub(super) saved_names: foldhash::HashMap<Entity, (String, String)>,
    pub(super) digest: Mutex<Option<super::digest::Cache>>,
}

/// The two moments at which a [watcher](World::watch_redefinitions) is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redefinition {
    /// Nothing has changed yet.
    Begins,
    /// The change is complete.
    Ended,
}

/// One of some [`Copies`].
pub(super) struct Copied<'a> {
    entry: &'a Entry,
    copy: &'a AnyCopy,
    pub(super) stamp: Option<u64>,
}

impl Copied<'_> {
    pub(super) fn name(&self) -> &'static str {
        self.entry.name
    }

    pub(super) fn version(&self) -> u32 {
        self.entry.version
    }

    pub(super) fn write(&self, world: &World) -> Result<Plain> {
        (self.entry.write)(self.copy, world)
    }

    pub(super) fn hash(&self, bytes: &mut Vec<u8>) -> bool {
        (self.entry.hash)(self.copy, bytes)
    }
}

/// A copy of each state, with its stamp.
#[derive(Default)]
pub(crate) struct Copies {
    world: u64,
    all: Vec<(AnyCopy, Option<u64>)>,
}

fn typed<S: State>(copy: &AnyCopy) -> &S {
    copy.downcast_ref().expect("each copy is at the place of its state")
}

impl World {
    /// Makes a module's [`State`] part of the simulation. Doing so again changes nothing.
    ///
    /// Fails if another state has its name.
    pub fn simulate<S: State>(&mut self) -> Result<()> {
        if let Some(known) = self.persisted.entries.iter().find(|entry| entry.name == S::NAME) {
            let taken =
                || Error::new(ErrorKind::NameTaken, format!("two states are called {}", S::NAME));
            return (known.new)().is::<S>().then_some(()).ok_or_else(taken);
        }
        self.persisted.entries.push(Entry {
            name: S::NAME,
            new: || Box::new(S::default()),
            version: S::VERSION,
            write: |copy, world| typed::<S>(copy).write(world),
            hash: |copy, bytes| typed::<S>(copy).hash(bytes),
            read: |plain, reading| Ok(Box::new(S::read(plain, reading)?)),
            reconcile: S::reconcile,
            revision: S::revision,
            capture: |copy, world| {
                S::capture(copy.downcast_mut().expect("it was made by `new`"), world)
            },
            check: |copy, world| typed::<S>(copy).check(world),
            restore: |copy, world| typed::<S>(copy).restore(world),
            restored: None,
        });
        Ok(())
    }

    /// Runs a change that is no move in the game but an edit of it, such as the update of a script.
    /// Earlier snapshots become invalid, and saves count what it does as part of the level.
    #[doc(hidden)]
    pub fn redefine<T>(&mut self, edit: impl FnOnce(&mut World) -> T) -> T {
        self.persisted.redefinitions += 1;
        if std::mem::replace(&mut self.persisted.is_redefining, true) {
            return edit(self);
        }
        let (serial, watcher) = (self.serial, self.persisted.watcher.unwrap_or(|_, _| ()));
        let watched = |world: &mut Self| {
            watcher(world, Redefinition::Begins);
            let result = edit(world);
            if world.serial == serial {
                watcher(world, Redefinition::Ended);
            }
            result
        };
        self.enclose(watched, |world| world.persisted.is_redefining = false)
    }

    /// Sets the one function that is called around each outermost [`World::redefine`].
    #[doc(hidden)]
    pub fn watch_redefinitions(&mut self, watcher: fn(&mut World, Redefinition)) {
        self.persisted.watcher = Some(watcher);
    }

    /// Calls each [`State::reconcile`], in the order of their names. Returns the first error.
    #[doc(hidden)]
    pub fn reconcile_states(&mut self) -> Result<()> {
        let mut entries = self.persisted.entries.clone();
        entries.sort_by_key(|entry| entry.name);
        let outcomes: Vec<_> = entries.iter().map(|entry| (entry.reconcile)(self)).collect();
        outcomes.into_iter().collect()
    }
}

impl Copies {
    pub(super) fn iter<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Copied<'a>> {
        let all = world.persisted.entries.iter().zip(&self.all);
        all.map(|(entry, (copy, stamp))| Copied { entry, copy, stamp: *stamp })
    }

    /// The copies of saved states. It is exact unless there is a place for notes.
    pub(super) fn read(
        world: &mut World,
        mut saved: BTreeMap<String, (u32, Plain)>,
        notes: Option<&mut Vec<String>>,
    ) -> Result<Self> {
        let (is_exact, spare, mut all) = (notes.is_none(), &mut Vec::new(), Vec::new());
        let (serial, notes) = (world.serial, notes.unwrap_or(spare));
        // Reading one state may register another.
        while let Some(&Entry { name, version: known, read, .. }) =
            world.persisted.entries.get(all.len())
        {
            let copy = match saved.remove(name).unwrap_or((known, Plain::Null)) {
                (version, _) if version > known => Err(Error::new(
                    ErrorKind::Invalid,
                    format!("its version, {version}, is newer than this game's"),
                )),
                (version, plain) => read(&plain, &mut Reading { world, version, is_exact, notes }),
            };
            world.check_same(serial)?;
            all.push((
                copy.map_err(|error| {
                    Error::new(error.kind(), format!("the state {name}: {error}"))
                })?,
                None,
            ));
        }
        notes.extend(saved.keys().map(|name| format!("the game has no state {name}")));
        match notes.last().filter(|_| is_exact && !saved.is_empty()) {
            Some(loss) => Err(Error::new(
                ErrorKind::Missing,
                format!("an exact restore is not possible: {loss}"),
            )),
            None => Ok(Self { world: world.serial, all }),
        }
    }

    pub(crate) fn capture(&mut self, world: &World) -> Result<()> {
        if std::mem::replace(&mut self.world, world.serial) != world.serial {
            self.all.clear();
        }
        let entries = &world.persisted.entries;
        self.all.extend(entries[self.all.len()..].iter().map(|entry| ((entry.new)(), None)));
        for (entry, (copy, held)) in entries.iter().zip(&mut self.all) {
            let stamp = entry.stamp(world);
            if stamp.is_none() || stamp != *held {
                *held = None;
                (entry.capture)(copy, world)?;
                *held = stamp;
            }
        }
        Ok(())
    }

    pub(crate) fn check(&self, world: &World) -> Result<()> {
        let mut all = world.persisted.entries.iter().zip(&self.all);
        all.try_for_each(|(entry, (copy, _))| (entry.check)(copy, world))
    }

    /// Holds back a state's panic, so that the others are restored all the same.
    pub(crate) fn restore(&self, world: &mut World) -> Result<()> {
        let (serial, mut caught) = (world.serial, Caught::default());
        for at in 0..world.persisted.entries.len() {
            caught.run(|| self.restore_one(world, at));
            world.check_same(serial)?;
        }
        world.store.caught.absorb(caught);
        Ok(())
    }

    fn restore_one(&self, world: &mut World, at: usize) {
        let (serial, entry) = (world.serial, world.persisted.entries[at]);
        let stamp = self.all.get(at).and_then(|held| held.1);
        match self.all.get(at) {
            Some(_) if stamp.is_some() && stamp == entry.stamp(world) => return,
            Some((copy, _)) => (entry.restore)(copy, world),
            // It was registered later.
            None => (entry.restore)(&(entry.new)(), world),
        }
        if world.serial == serial {
            world.persisted.entries[at].restored = (entry.revision)(world).map(|now| (now, stamp));
        }
    }
}
