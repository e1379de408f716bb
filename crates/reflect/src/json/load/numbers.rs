//! A short cut for the most common value in a document: a struct of numbers, as it was written.

use motes_core::{Kind, Primitive, Scalar, ValueMut};

/// Reads valid JSON if it lists just the struct's members, in order, without spaces, as numbers that
/// fit. Otherwise it gives up, having written only what the full reader will write again.
#[inline]
pub(super) fn read(mut target: ValueMut<'_>, json: &str) -> Option<()> {
    let members = target.ty().members();
    let mut rest = json.strip_prefix('{').filter(|_| !members.is_empty())?;
    for (index, member) in members.iter().enumerate() {
        let name = Some(member.name()).filter(|name| !name.bytes().any(|byte| byte == b'\\'))?;
        rest = rest.strip_prefix('"')?.strip_prefix(name)?.strip_prefix("\":")?;
        let end = rest.bytes().position(|byte| byte == b',' || byte == b'}')?;
        let Kind::Primitive(primitive) = member.ty().kind() else { return None };
        let number = number(&rest[..end], primitive)?;
        target.reborrow().member_at(index).ok()?.set_scalar(number).ok()?;
        rest = &rest[end + 1..];
    }
    rest.is_empty().then_some(())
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
