//! Adding and assigning components.

use motes_core::{Entity, Id, Type, Value};
use motes_syntax::Span;

use super::{EFFECT, Runner, inherit, instance};
use crate::definitions::Template;
use crate::fault::{At, Fault, Missing, Outcome};
use crate::program::{Expr, Instantiate, Patch, Place, Ref, Stmt, Target};
use crate::references;
use crate::unit::Claimed;
use crate::val::{Val, weight};

/// About what a table takes, and what more for each of its ids.
const TABLE_BYTES: (usize, usize) = (1024, 96);

impl Runner<'_> {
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

    pub(super) fn add(&mut self, target: &Target, stmt: &Stmt) -> Outcome<()> {
        let (entity, id) = self.target(target, stmt)?;
        self.add_id(entity, id, stmt.span)
    }

    fn add_id(&mut self, entity: Entity, id: Id, span: Span) -> Outcome<()> {
        if let Some(base) = inherit::base_of(id) {
            self.add_base(entity, base, span)?;
            return self.pay_for_tables(entity, span);
        }
        self.claim_id(entity, id, span)?;
        if let Some(ty) = self.world.type_of(id) {
            self.meter.stores(ty.layout().size(), span)?;
        }
        // Adding what is there sends no event, but the template may be a new one.
        let is_renewed = self.unit.stale().is_some()
            && self.world.owns(entity, id)
            && self.world.get::<Template>(id.first()).is_some_and(|_| id == id.first().into());
        let added = match is_renewed {
            true => instance::sync_instance(self.world, entity, id.first()),
            false => self.world.add(entity, id),
        };
        self.effect(added, span)?;
        self.pay_for_tables(entity, span)
    }

    #[inline]
    pub(super) fn set(
        &mut self,
        target: &Target,
        value: &Expr,
        ty: &Type,
        stmt: &Stmt,
    ) -> Outcome<()> {
        let value = match value.constant().and_then(Val::data) {
            Some(constant) => constant.to_value(),
            None => self.eval(value)?.into_value(ty),
        };
        let (entity, id) = self.target(target, stmt)?;
        self.claim_id(entity, id, stmt.span)?;
        self.set_value(entity, id, value.at(stmt.span)?, stmt.span)
    }

    #[inline]
    pub(super) fn put(&mut self, slot: Place, id: &Ref, value: &Value, stmt: &Stmt) -> Outcome<()> {
        let span = stmt.span;
        self.meter.steps(EFFECT, span)?;
        let (entity, id) = (self.slot(slot).id().first(), self.entity(id, span)?.into());
        if self.is_contested(stmt) {
            self.contest(entity, id);
        }
        self.claim_id(entity, id, span)?;
        self.set_value(entity, id, value.as_ref().to_value().at(span)?, span)
    }

    /// Pays for the tables that have been made since this was last called. Each lists all the ids
    /// of its entities, so an entity with ever more tags costs their square.
    #[inline]
    fn pay_for_tables(&self, entity: Entity, span: Span) -> Outcome<()> {
        match self.meter.new_tables(self.world.table_count()) {
            0 => Ok(()),
            new => {
                let ids = self.world.ids(entity).len();
                self.meter.steps((new * (64 + ids)) as u64, span)?;
                self.meter.bytes(new * (TABLE_BYTES.0 + ids * TABLE_BYTES.1), span)
            }
        }
    }

    #[inline]
    pub(super) fn set_value(
        &mut self,
        entity: Entity,
        id: Id,
        mut value: Value,
        span: Span,
    ) -> Outcome<()> {
        self.meter.stores(weight(value.as_ref()), span)?;
        // The script that defines the type may have been updated since this one was checked.
        if let Some(ty) =
            self.world.type_of(id).filter(|&ty| ty != value.ty() && ty.name() == value.ty().name())
        {
            value = motes_reflect::carry_over(self.world, value.as_ref(), ty).at(span)?;
        }
        let set = self.world.set_value(entity, id, value);
        self.effect(set, span)?;
        self.pay_for_tables(entity, span)
    }

    pub(super) fn patch(&mut self, target: &Target, patch: &Patch, stmt: &Stmt) -> Outcome<()> {
        let ((entity, id), span) = (self.target(target, stmt)?, stmt.span);
        // In a fresh world, what only the old code gave the entity would not be there.
        if self.unit.is_stale(entity, id) {
            let removed = self.world.remove(entity, id);
            self.effect(removed, span)?;
        }
        let mut value = match self.world.get_value(entity, id) {
            Some(old) if *old.ty() == patch.ty => old.to_value(),
            Some(old) => motes_reflect::carry_over(self.world, old, &patch.ty),
            None if patch.from_default => Value::default_of(&patch.ty),
            None => return Err(self.lacks(entity, id, span)),
        }
        .at(span)?;
        if !self.world.owns(entity, id) {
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

    pub(super) fn instantiate(
        &mut self,
        entity: &Ref,
        what: &Instantiate,
        stmt: &Stmt,
    ) -> Outcome<()> {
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
}
