//! Values of map types, and the maps of run-time types.

use super::kind::Shape;
use super::{Scalar, Type, Value, ValueMut, ValueRef};
use crate::Result;
use std::collections::BTreeMap;

/// A key and its value.
pub(super) type Entry<'a> = (ValueRef<'a>, ValueRef<'a>);

/// The memory of a map. Each `map` is the address of one, valid for what the method does, and each
/// key and value is of the map's type for those.
pub(super) trait Dictionary: Send + Sync {
    /// The types of the keys and of the values.
    fn types(&self) -> (&Type, &Type);
    unsafe fn len(&self, map: *const u8) -> usize;
    /// In the order of the keys. The map stays borrowed for `'a`.
    unsafe fn entries<'a>(&'a self, map: *const u8) -> Vec<Entry<'a>>;
    unsafe fn get(&self, map: *const u8, key: ValueRef<'_>) -> Option<*const u8>;
    unsafe fn get_mut(&self, map: *mut u8, key: ValueRef<'_>) -> Option<*mut u8>;
    /// Gives the address of the stored value.
    unsafe fn insert(&self, map: *mut u8, key: Value, value: Value) -> *mut u8;
    unsafe fn remove(&self, map: *mut u8, key: ValueRef<'_>) -> Option<(Value, Value)>;
    /// Empties the map, in the order of the keys.
    unsafe fn drain(&self, map: *mut u8) -> Vec<(Value, Value)>;
}

/// A value of a run-time map type: keys with their values, by the rank of the key.
#[derive(Default)]
pub(super) struct Entries(BTreeMap<i128, (Value, Value)>);

impl Clone for Entries {
    fn clone(&self) -> Self {
        let clone = |value: &Value| value.as_ref().to_value().expect("maps hold clonable types");
        Self(
            self.0.iter().map(|(rank, (key, value))| (*rank, (clone(key), clone(value)))).collect(),
        )
    }
}

fn rank(key: ValueRef<'_>) -> i128 {
    key.scalar().and_then(Scalar::rank).expect("only such types can be keys")
}

/// The key type and the value type of a map that is an [`Entries`].
pub(super) struct RunTimeMap(pub(super) Type, pub(super) Type);

impl Dictionary for RunTimeMap {
    fn types(&self) -> (&Type, &Type) {
        (&self.0, &self.1)
    }

    unsafe fn len(&self, map: *const u8) -> usize {
        // SAFETY: `map` is an `Entries`.
        unsafe { &*map.cast::<Entries>() }.0.len()
    }

    unsafe fn entries<'a>(&'a self, map: *const u8) -> Vec<Entry<'a>> {
        // SAFETY: `map` is an `Entries`, which the caller has borrowed for `'a`.
        let map = unsafe { &*map.cast::<Entries>() };
        map.0.values().map(|(key, value)| (key.as_ref(), value.as_ref())).collect()
    }

    unsafe fn get(&self, map: *const u8, key: ValueRef<'_>) -> Option<*const u8> {
        // SAFETY: `map` is an `Entries`.
        unsafe { &*map.cast::<Entries>() }.0.get(&rank(key)).map(|entry| entry.1.as_ref().ptr)
    }

    unsafe fn get_mut(&self, map: *mut u8, key: ValueRef<'_>) -> Option<*mut u8> {
        // SAFETY: `map` is an `Entries` that the caller may change.
        let map = unsafe { &mut *map.cast::<Entries>() };
        map.0.get_mut(&rank(key)).map(|entry| entry.1.as_mut().ptr)
    }

    unsafe fn insert(&self, map: *mut u8, key: Value, value: Value) -> *mut u8 {
        // SAFETY: `map` is an `Entries` that the caller may change.
        let map = unsafe { &mut *map.cast::<Entries>() };
        map.0.entry(rank(key.as_ref())).insert_entry((key, value)).into_mut().1.as_mut().ptr
    }

    unsafe fn remove(&self, map: *mut u8, key: ValueRef<'_>) -> Option<(Value, Value)> {
        // SAFETY: `map` is an `Entries` that the caller may change.
        unsafe { &mut *map.cast::<Entries>() }.0.remove(&rank(key))
    }

    unsafe fn drain(&self, map: *mut u8) -> Vec<(Value, Value)> {
        // SAFETY: `map` is an `Entries` that the caller may change.
        std::mem::take(unsafe { &mut *map.cast::<Entries>() }).0.into_values().collect()
    }
}

