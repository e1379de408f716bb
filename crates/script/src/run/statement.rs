//! Running statements.

use std::sync::Arc;

use motes_core::builtin::{CHILD_OF, MODULE};
use motes_core::{Entity, Id, Spawn, Type, Value};
use motes_reflect::doc::{Description, Doc};
use motes_syntax::Span;

use super::claims::Claimed;
use super::{Owner, Runner, inherit, instance};
use crate::definitions::{self, Closure, Template, Variable};
use crate::fault::{At, Fault, Missing, Outcome, fail};
use crate::program::{
    Code, Expr, Instantiate, Loop, Mutability, Name, Op, Patch, Place, Ref, RoundPart, Sequence,
    Stmt, Target, TemplateDefinition,
};
use crate::runtime::Runtime;
use crate::val::{Val, weight};
use crate::{Function, Script, references};

/// What an operation on the world costs in steps.
const EFFECT: u64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flow {
    Next,
    Continue,
}

/// What a loop goes over.
pub(super) enum Rounds {
    Range(i128, i128),
    Collection(Val),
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
    fn is_contested(&self, stmt: &Stmt) -> bool {
        let writes =
            matches!(stmt.op, Op::Add(_) | Op::Set(..) | Op::Patch(..) | Op::Instantiate(..));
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
            Op::Set(target, value, ty) => self.set(target, value, ty, stmt).map(|()| Flow::Next),
            _ => self.execute_other(code, stmt).map(|()| Flow::Next),
        }
    }

    #[inline(never)]
    fn execute_other(&mut self, code: &Code, stmt: &Stmt) -> Outcome<()> {
        let span = stmt.span;
        match &stmt.op {
            Op::Let(slot, value) => self.eval(value).map(|value| self.store(*slot, value)),
            Op::Patch(target, patch) => self.patch(target, patch, stmt),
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
                self.define_type(entity, ty, span)
            }
            Op::DefineFunction(entity, code, captures) => {
                let function = Function::scripted(code.clone(), self.capture(captures).into());
                let entity = self.entity(entity, span)?;
                self.set_own(entity, function, span)
            }
            Op::DefineTemplate(entity, definition) => {
                self.define_template(entity, definition, span)
            }
            Op::StartTask(task) => self.start_task(code, *task),
            _ => Ok(()),
        }
    }

    #[inline]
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
            Name::Sought(name, scopes) => {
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
        let entity = match found {
            Some(entity) => entity,
            None => self.spawn(Spawn::new().parent(parent).name(name), definition, span)?,
        };
        self.claim_entity(entity, what, found.is_none(), span).map(|()| entity)
    }

    fn name(&mut self, name: &Expr) -> Outcome<Val> {
        let text = self.eval(name)?;
        self.meter.bytes(text.str().len(), name.span)?;
        if text.str().is_empty() { fail(name.span, "a name can't be empty") } else { Ok(text) }
    }

    #[inline]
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

    #[inline]
    fn target(&mut self, target: &Target, stmt: &Stmt) -> Outcome<(Entity, Id)> {
        self.meter.steps(EFFECT, stmt.span)?;
        let id = self.id(&target.id, stmt.span)?;
        let entity = match target.entity {
            Some(slot) => self.slot(slot).id().first(),
            None => id.first(),
        };
        let id = if target.auto_override { id.auto_override() } else { id };
        if self.is_contested(stmt) {
            self.contest(entity, id);
        }
        Ok((entity, id))
    }

    fn add(&mut self, target: &Target, stmt: &Stmt) -> Outcome<()> {
        let (entity, id) = self.target(target, stmt)?;
        self.add_id(entity, id, stmt.span)
    }

    fn add_id(&mut self, entity: Entity, id: Id, span: Span) -> Outcome<()> {
        self.claim_id(entity, id, span)?;
        if let Some(base) = inherit::base_of(id) {
            return self.add_base(entity, base, span);
        }
        if let Some(ty) = self.world.type_of(id) {
            self.meter.copies(ty.layout().size(), span)?;
        }
        // Adding what is there sends no event, but the template may be a new one.
        let is_renewed = self.unit.stale().is_some()
            && self.world.owns(entity, id)
            && self.world.get::<Template>(id.first()).is_some_and(|_| id == id.first().into());
        let added = match is_renewed {
            true => instance::sync_instance(self.world, entity, id.first()),
            false => self.world.add(entity, id),
        };
        self.effect(added, span)
    }

    #[inline]
    fn set(&mut self, target: &Target, value: &Expr, ty: &Type, stmt: &Stmt) -> Outcome<()> {
        let value = match value.constant().and_then(Val::data) {
            Some(constant) => constant.to_value(),
            None => self.eval(value)?.into_value(ty),
        };
        let (entity, id) = self.target(target, stmt)?;
        self.claim_id(entity, id, stmt.span)?;
        self.set_value(entity, id, value.at(stmt.span)?, stmt.span)
    }

    #[inline]
    pub(super) fn set_value(
        &mut self,
        entity: Entity,
        id: Id,
        mut value: Value,
        span: Span,
    ) -> Outcome<()> {
        self.meter.bytes(weight(value.as_ref()), span)?;
        // The script that defines the type may have been updated since this one was checked.
        if let Some(ty) =
            self.world.type_of(id).filter(|&ty| ty != value.ty() && ty.name() == value.ty().name())
        {
            value = motes_reflect::carry_over(self.world, value.as_ref(), ty).at(span)?;
        }
        let set = self.world.set_value(entity, id, value);
        self.effect(set, span)
    }

    fn patch(&mut self, target: &Target, patch: &Patch, stmt: &Stmt) -> Outcome<()> {
        let ((entity, id), span) = (self.target(target, stmt)?, stmt.span);
        let mut value = match self.world.get_value(entity, id) {
            Some(old) if *old.ty() == patch.ty => old.to_value(),
            Some(old) => motes_reflect::carry_over(self.world, old, &patch.ty),
            None if patch.from_default => Value::default_of(&patch.ty),
            None => return Err(self.lacks(entity, id, span)),
        }
        .at(span)?;
        // In a fresh world, what only the old code gave the entity would not be there.
        if self.unit.stale().is_some_and(|stale| stale.contains(&(entity, id))) {
            if !patch.from_default {
                return Err(self.lacks(entity, id, span));
            }
            value = Value::default_of(&patch.ty).at(span)?;
            self.claim(entity, id, Claimed::Added, span)?;
        } else if !self.world.owns(entity, id) {
            self.claim(entity, id, Claimed::Added, span)?;
        }
        self.fill(&patch.fill, value.as_mut(), span)?;
        self.set_value(entity, id, value, span)
    }

    #[cold]
    pub(super) fn lacks(&self, entity: Entity, id: Id, span: Span) -> Fault {
        let (path, name) = (self.world.path(entity), self.world.id_path(id));
        let message = match self.world.is_alive(entity) {
            true => format!("`{path}` has no `{name}`"),
            false => format!("entity {entity} is not alive, so it has no `{name}`"),
        };
        Fault::missing(span, message, Missing::Component(entity, id))
    }

    fn instantiate(&mut self, entity: &Ref, what: &Instantiate, stmt: &Stmt) -> Outcome<()> {
        let (entity, span) = (self.entity(entity, stmt.span)?, stmt.span);
        let reference = self.eval(&what.reference)?;
        let (template, mut value) =
            references::resolve_reference(self.world, &reference, &what.interface).at(span)?;
        if let Some(fill) = &what.fill {
            self.fill(fill, value.as_mut(), span)?;
        }
        if self.is_contested(stmt) {
            self.contest(entity, template.into());
        }
        if value.ty().is_tag() {
            return self.add_id(entity, template.into(), span);
        }
        self.claim_id(entity, template.into(), span)?;
        self.set_value(entity, template.into(), value, span)
    }

    fn document(&mut self, entity: &Ref, field: Doc, text: &str, span: Span) -> Outcome<()> {
        let entity = self.entity(entity, span)?;
        let id = Runtime::of(self.world).docs[field as usize];
        let value = Value::new(Description { value: text.into() });
        self.meter.steps(EFFECT, span)?;
        self.claim_id(entity, id, span)?;
        self.set_value(entity, id, value, span)
    }

    /// An exported variable takes its first value here, and does not follow that value's inputs.
    fn export(
        &mut self,
        entity: &Ref,
        value: &Expr,
        ty: &Type,
        how: Mutability,
        span: Span,
    ) -> Outcome<()> {
        let outer = self.site;
        self.site = outer.map(|_| 0);
        let value = self.eval(value);
        self.site = outer;
        let (entity, variable) =
            (self.entity(entity, span)?, Variable { ty: ty.clone(), value: value? });
        let component = match how {
            Mutability::Const => self.world.component::<definitions::ConstVar>(),
            Mutability::Mut => self.world.component::<definitions::MutVar>(),
        };
        self.claim_id(entity, component.at(span)?.into(), span)?;
        let exported = definitions::export(self.world, entity, variable, how);
        self.effect(exported, span)
    }

    fn set_own<C: motes_core::Component>(
        &mut self,
        entity: Entity,
        value: C,
        span: Span,
    ) -> Outcome<()> {
        let id = self.world.component::<C>().at(span)?.into();
        self.claim_id(entity, id, span)?;
        self.set_value(entity, id, Value::new(value), span)
    }

    fn define_type(&mut self, entity: Entity, ty: &Type, span: Span) -> Outcome<()> {
        self.meter.steps(EFFECT, span)?;
        let defined = self.world.migrate_type(entity, ty.clone(), motes_reflect::carry_over);
        self.effect(defined, span)
    }

    /// An entity of a branch that was not taken stays unset, and is an error only if it is used.
    fn capture(&mut self, captures: &[Expr]) -> Vec<Val> {
        captures.iter().map(|capture| self.eval(capture).unwrap_or_default()).collect()
    }

    fn define_template(
        &mut self,
        entity: &Ref,
        definition: &TemplateDefinition,
        span: Span,
    ) -> Outcome<()> {
        let (entity, code) = (self.entity(entity, span)?, definition.code.clone());
        let base = definition.base.as_ref().map(|base| self.entity(base, span)).transpose()?;
        let base =
            base.and_then(|base| self.world.get::<Template>(base)).map(|base| base.0.clone());
        let muts = definition.muts.as_ref().map(|muts| self.entity(muts, span)).transpose()?;
        self.define_type(entity, &code.shape.props, span)?;
        if let Some((muts, ty)) = muts.zip(code.shape.muts.as_ref()) {
            self.define_type(muts, ty, span)?;
        }
        let closure = Closure {
            entity,
            code,
            captures: self.capture(&definition.captures).into(),
            base,
            muts,
        };
        self.set_own(entity, Template(Arc::new(closure)), span)?;
        crate::runtime::watch_template(self.world, entity, muts).at(span)?;
        // A variable that it captured has changed, so its instances are out of date.
        if self.unit.pending.as_ref().is_some_and(|pending| pending.is_repeat) {
            for instance in self.world.owners(entity) {
                let synced = instance::sync_instance(self.world, instance, entity);
                self.effect(synced, span)?;
            }
        }
        Ok(())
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
                    Some((key, value)) => (Some(self.copy(key, span)?), self.copy(value, span)?),
                    None => (None, self.copy(data.element(round).at(span)?, span)?),
                }
            }
            Rounds::Range(..) => return Ok(false),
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
        let (rounds, outer, span) =
            (self.rounds(&each.over)?, self.frame, code.stmts[index as usize].span);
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
