//! `async` blocks, which become lists of jumps.

use motes_core::Type;
use motes_syntax::Span;
use motes_syntax::tree::{self, ExprKind as Syntax, List, Node, Stmt, StmtKind, VariableKind};

use super::Checker;
use super::expression::Typed;
use super::symbols::Sym;
use super::variable::Binding;
use crate::fault::{Outcome, fail};
use crate::program::{Assignee, Expr, ExprKind, Handler, Mutability, Op, Place, TaskCode, TaskOp};

#[derive(Default)]
struct Task {
    ops: Vec<TaskOp>,
    /// Where `continue` goes.
    round: Option<usize>,
}

impl Task {
    fn push(&mut self, op: TaskOp) -> usize {
        self.ops.push(op);
        self.ops.len() - 1
    }

    /// Has a jump go to the next operation.
    fn land(&mut self, jump: usize) {
        let here = self.ops.len();
        if let TaskOp::Jump(to) | TaskOp::Unless(_, to) | TaskOp::Next { exit: to, .. } =
            &mut self.ops[jump]
        {
            *to = here;
        }
    }
}

impl Checker<'_> {
    pub(super) fn task(&mut self, body: List<Stmt>, span: Span) -> Outcome<()> {
        if self.context.depth > 0 {
            return fail(span, "`async` must stand directly in a script or in a template's body");
        }
        let mut task = Task::default();
        self.body.levels.push(0);
        self.task_block(&mut task, body)?;
        let slots = self.body.levels.pop().unwrap_or(0);
        self.body.tasks.push(TaskCode { ops: task.ops, slots, span });
        self.live = false;
        self.emit(Op::StartTask(self.body.tasks.len() as u32 - 1), span);
        Ok(())
    }

    fn task_block(&mut self, task: &mut Task, body: List<Stmt>) -> Outcome<()> {
        let tree = self.tree;
        self.scoped(|checker| {
            checker.context.in_task = true;
            tree[body].iter().try_for_each(|stmt| checker.task_statement(task, stmt))
        })
    }

    fn task_statement(&mut self, task: &mut Task, stmt: &Stmt) -> Outcome<()> {
        let (tree, span) = (self.tree, stmt.span);
        match stmt.kind {
            StmtKind::Variable(node) if tree[node].kind == VariableKind::Const => {
                self.task_constant(task, &tree[node])
            }
            StmtKind::Equals { left, value } => self.task_assignment(task, tree[left].span, value),
            StmtKind::Await(node) => self.awaited(task, node).map(drop),
            StmtKind::If(branches) => self.task_if(task, &tree[branches]),
            StmtKind::While(condition, body) => {
                let condition = self.condition(condition)?;
                self.task_loop(task, TaskOp::Unless(condition, 0), body)
            }
            StmtKind::For(node) => self.task_for(task, &tree[node]),
            StmtKind::Try(body, catches) => self.task_try(task, body, &tree[catches]),
            StmtKind::Continue => match task.round {
                Some(round) => {
                    task.push(TaskOp::Jump(round));
                    Ok(())
                }
                None => fail(span, "`continue` must stand in a loop"),
            },
            _ => fail(
                span,
                "an `async` block holds only `const`, `await`, assignments of muts and control flow",
            ),
        }
    }

    /// Waits for a call, and gives its result if it has one.
    fn awaited(&mut self, task: &mut Task, node: Node<tree::Expr>) -> Outcome<Option<Typed>> {
        let tree::Expr { span, kind: Syntax::Await(call) } = self.tree[node] else {
            return Ok(None);
        };
        let call = self.awaited_call(call)?;
        let result = call.result.clone().map(|ty| (self.new_slot(self.level()), ty));
        let slot = result.as_ref().map(|result| result.0);
        task.push(TaskOp::Await { call, span, result: slot, handlers: Vec::new() });
        Ok(result.map(|(slot, ty)| Typed::new(Expr { kind: ExprKind::Var(slot), span }, ty)))
    }

    fn awaited_value(&mut self, task: &mut Task, node: Node<tree::Expr>) -> Outcome<Option<Typed>> {
        let tree::Expr { span, kind } = self.tree[node];
        match self.awaited(task, node)? {
            None if matches!(kind, Syntax::Await(_)) => fail(span, "this function has no result"),
            result => Ok(result),
        }
    }

    fn task_constant(&mut self, task: &mut Task, variable: &tree::Variable) -> Outcome<()> {
        let Some(node) = variable.value else { return Ok(()) };
        let value = match self.awaited_value(task, node)? {
            Some(_) if variable.ty.is_some() => {
                return fail(variable.name, "the result of `await` can't be given a type");
            }
            Some(result) => result,
            None => self.initializer(variable, node)?,
        };
        let slot = self.bind_slot(variable.name, value.ty)?;
        task.push(TaskOp::Let(slot, value.expr));
        Ok(())
    }

    fn task_assignment(
        &mut self,
        task: &mut Task,
        name: Span,
        value: Node<tree::Expr>,
    ) -> Outcome<()> {
        let (assignee, ty) = self.assignee(name)?;
        let value = match self.awaited_value(task, value)? {
            Some(result) => self.convert(result, &ty)?.expr,
            None => self.expect(value, &ty)?,
        };
        task.push(TaskOp::Assign(assignee, value));
        Ok(())
    }

    fn assignee(&mut self, name: Span) -> Outcome<(Assignee, Type)> {
        let found = match self.variable_in(name) {
            (Some(index), None) => match self.variables.get(index).binding {
                Binding::Live(_, Some((instance, sym, member))) => {
                    let ty = self.variables.get(index).ty.clone();
                    let component = self.reference(sym, name)?;
                    Some((Assignee::Mut { instance, component, member }, ty))
                }
                Binding::Exported(sym) => self.exported_mut(sym, name)?,
                _ => None,
            },
            (Some(_), Some(_)) => None,
            (None, _) => {
                let sym = self.entity_named(name)?;
                self.exported_mut(sym, name)?
            }
        };
        found.map_or_else(|| fail(name, "only a whole `mut` or `export mut` can be assigned"), Ok)
    }

    fn exported_mut(&mut self, sym: Sym, span: Span) -> Outcome<Option<(Assignee, Type)>> {
        let exported = self.symbols.facts(sym).and_then(|facts| facts.exported.clone());
        match exported.filter(|exported| exported.mutability == Mutability::Mut) {
            Some(exported) => {
                Ok(Some((Assignee::Exported(self.reference(sym, span)?), exported.ty)))
            }
            None => Ok(None),
        }
    }

    fn task_if(&mut self, task: &mut Task, branches: &[tree::Branch]) -> Outcome<()> {
        let mut exits = Vec::new();
        for branch in branches {
            let condition = branch.condition.map(|node| self.condition(node)).transpose()?;
            let test = condition.map(|condition| task.push(TaskOp::Unless(condition, 0)));
            self.task_block(task, branch.body)?;
            exits.push(task.push(TaskOp::Jump(0)));
            test.into_iter().for_each(|test| task.land(test));
        }
        exits.into_iter().for_each(|exit| task.land(exit));
        Ok(())
    }

    /// `head` starts each round, or leaves the loop.
    fn task_loop(&mut self, task: &mut Task, head: TaskOp, body: List<Stmt>) -> Outcome<()> {
        let head = task.push(head);
        let outer = task.round.replace(head);
        self.task_block(task, body)?;
        task.round = outer;
        task.push(TaskOp::Jump(head));
        task.land(head);
        Ok(())
    }

    fn task_for(&mut self, task: &mut Task, node: &tree::For) -> Outcome<()> {
        let head = self.loop_head(node)?;
        let [state, _, last] = [(); 3].map(|()| self.new_slot(self.level()));
        let variables = Place { slot: last.slot + 1, ..last };
        self.scoped(|checker| {
            checker.bind_round(node, &head)?;
            task.push(TaskOp::Begin(state, head.over));
            let next = TaskOp::Next { state, parts: head.parts, variables, exit: 0 };
            checker.task_loop(task, next, node.body)
        })
    }

    fn task_try(
        &mut self,
        task: &mut Task,
        body: List<Stmt>,
        catches: &[tree::Catch],
    ) -> Outcome<()> {
        let first = task.ops.len();
        self.task_block(task, body)?;
        let end = task.ops.len();
        let (mut exits, mut handlers) = (Vec::new(), Vec::new());
        for catch in catches {
            exits.push(task.push(TaskOp::Jump(0)));
            let error = catch.error.map(|name| self.element_named(name)).transpose()?;
            handlers
                .push(Handler { error: error.map(|error| error.entity), start: task.ops.len() });
            self.task_block(task, catch.body)?;
        }
        exits.into_iter().for_each(|exit| task.land(exit));
        // A clause that names the error comes before the bare one, wherever that stands.
        handlers.sort_by_key(|handler| handler.error.is_none());
        for op in &mut task.ops[first..end] {
            if let TaskOp::Await { handlers: own, .. } = op {
                own.extend(handlers.iter().cloned());
            }
        }
        Ok(())
    }
}
