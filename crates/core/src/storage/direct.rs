//! The short ways to give and take one id, for a caller that has found no rule to apply. Each looks at
//! the entity once, and returns none if it is not alive.

use super::column::{Caught, Fate, Typed};
use super::table::Edge;
use super::types::Value;
use super::{InfoIdx, Location, Place, Simulated, Store, TableFlags, Ties, Traits};
use crate::{Component, Entity};

impl Store {
    /// Stores a value of a Rust type's component, and returns whether the entity lacked it.
    #[inline(always)]
    pub(crate) fn put<C: Component>(
        &mut self,
        entity: Entity,
        at: InfoIdx,
        value: C,
    ) -> Option<bool> {
        let info = self.info(at);
        if size_of::<C>() == 0 && info.data.is_none() {
            return self.put_tag(entity, at);
        }
        let (location, is_tracked) = (self.locate(entity)?, info.is_tracked());
        let (place, held, stamp) = if info.has(Traits::SIDE_STORED) {
            let held = info.side_for(entity).and_then(|side| side.held(entity.index()));
            let Some(held) = held else {
                self.attach_beside(entity, at, Some(Typed(value)));
                return Some(true);
            };
            (Place::Side(at), held.cell(), (held.ty(), &info.written))
        } else {
            let Some(Some(column)) = self.table(location.table).column(at) else {
                self.attach_in_table(entity, location, at, Some(Typed(value)));
                return Some(true);
            };
            let cell = column.cell(location.row as usize);
            (Place::Table(at), cell, (Some(column.ty()), &column.written))
        };
        assert!(stamp.0.is_some_and(|ty| ty.is::<C>()), "the id holds another type");
        stamp.1.set(self.era());
        // SAFETY: the entity's cell holds a `C`, and the store is borrowed exclusively.
        let old = unsafe { held.cast::<C>().replace(value) };
        if is_tracked {
            self.note_write(entity, place);
        }
        if std::mem::needs_drop::<C>() {
            self.caught.run(|| drop(old));
        }
        Some(false)
    }

    /// Gives a live entity a value of a component whose type is known only at run time.
    pub(crate) fn put_value(&mut self, entity: Entity, at: InfoIdx, value: Value) {
        let place = self.plain_place(at);
        match self.owned(entity, place) {
            Some(_) => self.overwrite(entity, place, value),
            None => self.attach(entity, place, Some(value)),
        }
    }

    /// A simulated entity's component, if it is in its table and quick to find.
    #[inline(always)]
    pub(crate) fn in_table<C: Component>(&self, entity: Entity) -> Option<&C> {
        let Location { table, row } = self.simulated().locate(entity)?;
        let (_, cells) = self.tables.get(table.0 as usize)?.column_of_type::<C>()?;
        // SAFETY: a live entity's cell is initialised, and the store is borrowed.
        Some(unsafe { &*cells.add(row as usize) })
    }

    /// A component that the entity owns, wherever it is stored. `info` is asked only if need be.
    #[inline(always)]
    pub(crate) fn typed_mut<C: Component>(
        &mut self,
        entity: Entity,
        info: impl FnOnce() -> Option<InfoIdx>,
    ) -> Option<&mut C> {
        if let Some(Location { table, row }) = self.simulated().locate(entity)
            && let Some(table) = self.tables.get(table.0 as usize)
            && !table.is(TableFlags::TRACKED)
            && let Some((column, cells)) = table.column_of_type::<C>()
        {
            column.written.set(self.era());
            // SAFETY: a live entity's cell is initialised, and the store is borrowed exclusively.
            return Some(unsafe { &mut *cells.add(row as usize) });
        }
        self.typed_mut_elsewhere(entity, info)
    }

    #[cold]
    #[inline(never)]
    fn typed_mut_elsewhere<C: Component>(
        &mut self,
        entity: Entity,
        info: impl FnOnce() -> Option<InfoIdx>,
    ) -> Option<&mut C> {
        self.owned_mut(entity, self.plain_place(info()?))?.downcast()
    }

    /// Overwrites a table-stored value that is not tracked, and returns its table's flags.
    #[inline(always)]
    pub(crate) fn replace_in_table<C: Component>(
        &mut self,
        entity: Entity,
        at: InfoIdx,
        value: C,
    ) -> Result<TableFlags, C> {
        let Some(Location { table, row }) = self.locate(entity) else { return Err(value) };
        let table = self.table(table);
        let by_id = || table.column(at)?.and_then(|it| Some((it, it.cells::<C>()?)));
        let Some((column, cells)) = table.column_of_type::<C>().or_else(by_id) else {
            return Err(value);
        };
        column.written.set(self.era());
        // SAFETY: the entity's cell holds a `C`, and the store is borrowed exclusively.
        drop(unsafe { cells.add(row as usize).replace(value) });
        Ok(table.flags)
    }

