//! The world.

pub(crate) mod config;
