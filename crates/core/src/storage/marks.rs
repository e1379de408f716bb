//! Remembering, for each reader of a component's changes, the entities that it has yet to hear of.
//!
//! Each reader has marks of its own. So they are the same whoever else reads, and there is no counter
//! that could wrap around.

use super::{InfoIdx, Location, Store, TableFlags, TableIdx};
use crate::Entity;
use crate::collections::{Bits, Paged, RowSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What a reader wants to hear of.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Interest {
    Added,
    /// Added or written.
    Changed,
    Removed,
}

/// A reader's handle. Once it is dropped, the reader is collected.
pub(crate) struct ReaderKey {
    slot: usize,
    _alive: Arc<()>,
}

pub(crate) struct Reader {
    alive: Arc<()>,
    pub(crate) component: Entity,
    pub(crate) interest: Interest,
    /// The system whose state it is, if it has one.
    pub(crate) system: Entity,
    /// How many were made before it. None if it is the world's, and so no system's.
    pub(crate) serial: Option<u64>,
    /// One more than the place of each table's rows in `rows`. A table without any is all marked.
    places: Paged<u32>,
    rows: Vec<(TableIdx, RowSet)>,
    /// The marked holders of a side-stored component.
    beside: Bits,
    pub(crate) removed: Vec<Entity>,
    /// The most removals that it lists.
    pub(crate) limit: usize,
}

/// Systems mark and read through a shared store.
#[derive(Default)]
pub(super) struct Readers {
    all: Mutex<Vec<Option<Reader>>>,
    made: u64,
}

/// A store's readers, while one thread has them.
pub(crate) struct Marks<'s> {
    store: &'s Store,
    readers: MutexGuard<'s, Vec<Option<Reader>>>,
}

impl Readers {
    fn get_mut(&mut self) -> &mut Vec<Option<Reader>> {
        self.all.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn of<'a>(&'a mut self, slots: &'a [usize], mut visit: impl FnMut(&mut Reader)) {
        let readers = self.get_mut();
        slots.iter().for_each(|&slot| readers[slot].iter_mut().for_each(&mut visit));
    }

    /// The slots of a component's readers.
    pub(super) fn slots_of(&mut self, component: Entity) -> Vec<usize> {
        let reads = |reader: &Reader| reader.component == component;
        let readers = self.get_mut().iter().enumerate();
        readers.filter(|(_, it)| it.as_ref().is_some_and(reads)).map(|(slot, _)| slot).collect()
    }
}

impl Reader {
    pub(crate) fn is_alive(&self) -> bool {
        Arc::strong_count(&self.alive) > 1
    }

    /// None if all are marked.
    #[inline]
    pub(crate) fn rows(&self, table: TableIdx) -> Option<&RowSet> {
        Some(&self.rows[self.places.get(table.0).checked_sub(1)? as usize].1)
    }

    #[inline]
    fn rows_mut(&mut self, table: TableIdx) -> &mut RowSet {
        let place = self.places.get_mut(table.0);
        if *place == 0 {
            self.rows.push((table, RowSet::default()));
            *place = self.rows.len() as u32;
        }
        &mut self.rows[*place as usize - 1].1
    }

    fn note_removal(&mut self, entity: Entity) {
        if self.interest == Interest::Removed && self.removed.len() < self.limit && self.is_alive()
        {
            self.removed.push(entity);
        }
    }

    /// Whether it has yet to hear of an entity that owns its component.
    #[inline]
    pub(crate) fn is_marked(&self, store: &Store, entity: Entity) -> bool {
        let (Some(info), Some(at)) = (store.info_of(self.component), store.locate(entity)) else {
            return false;
        };
        match store.table(at.table).has(info) {
            true => self.rows(at.table).is_none_or(|rows| rows.contains(at.row as usize)),
            false => self.beside.contains(entity.index()),
        }
    }

    pub(crate) fn has_marks(&self, store: &Store) -> bool {
        let has_marks = |&table: &TableIdx| {
            let len = store.table(table).entities().len();
            self.rows(table).map_or(len > 0, |rows| rows.first_word(len).is_some())
        };
        !self.beside.is_empty() || self.tables(store).iter().any(has_marks)
    }

