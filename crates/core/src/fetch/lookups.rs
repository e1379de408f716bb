//! The parameters that follow a component's changes: its removals, and an index by its values.

use super::access::Access;
use super::params::{Context, Param, ReadParam, Sealed, SharedParam};
use crate::query::{Buckets, Index, Key, Removals};
use crate::{Component, Entity, Id, Result, World, id};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

/// A system's parameter: the entities that have lost `T` since the system last ran, deleted ones included.
pub struct Removed<'a, T>(&'a [Entity], PhantomData<fn() -> T>);

impl<T> Deref for Removed<'_, T> {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        self.0
    }
}

impl<T: Component> Sealed for Removed<'_, T> {}
// SAFETY: it only reads a list of entities.
unsafe impl<T: Component> SharedParam for Removed<'_, T> {}
impl<T: Component> ReadParam for Removed<'_, T> {}

impl<T: Component> Param for Removed<'_, T> {
    type Item<'a> = Removed<'a, T>;
    type State = Removals;

    fn init(world: &mut World) -> Result<Removals> {
        world.removals(id::<T>())
    }

    fn start(removals: &mut Removals, world: &mut World) {
        removals.take(world).expect("a system runs in its own world");
    }

    #[inline(always)]
    unsafe fn item<'a>(removals: &'a Removals, _: &mut Context<'a>) -> Removed<'a, T> {
        Removed(removals.taken(), PhantomData)
    }
}

/// Where an index is for this run. Holding a share of it would make each later change copy it.
pub struct Indexed<K> {
    component: Entity,
    buckets: *const Buckets<K>,
}

// SAFETY: keys are `Send` and `Sync`, and the address is followed only while the world is borrowed.
unsafe impl<K: Key> Send for Indexed<K> {}
// SAFETY: as above.
unsafe impl<K: Key> Sync for Indexed<K> {}

impl<K: Key> Sealed for Index<'_, K> {}
// SAFETY: it only reads, and keys are `Sync`.
unsafe impl<K: Key> SharedParam for Index<'_, K> {}
impl<K: Key> ReadParam for Index<'_, K> {}

impl<K: Key> Param for Index<'_, K> {
    type Item<'a> = Index<'a, K>;
    type State = Indexed<K>;

    fn init(world: &mut World) -> Result<Indexed<K>> {
        world.add_index::<K>()?;
        Ok(Indexed { component: world.component::<K::Component>()?, buckets: std::ptr::null() })
    }

    fn prepare(index: &mut Indexed<K>, world: &World) -> Result<bool> {
        index.component = world.find_id(id::<K::Component>()).first();
        index.buckets = Arc::as_ptr(&world.buckets::<K>()?);
        Ok(true)
    }

    /// It would go stale if the system wrote the component.
    fn access<'a>(index: &'a Indexed<K>, accesses: &mut Vec<Access<'a>>) {
        accesses.push(Access::Singleton { id: Id::of(index.component), writes: false });
    }

    #[inline(always)]
    unsafe fn item<'a>(index: &'a Indexed<K>, _: &mut Context<'a>) -> Index<'a, K> {
        // SAFETY: the world owns the buckets, and changes them only when it is asked for them after a
        // change to the component. Since `prepare` there was none, and the system can't ask.
        Index::borrowed(unsafe { &*index.buckets })
    }
}
