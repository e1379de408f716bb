//! The entities that every world starts with. They have the same handles in all worlds, and
//! Flecs' paths.

use crate::Entity;
use crate::entity::LOCAL_BIT;

/// How one built-in entity is named.
pub(crate) struct Builtin {
    pub(crate) parent: Entity,
    pub(crate) name: &'static str,
}

const ROOT: Entity = Entity::NULL;

macro_rules! builtins {
    ($($(#[$doc:meta])* $constant:ident = $parent:ident . $name:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }

        $(
            $(#[$doc])*
            pub const $constant: Entity = Entity::new(LOCAL_BIT | Position::$constant as u32, 0);
        )*

        pub(crate) const ALL: &[Builtin] =
            &[$(Builtin { parent: $parent, name: $name }),*];
    };
}

// Their places order tables, and so the simulation of a save. A new one goes at the end.
builtins! {
    /// The parent of all built-in modules.
    FLECS = ROOT."flecs",
    /// The module whose names need no prefix.
    CORE = FLECS."core",
    /// Stands for the world in tools.
    WORLD = CORE."World",
    /// `*`: in a query, each matching entity.
    WILDCARD = CORE."*",
    /// `_`: in a query, any one matching entity.
    ANY = CORE."_",
    /// Held by each type, with a [`ComponentLayout`](crate::ComponentLayout).
    COMPONENT = CORE."Component",
    /// The relationship under which tools show names.
    IDENTIFIER = CORE."Identifier",
    /// `(Identifier, Name)` is an entity's name.
    NAME = CORE."Name",
    /// `(Identifier, Symbol)` is a type's name in its language.
    SYMBOL = CORE."Symbol",
    /// Marks a module.
    MODULE = CORE."Module",
    /// Marks a base that queries skip.
    PREFAB = CORE."Prefab",
    /// Hides an entity from queries, and switches a system, phase or observer off.
    DISABLED = CORE."Disabled",
    /// Keeps an entity, component or system out of the simulation.
    LOCAL = CORE."Local",
    /// Marks an observer.
    OBSERVER = CORE."Observer",
    /// Marks what tools can run as a query.
    QUERY = CORE."Query",
    /// The hierarchy.
    CHILD_OF = CORE."ChildOf",
    /// From an instance to its base.
    IS_A = CORE."IsA",
    /// From a system to its phase.
    DEPENDS_ON = CORE."DependsOn",
    /// From a prefab's descendant to the prefab.
    SLOT_OF = CORE."SlotOf",
    /// Changes nothing: children always keep their order.
    ORDERED_CHILDREN = CORE."OrderedChildren",

    /// Trait: stored beside the tables, so that adding and removing moves no row.
    SPARSE = CORE."Sparse",
    /// Trait: the same as [`SPARSE`].
    DONT_FRAGMENT = CORE."DontFragment",
    /// Trait: the relationship's pairs are stored in tables, one table per target.
    PARTITION = CORE."Partition",
    /// Trait: can be switched off per entity.
    CAN_TOGGLE = CORE."CanToggle",
    /// Trait: only the component's own entity may have it.
    SINGLETON = CORE."Singleton",
    /// Trait: one target per entity.
    EXCLUSIVE = CORE."Exclusive",
    /// Trait: each pair has its mirror image on the target.
    SYMMETRIC = CORE."Symmetric",
    /// Trait: the pairs form no cycle.
    ACYCLIC = CORE."Acyclic",
    /// Trait: queries may walk it. Implies [`ACYCLIC`].
    TRAVERSABLE = CORE."Traversable",
    /// Trait: chains of pairs count as pairs. Implies [`TRAVERSABLE`].
    TRANSITIVE = CORE."Transitive",
    /// Trait: holds between an entity and itself.
    REFLEXIVE = CORE."Reflexive",
    /// Trait: the pairs have no value.
    PAIR_IS_TAG = CORE."PairIsTag",
    /// Trait: may not be a base.
    FINAL = CORE."Final",
    /// Trait: is going to be a base. It changes nothing.
    INHERITABLE = CORE."Inheritable",
    /// Trait: may only be the first half of a pair.
    RELATIONSHIP = CORE."Relationship",
    /// Trait: may only be the second half of a pair.
    TARGET = CORE."Target",
    /// Trait: the relationship takes any target, even one marked [`RELATIONSHIP`].
    TRAIT = CORE."Trait",
    /// Trait: in an instance, references to the prefab and its descendants point at their copies.
    FOLLOW_COPY = CORE."FollowCopy",
    /// Trait: `(With, T)` adds `T` along with the id.
    WITH = CORE."With",
    /// Trait: targets are children of the relationship or, with `(OneOf, P)`, of `P`.
    ONE_OF = CORE."OneOf",
    /// Trait: what instances get of the id: [`OVERRIDE`], [`INHERIT`] or [`DONT_INHERIT`].
    ON_INSTANTIATE = CORE."OnInstantiate",
    /// Trait: what deleting the id does to its holders: [`REMOVE`], [`DELETE`] or [`PANIC`].
    ON_DELETE = CORE."OnDelete",
    /// Trait: what deleting a target does to its sources: [`REMOVE`], [`DELETE`] or [`PANIC`].
    ON_DELETE_TARGET = CORE."OnDeleteTarget",

    /// Instances get a copy.
    OVERRIDE = CORE."Override",
    /// Instances share the base's value.
    INHERIT = CORE."Inherit",
    /// Instances get nothing.
    DONT_INHERIT = CORE."DontInherit",
    /// Holders lose the id.
    REMOVE = CORE."Remove",
    /// Holders are deleted too.
    DELETE = CORE."Delete",
    /// The deletion is refused while there are holders.
    PANIC = CORE."Panic",

    /// The module of systems.
    SYSTEM_MODULE = FLECS."system",
    /// Marks a system.
    SYSTEM = SYSTEM_MODULE."System",
    /// The module of phases.
    PIPELINE = FLECS."pipeline",
    /// Marks a phase.
    PHASE = PIPELINE."Phase",
    /// Phase: runs in the first frame only.
    ON_START = PIPELINE."OnStart",
    /// Phase: the first of each frame.
    PRE_FRAME = PIPELINE."PreFrame",
    /// Phase: reads input.
    ON_LOAD = PIPELINE."OnLoad",
    /// Phase: turns input into actions.
    POST_LOAD = PIPELINE."PostLoad",
    /// Phase: prepares the game's logic.
    PRE_UPDATE = PIPELINE."PreUpdate",
    /// Phase: the game's logic, and the default.
    ON_UPDATE = PIPELINE."OnUpdate",
    /// Phase: checks the result, as for collisions.
    ON_VALIDATE = PIPELINE."OnValidate",
    /// Phase: corrects the result.
    POST_UPDATE = PIPELINE."PostUpdate",
    /// Phase: prepares drawing.
    PRE_STORE = PIPELINE."PreStore",
    /// Phase: draws.
    ON_STORE = PIPELINE."OnStore",
    /// Phase: the last of each frame.
    POST_FRAME = PIPELINE."PostFrame",
    /// Marks a pipeline.
    PIPELINE_TAG = PIPELINE."Pipeline",
    /// The pipeline of all systems.
    BUILTIN_PIPELINE = PIPELINE."BuiltinPipeline",
    /// Marks a timer that systems can share.
    TIMER = SYSTEM_MODULE."Timer",
    /// Marks what runs between frames.
    SERVICE = SYSTEM_MODULE."Service",
}

/// Whether the entity is one of this module's constants.
#[inline]
pub(crate) fn is_builtin(entity: Entity) -> bool {
    entity.to_bits().wrapping_sub(FLECS.to_bits()) < ALL.len() as u64
}

#[inline]
pub(crate) fn is_wildcard(entity: Entity) -> bool {
    entity == WILDCARD || entity == ANY
}

/// The built-in entities from `first` to `last`, in the order declared.
pub(crate) fn between(first: Entity, last: Entity) -> impl Iterator<Item = Entity> {
    (first.index()..=last.index()).map(|index| Entity::new(index, 0))
}
