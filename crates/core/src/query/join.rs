//! Running a program: a backtracking search that stops at each result, and can be resumed or dropped.
//!
//! An operation with several outcomes works them all out in one batch, and leaves a choice on the stack.

use super::index::{DepthSorter, Gatherer, has_index, settle_locals};
use super::plan::{Ask, Clause, Half, Plan, Step, Subject, THIS, Var, Vars, each_of};
use super::planner::{Index, Op, Shared};
use super::seek::{Found, Seeker, Wanted, active, along_chain};
use super::term::Operator;
use crate::builtin::WILDCARD;
use crate::storage::{Held, InfoIdx, Store, TableFlags, TableIdx, Traits};
use crate::{Entity, Error, ErrorKind, Id, Result, World};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// A search with up to so many terms allocates nothing for them.
const FEW: usize = 8;

/// The buffers that one run leaves to the next.
#[derive(Default)]
pub(super) struct Scratch {
    values: Vec<Entity>,
    choices: Vec<Choice>,
    /// A stack of the batches that scans are working through.
    entities: Vec<Entity>,
    gatherer: Gatherer,
    sorter: DepthSorter,
}

/// An operation that has outcomes left to try.
struct Choice {
    op: usize,
    /// Places among the scanned entities, or among the hits.
    left: Range<usize>,
    /// The step that gave the hits.
    step: usize,
    /// How high the stacks of entities and of hits were before it.
    heights: (usize, usize),
}

