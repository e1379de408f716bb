//! Changing entities, at once or when a loop ends.

use crate::fault::{Class, Fault, Outcome};
use crate::game::Game;
use crate::queue::{Change, Queued, Scope};
use crate::tape::Reader;
use motes::{Entity, Value};

impl Game {
    pub(crate) fn change(&mut self, scope: Scope, entity: Entity, change: Change) -> Outcome {
        match change.component() {
            Some(id) => self.check_entity(entity).and_then(|()| self.check_component(id))?,
            None if !self.world.is_alive(entity) => return Ok(()),
            None => {}
        }
        if scope == 0 {
            return self.apply(entity, &change);
        }
        self.queue.push(Queued { scope, entity, change });
        Ok(())
    }

    /// A bad Hash fails now, even if the change has to wait.
    pub(crate) fn set(
        &mut self,
        scope: Scope,
        entity: Entity,
        id: Entity,
        hash: Reader<'_>,
    ) -> Outcome {
        self.check_entity(entity)?;
        self.check_component(id)?;
        let value = self.patched(entity, id, hash)?;
        match scope {
            0 => Ok(self.world.set_value(entity, id, value)?),
            _ => self.change(scope, entity, Change::Set(id, hash.to_tape())),
        }
    }

    /// A copy of the entity's value, or else a new one, with the members of a Hash.
    fn patched(&mut self, entity: Entity, id: Entity, mut hash: Reader<'_>) -> Outcome<Value> {
        let Some((_, shape)) = self.struct_of(id) else {
            let kind = if self.world.type_of(id).is_none() { "a tag" } else { "not a struct" };
            let problem = format!("{} is {kind}, and has no members to set", self.world.path(id));
            return Err(Fault::new(Class::Flecs, problem));
        };
        let mut value = motes::reflect::current_or_default(&self.world, entity, id)?;
        let stored = shape.store_parts(value.as_mut(), &mut hash);
        stored.map(|()| value).map_err(|fault| fault.within(self.world.path(id)))
    }

    fn apply(&mut self, entity: Entity, change: &Change) -> Outcome {
        match change {
            Change::Add(id) => Ok(self.world.add(entity, *id)?),
            Change::Remove(id) => Ok(self.world.remove(entity, *id)?),
            Change::Set(id, hash) => self.set(0, entity, *id, hash.reader()),
            Change::Delete => Ok(self.world.despawn(entity)?),
        }
    }

    /// Applies the changes of a scope, or all for 0, and then gives the first failure.
    pub(crate) fn flush(&mut self, scope: Scope) -> Outcome {
        let (mut queue, mut outcome) = (std::mem::take(&mut self.queue), Ok(()));
        for Queued { entity, change, .. } in
            queue.extract_if(.., |it| scope == 0 || it.scope == scope)
        {
            let mut involved = [entity].into_iter().chain(change.component());
            if involved.all(|entity| self.world.is_alive(entity)) {
                outcome = outcome.and(self.apply(entity, &change));
            }
        }
        self.queue = queue;
        outcome
    }
}
