//! Making the entities of systems, observers, phases and the like.

use crate::{Entity, Error, ErrorKind, Result, Spawn, World};

impl World {
    /// Spawns a definition of some kind at a path that must be free, or else unnamed. While a module
    /// is imported, the path starts there.
    pub(crate) fn define(&mut self, path: &str, kind: Entity) -> Result<Entity> {
        let (scope, definition) = (self.scope_of(path), Spawn::new().definition());
        if path.is_empty() {
            let parent = if scope.is_null() { kind } else { scope };
            return self.spawn_with(&definition.parent(parent).with(kind), ());
        }
        if self.lookup_from(scope, path).is_some() {
            return Err(Error::new(ErrorKind::NameTaken, format!("the path `{path}` is taken")));
        }
        let entity = self.ensure_path(scope, path, &definition)?;
        self.add(entity, kind).map(|()| entity)
    }

    /// The same, for what the schedule keeps something for. Unless that is local, saves know it by
    /// its path, so one without a name gets a number.
    pub(super) fn define_member(
        &mut self,
        path: &str,
        kind: Entity,
        is_local: bool,
    ) -> Result<Entity> {
        let entity = self.define(path, kind)?;
        if is_local {
            self.add(entity, crate::builtin::LOCAL)?;
        } else if path.is_empty() {
            let name = self.free_name(self.parent(entity).unwrap_or_default());
            self.set_name(entity, &name)?;
        }
        // Observers have run, and may have deleted it.
        self.check_alive(entity)?;
        self.schedule.members.insert(entity);
        Ok(entity)
    }

    /// Finds a free number after a taken one by bisection, as there may be thousands.
    fn free_name(&self, parent: Entity) -> String {
        let name = |number: u64| format!("unnamed{number}");
        let is_taken = |number| self.child(parent, &name(number)).is_some();
        let (mut taken, mut free) = (0, 1);
        while is_taken(free) {
            (taken, free) = (free, free * 2);
        }
        while free - taken > 1 {
            let middle = taken.midpoint(free);
            *(if is_taken(middle) { &mut taken } else { &mut free }) = middle;
        }
        name(free)
    }
}
