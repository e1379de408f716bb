//! Carrying a plan out, and undoing it if the world refuses a step.

use super::nodes::{Node, Range, place_of};
use super::plan::{Change, Plan};
use foldhash::HashSet;
use motes_core::{Entity, Id, Result, Spawn, Value, World, builtin};
use std::collections::BTreeMap;

pub(super) fn apply(world: &mut World, plan: Plan<'_>) -> Result<()> {
    let made = vec![Entity::NULL; plan.new.len()];
    let mut run = Run { world, made, old_ids: BTreeMap::new(), old_values: Vec::new() };
    let result = run.apply(plan);
    if result.is_err() {
        run.undo();
    }
    result
}

/// Adds `(IsA, base)` without the copies of the base's children.
fn add_base_alone(world: &mut World, entity: Entity, base: Entity) -> Result<()> {
    let own: HashSet<_> = world.children(entity).collect();
    world.add(entity, Id::pair(builtin::IS_A, base))?;
    let copies: Vec<_> = world.children(entity).filter(|child| !own.contains(child)).collect();
    copies.into_iter().try_for_each(|copy| world.despawn(copy))
}

struct Run<'w> {
    world: &'w mut World,
    /// The entity of each stand-in, once it is spawned.
    made: Vec<Entity>,
    /// The ids that older entities had before their first change.
    old_ids: BTreeMap<Entity, Vec<Id>>,
    /// The values that were overwritten, oldest first.
    old_values: Vec<(Entity, Id, Value)>,
}

impl Run<'_> {
    fn apply(&mut self, plan: Plan<'_>) -> Result<()> {
        // Instances are linked while their bases are still empty, so that they get just what the
        // document lists. Until then, the children of both wait outside the hierarchy.
        let linked: HashSet<_> =
            plan.bases.iter().flat_map(|&(instance, base)| [instance, base]).collect();
        let mut waiting = Vec::new();
        for (place, node) in plan.new.iter().enumerate() {
            let is_late = place_of(node.parent).is_some_and(|parent| parent >= place);
            let waits = is_late || linked.contains(&node.parent) && node.range != Range::Definition;
            self.made[place] = self.spawn(node, waits)?;
            waiting.extend(waits.then_some(place));
        }
        for (instance, base) in plan.bases {
            self.remember(instance, None);
            let (instance, base) = (self.real(instance), self.real(base));
            add_base_alone(self.world, instance, base)?;
        }
        for place in waiting {
            let (entity, node) = (self.made[place], &plan.new[place]);
            self.world.move_to(entity, self.real(node.parent), &node.name)?;
        }
        for (entity, id) in plan.traits {
            self.change(Change { entity, id, value: None })?;
        }
        for (entity, ty) in plan.types {
            self.remember(entity, None);
            let entity = self.real(entity);
            crate::define(self.world, entity, ty)?;
        }
        plan.changes.into_iter().try_for_each(|change| self.change(change))
    }

    fn spawn(&mut self, node: &Node<'_>, waits: bool) -> Result<Entity> {
        let mut spawn = match node.range {
            Range::Simulation => Spawn::new(),
            Range::Local => Spawn::new().local(),
            Range::Definition => Spawn::new().definition(),
        };
        if !waits {
            spawn = spawn.parent(self.real(node.parent)).name(&*node.name);
        }
        self.world.spawn_with(&spawn, ())
    }

    #[inline]
    fn real(&self, entity: Entity) -> Entity {
        place_of(entity).and_then(|place| self.made.get(place).copied()).unwrap_or(entity)
    }

    fn change(&mut self, Change { entity, id, value }: Change) -> Result<()> {
        let first = self.real(id.first());
        let plain = id.target().map_or(Id::of(first), |target| Id::pair(first, self.real(target)));
        let id = if id.is_auto_override() { plain.auto_override() } else { plain };
        self.remember(entity, value.is_some().then_some(id));
        let entity = self.real(entity);
        match value {
            Some(mut value) => {
                value.as_mut().map_entities(&mut |entity| self.real(entity));
                self.world.set_value(entity, id, value)
            }
            None => self.world.add(entity, id),
        }
    }

    /// Notes what an older entity has, before it gets an id or a value of `set`.
    #[inline]
    fn remember(&mut self, entity: Entity, set: Option<Id>) {
        if place_of(entity).is_some() {
            return;
        }
        let world = &*self.world;
        self.old_ids.entry(entity).or_insert_with(|| world.ids(entity));
        let owned = set.filter(|&id| world.owns(entity, id));
        let old = |id| Some((entity, id, world.get_value(entity, id)?.to_value().ok()?));
        self.old_values.extend(owned.and_then(old));
    }

    /// Each step goes back to a state that the world has accepted before, so none is expected to
    /// fail; if one does, the first error is still the one to report.
    fn undo(self) {
        let Self { world, made, old_ids, old_values } = self;
        let restore_ids = |world: &mut World| {
            for (&entity, ids) in &old_ids {
                let kept: HashSet<_> = ids.iter().collect();
                let mut added = world.ids(entity);
                added.retain(|id| !kept.contains(id));
                added.into_iter().for_each(|id| _ = world.remove(entity, id));
                ids.iter().for_each(|&id| _ = world.add(entity, id));
            }
        };
        restore_ids(world);
        despawn_all(world, &made);
        // Once more for traits, which can't be removed while their ids are in use.
        restore_ids(world);
        for (entity, id, value) in old_values.into_iter().rev() {
            _ = world.set_value(entity, id, value);
        }
    }
}

/// Deletes entities, whatever protects them.
fn despawn_all(world: &mut World, made: &[Entity]) {
    for policy in [builtin::ON_DELETE, builtin::ON_DELETE_TARGET] {
        made.iter().for_each(|&entity| _ = world.remove(entity, (policy, builtin::PANIC)));
    }
    made.iter().rev().for_each(|&entity| _ = world.despawn(entity));
}
