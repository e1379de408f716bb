//! A copy of all that play changes in the runtime. It shares what has not changed since the last.

use std::collections::BTreeMap;
use std::sync::Arc;

use motes_core::persist::{Plain, Reading, State};
use motes_core::{Entity, Error, ErrorKind, Result, Type, World};

use super::{values, variables};
use crate::definitions::{Capturing, Template};
use crate::fault::Missing;
use crate::future::{Future, Settlement};
use crate::generator::{Generator, Positions};
use crate::program::function::Body;
use crate::runtime::scripts::{self, Standing};
use crate::runtime::{self, Lag, Runtime, Units};
use crate::unit::{Owner, Sense, Unit, UnitId};
use crate::{Function, Script, run};

#[derive(Default)]
pub(super) struct Records {
    pub(super) units: Units,
    /// Each managed script, with its stored error.
    pub(super) scripts: Vec<(Entity, Standing, Option<String>)>,
    pub(super) capturing: Arc<BTreeMap<Entity, Capturing>>,
    pub(super) future_count: u64,
    pub(super) settled: BTreeMap<Future, Settlement>,
    pub(super) ready: Vec<UnitId>,
    pub(super) queue: Vec<UnitId>,
    pub(super) positions: Positions,
    pub(super) holders: Vec<Holder>,
    pub(super) lagging: Arc<Vec<Lag>>,
    pub(super) variable_types: Vec<(String, Type)>,
    /// It comes from a save, whose values have yet to be given their generators.
    pub(super) is_loaded: bool,
}

/// An entity, one of its components, and the generators in that.
pub(super) type Holder = (Entity, Entity, Vec<Arc<Generator>>);

impl State for Records {
    const NAME: &'static str = "motes.script.records";

    fn revision(world: &World) -> Option<u64> {
        let runtime = world.state::<Runtime>()?;
        // Anyone can change the components that hold generators.
        let is_held = runtime.random_components.iter().any(|&id| world.count(id) > 0);
        (!is_held && runtime.running == 0).then_some(runtime.revision)
    }

    fn capture(&mut self, world: &World) -> Result<()> {
        self.check(world)?;
        let Some(runtime) = world.state::<Runtime>() else { return Ok(()) };
        let scripts = runtime.managed.standings().map(|(script, standing)| {
            let error = world.get::<Script>(script).and_then(Script::error);
            (script, standing.clone(), error.map(str::to_owned))
        });
        let settled = runtime.futures.settled.iter().filter(|(future, _)| !future.is_local());
        *self = Self {
            units: runtime.units[0].clone(),
            scripts: scripts.collect(),
            capturing: runtime.capturing.clone(),
            future_count: runtime.futures.counts[0],
            settled: settled.map(|(&future, settlement)| (future, settlement.clone())).collect(),
            ready: runtime.futures.ready.iter().copied().filter(|id| !id.is_local).collect(),
            queue: runtime.queue.iter().copied().filter(|id| !id.is_local).collect(),
            positions: runtime.generators.positions(),
            holders: values::holders(world, &runtime.random_components),
            lagging: runtime.lagging.clone(),
            variable_types: Vec::new(),
            is_loaded: false,
        };
        Ok(())
    }

    fn check(&self, world: &World) -> Result<()> {
        if world.state::<Runtime>().is_some_and(|runtime| runtime.running > 0) {
            let message = "the world can't be copied or restored while a script runs";
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        Ok(())
    }

    fn restore(&self, world: &mut World) {
        let runtime = Runtime::of(world);
        runtime.revision += 1;
        let old = std::mem::replace(&mut runtime.units[0], self.units.clone());
        old.unlike(&self.units).for_each(|unit| unlist(runtime, unit));
        runtime.futures.counts[0] = self.future_count;
        runtime.futures.settled.retain(|future, _| future.is_local());
        runtime.futures.settled.extend(self.settled.clone());
        let queues = [(&mut runtime.futures.ready, &self.ready), (&mut runtime.queue, &self.queue)];
        for (queue, then) in queues {
            queue.retain(|id| id.is_local);
            queue.extend(then);
        }
        runtime.generators.go_back(&self.positions);
        runtime.lagging = self.lagging.clone();
        runtime.variable_types.clone_from(&self.variable_types);
        self.units.unlike(&old).for_each(|unit| list(world, unit));
        for (script, standing, error) in &self.scripts {
            let fixed = |units: &Units| units.get(standing.unit)?.fixed.as_ref().map(Arc::as_ptr);
            Runtime::of(world).managed.revision += u64::from(fixed(&old) != fixed(&self.units));
            go_back(world, *script, standing, error.as_deref());
        }
        if !Arc::ptr_eq(&Runtime::of(world).capturing, &self.capturing) {
            self.capturing.iter().for_each(|(&entity, then)| restore_captures(world, entity, then));
        }
        if self.is_loaded {
            self.holders.iter().for_each(|holder| values::give_generators(world, holder));
            runtime::recount_holds(world);
        }
    }

    fn write(&self, world: &World) -> Result<Plain> {
        super::write::records(self, world)
    }

    fn read(plain: &Plain, reading: &mut Reading<'_>) -> Result<Self> {
        super::read::records(plain, reading)
    }

    fn reconcile(world: &mut World) -> Result<()> {
        let retyped = variables::retype(world);
        super::catch_up(world);
        retyped
    }
}

/// Enters a unit in the runtime's indices.
fn list(world: &mut World, unit: &Unit) {
    for (entity, id, sense, site) in unit.world_inputs() {
        // Only a damaged save has an id that can't be watched.
        _ = run::watch(world, id, sense);
        Runtime::of(world).readers.insert((entity, id, sense, unit.id, site));
    }
    let runtime = Runtime::of(world);
    unit.waits().for_each(|wait| runtime.futures.list(unit.id, wait));
    if let Owner::Instance { entity, template } = unit.owner {
        runtime.instances.insert((entity, template), unit.id);
    }
}

fn unlist(runtime: &mut Runtime, unit: &Unit) {
    for (entity, id, sense, site) in unit.world_inputs() {
        runtime.readers.remove(&(entity, id, sense, unit.id, site));
    }
    unit.waits().for_each(|wait| _ = runtime.futures.end(wait));
    if let Owner::Instance { entity, template } = unit.owner {
        runtime.instances.remove(&(entity, template));
    }
}

/// Gives a definition the values that it had, unless it has other code by now.
fn restore_captures(world: &mut World, entity: Entity, then: &Capturing) {
    let restored = match then {
        Capturing::Template(closure) => world
            .get_mut::<Template>(entity)
            .filter(|now| Arc::ptr_eq(&now.0.code, &closure.code))
            .map(|now| now.0 = closure.clone()),
        Capturing::Function(code, captures) => world
            .get_mut::<Function>(entity)
            .filter(|now| matches!(now.body(), Body::Script(own, _) if Arc::ptr_eq(own, code)))
            .map(|now| *now = Function::scripted(code.clone(), captures.clone())),
    };
    if restored.is_some() {
        Arc::make_mut(&mut Runtime::of(world).capturing).insert(entity, then.clone());
    }
}

/// Takes a script back to an earlier moment, without any event.
fn go_back(world: &mut World, script: Entity, standing: &Standing, error: Option<&str>) {
    if let Some(Missing::Component(_, id)) = standing.missing {
        _ = run::watch(world, id, Sense::Value);
    }
    scripts::state(world, script).into_iter().for_each(|state| state.standing = standing.clone());
    if world.get::<Script>(script).is_some_and(|own| own.error() != error) {
        world.get_mut::<Script>(script).into_iter().for_each(|own| own.error = error.into());
    }
}
