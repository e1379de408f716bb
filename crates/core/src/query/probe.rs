//! A query that is asked about one entity at a time and keeps no results, as an observer's is.

use super::candidates::Candidates;
use super::description::Description;
use super::join::{Join, Scratch};
use super::plan::{Plan, THIS, only};
use super::planner::{Op, Program, Purpose};
use super::state::check_overlaps;
use super::term::{Term, Test};
use super::{check, lower};
use crate::storage::{Slot, TableFlags};
use crate::{Entity, Id, Result, World};

pub(crate) struct Probe {
    pub(super) description: Description,
    pub(super) plan: Plan,
    /// The world and its store's epoch that `plan` is for. A job may replace the world while an observer
    /// is being made.
    lowered_for: (u64, u64),
    shows_hidden: bool,
    /// That for one entity, if no count of entities can change it.
    program: Option<Program>,
    scratch: Scratch,
}

/// One result. Its addresses hold until the next structural change.
pub(crate) struct Hit {
    /// The value of each variable, `$this` first. Local ones are null.
    pub(crate) values: Vec<Entity>,
    /// The id that each term matched, and its owner.
    pub(crate) fields: Vec<Option<(Id, Entity)>>,
    pub(crate) slots: Vec<Slot>,
}

impl Hit {
    /// Null if the query has no `$this`.
    pub(crate) fn entity(&self) -> Entity {
        self.values[THIS as usize]
    }
}

impl Probe {
    /// The terms of `fields` give typed values, and those of `more` never do.
    pub(crate) fn new(
        world: &mut World,
        fields: Vec<Term>,
        more: Vec<Term>,
        shows_hidden: bool,
    ) -> Result<Self> {
        let mut description = Description { terms: fields, ..Description::default() };
        description.add_terms(more);
        description.terms.iter().try_for_each(|term| check::register(world, term))?;
        if description.terms.iter().any(asks_for_changes) {
            return check::invalid(
                "an observer hears of each change, so it takes no filter for them",
            );
        }
        let mut probe = Self {
            description,
            plan: Plan::default(),
            lowered_for: (0, 0),
            shows_hidden,
            program: None,
            scratch: Scratch::default(),
        };
        probe.lower(world).map(|()| probe)
    }

    fn lower(&mut self, world: &World) -> Result<()> {
        self.plan = lower::lower(world, &self.description)?;
        if self.shows_hidden {
            self.plan.hidden = TableFlags::empty();
        }
        (self.lowered_for, self.program) = ((world.serial, world.store.epoch()), None);
        Ok(())
    }

    /// Brings the plan up to date. Searches rely on it.
    pub(crate) fn refresh(&mut self, world: &World) -> Result<()> {
        if self.lowered_for != (world.serial, world.store.epoch()) {
            return self.lower(world);
        }
        if self.plan.update(&world.store) {
            self.program = None;
        }
        Ok(())
    }

    pub(crate) fn terms(&self) -> &[Term] {
        &self.description.terms
    }

    /// The flags of the tables whose entities it passes over.
    pub(crate) fn hidden(&self) -> TableFlags {
        self.plan.hidden
    }

    pub(crate) fn is_about_entities(&self) -> bool {
        self.plan.is_about_entities()
    }

    /// The fields that are handed out for writing.
    pub(crate) fn written(&self) -> impl Iterator<Item = usize> {
        let steps = self.plan.steps.iter();
        steps.filter(|step| step.access().is_some_and(|(_, writes)| writes)).map(|step| step.field)
    }

    /// The place of a variable among the values of a hit.
    pub(crate) fn variable(&self, name: &str) -> Option<usize> {
        let this = (name == "this").then_some(THIS);
        this.or_else(|| Some(self.plan.named().find(|named| named.1 == name)?.0)).map(usize::from)
    }

    /// The results for one entity, hidden or not; for the null entity if the query has no `$this`.
    pub(crate) fn hits_of(&mut self, world: &World, entity: Entity) -> Result<Vec<Hit>> {
        if self.is_about_entities() && !world.is_alive(entity) {
            return Ok(Vec::new());
        }
        let Self { plan, program, scratch, .. } = self;
        if plan.variables.len() > 1 {
            *program = None;
        }
        let program = program.get_or_insert_with(|| {
            let mut program = Program::default();
            program.plan(plan, &world.store, &mut Candidates::default(), Purpose::Entity);
            // Neighbours share no answer once a veil hides the links of one of them.
            for op in &mut program.ops {
                if let Op::Recall(step, _) = *op {
                    *op = Op::Probe(step);
                }
            }
            program
        });
        let mut join = Join::new(world, (plan, &program.ops, &[]), scratch, None);
        join.restart(entity);
        collect(join, world)
    }

    /// All results.
    pub(crate) fn hits(&mut self, world: &World) -> Result<Vec<Hit>> {
        let (mut program, mut candidates) = (Program::default(), Candidates::default());
        program.plan(&self.plan, &world.store, &mut candidates, Purpose::Matches);
        let parts = (&self.plan, &program.ops[..], &candidates.tables[..]);
        collect(Join::new(world, parts, &mut self.scratch, None), world)
    }
}

fn asks_for_changes(term: &Term) -> bool {
    match &term.test {
        Test::Either(terms) | Test::Scope { terms, .. } => terms.iter().any(asks_for_changes),
        _ => term.change.is_some(),
    }
}

fn collect(mut join: Join<'_, '_>, world: &World) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    while join.advance()? {
        check_overlaps(&join, world)?;
        let is_reported = |variable| join.plan.reported & only(variable) != 0;
        let values = (0..).zip(join.values());
        let values = values.map(|(it, &value)| if is_reported(it) { value } else { Entity::NULL });
        let fields = join.fields[..join.plan.fields].iter();
        hits.push(Hit {
            values: values.collect(),
            fields: fields.map(|found| found.map(|found| (found.id, found.owner))).collect(),
            slots: Slot::all_of(&join).collect(),
        });
    }
    Ok(hits)
}
