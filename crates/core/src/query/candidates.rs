//! Which tables, and which of their entities, a query has to look at, and in what order.

use super::plan::{Plan, Step};
use super::term::{Operator, Order};
use crate::Entity;
use crate::storage::{Depths, InfoIdx, Place, Store, Table, TableFlags, TableIdx, Traits};

#[derive(Default)]
pub(super) struct Candidates {
    /// The tables that no step rules out, in canonical order.
    pub(super) tables: Vec<TableIdx>,
    /// How many of the store's new tables were considered.
    tables_seen: usize,
    entities: Vec<Entity>,
    depths: Depths,
    by_depth: Vec<(u32, Entity)>,
}

/// The table-stored id that a step asks of a result's own entity.
fn table_id(step: &Step) -> Option<InfoIdx> {
    match step.place {
        Some(Place::Table(info)) if step.is_about_row() => Some(info),
        _ => None,
    }
}

fn may_match(plan: &Plan, store: &Store, table: &Table) -> bool {
    let allows = |step: &Step| match (table_id(step), step.operator) {
        (Some(info), Operator::And) => {
            table.has(info) || (!step.stays_in_row() && table.is(TableFlags::HAS_BASE))
        }
        (Some(info), Operator::Not) => !table.has(info) || store.info(info).has(Traits::CAN_TOGGLE),
        _ => true,
    };
    !table.is(plan.hidden | TableFlags::RETIRED) && plan.steps.iter().all(allows)
}

/// The steps that a result's own entity must satisfy by owning something.
fn required(plan: &Plan) -> impl Iterator<Item = &Step> {
    plan.steps.iter().filter(|step| step.operator == Operator::And && step.stays_in_row())
}

impl Candidates {
    /// Starts afresh, from the tables of the rarest id that is required.
    pub(super) fn match_all_tables(&mut self, plan: &Plan, store: &Store) {
        let lists = required(plan).filter_map(table_id).map(|info| store.info(info).tables());
        self.tables.clear();
        match lists.min_by_key(|tables| tables.len()) {
            _ if !plan.is_about_entities() => {}
            Some(tables) => self.tables.extend(tables),
            None => self.tables.extend(store.tables()),
        }
        self.tables.retain(|&table| may_match(plan, store, store.table(table)));
        store.sort_tables(&mut self.tables);
        self.tables_seen = store.new_tables().len();
    }

    pub(super) fn match_new_tables(&mut self, plan: &Plan, store: &Store) {
        let (known, new) = (self.tables.len(), &store.new_tables()[self.tables_seen..]);
        let new = new.iter().filter(|&&table| may_match(plan, store, store.table(table)));
        self.tables.extend(new.filter(|_| plan.is_about_entities()));
        if self.tables.len() > known {
            store.sort_tables(&mut self.tables);
        }
        self.tables_seen = store.new_tables().len();
    }

    /// The entities that may match, in the order of the results.
    pub(super) fn entities(&mut self, plan: &Plan, store: &Store) -> &[Entity] {
        self.entities.clear();
        // The choice depends on no count, since local entities would then sway the order.
        let places = || required(plan).filter_map(|step| step.place);
        let link = places().find(|place| matches!(place, Place::Link(..)));
        let is_visible = |&entity: &Entity| !store.is(entity, plan.hidden);
        match link.or_else(|| places().find(|place| matches!(place, Place::Side(_)))) {
            _ if !plan.is_about_entities() => self.entities.push(Entity::NULL),
            Some(Place::Link(by, target)) => {
                self.entities.extend(store.linked_to(target, by).filter(is_visible))
            }
            Some(place) => self.entities.extend(store.holders(place.info()).filter(is_visible)),
            None => self
                .entities
                .extend(self.tables.iter().flat_map(|&table| store.table(table).entities())),
        }
        if let Some((relationship, order)) = plan.cascade.filter(|_| plan.is_about_entities())
            && let Some(by) = store.info_of(relationship)
        {
            self.sort_by_depth(store, by, order);
        }
        &self.entities
    }

    /// A counting sort, which keeps the order within each depth.
    fn sort_by_depth(&mut self, store: &Store, by: InfoIdx, order: Order) {
        self.depths.clear();
        self.by_depth.clear();
        self.by_depth.extend(
            self.entities.iter().map(|&entity| (self.depths.of(store, entity, by), entity)),
        );
        let deepest = self.by_depth.iter().map(|&(depth, _)| depth).max().unwrap_or(0);
        let rank = |depth: u32| if order == Order::AncestorsLast { deepest - depth } else { depth } as usize;
        let mut starts = vec![0; deepest as usize + 2];
        self.by_depth.iter().for_each(|&(depth, _)| starts[rank(depth) + 1] += 1);
        (1..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);
        for &(depth, entity) in &self.by_depth {
            self.entities[starts[rank(depth)]] = entity;
            starts[rank(depth)] += 1;
        }
    }
}
