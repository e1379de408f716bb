//! Searching for entities with what their parents have, as in `Position, ?Global(cascade)`.
//!
//! It gives the results of the [`Join`] in the same order, but takes the rows as they lie in their tables and writes
//! each where its depth puts it. A game runs such a query over most of its entities, after changes in every frame.

use super::batches::{output_of, recall_further};
use super::join::Join;
use super::plan::{Output, Plan, Step, Subject, THIS};
use super::planner::{Index, Op, Shared};
use super::results::Results;
use super::term::{Operator, Order};
use crate::Entity;
use crate::storage::{
    Forest, InfoIdx, Location, Parents, Place, Slot, Store, Table, TableIdx, Traits,
};

/// How many rows go through the terms together, so that their results stay in the cache.
const CHUNK: usize = 1024;

/// The buffers that one search leaves to the next.
#[derive(Default)]
pub(super) struct Lineage {
    forest: Forest,
    /// Those whose own ids match.
    tables: Vec<TableIdx>,
    /// The place of each of their rows among the results.
    places: Vec<u32>,
    /// For each operation that asks the parent, the slot of the first row of each table that has its id.
    first_cells: Vec<Vec<Slot>>,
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
        || plan.outputs.iter().any(|it| matches!(it, Output::Variable(_) | Output::Target(_)));
    let filled =
        ops.iter().filter(|op| step_of(plan, op).and_then(|it| output_of(plan, it)).is_some());
    let fills_all = filled.count() == plan.outputs.len();
    along.filter(|_| !has_variables && fills_all && plan.overlaps.iter().all(is_apart))
}

fn passes(step: &Step, is_found: bool) -> bool {
    step.operator != if is_found { Operator::Not } else { Operator::And }
}

fn step_of<'p>(plan: &'p Plan, op: &Op) -> Option<&'p Step> {
    match *op {
        Op::Probe(at) | Op::Recall(at, _) => Some(&plan.steps[at]),
        _ => None,
    }
}

/// Each operation's step, with the id that it asks for.
fn steps<'p>(plan: &'p Plan, ops: &'p [Op]) -> impl Iterator<Item = (Op, &'p Step, InfoIdx)> {
    ops.iter().filter_map(|op| Some((*op, step_of(plan, op)?, step_of(plan, op)?.place?.info())))
}

fn first_cell(table: &Table, info: InfoIdx) -> Slot {
    let held = table.entities().first().and_then(|_| table.held(info, 0));
    held.map_or(Slot::UNSET, Slot::holding)
}

/// Consecutive rows of a table, and their places among the results.
struct Chunk<'a> {
    table: &'a Table,
    first: usize,
    entities: &'a [Entity],
    places: &'a [u32],
}

/// One slot of each result. It has none for a step without an output.
struct Field<'a> {
    slots: &'a mut [Slot],
    width: usize,
}

impl Field<'_> {
    #[inline(always)]
    fn write(&mut self, place: u32, slot: Slot) {
        if let Some(it) = self.slots.get_mut(place as usize * self.width) {
            *it = slot;
        }
    }
}

// The loops over rows are functions of their own, so that each has all the registers.
#[inline(never)]
fn write_cells(first: Slot, size: usize, places: &[u32], mut field: Field<'_>) {
    (0..).zip(places).for_each(|(row, &place)| field.write(place, first.offset(row * size)));
}

#[derive(Clone, Copy)]
struct ParentCells<'a> {
    parents: Parents<'a>,
    first_cells: &'a [Slot],
    size: usize,
    /// The index that stands for no parent, unless that fails the step.
    root: u32,
}

impl ParentCells<'_> {
    /// Writes the parents' cells, until it comes to one that has to be searched for. Returns how many.
    #[inline(never)]
    fn write(self, entities: &[Entity], places: &[u32], field: &mut Field<'_>) -> usize {
        let mut field = Field { slots: field.slots, width: field.width };
        for (done, (&entity, &place)) in entities.iter().zip(places).enumerate() {
            let Some((parent, Location { table, row })) = self.parents.locate(entity) else {
                return done;
            };
            let first = self.first_cells.get(table.0 as usize).copied().unwrap_or(Slot::UNSET);
            if !first.is_set() && parent != self.root {
                return done;
            }
            field.write(place, first.offset(row as usize * self.size));
        }
        entities.len()
    }
}

