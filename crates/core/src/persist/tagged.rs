//! Plain values as bytes that tell their own kinds, and the handles in them.

use super::scalars::NAN_64;
use super::wire::{Reader, Writer, damaged};
use super::{Plain, deeper};
use crate::{Entity, Error, ErrorKind, Id, Result};

/// An id with other entities. It is null if one of them is.
pub fn map_id(id: Id, change: &mut dyn FnMut(Entity) -> Entity) -> Id {
    let changed = id.map(|entity| if entity.is_null() { entity } else { change(entity) });
    if changed.halves().any(Entity::is_null) { Id::NULL } else { changed }
}

impl Plain {
    /// Replaces each handle that is not null. An entry of a map goes if one in its key becomes null.
    pub fn map_entities(&mut self, change: &mut dyn FnMut(Entity) -> Entity) {
        match self {
            Self::Entity(entity) if !entity.is_null() => *entity = change(*entity),
            Self::Id(id) => *id = map_id(*id, change),
            Self::List(items) => items.iter_mut().for_each(|item| item.map_entities(change)),
            Self::Record(fields) => {
                fields.iter_mut().for_each(|field| field.1.map_entities(change))
            }
            Self::Named(named) => named.1.map_entities(change),
            Self::Map(entries) => entries.retain_mut(|(key, value)| {
                let mut stays = true;
                key.map_entities(&mut |entity| {
                    let changed = change(entity);
                    stays &= !changed.is_null();
                    changed
                });
                stays.then(|| value.map_entities(change)).is_some()
            }),
            _ => {}
        }
    }

    /// Appends its bytes. Fails if it nests deeper than [`MAX_DEPTH`](super::MAX_DEPTH), or has a
    /// field twice.
    #[doc(hidden)]
    pub fn pack(&self, out: &mut Vec<u8>) -> Result<()> {
        self.write(out, false, 0)
    }

    /// Reads what [`Plain::pack`] wrote.
    #[doc(hidden)]
    pub fn unpack(from: &mut Reader<'_>) -> Result<Self> {
        Self::read(from, 0)
    }

    pub(super) fn write(&self, out: &mut Vec<u8>, equal_nans: bool, depth: usize) -> Result<()> {
        let part = |part: &Self, out: &mut Vec<u8>| part.write(out, equal_nans, deeper(depth)?);
        let mut open = |tag: u8, count: Option<usize>| {
            out.push(tag);
            count.into_iter().for_each(|count| out.size(count));
        };
        match self {
            Self::Null => open(0, None),
            Self::Bool(truth) => open(1 + u8::from(*truth), None),
            Self::Int(number) => {
                open(3, None);
                out.int(*number);
            }
            Self::Float(number) => {
                open(4, None);
                let bits = if equal_nans && number.is_nan() { NAN_64 } else { number.to_bits() };
                out.extend(bits.to_le_bytes());
            }
            Self::Text(text) => {
                open(5, None);
                out.blob(text.as_bytes());
            }
            Self::Bytes(bytes) => {
                open(6, None);
                out.blob(bytes);
            }
            Self::Entity(entity) => {
                open(7, None);
                out.entity(*entity);
            }
            Self::Id(id) => {
                open(8, None);
                out.id(*id);
            }
            Self::List(items) => {
                open(9, Some(items.len()));
                items.iter().try_for_each(|item| part(item, out))?;
            }
            Self::Record(fields) => {
                open(10, Some(fields.len()));
                let mut sorted: Vec<_> = fields.iter().collect();
                sorted.sort_unstable_by_key(|field| &field.0);
                if let Some(twice) = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                    let message = format!("a record has the field `{}` twice", twice[0].0);
                    return Err(Error::new(ErrorKind::Invalid, message));
                }
                for (name, value) in sorted {
                    out.blob(name.as_bytes());
                    part(value, out)?;
                }
            }
            Self::Map(entries) => {
                open(11, Some(entries.len()));
                entries
                    .iter()
                    .try_for_each(|(key, value)| part(key, out).and_then(|()| part(value, out)))?;
            }
            Self::Named(named) => {
                open(12, None);
                out.blob(named.0.as_bytes());
                part(&named.1, out)?;
            }
        }
        Ok(())
    }

    pub(super) fn read(from: &mut Reader<'_>, depth: usize) -> Result<Self> {
        let part = |from: &mut Reader<'_>| Self::read(from, deeper(depth)?);
        Ok(match from.byte()? {
            0 => Self::Null,
            tag @ (1 | 2) => Self::Bool(tag == 2),
            3 => Self::Int(from.int()?),
            4 => Self::Float(f64::from_le_bytes(from.array()?)),
            5 => from.text()?.into(),
            6 => Self::Bytes(from.blob()?.to_vec()),
            7 => Self::Entity(from.entity()?),
            8 => Self::Id(from.id()?),
            9 => Self::List(from.list(part)?),
            10 => {
                let fields = from.list(|from| Ok((from.text()?.to_owned().into(), part(from)?)))?;
                let ascend = fields.is_sorted_by(|a: &(std::borrow::Cow<'_, str>, _), b| a.0 < b.0);
                ascend
                    .then_some(Self::Record(fields))
                    .ok_or_else(|| damaged("fields are out of order"))?
            }
            11 => Self::Map(from.list(|from| Ok((part(from)?, part(from)?)))?),
            12 => Self::named(from.text()?, part(from)?),
            tag => return Err(damaged(format_args!("{tag} is no kind of value"))),
        })
    }
}
