//! `if`, `for` and `continue`.

use motes_core::{Kind, Primitive, Type};
use motes_syntax::Span;
use motes_syntax::tree::{self, Node};

use super::Checker;
use crate::fault::{Outcome, fail};
use crate::program::{Expr, Loop, Op, RoundPart, Sequence};
use crate::types;

/// What a loop goes over, and what each of its variables gets.
pub(super) struct LoopHead {
    pub(super) over: Sequence,
    pub(super) parts: &'static [RoundPart],
    key: Option<Type>,
    value: Type,
}

impl Checker<'_> {
    pub(super) fn condition(&mut self, node: Node<tree::Expr>) -> Outcome<Expr> {
        let typed = self.expression(node, None)?;
        self.truth(typed)
    }

    pub(super) fn if_chain(&mut self, branches: &[tree::Branch], span: Span) -> Outcome<()> {
        let (stmt, continues) = (self.emit(Op::If, span), self.body.ledger.continues);
        for branch in branches {
            self.live = false;
            let condition = branch.condition.map(|node| self.condition(node)).transpose()?;
            self.body.stmts[stmt as usize].live |= std::mem::take(&mut self.live);
            let taken = self.emit(Op::Branch(condition.map(Box::new)), span);
            let outer = self.body.ledger.enter(stmt);
            self.block(branch.body)?;
            self.body.ledger.leave(outer);
            self.close(taken);
        }
        self.close_block(stmt, continues);
        Ok(())
    }

    /// Ends a statement's block. One that may `continue` can't run again without its loop, so
    /// the loop takes over its inputs.
    pub(super) fn close_block(&mut self, stmt: u32, continues_before: u32) {
        self.close(stmt);
        if let Some(around) = self.context.in_loop
            && self.body.ledger.continues != continues_before
        {
            let live = std::mem::take(&mut self.body.stmts[stmt as usize].live);
            self.body.stmts[around as usize].live |= live;
        }
    }

    pub(super) fn continue_loop(&mut self, span: Span) -> Outcome<()> {
        if self.context.in_loop.is_none() {
            return fail(span, "`continue` must stand in a loop");
        }
        self.body.ledger.continues += 1;
        self.emit(Op::Continue, span);
        Ok(())
    }

    pub(super) fn loop_head(&mut self, node: &tree::For) -> Outcome<LoopHead> {
        let tree::Expr { span, kind } = self.tree[node.over];
        let index = types::of(Primitive::I32);
        let (over, key, value) = if let tree::ExprKind::Range(from, to) = kind {
            (Sequence::Range(self.expect(from, &index)?, self.expect(to, &index)?), None, index)
        } else {
            let typed = self.expression(node.over, None)?;
            let (key, value) = match (typed.ty.kind(), types::element(&typed.ty)) {
                (Kind::Map { key, value }, _) => (Some(key.clone()), value.clone()),
                (_, Some(element)) => (None, element.clone()),
                _ => {
                    return fail(
                        span,
                        format!("a loop can't go over a value of type {}", typed.ty),
                    );
                }
            };
            (Sequence::Collection(typed.expr), key, value)
        };
        let parts: &[RoundPart] = match (&self.tree[node.variables], key.is_some()) {
            ([_], _) => &[RoundPart::Value],
            ([_, _], false) => &[RoundPart::Index, RoundPart::Value],
            ([_, _], true) => &[RoundPart::Key, RoundPart::Value],
            (_, true) => &[RoundPart::Key, RoundPart::Index, RoundPart::Value],
            _ => return fail(span, "only a loop over a map has three variables"),
        };
        Ok(LoopHead { over, parts, key, value })
    }

    /// Gives the loop's variables the next slots.
    pub(super) fn bind_round(&mut self, node: &tree::For, head: &LoopHead) -> Outcome<()> {
        for (&name, part) in self.tree[node.variables].iter().zip(head.parts) {
            let ty = match (part, &head.key) {
                (RoundPart::Key, Some(key)) => key.clone(),
                (RoundPart::Value, _) => head.value.clone(),
                _ => types::of(Primitive::I32),
            };
            self.bind_slot(name, ty)?;
        }
        Ok(())
    }

    pub(super) fn for_loop(&mut self, node: &tree::For, span: Span) -> Outcome<()> {
        let head = self.loop_head(node)?;
        let stmt = self.emit(Op::Block, span);
        let (outer, continues) = (self.body.ledger.enter(stmt), self.body.ledger.continues);
        self.body.levels.push(0);
        self.scoped(|checker| {
            checker.context.in_loop = Some(stmt);
            checker.bind_round(node, &head)?;
            checker.block(node.body)
        })?;
        let slots = self.body.levels.pop().unwrap_or(0);
        self.body.ledger.leave(outer);
        self.body.ledger.continues = continues;
        self.body.stmts[stmt as usize].op =
            Op::For(Box::new(Loop { over: head.over, parts: head.parts, slots }));
        self.close(stmt);
        Ok(())
    }
}
