//! Vectors: Rust's `Vec`, and its counterpart for elements of a run-time type.

use super::kind::Shape;
use super::lifecycle::{clone_run, default_run, drop_run};
use super::{Reflect, Type, Value, ValueMut};
use crate::{Error, ErrorKind, Result};
use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem;
use std::sync::{Arc, OnceLock};

/// The element type of a vector type, and how its values are kept.
#[derive(Clone)]
pub(super) struct List(Arc<dyn Buffer>);

/// The memory of a vector. Each `list` is the address of one, valid for what the method does.
pub(super) trait Buffer: Send + Sync {
    fn element(&self) -> &Type;
    unsafe fn write_empty(&self, list: *mut u8);
    /// The first element, and the length.
    unsafe fn elements(&self, list: *const u8) -> (*const u8, usize);
    /// Makes room for `capacity` elements in all, and gives the first.
    unsafe fn reserve(&self, list: *mut u8, capacity: usize) -> *mut u8;
    unsafe fn set_len(&self, list: *mut u8, len: usize);
    unsafe fn drop_value(&self, list: *mut u8);
}

/// The element type is found late, since it may be the struct that holds this vector.
struct RustVec<T>(OnceLock<Type>, PhantomData<T>);

impl<T: Reflect> Buffer for RustVec<T> {
    fn element(&self) -> &Type {
        self.0.get_or_init(Type::of::<T>)
    }

    unsafe fn write_empty(&self, list: *mut u8) {
        // SAFETY: `list` is room for a `Vec<T>`.
        unsafe { list.cast::<Vec<T>>().write(Vec::new()) }
    }

    unsafe fn elements(&self, list: *const u8) -> (*const u8, usize) {
        // SAFETY: `list` is a `Vec<T>`.
        let list = unsafe { &*list.cast::<Vec<T>>() };
        (list.as_ptr().cast(), list.len())
    }

    unsafe fn reserve(&self, list: *mut u8, capacity: usize) -> *mut u8 {
        // SAFETY: `list` is a `Vec<T>` that the caller may change.
        let list = unsafe { &mut *list.cast::<Vec<T>>() };
        list.reserve(capacity.saturating_sub(list.len()));
        list.as_mut_ptr().cast()
    }

    unsafe fn set_len(&self, list: *mut u8, len: usize) {
        // SAFETY: `list` is a `Vec<T>` with `len` initialised elements.
        unsafe { (*list.cast::<Vec<T>>()).set_len(len) }
    }

    unsafe fn drop_value(&self, list: *mut u8) {
        // SAFETY: `list` is a `Vec<T>` that is not used again.
        unsafe { list.cast::<Vec<T>>().drop_in_place() }
    }
}

/// A value of a run-time vector type. Dropping it frees the memory, but not the elements.
struct RawVec {
    data: *mut u8,
    len: usize,
    allocated: Layout,
}

impl Drop for RawVec {
    fn drop(&mut self) {
        if self.allocated.size() > 0 {
            // SAFETY: `data` was allocated with this layout.
            unsafe { alloc::dealloc(self.data, self.allocated) }
        }
    }
}

/// Allocates, or for size 0 gives an aligned address.
pub(super) fn allocate(layout: Layout) -> *mut u8 {
    if layout.size() == 0 {
        return std::ptr::without_provenance_mut(layout.align());
    }
    // SAFETY: the size is not 0.
    let data = unsafe { alloc::alloc(layout) };
    if data.is_null() {
        alloc::handle_alloc_error(layout);
    }
    data
}

impl RawVec {
    fn with_room(bytes: usize, element: &Type) -> Self {
        let allocated = Layout::from_size_align(bytes, element.layout().align())
            .expect("vectors are limited in size");
        Self { data: allocate(allocated), len: 0, allocated }
    }
}

struct RunTimeVec(Type);

impl Buffer for RunTimeVec {
    fn element(&self) -> &Type {
        &self.0
    }

    unsafe fn write_empty(&self, list: *mut u8) {
        // SAFETY: `list` is room for a `RawVec`.
        unsafe { list.cast::<RawVec>().write(RawVec::with_room(0, &self.0)) }
    }

    unsafe fn elements(&self, list: *const u8) -> (*const u8, usize) {
        // SAFETY: `list` is a `RawVec`.
        let list = unsafe { &*list.cast::<RawVec>() };
        (list.data, list.len)
    }

