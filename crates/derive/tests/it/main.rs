//! The derives, and the descriptors and values that they lead to.

#![forbid(unsafe_code)]

mod derives;
mod run_time;
mod rust_types;
mod values;