    /// Adds a side-stored component that is not tracked to simulated entities. Returns the first that it can't
    /// serve.
    #[inline]
    pub(crate) fn put_all_beside<C: Component>(
        &mut self,
        at: InfoIdx,
        values: &mut impl Iterator<Item = (Entity, C)>,
    ) -> Option<(Entity, C)> {
        self.side_in(at, self.info(at).has(Traits::LOCAL).into());
        let Self { infos, records, ties, .. } = self;
        let info = &mut infos[at.0 as usize];
        let (tie, range, records) = (info.tie, info.range_for(Entity::NULL), &records.0[0][..]);
        let side = info.sides[range].as_deref_mut().expect("it was just made");
        let ties = ties.of_simulated(records.len());
        side.insert_all(info.data.as_ref(), values, |entity| {
            let is_alive = Simulated(records).locate(entity).is_some();
            is_alive.then(|| ties[entity.index() as usize] |= tie).is_some()
        })
    }

    /// Removes a side-stored id, unless it is `Local`, is tracked, is switched off anywhere or needs a drop.
    /// Returns how many of the entities it has served: it stops at one that is not alive, or is local.
    pub(crate) fn drop_all_beside(&mut self, at: InfoIdx, entities: &[Entity]) -> usize {
        let (info, records) = (&mut self.infos[at.0 as usize], Simulated(&self.records.0[0]));
        let is_plain = !info.has(Traits::LOCAL) && !info.is_tracked();
        let is_plain = is_plain && info.data().is_none_or(|ty| !ty.needs_drop());
        let side = info.sides[0].as_deref_mut().filter(|side| is_plain && side.off.is_empty());
        let Some(side) = side else { return 0 };
        (info.version, self.version) = (info.version + 1, self.version + 1);
        side.remove_all(entities.iter().map_while(|&it| records.locate(it).map(|_| it.index())))
    }

    /// Adds a tag, and returns whether the entity lacked it.
    #[inline(always)]
    pub(crate) fn put_tag(&mut self, entity: Entity, at: InfoIdx) -> Option<bool> {
        let location = self.locate(entity)?;
        let info = &mut self.infos[at.0 as usize];
        if !info.has(Traits::SIDE_STORED) {
            let is_new = !self.table(location.table).has(at);
            if is_new {
                self.attach_in_table(entity, location, at, None::<Typed<()>>);
            }
            return Some(is_new);
        }
        let (range, is_plain) = (info.range_for(entity), !info.is_tracked() && info.data.is_none());
        let Some(side) = info.sides[range].as_mut().filter(|_| is_plain) else {
            return Some(self.put_tag_slowly(entity, at));
        };
        let is_new = side.insert_tag(entity.index());
        if is_new {
            self.ties.add(entity, info.tie);
            (info.version, self.version) = (info.version + 1, self.version + 1);
        }
        Some(is_new)
    }

    #[cold]
    fn put_tag_slowly(&mut self, entity: Entity, at: InfoIdx) -> bool {
        let is_new = self.owned(entity, Place::Side(at)).is_none();
        if is_new {
            self.attach_beside(entity, at, None::<Typed<()>>);
        }
        is_new
    }

    /// Removes a component or tag, if the entity owns it.
    #[inline(always)]
    pub(crate) fn drop_id(&mut self, entity: Entity, at: InfoIdx) -> Option<()> {
        let location = self.locate(entity)?;
        let info = &mut self.infos[at.0 as usize];
        if !info.has(Traits::SIDE_STORED) {
            self.drop_from_table(entity, location, at);
        } else if info.is_tracked() {
            self.drop_tracked(entity, at);
        } else if let Some(side) = &mut info.sides[info.range_for(entity)]
            && side.remove(entity.index(), &mut Fate::Dropped(&mut self.caught))
        {
            (info.version, self.version) = (info.version + 1, self.version + 1);
        }
        Some(())
    }

    #[cold]
    fn drop_tracked(&mut self, entity: Entity, at: InfoIdx) {
        if self.owned(entity, Place::Side(at)).is_some() {
            self.detach(entity, Place::Side(at), None);
        }
    }

    fn drop_from_table(&mut self, entity: Entity, location: Location, at: InfoIdx) {
        if self.table(location.table).has(at) {
            let mut caught = Caught::default();
            self.detach_from_table(entity, location, at, &mut Fate::Dropped(&mut caught));
            self.caught.absorb(caught);
        }
    }

