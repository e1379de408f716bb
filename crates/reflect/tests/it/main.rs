//! Reflection, through its public API.

#![forbid(unsafe_code)]

mod c_structs;
mod common;
mod conversions;
mod definitions;
mod descriptors;
mod entities;
mod loading;
mod round_trips;
mod rust_types;
mod values;
