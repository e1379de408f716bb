//! Descriptors of the primitives, and of the standard library's arrays, vectors and tuples.

use super::descriptor::Descriptor;
use super::host::{Field, Host, Probe, generic_name, intern};
use super::kind::Shape;
use super::lifecycle::{Lifecycle, Parts};
use super::list::List;
use super::{Component, Member, Primitive, Reflect, Text, Type};
use crate::{Entity, Id};
use std::alloc::Layout;
use std::borrow::Cow;
use std::mem::offset_of;
use std::sync::{LazyLock, OnceLock};

impl Primitive {
    /// The descriptor of the type of this name in `flecs.meta`.
    #[inline]
    pub fn ty(self) -> &'static Type {
        static TYPES: LazyLock<[Type; 18]> =
            LazyLock::new(|| Primitive::ALL.map(Primitive::describe));
        &TYPES[self as usize]
    }

    fn describe(self) -> Type {
        let one_byte = |name: &str| {
            let shape = Shape::Primitive(self);
            Type::new(Descriptor::new(name.into(), Layout::new::<u8>(), shape, Lifecycle::plain()))
        };
        match self {
            Self::Bool => Type::of::<bool>(),
            Self::Char => one_byte("flecs.meta.char"),
            Self::Byte => one_byte("flecs.meta.byte"),
            Self::U8 => Type::of::<u8>(),
            Self::U16 => Type::of::<u16>(),
            Self::U32 => Type::of::<u32>(),
            Self::U64 => Type::of::<u64>(),
            Self::Uptr => Type::of::<usize>(),
            Self::I8 => Type::of::<i8>(),
            Self::I16 => Type::of::<i16>(),
            Self::I32 => Type::of::<i32>(),
            Self::I64 => Type::of::<i64>(),
            Self::Iptr => Type::of::<isize>(),
            Self::F32 => Type::of::<f32>(),
            Self::F64 => Type::of::<f64>(),
            Self::String => Type::of::<Text>(),
            Self::Entity => Type::of::<Entity>(),
            Self::Id => Type::of::<Id>(),
        }
    }
}

/// For a `Copy` type whose default is all zeroes.
fn zeroed<T: Copy + 'static>(mut host: Host<T>) -> Host<T> {
    host.0.lifecycle = Lifecycle::plain();
    host
}

fn owning<T: Clone + Default + 'static>(host: Host<T>) -> Host<T> {
    Probe::<T>::own_clone(Probe::<T>::own_default(host))
}

macro_rules! primitives {
    ($($rust:ty: $name:literal, $shape:expr, $lifecycle:ident;)*) => {$(
        impl Reflect for $rust {
            #[inline]
            fn reflected_type() -> Type {
                static TYPE: OnceLock<Type> = OnceLock::new();
                let describe = || {
                    let mut host = $lifecycle(Host::<Self>::new(&Self::reflected_path(), None));
                    (host.0.shape, host.0.stored_as) = ($shape, host.0.host);
                    Probe::<Self>::component(host)
                };
                TYPE.get_or_init(|| intern(describe)).clone()
            }

            fn reflected_path() -> Cow<'static, str> {
                Cow::Borrowed(concat!("flecs.meta.", $name))
            }
        }

        impl Component for $rust {
            #[inline]
            fn descriptor() -> Type {
                Self::reflected_type()
            }
        }
    )*};
}

primitives! {
    bool: "bool", Shape::Primitive(Primitive::Bool), zeroed;
    u8: "u8", Shape::Primitive(Primitive::U8), zeroed;
    u16: "u16", Shape::Primitive(Primitive::U16), zeroed;
    u32: "u32", Shape::Primitive(Primitive::U32), zeroed;
    u64: "u64", Shape::Primitive(Primitive::U64), zeroed;
    usize: "uptr", Shape::Primitive(Primitive::Uptr), zeroed;
    i8: "i8", Shape::Primitive(Primitive::I8), zeroed;
    i16: "i16", Shape::Primitive(Primitive::I16), zeroed;
    i32: "i32", Shape::Primitive(Primitive::I32), zeroed;
    i64: "i64", Shape::Primitive(Primitive::I64), zeroed;
    isize: "iptr", Shape::Primitive(Primitive::Iptr), zeroed;
    f32: "f32", Shape::Primitive(Primitive::F32), zeroed;
    f64: "f64", Shape::Primitive(Primitive::F64), zeroed;
    Entity: "entity", Shape::Primitive(Primitive::Entity), zeroed;
    Id: "id", Shape::Primitive(Primitive::Id), zeroed;
    Text: "string", Shape::Primitive(Primitive::String), owning;
    char: "Char", Shape::RustChar, zeroed;
    String: "String", Shape::RustString, owning;
}

impl<T: Reflect> Reflect for Vec<T> {
    fn reflected_type() -> Type {
        intern(|| {
            let (host, list) =
                (Host::<Self>::new(&Self::reflected_path(), None), List::rust::<T>());
            // SAFETY: the list is that of a `Vec<T>`.
            unsafe { host.made_of(Parts::List(list.clone()), Shape::Vector(list)) }
        })
    }

    fn reflected_path() -> Cow<'static, str> {
        generic_name("flecs.meta.Vec", &[&T::reflected_path()]).into()
    }
}

impl<T: Reflect, const N: usize> Reflect for [T; N] {
    fn reflected_type() -> Type {
        intern(|| {
            let (mut host, element) =
                (Host::<Self>::new(&Self::reflected_path(), None), Type::of::<T>());
            // A `count` of 0 means that a member is not an array.
            host.0.inline = N > 0;
            // SAFETY: an array is `N` adjacent values of `T`.
            unsafe { host.made_of(Parts::Repeat(element.clone(), N), Shape::Array(element, N)) }
        })
    }

    fn reflected_path() -> Cow<'static, str> {
        generic_name("flecs.meta.Array", &[&T::reflected_path(), &N.to_string()]).into()
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Reflect),*> Reflect for ($($part,)*) {
            fn reflected_type() -> Type {
                intern(|| {
                    let fields = vec![$(Field::shown(
                        offset_of!(Self, $index),
                        Member::new(concat!("_", $index), Type::of::<$part>()),
                    )),*];
                    // SAFETY: these are all the fields of the tuple.
                    unsafe { Host::<Self>::new(&Self::reflected_path(), None).structure(fields) }
                })
            }

            fn reflected_path() -> Cow<'static, str> {
                generic_name("flecs.meta.Tuple", &[$(&$part::reflected_path()),*]).into()
            }
        }
    )*};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}
