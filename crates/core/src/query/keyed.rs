//! Finding the entities whose value of a component gives a key.

use crate::storage::{Interest, ReaderKey};
use crate::{Component, Entity, Result, World, id};
use foldhash::fast::RandomState;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

/// What an [`Index`] finds entities by. It is worked out from one component.
///
/// ```
/// # use motes_core::{Component, Key, World};
/// #[derive(Component)]
/// struct Position(f32, f32);
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// struct Cell(i32, i32);
///
/// impl Key for Cell {
///     type Component = Position;
///     fn of(position: &Position) -> Self {
///         Cell(position.0.floor() as i32, position.1.floor() as i32)
///     }
/// }
///
/// let mut world = World::new();
/// world.add_index::<Cell>()?;
/// let tug = world.spawn(Position(3.5, 0.2))?;
/// assert_eq!(world.index::<Cell>()?.get(&Cell(3, 0)), [tug]);
/// # Ok::<(), motes_core::Error>(())
/// ```
pub trait Key: Clone + Eq + Hash + Send + Sync + 'static {
    /// The component whose owners are indexed, prefabs and disabled ones included.
    type Component: Component;

    /// The key of a value. It must depend on nothing else.
    fn of(value: &Self::Component) -> Self;
}

/// The owners of a component by their [`Key`], from [`World::index`] or as a system's parameter.
pub struct Index<'w, K> {
    buckets: Held<'w, K>,
}

enum Held<'w, K> {
    Shared(Arc<Buckets<K>>),
    Borrowed(&'w Buckets<K>),
}

/// No order of it is ever visible, and the keys may come from anywhere, so its hashes are random.
pub(crate) type Buckets<K> = HashMap<K, Bucket, RandomState>;

/// Entities in the order of their handles. A key that is unique needs no list.
#[derive(Clone)]
pub(crate) enum Bucket {
    One(Entity),
    Many(Vec<Entity>),
}

impl<'w, K: Key> Index<'w, K> {
    pub(crate) fn borrowed(buckets: &'w Buckets<K>) -> Self {
        Self { buckets: Held::Borrowed(buckets) }
    }

    /// The entities with this key, in the order of their handles.
    #[inline]
    pub fn get(&self, key: &K) -> &[Entity] {
        let buckets = match &self.buckets {
            Held::Shared(buckets) => buckets,
            Held::Borrowed(buckets) => *buckets,
        };
        match buckets.get(key) {
            None => &[],
            Some(Bucket::One(entity)) => std::slice::from_ref(entity),
            Some(Bucket::Many(entities)) => entities,
        }
    }
}

/// An index, which catches up with the world when it is next used.
struct Keyed<K> {
    component: Entity,
    changed: ReaderKey,
    removed: ReaderKey,
    buckets: Arc<Buckets<K>>,
    keys: HashMap<Entity, K, RandomState>,
    /// False if it has to start over, as after a panic in the key's code.
    is_whole: bool,
    work: Vec<Entity>,
}

struct Kept<K>(Option<Mutex<Keyed<K>>>);

impl<K> Default for Kept<K> {
    fn default() -> Self {
        Self(None)
    }
}

/// An index that is not used for long stops listing removals beyond its size and this, and starts over.
const SPARE_REMOVALS: usize = 1024;

impl<K: Key> Keyed<K> {
    fn catch_up(&mut self, world: &World) {
        // If the type's module was imported again, it has another entity, of which the readers hear nothing.
        let component = world.find_id(id::<K::Component>()).first();
        let (store, mut marks) = (&world.store, world.store.marks());
        let removed = marks.reader_mut(&self.removed);
        let is_whole =
            self.is_whole && component == self.component && removed.removed.len() < removed.limit;
        self.work.clear();
        self.work.append(&mut removed.removed);
        let changed = marks.reader_mut(&self.changed);
        if is_whole && self.work.is_empty() && !changed.has_marks(store) {
            return;
        }
        changed.list(store, &mut self.work);
        changed.clear(store);
        drop(marks);

        self.is_whole = false;
        let (buckets, keys) = (Arc::make_mut(&mut self.buckets), &mut self.keys);
        if !is_whole {
            buckets.clear();
            keys.clear();
            self.work = world.owners(component);
        }
        self.work.sort_unstable();
        for &entity in &self.work {
            let owned = world.owns(entity, component);
            let key = owned.then(|| world.get(entity).map(K::of)).flatten();
            if keys.get(&entity) != key.as_ref() {
                keys.remove(&entity).into_iter().for_each(|old| remove(buckets, old, entity));
                keys.extend(key.clone().map(|key| (entity, key)));
                key.into_iter().for_each(|key| insert(buckets, key, entity));
            }
        }
        store.marks().reader_mut(&self.removed).limit = keys.len() + SPARE_REMOVALS;
        self.is_whole = true;
    }
}

fn insert<K: Key>(buckets: &mut Buckets<K>, key: K, entity: Entity) {
    let add = |bucket: &mut Bucket| match bucket {
        Bucket::One(other) => *bucket = Bucket::Many(vec![entity.min(*other), entity.max(*other)]),
        Bucket::Many(others) => others.insert(others.partition_point(|&it| it < entity), entity),
    };
    buckets.entry(key).and_modify(add).or_insert(Bucket::One(entity));
}

fn remove<K: Key>(buckets: &mut Buckets<K>, key: K, entity: Entity) {
    let Entry::Occupied(mut bucket) = buckets.entry(key) else { return };
    match bucket.get_mut() {
        Bucket::Many(all) if all.len() > 1 => {
            _ = all.binary_search(&entity).map(|at| all.remove(at))
        }
        _ => _ = bucket.remove(),
    }
}

impl World {
    /// Starts keeping an index by a [`Key`], unless there is one. A system that takes it does so itself.
    pub fn add_index<K: Key>(&mut self) -> Result<()> {
        let component = self.component::<K::Component>()?;
        let kept = self.state_mut::<Kept<K>>().0.as_mut().map(Mutex::get_mut);
        if kept.is_some_and(|it| it.unwrap_or_else(PoisonError::into_inner).component == component)
        {
            return Ok(());
        }
        let [changed, removed] = [Interest::Changed, Interest::Removed]
            .map(|interest| self.store.add_shared_reader(component, interest));
        self.store.marks().reader_mut(&removed).limit = 0;
        self.state_mut::<Kept<K>>().0 = Some(Mutex::new(Keyed {
            component,
            changed,
            removed,
            buckets: Arc::default(),
            keys: HashMap::default(),
            is_whole: false,
            work: Vec::new(),
        }));
        Ok(())
    }

    /// An index, as the world is now. Fails unless it was [added](World::add_index).
    pub fn index<K: Key>(&self) -> Result<Index<'_, K>> {
        Ok(Index { buckets: Held::Shared(self.buckets()?) })
    }

    /// The world keeps these where they are until they are next asked for.
    pub(crate) fn buckets<K: Key>(&self) -> Result<Arc<Buckets<K>>> {
        let Some(Kept::<K>(Some(keyed))) = self.state() else {
            let message = format!("no index by {} was added", std::any::type_name::<K>());
            return Err(crate::Error::new(crate::ErrorKind::Missing, message));
        };
        let mut keyed = keyed.lock().unwrap_or_else(PoisonError::into_inner);
        keyed.catch_up(self);
        Ok(keyed.buckets.clone())
    }
}
