//! Storing what Ruby gives into a value.

use crate::fault::{Class, Fault, Outcome};
use crate::shape::{Field, Shape};
use crate::tape::{Cell, ENCODED, FLOAT, HASH, HUGE, INT, KEY, NIL, Reader, TEXT, UNSIGNED};
use motes::{Entity, Scalar, ValueMut};
use std::ops::RangeInclusive;

/// The bits of the last index's last generation.
const MAX_ID: i128 = (1 << 62) - 1;

impl Shape {
    /// Changes the parts that the next value on the tape mentions. After a failure some have changed.
    #[inline(always)]
    fn store(&self, mut value: ValueMut<'_>, from: &mut Reader<'_>) -> Outcome {
        let scalar = match self {
            Self::Float => Scalar::Float(from.float()?),
            Self::Integer(range) => Scalar::Int(integer_in(range, from)?),
            Self::Bool => Scalar::Bool(from.bool()?),
            Self::Char => Scalar::Char((integer_in(&(-128..=127), from)? as u8).into()),
            Self::Text => Scalar::Str(text(from)?),
            Self::Entity => Scalar::Entity(entity(from)?),
            Self::Struct(_) | Self::Array(_) | Self::Vector(_) => {
                return self.store_parts(value, from);
            }
        };
        value.set_scalar(scalar).map_err(|error| Fault::new(Class::Range, error))
    }

    /// The same, for a struct, an array or a vector.
    #[inline(never)]
    pub(crate) fn store_parts(&self, mut value: ValueMut<'_>, from: &mut Reader<'_>) -> Outcome {
        match self {
            Self::Struct(fields) => {
                let hash = from.cell()?;
                if hash.kind != HASH {
                    return Err(from.mismatch("a Hash", hash));
                }
                for at in 0..hash.len as usize {
                    let key = from.cell()?;
                    let is_next =
                        |field: &&Field| key.kind == KEY && key.bits == u64::from(field.key);
                    let field = match fields.get(at).filter(is_next) {
                        Some(field) => field,
                        None => find(fields, key, from)?,
                    };
                    let stored = field.shape.store(value.reborrow().member_at(field.member)?, from);
                    stored.map_err(|fault| fault.within(format_args!(".{}", field.name)))?;
                }
            }
            Self::Array(element) | Self::Vector(element) => {
                let (given, room) = (from.array()?, value.as_ref().len());
                if let Self::Vector(_) = self {
                    value.resize(given).map_err(Fault::argument)?;
                } else if given > room {
                    let problem = format!("it has {room} elements, and the Array {given}");
                    return Err(Fault::new(Class::Argument, problem));
                }
                for at in 0..given {
                    let stored = element.store(value.reborrow().element(at)?, from);
                    stored.map_err(|fault| fault.within(format_args!("[{at}]")))?;
                }
            }
            _ => from.skip(),
        }
        Ok(())
    }
}

fn find<'f>(fields: &'f [Field], key: Cell, from: &Reader<'_>) -> Outcome<&'f Field> {
    let name = from.spelling(key).map_err(|fault| match fault.class() {
        Class::Type => Fault::new(Class::Argument, from.mismatch("a member's name", key).message()),
        _ => fault,
    })?;
    fields.iter().find(|field| field.name == name).ok_or_else(|| {
        let names: Vec<_> = fields.iter().map(|field| field.name).collect();
        let (name, names) = (name.escape_debug(), names.join(", "));
        Fault::new(Class::Argument, format!("there is no member `{name}` (it has {names})"))
    })
}

#[inline]
fn integer_in(range: &RangeInclusive<i128>, from: &mut Reader<'_>) -> Outcome<i128> {
    let number = from.integer()?;
    if range.contains(&number) { Ok(number) } else { Err(out_of_range(number, range)) }
}

#[cold]
fn out_of_range(number: i128, range: &RangeInclusive<i128>) -> Fault {
    let is_exact = (i128::MIN + 1..i128::MAX).contains(&number);
    let number = if is_exact { number.to_string() } else { "the number".into() };
    Fault::new(Class::Range, format!("{number} is not within {}..{}", range.start(), range.end()))
}

fn text<'a>(from: &mut Reader<'a>) -> Outcome<Option<&'a str>> {
    let cell = from.cell()?;
    match cell.kind {
        NIL => Ok(None),
        TEXT | ENCODED => from.spelling(cell).map(Some),
        _ => Err(from.mismatch("a String or nil", cell)),
    }
}

fn entity(from: &mut Reader<'_>) -> Outcome<Entity> {
    let cell = from.clone().cell()?;
    match cell.kind {
        NIL => from.cell().map(|_| Entity::NULL),
        INT | UNSIGNED | HUGE | FLOAT => {
            Ok(Entity::from_bits(integer_in(&(0..=MAX_ID), from)? as u64))
        }
        _ => Err(from.mismatch("an id, or an object whose to_i gives one", cell).coercible()),
    }
}
