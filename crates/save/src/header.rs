//! What a file says of itself, in either encoding.

use motes_core::persist::format::damaged;
use motes_core::{Error, ErrorKind, Result};

/// The version of the format that is written. All earlier ones are read.
pub const FORMAT_VERSION: u8 = 1;

/// What a file holds, by the letter in its header.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum Holds {
    Save = b'S',
    Recording = b'R',
    Delta = b'D',
}

impl Holds {
    pub(crate) const ALL: [Self; 3] = [Self::Save, Self::Recording, Self::Delta];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Save => "save",
            Self::Recording => "recording",
            Self::Delta => "delta",
        }
    }

    /// Checks what a header says.
    pub(crate) fn expect(self, found: Option<Self>, version: u64) -> Result<()> {
        let message = match found {
            None => format!("this is not a {} of Motes", self.noun()),
            Some(found) if found != self => {
                format!("this is a {}, not a {}", found.noun(), self.noun())
            }
            _ if version > FORMAT_VERSION.into() => format!(
                "the {} is of a newer format, {version}; this program reads up to {FORMAT_VERSION}",
                self.noun()
            ),
            _ if version == 0 => return Err(damaged("there is no format 0")),
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Invalid, message))
    }

    pub(crate) fn cut_off(self, how: std::fmt::Arguments<'_>) -> Error {
        Error::new(ErrorKind::Invalid, format!("the {} is cut off: {how}", self.noun()))
    }
}
