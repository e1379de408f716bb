//! Variables: their scopes, their declarations and reading them.

use std::borrow::Cow;

use foldhash::HashMap;
use motes_core::Type;
use motes_syntax::tree::{self, Node, TypeName, VariableKind};
use motes_syntax::{Span, split_path};

use super::expression::Typed;
use super::symbols::{Exported, Sym};
use super::{Capture, Checker};
use crate::fault::{Outcome, fail};
use crate::program::{Expr, ExprKind, Mutability, Op, Place};
use crate::val::Val;

pub(super) struct Variable<'a> {
    name: Cow<'a, str>,
    pub(super) ty: Type,
    pub(super) binding: Binding,
    /// How many templates and functions are around it.
    body: usize,
    /// The variable of the same name that it hides.
    hides: Option<usize>,
}

#[derive(Clone)]
pub(super) enum Binding {
    Constant(Val),
    /// Another name for an entity.
    Entity(Sym),
    Exported(Sym),
    Slot(Place),
    /// A slot that is an input, with the instance, component and member if it is a `mut`.
    Live(Place, Option<(Place, Sym, usize)>),
}

#[derive(Default)]
pub(super) struct Variables<'a> {
    all: Vec<Variable<'a>>,
    by_name: HashMap<Cow<'a, str>, usize>,
    /// Where those of the innermost block begin.
    block: usize,
}

impl<'a> Variables<'a> {
    pub(super) fn open(&mut self) -> usize {
        std::mem::replace(&mut self.block, self.all.len())
    }

    #[inline]
    pub(super) fn close(&mut self, outer: usize) {
        while let Some(variable) = (self.all.len() > self.block).then(|| self.all.pop()).flatten() {
            match variable.hides {
                Some(hidden) => self.by_name.insert(variable.name, hidden),
                None => self.by_name.remove(&variable.name),
            };
        }
        self.block = outer;
    }

