//! The tasks of `async` blocks. Each is a position and a frame.

use std::collections::{BTreeMap, VecDeque};

use motes_core::{Entity, Error, ErrorKind, Result, Value, World};
use motes_syntax::Span;

use super::statement::Rounds;
use super::{Runner, Unit};
use crate::budget::Meter;
use crate::definitions::{self, Variable};
use crate::fault::{At, Outcome, fail};
use crate::function::Body;
use crate::program::{self, Assignee, Code, Handler, Mutability, Place, TaskOp};
use crate::runtime::{self, Runtime, UnitId};
use crate::val::Val;
use crate::{Call, Function};

/// A call of an async function that a task waits for.
///
/// Settle it with [`Scripts::resolve`](crate::Scripts::resolve) or
/// [`Scripts::reject`](crate::Scripts::reject).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Future(pub(crate) u64);

pub(crate) struct Rejection {
    pub(crate) error: Entity,
    pub(crate) message: String,
}

type Settlement = Result<Option<Value>, Rejection>;

struct Waiter {
    unit: UnitId,
    function: Function,
    settlement: Option<Settlement>,
}

#[derive(Default)]
pub(crate) struct Futures {
    count: u64,
    waiters: BTreeMap<Future, Waiter>,
    /// The units that have a task which can go on.
    ready: VecDeque<UnitId>,
}

pub(super) struct Task {
    layer: u16,
    code: u32,
    frame: u32,
    next: usize,
    awaits: Option<Future>,
}

/// Why a task stopped running.
enum Pause {
    Waits,
    /// It assigned a mut, and what depends on that comes first.
    Assigned,
    Ended,
}

/// Returns whether a task was still waiting for the future.
pub(crate) fn settle_future(world: &mut World, future: Future, settlement: Settlement) -> bool {
    let futures = &mut Runtime::of(world).futures;
    let Some(waiter) = futures.waiters.get_mut(&future).filter(|w| w.settlement.is_none()) else {
        return false;
    };
    waiter.settlement = Some(settlement);
    futures.ready.push_back(waiter.unit);
    true
}

/// Runs each task that can go on, until it waits or ends. Failures go to the world's error handler.
pub(crate) fn step_tasks(world: &mut World) {
    if Runtime::of(world).futures.ready.is_empty() {
        return;
    }
    runtime::session(world, |world, meter| {
        let mut busy = Vec::new();
        while let Some(id) = Runtime::of(world).futures.ready.pop_front() {
            if Runtime::of(world).is_busy(id) {
                busy.push(id);
                continue;
            }
            let mut index = 0;
            while let Some(Some(stepped)) =
                runtime::with_unit(world, id, |w, unit| unit.step(w, meter, index))
            {
                let is_spent = stepped.is_err() && meter.is_spent();
                let pause = stepped.unwrap_or_else(|fault| {
                    runtime::report(world, id, &fault);
                    Pause::Ended
                });
                if is_spent {
                    // The other tasks are not to blame, and get the budget of the next step.
                    runtime::refill(world);
                    busy.push(id);
                    busy.extend(Runtime::of(world).futures.ready.drain(..));
                    break;
                }
                runtime::update_and_report(world, meter, id);
                runtime::settle(world, meter);
                index += usize::from(!matches!(pause, Pause::Assigned));
            }
            Runtime::of(world).drop_if_idle(id);
        }
        Runtime::of(world).futures.ready.extend(busy);
    });
}

impl Unit {
    /// None if there is no such task.
    fn step(&mut self, world: &mut World, meter: &Meter, index: usize) -> Option<Outcome<Pause>> {
        let Task { layer, code: task, frame, next, .. } = *self.tasks.get(index)?;
        let body = self.layers[usize::from(layer)].body.clone();
        let (code, captures) = body.parts()?;
        if next == usize::MAX {
            return Some(Ok(Pause::Ended));
        }
        let mut runner = Runner::of_layer(world, self, meter, layer.into(), (code, captures));
        (runner.frame, runner.site) = (frame, None);
        let task = &code.tasks[task as usize];
        let pause =
            runner.resume(index, &task.ops, task.span).map_err(|fault| fault.locate(&code.source));
        if matches!(pause, Ok(Pause::Ended) | Err(_)) {
            self.tasks[index].next = usize::MAX;
        }
        Some(pause)
    }

    pub(crate) fn has_running_tasks(&self) -> bool {
        self.tasks.iter().any(|task| task.next != usize::MAX)
    }

    pub(super) fn cancel_tasks(&mut self, world: &mut World) {
        for future in std::mem::take(&mut self.tasks).into_iter().filter_map(|task| task.awaits) {
            let waiter = Runtime::of(world).futures.waiters.remove(&future);
            if let Some(waiter) = waiter.filter(|waiter| waiter.settlement.is_none()) {
                waiter.function.cancel(world, future);
            }
        }
    }
}

