//! The tables in which a query's `$this` can be.

use super::plan::{Plan, Step};
use super::term::Operator;
use crate::storage::{Store, Table, TableFlags, TableIdx, Traits};

/// They are worked out when they are first asked for, since many queries start from a relationship.
#[derive(Default)]
pub(super) struct Candidates {
    /// The tables that no step rules out, in canonical order.
    pub(super) tables: Vec<TableIdx>,
    /// How many of the store's new tables were considered.
    tables_seen: Option<usize>,
}

fn may_match(plan: &Plan, store: &Store, table: &Table) -> bool {
    let allows = |step: &Step| match (step.table_id(), step.operator) {
        (Some(info), Operator::And) => {
            table.has(info) || (step.reads_own_bases() && table.is(TableFlags::HAS_BASE))
        }
        (Some(info), Operator::Not) => !table.has(info) || store.info(info).has(Traits::CAN_TOGGLE),
        _ => true,
    };
    !table.is(plan.hidden | TableFlags::RETIRED) && plan.steps.iter().all(allows)
}

impl Candidates {
    pub(super) fn forget(&mut self) {
        self.tables.clear();
        self.tables_seen = None;
    }

    pub(super) fn update(&mut self, plan: &Plan, store: &Store) -> &[TableIdx] {
        let known = self.tables.len();
        let matches = |table: &TableIdx| may_match(plan, store, store.table(*table));
        match self.tables_seen.replace(store.new_tables().len()) {
            Some(seen) => {
                self.tables.extend(store.new_tables()[seen..].iter().copied().filter(matches))
            }
            None => match rarest_tables(plan, store) {
                Some(tables) => self.tables.extend(tables.iter().copied().filter(matches)),
                None => self.tables.extend(store.tables().filter(matches)),
            },
        }
        if self.tables.len() > known {
            store.sort_tables(&mut self.tables);
        }
        &self.tables
    }
}

/// The tables of the rarest id that `$this` must own.
fn rarest_tables<'w>(plan: &Plan, store: &'w Store) -> Option<&'w [TableIdx]> {
    let required = plan.steps.iter().filter(|s| s.operator == Operator::And && s.stays_in_row());
    let lists = required.filter_map(Step::table_id).map(|info| store.info(info).tables());
    lists.min_by_key(|tables| tables.len())
}
