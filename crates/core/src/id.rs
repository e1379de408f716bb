//! What an entity can have: another entity, or a pair of them.

use crate::Entity;
use crate::builtin::is_wildcard;
use std::fmt;

/// A component, a tag, or a pair of a relationship and a target.
///
/// A pair keeps both handles whole, so it never comes to name entities that reuse their indices.
/// All zeroes is [`Id::NULL`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
#[repr(C)]
pub struct Id {
    /// Generations leave the top two bits free for the flags.
    first: u64,
    second: Entity,
}

const PAIR: u64 = 1 << 63;
const AUTO_OVERRIDE: u64 = 1 << 62;
const FLAGS: u64 = PAIR | AUTO_OVERRIDE;

impl Id {
    /// No id.
    pub const NULL: Self = Self::of(Entity::NULL);

    /// The id of a component or tag.
    #[inline]
    pub const fn of(entity: Entity) -> Self {
        Self { first: entity.to_bits(), second: Entity::NULL }
    }

    /// The pair `(relationship, target)`.
    #[inline]
    pub const fn pair(relationship: Entity, target: Entity) -> Self {
        Self { first: relationship.to_bits() | PAIR, second: target }
    }

    /// The component or tag, or a pair's relationship.
    #[inline]
    pub const fn first(self) -> Entity {
        Entity::from_bits(self.first & !FLAGS)
    }

    /// The target, if this is a pair.
    #[inline]
    pub const fn target(self) -> Option<Entity> {
        if self.is_pair() { Some(self.second) } else { None }
    }

    /// Whether this is a pair.
    #[inline]
    pub const fn is_pair(self) -> bool {
        self.first & PAIR != 0
    }

    /// `auto_override | id`: on a base, it makes instances own the id.
    #[inline]
    pub const fn auto_override(self) -> Self {
        Self { first: self.first | AUTO_OVERRIDE, ..self }
    }

    /// Whether this came from [`Id::auto_override`].
    #[inline]
    pub const fn is_auto_override(self) -> bool {
        self.first & AUTO_OVERRIDE != 0
    }

    /// The target, if there is one, and then the first half.
    #[inline]
    pub(crate) fn halves(self) -> impl DoubleEndedIterator<Item = Entity> {
        self.target().into_iter().chain([self.first()])
    }

    /// The same kind of id with other entities.
    pub(crate) fn map(self, mut change: impl FnMut(Entity) -> Entity) -> Self {
        let first = change(self.first());
        let id = self.target().map_or(Self::of(first), |target| Self::pair(first, change(target)));
        if self.is_auto_override() { id.auto_override() } else { id }
    }

    /// Whether it has a wildcard.
    #[inline]
    pub(crate) fn is_pattern(self) -> bool {
        is_wildcard(self.first()) || self.target().is_some_and(is_wildcard)
    }

    /// Whether it fits another id, which may have wildcards.
    #[inline]
    pub(crate) fn fits(self, pattern: Self) -> bool {
        let half = |half: Entity, wanted: Entity| half == wanted || is_wildcard(wanted);
        self.is_auto_override() == pattern.is_auto_override()
            && half(self.first(), pattern.first())
            && match (self.target(), pattern.target()) {
                (Some(target), Some(wanted)) => half(target, wanted),
                (target, wanted) => target == wanted,
            }
    }

    /// Whether some id fits both of these, which may have wildcards.
    pub(crate) fn meets(self, other: Self) -> bool {
        let meet = |a, b| a == b || is_wildcard(a) || is_wildcard(b);
        self.first & FLAGS == other.first & FLAGS
            && meet(self.first(), other.first())
            && meet(self.second, other.second)
    }

    /// The id without its auto-override flag.
    #[inline]
    pub const fn unflagged(self) -> Self {
        Self { first: self.first & !AUTO_OVERRIDE, ..self }
    }
}

impl From<Entity> for Id {
    #[inline]
    fn from(entity: Entity) -> Self {
        Self::of(entity)
    }
}

impl From<(Entity, Entity)> for Id {
    #[inline]
    fn from((relationship, target): (Entity, Entity)) -> Self {
        Self::pair(relationship, target)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_auto_override() {
            f.write_str("auto_override|")?;
        }
        match self.target() {
            Some(target) => write!(f, "({:?}, {target:?})", self.first()),
            None => write!(f, "{:?}", self.first()),
        }
    }
}
