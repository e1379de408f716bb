//! Ordering a plan's clauses into operations, the most selective first.
//!
//! The order of operations decides that of the results. So it is worked out afresh whenever they are,
//! and from nothing but the plan and counts of simulated entities.

use super::candidates::Candidates;
use super::index::{estimate, has_index};
use super::plan::{Ask, Half, Plan, Reflexive, Step, Subject, THIS, Var, Vars, each_of, only};
use super::term::{Operator, Yield};
use crate::storage::{InfoIdx, Store, TableFlags, Traits};

/// Where a scan gets its entities.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Index {
    /// The query's candidate tables.
    Tables,
    /// What may match a clause, given these variables.
    Clause(usize, Vars),
    Everything,
}

/// Which entities get the same answer from a step, if they don't own its id.
#[derive(Clone, Copy)]
pub(super) enum Shared {
    /// Those with the same bases.
    ByTable,
    /// Those with the same one target of this relationship.
    ByTarget(InfoIdx),
}

#[derive(Clone, Copy)]
pub(super) enum Op {
    /// Binds a variable to each entity of an index.
    Scan { variable: Var, index: Index, by_depth: bool },
    /// Binds `$x.a.b`.
    Lookup(Var),
    /// Fails if `$this` is hidden.
    Visible,
    /// Jumps over a clause if one of its variables is unbound.
    Skip { clause: usize, to: usize },
    /// Asks for the one id of a step, which has at most one match.
    Probe(usize),
    /// The same, where the answer is shared with the entities before and after, and so worth keeping.
    Recall(usize, Shared),
    /// Tries each link of a step's source.
    Follow(usize, InfoIdx),
    /// Notes the match of a transitive step that the scan before it has proved.
    Reached(usize),
    /// Tries each match of a clause, given these variables.
    Match(usize, Vars),
    /// Begins a negated scope, and goes on at `exit` once nothing in it is left to try.
    Enter { exit: usize },
    /// Ends the scope that began there: it has a match, and so fails.
    Refute { enter: usize },
}

#[derive(Default)]
pub(super) struct Program {
    pub(super) ops: Vec<Op>,
    /// The candidate tables were counted or are scanned.
    pub(super) uses_tables: bool,
}

/// What a program is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// All results, with what each term matched.
    Matches,
    /// All results, with what the typed fields matched.
    Rows,
    /// The same, for a given `$this` in one of the candidate tables.
    Table,
    /// The results for any given `$this`.
    Entity,
}

struct Planner<'a> {
    purpose: Purpose,
    /// `$this` is known to be in one of the candidate tables.
    is_sieved: bool,
    plan: &'a Plan,
    store: &'a Store,
    candidates: &'a mut Candidates,
    program: &'a mut Program,
    bound: Vars,
}

/// A set of places in a list of clauses.
type Waiting = u64;

fn places(waiting: Waiting) -> impl Iterator<Item = usize> + Clone {
    (0..Waiting::BITS - waiting.leading_zeros())
        .map(|at| at as usize)
        .filter(move |at| waiting >> at & 1 != 0)
}

impl Program {
    pub(super) fn plan(
        &mut self,
        plan: &Plan,
        store: &Store,
        candidates: &mut Candidates,
        purpose: Purpose,
    ) {
        self.ops.clear();
        self.uses_tables = false;
        let has_this = matches!(purpose, Purpose::Table | Purpose::Entity);
        let bound = plan.given() | if has_this { only(THIS) } else { 0 };
        let is_sieved = purpose == Purpose::Table;
        let mut planner =
            Planner { purpose, is_sieved, plan, store, candidates, program: self, bound };
        if let Some(cascade) = plan.cascade.as_ref().filter(|it| bound & only(it.variable) == 0) {
            let clauses = plan.outer.iter().copied().filter(|&clause| planner.is_ready(clause));
            let about = |&clause: &usize| planner.free_subject(clause) == Some(cascade.variable);
            let options: smallvec::SmallVec<[_; 8]> = clauses.filter(about).collect();
            let index = planner.cheapest(options.iter().copied()).map(|(_, index)| index);
            planner.scan(cascade.variable, index.unwrap_or(Index::Everything), true);
        }
        planner.order(&plan.outer);
        if plan.is_about_entities() && planner.bound & only(THIS) == 0 {
            planner.scan(THIS, Index::Everything, false);
        }
    }
}

