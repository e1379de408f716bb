//! The tables in which a query's `$this` can be.

use super::plan::Plan;
use super::term::Operator;
use crate::storage::{InfoIdx, Store, Table, TableFlags, TableIdx, Traits};

/// They are worked out when they are first asked for, since many queries start from a relationship.
#[derive(Default)]
pub(super) struct Candidates {
    /// The tables that no step rules out, in canonical order.
    pub(super) tables: Vec<TableIdx>,
    /// How many of the store's new tables were considered.
    tables_seen: Option<usize>,
}

/// What a plan asks of a table.
struct Sieve {
    skipped: TableFlags,
    /// Each id, and the flag that stands in for it if it can be inherited.
    required: Vec<(InfoIdx, TableFlags)>,
    excluded: Vec<InfoIdx>,
}

impl Sieve {
    fn new(plan: &Plan, store: &Store) -> Self {
        let (mut required, mut excluded) = (Vec::new(), Vec::new());
        for (step, info) in plan.steps.iter().filter_map(|step| Some((step, step.table_id()?))) {
            match step.operator {
                Operator::And if step.reads_own_bases() => {
                    required.push((info, TableFlags::HAS_BASE))
                }
                Operator::And => required.push((info, TableFlags::empty())),
                Operator::Not if !store.info(info).has(Traits::CAN_TOGGLE) => excluded.push(info),
                _ => {}
            }
        }
        Self { skipped: plan.hidden | TableFlags::RETIRED, required, excluded }
    }

    /// Takes the rarest id that `$this` must own off the list, and returns its tables.
    fn take_rarest<'w>(&mut self, store: &'w Store) -> Option<&'w [TableIdx]> {
        let owned = (0..self.required.len()).filter(|&at| self.required[at].1.is_empty());
        let rarest = owned.min_by_key(|&at| store.info(self.required[at].0).tables().len())?;
        Some(store.info(self.required.swap_remove(rarest).0).tables())
    }

    #[inline]
    fn passes(&self, table: &Table) -> bool {
        !table.is(self.skipped)
            && self.required.iter().all(|&(info, instead)| table.has(info) || table.is(instead))
            && !self.excluded.iter().any(|&info| table.has(info))
    }
}

impl Candidates {
    pub(super) fn forget(&mut self) {
        self.tables.clear();
        self.tables_seen = None;
    }

    pub(super) fn update(&mut self, plan: &Plan, store: &Store) -> &[TableIdx] {
        let (known, made) = (self.tables.len(), store.new_tables());
        let seen = self.tables_seen.replace(made.len());
        if seen == Some(made.len()) {
            return &self.tables;
        }
        let mut sieve = Sieve::new(plan, store);
        let listed = seen.map(|seen| &made[seen..]).or_else(|| sieve.take_rarest(store));
        let passes = |&table: &TableIdx| sieve.passes(store.table(table));
        match listed {
            Some(tables) => {
                self.tables.reserve(tables.len());
                self.tables.extend(tables.iter().copied().filter(passes));
            }
            None => self.tables.extend(store.tables().filter(passes)),
        }
        if self.tables.len() > known {
            sort_tables(store, &mut self.tables);
        }
        &self.tables
    }
}

/// The same as [`Store::sort_tables`], in linear time: keys are hashes, so their top bits nearly sort them.
fn sort_tables(store: &Store, tables: &mut [TableIdx]) {
    if tables.len() < 32 {
        return store.sort_tables(tables);
    }
    let bits = tables.len().ilog2() + 2;
    let rank = |table: TableIdx| {
        let (is_local, key) = store.table(table).order();
        u128::from(is_local) << 96 | u128::from(key) << 32 | u128::from(table.0)
    };
    let bucket = |rank: u128| (rank >> (97 - bits)) as usize;
    let ranks: Vec<_> = tables.iter().map(|&table| rank(table)).collect();
    let mut starts = vec![0u32; 1 << bits];
    ranks.iter().for_each(|&rank| starts[bucket(rank)] += 1);
    starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
    let mut sorted = vec![0; ranks.len()];
    for rank in ranks {
        let start = &mut starts[bucket(rank)];
        let mut at = *start as usize;
        *start += 1;
        // What lies before the bucket is smaller, or not yet filled and so zero.
        while at > 0 && sorted[at - 1] > rank {
            sorted[at] = sorted[at - 1];
            at -= 1;
        }
        sorted[at] = rank;
    }
    tables.iter_mut().zip(sorted).for_each(|(table, rank)| *table = TableIdx(rank as u32));
}
