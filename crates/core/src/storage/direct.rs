//! The short ways to give and take one id, for a caller that has found no rule to apply. Each looks at
//! the entity once, and returns none if it is not alive.

use super::column::{Caught, Fate, Typed};
use super::links::End;
use super::{InfoIdx, Location, Place, Store, TableFlags, Traits};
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

    /// Adds a side-stored component that is not tracked to simulated entities. Returns the first that is
    /// not alive, is local, is the component itself, or has a value already.
    #[inline]
    pub(crate) fn put_all_beside<C: Component>(
        &mut self,
        at: InfoIdx,
        values: &mut impl Iterator<Item = (Entity, C)>,
    ) -> Option<(Entity, C)> {
        self.side_in(at, self.info(at).has(Traits::LOCAL).into());
        let Self { infos, records, ties, .. } = self;
        let info = &mut infos[at.0 as usize];
        let (tie, component, range) = (info.tie, info.id.first(), info.range_for(Entity::NULL));
        let side = info.sides[range].as_deref_mut().expect("it was just made");
        let mut ties = ties.of_simulated(records.0[0].len());
        let is_plain = |entity| records.is_simulated(entity) && entity != component;
        match &info.data {
            None => values.find(|&(entity, _)| {
                !is_plain(entity) || {
                    ties(entity, tie);
                    side.insert_tag(entity.index());
                    false
                }
            }),
            Some(ty) => side.insert_values(ty, values, |entity| {
                is_plain(entity) && {
                    ties(entity, tie);
                    true
                }
            }),
        }
    }

    /// Removes a side-stored id that needs no drop and is not tracked. Returns how many of the entities it
    /// has served: it stops at one that is not alive, or is local.
    pub(crate) fn drop_all_beside(&mut self, at: InfoIdx, entities: &[Entity]) -> usize {
        let info = &mut self.infos[at.0 as usize];
        let is_plain = info.has(Traits::SIDE_STORED) && !info.is_tracked();
        let is_plain = is_plain && info.data().is_none_or(|ty| !ty.needs_drop());
        let range = info.range_for(Entity::NULL);
        let Some(side) = info.sides[range].as_deref_mut().filter(|_| is_plain) else { return 0 };
        (info.version, self.version) = (info.version + 1, self.version + 1);
        let served = entities.iter().take_while(|&&entity| self.records.is_simulated(entity));
        let fate = &mut Fate::Dropped(&mut self.caught);
        served.map(|entity| side.remove(entity.index(), fate)).count()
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

    /// Adds a pair without a value, in place of any other if the relationship is exclusive. That is not the
    /// hierarchy, and keeps its pairs as links.
    #[inline]
    pub(crate) fn put_link(&mut self, source: Entity, by: InfoIdx, target: Entity) -> Option<()> {
        self.locate(source).and(self.locate(target))?;
        let info = &mut self.infos[by.0 as usize];
        let (is_exclusive, tie) = (info.has(Traits::EXCLUSIVE), info.tie);
        let Some(side) = &mut info.sides[info.range_for(source)] else {
            self.link(source, by, target);
            return Some(());
        };
        if let Some(first) = side.links.first(End::Source, source.index()) {
            if side.links.find(source.index(), target.index()).is_some() {
                return Some(());
            }
            if is_exclusive {
                side.links.remove(first, &mut Fate::Dropped(&mut self.caught));
            }
        }
        side.links.insert(source.index(), target.index());
        (info.version, self.version) = (info.version + 1, self.version + 1);
        self.ties.add(source, tie);
        self.ties.add(target, tie);
        Some(())
    }

    /// Removes such a pair, if the source has it.
    #[inline]
    pub(crate) fn drop_link(&mut self, source: Entity, by: InfoIdx, target: Entity) -> Option<()> {
        self.locate(source).and(self.locate(target))?;
        let info = &mut self.infos[by.0 as usize];
        if let Some(side) = &mut info.sides[info.range_for(source)]
            && let Some(link) = side.links.find(source.index(), target.index())
        {
            side.links.remove(link, &mut Fate::Dropped(&mut self.caught));
            (info.version, self.version) = (info.version + 1, self.version + 1);
        }
        Some(())
    }

    /// Moves a row to the table that has one id more or less, and returns its number there.
    ///
    /// # Safety
    /// The tables' ids differ by that one. If the row loses a value, it is gone. If it gains one, the
    /// caller initialises that.
    #[inline(always)]
    pub(super) unsafe fn shift_row(
        &mut self,
        entity: Entity,
        (from, to): (Location, super::TableIdx),
        gained: Option<usize>,
        lost: Option<usize>,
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
        let (gained, lost) = (gained.unwrap_or(usize::MAX), lost.unwrap_or(usize::MAX));
        // SAFETY: both tables order their columns alike, so each pair has one type. There is room, and the
        // last row is no longer counted, so its values can move.
        unsafe {
            for (at, (_, column)) in old.columns.iter().enumerate() {
                if at == lost {
                    column.copy_in(row, column.cell(last));
                    continue;
                }
                let twin = at + usize::from(at >= gained) - usize::from(at > lost);
                column.shift(row, last, &new.columns.get_unchecked(twin).1, new_row);
            }
            new.push(entity);
        }
        (old.version, self.version) = (old.version + 1, self.version + 1);
        self.records.relocate(moved, from);
        self.records.relocate(entity, Location { table: to, row: new_row as u32 });
        new_row
    }
}
