//! The iterator that C is given.

use motes::Entity;
use std::cell::UnsafeCell;
use std::ffi::c_void;
use std::mem::MaybeUninit;

pub(crate) const MAX_TERMS: usize = 16;

/// The bytes in an iterator for the arrays that the world does not have: entities that may move, inherited
/// values, names and targets. A batch that needs some is as long as they allow.
pub(crate) const ROOM: usize = 1024;
pub(crate) const WORD: usize = size_of::<u64>();

#[repr(C)]
pub struct Iter {
    pub(crate) count: u32,
    pub(crate) entities: *const Entity,
    pub(crate) delta_time: f32,
    pub(crate) cursor: Cursor,
}

#[repr(C)]
pub(crate) struct Cursor {
    /// 0 in a system.
    pub(crate) query: u32,
    /// Of the batches that have ids, from 1. The entities without any come first.
    pub(crate) batch: u32,
    pub(crate) row: u32,
    /// How many of those there were at the start, since `ecs_new` adds to them.
    pub(crate) bare: u32,
    pub(crate) fields: u16,
    pub(crate) shared: u16,
    pub(crate) field: [*mut c_void; MAX_TERMS],
    pub(crate) room: UnsafeCell<MaybeUninit<[u64; ROOM / WORD]>>,
}
