//! Arrays of one type that is known only at run time.

use super::stamps::Stamp;
use super::types::{Type, Value, ValueRef};
use crate::{Error, ErrorKind, Result};
use std::alloc::{self, Layout};
use std::any::{Any, TypeId};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{self, NonNull};

/// Holds the first panic of a user's callback, `Clone` or `Drop` until the world is whole again.
#[derive(Default)]
pub(crate) struct Caught(Option<Box<dyn Any + Send>>);

// SAFETY: no method that takes `&self` looks into the payload.
unsafe impl Sync for Caught {}

impl Caught {
    #[inline]
    pub(crate) fn run<R>(&mut self, user_code: impl FnOnce() -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(user_code)).map_err(|panic| self.keep(panic)).ok()
    }

    #[cold]
    pub(crate) fn keep(&mut self, panic: Box<dyn Any + Send>) {
        if self.0.is_none() {
            return self.0 = Some(panic);
        }
        // A payload's own drop may panic, while rows are half moved.
        _ = catch_unwind(AssertUnwindSafe(|| drop(panic))).map_err(std::mem::forget);
    }

    #[inline]
    pub(crate) fn absorb(&mut self, later: Self) {
        later.0.into_iter().for_each(|panic| self.keep(panic));
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Lets the panic go on, unless the thread is unwinding already.
    pub(crate) fn resume(&mut self) {
        if let Some(panic) = self.0.take()
            && !std::thread::panicking()
        {
            std::panic::resume_unwind(panic);
        }
    }
}

/// A value on its way into storage.
///
/// # Safety
/// If `is(ty)`, `move_to` must initialise a value of `ty`, and must not panic.
pub(crate) unsafe trait Incoming {
    fn is(&self, ty: &Type) -> bool;

    /// # Safety
    /// `cell` is valid for writing a value of a type for which `is` holds.
    unsafe fn move_to(self, cell: *mut u8);
}

/// A value whose type is known at compile time.
pub(crate) struct Typed<T>(pub(crate) T);

// SAFETY: `Type::is` guarantees the layout and the drop function of `T`.
unsafe impl<T: 'static> Incoming for Typed<T> {
    #[inline]
    fn is(&self, ty: &Type) -> bool {
        ty.is::<T>()
    }

    #[inline]
    unsafe fn move_to(self, cell: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { cell.cast::<T>().write(self.0) }
    }
}

// SAFETY: a `Value` holds a value of its type.
unsafe impl Incoming for Value {
    #[inline]
    fn is(&self, ty: &Type) -> bool {
        self.ty() == ty
    }

    #[inline]
    unsafe fn move_to(self, cell: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { Value::move_to(self, cell) }
    }
}

/// Room for values of one type. Its owner knows which cells are initialised, and drops them.
pub(super) struct Column {
    data: NonNull<u8>,
    size: usize,
    capacity: usize,
    needs_drop: bool,
    pub(super) is_copy: bool,
    pub(super) written: Stamp,
    /// The Rust type that `ty` describes, at hand; or [`NoHost`].
    host: TypeId,
    ty: Type,
}

/// No value can have this type, and no other module can name it.
enum NoHost {}

// SAFETY: values of every `Type` are `Send` and `Sync`, and the column owns its allocation.
unsafe impl Send for Column {}
// SAFETY: as above.
unsafe impl Sync for Column {}

impl Column {
    pub(super) fn new(ty: Type) -> Self {
        let (size, needs_drop) = (ty.layout().size(), ty.needs_drop());
        let (is_copy, written) = (ty.is_copy(), Stamp::default());
        let (data, host) = (dangling(&ty), ty.host_id().unwrap_or(TypeId::of::<NoHost>()));
        Self { data, size, capacity: 0, needs_drop, is_copy, written, host, ty }
    }

