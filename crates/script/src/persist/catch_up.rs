//! Bringing units in step with a world that a load has put together from two sources.

use std::sync::Arc;

use motes_core::World;

use crate::run;
use crate::runtime::{self, Lag, Runtime};

/// Has each lagging unit read its inputs again, and take back the leftovers that it doesn't declare.
pub(crate) fn catch_up(world: &mut World) {
    if Runtime::of(world).lagging.is_empty() {
        return;
    }
    let mut lagging = Arc::unwrap_or_clone(std::mem::take(&mut Runtime::of(world).lagging));
    run::session(world, |world, meter| {
        for Lag { unit, leftovers } in &mut lagging {
            leftovers.retain(|claim| world.is_alive(claim.entity));
            let runtime = Runtime::of(world);
            leftovers.retain(|claim| {
                !claim.holds_entity()
                    || runtime.hold(claim.entity, *unit, !runtime.is_held(claim.entity))
            });
        }
        for Lag { unit: id, leftovers } in lagging {
            runtime::with_unit(world, id, |_, unit| {
                let sites: Vec<_> = unit.world_inputs().map(|input| input.3).collect();
                sites.into_iter().for_each(|site| unit.wake(site));
            });
            Runtime::of(world).outdate(id);
            run::update_and_report(world, meter, id);
            let released = runtime::with_unit(world, id, |w, unit| unit.release(w, leftovers, 0));
            released.and_then(Result::err).into_iter().for_each(|error| world.report(error));
        }
    });
}
