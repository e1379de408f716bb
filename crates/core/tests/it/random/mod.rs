//! Seeded random tests, against a naive model and against a twin world.
//!
//! The simulation in `crates/motes/tests` is built on the files here that hold no test.

mod agreement;
mod compare;
mod determinism;
mod driver;
mod ledger;
mod model;
mod operation;
mod probe;
mod question;
mod run;
mod schema;
#[cfg(feature = "threads")]
mod threads;
mod tracking;
mod watching;