    /// The address of the first cell, if the values are `T`s.
    #[inline(always)]
    pub(super) fn cells<T: 'static>(&self) -> Option<*mut T> {
        (self.host == TypeId::of::<T>()).then(|| self.data.as_ptr().cast())
    }

    #[inline]
    pub(super) fn ty(&self) -> &Type {
        &self.ty
    }

    /// The address of a cell, which is valid if `row` is below the capacity.
    #[inline]
    pub(super) fn cell(&self, row: usize) -> *mut u8 {
        self.data.as_ptr().wrapping_add(row * self.size)
    }

    fn layout(&self, capacity: usize) -> Layout {
        let bytes = self.size.checked_mul(capacity);
        let layout = bytes.and_then(|n| Layout::from_size_align(n, self.ty.layout().align()).ok());
        layout.expect("a column outgrew the address space")
    }

    /// Keeps the bytes of the cells that still fit.
    pub(super) fn set_capacity(&mut self, capacity: usize) {
        let (old, new) = (self.layout(self.capacity), self.layout(capacity));
        // SAFETY: `data` was allocated with `old` unless that is empty, and no call gets size 0.
        let data = unsafe {
            match (old.size(), new.size()) {
                (0, 0) => self.data.as_ptr(),
                (0, _) => alloc::alloc(new),
                (_, 0) => {
                    alloc::dealloc(self.data.as_ptr(), old);
                    dangling(&self.ty).as_ptr()
                }
                (_, size) => alloc::realloc(self.data.as_ptr(), old, size),
            }
        };
        self.data = NonNull::new(data).unwrap_or_else(|| alloc::handle_alloc_error(new));
        self.capacity = capacity;
    }

    /// Copies the bytes of one value into a cell, forgetting what the cell held.
    ///
    /// # Safety
    /// `row` is below the capacity, and `from` points at a value of this type.
    #[inline(always)]
    pub(super) unsafe fn copy_in(&self, row: usize, from: *const u8) {
        // SAFETY: the caller's promise.
        unsafe { copy_value(from, self.cell(row), self.size) }
    }

    /// Copies the bytes of one cell to another column, and those of the `last` into its place.
    ///
    /// # Safety
    /// Both have the same type, and each row is below its column's capacity.
    #[inline(always)]
    pub(super) unsafe fn shift(&self, row: usize, last: usize, other: &Self, new_row: usize) {
        let to = other.data.as_ptr().wrapping_add(new_row * self.size);
        // SAFETY: the caller's promise.
        unsafe { shift_value(self.cell(last), self.cell(row), to, self.size) }
    }

    /// [`Column::shift`] for several rows in turn, after which `kept` are left. Their values go to consecutive
    /// cells, or are forgotten.
    ///
    /// # Safety
    /// Each row is among those that are left when its turn comes, and `to` has room for all.
    #[inline]
    pub(super) unsafe fn shift_all(&self, rows: &[u32], kept: usize, to: Option<*mut u8>) {
        let (cells, size) = (self.cell(0), self.size);
        for (at, &row) in rows.iter().enumerate() {
            // SAFETY: the caller's promise.
            unsafe {
                let last = cells.add((kept + rows.len() - 1 - at) * size);
                let hole = cells.add(row as usize * size);
                match to {
                    Some(to) => shift_value(last, hole, to.add(at * size), size),
                    None => copy_value(last, hole, size),
                }
            }
        }
    }

    /// Copies the bytes of some cells of another column into those from `start` on.
    ///
    /// # Safety
    /// Both have the same type, and room for those cells.
    #[inline]
    pub(super) unsafe fn gather(&self, start: usize, from: &Self, rows: &[u32]) {
        let (from, to, size) = (from.cell(0), self.cell(start), self.size);
        for (at, &row) in rows.iter().enumerate() {
            // SAFETY: the caller's promise.
            unsafe { copy_value(from.add(row as usize * size), to.add(at * size), size) };
        }
    }

    /// # Safety
    /// The cells are initialised, and count as uninitialised afterwards.
    #[inline]
    pub(super) unsafe fn drop_cells(&self, rows: std::ops::Range<usize>, caught: &mut Caught) {
        if self.needs_drop {
            // SAFETY: the caller's promise.
            unsafe { self.run_drops(rows, caught) }
        }
    }

    #[inline(never)]
    unsafe fn run_drops(&self, rows: std::ops::Range<usize>, caught: &mut Caught) {
        // SAFETY: as for `drop_cells`.
        rows.for_each(|row| _ = caught.run(|| unsafe { self.ty.drop_value(self.cell(row)) }));
    }

    /// Copies the bytes of the first `len` cells of `from`.
    ///
    /// # Safety
    /// Both have the same type and room for `len` cells.
    pub(super) unsafe fn copy_cells(&mut self, from: &Self, len: usize) {
        // SAFETY: the caller's promise; distinct columns don't overlap.
        unsafe { ptr::copy_nonoverlapping(from.cell(0), self.cell(0), len * self.size) }
    }
}

