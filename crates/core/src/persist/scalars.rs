//! Packing the values that have no parts.

use super::Plain;
use super::wire::{Reader, Writer, damaged, utf8};
use crate::{Primitive, Result, Scalar};

/// The one pattern that digests have for all NaNs of each width.
pub(super) const NAN_32: u32 = 0x7fc0_0000;
pub(super) const NAN_64: u64 = 0x7ff8_0000_0000_0000;

/// The bytes of an integer type, which are the same on every machine, and whether it is signed.
fn integer(primitive: Primitive) -> Option<(usize, bool)> {
    let range = primitive.integer_range()?;
    let is_pointer = matches!(primitive, Primitive::Uptr | Primitive::Iptr);
    Some((if is_pointer { 8 } else { primitive.ty().layout().size() }, *range.start() < 0))
}

/// An `f32` as an `f64`. A cast could change the bits of a NaN.
pub(super) fn widen(float: f32) -> f64 {
    let bits = u64::from(float.to_bits());
    match float.is_nan() {
        true => f64::from_bits(bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29),
        false => float.into(),
    }
}

/// The inverse of [`widen`].
pub(super) fn narrow(float: f64) -> f32 {
    let bits = float.to_bits();
    let nan = f32::from_bits((bits >> 63 << 31 | 0xff << 23 | bits >> 29 & 0x7f_ffff) as u32);
    if float.is_nan() && nan.is_nan() { nan } else { float as f32 }
}

pub(super) fn read<'a>(primitive: Primitive, from: &mut Reader<'a>) -> Result<Scalar<'a>> {
    Ok(match primitive {
        Primitive::Bool => Scalar::Bool(from.flag()?),
        Primitive::Char => {
            let letter = char::from_u32(u32::from_le_bytes(from.array()?));
            Scalar::Char(letter.ok_or_else(|| damaged("a character is not one of Unicode"))?)
        }
        Primitive::F32 => Scalar::Float(widen(f32::from_le_bytes(from.array()?))),
        Primitive::F64 => Scalar::Float(f64::from_le_bytes(from.array()?)),
        Primitive::String => {
            let len = from.uint::<usize>()?.checked_sub(1);
            Scalar::Str(len.map(|len| from.take(len).and_then(utf8)).transpose()?)
        }
        Primitive::Entity => Scalar::Entity(from.entity()?),
        Primitive::Id => Scalar::Id(from.id()?),
        _ => {
            let (width, is_signed) = integer(primitive).expect("the others are integers");
            let bytes = from.take(width)?;
            let mut all = [if is_signed && bytes[width - 1] >= 0x80 { 0xff } else { 0 }; 16];
            all[..width].copy_from_slice(bytes);
            Scalar::Int(i128::from_le_bytes(all))
        }
    })
}

/// Gives `None` if the scalar is of another kind, or too large.
pub(super) fn write(primitive: Primitive, scalar: Scalar<'_>, out: &mut Vec<u8>) -> Option<()> {
    match (primitive, scalar) {
        (Primitive::Bool, Scalar::Bool(truth)) => out.push(truth.into()),
        (Primitive::Char, Scalar::Char(letter)) => out.extend(u32::from(letter).to_le_bytes()),
        (Primitive::F32, Scalar::Float(float)) => out.extend(narrow(float).to_le_bytes()),
        (Primitive::F64, Scalar::Float(float)) => out.extend(float.to_le_bytes()),
        (Primitive::String, Scalar::Str(text)) => {
            out.size(text.map_or(0, |text| text.len() + 1));
            out.extend_from_slice(text.unwrap_or_default().as_bytes());
        }
        (Primitive::Entity, Scalar::Entity(entity)) => out.entity(entity),
        (Primitive::Id, Scalar::Id(id)) => out.id(id),
        (_, Scalar::Int(number)) => {
            let (width, is_signed) = integer(primitive)?;
            let rest = number >> (8 * width - usize::from(is_signed));
            (rest == 0 || (is_signed && rest == -1)).then_some(())?;
            out.extend_from_slice(&number.to_le_bytes()[..width]);
        }
        _ => return None,
    }
    Some(())
}

pub(super) fn read_plain(primitive: Primitive, from: &mut Reader<'_>) -> Result<Plain> {
    read(primitive, from).map(Plain::from)
}

pub(super) fn write_plain(primitive: Primitive, value: &Plain, out: &mut Vec<u8>) -> Result<()> {
    let scalar = match (primitive, value) {
        (Primitive::Char, Plain::Text(text)) => text.parse().ok().map(Scalar::Char),
        _ => value.scalar(),
    };
    scalar
        .and_then(|scalar| write(primitive, scalar, out))
        .ok_or_else(|| value.unexpected(primitive.name()))
}

impl From<Scalar<'_>> for Plain {
    fn from(scalar: Scalar<'_>) -> Self {
        match scalar {
            Scalar::Bool(truth) => truth.into(),
            Scalar::Char(letter) => letter.to_string().into(),
            Scalar::Int(number) => number.into(),
            Scalar::Float(number) => number.into(),
            Scalar::Str(text) => text.into(),
            Scalar::Entity(entity) => entity.into(),
            Scalar::Id(id) => id.into(),
        }
    }
}

impl Plain {
    pub(super) fn scalar(&self) -> Option<Scalar<'_>> {
        Some(match self {
            Self::Null => Scalar::Str(None),
            Self::Bool(truth) => Scalar::Bool(*truth),
            Self::Int(number) => Scalar::Int(*number),
            Self::Float(number) => Scalar::Float(*number),
            Self::Text(text) => Scalar::Str(Some(text)),
            Self::Entity(entity) => Scalar::Entity(*entity),
            Self::Id(id) => Scalar::Id(*id),
            _ => return None,
        })
    }
}
