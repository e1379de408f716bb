//! The members of structs and variants, and what is declared about them.

use super::kind::Shape;
use super::{Type, Value};
use std::ops::RangeInclusive;

/// Which of a member's three ranges is meant. Tools show them; nothing is clamped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RangeKind {
    /// All that the member is meant to be.
    Value,
    /// Outside this, it deserves a warning.
    Warning,
    /// Outside this, it is wrong.
    Error,
}

#[derive(Clone, Debug, Default)]
struct Notes {
    unit: Option<String>,
    brief: Option<String>,
    former_names: Vec<String>,
    ranges: [Option<RangeInclusive<f64>>; 3],
    is_read_only: bool,
    follows_copy: bool,
}

/// A named part of a struct or of a variant.
#[derive(Debug)]
pub struct Member {
    name: String,
    pub(super) ty: Type,
    pub(super) offset: usize,
    pub(super) default: Option<Value>,
    notes: Box<Notes>,
}

impl Member {
    /// A member for [`StructBuilder::member`](crate::StructBuilder::member). To give it a `count`,
    /// take its type from [`Type::inline_array`].
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, offset: 0, default: None, notes: Box::default() }
    }

    /// Makes the member start from this value, instead of its type's default.
    pub fn with_default(self, value: Value) -> Self {
        Self { default: Some(value), ..self }
    }

    /// Gives the member a unit, by its path: `flecs.units.Mass.KiloGrams`.
    pub fn with_unit(mut self, path: impl Into<String>) -> Self {
        self.notes.unit = Some(path.into());
        self
    }

    /// Gives the member a short description.
    pub fn with_brief(mut self, brief: impl Into<String>) -> Self {
        self.notes.brief = Some(brief.into());
        self
    }

    /// Adds a name that the member had in an earlier version, under which old data is still read.
    pub fn with_former_name(mut self, name: impl Into<String>) -> Self {
        self.notes.former_names.push(name.into());
        self
    }

    /// Gives the member one of its ranges.
    pub fn with_range(mut self, kind: RangeKind, range: RangeInclusive<f64>) -> Self {
        self.notes.ranges[kind as usize] = Some(range);
        self
    }

    /// Keeps scripts, the shell and JSON patches from changing the member. Loading still sets it.
    pub fn read_only(mut self) -> Self {
        self.notes.is_read_only = true;
        self
    }

    /// Makes the entities in the member, at any depth, follow a copy: in an instance of a prefab,
    /// those that named a part of the prefab name the instance's.
    pub fn following_copy(mut self) -> Self {
        self.notes.follows_copy = true;
        self
    }

    /// The name. Those of a tuple are `_0`, `_1` and so on.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of the whole member, so an array type if it has a count.
    #[inline]
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The element type and the count, if the member is an inline array.
    pub fn inline_array(&self) -> Option<(&Type, usize)> {
        match &self.ty.inner().shape {
            Shape::Array(element, count) if self.ty.inner().inline => Some((element, *count)),
            _ => None,
        }
    }

    /// The distance from the start of the struct, in bytes. In a variant, the field's position.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The value given to [`Member::with_default`].
    pub fn default_value(&self) -> Option<&Value> {
        self.default.as_ref()
    }

    /// The path of the unit.
    pub fn unit(&self) -> Option<&str> {
        self.notes.unit.as_deref()
    }

    /// The short description; for a Rust member, the first paragraph of its doc comment.
    pub fn brief(&self) -> Option<&str> {
        self.notes.brief.as_deref()
    }

    /// The names that it had in earlier versions.
    pub fn former_names(&self) -> &[String] {
        &self.notes.former_names
    }

    /// One of the ranges.
    pub fn range(&self, kind: RangeKind) -> Option<RangeInclusive<f64>> {
        self.notes.ranges[kind as usize].clone()
    }

    /// Whether it is [read-only](Member::read_only).
    #[inline]
    pub fn is_read_only(&self) -> bool {
        self.notes.is_read_only
    }

    /// Whether its entities [follow a copy](Member::following_copy).
    pub fn follows_copy(&self) -> bool {
        self.notes.follows_copy
    }

    /// This member, for a struct that extends its owner.
    pub(super) fn inherited(&self) -> crate::Result<Self> {
        Ok(Self {
            name: self.name.clone(),
            ty: self.ty.clone(),
            offset: self.offset,
            default: self.default.as_ref().map(|value| value.as_ref().to_value()).transpose()?,
            notes: self.notes.clone(),
        })
    }
}