    #[inline]
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub(super) fn get(&self, index: usize) -> &Variable<'a> {
        &self.all[index]
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|variable| &*variable.name)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn bind(&mut self, name: impl Into<Cow<'a, str>>, ty: Type, binding: Binding) {
        let (name, variables) = (name.into(), &mut self.variables);
        let hides = variables.by_name.insert(name.clone(), variables.all.len());
        variables.all.push(Variable { name, ty, binding, body: self.outer.len(), hides });
    }

    /// The text of a name that a new variable of this block can have.
    pub(super) fn new_name(&self, name: Span) -> Outcome<&'a str> {
        let text = &self.tree[name];
        if text.contains(['.', '$', '#', '\\', '<']) || matches!(text, "true" | "false") {
            return fail(name, format!("`{text}` can't be the name of a variable"));
        }
        if text != "_" && self.variables.find(text).is_some_and(|at| at >= self.variables.block) {
            return fail(name, format!("`{text}` is already declared in this block"));
        }
        Ok(text)
    }

    /// Declares a variable whose slot something other than a statement fills.
    pub(super) fn bind_slot(&mut self, name: Span, ty: Type) -> Outcome<Place> {
        let (name, slot) = (self.new_name(name)?, self.new_slot(self.level()));
        self.bind(name, ty, Binding::Slot(slot));
        Ok(slot)
    }

    pub(super) fn variable(&mut self, variable: &tree::Variable, span: Span) -> Outcome<()> {
        if variable.kind == VariableKind::Prop {
            return self.prop(variable, span);
        }
        let name = self.new_name(variable.name)?;
        let (mutability, value) = match (variable.kind, variable.value) {
            (VariableKind::Prop, _) | (_, None) => {
                return fail(span, "this variable needs a value");
            }
            (VariableKind::Mut, Some(value)) => return self.mut_variable(variable, value, span),
            (VariableKind::Const, Some(value)) => {
                let typed = self.initializer(variable, value)?;
                let ty = typed.ty.clone();
                let binding = self.store(typed, span);
                self.bind(name, ty, binding);
                return Ok(());
            }
            (VariableKind::ExportConst, Some(value)) => (Mutability::Const, value),
            (VariableKind::ExportMut, Some(value)) => (Mutability::Mut, value),
        };
        let Typed { expr, ty, .. } = self.initializer(variable, value)?;
        self.live = false;
        let sym = self.declare_part(self.context.scope, variable.name)?;
        let constant = expr.constant().filter(|_| mutability == Mutability::Const).cloned();
        self.symbols.facts_mut(sym).exported =
            Some(Exported { ty: ty.clone(), mutability, constant });
        let entity = self.reference(sym, span)?;
        self.emit(Op::Export(entity, Box::new(expr), ty.clone(), mutability), span);
        self.bind(name, ty, Binding::Exported(sym));
        Ok(())
    }

    pub(super) fn initializer(
        &mut self,
        variable: &tree::Variable,
        value: Node<tree::Expr>,
    ) -> Outcome<Typed> {
        match variable.ty {
            Some(TypeName::Plain(name)) => {
                let ty = self.type_named(name)?;
                self.expect_typed(value, &ty)
            }
            _ => self.expression(value, None),
        }
    }

    /// Has a value computed here and now, for use by later statements.
    pub(super) fn store(&mut self, typed: Typed, span: Span) -> Binding {
        if let Some(sym) = typed.symbol() {
            return Binding::Entity(sym);
        }
        if let ExprKind::Const(value) = typed.expr.kind {
            return Binding::Constant(value);
        }
        let (slot, live) = (self.new_slot(self.level()), self.live);
        let stmt = self.emit(Op::Let(slot, Box::new(typed.expr)), span);
        if let Some(draft) = self.body.template.as_mut().filter(|_| self.context.depth == 0) {
            draft.constants.push(stmt);
        }
        if live && self.body.function.is_none() {
            Binding::Live(slot, None)
        } else {
            Binding::Slot(slot)
        }
    }

    pub(super) fn starts_with_variable(&self, path: &str) -> bool {
        self.variables.find(split_path(path).0).is_some()
    }

    pub(super) fn read_variable(&mut self, index: usize, span: Span) -> Outcome<Typed> {
        let Variable { ty, binding, body, name, .. } = self.variables.get(index);
        let (ty, binding, body) = (ty.clone(), binding.clone(), *body);
        if self.eager && matches!(binding, Binding::Slot(_) | Binding::Live(..)) {
            return fail(span, format!("`{name}` is not known until the script runs"));
        }
        if body == self.outer.len() || !matches!(binding, Binding::Slot(_) | Binding::Live(..)) {
            return self.read_binding(binding, ty, span);
        }
        let live = self.live;
        let value = self.read_binding(binding, ty.clone(), span)?.expr;
        self.live = live;
        Ok(Typed::new(self.capture(Capture::Variable(index), body, value), ty))
    }

    pub(super) fn read_binding(
        &mut self,
        binding: Binding,
        ty: Type,
        span: Span,
    ) -> Outcome<Typed> {
        if let (Binding::Slot(slot) | Binding::Live(slot, _), Some(draft)) =
            (&binding, &mut self.body.template)
        {
            draft.note_read(*slot);
        }
        let kind = match binding {
            Binding::Entity(sym) => return self.entity_value(sym, span),
            Binding::Exported(sym) => return self.symbol_value(sym, span),
            Binding::Constant(value) => ExprKind::Const(value),
            Binding::Slot(slot) => ExprKind::Var(slot),
            Binding::Live(slot, _) => {
                self.live = true;
                ExprKind::LiveVar(slot)
            }
        };
        Ok(Typed::new(Expr { kind, span }, ty))
    }

    /// What a name gives that leads to this entity: its value if it is a variable.
    pub(super) fn symbol_value(&mut self, sym: Sym, span: Span) -> Outcome<Typed> {
        let Some(exported) = self.symbols.facts(sym).and_then(|facts| facts.exported.clone())
        else {
            return self.entity_value(sym, span);
        };
        let Exported { ty, mutability, constant } = exported;
        self.live |= mutability == Mutability::Mut;
        let kind = match constant {
            Some(value) => ExprKind::Const(value),
            None => ExprKind::Exported(self.reference(sym, span)?, ty.clone(), mutability),
        };
        Ok(Typed::new(Expr { kind, span }, ty))
    }
}
