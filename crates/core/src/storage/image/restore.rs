//! Putting an image back, apart from what has not changed since it was taken.

use super::{Image, Moment, SideCopy};
use crate::storage::column::Values;
use crate::storage::side::Side;
use crate::storage::{InfoIdx, Location, Store, TableFlags, TableIdx};
use crate::{Entity, Id, Result};
use std::sync::Arc;

/// Clones of the values to restore that are not `Copy`, made before the store changes at all.
pub(crate) struct Clones {
    columns: Vec<Values>,
    sides: Vec<Side>,
}

impl Store {
    /// When the image was taken, if one of its tables still has the same rows.
    fn rows_kept_since(&self, image: &Image, at: TableIdx) -> Option<Moment> {
        let (rows, table) = (image.tables.get(at.0 as usize)?, self.tables.get(at.0 as usize)?);
        image.taken.filter(|_| rows.are_those_of(table))
    }

    fn side_is_kept(&self, copy: &SideCopy, since: Option<Moment>) -> bool {
        since.is_some_and(|then| !self.side_may_differ(copy.version, then.era))
    }

    pub(crate) fn clones(&self, image: &Image) -> Result<Clones> {
        let mut clones = Clones { columns: Vec::new(), sides: Vec::new() };
        for (at, rows) in image.filled_tables() {
            let since = self.rows_kept_since(image, at);
            for (column, (_, values)) in rows.columns.iter().enumerate() {
                let differs =
                    || since.is_none_or(|then| self.column_may_differ(at, column, then.era));
                if !values.ty().is_copy() && differs() {
                    clones.columns.push(values.try_clone()?);
                }
            }
        }
        let since = image.taken.filter(|then| then.epoch == self.epoch);
        for copy in &image.sides {
            if !self.side_is_kept(copy, since) && !copy.side.is_flat() {
                let mut clone = Side::default();
                clone.copy_from(&copy.side)?;
                clones.sides.push(clone);
            }
        }
        Ok(clones)
    }

    /// Replaces the simulation. The image is not outdated, and strands nothing.
    pub(crate) fn restore(&mut self, image: &Image, clones: Clones) {
        self.marking_all(|store| store.replace_with(image, clones));
    }

    fn replace_with(&mut self, image: &Image, clones: Clones) {
        let same_infos = image.taken.filter(|then| then.epoch == self.epoch);
        let same_names = image.taken.is_some_and(|then| then.names == self.names_version());
        if !same_names || image.taken.is_none_or(|then| then.version != self.version) {
            self.ties.include(&image.ties);
        }
        let mut rows_changed = image.records.0[0].len() != self.records.0[0].len()
            || image.filled_tables().any(|(at, _)| self.rows_kept_since(image, at).is_none());
        for at in 0..self.tables.len() {
            let is_kept = self.rows_kept_since(image, TableIdx(at as u32)).is_some();
            let table = &mut self.tables[at];
            if !is_kept && !table.is(TableFlags::LOCAL) && !table.entities.is_empty() {
                table.clear(&mut self.caught);
                rows_changed = true;
            }
        }
        self.restore_meanings(image);
        if rows_changed {
            self.records.0[0].clone_from(&image.records.0[0]);
        }
        self.restore_tables(image, clones.columns);
        self.restore_sides(image, clones.sides, same_infos);
        if !same_names {
            let copies = [(&mut self.names, &image.names), (&mut self.aliases, &image.aliases)];
            for ([simulated, local], copy) in copies {
                simulated.copy_from(copy);
                local.shared_with(simulated).into_iter().for_each(|entity| local.remove(entity));
            }
        }
        self.version += 1;
    }

    fn restore_meanings(&mut self, image: &Image) {
        for info in (0..self.infos.len() as u32).map(InfoIdx) {
            let (id, entity) = (self.info(info).id, self.info(info).id.first());
            if id != Id::of(entity) || entity.is_null() || entity.is_local() {
                continue;
            }
            if !image.is_alive(entity) {
                self.retire(info);
                continue;
            }
            // Its info stays, with its type and the pairs that it is the target of.
            if self.loses_meaning(entity, image) {
                self.retire_storage(info);
            }
            if image.meaning(entity).is_none() {
                self.set_traits(info, image.traits_of(entity), Vec::new(), Entity::NULL);
            }
        }
        for then in image.meanings.iter().filter(|then| !then.entity.is_local()) {
            let info = self.ensure_info(then.entity);
            self.set_traits(info, then.traits, then.with.clone(), then.one_of);
        }
    }

