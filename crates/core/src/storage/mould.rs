//! Spawning an instance straight into its table, where its prefab gives it nothing but bytes.

use super::{Bundle, Location, Store, TableFlags, TableIdx, Ties, Traits};
use crate::builtin::IS_A;
use crate::{Entity, Id};
use std::any::TypeId;
use std::marker::PhantomData;

/// Where an instance with a bundle `B` goes. It holds until the store's version changes.
pub(crate) struct Mould<B> {
    version: u64,
    base: Location,
    /// It has the bundle's ids, those that the base overrides, and the pair.
    table: TableIdx,
    bundle: PhantomData<B>,
}

impl Store {
    /// None if the instance needs more: a rule checked, an event sent, a clone made or a side store filled.
    #[inline]
    pub(crate) fn mould<B: Bundle>(&mut self, base: Entity) -> Option<Mould<B>> {
        let given = self.bundles.get(TypeId::of::<B>())?.table?;
        self.mould_with(given, base).map(|(base, table)| Mould {
            version: self.version,
            base,
            table,
            bundle: PhantomData,
        })
    }

    fn mould_with(&mut self, given: TableIdx, base: Entity) -> Option<(Location, TableIdx)> {
        let pair = *self.derived_ids.get(&Id::pair(IS_A, base))?;
        let rules = Traits::ENTANGLED | Traits::ONE_OF | Traits::SINGLETON | Traits::TARGET;
        if self.info(pair).has(rules | Traits::SIDE_STORED)
            || self.info(pair).data().is_some()
            || self.traits_of(base).intersects(Traits::RELATIONSHIP | Traits::FINAL)
        {
            return None;
        }
        let (at, overrides) = self.overrides_of(base)?;
        if self.table(at.table).is(TableFlags::HAS_BASE) && !self.covers_bases(base, overrides) {
            return None;
        }
        let mut table = self.neighbour(overrides, pair).to;
        for part in 0..self.table(given).infos.len() {
            let info = self.table(given).infos[part];
            if !self.table(table).has(info) {
                table = self.neighbour(table, info).to;
            }
        }
        (!self.table(table).is(TableFlags::LISTENED)).then_some((at, table))
    }

    /// Where a simulated prefab is, and the table of what it gives, if it holds nothing beside its row.
    #[inline]
    fn overrides_of(&mut self, prefab: Entity) -> Option<(Location, TableIdx)> {
        let at = self.simulated().locate(prefab)?;
        if !self.table(at.table).is(TableFlags::PREFAB) || self.ties(prefab) & Ties::STORES != 0 {
            return None;
        }
        Some((at, self.table_of_overrides(at.table)?))
    }

    /// Whether the bases of a variant form a chain, and give nothing that it does not give itself.
    fn covers_bases(&mut self, mut variant: Entity, overrides: TableIdx) -> bool {
        loop {
            let mut bases = self.targets(variant, Self::BASES);
            let (first, second) = (bases.next(), bases.next());
            drop(bases);
            let (Some(base), None) = (first, second) else { return first.is_none() };
            let Some((_, theirs)) = self.overrides_of(base) else { return false };
            if !self.table(theirs).infos.iter().all(|&info| self.table(overrides).has(info)) {
                return false;
            }
            variant = base;
        }
    }

    /// Brings a reserved, simulated handle to life.
    #[inline]
    pub(crate) fn spawn_in_mould<B: Bundle>(&mut self, entity: Entity, mould: Mould<B>, bundle: B) {
        let Mould { version, base, table: to, .. } = mould;
        assert!(version == self.version, "the mould is out of date");
        let row = self.tables[to.0 as usize].reserve(1);
        self.version += 1;
        let plan = self.bundles.get(TypeId::of::<B>()).expect("the bundle was planned");
        let given = &self.tables[plan.table.expect("it has a mould").0 as usize];
        let (original, table) = (&self.tables[base.table.0 as usize], &self.tables[to.0 as usize]);
        for (info, column) in table.columns.iter().filter(|(info, _)| !given.has(*info)) {
            let value = original.held(*info, base.row).filter(|_| column.is_copy);
            // SAFETY: the row is reserved, and one info's columns have one type, which is `Copy`.
            unsafe { column.copy_in(row, value.expect("the base gives the rest").cell()) };
        }
        let mut parts = plan.columns.iter().map(|&column| given.columns[column as usize].0);
        let cursor = B::cursor(&mut || {
            let column = parts.next().and_then(|info| table.column(info)).flatten();
            column.expect("the table has each part").cell(0)
        });
        self.records.occupy(entity, Location { table: to, row: row as u32 });
        // SAFETY: there is room, and the plan was made for `B`, whose parts fill the other columns.
        unsafe {
            bundle.write(cursor, row);
            self.tables[to.0 as usize].push(entity);
        }
    }
}
