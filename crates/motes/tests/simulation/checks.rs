//! What holds after each step.

use crate::episode::Episode;
use crate::random::compare::{simulated, sorted};
use crate::random::run::{Run, Script};
use crate::random::schema::{CHILD_OF, read_value};
use motes::{Entity, World, builtin};

impl Episode {
    /// Compares all that each entity owns with the model. What follows from that, such as inherited
    /// values and the results of queries, is compared for a random part, so that a cache has to
    /// catch up with one change and with many.
    pub(crate) fn check(&mut self) {
        self.check_scene();
        let entities = simulated(self.run.world.entities());
        compare_contents(&self.run, &entities);
        if !entities.is_empty() {
            check_invariants(&self.run.world, self.random.pick(&entities));
        }
        match self.random.below(32) {
            0 => self.check_all(),
            1..8 => {
                let at = self.random.below(self.probes.len());
                self.probes[at].compare(&mut self.run);
            }
            8..12 => {
                let at = self.random.below(self.joins.len());
                self.joins[at].compare(&self.run);
            }
            _ => {}
        }
    }

    fn check_all(&self) {
        self.run.compare();
        let world = &self.run.world;
        assert_eq!(world.entity_count(), world.entities().count());
        self.run.outsiders.iter().for_each(|&entity| check_invariants(world, entity));
        check_owners(world);
    }

    pub(crate) fn replace_query(&mut self) -> bool {
        let at = self.random.below(self.probes.len() + self.joins.len());
        match at.checked_sub(self.probes.len()) {
            None => self.replace_probe(at),
            Some(at) => self.joins[at] = crate::joins::Join::new(&mut self.run, &mut self.random),
        }
        true
    }

    pub(crate) fn replace_probe(&mut self, at: usize) {
        self.probes[at] = crate::random::probe::Probe::new(at, &mut self.run, &mut self.random);
    }
}

fn compare_contents(run: &Run, entities: &[Entity]) {
    let (world, Script { model, handles, .. }) = (&run.world, &run.script);
    assert_eq!(entities.len(), model.things.len() + run.outsiders.len(), "the number of entities");
    for (&key, thing) in &model.things {
        let entity = handles.of(key);
        assert!(world.is_alive(entity), "key {key} is dead");
        assert_eq!(world.name(entity).unwrap_or_default(), thing.name, "key {key}");
        let ids = world.ids(entity);
        assert_eq!(ids.len(), thing.facts.len(), "key {key} has {ids:?}, not {thing:?}");
        for (&item, fact) in &thing.facts {
            let id = handles.id(item);
            let value = world.get_value(entity, id).map(read_value);
            let found = (ids.contains(&id), world.is_on(entity, id), value);
            assert_eq!(found, (true, fact.is_on, fact.value), "key {key}, {item:?}");
            if item.first == CHILD_OF {
                assert_eq!(world.parent(entity), id.target(), "key {key}");
            }
        }
    }
}

/// Checks that each id in use lists and counts the entities that list it.
pub(crate) fn check_owners(world: &World) {
    let ids_of = |entity| world.ids(entity).into_iter().map(move |id| (id, entity));
    let facts = sorted(simulated(world.entities()).into_iter().flat_map(ids_of));
    for facts in facts.chunk_by(|a, b| a.0 == b.0) {
        let (id, owners) = (facts[0].0, world.owners(facts[0].0));
        assert_eq!(owners.len(), world.count(id), "the owners of {id:?}");
        let listing: Vec<_> = facts.iter().map(|fact| fact.1).collect();
        assert_eq!(sorted(simulated(owners)), listing, "the owners of {id:?}");
    }
}

/// Checks that the ways of asking about an entity agree with each other. It needs no model.
pub(crate) fn check_invariants(world: &World, entity: Entity) {
    assert_eq!(world.entity_at(entity.index()), Some(entity));
    assert_eq!(world.lookup(&world.path(entity)), Some(entity));
    let ids = sorted(world.ids(entity));
    assert!(ids.windows(2).all(|two| two[0] != two[1]), "{entity} has {ids:?}");
    for id in ids {
        let is_whole = id.target().into_iter().chain([id.first()]).all(|it| world.is_alive(it));
        assert!(is_whole && world.owns(entity, id), "{entity} lists {id:?}");
        assert_eq!(world.get_value(entity, id).is_some(), world.type_of(id).is_some(), "{id:?}");
        if let Some(target) = id.target().filter(|_| id != id.auto_override()) {
            assert!(world.targets(entity, id.first()).any(|it| it == target), "{entity}, {id:?}");
            assert!(world.sources(target, id.first()).any(|it| it == entity), "{entity}, {id:?}");
        }
    }
    let depth = world.depth(entity, builtin::CHILD_OF).unwrap();
    for child in world.children(entity) {
        assert_eq!(world.parent(child), Some(entity));
        assert_eq!(world.depth(child, builtin::CHILD_OF), Some(depth + 1));
    }
}
