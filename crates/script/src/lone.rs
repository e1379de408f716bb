//! Expressions and calls that come from outside any script.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use motes_core::{Entity, Error, ErrorKind, Primitive, Result, Value, World};
use motes_syntax::{Diagnostic, Span};

use crate::budget::Meter;
use crate::check::{Checker, Goal};
use crate::fault::At;
use crate::program::Fill;
use crate::program::function::Body as FunctionBody;
use crate::run::{Runner, session};
use crate::runtime::Runtime;
use crate::unit::{Body, Owner, Unit};
use crate::val::Val;
use crate::{Call, Function, Source, types};

pub(crate) fn evaluate(
    world: &mut World,
    meter: &Meter,
    scope: Entity,
    text: &str,
    goal: Goal<'_>,
) -> Result<Value> {
    let parse = match goal {
        Goal::Type(ty) if types::is(ty, Primitive::Id) => motes_syntax::parse_id,
        _ => motes_syntax::parse_expression,
    };
    let (tree, node) = parse(text)
        .map_err(|error: Diagnostic| Error::new(ErrorKind::Invalid, error.to_string()))?;
    let (span, budget) = (tree[node].span, Runtime::of(world).budget);
    let mut checker =
        Checker::new(world, &tree, Source::new("expression", text), Entity::NULL, budget);
    let (fill, ty) = checker.lone(scope, node, &goal)?;
    let code = checker.take_code();
    drop(checker);
    let mut unit = Runtime::of(world).new_unit(Owner::Expression);
    unit.begin(world)?;
    unit.push_layer(Body::Script(None), code.slots);
    let mut runner = Runner::of_layer(world, &mut unit, meter, 0, (&code, &[]));
    let value = catch_unwind(AssertUnwindSafe(|| match (fill, goal) {
        (Fill::Value(expr), _) => {
            runner.eval(&expr).and_then(|value| value.into_value(&ty).at(span))
        }
        (fill, Goal::Onto(mut value)) => runner.fill(&fill, value.as_mut(), span).map(|()| value),
        _ => Value::default_of(&ty).at(span),
    }));
    if matches!(value, Ok(Ok(_))) {
        keep(world, unit);
    } else {
        take_back(world, unit)?;
    }
    Ok(value.unwrap_or_else(|panic| resume_unwind(panic))?)
}

/// The expressions that have run within [`provisionally`].
#[derive(Default)]
struct Provisional(Option<Vec<Unit>>);

/// Runs a step that evaluates expressions. If it fails or panics, the entities that their `new` made
/// are deleted again.
#[doc(hidden)]
pub fn provisionally<T>(
    world: &mut World,
    step: impl FnOnce(&mut World) -> Result<T>,
) -> Result<T> {
    let outer = world.state_mut::<Provisional>().0.replace(Vec::new());
    let result = catch_unwind(AssertUnwindSafe(|| step(world)));
    let units = std::mem::replace(&mut world.state_mut::<Provisional>().0, outer);
    for unit in units.into_iter().flatten().rev() {
        if matches!(result, Ok(Ok(_))) {
            keep(world, unit);
        } else if let Err(error) = session(world, |world, _| take_back(world, unit)) {
            world.report(error);
        }
    }
    result.unwrap_or_else(|panic| resume_unwind(panic))
}

fn keep(world: &mut World, mut unit: Unit) {
    if world.state_mut::<Provisional>().0.is_none() {
        return unit.retire(world);
    }
    unit.halt(world);
    world.state_mut::<Provisional>().0.get_or_insert_default().push(unit);
}

/// What an expression's `new` made goes again.
fn take_back(world: &mut World, mut unit: Unit) -> Result<()> {
    unit.abandon(world, Vec::new());
    unit.release_all(world)
}

pub(crate) fn call(
    world: &mut World,
    entity: Entity,
    mut arguments: Vec<Value>,
    context: Entity,
) -> Result<Option<Value>> {
    let refusal = |world: &World, why: &str| {
        Error::new(ErrorKind::Invalid, format!("`{}` {why}", world.path(entity)))
    };
    let function = world
        .get::<Function>(entity)
        .cloned()
        .ok_or_else(|| refusal(world, "is not a function"))?;
    function.check_count(arguments.len(), 0).map_err(|why| refusal(world, &why))?;
    let mut vector = None;
    for (argument, param) in arguments.iter_mut().zip(function.params()) {
        let ty = match param.is_vector() && types::is_vector_like(argument.ty()) {
            true => vector.get_or_insert_with(|| argument.ty().clone()),
            false => param.ty(),
        };
        if argument.ty() != ty {
            *argument = motes_reflect::convert(world, argument.as_ref(), ty)?;
        }
    }
    match function.body() {
        FunctionBody::Native(callback) => callback(world, Call { arguments: &arguments, context }),
        FunctionBody::Script(code, captures) => {
            let (arguments, span) =
                (arguments.into_iter().map(Val::take).collect(), Span::default());
            let result = session(world, |world, meter| {
                Runner::new(world, &mut Unit::default(), meter)
                    .call_script(&function, code, captures, arguments, span)
            })?;
            Ok(Some(result.into_value(&code.returns).at(span)?))
        }
        _ => Err(refusal(world, "is async, so only a script can call it")),
    }
}
