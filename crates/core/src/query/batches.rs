//! Running the operations after a program's last scan on many entities at once, one operation at a time.
//!
//! It gives the results of the [`Join`] in the same order, for the operations that most queries end in.

use super::changes::Owner;
use super::join::Join;
use super::plan::{Half, Output, Plan, Step, Subject, THIS, Var};
use super::planner::{Op, Shared};
use super::results::Results;
use super::seek::{Found, active, along_chain};
use super::term::Operator;
use crate::builtin::WILDCARD;
use crate::storage::{InfoIdx, Place, Slot, Store, Traits};
use crate::{Entity, Id};

/// How many scanned entities go through the operations together. They stay in the nearest cache.
const BATCH: usize = 512;

/// Where following pairs gives a batch more rows than this, the join takes over, since it needs no room.
const MAX_ROWS: usize = 1 << 20;

/// A column for each variable and output. An empty one has, for all rows, what the join stands at.
#[derive(Default)]
pub(super) struct Batch {
    len: usize,
    values: Vec<Vec<Entity>>,
    slots: Vec<Vec<Slot>>,
    /// For each row that an operation gives, the row that it comes from, and what it found.
    origins: Vec<u32>,
    found_slots: Vec<Slot>,
    found_targets: Vec<Entity>,
}

/// The place of the last scan, if all that follows it can be run in batches.
pub(super) fn last_scan(plan: &Plan, ops: &[Op]) -> Option<usize> {
    let is_batched = |op: &Op| match *op {
        Op::Probe(_) | Op::Recall(..) | Op::Follow(..) => true,
        Op::Reached(step) => plan.steps[step].is_constant(),
        _ => false,
    };
    let scan = ops.iter().rposition(|op| !is_batched(op))?;
    let jumps = ops.iter().any(|op| matches!(op, Op::Skip { .. }));
    (matches!(ops[scan], Op::Scan { .. }) && !jumps).then_some(scan)
}

/// Repeats or drops items, in place. The origins ascend.
#[inline]
fn select<T: Copy>(column: &mut Vec<T>, origins: &[u32], repeats: bool) {
    if column.is_empty() {
        return;
    }
    if repeats {
        let len = column.len();
        column.reserve(origins.len());
        origins.iter().for_each(|&from| column.push(column[from as usize]));
        column.drain(..len);
    } else {
        origins.iter().enumerate().for_each(|(to, &from)| column[to] = column[from as usize]);
        column.truncate(origins.len());
    }
}

/// A variable's value in each row.
#[derive(Clone, Copy)]
struct Column<'a>(&'a [Entity], Entity);

impl Column<'_> {
    #[inline(always)]
    fn at(self, row: usize) -> Entity {
        self.0.get(row).copied().unwrap_or(self.1)
    }
}

fn column<'a>(values: &'a [Vec<Entity>], join: &Join<'_, '_>, variable: Var) -> Column<'a> {
    Column(&values[variable as usize], join.values()[variable as usize])
}

fn sources<'a>(values: &'a [Vec<Entity>], join: &Join<'_, '_>, step: &Step) -> Column<'a> {
    match step.subject {
        Subject::Variable(variable) => column(values, join, variable),
        _ => Column(&[], join.source(step)),
    }
}

fn halves<'a>(values: &'a [Vec<Entity>], join: &Join<'_, '_>, half: Option<Half>) -> Column<'a> {
    match half {
        Some(Half::Variable(variable)) => column(values, join, variable),
        Some(Half::Entity(entity)) => Column(&[], entity),
        _ => Column(&[], Entity::NULL),
    }
}

pub(super) fn output_of(plan: &Plan, step: &Step) -> Option<(usize, Output)> {
    plan.outputs.iter().copied().enumerate().find(|(_, output)| output.field() == Some(step.field))
}

/// The relationship of a step that asks for its source's own link, which can't be switched off.
fn links_of(store: &Store, step: &Step) -> Option<InfoIdx> {
    let is_link = step.is_own() && step.target.is_some() && !step.id.is_auto_override();
    let Half::Entity(first) = step.first else { return None };
    let is_plain =
        |&by: &InfoIdx| !store.info(by).partitions() && !store.info(by).has(Traits::CAN_TOGGLE);
    store.info_of(first).filter(|by| is_link && is_plain(by))
}

/// Out of line, so that the loop around it stays small.
#[inline(never)]
pub(super) fn recall_further<'w>(
    join: &mut Join<'_, 'w>,
    step: usize,
    shared: Shared,
    source: Entity,
) -> Option<Found<'w>> {
    join.recall(step, shared, source)
}

