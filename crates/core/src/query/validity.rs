//! Deciding in which form a query's results can be kept, and for how long.

use super::plan::{Ask, Half, Output, Plan, Reflexive, Step, Subject, THIS, only};
use super::planner::{Index, Op, Program};
use crate::builtin::{DISABLED, IS_A, PREFAB};
use crate::storage::{InfoIdx, Place, Store, TableIdx, Traits};
use crate::{Entity, Id};

/// Whether the results depend on values or names, whose changes nothing tracks.
pub(super) fn is_volatile(plan: &Plan) -> bool {
    let reads =
        |step: &Step| matches!(step.ask, Ask::Member(_) | Ask::AtPath(_) | Ask::Named { .. });
    plan.steps.iter().any(reads) || plan.variables.iter().any(|it| it.below.is_some())
}

/// Whether all rows of a table give the same answer, each value following the last.
pub(super) fn is_uniform(plan: &Plan, store: &Store) -> bool {
    !plan.lends
        && plan.reported == only(THIS)
        && plan.variables.len() == 1
        && plan.inputs.is_empty()
        && !plan.outputs.iter().any(|output| matches!(output, Output::Variable(_)))
        && plan.steps.iter().all(|step| is_uniform_step(plan, step, store))
}

fn is_uniform_step(plan: &Plan, step: &Step, store: &Store) -> bool {
    if step.subject != Subject::Variable(THIS) {
        return step.id_variables() == 0;
    }
    if step.ask != Ask::Id || !step.is_constant() || step.up.is_some() {
        return false;
    }
    if step.is_transitive {
        let by = store.info_of(step.id.first()).map(|by| store.info(by));
        let is_hidden = |target| store.is(target, plan.hidden);
        return by.is_some_and(|by| by.partitions() && !by.has(Traits::CAN_TOGGLE))
            && step.subtypes.is_empty()
            && (step.reflexive == Reflexive::Never || step.id.target().is_some_and(is_hidden));
    }
    let subtypes = step.subtypes.iter().map(|&first| store.place(with_first(step, first)));
    subtypes.chain([step.place]).all(|place| match place {
        Some(Place::Table(info)) => !store.is_off_anywhere(info),
        Some(place) => !store.has_holders(place.info()),
        None => true,
    })
}

/// Whether nothing short of a new table or epoch can make a [uniform](is_uniform) plan ask for more than what a
/// table has. A switch could, and so could a subtype, whose pair brings a new table unless it has been in use.
pub(super) fn asks_only_tables(plan: &Plan, store: &Store) -> bool {
    plan.steps.iter().all(|step| {
        let is_fixed = |info| !store.info(info).has(Traits::CAN_TOGGLE);
        step.table_id().is_some_and(is_fixed)
            && store.place(Id::pair(IS_A, step.id.first())).is_none()
    })
}

fn with_first(step: &Step, first: Entity) -> Id {
    step.id.target().map_or(Id::of(first), |target| Id::pair(first, target))
}

/// Lists the versions of all that a program reads, and of all that was counted to plan it.
pub(super) fn list_sources(
    (plan, program, candidates): (&Plan, &Program, &[TableIdx]),
    store: &Store,
    versions: &mut Vec<u64>,
) {
    versions.clear();
    versions.push(store.epoch());
    let scans_all = |op: &Op| matches!(op, Op::Scan { index: Index::Everything, .. });
    if program.ops.iter().any(scans_all) || plan.steps.iter().any(|it| reads_anything(it, store)) {
        return versions.push(store.version());
    }
    let mut list = Sources { store, versions };
    if program.uses_tables {
        list.add_tables(candidates);
    } else if !plan.hidden.is_empty() {
        let tags = [PREFAB, DISABLED].into_iter().filter_map(|tag| store.info_of(tag));
        tags.for_each(|info| list.add_tables(store.info(info).tables()));
    }
    plan.inputs.iter().for_each(|&(_, entity)| list.add_life(entity));
    plan.steps.iter().for_each(|step| list.add_step(step, program.uses_tables));
}

/// Lists the versions of all that a [uniform](is_uniform) plan reads besides the table of a result.
pub(super) fn list_shared_sources(plan: &Plan, store: &Store, versions: &mut Vec<u64>) {
    versions.clear();
    let (mut list, mut reads_bases) = (Sources { store, versions }, false);
    for step in &plan.steps {
        let is_plain = step.ask == Ask::Id && step.is_constant() && step.names_one_id();
        match step.subject {
            Subject::Nothing => {}
            Subject::Variable(THIS) if !step.is_transitive || step.id.first() == IS_A => {
                reads_bases |= step.is_transitive || step.reads_own_bases();
            }
            Subject::Entity(source) if is_plain && step.is_own() => {
                list.add_table_of(source);
                list.add_info(step.place.map(Place::info));
            }
            _ => list.versions.push(store.version()),
        }
    }
    if reads_bases {
        list.add_bases(true);
    }
}

/// Whether what a step reads is spread too widely to be listed.
fn reads_anything(step: &Step, store: &Store) -> bool {
    let partitions = |first| store.info_of(first).is_some_and(|it| store.info(it).partitions());
    let is_open = step.target.is_some() && (!step.is_constant() || step.is_transitive);
    match (&step.ask, step.first) {
        _ if step.subject == Subject::Nothing => false,
        (Ask::Equal, _) => false,
        (Ask::Id, Half::Entity(first)) => {
            step.up.is_some_and(|by| store.info(by).partitions())
                || (is_open && step.subtypes.iter().copied().chain([first]).any(partitions))
                || step.reflexive != Reflexive::Never
                || step.id.is_auto_override()
        }
        _ => true,
    }
}

struct Sources<'a> {
    store: &'a Store,
    versions: &'a mut Vec<u64>,
}

impl Sources<'_> {
    fn add_tables(&mut self, tables: &[TableIdx]) {
        self.versions.extend(tables.iter().map(|&table| self.store.table(table).version()));
    }

    #[inline]
    fn add_table_of(&mut self, entity: Entity) {
        let table = self.store.locate(entity).map(|at| at.table);
        self.versions.push(table.map_or(u64::MAX, |table| table.0.into()));
        self.versions.push(table.map_or(0, |table| self.store.table(table).version()));
    }

    fn add_life(&mut self, entity: Entity) {
        self.versions.push(self.store.is_alive(entity).into());
    }

    fn add_info(&mut self, info: Option<InfoIdx>) {
        self.versions.push(info.map_or(0, |info| self.store.info(info).version()));
    }

    /// Adds the tables of all bases, and unless they are listed already, those of their instances.
    fn add_bases(&mut self, has_instances: bool) {
        let store = self.store;
        for pair in store.partitions(Store::BASES) {
            self.add_table_of(store.id_of(pair).target().unwrap_or_default());
            if !has_instances {
                self.add_tables(store.info(pair).tables());
            }
        }
    }

    fn add_step(&mut self, step: &Step, has_candidates: bool) {
        let Half::Entity(first) = step.first else { return };
        if step.ask == Ask::Equal {
            return self.add_life(first);
        }
        self.add_info(step.up);
        let is_covered = has_candidates && step.table_id().is_some();
        if step.is_inherited && (step.in_bases || step.up.is_some()) {
            self.add_bases(is_covered);
        }
        for first in step.subtypes.iter().copied().chain([first]) {
            let place = self.store.place(with_first(step, first));
            self.add_info(self.store.info_of(first));
            self.add_info(place.map(Place::info));
            match place {
                _ if is_covered => {}
                Some(Place::Table(info)) => self.add_tables(self.store.info(info).tables()),
                _ => {}
            }
        }
    }
}
