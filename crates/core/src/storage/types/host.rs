//! Descriptors of Rust types, as the derives build them.

use super::descriptor::{Descriptor, short_name};
use super::kind::Shape;
use super::lifecycle::{Lifecycle, Op, Part, Parts, clone_as, default_as};
use super::recipe::maker;
use super::{Component, Constant, Member, Primitive, Reflect, Type, Value, ValueMut, ValueRef};
use crate::World;
use std::alloc::Layout;
use std::any::TypeId;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, PoisonError, RwLock};

/// The one descriptor of `T`, which `describe` builds on the first call.
pub fn intern<T: Send + Sync + 'static>(describe: impl FnOnce() -> Host<T>) -> Type {
    static KNOWN: RwLock<BTreeMap<TypeId, Type>> = RwLock::new(BTreeMap::new());
    let id = TypeId::of::<T>();
    if let Some(ty) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
        return ty.clone();
    }
    // Not under the lock, since it asks for the descriptors of members.
    let mut descriptor = describe().0;
    descriptor.immortal = true;
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    known.entry(id).or_insert_with(|| Type::new(descriptor)).clone()
}

/// `Name<A,B>`. Dots in the arguments become `::`, so that they don't split the path.
pub fn generic_name(path: &str, arguments: &[&str]) -> String {
    let arguments: Vec<_> = arguments.iter().map(|a| short_name(a).replace('.', "::")).collect();
    format!("{path}<{}>", arguments.join(","))
}

/// A descriptor of `T` under construction. It is true at every step.
pub struct Host<T>(pub(super) Descriptor, PhantomData<fn(T) -> T>);

/// A field of a Rust struct.
pub struct Field(pub(super) Part, pub(super) Option<Member>);

impl Field {
    /// A field that reflection shows.
    pub fn shown(offset: usize, mut member: Member) -> Self {
        member.offset = offset;
        Self(Part::new(offset, member.ty.clone()), Some(member))
    }

    /// A field that is only made and cloned along with its struct.
    pub fn hidden<F>(offset: usize, host: Host<F>) -> Self {
        Self(Part::new(offset, Type::new(host.0)), None)
    }

    /// Makes the field start from what `make` gives.
    pub fn starting_from<F: 'static>(mut self, make: fn() -> F) -> Self {
        assert!(self.0.ty.is::<F>(), "the default of a {} has another type", self.0.ty);
        self.0.maker = Some(maker(make));
        if let Some(member) = &mut self.1 {
            member.default = Some(Value::typed(member.ty.clone(), make()));
        }
        self
    }
}

impl<T: 'static> Host<T> {
    /// A type that has no reflection, default or clone.
    pub fn new(name: &str, brief: Option<&'static str>) -> Self {
        let lifecycle = Lifecycle::bare::<T>();
        let mut ty =
            Descriptor::new(name.into(), Layout::new::<T>(), Shape::Unreflected, lifecycle);
        (ty.host, ty.brief) = (Some(TypeId::of::<T>()), brief);
        Self(ty, PhantomData)
    }

    /// The descriptor of one member's own view of a type that has no reflection.
    pub fn into_type(self) -> Type
    where
        T: Send + Sync,
    {
        Type::new(self.0)
    }

    /// Takes the default and the clone from the parts.
    ///
    /// # Safety
    /// A `T` is these parts, and any values of theirs make a valid `T`.
    pub(super) unsafe fn made_of(mut self, parts: Parts, shape: Shape) -> Self {
        let drop = self.0.lifecycle.drop;
        self.0.lifecycle = Lifecycle { drop, ..Lifecycle::of_parts(parts) };
        if std::mem::needs_drop::<T>() && matches!(self.0.lifecycle.clone, Op::Trivial) {
            self.0.lifecycle.clone = Op::ByParts;
        }
        self.0.shape = shape;
        self
    }

    /// A struct.
    ///
    /// # Safety
    /// These are all the fields of `T`, with their true types and aligned offsets, and any values
    /// of theirs make a valid `T`.
    pub unsafe fn structure(self, fields: Vec<Field>) -> Self {
        let (parts, members): (Vec<_>, Vec<_>) = fields.into_iter().map(|f| (f.0, f.1)).unzip();
        let shape = Shape::Struct { members: members.into_iter().flatten().collect(), base: None };
        // SAFETY: the caller's promise.
        unsafe { self.made_of(Parts::Fields(parts), shape) }
    }

    /// A struct that looks like its only field, and so is unreflected if that is hidden.
    ///
    /// # Safety
    /// As for [`Host::structure`].
    pub unsafe fn newtype(mut self, field: Field) -> Self {
        assert_eq!(field.0.offset, 0, "the content of {} is not at its start", self.0.name);
        let shape = field.0.ty.inner().shape.clone();
        (self.0.newtype, self.0.stored_as) = (field.1, field.0.ty.inner().stored_as);
        // SAFETY: the caller's promise; the content's shape holds at the same address.
        unsafe { self.made_of(Parts::Fields(vec![field.0]), shape) }
    }

    /// Shows an integer, or a newtype of one, as a set of constants.
    pub fn bitmask(mut self, constants: Vec<Constant>) -> Self {
        // Not by its kind, which a `Box` of an integer has too.
        match self.0.shape {
            Shape::Primitive(underlying) if underlying.integer_range().is_some() => {
                self.0.shape = Shape::Bitmask { underlying, constants: constants.into() };
                self.0.newtype = None;
            }
            _ => panic!("the bitmask {} does not hold an integer", self.0.name),
        }
        self
    }

    /// An enum without data, whose variants `index` and `variant` number as `constants` does. The
    /// first is its default.
    pub fn enumeration(
        self,
        repr: Option<Primitive>,
        constants: Vec<Constant>,
        index: fn(&T) -> usize,
        variant: fn(usize) -> T,
    ) -> Self {
        let fits_i32 = constants.iter().all(|constant| i32::try_from(constant.value()).is_ok());
        let underlying = repr.unwrap_or(if fits_i32 { Primitive::I32 } else { Primitive::I64 });
        let variants = Some(Arc::new(RustEnum { index, variant }) as _);
        self.by_recipe((Vec::new(), move || variant(0)), (Vec::new(), move |it| variant(index(it))))
            .shaped(Shape::Enum { underlying, constants: constants.into(), variants })
    }

    /// Makes clones copy the bytes.
    ///
    /// # Safety
    /// `T` could implement `Copy`.
    pub unsafe fn copied(mut self) -> Self {
        if !std::mem::needs_drop::<T>() {
            self.0.lifecycle.clone = Op::Trivial;
        }
        self
    }
}

