//! The core of Motes: entities, storage, relationships, queries and systems.

#![deny(unsafe_code)]

extern crate self as motes_core;

mod any_id;
pub mod builtin;
mod collections;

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

pub use entity::Entity;
pub use error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use fetch::raw;
pub use fetch::{
    __fields, Added, BatchFields, BatchFn, Cascade, Changed, Fields, Has, Iter, Lent, Loan, Mut,
    ObserverFn, Of, OnceFn, Outcome, Pair, PairTarget, PairTo, ParallelRowFn, Param, Private,
    Query, QueryBuilder, ReadOnly, ReadParam, Reader, Removed, RowFn, Rows, SharedParam, Slice,
    Target, Trigger, Up, Var, Variable, With, Without, Writer,
};
pub use id::Id;
pub use motes_derive::{Component, Fields, Reflect};
pub use persist::snapshot::Snapshot;
pub use query::{
    Field, Index, Key, MAX_SCOPE_DEPTH, MAX_TERMS, MAX_VARIABLES, Match, Matches, Operand,
    Removals, Term, var,
};
#[doc(hidden)]
pub use sealed::OnlyWorld;
pub use storage::Bundle;
pub use storage::types::{
    __derive, Component, Constant, Kind, Member, Primitive, RangeKind, Reflect, Scalar,
    StructBuilder, Text, Type, Value, ValueMut, ValueRef, Variant,
};
pub use system::{Message, Module, SystemBuilder, SystemKind, Time, Timer};
pub use threads::ThreadPool;
pub use world::{
    AnyEvent, ChildOf, Cloning, CommandBuffer, Commands, ComponentConfig, ComponentLayout, Cost,
    Disabled, Event, IsA, MAX_CHAIN, MAX_CHOSEN_INDEX, MAX_JOB_NESTING, Measurements, Observed,
    ObserverBuilder, On, Prefab, Signal, Spawn, Trait, World,
};