fn dictionary(ty: &Type) -> Option<&dyn Dictionary> {
    match &ty.inner().shape {
        Shape::Map(dictionary) => Some(&**dictionary),
        _ => None,
    }
}

/// The dictionary of a map type that has keys of this type.
fn keyed_by<'a>(ty: &'a Type, key: &Type) -> Result<&'a dyn Dictionary> {
    let dictionary = dictionary(ty).ok_or_else(|| ty.error("is not a map"))?;
    dictionary.types().0.expect(key).map(|()| dictionary)
}

impl<'a> ValueRef<'a> {
    pub(super) fn entry_count(self) -> usize {
        let Self { ty, ptr } = self.unboxed();
        // SAFETY: the value is such a map.
        dictionary(ty).map_or(0, |map| unsafe { map.len(ptr) })
    }

    /// The keys and values of a map, in the order of the keys. Other kinds have none.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (ValueRef<'a>, ValueRef<'a>)> {
        let Self { ty, ptr } = self.unboxed();
        // SAFETY: the value is such a map, borrowed for `'a`.
        dictionary(ty).map_or_else(Vec::new, |map| unsafe { map.entries(ptr) }).into_iter()
    }

    /// The value that a map has for a key, if any.
    pub fn entry(self, key: ValueRef<'_>) -> Result<Option<ValueRef<'a>>> {
        let Self { ty, ptr } = self.unboxed();
        let map = keyed_by(ty, key.ty)?;
        // SAFETY: the value is such a map, and the key is of its key type.
        Ok(unsafe { map.get(ptr, key) }.map(|ptr| Self { ty: map.types().1, ptr }))
    }
}

impl<'a> ValueMut<'a> {
    /// The value that a map has for a key. A missing one is inserted, with the default value.
    pub fn entry(self, key: ValueRef<'_>) -> Result<ValueMut<'a>> {
        let Self { ty, ptr } = self.unboxed();
        let map = keyed_by(ty, key.ty)?;
        let ty = map.types().1;
        // SAFETY: the value is such a map, borrowed exclusively, and the types are its own.
        let ptr = unsafe {
            match map.get_mut(ptr, key) {
                Some(value) => value,
                None => map.insert(ptr, key.to_value()?, Value::default_of(ty)?),
            }
        };
        Ok(Self { ty, ptr })
    }

    /// Gives a map's key a value, in place of any that it had.
    pub fn insert_entry(&mut self, key: Value, value: Value) -> Result<()> {
        let ValueMut { ty, ptr } = self.reborrow().unboxed();
        let map = keyed_by(ty, key.ty())?;
        map.types().1.expect(value.ty())?;
        // SAFETY: the value is such a map, borrowed exclusively, and the types are its own.
        unsafe { map.insert(ptr, key, value) };
        Ok(())
    }

    /// Takes a key's value out of a map.
    pub fn remove_entry(&mut self, key: ValueRef<'_>) -> Result<Option<Value>> {
        let ValueMut { ty, ptr } = self.reborrow().unboxed();
        let map = keyed_by(ty, key.ty)?;
        // SAFETY: the value is such a map, borrowed exclusively, and the key is of its key type.
        Ok(unsafe { map.remove(ptr, key) }.map(|(_, value)| value))
    }

    /// Empties a map. Other kinds stay as they are.
    pub fn clear_entries(&mut self) {
        let ValueMut { ty, ptr } = self.reborrow().unboxed();
        // SAFETY: the value is such a map, borrowed exclusively.
        drop(dictionary(ty).map(|map| unsafe { map.drain(ptr) }));
    }

    /// Lets `change` write each key and each value of a map. Of keys that become equal, the last
    /// one stays.
    pub(super) fn change_entries(self, change: &mut dyn FnMut(ValueMut<'_>)) {
        /// Puts the entries back, also after a panic.
        struct Taken<'a>(ValueMut<'a>, Vec<(Value, Value)>);
        impl Drop for Taken<'_> {
            fn drop(&mut self) {
                self.1.drain(..).for_each(|(key, value)| _ = self.0.insert_entry(key, value));
            }
        }
        let this = self.unboxed();
        let Some(map) = dictionary(this.ty) else { return };
        // SAFETY: the value is such a map, borrowed exclusively.
        let entries = unsafe { map.drain(this.ptr) };
        for (key, value) in &mut Taken(this, entries).1 {
            change(key.as_mut());
            change(value.as_mut());
        }
    }
}
