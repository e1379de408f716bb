//! The syntax of Flecs Script, the query language and the shell's command lines.
//!
//! Nothing here knows of a world: names stay text, and every node has a [`Span`] in its source.
//! This crate serves the others of Motes, and its API may change in any release.
//!
//! ```
//! let (_tree, errors) = motes_syntax::parse_script("tug { Fuel: {litres: } }");
//! let text = errors[0].render("dock.flecs", "tug { Fuel: {litres: } }");
//! assert!(text.starts_with("dock.flecs:1:22: expected a value, found `}`"));
//! ```

#![forbid(unsafe_code)]

pub mod command;
mod cursor;
mod diagnostic;
mod lexer;
mod name;
pub mod query;
mod script;
pub mod tree;

pub use diagnostic::{Diagnostic, Position, Span, printable};
pub use name::{split_path, unescape_name};
pub use script::{parse_expression, parse_id, parse_script};

/// How deeply blocks, brackets and operators may nest, all counted together.
pub const MAX_DEPTH: usize = 200;

/// The longest source, in bytes.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// How many errors the parser reports for one script before it gives up.
pub const MAX_ERRORS: usize = 50;
