//! What Ruby sees of a type, and reading its values.

use crate::fault::{Class, Fault, Outcome};
use crate::keys;
use crate::tape::{ARRAY, HASH, INT, KEY, Tape, UNSIGNED};
use motes::{Kind, Primitive, Scalar, Type, ValueRef};
use std::ops::RangeInclusive;
use std::rc::Rc;

/// mruby has no longer Symbol.
const MAX_NAME: usize = 65_534;

pub(crate) enum Shape {
    Bool,
    /// Signed, as C's is on x86-64 and wasm.
    Char,
    Integer(RangeInclusive<i128>),
    Float,
    Text,
    Entity,
    Struct(Vec<Field>),
    Array(Rc<Shape>),
    Vector(Rc<Shape>),
}

pub(crate) struct Field {
    pub(crate) key: u32,
    pub(crate) name: &'static str,
    /// Its position among all members, some of which Ruby may not see.
    pub(crate) member: usize,
    pub(crate) shape: Rc<Shape>,
}

#[derive(Default)]
pub(crate) struct Shapes(foldhash::HashMap<Type, Option<Rc<Shape>>>);

impl Shapes {
    /// None for a type that has no form in Ruby, such as a map.
    pub(crate) fn of(&mut self, ty: &Type) -> Option<Rc<Shape>> {
        if let Some(known) = self.0.get(ty) {
            return known.clone();
        }
        // A Rust type can contain itself.
        self.0.insert(ty.clone(), None);
        let shape = self.build(ty).map(Rc::new);
        self.0.insert(ty.clone(), shape.clone());
        shape
    }

    fn build(&mut self, ty: &Type) -> Option<Shape> {
        Some(match ty.kind() {
            Kind::Primitive(Primitive::Bool) => Shape::Bool,
            Kind::Primitive(Primitive::Char) => Shape::Char,
            Kind::Primitive(Primitive::F32 | Primitive::F64) => Shape::Float,
            Kind::Primitive(Primitive::String) => Shape::Text,
            Kind::Primitive(Primitive::Entity) => Shape::Entity,
            Kind::Primitive(underlying)
            | Kind::Enum { underlying, .. }
            | Kind::Bitmask { underlying, .. } => Shape::Integer(underlying.integer_range()?),
            Kind::Array { element, .. } => Shape::Array(self.of(element)?),
            Kind::Vector { element } => Shape::Vector(self.of(element)?),
            Kind::Struct { members, .. } => {
                let fields = members.iter().enumerate().filter_map(|(member, about)| {
                    let shape = self.of(about.ty()).filter(|_| about.name().len() <= MAX_NAME)?;
                    let key = keys::number(about.name());
                    Some(Field { key, name: keys::name(key), member, shape })
                });
                Shape::Struct(fields.collect())
            }
            _ => return None,
        })
    }
}

impl Shape {
    /// Puts a value on a tape. `has_bignums` is whether the VM has Integers beyond 63 bits.
    #[inline(always)]
    fn read(&self, value: ValueRef<'_>, has_bignums: bool, out: &mut Tape) -> Outcome {
        match value.scalar() {
            Some(Scalar::Float(number)) => out.float(number),
            Some(Scalar::Int(number)) => match i64::try_from(number) {
                Ok(number) => out.push(INT, 0, number as u64),
                Err(_) if has_bignums => out.push(UNSIGNED, 0, number as u64),
                Err(_) => return Err(beyond_mruby(number)),
            },
            Some(Scalar::Bool(truth)) => out.bool(truth),
            Some(Scalar::Char(letter)) => out.push(INT, 0, i64::from(letter as u8 as i8) as u64),
            Some(Scalar::Str(Some(text))) => out.text(text),
            Some(Scalar::Entity(entity)) => out.entity(entity),
            _ => return self.read_parts(value, has_bignums, out),
        }
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn read_parts(
        &self,
        value: ValueRef<'_>,
        has_bignums: bool,
        out: &mut Tape,
    ) -> Outcome {
        match self {
            Self::Struct(fields) => {
                out.push(HASH, fields.len(), 0);
                for field in fields {
                    out.push(KEY, 0, field.key.into());
                    let read = field.shape.read(value.member_at(field.member)?, has_bignums, out);
                    read.map_err(|fault| fault.within(format_args!(".{}", field.name)))?;
                }
            }
            Self::Array(element) | Self::Vector(element) => {
                out.push(ARRAY, value.len(), 0);
                for (at, value) in value.elements().enumerate() {
                    let read = element.read(value, has_bignums, out);
                    read.map_err(|fault| fault.within(format_args!("[{at}]")))?;
                }
            }
            _ => out.nil(),
        }
        Ok(())
    }

    /// Tells `Flecs::Coerce` where the ids and texts are.
    pub(crate) fn outline(&self, out: &mut Tape) {
        match self {
            Self::Entity => out.key("id"),
            Self::Text => out.key("text"),
            Self::Struct(fields) => {
                out.push(HASH, fields.len(), 0);
                for field in fields {
                    out.text(field.name);
                    field.shape.outline(out);
                }
            }
            Self::Array(element) | Self::Vector(element) => {
                out.push(ARRAY, 1, 0);
                element.outline(out);
            }
            _ => out.nil(),
        }
    }
}

#[cold]
fn beyond_mruby(number: i128) -> Fault {
    Fault::new(Class::Range, format!("{number} is too large for an Integer of mruby"))
}
