//! Making, cloning and dropping values in place.

use super::list::List;
use super::recipe::{Late, Maker, Recipe, Room};
use super::{Type, Value};
use std::{mem, ptr};

/// How one of the three operations is done.
#[derive(Clone, Copy)]
pub(super) enum Op<F> {
    Absent,
    /// Zero the bytes, copy the bytes, or drop nothing.
    Trivial,
    Host(F),
    ByParts,
}

pub(super) struct Lifecycle {
    pub(super) default: Op<unsafe fn(*mut u8)>,
    pub(super) clone: Op<unsafe fn(*const u8, *mut u8)>,
    pub(super) drop: Op<unsafe fn(*mut u8)>,
    pub(super) parts: Parts,
}

/// All that a value owns, whether or not reflection shows it.
pub(super) enum Parts {
    Fields(Vec<Part>),
    Repeat(Type, usize),
    List(List),
    /// Any other Rust type, which drops itself.
    Recipe(Recipe),
}

pub(super) struct Part {
    pub(super) offset: usize,
    pub(super) ty: Type,
    /// A clonable value of `ty` to start from.
    pub(super) default: Option<Value>,
    /// Makes a value of `ty` to start from.
    pub(super) maker: Option<Maker>,
}

impl Part {
    pub(super) fn new(offset: usize, ty: Type) -> Self {
        Self { offset, ty, default: None, maker: None }
    }

    fn is_preset(&self) -> bool {
        self.default.is_some() || self.maker.is_some()
    }
}

impl Lifecycle {
    /// For a type of which nothing is known but how to drop it.
    pub(super) fn bare<T>() -> Self {
        let drop = if mem::needs_drop::<T>() { Op::Host(drop_as::<T> as _) } else { Op::Trivial };
        Self { default: Op::Absent, clone: Op::Absent, drop, parts: Parts::Fields(Vec::new()) }
    }

    /// For bytes that start as zeroes.
    pub(super) fn plain() -> Self {
        Self { default: Op::Trivial, clone: Op::Trivial, ..Self::bare::<()>() }
    }

    /// For a type that is nothing but its parts.
    pub(super) fn of_parts(parts: Parts) -> Self {
        let types: Vec<(&Type, bool)> = match &parts {
            Parts::Fields(fields) => fields.iter().map(|f| (&f.ty, f.is_preset())).collect(),
            Parts::Repeat(element, _) => vec![(element, false)],
            Parts::List(_) | Parts::Recipe(_) => {
                return Self { default: Op::ByParts, clone: Op::ByParts, drop: Op::ByParts, parts };
            }
        };
        let zeroed = |ty: &Type| matches!(ty.inner().lifecycle.default, Op::Trivial);
        let default = if types.iter().all(|&(ty, preset)| !preset && zeroed(ty)) {
            Op::Trivial
        } else {
            Op::ByParts
        };
        let clone =
            if types.iter().all(|(ty, _)| ty.is_copy()) { Op::Trivial } else { Op::ByParts };
        let drop =
            if types.iter().any(|(ty, _)| ty.needs_drop()) { Op::ByParts } else { Op::Trivial };
        Self { default, clone, drop, parts }
    }
}

/// # Safety
/// `dst` is aligned and has room for a `T`.
pub(super) unsafe fn default_as<T: Default>(dst: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { dst.cast::<T>().write(T::default()) }
}

/// # Safety
/// `src` is a `T`, and `dst` is aligned and has room for one.
pub(super) unsafe fn clone_as<T: Clone>(src: *const u8, dst: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { dst.cast::<T>().write((*src.cast::<T>()).clone()) }
}

/// # Safety
/// `value` is a `T` that is not used again.
unsafe fn drop_as<T>(value: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe { value.cast::<T>().drop_in_place() }
}

