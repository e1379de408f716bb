//! Keeping a query's results in step with its world, at as little cost as the changes allow.

use super::batches::{self, Batch};
use super::candidates::Candidates;
use super::changes::Filters;
use super::description::Description;
use super::join::{Join, Scratch};
use super::lineage::Lineage;
use super::plan::Plan;
use super::planner::{Program, Purpose};
use super::results::Results;
use super::runs::Runs;
use super::untyped::Matches;
use super::validity::{
    asks_only_tables, is_uniform, is_volatile, list_shared_sources, list_sources,
};
use super::{check, groups, lower};
use crate::storage::{ReaderKey, Slot, Store};
use crate::{Entity, Error, ErrorKind, Result, World};

pub(crate) struct QueryState {
    world: u64,
    /// The store's version that `results` are for.
    version: Option<u64>,
    /// The store's era in which the columns that `results` write were stamped.
    era: u64,
    /// The store's epoch that `plan` is for.
    epoch: u64,
    /// The store's epoch and its count of new tables, if until either changes only rows can change the results.
    settled: Option<(u64, usize)>,
    pub(crate) plan: Plan,
    pub(crate) results: Results,
    pub(crate) filters: Option<Box<Filters>>,
    /// The relationship that groups the results, and the results before it has.
    grouping: Option<Box<(Entity, Results)>>,
    description: Description,
    candidates: Candidates,
    /// The program that single rows came from.
    program: Program,
    /// Those for the first row of a whole table, and for any one entity, once they are planned.
    for_table: Option<Program>,
    for_one: Option<Program>,
    scratch: Scratch,
    /// The versions of all that single rows were picked from, and room for the next such list.
    sources: [Vec<u64>; 2],
    /// The same, for what whole tables depend on besides themselves.
    shared_sources: Vec<u64>,
    runs: Runs,
    batch: Batch,
    lineage: Lineage,
}

impl QueryState {
    pub(crate) fn new(world: &mut World, mut description: Description) -> Result<Self> {
        description.terms.iter().try_for_each(|term| check::register(world, term))?;
        if let Some((name, _)) = description.inputs.iter().find(|(name, _)| name.contains('.')) {
            return check::invalid(format!("${name} is looked up, so it can't be bound"));
        }
        let filters = Filters::extract(world, &mut description.terms)?;
        let group_by = description.group_by.map(|it| it.register(world)).transpose()?;
        group_by.into_iter().try_for_each(|relationship| world.check_alive(relationship))?;
        Ok(Self {
            filters,
            grouping: group_by.map(|relationship| Box::new((relationship, Results::default()))),
            plan: lower::lower(world, &description)?,
            world: world.serial,
            version: None,
            era: 0,
            epoch: world.store.epoch(),
            settled: None,
            results: Results::default(),
            description,
            candidates: Candidates::default(),
            program: Program::default(),
            for_table: None,
            for_one: None,
            scratch: Scratch::default(),
            sources: Default::default(),
            shared_sources: Vec::new(),
            runs: Runs::default(),
            batch: Batch::default(),
            lineage: Lineage::default(),
        })
    }

    /// Makes `results` true of the world as it is.
    #[inline]
    pub(crate) fn refresh(&mut self, world: &World) -> Result<()> {
        if self.version != Some(world.store.version()) || self.world != world.serial {
            self.rebuild(world)?;
        }
        Ok(())
    }

    /// Begins a run of results that are current: it takes the changes that its filters wait for.
    #[inline]
    pub(crate) fn start(&mut self, store: &Store) {
        if self.era != store.era() {
            self.stamp(store);
        }
        if let Some(filters) = &mut self.filters {
            filters.run(store, &self.results);
        }
    }

    /// The results of the run.
    #[inline]
    pub(crate) fn passed(&self) -> &Results {
        self.filters.as_ref().map_or(&self.results, |filters| &filters.results)
    }

    /// Where in `results` an entity's first is, if that is among those of the run.
    #[inline]
    pub(crate) fn find(&self, store: &Store, entity: Entity) -> Option<(usize, usize)> {
        match &self.filters {
            None => self.results.find(store, entity),
            Some(filters) => filters.find(&self.results, store, entity),
        }
    }

    pub(crate) fn readers(&self) -> &[ReaderKey] {
        self.filters.as_ref().map_or(&[], |filters| &filters.readers)
    }

    /// Whether a filter waits for changes of a component that is gone, as with its module.
    pub(crate) fn tracks_deleted(&self, store: &Store) -> bool {
        self.readers().iter().any(|key| !store.is_alive(store.marks().reader(key).component))
    }

    pub(crate) fn has_changes(&self, world: &World) -> bool {
        let filters = self.filters.as_ref().filter(|_| self.world == world.serial);
        filters.is_none_or(|filters| filters.may_pass(&world.store))
    }