    fn restore_tables(&mut self, image: &Image, clones: Vec<Values>) {
        let mut clones = clones.into_iter();
        for (then, rows) in image.filled_tables() {
            let (since, len) = (self.rows_kept_since(image, then), rows.entities.len());
            let now = self.table_for(then, &rows.ids);
            let table = &mut self.tables[now.0 as usize];
            assert!(since.is_some() || table.reserve(len) == 0);
            assert!(table.columns.len() == rows.columns.len());
            for (at, (id, values)) in rows.columns.iter().enumerate() {
                if since.is_some_and(|since| !self.column_may_differ(now, at, since.era)) {
                    continue;
                }
                let (info, era) = (self.ensure_id(*id), self.era());
                let table = &mut self.tables[now.0 as usize];
                let at = table.column_index(info).expect("the table has the image's ids");
                let column = &mut table.columns[at as usize].1;
                column.written.set(era);
                if values.ty().is_copy() {
                    values.copy_into(column, len);
                    continue;
                }
                let clone = clones.next().filter(|clone| clone.ty() == column.ty());
                let clone = clone.expect("each was cloned");
                // SAFETY: the table's rows are initialised. If it has any, it has `len`, and their
                // cells are filled again at once with as many values of their type.
                unsafe { column.drop_cells(0..table.entities.len(), &mut self.caught) };
                clone.move_into(column, len);
            }
            if since.is_none() {
                let table = &mut self.tables[now.0 as usize];
                table.entities.extend_from_slice(&rows.entities);
                table.version += 1;
            }
            if now != then {
                for (row, &entity) in (0..).zip(&rows.entities) {
                    self.records.relocate(entity, Location { table: now, row });
                }
            }
        }
    }

    /// The table of these ids, which usually still has its old number.
    fn table_for(&mut self, then: TableIdx, ids: &Arc<[Id]>) -> TableIdx {
        let table = self.tables.get(then.0 as usize);
        if table.is_some_and(|t| Arc::ptr_eq(&t.ids, ids) && !t.is(TableFlags::RETIRED)) {
            return then;
        }
        let infos = ids.iter().map(|&id| self.ensure_id(id)).collect();
        self.find_or_make_table(false, infos)
    }

    fn restore_sides(&mut self, image: &Image, clones: Vec<Side>, since: Option<Moment>) {
        for at in (0..self.infos.len() as u32).map(InfoIdx) {
            let info = self.info(at);
            let in_use = |side: &Side| !side.is_empty() || !side.off.is_empty();
            if info.sides[0].as_deref().is_some_and(in_use) && image.side(info.id).is_none() {
                std::mem::take(self.side_in(at, 0)).discard(&mut self.caught);
            }
        }
        let mut clones = clones.into_iter();
        for whole @ SideCopy { id, side: copy, .. } in &image.sides {
            if self.side_is_kept(whole, since) {
                continue;
            }
            let info = self.ensure_id(*id);
            let side = self.side_in(info, 0);
            let old = match copy.is_flat() {
                false => Some(std::mem::replace(side, clones.next().expect("each was cloned"))),
                true => (!side.is_flat()).then(|| std::mem::take(side)),
            };
            if copy.is_flat() {
                side.copy_from(copy).expect("values that are Copy can be copied");
            }
            old.into_iter().for_each(|old| old.discard(&mut self.caught));
            // An info that was made anew may have another bit than when the ties were copied.
            let is_new = !id.first().is_local() || id.is_pair() || id.is_auto_override();
            if info != Self::HIERARCHY && (is_new || image.lacks_ties) {
                let tie = self.info(info).tie;
                for index in copy.mentioned() {
                    self.ties.add(self.at_index(index), tie);
                }
            }
        }
    }
}
