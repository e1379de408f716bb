//! What a module needs to take part in saves: plain values, codecs, and state beside the entities.

mod codec;
mod contents;
mod convert;
mod digest;
mod export;
mod import;
mod owners;
mod pack;
mod plain;
mod restore;
mod saved_names;
mod scalars;
mod schema;
pub(crate) mod snapshot;
mod state;
mod tagged;
mod wire;

pub(crate) use owners::{by_path, misfit};
pub use plain::Plain;
use state::Copies;
pub(crate) use state::Registry;
pub use state::{Reading, State};

/// What `motes-save` writes its files from.
#[doc(hidden)]
pub mod format {
    pub use super::contents::{Column, Contents, Group, Packed, Pool, Subject, definition_handle};
    pub use super::schema::{Form, Members, Schema};
    pub use super::state::Redefinition;
    pub use super::tagged::map_id;
    pub use super::wire::{Reader, Writer, damaged};
}

use format::{Column, Contents, Form, Group, Packed, Pool, Schema, Subject};
use format::{definition_handle, map_id};

use crate::{Error, ErrorKind, Result};

/// How deep the parts of one saved value may nest.
pub const MAX_DEPTH: usize = 128;

#[inline]
fn deeper(depth: usize) -> Result<usize> {
    let too_deep =
        || Error::new(ErrorKind::Limit, format!("a value nests more than {MAX_DEPTH} deep"));
    Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH).ok_or_else(too_deep)
}
