//! Tests of the core, through its public API.

mod cleanup;
mod commands;
mod components;
mod entities;
mod hooks;
mod joins;
mod layouts;
mod limits;
mod local;
mod names;
mod observers;
mod panics;
mod parallel;
mod prefabs;
mod queries;
mod random;
mod relationships;
mod snapshots;
mod support;
mod systems;
