//! Adding and assigning tags, components and pairs.

use motes_core::{Kind, Type, builtin};
use motes_syntax::Span;
use motes_syntax::tree::{self, ExprKind as Syntax, Node};

use super::id::CheckedId;
use super::symbols::Sym;
use super::{Checker, Current, literal};
use crate::definitions::DefaultChildComponent;
use crate::fault::{Outcome, fail};
use crate::program::{Expr, ExprKind, Fill, Instantiate, Op, Patch, Ref, Target};
use crate::types;
use crate::val::Val;

/// Whether a statement names the component itself. Only then does it own it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Written,
    Implied,
}

/// Whether assigning it may mean more than that.
fn is_special(ty: &Type) -> bool {
    ty.name().starts_with("flecs.")
}

impl Checker<'_> {
    pub(super) fn component(
        &mut self,
        id: Node<tree::Expr>,
        value: Option<Node<tree::Expr>>,
        auto_override: bool,
        span: Span,
    ) -> Outcome<()> {
        if value.is_some_and(|value| !auto_override && self.put(id, value, span).is_some()) {
            return Ok(());
        }
        let (id, current) = (self.id(id)?, self.context.current);
        if auto_override {
            let target = Target { auto_override, ..self.target(current, &id, span)? };
            let live = self.live;
            self.emit(Op::Add(target), span);
            self.live = live;
        }
        match value {
            Some(value) => self.assign(current, id, value, span),
            None if auto_override => Ok(()),
            None => self.add(current, id, Origin::Written, span),
        }
    }

    /// Takes the statement if it gives a plain struct a value of nothing but numbers.
    #[inline]
    fn put(&mut self, id: Node<tree::Expr>, value: Node<tree::Expr>, span: Span) -> Option<()> {
        let (Current::Entity(entity), tree::Expr { span: name, kind: Syntax::Name }) =
            (self.context.current, self.tree[id])
        else {
            return None;
        };
        let (slot, component) = (self.symbols[entity].declared?.slot, self.entity_first(name)?);
        let facts = self.symbols.facts(component).filter(|facts| facts.template.is_none())?;
        let ty = facts.ty.as_ref().filter(|ty| !ty.is_tag() && !is_special(ty))?;
        let constant = self.body.constants.len();
        literal::push(&mut self.body.constants, self.tree, value, ty)?;
        let reference = self.reference(component, name).ok()?;
        let stmt = self.emit(Op::Put(slot, reference, constant as u32), span);
        self.body.ledger.record(entity, (component, None), stmt, true);
        Some(())
    }

    #[inline]
    fn target(&mut self, current: Current, id: &CheckedId, span: Span) -> Outcome<Target> {
        let entity = match current {
            Current::Entity(sym) => self.symbols[sym].declared.map(|declared| declared.slot),
            Current::Singleton if id.reference.is_none() => None,
            _ => return fail(span, "a tag or component must stand in the block of an entity"),
        };
        Ok(Target { entity, id: id.id.clone(), auto_override: false })
    }

    #[inline]
    fn write(&mut self, current: Current, id: &CheckedId, origin: Origin, op: Op, span: Span) {
        let partial = matches!(op, Op::Patch(..));
        let stmt = self.emit(op, span);
        let entity = match current {
            Current::Entity(sym) => Some(sym),
            _ => id.first,
        };
        let Some(entity) = entity else { return };
        if id.reference.is_some() || id.first.is_some_and(|s| self.symbols.template(s).is_some()) {
            self.symbols.facts_mut(entity).is_instance = true;
        }
        self.record(entity, id, stmt, origin == Origin::Written && !partial);
    }

    pub(super) fn add(
        &mut self,
        current: Current,
        mut id: CheckedId,
        origin: Origin,
        span: Span,
    ) -> Outcome<()> {
        if let Some(value) = id.value.take() {
            return self.set(current, id, *value, origin, span);
        }
        if id.reference.is_some() {
            return self.instantiate(current, id, None, span);
        }
        if let Current::Entity(sym) = current {
            self.note_trait(sym, &id);
        }
        let op = Op::Add(self.target(current, &id, span)?);
        self.write(current, &id, origin, op, span);
        Ok(())
    }

    /// Keeps track of the ids that change what later names and values mean.
    fn note_trait(&mut self, sym: Sym, id: &CheckedId) {
        match (&id.id.first, id.id.second.is_some()) {
            (Ref::Known(builtin::IS_A), true) => match id.second {
                Some(base) => self.symbols.facts_mut(sym).bases.push(base),
                None => self.symbols.facts_mut(sym).is_instance = true,
            },
            (Ref::Known(builtin::ONE_OF), _) => {
                self.symbols.facts_mut(sym).one_of = id.second.or(Some(sym));
            }
            (Ref::Known(builtin::PAIR_IS_TAG), _) => self.symbols.facts_mut(sym).pair_is_tag = true,
            _ => {}
        }
    }

    #[inline]
    pub(super) fn set(
        &mut self,
        current: Current,
        id: CheckedId,
        value: Expr,
        origin: Origin,
        span: Span,
    ) -> Outcome<()> {
        let target = self.target(current, &id, span)?;
        let op = match id.ty.clone().filter(|ty| !ty.is_tag()) {
            Some(ty) => Op::Set(Box::new((target, value, ty))),
            None => Op::Add(target),
        };
        self.write(current, &id, origin, op, span);
        Ok(())
    }

    pub(super) fn instantiate(
        &mut self,
        current: Current,
        mut id: CheckedId,
        fill: Option<Fill>,
        span: Span,
    ) -> Outcome<()> {
        let entity = self.target(current, &id, span)?.entity;
        if let (Some(entity), Some(reference), Some(interface)) =
            (entity, id.reference.clone(), id.ty.take())
        {
            let instantiate = Box::new(Instantiate { reference: *reference, interface, fill });
            let op = Op::Instantiate(Ref::Slot(entity), instantiate);
            self.write(current, &id, Origin::Implied, op, span);
        }
        Ok(())
    }

    /// The type of the value that an id is given.
    #[inline]
    pub(super) fn value_type(&self, id: &CheckedId, span: Span) -> Outcome<Type> {
        let name = || {
            let name = |sym: Option<Sym>| self.symbols[sym?].name.as_deref();
            match (name(id.first), name(id.second), id.id.second.is_some()) {
                (Some(first), _, false) => Some(format!("`{first}`")),
                (Some(first), Some(second), _) => Some(format!("`({first}, {second})`")),
                _ => None,
            }
        };
        match (&id.ty, id.value.is_some()) {
            (Some(ty), _) if !ty.is_reflected() => {
                fail(span, format!("{ty} has no reflection data, so a script can't use its value"))
            }
            (Some(ty), false) => Ok(ty.clone()),
            (Some(_), true) => fail(span, "this variable is a value, and can't be given one"),
            (None, _) => match name() {
                Some(name) => fail(span, format!("{name} is a tag, so it has no value")),
                None => fail(span, "the type of this component must be known before the run"),
            },
        }
    }

    /// Gives the entity a kind or an item of a `with`, with the arguments in its parentheses.
    pub(super) fn assign_arguments(
        &mut self,
        current: Current,
        id: CheckedId,
        arguments: Option<Node<tree::Expr>>,
        span: Span,
    ) -> Outcome<()> {
        let is_empty = |&node: &Node<tree::Expr>| matches!(self.tree[node].kind, Syntax::Initializer(list) if self.tree[list].is_empty());
        if let Some(arguments) = arguments.filter(|node| !is_empty(node)) {
            return self.assign(current, id, arguments, span);
        }
        match id.ty.clone().filter(|_| id.value.is_none() && id.reference.is_none()) {
            Some(ty) => self.assign_fill(current, id, ty, Fill::Members(Vec::new()), span),
            None => self.add(current, id, Origin::Written, span),
        }
    }

    #[inline]
    fn assign(
        &mut self,
        current: Current,
        id: CheckedId,
        value: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<()> {
        let ty = self.value_type(&id, span)?;
        self.refuse_mirror(&id, span)?;
        if let (true, Current::Entity(sym)) = (ty.is::<DefaultChildComponent>(), current) {
            self.note_default_child(sym, value);
        }
        let fill = self.fill(value, &ty)?;
        self.assign_fill(current, id, ty, fill, span)
    }

    #[inline]
    fn assign_fill(
        &mut self,
        current: Current,
        id: CheckedId,
        ty: Type,
        mut fill: Fill,
        span: Span,
    ) -> Outcome<()> {
        if id.reference.is_some() {
            return self.instantiate(current, id, Some(fill), span);
        }
        if fill.updates() {
            return self.patch(current, id, Patch { ty, fill, from_default: true }, span);
        }
        if let (Some(shape), Fill::Members(members)) =
            (id.first.and_then(|sym| self.symbols.template(sym)), &mut fill)
        {
            let default =
                |value: &Val| Fill::Value(Expr { kind: ExprKind::Const(value.clone()), span });
            members
                .splice(0..0, shape.defaults.iter().map(|(index, value)| (*index, default(value))));
        }
        let value = self.build(ty, fill, span)?;
        self.set(current, id, value.expr, Origin::Written, span)
    }

    /// Like [`Checker::assign`], but a lone value may be the first member of a struct.
    pub(super) fn assign_loosely(
        &mut self,
        current: Current,
        id: CheckedId,
        value: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<()> {
        let ty = self.value_type(&id, span)?;
        let fill = match (self.tree[value].kind, ty.kind()) {
            (Syntax::Initializer(_), _) => self.fill(value, &ty)?,
            (_, Kind::Struct { .. }) => {
                self.fill_members(&[tree::Item { key: None, update: None, value }], &ty)?
            }
            _ => self.fill(value, &ty)?,
        };
        self.assign_fill(current, id, ty, fill, span)
    }

    /// The components in `flecs.meta` only show what a type is. Setting one would change nothing.
    fn refuse_mirror(&self, id: &CheckedId, span: Span) -> Outcome<()> {
        match &id.ty {
            Some(ty) if !types::is_scalar(ty) && ty.name().starts_with("flecs.meta.") => {
                fail(span, format!("`{ty}` can only be given in the definition of a type"))
            }
            _ => Ok(()),
        }
    }

    fn note_default_child(&mut self, sym: Sym, mut value: Node<tree::Expr>) {
        let tree = self.tree;
        if let Syntax::Initializer(items) = tree[value].kind {
            value = tree[items].first().map_or(value, |item| item.value);
        }
        self.symbols.facts_mut(sym).default_child = self.find(&tree[tree[value].span]);
    }

    fn patch(&mut self, current: Current, id: CheckedId, patch: Patch, span: Span) -> Outcome<()> {
        let op = Op::Patch(Box::new((self.target(current, &id, span)?, patch)));
        self.write(current, &id, Origin::Written, op, span);
        Ok(())
    }

    pub(super) fn equals(
        &mut self,
        left: Node<tree::Expr>,
        value: Node<tree::Expr>,
        span: Span,
    ) -> Outcome<()> {
        let (current, name) = (self.context.current, self.tree[left]);
        let is_label = matches!(name.kind, Syntax::Name | Syntax::String(_));
        let is_type = |checker: &mut Self| {
            checker.find(&checker.tree[name.span]).is_some_and(|s| checker.symbols.ty(s).is_some())
        };
        if is_label && (matches!(current, Current::None) || !is_type(self)) {
            if let Some(component) = self.context.default_component {
                return self.entity_with_default(component, left, value, span);
            }
            let variable = self.variables.find(&self.tree[name.span]);
            if variable.is_some_and(|at| !types::is_handle(&self.variables.get(at).ty)) {
                return fail(span, "only a `mut` can be assigned, and only in an `async` block");
            }
        }
        self.refuse_annotations()?;
        let id = self.id(left)?;
        let ty = self.value_type(&id, span)?;
        let fill = self.fill(value, &ty)?;
        if id.reference.is_some() {
            return self.instantiate(current, id, Some(fill), span);
        }
        self.patch(current, id, Patch { ty, fill, from_default: false }, span)
    }
}
