//! The state that scripts keep in a world.

mod futures;
mod pages;
pub(crate) mod scripts;
mod units;
mod variables;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use motes_core::{Entity, Id, Type, World};

use self::futures::Futures;
use self::scripts::Managed;
use self::units::Slot;
pub(crate) use self::units::Units;
pub(crate) use self::variables::{export, note_random};
use crate::budget::{Budget, Meter};
use crate::definitions::Capturing;
use crate::fault::Fault;
use crate::generator::Generators;
use crate::program::Code;
use crate::unit::{Claim, Owner, Sense, SiteId, Unit, UnitId};

pub(crate) type Reader = dyn Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync;

#[derive(Default)]
pub(crate) struct Runtime {
    pub(crate) is_imported: bool,
    /// The id of each piece of documentation.
    pub(crate) docs: [Id; motes_reflect::doc::Doc::ALL.len()],
    pub(crate) budget: Budget,
    pub(crate) reader: Option<Arc<Reader>>,
    pub(crate) meter: Arc<Meter>,
    /// How many sessions are open, one inside the other.
    pub(crate) sessions: u32,
    /// Counts the changes that came from outside.
    pub(crate) changes: u32,
    /// Goes up with each change to what snapshots hold.
    pub(crate) revision: u64,
    /// Those of the simulation, and the local ones.
    pub(crate) units: [Units; 2],
    /// How many units are out of their slots.
    pub(crate) running: u32,
    serial: u32,
    /// The units that have woken sites.
    pub(crate) queue: VecDeque<UnitId>,
    pub(crate) readers: BTreeSet<(Entity, Id, Sense, UnitId, SiteId)>,
    pub(crate) watched: HashSet<(Id, Option<Sense>)>,
    pub(crate) watched_templates: HashSet<Entity>,
    pub(crate) instances: HashMap<(Entity, Entity), UnitId>,
    pub(crate) template_errors: HashMap<Entity, String>,
    pub(crate) managed: Managed,
    /// Runs a managed script again that was waiting, if one can go on. That needs the checker.
    pub(crate) retry_waiting: Option<fn(&mut World, &Meter) -> bool>,
    pub(crate) futures: Futures,
    /// The templates and functions that took values along from the run that defined them.
    pub(crate) capturing: Arc<BTreeMap<Entity, Capturing>>,
    /// By fingerprint, the scripts that ran once and left tasks, which a save may bring back.
    pub(crate) unmanaged: HashMap<u64, Arc<Code>>,
    pub(crate) generators: Generators,
    /// The components whose values may hold a generator.
    pub(crate) random_components: Vec<Entity>,
    /// The units that a load has left behind the world.
    pub(crate) lagging: Arc<Vec<Lag>>,
    /// By path, the types that the variables had before a load that is not yet complete.
    pub(crate) variable_types: Vec<(String, Type)>,
    /// A script that ran once has replaced a template in this session.
    pub(crate) is_redefined: bool,
    /// The fault behind the error that a template's job has just returned.
    pub(crate) nested: Option<Fault>,
}

/// A unit whose records may not match the world.
#[derive(Clone)]
pub(crate) struct Lag {
    pub(crate) unit: UnitId,
    /// What the reactions of the saved game made, with code that has since been edited.
    pub(crate) leftovers: Vec<Claim>,
}

/// Whether an entity is neither simulated nor a definition.
pub(crate) fn is_outside(world: &World, entity: Entity) -> bool {
    entity.is_local() && !world.is_definition(entity)
}

impl Runtime {
    #[inline]
    pub(crate) fn of(world: &mut World) -> &mut Self {
        world.state_mut()
    }

    /// A unit that is younger than all others, and has no slot yet.
    pub(crate) fn new_unit(&mut self, owner: Owner) -> Unit {
        self.serial = self.serial.wrapping_add(1).max(1);
        Unit::new(UnitId { serial: self.serial, index: u32::MAX, is_local: false }, owner)
    }

    pub(crate) fn add_unit(&mut self, owner: Owner, is_local: bool) -> UnitId {
        let mut unit = self.new_unit(owner);
        unit.id.is_local = is_local;
        self.revision += 1;
        let id = self.units[usize::from(is_local)].add(unit);
        if let Owner::Instance { entity, template } = owner {
            self.instances.insert((entity, template), id);
        }
        id
    }

    pub(crate) fn remove_unit(&mut self, id: UnitId) {
        self.revision += 1;
        if let Some(Owner::Instance { entity, template }) =
            self.units[usize::from(id.is_local)].remove(id)
        {
            self.instances.remove(&(entity, template));
        }
    }

    pub(crate) fn slot(&self, id: UnitId) -> Option<&Slot> {
        self.units[usize::from(id.is_local)].slot(id)
    }

