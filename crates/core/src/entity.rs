//! Handles of entities.

use std::fmt;

/// A handle of an entity: an index, and a generation that tells reuses of the index apart.
///
/// A handle outlives its entity harmlessly: it then reads as absent, and fails on writes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
#[repr(transparent)]
pub struct Entity(u64);

/// Set in the index of every entity that is outside the simulation.
pub(crate) const LOCAL_BIT: u32 = 1 << 30;

/// The last generation of an index. Ids and vacant records use the bits above it.
pub(crate) const MAX_GENERATION: u32 = (1 << 30) - 1;

impl Entity {
    /// No entity. As a parent or scope, it stands for the root.
    pub const NULL: Self = Self(0);

    #[inline]
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        Self((generation as u64) << 32 | index as u64)
    }

    /// The next handle of the same index.
    #[inline]
    pub(crate) const fn successor(self) -> Self {
        Self(self.0 + (1 << 32))
    }

    /// The `N` in `#N`. No two live entities share it.
    #[inline]
    pub const fn index(self) -> u32 {
        self.0 as u32
    }

    /// How many entities had this index before.
    #[inline]
    pub const fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether this is [`Entity::NULL`].
    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// Whether the entity is outside the simulation: a definition, or a `Local` entity.
    #[inline]
    pub const fn is_local(self) -> bool {
        self.index() & LOCAL_BIT != 0
    }

    /// The handle as one number, for [`Entity::from_bits`].
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that gave these bits. Other bits give a handle that is not alive.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        if bits >> 32 > MAX_GENERATION as u64 { Self::NULL } else { Self(bits) }
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}v{}", self.index(), self.generation())
    }
}
