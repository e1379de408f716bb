//! Moving many rows between two tables, one column at a time. The outcome is that of moving them one by one,
//! but each column stays in the cache while it is worked on.

use super::entities::Records;
use super::{InfoIdx, Location, Store, Table, TableFlags, TableIdx, Traits};
use crate::{Component, Entity};

const MAX_ROWS: usize = 256;

/// Entities that have moved to a table with one id more or less. Their values follow when it is dropped.
struct Convoy<'a> {
    records: &'a mut Records,
    from: TableIdx,
    to: TableIdx,
    old: &'a mut Table,
    new: &'a mut Table,
    /// The row that each left, at the time. The new table has room for all.
    left: &'a mut [u32],
    len: usize,
}

impl Convoy<'_> {
    /// Returns the entity's new row, unless it is not in the old table or the convoy is full.
    ///
    /// # Safety
    /// If the new table has a column more, the caller initialises that row of it.
    #[inline(always)]
    unsafe fn take(&mut self, entity: Entity) -> Option<usize> {
        let at = self.records.locate(entity).filter(|at| at.table == self.from)?;
        *self.left.get_mut(self.len)? = at.row;
        let (moved, row) = (*self.old.entities.last()?, self.new.entities.len());
        self.old.entities.swap_remove(at.row as usize);
        // SAFETY: there is room, and the other cells are initialised before the table can be read.
        unsafe { self.new.push(entity) };
        self.len += 1;
        self.records.relocate(moved, at);
        self.records.relocate(entity, Location { table: self.to, row: row as u32 });
        Some(row)
    }
}

impl Drop for Convoy<'_> {
    fn drop(&mut self) {
        let (left, kept) = (&self.left[..self.len], self.old.entities.len());
        let first = self.new.entities.len() - left.len();
        for (info, column) in &self.old.columns {
            let to = self.new.column(*info).flatten().map(|to| to.cell(first));
            // SAFETY: those rows were left in that order, and one info's columns have one type. A value that
            // goes nowhere needs no drop.
            unsafe { column.shift_all(left, kept, to) };
        }
        self.old.version += 1;
    }
}

impl Store {
    /// A convoy for entities of one table that get or lose an id. None if they have to go one by one.
    #[inline]
    fn convoy<'a>(
        &'a mut self,
        from: TableIdx,
        at: InfoIdx,
        left: &'a mut [u32; MAX_ROWS],
    ) -> Option<Convoy<'a>> {
        let info = self.info(at);
        if info.has(Traits::SIDE_STORED | Traits::CAN_TOGGLE)
            || info.is_tracked()
            || info.data().is_some_and(|ty| ty.needs_drop())
            || self.table(from).is(TableFlags::TRACKED)
        {
            return None;
        }
        let to = self.neighbour(from, at).to;
        self.version += 1;
        let tables = self.tables.get_disjoint_mut([from.0 as usize, to.0 as usize]);
        let [old, new] = tables.expect("a row moves between two tables");
        let start = new.reserve(1);
        let left = &mut left[..MAX_ROWS.min(new.capacity - start)];
        Some(Convoy { records: &mut self.records, from, to, old, new, left, len: 0 })
    }

    /// Sets a table-stored component that is not tracked and needs no drop. Returns the first entity that it
    /// can't serve.
    #[inline]
    pub(crate) fn put_all_in_tables<C: Component>(
        &mut self,
        at: InfoIdx,
        values: &mut impl Iterator<Item = (Entity, C)>,
    ) -> Option<(Entity, C)> {
        let (component, mut left) = (self.id_of(at).first(), [0; MAX_ROWS]);
        let ty = self.info(at).data();
        assert!(ty.map_or(size_of::<C>() == 0, |ty| ty.is::<C>()), "the id holds another type");
        let (mut entity, mut value) = values.next()?;
        while let Some(from) = self.locate(entity).filter(|_| entity != component) {
            if self.table(from.table).has(at) {
                _ = self.replace_in_table(entity, at, value);
                (entity, value) = values.next()?;
                continue;
            }
            let Some(mut convoy) = self.convoy(from.table, at, &mut left) else { break };
            let cells = convoy.new.column(at).flatten().map(|column| column.cell(0).cast::<C>());
            // SAFETY: the one column more holds `C`s, and each new row of it is written at once.
            unsafe {
                while let Some(row) = (entity != component).then(|| convoy.take(entity)).flatten() {
                    cells.into_iter().zip([value]).for_each(|(to, value)| to.add(row).write(value));
                    (entity, value) = values.next()?;
                }
            }
        }
        Some((entity, value))
    }

    /// Removes a table-stored id. Returns how many of the entities it has served.
    pub(crate) fn drop_all_in_tables(&mut self, at: InfoIdx, entities: &[Entity]) -> usize {
        let (mut done, mut left) = (0, [0; MAX_ROWS]);
        while let Some(from) = entities.get(done).and_then(|&entity| self.locate(entity)) {
            if !self.table(from.table).has(at) {
                done += 1;
                continue;
            }
            let Some(mut convoy) = self.convoy(from.table, at, &mut left) else { break };
            // SAFETY: the new table has no column more.
            done += entities[done..].iter().map_while(|&it| unsafe { convoy.take(it) }).count();
        }
        done
    }
}
