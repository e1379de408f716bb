//! Checking a world against the model.

use super::ledger::{Entries, Ledger, Listener};
use super::model::{ANY, Item};
use super::run::{Run, Script};
use super::schema::*;
use motes_core::{Entity, Id, Trait, World, builtin};

pub(crate) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

pub(crate) fn simulated(entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
    entities.into_iter().filter(|entity| !entity.is_local()).collect()
}

pub(crate) fn simulated_ids(world: &World, entity: Entity) -> Vec<Id> {
    world.ids(entity).into_iter().filter(|id| !world.owns(id.first(), builtin::LOCAL)).collect()
}

impl Run {
    pub(crate) fn is_modelled(&self, entity: Entity) -> bool {
        !entity.is_local() && !self.outsiders.contains(&entity)
    }

    pub(crate) fn modelled(&self, entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
        sorted(entities.into_iter().filter(|&entity| self.is_modelled(entity)))
    }

    pub(crate) fn compare(&self) {
        let (world, Script { model, handles, .. }) = (&self.world, &self.script);
        let live = handles.all(model.things.keys().copied());
        assert_eq!(self.modelled(world.entities()), sorted(live));
        for (&key, &entity) in handles.0.range(FIRST_SPAWNED..) {
            assert_eq!(world.is_alive(entity), model.is_alive(key), "key {key}");
        }
        for &key in model.things.keys() {
            self.compare_ids(key);
            self.compare_name(key);
        }
        (LIKES..=IS_A).for_each(|by| self.compare_pairs(by));
        if let Some(ledger) = &self.ledger {
            let mut entries = ledger.entries();
            entries.retain(|&(_, entity, _), _| self.is_modelled(entity));
            assert_eq!(entries, self.expected_entries());
        }
    }

    fn compare_ids(&self, key: Key) {
        let (world, Script { model, handles, .. }) = (&self.world, &self.script);
        let (entity, items) = (handles.of(key), model.items(key));
        let ids = items.iter().map(|&item| handles.id(item));
        assert_eq!(sorted(simulated_ids(world, entity)), sorted(ids), "key {key}");
        let of_bases = model.lineage(key, IS_A).into_iter().flat_map(|base| model.items(base));
        for item in of_bases.chain((MASS..=FLAG).map(Item::of)) {
            let (id, seen) = (handles.id(item), model.seen(key, item).map(|(_, fact)| fact));
            let value = world.get_value(entity, id).map(read_value);
            assert_eq!(
                (world.has(entity, id), world.owns(entity, id), world.is_on(entity, id), value),
                (
                    seen.is_some(),
                    items.contains(&item),
                    seen.is_some_and(|fact| fact.is_on),
                    seen.and_then(|fact| fact.value)
                ),
                "key {key}, {item:?}"
            );
        }
    }

    fn compare_name(&self, key: Key) {
        let (world, Script { model, handles, .. }) = (&self.world, &self.script);
        let entity = handles.of(key);
        assert_eq!(world.name(entity).unwrap_or_default(), model.things[&key].name);
        assert_eq!(world.lookup(&world.path(entity)), Some(entity));
        let depth = model.lineage(key, CHILD_OF).len() as u32 - 1;
        assert_eq!(world.depth(entity, builtin::CHILD_OF), Some(depth));
    }

    fn compare_pairs(&self, by: Key) {
        let (world, Script { model, handles, .. }) = (&self.world, &self.script);
        let (relationship, pairs) = (handles.of(by), model.owners(Item::pair(by, ANY)));
        let keeps_order = self.setup.storage.of(by) != Some(Trait::Partition);
        let order = |entities, is_kept| if is_kept { entities } else { sorted(entities) };
        for &key in model.things.keys() {
            let sources = pairs.iter().filter(|pair| pair.1.target == Some(key)).map(|pair| pair.0);
            let found = simulated(world.sources(handles.of(key), relationship));
            // A pair with itself has no mirror, so in an instance it may come before the mirrors.
            let is_kept = keeps_order && !(by == KNOWS && found.contains(&handles.of(key)));
            let expected = order(handles.all(sources), is_kept);
            assert_eq!(order(found, is_kept), expected, "sources of ({by}, {key})");

            // In an instance, the order of pairs that `With` or an auto-override brings is left open.
            let is_kept = keeps_order && by != LIKES && by != GUARDS;
            let targets = pairs.iter().filter(|pair| pair.0 == key).filter_map(|p| p.1.target);
            let mut found: Vec<_> = world.targets(handles.of(key), relationship).collect();
            found.retain(|&target| !target.is_local() || world.is_definition(target));
            let expected = order(handles.all(targets), is_kept);
            assert_eq!(order(found, is_kept), expected, "targets of {key} by {by}");
        }
        let mut owners = sorted(handles.all(pairs.iter().map(|pair| pair.0)));
        owners.dedup();
        assert_eq!(self.modelled(world.owners((relationship, builtin::WILDCARD))), owners);
    }

    fn expected_entries(&self) -> Entries {
        let Script { model, handles, .. } = &self.script;
        let mut entries = Entries::new();
        for (key, item, fact) in model.facts().filter(|(_, item, _)| !item.is_auto_override) {
            let hooks = [Some(item.first).filter(|&first| first <= GUARDS), item.ty()];
            let observer = (item.first <= Ledger::LAST).then_some(Listener::Observer(item.first));
            for listener in hooks.into_iter().flatten().map(Listener::Hook).chain(observer) {
                entries.insert((listener, handles.of(key), handles.id(item)), fact.value);
            }
        }
        entries
    }
}