    /// Drops a simulated entity that has no ties, and whose values no one hears of, tracks or drops. Returns
    /// whether it was one.
    #[inline(always)]
    pub(crate) fn drop_plain_entity(&mut self, entity: Entity) -> bool {
        let Some(at) = self.simulated().locate(entity) else { return false };
        let table = &mut self.tables[at.table.0 as usize];
        let special = TableFlags::LISTENED | TableFlags::TRACKED | TableFlags::DROPS;
        if table.is(special) || self.ties.of_simulated_index(entity.index()) != 0 {
            return false;
        }
        self.records.vacate(entity);
        self.version += 1;
        if let Some(moved) = table.swap_forget(at.row as usize) {
            self.records.relocate(moved, at);
        }
        true
    }

    /// Gives a simulated source its first pair of a relationship, without a value, if that takes no more than
    /// storing it.
    #[inline(always)]
    pub(crate) fn put_first_link(
        &mut self,
        source: Entity,
        by: InfoIdx,
        target: Entity,
    ) -> Option<()> {
        let (records, ties) = (Simulated(&self.records.0[0]), &mut self.ties.0[0][..]);
        let [from, to] = [source, target].map(|it| it.index() as usize);
        records.locate(source)?;
        records.locate(target)?;
        // An entity that serves as an id may bring rules, or be the relationship itself.
        if (ties.get(from)? | ties.get(to)?) & Ties::INFO != 0 {
            return None;
        }
        let info = Some(&mut self.infos[by.0 as usize]).filter(|info| info.links_freely)?;
        let side = info.sides[0].as_mut()?;
        side.links.insert_first(source.index(), target.index())?;
        let tie = info.tie;
        ties[from] |= tie;
        ties[to] |= tie;
        (info.version, self.version) = (info.version + 1, self.version + 1);
        Some(())
    }

    /// Removes such a pair, if it is the source's only one.
    #[inline(always)]
    pub(crate) fn drop_only_link(
        &mut self,
        source: Entity,
        by: InfoIdx,
        target: Entity,
    ) -> Option<()> {
        self.simulated().locate(source)?;
        self.simulated().locate(target)?;
        let info = Some(&mut self.infos[by.0 as usize]).filter(|info| info.links_freely)?;
        (self.ties.of_simulated_index(target.index()) & Ties::INFO == 0).then_some(())?;
        info.sides[0].as_mut()?.links.remove_only(source.index(), target.index())?;
        (info.version, self.version) = (info.version + 1, self.version + 1);
        Some(())
    }

    /// Adds any pair of a relationship that links freely, in place of any other if that is exclusive.
    pub(crate) fn put_link(&mut self, source: Entity, by: InfoIdx, target: Entity) -> Option<()> {
        self.locate(source).and(self.locate(target))?;
        if self.owned(source, Place::Link(by, target)).is_none() {
            let old = self.target(source, by).filter(|_| self.info(by).has(Traits::EXCLUSIVE));
            old.into_iter().for_each(|old| self.detach(source, Place::Link(by, old), None));
            self.link(source, by, target);
        }
        Some(())
    }

    /// Moves a row to the table that has one id more or less, and returns its number there.
    ///
    /// # Safety
    /// The tables' ids differ by that one. If the row loses a value, it is gone. If it gains one, the
    /// caller initialises that.
    #[inline]
    pub(super) unsafe fn shift_row<const GAINS: bool>(
        &mut self,
        entity: Entity,
        from: Location,
        Edge { to, column }: Edge,
    ) -> usize {
        if self.table(from.table).is(TableFlags::TRACKED) {
            self.move_marks(entity, from, Some(to));
        }
        let tables = self.tables.get_disjoint_mut([from.table.0 as usize, to.0 as usize]);
        let [old, new] = tables.expect("a row moves between two tables");
        let (row, new_row) = (from.row as usize, new.reserve(1));
        let moved = *old.entities.last().expect("the entity has a row");
        old.entities.swap_remove(row);
        let last = old.entities.len();
        (old.version, self.version) = (old.version + 1, self.version + 1);
        self.records.relocate(moved, from);
        self.records.relocate(entity, Location { table: to, row: new_row as u32 });
        // SAFETY: both tables order their columns alike, so each pair has one type. There is room, and the
        // last row is no longer counted, so its values can move.
        unsafe {
            new.push(entity);
            let odd = column.map_or(std::ptr::null(), |it| old.columns.as_ptr().add(it as usize));
            let mut twin = new.columns.as_ptr();
            for entry @ (_, column) in &old.columns {
                if std::ptr::eq(entry, odd) {
                    if !GAINS {
                        column.copy_in(row, column.cell(last));
                        continue;
                    }
                    twin = twin.add(1);
                }
                column.shift(row, last, &(*twin).1, new_row);
                twin = twin.add(1);
            }
        }
        new_row
    }
}
