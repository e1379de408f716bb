//! The arena, all but its window: rules, physics, scripts, console, saves and rewinding.
//!
//! A window feeds a [`Game`] input and time, and draws its world.

mod combat;
mod commands;
pub mod components;
mod game;
pub mod hud;
pub mod physics;
pub mod sparks;
mod steering;
pub mod waves;

pub use game::{Game, Overlay, TICK};
