//! Doing an operation of the model to a world, at once or through a queue.

use super::model::{ANY, Item};
use super::operation::{Kit, Operation};
use super::schema::*;
use crate::support::Counted;
use motes_core::{Commands, Entity, Id, Prefab, Result, Spawn, World, builtin, id};
use std::collections::BTreeMap;

/// The handle of each key, as far as it is known.
#[derive(Clone)]
pub(crate) struct Handles(pub(crate) BTreeMap<Key, Entity>);

impl Handles {
    pub(crate) fn of(&self, key: Key) -> Entity {
        if key == ANY { builtin::WILDCARD } else { self.0[&key] }
    }

    pub(crate) fn all(&self, keys: impl IntoIterator<Item = Key>) -> Vec<Entity> {
        keys.into_iter().map(|key| self.of(key)).collect()
    }

    pub(crate) fn id(&self, item: Item) -> Id {
        let first = self.of(item.first);
        let id = item.target.map_or(Id::of(first), |target| Id::pair(first, self.of(target)));
        if item.is_auto_override { id.auto_override() } else { id }
    }

    fn or_root(&self, key: Option<Key>) -> Entity {
        key.map_or(Entity::NULL, |key| self.of(key))
    }

    fn how(&self, operation: Operation) -> Spawn<'static> {
        let Operation::Spawn { parent, name, base, with, .. } = operation else { unreachable!() };
        let how = Spawn::new().parent(self.or_root(parent)).name(name);
        let how = base.into_iter().fold(how, |how, base| how.base(self.of(base)));
        with.into_iter().fold(how, |how, item| how.with(self.id(item)))
    }
}

/// Evaluates an expression in which `$make()` gives the kit's bundle.
macro_rules! with_bundle {
    ($kit:expr, |$make:ident| $body:expr) => {{
        let Kit(kind, number) = $kit;
        let load = || Load(Counted::new(number));
        with_bundle!(kind, $make, $body,
            0 => ((),),
            1 => Mass(number),
            2 => (Mass(number), load()),
            3 => (load(), (Flag, Tint(number))),
            4 => (Crew(Counted::new(number)), Tint(number)),
            _ => (Prefab, Tint(number), load()),
        )
    }};
    ($kind:ident, $make:ident, $body:expr, $($case:pat => $bundle:expr,)*) => {
        match $kind {
            $($case => {
                let $make = || $bundle;
                $body
            })*
        }
    };
}

/// Returns the entities that the operation spawned itself.
pub(crate) fn call(world: &mut World, of: &Handles, operation: Operation) -> Result<Vec<Entity>> {
    match operation {
        Operation::Spawn { bundle, parent: None, name: "", base: None, with: None } => {
            return with_bundle!(bundle, |make| world.spawn(make()).map(|entity| vec![entity]));
        }
        Operation::Spawn { bundle, .. } => {
            let how = of.how(operation);
            return Ok(vec![with_bundle!(bundle, |make| world.spawn_with(&how, make())?)]);
        }
        Operation::SpawnBatch(bundle, count) => {
            return with_bundle!(bundle, |make| world
                .spawn_batch((0..count).map(|_| make()))
                .map(Vec::from));
        }
        Operation::Despawn(key) => world.despawn(of.of(key))?,
        Operation::DespawnAll(pattern) => world.despawn_all(of.id(pattern))?,
        Operation::Add(key, item) => world.add(of.of(key), of.id(item))?,
        Operation::Set(key, item, number) if item == Item::of(LOAD) => {
            world.set(of.of(key), Load(Counted::new(number)))?;
        }
        Operation::Set(key, item, number) => {
            let value = make_value(item.ty().unwrap_or(AIMS), number);
            world.set_value(of.of(key), of.id(item), value)?;
        }
        Operation::SetBundle(key, bundle) => {
            with_bundle!(bundle, |make| world.set(of.of(key), make())?);
        }
        Operation::Write(key, number) => {
            world.get_mut(of.of(key)).into_iter().for_each(|tint| *tint = Tint(number));
            world.modified(of.of(key), id::<Tint>())?;
        }
        Operation::Remove(key, pattern) => world.remove(of.of(key), of.id(pattern))?,
        Operation::RemoveAll(pattern) => world.remove_all(of.id(pattern))?,
        Operation::Take(key) => {
            let held = world.get::<Load>(of.of(key)).map(|load| load.0.get());
            assert_eq!(world.take::<Load>(of.of(key))?.map(|load| load.0.get()), held);
        }
        Operation::Clear(key) => world.clear(of.of(key))?,
        Operation::Toggle(key, item, on) => world.toggle(of.of(key), of.id(item), on)?,
        Operation::Move(key, parent, name) => {
            world.move_to(of.of(key), of.or_root(parent), name)?
        }
        Operation::Shrink => world.shrink(),
    }
    Ok(Vec::new())
}

/// Returns the handles that the operation reserved.
pub(crate) fn queue(
    commands: &mut Commands<'_>,
    of: &Handles,
    operation: Operation,
) -> Vec<Entity> {
    match operation {
        Operation::Spawn { bundle, .. } => {
            let how = of.how(operation);
            return vec![with_bundle!(bundle, |make| commands.spawn_with(&how, make()))];
        }
        Operation::SpawnBatch(bundle, count) => {
            return with_bundle!(bundle, |make| {
                (0..count).map(|_| commands.spawn(make())).collect()
            });
        }
        Operation::Despawn(key) => commands.despawn(of.of(key)),
        Operation::Add(key, item) => commands.add(of.of(key), of.id(item)),
        Operation::Set(key, item, number) => {
            let value = make_value(item.ty().unwrap_or(AIMS), number);
            commands.set_value(of.of(key), of.id(item), value);
        }
        Operation::SetBundle(key, bundle) => {
            with_bundle!(bundle, |make| commands.set(of.of(key), make()));
        }
        Operation::Remove(key, pattern) => commands.remove(of.of(key), of.id(pattern)),
        _ => {
            let handles = of.clone();
            commands.run(move |world| {
                _ = call(world, &handles, operation);
                Ok(())
            });
        }
    }
    Vec::new()
}
