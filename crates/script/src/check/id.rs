//! Ids: what the name, string, pair or variable before a value stands for.

use motes_core::{Entity, Primitive, Type, builtin};
use motes_syntax::Span;
use motes_syntax::tree::{self, ExprKind as Syntax, Node};

use super::Checker;
use super::expression::Typed;
use super::symbols::{ROOT, Sym};
use crate::fault::{Outcome, fail};
use crate::program::{Expr, IdRef, Ref};
use crate::types;

/// A whole id, or one half of a pair.
#[derive(Clone)]
pub(super) struct Element {
    pub(super) entity: Ref,
    pub(super) sym: Option<Sym>,
}

#[derive(Clone)]
pub(super) struct CheckedId {
    pub(super) id: IdRef,
    /// The halves, as far as they are known before the run.
    pub(super) first: Option<Sym>,
    pub(super) second: Option<Sym>,
    /// The type of its value. A struct without members counts.
    pub(super) ty: Option<Type>,
    /// The value of the variable that stood for the id: `$size`.
    pub(super) value: Option<Box<Expr>>,
    /// Set if the id is a prop that refers to a template. `ty` is then its interface.
    pub(super) reference: Option<Box<Expr>>,
}

impl Element {
    pub(super) fn known(entity: Entity) -> Self {
        Self { entity: Ref::Known(entity), sym: None }
    }
}

impl Checker<'_> {
    pub(super) fn symbol_element(&mut self, sym: Sym, span: Span) -> Outcome<Element> {
        Ok(Element { entity: self.reference(sym, span)?, sym: Some(sym) })
    }

    pub(super) fn symbol_id(&mut self, sym: Sym, span: Span) -> Outcome<CheckedId> {
        let element = self.symbol_element(sym, span)?;
        Ok(self.plain_id(element))
    }

    #[inline]
    pub(super) fn plain_id(&self, element: Element) -> CheckedId {
        let ty = element.sym.and_then(|sym| self.symbols.ty(sym)).cloned();
        let id = IdRef { first: element.entity, second: None };
        CheckedId { id, first: element.sym, second: None, ty, value: None, reference: None }
    }

    pub(super) fn pair_id(&mut self, first: Element, second: Element) -> CheckedId {
        let data = |element: &Element| self.symbols.ty(element.sym?).filter(|ty| !ty.is_tag());
        let is_tag = matches!(first.entity, Ref::Known(builtin::CHILD_OF | builtin::IS_A))
            || first.sym.and_then(|sym| self.symbols.facts(sym)).is_some_and(|f| f.pair_is_tag);
        let ty = data(&first).or(data(&second)).filter(|_| !is_tag).cloned();
        let id = IdRef { first: first.entity, second: Some(second.entity) };
        CheckedId { id, first: first.sym, second: second.sym, ty, value: None, reference: None }
    }

    /// The entity that a name leads to, unless it must be read as a variable.
    #[inline]
    pub(super) fn entity_first(&mut self, path: Span) -> Option<Sym> {
        let tree = self.tree;
        let text = &tree[path];
        if text.starts_with('$') || text == "this" || text == "_" {
            return None;
        }
        let sym = self.find_in_block(text)?;
        let exported = self.symbols.facts(sym).is_some_and(|facts| facts.exported.is_some());
        let is_guess = !self.symbols[sym].is_visible() && self.starts_with_variable(text);
        (!exported && !is_guess && sym != ROOT).then_some(sym)
    }

    /// A name as the half of a pair or as a base.
    pub(super) fn element_named(&mut self, path: Span) -> Outcome<Element> {
        match self.entity_first(path) {
            Some(sym) => self.symbol_element(sym, path),
            None => {
                let typed = self.name(path, None)?;
                self.value_element(typed)
            }
        }
    }

    fn value_element(&mut self, typed: Typed) -> Outcome<Element> {
        let (sym, span) = (typed.symbol(), typed.expr.span);
        if types::is(&typed.ty, Primitive::String) {
            let Some(text) = typed.expr.constant() else {
                return Ok(Element { entity: self.lookup(typed.expr)?, sym: None });
            };
            let sym = self.find_string(text.str()).ok_or_else(|| self.unknown(text.str(), span))?;
            return self.symbol_element(sym, span);
        }
        if !types::is_handle(&typed.ty) {
            return fail(span, format!("expected an entity, found a value of type {}", typed.ty));
        }
        let known = typed.expr.constant().map(|value| value.id()).filter(|id| !id.is_pair());
        let live = known.map(|id| id.first()).filter(|&entity| self.world.is_alive(entity));
        let sym = sym.or_else(|| Some(self.symbol_of(live?)));
        Ok(Element { entity: typed.expr.into(), sym })
    }

    pub(super) fn element(
        &mut self,
        node: Node<tree::Expr>,
        among: Option<Sym>,
    ) -> Outcome<Element> {
        let tree::Expr { span, kind } = self.tree[node];
        if !matches!(kind, Syntax::Name) {
            let typed = self.expression(node, None)?;
            return self.value_element(typed);
        }
        let name = &self.tree[span];
        if let Some(parent) = among.filter(|_| !name.starts_with('$') && name != "this") {
            if let Some(sym) = self.child(parent, name) {
                return self.symbol_element(sym, span);
            }
            if self.may_get_child(parent, name) && !self.starts_with_variable(name) {
                let sym = self.unseen_child(parent, name);
                return self.symbol_element(sym, span);
            }
        }
        self.element_named(span)
    }

    #[inline]
    pub(super) fn id(&mut self, node: Node<tree::Expr>) -> Outcome<CheckedId> {
        let tree::Expr { span, kind } = self.tree[node];
        match kind {
            Syntax::Pair(first, second) => {
                let first = self.element(first, None)?;
                let among = first.sym.and_then(|sym| self.one_of(sym));
                let second = self.element(second, among)?;
                Ok(self.pair_id(first, second))
            }
            Syntax::Name if &self.tree[span] == "_" => fail(span, "`_` is no tag or component"),
            Syntax::Name => match self.entity_first(span) {
                Some(sym) => self.symbol_id(sym, span),
                None => self.value_id(node),
            },
            _ => self.value_id(node),
        }
    }

    /// An id that is given by a value: an entity, a template prop, or any component's value.
    fn value_id(&mut self, node: Node<tree::Expr>) -> Outcome<CheckedId> {
        let typed = self.expression(node, None)?;
        let is_name = matches!(self.tree[node].kind, Syntax::String(_));
        if is_name || types::is_handle(&typed.ty) {
            let element = self.value_element(typed)?;
            return Ok(self.plain_id(element));
        }
        let span = typed.expr.span;
        if let Some(interface) = self.interface_of(&typed.ty) {
            let id = self.plain_id(Element::known(Entity::NULL));
            let reference = Some(Box::new(typed.expr));
            return Ok(CheckedId { ty: Some(interface), reference, ..id });
        }
        let Some(sym) = self.symbol_of_type(&typed.ty) else {
            return fail(span, format!("a value of type {} can't be a component", typed.ty));
        };
        Ok(CheckedId { value: Some(Box::new(typed.expr)), ..self.symbol_id(sym, span)? })
    }
}
