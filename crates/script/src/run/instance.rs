//! Instances of templates.

use std::sync::Arc;

use motes_core::builtin::PREFAB;
use motes_core::{Entity, Result, Value, World};
use motes_syntax::Span;

use super::Runner;
use super::session::{self, session};
use crate::budget::Meter;
use crate::definitions::{Closure, Template};
use crate::fault::{At, Outcome};
use crate::program::Place;
use crate::runtime::{self, Runtime};
use crate::unit::{Body, Owner, Unit};
use crate::val::Val;

/// What an instance costs in steps, bytes and depth.
const COST: (u64, usize, u64) = (24, 640, 8);

/// Brings an instance in step with its component: starts, updates or ends it.
pub(crate) fn sync_instance(world: &mut World, entity: Entity, template: Entity) -> Result<()> {
    let is_instance = world.owns(entity, template) && !world.owns(entity, PREFAB);
    let is_local = runtime::is_outside(world, entity);
    let runtime = Runtime::of(world);
    let unit = match runtime.instances.get(&(entity, template)) {
        Some(&unit) => unit,
        None if is_instance => runtime.add_unit(Owner::Instance { entity, template }, is_local),
        None => return Ok(()),
    };
    runtime.outdate(unit);
    session(world, |world, meter| session::update(world, meter, unit)).map_err(|fault| {
        let error = fault.to_error();
        Runtime::of(world).nested = Some(fault);
        error
    })
}

/// Takes the instance's new props, muts or template. False if it is no instance any more.
pub(crate) fn update_instance(world: &mut World, meter: &Meter, unit: &mut Unit) -> Outcome<bool> {
    let Owner::Instance { entity, template } = unit.owner else { return Ok(true) };
    let closure = world.get::<Template>(template).filter(|_| world.owns(entity, template));
    let Some(closure) = closure.map(|template| template.0.clone()) else { return Ok(false) };
    let located = |fault: crate::fault::Fault| fault.locate(&closure.code.code.source);
    let span = closure.code.code.span;
    let is_current = unit.closure().is_some_and(|own| Arc::ptr_eq(own, &closure));
    if is_current {
        let changed =
            unit.take_members(world, entity, template, &closure).at(span).map_err(located)?;
        if !(unit.has_failed_whole() && (changed || unit.is_dirty())) {
            return Ok(true);
        }
    }
    let rebuild = || {
        meter.steps(COST.0, span)?;
        meter.bytes(COST.1, span)?;
        unit.rebuild(world, meter, entity, template, &closure)
    };
    meter.nested(COST.2, span, rebuild).map(|()| true).map_err(located)
}

/// Removes what an instance's body made.
pub(crate) fn drop_instance(world: &mut World, unit: &mut Unit) -> Result<()> {
    let muts = unit.closure().and_then(|closure| closure.muts);
    let released = unit.release_all(world);
    match (unit.owner, muts) {
        (Owner::Instance { entity, .. }, Some(muts)) if world.owns(entity, muts) => {
            released.and(world.remove(entity, muts))
        }
        _ => released,
    }
}

impl Unit {
    /// Runs the bodies of the chain in full.
    fn rebuild(
        &mut self,
        world: &mut World,
        meter: &Meter,
        entity: Entity,
        template: Entity,
        closure: &Arc<Closure>,
    ) -> Outcome<()> {
        let span = closure.code.code.span;
        let old_muts =
            self.closure().and_then(|old| old.muts).filter(|&muts| Some(muts) != closure.muts);
        let old = self.begin(world).at(span)?;
        self.push_chain(closure, entity);
        let outcome = self.run_layers(world, meter, entity, template, closure);
        if outcome.is_err() {
            self.abandon(world, old);
            self.fail_whole();
            return outcome;
        }
        self.finish(world, old).at(span)?;
        old_muts
            .filter(|&muts| world.owns(entity, muts))
            .map_or(Ok(()), |muts| world.remove(entity, muts).at(span))
    }

    fn run_layers(
        &mut self,
        world: &mut World,
        meter: &Meter,
        entity: Entity,
        template: Entity,
        closure: &Closure,
    ) -> Outcome<()> {
        let span = closure.code.code.span;
        self.take_members(world, entity, template, closure).at(span)?;
        if let Some(muts) = closure.muts.filter(|&muts| !world.owns(entity, muts)) {
            self.start_muts(world, meter, entity, muts, span)?;
        }
        for index in 0..self.layers.len() {
            let body = self.layers[index].body.clone();
            let Some((code, captures)) = body.parts() else { continue };
            let mut runner = Runner::of_layer(world, self, meter, index, (code, captures));
            runner
                .run(code, 0, code.stmts.len() as u32)
                .map_err(|fault| fault.locate(&code.source))?;
        }
        Ok(())
    }

    /// Copies the props and muts into each layer's variables. Returns whether any changed.
    fn take_members(
        &mut self,
        world: &World,
        entity: Entity,
        template: Entity,
        closure: &Closure,
    ) -> Result<bool> {
        let mut changed = false;
        for (component, is_mut) in [(Some(template), false), (closure.muts, true)] {
            let Some(value) = component.and_then(|id| world.get_value(entity, id)) else {
                continue;
            };
            for (index, (_, member)) in value.members().enumerate() {
                changed |= self.share(is_mut, index, &Val::read(member)?);
            }
        }
        Ok(changed)
    }

    /// Gives a prop or mut to the layers that have it.
    fn share(&mut self, is_mut: bool, member: usize, value: &Val) -> bool {
        let mut changed = false;
        for index in 0..self.layers.len() {
            let (Body::Template(layer), frame) =
                (&self.layers[index].body, self.layers[index].frame)
            else {
                continue;
            };
            let places = if is_mut { &layer.code.muts } else { &layer.code.props };
            if let Some(&Place { slot, .. }) = places.get(member) {
                changed |= self.update_variable(frame, slot, value.clone());
            }
        }
        changed
    }

    /// Gives the instance its muts, before any body runs and may look for them.
    fn start_muts(
        &mut self,
        world: &mut World,
        meter: &Meter,
        entity: Entity,
        muts: Entity,
        span: Span,
    ) -> Outcome<()> {
        let Some(ty) = world.type_of(muts) else { return Ok(()) };
        let mut value = Value::default_of(ty).at(span)?;
        for index in 0..self.layers.len() {
            let Body::Template(layer) = self.layers[index].body.clone() else { continue };
            let (code, first) =
                (&layer.code.code, layer.code.muts.len() - layer.code.initial.len());
            for (member, initial) in (first..).zip(&layer.code.initial) {
                let mut runner =
                    Runner::of_layer(world, self, meter, index, (code, &layer.captures));
                // Without its code it can't create entities, and a constant that fails stays unset.
                (runner.site, runner.code) = (None, None);
                initial.constants.iter().for_each(|&stmt| drop(runner.execute(code, stmt)));
                let first_value =
                    runner.eval(&initial.value).map_err(|fault| fault.locate(&code.source))?;
                value
                    .as_mut()
                    .member_at(member)
                    .and_then(|mut to| first_value.write(&mut to))
                    .at(span)?;
                self.share(true, member, &first_value);
            }
        }
        world.set_value(entity, muts, value).at(span)
    }
}
