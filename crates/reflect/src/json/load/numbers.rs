//! A short cut for the most common value in a document: a struct of numbers, as it was written.

use crate::json::value::member_keys;
use motes_core::{Kind, Primitive, Scalar, Type, ValueMut};

/// What goes before each member of a struct of primitives, and which it is.
pub(super) struct Numbers(Vec<(String, Primitive)>);

impl Numbers {
    pub(super) fn of(ty: &Type) -> Option<Self> {
        let primitives = ty.members().iter().map(|member| match member.ty().kind() {
            Kind::Primitive(primitive) => Some(primitive),
            _ => None,
        });
        let members = member_keys(ty).into_iter().zip(primitives).map(|(key, it)| Some((key, it?)));
        members.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()).map(Self)
    }

    /// Reads valid JSON if it lists just the struct's members, in order, without spaces, as numbers that
    /// fit. Otherwise it gives up, having written only what the full reader will write again.
    #[inline]
    pub(super) fn read(&self, mut target: ValueMut<'_>, json: &str) -> Option<()> {
        let (bytes, mut at) = (json.as_bytes(), 0);
        for (index, (key, primitive)) in self.0.iter().enumerate() {
            // Keys are too short to pay for a call of `memcmp`.
            let found = bytes.get(at..at + key.len())?;
            found.iter().zip(key.bytes()).all(|(&a, b)| a == b).then_some(())?;
            let start = at + key.len();
            at = start + bytes[start..].iter().position(|&byte| byte == b',' || byte == b'}')?;
            let number = number(json.get(start..at)?, *primitive)?;
            let mut member = target.reborrow().member_at(index).ok()?;
            match (number, member.reborrow().downcast::<f32>()) {
                (Scalar::Float(number), Some(member)) => *member = number as f32,
                _ => member.set_scalar(number).ok()?,
            }
        }
        (&bytes[at..] == b"}").then_some(())
    }
}

#[inline]
fn number(digits: &str, primitive: Primitive) -> Option<Scalar<'static>> {
    let float = match (primitive, digits.parse::<u16>()) {
        (Primitive::F32 | Primitive::F64, Ok(small)) => small.into(),
        (Primitive::F32, _) => digits.parse::<f32>().ok()?.into(),
        (Primitive::F64, _) => digits.parse::<f64>().ok()?,
        _ => return digits.parse::<i64>().ok().map(|whole| Scalar::Int(whole.into())),
    };
    Some(Scalar::Float(float)).filter(|_| float.is_finite())
}