pub(super) struct Join<'q, 'w> {
    world: &'w World,
    pub(super) store: &'w Store,
    pub(super) plan: &'q Plan,
    ops: &'q [Op],
    tables: &'q [TableIdx],
    scratch: &'q mut Scratch,
    seeker: Seeker<'w>,
    /// What each term matched in the current result.
    pub(super) fields: SmallVec<[Option<Found<'w>>; FEW + 1]>,
    /// For each step, the latest answer that entities share, under their table or target.
    recalled: SmallVec<[(u64, Option<Found<'w>>); FEW]>,
    is_fresh: bool,
    budget: u64,
}

impl<'q, 'w> Join<'q, 'w> {
    pub(super) fn new(
        world: &'w World,
        (plan, ops, tables): (&'q Plan, &'q [Op], &'q [TableIdx]),
        scratch: &'q mut Scratch,
        budget: Option<u64>,
    ) -> Self {
        scratch.choices.clear();
        scratch.entities.clear();
        scratch.values.clear();
        scratch.values.resize(plan.variables.len(), Entity::NULL);
        plan.inputs.iter().for_each(|&(it, entity)| scratch.values[it as usize] = entity);
        let is_fresh = plan.inputs.iter().all(|&(_, entity)| world.is_alive(entity));
        let (seeker, fields) = (Seeker::new(world), smallvec![None; plan.fields + 1]);
        let recalled = SmallVec::new();
        let (store, budget) = (&world.store, budget.unwrap_or(u64::MAX));
        Self {
            world,
            store,
            plan,
            ops,
            tables,
            scratch,
            seeker,
            fields,
            recalled,
            is_fresh,
            budget,
        }
    }

    /// Starts over, for a program that takes `$this` as given.
    #[inline]
    pub(super) fn restart(&mut self, this: Entity) {
        self.scratch.choices.clear();
        self.scratch.entities.clear();
        self.seeker.hits.clear();
        self.scratch.values[THIS as usize] = this;
        self.is_fresh = true;
    }

    /// The value of each variable in the current result. One that is unbound is null.
    #[inline]
    pub(super) fn values(&self) -> &[Entity] {
        &self.scratch.values
    }

    pub(super) fn spend(&mut self, steps: u64) {
        self.seeker.walker.spent += steps;
    }

    /// Takes over the scan that a search has stopped in, with the entity that it stands at.
    pub(super) fn take_scan(&mut self) -> Range<usize> {
        let left = &mut self.scratch.choices.last_mut().expect("a scan leaves a choice").left;
        std::mem::replace(&mut left.start, left.end) - 1..left.end
    }

    pub(super) fn scanned(&self) -> &[Entity] {
        &self.scratch.entities
    }

    /// Whether there may be another result.
    #[inline]
    pub(super) fn has_choices(&self) -> bool {
        !self.scratch.choices.is_empty()
    }

    /// Goes on to the next result, and returns whether there is one.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> Result<bool> {
        let mut next = std::mem::take(&mut self.is_fresh).then_some(0);
        let ops = self.ops;
        loop {
            let Some(mut at) = next.take().or_else(|| self.retry()) else { return Ok(false) };
            self.seeker.walker.spent += 1;
            if self.seeker.walker.spent > self.budget {
                return Err(self.give_up());
            }
            loop {
                let Some(op) = ops.get(at) else { return Ok(true) };
                let Some(after) = self.run(at, op) else { break };
                self.seeker.walker.spent += 1;
                at = after;
            }
        }
    }

    #[cold]
    fn give_up(&mut self) -> Error {
        let message = format!("the query took more than its budget of {} steps", self.budget);
        Error::new(ErrorKind::Limit, message)
    }

    /// Returns the operation to go on with, or none to take the latest choice.
    #[inline(always)]
    fn run(&mut self, at: usize, op: &Op) -> Option<usize> {
        let holds = match *op {
            Op::Probe(step) => self.probe(&self.plan.steps[step]),
            Op::Recall(at, shared) => {
                let found = self.recall(at, shared, self.source(&self.plan.steps[at]));
                self.decide(&self.plan.steps[at], found)
            }
            Op::Follow(step, by) => self.follow(at, step, by),
            Op::Match(clause, bound) => self.try_clause(at, &self.plan.clauses[clause], bound),
            Op::Reached(step) => self.note_reached(&self.plan.steps[step]),
            Op::Scan { variable, index, by_depth } => self.scan(at, variable, index, by_depth),
            Op::Visible => !self.store.is(self.values()[THIS as usize], self.plan.hidden),
            Op::Lookup(variable) => self.look_up(variable),
            Op::Skip { clause, to } if self.skips(&self.plan.clauses[clause]) => return Some(to),
            Op::Skip { .. } => true,
            Op::Enter { .. } => {
                self.scratch.choices.push(self.choice(at));
                true
            }
            Op::Refute { enter } => {
                while self.drop_choice() != Some(enter) {}
                false
            }
        };
        holds.then_some(at + 1)
    }

    /// Takes the next outcome of the latest choice that has one.
    #[inline(always)]
    fn retry(&mut self) -> Option<usize> {
        loop {
            let choice = self.scratch.choices.last_mut()?;
            let (at, step) = (choice.op, choice.step);
            match (choice.left.next(), &self.ops[at]) {
                (Some(next), &Op::Scan { variable, .. }) => {
                    self.scratch.values[variable as usize] = self.scratch.entities[next];
                }
                (Some(next), _) => self.take(&self.plan.steps[step], self.seeker.hits[next]),
                (None, op) => {
                    self.drop_choice();
                    let &Op::Enter { exit } = op else { continue };
                    return Some(exit);
                }
            }
            return Some(at + 1);
        }
    }

    fn choice(&self, op: usize) -> Choice {
        let heights = (self.scratch.entities.len(), self.seeker.hits.len());
        Choice { op, left: 0..0, step: 0, heights }
    }

    /// Returns the operation that left it.
    fn drop_choice(&mut self) -> Option<usize> {
        let Choice { op, heights, .. } = self.scratch.choices.pop()?;
        self.scratch.entities.truncate(heights.0);
        self.seeker.hits.truncate(heights.1);
        Some(op)
    }

    #[inline(always)]
    pub(super) fn source(&self, step: &Step) -> Entity {
        match step.subject {
            Subject::Variable(variable) => self.values()[variable as usize],
            Subject::Entity(entity) => entity,
            Subject::Nothing | Subject::Anyone => Entity::NULL,
        }
    }

    #[inline(always)]
    fn probe(&mut self, step: &Step) -> bool {
        let (store, source) = (self.store, self.source(step));
        match step.place {
            Some(place) if step.is_own() => {
                self.decide(step, active(store, source, step.id, place))
            }
            _ => self.probe_slowly(step, source),
        }
    }

    #[inline(never)]
    fn probe_slowly(&mut self, step: &Step, source: Entity) -> bool {
        let id = Wanted::new(step, Vars::MAX, self.values()).id(step);
        let found = id.and_then(|id| match step.is_own() {
            true => active(self.store, source, id, self.store.place(id)?),
            false => self.probe_further(step, source, id),
        });
        self.decide(step, found)
    }

    #[inline(always)]
    fn decide(&mut self, step: &Step, found: Option<Found<'w>>) -> bool {
        self.fields[step.field] = found;
        match step.operator {
            Operator::And => found.is_some(),
            Operator::Not => found.is_none(),
            Operator::Optional => true,
        }
    }

    /// The match of a step whose answer many sources share.
    #[inline(always)]
    pub(super) fn recall(
        &mut self,
        at: usize,
        shared: Shared,
        source: Entity,
    ) -> Option<Found<'w>> {
        let (store, step) = (self.store, &self.plan.steps[at]);
        let (place, location) = (step.place?, store.locate(source)?);
        if step.in_source
            && let own @ Some(_) = active(store, source, step.id, place)
        {
            return own;
        }
        let key = match shared {
            Shared::ByTable => u64::from(location.table.0) + 1,
            Shared::ByTarget(by) => store.target(source, by)?.to_bits(),
        };
        if self.recalled.is_empty() {
            self.recalled.resize(self.plan.steps.len(), (0, None));
        }
        // Neither a table nor a target has the key 0.
        if self.recalled[at].0 != key {
            // Most often the parent itself has it.
            let parent = matches!(shared, Shared::ByTarget(_)).then(|| Entity::from_bits(key));
            let found = parent.and_then(|parent| active(store, parent, step.id, place));
            let found = found.or_else(|| self.probe_further(step, source, step.id));
            self.recalled[at] = (key, found);
            return found;
        }
        self.recalled[at].1
    }

    #[inline]
    fn follow(&mut self, op: usize, at: usize, by: InfoIdx) -> bool {
        let step = &self.plan.steps[at];
        let (owner, is_any) = (self.source(step), step.target == Some(Half::Any));
        let hit = |(target, held)| {
            let id = Id::pair(step.id.first(), if is_any { WILDCARD } else { target });
            Found { id, owner, held }
        };
        let mut links = self.store.active_links(owner, by);
        let Some((first, links)) = links.as_mut().and_then(|links| Some((links.next()?, links)))
        else {
            if let Some(Half::Variable(variable)) = step.target {
                self.scratch.values[variable as usize] = Entity::NULL;
            }
            return self.decide(step, None);
        };
        if step.operator == Operator::Not {
            return false;
        }
        if let Some(second) = links.next().filter(|_| !is_any && !step.is_once) {
            let choice = self.choice(op);
            self.seeker.hits.extend([second].into_iter().chain(links).map(hit));
            let left = choice.heights.1..self.seeker.hits.len();
            self.seeker.walker.spent += left.len() as u64;
            self.scratch.choices.push(Choice { left, step: at, ..choice });
        }
        self.take(step, hit(first));
        true
    }

    #[inline(never)]
    pub(super) fn probe_further(
        &mut self,
        step: &Step,
        source: Entity,
        id: Id,
    ) -> Option<Found<'w>> {
        let store = self.store;
        let place = step.place.or_else(|| store.place(id))?;
        let is_inherited = store.info(place.info()).has(Traits::INHERIT);
        self.seeker.walker.search(store, (step, Some(id)), source, |owner, is_base| {
            (!is_base || is_inherited).then(|| active(store, owner, id, place))?
        })
    }

    fn note_reached(&mut self, step: &Step) -> bool {
        let id = Wanted::new(step, Vars::MAX, self.values()).id(step);
        self.fields[step.field] = id.map(|id| along_chain(self.store, self.source(step), id));
        true
    }

    #[inline(never)]
    fn try_clause(&mut self, at: usize, clause: &Clause, bound: Vars) -> bool {
        let choice = self.choice(at);
        let start = choice.heights.1;
        let matched = clause.steps.clone().find(|&step| {
            self.seek(&self.plan.steps[step], bound);
            self.seeker.hits.len() > start
        });
        self.seeker.walker.spent += (self.seeker.hits.len() - start) as u64;
        self.unset(clause, clause.mentions & !bound);
        let Some(step) = matched else { return clause.operator != Operator::And };
        let (first, left) = (self.seeker.hits[start], start + 1..self.seeker.hits.len());
        if clause.operator == Operator::Not || self.plan.steps[step].is_once || left.is_empty() {
            self.seeker.hits.truncate(start);
        } else {
            self.scratch.choices.push(Choice { left, step, ..choice });
        }
        self.take(&self.plan.steps[step], first);
        clause.operator != Operator::Not
    }

    #[inline]
    fn seek(&mut self, step: &Step, bound: Vars) {
        let (start, wanted) = (self.seeker.hits.len(), Wanted::new(step, bound, self.values()));
        match step.subject {
            Subject::Anyone => self.seek_anywhere(step, bound, wanted),
            _ => self.seeker.seek(step, self.source(step), wanted),
        }
        let merges = step.subject == Subject::Anyone
            || matches!(step.ask, Ask::Id | Ask::Member(_))
                && step.halves().any(|half| half == Half::Any);
        if merges {
            self.seeker.merge(step, start);
        }
    }

    fn seek_anywhere(&mut self, step: &Step, bound: Vars, wanted: Wanted) {
        let Scratch { entities, gatherer, .. } = &mut *self.scratch;
        let (start, first_hit) = (entities.len(), self.seeker.hits.len());
        if has_index(self.store, step, bound) {
            gatherer.add(self.world, step, wanted);
            gatherer.drain(self.store, TableFlags::empty(), entities);
        } else {
            entities.extend(self.store.entities());
        }
        self.seeker.walker.spent += (entities.len() - start) as u64;
        let is_open = |half: Half| half == Half::All || half.variables() & !bound != 0;
        let wants_all = step.operator != Operator::Not
            && (step.halves().any(is_open) || !step.subtypes.is_empty());
        if wants_all {
            settle_locals(self.store, &mut entities[start..]);
        }
        for owner in entities.drain(start..) {
            self.seeker.seek(step, owner, wanted);
            if !wants_all && self.seeker.hits.len() > first_hit {
                break;
            }
        }
        for hit in &mut self.seeker.hits[first_hit..] {
            (hit.owner, hit.held) = (WILDCARD, Held::TAG);
        }
    }

    /// Makes a hit the step's match. A variable that was bound keeps its value, since the hit fits it.
    #[inline]
    fn take(&mut self, step: &Step, hit: Found<'w>) {
        if let Half::Variable(variable) = step.first {
            self.scratch.values[variable as usize] = hit.id.first();
        }
        if let (Some(Half::Variable(variable)), Some(target)) = (step.target, hit.id.target()) {
            self.scratch.values[variable as usize] = target;
        }
        self.fields[step.field] = Some(hit);
    }

    #[inline]
    fn unset(&mut self, clause: &Clause, variables: Vars) {
        each_of(variables).for_each(|it| self.scratch.values[it as usize] = Entity::NULL);
        self.fields[clause.field] = None;
    }

    fn skips(&mut self, clause: &Clause) -> bool {
        let skips = each_of(clause.unsure).any(|it| self.values()[it as usize].is_null());
        if skips {
            self.unset(clause, clause.fresh);
        }
        skips
    }

    fn look_up(&mut self, variable: Var) -> bool {
        let it = &self.plan.variables[variable as usize];
        let base = it.below.map(|base| self.values()[base as usize]).filter(|base| !base.is_null());
        let found = base.and_then(|base| self.world.lookup_from(base, it.name.split_once('.')?.1));
        self.scratch.values[variable as usize] = found.unwrap_or_default();
        true
    }

    /// Leaves a choice among the entities of an index, for `retry` to take the first.
    #[inline(never)]
    fn scan(&mut self, at: usize, variable: Var, index: Index, by_depth: bool) -> bool {
        let (choice, store) = (self.choice(at), self.store);
        let Scratch { values, entities, gatherer, sorter, choices } = &mut *self.scratch;
        match index {
            Index::Tables => {
                self.tables.iter().for_each(|&it| entities.extend(store.table(it).entities()));
            }
            Index::Everything => entities.extend(store.entities()),
            Index::Clause(clause, bound) => {
                for step in self.plan.steps_of(clause) {
                    gatherer.add(self.world, step, Wanted::new(step, bound, values));
                }
                let hidden = if variable == THIS { self.plan.hidden } else { TableFlags::empty() };
                gatherer.drain(store, hidden, entities);
            }
        }
        let left = choice.heights.0..entities.len();
        if variable != THIS {
            settle_locals(store, &mut entities[left.clone()]);
        }
        if let Some(cascade) = self.plan.cascade.as_ref().filter(|_| by_depth) {
            sorter.sort(store, cascade.by, cascade.order, &mut entities[left.clone()]);
        }
        self.seeker.walker.spent += left.len() as u64;
        choices.push(Choice { left, ..choice });
        false
    }
}