    pub(crate) fn slot_mut(&mut self, id: UnitId) -> Option<&mut Slot> {
        self.revision += 1;
        self.units[usize::from(id.is_local)].slot_mut(id)
    }

    pub(crate) fn unit(&self, id: UnitId) -> Option<&Unit> {
        self.units[usize::from(id.is_local)].get(id)
    }

    pub(crate) fn is_busy(&self, id: UnitId) -> bool {
        self.slot(id).is_some_and(|slot| slot.unit.is_none())
    }

    /// Ends a script that ran once, unless it has tasks left.
    pub(crate) fn drop_if_idle(&mut self, id: UnitId) {
        if self.unit(id).is_some_and(|unit| !unit.is_tracked() && !unit.has_running_tasks()) {
            self.remove_unit(id);
        }
    }

    pub(crate) fn outdate(&mut self, id: UnitId) {
        let Some(slot) = self.slot_mut(id) else { return };
        slot.is_outdated = true;
        if slot.unit.is_none() {
            self.queue.push_back(id);
        }
    }

    pub(crate) fn next_change(&mut self) {
        self.changes = self.changes.wrapping_add(1);
    }

    /// How many claims of the unit hold an entity. None unless it made it.
    #[inline]
    pub(crate) fn holds(&self, entity: Entity, unit: UnitId) -> Option<u32> {
        self.units[usize::from(entity.is_local())].holds(entity, unit)
    }

    pub(crate) fn is_held(&self, entity: Entity) -> bool {
        self.units[usize::from(entity.is_local())].is_held(entity)
    }

    /// Adds a hold if the unit made the entity, or `takes_over`. Returns whether it did.
    #[inline]
    pub(crate) fn hold(&mut self, entity: Entity, unit: UnitId, takes_over: bool) -> bool {
        let Some(holds) = self.holds(entity, unit).or(takes_over.then_some(0)) else {
            return false;
        };
        self.units[usize::from(entity.is_local())].set_holds(entity, unit, holds + 1);
        true
    }

    /// Drops a hold, and returns whether that was the last.
    pub(crate) fn let_go(&mut self, entity: Entity, unit: UnitId) -> bool {
        let Some(holds @ 1..) = self.holds(entity, unit) else { return false };
        self.units[usize::from(entity.is_local())].set_holds(entity, unit, holds - 1);
        holds == 1
    }

    /// Wakes the statements that read this. A restore wakes only those of local units.
    pub(crate) fn notify(&mut self, entity: Entity, id: Id, sense: Sense, is_restore: bool) {
        let first = (entity, id, sense, UnitId::default(), SiteId { index: 0, stamp: 0 });
        let readers =
            self.readers.range(first..).take_while(|r| (r.0, r.1, r.2) == (entity, id, sense));
        for &(.., unit, site) in readers.filter(|reader| reader.3.is_local || !is_restore) {
            let Some(slot) = self.units[usize::from(unit.is_local)].slot_mut(unit) else {
                continue;
            };
            if slot.woken.is_empty() {
                self.queue.push_back(unit);
            }
            slot.woken.push(site);
            self.revision += 1;
        }
    }
}

/// Counts the holds on each entity anew, from the claims.
pub(crate) fn recount_holds(world: &mut World) {
    let Some(runtime) = world.state::<Runtime>() else { return };
    let units = runtime.units.iter().flat_map(Units::iter);
    let holds: Vec<_> = units
        .flat_map(|unit| unit.claims_under(0).map(|claim| (claim, unit.id)))
        .filter(|(claim, _)| claim.holds_entity() && world.is_alive(claim.entity))
        .map(|(claim, unit)| (claim.entity, unit))
        .collect();
    let runtime = Runtime::of(world);
    runtime.revision += 1;
    runtime.units.iter_mut().for_each(Units::forget_makers);
    holds.into_iter().for_each(|(entity, unit)| _ = runtime.hold(entity, unit, true));
}

/// Gives the open session a fresh budget.
pub(crate) fn refill(world: &mut World) {
    let runtime = Runtime::of(world);
    runtime.meter.refill(runtime.budget);
}

/// Runs something with a unit out of the runtime. None if it is gone, or running already.
pub(crate) fn with_unit<T>(
    world: &mut World,
    id: UnitId,
    run: impl FnOnce(&mut World, &mut Unit) -> T,
) -> Option<T> {
    let runtime = Runtime::of(world);
    let mut unit = runtime.slot_mut(id)?.unit.take()?;
    runtime.running += 1;
    let result = catch_unwind(AssertUnwindSafe(|| run(world, Arc::make_mut(&mut unit))));
    let runtime = Runtime::of(world);
    runtime.running -= 1;
    if let Some(slot) = runtime.slot_mut(id) {
        slot.unit = Some(unit);
        if slot.is_outdated || !slot.woken.is_empty() {
            runtime.queue.push_back(id);
        }
    }
    Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
}
