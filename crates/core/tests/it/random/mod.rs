//! Seeded random tests, against a naive model and against a twin world.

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
