//! The loop that keeps units in step with their inputs.
//!
//! Observers only note what is out of date. A unit is taken out of the runtime while it runs, so
//! nothing there is borrowed across an operation on the world, which may well lead back here.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use motes_core::World;

use super::instance::{drop_instance, update_instance};
use crate::budget::Meter;
use crate::fault::{At, Fault, Outcome};
use crate::runtime::{Runtime, scripts, with_unit};
use crate::unit::{Owner, UnitId};

/// Runs something that may set off scripts. The outermost session has a fresh budget, and ends
/// only when all has settled.
pub(crate) fn session<T>(world: &mut World, run: impl FnOnce(&mut World, &Meter) -> T) -> T {
    let tables = world.table_count();
    let runtime = Runtime::of(world);
    let (meter, is_outermost) = (runtime.meter.clone(), runtime.sessions == 0);
    if is_outermost {
        meter.refill(runtime.budget);
        meter.start(tables);
        runtime.next_change();
    }
    runtime.sessions += 1;
    let result = catch_unwind(AssertUnwindSafe(|| {
        let result = run(world, &meter);
        if is_outermost {
            settle(world, &meter);
            let retry = Runtime::of(world).retry_waiting;
            while retry.is_some_and(|retry| retry(world, &meter)) {
                settle(world, &meter);
            }
        }
        result
    }));
    Runtime::of(world).sessions -= 1;
    if is_outermost && std::mem::take(&mut Runtime::of(world).is_redefined) {
        world.redefine(|_| ());
    }
    result.unwrap_or_else(|panic| resume_unwind(panic))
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
    let Some(slot) = Runtime::of(world).slot_mut(id).filter(|slot| slot.unit.is_some()) else {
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
            Owner::Script(script) if !scripts::is_script(world, script, id) => {
                unit.retire(world);
                (Ok(()), true)
            }
            _ => match update_instance(world, meter, unit) {
                Ok(true) => (unit.run_dirty(world, meter), false),
                Ok(false) => (drop_instance(world, unit).at(Default::default()), true),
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
        (Owner::Script(script), _) => scripts::store_update_error(world, script, fault),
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
