//! What the tests share.

use motes_core::{Component, Entity, Error, ErrorKind, Event, Result, Spawn, Trait, World};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Hull(pub(crate) i32);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Speed(pub(crate) i32);

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub(crate) struct Cargo(pub(crate) Counted);

#[derive(Component)]
pub(crate) struct Asleep;

#[derive(Component)]
pub(crate) struct Likes;

thread_local! {
    /// The address of each `Counted` that this thread has made and not dropped.
    static LIVE: RefCell<BTreeSet<usize>> = RefCell::default();
}

/// A number that notices being leaked or dropped twice.
#[derive(Debug, PartialEq)]
pub(crate) struct Counted(Box<i32>);

impl Counted {
    pub(crate) fn new(number: i32) -> Self {
        let counted = Self(Box::new(number));
        LIVE.with_borrow_mut(|live| live.insert(counted.address()));
        counted
    }

    pub(crate) fn get(&self) -> i32 {
        *self.0
    }

    /// How many exist on this thread.
    pub(crate) fn live() -> usize {
        LIVE.with_borrow(BTreeSet::len)
    }

    fn address(&self) -> usize {
        (&raw const *self.0).addr()
    }
}

impl Default for Counted {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        assert!(LIVE.with_borrow_mut(|live| live.remove(&self.address())), "dropped twice");
    }
}

pub(crate) fn cargo(number: i32) -> Cargo {
    Cargo(Counted::new(number))
}

/// A list that callbacks can add to.
pub(crate) struct Log<T = String>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    pub(crate) fn new() -> Self {
        Self(Arc::default())
    }

    pub(crate) fn push(&self, entry: T) {
        self.0.lock().unwrap().push(entry);
    }

    /// The entries since the last call.
    pub(crate) fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl Log {
    /// A callback that logs `label Kind entity id`, and then the value if that is a `Hull`.
    pub(crate) fn events(&self, label: &'static str) -> impl FnMut(&mut Event<'_>) + Send + use<> {
        let log = self.clone();
        move |event| {
            let (entity, id) = (event.path(event.entity()), event.id_path(event.id()));
            let value = event.value::<Hull>().map_or(String::new(), |hull| format!("={}", hull.0));
            log.push(format!("{label} {:?} {entity} {id}{value}", event.kind()).trim().into());
        }
    }
}

/// Logs what would go to stderr.
pub(crate) fn errors_of(world: &mut World) -> Log<Error> {
    let log = Log::new();
    let errors = log.clone();
    world.set_error_handler(move |error| errors.push(error));
    log
}

/// Finds or makes the entities at these paths.
pub(crate) fn named<const N: usize>(world: &mut World, paths: [&str; N]) -> [Entity; N] {
    paths.map(|path| world.ensure_path(Entity::NULL, path, &Spawn::new()).unwrap())
}

pub(crate) fn paths(world: &World, entities: impl IntoIterator<Item = Entity>) -> Vec<String> {
    entities.into_iter().map(|entity| world.path(entity)).collect()
}

pub(crate) fn give_traits<C: Component>(world: &mut World, traits: &[Trait]) -> Result<Entity> {
    let component = world.component::<C>()?;
    let mut config = world.configure(component)?;
    traits.iter().try_for_each(|&name| config.add_trait(name)).map(|()| component)
}

/// Runs a test on a fresh world for each way of storing this module's types.
pub(crate) fn in_each_storage(test: impl Fn(&mut World) -> Result<()>) -> Result<()> {
    for storage in [&[][..], &[Trait::Sparse], &[Trait::DontFragment], &[Trait::Partition]] {
        println!("stored as {storage:?}");
        let mut world = World::new();
        give_traits::<Hull>(&mut world, storage)?;
        give_traits::<Speed>(&mut world, storage)?;
        give_traits::<Cargo>(&mut world, storage)?;
        give_traits::<Asleep>(&mut world, storage)?;
        give_traits::<Likes>(&mut world, storage)?;
        test(&mut world)?;
        drop(world);
        assert_eq!(Counted::live(), 0, "values leaked");
    }
    Ok(())
}

/// Checks that an operation failed for this cause, with a message that has these words.
#[track_caller]
pub(crate) fn refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("it was not refused") };
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
}

/// Checks that an operation panics.
#[track_caller]
pub(crate) fn panics<T: Debug>(operation: impl FnOnce() -> T) {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(operation)).expect_err("no panic came");
}

/// SplitMix64.
#[derive(Clone)]
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % end as u64) as usize
    }

    pub(crate) fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|at| items.swap(at, self.below(at + 1)));
    }
}
