//! The half of the Ruby API that is written in Rust: all that concerns the world.
//!
//! It never calls Ruby, and the C in `ext` never calls a block. So no `raise`, `break` or fiber
//! switch crosses a native frame, and Ruby holds no address inside a world. A call is a name and
//! arguments on a [tape](tape), and its reply is another tape.

#![deny(unsafe_code)]

mod calls;
mod changes;
mod cursor;
mod fault;
#[allow(unsafe_code)]
mod ffi;
mod frames;
mod game;
mod keys;
#[cfg(target_family = "wasm")]
mod page;
mod queue;
mod shape;
mod stack;
mod store;
mod tape;
mod tools;
