//! Packing many values at once, for types that are only numbers and handles at fixed places.

use super::kind::Shape;
use super::{Primitive, Scalar, Type, ValueMut, ValueRef};
use std::ops::Range;

/// Beyond this a plan would cost more than it saves.
const MAX_RUNS: usize = 1024;

/// Adjacent values of one type.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    first: ValueRef<'a>,
    len: usize,
}

impl<'a> Cells<'a> {
    /// # Safety
    /// There are `len` values of `ty` from `first` on, which nobody writes to during `'a`.
    pub(crate) unsafe fn from_raw(ty: &'a Type, first: *const u8, len: usize) -> Self {
        Self { first: ValueRef { ty, ptr: first }, len }
    }

    pub(crate) fn ty(self) -> &'a Type {
        self.first.ty
    }

    pub(crate) fn len(self) -> usize {
        self.len
    }

    fn at(self, row: usize) -> ValueRef<'a> {
        ValueRef { ptr: self.first.ptr.wrapping_add(row * self.ty().layout().size()), ..self.first }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = ValueRef<'a>> {
        (0..self.len).map(move |row| self.at(row))
    }

    pub(crate) fn chunks(self, rows: usize) -> impl Iterator<Item = Self> {
        (0..self.len)
            .step_by(rows)
            .map(move |row| Self { first: self.at(row), len: rows.min(self.len - row) })
    }
}

impl<'a> ValueRef<'a> {
    /// The elements of an array or vector.
    pub(crate) fn cells(self) -> Cells<'a> {
        let mut elements = self.elements();
        Cells { len: elements.len(), first: elements.next().unwrap_or(self) }
    }

    /// The value if it is an `f32`, with the bits that widening it could change.
    pub(crate) fn exact_f32(self) -> Option<f32> {
        let Self { ty, ptr } = self.unboxed();
        // SAFETY: the shape says what is stored.
        matches!(ty.inner().shape, Shape::Primitive(Primitive::F32)).then(|| unsafe { *ptr.cast() })
    }
}

impl ValueMut<'_> {
    /// Stores an `f32` with its bits, and returns whether the value is one.
    pub(crate) fn set_exact_f32(&mut self, float: f32) -> bool {
        let ValueMut { ty, ptr } = self.reborrow().unboxed();
        let is_f32 = matches!(ty.inner().shape, Shape::Primitive(Primitive::F32));
        // SAFETY: the shape says what is stored, and the view is exclusive.
        is_f32.then(|| unsafe { *ptr.cast() = float }).is_some()
    }
}

/// What a run of bytes holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leaf {
    Integer,
    Bool,
    F32,
    F64,
    Entity,
    /// One scalar that is stored otherwise than it is packed, such as a Rust enum.
    Indirect,
}

struct Run {
    leaf: Leaf,
    /// Where it starts in a value.
    offset: usize,
    /// Where it is in a packed row.
    packed: Range<usize>,
    ty: Type,
}

/// Where the bytes of a packed row are in a value. Padding and skipped members are not among them.
pub(crate) struct Flat {
    ty: Type,
    runs: Vec<Run>,
    width: usize,
    /// A value is its packed row.
    is_whole: bool,
}

impl Flat {
    pub(crate) fn of(ty: &Type) -> Option<Self> {
        let mut flat = Self { ty: ty.clone(), runs: Vec::new(), width: 0, is_whole: false };
        (ty.is_copy() && cfg!(target_endian = "little")).then(|| flat.add(ty, 0))??;
        flat.is_whole = flat.width == ty.layout().size()
            && flat
                .runs
                .iter()
                .all(|run| run.leaf != Leaf::Indirect && run.offset == run.packed.start);
        Some(flat)
    }

