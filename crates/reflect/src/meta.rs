//! `flecs.meta`: the components that describe types on their entities.
//!
//! They mirror the descriptors, for queries and tools. Setting one changes no type: that is what
//! [`define`](crate::define) is for. Units and ranges are data of their own, and can be set.

use motes_core::{Component, Entity, Member, RangeKind, Reflect, Text};

/// Held by each reflected type.
// `Local`, like `Struct`, because on its own entity it would be a singleton, and be rolled back.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[motes(path = "flecs.meta.type", traits(DontInherit, Local))]
#[non_exhaustive]
pub struct TypeInfo {
    /// Which of the other components it has.
    pub kind: TypeKind,
}

/// The kinds of types, by Flecs' names.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[motes(path = "flecs.meta.TypeKind")]
#[non_exhaustive]
pub enum TypeKind {
    /// It has [`PrimitiveInfo`].
    #[motes(rename = "PrimitiveType")]
    Primitive,
    /// It has [`Bitmask`] and [`Constants`].
    #[motes(rename = "BitmaskType")]
    Bitmask,
    /// It has [`Enum`] and [`Constants`].
    #[motes(rename = "EnumType")]
    Enum,
    /// It has [`Struct`].
    #[motes(rename = "StructType")]
    Struct,
    /// It has [`Array`].
    #[motes(rename = "ArrayType")]
    Array,
    /// It has [`Vector`].
    #[motes(rename = "VectorType")]
    Vector,
    /// It has [`Opaque`].
    #[motes(rename = "OpaqueType")]
    Opaque,
    /// It has [`Map`].
    #[motes(rename = "MapType")]
    Map,
    /// It has [`Optional`]. Flecs has no such kind.
    #[motes(rename = "OptionalType")]
    Optional = 16,
    /// It has [`DataEnum`]. Flecs has no such kind.
    #[motes(rename = "DataEnumType")]
    DataEnum,
}

/// Held by a type whose values are those of a primitive.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.primitive", traits(DontInherit))]
#[non_exhaustive]
pub struct PrimitiveInfo {
    /// The name of the primitive, capitalised: `F32`.
    pub kind: Text,
}

/// Held by a struct.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.struct", traits(DontInherit, Local))]
#[non_exhaustive]
pub struct Struct {
    /// The members that it does not have from its base, in order.
    pub members: Vec<StructMember>,
}

/// An entry of [`Struct::members`].
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.member_t")]
#[non_exhaustive]
pub struct StructMember {
    /// The member's name.
    pub name: Text,
    /// As in [`MemberInfo`].
    pub r#type: Entity,
    /// As in [`MemberInfo`].
    pub count: i32,
    /// As in [`MemberInfo`].
    pub offset: i32,
    /// As in [`MemberInfo`].
    pub unit: Entity,
}

/// Held by a member, which is a child of its struct.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.member", traits(DontInherit))]
#[non_exhaustive]
pub struct MemberInfo {
    /// The type of the member, or of each element if it has a count.
    pub r#type: Entity,
    /// The length of an inline array, or 0.
    pub count: i32,
    /// The unit, if any.
    pub unit: Entity,
    /// The distance from the start of the struct, in bytes.
    pub offset: i32,
}

/// The values that a member is meant to have. Tools show them; nothing is clamped.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.member_ranges", traits(DontInherit))]
pub struct MemberRanges {
    /// All that it can be.
    pub value: ValueRange,
    /// Outside this, it deserves a warning.
    pub warning: ValueRange,
    /// Outside this, it is wrong.
    pub error: ValueRange,
}

impl MemberRanges {
    /// Those that a member was declared with.
    pub(crate) fn of(member: &Member) -> Self {
        let range = |kind| match member.range(kind) {
            Some(range) => ValueRange { min: *range.start(), max: *range.end() },
            None => ValueRange::default(),
        };
        let [value, warning, error] =
            [RangeKind::Value, RangeKind::Warning, RangeKind::Error].map(range);
        Self { value, warning, error }
    }
}

/// A range of numbers. It is unset while its ends are equal.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.value_range")]
pub struct ValueRange {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

/// Held by an enum.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.enum", traits(DontInherit))]
#[non_exhaustive]
pub struct Enum {
    /// The integer type that its constants fit.
    pub underlying_type: Entity,
}

/// Held by a bitmask.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[motes(path = "flecs.meta.bitmask", traits(DontInherit))]
pub struct Bitmask;

/// Held by an enum or bitmask.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.constants", traits(DontInherit))]
#[non_exhaustive]
pub struct Constants {
    /// Its constants, in order.
    pub constants: Vec<NamedConstant>,
}

/// An entry of [`Constants`].
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.constant_t")]
#[non_exhaustive]
pub struct NamedConstant {
    /// The constant's name.
    pub name: Text,
    /// Its value; for a `u64`, the same bits.
    pub value: i64,
}

/// Held by a constant, which is a child of its type. `(constant, i32)` has the value of one that
/// is an `i32`.
#[derive(Component, Clone, Copy, Debug, Default)]
#[motes(path = "flecs.core.constant", traits(DontInherit))]
pub struct ConstantTag;

/// Held by an array type.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.array", traits(DontInherit))]
#[non_exhaustive]
pub struct Array {
    /// The type of the elements.
    pub r#type: Entity,
    /// How many there are.
    pub count: i32,
}

/// Held by a vector type.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.vector", traits(DontInherit))]
#[non_exhaustive]
pub struct Vector {
    /// The type of the elements.
    pub r#type: Entity,
}

/// Held by a map type.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.map", traits(DontInherit))]
#[non_exhaustive]
pub struct Map {
    /// The type of the keys.
    pub key_type: Entity,
    /// The type of the values.
    pub r#type: Entity,
}

/// Held by an opaque type.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.opaque", traits(DontInherit))]
#[non_exhaustive]
pub struct Opaque {
    /// The type that stands for it.
    pub as_type: Entity,
}

/// Held by an option type.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.optional", traits(DontInherit))]
#[non_exhaustive]
pub struct Optional {
    /// The type of the content.
    pub r#type: Entity,
}

/// Held by an enum with data.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.data_enum", traits(DontInherit))]
#[non_exhaustive]
pub struct DataEnum {
    /// Its variants, in order. They are its children, and their members are theirs.
    pub variants: Vec<Entity>,
}

/// Held by a unit.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.unit", traits(DontInherit))]
pub struct Unit {
    /// Such as `km/h`.
    pub symbol: Text,
    /// The prefix, if any.
    pub prefix: Entity,
    /// The unit that this one comes from, if any.
    pub base: Entity,
    /// The unit that the base is divided by, if any.
    pub over: Entity,
    /// How many of the base this is.
    pub translation: Translation,
}

/// Held by a prefix of units.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.unit_prefix", traits(DontInherit))]
pub struct UnitPrefix {
    /// Such as `k`.
    pub symbol: Text,
    /// What it multiplies by.
    pub translation: Translation,
}

/// A multiplier: `factor` to the `power`.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[motes(path = "flecs.meta.unit_translation")]
pub struct Translation {
    /// The base of the power.
    pub factor: i32,
    /// The exponent.
    pub power: i32,
}

/// Held by a quantity, such as mass. Its units have `(quantity, Mass)`.
#[derive(Component, Clone, Copy, Debug, Default)]
#[motes(path = "flecs.meta.quantity", traits(DontInherit, PairIsTag))]
pub struct Quantity;
