//! Structural changes: entities that come and go, and the ids they gain and lose.

use super::column::{Caught, Fate};
use super::links::End;
use super::side::Side;
use super::types::Value;
use super::{Incoming, InfoIdx, Location, Place, Store, TableFlags, TableIdx, Ties};
use crate::{Entity, Id};

/// An id that an entity is about to get.
pub(crate) struct Addition {
    pub(crate) id: Id,
    pub(crate) place: Place,
    /// If the id has a type, this or else `copy_of` gives its value.
    pub(crate) value: Option<Value>,
    /// An entity that has the id in its table, with a value that is `Copy`.
    pub(crate) copy_of: Option<Entity>,
    /// It counts as a `set`, and not only as an `add`.
    pub(crate) is_set: bool,
}

impl Store {
    /// Brings a reserved handle to life, without ids.
    #[inline]
    pub(crate) fn spawn_bare(&mut self, entity: Entity) {
        let at = TableIdx::bare(entity.is_local());
        let table = &mut self.tables[at.0 as usize];
        let row = table.reserve(1) as u32;
        self.records.occupy(entity, Location { table: at, row });
        // SAFETY: there is room, and the bare tables have no columns.
        unsafe { table.push(entity) };
        self.version += 1;
    }

    /// Drops an entity's row. Whatever else mentions it must be gone.
    #[inline(always)]
    pub(crate) fn remove_row(&mut self, entity: Entity) {
        let Some(at) = self.locate(entity) else { return };
        let table = &mut self.tables[at.table.0 as usize];
        let moved = match table.is(TableFlags::TRACKED | TableFlags::DROPS) {
            true => self.drop_values(entity, at),
            false => table.swap_forget(at.row as usize),
        };
        self.records.vacate(entity);
        if let Some(moved) = moved {
            self.records.relocate(moved, at);
        }
        self.version += 1;
    }

    /// Returns the entity that moved into the row.
    fn drop_values(&mut self, entity: Entity, at: Location) -> Option<Entity> {
        if self.table(at.table).is(TableFlags::TRACKED) {
            self.move_marks(entity, at, None);
        }
        let (row, caught) = (at.row as usize, &mut self.caught);
        // SAFETY: each value of the row is dropped, and no panic escapes.
        unsafe {
            self.tables[at.table.0 as usize]
                .swap_remove(row, |_, column| column.drop_cells(row..row + 1, caught))
        }
    }

    /// Drops an entity with all that it holds. No other entity may hold an id that mentions it.
    #[inline]
    pub(crate) fn destroy(&mut self, entity: Entity) {
        let ties = self.ties(entity);
        if ties & Ties::HIERARCHY != 0 {
            self.clear_side(entity, Self::HIERARCHY);
        }
        if ties & (Ties::NAMED | Ties::STORES) != 0 {
            self.cut_other_ties(entity, ties);
        }
        self.ties.clear(entity);
        self.remove_row(entity);
        if let Some(info) = (ties & Ties::INFO != 0).then(|| self.info_of(entity)).flatten() {
            self.retire(info);
        }
    }

    fn cut_other_ties(&mut self, entity: Entity, ties: u32) {
        let mut stores = ties & Ties::STORES;
        while stores != 0 {
            let group = stores.trailing_zeros() as usize;
            (0..self.tied[group].len())
                .for_each(|at| self.clear_side(entity, self.tied[group][at]));
            stores &= stores - 1;
        }
        if ties & Ties::NAMED != 0 {
            self.forget_names(entity);
        }
    }

    #[inline]
    fn clear_side(&mut self, entity: Entity, info: InfoIdx) {
        if self.info(info).is_tracked() && self.owned(entity, Place::Side(info)).is_some() {
            self.mark_beside(entity, info, false);
        }
        let info = &mut self.infos[info.0 as usize];
        let range = info.range_for(entity);
        let Some(side) = &mut info.sides[range] else { return };
        let fate = &mut Fate::Dropped(&mut self.caught);
        side.remove(entity.index(), fate);
        while let Some(link) = side.links.first(End::Source, entity.index()) {
            side.links.remove(link, fate);
        }
        info.version += 1;
    }

    /// The side store for an entity's data, which is about to change.
    #[inline]
    fn side_mut(&mut self, entity: Entity, at: InfoIdx) -> &mut Side {
        let range = self.info(at).range_for(entity);
        self.ties.add(entity, self.info(at).tie);
        self.side_in(at, range)
    }

    #[inline(always)]
    pub(super) fn side_in(&mut self, at: InfoIdx, range: usize) -> &mut Side {
        if self.info(at).sides[range].is_none() {
            self.make_side(at, range);
        }
        self.version += 1;
        let info = self.info_mut(at);
        info.version += 1;
        info.sides[range].as_mut().expect("it was just made")
    }

