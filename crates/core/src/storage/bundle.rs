//! Sets of components whose types are known at compile time, and spawning them straight into a table.

use super::entities::Records;
use super::types::{Component, Value};
use super::{Allocator, InfoIdx, Location, Store, Table, TableFlags, TableIdx, Traits};
use crate::{Entity, Error, ErrorKind, Result, World};
use std::any::TypeId;
use std::mem::{ManuallyDrop, MaybeUninit};

/// The most rows that a batch makes room for on its iterator's word alone.
const MAX_TRUSTED_LEN: usize = 1 << 24;

/// The size up to which a value is written word by word.
const MAX_IN_WORDS: usize = 28;

/// A component, or a tuple of bundles. If a type occurs twice, the later value counts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    note = "put `#[derive(Component)]` on the type"
)]
pub trait Bundle: Parts {}

impl<B: Parts> Bundle for B {}

/// How a bundle comes apart. Other crates can't name this, so can't implement it.
pub trait Parts: Sized + Send + Sync + 'static {
    /// The start of each part's column.
    #[doc(hidden)]
    type Cursor: Copy;

    /// Registers each part's type, in order.
    #[doc(hidden)]
    fn register(world: &mut World, types: &mut Vec<TypeId>) -> Result<()>;

    #[doc(hidden)]
    fn cursor(next_column: &mut impl FnMut() -> *mut u8) -> Self::Cursor;

    /// # Safety
    /// The cursor has a column of each part's type that takes any room, with room for `row`.
    #[doc(hidden)]
    unsafe fn write(self, cursor: Self::Cursor, row: usize);

    #[doc(hidden)]
    fn into_values(self, values: &mut Vec<Value>);

    #[doc(hidden)]
    fn set_on(self, world: &mut World, entity: Entity) -> Result<()> {
        world.set_bundle(entity, self)
    }
}

impl<C: Component> Parts for C {
    type Cursor = *mut C;

    fn register(world: &mut World, types: &mut Vec<TypeId>) -> Result<()> {
        world.component::<C>().map(|_| types.push(TypeId::of::<C>()))
    }

    #[inline]
    fn cursor(next_column: &mut impl FnMut() -> *mut u8) -> *mut C {
        if size_of::<C>() == 0 { std::ptr::dangling_mut() } else { next_column().cast() }
    }

    #[inline]
    unsafe fn write(self, cursor: *mut C, row: usize) {
        // SAFETY: the caller's promise.
        unsafe { write_in_words(self, cursor.add(row)) }
    }

    fn into_values(self, values: &mut Vec<Value>) {
        values.push(Value::new(self));
    }

    #[inline]
    fn set_on(self, world: &mut World, entity: Entity) -> Result<()> {
        world.set_component(entity, self)
    }
}

/// [`std::ptr::write`]. The compiler keeps words in registers, where it takes a small struct through the stack.
///
/// # Safety
/// As for that.
#[inline(always)]
unsafe fn write_in_words<C>(value: C, to: *mut C) {
    let size = size_of::<C>();
    if size > MAX_IN_WORDS || size.is_power_of_two() || !size.is_multiple_of(4) {
        // SAFETY: the caller's promise.
        return unsafe { to.write(value) };
    }
    let value = ManuallyDrop::new(value);
    let (from, to) =
        (std::ptr::from_ref(&value).cast::<MaybeUninit<u64>>(), to.cast::<MaybeUninit<u64>>());
    // SAFETY: the caller's promise. The words cover the value, and `MaybeUninit` carries padding and pointers.
    unsafe {
        (0..size / 8).for_each(|at| to.add(at).write_unaligned(from.add(at).read_unaligned()));
        if !size.is_multiple_of(8) {
            let rest = from.add(size / 8).cast::<MaybeUninit<u32>>().read_unaligned();
            to.add(size / 8).cast::<MaybeUninit<u32>>().write_unaligned(rest);
        }
    }
}

macro_rules! tuple_parts {
    ($($part:ident $at:tt)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($part: Bundle),*> Parts for ($($part,)*) {
            type Cursor = ($($part::Cursor,)*);

            fn register(world: &mut World, types: &mut Vec<TypeId>) -> Result<()> {
                $($part::register(world, types)?;)*
                Ok(())
            }

            #[inline]
            fn cursor(next_column: &mut impl FnMut() -> *mut u8) -> Self::Cursor {
                ($($part::cursor(next_column),)*)
            }

            #[inline]
            unsafe fn write(self, cursor: Self::Cursor, row: usize) {
                // SAFETY: the caller's promise.
                unsafe { $(self.$at.write(cursor.$at, row);)* }
            }

            fn into_values(self, values: &mut Vec<Value>) {
                $(self.$at.into_values(values);)*
            }
        }
    };
}

crate::tuples::for_each_tuple!(tuple_parts);

/// The table of one bundle type, for bundles that are spawned with no more ado.
pub(super) struct Plan {
    /// None if they need more: side stores, traits or callbacks.
    pub(super) table: Option<TableIdx>,
    /// The column of each part that takes any room.
    pub(super) columns: Box<[u32]>,
}

impl Plan {
    #[inline]
    fn cursor<B: Bundle>(&self, table: &Table) -> B::Cursor {
        let mut columns = self.columns.iter();
        // SAFETY: the plan has a column of its table for each part that asks for one.
        B::cursor(&mut || unsafe {
            table.columns.get_unchecked(*columns.next().unwrap_unchecked() as usize).1.cell(0)
        })
    }
}

/// Counts the rows written so far, and makes entities of them even if the iterator panics.
struct Batch<'a> {
    records: &'a mut Records,
    allocator: &'a mut Allocator,
    at: TableIdx,
    table: &'a mut Table,
    end: usize,
}

