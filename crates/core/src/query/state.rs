//! Keeping a query's results in step with its world, at as little cost as the changes allow.

use super::candidates::Candidates;
use super::matcher::{Found, Matcher};
use super::plan::{Plan, Step};
use super::results::{Results, Slot};
use super::term::Term;
use crate::storage::{Place, Store};
use crate::{Entity, Error, ErrorKind, Result, World, builtin};

pub(crate) struct QueryState {
    world: u64,
    /// The store's version that `results` are for.
    version: Option<u64>,
    epoch: Option<u64>,
    pub(crate) plan: Plan,
    pub(super) candidates: Candidates,
    pub(crate) results: Results,
    /// The versions of all that single rows were picked from, and room for the next such list.
    sources: [Vec<u64>; 2],
}

impl QueryState {
    pub(crate) fn new(world: &mut World, terms: &[Term]) -> Result<Self> {
        Ok(Self {
            plan: Plan::new(world, terms)?,
            world: world.serial,
            version: None,
            epoch: None,
            candidates: Candidates::default(),
            results: Results::default(),
            sources: Default::default(),
        })
    }

    /// Makes `results` true of the world as it is.
    #[inline]
    pub(crate) fn refresh(&mut self, world: &World) -> Result<()> {
        if self.version == Some(world.store.version()) && self.world == world.serial {
            return Ok(());
        }
        self.rebuild(world)
    }

    /// Brings the plan and the candidate tables up to date.
    pub(super) fn replan(&mut self, world: &World) -> Result<()> {
        if self.world != world.serial {
            return Err(Error::new(ErrorKind::Invalid, "the query was built for another world"));
        }
        let store = &world.store;
        let is_new_epoch = self.epoch.replace(store.epoch()) != Some(store.epoch());
        if self.plan.update(store) || is_new_epoch {
            self.candidates.match_all_tables(&self.plan, store);
            self.version = None;
            self.sources[0].clear();
        } else {
            self.candidates.match_new_tables(&self.plan, store);
        }
        Ok(())
    }

    fn rebuild(&mut self, world: &World) -> Result<()> {
        self.replan(world)?;
        let (plan, store) = (&self.plan, &world.store);
        self.version = None;
        if !plan.lends
            && plan.is_about_entities()
            && plan.steps.iter().all(|step| is_uniform(step, store))
        {
            self.sources[0].clear();
            self.collect_runs(store);
        } else if self.sources_changed(store) {
            self.collect_rows(world).inspect_err(|_| self.sources[0].clear())?;
        }
        self.version = Some(store.version());
        Ok(())
    }

    fn collect_runs(&mut self, store: &Store) {
        let steps = &self.plan.steps;
        let mut matcher = Matcher::new(store, steps);
        self.results.clear();
        for &table in &self.candidates.tables {
            let entities = store.table(table).entities();
            let Some(&first) = entities.first() else { continue };
            matcher.run(steps, first, &mut |fields| {
                self.results.push_run(table, entities, steps, fields)
            });
        }
    }

    fn collect_rows(&mut self, world: &World) -> Result<()> {
        let (plan, mut outcome) = (&self.plan, Ok(()));
        let mut matcher = Matcher::new(&world.store, &plan.steps);
        self.results.clear();
        for &entity in self.candidates.entities(plan, &world.store) {
            matcher.run(&plan.steps, entity, &mut |fields| {
                if let Err(overlap) = check_overlaps(plan, world, fields) {
                    outcome = Err(overlap);
                }
                self.results.push_row(entity, &plan.steps, fields);
            });
        }
        outcome
    }

    /// The fields of an entity's first match, hidden or not.
    pub(crate) fn slots_of(&mut self, world: &World, entity: Entity) -> Result<Option<Vec<Slot>>> {
        self.replan(world)?;
        let (plan, mut first) = (&self.plan, None);
        Matcher::new(&world.store, &plan.steps).run(&plan.steps, entity, &mut |fields| {
            let slots = plan
                .steps
                .iter()
                .zip(fields)
                .filter_map(|(step, found)| Slot::of(step, found.as_ref()));
            first.get_or_insert_with(|| {
                check_overlaps(plan, world, fields).map(|()| slots.collect())
            });
        });
        first.transpose()
    }

    /// Whether any table or store that single rows come from has changed since this was last asked.
    fn sources_changed(&mut self, store: &Store) -> bool {
        let [old, new] = &mut self.sources;
        new.clear();
        new.push(store.epoch());
        new.extend(self.candidates.tables.iter().map(|&table| store.table(table).version()));
        self.plan.steps.iter().for_each(|step| list_sources(step, store, new));
        std::mem::swap(old, new);
        old != new
    }
}

/// Whether a step gives the same answer for all rows of a table, each value following the last.
fn is_uniform(step: &Step, store: &Store) -> bool {
    match step.place {
        _ if step.source.is_some() => !step.repeats(),
        _ if step.is_pattern || step.up.is_some() => false,
        Some(Place::Table(info)) => !store.is_off_anywhere(info),
        Some(place) => !store.has_holders(place.info()),
        None => true,
    }
}

/// Lists the versions of what a step reads, beyond the candidate tables.
fn list_sources(step: &Step, store: &Store, versions: &mut Vec<u64>) {
    let first = store.info_of(step.id.first());
    let reads_bases = step.is_inherited && (step.in_bases || step.up.is_some());
    let leaves_row = step.source.is_some() || step.up.is_some();
    let reads_any_table = step.up.is_some_and(|by| store.info(by).partitions())
        || (leaves_row && step.is_pattern)
        || (step.is_pattern && first.is_some_and(|first| store.info(first).partitions()));
    if reads_bases
        || reads_any_table
        || builtin::is_wildcard(step.id.first())
        || step.id.is_auto_override()
    {
        return versions.push(store.version());
    }
    let infos = [first, step.place.map(Place::info), step.up];
    versions.extend(infos.map(|info| info.map_or(0, |info| store.info(info).version())));
    if let Some(Place::Table(info)) = step.place.filter(|_| leaves_row) {
        versions
            .extend(store.info(info).tables().iter().map(|&table| store.table(table).version()));
    }
}

#[inline]
fn check_overlaps(plan: &Plan, world: &World, fields: &[Option<Found<'_>>]) -> Result<()> {
    for &(write, other) in &plan.overlaps {
        if let Some((write, _)) =
            fields[write].zip(fields[other]).filter(|(a, b)| (a.id, a.owner) == (b.id, b.owner))
        {
            let (id, owner) = (world.id_path(write.id), world.path(write.owner));
            let message = format!("the query would write {id} of {owner} while it also reads it");
            return Err(Error::new(ErrorKind::Conflict, message));
        }
    }
    Ok(())
}
