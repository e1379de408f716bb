//! Searching for entities with what their parents have, as in `Position, ?Global(cascade)`.
//!
//! It gives the results of the [`Join`] in the same order, but takes the rows as they lie in their tables and sorts
//! them afterwards. A game runs such a query over most of its entities, after changes in every frame.

use super::batches::output_of;
use super::index::depth_starts;
use super::join::Join;
use super::plan::{Output, Plan, Step, Subject, THIS};
use super::planner::{Index, Op, Shared};
use super::results::{Results, Slot};
use super::seek::Found;
use super::term::{Operator, Order};
use crate::Entity;
use crate::storage::{Forest, InfoIdx, Place, Store, Table, TableIdx, Traits};

/// The buffers that one search leaves to the next.
#[derive(Default)]
pub(super) struct Lineage {
    forest: Forest,
    /// In the order of the tables. A row that fails a term is null.
    rows: Vec<Entity>,
    slots: Vec<Slot>,
    depths: Vec<u32>,
    /// For each depth, where its next result goes.
    places: Vec<usize>,
}

/// The one relationship that a program looks up along, if all else is a scan of tables and their columns.
fn relationship(store: &Store, plan: &Plan, ops: &[Op]) -> Option<InfoIdx> {
    let [Op::Scan { variable: THIS, index: Index::Tables, .. }, ops @ ..] = ops else {
        return None;
    };
    let mut along = plan.cascade.as_ref().map(|cascade| cascade.by);
    for op in ops {
        let step = match *op {
            Op::Probe(at) if plan.steps[at].is_own() => &plan.steps[at],
            Op::Recall(at, Shared::ByTarget(by))
                if *along.get_or_insert(by) == by && !plan.steps[at].in_source =>
            {
                &plan.steps[at]
            }
            _ => return None,
        };
        let Some(Place::Table(info)) = step.place else { return None };
        if step.subject != Subject::Variable(THIS) || store.info(info).has(Traits::CAN_TOGGLE) {
            return None;
        }
    }
    // No entity is its own ancestor, or its ancestor's base.
    let is_apart = |&(a, b): &(usize, usize)| {
        let [a, b] = [a, b].map(|at| &plan.steps[at]);
        a.is_own() && b.up.is_some() && !b.is_inherited
    };
    let has_variables = plan.variables.len() > 1
        || !plan.inputs.is_empty()
        || plan.outputs.iter().any(|output| matches!(output, Output::Variable(_)));
    along.filter(|_| !has_variables && plan.overlaps.iter().all(is_apart))
}

fn passes(step: &Step, is_found: bool) -> bool {
    step.operator != if is_found { Operator::Not } else { Operator::And }
}

impl Lineage {
    /// Fills empty results, or returns false if the program is of another kind.
    pub(super) fn collect(
        &mut self,
        join: &mut Join<'_, '_>,
        (ops, tables): (&[Op], &[TableIdx]),
        results: &mut Results,
    ) -> bool {
        let (store, plan) = (join.store, join.plan);
        let tables = tables.iter().map(|&table| store.table(table));
        let len = || tables.clone().map(|table| table.entities().len()).sum();
        let Some(by) =
            relationship(store, plan, ops).filter(|&by| self.forest.plant(store, by, len()))
        else {
            return false;
        };
        self.rows.clear();
        self.slots.clear();
        self.slots.resize(len() * plan.outputs.len(), Slot::UNSET);
        tables.for_each(|table| self.add_table(join, ops, table, by));
        self.depths.clear();
        match &plan.cascade {
            Some(_) => {
                self.depths.extend(self.rows.iter().map(|&it| self.forest.depth(store, it, by)));
            }
            None => self.depths.resize(self.rows.len(), 0),
        }
        let order = plan.cascade.as_ref().map_or(Order::Any, |cascade| cascade.order);
        self.sort_into(results, plan.outputs.len(), order);
        true
    }

    fn add_table(&mut self, join: &mut Join<'_, '_>, ops: &[Op], table: &Table, by: InfoIdx) {
        let (store, plan, entities) = (join.store, join.plan, table.entities());
        let own = ops.iter().filter_map(|op| match *op {
            Op::Probe(at) => Some((&plan.steps[at], plan.steps[at].place?.info())),
            _ => None,
        });
        if entities.is_empty() || !own.clone().all(|(step, info)| passes(step, table.has(info))) {
            return;
        }
        let (first, width) = (self.rows.len(), plan.outputs.len());
        self.rows.extend_from_slice(entities);
        let slots = &mut self.slots[first * width..self.rows.len() * width];
        for (step, info) in own {
            let Some((at, output)) = output_of(plan, step) else { continue };
            let slots = slots.chunks_exact_mut(width).map(|row| &mut row[at]);
            let found =
                table.held(info, 0).map(|held| Found { id: step.id, owner: entities[0], held });
            match (
                output,
                found.and_then(|it| Some((it.held.cell(), it.held.ty()?.layout().size()))),
            ) {
                (Output::Cell { .. }, Some((cell, size))) => {
                    let cells = (0..).map(|row| Slot { cell: cell.wrapping_add(row * size) });
                    slots.zip(cells).for_each(|(slot, cell)| *slot = cell);
                }
                _ => slots.for_each(|slot| *slot = Slot::of(output, found)),
            }
        }
        for op in ops {
            let &Op::Recall(at, shared) = op else { continue };
            let (step, output) = (&plan.steps[at], output_of(plan, &plan.steps[at]));
            let Some(mut finder) = step.place.map(|place| store.finder(place)) else { continue };
            for (row, &entity) in entities.iter().enumerate() {
                let owner = self.forest.parent(store, entity, by);
                let found = match finder.owned(owner) {
                    Some(held) => Some(Found { id: step.id, owner, held }),
                    None if owner.is_null() => None,
                    None => super::batches::recall_further(join, at, shared, entity),
                };
                if !passes(step, found.is_some()) {
                    self.rows[first + row] = Entity::NULL;
                }
                if let Some((at, output)) = output {
                    slots[row * width + at] = Slot::of(output, found);
                }
            }
        }
    }

    /// A counting sort, which keeps the order within each depth.
    fn sort_into(&mut self, results: &mut Results, width: usize, order: Order) {
        let kept = || self.rows.iter().zip(&self.depths).enumerate().filter(|it| !it.1.0.is_null());
        results.len = depth_starts(kept().map(|(_, (_, &depth))| depth), order, &mut self.places);
        results.rows.resize(results.len, Entity::NULL);
        results.slots.resize(results.len * width, Slot::UNSET);
        for (from, (&entity, &depth)) in kept() {
            let to = self.places[depth as usize];
            self.places[depth as usize] += 1;
            results.rows[to] = entity;
            (0..width)
                .for_each(|at| results.slots[to * width + at] = self.slots[from * width + at]);
        }
    }
}
