//! Values of map types, and the maps of run-time types.

use super::kind::Shape;
use super::{Scalar, Type, Value, ValueMut, ValueRef};
use crate::Result;
use std::collections::BTreeMap;

/// A key and its value.
pub(super) type Entry<'a> = (ValueRef<'a>, ValueRef<'a>);

/// Reaches the maps of one type. Each key and value is of the map's type for those.
pub(super) trait Dictionary: Send + Sync {
    /// The types of the keys and of the values.
    fn types(&self) -> (&Type, &Type);
    fn len(&self, map: ValueRef<'_>) -> usize;
    /// In the order of the keys.
    fn entries<'a>(&'a self, map: ValueRef<'a>) -> Vec<Entry<'a>>;
    fn get<'a>(&'a self, map: ValueRef<'a>, key: ValueRef<'_>) -> Option<ValueRef<'a>>;
    fn get_mut<'a>(&'a self, map: ValueMut<'a>, key: ValueRef<'_>) -> Option<ValueMut<'a>>;
    /// Gives the stored value.
    fn insert<'a>(&'a self, map: ValueMut<'a>, key: Value, value: Value) -> ValueMut<'a>;
    fn remove(&self, map: ValueMut<'_>, key: ValueRef<'_>) -> Option<Value>;
    /// Empties the map, in the order of the keys.
    fn drain(&self, map: ValueMut<'_>) -> Vec<(Value, Value)>;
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

    fn len(&self, map: ValueRef<'_>) -> usize {
        map.stored::<Entries>().0.len()
    }

    fn entries<'a>(&'a self, map: ValueRef<'a>) -> Vec<Entry<'a>> {
        let entries = map.stored::<Entries>().0.values();
        entries.map(|(key, value)| (key.as_ref(), value.as_ref())).collect()
    }

    fn get<'a>(&'a self, map: ValueRef<'a>, key: ValueRef<'_>) -> Option<ValueRef<'a>> {
        Some(map.stored::<Entries>().0.get(&rank(key))?.1.as_ref())
    }

    fn get_mut<'a>(&'a self, map: ValueMut<'a>, key: ValueRef<'_>) -> Option<ValueMut<'a>> {
        Some(map.stored::<Entries>().0.get_mut(&rank(key))?.1.as_mut())
    }

    fn insert<'a>(&'a self, map: ValueMut<'a>, key: Value, value: Value) -> ValueMut<'a> {
        let entry = map.stored::<Entries>().0.entry(rank(key.as_ref()));
        entry.insert_entry((key, value)).into_mut().1.as_mut()
    }

    fn remove(&self, map: ValueMut<'_>, key: ValueRef<'_>) -> Option<Value> {
        Some(map.stored::<Entries>().0.remove(&rank(key))?.1)
    }

    fn drain(&self, map: ValueMut<'_>) -> Vec<(Value, Value)> {
        std::mem::take(map.stored::<Entries>()).0.into_values().collect()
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
        let this = self.unboxed();
        dictionary(this.ty).map_or(0, |map| map.len(this))
    }

    /// The keys and values of a map, in the order of the keys. Other kinds have none.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (ValueRef<'a>, ValueRef<'a>)> {
        let this = self.unboxed();
        dictionary(this.ty).map_or_else(Vec::new, |map| map.entries(this)).into_iter()
    }

    /// The value that a map has for a key, if any.
    pub fn entry(self, key: ValueRef<'_>) -> Result<Option<ValueRef<'a>>> {
        let this = self.unboxed();
        Ok(keyed_by(this.ty, key.ty)?.get(this, key))
    }
}

impl<'a> ValueMut<'a> {
    /// The value that a map has for a key. A missing one is inserted, with the default value.
    pub fn entry(self, key: ValueRef<'_>) -> Result<ValueMut<'a>> {
        let this = self.unboxed();
        let (ty, map) = (this.ty, keyed_by(this.ty, key.ty)?);
        if map.get(this.as_ref(), key).is_none() {
            return Ok(map.insert(this, key.to_value()?, Value::default_of(map.types().1)?));
        }
        map.get_mut(this, key).ok_or_else(|| ty.error("has keys whose hash or order changes"))
    }

    /// Gives a map's key a value, in place of any that it had.
    pub fn insert_entry(&mut self, key: Value, value: Value) -> Result<()> {
        let this = self.reborrow().unboxed();
        let map = keyed_by(this.ty, key.ty())?;
        map.types().1.expect(value.ty())?;
        map.insert(this, key, value);
        Ok(())
    }

    /// Takes a key's value out of a map.
    pub fn remove_entry(&mut self, key: ValueRef<'_>) -> Result<Option<Value>> {
        let this = self.reborrow().unboxed();
        Ok(keyed_by(this.ty, key.ty)?.remove(this, key))
    }

    /// Empties a map. Other kinds stay as they are.
    pub fn clear_entries(&mut self) {
        let this = self.reborrow().unboxed();
        drop(dictionary(this.ty).map(|map| map.drain(this)));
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
        let mut this = self.unboxed();
        let Some(map) = dictionary(this.ty) else { return };
        let entries = map.drain(this.reborrow());
        for (key, value) in &mut Taken(this, entries).1 {
            change(key.as_mut());
            change(value.as_mut());
        }
    }
}
