//! Descriptors of the standard library's maps, sets and queues.

use super::host::{Host, Probe, generic_name, intern};
use super::kind::Shape;
use super::map::{Dictionary, Entry};
use super::recipe::Late;
use super::{Reflect, Type, Value, ValueRef};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ptr::{from_mut, from_ref};
use std::sync::Arc;

struct RustMap<M> {
    key: Late,
    value: Late,
    map: PhantomData<fn(M)>,
}

fn view<'a, T: 'static>(ty: &'a Type, value: &'a T) -> ValueRef<'a> {
    assert!(ty.is::<T>());
    ValueRef { ty, ptr: from_ref(value).cast() }
}

macro_rules! map {
    ($name:ident<K, V $(, $hasher:ident)?>, K: [$($bound:tt)*], hashed: $hashed:literal) => {
        impl<K: Reflect + $($bound)*, V: Reflect $(, $hasher: Hasher)?> Dictionary
            for RustMap<$name<K, V $(, $hasher)?>>
        {
            fn types(&self) -> (&Type, &Type) {
                (self.key.get(), self.value.get())
            }

            unsafe fn len(&self, map: *const u8) -> usize {
                // SAFETY: `map` is such a map.
                unsafe { &*map.cast::<$name<K, V $(, $hasher)?>>() }.len()
            }

            unsafe fn entries<'a>(&'a self, map: *const u8) -> Vec<Entry<'a>> {
                // SAFETY: `map` is such a map, which the caller has borrowed for `'a`.
                let map = unsafe { &*map.cast::<$name<K, V $(, $hasher)?>>() };
                let (key, value) = self.types();
                let mut all: Vec<_> = map.iter().map(|e| (view(key, e.0), view(value, e.1))).collect();
                if $hashed {
                    all.sort_by(|a, b| a.0.order(b.0).then_with(|| a.1.order(b.1)));
                }
                all
            }

            unsafe fn get(&self, map: *const u8, key: ValueRef<'_>) -> Option<*const u8> {
                // SAFETY: `map` is such a map.
                let map = unsafe { &*map.cast::<$name<K, V $(, $hasher)?>>() };
                map.get(key.downcast::<K>()?).map(|value| from_ref(value).cast())
            }

            unsafe fn get_mut(&self, map: *mut u8, key: ValueRef<'_>) -> Option<*mut u8> {
                // SAFETY: `map` is such a map, which the caller may change.
                let map = unsafe { &mut *map.cast::<$name<K, V $(, $hasher)?>>() };
                map.get_mut(key.downcast::<K>()?).map(|value| from_mut(value).cast())
            }

            unsafe fn insert(&self, map: *mut u8, key: Value, value: Value) -> *mut u8 {
                // SAFETY: `map` is such a map, which the caller may change.
                let map = unsafe { &mut *map.cast::<$name<K, V $(, $hasher)?>>() };
                from_mut(map.entry(key.into_rust()).insert_entry(value.into_rust()).into_mut()).cast()
            }

            unsafe fn remove(&self, map: *mut u8, key: ValueRef<'_>) -> Option<(Value, Value)> {
                // SAFETY: `map` is such a map, which the caller may change.
                let map = unsafe { &mut *map.cast::<$name<K, V $(, $hasher)?>>() };
                let (key, value) = map.remove_entry(key.downcast::<K>()?)?;
                let types = self.types();
                Some((Value::typed(types.0.clone(), key), Value::typed(types.1.clone(), value)))
            }

            unsafe fn drain(&self, map: *mut u8) -> Vec<(Value, Value)> {
                // SAFETY: `map` is such a map, which the caller may change.
                let map = std::mem::take(unsafe { &mut *map.cast::<$name<K, V $(, $hasher)?>>() });
                let (key, value) = self.types();
                let erase = |(k, v)| (Value::typed(key.clone(), k), Value::typed(value.clone(), v));
                let mut all: Vec<_> = map.into_iter().map(erase).collect();
                if $hashed {
                    all.sort_by(|a, b| a.0.as_ref().order(b.0.as_ref()));
                }
                all
            }
        }

        impl<K: Reflect + $($bound)*, V: Reflect $(, $hasher: Hasher)?> Reflect
            for $name<K, V $(, $hasher)?>
        {
            fn reflected_type() -> Type {
                intern(|| {
                    let (key, value) = (Late::of::<K>(), Late::of::<V>());
                    let parts = vec![key.clone(), value.clone()];
                    let access = Arc::new(RustMap::<Self> { key, value, map: PhantomData });
                    let shape = Shape::Map(access.clone());
                    let clone = move |old: &Self| {
                        let (key, value) = access.types();
                        old.iter().map(|(k, v)| (key.duplicate(k), value.duplicate(v))).collect()
                    };
                    let host = Host::<Self>::new(&Self::reflected_path(), None)
                        .by_recipe((Vec::new(), Self::default), (parts, clone));
                    // SAFETY: the dictionary is that of this map type.
                    unsafe { Probe::<Self>::own_default(host).shaped(shape) }
                })
            }

            fn reflected_path() -> Cow<'static, str> {
                let name = concat!("flecs.meta.", stringify!($name));
                generic_name(name, &[&K::reflected_path(), &V::reflected_path()]).into()
            }
        }
    };
}

/// What a hashed container needs of its hasher to be reflected.
pub trait Hasher: BuildHasher + Default + Send + Sync + 'static {}

impl<S: BuildHasher + Default + Send + Sync + 'static> Hasher for S {}

map!(BTreeMap<K, V>, K: [Ord], hashed: false);
map!(HashMap<K, V, S>, K: [Eq + Hash], hashed: true);

/// A collection whose elements can't be written in place, and so is shown as a vector of clones.
fn collection<C, T>(is_hashed: bool) -> Host<C>
where
    C: Reflect + Default + FromIterator<T>,
    for<'a> &'a C: IntoIterator<Item = &'a T>,
    T: Reflect,
{
    let element = Late::of::<T>();
    let (cloned, shown) = (element.clone(), element.clone());
    let clone = move |old: &C| old.into_iter().map(|item| cloned.get().duplicate(item)).collect();
    let show = move |all: &C| {
        let ty = shown.get();
        if !ty.has_clone() {
            return Err(format!("{ty} can't be cloned"));
        }
        let mut items: Vec<T> = all.into_iter().map(|item| ty.duplicate(item)).collect();
        if is_hashed {
            items.sort_by(|a, b| view(ty, a).order(view(ty, b)));
        }
        Ok(items)
    };
    let host = Host::<C>::new(&C::reflected_path(), None)
        .by_recipe((Vec::new(), C::default), (vec![element], clone))
        .converted(show, |items| Ok(items.into_iter().collect()));
    Probe::<C>::own_default(host)
}

macro_rules! collection {
    ($name:ident<T $(, $hasher:ident)?>, T: [$($bound:tt)*], hashed: $hashed:literal) => {
        impl<T: Reflect + $($bound)* $(, $hasher: Hasher)?> Reflect for $name<T $(, $hasher)?> {
            fn reflected_type() -> Type {
                intern(|| collection::<Self, T>($hashed))
            }

            fn reflected_path() -> Cow<'static, str> {
                let name = concat!("flecs.meta.", stringify!($name));
                generic_name(name, &[&T::reflected_path()]).into()
            }
        }
    };
}

collection!(BTreeSet<T>, T: [Ord], hashed: false);
collection!(HashSet<T, S>, T: [Eq + Hash], hashed: true);
collection!(VecDeque<T>, T: [Sized], hashed: false);
