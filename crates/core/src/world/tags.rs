//! The Rust types of built-in entities.

use crate::Component;
#[cfg(doc)]
use crate::builtin::{CHILD_OF, DISABLED, IS_A, PREFAB};

/// The tag [`PREFAB`], for bundles and typed queries.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Prefab;

/// The tag [`DISABLED`], for bundles and typed queries.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Disabled;

/// The relationship [`CHILD_OF`], for typed queries.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ChildOf;

/// The relationship [`IS_A`], for typed queries.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct IsA;
