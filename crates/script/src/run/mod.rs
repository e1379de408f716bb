//! The evaluator: runs a checked program, and records what each statement read and owns.

mod arithmetic;
mod call;
mod claims;
mod component;
mod define;
mod eval;
mod inherit;
mod instance;
mod release;
mod session;
mod sites;
mod statement;
mod task;
mod text;
mod watch;

use motes_core::{Kind, Primitive, Type, World};
use motes_syntax::Span;

pub(crate) use self::session::{session, update_and_report};
pub(crate) use self::task::step_tasks;
pub(crate) use self::watch::{watch, watch_scripts};
use crate::Function;
use crate::budget::Meter;
use crate::fault::{At, Outcome};
use crate::program::{Code, Place};
use crate::runtime::Runtime;
use crate::unit::Unit;
use crate::val::Val;

/// What an operation on the world costs in steps.
const EFFECT: u64 = 8;

/// One body that is running, in one of its frames.
pub(crate) struct Runner<'r> {
    world: &'r mut World,
    unit: &'r mut Unit,
    meter: &'r Meter,
    /// None for a lone expression.
    code: Option<&'r Code>,
    captures: &'r [Val],
    function: Option<&'r Function>,
    layer: u16,
    frame: u32,
    /// The record that takes what is read and owned. None if nothing is recorded.
    site: Option<u32>,
}

/// Converts a value for which the checker has found that its type allows it.
#[inline]
pub(crate) fn convert(
    world: &World,
    value: Val,
    from: &Type,
    to: &Type,
    span: Span,
) -> Outcome<Val> {
    match (&value, to.kind()) {
        _ if from == to => return Ok(value),
        (Val::Int(_) | Val::Float(_), Kind::Primitive(Primitive::F64)) => {
            return Ok(Val::Float(value.float()));
        }
        (&Val::Float(number), Kind::Primitive(Primitive::F32)) => {
            return Ok(Val::Float((number as f32).into()));
        }
        (&Val::Int(number @ -0xff_ffff..=0xff_ffff), Kind::Primitive(Primitive::F32)) => {
            return Ok(Val::Float((number as i32).into()));
        }
        (Val::Int(number), Kind::Primitive(to))
            if to.integer_range().is_some_and(|r| r.contains(number)) =>
        {
            return Ok(value);
        }
        _ => {}
    }
    let converted = match value.data() {
        Some(data) => motes_reflect::convert(world, data, to),
        None => value
            .into_value(from)
            .and_then(|value| motes_reflect::convert(world, value.as_ref(), to)),
    };
    converted.map(Val::take).at(span)
}

impl<'r> Runner<'r> {
    /// For expressions that read no variables.
    #[inline]
    pub(crate) fn new(world: &'r mut World, unit: &'r mut Unit, meter: &'r Meter) -> Self {
        Self {
            world,
            unit,
            meter,
            code: None,
            captures: &[],
            function: None,
            layer: 0,
            frame: 0,
            site: None,
        }
    }

    /// For one of a unit's layers, in its own frame.
    pub(crate) fn of_layer(
        world: &'r mut World,
        unit: &'r mut Unit,
        meter: &'r Meter,
        layer: usize,
        (code, captures): (&'r Code, &'r [Val]),
    ) -> Self {
        let (frame, site) = (unit.layers[layer].frame, unit.is_tracked().then_some(0));
        Self {
            code: Some(code),
            captures,
            layer: layer as u16,
            frame,
            site,
            ..Self::new(world, unit, meter)
        }
    }

    #[inline]
    fn slot(&mut self, place: Place) -> &mut Val {
        let frame = self.unit.frames.at_level(self.frame, place.level);
        self.unit.frames.slot(frame, place.slot)
    }

    /// Gives the error of an operation on the world its place. One that comes from a template
    /// which the operation set off keeps its own, and gets this one as a note.
    #[inline(always)]
    fn effect<T>(&mut self, result: motes_core::Result<T>, span: Span) -> Outcome<T> {
        let Err(error) = &result else { return result.at(span) };
        match Runtime::of(self.world).nested.take().filter(|fault| fault.to_error() == *error) {
            Some(fault) => Err(fault.via(self.code.map(|c| &c.source), span, "in this instance")),
            None => result.at(span),
        }
    }
}
