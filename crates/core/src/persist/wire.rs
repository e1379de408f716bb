//! Numbers, strings and handles as bytes.

use crate::{Entity, Error, ErrorKind, Id, Result};

/// Appends to a buffer what a [`Reader`] reads.
pub trait Writer {
    /// A number, seven bits to the byte, lowest first.
    fn uint(&mut self, number: u64);
    /// A signed number: the same, with the sign moved to the lowest bit.
    fn int(&mut self, number: i128);
    /// A length or position.
    fn size(&mut self, size: usize) {
        self.uint(size as u64);
    }
    /// A length, and so many bytes.
    fn blob(&mut self, bytes: &[u8]);
    /// A handle, in eight bytes.
    fn entity(&mut self, entity: Entity);
    /// A byte of flags, and two handles.
    fn id(&mut self, id: Id);
}

impl Writer for Vec<u8> {
    #[inline]
    fn uint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn int(&mut self, number: i128) {
        let mut folded = (number << 1 ^ number >> 127) as u128;
        while folded >= 0x80 {
            self.push(folded as u8 | 0x80);
            folded >>= 7;
        }
        self.push(folded as u8);
    }

    #[inline]
    fn blob(&mut self, bytes: &[u8]) {
        self.size(bytes.len());
        self.extend_from_slice(bytes);
    }

    #[inline]
    fn entity(&mut self, entity: Entity) {
        self.extend_from_slice(&entity.to_bits().to_le_bytes());
    }

    #[inline]
    fn id(&mut self, id: Id) {
        self.push(u8::from(id.is_pair()) | u8::from(id.is_auto_override()) << 1);
        self.entity(id.first());
        self.entity(id.target().unwrap_or_default());
    }
}

/// The bytes that are left to read. Each method is the inverse of its namesake in [`Writer`].
pub struct Reader<'a>(pub &'a [u8]);

/// The error for data that no world could have written.
#[cold]
pub fn damaged(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, format!("the data is damaged: {problem}"))
}

impl<'a> Reader<'a> {
    /// So many bytes.
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| damaged("a length is larger than what is left"))
    }

    /// So many bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("that many were taken"))
    }

    /// One byte.
    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    /// A byte that is 0 or 1.
    pub fn flag(&mut self) -> Result<bool> {
        match self.byte()? {
            byte @ 0..=1 => Ok(byte == 1),
            byte => Err(damaged(format_args!("{byte} is neither true nor false"))),
        }
    }

    #[cold]
    fn long(&mut self) -> Result<u128> {
        let mut number = 0;
        for shift in (0..128).step_by(7) {
            let byte = self.byte()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(damaged("a number has no end"))
    }

    /// A number that must fit a `T`.
    #[inline]
    pub fn uint<T: TryFrom<u128>>(&mut self) -> Result<T> {
        let number = match self.0 {
            [small @ 0..0x80, rest @ ..] => {
                self.0 = rest;
                u128::from(*small)
            }
            _ => self.long()?,
        };
        T::try_from(number).map_err(|_| damaged(format_args!("{number} is out of range")))
    }

    /// A signed number.
    pub fn int(&mut self) -> Result<i128> {
        self.uint().map(|folded: u128| (folded >> 1) as i128 ^ -((folded & 1) as i128))
    }

    /// The number of items that follow, each of at least one byte.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.uint()?;
        Reader(self.0).take(count).map(|_| count)
    }

    /// A count, and so many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// Bytes with their length.
    #[inline]
    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let count = self.uint()?;
        self.take(count)
    }

    /// A blob of UTF-8.
    pub fn text(&mut self) -> Result<&'a str> {
        self.blob().and_then(utf8)
    }

    /// A handle.
    #[inline]
    pub fn entity(&mut self) -> Result<Entity> {
        self.array().map(|bytes| Entity::from_bits(u64::from_le_bytes(bytes)))
    }

    /// An id.
    pub fn id(&mut self) -> Result<Id> {
        let (flags, first, target) = (self.byte()?, self.entity()?, self.entity()?);
        let id = if flags & 1 == 0 { Id::of(first) } else { Id::pair(first, target) };
        Ok(if flags & 2 == 0 { id } else { id.auto_override() })
    }

    /// Fails unless all was read.
    pub fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(damaged("bytes are left over")) }
    }
}

#[inline]
pub(super) fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| damaged("a string is not UTF-8"))
}
