//! The values that systems keep to themselves.

use super::schedule::ByEntity;
use crate::persist::{Plain, Reading, State};
use crate::persist::{by_path, misfit};
use crate::{Entity, Result, Type, Value, World};

/// Each system's values, of distinct types. They are boxed, so that borrowing one disturbs no other.
#[derive(Default)]
#[allow(clippy::vec_box)]
pub(crate) struct PrivateValues(ByEntity<Vec<Box<Value>>>);

impl PrivateValues {
    #[inline]
    pub(crate) fn get_mut<T: 'static>(&mut self, system: Entity) -> Option<&mut T> {
        let value = self.0.get_mut(&system)?.iter_mut().find(|value| value.ty().is::<T>())?;
        Value::as_mut(value).downcast()
    }

    /// Gives a system these values, unless it has one of that type.
    pub(super) fn offer(&mut self, system: Entity, values: Vec<Value>) {
        for value in values {
            let own = self.0.entry(system).or_default();
            if own.iter().all(|known| known.ty() != value.ty()) {
                own.push(Box::new(value));
            }
        }
    }

    /// Takes out a system's values that have none of these types.
    pub(super) fn keep_only(&mut self, system: Entity, types: &[Type]) -> Vec<Value> {
        let own = self.0.remove(&system).into_iter().flatten();
        let (kept, gone): (Vec<_>, Vec<_>) = own.partition(|value| types.contains(value.ty()));
        self.0.extend((!kept.is_empty()).then_some((system, kept)));
        gone.into_iter().map(|value| *value).collect()
    }
}

/// The values of the systems that are not local.
#[derive(Default)]
pub(super) struct SimulatedValues(Vec<(Entity, Value)>);

impl State for SimulatedValues {
    const NAME: &'static str = "motes.systems";

    fn capture(&mut self, world: &World) -> Result<()> {
        self.0.clear();
        for (&system, values) in world.schedule.private.0.iter() {
            for value in values.iter().filter(|_| world.is_definition(system)) {
                self.0.push((system, Value::as_ref(value).to_value()?));
            }
        }
        self.0.sort_by(|a, b| (a.0, a.1.ty().name()).cmp(&(b.0, b.1.ty().name())));
        Ok(())
    }

    fn restore(&self, world: &mut World) {
        let mut live = std::mem::take(&mut world.schedule.private);
        for (&system, values) in &mut live.0 {
            let then = &self.0[self.0.partition_point(|entry| entry.0 < system)..];
            let then = || then.iter().take_while(|entry| entry.0 == system).map(|entry| &entry.1);
            let is_simulated = world.is_definition(system);
            for value in values.iter_mut().filter(|_| is_simulated) {
                world.store.caught.run(|| {
                    let copy = match then().find(|then| then.ty() == value.ty()) {
                        Some(then) => then.as_ref().to_value(),
                        None => Value::default_of(value.ty()),
                    };
                    copy.map(|copy| **value = copy)
                });
            }
        }
        world.schedule.private = live;
    }

    fn write(&self, world: &World) -> Result<Plain> {
        let mut systems = Vec::new();
        for of_system in self.0.chunk_by(|a, b| a.0 == b.0) {
            let mut fields = Vec::new();
            for (_, value) in of_system {
                let plain = world.to_plain(value.as_ref())?;
                if plain != world.to_plain(Value::default_of(value.ty())?.as_ref())? {
                    fields.push((value.ty().name().to_owned().into(), plain));
                }
            }
            systems.extend((!fields.is_empty()).then(|| (of_system[0].0, Plain::Record(fields))));
        }
        Ok(if systems.is_empty() { Plain::Null } else { by_path(world, systems.into_iter()) })
    }

    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
        let mut values = Vec::new();
        for (key, fields) in if plain.is_null() { &[] } else { plain.entries()? } {
            let system = key.to()?;
            let Plain::Record(fields) = fields else { return Err(fields.unexpected("a record")) };
            for (name, plain) in fields {
                let own = reading.world.schedule.private.0.get(&system).into_iter().flatten();
                match own.map(|value| value.ty()).find(|ty| ty.name() == name) {
                    Some(ty) => values.push((system, reading.world.from_plain(plain, ty)?)),
                    None => misfit(reading, system, &format!("takes no Private<{name}>"))?,
                }
            }
        }
        values.sort_by_key(|entry| entry.0);
        Ok(Self(values))
    }
}
