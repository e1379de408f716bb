//! The query language.
//!
//! Shorthands are expanded: a term with several targets becomes several terms.

mod parser;

use crate::{Diagnostic, Span};

/// How many terms a query may have, once its shorthands are expanded.
pub const MAX_TERMS: usize = 1024;

/// Parses a query into its items, at least one. A comma may follow the last.
///
/// ```
/// let items = motes_syntax::query::parse("Ship, !Hostile, (DockedTo, $port)").unwrap();
/// assert_eq!(items.len(), 3);
/// ```
pub fn parse(source: &str) -> Result<Vec<Item>, Diagnostic> {
    parser::parse(source).map_err(|error| *error)
}

/// What stands between the commas of a query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// One term.
    Term(Term),
    /// `a || b`: two or more terms, each with [`Operator::And`].
    Or(Vec<Term>),
    /// `!{ ... }`
    Not(Vec<Item>),
    /// `{ ... }`, which matches as its items do.
    Scope(Vec<Item>),
}

/// One question about an entity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Where it is written.
    pub span: Span,
    /// `[in]` and the like.
    pub access: Access,
    /// Its prefix. A comparison has [`Operator::And`].
    pub operator: Operator,
    /// What it asks.
    pub test: Test,
}

/// How a system uses a term's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `[default]`, or nothing.
    Default,
    /// `[in]`
    In,
    /// `[out]`
    Out,
    /// `[inout]`
    InOut,
    /// `[none]`
    None,
    /// `[filter]`
    Filter,
}

/// The prefix of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// No prefix.
    And,
    /// `!`
    Not,
    /// `?`
    Optional,
    /// `and|`
    AndFrom,
    /// `or|`
    OrFrom,
    /// `not|`
    NotFrom,
}

/// What a term asks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    /// Whether a source has an id.
    Has {
        /// The component, tag or relationship.
        first: Element,
        /// Where to look.
        source: Source,
        /// The target, for a pair.
        second: Option<Element>,
    },
    /// `$x == e`, `$x != e` or `$x ~= "text"`
    Compare {
        /// Always a [`RefKind::Variable`].
        left: Ref,
        /// The operator.
        comparison: Comparison,
        /// The right side.
        right: Operand,
    },
}

/// The operator of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `~=`, whose right side is always text. A leading `!` is left in that text.
    Contains,
}

/// The right side of a comparison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A name, a variable or a wildcard.
    Ref(Ref),
    /// A string, with its escapes resolved.
    Text(String),
}

/// One half of a pair, or a whole id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// What it names.
    pub name: Ref,
    /// Whether `|self` follows.
    pub only_self: bool,
}

/// Where a term looks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// None if the term names no source. `Hull()` has [`RefKind::Nothing`].
    pub entity: Option<Ref>,
    /// `self`
    pub own: bool,
    /// `up`
    pub up: bool,
    /// `cascade`
    pub cascade: bool,
    /// `desc`, which comes only with `cascade`.
    pub descending: bool,
    /// The name after the flags.
    pub relationship: Option<Ref>,
}

/// A name, a variable or a wildcard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    /// Where it is written.
    pub span: Span,
    /// Which of them it is.
    pub kind: RefKind,
}

/// The forms of a [`Ref`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RefKind {
    /// A path or `#12`, as written.
    Name(String),
    /// `$x` or `$x.a.b`, without the `$`. `$this` is `this`.
    Variable(String),
    /// `*`
    Wildcard,
    /// `_`
    Any,
    /// `#0`
    Nothing,
}