    fn add(&mut self, ty: &Type, offset: usize) -> Option<()> {
        // Widths are the primitives'. A newtype may be larger, by the padding of its `repr(align)`.
        let (leaf, width) = match &ty.inner().shape {
            Shape::Struct { members, .. } if !members.is_empty() => {
                return members.iter().try_for_each(|it| self.add(it.ty(), offset + it.offset()));
            }
            Shape::Array(element, count @ 1..) => {
                return (0..*count)
                    .try_for_each(|at| self.add(element, offset + at * element.layout().size()));
            }
            Shape::Enum {
                underlying: Primitive::Uptr | Primitive::Iptr,
                variants: Some(_),
                ..
            }
            | Shape::OptionalEntity => (Leaf::Indirect, 8),
            Shape::Enum { underlying, variants: Some(_), .. } => {
                (Leaf::Indirect, underlying.ty().layout().size())
            }
            Shape::Primitive(primitive)
            | Shape::Enum { underlying: primitive, .. }
            | Shape::Bitmask { underlying: primitive, .. } => match primitive {
                Primitive::Bool => (Leaf::Bool, 1),
                Primitive::F32 => (Leaf::F32, 4),
                Primitive::F64 => (Leaf::F64, 8),
                Primitive::Entity => (Leaf::Entity, 8),
                Primitive::Uptr | Primitive::Iptr if usize::BITS != 64 => (Leaf::Indirect, 8),
                Primitive::Char | Primitive::String | Primitive::Id => return None,
                _ => (Leaf::Integer, primitive.ty().layout().size()),
            },
            _ => return None,
        };
        let packed = self.width..self.width + width;
        self.width = packed.end;
        match self.runs.last_mut() {
            Some(last)
                if last.leaf == leaf
                    && leaf != Leaf::Indirect
                    && last.offset + last.packed.len() == offset =>
            {
                last.packed.end = packed.end;
            }
            _ => self.runs.push(Run { leaf, offset, packed, ty: ty.clone() }),
        }
        (self.runs.len() <= MAX_RUNS).then_some(())
    }

