//! What the world knows about each id that is in use.

use super::side::Side;
use super::stamps::Stamp;
use super::table::TableIdx;
use super::types::Type;
use crate::{Entity, Id, builtin};

/// An [`Info`]'s place in its world. It depends on history, so it never decides an order.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct InfoIdx(pub(crate) u32);

bitflags::bitflags! {
    /// The traits of a component or relationship, read off the ids of its entity.
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub(crate) struct Traits: u32 {
        const SPARSE = 1;
        const PARTITION = 1 << 1;
        const LOCAL = 1 << 2;
        const CAN_TOGGLE = 1 << 3;
        const SINGLETON = 1 << 4;
        const EXCLUSIVE = 1 << 5;
        const SYMMETRIC = 1 << 6;
        const ACYCLIC = 1 << 7;
        const TRAVERSABLE = 1 << 8;
        const TRANSITIVE = 1 << 9;
        const REFLEXIVE = 1 << 10;
        const PAIR_IS_TAG = 1 << 11;
        const FINAL = 1 << 12;
        const RELATIONSHIP = 1 << 13;
        const TARGET = 1 << 14;
        const TRAIT = 1 << 15;
        const FOLLOW_COPY = 1 << 16;
        const WITH = 1 << 17;
        const ONE_OF = 1 << 18;
        const INHERIT = 1 << 19;
        const DONT_INHERIT = 1 << 20;
        const DELETES_HOLDERS = 1 << 21;
        const KEPT_BY_HOLDERS = 1 << 22;
        const DELETES_SOURCES = 1 << 23;
        const KEEPS_TARGETS = 1 << 24;
        /// Holding this id gives the holder a trait.
        const MARKER = 1 << 25;
        /// The entity can't be deleted, renamed or moved.
        const PERMANENT = 1 << 26;
        /// A binding holds addresses of its values: the layout stays, and all count as written.
        const PINNED = 1 << 30;

        /// Not read off the entity's ids.
        const INTRINSIC = Self::MARKER.bits() | Self::PERMANENT.bits() | Self::PINNED.bits();
        const SIDE_STORED = Self::SPARSE.bits() | Self::LOCAL.bits();
        /// These decide where values are, and whether there are any.
        const LAYOUT = Self::SIDE_STORED.bits() | Self::PARTITION.bits() | Self::PAIR_IS_TAG.bits();
        /// Adding or removing the id involves other ids or entities.
        const ENTANGLED = Self::WITH.bits() | Self::SYMMETRIC.bits() | Self::MARKER.bits();
        /// Not every entity may hold the id on its own.
        const RESTRICTED =
            Self::SINGLETON.bits() | Self::RELATIONSHIP.bits() | Self::TARGET.bits();
    }
}

bitflags::bitflags! {
    /// The events that hooks or observers wait for.
    #[derive(Clone, Copy, PartialEq, Eq, Default)]
    pub(crate) struct Listened: u8 {
        const ADD = 1;
        const SET = 1 << 1;
        const REMOVE = 1 << 2;
        const REPLACE = 1 << 3;
        const VALIDATE = 1 << 4;
    }
}

/// Describes an entity that serves as a component, tag or relationship; or a *derived* id, which is
/// a pair in a table or an auto-override.
pub(crate) struct Info {
    pub(crate) traits: Traits,
    pub(crate) listened: Listened,
    /// Its pairs are links without a value, subject to no rule and heard by no one, unless the target brings any
    /// of that. It follows from the other fields, at each [`Info::settle`].
    pub(crate) links_freely: bool,
    /// Where the world keeps this entity's hooks and observers, if `listened` is not empty.
    pub(crate) listeners: u32,
    /// The bit of [`Ties`](super::Ties) for its side stores.
    pub(super) tie: u32,
    /// Raised whenever its side stores change, other than in a value.
    pub(super) version: u64,
    /// The slots of those who track its changes.
    pub(super) readers: Vec<usize>,
    /// Stands for its side stores, and for all its columns at once.
    pub(super) written: Stamp,
    /// The simulation's side stores, and the local ones.
    pub(super) sides: [Option<Box<Side>>; 2],
    /// The type of its values. Tags have none.
    pub(super) data: Option<Type>,
    /// Null once it is retired.
    pub(super) id: Id,
    /// Orders ids. It is the same in every world: definitions count by their paths.
    pub(super) order: [u64; 3],
    /// A table's key is the sum of its ids' shares.
    pub(super) share: u64,
    pub(super) tables: Vec<TableIdx>,
    /// The derived ids that mention this entity.
    pub(super) derived: Vec<InfoIdx>,
    /// The entity's type, even if that is a tag.
    pub(super) declared: Option<Type>,
    /// The targets of its `With` trait.
    pub(crate) with: Vec<Entity>,
    /// The parent that its `OneOf` trait names.
    pub(crate) one_of: Entity,
}

impl Info {
    pub(super) fn new(id: Id, order: [u64; 3], tie: u32) -> Self {
        Self {
            traits: Traits::empty(),
            listened: Listened::empty(),
            links_freely: false,
            listeners: 0,
            tie,
            version: 0,
            readers: Vec::new(),
            written: Stamp::default(),
            sides: [None, None],
            data: None,
            id,
            order,
            share: super::tables::share_of_key(order),
            tables: Vec::new(),
            derived: Vec::new(),
            declared: None,
            with: Vec::new(),
            one_of: Entity::NULL,
        }
    }

    pub(super) fn settle(&mut self) {
        let rules = Traits::SINGLETON | Traits::TARGET | Traits::ONE_OF | Traits::ACYCLIC;
        self.links_freely = !self
            .has(rules | Traits::ENTANGLED | Traits::PARTITION | Traits::LOCAL)
            && (self.listened.is_empty() && self.data.is_none())
            && !builtin::is_builtin(self.id.first());
    }

    #[inline]
    pub(crate) fn has(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }

    #[inline]
    pub(crate) fn data(&self) -> Option<&Type> {
        self.data.as_ref()
    }

    #[inline]
    pub(crate) fn is_tracked(&self) -> bool {
        !self.readers.is_empty()
    }

    pub(crate) fn declared(&self) -> Option<&Type> {
        self.declared.as_ref()
    }

    /// The tables that have this id, oldest first.
    pub(crate) fn tables(&self) -> &[TableIdx] {
        &self.tables
    }

    pub(crate) fn version(&self) -> u64 {
        self.version
    }

    /// Whether this relationship's pairs are in tables.
    #[inline]
    pub(crate) fn partitions(&self) -> bool {
        self.traits & (Traits::PARTITION | Traits::SIDE_STORED) == Traits::PARTITION
    }

    /// Which of `sides` has this entity's data.
    #[inline]
    pub(super) fn range_for(&self, entity: Entity) -> usize {
        usize::from(entity.is_local() || self.has(Traits::LOCAL))
    }

    #[inline]
    pub(super) fn side_for(&self, entity: Entity) -> Option<&Side> {
        self.sides[self.range_for(entity)].as_deref()
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = &Side> {
        self.sides.iter().filter_map(Option::as_deref)
    }
}

/// Where an id is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    Table(InfoIdx),
    Side(InfoIdx),
    /// Among the links of a relationship, to this target.
    Link(InfoIdx, Entity),
}

impl Place {
    #[inline]
    pub(crate) fn info(self) -> InfoIdx {
        match self {
            Self::Table(info) | Self::Side(info) | Self::Link(info, _) => info,
        }
    }
}
