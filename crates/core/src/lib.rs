//! The core of Motes: entities, storage, relationships, queries and systems.

#![deny(unsafe_code)]

extern crate self as motes_core;

mod entity;
mod error;
mod id;
mod storage;
mod world;

pub use entity::Entity;
pub use error::{Error, ErrorKind, Result};
pub use id::Id;
pub use motes_derive::{Component, Reflect};
pub use storage::types::{
    __derive, Component, Constant, Kind, Member, Primitive, Reflect, Scalar, StructBuilder, Text,
    Type, Value, ValueMut, ValueRef,
};
pub use world::config::{ComponentConfig, Event, Trait};
