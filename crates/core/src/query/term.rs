//! One condition of a query.

use crate::storage::Interest;
use crate::{AnyEntity, AnyId};
use std::any::TypeId;
use std::borrow::Cow;

/// How deep the scopes of [`Term::none_of`] may nest.
pub const MAX_SCOPE_DEPTH: usize = 16;

/// What stands in one place of a [`Term`]: an entity, a wildcard, the result of [`id`](crate::id()), or
/// that of [`var`].
#[derive(Clone, Debug)]
pub struct Operand(pub(super) Named);

#[derive(Clone, Debug)]
pub(super) enum Named {
    Entity(AnyEntity),
    Variable(Cow<'static, str>),
}

impl<E: Into<AnyEntity>> From<E> for Operand {
    fn from(entity: E) -> Self {
        Self(Named::Entity(entity.into()))
    }
}

/// The variable `$name`. The first term that mentions it binds it, once for each possibility.
///
/// `this` is the entity that a result is about, and `x.a.b` is the entity at the path `a.b` below `x`.
pub fn var(name: impl Into<Cow<'static, str>>) -> Operand {
    Operand(Named::Variable(name.into()))
}

/// One condition of a query. Most ask whether an entity has an id, which may have wildcards: `*` gives a
/// result for each match, and `_` one for any.
///
/// It looks at the entity that a result is about, and at its bases if the id is marked `Inherit`. A
/// `Singleton` is looked for on its own entity.
#[derive(Clone, Debug)]
#[must_use]
pub struct Term {
    pub(super) test: Test,
    pub(super) operator: Operator,
    pub(super) source: Source,
    /// `self` was asked for.
    pub(super) own: bool,
    pub(super) up: Option<AnyEntity>,
    pub(super) order: Order,
    pub(super) is_exact: bool,
    pub(super) is_direct: bool,
    /// Several matches count as one.
    pub(super) is_once: bool,
    /// Its events don't make an observer run.
    pub(super) is_filter: bool,
    pub(super) member: Option<Box<str>>,
    pub(super) yields: Yield,
    /// What it yields counts as written only if it is.
    pub(super) is_guarded: bool,
    pub(super) change: Option<Interest>,
    pub(super) label: Option<Box<str>>,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Default,
    Nothing,
    Given(Operand),
}

#[derive(Clone, Debug)]
pub(super) enum Test {
    Has {
        first: Operand,
        target: Option<Operand>,
        is_auto_override: bool,
    },
    OwnsFrom(Quantity, AnyEntity),
    Equal(Operand),
    AtPath(Box<str>),
    Named {
        part: Box<str>,
        contains: bool,
    },
    Either(Vec<Term>),
    /// A negated scope. One that is too deep has no terms, so that nothing recurses over it.
    Scope {
        terms: Vec<Term>,
        depth: usize,
    },
    /// Only gives a typed query the value of its source.
    Value,
}

/// How many of another entity's ids the source must own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantity {
    All,
    Any,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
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
    Variable,
    Read(TypeId),
    Write(TypeId),
}

impl Term {
    fn asking(test: Test) -> Self {
        Self {
            test,
            operator: Operator::And,
            source: Source::Default,
            own: false,
            up: None,
            order: Order::Any,
            is_exact: false,
            is_direct: false,
            is_once: false,
            is_filter: false,
            member: None,
            yields: Yield::Nothing,
            is_guarded: false,
            change: None,
            label: None,
        }
    }

    /// Holds if the entity has the id.
    pub fn new(id: impl Into<AnyId>) -> Self {
        let (first, target, is_auto_override) = id.into().parts();
        let (first, target) = (first.into(), target.map(Operand::from));
        Self::asking(Test::Has { first, target, is_auto_override })
    }

    /// The same, for a component or tag that may be a variable: `$c`.
    pub fn component(component: impl Into<Operand>) -> Self {
        Self::asking(Test::Has { first: component.into(), target: None, is_auto_override: false })
    }

    /// The same, for a pair whose halves may be variables: `(DockedTo, $port)`.
    pub fn pair(relationship: impl Into<Operand>, target: impl Into<Operand>) -> Self {
        let (first, target) = (relationship.into(), Some(target.into()));
        Self::asking(Test::Has { first, target, is_auto_override: false })
    }

    /// Holds if a component's member, whose type is `Entity`, is the target: `(Pilot.captain, ann)`.
    pub fn member(
        component: impl Into<AnyEntity>,
        member: &str,
        target: impl Into<Operand>,
    ) -> Self {
        Self { member: Some(member.into()), ..Self::pair(component.into(), target) }
    }

    /// Holds if the entity owns all ids of `kit` that are not marked `DontInherit`: `and|Kit`.
    pub fn all_from(kit: impl Into<AnyEntity>) -> Self {
        Self::asking(Test::OwnsFrom(Quantity::All, kit.into()))
    }

    /// Holds if it owns any of them: `or|Kit`.
    pub fn any_from(kit: impl Into<AnyEntity>) -> Self {
        Self::asking(Test::OwnsFrom(Quantity::Any, kit.into()))
    }

    /// Holds if it owns none of them: `not|Kit`.
    pub fn none_from(kit: impl Into<AnyEntity>) -> Self {
        Self::asking(Test::OwnsFrom(Quantity::None, kit.into()))
    }

