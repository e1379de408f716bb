//! Reflection for Motes: types as entities, conversions, docs, units, and JSON.
//!
//! Values can be converted and written out in any world. [`import`] adds the entities that
//! describe types, and the functions that need those call it themselves.

#![forbid(unsafe_code)]

mod access;
mod c_struct;
mod carry;
mod code;
mod constants;
mod convert;
mod description;
mod descriptor;
pub mod doc;
pub mod json;
mod likeness;
pub mod meta;
mod mirror;
mod names;
mod vectors;

pub use access::{Identifier, NAME, current_or_default, get, set, type_of};
pub use c_struct::{MAX_DESCRIPTOR_SIZE, c_struct};
pub use carry::carry_over;
pub use code::{expression, type_code};
pub use constants::{constant_of, constant_pair};
pub use convert::{assign, assign_scalar, convert, text};
pub use descriptor::define_struct;
pub use json::part::{part, part_mut};
pub use likeness::same_definition;
pub use mirror::{define, import, type_entity, units};
pub use names::{id_text, lookup, lookup_id, lookup_in};
pub use vectors::vector_of;

use motes_core::{Error, ErrorKind};

/// How deep a value may be nested to be written as JSON or as an expression. Only a Rust type that
/// holds more of itself can pass it.
pub const MAX_VALUE_DEPTH: usize = 100;

/// The depth of a value's parts.
fn deeper(depth: usize) -> Result<usize, Error> {
    if depth < MAX_VALUE_DEPTH {
        return Ok(depth + 1);
    }
    Err(Error::new(ErrorKind::Limit, format!("a value is nested more than {MAX_VALUE_DEPTH} deep")))
}

/// Puts a place before an error's message.
fn within(place: impl std::fmt::Display, error: &Error) -> Error {
    Error::new(error.kind(), format!("{place}: {error}"))
}
