//! The C API of Motes. `include/siecs.h` and `include/motes.h` document each function, and what it asks of
//! its pointers.
//!
//! C reaches the world through one pointer, in `state`. Whoever calls into C lends it the world that
//! they hold, so a call back into the library borrows from that, and never makes a second `&mut World`.
//!
//! `state` holds the data, and each of the modules above it has the functions of one part of the headers.

#![allow(unreachable_pub, reason = "the functions are exported to C, not to Rust")]

mod callbacks;
mod changes;
mod components;
mod entities;
mod events;
mod fatal;
mod iter;
mod modules;
mod motes_h;
mod names;
mod numbered;
mod observers;
mod queries;
mod resources;
mod state;
mod systems;
mod types;
mod world;
