//! The core of Motes: entities, storage, relationships, queries and systems.

#![deny(unsafe_code)]

extern crate self as motes_core;

mod any_id;
pub mod builtin;
mod collections;
mod commands;
mod entity;
mod error;
mod id;
pub mod path;
mod storage;
mod system;
mod tuples;
mod world;

pub use any_id::{AnyEntity, AnyId, id};
pub use builtin::{ChildOf, Disabled, IsA, Prefab};
pub use commands::{CommandBuffer, Commands};
pub use entity::Entity;
pub use error::{Error, ErrorKind, Result};
pub use id::Id;
pub use motes_derive::{Component, Reflect};
pub use storage::Bundle;
pub use storage::types::{
    __derive, Component, Constant, Kind, Member, Primitive, Reflect, Scalar, StructBuilder, Text,
    Type, Value, ValueMut, ValueRef,
};
pub use system::Time;
pub use world::{
    ComponentConfig, ComponentLayout, Event, MAX_CHAIN, MAX_JOB_NESTING, ObserverBuilder, On,
    Snapshot, Spawn, Trait, World,
};
