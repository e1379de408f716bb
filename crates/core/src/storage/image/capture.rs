//! Copying a store into an image, apart from what the image holds already.

use super::{Image, Meaning, Moment, Rows};
use crate::storage::column::Values;
use crate::storage::side::Side;
use crate::storage::{Store, TableFlags, TableIdx, Traits};
use crate::{Entity, Result};
use std::sync::Arc;

impl Store {
    /// Copies the simulation. After an error or a panic the image is of no use, but for its buffers.
    pub(crate) fn capture(&self, image: &mut Image) -> Result<()> {
        let (then, now) = (image.taken.take(), self.moment());
        image.used.clear();
        let rows_changed = self.capture_tables(image, then)?;
        self.capture_sides(image, then)?;
        if then.is_none() || rows_changed || image.records.0[0].len() != self.records.0[0].len() {
            image.records.0[0].clone_from(&self.records.0[0]);
        }
        if then.is_none_or(|then| then.names != now.names) {
            image.names.copy_from(&self.names[0]);
            image.aliases.copy_from(&self.aliases[0]);
        }
        if then.is_none_or(|then| (then.version, then.names) != (now.version, now.names)) {
            image.ties.copy_from(&self.ties);
        }

        let simulated = self.live_infos().map(|(_, info)| info.id.first());
        image.used.extend(simulated.filter(|entity| !entity.is_local()));
        image.used.sort_unstable();
        image.used.dedup();
        image.meanings.resize_with(image.used.len(), Meaning::default);
        for (&entity, meaning) in image.used.iter().zip(&mut image.meanings) {
            self.copy_meaning(entity, meaning);
        }
        (image.taken, image.lacks_ties) = (Some(now), false);
        Ok(())
    }

    fn moment(&self) -> Moment {
        let (era, names) = (self.end_era(), self.names_version());
        Moment { era, epoch: self.epoch, version: self.version, names }
    }

    /// Returns whether rows have come, gone or moved.
    fn capture_tables(&self, image: &mut Image, then: Option<Moment>) -> Result<bool> {
        let mut rows_changed = false;
        image.tables.resize_with(self.tables.len(), Rows::default);
        for ((at, table), rows) in (0..).map(TableIdx).zip(&self.tables).zip(&mut image.tables) {
            if table.is(TableFlags::LOCAL) || table.entities.is_empty() {
                rows_changed |= !rows.entities.is_empty();
                rows.entities.clear();
                continue;
            }
            let since = then.filter(|_| rows.are_those_of(table));
            if !Arc::ptr_eq(&rows.ids, &table.ids) {
                rows.ids = table.ids.clone();
                let columns = table.columns.iter();
                rows.columns =
                    columns.map(|(i, c)| (self.info(*i).id, Values::new(c.ty().clone()))).collect();
            }
            for (column, (_, values)) in rows.columns.iter_mut().enumerate() {
                if since.is_none_or(|then| self.column_may_differ(at, column, then.era)) {
                    // SAFETY: each row of a table is initialised.
                    unsafe { values.clone_cells(&table.columns[column].1, table.entities.len())? };
                }
            }
            if since.is_none() {
                rows.entities.clone_from(&table.entities);
                (rows.version, rows_changed) = (table.version, true);
            }
            image.used.extend(table.ids.iter().flat_map(|&id| id.halves()));
        }
        Ok(rows_changed)
    }

    fn capture_sides(&self, image: &mut Image, then: Option<Moment>) -> Result<()> {
        let Image { sides, in_use, used, local_targets, .. } = image;
        in_use.clear();
        in_use.extend(self.simulated_sides().map(|(at, _)| (self.info(at).id, at)));
        in_use.sort_unstable_by_key(|&(id, _)| id);
        sides.resize_with(in_use.len(), Default::default);
        local_targets.clear();
        let since = then.filter(|then| then.epoch == self.epoch);
        for (&(id, at), copy) in in_use.iter().zip(sides) {
            let side = self.info(at).sides[0].as_deref().expect("it is in use");
            if copy.id != id
                || since.is_none_or(|then| self.side_may_differ(copy.version, then.era))
            {
                (copy.id, copy.version) = (id, Some((at, self.info(at).version)));
                copy.side.copy_from(side)?;
            }
            let targets = || side.links.local_targets().map(|index| self.at_index(index));
            local_targets.extend(targets());
            let is_tag = self.traits_of(id.first()).contains(Traits::PAIR_IS_TAG);
            if !is_tag && self.data_of(id).is_none() {
                // The targets decide whether these pairs have values.
                used.extend(targets());
            }
            used.extend(id.halves());
        }
        Ok(())
    }

    pub(super) fn simulated_sides(&self) -> impl Iterator<Item = (crate::storage::InfoIdx, &Side)> {
        let in_use = |side: &&Side| !side.is_empty() || !side.off.is_empty();
        self.live_infos()
            .filter_map(move |(at, info)| Some((at, info.sides[0].as_deref().filter(in_use)?)))
    }

    pub(super) fn copy_meaning(&self, entity: Entity, into: &mut Meaning) {
        let Some(info) = self.info_of(entity).map(|info| self.info(info)) else {
            return *into = Meaning { entity, ..Meaning::default() };
        };
        (into.entity, into.traits, into.one_of) = (entity, info.traits, info.one_of);
        into.declared.clone_from(&info.declared);
        into.with.clone_from(&info.with);
    }
}