impl Lineage {
    /// Replaces the results, or returns false if the program is of another kind.
    pub(super) fn collect(
        &mut self,
        join: &mut Join<'_, '_>,
        (ops, tables): (&[Op], &[TableIdx]),
        results: &mut Results,
    ) -> bool {
        let (store, plan) = (join.store, join.plan);
        let Some(by) = relationship(store, plan, ops) else { return false };
        let own = || steps(plan, ops).filter(|it| matches!(it.0, Op::Probe(_)));
        let matches = |table: &Table| own().all(|(_, step, info)| passes(step, table.has(info)));
        self.tables.clear();
        self.tables.extend(tables.iter().filter(|&&table| matches(store.table(table))));
        let len = self.tables.iter().map(|&table| store.table(table).entities().len()).sum();
        if !self.forest.plant(store, by, len) {
            return false;
        }
        self.place_rows(store, plan, by, len);
        self.list_first_cells(store, plan, ops);
        results.resize_rows(len, plan.outputs.len());
        let (mut places, mut all_pass) = (&self.places[..], true);
        for table in self.tables.iter().map(|&table| store.table(table)) {
            for (first, entities) in (0..).step_by(CHUNK).zip(table.entities().chunks(CHUNK)) {
                let chunk = Chunk { table, first, entities, places: &places[..entities.len()] };
                all_pass &= self.fill(join, ops, &chunk, results);
                places = &places[entities.len()..];
            }
        }
        if !all_pass {
            results.drop_null_rows();
        }
        true
    }

    fn place_rows(&mut self, store: &Store, plan: &Plan, by: InfoIdx, len: usize) {
        self.places.resize(len, 0);
        let Some(cascade) = &plan.cascade else {
            return self.places.iter_mut().zip(0..).for_each(|(place, row)| *place = row);
        };
        let rows = self.tables.iter().map(|&table| store.table(table).entities());
        let is_reversed = cascade.order == Order::AncestorsLast;
        self.forest.order_by_depth((store, by), rows, is_reversed, &mut self.places);
    }

    fn list_first_cells(&mut self, store: &Store, plan: &Plan, ops: &[Op]) {
        self.first_cells.resize_with(ops.len(), Vec::new);
        for ((op, _, info), cells) in steps(plan, ops).zip(&mut self.first_cells) {
            cells.clear();
            for &table in store.info(info).tables().iter().filter(|_| matches!(op, Op::Recall(..)))
            {
                cells.resize(cells.len().max(table.0 as usize + 1), Slot::UNSET);
                cells[table.0 as usize] = first_cell(store.table(table), info);
            }
        }
    }

    /// Returns whether all rows pass. The others are made null.
    fn fill(
        &self,
        join: &mut Join<'_, '_>,
        ops: &[Op],
        chunk: &Chunk<'_>,
        into: &mut Results,
    ) -> bool {
        let (store, plan, width) = (join.store, join.plan, join.plan.outputs.len());
        let (results, rows) = (&mut into.rows[..], || chunk.entities.iter().zip(chunk.places));
        rows().for_each(|(&entity, &place)| results[place as usize] = entity);
        let mut all_pass = true;
        for ((op, step, info), first_cells) in steps(plan, ops).zip(&self.first_cells) {
            let size = store.info(info).data().map_or(0, |ty| ty.layout().size());
            let output = output_of(plan, step).map(|(at, _)| at);
            let slots = output.and_then(|at| into.slots.get_mut(at..)).unwrap_or_default();
            let mut field = Field { slots, width };
            let Op::Recall(at, shared) = op else {
                let first = first_cell(chunk.table, info);
                let size = if first.is_set() { size } else { 0 };
                write_cells(first.offset(chunk.first * size), size, chunk.places, field);
                continue;
            };
            let (parents, mut row) = (self.forest.parents(store), 0);
            let root = if passes(step, false) { 0 } else { u32::MAX };
            let cells = ParentCells { parents, first_cells, size, root };
            loop {
                if passes(step, true) {
                    row += cells.write(&chunk.entities[row..], &chunk.places[row..], &mut field);
                }
                let Some((&entity, &place)) = rows().nth(row) else { break };
                let found =
                    (!parents.is_root(entity)).then(|| recall_further(join, at, shared, entity));
                let found = found.flatten().map(|found| Slot::holding(found.held));
                field.write(place, found.unwrap_or(Slot::UNSET));
                if !passes(step, found.is_some()) {
                    (results[place as usize], all_pass) = (Entity::NULL, false);
                }
                row += 1;
            }
        }
        all_pass
    }
}