    /// Appends the marked entities, in an order that depends on history.
    pub(crate) fn list(&self, store: &Store, into: &mut Vec<Entity>) {
        for &table in self.tables(store) {
            let entities = store.table(table).entities();
            match self.rows(table) {
                Some(rows) => into.extend(rows.iter(entities.len()).map(|row| entities[row])),
                None => into.extend_from_slice(entities),
            }
        }
        into.extend(self.beside.iter().map(|index| store.at_index(index)));
    }

    /// It has heard of all.
    pub(crate) fn clear(&mut self, store: &Store) {
        for &table in self.tables(store) {
            self.rows_mut(table).clear(store.table(table).entities().len());
        }
        self.beside.clear();
    }

    /// Marks an entity, if it owns the component.
    #[inline]
    pub(crate) fn mark(&mut self, store: &Store, entity: Entity) {
        let (Some(info), Some(at)) = (store.info_of(self.component), store.locate(entity)) else {
            return;
        };
        if store.table(at.table).has(info) {
            self.rows_mut(at.table).insert(at.row as usize);
        } else if store.owned(entity, store.plain_place(info)).is_some() {
            self.beside.insert(entity.index());
        }
    }

    /// Marks each simulated holder, after the simulation was replaced. Local ones keep their marks.
    fn mark_simulation(&mut self, store: &Store) {
        let is_simulated = |table| !store.table(table).is(TableFlags::LOCAL);
        self.rows.iter_mut().filter(|it| is_simulated(it.0)).for_each(|it| it.1.truncate(0));
        let Some(info) = store.info_of(self.component).map(|info| store.info(info)) else { return };
        let is_held = |index| info.sides[1].as_ref().is_some_and(|side| side.held(index).is_some());
        let local: Vec<_> = self.beside.iter().filter(|&index| is_held(index)).collect();
        self.beside.clear();
        let simulated = info.sides[0].iter().flat_map(|side| side.holders());
        simulated.chain(local).for_each(|index| _ = self.beside.insert(index));
    }

    fn tables<'s>(&self, store: &'s Store) -> &'s [TableIdx] {
        store.info_of(self.component).map_or(&[], |info| store.info(info).tables())
    }
}

impl Marks<'_> {
    pub(crate) fn reader(&self, key: &ReaderKey) -> &Reader {
        self.readers[key.slot].as_ref().expect("a reader lives as long as its key")
    }

    pub(crate) fn reader_mut(&mut self, key: &ReaderKey) -> &mut Reader {
        self.readers[key.slot].as_mut().expect("a reader lives as long as its key")
    }

    /// All readers that are in use, in no particular order.
    pub(crate) fn all(&mut self) -> impl Iterator<Item = &mut Reader> {
        self.readers.iter_mut().flatten().filter(|reader| reader.is_alive())
    }

    #[inline]
    fn of_writes(&mut self, info: InfoIdx, own: &[ReaderKey], mut visit: impl FnMut(&mut Reader)) {
        for &slot in &self.store.info(info).readers {
            let reader = self.readers[slot].as_mut().filter(|it| it.interest == Interest::Changed);
            reader
                .filter(|_| own.iter().all(|key| key.slot != slot))
                .into_iter()
                .for_each(&mut visit);
        }
    }

    /// Tells the readers of a component, but for the writer's own, that entities' values are written.
    #[inline]
    pub(crate) fn written(&mut self, info: InfoIdx, entities: &[Entity], own: &[ReaderKey]) {
        let store = self.store;
        self.of_writes(info, own, |reader| entities.iter().for_each(|&it| reader.mark(store, it)));
    }

    /// The same, for rows of a table.
    #[inline]
    pub(crate) fn rows_written(
        &mut self,
        info: InfoIdx,
        (table, rows): (TableIdx, Range<usize>),
        own: &[ReaderKey],
    ) {
        if self.store.table(table).has(info) {
            self.of_writes(info, own, |reader| reader.rows_mut(table).insert_range(rows.clone()));
        }
    }
}

