//! From plain values to typed ones, whose type may have changed since.

use super::scalars::narrow;
use super::{Plain, deeper};
use crate::{Constant, Entity, Id, Kind, Primitive, Result, Scalar, Type, Value, ValueMut, World};
use std::collections::BTreeSet;

pub(super) struct Converter<'a> {
    pub(super) world: &'a World,
    /// With a place to note it, a member that does not fit keeps its default instead of failing.
    pub(super) losses: Option<&'a mut BTreeSet<String>>,
}

impl Converter<'_> {
    pub(super) fn value(&mut self, plain: &Plain, ty: &Type, depth: usize) -> Result<Value> {
        if !ty.is_reflected() {
            return self.world.codec_of(ty)?.decode(plain, self.world);
        }
        let mut value = Value::default_of(ty)?;
        self.fill(value.as_mut(), plain, deeper(depth)?).map(|()| value)
    }

    fn note(&mut self, loss: impl FnOnce() -> String) {
        if let Some(losses) = &mut self.losses {
            losses.insert(loss());
        }
    }

    fn fill(&mut self, mut value: ValueMut<'_>, plain: &Plain, depth: usize) -> Result<()> {
        let ty = value.ty();
        match (ty.kind(), plain) {
            (Kind::Unreflected, _) => value.replace(self.value(plain, ty, depth)?).map(drop),
            (Kind::Opaque { repr }, _) => value.set_repr(self.value(plain, repr, depth)?),
            (Kind::Option { content }, _) => value
                .set_option(plain.content().map(|it| self.value(it, content, depth)).transpose()?),
            (Kind::Struct { .. }, Plain::Record(fields)) => self.fill_members(value, fields, depth),
            (Kind::DataEnum { variants }, Plain::Named(_) | Plain::Text(_)) => {
                let (name, data) = match plain {
                    Plain::Named(named) => (named.0.as_str(), &named.1),
                    _ => (plain.to()?, &Plain::Null),
                };
                let renamed = variants
                    .iter()
                    .position(|v| v.former_names().iter().any(|former| former == name));
                value.set_variant(ty.variant_index(name).or_else(|error| renamed.ok_or(error))?)?;
                let Plain::Record(fields) = data else { return Ok(()) };
                self.fill_members(value, fields, depth)
            }
            (kind @ (Kind::Array { .. } | Kind::Vector { .. }), Plain::List(items)) => {
                if matches!(kind, Kind::Vector { .. }) {
                    value.resize(items.len())?;
                }
                let room = value.as_ref().len();
                if items.len() > room && self.losses.is_none() {
                    return Err(plain.unexpected(&format!("a list of {room}")));
                } else if items.len() > room {
                    self.note(|| format!("{ty} keeps only {room} of {} elements", items.len()));
                }
                let mut items = (0..room).zip(items);
                items.try_for_each(|(at, item)| {
                    self.fill(value.reborrow().element(at)?, item, deeper(depth)?)
                })
            }
            (Kind::Map { key, value: content }, Plain::Map(entries)) => {
                clear_map(&mut value)?;
                entries.iter().try_for_each(|(k, it)| {
                    value.insert_entry(self.value(k, key, depth)?, self.value(it, content, depth)?)
                })
            }
            (Kind::Enum { constants, .. } | Kind::Bitmask { constants, .. }, _) => {
                let number = constant(plain, constants)
                    .ok_or_else(|| plain.unexpected(&format!("a constant of {ty}")))?;
                value.set_scalar(Scalar::Int(number))
            }
            (Kind::Primitive(Primitive::String), _)
                if !matches!(plain, Plain::Null | Plain::Text(_)) =>
            {
                let text = match (plain, plain.scalar()) {
                    (Plain::Named(named), _) => named.0.clone(),
                    (Plain::Bool(_) | Plain::Int(_) | Plain::Float(_), Some(scalar)) => {
                        scalar.to_string()
                    }
                    _ => return Err(plain.unexpected("a string")),
                };
                value.set_scalar(Scalar::Str(Some(&text)))
            }
            (Kind::Primitive(primitive), _) => {
                let scalar = self
                    .scalar(primitive, plain)
                    .ok_or_else(|| plain.unexpected(primitive.name()))?;
                set_exactly(&mut value, scalar)
            }
            _ => Err(plain.unexpected(&ty.to_string())),
        }
    }

    fn fill_members(
        &mut self,
        mut value: ValueMut<'_>,
        fields: &[(std::borrow::Cow<'static, str>, Plain)],
        depth: usize,
    ) -> Result<()> {
        let ty = value.ty();
        for (name, plain) in fields {
            let members = || value.as_ref().members().map(|(member, _)| member);
            let renamed = || {
                members()
                    .position(|member| member.former_names().iter().any(|former| former == name))
            };
            let Some(at) = members().position(|member| member.name() == name).or_else(renamed)
            else {
                self.note(|| format!("{ty} no longer has the member `{name}`"));
                continue;
            };
            match self.fill(value.reborrow().member_at(at)?, plain, deeper(depth)?) {
                Err(error) if self.losses.is_none() => {
                    return Err(crate::Error::new(error.kind(), format!("{ty}.{name}: {error}")));
                }
                Err(_) => self.note(|| format!("a value of {ty}.{name} does not fit its new type")),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Converts as a script does for an expected type.
    fn scalar<'a>(&self, to: Primitive, plain: &'a Plain) -> Option<Scalar<'a>> {
        let plain = if let Plain::Named(named) = plain { &named.1 } else { plain };
        let definition =
            |path: &str| self.world.lookup(path).filter(|&it| self.world.is_definition(it));
        Some(match (to, plain.scalar()?) {
            (Primitive::String, text) => text,
            (Primitive::Bool, Scalar::Bool(truth)) => Scalar::Bool(truth),
            (Primitive::Bool, Scalar::Int(number)) => Scalar::Bool(number != 0),
            (Primitive::Bool, Scalar::Float(number)) => Scalar::Bool(number != 0.0),
            (Primitive::Bool, Scalar::Entity(entity)) => Scalar::Bool(!entity.is_null()),
            (Primitive::Char, Scalar::Int(code)) => {
                Scalar::Char(char::from_u32(code.try_into().ok()?)?)
            }
            (Primitive::Char, Scalar::Str(text)) => Scalar::Char(text?.parse().ok()?),
            (Primitive::Entity, Scalar::Entity(entity)) => Scalar::Entity(entity),
            (Primitive::Entity, Scalar::Int(0) | Scalar::Str(None)) => Scalar::Entity(Entity::NULL),
            (Primitive::Entity, Scalar::Str(Some(path))) => Scalar::Entity(definition(path)?),
            (Primitive::Id, Scalar::Id(id)) => Scalar::Id(id),
            (Primitive::Id, Scalar::Entity(entity)) => Scalar::Id(entity.into()),
            (Primitive::Id, Scalar::Int(0)) => Scalar::Id(Id::NULL),
            (Primitive::Bool | Primitive::Char | Primitive::Entity | Primitive::Id, _) => {
                return None;
            }
            (Primitive::F32 | Primitive::F64, from) => Scalar::Float(match from {
                Scalar::Float(number) => number,
                Scalar::Int(number) => number as f64,
                Scalar::Bool(truth) => truth.into(),
                Scalar::Str(text) => text?.parse().ok()?,
                _ => return None,
            }),
            (_, Scalar::Int(number)) => Scalar::Int(number),
            (_, Scalar::Bool(truth)) => Scalar::Int(truth.into()),
            (_, Scalar::Float(number)) if number.is_finite() => Scalar::Int(number as i128),
            (_, Scalar::Str(Some(text))) => {
                let code = || text.parse::<char>().ok().map(|letter| u32::from(letter).into());
                Scalar::Int(text.parse().ok().or_else(code)?)
            }
            _ => return None,
        })
    }
}

/// The number of an enum or bitmask. Names win, since constants may have been renumbered.
fn constant(plain: &Plain, constants: &[Constant]) -> Option<i128> {
    let by_name = |name: &str| {
        constants
            .iter()
            .find(|it| it.name() == name)
            .or_else(|| constants.iter().find(|it| it.former_names().iter().any(|it| it == name)))
            .map(Constant::value)
    };
    let by_names =
        |names: &str| names.split('|').try_fold(0, |all, name| Some(all | by_name(name)?));
    match plain {
        Plain::Int(number) => Some(*number),
        Plain::Text(names) => by_names(names),
        // A constant that was only renamed keeps its number.
        Plain::Named(named) => by_names(&named.0).or_else(|| named.1.to().ok()),
        _ => None,
    }
}

/// A map's default may have entries.
pub(super) fn clear_map(map: &mut ValueMut<'_>) -> Result<()> {
    let keys: Vec<_> =
        map.as_ref().entries().map(|(key, _)| key.to_value()).collect::<Result<_>>()?;
    keys.iter().try_for_each(|key| map.remove_entry(key.as_ref()).map(drop))
}

/// Stores a scalar, and keeps the bits of a NaN.
pub(super) fn set_exactly(value: &mut ValueMut<'_>, scalar: Scalar<'_>) -> Result<()> {
    match scalar {
        Scalar::Float(float) if float.is_nan() && value.set_exact_f32(narrow(float)) => Ok(()),
        _ => value.set_scalar(scalar),
    }
}
