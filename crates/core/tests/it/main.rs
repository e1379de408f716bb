//! Tests of the core, through its public API.

mod cleanup;
mod cloning;
mod commands;
mod components;
mod entities;
mod handles;
mod hooks;
mod instances;
mod joins;
mod layouts;
mod limits;
mod local;
mod monitors;
mod names;
mod observed_queries;
mod observers;
mod panics;
mod parallel;
mod prefabs;
mod queries;
mod random;
mod relationships;
mod signals;
mod snapshots;
mod support;
mod systems;
