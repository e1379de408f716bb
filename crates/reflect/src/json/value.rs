//! Writing values.

use super::output::Output;
use crate::convert::{constant_names, non_finite};
use crate::deeper;
use crate::names::{self, type_key};
use motes_core::{Id, Kind, Primitive, Result, Scalar, Type, ValueRef, World};

/// A value as JSON; `null` if its type has no reflection. A dead entity is written as none, `"#0"`.
///
/// It fails past [`MAX_VALUE_DEPTH`](crate::MAX_VALUE_DEPTH), and if an opaque value can't be shown.
pub fn value(world: &World, value: ValueRef<'_>) -> Result<String> {
    let mut out = Output::default();
    out.value(world, value, 0)?;
    Ok(out.finish())
}

/// A value under its type's path: `{"Position":{"x":10,"y":20}}`. A type for which Flecs has a symbol,
/// such as `i64` or `EcsIdentifier`, has that instead.
pub fn tagged_value(world: &World, value: ValueRef<'_>) -> Result<String> {
    let mut out = Output::default();
    out.raw("{");
    out.key(&type_key(world, value.ty()));
    out.value(world, value, 0)?;
    out.close(b'}');
    Ok(out.finish())
}

/// The shortest digits that read back as this finite float of this type.
pub(crate) fn float_text(ty: &Type, number: f64) -> String {
    let mut out = Output::default();
    out.float(ty, number);
    out.finish()
}

impl Output {
    #[inline]
    pub(super) fn value(&mut self, world: &World, value: ValueRef<'_>, depth: usize) -> Result<()> {
        match value.scalar() {
            Some(scalar) => self.scalar(world, value, scalar),
            None => return self.composite(world, value, depth),
        }
        Ok(())
    }

    fn composite(&mut self, world: &World, value: ValueRef<'_>, depth: usize) -> Result<()> {
        match value.ty().kind() {
            Kind::Struct { .. } => self.members(world, value, depth)?,
            Kind::Option { .. } => match value.some() {
                Some(content) => self.value(world, content, deeper(depth)?)?,
                None => self.raw("null"),
            },
            Kind::Opaque { .. } => self.value(world, value.to_repr()?.as_ref(), deeper(depth)?)?,
            Kind::DataEnum { .. } => self.variant(world, value, deeper(depth)?)?,
            Kind::Array { .. } | Kind::Vector { .. } => {
                self.raw("[");
                value.elements().try_for_each(|part| self.value(world, part, deeper(depth)?))?;
                self.close(b']');
            }
            Kind::Map { .. } => {
                self.raw("{");
                for (key, part) in value.entries() {
                    self.key(&key_text(world, key, deeper(depth)?)?);
                    self.value(world, part, deeper(depth)?)?;
                }
                self.close(b'}');
            }
            _ => self.raw("null"),
        }
        Ok(())
    }

    /// A struct, given what goes before each member: `{"x":`, `,"y":`.
    #[inline]
    pub(super) fn members_after(
        &mut self,
        world: &World,
        value: ValueRef<'_>,
        keys: &[String],
    ) -> Result<()> {
        for ((_, part), key) in value.members().zip(keys) {
            self.append(key);
            match part.downcast::<f32>() {
                Some(&number) if is_whole(number.into()) => self.whole(number as i64),
                Some(&number) => self.float(part.ty(), number.into()),
                None => self.value(world, part, 1)?,
            }
        }
        self.close(b'}');
        Ok(())
    }

    #[inline]
    fn members(&mut self, world: &World, value: ValueRef<'_>, depth: usize) -> Result<()> {
        self.raw("{");
        for (member, part) in value.members() {
            self.key(member.name());
            self.value(world, part, deeper(depth)?)?;
        }
        self.close(b'}');
        Ok(())
    }

    fn variant(&mut self, world: &World, value: ValueRef<'_>, depth: usize) -> Result<()> {
        let (_, variant) = value.variant().expect("it is an enum with data");
        if variant.members().is_empty() {
            self.plain(variant.name());
            return Ok(());
        }
        self.raw("{");
        self.key(variant.name());
        if variant.is_newtype() {
            self.value(world, value.member_at(0)?, depth)?;
        } else {
            self.members(world, value, depth)?;
        }
        self.close(b'}');
        Ok(())
    }

    #[inline]
    fn scalar(&mut self, world: &World, value: ValueRef<'_>, scalar: Scalar<'_>) {
        match scalar {
            Scalar::Float(number) => self.float(value.ty(), number),
            Scalar::Int(number) => self.integer(value, number),
            Scalar::Bool(truth) => self.plain(truth),
            Scalar::Char('\0') => self.raw("0"),
            Scalar::Char(letter) => self.plain(letter),
            Scalar::Str(text) => self.plain(text),
            Scalar::Entity(entity) => self.plain(self.path(world, entity)),
            Scalar::Id(id) => self.id(world, id),
        }
    }

    fn integer(&mut self, value: ValueRef<'_>, number: i128) {
        use Primitive::{I64, Iptr, U64, Uptr};
        // JavaScript would round these.
        let is_large = |primitive| {
            matches!(primitive, I64 | U64 | Iptr | Uptr) && !(-(1 << 53)..1 << 31).contains(&number)
        };
        match value.ty().kind() {
            Kind::Primitive(primitive) if is_large(primitive) => self.plain(number.to_string()),
            Kind::Primitive(_) => self.whole(number as i64),
            _ => match constant_names(value) {
                Some(names) => self.plain(names),
                None => self.plain(number),
            },
        }
    }

    #[inline]
    fn float(&mut self, ty: &Type, number: f64) {
        if is_whole(number) {
            return self.whole(number as i64);
        }
        match non_finite(number) {
            Some(name) => self.plain(name),
            None if matches!(ty.kind(), Kind::Primitive(Primitive::F32)) => {
                self.plain(number as f32);
            }
            None => self.double(number),
        }
    }

    pub(super) fn double(&mut self, number: f64) {
        if is_whole(number) { self.plain(number as i64) } else { self.plain(number) }
    }

    fn id(&mut self, world: &World, id: Id) {
        if !world.is_alive(id.first()) || id.target().is_some_and(|target| !world.is_alive(target))
        {
            return self.plain("#0");
        }
        let first = format!("{}{}", names::flag(id), self.path(world, id.first()));
        match id.target() {
            Some(target) => self.plain([first, self.path(world, target)]),
            None => self.plain([first]),
        }
    }
}

/// What [`Output::members_after`] takes for a type; nothing unless it is a struct with members.
pub(super) fn member_keys(ty: &Type) -> Vec<String> {
    let keys = ty.members().iter().map(|member| serde_json::Value::from(member.name()));
    keys.enumerate().map(|(at, key)| format!("{}{key}:", if at == 0 { '{' } else { ',' })).collect()
}

/// A key of a map: a scalar as its text, and anything else as JSON.
fn key_text(world: &World, key: ValueRef<'_>, depth: usize) -> Result<String> {
    match (key.ty().kind(), key.variant()) {
        (Kind::Opaque { .. }, _) => key_text(world, key.to_repr()?.as_ref(), deeper(depth)?),
        (_, Some((_, variant))) if variant.members().is_empty() => Ok(variant.name().to_owned()),
        _ if key.scalar().is_some() => crate::text(world, key),
        _ => {
            let mut out = Output::default();
            out.value(world, key, depth).map(|()| out.finish())
        }
    }
}

/// Whether a float is best written as an integer. Negative zero is not.
#[inline]
fn is_whole(number: f64) -> bool {
    f64::from(number as i32).to_bits() == number.to_bits()
}
