//! The parameters that a system has apart from the entities: private state and messages.

use super::params::{Claim, Context, Needs, Param, Sealed, SharedParam};
use crate::{Message, Reflect, Result, Type, World};
use std::any::TypeId;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// Where a parameter's value is for this run, and the place of its channel if it has one.
pub struct Found<T: ?Sized> {
    pub(super) value: Option<NonNull<T>>,
    channel: usize,
}

// SAFETY: the address is found anew for each run, and followed only in it. A parameter that several
// threads share reads a `Sync` value; any other stays on the thread that found it.
unsafe impl<T: ?Sized> Send for Found<T> {}
// SAFETY: as above.
unsafe impl<T: ?Sized> Sync for Found<T> {}

impl<T: ?Sized> Found<T> {
    pub(super) fn new(channel: usize) -> Self {
        Self { value: None, channel }
    }

    #[inline(always)]
    pub(super) fn get(&self) -> NonNull<T> {
        self.value.expect("a parameter is found before its system runs")
    }
}

/// A value that a system keeps from one run to the next, and that starts as the default.
///
/// Unlike a captured variable, it is part of the simulation: snapshots, saves and digests hold it.
pub struct Private<'a, T>(&'a mut T);

impl<T> Deref for Private<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> DerefMut for Private<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0
    }
}

impl<T: Reflect> Sealed for Private<'_, T> {}

impl<T: Reflect> Param for Private<'_, T> {
    type Item<'a> = Private<'a, T>;
    type State = Found<T>;

    fn init(_: &mut World) -> Result<Found<T>> {
        Ok(Found::new(0))
    }

    fn needs(needs: &mut Needs) {
        let (ty, hint) = (Type::of::<T>(), "; put both values in one struct");
        needs.claims.push(Claim::new::<Private<'static, T>>("Private", ty.name(), hint));
        needs.uses.private.push(ty);
    }

    #[inline]
    fn start(found: &mut Found<T>, world: &mut World) {
        found.value = world.schedule.private.get_mut(world.flush.system).map(NonNull::from);
    }

    #[inline(always)]
    unsafe fn item<'a>(found: &'a Found<T>, _: &mut Context<'a>) -> Private<'a, T> {
        // SAFETY: only this parameter of this system claims the value, and nothing else runs.
        Private(unsafe { found.get().as_mut() })
    }
}

/// The messages of one type that a system has not seen yet, oldest first, as a slice.
///
/// They count as seen once the system has run, whether it looked or not. A system over rows gets the
/// same ones for each row.
pub struct Reader<'a, T>(&'a [T]);

impl<T> Deref for Reader<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<'a, T> IntoIterator for Reader<'a, T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// Writes messages of one type, for each system that has a [`Reader`] of them.
pub struct Writer<'a, T>(&'a mut Vec<T>);

impl<T> Writer<'_, T> {
    /// Adds a message.
    #[inline]
    pub fn write(&mut self, message: T) {
        self.0.push(message);
    }

    /// Adds several.
    #[inline]
    pub fn write_all(&mut self, messages: impl IntoIterator<Item = T>) {
        self.0.extend(messages);
    }
}

fn claim_channel<T: Message>(needs: &mut Needs) {
    let hint = "; to read and write them, use `Commands::write_message`";
    let name = format!("the messages {}", Type::of::<T>().name());
    needs.claims.push(Claim { key: TypeId::of::<Writer<'static, T>>(), name, hint });
}

impl<T: Message> Sealed for Reader<'_, T> {}
// SAFETY: it only reads, and messages are `Sync`.
unsafe impl<T: Message> SharedParam for Reader<'_, T> {}

impl<T: Message> Param for Reader<'_, T> {
    type Item<'a> = Reader<'a, T>;
    type State = Found<[T]>;

    fn init(world: &mut World) -> Result<Found<[T]>> {
        world.schedule.channels.open::<T>().map(Found::new)
    }

    fn needs(needs: &mut Needs) {
        claim_channel::<T>(needs);
        needs.uses.reads.push(Type::of::<T>());
    }

    #[inline]
    fn start(found: &mut Found<[T]>, world: &mut World) {
        found.value =
            Some(world.schedule.channels.at(found.channel).read(world.flush.system).into());
    }

    #[inline(always)]
    unsafe fn item<'a>(found: &'a Found<[T]>, _: &mut Context<'a>) -> Reader<'a, T> {
        // SAFETY: only this parameter claims the channel, and nothing else runs.
        Reader(unsafe { found.get().as_ref() })
    }
}

impl<T: Message> Sealed for Writer<'_, T> {}

impl<T: Message> Param for Writer<'_, T> {
    type Item<'a> = Writer<'a, T>;
    type State = Found<Vec<T>>;

    fn init(world: &mut World) -> Result<Found<Vec<T>>> {
        world.schedule.channels.open::<T>().map(Found::new)
    }

    fn needs(needs: &mut Needs) {
        claim_channel::<T>(needs);
    }

    #[inline]
    fn start(found: &mut Found<Vec<T>>, world: &mut World) {
        found.value = Some((&mut world.schedule.channels.at(found.channel).messages).into());
    }

    #[inline(always)]
    unsafe fn item<'a>(found: &'a Found<Vec<T>>, _: &mut Context<'a>) -> Writer<'a, T> {
        // SAFETY: only this parameter claims the channel, and nothing else runs.
        Writer(unsafe { found.get().as_mut() })
    }
}
