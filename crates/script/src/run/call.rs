//! Calling functions.

use motes_core::{Entity, Type, Value};
use motes_syntax::Span;

use super::{Runner, convert};
use crate::fault::{At, Outcome, fail};
use crate::program::function::Body;
use crate::program::{self, Callee, FunctionCode};
use crate::unit::Sense;
use crate::val::Val;
use crate::{Call, Function};

impl Runner<'_> {
    pub(super) fn call(&mut self, call: &program::Call, span: Span) -> Outcome<Val> {
        let function = self.callee(call, span)?;
        if let Body::Script(code, captures) = function.body() {
            let arguments = call.arguments.iter().map(|(argument, _)| self.eval(argument));
            let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
            return self.call_script(&function, code, captures, arguments, span);
        }
        self.call_native(&function, call, span)
    }

    pub(super) fn callee(&mut self, call: &program::Call, span: Span) -> Outcome<Function> {
        let entity = match (&call.callee, self.function) {
            (Callee::Direct(function), _) | (Callee::Itself, Some(function)) => {
                return Ok(function.clone());
            }
            (Callee::Itself, None) => return fail(span, "a function can't call itself here"),
            (Callee::Entity(entity), _) => self.entity(entity, span)?,
        };
        self.read_world(
            entity,
            self.world.find_id(motes_core::id::<Function>()),
            Sense::Value,
            span,
        )?;
        let is_as_checked = |function: &&Function| {
            function.params().iter().map(|p| p.ty()).eq(call.arguments.iter().map(|a| &a.1))
                && function.result_type() == call.result.as_ref()
        };
        match self.world.get::<Function>(entity).filter(is_as_checked) {
            Some(function) => Ok(function.clone()),
            None => {
                fail(span, "this function is gone, or has changed its types; run this script again")
            }
        }
    }

    pub(super) fn arguments(&mut self, call: &program::Call) -> Outcome<Vec<Value>> {
        let values = call.arguments.iter().map(|(argument, ty)| {
            let value = self.eval(argument)?.into_value(ty).at(argument.span)?;
            self.meter.copies(crate::val::weight(value.as_ref()), argument.span).map(|()| value)
        });
        values.collect()
    }

    #[inline(never)]
    fn call_native(
        &mut self,
        function: &Function,
        call: &program::Call,
        span: Span,
    ) -> Outcome<Val> {
        let (Body::Native(callback), Some(ty)) = (function.body(), &call.result) else {
            return fail(span, "this function can't be called here");
        };
        let arguments = self.arguments(call)?;
        self.meter.steps(8, span)?;
        let result = callback(self.world, Call { arguments: &arguments, context: Entity::NULL });
        let result = self.effect(result, span)?;
        let given = result.as_ref().map(|value| value.ty().clone());
        self.result(result.map(Val::take).zip(given), ty, span)
    }

    /// What a Rust function gave, as the type that it promised.
    pub(super) fn result(
        &self,
        result: Option<(Val, Type)>,
        ty: &Type,
        span: Span,
    ) -> Outcome<Val> {
        match result {
            Some((value, from)) if crate::types::converts(&from, ty) => {
                convert(self.world, value, &from, ty, span)
            }
            Some((_, from)) => {
                fail(span, format!("the function gave a value of type {from}, not {ty}"))
            }
            None => fail(span, format!("the function gave nothing, not a value of type {ty}")),
        }
    }

    pub(crate) fn call_script(
        &mut self,
        function: &Function,
        code: &FunctionCode,
        captures: &[Val],
        arguments: Vec<Val>,
        span: Span,
    ) -> Outcome<Val> {
        self.meter.steps(4 + u64::from(code.code.slots / 8), span)?;
        let frame = self.unit.frames.open(None, code.code.slots);
        for (slot, argument) in (0..).zip(arguments) {
            *self.unit.frames.slot(frame, slot) = argument;
        }
        let mut inner = Runner {
            world: self.world,
            unit: self.unit,
            code: Some(&code.code),
            captures,
            function: Some(function),
            frame,
            ..*self
        };
        // Its constants get no sites of their own: what they read, the caller reads.
        let mut constants = 0..code.code.stmts.len() as u32;
        let ready = constants.try_for_each(|index| inner.execute(&code.code, index).map(drop));
        let result = ready.and_then(|()| inner.eval(&code.result));
        self.unit.frames.close(frame);
        result.map_err(|fault| {
            fault.locate(&code.code.source).via(
                self.code.map(|code| &code.source),
                span,
                "in this call",
            )
        })
    }
}