impl Store {
    /// Holding two at once would block for good, so no user code may run while this lives.
    #[inline]
    pub(crate) fn marks(&self) -> Marks<'_> {
        Marks {
            store: self,
            readers: self.readers.all.lock().unwrap_or_else(PoisonError::into_inner),
        }
    }

    /// Starts a reader of a live component or tag, to which each holder is new.
    pub(crate) fn add_reader(&mut self, component: Entity, interest: Interest) -> ReaderKey {
        self.collect_readers();
        let (info, alive) = (self.ensure_info(component), Arc::new(()));
        let mut reader = Reader {
            alive: alive.clone(),
            component,
            interest,
            system: Entity::NULL,
            serial: Some(self.readers.made),
            limit: usize::MAX,
            places: Paged::default(),
            rows: Vec::new(),
            beside: Bits::default(),
            removed: Vec::new(),
        };
        let beside = self.info(info).sides().flat_map(|side| side.holders());
        beside.for_each(|index| _ = reader.beside.insert(index));
        let readers = self.readers.get_mut();
        let slot = readers.iter().position(Option::is_none).unwrap_or(readers.len());
        readers.resize_with(readers.len().max(slot + 1), || None);
        readers[slot] = Some(reader);
        self.readers.made += 1;
        self.connect_readers(info);
        ReaderKey { slot, _alive: alive }
    }

    /// The same, for one that is never the state of a system.
    pub(crate) fn add_shared_reader(&mut self, component: Entity, interest: Interest) -> ReaderKey {
        let key = self.add_reader(component, interest);
        self.marks().reader_mut(&key).serial = None;
        key
    }

    /// The serial of the next reader.
    pub(crate) fn next_reader(&self) -> u64 {
        self.readers.made
    }

    /// Runs what replaces the simulation. Then all of that counts as changed, and what it took as removed.
    pub(super) fn marking_all(&mut self, replace: impl FnOnce(&mut Self)) {
        if self.readers.get_mut().is_empty() {
            return replace(self);
        }
        let holders = |reader: &Reader| {
            let info =
                self.info_of(reader.component).filter(|_| reader.interest == Interest::Removed);
            info.into_iter().flat_map(|info| self.holders(info)).collect::<Vec<_>>()
        };
        let before: Vec<_> = self.marks().readers.iter().flatten().map(holders).collect();
        replace(self);
        for (reader, before) in self.marks().readers.iter_mut().flatten().zip(before) {
            reader.mark_simulation(self);
            let place = self.info_of(reader.component).map(|info| self.plain_place(info));
            let has_lost = |&it: &Entity| place.is_none_or(|place| self.owned(it, place).is_none());
            before.into_iter().filter(has_lost).for_each(|entity| reader.note_removal(entity));
        }
    }

    /// Forgets the readers whose keys were dropped, so that their components cost nothing again.
    pub(crate) fn collect_readers(&mut self) {
        let readers = self.readers.get_mut().iter_mut();
        let gone: Vec<_> = readers.filter_map(|it| it.take_if(|it| !it.is_alive())).collect();
        for reader in gone {
            self.info_of(reader.component).into_iter().for_each(|info| self.connect_readers(info));
        }
    }

    fn connect_readers(&mut self, at: InfoIdx) {
        let slots = self.readers.slots_of(self.id_of(at).first());
        let info = self.info_mut(at);
        if std::mem::replace(&mut info.readers, slots).is_empty() != info.readers.is_empty() {
            for table in self.info(at).tables.clone() {
                let mut infos = self.table(table).infos.iter();
                let is_tracked = infos.any(|&info| self.info(info).is_tracked());
                self.tables[table.0 as usize].flags.set(TableFlags::TRACKED, is_tracked);
            }
            self.begin_epoch();
        }
    }

    /// Follows a row that is about to leave its table, for the end of another or for good.
    #[cold]
    pub(super) fn move_marks(&mut self, entity: Entity, from: Location, to: Option<TableIdx>) {
        let old = &self.tables[from.table.0 as usize];
        let new = to.map(|to| (to, &self.tables[to.0 as usize]));
        for &info in &old.infos {
            let new = new.filter(|(_, table)| table.has(info));
            self.readers.of(&self.infos[info.0 as usize].readers, |reader| {
                let rows = reader.rows_mut(from.table);
                let is_marked = rows.swap_remove(from.row as usize, old.entities.len() - 1);
                match new {
                    Some(_) if is_marked => {}
                    Some((to, table)) => reader.rows_mut(to).remove(table.entities.len()),
                    None => reader.note_removal(entity),
                }
            });
        }
    }

    /// Follows an entity that gains or loses a side-stored component.
    #[cold]
    pub(super) fn mark_beside(&mut self, entity: Entity, info: InfoIdx, is_added: bool) {
        self.readers.of(&self.infos[info.0 as usize].readers, |reader| match is_added {
            true => _ = reader.beside.insert(entity.index()),
            false => {
                reader.beside.remove(entity.index());
                reader.note_removal(entity);
            }
        });
    }
}
