//! Keeping results that are whole tables, and searching only the tables that have changed.

use super::join::Join;
use super::plan::{Output, Plan, Step};
use super::planner::Op;
use super::results::{Results, Run};
use super::term::Operator;
use crate::Result;
use crate::storage::{InfoIdx, Place, Slot, Store, TableIdx};

/// What is known of the candidate tables.
#[derive(Default)]
pub(super) struct Runs {
    /// The version of each when it was last searched, and whether it gave a run. Empty if the results
    /// have no runs to go by.
    searched: Vec<(u64, bool)>,
    /// The steps, if each only asks what a table has. They need no join.
    plain: Option<Vec<Plain>>,
    /// Room for the fields of one run.
    slots: Vec<Slot>,
    /// Room for the runs that follow one which came or went.
    later: Results,
}

struct Plain {
    info: InfoIdx,
    operator: Operator,
    has_output: bool,
}

/// What the search of one table gives.
enum Outcome {
    Nothing,
    /// Which fields are shared. They are in [`Runs::slots`].
    Run(u64),
    /// A row has several results, which whole tables can't hold in the right order.
    Several,
}

fn plain_steps(plan: &Plan, ops: &[Op]) -> Option<Vec<Plain>> {
    let step = |op: &Op| if let Op::Probe(step) = *op { Some(&plan.steps[step]) } else { None };
    let mut steps: Vec<&Step> = ops.iter().map(step).collect::<Option<_>>()?;
    steps.sort_by_key(|step| step.field);
    let has_output = |step: &Step| plan.outputs.iter().any(|it| it.field() == Some(step.field));
    let plain = |step: &Step| match step.place {
        Some(Place::Table(info)) if step.stays_in_row() => {
            Some(Plain { info, operator: step.operator, has_output: has_output(step) })
        }
        _ => None,
    };
    let has_targets = plan.outputs.iter().any(|output| matches!(output, Output::Target(_)));
    steps.into_iter().map(plain).collect::<Option<_>>().filter(|_| !has_targets)
}

impl Runs {
    /// Makes the next update search all tables.
    pub(super) fn forget(&mut self) {
        self.searched.clear();
    }

    pub(super) fn prepare(&mut self, plan: &Plan, ops: &[Op]) {
        self.plain = plain_steps(plan, ops);
        self.forget();
    }

    /// Whether it can do without a join.
    pub(super) fn is_plain(&self) -> bool {
        self.plain.is_some()
    }

    /// [`Runs::update`], for the same tables as last time and without a join. Most often none has changed.
    #[inline]
    pub(super) fn update_plainly(
        &mut self,
        (store, plan): (&Store, &Plan),
        tables: &[TableIdx],
        results: &mut Results,
    ) -> Result<()> {
        let mut known = tables.iter().zip(&self.searched);
        if tables.len() == self.searched.len()
            && known.all(|(&table, known)| store.table(table).version() == known.0)
        {
            return Ok(());
        }
        self.update((store, plan), None, tables, results).map(drop)
    }

    /// Brings the results up to date, if nothing that they depend on has changed but these tables, to
    /// which new ones may have been added. Returns false if they can't be whole tables.
    pub(super) fn update(
        &mut self,
        (store, plan): (&Store, &Plan),
        mut join: Option<Join<'_, '_>>,
        tables: &[TableIdx],
        results: &mut Results,
    ) -> Result<bool> {
        let mut searched = std::mem::take(&mut self.searched);
        if searched.len() != tables.len() || tables.is_empty() {
            searched.clear();
            searched.resize(tables.len(), (u64::MAX, false));
            results.clear();
            results.runs.reserve(tables.len());
            results.slots.reserve(tables.len() * plan.outputs.len());
        }
        let width = plan.outputs.len();
        // Runs are changed in place until one comes or goes. Those after it are then moved aside.
        let (mut entry, mut is_appending, mut first_changed) = (0, results.runs.is_empty(), None);
        for (&table, (version, had_run)) in tables.iter().zip(&mut searched) {
            if *version == store.table(table).version() {
                if *had_run && is_appending {
                    results.runs.push(self.later.runs[entry]);
                    results.slots.extend_from_slice(&self.later.slots[entry * width..][..width]);
                }
                entry += usize::from(*had_run);
                continue;
            }
            let run = match self.search(store, join.as_mut(), table)? {
                Outcome::Several => return Ok(false),
                Outcome::Nothing => None,
                Outcome::Run(shared) => Some(Run::whole(store, table, shared)),
            };
            first_changed.get_or_insert(if is_appending { results.runs.len() } else { entry });
            if !is_appending && run.is_some() != *had_run {
                results.split_runs(entry, width, &mut self.later);
                (entry, is_appending) = (0, true);
            }
            match run {
                Some(run) if is_appending => {
                    results.runs.push(run);
                    self.slots.iter().for_each(|&slot| results.slots.push(slot));
                }
                Some(run) => results.renew_run(entry, run, &self.slots),
                None => {}
            }
            entry += usize::from(*had_run);
            (*version, *had_run) = (store.table(table).version(), run.is_some());
        }
        first_changed.into_iter().for_each(|entry| results.count_runs_from(entry));
        if is_appending {
            results.reindex();
        }
        self.searched = searched;
        Ok(true)
    }

    #[inline(always)]
    fn search(
        &mut self,
        store: &Store,
        join: Option<&mut Join<'_, '_>>,
        table: TableIdx,
    ) -> Result<Outcome> {
        let Some(&first) = store.table(table).entities().first() else {
            return Ok(Outcome::Nothing);
        };
        self.slots.clear();
        let Some(join) = join else {
            let steps = self.plain.as_deref().unwrap_or_default();
            return Ok(search_plainly(store, steps, table, &mut self.slots));
        };
        join.restart(first);
        if !join.advance()? {
            return Ok(Outcome::Nothing);
        }
        let mut shared = 0;
        for (at, &output) in join.plan.outputs.iter().enumerate() {
            self.slots.push(Slot::at(join, output));
            if let Output::Cell { field, is_per_row } = output
                && let Some(found) = &join.fields[field]
            {
                shared |= u64::from(!is_per_row || found.owner != first) << at;
            }
        }
        Ok(if join.has_choices() && join.advance()? {
            Outcome::Several
        } else {
            Outcome::Run(shared)
        })
    }
}

#[inline(always)]
fn search_plainly(
    store: &Store,
    steps: &[Plain],
    table: TableIdx,
    slots: &mut Vec<Slot>,
) -> Outcome {
    let table = store.table(table);
    for step in steps {
        let held = table.held(step.info, 0);
        if step.operator == if held.is_some() { Operator::Not } else { Operator::And } {
            return Outcome::Nothing;
        }
        if step.has_output {
            slots.push(held.map_or(Slot::UNSET, Slot::holding));
        }
    }
    Outcome::Run(0)
}
