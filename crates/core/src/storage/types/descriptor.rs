//! What is known about a type.

use super::kind::Shape;
use super::lifecycle::{Lifecycle, Op, Parts};
use super::{Kind, Member, Primitive, Reflect};
use crate::{Entity, Error, ErrorKind, Result, World};
use std::alloc::Layout;
use std::any::TypeId;
use std::collections::HashSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};

/// The descriptor of a type from Rust or from run time: its layout, its contents, and how to make,
/// clone and drop its values.
///
/// It is cheap to clone. Two descriptors are equal only if one is a clone of the other.
pub struct Type(ManuallyDrop<Arc<Descriptor>>);

pub(super) struct Descriptor {
    pub(super) name: String,
    pub(super) brief: Option<&'static str>,
    pub(super) layout: Layout,
    pub(super) host: Option<TypeId>,
    /// The Rust type that each value is in memory, where `shape` needs one. It differs from `host` for a
    /// newtype, which has its content's shape, and for a run-time map.
    pub(super) stored_as: Option<TypeId>,
    pub(super) register: Option<fn(&mut World) -> Result<Entity>>,
    pub(super) shape: Shape,
    pub(super) lifecycle: Lifecycle,
    /// The one field of a newtype.
    pub(super) newtype: Option<Member>,
    /// An array that is a member's `count` rather than a type with a name of its own.
    pub(super) inline: bool,
    /// Held by the registry for good, so that handles on many threads need not count references.
    pub(super) immortal: bool,
    /// How deep run-time types are nested in this one.
    pub(super) depth: usize,
    /// How many scalars, empty structs and collections a value is made of.
    pub(super) leaves: usize,
    // Found on first use, since a vector's element may be the type that is being described.
    clonable: OnceLock<bool>,
    defaultable: OnceLock<bool>,
    has_entities: OnceLock<bool>,
    has_followers: OnceLock<bool>,
    hides_state: OnceLock<bool>,
}

impl Descriptor {
    pub(super) fn new(name: String, layout: Layout, shape: Shape, lifecycle: Lifecycle) -> Self {
        Self {
            name,
            brief: None,
            layout,
            host: None,
            stored_as: None,
            register: None,
            shape,
            lifecycle,
            newtype: None,
            inline: false,
            immortal: false,
            depth: 0,
            leaves: 1,
            clonable: OnceLock::new(),
            defaultable: OnceLock::new(),
            has_entities: OnceLock::new(),
            has_followers: OnceLock::new(),
            hides_state: OnceLock::new(),
        }
    }
}

impl Type {
    pub(super) fn new(descriptor: Descriptor) -> Self {
        Self(ManuallyDrop::new(Arc::new(descriptor)))
    }

    #[inline]
    pub(super) fn inner(&self) -> &Descriptor {
        &self.0
    }

    /// The descriptor of a reflected Rust type.
    pub fn of<T: Reflect>() -> Self {
        let ty = T::reflected_type();
        assert!(ty.is::<T>(), "a hand-written `Reflect` gave the descriptor of {ty}");
        ty
    }

    /// The descriptor of a component, which a hand-written trait may have got wrong.
    pub(crate) fn of_component<C: super::Component>() -> Result<Self> {
        let refusal =
            || Error::new(ErrorKind::Type, format!("{} has another type's descriptor", C::path()));
        Some(C::descriptor()).filter(Self::is::<C>).ok_or_else(refusal)
    }

    /// The path that the type was declared with, such as `game.Hull` or `flecs.meta.f32`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The first paragraph of a Rust type's doc comment.
    pub fn brief(&self) -> Option<&str> {
        self.0.brief
    }

