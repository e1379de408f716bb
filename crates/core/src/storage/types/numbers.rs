//! One numeric member of values that lie side by side.

use super::kind::Shape;
use super::{Primitive, Scalar, ValueRef};

/// One member of a component down the rows of a table, from [`World::numbers`](crate::World::numbers).
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Numbers<'a> {
    first: ValueRef<'a>,
    stride: usize,
    rows: usize,
    is_f32: bool,
}

impl<'a> Numbers<'a> {
    /// # Safety
    /// `rows` values of its type start at `value`, `stride` bytes apart, and all are borrowed for `'a`.
    pub(in crate::storage) unsafe fn new(
        value: ValueRef<'a>,
        member: usize,
        (stride, rows): (usize, usize),
    ) -> Option<Self> {
        // Only a struct has its members at the same place in each value.
        let Shape::Struct { .. } = value.ty.inner().shape else { return None };
        let first = value.member_at(member).ok()?;
        let is_f32 = matches!(first.ty.inner().shape, Shape::Primitive(Primitive::F32));
        Some(Self { first, stride, rows, is_f32 })
    }

    /// The number so many rows after the first. None past the last row, or if the member is no number.
    #[inline]
    pub fn get(&self, row: usize) -> Option<f64> {
        let ptr = (row < self.rows).then(|| self.first.ptr.wrapping_add(row * self.stride))?;
        if self.is_f32 {
            // SAFETY: the row is one of those borrowed, and its member is an `f32`.
            return Some(unsafe { *ptr.cast::<f32>() }.into());
        }
        widen(ValueRef { ptr, ..self.first })
    }
}

/// Out of line, so that the usual case is small enough to inline.
#[inline(never)]
fn widen(value: ValueRef<'_>) -> Option<f64> {
    match value.scalar()? {
        Scalar::Float(number) => Some(number),
        Scalar::Int(number) => Some(number as f64),
        _ => None,
    }
}
