//! The state that scripts keep in a world, and the loop that keeps them in step with their inputs.
//!
//! Observers only note what is out of date. A unit is taken out of the runtime while it runs, so
//! nothing here is borrowed across an operation on the world, which may well lead back here.

use std::collections::{BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use motes_core::builtin::WILDCARD;
use motes_core::{Entity, Event, Id, On, Result, World};

use crate::budget::{Budget, Meter};
use crate::fault::{At, Fault, Outcome};
use crate::managed::{self, Managed};
use crate::run::{self, Futures, Owner, Sense, SiteId, Unit};

pub(crate) type Reader = dyn Fn(&str) -> std::io::Result<Vec<u8>> + Send + Sync;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UnitId {
    index: u32,
    /// Tells the uses of an index apart. No unit has 0.
    serial: u32,
}

#[derive(Default)]
pub(crate) struct Runtime {
    pub(crate) is_imported: bool,
    /// The id of each piece of documentation.
    pub(crate) docs: [Id; 6],
    pub(crate) budget: Budget,
    pub(crate) reader: Option<Arc<Reader>>,
    meter: Arc<Meter>,
    /// How many sessions are open, one inside the other.
    sessions: u32,
    /// Counts the changes that came from outside.
    pub(crate) changes: u32,
    slots: Vec<Slot>,
    free_slots: Vec<u32>,
    serial: u32,
    /// The units that have woken sites.
    queue: VecDeque<UnitId>,
    pub(crate) readers: BTreeSet<(Entity, Id, Sense, UnitId, SiteId)>,
    watched: HashSet<Id>,
    watched_templates: HashSet<Entity>,
    pub(crate) instances: HashMap<(Entity, Entity), UnitId>,
    pub(crate) template_errors: HashMap<Entity, String>,
    pub(crate) managed: Managed,
    pub(crate) made: Made,
    pub(crate) futures: Futures,
    /// The fault behind the error that a template's job has just returned.
    pub(crate) nested: Option<Fault>,
}

#[derive(Default)]
struct Slot {
    serial: u32,
    owner: Owner,
    /// None while it runs.
    unit: Option<Box<Unit>>,
    woken: Vec<SiteId>,
    /// Its instance's components may have changed, or its script is gone.
    is_outdated: bool,
}

/// For each entity that a tracked unit created: that unit, and how many of its claims hold it.
#[derive(Default)]
pub(crate) struct Made([Vec<(u32, u32, u32)>; 2]);

impl Made {
    #[inline]
    fn entry(&mut self, entity: Entity, grow: bool) -> Option<&mut (u32, u32, u32)> {
        let all = &mut self.0[usize::from(entity.is_local())];
        let index = (entity.index() & (u32::MAX >> 2)) as usize;
        if grow && index >= all.len() {
            all.resize(index + 1, (0, 0, 0));
        }
        all.get_mut(index)
    }

    /// Adds a hold if the unit made the entity, and returns whether it did.
    #[inline]
    pub(crate) fn hold(&mut self, entity: Entity, unit: UnitId, is_new: bool) -> bool {
        let Some(entry) = self.entry(entity, is_new) else { return false };
        if is_new {
            *entry = (entity.generation(), unit.serial, 0);
        }
        let is_own = (entry.0, entry.1) == (entity.generation(), unit.serial);
        entry.2 += u32::from(is_own);
        is_own
    }

    /// Drops a hold, and returns whether that was the last.
    pub(crate) fn let_go(&mut self, entity: Entity, unit: UnitId) -> bool {
        match self.entry(entity, false) {
            Some(entry)
                if (entry.0, entry.1) == (entity.generation(), unit.serial) && entry.2 > 0 =>
            {
                entry.2 -= 1;
                entry.2 == 0
            }
            _ => false,
        }
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn of(world: &mut World) -> &mut Self {
        world.state_mut()
    }

    pub(crate) fn add_unit(&mut self, owner: Owner) -> UnitId {
        let index = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        self.serial = self.serial.wrapping_add(1).max(1);
        let id = UnitId { index, serial: self.serial };
        let unit = Some(Box::new(Unit::new(id, owner)));
        self.slots[index as usize] = Slot { serial: id.serial, owner, unit, ..Slot::default() };
        if let Owner::Instance { entity, template } = owner {
            self.instances.insert((entity, template), id);
        }
        id
    }

    /// A unit for a lone expression. It is never woken, so it needs no slot.
    pub(crate) fn passing_unit(&mut self) -> Unit {
        self.serial = self.serial.wrapping_add(1).max(1);
        Unit::new(UnitId { index: u32::MAX, serial: self.serial }, Owner::Expression)
    }

    fn remove_unit(&mut self, id: UnitId) {
        let Some(slot) = self.slot(id).map(std::mem::take) else { return };
        if let Owner::Instance { entity, template } = slot.owner {
            self.instances.remove(&(entity, template));
        }
        self.free_slots.push(id.index);
    }

    fn slot(&mut self, id: UnitId) -> Option<&mut Slot> {
        self.slots.get_mut(id.index as usize).filter(|slot| slot.serial == id.serial)
    }

    pub(crate) fn unit(&self, id: UnitId) -> Option<&Unit> {
        self.slots.get(id.index as usize).filter(|slot| slot.serial == id.serial)?.unit.as_deref()
    }

    pub(crate) fn is_busy(&mut self, id: UnitId) -> bool {
        self.slot(id).is_some_and(|slot| slot.unit.is_none())
    }

    /// Ends a script that ran once, unless it has tasks left.
    pub(crate) fn drop_if_idle(&mut self, id: UnitId) {
        if self.unit(id).is_some_and(|unit| !unit.is_tracked() && !unit.has_running_tasks()) {
            self.remove_unit(id);
        }
    }

    pub(crate) fn outdate(&mut self, id: UnitId) {
        let Some(slot) = self.slot(id) else { return };
        slot.is_outdated = true;
        if slot.unit.is_none() {
            self.queue.push_back(id);
        }
    }

    pub(crate) fn next_change(&mut self) {
        self.changes = self.changes.wrapping_add(1);
    }

    /// Wakes the statements that read this, and returns whether a job should see to them.
    fn notify(&mut self, entity: Entity, id: Id, sense: Sense) -> bool {
        let first = (entity, id, sense, UnitId::default(), SiteId { index: 0, stamp: 0 });
        for &(.., unit, site) in
            self.readers.range(first..).take_while(|r| (r.0, r.1, r.2) == (entity, id, sense))
        {
            let Some(slot) = self.slots.get_mut(unit.index as usize) else { continue };
            if slot.woken.is_empty() {
                self.queue.push_back(unit);
            }
            slot.woken.push(site);
        }
        self.sessions == 0 && (!self.queue.is_empty() || self.managed.waits_for(entity, id))
    }
}

/// Runs something that may set off scripts. The outermost session has a fresh budget, and ends
/// only when all has settled.
pub(crate) fn session<T>(world: &mut World, run: impl FnOnce(&mut World, &Meter) -> T) -> T {
    let runtime = Runtime::of(world);
    let (meter, is_outermost) = (runtime.meter.clone(), runtime.sessions == 0);
    if is_outermost {
        meter.refill(runtime.budget);
        meter.surface();
        runtime.next_change();
    }
    runtime.sessions += 1;
    let result = catch_unwind(AssertUnwindSafe(|| {
        let result = run(world, &meter);
        if is_outermost {
            settle(world, &meter);
            while managed::retry_waiting(world, &meter) {
                settle(world, &meter);
            }
        }
        result
    }));
    Runtime::of(world).sessions -= 1;
    result.unwrap_or_else(|panic| resume_unwind(panic))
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
    let mut unit = Runtime::of(world).slot(id)?.unit.take()?;
    let result = catch_unwind(AssertUnwindSafe(|| run(world, &mut unit)));
    let runtime = Runtime::of(world);
    if let Some(slot) = runtime.slot(id) {
        slot.unit = Some(unit);
        if slot.is_outdated || !slot.woken.is_empty() {
            runtime.queue.push_back(id);
        }
    }
    Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Updates every unit whose inputs have changed, and those that this changes in turn.
pub(crate) fn settle(world: &mut World, meter: &Meter) {
    while let Some(id) = Runtime::of(world).queue.pop_front() {
        update_and_report(world, meter, id);
    }
}

pub(crate) fn update_and_report(world: &mut World, meter: &Meter, id: UnitId) {
    if let Err(fault) = update(world, meter, id) {
        world.report(fault.to_error());
    }
}

/// Brings one unit up to date, and stores the error if that fails.
pub(crate) fn update(world: &mut World, meter: &Meter, id: UnitId) -> Outcome<()> {
    let Some(slot) = Runtime::of(world).slot(id).filter(|slot| slot.unit.is_some()) else {
        return Ok(());
    };
    let (is_outdated, woken, owner) =
        (std::mem::take(&mut slot.is_outdated), std::mem::take(&mut slot.woken), slot.owner);
    if !is_outdated && woken.is_empty() {
        return Ok(());
    }
    let updated = with_unit(world, id, |world, unit| {
        woken.into_iter().for_each(|site| unit.wake(site));
        match owner {
            Owner::Script(script) if !managed::is_script(world, script, id) => {
                unit.retire(world);
                (Ok(()), true)
            }
            _ => match run::update_instance(world, meter, unit) {
                Ok(true) => (unit.run_dirty(world, meter), false),
                Ok(false) => (run::drop_instance(world, unit).at(Default::default()), true),
                Err(fault) => (Err(fault), false),
            },
        }
    });
    let Some((outcome, is_over)) = updated else { return Ok(()) };
    if is_over {
        Runtime::of(world).remove_unit(id);
    } else if outcome.is_err() || Runtime::of(world).unit(id).is_some_and(|unit| !unit.has_failed())
    {
        store_error(world, owner, outcome.as_ref().err());
    }
    outcome
}

fn store_error(world: &mut World, owner: Owner, fault: Option<&Fault>) {
    match (owner, fault) {
        (Owner::Script(script), _) => managed::store_update_error(world, script, fault),
        (Owner::Instance { template, .. }, Some(fault)) => {
            Runtime::of(world).template_errors.insert(template, fault.to_error().to_string());
        }
        (Owner::Instance { template, .. }, None) => {
            _ = Runtime::of(world).template_errors.remove(&template)
        }
        (Owner::Nobody | Owner::Expression, _) => {}
    }
}

/// Stores and reports the failure of a task.
pub(crate) fn report(world: &mut World, id: UnitId, fault: &Fault) {
    if let Some(owner) = Runtime::of(world).slot(id).map(|slot| slot.owner) {
        store_error(world, owner, Some(fault));
    }
    world.report(fault.to_error());
}

fn settle_later(event: &mut Event<'_>) {
    event.commands().run(|world| {
        session(world, |_, _| ());
        Ok(())
    });
}

/// Makes sure that changes of an id are noticed.
pub(crate) fn watch(world: &mut World, id: Id) -> Result<()> {
    let pattern = if id.is_pair() { Id::pair(id.first(), WILDCARD) } else { id };
    if !world.is_alive(id.first()) || !Runtime::of(world).watched.insert(pattern) {
        return Ok(());
    }
    let observer = world.observer(On::Set, pattern).on(On::Add).on(On::Remove).including_hidden();
    let observed = observer.run(|event| {
        let (entity, id) = (event.entity(), event.id());
        let sense = if event.kind() == On::Set { Sense::Value } else { Sense::Presence };
        // A component that `add` brings has a value too, which a failed statement may be waiting for.
        let is_added = event.kind() == On::Add;
        let runtime = event.state_mut::<Runtime>();
        if runtime.notify(entity, id, sense)
            | (is_added && runtime.notify(entity, id, Sense::Value))
        {
            settle_later(event);
        }
    });
    observed.map(drop)
}

/// Makes whoever gets, changes or loses a template's components an instance that follows them.
pub(crate) fn watch_template(
    world: &mut World,
    template: Entity,
    muts: Option<Entity>,
) -> Result<()> {
    for component in [template].into_iter().chain(muts) {
        if !Runtime::of(world).watched_templates.insert(component) {
            continue;
        }
        let observer =
            world.observer(On::Set, component).on(On::Add).on(On::Remove).including_hidden();
        observer.run(move |event| {
            let entity = event.entity();
            event.commands().run(move |world| run::sync_instance(world, entity, template));
        })?;
    }
    Ok(())
}

/// Lets a script's unit go when the script does.
pub(crate) fn watch_scripts(world: &mut World, component: Entity) -> Result<()> {
    let observer = world.observer(On::Remove, component).including_hidden().run(|event| {
        let script = event.entity();
        let runtime = event.state_mut::<Runtime>();
        if let Some(unit) = runtime.managed.forget(script) {
            runtime.outdate(unit);
            runtime.queue.push_back(unit);
            settle_later(event);
        }
    })?;
    world.make_permanent(observer)
}
