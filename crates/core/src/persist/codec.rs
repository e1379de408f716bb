//! From typed values to plain ones, and back.

use super::Plain;
use crate::{
    Error, ErrorKind, Kind, Primitive, Result, Scalar, Type, Value, ValueMut, ValueRef, World,
};

impl World {
    /// The plain form of a value. Fails, naming the type, if it has no reflection and no codec.
    pub fn to_plain(&self, value: ValueRef<'_>) -> Result<Plain> {
        Ok(match (value.scalar(), value.ty().kind()) {
            (Some(Scalar::Bool(truth)), _) => truth.into(),
            (Some(Scalar::Char(letter)), _) => letter.to_string().into(),
            (Some(Scalar::Int(number)), _) => number.into(),
            (Some(Scalar::Float(number)), _) => number.into(),
            (Some(Scalar::Str(text)), _) => text.into(),
            (Some(Scalar::Entity(entity)), _) => entity.into(),
            (Some(Scalar::Id(id)), _) => id.into(),
            (_, Kind::Struct { .. }) => {
                let field = |(member, part): (&crate::Member, _)| {
                    Ok((member.name().to_owned().into(), self.to_plain(part)?))
                };
                Plain::Record(value.members().map(field).collect::<Result<_>>()?)
            }
            (_, Kind::Array { .. } | Kind::Vector { .. }) => Plain::List(
                value.elements().map(|part| self.to_plain(part)).collect::<Result<_>>()?,
            ),
            (_, Kind::Map { .. }) => {
                let entry = |(key, part)| Ok((self.to_plain(key)?, self.to_plain(part)?));
                Plain::Map(value.entries().map(entry).collect::<Result<_>>()?)
            }
            _ => return Err(unstorable(value.ty())),
        })
    }

    /// The value of `ty` that has this plain form. Members that it lacks get their defaults.
    pub fn from_plain(&self, plain: &Plain, ty: &Type) -> Result<Value> {
        let mut value = Value::default_of(ty)?;
        self.fill(value.as_mut(), plain).map(|()| value)
    }

    fn fill(&self, mut value: ValueMut<'_>, plain: &Plain) -> Result<()> {
        match (value.ty().kind(), plain) {
            (Kind::Unreflected, _) => Err(unstorable(value.ty())),
            (Kind::Primitive(Primitive::Char), Plain::Text(text)) => {
                let letter = text.parse().map_err(|_| plain.unexpected("one character"))?;
                value.set_scalar(Scalar::Char(letter))
            }
            (_, Plain::Null) => value.set_scalar(Scalar::Str(None)),
            (_, &Plain::Bool(truth)) => value.set_scalar(Scalar::Bool(truth)),
            (_, &Plain::Int(number)) => value.set_scalar(Scalar::Int(number)),
            (_, &Plain::Float(number)) => value.set_scalar(Scalar::Float(number)),
            (_, Plain::Text(text)) => value.set_scalar(Scalar::Str(Some(text))),
            (_, &Plain::Entity(entity)) => value.set_scalar(Scalar::Entity(entity)),
            (_, &Plain::Id(id)) => value.set_scalar(Scalar::Id(id)),
            (Kind::Struct { .. }, Plain::Record(fields)) => {
                fields.iter().try_for_each(|(name, part)| {
                    value.reborrow().member(name).map_or(Ok(()), |member| self.fill(member, part))
                })
            }
            (kind @ (Kind::Array { .. } | Kind::Vector { .. }), Plain::List(items)) => {
                if matches!(kind, Kind::Vector { .. }) {
                    value.resize(items.len())?;
                }
                (0..)
                    .zip(items)
                    .try_for_each(|(i, item)| self.fill(value.reborrow().element(i)?, item))
            }
            (Kind::Map { key, .. }, Plain::Map(entries)) => {
                entries.iter().try_for_each(|(k, part)| {
                    self.fill(value.reborrow().entry(self.from_plain(k, key)?.as_ref())?, part)
                })
            }
            _ => Err(plain.unexpected(value.ty().name())),
        }
    }
}

fn unstorable(ty: &Type) -> Error {
    let advice = "derive `Reflect` for it, register a codec, or mark it `Local`";
    Error::new(ErrorKind::Type, format!("{ty} can't be saved: {advice}"))
}
