//! The core of Motes: entities, storage, relationships, queries and systems.

#![deny(unsafe_code)]

mod entity;
mod error;
mod id;

pub use entity::Entity;
pub use error::{Error, ErrorKind, Result};
pub use id::Id;