    #[cold]
    fn stamp(&mut self, store: &Store) {
        self.era = store.era();
        for step in self.plan.steps.iter().filter(|step| step.writes()) {
            match step.table_id().filter(|_| self.results.rows.is_empty()) {
                Some(info) => {
                    self.results.runs.iter().for_each(|run| store.stamp_column(run.table, info));
                }
                None => store.stamp_all(step.id),
            }
        }
    }

    fn forget_results(&mut self) {
        (self.version, self.settled) = (None, None);
        self.sources[0].clear();
    }

    pub(crate) fn bind(&mut self, name: &str, entity: Entity) -> Result<()> {
        let Some(at) = self.description.inputs.iter().position(|input| input.0 == name) else {
            return check::invalid(format!("${name} was not bound when the query was built"));
        };
        if std::mem::replace(&mut self.description.inputs[at].1, entity) != entity {
            self.plan.inputs[at].1 = entity;
            self.forget_results();
        }
        Ok(())
    }

    /// Brings the plan up to date.
    fn replan(&mut self, world: &World) -> Result<()> {
        if self.world != world.serial {
            return Err(Error::new(ErrorKind::Invalid, "the query was built for another world"));
        }
        if self.epoch != world.store.epoch() {
            self.plan = lower::lower(world, &self.description)?;
            self.epoch = world.store.epoch();
        } else if !self.plan.update(&world.store) {
            return Ok(());
        }
        self.candidates.forget();
        (self.for_table, self.for_one) = (None, None);
        self.forget_results();
        Ok(())
    }

    #[inline(never)]
    fn rebuild(&mut self, world: &World) -> Result<()> {
        let store = &world.store;
        if self.settled != Some(tables_of(store)) || self.world != world.serial {
            return self.search(world);
        }
        (self.version, self.era) = (Some(store.version()), 0);
        self.runs.update_plainly((store, &self.plan), &self.candidates.tables, &mut self.results)
    }

    #[inline(never)]
    fn search(&mut self, world: &World) -> Result<()> {
        self.replan(world)?;
        let (store, is_volatile) = (&world.store, is_volatile(&self.plan));
        (self.version, self.settled, self.era) = (None, None, 0);
        let group_by = self.grouping.as_ref().map(|grouping| grouping.0);
        let by_tables = group_by.is_none_or(|it| groups::is_by_table(store, it));
        if by_tables && is_uniform(&self.plan, store) && self.collect_runs(world)? {
            self.group(store);
            let is_settled =
                group_by.is_none() && self.runs.is_plain() && asks_only_tables(&self.plan, store);
            self.settled = is_settled.then(|| tables_of(store));
        } else if is_volatile || self.sources_changed(store) {
            self.sources[0].clear();
            self.runs.forget();
            self.collect_rows(world)?;
            self.group(store);
            self.list_sources(store, 0);
        }
        self.version = Some(store.version()).filter(|_| !is_volatile);
        Ok(())
    }

    fn group(&mut self, store: &Store) {
        if let Some((relationship, ungrouped)) = self.grouping.as_deref() {
            groups::group(store, *relationship, ungrouped, &mut self.results);
        }
    }

    fn list_sources(&mut self, store: &Store, into: usize) {
        let sources = &mut self.sources[into];
        list_sources((&self.plan, &self.program, &self.candidates.tables), store, sources);
        let group_by = self.grouping.as_ref().and_then(|grouping| store.info_of(grouping.0));
        sources.extend(group_by.map(|by| match store.info(by).partitions() {
            true => store.version(),
            false => store.info(by).version(),
        }));
    }

    /// Returns false if a row has several results, which whole tables can't hold in the right order.
    fn collect_runs(&mut self, world: &World) -> Result<bool> {
        let Self { plan, candidates, runs, sources: [rows, now], shared_sources, .. } = self;
        let store = &world.store;
        let program = self.for_table.get_or_insert_with(|| {
            let program = planned(plan, store, candidates, Purpose::Table);
            runs.prepare(plan, &program.ops);
            program
        });
        rows.clear();
        list_shared_sources(plan, store, now);
        if now != shared_sources {
            std::mem::swap(now, shared_sources);
            runs.forget();
        }
        let parts = (&*plan, &program.ops[..], &[][..]);
        let (scratch, budget) = (&mut self.scratch, self.description.budget);
        let join = (!runs.is_plain()).then(|| Join::new(world, parts, scratch, budget));
        let results = self.grouping.as_deref_mut().map_or(&mut self.results, |it| &mut it.1);
        runs.update((store, plan), join, candidates.update(plan, store), results)
    }

