//! `with` blocks and pair scopes, which become statements of each entity inside them.

use motes_syntax::Span;
use motes_syntax::tree::{self, ExprKind as Syntax, List, Node};

use super::component::Origin;
use super::expression::Typed;
use super::id::{CheckedId, Element};
use super::symbols::Sym;
use super::variable::Binding;
use super::{Checker, Current};
use crate::fault::{Outcome, fail};
use crate::program::{Expr, ExprKind, Fill, Name, Op, Ref, Target};

/// The effort of giving an entity one item, whose statement takes memory.
const APPLIED_ITEM: usize = 64;

/// An item of a `with`, or the pair of a pair scope.
#[derive(Clone)]
pub(super) struct Applied {
    id: CheckedId,
    id_is_live: bool,
    value: Option<Binding>,
    /// The members that replace those of a template prop.
    fill: Option<Fill>,
    is_pair_scope: bool,
}

impl Checker<'_> {
    pub(super) fn with(&mut self, items: &[tree::With], body: List<tree::Stmt>) -> Outcome<()> {
        let tree = self.tree;
        self.scoped(|checker| {
            for item in items {
                let applied = checker.with_item(item)?;
                checker.context.default_component =
                    applied.id.first.filter(|_| applied.id.id.second.is_none());
                checker.applied.push(applied);
            }
            checker.statements(&tree[body])
        })
    }

    fn with_item(&mut self, item: &tree::With) -> Outcome<Applied> {
        let span = self.tree[item.id].span;
        let mut id = self.id(item.id)?;
        let mut fill = None;
        let mut value = id.value.take().map(|value| *value);
        let mut id_is_live = value.is_none() && std::mem::take(&mut self.live);
        let has_items = |&node: &Node<tree::Expr>| self.tree[self.tree[node].span].len() > 2;
        if let Some(arguments) = item.arguments.filter(|node| id.ty.is_some() || has_items(node)) {
            let ty = self.value_type(&id, span)?;
            if id.reference.is_some() {
                fill = Some(self.fill(arguments, &ty)?);
                id_is_live |= std::mem::take(&mut self.live);
            } else {
                value = Some(self.expect(arguments, &ty)?);
            }
        }
        let value =
            value.zip(id.ty.clone()).map(|(value, ty)| self.store(Typed::new(value, ty), span));
        Ok(Applied { id, id_is_live, value, fill, is_pair_scope: false })
    }

    pub(super) fn pair_scope(
        &mut self,
        pair: Node<tree::Expr>,
        body: List<tree::Stmt>,
    ) -> Outcome<()> {
        let tree = self.tree;
        let tree::Expr { span, kind: Syntax::Pair(first, second) } = tree[pair] else {
            return Ok(());
        };
        // A computed half is checked up to three times, which would multiply with each level.
        if std::mem::replace(&mut self.in_scope_pair, true) {
            return fail(span, "a pair with a block can't stand inside the pair of another");
        }
        let first = self.element_or_new(first, None)?;
        let among = first.sym.and_then(|sym| self.one_of(sym));
        let second = self.element_or_new(second, among)?;
        self.in_scope_pair = false;
        let id_is_live = std::mem::take(&mut self.live);
        let from = self.context.applied_from;
        let mut inner = self.applied[from..].to_vec();
        for outer in inner.iter().filter(|outer| outer.is_pair_scope) {
            // The target need not be an entity that the script declares, so it gets a slot here.
            self.live = id_is_live;
            let (slot, target) = (self.new_slot(self.level()), second.entity.clone());
            self.emit(Op::Let(slot, Box::new(target.into_expr(span))), span);
            self.live = outer.id_is_live;
            let target =
                Target { entity: Some(slot), id: outer.id.id.clone(), auto_override: false };
            self.emit(Op::Add(target), span);
        }
        let id = self.pair_id(first, second);
        inner.retain(|outer| {
            !outer.is_pair_scope || id.first.is_none() || outer.id.first != id.first
        });
        inner.push(Applied { id, id_is_live, value: None, fill: None, is_pair_scope: true });
        self.scoped(|checker| {
            checker.context.applied_from = checker.applied.len();
            checker.applied.extend(inner);
            checker.statements(&tree[body])
        })
    }

    fn element_or_new(&mut self, node: Node<tree::Expr>, among: Option<Sym>) -> Outcome<Element> {
        let (live, span) = (self.live, self.tree[node].span);
        if !self.is_new(node, among)? {
            return match self.element(node, among)? {
                Element { entity: Ref::Computed(lookup), sym: None }
                    if matches!(lookup.kind, ExprKind::Lookup(..)) =>
                {
                    self.element_or_computed(*lookup, node)
                }
                found => Ok(found),
            };
        }
        self.live = false;
        let opened = self.open(Some(node), span)?;
        let sym = self.inside(opened, |_| Ok(()))?;
        self.live = live;
        self.symbol_element(sym, span)
    }

    /// Whether a name or a constant string leads to nothing yet.
    fn is_new(&mut self, node: Node<tree::Expr>, among: Option<Sym>) -> Outcome<bool> {
        let tree::Expr { span, kind } = self.tree[node];
        if !matches!(kind, Syntax::Name) {
            let text = self.expression(node, None)?.expr;
            return Ok(text.constant().is_some_and(|text| self.find_string(text.str()).is_none()));
        }
        let name = &self.tree[span];
        let is_constant =
            among.is_some_and(|of| self.child(of, name).is_some() || self.may_get_child(of, name));
        let is_variable = name.starts_with('$') || self.variable_in(span).0.is_some();
        let is_exported = |checker: &mut Self| {
            let facts = checker.find_prefix(name).and_then(|found| checker.symbols.facts(found.0));
            facts.is_some_and(|facts| facts.exported.is_some())
        };
        Ok(!is_constant && !is_variable && self.find(name).is_none() && !is_exported(self))
    }

    /// A computed name in a pair scope: an entity in reach, or else a new child of the scope.
    fn element_or_computed(&mut self, lookup: Expr, node: Node<tree::Expr>) -> Outcome<Element> {
        let (span, live) = (lookup.span, self.live);
        let opened = self.open(Some(node), span)?;
        if let Op::Declare { name, .. } = &mut self.body.stmts[opened.stmt as usize].op
            && let ExprKind::Lookup(text, scopes) = lookup.kind
        {
            *name = Name::Sought(Box::new((*text, scopes)));
        }
        let sym = self.inside(opened, |_| Ok(()))?;
        self.live = live;
        match self.reference(sym, span)? {
            Ref::Slot(slot) if live => Ok(Element {
                entity: Expr { kind: ExprKind::LiveVar(slot), span }.into(),
                sym: None,
            }),
            entity => Ok(Element { entity, sym: None }),
        }
    }

    /// Gives a declared entity what the blocks around it ask for.
    #[inline]
    pub(super) fn apply(&mut self, sym: Sym, span: Span) -> Outcome<()> {
        let current = Current::Entity(sym);
        self.effort.spend(APPLIED_ITEM * (self.applied.len() - self.context.applied_from));
        self.effort.check(span)?;
        for index in self.context.applied_from..self.applied.len() {
            let Applied { id, id_is_live, value, fill, .. } = self.applied[index].clone();
            self.live = id_is_live;
            match value.zip(id.ty.clone()) {
                Some((value, ty)) => {
                    let value = self.read_binding(value, ty, span)?.expr;
                    self.set(current, id, value, Origin::Implied, span)?;
                }
                None if fill.is_some() => self.instantiate(current, id, fill, span)?,
                None => self.add(current, id, Origin::Implied, span)?,
            }
        }
        Ok(())
    }
}
