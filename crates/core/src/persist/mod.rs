//! What it takes to write a world down: plain values, codecs, the state of modules, and a picture of the
//! whole simulation.
//!
//! Games use the saves built on this. It is for authors of modules, and of formats.

mod codec;
mod contents;
mod convert;
mod digest;
mod export;
mod import;
mod pack;
mod plain;
mod scalars;
mod schema;
mod state;
mod tagged;
mod wire;

pub use contents::{Column, Contents, Group, Packed, Pool, Subject, definition_handle};
pub use plain::Plain;
pub use schema::{Form, Members, Schema};
pub(crate) use state::{Copies, Registry};
pub use state::{Reading, Redefinition, State};
pub use tagged::map_id;
pub use wire::{Reader, Writer, damaged};

use crate::{Error, ErrorKind, Result};

/// How deep the parts of one saved value may nest.
pub const MAX_DEPTH: usize = 128;

#[inline]
fn deeper(depth: usize) -> Result<usize> {
    let too_deep =
        || Error::new(ErrorKind::Limit, format!("a value nests more than {MAX_DEPTH} deep"));
    Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH).ok_or_else(too_deep)
}