    fn collect_rows(&mut self, world: &World) -> Result<()> {
        let Self { plan, candidates, program, scratch, description, .. } = self;
        program.plan(plan, &world.store, candidates, Purpose::Rows);
        let (ops, tables) = (&program.ops[..], &candidates.tables[..]);
        let results = self.grouping.as_deref_mut().map_or(&mut self.results, |it| &mut it.1);
        // A budget counts the steps of the join.
        let mut scan = batches::last_scan(plan, ops).filter(|_| description.budget.is_none());
        if let Some(at) = scan {
            let mut join = Join::new(world, (plan, &ops[..=at], tables), scratch, None);
            let is_done = self.lineage.collect(&mut join, (ops, tables), results);
            if !is_done {
                results.clear();
            }
            while !is_done && scan.is_some() && join.advance()? {
                scan = scan.filter(|_| self.batch.run(&mut join, &ops[at..], results));
            }
        }
        if scan.is_none() {
            results.clear();
            let mut join = Join::new(world, (plan, ops, tables), scratch, description.budget);
            while join.advance()? {
                check_overlaps(&join, world)?;
                results.push_row(&join);
            }
        }
        results.reindex();
        Ok(())
    }

    /// Whether any table or store that single rows come from has changed since they were collected.
    fn sources_changed(&mut self, store: &Store) -> bool {
        if self.sources[0].is_empty() {
            return true;
        }
        if self.program.uses_tables {
            self.candidates.update(&self.plan, store);
        }
        self.list_sources(store, 1);
        self.sources[0] != self.sources[1]
    }

    /// The program for the world as it is, as text.
    pub(crate) fn explain(&mut self, world: &World) -> Result<String> {
        self.replan(world)?;
        let program = planned(&self.plan, &world.store, &mut self.candidates, Purpose::Matches);
        Ok(super::explain::explain(world, &self.plan, &program))
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        let this = self.plan.is_about_entities().then_some("this");
        this.into_iter().chain(self.plan.named().map(|(_, name)| name))
    }

    pub(crate) fn has_result(&mut self, world: &World, entity: Entity) -> bool {
        self.plan.is_about_entities()
            && !world.store.is(entity, self.plan.hidden)
            && self.slots_of(world, entity).is_ok_and(|slots| slots.is_some())
    }

    /// Starts a search that neither uses the kept results nor adds to them.
    pub(crate) fn matches<'q, 'w>(&'q mut self, world: &'w World) -> Result<Matches<'q, 'w>> {
        if self.filters.is_some() {
            self.refresh(world)?;
            self.start(&world.store);
        }
        self.replan(world)?;
        // The kept rows are checked against the program that they came from.
        self.sources[0].clear();
        self.program.plan(&self.plan, &world.store, &mut self.candidates, Purpose::Matches);
        let parts = (&self.plan, &self.program.ops[..], &self.candidates.tables[..]);
        let join = Join::new(world, parts, &mut self.scratch, self.description.budget);
        Ok(Matches::new(join, self.filters.as_deref().map(|filters| (filters, &self.results))))
    }

    /// A search that stands at an entity's first result, hidden or not, if it has one.
    fn first_of<'w>(&mut self, world: &'w World, entity: Entity) -> Result<Option<Join<'_, 'w>>> {
        self.replan(world)?;
        let Self { plan, candidates, for_one, scratch, description, .. } = self;
        let store = &world.store;
        if plan.variables.len() > 1 {
            *for_one = None;
        }
        let ops =
            &for_one.get_or_insert_with(|| planned(plan, store, candidates, Purpose::Entity)).ops;
        let mut join = Join::new(world, (plan, ops, &[]), scratch, description.budget);
        join.restart(entity);
        Ok(join.advance()?.then_some(join))
    }

    /// The fields of that result.
    pub(crate) fn slots_of(&mut self, world: &World, entity: Entity) -> Result<Option<Vec<Slot>>> {
        if self.filters.is_some() {
            return check::invalid("changes are filtered by a query, not for one entity");
        }
        let Some(join) = self.first_of(world, entity)? else { return Ok(None) };
        check_overlaps(&join, world)?;
        let written = join.plan.steps.iter().filter(|step| step.writes());
        for found in written.filter_map(|step| join.fields[step.field]) {
            let place = world.store.place(found.id);
            place.into_iter().for_each(|place| world.store.note_write(found.owner, place));
        }
        Ok(Some(Slot::all_of(&join).collect()))
    }
}

#[inline]
fn tables_of(store: &Store) -> (u64, usize) {
    (store.epoch(), store.new_tables().len())
}

fn planned(plan: &Plan, store: &Store, candidates: &mut Candidates, purpose: Purpose) -> Program {
    let mut program = Program::default();
    program.plan(plan, store, candidates, purpose);
    program
}

#[inline]
pub(super) fn check_overlaps(join: &Join<'_, '_>, world: &World) -> Result<()> {
    let found = |step: usize| join.fields[join.plan.steps[step].field];
    for &(write, other) in &join.plan.overlaps {
        if let Some((write, _)) =
            found(write).zip(found(other)).filter(|(a, b)| (a.id, a.owner) == (b.id, b.owner))
        {
            let (id, owner) = (world.id_path(write.id), world.path(write.owner));
            let message = format!("the query would write {id} of {owner} while it also reads it");
            return Err(Error::new(ErrorKind::Conflict, message));
        }
    }
    Ok(())
}
