//! Running statements: blocks, entities and control flow.

use motes_core::builtin::{CHILD_OF, MODULE};
use motes_core::{Entity, Id, Spawn, Type};
use motes_syntax::Span;

use super::{EFFECT, Runner, release};
use crate::Script;
use crate::fault::{At, Outcome, fail};
use crate::program::{Code, Expr, Loop, Name, Op, Place, Ref, RoundPart, Sequence, Stmt};
use crate::unit::Claimed;
use crate::unit::Owner;
use crate::val::Val;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    Next,
    Continue,
}

/// What a loop goes over.
pub(super) enum Rounds {
    Range(i128, i128),
    Collection(Val),
    /// A map's keys and values, listed once because a map has no positions.
    Entries(Vec<(Val, Val)>),
}

impl Runner<'_> {
    /// Runs the statements from `start` to `end`, which are siblings.
    pub(crate) fn run(&mut self, code: &Code, mut start: u32, end: u32) -> Outcome<Flow> {
        while start < end {
            let stmt = &code.stmts[start as usize];
            let flow = match self.site {
                Some(parent) if stmt.live || self.is_contested(stmt) => {
                    self.recorded(code, start, parent)?
                }
                _ => self.execute(code, start)?,
            };
            if flow == Flow::Continue {
                return Ok(flow);
            }
            start = stmt.end;
        }
        Ok(Flow::Next)
    }

    /// The bodies of a template and its bases are checked apart, so any of their writes may compete.
    #[inline]
    pub(super) fn is_contested(&self, stmt: &Stmt) -> bool {
        let writes = matches!(
            stmt.op,
            Op::Add(_) | Op::Set(..) | Op::Put(..) | Op::Patch(..) | Op::Instantiate(..)
        );
        stmt.contested || (writes && self.unit.layers.len() > 1)
    }

    fn recorded(&mut self, code: &Code, index: u32, parent: u32) -> Outcome<Flow> {
        self.site = Some(self.open_site(parent, index, code.stmts[index as usize].span)?);
        let flow = self.execute(code, index);
        self.site = Some(parent);
        flow
    }

    /// Runs the block of a statement.
    #[inline]
    pub(super) fn block(&mut self, code: &Code, index: u32) -> Outcome<Flow> {
        let (Stmt { span, end, .. }, meter) = (&code.stmts[index as usize], self.meter);
        if index + 1 == *end {
            return Ok(Flow::Next);
        }
        meter.nested(2, *span, || self.run(code, index + 1, *end))
    }

    pub(super) fn execute(&mut self, code: &Code, index: u32) -> Outcome<Flow> {
        let stmt = &code.stmts[index as usize];
        self.meter.steps(1, stmt.span)?;
        match &stmt.op {
            Op::Declare { slot, parent, name, definition, is_written } => {
                let entity = self.declare(code, parent, name, *definition, stmt.span)?;
                if *is_written {
                    self.mark_written();
                }
                self.store(*slot, Val::Entity(entity));
                self.block(code, index)
            }
            Op::Block => self.block(code, index),
            Op::If => self.branch(code, index),
            Op::For(each) => self.each(code, index, each),
            Op::Continue => Ok(Flow::Continue),
            Op::Add(target) => self.add(target, stmt).map(|()| Flow::Next),
            Op::Set(set) => self.set(&set.0, &set.1, &set.2, stmt).map(|()| Flow::Next),
            Op::Put(entity, component, constant) => {
                let value = &code.constants[*constant as usize];
                self.put(*entity, component, value, stmt).map(|()| Flow::Next)
            }
            _ => self.execute_other(code, stmt).map(|()| Flow::Next),
        }
    }

    #[inline(never)]
    fn execute_other(&mut self, code: &Code, stmt: &Stmt) -> Outcome<()> {
        let span = stmt.span;
        match &stmt.op {
            Op::Let(slot, value) => self.eval(value).map(|value| self.store(*slot, value)),
            Op::Patch(patch) => self.patch(&patch.0, &patch.1, stmt),
            Op::Instantiate(entity, what) => self.instantiate(entity, what, stmt),
            Op::Module(module) => {
                let module = self.entity(module, span)?;
                if self.world.has(module, MODULE) {
                    Ok(())
                } else {
                    self.world.add(module, MODULE).at(span)
                }
            }
            Op::Doc(entity, field, text) => {
                self.document(entity, *field, &code.source.code()[text.range()], span)
            }
            Op::Export(entity, value, ty, how) => self.export(entity, value, ty, *how, span),
            Op::DefineType(entity, ty) => {
                let entity = self.entity(entity, span)?;
                self.end_template(entity, span)?;
                self.define_type(entity, ty, span)
            }
            Op::DefineFunction(entity, code, captures) => {
                self.define_function(entity, code, captures, span)
            }
            Op::DefineTemplate(entity, definition) => {
                self.define_template(entity, definition, span)
            }
            Op::StartTask(task) => self.start_task(code, *task),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn store(&mut self, place: Place, value: Val) {
        let frame = self.unit.frames.at_level(self.frame, place.level);
        if self.unit.pending.is_some() {
            self.unit.update_variable(frame, place.slot, value);
        } else {
            *self.unit.frames.slot(frame, place.slot) = value;
        }
    }

    #[inline]
    fn declare(
        &mut self,
        code: &Code,
        parent: &Ref,
        name: &Name,
        definition: bool,
        span: Span,
    ) -> Outcome<Entity> {
        self.meter.steps(EFFECT, span)?;
        let parent = self.entity(parent, span)?;
        let computed;
        let (name, what) = match name {
            Name::Anonymous => ("", Claimed::Anonymous),
            Name::Written(name) => (&code.source.code()[name.range()], Claimed::Named),
            Name::Computed(name) => {
                computed = self.name(name)?;
                (computed.str(), Claimed::Named)
            }
            Name::Sought(sought) => {
                let (name, scopes) = &**sought;
                computed = self.name(name)?;
                if let Some(found) = self.seek(computed.str(), scopes, span)? {
                    return self.claim_entity(found, Claimed::Named, false, span).map(|()| found);
                }
                (computed.str(), Claimed::Named)
            }
        };
        let found = match &mut self.unit.pending {
            _ if what == Claimed::Named => self.world.child(parent, name),
            Some(pending) => pending.anonymous.remove(&(self.layer, span.start)).filter(|&old| {
                self.world.is_alive(old)
                    && self.world.target(old, CHILD_OF).unwrap_or_default() == parent
            }),
            None => None,
        };
        let found = match found {
            Some(old) if !definition && self.unit.is_stale(old, Id::NULL) => {
                self.unless_type(old, span)?
            }
            _ => found,
        };
        let entity = match found {
            Some(entity) => entity,
            None => self.spawn(Spawn::new().parent(parent).name(name), definition, span)?,
        };
        self.claim_entity(entity, what, found.is_none(), span).map(|()| entity)
    }

    /// A type can't turn back into a plain entity, so one that the new code declares as such goes.
    fn unless_type(&mut self, old: Entity, span: Span) -> Outcome<Option<Entity>> {
        if self.world.declared_type(old).is_none_or(Type::is_host) {
            return Ok(Some(old));
        }
        let deleted = release::delete(self.world, &[old]);
        self.effect(deleted, span).map(|()| None)
    }

    fn name(&mut self, name: &Expr) -> Outcome<Val> {
        let text = self.eval(name)?;
        self.meter.bytes(text.str().len(), name.span)?;
        if text.str().is_empty() { fail(name.span, "a name can't be empty") } else { Ok(text) }
    }

    #[inline(always)]
    fn spawn(&mut self, mut how: Spawn<'_>, definition: bool, span: Span) -> Outcome<Entity> {
        self.meter.entities(1, span)?;
        if definition {
            how = how.definition();
        }
        let mut spawned = self.world.spawn_with(&how, ());
        if let (Owner::Script(script), &Ok(entity)) = (self.unit.owner, &spawned) {
            spawned = Script::mark(self.world, script, entity).map(|()| entity);
        }
        self.effect(spawned, span)
    }

    fn branch(&mut self, code: &Code, index: u32) -> Outcome<Flow> {
        let mut next = index + 1;
        while next < code.stmts[index as usize].end {
            let branch = &code.stmts[next as usize];
            if let Op::Branch(condition) = &branch.op
                && condition.as_ref().map_or(Ok(true), |test| self.eval(test).map(|v| v.truth()))?
            {
                return self.block(code, next);
            }
            next = branch.end;
        }
        Ok(Flow::Next)
    }

    pub(super) fn rounds(&mut self, over: &Sequence) -> Outcome<Rounds> {
        Ok(match over {
            Sequence::Range(from, to) => {
                Rounds::Range(self.eval(from)?.integer(), self.eval(to)?.integer())
            }
            Sequence::Collection(collection) => Rounds::Collection(self.eval(collection)?),
        })
    }

    /// Puts a round's variables in consecutive slots. False if there is no such round.
    pub(super) fn enter_round(
        &mut self,
        rounds: &Rounds,
        round: usize,
        parts: &[RoundPart],
        first: Place,
        span: Span,
    ) -> Outcome<bool> {
        self.meter.steps(1, span)?;
        let (key, value) = match rounds {
            Rounds::Range(from, to) if from + (round as i128) < *to => {
                (None, Val::Int(from + round as i128))
            }
            Rounds::Collection(collection) => {
                let Some(data) = collection.data().filter(|data| round < data.len()) else {
                    return Ok(false);
                };
                match data.entries().nth(round) {
                    Some((key, value)) => {
                        self.meter.steps(round as u64 / 4, span)?;
                        (Some(self.copy(key, span)?), self.copy(value, span)?)
                    }
                    None => (None, self.copy(data.element(round).at(span)?, span)?),
                }
            }
            Rounds::Entries(entries) if round < entries.len() => {
                (Some(entries[round].0.clone()), entries[round].1.clone())
            }
            Rounds::Range(..) | Rounds::Entries(_) => return Ok(false),
        };
        for (part, slot) in parts.iter().zip(first.slot..) {
            *self.slot(Place { slot, ..first }) = match part {
                RoundPart::Key => key.clone().unwrap_or_default(),
                RoundPart::Index => Val::Int(round as i128),
                RoundPart::Value => value.clone(),
            };
        }
        Ok(true)
    }

    fn each(&mut self, code: &Code, index: u32, each: &Loop) -> Outcome<Flow> {
        let (outer, span) = (self.frame, code.stmts[index as usize].span);
        let mut rounds = self.rounds(&each.over)?;
        if let Rounds::Collection(collection) = &rounds
            && let Some(map) = collection.data().filter(|data| data.entries().next().is_some())
        {
            let entries = map
                .entries()
                .map(|(key, value)| Ok((self.copy(key, span)?, self.copy(value, span)?)));
            rounds = Rounds::Entries(entries.collect::<Outcome<_>>()?);
        }
        let first = Place { level: self.unit.frames.level(outer) + 1, slot: 0 };
        for round in 0.. {
            let (frame, sites) =
                (self.unit.frames.open(Some(outer), each.slots), self.site_count());
            self.frame = frame;
            let entered = self.enter_round(&rounds, round, each.parts, first, span);
            let more = entered.and_then(|more| {
                if more { self.block(code, index).map(|_| true) } else { Ok(false) }
            });
            self.frame = outer;
            // A statement that can run again needs its round's variables.
            match self.site.filter(|_| self.site_count() > sites) {
                Some(site) => {
                    self.unit.sites[site as usize].frames.push(frame);
                    self.meter.bytes(each.slots as usize * size_of::<Val>(), span)?;
                }
                None => self.unit.frames.close(frame),
            }
            self.meter.steps(u64::from(each.slots / 8), span)?;
            if !more? {
                break;
            }
        }
        Ok(Flow::Next)
    }
}
