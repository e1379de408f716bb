//! One condition of a query.

use crate::{AnyEntity, AnyId};
use std::any::TypeId;

/// Asks whether an entity has an id, which may have wildcards: `*` gives a result for each match, and
/// `_` one for any.
///
/// It looks at the entity that a result is about, and at its bases if the id is marked `Inherit`. A
/// `Singleton` is looked for on its own entity.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Term {
    pub(super) id: AnyId,
    pub(super) operator: Operator,
    pub(super) source: Option<AnyEntity>,
    /// `self` was asked for.
    pub(super) own: bool,
    pub(super) up: Option<AnyEntity>,
    pub(super) order: Order,
    pub(super) yields: Yield,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    And,
    Not,
    Optional,
}

/// How a term orders the results by their depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Any,
    AncestorsFirst,
    AncestorsLast,
}

/// What a term gives a typed query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Yield {
    Nothing,
    Presence,
    Target,
    Read(TypeId),
    Write(TypeId),
}

impl Term {
    /// Holds if the entity has the id.
    pub fn new(id: impl Into<AnyId>) -> Self {
        let (operator, order, yields) = (Operator::And, Order::Any, Yield::Nothing);
        Self { id: id.into(), operator, source: None, own: false, up: None, order, yields }
    }

    /// Holds if there is no match: `!term`.
    #[allow(clippy::should_implement_trait)] // A builder step, like the others.
    pub fn not(self) -> Self {
        Self { operator: Operator::Not, ..self }
    }

    /// Holds either way, and gives the match if there is one: `?term`.
    pub fn optional(self) -> Self {
        Self { operator: Operator::Optional, ..self }
    }

    /// Looks at this entity, whichever a result is about.
    pub fn source(self, entity: impl Into<AnyEntity>) -> Self {
        Self { source: Some(entity.into()), ..self }
    }

    /// Looks at what the source itself owns, and not at its bases: `self`. With [`Term::up`], looks
    /// there first.
    pub fn own(self) -> Self {
        Self { own: true, ..self }
    }

    /// Looks at the nearest ancestor that has the id, along a `Traversable` relationship.
    pub fn up(self, relationship: impl Into<AnyEntity>) -> Self {
        Self { up: Some(relationship.into()), ..self }
    }

    /// The same as [`Term::up`], and orders the results so that ancestors come first.
    pub fn cascade(self, relationship: impl Into<AnyEntity>) -> Self {
        Self { order: Order::AncestorsFirst, ..self.up(relationship) }
    }

    /// The same as [`Term::cascade`], but ancestors come last.
    pub fn cascade_descending(self, relationship: impl Into<AnyEntity>) -> Self {
        Self { order: Order::AncestorsLast, ..self.up(relationship) }
    }

    pub(crate) fn yielding(self, yields: Yield) -> Self {
        Self { yields, ..self }
    }
}