/// # Safety
/// Both are valid for `size` bytes.
#[inline(always)]
pub(super) unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    /// Out of line, so that the loops around the others keep their registers.
    #[cold]
    #[inline(never)]
    unsafe fn whole(from: *const u8, to: *mut u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy(from, to, size) }
    }
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            8..=16 => copy_in_halves::<u64>(from, to, size),
            17..=32 => copy_in_halves::<u128>(from, to, size),
            4..8 => copy_in_halves::<u32>(from, to, size),
            _ => whole(from, to, size),
        }
    }
}

/// Copies a value out of a hole, and the last one into it.
///
/// # Safety
/// All three are valid for `size` bytes, and `to` is apart from the others.
#[inline(always)]
unsafe fn shift_value(last: *const u8, hole: *mut u8, to: *mut u8, size: usize) {
    #[inline(always)]
    unsafe fn in_halves<Block>(last: *const u8, hole: *mut u8, to: *mut u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            copy_in_halves::<Block>(hole, to, size);
            copy_in_halves::<Block>(last, hole, size);
        }
    }
    /// Out of line, so that the loops around the others keep their registers.
    #[cold]
    #[inline(never)]
    unsafe fn whole(last: *const u8, hole: *mut u8, to: *mut u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            ptr::copy_nonoverlapping(hole, to, size);
            ptr::copy(last, hole, size);
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        if size.wrapping_sub(8) <= 8 {
            in_halves::<u64>(last, hole, to, size);
        } else if size.wrapping_sub(4) < 4 {
            in_halves::<u32>(last, hole, to, size);
        } else if size.wrapping_sub(16) <= 16 {
            in_halves::<u128>(last, hole, to, size);
        } else {
            whole(last, hole, to, size);
        }
    }
}

/// Copies from one to two `Block`s' worth of bytes as two that may overlap, which spares a call to
/// `memmove`.
///
/// # Safety
/// Both are valid for `len` bytes.
#[inline(always)]
unsafe fn copy_in_halves<Block>(from: *const u8, to: *mut u8, len: usize) {
    let tail = len - size_of::<Block>();
    // SAFETY: the caller's promise. `MaybeUninit` carries padding and pointers unchanged.
    unsafe {
        let first = from.cast::<MaybeUninit<Block>>().read_unaligned();
        let second = from.add(tail).cast::<MaybeUninit<Block>>().read_unaligned();
        to.cast::<MaybeUninit<Block>>().write_unaligned(first);
        to.add(tail).cast::<MaybeUninit<Block>>().write_unaligned(second);
    }
}

fn dangling(ty: &Type) -> NonNull<u8> {
    NonNull::new(ptr::without_provenance_mut(ty.layout().align())).expect("alignments are not 0")
}

impl Drop for Column {
    fn drop(&mut self) {
        self.set_capacity(0);
    }
}

/// A vector of values of one type.
pub(super) struct Values {
    column: Column,
    len: usize,
}

impl Values {
    pub(super) fn new(ty: Type) -> Self {
        Self { column: Column::new(ty), len: 0 }
    }

    #[inline]
    pub(super) fn ty(&self) -> &Type {
        &self.column.ty
    }

