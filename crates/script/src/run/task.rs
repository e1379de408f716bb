//! The tasks of `async` blocks. Each is a position and a frame.

use motes_core::{Entity, Error, ErrorKind, World};
use motes_syntax::Span;

use super::Runner;
use super::session::{self, session};
use super::statement::Rounds;
use crate::budget::Meter;
use crate::definitions::{self, Variable};
use crate::fault::{At, Outcome, fail};
use crate::future::{Settlement, Wait};
use crate::program::function::Body;
use crate::program::{self, Assignee, Callee, Code, Handler, Mutability, Place, TaskOp};
use crate::runtime::{self, Runtime};
use crate::unit::{ENDED, Task, Unit};
use crate::val::Val;
use crate::{Call, Function};

/// About what a task takes, with its frame and its wait.
const TASK_BYTES: usize = 640;

/// Why a task stopped running.
enum Pause {
    Waits,
    /// It assigned a mut, and what depends on that comes first.
    Assigned,
    Ended,
}

/// Runs each task that can go on, until it waits or ends. Failures go to the world's error handler.
pub(crate) fn step_tasks(world: &mut World) {
    if Runtime::of(world).futures.ready.is_empty() {
        return;
    }
    session(world, |world, meter| {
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
                    session::report(world, id, &fault);
                    Pause::Ended
                });
                if is_spent {
                    // The other tasks are not to blame, and get the budget of the next step.
                    runtime::refill(world);
                    busy.push(id);
                    busy.extend(Runtime::of(world).futures.ready.drain(..));
                    break;
                }
                session::update_and_report(world, meter, id);
                session::settle(world, meter);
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
        if next == ENDED {
            return Some(Ok(Pause::Ended));
        }
        let mut runner = Runner::of_layer(world, self, meter, layer.into(), (code, captures));
        (runner.frame, runner.site) = (frame, None);
        let task = &code.tasks[task as usize];
        let pause =
            runner.resume(index, &task.ops, task.span).map_err(|fault| fault.locate(&code.source));
        if matches!(pause, Ok(Pause::Ended) | Err(_)) {
            self.tasks[index].next = ENDED;
        }
        Some(pause)
    }

    /// The function that a task waits for.
    fn awaited_function(&self, task: &Task) -> Option<&Function> {
        let (code, _) = self.layers[usize::from(task.layer)].body.parts()?;
        match code.tasks[task.code as usize].ops.get(task.next as usize)? {
            TaskOp::Await {
                call: program::Call { callee: Callee::Direct(function), .. }, ..
            } => Some(function),
            _ => None,
        }
    }

    pub(crate) fn cancel_tasks(&mut self, world: &mut World) {
        for index in 0..self.tasks.len() {
            let task = self.tasks[index];
            (self.tasks[index].next, self.tasks[index].awaits) = (ENDED, None);
            if let Some(wait) = task.awaits
                && Runtime::of(world).futures.end(wait).is_none()
                && let Some(function) = self.awaited_function(&task)
            {
                function.cancel(world, wait.future);
            }
        }
    }
}

impl Runner<'_> {
    pub(super) fn start_task(&mut self, code: &Code, task: u32) -> Outcome<()> {
        self.meter.bytes(TASK_BYTES, code.tasks[task as usize].span)?;
        let frame = self.unit.frames.open(Some(self.frame), code.tasks[task as usize].slots);
        self.unit.tasks.push(Task { layer: self.layer, code: task, frame, next: 0, awaits: None });
        Runtime::of(self.world).futures.ready.push_back(self.unit.id);
        Ok(())
    }

    fn resume(&mut self, task: usize, ops: &[TaskOp], span: Span) -> Outcome<Pause> {
        while let Some(op) = ops.get(self.unit.tasks[task].next as usize) {
            self.meter.steps(2, span)?;
            let after = self.unit.tasks[task].next as usize + 1;
            let next = match op {
                TaskOp::Let(slot, value) => {
                    *self.slot(*slot) = self.eval(value)?;
                    after
                }
                TaskOp::Assign(assignee, value) => {
                    let new = self.eval(value)?;
                    self.unit.tasks[task].next = after as u32;
                    return self.assign(assignee, new, value.span).map(|()| Pause::Assigned);
                }
                TaskOp::Await { call, span, result, handlers } => {
                    match self.awaited(task, call, *span)? {
                        None => return Ok(Pause::Waits),
                        Some(Settlement::Rejected { error, message }) => {
                            self.catch(handlers, error, &message, *span)?
                        }
                        Some(Settlement::Resolved(value)) => {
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
            self.unit.tasks[task].next = next as u32;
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
        let wait = match self.unit.tasks[task].awaits {
            Some(wait) => wait,
            None => self.start_call(call, span)?,
        };
        let futures = &mut Runtime::of(self.world).futures;
        let is_settled = futures.settled.contains_key(&wait.future);
        self.unit.tasks[task].awaits = (!is_settled).then_some(wait);
        Ok(if is_settled { futures.end(wait) } else { None })
    }

    fn start_call(&mut self, call: &program::Call, span: Span) -> Outcome<Wait> {
        self.meter.steps(64, span)?;
        let (function, arguments) = (self.callee(call, span)?, self.arguments(call)?);
        let call = Call { arguments: &arguments, context: Entity::NULL };
        let futures = &mut Runtime::of(self.world).futures;
        match function.body() {
            &Body::Event(kind) => {
                let entity = call.get(0).copied().unwrap_or_default();
                Ok(futures.begin(self.unit.id, Some((entity, kind))))
            }
            Body::Async(callback) => {
                let wait = futures.begin(self.unit.id, None);
                if let Err(error) = callback(self.world, call, wait.future) {
                    Runtime::of(self.world).reject(wait.future, Entity::NULL, &error.to_string());
                }
                Ok(wait)
            }
            _ => fail(span, "this function is not async"),
        }
    }

    /// Where the clause starts that handles a failure.
    fn catch(
        &mut self,
        handlers: &[Handler],
        error: Entity,
        message: &str,
        span: Span,
    ) -> Outcome<usize> {
        for handler in handlers {
            let named = handler.error.as_ref().map(|error| self.entity(error, span)).transpose()?;
            if named.is_none_or(|named| named == error) {
                return Ok(handler.start);
            }
        }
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
                        runtime::export(self.world, entity, variable, Mutability::Mut)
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