impl Planner<'_> {
    fn push(&mut self, op: Op) -> usize {
        self.program.ops.push(op);
        self.program.ops.len() - 1
    }

    fn is_ready(&self, clause: usize) -> bool {
        self.plan.clauses[clause].needs & !self.bound == 0
    }

    fn free_subject(&self, clause: usize) -> Option<Var> {
        let known = self.bound | self.plan.clauses[clause].lookups;
        match self.plan.steps_of(clause).first()?.subject {
            Subject::Variable(variable) if known & only(variable) == 0 => Some(variable),
            _ => None,
        }
    }

    /// Filters go first, then what follows pairs from a known source, and then the cheapest scan.
    fn order(&mut self, clauses: &[usize]) {
        let mut waiting: Waiting = (0..clauses.len()).fold(0, |all, at| all | 1 << at);
        while waiting != 0 {
            let ready = places(waiting).filter(|&at| self.is_ready(clauses[at]));
            let ready = ready.fold(0, |all: Waiting, at| all | 1 << at);
            let ready = places(ready).map(|at| clauses[at]);
            let known = ready.clone().filter(|&clause| self.free_subject(clause).is_none());
            let (clause, index) = match known.min_by_key(|&clause| self.rank(clause)) {
                Some(clause) => (clause, Index::Everything),
                None => self.cheapest(ready).expect("the written order is always possible"),
            };
            self.emit(clause, index);
            let at = clauses.iter().position(|&other| other == clause);
            waiting &= !(1 << at.expect("it was waiting"));
        }
    }

    /// The lower, the sooner a clause with a known source runs.
    fn rank(&self, at: usize) -> u8 {
        let (clause, steps) = (&self.plan.clauses[at], self.plan.steps_of(at));
        let binds = clause.mentions & !self.bound != 0
            || steps.iter().any(|step| step.halves().any(|half| half == Half::All));
        let is_costly = |step: &Step| step.up.is_some() || step.is_transitive;
        match clause.operator {
            Operator::Optional => 4,
            Operator::And if binds => 3,
            _ if steps.is_empty() => 2,
            _ => steps.iter().any(is_costly).into(),
        }
    }

    /// The clause whose source has the fewest candidates, and where to find them.
    fn cheapest(&mut self, clauses: impl Iterator<Item = usize> + Clone) -> Option<(usize, Index)> {
        let has_choice = clauses.clone().nth(1).is_some();
        let (mut best, mut least, mut in_tables) = (None, u64::MAX, None);
        for clause in clauses {
            let index = self.index_for(clause);
            let cost = match index {
                _ if !has_choice => 0,
                Index::Everything => u64::MAX - 1,
                Index::Tables => *in_tables.get_or_insert_with(|| self.count_tables()),
                Index::Clause(_, bound) => (self.plan.steps_of(clause).iter())
                    .map(|step| estimate(self.store, step, bound, least))
                    .sum(),
            };
            if cost < least {
                (best, least) = (Some((clause, index)), cost);
            }
        }
        best
    }

    fn count_tables(&mut self) -> u64 {
        self.program.uses_tables = true;
        let tables = self.candidates.update(self.plan, self.store).iter();
        let tables = tables.map(|&table| self.store.table(table));
        tables.filter(|it| !it.is(TableFlags::LOCAL)).map(|it| it.entities().len() as u64).sum()
    }

    fn index_for(&self, at: usize) -> Index {
        let (clause, steps) = (&self.plan.clauses[at], self.plan.steps_of(at));
        let bound = self.bound | clause.lookups;
        match steps {
            _ if clause.operator != Operator::And => Index::Everything,
            [step] if step.table_id().is_some() => Index::Tables,
            _ if steps.iter().all(|step| has_index(self.store, step, bound)) => {
                Index::Clause(at, bound)
            }
            _ => Index::Everything,
        }
    }

    fn scan(&mut self, variable: Var, index: Index, by_depth: bool) {
        let is_any_table = variable == THIS && index == Index::Everything;
        let index = if is_any_table { Index::Tables } else { index };
        if index == Index::Tables {
            (self.program.uses_tables, self.is_sieved) = (true, true);
            self.candidates.update(self.plan, self.store);
        }
        self.push(Op::Scan { variable, index, by_depth });
        self.bound |= only(variable);
    }

    fn emit(&mut self, at: usize, index: Index) {
        let (clause, steps) = (&self.plan.clauses[at], self.plan.steps_of(at));
        each_of(clause.lookups & !self.bound).for_each(|it| _ = self.push(Op::Lookup(it)));
        self.bound |= clause.lookups;
        let skip = (clause.unsure != 0).then(|| self.push(Op::Skip { clause: at, to: 0 }));
        let scanned = self.free_subject(at).map(|variable| self.scan(variable, index, false));
        let is_bound = clause.mentions & !self.bound == 0;
        match steps {
            [] => self.emit_scope(&clause.inner),
            [step] if step.subject == Subject::Nothing || self.is_settled(step) => {}
            [step] if scanned.is_some() && is_bound && self.lists_exactly(index, step) => {}
            [step] if is_bound && step.names_one_id() && step.subject != Subject::Anyone => {
                let at = clause.steps.start;
                self.push(self.sharing(step).map_or(Op::Probe(at), |it| Op::Recall(at, it)));
            }
            [step] if scanned.is_some() && self.proves(index, step) => {
                self.push(Op::Reached(clause.steps.start));
            }
            _ => {
                let links = self.links_of(steps).map(|by| Op::Follow(clause.steps.start, by));
                self.push(links.unwrap_or(Op::Match(at, self.bound)));
            }
        }
        if clause.mentions & !self.bound & only(THIS) != 0 && !self.plan.hidden.is_empty() {
            self.push(Op::Visible);
        }
        self.bound |= clause.mentions;
        if let Some(skip) = skip {
            self.program.ops[skip] = Op::Skip { clause: at, to: self.program.ops.len() };
        }
    }

    /// Whether the choice of tables has answered a step, and nobody asks what it matched.
    fn is_settled(&self, step: &Step) -> bool {
        let is_plain = |info| !self.store.info(info).has(Traits::CAN_TOGGLE);
        (self.is_sieved && self.purpose != Purpose::Matches && step.yields == Yield::Nothing)
            && step.table_id().is_some_and(is_plain)
            && !step.reads_own_bases()
    }

    /// Whether an index offers just the owners of a step's id, and nobody asks what that matched.
    fn lists_exactly(&self, index: Index, step: &Step) -> bool {
        let Half::Entity(first) = step.first else { return false };
        (self.purpose == Purpose::Rows && step.yields == Yield::Nothing)
            && matches!(index, Index::Clause(..))
            && (step.is_own()
                && step.names_one_id()
                && step.id_variables() & step.subject_variable() == 0)
            && !self.store.traits_of(first).contains(Traits::CAN_TOGGLE)
    }

    fn sharing(&self, step: &Step) -> Option<Shared> {
        let traits = |by| self.store.info(by).traits & (Traits::EXCLUSIVE | Traits::CAN_TOGGLE);
        match step.up {
            _ if !step.is_constant() => None,
            None if step.reads_own_bases() => Some(Shared::ByTable),
            Some(Store::BASES) if !traits(Store::BASES).contains(Traits::CAN_TOGGLE) => {
                Some(Shared::ByTable)
            }
            Some(by) if traits(by) == Traits::EXCLUSIVE => Some(Shared::ByTarget(by)),
            _ => None,
        }
    }

    /// The relationship whose links are the matches of a clause, if it asks for just any own target.
    fn links_of(&self, steps: &[Step]) -> Option<InfoIdx> {
        let [step @ Step { first: Half::Entity(first), target: Some(target), .. }] = steps else {
            return None;
        };
        let is_free =
            matches!(target, Half::All | Half::Any) || target.variables() & !self.bound != 0;
        let is_plain = step.ask == Ask::Id && step.subtypes.is_empty() && !step.is_transitive;
        let has_source = step.subject != Subject::Anyone && !step.id.is_auto_override();
        let by = self.store.info_of(*first).filter(|&by| !self.store.info(by).partitions());
        by.filter(|_| is_free && step.is_own() && is_plain && has_source)
    }

    /// Whether the index walks down from a transitive step's target, and so offers only matches.
    fn proves(&self, index: Index, step: &Step) -> bool {
        let Index::Clause(_, bound) = index else { return false };
        let knows = |half: Half| half != Half::All && half.variables() & !bound == 0;
        step.is_transitive
            && step.target.is_some_and(knows)
            && step.reflexive != Reflexive::IfSource
            && (step.up.is_none() && !step.reads_own_bases() && step.subtypes.is_empty())
            && !self.store.traits_of(step.id.first()).contains(Traits::CAN_TOGGLE)
    }

    fn emit_scope(&mut self, clauses: &[usize]) {
        let (outside, enter) = (self.bound, self.push(Op::Enter { exit: 0 }));
        self.order(clauses);
        let exit = self.push(Op::Refute { enter }) + 1;
        self.program.ops[enter] = Op::Enter { exit };
        self.bound = outside;
    }
}