impl Type {
    /// Writes the default value. If that panics, `dst` stays uninitialised.
    ///
    /// # Safety
    /// The type has a default, and `dst` is aligned, uninitialised room for one value.
    #[inline]
    pub(crate) unsafe fn write_default(&self, dst: *mut u8) {
        // SAFETY: the caller's promise; each operation was made for this type.
        unsafe {
            match self.inner().lifecycle.default {
                Op::Trivial => dst.write_bytes(0, self.layout().size()),
                Op::Host(default) => default(dst),
                Op::ByParts => self.inner().lifecycle.parts.write_default(dst),
                Op::Absent => unreachable!("{self} has no default"),
            }
        }
    }

    /// Writes a clone of `src`. If that panics, `dst` stays uninitialised.
    ///
    /// # Safety
    /// The type has a clone, `src` is a value of it, and `dst` is aligned, uninitialised room for
    /// another.
    #[inline]
    pub(crate) unsafe fn clone_value(&self, src: *const u8, dst: *mut u8) {
        // SAFETY: the caller's promise; each operation was made for this type.
        unsafe {
            match self.inner().lifecycle.clone {
                Op::Trivial => ptr::copy_nonoverlapping(src, dst, self.layout().size()),
                Op::Host(clone) => clone(src, dst),
                Op::ByParts => self.inner().lifecycle.parts.clone_value(src, dst),
                Op::Absent => unreachable!("{self} has no clone"),
            }
        }
    }

    /// Drops a value in place. It counts as dropped even if this panics.
    ///
    /// # Safety
    /// `value` is a value of this type that is not used again.
    #[inline]
    pub(crate) unsafe fn drop_value(&self, value: *mut u8) {
        // SAFETY: the caller's promise; each operation was made for this type.
        unsafe {
            match self.inner().lifecycle.drop {
                Op::Trivial | Op::Absent => {}
                Op::Host(drop) => drop(value),
                Op::ByParts => self.inner().lifecycle.parts.drop_value(value),
            }
        }
    }

    /// The types whose clones a clone of this one calls on.
    pub(super) fn cloned_parts(&self) -> Vec<&Type> {
        let lifecycle = &self.inner().lifecycle;
        match (&lifecycle.clone, &lifecycle.parts) {
            (Op::ByParts, Parts::Fields(fields)) => fields.iter().map(|part| &part.ty).collect(),
            (Op::ByParts, Parts::Repeat(element, _)) => vec![element],
            (Op::ByParts, Parts::List(list)) => vec![list.element()],
            (Op::ByParts, Parts::Recipe(recipe)) => recipe.cloned.iter().map(Late::get).collect(),
            _ => Vec::new(),
        }
    }

