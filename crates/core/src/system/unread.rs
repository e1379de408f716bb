//! The changes that systems have yet to hear of, as a part of the simulation.

use crate::persist::{Plain, Reading, State};
use crate::persist::{by_path, misfit};
use crate::storage::{Interest, Marks, Reader, Traits};
use crate::{Entity, Result, World};

/// For each simulated system that asks for changes, a list of entities for each time that it asks.
#[derive(Default)]
struct Unread(Vec<(Entity, Vec<Entity>)>);

/// The readers of simulated systems and components: by system, and then oldest first.
fn simulated<'m>(world: &World, marks: &'m mut Marks<'_>) -> Vec<&'m mut Reader> {
    let is_local = |it: &Reader| world.store.traits_of(it.component).contains(Traits::LOCAL);
    let readers = marks.all().filter(|it| world.is_definition(it.system) && !is_local(it));
    let mut readers: Vec<_> = readers.collect();
    readers.sort_by_key(|reader| (reader.system, reader.serial));
    readers
}

fn is_simulated(reader: &Reader, entity: Entity) -> bool {
    !entity.is_local() || entity == reader.component
}

impl State for Unread {
    const NAME: &'static str = "motes.changes";

    fn capture(&mut self, world: &World) -> Result<()> {
        let mut marks = world.store.marks();
        let readers = simulated(world, &mut marks);
        self.0.resize_with(readers.len(), Default::default);
        for (reader, (system, entities)) in readers.into_iter().zip(&mut self.0) {
            *system = reader.system;
            entities.clear();
            match reader.interest {
                Interest::Removed => entities.extend(&reader.removed),
                _ => reader.list(&world.store, entities),
            }
            entities.retain(|&entity| is_simulated(reader, entity));
            if reader.interest != Interest::Removed {
                entities.sort_unstable_by_key(|entity| entity.index());
            }
        }
        Ok(())
    }

    /// The store has marked all. That is right for a system that did not exist yet.
    fn restore(&self, world: &mut World) {
        let (store, mut marks) = (&world.store, world.store.marks());
        for readers in simulated(world, &mut marks).chunk_by_mut(|a, b| a.system == b.system) {
            let system = readers[0].system;
            let mut lists = self.0.iter().filter(|it| it.0 == system).map(|it| &it.1[..]);
            for reader in readers {
                let (list, component) = (lists.next(), reader.component);
                if reader.interest == Interest::Removed {
                    reader.removed.retain(|&entity| entity.is_local() && entity != component);
                    reader.removed.extend(list.unwrap_or_default());
                } else if let Some(list) = list {
                    let mut local = Vec::new();
                    reader.list(store, &mut local);
                    local.retain(|&entity| !is_simulated(reader, entity));
                    reader.clear(store);
                    list.iter().chain(&local).for_each(|&entity| reader.mark(store, entity));
                }
            }
        }
    }

    fn write(&self, world: &World) -> Result<Plain> {
        let lists = |lists: &[(Entity, Vec<Entity>)]| {
            (lists[0].0, Plain::list(lists.iter().map(|it| Plain::list(it.1.iter().copied()))))
        };
        let systems = self.0.chunk_by(|a, b| a.0 == b.0).map(lists);
        Ok(if self.0.is_empty() { Plain::Null } else { by_path(world, systems) })
    }

    /// After a load into an edited level, all counts as changed.
    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
        let mut unread = Vec::new();
        for (system, lists) in
            if plain.is_null() || !reading.is_exact { &[] } else { plain.entries()? }
        {
            let (system, lists, world) = (system.to()?, lists.items()?, &*reading.world);
            let asked = simulated(world, &mut world.store.marks())
                .iter()
                .filter(|it| it.system == system)
                .count();
            if asked != lists.len() {
                misfit(reading, system, "asks for other changes")?;
            }
            for list in lists {
                unread.push((system, list.items()?.iter().map(Plain::to).collect::<Result<_>>()?));
            }
        }
        Ok(Self(unread))
    }
}

impl World {
    /// Makes the readers that were made since [`Store::next_reader`](crate::storage::Store) was `first` the
    /// state of a system or phase.
    pub(super) fn adopt_readers(&mut self, first: u64, system: Entity) -> Result<()> {
        if first == self.store.next_reader() {
            return Ok(());
        }
        let mut marks = self.store.marks();
        marks.all().filter(|it| it.serial >= Some(first)).for_each(|reader| reader.system = system);
        drop(marks);
        self.simulate::<Unread>()
    }
}