    #[cold]
    fn make_side(&mut self, at: InfoIdx, range: usize) {
        let info = &mut self.infos[at.0 as usize];
        if info.sides().next().is_none() {
            self.tied[info.tie.trailing_zeros() as usize].push(at);
        }
        info.sides[range] = Some(Box::default());
    }

    /// Gives a live entity an id that it lacks, with a value exactly if the id has a type.
    #[inline]
    pub(crate) fn attach(&mut self, entity: Entity, place: Place, value: Option<impl Incoming>) {
        match place {
            Place::Table(info) => {
                let from = self.locate(entity).expect("the entity is alive");
                self.attach_in_table(entity, from, info, value);
            }
            Place::Side(info) => self.attach_beside(entity, info, value),
            Place::Link(info, target) => {
                let id = Id::pair(self.info(info).id.first(), target);
                let ty = self.data_of(id).cloned();
                assert!(
                    ty.is_some() == value.is_some(),
                    "an id has a value exactly if it has a type"
                );
                let link = self.link(entity, info, target);
                if let Some((ty, value)) = ty.zip(value) {
                    self.side_mut(entity, info).links.give_value(link, &ty, value);
                }
            }
        }
    }

    #[inline]
    pub(super) fn attach_beside(
        &mut self,
        entity: Entity,
        at: InfoIdx,
        value: Option<impl Incoming>,
    ) {
        if self.info(at).is_tracked() {
            self.mark_beside(entity, at, true);
        }
        self.side_mut(entity, at);
        let info = &mut self.infos[at.0 as usize];
        let side = info.sides[info.range_for(entity)].as_mut().expect("it was just made");
        match (&info.data, value) {
            (Some(ty), Some(value)) => side.insert_value(entity.index(), ty, value),
            (None, None) => _ = side.insert_tag(entity.index()),
            _ => panic!("an id has a value exactly if it has a type"),
        }
    }

    /// Adds a pair without a value between live entities, and returns the link.
    #[inline]
    pub(crate) fn link(&mut self, source: Entity, by: InfoIdx, target: Entity) -> u32 {
        let (tie, range) = (self.info(by).tie, self.info(by).range_for(source));
        self.follow_parent(source, by, target);
        self.ties.add(source, tie);
        self.ties.add(target, if by == Self::HIERARCHY { tie | Ties::PARENT } else { tie });
        self.side_in(by, range).links.insert(source.index(), target.index())
    }

    /// Names are indexed by parent.
    #[inline]
    fn follow_parent(&mut self, child: Entity, by: InfoIdx, parent: Entity) {
        if by == Self::HIERARCHY && self.ties(child) & Ties::NAMED != 0 {
            self.names[usize::from(child.is_local())].reparent(child.index(), parent.index());
        }
    }

    #[inline]
    pub(super) fn attach_in_table(
        &mut self,
        entity: Entity,
        from: Location,
        info: InfoIdx,
        value: Option<impl Incoming>,
    ) {
        let edge = self.neighbour(from.table, info);
        let (table, column) = (self.table(edge.to), edge.column.map(|column| column as usize));
        let fits = match (column, &value) {
            (Some(column), Some(value)) => value.is(table.columns[column].1.ty()),
            (column, value) => column.is_none() && value.is_none(),
        };
        assert!(fits && table.infos.len() > self.table(from.table).infos.len());
        // SAFETY: the new table has all of the old one's columns, and at most one more, which is
        // initialised here with a value of its type.
        unsafe {
            let row = self.shift_row::<true>(entity, from, edge);
            if let (Some(column), Some(value)) = (column, value) {
                value.move_to(self.table(edge.to).columns[column].1.cell(row));
            }
        }
    }

    /// Gives a live entity several ids that it lacks, in one move, and takes their values.
    pub(crate) fn attach_all(&mut self, entity: Entity, additions: &mut [Addition]) {
        let in_table = |addition: &Addition| matches!(addition.place, Place::Table(_));
        let infos = additions.iter().filter(|a| in_table(a)).map(|a| a.place.info());
        let from = self.locate(entity).expect("the entity is alive");
        let to = self.table_with(from.table, infos);
        if to != from.table {
            let row = self.tables[to.0 as usize].reserve(1);
            self.version += 1;
            let (old, new) = (self.table(from.table), self.table(to));
            let mut filled = old.columns.len();
            for addition in additions.iter_mut().filter(|a| in_table(a)) {
                let Some(column) = new.column_index(addition.place.info()) else { continue };
                let column = &new.columns[column as usize].1;
                filled += 1;
                if let Some(value) = addition.value.take() {
                    assert!(value.is(column.ty()), "a value has another type");
                    // SAFETY: the row is reserved, and the type was checked.
                    unsafe { value.move_to(column.cell(row)) };
                } else {
                    let original = addition.copy_of.and_then(|of| self.owned(of, addition.place));
                    let original = original.filter(|_| column.is_copy).expect("each has a value");
                    // SAFETY: the row is reserved, and one info's columns have one type.
                    unsafe { column.copy_in(row, original.cell()) };
                }
            }
            assert!(filled == new.columns.len());
            // SAFETY: the new table has the old one's ids, and its other cells were just initialised.
            unsafe { self.grow_row(entity, from, to) };
        }
        for addition in additions.iter_mut().filter(|a| !in_table(a)) {
            self.attach(entity, addition.place, addition.value.take());
        }
    }

