//! Types that take no room, much room, or more alignment than an allocator gives.

use crate::support::*;
use motes_core::{Component, Prefab, Result, Spawn, Trait, World, id};
use std::cell::Cell;
use std::fmt::Debug;

#[derive(Component, Clone, Debug, Default, PartialEq)]
#[repr(align(256))]
struct Aligned(Counted);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Large([u8; 1001]);

/// It has no default, so it is a value and not a tag.
#[derive(Component, Clone, Debug, PartialEq)]
#[repr(align(64))]
struct Nothing(());

thread_local! {
    static GUARDS: Cell<i32> = const { Cell::new(0) };
}

#[derive(Component, Debug, PartialEq)]
struct Guard(());

impl Default for Guard {
    fn default() -> Self {
        GUARDS.set(GUARDS.get() + 1);
        Self(())
    }
}

impl Clone for Guard {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        GUARDS.set(GUARDS.get() - 1);
    }
}

/// Sends values along each way into, through and out of storage.
fn exercise<C: Component + Debug + PartialEq>(make: fn(u8) -> C) -> Result<()> {
    let check = |value: Option<&C>, number| {
        assert_eq!(value, Some(&make(number)));
        assert!(value.is_some_and(|value| std::ptr::from_ref(value).is_aligned()));
    };
    for storage in [&[][..], &[Trait::Sparse], &[Trait::Partition]] {
        let mut world = World::new();
        give_traits::<C>(&mut world, storage)?;
        let all = world.spawn_batch((0..20).map(|number| (Hull(0), make(number))))?.into_owned();
        world.despawn(all[0])?;
        world.set(all[1], (Speed(1), make(21)))?;
        world.set_id(all[2], (id::<C>(), all[3]), make(22))?;
        let queued = world.defer(|commands| commands.spawn(make(23)))?;
        let base = world.spawn(Prefab)?;
        world.spawn_with(&Spawn::new().parent(base), make(24))?;
        let instance = world.spawn_with(&Spawn::new().base(base), ())?;

        let snapshot = world.snapshot()?;
        check(world.take::<C>(all[4])?.as_ref(), 4);
        world.remove_all(id::<C>())?;
        world.shrink();
        world.restore(&snapshot)?;

        let copy = world.children(instance).next().unwrap();
        for (entity, number) in [(all[19], 19), (all[1], 21), (queued, 23), (copy, 24)] {
            check(world.get(entity), number);
            check(Some(world.fetch::<&C>(entity)?), number);
        }
        check(world.get_id(all[2], (id::<C>(), all[3])), 22);
        let mut query = world.query::<&mut C>().build()?;
        let mut rows = query.rows_mut(&mut world)?;
        assert_eq!(rows.len(), 21);
        rows.each_batch(|values| assert!(values.as_ptr().is_aligned()));
    }
    Ok(())
}

#[test]
fn an_over_aligned_type_stays_aligned() -> Result<()> {
    exercise(|number| Aligned(Counted::new(number.into())))?;
    assert_eq!(Counted::live(), 0);
    Ok(())
}

#[test]
fn a_large_type_of_odd_size_is_moved_whole() -> Result<()> {
    exercise(|number| Large([number; 1001]))
}

#[test]
fn a_value_may_take_no_room() -> Result<()> {
    exercise(|_| Nothing(()))
}

#[test]
fn a_value_that_takes_no_room_is_dropped_once() -> Result<()> {
    exercise(|_| Guard::default())?;
    assert_eq!(GUARDS.get(), 0);
    Ok(())
}

#[test]
fn a_refused_or_panicking_migration_keeps_values_and_rows() {
    use motes_core::{Primitive, Scalar, Spawn, Type, Value, World};
    let mut world = World::new();
    let [old, taken, new] = ["Old", "Taken", "New"].map(|n| Type::primitive(n, Primitive::I32));
    let [component, _] = [&old, &taken].map(|ty| {
        let entity = world.spawn_with(&Spawn::new().name(ty.name()).definition(), ()).unwrap();
        world.define_type(entity, ty.clone()).map(|()| entity).unwrap()
    });
    let holders = [0, 1, 2, 3].map(|_| world.spawn(()).unwrap());
    for at in [2, 0, 3, 1] {
        let value = Value::from_scalar(&old, Scalar::Int(at as i128)).unwrap();
        world.set_value(holders[at], component, value).unwrap();
    }
    let state = |world: &World| {
        let held = |holder| (holder, format!("{:?}", world.get_value(holder, component)));
        world.owners(component).into_iter().map(held).collect::<Vec<_>>()
    };
    let before = state(&world);
    assert!(world.migrate_type(component, taken, |_, _, ty| Value::default_of(ty)).is_err());
    assert_eq!(state(&world), before);
    let migrate = || world.migrate_type(component, new, |_, _, _| panic!("while carrying"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(migrate)).is_err());
    assert_eq!((state(&world), world.declared_type(component)), (before, Some(&old)));
}
