//! Statements that define things: docs, variables, types, functions and templates.

use std::sync::Arc;

use motes_core::{Entity, Type, Value};
use motes_reflect::doc::{Description, Doc};
use motes_syntax::Span;

use super::{EFFECT, Runner, instance};
use crate::Function;
use crate::definitions::{self, Capturing, Closure, Template, Variable};
use crate::fault::{At, Outcome};
use crate::generator::has_generator;
use crate::program::{Expr, FunctionCode, Mutability, Ref, TemplateDefinition};
use crate::runtime::{self, Runtime};
use crate::val::Val;

impl Runner<'_> {
    pub(super) fn document(
        &mut self,
        entity: &Ref,
        field: Doc,
        text: &str,
        span: Span,
    ) -> Outcome<()> {
        let entity = self.entity(entity, span)?;
        let id = Runtime::of(self.world).docs[field as usize];
        let value = Value::new(Description { value: text.into() });
        self.meter.steps(EFFECT, span)?;
        self.claim_id(entity, id, span)?;
        self.set_value(entity, id, value, span)
    }

    /// An exported variable takes its first value here, and does not follow that value's inputs.
    pub(super) fn export(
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
        let exported = runtime::export(self.world, entity, variable, how);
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

    pub(super) fn define_type(&mut self, entity: Entity, ty: &Type, span: Span) -> Outcome<()> {
        self.meter.steps(EFFECT, span)?;
        if has_generator(ty) {
            runtime::note_random(self.world, entity);
        }
        let defined = self.world.migrate_type(entity, ty.clone(), motes_reflect::carry_over);
        self.effect(defined, span)
    }

    /// An entity of a branch that was not taken stays unset, and is an error only if it is used.
    fn capture(&mut self, captures: &[Expr]) -> Vec<Val> {
        captures.iter().map(|capture| self.eval(capture).unwrap_or_default()).collect()
    }

    fn note_captures(&mut self, entity: Entity, definition: Option<Capturing>) {
        let all = &mut Runtime::of(self.world).capturing;
        match definition {
            Some(definition) => _ = Arc::make_mut(all).insert(entity, definition),
            None if all.contains_key(&entity) => _ = Arc::make_mut(all).remove(&entity),
            None => {}
        }
    }

    pub(super) fn define_function(
        &mut self,
        entity: &Ref,
        code: &Arc<FunctionCode>,
        captures: &[Expr],
        span: Span,
    ) -> Outcome<()> {
        let (entity, values) = (self.entity(entity, span)?, Arc::from(self.capture(captures)));
        let definition = Capturing::Function(code.clone(), Arc::clone(&values));
        self.note_captures(entity, (!captures.is_empty()).then_some(definition));
        self.set_own(entity, Function::scripted(code.clone(), values), span)
    }

    pub(super) fn define_template(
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
        let closure = Arc::new(closure);
        let captures = closure.chain().any(|layer| !layer.captures.is_empty());
        self.note_captures(entity, captures.then(|| Capturing::Template(closure.clone())));
        if !self.unit.is_tracked() && self.world.get::<Template>(entity).is_some() {
            // The instances in earlier snapshots are of the code that this replaces.
            Runtime::of(self.world).is_redefined = true;
        }
        self.set_own(entity, Template(closure), span)?;
        super::watch::watch_template(self.world, entity, muts).at(span)?;
        // A variable that it captured has changed, so its instances are out of date.
        if self.unit.pending.as_ref().is_some_and(|pending| pending.is_repeat) {
            self.sync_instances(entity, span)?;
        }
        Ok(())
    }

    /// Ends the instances of what the old code defined as a template, and the new as a plain type.
    pub(super) fn end_template(&mut self, entity: Entity, span: Span) -> Outcome<()> {
        let id = self.world.find_id(motes_core::id::<Template>());
        if !self.unit.is_stale(entity, id) {
            return Ok(());
        }
        self.world.remove(entity, id).at(span)?;
        self.sync_instances(entity, span)
    }

    fn sync_instances(&mut self, template: Entity, span: Span) -> Outcome<()> {
        self.world.owners(template).into_iter().try_for_each(|instance| {
            let synced = instance::sync_instance(self.world, instance, template);
            self.effect(synced, span)
        })
    }
}