    #[inline]
    pub(super) fn held(&self, at: usize) -> Held<'_> {
        assert!(at < self.len);
        // SAFETY: the first `len` cells are initialised.
        unsafe { Held::new(&self.column, at) }
    }

    #[inline]
    pub(super) fn push(&mut self, value: impl Incoming) {
        assert!(value.is(self.ty()), "the store holds {}", self.ty().name());
        if self.len == self.column.capacity {
            self.column.set_capacity((self.len * 2).max(1));
        }
        // SAFETY: the type was checked, and there is room.
        unsafe { value.move_to(self.column.cell(self.len)) };
        self.len += 1;
    }

    /// # Safety
    /// The bytes are those of values of the type, which is `Copy` and has a size.
    pub(super) unsafe fn extend_from_bytes(&mut self, bytes: &[u8]) {
        let (count, size) = (bytes.len() / self.column.size, self.column.size);
        self.column.set_capacity(self.column.capacity.max(self.len + count));
        // SAFETY: the caller's promise, and there is room.
        unsafe {
            self.column.cell(self.len).copy_from_nonoverlapping(bytes.as_ptr(), count * size)
        };
        self.len += count;
    }

    /// Removes a value, and moves the last one into its place.
    #[inline]
    pub(super) fn swap_remove(&mut self, at: usize, fate: &mut Fate<'_>) {
        assert!(at < self.len);
        self.len -= 1;
        // SAFETY: both cells are initialised, and the last one is now beyond `len`.
        unsafe {
            fate.dispose(&self.column, at);
            self.column.copy_in(at, self.column.cell(self.len));
        }
    }

    /// The same, for a value that needs no drop.
    #[inline(always)]
    pub(super) fn swap_forget(&mut self, at: usize) {
        assert!(at < self.len);
        self.len -= 1;
        // SAFETY: both cells are initialised, and the last one is now beyond `len`.
        unsafe { self.column.copy_in(at, self.column.cell(self.len)) };
    }

    pub(super) fn clear(&mut self, caught: &mut Caught) {
        let len = std::mem::take(&mut self.len);
        // SAFETY: those cells were initialised, and are now beyond `len`.
        unsafe { self.column.drop_cells(0..len, caught) }
    }

    /// Becomes a clone of the first `len` cells of a column.
    ///
    /// # Safety
    /// Those cells are initialised.
    pub(super) unsafe fn clone_cells(&mut self, from: &Column, len: usize) -> Result<()> {
        if len > 0 && !from.ty.has_clone() {
            let message = format!("{} can't be copied, since it is not Clone", from.ty.name());
            return Err(Error::new(ErrorKind::Type, message));
        }
        if from.needs_drop || self.ty() != from.ty() {
            *self = Self::new(from.ty.clone());
        }
        self.len = 0;
        if self.column.capacity < len {
            self.column.set_capacity(len + len / 8);
        }
        if from.ty.is_copy() {
            // SAFETY: the types are equal, and there is room.
            unsafe { self.column.copy_cells(from, len) };
            self.len = len;
        }
        while self.len < len {
            // SAFETY: the source is initialised, and the target is spare room of its type.
            unsafe { from.ty.clone_value(from.cell(self.len), self.column.cell(self.len)) };
            self.len += 1;
        }
        Ok(())
    }

    pub(super) fn copy_from(&mut self, from: &Self) -> Result<()> {
        // SAFETY: the first `len` cells are initialised.
        unsafe { self.clone_cells(&from.column, from.len) }
    }

    pub(super) fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::new(self.ty().clone());
        copy.copy_from(self).map(|()| copy)
    }

    /// Fills the first `len` cells of a column with copies of these values, which are `Copy`.
    pub(super) fn copy_into(&self, column: &mut Column, len: usize) {
        assert!(self.ty().is_copy());
        self.bytes_into(column, len);
    }

    /// Fills the first `len` cells of a column with these values.
    pub(super) fn move_into(mut self, column: &mut Column, len: usize) {
        self.bytes_into(column, len);
        self.len = 0;
    }

    fn bytes_into(&self, column: &mut Column, len: usize) {
        assert!(self.ty() == column.ty() && self.len == len && len <= column.capacity);
        // SAFETY: checked above.
        unsafe { column.copy_cells(&self.column, len) }
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        let mut caught = Caught::default();
        self.clear(&mut caught);
        caught.resume();
    }
}

/// What becomes of a value that leaves storage.
pub(crate) enum Fate<'a> {
    Dropped(&'a mut Caught),
    Taken(&'a mut Option<Value>),
}

impl Fate<'_> {
    /// # Safety
    /// The cell is initialised, and counts as uninitialised afterwards.
    #[inline]
    pub(super) unsafe fn dispose(&mut self, column: &Column, row: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Dropped(caught) => column.drop_cells(row..row + 1, caught),
                Self::Taken(into) => **into = Some(Value::read_from(&column.ty, column.cell(row))),
            }
        }
    }
}

/// An id that an entity holds, with its value if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Held<'a> {
    ty: Option<&'a Type>,
    cell: *mut u8,
}

impl<'a> Held<'a> {
    pub(crate) const TAG: Self = Self { ty: None, cell: ptr::null_mut() };

    /// # Safety
    /// The cell is initialised, and stays so while the column is borrowed.
    #[inline]
    pub(super) unsafe fn new(column: &'a Column, row: usize) -> Self {
        Self { ty: Some(&column.ty), cell: column.cell(row) }
    }

    #[inline]
    pub(crate) fn ty(self) -> Option<&'a Type> {
        self.ty
    }

    /// Where the value is, until the next structural change to its table or store.
    #[inline]
    pub(crate) fn cell(self) -> *mut u8 {
        self.cell
    }

    #[inline]
    pub(crate) fn value(self) -> Option<ValueRef<'a>> {
        // SAFETY: the cell holds a value of `ty` for as long as its owner is borrowed.
        self.ty.map(|ty| unsafe { ValueRef::from_raw(ty, self.cell) })
    }
}