    /// The length of a packed row, which is not 0.
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// The packed rows of some values, if that is how they are stored.
    pub(crate) fn view<'a>(&self, cells: Cells<'a>) -> Option<&'a [u8]> {
        // SAFETY: such values have no padding, so each of their bytes is initialised.
        (self.is_whole && *cells.ty() == self.ty)
            .then(|| unsafe { std::slice::from_raw_parts(cells.first.ptr, cells.len * self.width) })
    }

    /// Appends the packed rows of some values of the type.
    pub(crate) fn pack(&self, cells: Cells<'_>, out: &mut Vec<u8>) {
        assert!(*cells.ty() == self.ty);
        if let Some(rows) = self.view(cells) {
            return out.extend_from_slice(rows);
        }
        let start = out.len();
        out.resize(start + cells.len * self.width, 0);
        for run in &self.runs {
            let from = cells.iter().map(|value| value.ptr.wrapping_add(run.offset));
            let pairs = from.zip(
                out[start..].chunks_exact_mut(self.width).map(|row| &mut row[run.packed.clone()]),
            );
            // SAFETY: each value has the run's scalars at its offset, without padding between them.
            unsafe {
                match (run.leaf, run.packed.len()) {
                    (Leaf::Indirect, len) => pairs.for_each(|(ptr, to)| {
                        let bits = match (ValueRef { ty: &run.ty, ptr }).scalar() {
                            Some(Scalar::Int(number)) => number as u64,
                            Some(Scalar::Entity(entity)) => entity.to_bits(),
                            _ => unreachable!("only those are indirect"),
                        };
                        to.iter_mut()
                            .zip(bits.to_le_bytes())
                            .take(len)
                            .for_each(|(to, byte)| *to = byte);
                    }),
                    (_, 1) => gather(pairs, 1),
                    (_, 2) => gather(pairs, 2),
                    (_, 4) => gather(pairs, 4),
                    (_, 8) => gather(pairs, 8),
                    (_, 12) => gather(pairs, 12),
                    (_, 16) => gather(pairs, 16),
                    (_, len) => gather(pairs, len),
                }
            }
        }
    }

    fn runs_of(&self, leaf: Leaf) -> impl Iterator<Item = Range<usize>> {
        let is_it =
            move |run: &&Run| run.leaf == leaf || (leaf == Leaf::Entity && run.ty.has_entities());
        self.runs.iter().filter(is_it).map(|run| run.packed.clone())
    }

    /// Replaces each scalar of a kind, which has `N` bytes, in some packed rows.
    #[inline]
    pub(crate) fn change_leaves<const N: usize>(
        &self,
        rows: &mut [u8],
        leaf: Leaf,
        mut change: impl FnMut([u8; N]) -> [u8; N],
    ) {
        for run in self.runs_of(leaf) {
            for row in rows.chunks_exact_mut(self.width) {
                row[run.clone()]
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .for_each(|bits| *bits = change(*bits));
            }
        }
    }

    /// Whether any scalar of a kind, which has `N` bytes, passes a test.
    #[inline]
    pub(crate) fn any_leaf<const N: usize>(
        &self,
        rows: &[u8],
        leaf: Leaf,
        test: impl Fn([u8; N]) -> bool,
    ) -> bool {
        // Two at a time and without a branch, which is how it is vectorised best.
        let any = |bytes: &[u8]| {
            let all = bytes.as_chunks().0;
            let (low, high) = all.split_at(all.len() / 2);
            let masks =
                low.iter().zip(high).map(|(&a, &b)| u32::from(test(a) | test(b)).wrapping_neg());
            masks.fold(0, |any, mask| any | mask) != 0 || all.last().is_some_and(|&last| test(last))
        };
        // The other bytes seldom pass for such a scalar, and looking at all is faster than skipping them.
        let is_aligned =
            |run: &Range<usize>| run.start.is_multiple_of(N) && self.width.is_multiple_of(N);
        let mut runs = self.runs_of(leaf).peekable();
        runs.peek().is_some()
            && (!self.runs_of(leaf).all(|run| is_aligned(&run)) || any(rows))
            && runs.any(|run| rows.chunks_exact(self.width).any(|row| any(&row[run.clone()])))
    }

    /// Writes a packed row over a value of the type. Gives `None` if it is not a valid one.
    pub(crate) fn unpack(&self, row: &[u8], value: ValueMut<'_>) -> Option<()> {
        assert!(*value.ty == self.ty);
        for run in &self.runs {
            let (bytes, ptr) = (row.get(run.packed.clone())?, value.ptr.wrapping_add(run.offset));
            match run.leaf {
                Leaf::Indirect => {
                    let is_signed = matches!(run.ty.kind(), super::Kind::Primitive(it) | super::Kind::Enum { underlying: it, .. }
                        if it.integer_range().is_some_and(|range| *range.start() < 0));
                    let mut all = [if is_signed && *bytes.last()? >= 0x80 { 0xff } else { 0 }; 16];
                    all[..bytes.len()].copy_from_slice(bytes);
                    let scalar = match (run.ty.has_entities(), i128::from_le_bytes(all)) {
                        (true, bits) => Scalar::Entity(crate::Entity::from_bits(bits as u64)),
                        (false, number) => Scalar::Int(number),
                    };
                    ValueMut { ty: &run.ty, ptr }.set_scalar(scalar).ok()?;
                }
                _ if !is_valid(run.leaf, bytes) => return None,
                // SAFETY: the value has such scalars there, these bytes are valid ones, and the view is exclusive.
                _ => unsafe { ptr.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) },
            }
        }
        Some(())
    }

    /// Whether these are the bytes of some values of the type, just as those are stored.
    pub(crate) fn are_values(&self, ty: &Type, rows: &[u8]) -> bool {
        let is_valid = |run: &Run| {
            rows.chunks_exact(self.width).all(|row| is_valid(run.leaf, &row[run.packed.clone()]))
        };
        self.is_whole
            && *ty == self.ty
            && self
                .runs
                .iter()
                .filter(|run| matches!(run.leaf, Leaf::Bool | Leaf::Entity))
                .all(is_valid)
    }
}

#[inline]
fn is_valid(leaf: Leaf, bytes: &[u8]) -> bool {
    let is_handle = |bits: u64| crate::Entity::from_bits(bits).to_bits() == bits;
    match leaf {
        Leaf::Bool => bytes.iter().all(|&byte| byte <= 1),
        Leaf::Entity => bytes.as_chunks().0.iter().all(|&bits| is_handle(u64::from_le_bytes(bits))),
        _ => true,
    }
}

/// # Safety
/// Each pointer is to `len` initialised bytes.
#[inline(always)]
unsafe fn gather<'a>(pairs: impl Iterator<Item = (*const u8, &'a mut [u8])>, len: usize) {
    for (from, to) in pairs {
        // SAFETY: the caller's promise.
        to[..len].copy_from_slice(unsafe { std::slice::from_raw_parts(from, len) });
    }
}