impl Batch {
    /// Adds the results for the entities of the scan that the join has just begun. Returns false if the
    /// join has to work all results out by itself.
    pub(super) fn run(&mut self, join: &mut Join<'_, '_>, ops: &[Op], into: &mut Results) -> bool {
        let [Op::Scan { variable, .. }, ops @ ..] = ops else { return false };
        self.values.resize_with(join.plan.variables.len(), Vec::new);
        self.slots.resize_with(join.plan.outputs.len(), Vec::new);
        let scanned = join.take_scan();
        for start in scanned.clone().step_by(BATCH) {
            self.values.iter_mut().for_each(Vec::clear);
            self.slots.iter_mut().for_each(Vec::clear);
            let entities = &join.scanned()[start..scanned.end.min(start + BATCH)];
            self.values[*variable as usize].extend_from_slice(entities);
            self.len = entities.len();
            if !ops.iter().all(|op| self.apply(join, op)) || self.may_overlap(join) {
                return false;
            }
            self.append_to(join, into);
        }
        true
    }

    fn apply(&mut self, join: &mut Join<'_, '_>, op: &Op) -> bool {
        let (plan, store) = (join.plan, join.store);
        // The operations borrow the columns that they read.
        let values = std::mem::take(&mut self.values);
        let (Op::Probe(at) | Op::Recall(at, _) | Op::Follow(at, _) | Op::Reached(at)) = *op else {
            unreachable!("only these are batched")
        };
        let (step, output) = (&plan.steps[at], output_of(plan, &plan.steps[at]));
        let (source, kind) = (sources(&values, join, step), output.map(|output| output.1));
        let (toggles, links) =
            (|info| store.info(info).has(Traits::CAN_TOGGLE), links_of(store, step));
        let mut repeats = false;
        match (*op, step.place, links) {
            (Op::Follow(_, by), ..) => repeats = self.follow(join, (step, by), source, kind),
            // Most often the parent itself has it. A source that no row gives may be dead, and then
            // the links of its index are another entity's.
            (Op::Recall(_, shared @ Shared::ByTarget(by)), Some(place), _)
                if !step.in_source && !toggles(place.info()) && !source.0.is_empty() =>
            {
                let mut finder = store.finder(place);
                self.filter(
                    step,
                    kind,
                    #[inline(always)]
                    |row| {
                        let owner = store.target(source.at(row), by)?;
                        let found =
                            finder.owned(owner).map(|held| Found { id: step.id, owner, held });
                        found.or_else(|| recall_further(join, at, shared, source.at(row)))
                    },
                );
            }
            (Op::Recall(_, shared), ..) => {
                self.filter(step, kind, |row| join.recall(at, shared, source.at(row)));
            }
            (Op::Reached(_), ..) if kind.is_none() => {
                self.values = values;
                return true;
            }
            (Op::Reached(_), ..) => {
                self.filter(step, kind, |row| Some(along_chain(store, source.at(row), step.id)));
            }
            (_, Some(place), _) if step.is_own() && !toggles(place.info()) => {
                let mut finder = store.finder(place);
                self.filter(step, kind, |row| {
                    let owner = source.at(row);
                    Some(Found { id: step.id, owner, held: finder.owned(owner)? })
                });
            }
            (_, None, Some(by)) => {
                let target = halves(&values, join, step.target);
                self.filter(
                    step,
                    kind,
                    #[inline(always)]
                    |row| {
                        let (owner, target) = (source.at(row), target.at(row));
                        let held = store
                            .locate(target)
                            .and(store.owned(owner, Place::Link(by, target)))?;
                        Some(Found { id: Id::pair(step.id.first(), target), owner, held })
                    },
                );
            }
            _ => {
                let [first, target] =
                    [Some(step.first), step.target].map(|it| halves(&values, join, it));
                self.filter(step, kind, |row| {
                    let id = step.id_with(first.at(row), target.at(row));
                    match step.is_own() {
                        true => active(store, source.at(row), id, store.place(id)?),
                        false => join.probe_further(step, source.at(row), id),
                    }
                });
            }
        }
        self.values = values;
        self.keep_origins(repeats);
        if let Some((output, _)) = output {
            std::mem::swap(&mut self.slots[output], &mut self.found_slots);
        }
        if let (Op::Follow(..), Some(Half::Variable(variable))) = (op, step.target) {
            std::mem::swap(&mut self.values[variable as usize], &mut self.found_targets);
        }
        self.len <= MAX_ROWS
    }