    unsafe fn reserve(&self, list: *mut u8, capacity: usize) -> *mut u8 {
        // SAFETY: `list` is a `RawVec` that the caller may change.
        let list = unsafe { &mut *list.cast::<RawVec>() };
        let size = self.0.layout().size();
        if capacity * size > list.allocated.size() {
            let doubled = (list.allocated.size() * 2).min(Value::MAX_VECTOR_SIZE);
            let mut grown = RawVec::with_room(doubled.max(capacity * size), &self.0);
            // SAFETY: the new memory is larger, and the old is freed without dropping elements.
            unsafe { grown.data.copy_from_nonoverlapping(list.data, list.len * size) };
            grown.len = list.len;
            *list = grown;
        }
        list.data
    }

    unsafe fn set_len(&self, list: *mut u8, len: usize) {
        // SAFETY: `list` is a `RawVec` with `len` initialised elements.
        unsafe { (*list.cast::<RawVec>()).len = len }
    }

    unsafe fn drop_value(&self, list: *mut u8) {
        // SAFETY: `list` is a `RawVec` that is not used again, nor are its elements.
        unsafe {
            let list = list.cast::<RawVec>().read();
            drop_run(&self.0, list.data, list.len);
        }
    }
}

impl std::ops::Deref for List {
    type Target = dyn Buffer;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl List {
    pub(super) const RUN_TIME_LAYOUT: Layout = Layout::new::<RawVec>();

    pub(super) fn rust<T: Reflect>() -> Self {
        Self(Arc::new(RustVec::<T>(OnceLock::new(), PhantomData)))
    }

    pub(super) fn run_time(element: Type) -> Self {
        Self(Arc::new(RunTimeVec(element)))
    }

    /// # Safety
    /// As for [`Type::clone_value`].
    pub(super) unsafe fn clone_value(&self, src: *const u8, dst: *mut u8) {
        struct FreeOnPanic<'a>(&'a List, *mut u8);
        impl Drop for FreeOnPanic<'_> {
            fn drop(&mut self) {
                // SAFETY: the vector is valid and empty, and its owner takes it for uninitialised.
                unsafe { self.0.drop_value(self.1) }
            }
        }
        // SAFETY: the caller's promise; the length is set once the elements are there.
        unsafe {
            let (elements, len) = self.elements(src);
            self.write_empty(dst);
            let guard = FreeOnPanic(self, dst);
            clone_run(self.element(), elements, self.reserve(dst, len), len);
            self.set_len(dst, len);
            mem::forget(guard);
        }
    }
}

impl Value {
    /// The most bytes, and the most scalars, that reflection lets one vector grow to.
    pub const MAX_VECTOR_SIZE: usize = 1 << 28;
}

impl<'a> ValueMut<'a> {
    /// Cuts a vector off, or fills it up with default values.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        self.reborrow().unboxed().resize_unboxed(len)
    }

    fn resize_unboxed(self, len: usize) -> Result<()> {
        let list = self.list_with_room(len)?;
        let (element, old) = (list.element(), self.as_ref().len());
        if len > old && !element.has_default() {
            return Err(element.error("has no default value"));
        }
        // SAFETY: this is such a vector, borrowed exclusively. Its length never covers elements
        // that are not yet made or already dropped.
        unsafe {
            let tail = list.reserve(self.ptr, len).add(old.min(len) * element.layout().size());
            if len > old {
                default_run(element, tail, len - old);
                list.set_len(self.ptr, len);
            } else {
                list.set_len(self.ptr, len);
                drop_run(element, tail, old - len);
            }
        }
        Ok(())
    }

    /// Appends an element to a vector.
    pub fn push(&mut self, value: Value) -> Result<()> {
        self.reborrow().unboxed().push_unboxed(value)
    }

    fn push_unboxed(self, value: Value) -> Result<()> {
        let len = self.as_ref().len();
        let list = self.list_with_room(len.saturating_add(1))?;
        list.element().expect(value.ty())?;
        // SAFETY: this is such a vector, borrowed exclusively, and the value is of its element type.
        unsafe {
            let end = list.reserve(self.ptr, len + 1).add(len * list.element().layout().size());
            value.move_to(end);
            list.set_len(self.ptr, len + 1);
        }
        Ok(())
    }

    fn list_with_room(&self, len: usize) -> Result<&'a List> {
        let Shape::Vector(list) = &self.ty.inner().shape else {
            return Err(self.ty.error("is not a vector"));
        };
        let each = list.element().layout().size().max(list.element().inner().leaves);
        let most = (Value::MAX_VECTOR_SIZE / each).max(self.as_ref().len());
        if len > most {
            let message = format!("{} can't have {len} elements; the limit is {most}", self.ty);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(list)
    }
}