impl Drop for Batch<'_> {
    #[inline]
    fn drop(&mut self) {
        give_handles(self.records, self.allocator, self.at, self.table, self.end);
    }
}

/// Makes entities of a table's initialised rows up to `end`.
fn give_handles(
    records: &mut Records,
    from: &mut Allocator,
    at: TableIdx,
    table: &mut Table,
    end: usize,
) {
    let next = |table: &Table| Location { table: at, row: table.entities.len() as u32 };
    table.version += 1;
    while table.entities.len() < end && from.has_freed() {
        let entity = from.take();
        records.occupy(entity, next(table));
        table.entities.push(entity);
    }
    let fresh = from.take_fresh(end - table.entities.len());
    records.occupy_fresh(fresh.clone(), next(table));
    table.entities.extend(fresh.map(|index| Entity::new(index, 0)));
}

impl Store {
    /// Whether bundles of this type can be spawned directly; unknown until [`Store::plan_bundle`].
    #[inline]
    pub(crate) fn spawns_directly<B: Bundle>(&self) -> Option<bool> {
        self.bundles.get(TypeId::of::<B>()).map(|plan| plan.table.is_some())
    }

    /// Registers a bundle's types, and works out how to spawn it.
    #[cold]
    pub(crate) fn plan_bundle<B: Bundle>(world: &mut World) -> Result<()> {
        let mut types = Vec::new();
        B::register(world, &mut types)?;
        // Only now, since registering one runs jobs, which may unload another or replace the world.
        let infos = types.into_iter().map(|ty| Some(world.registered(ty)?.info));
        let Some(infos) = infos.collect() else {
            return Err(Error::new(ErrorKind::Dead, "a type went while its bundle was registered"));
        };
        let plan = world.store.plan_for(infos);
        world.store.bundles.insert(TypeId::of::<B>(), plan);
        Ok(())
    }

    /// A Rust type's component keeps that type, and plans go when it does, so its columns fit the parts.
    fn plan_for(&mut self, infos: Vec<InfoIdx>) -> Plan {
        let special = Traits::SIDE_STORED | Traits::ENTANGLED | Traits::RESTRICTED;
        let is_direct = |(at, &info): (usize, &InfoIdx)| {
            !self.info(info).has(special) && !infos[..at].contains(&info)
        };
        let is_direct = infos.iter().enumerate().all(is_direct);
        let table = is_direct.then(|| self.find_or_make_table(false, infos.clone()));
        let table = table.filter(|&table| !self.table(table).is(TableFlags::LISTENED));
        let columns = table.iter().map(|&table| self.table(table)).flat_map(|table| {
            let columns = infos.iter().filter_map(|&info| table.column_index(info));
            columns.filter(|&column| table.columns[column as usize].1.ty().layout().size() > 0)
        });
        Plan { table, columns: columns.collect() }
    }

    /// Spawns a simulated entity if the bundle [can be spawned directly](Store::spawns_directly).
    #[inline(always)]
    pub(crate) fn spawn_directly<B: Bundle>(
        &mut self,
        bundle: B,
        handle: impl FnOnce() -> Entity,
    ) -> Result<Entity, B> {
        let Some(plan @ &Plan { table: Some(at), .. }) = self.bundles.get(TypeId::of::<B>()) else {
            return Err(bundle);
        };
        let (table, entity) = (&mut self.tables[at.0 as usize], handle());
        let row = table.reserve(1);
        self.version += 1;
        self.records.occupy(entity, Location { table: at, row: row as u32 });
        // SAFETY: there is room, and the plan was made for `B`, whose parts are the table's ids.
        unsafe {
            bundle.write(plan.cursor::<B>(table), row);
            table.push(entity);
        }
        Ok(entity)
    }

    /// Makes room for bundles that can be spawned directly.
    pub(crate) fn reserve_rows<B: Bundle>(&mut self, additional: usize) {
        if let Some(at) = self.bundles.get(TypeId::of::<B>()).and_then(|plan| plan.table) {
            self.tables[at.0 as usize].reserve(additional);
            self.version += 1;
        }
    }

    /// Spawns bundles that [can be spawned directly](Store::spawns_directly).
    pub(crate) fn spawn_batch_directly<B: Bundle, I: Iterator<Item = B>>(
        &mut self,
        bundles: I,
        allocator: &mut Allocator,
    ) -> &[Entity] {
        let plan = self.bundles.get(TypeId::of::<B>()).expect("the bundle was planned");
        let at = plan.table.expect("the bundle can be spawned directly");
        self.version += 1;
        let table = &mut self.tables[at.0 as usize];
        let promised = bundles.size_hint().0;
        let start = table.reserve(promised.min(MAX_TRUSTED_LEN));
        let (mut cursor, mut capacity) = (plan.cursor::<B>(table), table.capacity);
        let mut batch = Batch { records: &mut self.records, allocator, at, table, end: start };
        // Where the iterator is known to keep its promise, the compiler drops the check for room.
        let mut fill = std::convert::identity(
            #[inline(always)]
            |room: usize, bundles: I| {
                bundles.enumerate().for_each(|(at, bundle)| {
                    if at >= room && start + at == capacity {
                        capacity = (capacity * 2).max(4);
                        batch.table.set_capacity(capacity);
                        cursor = plan.cursor::<B>(batch.table);
                    }
                    // SAFETY: there is room, and the plan was made for `B`.
                    unsafe { bundle.write(cursor, start + at) };
                    batch.end = start + at + 1;
                });
            },
        );
        if promised <= MAX_TRUSTED_LEN {
            fill(promised, bundles)
        } else {
            fill(0, bundles)
        }
        drop(batch);
        &self.table(at).entities[start..]
    }
}