    /// For a step that has at most one match.
    #[inline(never)]
    fn filter<'w>(
        &mut self,
        step: &Step,
        output: Option<Output>,
        mut find: impl FnMut(usize) -> Option<Found<'w>>,
    ) {
        self.origins.resize(self.len, 0);
        self.found_slots.resize(self.len, Slot::UNSET);
        let keeps = [step.operator != Operator::And, step.operator != Operator::Not];
        let (origins, slots, mut kept) = (&mut self.origins[..], &mut self.found_slots[..], 0);
        for row in 0..self.len {
            let found = find(row);
            if keeps[usize::from(found.is_some())] {
                origins[kept] = row as u32;
                slots[kept] = output.map_or(Slot::UNSET, |output| Slot::of(output, found));
                kept += 1;
            }
        }
        self.origins.truncate(kept);
        self.found_slots.truncate(kept);
    }

    /// Returns whether a row has several outcomes.
    #[inline(never)]
    fn follow(
        &mut self,
        join: &Join<'_, '_>,
        (step, by): (&Step, InfoIdx),
        source: Column<'_>,
        output: Option<Output>,
    ) -> bool {
        let Self { origins, found_slots, found_targets, .. } = self;
        origins.clear();
        found_slots.clear();
        found_targets.clear();
        let is_any = step.target == Some(Half::Any);
        let (is_once, mut repeats) = (is_any || step.is_once, false);
        for row in 0..self.len {
            let (owner, before) = (source.at(row), origins.len());
            let mut push = |target: Entity, found: Option<Found<'_>>| {
                origins.push(row as u32);
                found_targets.push(target);
                found_slots.push(output.map_or(Slot::UNSET, |output| Slot::of(output, found)));
            };
            let mut links = join.store.active_links(owner, by);
            let mut next = links.as_mut().and_then(Iterator::next);
            if next.is_none() && step.operator != Operator::And {
                push(Entity::NULL, None);
            }
            while let Some((target, held)) = next.filter(|_| step.operator != Operator::Not) {
                let id = Id::pair(step.id.first(), if is_any { WILDCARD } else { target });
                push(target, Some(Found { id, owner, held }));
                next = links.as_mut().filter(|_| !is_once).and_then(Iterator::next);
            }
            repeats |= origins.len() > before + 1;
            if origins.len() > MAX_ROWS {
                break;
            }
        }
        repeats
    }

    fn keep_origins(&mut self, repeats: bool) {
        if repeats || self.origins.len() < self.len {
            self.values.iter_mut().for_each(|column| select(column, &self.origins, repeats));
            self.slots.iter_mut().for_each(|column| select(column, &self.origins, repeats));
            self.len = self.origins.len();
        }
    }

    /// Whether a result may read a value that it writes. The join then says which.
    fn may_overlap(&self, join: &Join<'_, '_>) -> bool {
        let column = |step: usize| {
            let (at, output) = output_of(join.plan, &join.plan.steps[step])?;
            let constant = Slot::at(join, output);
            Some(move |row| self.slots[at].get(row).copied().unwrap_or(constant))
        };
        join.plan.overlaps.iter().any(|&(write, other)| {
            let columns = column(write).zip(column(other));
            columns.is_none_or(|(a, b)| (0..self.len).any(|row| Slot::is_same_cell(a(row), b(row))))
        })
    }

    fn append_to(&self, join: &Join<'_, '_>, results: &mut Results) {
        let (rows, plan) = (0..self.len, join.plan);
        let this = column(&self.values, join, THIS);
        results.rows.extend(rows.clone().map(|row| this.at(row)));
        results.len += self.len;
        let (start, width) = (results.slots.len(), plan.outputs.len());
        results.slots.resize(start + self.len * width, Slot::UNSET);
        for (at, &output) in plan.outputs.iter().enumerate() {
            let slots = results.slots[start..].chunks_exact_mut(width).map(|row| &mut row[at]);
            match (output, &self.slots[at][..]) {
                (Output::Variable(variable), _) => {
                    let values = column(&self.values, join, variable);
                    slots
                        .enumerate()
                        .for_each(|(row, slot)| *slot = Slot { target: values.at(row) });
                }
                (_, []) => slots.for_each(|slot| *slot = Slot::at(join, output)),
                (_, found) => slots.zip(found).for_each(|(slot, &found)| *slot = found),
            }
        }
        for row in rows.filter(|_| !plan.tracked.is_empty()) {
            for field in &plan.tracked {
                if let Owner::Variable(variable) = field.owner {
                    results.owners.push(column(&self.values, join, variable).at(row));
                }
            }
        }
    }
}