/// Reaches a Rust enum, whose layout is the compiler's business.
pub(super) trait Variants: Send + Sync {
    fn index(&self, value: ValueRef<'_>) -> usize;
    fn assign(&self, value: ValueMut<'_>, index: usize);
}

struct RustEnum<T> {
    index: fn(&T) -> usize,
    variant: fn(usize) -> T,
}

impl<T: 'static> Variants for RustEnum<T> {
    fn index(&self, value: ValueRef<'_>) -> usize {
        (self.index)(value.stored())
    }

    fn assign(&self, value: ValueMut<'_>, index: usize) {
        *value.stored::<T>() = (self.variant)(index);
    }
}

/// Finds out what a type implements. Where it lacks a trait, the inherent function does not apply,
/// and the compiler picks that of [`Lacking`].
pub struct Probe<T>(PhantomData<T>);

/// The answers of a [`Probe`] for a type without the trait.
pub trait Lacking<T> {
    /// Leaves the default as it is.
    fn own_default(host: Host<T>) -> Host<T> {
        host
    }

    /// Leaves the clone as it is.
    fn own_clone(host: Host<T>) -> Host<T> {
        host
    }

    /// Leaves the clone as it is.
    fn own_copy(host: Host<T>) -> Host<T> {
        host
    }

    /// Leaves the type unable to register.
    fn component(host: Host<T>) -> Host<T> {
        host
    }

    /// No descriptor.
    fn reflected() -> Option<Type> {
        None
    }
}

impl<T> Lacking<T> for Probe<T> {}

impl<T: Default> Probe<T> {
    /// Uses `Default`.
    pub fn own_default(mut host: Host<T>) -> Host<T> {
        host.0.lifecycle.default = Op::Host(default_as::<T>);
        host
    }
}

impl<T: Clone> Probe<T> {
    /// Uses `Clone`.
    pub fn own_clone(mut host: Host<T>) -> Host<T> {
        host.0.lifecycle.clone = Op::Host(clone_as::<T>);
        host
    }
}

impl<T: Copy> Probe<T> {
    /// Uses `Copy`.
    pub fn own_copy(mut host: Host<T>) -> Host<T> {
        host.0.lifecycle.clone = Op::Trivial;
        host
    }
}

impl<T: Component> Probe<T> {
    /// Lets whoever has only the descriptor register the component, with its traits and hooks.
    pub fn component(mut host: Host<T>) -> Host<T> {
        host.0.register = Some(World::component::<T>);
        host
    }
}

impl<T: Reflect> Probe<T> {
    /// The descriptor that `Reflect` gives.
    pub fn reflected() -> Option<Type> {
        Some(Type::of::<T>())
    }
}