    /// `$x == e`, or `$x == $y` if `$y` is bound already. [`Term::not`] makes it `!=`.
    pub fn equal(variable: Operand, to: impl Into<Operand>) -> Self {
        Self::asking(Test::Equal(to.into())).source(variable)
    }

    /// `$x == "a.b"`, with a path that is looked up at each run. [`Term::not`] makes it `!=`.
    pub fn at_path(variable: Operand, path: &str) -> Self {
        Self::asking(Test::AtPath(path.into())).source(variable)
    }

    /// Holds if the entity's own name contains the text, ignoring ASCII case: `$x ~= "rg"`.
    pub fn name_contains(variable: Operand, text: &str) -> Self {
        Self::asking(Test::Named { part: text.into(), contains: true }).source(variable)
    }

    /// Holds if it has a name that doesn't: `$x ~= "!rg"`.
    pub fn name_lacks(variable: Operand, text: &str) -> Self {
        Self::asking(Test::Named { part: text.into(), contains: false }).source(variable)
    }

    /// Holds if the terms have no joint match: `!{ a, b }`. Variables first mentioned in them are local.
    pub fn none_of(terms: impl IntoIterator<Item = Term>) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        let depth = 1 + terms.iter().map(Self::depth).max().unwrap_or(0);
        if depth > MAX_SCOPE_DEPTH {
            terms.clear();
        }
        Self::asking(Test::Scope { terms, depth })
    }

    fn depth(&self) -> usize {
        match &self.test {
            Test::Scope { depth, .. } => *depth,
            Test::Either(terms) => terms.iter().map(Self::depth).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// Matches as this term does, or else as the other: `a || b`. Both must have the same source.
    pub fn or(self, other: Term) -> Self {
        let mut alternatives = self.into_alternatives();
        alternatives.append(&mut other.into_alternatives());
        Self::asking(Test::Either(alternatives))
    }

    fn into_alternatives(self) -> Vec<Term> {
        let is_modified = self.has_modifiers() || self.operator != Operator::And;
        match self.test {
            Test::Either(terms) if !is_modified => terms,
            // Building the query refuses this one, whatever it holds.
            Test::Either(_) => vec![Self { test: Test::Either(Vec::new()), ..self }],
            _ => vec![self],
        }
    }

    /// Whether it was told where or how to look.
    pub(super) fn has_modifiers(&self) -> bool {
        !matches!(self.source, Source::Default) || self.has_flags()
    }

    pub(super) fn has_flags(&self) -> bool {
        self.own || self.up.is_some() || self.is_exact || self.is_direct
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

    /// Looks at this entity or variable, whichever entity a result is about. With
    /// [`ANY`](crate::builtin::ANY), asks whether any entity owns the id.
    pub fn source(self, source: impl Into<Operand>) -> Self {
        Self { source: Source::Given(source.into()), ..self }
    }

    /// Matches nothing and filters nothing, but has a field: `Hull()`.
    pub fn without_source(self) -> Self {
        Self { source: Source::Nothing, ..self }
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

    /// Doesn't match the components that inherit from this one: `Soldier|self`.
    pub fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// Doesn't follow chains of a transitive relationship: `(LocatedIn, europe|self)`.
    pub fn direct(self) -> Self {
        Self { is_direct: true, ..self }
    }

    /// Holds if the entity got the component or tag since the query last ran. It must own it.
    pub fn added(self) -> Self {
        Self { change: Some(Interest::Added), ..self }
    }

    /// The same, and also if the value was set or borrowed for writing, other than by this query.
    pub fn changed(self) -> Self {
        Self { change: Some(Interest::Changed), ..self }
    }

    /// The same term without its change filter.
    pub(crate) fn for_tools(&self) -> Self {
        Self { change: None, ..self.clone() }
    }

    pub(crate) fn guarded(self) -> Self {
        Self { is_guarded: true, ..self }
    }

    /// Must hold for an observer to run, but does not make it run: `[filter]`.
    pub fn filter(mut self) -> Self {
        if let Test::Either(terms) | Test::Scope { terms, .. } = &mut self.test {
            *terms = std::mem::take(terms).into_iter().map(Self::filter).collect();
        }
        Self { is_filter: true, ..self }
    }

    /// Starts the messages about this term with a text, such as the place where it was written.
    pub fn labelled(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// A field's term. Another component's value has another type, and a chain of pairs has none, so
    /// all but a test for presence match exactly what they name.
    pub(crate) fn yielding(self, yields: Yield) -> Self {
        let term = Self { yields, ..self };
        if yields == Yield::Presence { term.once() } else { term.exact().direct() }
    }

    pub(crate) fn once(self) -> Self {
        Self { is_once: true, ..self }
    }

    /// The same term for a pair, of which this one's component is the relationship.
    pub(crate) fn paired_with(mut self, other: Operand) -> Self {
        if let Test::Has { target, .. } = &mut self.test {
            *target = Some(other);
        }
        self
    }

    /// The same term for a pair, of which this one's component is the target.
    pub(crate) fn paired_under(mut self, relationship: Operand) -> Self {
        if let Test::Has { first, target, .. } = &mut self.test {
            *target = Some(std::mem::replace(first, relationship));
        }
        self
    }

    pub(crate) fn value_of(variable: Operand) -> Self {
        Self { yields: Yield::Variable, ..Self::asking(Test::Value).source(variable) }
    }
}