    /// Takes an id from an entity that owns it. Its value is dropped, unless there is a place `into`.
    #[inline]
    pub(crate) fn detach(
        &mut self,
        entity: Entity,
        place: Place,
        into: Option<&mut Option<Value>>,
    ) {
        let mut caught = Caught::default();
        let fate = &mut into.map_or(Fate::Dropped(&mut caught), Fate::Taken);
        match place {
            Place::Table(info) => {
                let from = self.locate(entity).expect("the entity is alive");
                self.detach_from_table(entity, from, info, fate);
            }
            Place::Side(info) => {
                if self.info(info).is_tracked() {
                    self.mark_beside(entity, info, false);
                }
                self.side_mut(entity, info).remove(entity.index(), fate);
            }
            Place::Link(info, target) => {
                let links = &mut self.side_mut(entity, info).links;
                if let Some(link) = links.find(entity.index(), target.index()) {
                    links.remove(link, fate);
                    self.follow_parent(entity, info, Entity::NULL);
                }
            }
        }
        self.caught.absorb(caught);
    }

    #[inline(always)]
    pub(super) fn detach_from_table(
        &mut self,
        entity: Entity,
        from: Location,
        info: InfoIdx,
        fate: &mut Fate<'_>,
    ) {
        let edge = self.neighbour(from.table, info);
        // Nothing may panic once the value is gone.
        self.tables[edge.to.0 as usize].reserve(1);
        let table = self.table(from.table);
        assert!(self.table(edge.to).infos.len() < table.infos.len());
        // SAFETY: the new table lacks just that id, whose value is disposed of without a panic.
        unsafe {
            if let Some(column) = edge.column {
                fate.dispose(&table.columns[column as usize].1, from.row as usize);
            }
            self.shift_row::<false>(entity, from, edge);
        }
        if self.is_off(entity, Place::Table(info)) {
            self.side_mut(entity, info).off.remove(entity.index());
        }
    }

    /// Moves an entity's row to a table that has any number of ids more.
    ///
    /// # Safety
    /// The caller has initialised the cells that have no column in `from`.
    unsafe fn grow_row(&mut self, entity: Entity, from: Location, to: TableIdx) {
        if self.table(from.table).is(TableFlags::TRACKED) {
            self.move_marks(entity, from, Some(to));
        }
        let tables = self.tables.get_disjoint_mut([from.table.0 as usize, to.0 as usize]);
        let [old, new] = tables.expect("a row moves between two tables");
        let (old_row, new_row) = (from.row as usize, new.reserve(1));
        // Both tables order their columns alike, so one pass pairs them.
        let mut columns = new.columns.iter();
        // SAFETY: each value is moved to its info's column, which has its type.
        let moved = unsafe {
            old.swap_remove(old_row, |info, column| {
                let kept = columns.find(|(of, _)| *of == info);
                kept.into_iter().for_each(|(_, kept)| kept.copy_in(new_row, column.cell(old_row)));
            })
        };
        // SAFETY: room was reserved, and the caller initialises the rest.
        unsafe { new.push(entity) };
        if let Some(moved) = moved {
            self.records.relocate(moved, from);
        }
        self.records.relocate(entity, Location { table: to, row: new_row as u32 });
        self.version += 1;
    }

    /// Switches an id that the entity owns on or off.
    pub(crate) fn toggle(&mut self, entity: Entity, place: Place, on: bool) {
        let side = self.side_mut(entity, place.info());
        let (bits, index) = match place {
            Place::Link(_, target) => match side.links.find(entity.index(), target.index()) {
                Some(link) => (&mut side.links.off, link),
                None => return,
            },
            _ => (&mut side.off, entity.index()),
        };
        _ = if on { bits.remove(index) } else { bits.insert(index) };
    }

    /// Overwrites a value that the entity owns.
    #[inline]
    pub(crate) fn overwrite<V: Incoming>(&mut self, entity: Entity, place: Place, value: V) {
        let held = self.owned(entity, place).expect("the entity owns the id");
        let (ty, cell) = (held.ty().expect("the id has a value"), held.cell());
        assert!(value.is(ty), "the id holds {}", ty.name());
        self.note_write(entity, place);
        // SAFETY: the cell holds a value of that type, and the store is borrowed exclusively. It is
        // initialised again before any user code runs.
        let old = unsafe {
            let old = ty.needs_drop().then(|| Value::read_from(ty, cell));
            value.move_to(cell);
            old
        };
        if let Some(old) = old {
            self.caught.run(|| drop(old));
        }
    }
}
