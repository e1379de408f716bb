//! Types made at run time, laid out as C would.

use super::descriptor::Descriptor;
use super::host::generic_name;
use super::kind::Shape;
use super::lifecycle::{Lifecycle, Op, Part, Parts, clone_as, default_as};
use super::list::List;
use super::map::{Entries, RunTimeMap};
use super::{Constant, Kind, Member, Primitive, Type, Value};
use crate::{Error, ErrorKind, Result};
use std::alloc::Layout;
use std::any::TypeId;
use std::collections::HashSet;

impl Type {
    /// The most bytes that a run-time type may take, and the most scalars that it may consist of.
    pub const MAX_SIZE: usize = 1 << 24;

    /// How deep run-time types may contain or extend each other.
    pub const MAX_DEPTH: usize = 64;

    /// So many bytes, which start as zeroes and have no reflection. The size is a multiple of the
    /// alignment.
    pub fn bytes(name: &str, size: usize, align: usize) -> Result<Self> {
        let layout = Layout::from_size_align(size, align).ok();
        let layout = layout.filter(|_| size.is_multiple_of(align) && align <= Self::MAX_SIZE);
        let layout = layout.ok_or_else(|| {
            invalid(format!(
                "{name} can't have size {size} and alignment {align}: the alignment must be a \
                 power of two that divides the size"
            ))
        })?;
        finish(Descriptor::new(name.into(), layout, Shape::Unreflected, Lifecycle::plain()), [])
    }

    /// A type of its own whose values are those of a primitive, such as a unit.
    pub fn primitive(name: &str, primitive: Primitive) -> Self {
        let content = primitive.ty();
        let parts = Parts::Fields(vec![Part::new(0, content.clone())]);
        let shape = Shape::Primitive(primitive);
        Self::new(Descriptor::new(name.into(), content.layout(), shape, Lifecycle::of_parts(parts)))
    }

    /// An enum stored as an integer type. It needs a constant; all must fit, and differ in name.
    ///
    /// Its default is 0, and its values need not be constants.
    pub fn enumeration(
        name: &str,
        underlying: Primitive,
        constants: Vec<Constant>,
    ) -> Result<Self> {
        check_constants(name, underlying, &constants)?;
        let shape = Shape::Enum { underlying, constants: constants.into(), variants: None };
        finish(
            Descriptor::new(name.into(), underlying.ty().layout(), shape, Lifecycle::plain()),
            [],
        )
    }

    /// A bitmask stored as a `u32`. It needs a constant; all must fit, and differ in name.
    pub fn bitmask(name: &str, constants: Vec<Constant>) -> Result<Self> {
        check_constants(name, Primitive::U32, &constants)?;
        let shape = Shape::Bitmask { underlying: Primitive::U32, constants: constants.into() };
        finish(Descriptor::new(name.into(), Layout::new::<u32>(), shape, Lifecycle::plain()), [])
    }

    /// An array of at least one element.
    pub fn array(name: &str, element: &Type, count: usize) -> Result<Self> {
        finish(array(name, element, count)?, [element])
    }

    /// The type of a member that has a `count`.
    pub fn inline_array(element: &Type, count: usize) -> Result<Self> {
        let name = generic_name("flecs.meta.array", &[element.name(), &count.to_string()]);
        let mut descriptor = array(&name, element, count)?;
        descriptor.inline = true;
        finish(descriptor, [element])
    }

    /// A vector, empty by default.
    pub fn vector(name: &str, element: &Type) -> Result<Self> {
        let list = List::run_time(element.clone());
        let lifecycle = Lifecycle::of_parts(Parts::List(list.clone()));
        let shape = Shape::Vector(list);
        finish(Descriptor::new(name.into(), List::RUN_TIME_LAYOUT, shape, lifecycle), [element])
    }

    /// A map, empty by default. Keys are integers, `bool`, `char`, enums, bitmasks or entities;
    /// values have a default and a clone.
    pub fn map(name: &str, key: &Type, value: &Type) -> Result<Self> {
        use Primitive::{F32, F64, Id, String};
        let is_key = match key.kind() {
            Kind::Primitive(primitive) => !matches!(primitive, F32 | F64 | String | Id),
            kind => matches!(kind, Kind::Enum { .. } | Kind::Bitmask { .. }),
        };
        if !is_key || !key.has_clone() {
            return Err(key.error(format_args!(
                "can't be the key of {name}; use an integer, bool, char, enum, bitmask or entity"
            )));
        }
        if !value.has_default() || !value.has_clone() {
            return Err(value.error(format_args!("needs a default and a clone to be in {name}")));
        }
        let lifecycle = Lifecycle {
            default: Op::Host(default_as::<Entries>),
            clone: Op::Host(clone_as::<Entries>),
            ..Lifecycle::bare::<Entries>()
        };
        let shape = Shape::Map(std::sync::Arc::new(RunTimeMap(key.clone(), value.clone())));
        let mut ty = Descriptor::new(name.into(), Layout::new::<Entries>(), shape, lifecycle);
        ty.stored_as = Some(TypeId::of::<Entries>());
        finish(ty, [value])
    }
}

/// Builds a struct type at run time.
///
/// ```
/// use motes_core::{Member, StructBuilder, Type};
///
/// let mut builder = StructBuilder::new("Crate");
/// builder.member(Member::new("mass", Type::of::<f32>()))?;
/// builder.member(Member::new("slots", Type::inline_array(&Type::of::<u8>(), 3)?))?;
/// assert_eq!(builder.build()?.layout().size(), 8);
/// # Ok::<(), motes_core::Error>(())
/// ```
pub struct StructBuilder {
    name: String,
    base: Option<Type>,
    layout: Layout,
    members: Vec<Member>,
    names: HashSet<String>,
    parts: Vec<Part>,
}

