//! Copying the simulation, and telling whether a copy still fits its world.

use super::Copies;
use crate::storage::{Allocator, Image, Place};
use crate::{Entity, Error, ErrorKind, Id, Result, Value, ValueRef, World, builtin};

/// The whole simulation of one world at one moment: entities with their handles, values, names and
/// order; singletons; time; and which systems are switched off. Definitions and all that is `Local`
/// are left out.
///
/// Its buffers are reused, so taking one into it each frame soon stops allocating.
pub struct Snapshot {
    /// The world that it is of, and how often that had changed a simulated type. None if it is empty.
    origin: Option<(u64, u64)>,
    pub(super) image: Image,
    pub(super) allocator: Allocator,
    /// What definitions hold that is simulation all the same.
    pub(super) singletons: Vec<(Entity, Id, Option<Value>)>,
    pub(super) switched_off: Vec<Entity>,
    pub(super) states: Copies,
    redefinitions: u64,
    /// Room for taking it.
    ids: Vec<(Id, Place)>,
}

impl Default for Snapshot {
    /// An empty one, for [`World::snapshot_into`].
    fn default() -> Self {
        Self {
            origin: None,
            image: Image::default(),
            allocator: Allocator::simulated(),
            singletons: Vec::new(),
            switched_off: Vec::new(),
            states: Copies::default(),
            redefinitions: 0,
            ids: Vec::new(),
        }
    }
}

impl World {
    /// Copies the simulation. Fails, naming the type, if it holds a value that is not `Clone`.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot).map(|()| snapshot)
    }

    /// The same, into the buffers of an earlier snapshot. After an error that is empty.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) -> Result<()> {
        if snapshot.origin.take().is_none_or(|(world, _)| world != self.serial) {
            snapshot.image.forget_origin();
        }
        self.check_at_rest("taken")?;
        self.store.capture(&mut snapshot.image)?;
        snapshot.allocator.copy_from(&self.allocators[0]);
        let mut count = 0;
        self.for_each_singleton(&mut snapshot.ids, |entity, id| {
            let (copies, value) = (&mut snapshot.singletons, self.get_value(entity, id));
            count += 1;
            match (copies.get_mut(count - 1).filter(|it| (it.0, it.1) == (entity, id)), value) {
                (Some((.., Some(copy))), Some(value)) if copy.ty() == value.ty() => {
                    copy.as_mut().assign(value)
                }
                _ => {
                    copies.truncate(count - 1);
                    value
                        .map(ValueRef::to_value)
                        .transpose()
                        .map(|copy| copies.push((entity, id, copy)))
                }
            }
        })?;
        snapshot.singletons.truncate(count);
        snapshot.switched_off.clear();
        snapshot.switched_off.extend(self.switched_off());
        snapshot.states.capture(self)?;
        self.adopt(snapshot, self.origin());
        Ok(())
    }

    /// Which world this is, and how often it has changed a simulated type.
    pub(super) fn origin(&self) -> (u64, u64) {
        (self.serial, self.types.simulated_changes)
    }

    /// Declares a snapshot complete. `origin` is as it was when the image was made.
    pub(super) fn adopt(&self, snapshot: &mut Snapshot, origin: (u64, u64)) {
        (snapshot.redefinitions, snapshot.origin) = (self.persisted.redefinitions, Some(origin));
    }

    /// A queued spawn holds a handle that is neither free nor alive.
    pub(super) fn check_at_rest(&self, action: &str) -> Result<()> {
        if self.queue.is_empty() && !self.flush.is_draining() {
            return Ok(());
        }
        let message = format!("a snapshot can't be {action} while commands are queued");
        Err(Error::new(ErrorKind::Forbidden, message))
    }

    /// Visits what definitions hold of themselves. `ids` is room to work in.
    pub(super) fn for_each_singleton(
        &self,
        ids: &mut Vec<(Id, Place)>,
        mut visit: impl FnMut(Entity, Id) -> Result<()>,
    ) -> Result<()> {
        for &entity in &self.singletons {
            ids.clear();
            if self.is_definition(entity) && !builtin::is_builtin(entity) {
                self.store.list_ids(entity, ids);
            }
            ids.iter()
                .filter(|(id, _)| id.first() == entity)
                .try_for_each(|&(id, _)| visit(entity, id))?;
        }
        Ok(())
    }

    pub(super) fn switched_off(&self) -> impl Iterator<Item = Entity> {
        self.simulated_switches().filter(|&entity| !self.is_enabled(entity))
    }

    pub(super) fn simulated_switches(&self) -> impl Iterator<Item = Entity> {
        self.schedule.switches().filter(|&entity| self.is_definition(entity))
    }

    /// Whether a snapshot is of this world, and no script or type in it has been redefined since.
    pub fn is_current(&self, snapshot: &Snapshot) -> bool {
        self.check_current(snapshot).is_ok()
    }

    /// Checks that a snapshot is of this world, whose definitions still fit it.
    pub(super) fn check_current(&self, snapshot: &Snapshot) -> Result<()> {
        let refuse = |why: &str| Err(Error::new(ErrorKind::Invalid, format!("the snapshot {why}")));
        let has_other_type = |(_, id, value): &&(Entity, Id, Option<Value>)| {
            let is_gone = |half: Entity| half.is_local() && !self.is_alive(half);
            id.halves().any(is_gone) || self.type_of(*id) != value.as_ref().map(Value::ty)
        };
        match snapshot.origin {
            None => return refuse("is empty"),
            Some((serial, _)) if serial != self.serial => return refuse("is of another world"),
            Some((_, changes)) if changes != self.types.simulated_changes => {
                return refuse("is older than the definition of a type on a simulated entity");
            }
            Some(_) if snapshot.redefinitions != self.persisted.redefinitions => {
                return refuse("is older than the update of a script");
            }
            Some(_) => {}
        }
        snapshot.states.check(self)?;
        let singleton = snapshot.singletons.iter().find(has_other_type).map(|held| held.0);
        if let Some(entity) = self.store.outdated_for(&snapshot.image).or(singleton) {
            return refuse(&format!("needs {}, which was deleted or redefined", self.path(entity)));
        }
        Ok(())
    }
}
