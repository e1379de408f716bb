//! The rules of types: what is a number, what converts to what, and the common type of two.

use motes_core::{Constant, Kind, Primitive, Type};

pub(crate) fn of(primitive: Primitive) -> Type {
    primitive.ty().clone()
}

pub(crate) fn is(ty: &Type, primitive: Primitive) -> bool {
    matches!(ty.kind(), Kind::Primitive(found) if found == primitive)
}

pub(crate) fn is_scalar(ty: &Type) -> bool {
    matches!(ty.kind(), Kind::Primitive(_) | Kind::Enum { .. } | Kind::Bitmask { .. })
}

pub(crate) fn is_handle(ty: &Type) -> bool {
    is(ty, Primitive::Entity) || is(ty, Primitive::Id)
}

pub(crate) fn is_float(ty: &Type) -> bool {
    is(ty, Primitive::F32) || is(ty, Primitive::F64)
}

/// Whether it is an integer or a float, and not something that only counts as one.
pub(crate) fn is_number(ty: &Type) -> bool {
    is_float(ty) || matches!(ty.kind(), Kind::Primitive(p) if p.integer_range().is_some())
}

pub(crate) fn constants(ty: &Type) -> &[Constant] {
    match ty.kind() {
        Kind::Enum { constants, .. } | Kind::Bitmask { constants, .. } => constants,
        _ => &[],
    }
}

/// The element type of an array or vector.
pub(crate) fn element(ty: &Type) -> Option<&Type> {
    match ty.kind() {
        Kind::Array { element, .. } | Kind::Vector { element } => Some(element),
        _ => None,
    }
}

/// How many options and opaque types may stand directly within each other.
pub(crate) const MAX_LAYERS: usize = 8;

/// The content of an option, or the type that stands for an opaque one.
pub(crate) fn layer(ty: &Type) -> Option<&Type> {
    match ty.kind() {
        Kind::Option { content } | Kind::Opaque { repr: content } => Some(content),
        _ => None,
    }
}

/// Whether `None` or the name of a variant may be meant for it, or what is within it.
#[inline]
pub(crate) fn needs_rust_rules(ty: &Type) -> bool {
    use Kind::{DataEnum, Opaque, Option};
    matches!(
        ty.kind(),
        Option { .. } | Opaque { .. } | DataEnum { .. } | Kind::Primitive(Primitive::Entity)
    )
}

/// The number that a value counts as in arithmetic.
pub(crate) fn numeric(ty: &Type) -> Option<Primitive> {
    match ty.kind() {
        Kind::Primitive(Primitive::String | Primitive::Entity | Primitive::Id) => None,
        Kind::Primitive(primitive)
        | Kind::Enum { underlying: primitive, .. }
        | Kind::Bitmask { underlying: primitive, .. } => Some(primitive),
        _ => None,
    }
}

/// For a struct whose members all have one number type, that type.
pub(crate) fn member_number(ty: &Type) -> Option<Primitive> {
    let first = ty.members().first()?.ty();
    let alike = ty.members().iter().all(|member| member.ty() == first);
    numeric(first).filter(|_| alike && is_number(first))
}

pub(crate) fn is_vector_like(ty: &Type) -> bool {
    is_number(ty) || member_number(ty).is_some()
}

pub(crate) fn number(primitive: Primitive) -> Number {
    match primitive {
        Primitive::F32 => Number::F32,
        Primitive::F64 => Number::F64,
        Primitive::Bool | Primitive::Char => Number::Integer(Primitive::I64),
        integer => Number::Integer(integer),
    }
}

/// The type in which an operator works.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Integer(Primitive),
    F32,
    F64,
}

impl Number {
    pub(crate) fn ty(self) -> Type {
        of(match self {
            Self::Integer(primitive) => primitive,
            Self::F32 => Primitive::F32,
            Self::F64 => Primitive::F64,
        })
    }
}

fn rank_and_room(primitive: Primitive) -> (u8, u8) {
    match primitive {
        Primitive::Bool => (1, 1),
        Primitive::Char => (2, 1),
        Primitive::Byte | Primitive::U8 => (2, 2),
        Primitive::U16 => (3, 3),
        Primitive::U32 => (4, 4),
        Primitive::Uptr => (5, 6),
        Primitive::U64 => (6, 7),
        Primitive::I8 => (7, 1),
        Primitive::I16 => (8, 2),
        Primitive::I32 => (9, 3),
        Primitive::Iptr => (10, 5),
        Primitive::I64 => (11, 6),
        Primitive::F32 => (12, 3),
        _ => (13, 4),
    }
}

/// The common type of two numbers, each with its value if it is an integer literal.
pub(crate) fn common(a: (Primitive, Option<i128>), b: (Primitive, Option<i128>)) -> Primitive {
    if a.0 == b.0 {
        return a.0;
    }
    let shrink = |(primitive, literal): (Primitive, Option<i128>)| {
        let holds = |small: &Primitive| {
            literal.zip(small.integer_range()).is_some_and(|(value, range)| range.contains(&value))
        };
        [Primitive::I8, Primitive::I16, Primitive::I32].into_iter().find(holds).unwrap_or(primitive)
    };
    let mut both = [shrink(a), shrink(b)];
    both.sort_by_key(|&primitive| rank_and_room(primitive));
    let [low, high] = both;
    if rank_and_room(low).1 <= rank_and_room(high).1 {
        high
    } else if matches!(high, Primitive::F32 | Primitive::F64) {
        Primitive::F64
    } else {
        Primitive::I64
    }
}

/// Whether some values of `from` convert to `to`.
pub(crate) fn converts(from: &Type, to: &Type) -> bool {
    fn layers(ty: &Type) -> impl Iterator<Item = &Type> {
        std::iter::successors(Some(ty), |ty| ty.wrapped().or_else(|| layer(ty)))
            .take(2 * MAX_LAYERS)
    }
    fn core(ty: &Type) -> &Type {
        std::iter::successors(Some(ty), |ty| layer(ty)).take(MAX_LAYERS + 1).last().unwrap_or(ty)
    }
    converts_plainly(from, to)
        || converts_plainly(core(from), core(to))
        || layers(to).any(|ty| ty == core(from))
        || layers(from).any(|ty| ty == core(to))
}

fn converts_plainly(from: &Type, to: &Type) -> bool {
    if from == to {
        return true;
    }
    let is_integer = |ty: &Type| is_number(ty) && !is_float(ty);
    match (from.kind(), to.kind()) {
        (Kind::Struct { .. }, Kind::Struct { .. }) => from.extends(to),
        (Kind::Array { element: a, count }, Kind::Array { element: b, count: room }) => {
            count == room && (a == b || is_scalar(a) && converts(a, b))
        }
        (
            Kind::Array { element: a, .. } | Kind::Vector { element: a },
            Kind::Array { element: b, .. } | Kind::Vector { element: b },
        ) => a == b || is_scalar(a) && converts(a, b),
        (Kind::Primitive(Primitive::String), Kind::DataEnum { .. }) => true,
        _ if !is_scalar(from) || !is_scalar(to) => false,
        (Kind::Primitive(Primitive::String), _) | (_, Kind::Primitive(Primitive::String)) => true,
        (Kind::Primitive(Primitive::Entity), _) => is_handle(to) || is(to, Primitive::Bool),
        (Kind::Primitive(Primitive::Id), _) => is(to, Primitive::Id) || is(to, Primitive::Bool),
        _ if is_handle(to) => is_integer(from),
        (_, Kind::Enum { .. } | Kind::Bitmask { .. }) => is_integer(from),
        _ => true,
    }
}
