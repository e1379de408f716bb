//! Values of run-time map types.

use super::kind::Shape;
use super::{Scalar, Type, Value, ValueMut, ValueRef};
use crate::{Entity, Result};
use std::collections::BTreeMap;

/// Keys with their values, by the rank of the key.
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
    match key.scalar() {
        Some(Scalar::Int(number)) => number,
        Some(Scalar::Bool(truth)) => truth.into(),
        Some(Scalar::Char(letter)) => u32::from(letter).into(),
        // By index first, which is the part that people see.
        Some(Scalar::Entity(entity)) => entity.to_bits().rotate_left(32).into(),
        _ => unreachable!("{} is not a key type", key.ty()),
    }
}

fn map_types(ty: &Type) -> Result<(&Type, &Type)> {
    match &ty.inner().shape {
        Shape::Map(key, value) => Ok((key, value)),
        _ => Err(ty.error("is not a map")),
    }
}

impl<'a> ValueRef<'a> {
    fn map(self) -> Option<&'a Entries> {
        // SAFETY: a value of a map type is an `Entries`.
        matches!(self.ty.inner().shape, Shape::Map(..)).then(|| unsafe { &*self.ptr.cast() })
    }

    pub(super) fn entry_count(self) -> usize {
        self.map().map_or(0, |map| map.0.len())
    }

    /// The keys and values of a map, in the order of the keys. Other kinds have none.
    pub fn entries(self) -> impl Iterator<Item = (ValueRef<'a>, ValueRef<'a>)> {
        let entries = self.map().into_iter().flat_map(|map| map.0.values());
        entries.map(|(key, value)| (key.as_ref(), value.as_ref()))
    }

    /// The value that a map has for a key, if any.
    pub fn entry(self, key: ValueRef<'_>) -> Result<Option<ValueRef<'a>>> {
        map_types(self.ty)?.0.expect(key.ty())?;
        Ok(self.map().and_then(|map| map.0.get(&rank(key))).map(|(_, value)| value.as_ref()))
    }
}

impl<'a> ValueMut<'a> {
    fn map(self) -> Result<&'a mut Entries> {
        map_types(self.ty)?;
        // SAFETY: a value of a map type is an `Entries`, and this view of it is exclusive.
        Ok(unsafe { &mut *self.ptr.cast() })
    }

    /// The value that a map has for a key. A missing one is inserted, with the default value.
    pub fn entry(self, key: ValueRef<'_>) -> Result<ValueMut<'a>> {
        use std::collections::btree_map::Entry;
        let (key_type, value_type) = map_types(self.ty)?;
        key_type.expect(key.ty())?;
        let (_, value) = match self.map()?.0.entry(rank(key)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert((key.to_value()?, Value::default_of(value_type)?)),
        };
        Ok(value.as_mut())
    }

    /// Takes a key's value out of a map.
    pub fn remove_entry(&mut self, key: ValueRef<'_>) -> Result<Option<Value>> {
        map_types(self.ty)?.0.expect(key.ty())?;
        Ok(self.reborrow().map()?.0.remove(&rank(key)).map(|(_, value)| value))
    }

    /// Of keys that become equal, the last one stays.
    pub(super) fn map_entries(self, change: &mut dyn FnMut(Entity) -> Entity) {
        let Ok(map) = self.map() else { return };
        for (mut key, mut value) in std::mem::take(&mut map.0).into_values() {
            key.as_mut().map_entities(change);
            value.as_mut().map_entities(change);
            map.0.insert(rank(key.as_ref()), (key, value));
        }
    }
}