impl StructBuilder {
    /// A struct without members yet.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            base: None,
            layout: Layout::new::<()>(),
            members: Vec::new(),
            names: HashSet::new(),
            parts: Vec::new(),
        }
    }

    /// A struct that starts with the members of another, which is not in a `Box`.
    pub fn extending(name: &str, base: &Type) -> Result<Self> {
        // Not by its kind: a `Box` of a struct has that too, but not the members in its own bytes.
        let Shape::Struct { members, .. } = &base.inner().shape else {
            let what = if base.members().is_empty() { "is not a struct" } else { "is boxed" };
            return Err(base.error(format_args!("{what}, so {name} can't extend it")));
        };
        Ok(Self {
            name: name.to_owned(),
            base: Some(base.clone()),
            layout: base.layout(),
            members: members.iter().map(Member::inherited).collect::<Result<_>>()?,
            names: members.iter().map(|member| member.name().to_owned()).collect(),
            parts: vec![Part::new(0, base.clone())],
        })
    }

    /// Appends a member, whose name must be new and not empty.
    pub fn member(&mut self, mut member: Member) -> Result<()> {
        if member.name().is_empty() {
            return Err(invalid(format!("a member of {} has no name", self.name)));
        }
        if self.names.contains(member.name()) {
            let message = format!("{} already has a member `{}`", self.name, member.name());
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        let default = match &member.default {
            Some(value) => Some(member.ty.expect(value.ty()).and(value.as_ref().to_value())?),
            None => None,
        };
        let extended = self.layout.extend(member.ty.layout()).ok();
        let within_limit = extended.filter(|(layout, _)| layout.size() <= Type::MAX_SIZE);
        (self.layout, member.offset) = within_limit.ok_or_else(|| too_large(&self.name))?;
        self.parts.push(Part { default, ..Part::new(member.offset, member.ty.clone()) });
        self.names.insert(member.name().to_owned());
        self.members.push(member);
        Ok(())
    }

    /// Gives a member of the base another default value in this struct.
    pub fn override_default(&mut self, member: &str, value: Value) -> Result<()> {
        let Some(base) = &self.base else {
            return Err(invalid(format!("{} has no base with a member `{member}`", self.name)));
        };
        let index = base.member_index(member)?;
        let mut start = match &self.parts[0].default {
            Some(start) => start.as_ref().to_value()?,
            // Cloned, because a base that can't be could not serve as a default.
            None => Value::default_of(base)?.as_ref().to_value()?,
        };
        start.as_mut().member_at(index)?.assign(value.as_ref())?;
        self.parts[0].default = Some(start);
        self.members[index].default = Some(value);
        Ok(())
    }

    /// The type. One without members is a tag.
    pub fn build(self) -> Result<Type> {
        let inner: Vec<Type> = self.parts.iter().map(|part| part.ty.clone()).collect();
        let shape = Shape::Struct { members: self.members.into(), base: self.base };
        let lifecycle = Lifecycle::of_parts(Parts::Fields(self.parts));
        let mut descriptor =
            Descriptor::new(self.name, self.layout.pad_to_align(), shape, lifecycle);
        descriptor.leaves =
            inner.iter().fold(0, |sum, ty| ty.inner().leaves.saturating_add(sum)).max(1);
        finish(descriptor, &inner)
    }
}

fn array(name: &str, element: &Type, count: usize) -> Result<Descriptor> {
    if count == 0 {
        return Err(invalid(format!("{name} needs a count of at least 1")));
    }
    let size = element.layout().size().saturating_mul(count);
    let layout = Layout::from_size_align(size, element.layout().align());
    let layout = layout.map_err(|_| too_large(name))?;
    let lifecycle = Lifecycle::of_parts(Parts::Repeat(element.clone(), count));
    let shape = Shape::Array(element.clone(), count);
    let mut descriptor = Descriptor::new(name.into(), layout, shape, lifecycle);
    descriptor.leaves = element.inner().leaves.saturating_mul(count);
    Ok(descriptor)
}

/// Checks the limits of a type that holds values of the `inner` ones.
fn finish<'a>(mut ty: Descriptor, inner: impl IntoIterator<Item = &'a Type>) -> Result<Type> {
    ty.depth = inner.into_iter().map(|ty| ty.inner().depth + 1).max().unwrap_or(0);
    if ty.depth > Type::MAX_DEPTH {
        let message = format!("{} nests types more than {} deep", ty.name, Type::MAX_DEPTH);
        return Err(Error::new(ErrorKind::Limit, message));
    }
    if ty.layout.size().max(ty.leaves) > Type::MAX_SIZE {
        return Err(too_large(&ty.name));
    }
    Ok(Type::new(ty))
}

fn check_constants(name: &str, underlying: Primitive, constants: &[Constant]) -> Result<()> {
    let Some(range) = underlying.integer_range() else {
        return Err(underlying.ty().error(format_args!("is not an integer type, as {name} needs")));
    };
    if constants.is_empty() {
        return Err(invalid(format!("{name} needs at least one constant")));
    }
    let mut names = HashSet::new();
    for constant in constants {
        let (label, value) = (constant.name(), constant.value());
        if label.is_empty() {
            return Err(invalid(format!("a constant of {name} has no name")));
        }
        if !names.insert(label) {
            let message = format!("{name} already has a constant `{label}`");
            return Err(Error::new(ErrorKind::NameTaken, message));
        }
        if !range.contains(&value) {
            return Err(underlying
                .ty()
                .error(format_args!("can't hold {value}, for {name}.{label}")));
        }
    }
    Ok(())
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn too_large(name: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("{name} is larger than {} bytes", Type::MAX_SIZE))
}