    /// The size, which is a multiple of the alignment, and the alignment.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.0.layout
    }

    /// Whether this describes the Rust type `T`.
    #[inline]
    pub fn is<T: 'static>(&self) -> bool {
        self.0.host == Some(TypeId::of::<T>())
    }

    pub(crate) fn host_id(&self) -> Option<TypeId> {
        self.0.host
    }

    /// The same, if this is the descriptor of its component. A disguised member of that type has another.
    pub(crate) fn component_id(&self) -> Option<TypeId> {
        self.0.host.filter(|_| self.0.register.is_some())
    }

    /// Whether this describes a Rust type.
    #[doc(hidden)]
    pub fn is_host(&self) -> bool {
        self.0.host.is_some()
    }

    /// Does [`World::component`], if this describes a Rust type that is a component.
    pub fn register(&self, world: &mut World) -> Option<Result<Entity>> {
        self.0.register.map(|register| register(world))
    }

    /// Whether a value can be made from nothing.
    #[inline]
    pub fn has_default(&self) -> bool {
        match self.0.lifecycle.default {
            Op::Absent => false,
            Op::ByParts => match self.0.defaultable.get() {
                Some(&known) => known,
                None => self.can_be_made(&mut Vec::new()),
            },
            Op::Trivial | Op::Host(_) => true,
        }
    }

    /// A type whose default would hold another of itself, through a `Box`, has none.
    fn can_be_made<'a>(&'a self, open: &mut Vec<&'a Type>) -> bool {
        if let Some(&known) = self.0.defaultable.get() {
            return known;
        }
        if open.contains(&self) || matches!(self.0.lifecycle.default, Op::Absent) {
            return false;
        }
        open.push(self);
        let answer = self.defaulted_parts().into_iter().all(|part| part.can_be_made(open));
        open.pop();
        *self.0.defaultable.get_or_init(|| answer)
    }

    /// Whether values can be cloned.
    #[inline]
    pub fn has_clone(&self) -> bool {
        let lacks_clone = |ty: &Type| matches!(ty.0.lifecycle.clone, Op::Absent);
        *self.0.clonable.get_or_init(|| !self.reaches(Self::cloned_parts, lacks_clone))
    }

    /// Whether a clone is a copy of the bytes, and there is nothing to drop.
    #[inline]
    pub fn is_copy(&self) -> bool {
        matches!(self.0.lifecycle.clone, Op::Trivial)
    }

    /// Whether dropping a value does anything.
    #[inline]
    pub fn needs_drop(&self) -> bool {
        !matches!(self.0.lifecycle.drop, Op::Trivial)
    }

    /// Whether values need no storage: they have no size, a default, and nothing to drop.
    #[inline]
    pub fn is_tag(&self) -> bool {
        self.0.layout.size() == 0 && self.has_default() && !self.needs_drop()
    }

    /// Whether the contents of values can be seen.
    pub fn is_reflected(&self) -> bool {
        !matches!(self.0.shape, Shape::Unreflected)
    }

    /// Whether a value can hold an entity or an id, at any depth.
    pub fn has_entities(&self) -> bool {
        let is_handle =
            |ty: &Type| matches!(ty.kind(), Kind::Primitive(Primitive::Entity | Primitive::Id));
        *self.0.has_entities.get_or_init(|| self.reaches(Self::contents, is_handle))
    }

    /// Whether a value can hold a member that [follows a copy](Member::following_copy).
    #[doc(hidden)]
    pub fn has_followers(&self) -> bool {
        let declares = |ty: &Type| {
            let in_variants = ty.variants().iter().flat_map(|variant| variant.members());
            ty.members()
                .iter()
                .chain(in_variants)
                .chain(ty.newtype_member())
                .any(Member::follows_copy)
        };
        *self.0.has_followers.get_or_init(|| self.reaches(Self::contents, declares))
    }

    /// Whether a value can hold a part that reflection can't see into and that is not `Copy`. Such a part
    /// may be a lock or an atomic, which change behind a shared reference.
    pub(crate) fn may_change_while_shared(&self) -> bool {
        let is_hidden = |ty: &Type| {
            !ty.is_copy() && matches!(ty.0.shape, Shape::Unreflected | Shape::Opaque(_))
        };
        *self.0.hides_state.get_or_init(|| self.reaches(Self::all_contents, is_hidden))
    }

    /// Its contents, with the fields that reflection skips.
    fn all_contents(&self) -> Vec<&Type> {
        let fields = match &self.0.lifecycle.parts {
            Parts::Fields(fields) => &fields[..],
            _ => &[],
        };
        let parts = fields.iter().chain(self.variants().iter().flat_map(|it| &it.parts));
        parts.map(|part| &part.ty).chain(self.contents()).collect()
    }

    /// What values are made of.
    #[inline]
    pub fn kind(&self) -> Kind<'_> {
        self.0.shape.kind()
    }

    /// The members of a struct, those of its base first. Other kinds have none.
    #[inline]
    pub fn members(&self) -> &[Member] {
        match &self.0.shape {
            Shape::Struct { members, .. } => members,
            Shape::Boxed(boxed) => boxed.content.get().members(),
            _ => &[],
        }
    }

    /// The position of a member among [`Type::members`]. The error lists the members there are.
    pub fn member_index(&self, name: &str) -> Result<usize> {
        self.index_among(self.members(), name)
    }

    pub(super) fn index_among(&self, members: &[Member], name: &str) -> Result<usize> {
        members.iter().position(|member| member.name() == name).ok_or_else(|| {
            let names: Vec<_> = members.iter().map(Member::name).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Error::new(
                ErrorKind::Missing,
                format!("{self} has no member `{name}` (it has {names})"),
            )
        })
    }

    /// The struct that this one extends.
    pub fn base(&self) -> Option<&Type> {
        match &self.0.shape {
            Shape::Struct { base, .. } => base.as_ref(),
            _ => None,
        }
    }

    /// Whether this is `base`, or extends it directly or through other structs.
    pub fn extends(&self, base: &Type) -> bool {
        std::iter::successors(Some(self), |ty| ty.base()).any(|ty| ty == base)
    }

    /// The types of the members, elements, keys and values that reflection shows.
    fn contents(&self) -> Vec<&Type> {
        if let Some(content) = self.wrapped() {
            return vec![content];
        }
        match self.kind() {
            Kind::Struct { members, .. } => members.iter().map(Member::ty).collect(),
            Kind::DataEnum { variants } => {
                variants.iter().flat_map(|variant| variant.members()).map(Member::ty).collect()
            }
            Kind::Option { content } | Kind::Opaque { repr: content } => vec![content],
            Kind::Array { element, .. } | Kind::Vector { element } => vec![element],
            Kind::Map { key, value } => vec![key, value],
            _ => Vec::new(),
        }
    }

    fn reaches(&self, next: fn(&Type) -> Vec<&Type>, wanted: impl Fn(&Type) -> bool) -> bool {
        let mut seen = HashSet::new();
        let mut pending = vec![self];
        while let Some(ty) = pending.pop() {
            if wanted(ty) {
                return true;
            }
            pending.extend(next(ty).into_iter().filter(|ty| seen.insert(Arc::as_ptr(&ty.0))));
        }
        false
    }

    /// An error that reads "TYPE `problem`".
    #[cold]
    pub(super) fn error(&self, problem: impl fmt::Display) -> Error {
        Error::new(ErrorKind::Type, format!("{self} {problem}"))
    }
}

impl Clone for Type {
    #[inline]
    fn clone(&self) -> Self {
        if self.0.immortal {
            // SAFETY: no handle of an immortal descriptor ever releases its reference.
            Self(unsafe { std::ptr::read(&self.0) })
        } else {
            Self(self.0.clone())
        }
    }
}

impl Drop for Type {
    #[inline]
    fn drop(&mut self) {
        if !self.0.immortal {
            // SAFETY: each handle of a mortal descriptor owns one reference, unused after this.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// The name, without `flecs.meta.` for the built-in types.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(short_name(self.name()))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

pub(super) fn short_name(path: &str) -> &str {
    path.strip_prefix("flecs.meta.").unwrap_or(path)
}