    /// The types whose defaults the default of this one calls on.
    pub(super) fn defaulted_parts(&self) -> Vec<&Type> {
        let lifecycle = &self.inner().lifecycle;
        match (&lifecycle.default, &lifecycle.parts) {
            (Op::ByParts, Parts::Fields(fields)) => {
                fields.iter().filter(|part| !part.is_preset()).map(|part| &part.ty).collect()
            }
            (Op::ByParts, Parts::Repeat(element, _)) => vec![element],
            (Op::ByParts, Parts::Recipe(recipe)) => {
                recipe.defaulted.iter().map(Late::get).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Each method has the contract of its namesake on [`Type`].
impl Parts {
    unsafe fn write_default(&self, dst: *mut u8) {
        // SAFETY: the parts lie within the value, and each has a default or a value to clone.
        unsafe {
            match self {
                Self::Fields(fields) => fill(dst, slots(fields), |i, ty, offset| {
                    match (&fields[i].default, &fields[i].maker) {
                        (Some(value), _) => ty.clone_value(value.as_ref().ptr, dst.add(offset)),
                        (None, Some(maker)) => maker(Room::new(dst.add(offset))),
                        (None, None) => ty.write_default(dst.add(offset)),
                    }
                }),
                Self::Repeat(element, count) => default_run(element, dst, *count),
                Self::List(list) => list.write_empty(dst),
                Self::Recipe(recipe) => (recipe.default)(Room::new(dst)),
            }
        }
    }

    unsafe fn clone_value(&self, src: *const u8, dst: *mut u8) {
        // SAFETY: the parts lie within both values, and each has a clone.
        unsafe {
            match self {
                Self::Fields(fields) => fill(dst, slots(fields), |_, ty, offset| {
                    ty.clone_value(src.add(offset), dst.add(offset));
                }),
                Self::Repeat(element, count) => clone_run(element, src, dst, *count),
                Self::List(list) => list.clone_value(src, dst),
                Self::Recipe(recipe) => (recipe.clone)(src, Room::new(dst)),
            }
        }
    }

    unsafe fn drop_value(&self, value: *mut u8) {
        // SAFETY: the parts lie within the value, and go with it.
        unsafe {
            match self {
                Self::Fields(fields) => drop_slots(value, slots(fields)),
                Self::Repeat(element, count) => drop_run(element, value, *count),
                Self::List(list) => list.drop_value(value),
                Self::Recipe(_) => {}
            }
        }
    }
}

/// A type, and the offset of a value of it.
type Slot<'a> = (&'a Type, usize);

fn slots(fields: &[Part]) -> impl Iterator<Item = Slot<'_>> + Clone {
    fields.iter().map(|part| (&part.ty, part.offset))
}

fn run(element: &Type, count: usize) -> impl Iterator<Item = Slot<'_>> + Clone {
    (0..count).map(move |i| (element, i * element.layout().size()))
}

/// [`Type::write_default`] for `count` adjacent values.
pub(super) unsafe fn default_run(element: &Type, dst: *mut u8, count: usize) {
    // SAFETY: the caller's promise, for each value.
    unsafe { fill(dst, run(element, count), |_, ty, offset| ty.write_default(dst.add(offset))) }
}

/// [`Type::clone_value`] for `count` adjacent values.
pub(super) unsafe fn clone_run(element: &Type, src: *const u8, dst: *mut u8, count: usize) {
    // SAFETY: the caller's promise, for each value.
    unsafe {
        if element.is_copy() {
            return ptr::copy_nonoverlapping(src, dst, count * element.layout().size());
        }
        fill(dst, run(element, count), |_, ty, at| ty.clone_value(src.add(at), dst.add(at)));
    }
}

/// [`Type::drop_value`] for `count` adjacent values.
pub(super) unsafe fn drop_run(element: &Type, values: *mut u8, count: usize) {
    if element.needs_drop() {
        // SAFETY: the caller's promise, for each value.
        unsafe { drop_slots(values, run(element, count)) }
    }
}

/// Drops the first `count` of the slots left, when a panic unwinds past it.
struct Unwind<'a, I: Iterator<Item = Slot<'a>>> {
    base: *mut u8,
    slots: I,
    count: usize,
}

impl<'a, I: Iterator<Item = Slot<'a>>> Drop for Unwind<'a, I> {
    fn drop(&mut self) {
        for (ty, offset) in self.slots.by_ref().take(self.count) {
            // SAFETY: `fill` and `drop_slots` leave only initialised slots that nobody else drops.
            unsafe { ty.drop_value(self.base.add(offset)) }
        }
    }
}

/// Initialises all slots or, if `write` panics, none.
///
/// # Safety
/// `write` initialises the slot of `base` that it is given, unless it panics.
unsafe fn fill<'a>(
    base: *mut u8,
    slots: impl Iterator<Item = Slot<'a>> + Clone,
    mut write: impl FnMut(usize, &Type, usize),
) {
    let mut written = Unwind { base, slots: slots.clone(), count: 0 };
    for (ty, offset) in slots {
        write(written.count, ty, offset);
        written.count += 1;
    }
    written.count = 0;
}

/// Drops all slots, even if one of them panics.
///
/// # Safety
/// The slots of `base` are initialised, and not used again.
unsafe fn drop_slots<'a>(base: *mut u8, slots: impl Iterator<Item = Slot<'a>>) {
    let mut rest = Unwind { base, slots: slots.fuse(), count: usize::MAX };
    for (ty, offset) in rest.slots.by_ref() {
        // SAFETY: the caller's promise.
        unsafe { ty.drop_value(base.add(offset)) }
    }
}
