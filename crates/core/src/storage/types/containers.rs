//! Descriptors of the standard library's maps, sets and queues.

use super::host::{Host, Probe, generic_name, intern};
use super::kind::Shape;
use super::map::{Dictionary, Entry};
use super::recipe::Late;
use super::{Reflect, Type, Value, ValueMut, ValueRef};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::sync::Arc;

struct RustMap<M> {
    key: Late,
    value: Late,
    map: PhantomData<fn(M)>,
}

impl<M: 'static> RustMap<M> {
    fn of<'a>(&self, map: ValueRef<'a>) -> &'a M {
        map.stored()
    }

    fn of_mut<'a>(&self, map: ValueMut<'a>) -> &'a mut M {
        map.stored()
    }
}

macro_rules! map {
    ($name:ident<K, V $(, $hasher:ident)?>, K: [$($bound:tt)*], hashed: $hashed:literal) => {
        impl<K: Reflect + $($bound)*, V: Reflect $(, $hasher: Hasher)?> Dictionary
            for RustMap<$name<K, V $(, $hasher)?>>
        {
            fn types(&self) -> (&Type, &Type) {
                (self.key.get(), self.value.get())
            }

            fn len(&self, map: ValueRef<'_>) -> usize {
                self.of(map).len()
            }

            fn entries<'a>(&'a self, map: ValueRef<'a>) -> Vec<Entry<'a>> {
                let (key, value) = self.types();
                let view = |(k, v)| (ValueRef::of(key, k), ValueRef::of(value, v));
                let mut all: Vec<_> = self.of(map).iter().map(view).collect();
                if $hashed {
                    all.sort_by(|a, b| a.0.order(b.0).then_with(|| a.1.order(b.1)));
                }
                all
            }

            fn get<'a>(&'a self, map: ValueRef<'a>, key: ValueRef<'_>) -> Option<ValueRef<'a>> {
                Some(ValueRef::of(self.value.get(), self.of(map).get(key.downcast::<K>()?)?))
            }

            fn get_mut<'a>(&'a self, map: ValueMut<'a>, key: ValueRef<'_>) -> Option<ValueMut<'a>> {
                Some(ValueMut::of(self.value.get(), self.of_mut(map).get_mut(key.downcast::<K>()?)?))
            }

            fn insert<'a>(&'a self, map: ValueMut<'a>, key: Value, value: Value) -> ValueMut<'a> {
                let entry = self.of_mut(map).entry(key.into_rust()).insert_entry(value.into_rust());
                ValueMut::of(self.value.get(), entry.into_mut())
            }

            fn remove(&self, map: ValueMut<'_>, key: ValueRef<'_>) -> Option<Value> {
                let value = self.of_mut(map).remove(key.downcast::<K>()?)?;
                Some(Value::typed(self.value.get().clone(), value))
            }

            fn drain(&self, map: ValueMut<'_>) -> Vec<(Value, Value)> {
                let map = std::mem::take(self.of_mut(map));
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
                    Probe::<Self>::own_default(host).shaped(shape)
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
            items.sort_by(|a, b| ValueRef::of(ty, a).order(ValueRef::of(ty, b)));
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
