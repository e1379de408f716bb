//! The two encodings of a save.

use crate::binary;
use crate::header::Holds;
use crate::{Document, Save, json};
use motes_core::Result;

/// How a save or recording is written. Both encodings hold the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Compact and fast, with a checksum.
    Binary,
    /// For reading and diffing, with one line for each entity.
    Json,
}

impl Encoding {
    /// JSON for a name that ends in `.json`, binary for `.save`, and none for any other.
    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "save" => Some(Self::Binary),
            _ => None,
        }
    }
}

impl Save {
    /// The save as a file's content.
    pub fn to_bytes(&self, encoding: Encoding) -> Result<Vec<u8>> {
        match encoding {
            Encoding::Binary => binary::seal(Holds::Save, |out| binary::write_save(self, out)),
            Encoding::Json => Ok(json::print(Holds::Save, json::write_save(&Document::of(self)?)?)),
        }
    }

    /// Reads either encoding. Fails, with the cause, for a file that is cut off, damaged, of a newer
    /// format, or no save at all.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match binary::is_binary(bytes) {
            true => binary::open(bytes, Holds::Save, binary::read_save),
            false => json::read_save(&json::parse(bytes, Holds::Save)?),
        }
    }
}
