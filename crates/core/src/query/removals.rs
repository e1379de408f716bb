//! Listing the entities that have lost a component.

use crate::storage::{Interest, ReaderKey};
use crate::{AnyEntity, Entity, Error, ErrorKind, Result, World};

/// Lists the entities that lose a component or tag, deleted ones included. [`World::removals`] makes one,
/// and a system takes [`Removed`](crate::Removed).
pub struct Removals {
    world: u64,
    reader: ReaderKey,
    taken: Vec<Entity>,
}

impl World {
    /// Starts listing the entities that lose a component or tag.
    pub fn removals(&mut self, component: impl Into<AnyEntity>) -> Result<Removals> {
        let component = component.into().register(self)?;
        self.check_alive(component)?;
        let reader = self.store.add_reader(component, Interest::Removed);
        Ok(Removals { world: self.serial, reader, taken: Vec::new() })
    }
}

impl Removals {
    /// Those since the last call, in order, each as often as it lost the component. It may have got it again.
    ///
    /// Fails if this was made for another world.
    pub fn take(&mut self, world: &World) -> Result<&[Entity]> {
        if self.world != world.serial {
            return Err(Error::new(ErrorKind::Invalid, "the removals are those of another world"));
        }
        self.taken.clear();
        std::mem::swap(&mut self.taken, &mut world.store.marks().reader_mut(&self.reader).removed);
        Ok(&self.taken)
    }

    pub(crate) fn taken(&self) -> &[Entity] {
        &self.taken
    }
}