impl Runner<'_> {
    pub(super) fn start_task(&mut self, code: &Code, task: u32) -> Outcome<()> {
        let frame = self.unit.frames.open(Some(self.frame), code.tasks[task as usize].slots);
        self.unit.tasks.push(Task { layer: self.layer, code: task, frame, next: 0, awaits: None });
        Runtime::of(self.world).futures.ready.push_back(self.unit.id);
        Ok(())
    }

    fn resume(&mut self, task: usize, ops: &[TaskOp], span: Span) -> Outcome<Pause> {
        while let Some(op) = ops.get(self.unit.tasks[task].next) {
            self.meter.steps(2, span)?;
            let after = self.unit.tasks[task].next + 1;
            self.unit.tasks[task].next = match op {
                TaskOp::Let(slot, value) => {
                    *self.slot(*slot) = self.eval(value)?;
                    after
                }
                TaskOp::Assign(assignee, value) => {
                    let new = self.eval(value)?;
                    self.unit.tasks[task].next = after;
                    return self.assign(assignee, new, value.span).map(|()| Pause::Assigned);
                }
                TaskOp::Await { call, span, result, handlers } => {
                    match self.awaited(task, call, *span)? {
                        None => return Ok(Pause::Waits),
                        Some(Err(rejection)) => self.catch(handlers, rejection, *span)?,
                        Some(Ok(value)) => {
                            if let Some((slot, ty)) = result.zip(call.result.as_ref()) {
                                *self.slot(slot) = self.result(value, ty, *span)?;
                            }
                            after
                        }
                    }
                }
                TaskOp::Jump(to) => *to,
                TaskOp::Unless(condition, to) => {
                    if self.eval(condition)?.truth() {
                        after
                    } else {
                        *to
                    }
                }
                TaskOp::Begin(state, over) => {
                    let (first, second) = match self.rounds(over)? {
                        Rounds::Range(from, to) => (Val::Int(from), Val::Int(to)),
                        Rounds::Collection(collection) => (collection, Val::Unset),
                        Rounds::Entries(_) => Default::default(),
                    };
                    for (slot, value) in (state.slot..).zip([first, second, Val::Int(0)]) {
                        *self.slot(Place { slot, ..*state }) = value;
                    }
                    after
                }
                TaskOp::Next { state, parts, variables, exit } => {
                    let place = |offset| Place { slot: state.slot + offset, ..*state };
                    let rounds = match (self.slot(place(0)).clone(), self.slot(place(1))) {
                        (Val::Int(from), Val::Int(to)) => Rounds::Range(from, *to),
                        (collection, _) => Rounds::Collection(collection),
                    };
                    let round = self.slot(place(2)).integer();
                    *self.slot(place(2)) = Val::Int(round + 1);
                    if self.enter_round(&rounds, round as usize, parts, *variables, span)? {
                        after
                    } else {
                        *exit
                    }
                }
            };
        }
        Ok(Pause::Ended)
    }

    /// Makes the call unless it is under way, and gives its outcome if it has one yet.
    fn awaited(
        &mut self,
        task: usize,
        call: &program::Call,
        span: Span,
    ) -> Outcome<Option<Settlement>> {
        let future = match self.unit.tasks[task].awaits {
            Some(future) => future,
            None => self.start_call(call, span)?,
        };
        let waiters = &mut Runtime::of(self.world).futures.waiters;
        let settlement = waiters.get_mut(&future).and_then(|waiter| waiter.settlement.take());
        if settlement.is_some() {
            waiters.remove(&future);
        }
        self.unit.tasks[task].awaits = settlement.is_none().then_some(future);
        Ok(settlement)
    }

    fn start_call(&mut self, call: &program::Call, span: Span) -> Outcome<Future> {
        self.meter.steps(64, span)?;
        let (function, arguments) = (self.callee(call, span)?, self.arguments(call)?);
        let Body::Async(callback) = function.body() else {
            return fail(span, "this function is not async");
        };
        let futures = &mut Runtime::of(self.world).futures;
        futures.count += 1;
        let future = Future(futures.count);
        futures.waiters.insert(
            future,
            Waiter { unit: self.unit.id, function: function.clone(), settlement: None },
        );
        if let Err(error) =
            callback(self.world, Call { arguments: &arguments, context: Entity::NULL }, future)
        {
            settle_future(
                self.world,
                future,
                Err(Rejection { error: Entity::NULL, message: error.to_string() }),
            );
        }
        Ok(future)
    }

    /// Where the clause starts that handles a failure.
    fn catch(&mut self, handlers: &[Handler], rejection: Rejection, span: Span) -> Outcome<usize> {
        for handler in handlers {
            let named = handler.error.as_ref().map(|error| self.entity(error, span)).transpose()?;
            if named.is_none_or(|error| error == rejection.error) {
                return Ok(handler.start);
            }
        }
        let Rejection { error, message } = rejection;
        let name = if error.is_null() {
            String::new()
        } else {
            format!(" with `{}`", self.world.path(error))
        };
        fail(span, format!("this call failed{name}: {message}"))
    }

    fn assign(&mut self, assignee: &Assignee, new: Val, span: Span) -> Outcome<()> {
        self.meter.steps(128, span)?;
        // Each assignment is a change of its own, however often a loop makes it.
        Runtime::of(self.world).next_change();
        match assignee {
            Assignee::Exported(entity) => {
                let entity = self.entity(entity, span)?;
                let assigned = match definitions::exported(self.world, entity) {
                    Some((old, Mutability::Mut)) => {
                        let variable = Variable { ty: old.ty.clone(), value: new };
                        definitions::export(self.world, entity, variable, Mutability::Mut)
                    }
                    _ => Err(Error::new(ErrorKind::Missing, "this variable is gone")),
                };
                self.effect(assigned, span)
            }
            Assignee::Mut { instance, component, member } => {
                let (entity, wanted) =
                    (self.slot(*instance).id().first(), self.entity(component, span)?.into());
                let id =
                    definitions::component_or_derived(self.world, entity, wanted).unwrap_or(wanted);
                let Some(old) = self.world.get_value(entity, id) else {
                    return Err(self.lacks(entity, id, span));
                };
                let mut value = old.to_value().at(span)?;
                value.as_mut().member_at(*member).and_then(|mut to| new.write(&mut to)).at(span)?;
                self.set_value(entity, id, value, span)
            }
        }
    }
}
