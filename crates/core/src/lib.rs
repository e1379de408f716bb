//! The core of Motes: entities, storage, relationships, queries and systems.

#![deny(unsafe_code)]

extern crate self as motes_core;

mod any_id;
pub mod builtin;
mod collections;
mod commands;
mod entity;
mod error;
mod fetch;
mod id;
pub mod inspect;
pub mod path;
pub mod persist;
mod query;
mod sealed;
mod storage;
mod system;
mod threads;
mod tuples;
mod world;

pub use any_id::{AnyEntity, AnyId, id};
pub use builtin::{ChildOf, Disabled, IsA, Prefab};
pub use commands::{CommandBuffer, Commands};
pub use entity::Entity;
pub use error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use fetch::raw;
pub use fetch::{
    __fields, Added, Cascade, Changed, Fields, Has, Iter, Mut, Of, OnceFn, Outcome, Pair,
    PairTarget, PairTo, ParallelRowFn, Param, ReadOnly, Removed, RowFn, Rows, SharedParam, Slice,
    Target, Up, Var, Variable, With, Without,
};
pub use fetch::{BatchFields, BatchFn, Lent, Loan, Private, ReadParam, Reader, Writer};
pub use fetch::{ObserverFn, Trigger};
pub use id::Id;
pub use motes_derive::{Component, Fields, Reflect};
pub use query::{
    Field, Index, Key, MAX_SCOPE_DEPTH, MAX_TERMS, MAX_VARIABLES, Match, Matches, Operand, Query,
    QueryBuilder, Removals, Term, var,
};
#[doc(hidden)]
pub use sealed::OnlyWorld;
pub use storage::Bundle;
pub use storage::types::{
    __derive, Component, Constant, Kind, Member, Primitive, RangeKind, Reflect, Scalar,
    StructBuilder, Text, Type, Value, ValueMut, ValueRef, Variant,
};
pub use system::{Cost, Measurements, Message, Module, SystemBuilder, SystemKind, Time, Timer};
pub use threads::ThreadPool;
pub use world::{AnyEvent, Cloning, MAX_CHOSEN_INDEX, Observed, Signal};
pub use world::{
    ComponentConfig, ComponentLayout, Event, MAX_CHAIN, MAX_JOB_NESTING, ObserverBuilder, On,
    Snapshot, Spawn, Trait, World,
};
